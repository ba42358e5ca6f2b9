package prove

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/reach"
	"chartmod/rewrite/internal/render"
	"chartmod/rewrite/outline"
)

// stagePrint finds the values that show an action's fault. It returns errSound where none do.
func (b *batch) stagePrint(w change.Witness, candidate change.Candidate) (trial, error) {
	site := b.Outline.Sites[w.Site]
	t := &printTrial{batch: b, Witness: w, site: site, edits: candidate.Edits, keep: []*outline.Guard{site.Guards}}
	for _, other := range candidate.Witnesses {
		if name := mark(b.Outline.Sites[other.Site]); !slices.Contains(t.own, name) {
			t.own = append(t.own, name)
		}
	}
	if w.Form == change.AsPrinted {
		t.keep = append(t.keep, &outline.Guard{Expr: site.Print.Expr, Want: true})
	}
	if site.Print.Position == outline.AfterText && w.As == change.Printed {
		// It is glued to the line before only where that line is printed.
		glued := append(slices.Clip(t.keep), site.After[0].Guards)
		for range b.Solve(b.Defaults, glued...) {
			t.keep = glued
			break
		}
	}
	if t.dumpsOnly() {
		// What it prints is made of values alone, so only those of the field's type can land.
		for _, path := range b.inputs(site.Print, false) {
			typed := *t
			if typed.Value = path; typed.stage() == nil && typed.printsSample() {
				return &typed, nil
			}
		}
	}
	err := t.stage()
	if errors.Is(err, errSound) && w.As == change.Printed && t.stageBeside() {
		return t, nil
	}
	if w.Form == change.AsPrinted && errors.Is(err, errSound) && !t.printsLines() {
		for _, path := range b.inputs(site.Print, len(t.printed(t.state)) == 0) {
			if t.Value = path; t.stage() == nil {
				return t, nil
			}
		}
	}
	return t, err
}

// dumpsOnly reports whether the action prints no one value, but YAML with no key of its own.
func (t *printTrial) dumpsOnly() bool {
	p := t.site.Print
	return t.Form == change.AsPrinted && p.Dumps() && (p.Helper == nil || !p.Helper.Structured()) && t.target().Shape().Collection()
}

// printsSample reports whether the action prints the value as it is.
func (t *printTrial) printsSample() bool {
	return slices.ContainsFunc(t.wants(t.state), func(printed any) bool { return contains(printed, t.want) })
}

// maxNeighbours is how many conditions of the lines beside an action are switched on, to make it clash with them.
const maxNeighbours = 3

// stageBeside looks for the fault while a line is printed that shares the action's parent, but not its column.
func (t *printTrial) stageBeside() bool {
	var tried []*outline.Guard
	for _, other := range t.site.Parent.Children {
		if other.Column == t.site.Column || t.site.Guards.Within(other.Guards) || slices.Contains(tried, other.Guards) || len(tried) == maxNeighbours {
			continue
		}
		tried = append(tried, other.Guards)
		beside := *t
		if beside.keep = append(slices.Clip(t.keep), other.Guards); beside.stage() == nil {
			if t.quiet.Values != nil {
				beside.apart = []reach.State{t.quiet}
			}
			*t = beside
			return true
		}
	}
	return false
}

// maxInputs is how many of a helper's values are tried, to make it print several lines.
const maxInputs = 4

// inputs returns the collections of an expression or helper and, where a helper has been silent, its other empty values.
func (b *batch) inputs(p *outline.Print, silent bool) []change.Path {
	var paths []change.Path
	if p.Value == nil && p.Helper == nil {
		for _, value := range p.Expr.Values() {
			if len(paths) < maxInputs && len(value.Path) > 0 && change.TypeOf(b.Fill(value.Path, b.Defaults)).Collection() {
				paths = append(paths, value.Path)
			}
		}
	}
	for _, call := range p.Through {
		if expansion := b.Outline.Expand(call); expansion != nil {
			for _, read := range expansion.Reads {
				if len(paths) == maxInputs || slices.ContainsFunc(paths, read.Path.Within) {
					continue
				}
				if read.Use >= outline.Ranged && change.TypeOf(b.Fill(read.Path, b.Defaults)).Collection() ||
					silent && !reach.Truthy(reach.Get(b.Defaults.Values, read.Path)) && len(b.Outline.ReadsBelow(read.Path)) == 0 {
					paths = append(paths, read.Path)
				}
			}
		}
	}
	return paths
}

func (t *printTrial) printsLines() bool {
	return t.state.Values != nil && slices.ContainsFunc(t.printed(t.state), func(text string) bool { return strings.Contains(strings.TrimSpace(text), "\n") })
}

