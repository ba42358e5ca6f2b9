package prove

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/manifest"
	"chartmod/rewrite/internal/render"
	"chartmod/rewrite/internal/states"
	"chartmod/rewrite/kube"
	"chartmod/rewrite/outline"
	"chartmod/rewrite/tmpl"
)

// A claim is a change.Claim with the states that show it.
type claim struct {
	change.Claim
	*round
	site    *outline.Site
	spare   bool     // it goes with another claim, and the report does not name it
	own     []string // the marks of the candidate's actions
	members []*claim // the same claim of the other members of its family

	start     states.State   // in which its site runs and its Given holds
	more      []states.State // like start, with other samples or neighbours
	shown     bool           // its Want is false in start
	newKey    *bool          // once it has been asked
	isBlatant bool           // the fault breaks the render, or puts a field where Kubernetes has none
}

func (c *claim) template() string { return c.site.Doc.Template }

// old renders the template before the edits, with some marks muted.
func (c *claim) old(state states.State, muted ...[]string) *render.Output {
	return c.In(c.marked, c.template(), slices.Concat(muted...)...)(state)
}

// wantsSomething reports whether the claim has a Want. One without only says what may differ.
func (c *claim) wantsSomething() bool {
	w := c.Want
	return w.Gone != "" || w.Value != nil || w.Literal != nil || w.As == change.Printed || len(w.Path) > 0 ||
		w.Lacks != ""
}

// movesItsValue reports whether the claim takes a value from wherever the old template put it.
func (c *claim) movesItsValue() bool {
	return slices.ContainsFunc(c.Moves, func(s change.Shift) bool { return len(s.From.Path) == 0 })
}

// mutes reports whether the manifest without the claim's action is what the edit must only add to.
func (c *claim) mutes() bool { return c.site.Kind == outline.Action && c.movesItsValue() }

// isText reports whether what the action prints counts as lines of text, rather than as YAML.
func (c *claim) isText() bool { return c.site.Block != nil && c.Want.Inside == nil }

// paths returns the given values that are set.
func (c *claim) paths() (paths []change.Path) {
	for _, setting := range c.Given {
		if !isUnset(setting) {
			paths = append(paths, setting.Path)
		}
	}
	return paths
}

// isForANewKey reports whether nobody can have set the given values yet, as one of them is new.
func (c *claim) isForANewKey() bool {
	if c.newKey == nil {
		c.newKey = new(slices.ContainsFunc(c.paths(), func(path change.Path) bool { return !c.Known(path) }))
	}
	return *c.newKey
}

// target returns the type of the field whose entries or items the value must be.
func (c *claim) target() kube.Type {
	isEncoded := c.Want.As != change.Printed && c.Want.As != change.Spliced && c.Want.As != change.Named
	switch {
	case c.site.Block != nil || c.Want.Inside != nil || isEncoded:
		return kube.Type{}
	case c.Want.Beside:
		t := c.site.Parent.Type()
		for _, step := range c.Want.Path {
			t = t.Field(step)
		}
		if !t.Known() {
			t = kube.Usual(c.Want.Path.Last())
		}
		return t
	}
	return c.site.TypeAt(c.Want.Path)
}

// given reports whether each given value has its form.
func (c *claim) given(state states.State) bool {
	return !slices.ContainsFunc(c.Given, func(setting change.Setting) bool {
		return len(c.values(state, setting)) == 0
	})
}

// values returns a setting's value if it has its form. There are several where the path is through a list.
func (c *claim) values(state states.State, setting change.Setting) []any {
	return slices.DeleteFunc(states.GetAll(state.Values, setting.Path), func(value any) bool {
		shape := c.target().Shape()
		misfits := setting.Form == change.FieldValue && shape.Collection() && change.TypeOf(value) != shape
		return misfits || !states.Is(value, setting.Form)
	})
}

// quiet returns the claim's start without its given values.
func (c *claim) quiet() states.State { return c.Reset(c.start, c.paths()...) }

// runs reports whether the claim's site runs. A helper's marks do not tell its callers apart, so the outline does.
// It also tells of a site that an error has kept the render from.
func (c *claim) runs(state states.State) bool {
	out := c.old(state)
	ran := states.SiteRan(out, c.site)
	if stoppedEarly := !ran && out.Err != nil; stoppedEarly || ran && c.site.File.Name != c.template() {
		ran, _ = c.Holds(c.site.Guards, state)
	}
	return ran
}

