package prove

import (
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
	licences := v.licences(t.template())
	for _, h := range hits {
		// Other actions may print the value too, and those do so with this one muted.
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
	if t.As == change.Spliced && t.site.Block == nil && isNoField(t.site.Parent) && t.site.Parent.KeyEnd > 0 {
		return fmt.Errorf("no form of it can work, as a %s has no field %s", h.kind, h)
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
