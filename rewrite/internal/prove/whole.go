package prove

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"chartmod/rewrite/internal/chart"
	"chartmod/rewrite/internal/manifest"
	"chartmod/rewrite/internal/render"
	"chartmod/rewrite/internal/schema"
	"chartmod/rewrite/internal/states"
	"chartmod/rewrite/outline"
	"chartmod/rewrite/tmpl"
)

// A Difference is a template that some state renders otherwise, once the chart is as it will be written.
type Difference struct { //nolint:errname // It is what a comparison finds.
	Template string // "" where the render itself fails
	Reason   string
}

func (d *Difference) Error() string { return d.Reason }

func (p *Prover) difference(by check, template, format string, args ...any) error {
	if err := p.refuse(by, format, args...); err != nil {
		return &Difference{template, err.Error()}
	}
	return nil
}

// A Coverage says what the last proof has and has not seen.
type Coverage struct{ Sets, Untested []string }

// Written is a chart's files as they will be written.
type Written struct {
	Texts    map[string]string // those that change
	Defaults map[string]any    // nil where values.yaml holds the same
	// ChangesDefaults is set where some edit is meant to change own states.
	// The new templates with the old values.yaml then take the place of the old chart.
	ChangesDefaults bool

	completed map[*states.Set]bool // the sets that render only with more values
}

// Whole is the last proof: plain renders of the whole chart as it was read and as it will be written,
// with each own set and through each parent.
func (p *Prover) Whole(w Written) (Coverage, error) {
	old, now, oldSource := p.Loaded, p.Loaded.With(w.Texts, w.Defaults), p.Original
	if w.ChangesDefaults {
		templates := maps.Clone(w.Texts)
		delete(templates, chart.SchemaFile)
		old, oldSource = p.Loaded.With(templates, nil), p.Source
	}
	var coverage Coverage
	p.Original.Expect(slices.DeleteFunc(slices.Sorted(maps.Keys(w.Texts)), p.isNoManifest)...)
	p.Source.Expect(slices.DeleteFunc(slices.Sorted(maps.Keys(w.Texts)), p.isNoManifest)...)
	w.completed = map[*states.Set]bool{}
	demanding := "" // the first set for which placeholders stood in
	for _, set := range p.Sets() {
		if set.Origin == states.FromParent {
			continue
		}
		before, err := p.compareSet(set, w, old, now)
		if before.Err != nil {
			const format = "With %s the whole chart does not render (%v), so its templates were compared one by one."
			coverage.Untested = append(coverage.Untested, fmt.Sprintf(format, set.Name, before.Err))
			err = p.piecemeal(set, oldSource, w.Defaults)
		} else if err == nil {
			coverage.Sets = append(coverage.Sets, set.Name)
		}
		if err != nil && !p.Refused(set) {
			return coverage, err
		}
		if demanding == "" && (len(before.Bypassed) > 0 || w.completed[set]) {
			demanding = set.Name
		}
	}
	if demanding != "" {
		const rest = ", the chart asks for more values; placeholders stood in for them on both sides."
		coverage.Untested = append(coverage.Untested, "With "+demanding+rest)
	}
	through, err := p.ThroughParents(old, now)
	coverage.Sets, coverage.Untested = append(coverage.Sets, through...), append(coverage.Untested, p.StandIns()...)
	return coverage, err
}

func (p *Prover) isNoManifest(name string) bool {
	return p.Tree(name) == nil || outline.IsPartial(name)
}

// compareSet returns the old render of a set, where it has to make one, and how the new one differs.
func (p *Prover) compareSet(set *states.Set, w Written, old, now *chart.Chart) (*render.Release, error) {
	keepsValues := w.Defaults == nil || manifest.Equal(w.Defaults, p.Loaded.Defaults())
	if keepsValues && w.Texts[chart.SchemaFile] == "" && p.byteForByte(set, w.Texts) {
		// No other template can tell the edits from the old text. One render shows that Helm takes the files.
		if set != p.Sets()[0] && set.Origin != states.FromUser {
			return &render.Release{}, nil
		}
		if after := p.Engine.Whole(now, set.Values, p.Cluster); after.Err == nil {
			p.NoteRender(set, after)
			return after, nil
		}
	}
	user := set.Values
	before := p.WholeWith(old, set)
	if w.completed[set] = before.Err != nil; before.Err != nil {
		user = p.Completed(set)
		if before = p.Engine.Whole(old, user, p.Cluster); before.Err != nil {
			return before, nil //nolint:nilerr // Nobody has installed the chart with these values.
		}
	}
	after := p.Engine.Whole(now, user, p.Cluster)
	p.NoteRender(set, after)
	if template, why := ReleaseDiffers(before, after); why != "" && p.off != checkWhole {
		return before, p.difference(checkWhole, template, "with %s, the whole chart %s", set.Name, why)
	}
	if why := SchemaRefuses(old, now, before, after); why != "" {
		return before, p.difference(checkSchema, "", "with %s, %s", set.Name, why)
	}
	return before, nil
}

// ThroughParents compares two versions of the chart inside each parent, with that parent's own sets, and returns
// their names.
func (p *Prover) ThroughParents(old, now *chart.Chart) (sets []string, err error) {
	if p.Parents == nil {
		return nil, nil
	}
	for _, parent := range p.Parents() {
		oldParent, nowParent := parent.Holding(old), parent.Holding(now)
		for _, set := range states.SetsOf(parent) {
			before := p.Engine.Whole(oldParent, set.Values, p.Cluster)
			if before.Err != nil {
				continue // The parent's own run reports it, and what it passes down has been compared.
			}
			after := p.Engine.Whole(nowParent, set.Values, p.Cluster)
			_, why := ReleaseDiffers(before, after)
			if why != "" {
				why = "it " + why
			} else {
				why = SchemaRefuses(oldParent, nowParent, before, after)
			}
			name := "the parent chart " + parent.Name + " (" + set.Name + ")"
			if why != "" && p.off != checkParents {
				return nil, p.difference(checkParents, "", "in %s, %s", name, why)
			}
			sets = append(sets, name)
		}
	}
	return sets, nil
}