// applies reports whether the claim's site runs, its Given holds and its Want is false.
func (c *claim) applies(state states.State) bool {
	if c.Want.Like != nil {
		return c.given(state) && c.heeds(c.In(c.marked, c.template()), state) != nil
	}
	if c.Want.Gone == change.SuffixMatters {
		return c.asWithoutSuffix(c.old(state), state) != nil
	}
	if c.Want.As != change.Printed && !c.given(state) || !c.runs(state) {
		return false
	}
	switch before := c.old(state); {
	case !c.wantsSomething():
		return true
	case c.mutes():
		return c.misprints(state)
	case c.Want.Gone == change.Fails:
		return before.Failure() != nil
	case c.Want.Gone != "":
		return c.problem(before, state) != nil
	default:
		_, err := c.arrives(before, state)
		return err != nil || c.expandsActions(state)
	}
}

// problem returns one of the kind that the claim wants gone, in its region.
func (c *claim) problem(out *render.Output, state states.State) *manifest.Problem {
	if c.Want.Gone == change.Swallowed {
		return c.swallowed(out, state)
	}
	region := c.Want.Region
	if c.Want.Gone != change.Fails && len(c.Moves) > 0 && len(c.Moves[0].From.Path) > 0 {
		region = c.Moves[0].From
	}
	places := sync.OnceValue(func() []place { return c.places(region, state) })
	for _, object := range out.Objects() {
		problems := object.Check()
		if slices.Contains([]change.ProblemKind{change.MissingField, change.Mismatch, change.Dangling}, c.Want.Gone) {
			problems = object.Demands()
		}
		for _, problem := range problems {
			if problem.Kind != c.Want.Gone || !within(places(), object, problem.Field) {
				continue
			}
			isTheSamples := problem.Kind == change.Dangling && states.IsMadeUp(problem.Value)
			// A key that is renamed in place has nothing to do with what its own fields are called.
			isBelow := c.Want.Gone == change.UnknownField && region.Beside && len(c.Moves) > 0 &&
				problem.Field.Last() != region.Path.Last()
			if !isTheSamples && !isBelow {
				return new(problem)
			}
		}
	}
	return nil
}

// swallowed returns a problem where an output is what the old template gives without the claim's value.
func (c *claim) swallowed(out *render.Output, state states.State) *manifest.Problem {
	unset := c.old(c.With(state, c.Given[0].Path, nil))
	if out.Failure() != nil || unset.Failure() != nil || len(manifest.Diff(unset.Objects(), out.Objects())) > 0 {
		return nil
	}
	return &manifest.Problem{Kind: change.Swallowed}
}

// wanted returns what must arrive in a state, any one of them being enough. It is nil where anything will do.
func (c *claim) wanted(state states.State) []any {
	wanted := []any{}
	switch w := c.Want; {
	case w.As == change.Printed:
		for _, text := range c.printed(state) {
			if c.isText() {
				wanted = append(wanted, text)
			} else if value, err := manifest.Decode(text); err == nil && change.TypeOf(value).Collection() {
				wanted = append(wanted, value)
			}
		}
	case w.Value != nil && !c.expandsActions(state):
		setting := change.Setting{Path: w.Value, Form: change.Set}
		if i := slices.IndexFunc(c.Given, func(s change.Setting) bool { return s.Path.Equal(w.Value) }); i >= 0 {
			setting = c.Given[i]
		}
		for _, value := range c.values(state, setting) {
			wanted = append(wanted, meaning(value, setting.Form))
		}
	case w.Literal != nil:
		wanted = append(wanted, w.Literal)
	default:
		return nil
	}
	return wanted
}

// meaning returns what a value of some form stands for.
func meaning(value any, form change.Form) any {
	value = states.Expanded(value)
	if text, isText := value.(string); isText && states.ShapeOf(form) != "" {
		value, _ = manifest.Decode(text) // The form says that it is YAML.
	}
	return value
}

// expandsActions reports whether the wanted value has actions in it, of which only tpl knows the result.
func (c *claim) expandsActions(state states.State) bool {
	if c.Want.Value == nil {
		return false
	}
	value := states.Expanded(states.Get(state.Values, c.Want.Value))
	hasAction := func(h manifest.Hit) bool { return strings.Contains(h.Field.String()+fmt.Sprint(h.Value), "{{") }
	return slices.ContainsFunc(manifest.Hit{Value: value}.Leaves(), hasAction)
}

// printed returns what the claim's action printed: where it ran several times, the samples.
func (c *claim) printed(state states.State) []string {
	texts := c.old(state).Marks[states.Mark(c.site)]
	isPlain := func(text string) bool { return !strings.Contains(text, render.Placeholder+"-") }
	if samples := slices.DeleteFunc(slices.Clone(texts), isPlain); len(samples) > 0 {
		return samples
	}
	return texts
}

