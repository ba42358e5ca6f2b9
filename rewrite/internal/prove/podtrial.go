package prove

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/reach"
	"chartmod/rewrite/internal/render"
	"chartmod/rewrite/outline"
)

// A podTrial is the witnesses for the fields of one pod, which are set together.
type podTrial struct {
	*Prover
	pod       *Pod
	witnesses []change.Witness
	edits     []change.Edit
}

func (p *Prover) stagePod(witnesses []change.Witness, edits []change.Edit) (trial, error) {
	p.Pods()
	pod := p.survey.bySite[p.Outline.Sites[witnesses[0].Site]]
	if pod == nil {
		return nil, errors.New("the witness names no pod")
	}
	if pod.locations == nil {
		if out := p.reachPod(pod); pod.locations == nil {
			return nil, errors.New(p.unreached(out))
		}
	}
	pod = p.whereLost(pod, witnesses)
	t := &podTrial{p, pod, witnesses, edits}
	if _, err := t.land(p.in(p.source, t.template())(t.set(pod.base, t.object)), pod.locations); err == nil {
		return nil, errSound
	}
	return t, nil
}

func (t *podTrial) template() string { return t.pod.Site.Doc.Template }

func (t *podTrial) licences() []licence { return t.licencesAt(t.pod.locations) }

func (t *podTrial) licencesAt(specs []location) []licence {
	var all []licence
	for _, spec := range specs {
		for _, w := range t.witnesses {
			all = append(all, licence{spec.child(w.Field), w.Replaces})
		}
	}
	return all
}

func want(w change.Witness) any { return reach.PodField(w.Field, render.Placeholder) }

// object is a witness's value in the form that the chart takes.
func (t *podTrial) object(w change.Witness) any {
	switch {
	case t.NamesOnly(w.Value):
		return names(want(w))
	case w.Form != change.FieldValue:
		return reach.YAML(want(w))
	default:
		return want(w)
	}
}

func (t *podTrial) set(state reach.State, form func(change.Witness) any) reach.State {
	for _, w := range t.witnesses {
		state = t.withValue(state, w.Value, form(w))
	}
	return state
}

// land returns where the witnesses are in an output, or why they are not there.
func (t *podTrial) land(out *render.Output, specs []location) ([]hit, error) {
	if out.Err != nil {
		return nil, fmt.Errorf("does not render: %w", out.Err)
	}
	var hits []hit
	for _, w := range t.witnesses {
		if t.pod.twice(out, w.Field) {
			return nil, fmt.Errorf("gives the %s the key %s twice", t.pod.Kind, w.Field)
		}
		count := len(hits)
		for _, spec := range specs {
			hits = append(hits, slices.DeleteFunc(spec.child(w.Field).hits(out), func(h hit) bool { return !contains(h.value, want(w)) })...)
		}
		// One item of a range, or one caller of a helper, may have the value and the others not.
		if count = len(hits) - count; count == len(specs) || count > 0 && (t.survey.repeated || slices.Contains(w.Value, change.Each)) {
			continue
		}
		if out.Failure() != nil {
			return nil, fmt.Errorf("does not render: %w", out.Failure())
		}
		return nil, fmt.Errorf("does not reach %s %s", t.pod.Kind, specs[0].child(w.Field))
	}
	return hits, nil
}

// lands checks the witnesses in one form, from one base.
func (t *podTrial) lands(v *version, base reach.State, specs []location, form func(change.Witness) any) ([]hit, error) {
	for _, w := range t.witnesses { // a variant may have set the value itself
		for _, path := range []change.Path{w.Value, w.Stray} {
			base = t.With(base, path, reach.Get(t.pod.base.Values, path))
		}
	}
	state := t.set(base, form)
	after, before := t.in(v.source, t.template())(state), t.in(t.source, t.template())
	hits, err := t.land(after, specs)
	if err != nil {
		return nil, err
	}
	if after.Broken() > min(before(base).Broken(), before(state).Broken()) {
		return nil, fmt.Errorf("does not render: %w", after.Failure())
	}
	// Where the old template garbles the value, the manifest without it is the reference.
	licences := t.licencesAt(specs)
	for _, spec := range specs {
		why := moved(before(base), after, spec.document, licences)
		if why != "" && moved(before(state), after, spec.document, licences) != "" {
			return nil, errors.New("lands, but " + why)
		}
	}
	return hits, nil
}

func (t *podTrial) subject() string {
	w := t.witnesses[0]
	return w.Value.String() + ": " + brief(t.object(w))
}

func (t *podTrial) mended(v *version, proof *Proof) error {
	pod, state := t.pod, t.set(t.pod.base, t.object)
	hits, err := t.lands(v, pod.base, pod.locations, t.object)
	if err != nil {
		return fmt.Errorf("after the edit, %s %w", t.subject(), err)
	}
	before := t.in(t.source, t.template())(state)
	_, fault := t.land(before, pod.locations)
	var fields []string
	for _, w := range t.witnesses {
		fields = append(fields, w.Field)
		first := hits[slices.IndexFunc(hits, func(h hit) bool { return h.steps[len(h.steps)-1].Key == w.Field })]
		proof.Evidence = append(proof.Evidence, t.evidence(t.template(), state, before, first))
		// Those who set the key today, for another pod or in vain, get another manifest.
		if (t.Known(w.Value) || t.takenByAny(w)) && t.in(t.source, t.template())(t.withValue(pod.base, w.Value, t.object(w))).Failure() == nil {
			proof.raise(change.Values)
		}
	}
	if err := t.fallbacks(v, proof); err != nil {
		return err
	}
	proof.describe(t.subject()+" "+fault.Error(), fmt.Sprintf("lands at %s %s.%s", pod.Kind, pod.locations[0], strings.Join(fields, ", ")))
	return nil
}

