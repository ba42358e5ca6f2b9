package prove

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/render"
	"chartmod/rewrite/outline"
	"chartmod/rewrite/tmpl"
)

// A batch is the proposals of one pattern, which are proved together and split only on failure.
type batch struct {
	*Prover
	marks    *render.Source
	suspects map[string][]string // the marks of actions, by template
	users    map[string][]*outline.Site
}

// An attempt is a candidate with its trials.
type attempt struct {
	verdict   *Verdict
	candidate change.Candidate
	trials    []trial
	err       error    // why it has no trials
	proved    *version // in which it last held
}

// Prove answers each proposal, and returns the templates that the accepted
// candidates change. Those hold together, as well as one by one.
func (p *Prover) Prove(proposals []change.Proposal, mechanicalOnly bool) ([]Verdict, map[string][]change.Edit) {
	b := p.newBatch(proposals)
	verdicts := make([]Verdict, len(proposals))
	var open [][]*attempt
	for i, proposal := range proposals {
		if attempts := b.stage(proposal, &verdicts[i]); len(attempts) > 0 {
			open = append(open, attempts)
		}
	}
	accepted := b.together(open)
	for again := true; again; {
		count := len(accepted)
		for _, attempts := range open {
			if !attempts[0].verdict.Accepted {
				accepted = b.oneByOne(attempts, accepted)
			}
		}
		again = len(accepted) > count && len(accepted) < len(open) // one mend may clear the way for another
	}
	if mechanicalOnly {
		for _, a := range accepted {
			a.verdict.Accepted = a.verdict.Proof.Effect == change.None
		}
	}
	v := b.settle(accepted)
	for i, proposal := range proposals {
		verdicts[i].Sound = verdicts[i].Sound || proposal.Suspect && verdicts[i].Proof == nil && verdicts[i].Reason == ""
	}
	return verdicts, v.edits
}

func (p *Prover) newBatch(proposals []change.Proposal) *batch {
	b := &batch{Prover: p, suspects: map[string][]string{}}
	var actions []*outline.Site
	seen := map[int]bool{}
	for _, proposal := range proposals {
		for _, candidate := range proposal.Candidates {
			for _, w := range candidate.Witnesses {
				site := p.Outline.Sites[w.Site]
				if !seen[w.Site] && w.Field == "" {
					actions = append(actions, site)
					b.suspects[site.Doc.Template] = append(b.suspects[site.Doc.Template], mark(site))
				}
				seen[w.Site] = true
				p.source.Expect(site.Doc.Template)
			}
		}
	}
	b.marks = p.marked(actions)
	return b
}

// stage finds the values for a proposal's witnesses. A suspect is sound where
// those of any candidate land already.
func (b *batch) stage(proposal change.Proposal, verdict *Verdict) []*attempt {
	verdict.Reason = proposal.Reason
	var attempts []*attempt
	for _, candidate := range proposal.Candidates {
		a := &attempt{verdict: verdict, candidate: candidate}
		for _, group := range groupWitnesses(candidate.Witnesses) {
			var t trial
			var err error
			if group[0].Field != "" {
				t, err = b.stagePod(group, candidate.Edits)
			} else {
				t, err = b.stagePrint(group[0], candidate)
			}
			if err == nil {
				a.trials = append(a.trials, t)
			} else if !errors.Is(err, errSound) {
				a.err = err
			}
		}
		switch {
		case a.err != nil:
			verdict.refuse(a.err)
		case len(a.trials) == 0:
			*verdict = Verdict{Sound: true}
			return nil
		default:
			attempts = append(attempts, a)
		}
	}
	if proposal.Withheld != "" && len(attempts) > 0 {
		verdict.Reason = proposal.Withheld
		return nil
	}
	return attempts
}

// groupWitnesses puts the witnesses of one pod together.
func groupWitnesses(witnesses []change.Witness) [][]change.Witness {
	var groups [][]change.Witness
	for _, w := range witnesses {
		if i := slices.IndexFunc(groups, func(g []change.Witness) bool { return w.Field != "" && g[0].Site == w.Site }); i >= 0 {
			groups[i] = append(groups[i], w)
		} else {
			groups = append(groups, []change.Witness{w})
		}
	}
	return groups
}

func (a *attempt) accept(proof *Proof) {
	*a.verdict = Verdict{Accepted: true, Candidate: a.candidate, Proof: proof}
}

// together tries the first candidates of all proposals at once, and returns those that hold.
func (b *batch) together(open [][]*attempt) []*attempt {
	var firsts []*attempt
	for _, attempts := range open {
		firsts = append(firsts, attempts[0])
	}
	v, err := b.apply(firsts)
	if err != nil {
		return nil
	}
	return slices.DeleteFunc(firsts, func(a *attempt) bool {
		proof, err := b.check(a, v, b.source)
		if err == nil && proof.Effect != change.Defaults { // else it may be another edit's doing
			a.accept(proof)
		}
		return !a.verdict.Accepted
	})
}