// landed returns the fields of some places that hold one of the wanted values.
func (c *claim) landed(out *render.Output, places []place, wanted []any) []manifest.Hit {
	as := c.Want.As
	if as == change.Printed && c.isText() {
		as = change.Text
	}
	holds := func(field manifest.Hit) bool {
		return slices.ContainsFunc(wanted, func(want any) bool { return manifest.Arrives(field.Value, want, as) })
	}
	return slices.DeleteFunc(find(out, places), func(h manifest.Hit) bool {
		fields := []manifest.Hit{h}
		if text, ok := h.Value.(string); ok && c.Want.Inside != nil {
			document, _ := manifest.Decode(text) // In what is no YAML, nothing lands.
			fields = manifest.Hit{Value: document}.Find(manifest.Field{}.Child(c.Want.Inside...))
		}
		return wanted != nil && !slices.ContainsFunc(fields, holds)
	})
}

// arrives returns where an output has what the claim wants, or why it does not.
func (c *claim) arrives(out *render.Output, state states.State) ([]manifest.Hit, error) {
	if c.Want.Gone == change.SuffixMatters {
		return nil, c.asWithoutSuffix(out, state)
	}
	if out.Err != nil || c.Want.Gone != "" && out.Failure() != nil {
		return nil, fmt.Errorf("does not render: %w", out.Failure())
	}
	if c.Want.Lacks != "" && strings.Contains(out.Text, c.Want.Lacks) {
		return nil, errors.New("prints " + c.Want.Lacks + " as it is written")
	}
	if problem := c.problem(out, state); problem != nil {
		return nil, errors.New("still has the fault: " + problem.String())
	}
	if (len(c.Want.Path) == 0 || c.Want.Gone != "") && c.wanted(state) == nil {
		return nil, nil
	}
	places, wanted := c.places(c.Want.Region, state), c.wanted(state)
	hits := c.landed(out, places, wanted)
	if c.mutes() {
		_, reference := c.views(state)
		had := c.landed(reference, places, wanted)
		hits = slices.DeleteFunc(hits, func(h manifest.Hit) bool { return slices.ContainsFunc(had, h.SamePlace) })
	}
	isTwice := func(h manifest.Hit) bool { return c.Want.Beside && h.HasTwice(h.Field) }
	switch {
	case slices.ContainsFunc(hits, isTwice):
		return nil, fmt.Errorf("gives the %s the key %s twice", hits[0].Kind(), c.Want.Path.Last())
	case len(hits) >= len(places) || len(hits) > 0 && c.isRepeated():
		return hits, nil
	case out.Failure() != nil:
		return nil, fmt.Errorf("does not render: %w", out.Failure())
	}
	return nil, errors.New("does not reach " + places[0].describe(out))
}

// isRepeated reports whether the claim's lines write several mappings, of which only one need have the value:
// they are in a helper or a range.
func (c *claim) isRepeated() bool {
	isRange := func(g *outline.Guard) bool { return g.Branch != nil && g.Branch.Kind == tmpl.Range }
	return c.site.File.Name != c.template() || c.site.Caller != nil || slices.ContainsFunc(c.site.Guards.All(), isRange)
}

// views returns the old render of a state, and the same without the candidate's actions.
// Other suspects that break the manifest are muted in both.
func (c *claim) views(state states.State) (before, reference *render.Output) {
	var others []string
	before, reference = c.old(state), c.old(state, c.own)
	if reference.Broken() > 0 {
		others = slices.DeleteFunc(slices.Clone(c.suspects[c.template()]), func(name string) bool {
			return slices.Contains(c.own, name)
		})
		if alone := c.old(state, c.own, others); alone.Err == nil && alone.Broken() < reference.Broken() {
			before, reference = c.old(state, others), alone
		} else {
			others = nil
		}
	}
	if reference.Failure() != nil && len(c.Given) > 0 {
		// The key or condition above the action fails by itself, so the reference is the one without the value too.
		unset := c.old(c.Reset(state, c.paths()...), c.own, others)
		if reference.Worse(unset) && (reference.Err != nil || len(unset.Objects()) == len(reference.Objects())) {
			reference = unset
		}
	}
	return before, reference
}

// misprints reports whether the claim's action fails to land what is wanted.
func (c *claim) misprints(state states.State) bool {
	wanted := c.wanted(state)
	if wanted != nil && len(wanted) == 0 {
		return false
	}
	before, reference := c.views(state)
	if before.Err != nil || before.Broken() > reference.Broken() || wanted == nil {
		return true
	}
	// What the manifest has without the action is no witness, unless the action adds nothing new anywhere.
	places := c.places(c.Want.Region, state)
	got, had := len(c.landed(before, places, wanted)), len(c.landed(reference, places, wanted))
	if got == 0 || got > had {
		return got == 0
	}
	// An entry that is there twice has arrived; an item that makes one twice has lost its dash.
	differences := manifest.Diff(reference.Objects(), before.Objects())
	isEntryTwice := slices.ContainsFunc(differences, func(d manifest.Difference) bool { return d.Twice }) &&
		change.TypeOf(wanted[0]) != change.Array
	return len(differences) > 0 && !isEntryTwice
}