// takenByAny reports whether some pod takes a witness's value, which only a subchart's helper may read.
func (t *podTrial) takenByAny(w change.Witness) bool {
	return len(t.Outline.ReadsOf(w.Value)) == 0 && slices.ContainsFunc(t.survey.pods, func(pod *Pod) bool { return slices.ContainsFunc(pod.Fields[w.Field].Takes, w.Value.Equal) })
}

// fallbacks checks the values that land while the witnesses' own are not set.
func (t *podTrial) fallbacks(v *version, proof *Proof) error {
	spare := *t
	spare.witnesses = nil
	for _, w := range t.witnesses {
		if w.Value = w.Fallback; w.Value != nil {
			spare.witnesses = append(spare.witnesses, w)
			proof.raise(change.Values)
		}
	}
	if len(spare.witnesses) == 0 {
		return nil
	}
	if _, err := spare.lands(v, t.pod.base, t.pod.locations, t.object); err != nil {
		return fmt.Errorf("after the edit, %s %w", spare.subject(), err)
	}
	return nil
}

// Known reports whether the chart, as it was read, declares or reads a value.
func (p *Prover) Known(path change.Path) bool {
	about := p.About(path)
	return about.Declared || about.Commented || about.Prose != "" || p.WasRead(path)
}

func (t *podTrial) kept(v *version, proof *Proof) error {
	pod := t.pod
	if why := t.same(v, t.template(), pod.base, proof); why != "" && !t.defaulted(pod.base) {
		return fmt.Errorf("without the value, the edit %s", why)
	}
	pinned := pod.base
	for _, field := range t.config.Fields {
		if !pod.Fields[field].Gated {
			pinned = t.withSamples(pinned, field, pod.Fields[field].Takes)
		}
	}
	if why := t.same(v, t.template(), pinned, proof); why != "" && !t.touched(v, pinned) {
		return fmt.Errorf("with the keys that the pod takes today, the edit %s", why)
	}
	for _, form := range []func(change.Witness) any{t.text, t.templated} {
		if t.set(pod.base, form).Key != t.set(pod.base, t.object).Key {
			if _, err := t.lands(v, pod.base, pod.locations, form); err != nil {
				return fmt.Errorf("a form of the value that other pods take %w", err)
			}
		}
	}
	for _, state := range t.variants(pod.base, pod.Site, pod.Spec, t.edits) {
		if why := t.same(v, t.template(), state, proof); why != "" && !t.touched(v, state) {
			return fmt.Errorf("with %s, the edit %s", t.changes(pod.base, state), why)
		}
		probe := *pod
		if out := t.showing(pod)(state); out.Err == nil && len(probe.locate(out)) > 0 {
			if _, err := t.lands(v, state, probe.locate(out), t.object); err != nil && !t.crowded(v, state) {
				return fmt.Errorf("with %s, %s %w", t.changes(pod.base, state), t.subject(), err)
			}
		}
	}
	return nil
}

// defaulted reports whether a state sets one of the trial's own values.
func (t *podTrial) defaulted(state reach.State) bool {
	return slices.ContainsFunc(t.witnesses, func(w change.Witness) bool {
		return slices.ContainsFunc([]change.Path{w.Value, w.Fallback, w.Stray}, func(path change.Path) bool {
			return path != nil && reach.Truthy(reach.Get(state.Values, path))
		})
	})
}

// touched reports whether a state sets a value that some edit of the template wires, and so is meant to differ.
func (t *podTrial) touched(v *version, state reach.State) bool {
	return t.defaulted(state) || t.crowded(v, state)
}

func (t *podTrial) crowded(v *version, state reach.State) bool {
	return slices.ContainsFunc(v.trials[t.template()], func(other trial) bool {
		pod, ok := other.(*podTrial)
		return ok && pod != t && pod.defaulted(state) && !pod.defaulted(t.pod.base)
	})
}

// text is a witness's value as a string, where the key's present readers take that too.
func (t *podTrial) text(w change.Witness) any {
	if change.TypeOf(want(w)).Collection() && slices.ContainsFunc(t.Outline.PrintsOf(w.Value), func(s *outline.Site) bool {
		return s.Print.Uses("typeIs", "kindIs") || !s.Print.Dumps() && s.Print.Indent != nil
	}) {
		return reach.YAML(want(w))
	}
	return t.object(w)
}

// templated is a witness's value with an action in it, where the key's present readers expand those.
func (t *podTrial) templated(w change.Witness) any {
	if !slices.ContainsFunc(t.Outline.PrintsOf(w.Value), func(s *outline.Site) bool { return s.Print.Uses("tpl") }) {
		return t.object(w)
	}
	text := strings.ReplaceAll(reach.YAML(want(w)), render.Placeholder, "c{{`"+render.Placeholder[1:]+"`}}")
	if w.Form != change.FieldValue {
		return text
	}
	value, _ := render.Decode(text) // the action is inside a plain scalar
	return value
}

// changes names what a variant sets.
func (p *Prover) changes(from, to reach.State) string {
	if set := strings.TrimPrefix(to.Key, from.Key); set != "" {
		return strings.ReplaceAll(strings.TrimSpace(set), "\n", " and ")
	}
	if to.Upgrade != from.Upgrade {
		return "an upgrade"
	}
	return "another cluster"
}
