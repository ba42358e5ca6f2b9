package states

import (
	"slices"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/manifest"
	"chartmod/rewrite/internal/render"
	"chartmod/rewrite/outline"
)

// A Probe is a state in which to compare two versions of a template.
type Probe struct {
	State
	Template string
	From     State       // the state that it varies
	Path     change.Path // the value that it gives another form, if any
	Form     string
	IsExtra  bool // it is tried only as the change is unclaimed
	IsShared bool // a step changes a value in it, which other templates may read
	Layout   bool // both versions do the same with that value, so that only its layout can matter
}

// A Side is some steps of one version of a template, with a run in which they are marked.
type Side struct {
	*Solver
	Steps []*outline.Step
	Run   Run
}

// A Difference is the steps in which two versions of a template differ.
type Difference struct {
	Template string
	Old, Now Side
	Near     []*outline.Guard // the conditions of the lines around the steps
	Keep     *outline.Guard   // what must hold while those are turned
	// IsUnclaimed is set where nothing says what the change is for, so that more states must be tried.
	IsUnclaimed bool
}

// maxNear bounds the conditions that are turned around one place, and maxInner the values and conditions inside
// the helpers that it calls.
const (
	maxNear  = 32
	maxInner = 64
)

// A tour collects the probes of one difference.
type tour struct {
	*Chart
	Difference
	sides  []Side // Old and Now, without the steps for which a twin stands
	probes []Probe
	seen   map[string]bool
	inner  int
}

// Around returns the states in which some steps run, from each base: with each condition in and around them going
// either way, with each form of the values that they read, and on the clusters that they ask for.
// The forms are tried from the first base only.
func (c *Chart) Around(d Difference, bases ...State) []Probe {
	t := &tour{Chart: c, Difference: d, seen: map[string]bool{}}
	t.sides = []Side{d.Old, d.Now}
	for i, side := range t.sides {
		t.sides[i].Steps = d.Old.Twins.leading(side.Steps)
	}
	for i, base := range bases {
		t.add(Probe{State: base, From: base})
		for _, side := range t.sides {
			for _, step := range side.Steps {
				at := t.conditions(side, step, base)
				if i == 0 && step.Expr != nil {
					t.inputs(side, step, at)
				}
				if i == 0 && (d.IsUnclaimed || side.Solver == d.Now.Solver) { // A new key may come to override a user's.
					t.overrides(side, step, at)
				}
			}
		}
		for _, state := range d.Old.Turned(base, d.Keep, d.Near) {
			t.add(Probe{State: state, From: base})
		}
	}
	if d.IsUnclaimed {
		t.unclaimed(bases[0])
	}
	return t.probes
}

func (t *tour) add(probe Probe) {
	if id := probe.ID() + probe.Path.String(); !t.seen[id] {
		probe.Template, t.seen[id] = t.Template, true
		t.probes = append(t.probes, probe)
	}
}

// once reports whether the tour meets something for the first time.
func (t *tour) once(words ...string) bool {
	key := strings.Join(words, "\x00")
	first := !t.seen[key]
	t.seen[key] = true
	return first
}

// conditions adds the states in which a step runs and, if it is a condition, goes either way. It returns the first.
func (t *tour) conditions(side Side, step *outline.Step, base State) State {
	at := t.reach(side, base, step.Guards, func(out *render.Output) bool { return StepRan(out, step) })
	if g := step.Opens; g != nil && step.Expr != nil {
		t.reach(side, at, g, func(out *render.Output) bool { return BranchRan(out, g.File, g.Branch) })
		t.reach(side, at, Not(g), func(out *render.Output) bool { return !BranchRan(out, g.File, g.Branch) })
		t.operands(side, g, at)
	} else if g != nil {
		t.reach(side, at, g, nil)
		t.reach(side, at, Not(g), nil)
	}
	return at
}

// operands adds a state for each way in which a condition such as `or a b` holds or fails.
func (t *tour) operands(side Side, g *outline.Guard, base State) {
	for _, way := range []*outline.Guard{g, Not(g)} {
		for _, state := range side.Ways(base, way) {
			t.add(Probe{State: state, From: base})
		}
	}
}

// reach adds and returns a state in which the guards hold. Where the old version fails in it whatever else is set,
// the new one says what is missing.
func (t *tour) reach(side Side, base State, guards *outline.Guard, good func(*render.Output) bool) State {
	search := Search{Template: t.Template, Run: side.Run, Good: good, Guards: []*outline.Guard{guards}}
	for plain := range side.Solve(base, guards) {
		t.add(Probe{State: plain, From: base})
		if out := side.Run(plain); out.Failure() == nil && len(out.Bypassed) == 0 && (good == nil || good(out)) {
			return plain
		}
		state, _, found := side.Find(base, search)
		if !found {
			return plain
		}
		t.add(Probe{State: state, From: base})
		return state
	}
	return base
}