// sample returns the witness's value, and what it means.
func (t *printTrial) sample(single bool) (value, meaning any) {
	spec := reach.Spec{Single: single, Type: t.target()}
	for _, tip := range append(slices.Clip(t.site.After), t.site) {
		for at := tip; at != nil && spec.Type.Closed(); at = at.Parent {
			if at.Print == nil && at.Path().Equal(t.Lands) {
				for _, child := range at.Children {
					spec.Taken = append(spec.Taken, child.Key)
				}
			}
		}
	}
	switch t.Form {
	case change.AsPrinted:
		shape := change.TypeOf(t.Fill(t.Value, t.Defaults))
		if !t.dumpsOnly() || shape != spec.Type.Shape() {
			spec = reach.Spec{Single: single}
		}
		value = t.Sample(t.Value, shape, spec)
	case change.Map, change.MapText:
		value = t.Sample(t.Value, change.Object, spec)
		if t.As == change.YAML {
			value.(map[string]any)["10"] = []any{render.Placeholder}
		}
	case change.List, change.ListText, change.JSONText:
		value = t.Sample(t.Value, change.Array, spec)
	default:
		if value = "chartmod-a: one\nchartmod-b: two"; single {
			value = "chartmod-a: one"
		}
	}
	if list, ok := value.([]any); ok && t.As == change.JSON {
		value = append(list, map[string]any{"quote": `say "hi"`, "path": `back\slash`, "off": false})
	}
	switch t.Form {
	case change.MapText, change.ListText:
		return strings.TrimSuffix(reach.YAML(value), "\n"), value
	case change.JSONText:
		text, _ := json.MarshalIndent(value, "", "  ") // a sample is plain data
		return string(text), value
	default:
		return value, value
	}
}

// stage finds values with which the action runs, and checks that they show the fault.
func (t *printTrial) stage() error {
	from := t.Defaults
	var value any
	if t.Value != nil {
		value, t.want = t.sample(false)
	}
	if t.As == change.Printed {
		from = t.withValue(from, t.Value, value)
	}
	ran := func(out *render.Output) bool { return out.Ran(mark(t.site)) }
	state, out, ok := t.find(from, t.template(), t.marking(t.own), ran, t.keep...)
	if !ok && len(t.keep) > 1 && t.Form == change.AsPrinted {
		t.keep = t.keep[:1]
		state, out, ok = t.find(from, t.template(), t.marking(t.own), ran, t.keep...)
	}
	if !ok {
		return errors.New(t.unreached(out))
	}
	t.others = nil
	if out.Broken() > 0 {
		others := slices.DeleteFunc(slices.Clone(t.suspects[t.template()]), func(name string) bool { return slices.Contains(t.own, name) })
		if alone := t.marking(t.own, others)(state); alone.Err == nil && alone.Broken() < out.Broken() {
			t.others, out = others, alone
		}
	}
	t.quiet, t.state = state, state
	if out.Broken() > 0 && t.Value != nil {
		// The key above the action breaks the manifest by itself, so the reference is the one without both.
		unset := t.With(state, t.Value, reach.Get(t.Defaults.Values, t.Value))
		if without := t.marking(t.own, t.others)(unset); without.Err == nil && without.Broken() < out.Broken() && len(without.Manifests()) == len(out.Manifests()) {
			t.quiet, out = unset, without
		}
	}
	if t.As != change.Printed {
		t.state = t.withValue(state, t.Value, value)
		if change.TypeOf(value) == change.Object {
			t.want = reach.Get(t.state.Values, t.Value)
		}
	}
	if !t.shows(t.state, t.quiet, t.wants(t.state)) {
		return errSound
	}
	before := t.marking(t.others)(t.state)
	if t.site.Block == nil && t.Inside == nil && t.As == change.Printed && t.printsLines() && slices.ContainsFunc(t.printed(t.state), func(text string) bool { return inBlockScalar(before, text) }) {
		return errSound // the outline has taken text for YAML
	}
	if t.fillsParent(before) {
		return errSound
	}
	// Lines that do not stand at one depth are a fault wherever they were meant to go.
	ragged := t.site.Block != nil && t.site.Print.First(t.site.Shift) != t.site.Column
	t.blatant = ragged || before.Err != nil || before.Broken() > out.Broken()
	if isNoField(t.site.Parent) {
		t.blatant = t.blatant || len(everywhere(t.site.Parent.Path()).hits(before)) > 0
	}
	for i, manifest := range before.Manifests() {
		t.blatant = t.blatant || i < len(out.Manifests()) && out.Manifests()[i].Err == nil && newMisfit(out.Manifests()[i], manifest) != ""
	}
	if !t.blatant && out.Broken() == len(out.Manifests()) {
		return errors.New(t.unreached(out))
	}
	return nil
}

// isNoField reports whether a site is a key that its parent's Kubernetes type does not have.
func isNoField(key *outline.Site) bool {
	return key.Kind == outline.Key && key.Parent.Type().Closed() && !key.Parent.Type().Has(key.Key)
}

// fillsParent reports whether the value arrives under a key that the outline takes to have
// its value already. The action on that key's line has then printed nothing.
func (t *printTrial) fillsParent(before *render.Output) bool {
	key := t.site.Parent
	return t.As == change.Printed && t.site.Block == nil && key.Kind == outline.Key && !key.Opens() && !t.Lands.Equal(key.Path()) &&
		slices.ContainsFunc(everywhere(key.Path()).hits(before), func(h hit) bool {
			return slices.ContainsFunc(t.wants(t.state), func(want any) bool { return contains(h.value, want) })
		})
}
