package states

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/chart"
	"chartmod/rewrite/internal/manifest"
	"chartmod/rewrite/internal/schema"
	"chartmod/rewrite/outline"
	"chartmod/rewrite/tmpl"
)

// The outline follows neither a subchart's templates, nor the files and the defaults that go to tpl. A change may hide
// behind a condition in one of those. Only a render of the whole chart can show what their states give.

// maxAroundChanges bounds the states for the values in the changed lines of one subchart.
const maxAroundChanges = 12

// MaxWhole bounds the states in which the whole chart is compared, beside the own ones.
const MaxWhole = 48

// ForTheWhole returns the states that call for a render of the whole chart, each once: the shared ones among some
// probes, and then the unseen ones.
func ForTheWhole(probes []Probe, unseen []State) (all []State) {
	seen := map[string]bool{}
	add := func(state State) {
		if !seen[state.ID()] {
			all, seen[state.ID()] = append(all, state), true
		}
	}
	for _, probe := range probes {
		if probe.IsShared {
			add(probe.State)
		}
	}
	for _, state := range unseen {
		add(state)
	}
	return all
}

// An unseenChange is the search for the states of those texts, between a chart and another version of it.
type unseenChange struct {
	*Chart
	now     *chart.Chart
	helpers []string // the names of those that have changed, in quotes
	found   []State
}

// Unseen returns the states of the texts that the outline does not follow, if they differ in another version of the
// chart, or call a helper that differs in the outline of that version.
func (c *Chart) Unseen(now *chart.Chart, nowOutline *outline.Outline) []State {
	u := &unseenChange{Chart: c, now: now}
	for _, name := range c.Outline.HelperNames() {
		if helper := c.Outline.Helper(name); helper.Own && helper.Text() != nowOutline.Helper(name).Text() {
			u.helpers = append(u.helpers, strconv.Quote(name))
		}
	}
	oldParts, nowParts := c.Loaded.Parts(), now.Parts()
	u.inDefaults()
	u.inFiles(oldParts[0].Files, nowParts[0].Files)
	u.inConditions(oldParts[0].HelmReads, nowParts[0].HelmReads)
	for _, part := range oldParts[1:] {
		i := slices.IndexFunc(nowParts, func(other chart.Part) bool { return other.Section.Equal(part.Section) })
		if i >= 0 && !part.Unknown && u.mayDiffer(part, nowParts[i]) {
			u.inSubchart(part, nowParts[i])
		}
	}
	return u.found
}

func (u *unseenChange) callsAChangedHelper(text string) bool {
	return slices.ContainsFunc(u.helpers, func(name string) bool { return strings.Contains(text, name) })
}

// isAffected reports whether a text is a template that may print something else now.
func (u *unseenChange) isAffected(old, now string) bool {
	return strings.Contains(old, "{{") && (old != now || u.callsAChangedHelper(old))
}

func (u *unseenChange) inDefaults() {
	for _, path := range Leaves(u.Loaded.Defaults(), nil) {
		old, now := textsIn(Get(u.Loaded.Defaults(), path)), textsIn(Get(u.now.Defaults(), path))
		if !u.isAffected(old, now) {
			continue
		}
		base := u.Defaults
		for section := path; len(section) > 0; section = section.Parent() {
			if reads := u.Outline.ReadsOf(section); len(reads) > 0 {
				base, _ = u.First(base, reads[len(reads)-1].Guards)
			}
		}
		u.inText(base, old)
	}
}

func textsIn(value any) string {
	return strings.Join(slices.Sorted(slices.Values(manifest.Strings(value))), "\n")
}

func (u *unseenChange) inFiles(old, now map[string]string) {
	var affected []string
	for _, name := range slices.Sorted(maps.Keys(old)) {
		isProse := strings.HasSuffix(strings.TrimSuffix(name, ".gotmpl"), ".md")
		if u.Tree(name) == nil && !isProse && u.isAffected(old[name], now[name]) {
			affected = append(affected, old[name])
		}
	}
	base := u.Defaults
	for _, step := range u.Outline.Steps {
		if len(affected) > 0 && step.Expr != nil && step.Expr.Calls("Files.Get", "Files.Glob") {
			base, _ = u.First(base, step.Guards)
		}
	}
	for _, text := range affected {
		u.inText(base, text)
	}
}

// inConditions turns each value that switches a dependency, if those are others now.
func (u *unseenChange) inConditions(old, now []change.Path) {
	for _, path := range old {
		isASwitch := !change.TypeOf(Get(u.Defaults.Values, path)).Collection() && path.Last() != "exports"
		if isASwitch && !slices.EqualFunc(old, now, change.Path.Equal) {
			u.found = append(u.found, u.With(u.Defaults, path, true), u.With(u.Defaults, path, false))
		}
	}
}