// inputs varies what a step reads. Where the other version does the same with it, only its layout can matter.
func (t *tour) inputs(side Side, step *outline.Step, at State) {
	if !t.once("step", step.Treatment(), at.ID()) {
		return
	}
	isKept, together := t.isKept(side, step), at
	for _, value := range step.Expr.Values() {
		if len(value.Path) > 0 {
			t.forms(value.Path, at, isKept)
			together = t.With(together, value.Path, side.fill(value.Path, at, Spec{Tag: Tag(value.Path)}))
		}
	}
	if !isKept {
		t.add(Probe{State: together.Ranked(Possible), From: at})
		t.edges(side, step, callsOnlyIn(step, t.otherThan(side).Steps), at)
		t.sameItemTwice(step, at)
		t.longerTexts(step, at)
		t.clusters(step.Expr, at)
		t.helpers(side, step, at)
	}
}

func (t *tour) otherThan(side Side) Side {
	if side.Solver == t.Old.Solver {
		return t.Now
	}
	return t.Old
}

// isKept reports whether the other version has a step that does the same, with the same helpers.
func (t *tour) isKept(side Side, step *outline.Step) bool {
	doesTheSame := func(other *outline.Step) bool { return other.Treatment() == step.Treatment() }
	return slices.ContainsFunc(t.otherThan(side).Steps, doesTheSame) && t.sameHelpers(step)
}

// sameHelpers reports whether the helpers that a step calls have the same text in both versions.
func (t *tour) sameHelpers(step *outline.Step) bool {
	same := true
	step.Expr.Visit(func(e *outline.Expr) {
		if name, ok := e.Included(); ok {
			same = same && t.Old.Outline.Helper(name).Text() == t.Now.Outline.Helper(name).Text()
		}
	})
	return same
}

// helpers varies the conditions and the values inside the helpers that a step calls, those of subcharts too.
func (t *tour) helpers(side Side, step *outline.Step, at State) {
	step.Expr.Visit(func(e *outline.Expr) {
		expansion := side.Outline.Expand(e)
		if expansion == nil {
			return
		}
		for _, inner := range expansion.Steps {
			if inner.Expr != nil {
				t.helperStep(side, inner, step.Guards, at)
			}
		}
	})
}

func (t *tour) helperStep(side Side, inner *outline.Step, outer *outline.Guard, at State) {
	t.clusters(inner.Expr, at)
	state, reached := side.First(at, outer, inner.Guards)
	if !reached || t.inner >= maxInner {
		return
	}
	before := len(t.probes)
	if g := inner.Opens; g != nil {
		for _, way := range []*outline.Guard{g, Not(g)} {
			if turned, ok := side.First(state, outer, way); ok {
				t.add(Probe{State: turned, From: at})
			}
		}
	}
	for _, value := range inner.Expr.Values() {
		if len(value.Path) > 0 && t.once("inner", value.Path.String()) {
			t.form(value.Path, state, side.Usual(value.Path, state))
		}
	}
	t.inner += len(t.probes) - before
	if inner.Opens == nil && t.once("edges", inner.Treatment()) {
		t.edges(side, inner, callsIn(inner.Expr), state)
	}
}

// forms adds the forms of a value that users may have, and the states in which a section above it is null.
func (t *tour) forms(path change.Path, at State, layoutOnly bool) {
	var forms []Form
	switch readHere := slices.ContainsFunc(t.Old.Outline.ReadsOf(path), t.isHere); {
	case layoutOnly:
		forms = t.Old.layouts(path, at)
	case readHere:
		forms = t.Old.AllForms(path, at)
	default:
		forms = t.newlyRead(path, at)
	}
	start := len(t.probes)
	for _, form := range forms {
		t.form(path, at, form)
	}
	if layoutOnly {
		for i := range t.probes[start:] {
			t.probes[start+i].Layout = true
		}
		return
	}
	for section := path.Parent(); len(section) > 0; section = section.Parent() {
		t.form(section, at, Form{"no value", nil, Possible})
	}
	if off, isSubchart := t.withoutSubchart(at, path[0]); isSubchart {
		t.add(Probe{State: off, From: at})
	}
}

func (t *tour) isHere(read *outline.Read) bool { return read.Doc.Template == t.Template }

// newlyRead returns the forms of a value that the template has not read so far. It ignored every form, so only those
// count that the chart shows, and those that other templates take.
func (t *tour) newlyRead(path change.Path, at State) []Form {
	usual := t.Now.Usual(path, at)
	if slices.Contains(path, change.Each) || t.Now.sample(path.Parent()) != nil {
		return []Form{usual} // It is a part of some value.
	}
	forms := []Form{usual, {"no value", nil, Possible}, {"an empty value", zero(usual.Value), Possible}}
	if usual.Value == word && Get(t.Defaults.Values, path) == "" { // An empty string stands for any scalar.
		forms = append(forms, Form{"a number", 8080.0, Possible})
	}
	entries := t.Old.Outline.PrintsOf(path.Child(change.Each))
	if object, isMap := usual.Value.(map[string]any); isMap && slices.ContainsFunc(entries, quotes) {
		forms = append(forms, Form{"an entry that is true", Overlay(object, map[string]any{word: true}), Documented})
	}
	return forms
}

