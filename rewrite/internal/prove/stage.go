package prove

import (
	"errors"
	"slices"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/manifest"
	"chartmod/rewrite/internal/render"
	"chartmod/rewrite/internal/states"
	"chartmod/rewrite/kube"
	"chartmod/rewrite/outline"
)

// errSound is the answer for a claim whose Want holds already.
var errSound = errors.New("it arrives already")

// stageAll finds a state for each of a candidate's claims. It returns errSound where none of them shows a fault.
func (r *round) stageAll(c *candidate) error {
	wants, shows := false, false
	for _, claim := range c.claims {
		claim.stageAtEdits(c.touched)
		err := claim.stage(r.nearSites(c, claim))
		if err != nil && !errors.Is(err, errSound) && !claim.spare {
			return err
		}
		claim.shown = err == nil && claim.wantsSomething()
		wants, shows = wants || claim.wantsSomething(), shows || claim.shown && !claim.spare
	}
	if wants && !shows {
		return errSound
	}
	return nil
}

// nearSites returns the sites whose conditions may matter to a claim: those just before and after each edit,
// and the other entries of the mapping that it is about.
func (r *round) nearSites(c *candidate, claim *claim) []*outline.Site {
	mapping := claim.site.Parent
	for !claim.Want.Beside && len(claim.Want.Path) > 0 && len(mapping.Path()) > len(claim.Want.Path) {
		mapping = mapping.Parent
	}
	return slices.Concat(r.besideEdits(c, claim.template()), claim.site.After, mapping.Children)
}

func (r *round) besideEdits(c *candidate, template string) (sites []*outline.Site) {
	for _, step := range c.touched {
		for _, edit := range c.leading {
			for _, offset := range []int{edit.Start, edit.End} {
				if step.Template != template || step.File.Name != edit.File || offset < step.Start || offset > step.End {
					continue
				}
				if next := r.Outline.SiteFrom(step, offset); next != nil {
					sites = append(append(sites, next), next.After...)
				}
			}
		}
	}
	return distinct(sites)
}

// solver returns one that gives the claims' own samples where a condition asks for their values.
func (r *round) solver(claims ...*claim) *states.Solver {
	solver := *r.Solver
	solver.Samples = map[string]any{}
	for _, c := range slices.Backward(claims) {
		solver.Pinned = solver.Pinned || c.OnTarget
		for _, setting := range c.Given {
			if sample := c.sample(setting); states.Truthy(sample) {
				solver.Samples[setting.Path.String()] = sample
			}
		}
	}
	return &solver
}

// sample returns a value of a given form that fits the field where it must arrive.
func (c *claim) sample(setting change.Setting) any {
	if c.Want.Value != nil && !setting.Path.Equal(c.Want.Value) {
		return c.InForm(setting, change.Spliced, states.Spec{})
	}
	spec := states.Spec{Type: c.target()}
	if name := c.Want.Path.Last(); c.Want.Beside && kube.PodSpec().Has(name) && spec.Type == kube.PodSpec().Field(name) {
		spec.Field = name
	}
	if setting.Form == change.AsPrinted && !c.dumpsOnly() {
		spec.Type = kube.Type{}
	}
	for _, tip := range append(slices.Clip(c.site.After), c.site) {
		for at := tip; at != nil && spec.Type.Closed(); at = at.Parent {
			if at.Print == nil && at.Path().Equal(c.Want.Path) {
				for _, child := range at.Children {
					spec.Taken = append(spec.Taken, child.Key)
				}
			}
		}
	}
	return c.InForm(setting, c.Want.As, spec)
}

// withGiven gives a state a sample of each given value.
func (c *claim) withGiven(state states.State) states.State {
	for _, setting := range c.Given {
		if !isUnset(setting) {
			state = c.Merge(state, setting.Path, c.sample(setting))
		} else if states.Truthy(states.Get(state.Values, setting.Path)) {
			state = c.With(state, setting.Path, nil)
		}
	}
	return state
}

// stageAtEdits looks for a claim's problem where the edited steps run. One that prints nothing, such as an
// assignment, has no site that would stand for its conditions.
func (c *claim) stageAtEdits(edited []*outline.Step) {
	for _, step := range edited {
		if c.Want.Gone == "" || len(c.more) > 0 || step.Template != c.template() || c.site.Guards.Within(step.Guards) {
			continue
		}
		state, found := c.solver(c).First(c.withGiven(c.Defaults), c.site.Guards, step.Guards)
		if found && c.applies(state) {
			c.more = append(c.more, state)
		}
	}
}

