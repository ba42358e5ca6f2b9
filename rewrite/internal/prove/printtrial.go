package prove

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/reach"
	"chartmod/rewrite/internal/render"
	"chartmod/rewrite/kube"
	"chartmod/rewrite/outline"
)

// A printTrial is a witness for one action. Its reference is the manifest with
// that action muted: after the edit, the value must be all that is added.
type printTrial struct {
	*batch
	change.Witness
	site  *outline.Site
	edits []change.Edit

	keep  []*outline.Guard
	state reach.State   // with the value
	quiet reach.State   // in which the reference renders
	apart []reach.State // like quiet, but without the neighbour that shows the fault
	own   []string      // the marks of the candidate's sites
	// others are the marks that are muted on both sides, where other suspects break the manifest.
	others  []string
	want    any
	blatant bool // the fault breaks the render, or puts a field where Kubernetes has none
}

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
			if beside.apart = nil; t.quiet.Values != nil {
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

func (t *printTrial) template() string { return t.site.Doc.Template }

func (t *printTrial) licences() []licence {
	return []licence{{everywhere(t.Lands), t.Replaces || t.site.Block != nil}}
}

func (t *printTrial) marking(muted ...[]string) func(reach.State) *render.Output {
	return t.in(t.marks, t.template(), slices.Concat(muted...)...)
}

// target returns the type of the field whose entries or items the value must be.
func (t *printTrial) target() kube.Type {
	kinds, path := t.site.Object()
	if len(kinds) == 0 || t.site.Block != nil || t.Inside != nil || t.As != change.Printed && t.As != change.Spliced {
		return kube.Type{}
	}
	return kube.At(kinds[0], t.Lands[min(len(t.site.Path())-len(path), len(t.Lands)):])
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
	if key := t.site.Parent; key.Kind == outline.Key && key.Parent.Type().Closed() && !key.Parent.Type().Has(key.Key) {
		t.blatant = t.blatant || len(everywhere(key.Path()).hits(before)) > 0
	}
	for i, manifest := range before.Manifests() {
		t.blatant = t.blatant || i < len(out.Manifests()) && out.Manifests()[i].Err == nil && newMisfit(out.Manifests()[i], manifest) != ""
	}
	if !t.blatant && out.Broken() == len(out.Manifests()) {
		return errors.New(t.unreached(out))
	}
	return nil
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

func (t *printTrial) printed(state reach.State) []string {
	texts := t.marking(t.others)(state).Marks[mark(t.site)]
	if tagged := slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return !strings.Contains(text, render.Placeholder+"-") }); len(tagged) > 0 {
		return tagged
	}
	return texts
}

// wants returns what must land in a state, any one of them being enough.
func (t *printTrial) wants(state reach.State) []any {
	if t.As != change.Printed {
		return []any{t.want}
	}
	var wants []any
	for _, text := range t.printed(state) {
		if t.isText() {
			wants = append(wants, text)
		} else if value, err := render.Decode(text); err == nil && change.TypeOf(value).Collection() {
			wants = append(wants, value)
		}
	}
	return wants
}

// land returns where one of the wants has arrived.
func (t *printTrial) land(out *render.Output, wants []any) []hit {
	as := t.As
	if as == change.Printed && t.isText() {
		as = change.Text
	}
	return slices.DeleteFunc(everywhere(t.Lands).hits(out), func(h hit) bool {
		fields := []hit{h}
		if text, ok := h.value.(string); ok && t.Inside != nil {
			document, _ := render.Decode(text) // in what is no YAML, nothing lands
			fields = descend(hit{value: document}, everywhere(t.Inside).steps)
		}
		return !slices.ContainsFunc(fields, func(field hit) bool {
			return slices.ContainsFunc(wants, func(want any) bool { return arrives(field.value, want, as) })
		})
	})
}

// isText reports whether what the action prints counts as lines of text, rather than as YAML.
func (t *printTrial) isText() bool { return t.site.Block != nil && t.Inside == nil }

// shows reports whether the old template fails to land the wants.
func (t *printTrial) shows(state, quiet reach.State, wants []any) bool {
	before, reference := t.marking(t.others)(state), t.marking(t.own, t.others)(quiet)
	if len(wants) == 0 {
		return false
	}
	if before.Err != nil || before.Broken() > reference.Broken() {
		return true
	}
	// What the manifest has without the action is no witness, unless the action adds nothing new anywhere.
	got, had := len(t.land(before, wants)), len(t.land(reference, wants))
	// An entry that is there twice has arrived; an item that makes one twice has lost its dash.
	return got == 0 || got <= had && differs(reference, before) != "" && (change.TypeOf(wants[0]) == change.Array || !t.duplicates(before, reference))
}

func (t *printTrial) duplicates(before, reference *render.Output) bool {
	return !slices.EqualFunc(before.Manifests(), reference.Manifests(), func(a, b *render.Manifest) bool { return len(a.Duplicates) == len(b.Duplicates) })
}

// lands checks that the wants are all that the edited action adds to the reference.
func (t *printTrial) lands(v *version, state, quiet reach.State, wants []any) (hit, error) {
	var muted []string
	for _, other := range v.trials[t.template()] {
		if other, ok := other.(*printTrial); ok && !slices.Contains(muted, mark(other.site)) {
			muted = append(muted, mark(other.site))
		}
	}
	after, reference := t.in(v.source, t.template())(state), t.marking(muted)(quiet)
	hits := t.land(after, wants)
	if after.Err != nil || after.Broken() > reference.Broken() || after.Broken() > 0 && len(hits) == 0 {
		return hit{}, fmt.Errorf("does not render: %w", after.Failure())
	}
	had := t.land(reference, wants)
	hits = slices.DeleteFunc(hits, func(h hit) bool {
		return slices.ContainsFunc(had, func(old hit) bool { return old.document == h.document && slices.Equal(old.steps, h.steps) })
	})
	if len(hits) == 0 {
		return hit{}, errors.New("does not reach " + t.Lands.String())
	}
	for _, h := range hits {
		// Other actions may print the value too, and those do so with this one muted.
		licences := v.licences(t.template())
		if why := moved(reference, after, h.document, licences); why != "" && moved(t.marking(muted)(state), after, h.document, licences) != "" {
			return hit{}, errors.New("lands, but " + why)
		}
	}
	return hits[0], nil
}

func (t *printTrial) subject() string {
	if t.Value == nil {
		return "what it prints"
	}
	return t.Value.String() + ": " + brief(reach.Get(t.state.Values, t.Value))
}

func (t *printTrial) mended(v *version, proof *Proof) error {
	h, err := t.lands(v, t.state, t.quiet, t.wants(t.state))
	if err != nil {
		return fmt.Errorf("after the edit, %s %w", t.subject(), err)
	}
	before := t.in(t.source, t.template())(t.state)
	fault := "does not reach " + h.String()
	if err := before.Failure(); err != nil {
		fault = "does not render: " + err.Error()
	} else if proof.raise(change.Values); t.As != change.Printed || t.site.Block != nil {
		if old := h.hits(before); len(old) > 0 {
			fault = "arrives as " + brief(old[0].value)
		}
	}
	proof.describe(t.subject()+" "+fault, "lands at "+h.kind+" "+h.String())
	proof.Evidence = append(proof.Evidence, t.evidence(t.template(), t.state, t.in(v.source, t.template())(t.state), h))
	return nil
}