// ReleaseDiffers returns the first template that two renders of a whole chart differ in, and how.
func ReleaseDiffers(before, after *render.Release) (template, why string) {
	if why := Differs(&before.Output, &after.Output); after.Err != nil {
		return "", why
	}
	for _, name := range slices.Sorted(maps.Keys(before.Outputs)) {
		old, now := before.Outputs[name], after.Outputs[name]
		switch {
		case now == nil:
			return name, "no longer renders " + name
		case old.Text == now.Text:
		case old.Failure() != nil && now.Failure() == nil:
			return "", "" // Nobody could install the chart with these values.
		case why == "":
			template, why = name, Differs(old, now)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(after.Outputs)) {
		if before.Outputs[name] == nil && len(after.Outputs[name].Objects()) > 0 {
			return name, "now renders " + name
		}
	}
	return template, cmp.Or(why, Differs(&before.Output, &after.Output))
}

// SchemaRefuses says what the schemas of a chart and its subcharts refuse now, of values that they took.
// Helm 4 drops a null that is a default, and Helm 3 keeps it, so both are tried.
func SchemaRefuses(old, now *chart.Chart, before, after *render.Release) string {
	if after.Err != nil || !now.HasSchema() {
		return ""
	}
	for _, keepsNulls := range []bool{false, true} {
		wasTaken := len(violations(old, before.Values, keepsNulls)) == 0
		if all := violations(now, after.Values, keepsNulls); wasTaken && len(all) > 0 {
			return chart.SchemaFile + " would refuse the values: " + all[0].String()
		}
	}
	return ""
}

func violations(c *chart.Chart, values map[string]any, keepsNulls bool) (all []schema.Violation) {
	for _, part := range c.Parts() {
		section, isThere := states.Get(values, part.Section).(map[string]any)
		if part.Schema == nil || !isThere {
			continue
		}
		if keepsNulls {
			section = withNulls(section, part.Defaults)
		}
		validator, _ := schema.Compile(part.Schema) // A broken schema is reported by its own chart's run.
		all = append(all, validator.Violations(section)...)
	}
	return all
}

// withNulls returns values with the nulls of their defaults.
func withNulls(values, defaults map[string]any) map[string]any {
	values = maps.Clone(values)
	for key, value := range defaults {
		section, isSection := values[key].(map[string]any)
		if inner, ok := value.(map[string]any); ok && isSection && section != nil {
			values[key] = withNulls(section, inner)
		} else if value == nil && values[key] == nil {
			values[key] = nil
		}
	}
	return values
}

// Each of these starts with a word, which is much faster to look for than a choice of words.
var (
	setCall   = regexp.MustCompile(`set\s+[$.(]`)
	mergeCall = regexp.MustCompile(`erge(Overwrite)?\s+[$.(]`)
)

// mayChangeAMap reports whether a template has a call such as `set .Values "a" 1`, which prints nothing and shows in
// later templates.
func mayChangeAMap(text string) bool { return setCall.MatchString(text) || mergeCall.MatchString(text) }

// byteForByte reports whether only templates change, each of which prints the very same bytes for a set as before,
// and helpers are only added.
func (p *Prover) byteForByte(set *states.Set, texts map[string]string) bool {
	readsFiles := func(file *tmpl.File) bool { return strings.Contains(file.Text, ".Files") }
	return !slices.ContainsFunc(slices.Sorted(maps.Keys(texts)), func(name string) bool {
		switch tree := p.Tree(name); {
		case name == chart.ValuesFile: // Helm does not list it among .Files.
			return false
		case tree == nil:
			return slices.ContainsFunc(slices.Concat(p.Outline.Files, p.Library), readsFiles)
		case outline.IsPartial(name):
			return !strings.HasPrefix(texts[name], p.Original.Text(name))
		case len(tree.Defines) > 0, mayChangeAMap(p.Original.Text(name)), mayChangeAMap(texts[name]):
			return true
		}
		before, after := p.In(p.Original, name)(p.Of(set)), p.In(p.Source, name)(p.Of(set))
		return before.Err != nil || !before.Same(after)
	})
}

// piecemeal compares each of the chart's own templates, with the old defaults before and the new ones after.
func (p *Prover) piecemeal(set *states.Set, old *render.Source, defaults map[string]any) error {
	for _, template := range p.Templates() {
		run := p.In(p.Source, template)
		state, _ := p.Repair(p.Of(set), template, run)
		if why := Differs(p.In(old, template)(state), run(p.Renewed(state, defaults))); why != "" {
			return p.difference(checkWhole, template, "with %s, the chart %s", set.Name, why)
		}
	}
	return nil
}

// StandIns says which dependencies the renders have had to do without.
func (p *Prover) StandIns() (sentences []string) {
	for _, d := range p.Loaded.Dependencies {
		start := "The dependency " + d.Section + " is not vendored; "
		switch d.Origin {
		case chart.Absent:
			sentences = append(sentences, start+"the chart was rendered without it.")
		case chart.Namesake:
			const rest = "the helpers and defaults of the chart of that name in this tree stood in for version "
			sentences = append(sentences, start+rest+d.Version+".")
		}
	}
	return sentences
}