// stage finds a state in which the claim applies.
func (c *claim) stage(near []*outline.Site) error {
	if c.Want.As == change.Printed {
		return c.stagePrinted()
	}
	if c.Want.Like != nil {
		return c.stageLike()
	}
	if c.Want.Gone == change.SuffixMatters {
		return c.stageManaged(near)
	}
	if c.Want.Gone != "" && c.Faulty != nil {
		for _, state := range c.Faulty(c.template()) {
			if c.applies(state) {
				c.more = append(c.more, state)
			}
		}
	}
	if plain, _ := c.solver(c).First(c.withGiven(c.Defaults), c.site.Guards); c.Want.Gone != "" && c.applies(plain) {
		c.more = append(c.more, plain)
	}
	if len(c.more) > 0 {
		c.start = c.more[0]
		return nil
	}
	if err := c.reach(c.site.Guards); err != nil {
		return err
	}
	c.more = c.templated()
	if c.applies(c.start) {
		return c.judgeSuspect()
	}
	// The fault may show only where a condition beside the site goes the other way.
	for _, state := range c.solver(c).Turned(c.start, c.site.Guards, states.Near(c.site, near)) {
		if !c.mutes() && !c.spare && c.old(state).Err == nil && c.applies(state) {
			c.start, c.more = state, append(c.more, c.start)
			return nil
		}
	}
	return errSound
}

// reach finds a state in which the claim's site runs, and makes it the start.
// A value is set first only where what the action prints depends on it, as it may break the render.
func (c *claim) reach(guards ...*outline.Guard) error {
	solver, prepare := c.solver(c), c.withGiven
	if c.Want.As != change.Printed {
		solver.Samples, prepare = nil, func(state states.State) states.State { return state }
	}
	run := func(state states.State) *render.Output {
		if c.mutes() {
			return c.old(state, c.own)
		}
		return c.old(state)
	}
	search := states.Search{Template: c.template(), Run: run, Guards: guards, Good: func(out *render.Output) bool {
		return states.SiteRan(out, c.site) && (!c.Want.Beside || c.Want.Gone != "" || out.Broken() < len(out.Objects()))
	}}
	state, out, found := c.Reach(solver, search, prepare)
	if !found {
		return errors.New(c.Unreached(out))
	}
	if c.start = state; c.Want.As != change.Printed {
		c.start = c.withGiven(state)
	}
	return nil
}

// templated returns the start with an action in the value, where the chart expands those.
func (c *claim) templated() []states.State {
	path, expands := c.Want.Value, func(s *outline.Site) bool { return s.Print.Uses("tpl") }
	if path == nil || !c.Want.Beside || !slices.ContainsFunc(c.Outline.PrintsOf(path), expands) {
		return nil
	}
	return []states.State{c.With(c.start, path, states.Templated(states.Get(c.start.Values, path)))}
}

// stagePrinted looks for values with which the claim's action prints several lines, and those do not land.
func (c *claim) stagePrinted() error {
	keep := c.printGuards()
	if c.dumpsOnly() {
		// What it prints is made of values alone, so only those of the field's type can land.
		for _, path := range c.inputs(false) {
			if typed := c.about(path); typed.stageUnder(keep) == nil && typed.printsItsValue() {
				*c = *typed
				return nil
			}
		}
	}
	err := c.stageUnder(keep)
	if !errors.Is(err, errSound) {
		return err
	}
	if c.stageBeside(keep) {
		return nil
	}
	if !c.printsAnything() || c.printsLines() {
		return err
	}
	for _, path := range c.inputs(len(c.printed(c.start)) == 0) {
		if other := c.about(path); other.stageUnder(keep) == nil {
			*c = *other
			return nil
		}
	}
	return err
}

// printsAnything reports whether the claim leaves open which value makes its action print several lines.
func (c *claim) printsAnything() bool {
	return len(c.Given) == 0 || c.Given[0].Form == change.AsPrinted
}

// about returns the claim for one of the values that its action prints.
func (c *claim) about(path change.Path) *claim {
	other := *c
	other.Given, other.newKey = []change.Setting{{Path: path, Form: change.AsPrinted}}, nil
	return &other
}

// printGuards returns the conditions under which an action prints something, next to the line that it may be glued to.
func (c *claim) printGuards() []*outline.Guard {
	keep := []*outline.Guard{c.site.Guards}
	if c.printsAnything() {
		keep = append(keep, &outline.Guard{Expr: c.site.Print.Expr, Want: true})
	}
	if c.site.Print.Position == outline.AfterText {
		glued := append(slices.Clip(keep), c.site.After[0].Guards)
		if _, possible := c.First(c.Defaults, glued...); possible {
			return glued
		}
	}
	return keep
}

func (c *claim) stageUnder(keep []*outline.Guard) error {
	err := c.reach(keep...)
	if err != nil && len(keep) > 1 && c.printsAnything() {
		err = c.reach(keep[0])
	}
	if err != nil {
		return err
	}
	if !c.applies(c.start) {
		return errSound
	}
	return c.judgeSuspect()
}