func quotes(site *outline.Site) bool {
	return site.Print.Calls("quote", "squote") || strings.ContainsAny(site.Print.Before, `"'`)
}

func (t *tour) form(path change.Path, at State, form Form) {
	state := t.With(at, path, form.Value)
	if form.Rank == Documented {
		state = t.Merge(at, path, form.Value)
	}
	if state.Key != at.Key || form.Rank == Documented {
		t.add(Probe{State: state.Ranked(form.Rank), From: at, Path: path, Form: form.Name})
	}
}

// clusters adds the releases and the chart version that an expression asks about.
func (t *tour) clusters(e *outline.Expr, at State) {
	e.Visit(func(e *outline.Expr) {
		if e.Op == outline.Context && e.Path.Equal(change.Path{"Chart", "Version"}) {
			state := at.Ranked(Possible)
			state.ChartVersion = oddVersion
			t.add(Probe{State: state, From: at})
		}
		if e.Op != outline.Context || len(e.Path) != 2 || e.Path[0] != "Release" {
			return
		}
		state := at.Ranked(Documented)
		switch e.Path[1] {
		case "Name": // Many charts leave their own name out where the release is called so, or has it in its name.
			state.Release = t.Loaded.Name
			t.add(Probe{State: state, From: at})
			state.Release = "my-" + t.Loaded.Name + "-1"
		case "Namespace":
			state.Namespace = manifest.ReleaseNamespace
		case "IsUpgrade", "IsInstall", "Revision":
			state.Upgrade = true
		}
		t.add(Probe{State: state, From: at})
	})
}

// withoutSubchart switches a subchart off, which takes its defaults away too.
func (c *Chart) withoutSubchart(state State, section string) (State, bool) {
	condition := Leaves(c.Loaded.Enabling(section), nil)
	if len(condition) == 0 {
		return state, false
	}
	state = c.With(state, change.Path{section}, c.Loaded.Defaults()[section])
	return c.With(state, condition[0], false), true
}

// Near returns the conditions of some sites that are not also around a site, up to a limit.
func Near(site *outline.Site, others []*outline.Site) []*outline.Guard {
	var guards []*outline.Guard
	for _, other := range others {
		for _, guard := range other.Guards.Beyond(site.Guards) {
			if len(guards) < maxNear && !slices.Contains(guards, guard) {
				guards = append(guards, guard)
			}
		}
	}
	return guards
}

// Turned returns the states like one in which each of some conditions goes either way, while others are kept.
func (s *Solver) Turned(from State, keep *outline.Guard, guards []*outline.Guard) []State {
	var all []State
	for _, guard := range guards {
		for _, way := range []*outline.Guard{guard, Not(guard)} {
			if state, ok := s.First(from, keep, way); ok && state.ID() != from.ID() {
				all = append(all, state)
			}
		}
	}
	return all
}

// Worked reports whether the chart takes a probe's form of a value as well as the state that it stems from:
// its schema does, and so does each template that reads the value.
func (c *Chart) Worked(probe Probe) bool {
	if probe.Path == nil {
		return true
	}
	known := c.Schema().Violations(probe.From.Values)
	for _, violation := range c.Schema().Violations(probe.Values) {
		isOfTheForm := violation.Path == probe.Path.String() || Get(probe.Values, probe.Path) == nil
		if isOfTheForm && !slices.Contains(known, violation) && probe.Rank == Possible {
			return false
		}
	}
	const maxReaders = 12
	templates := []string{probe.Template}
	for _, read := range slices.Concat(c.Outline.ReadsOf(probe.Path), c.Outline.ReadsBelow(probe.Path)) {
		if len(templates) < maxReaders && !slices.Contains(templates, read.Doc.Template) {
			templates = append(templates, read.Doc.Template)
		}
	}
	return probe.Rank < Possible || !slices.ContainsFunc(templates, func(template string) bool {
		run := c.In(c.Source, template)
		return c.Tree(template) != nil && Stopped(run(probe.From), run(probe.State)) != ""
	})
}

// libraryReads returns what a step reads through the helpers of subcharts, which the outline does not follow.
func libraryReads(o *outline.Outline, step *outline.Step) (reads []*outline.Read) {
	if step.Expr != nil {
		step.Expr.Visit(func(e *outline.Expr) {
			if name, ok := e.Included(); ok && o.Helper(name) != nil && !o.Helper(name).Own {
				reads = append(reads, o.Expand(e).Reads...)
			}
		})
	}
	return reads
}