// mayDiffer reports whether a subchart has other templates or is given other values, or calls a changed helper.
func (u *unseenChange) mayDiffer(old, now chart.Part) bool {
	isGivenOthers := func(section change.Path) bool {
		return !manifest.Equal(Get(u.Loaded.Defaults(), section), Get(u.now.Defaults(), section))
	}
	return !maps.Equal(old.Templates, now.Templates) || !manifest.Equal(old.Defaults, now.Defaults) ||
		isGivenOthers(old.Section) || isGivenOthers(change.Path{"global"}) ||
		slices.ContainsFunc(slices.Collect(maps.Values(old.Templates)), u.callsAChangedHelper)
}

func (u *unseenChange) inSubchart(part, now chart.Part) {
	base := u.Defaults
	isNoTag := func(path change.Path) bool { return path[0] != "tags" }
	tags := slices.DeleteFunc(u.Loaded.Parts()[0].HelmReads, isNoTag)
	for _, path := range append(tags, Leaves(u.Loaded.Enabling(part.Section[0]), nil)...) {
		base = u.With(base, path, true)
	}
	validator, _ := schema.Compile(part.Schema) // A broken schema is reported by its own chart's run.
	inside := Solver{
		Schema: func() *schema.Validator { return validator }, Pinned: u.Pinned,
		Docs: func(change.Path) change.About { return change.About{} },
	}
	inside.Defaults.Cluster = base.Cluster
	inside.Defaults.Values, _ = Get(base.Values, part.Section).(map[string]any)
	texts := maps.Clone(part.Templates)
	maps.DeleteFunc(texts, func(name, _ string) bool { return outline.IsNotes(name) })
	solver := u.solverOf(inside, texts)
	for _, inner := range append(u.aroundChanges(solver, part, now), solver.everyBranch()...) {
		state := base
		state.Cluster = inner.Cluster
		for _, setting := range inner.Settings {
			if setting.Path[0] != "global" {
				setting.Path = part.Section.Child(setting.Path...)
			}
			state = u.With(state, setting.Path, setting.Value)
		}
		u.found = append(u.found, state)
	}
}

// aroundChanges returns states in which each value is another, or empty, in the lines of a subchart that are gone or
// that read a changed default.
func (u *unseenChange) aroundChanges(solver *Solver, old, now chart.Part) (all []State) {
	nowText := strings.Join(slices.Sorted(maps.Values(now.Templates)), "\n")
	hasANewDefault := func(value *outline.Expr) bool {
		path := old.Section.Child(value.Path...)
		return !manifest.Equal(Get(u.Loaded.Defaults(), path), Get(u.now.Defaults(), path)) ||
			!manifest.Equal(Get(old.Defaults, value.Path), Get(now.Defaults, value.Path))
	}
	for _, step := range solver.Outline.Steps {
		if step.Expr == nil || len(all) >= maxAroundChanges {
			continue
		}
		isGone := strings.HasSuffix(step.File.Name, madeUpFile) && !strings.Contains(nowText, step.File.Source(step.Span))
		if !isGone && !slices.ContainsFunc(step.Expr.Values(), hasANewDefault) {
			continue
		}
		at, _ := solver.First(solver.Defaults, step.Guards)
		for _, value := range step.Expr.Values() {
			usual := solver.Usual(value.Path, at).Value
			all = append(all, solver.With(at, value.Path, usual), solver.With(at, value.Path, zero(usual)))
		}
	}
	return all
}

func (u *unseenChange) inText(base State, text string) {
	solver := *u.Solver
	solver.Defaults = base
	u.found = append(u.found, u.solverOf(solver, map[string]string{"templates/tpl": text}).everyBranch()...)
}

// madeUpFile ends the name under which a text is outlined.
const madeUpFile = "~text"

// solverOf returns a solver for some texts by their names, as if they were among the chart's templates.
func (u *unseenChange) solverOf(solver Solver, texts map[string]string) *Solver {
	files := u.files(nil, nil)
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		if file, err := tmpl.Parse(name+madeUpFile, texts[name]); err == nil { // Else no render runs it.
			files = append(files, file)
		}
	}
	o, err := outline.New(files, u.Library)
	if err != nil { // They are past a limit.
		o = &outline.Outline{}
	}
	return solver.For(o)
}

// everyBranch returns states in which each condition of the solver's outline goes either way.
func (s *Solver) everyBranch() []State {
	return s.Cover(slices.Concat(eitherWay(s.Outline.Steps)), nil)
}