// stageBeside looks for the fault while a line is printed that shares the action's parent, but not its column.
func (c *claim) stageBeside(keep []*outline.Guard) bool {
	const most = 3
	var tried []*outline.Guard
	for _, other := range c.site.Parent.Children {
		mayClash := other.Column != c.site.Column && !c.site.Guards.Within(other.Guards)
		if !mayClash || slices.Contains(tried, other.Guards) || len(tried) == most {
			continue
		}
		tried = append(tried, other.Guards)
		if beside := *c; beside.stageUnder(append(slices.Clip(keep), other.Guards)) == nil {
			beside.more = append(beside.more, c.start)
			*c = beside
			return true
		}
	}
	return false
}

// dumpsOnly reports whether the action prints no one value, but YAML with no key of its own.
func (c *claim) dumpsOnly() bool {
	p := c.site.Print
	return c.printsAnything() && p != nil && p.Dumps() && (p.Helper == nil || !p.Helper.Structured()) &&
		c.target().Shape().Collection()
}

func (c *claim) printsItsValue() bool {
	value := states.Get(c.start.Values, c.Given[0].Path)
	return slices.ContainsFunc(c.wanted(c.start), func(printed any) bool { return manifest.Contains(printed, value) })
}

func (c *claim) printsLines() bool {
	return slices.ContainsFunc(c.printed(c.start), func(text string) bool { return states.Is(text, change.Lines) })
}

// inputs returns the first few collections that the action prints from and, where a helper has been silent,
// its other empty values.
func (c *claim) inputs(silent bool) (paths []change.Path) {
	const most = 4
	p := c.site.Print
	isCollection := func(path change.Path) bool { return change.TypeOf(c.Fill(path, c.Defaults)).Collection() }
	for _, value := range p.Expr.Values() {
		if p.Value == nil && p.Helper == nil && len(value.Path) > 0 && isCollection(value.Path) {
			paths = append(paths, value.Path)
		}
	}
	for _, call := range p.Through {
		expansion := c.Outline.Expand(call)
		for i := 0; expansion != nil && i < len(expansion.Reads) && len(paths) < most; i++ {
			read := expansion.Reads[i]
			isEmpty := !states.Truthy(states.Get(c.Defaults.Values, read.Path)) && len(c.Outline.ReadsBelow(read.Path)) == 0
			mayPrint := read.Use >= outline.Ranged && isCollection(read.Path) || silent && isEmpty
			if mayPrint && !slices.ContainsFunc(paths, read.Path.Within) {
				paths = append(paths, read.Path)
			}
		}
	}
	return paths[:min(len(paths), most)]
}

// judgeSuspect tells an action whose lines do not land from one that the outline has misread,
// and notes whether the fault is sure wherever they were meant to go.
func (c *claim) judgeSuspect() error {
	if !c.mutes() {
		return nil
	}
	before, reference := c.views(c.start)
	if c.Want.As == change.Printed && c.site.Block == nil && (c.isInBlockScalar(before) || c.fillsParent(before)) {
		return errSound
	}
	key := c.site.Parent
	isRagged := c.site.Block != nil && c.site.Print.First(c.site.Shift) != c.site.Column
	isMisplaced := func(p manifest.Problem) bool { return p.Kind == change.UnknownField || p.Kind == change.WrongType }
	c.isBlatant = isRagged || before.Err != nil || before.Worse(reference) ||
		isNoField(key) && len(manifest.Find(before.Objects(), key.Path()...)) > 0 ||
		slices.ContainsFunc(manifest.NewProblems(reference.Objects(), before.Objects()), isMisplaced)
	if !c.isBlatant && reference.Broken() == len(reference.Objects()) {
		return errors.New(c.Unreached(reference))
	}
	return nil
}

// isInBlockScalar reports whether the printed lines are in some string, although the outline has taken them for YAML.
func (c *claim) isInBlockScalar(before *render.Output) bool {
	for _, object := range manifest.Find(before.Objects()) {
		for _, leaf := range object.Leaves() {
			text, _ := leaf.Value.(string)
			holds := func(lines string) bool { return states.Is(lines, change.Lines) && manifest.HoldsLines(text, lines) }
			if c.Want.Inside == nil && strings.Contains(text, "\n") && slices.ContainsFunc(c.printed(c.start), holds) {
				return true
			}
		}
	}
	return false
}

// fillsParent reports whether the value arrives under a key that the outline takes to have its value already.
// The action on that key's line has then printed nothing.
func (c *claim) fillsParent(before *render.Output) bool {
	key := c.site.Parent
	if key.Kind != outline.Key || key.Opens() || c.Want.Path.Equal(key.Path()) {
		return false
	}
	return len(c.landed(before, c.places(change.Region{Path: key.Path()}, c.start), c.wanted(c.start))) > 0
}

// isNoField reports whether a site is a key that its parent's Kubernetes type does not have.
func isNoField(key *outline.Site) bool {
	return key.Kind == outline.Key && key.Parent.Type().Closed() && !key.Parent.Type().Has(key.Key)
}