// oneByOne tries a proposal's candidates on top of those of the accepted ones that share a template with it.
func (b *batch) oneByOne(attempts, accepted []*attempt) []*attempt {
	for _, a := range attempts {
		near := slices.DeleteFunc(slices.Clone(accepted), func(other *attempt) bool { return !a.meets(other) })
		base, _ := b.apply(near) // they have been applied together before
		v, err := b.apply(append(near, a))
		var proof *Proof
		if err == nil {
			proof, err = b.check(a, v, base.source)
		}
		switch {
		case err == nil && (proof.Effect != change.Defaults || b.config.AllowDefaultChanges):
			a.accept(proof)
			return append(accepted, a)
		case err == nil && a.verdict.Proof == nil:
			*a.verdict = Verdict{Candidate: a.candidate, Proof: proof}
		case err != nil && a.verdict.Proof == nil && a.blatant():
			a.verdict.refuse(err)
		}
	}
	return accepted
}

func (a *attempt) meets(other *attempt) bool {
	return slices.ContainsFunc(a.trials, func(t trial) bool {
		return slices.ContainsFunc(other.trials, func(o trial) bool { return o.template() == t.template() })
	}) || slices.ContainsFunc(a.candidate.Edits, func(e change.Edit) bool {
		return slices.ContainsFunc(other.candidate.Edits, func(o change.Edit) bool { return o.File == e.File })
	})
}

// blatant reports whether the fault is sure even if no edit is proved. That an
// action's lines do not land where a pattern guessed is not enough.
func (a *attempt) blatant() bool {
	return slices.ContainsFunc(a.trials, func(t trial) bool {
		action, ok := t.(*printTrial)
		return !ok || action.As != change.Printed || action.blatant
	})
}

// settle checks the accepted candidates together, dropping those that fail, until all hold.
func (b *batch) settle(accepted []*attempt) *version {
	for {
		accepted = slices.DeleteFunc(accepted, func(a *attempt) bool { return !a.verdict.Accepted })
		v, clash := b.apply(accepted)
		holds := true
		for _, a := range accepted {
			err := clash
			if err == nil && !a.provedWith(v) {
				_, err = b.check(a, v, nil)
			}
			if err != nil {
				*a.verdict, holds = Verdict{Reason: "together with the chart's other edits: " + err.Error()}, false
			}
		}
		if holds {
			return v
		}
	}
}

// apply makes the candidates' edits. Several may bring the same helper.
func (b *batch) apply(attempts []*attempt) (*version, error) {
	v := &version{edits: map[string][]change.Edit{}, trials: map[string][]trial{}}
	seen := map[change.Edit]bool{}
	for _, a := range attempts {
		for _, edit := range a.candidate.Edits {
			if !seen[edit] {
				seen[edit], v.edits[edit.File] = true, append(v.edits[edit.File], edit)
			}
		}
		for _, t := range a.trials {
			v.trials[t.template()] = append(v.trials[t.template()], t)
		}
	}
	texts := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(v.edits)) {
		text, err := change.Apply(b.source.Text(name), v.edits[name])
		if err != nil {
			return nil, errors.New("the edit overlaps another")
		}
		if _, err := tmpl.Parse(name, text); err != nil {
			return nil, fmt.Errorf("the edit is no valid template: %w", err)
		}
		texts[name] = text
	}
	v.source = b.source.With(texts)
	v.source.Expect(slices.Collect(maps.Keys(v.trials))...)
	return v, nil
}

// check proves one candidate in a version. The chart's own values are compared with base, unless that is nil.
func (b *batch) check(a *attempt, v *version, base *render.Source) (*Proof, error) {
	proof := &Proof{Effect: change.None, same: map[string]bool{}}
	for _, t := range a.trials {
		if err := t.mended(v, proof); err != nil {
			return nil, err
		}
	}
	for _, t := range a.trials {
		if err := t.kept(v, proof); err != nil {
			return nil, err
		}
	}
	a.proved = v
	if base == nil {
		return proof, nil
	}
	return proof, b.unchanged(b.affected(a), base, v.source, proof)
}

// provedWith reports whether the candidate was proved in a version with the same edits.
func (a *attempt) provedWith(v *version) bool {
	return a.proved.source.Same(v.source, a.templates())
}

func (a *attempt) templates() []string {
	var names []string
	for _, t := range a.trials {
		names = append(names, t.template())
	}
	return names
}
