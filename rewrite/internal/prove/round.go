package prove

import (
	"cmp"
	"errors"
	"slices"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/manifest"
	"chartmod/rewrite/internal/render"
	"chartmod/rewrite/internal/states"
	"chartmod/rewrite/outline"
)

// A round is the proposals of one pattern, which are proved together and split only on failure.
type round struct {
	*Prover
	marked   *render.Source      // the templates before the edits, with the marks of all candidates
	suspects map[string][]string // the marks of the claims' actions, by template
	keys     map[string][]string // and those of their keys
	own      map[setIn]states.State

	markedKeys map[*render.Output]map[string][]manifest.Hit
}

// A candidate is one way to mend a proposal, with what its proof needs.
type candidate struct {
	change.Candidate
	suspect bool
	verdict *Verdict
	order   int // of its proposal, which is that of insertions at one offset
	rank    int // among that proposal's candidates
	// leading are the edits of its family's first member, whose lines stand for all in the search for states.
	leading []change.Edit
	claims  []*claim
	touched []*outline.Step // the steps that it edits
	deleted []*outline.Step // those of which it takes text away
	// suspicious are probes of other candidates that have shown harm which may be this one's doing.
	suspicious []probe
	proved     *version // in which it last held
	last       *decision
}

// A decision is what became of a candidate beside some others. It is not proved again beside the same ones.
type decision struct {
	beside []*candidate
	proof  *Proof
	err    error
}

// Prove answers each proposal, and returns the edits of the accepted candidates by file.
// Those hold together, as well as one by one.
func (p *Prover) Prove(proposals []change.Proposal) ([]Verdict, map[string][]change.Edit) {
	defer func() { p.Twins = nil }()
	families := p.families(proposals)
	for {
		shared, edits := p.proveFamilies(proposals, families)
		verdicts, next := make([]Verdict, len(proposals)), []family{}
		for i, f := range families {
			if shared[i].Proof == nil && !shared[i].Sound {
				next = append(next, f.split()...)
			} else {
				next = append(next, f)
			}
			for _, member := range f {
				verdicts[member] = f.verdictOf(member, shared[i], proposals)
			}
		}
		if len(next) == len(families) {
			return verdicts, edits
		}
		families = sorted(next)
	}
}

func (p *Prover) proveFamilies(proposals []change.Proposal, families []family) ([]Verdict, map[string][]change.Edit) {
	verdicts := make([]Verdict, len(families))
	r, all := p.newRound(proposals, families, verdicts)
	var open [][]*candidate
	for i, f := range families {
		if ranked := r.stage(proposals[f[0]], all[i], &verdicts[i]); len(ranked) > 0 {
			open = append(open, ranked)
		}
	}
	accepted := r.together(open)
	for again := true; again; {
		count := len(accepted)
		for _, ranked := range open {
			if !ranked[0].verdict.Accepted {
				accepted = r.oneByOne(ranked, accepted)
			}
		}
		again = len(accepted) > count && len(accepted) < len(open) // One mend may clear the way for another.
	}
	for _, ranked := range open {
		r.breakTie(ranked, accepted)
	}
	edits := r.settle(slices.Clone(accepted))
	r.attribute(accepted)
	for i, f := range families {
		v := &verdicts[i]
		v.Sound = v.Sound || proposals[f[0]].Suspect && v.Proof == nil && v.Reason == "" && len(f) == 1
	}
	return verdicts, edits
}

func (p *Prover) newRound(proposals []change.Proposal, families []family, verdicts []Verdict) (*round, [][]*candidate) {
	r := &round{
		Prover: p, suspects: map[string][]string{}, keys: map[string][]string{}, own: map[setIn]states.State{},
		markedKeys: map[*render.Output]map[string][]manifest.Hit{},
	}
	all := make([][]*candidate, len(families))
	var marks states.Marks
	var templates []string
	p.Twins = states.Twins{}
	for i, f := range families {
		for rank := range proposals[f[0]].Candidates {
			c := r.newCandidate(proposals[f[0]], rank, &marks)
			c.verdict, c.order = &verdicts[i], i
			for _, member := range f[1:] {
				c.adopt(r.newCandidate(proposals[member], rank, &marks))
			}
			for _, claim := range c.claims {
				claim.widen()
			}
			addTwins(c, p.Twins)
			all[i], templates = append(all[i], c), append(templates, c.templates()...)
		}
	}
	for _, template := range distinct(slices.Clone(templates)) {
		r.suspects[template], r.keys[template] = distinct(r.suspects[template]), distinct(r.keys[template])
	}
	r.marked = marks.On(p.Source, templates...)
	return r, all
}

// newCandidate returns one of a proposal's candidates, and marks its steps and sites.
func (r *round) newCandidate(proposal change.Proposal, rank int, marks *states.Marks) *candidate {
	proposed := proposal.Candidates[rank]
	c := &candidate{Candidate: proposed, suspect: proposal.Suspect, rank: rank, leading: proposed.Edits}
	c.claims = r.claimsOf(proposed)
	c.touched, c.deleted = r.stepsOf(proposed.Edits)
	marks.Steps(c.touched)
	for _, claim := range c.claims {
		if marks.Site(claim.site); claim.mutes() {
			r.suspects[claim.template()] = append(r.suspects[claim.template()], states.Mark(claim.site))
		} else if claim.site.KeyEnd > 0 {
			r.keys[claim.template()] = append(r.keys[claim.template()], states.Mark(claim.site))
		}
	}
	return c
}

// stage finds the states that show a proposal's fault, and returns the candidates that are worth a proof.
// The proposal is sound where all that one of them wants holds already.
func (r *round) stage(proposal change.Proposal, ranked []*candidate, verdict *Verdict) (staged []*candidate) {
	verdict.Reason = proposal.Reason
	for _, c := range ranked {
		switch err := r.stageAll(c); {
		case errors.Is(err, errSound):
			*verdict = Verdict{Sound: true}
			return nil
		case err != nil && c.suspect && len(c.Witnesses) == 0: // A guess that no state bears out is dropped.
		case err != nil:
			verdict.Reason = cmp.Or(verdict.Reason, err.Error())
		default:
			staged = append(staged, c)
		}
	}
	if proposal.Withheld != "" && len(staged) > 0 {
		verdict.Reason = proposal.Withheld
		return nil
	}
	return staged
}

// answer gives a candidate's proposal a proof, and reports whether its effect may be written.
func (r *round) answer(c *candidate, proof *Proof) bool {
	accepted := r.Accepts(proof.Effect)
	if accepted || c.verdict.Proof == nil {
		*c.verdict = Verdict{Accepted: accepted, Candidate: c.Candidate, Proof: proof, rank: c.rank}
	}
	return accepted
}

// together tries the first candidates of all proposals at once, and returns those that hold.
func (r *round) together(open [][]*candidate) []*candidate {
	var firsts []*candidate
	for _, ranked := range open {
		if !slices.ContainsFunc(firsts, ranked[0].overlaps) {
			firsts = append(firsts, ranked[0])
		}
	}
	v, err := r.apply(firsts)
	if err != nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(firsts), func(c *candidate) bool {
		proof, err := v.prove(c, nil)
		waits := err == nil && !r.Accepts(proof.Effect)
		if err != nil && len(firsts) == 1 || waits && !slices.ContainsFunc(firsts, c.meets()) {
			c.last = &decision{proof: proof, err: err}
		}
		return err != nil || !r.answer(c, proof)
	})
}

// oneByOne tries a proposal's candidates on top of the accepted ones that share a template with it.
func (r *round) oneByOne(ranked, accepted []*candidate) []*candidate {
	for _, c := range ranked {
		proof, err := r.proveBeside(c, accepted)
		if err == nil && r.answer(c, proof) {
			return append(accepted, c)
		}
		if err != nil && c.verdict.Proof == nil && c.isSureFault() {
			c.verdict.Reason = cmp.Or(c.verdict.Reason, err.Error())
		}
	}
	return accepted
}

func (r *round) proveBeside(c *candidate, accepted []*candidate) (*Proof, error) {
	near := c.near(accepted)
	if c.last != nil && slices.Equal(c.last.beside, near) {
		return c.last.proof, c.last.err
	}
	v, err := r.apply(append(slices.Clip(near), c))
	if err != nil {
		return nil, err
	}
	proof, err := v.prove(c, near)
	c.last = &decision{near, proof, err}
	return proof, err
}

// near returns the other accepted candidates that share a template or a file with one.
func (c *candidate) near(accepted []*candidate) []*candidate {
	meets := c.meets()
	return slices.DeleteFunc(slices.Clone(accepted), func(other *candidate) bool {
		return !other.verdict.Accepted || !meets(other)
	})
}

// meets returns the test of whether a candidate of another proposal shares a template or a file with this one.
func (c *candidate) meets() func(*candidate) bool {
	names := c.templates()
	for _, edit := range c.Edits {
		names = append(names, edit.File)
	}
	return func(other *candidate) bool {
		isShared := func(name string) bool { return slices.Contains(names, name) }
		editsTheSame := slices.ContainsFunc(other.Edits, func(edit change.Edit) bool { return isShared(edit.File) })
		return other.verdict != c.verdict && (editsTheSame || slices.ContainsFunc(other.templates(), isShared))
	}
}

// breakTie takes back a proved candidate where one with as much evidence is proved too, and renders otherwise.
func (r *round) breakTie(ranked, accepted []*candidate) {
	i := slices.IndexFunc(ranked, func(c *candidate) bool { return c.verdict.Accepted && slices.Contains(accepted, c) })
	for k := i + 1; i >= 0 && k < len(ranked) && ranked[k].Tied; k++ {
		chosen, rival := ranked[i], ranked[k]
		if _, err := r.proveBeside(rival, accepted); err != nil || !chosen.proved.differsFrom(rival.proved, chosen) {
			continue
		}
		const tie = "two edits are proved that render differently, and the chart does not say which was meant"
		if err := r.refuse(checkTie, tie); err != nil {
			*chosen.verdict = Verdict{Reason: err.Error()}
			return
		}
	}
}

// settle proves the accepted candidates together, and drops those that fail until all hold. It returns their edits.
func (r *round) settle(accepted []*candidate) map[string][]change.Edit {
	for {
		accepted = slices.DeleteFunc(accepted, func(c *candidate) bool { return !c.verdict.Accepted })
		v, clash := r.apply(accepted)
		holds := true
		for _, c := range accepted {
			err := clash
			if err == nil && (len(c.suspicious) > 0 || !c.proved.plain.Same(v.plain, c.templates())) {
				_, err = v.prove(c, nil)
			}
			if err == nil {
				err = r.needed(c, accepted)
			}
			if err != nil {
				*c.verdict, holds = Verdict{Reason: "together with the chart's other edits: " + err.Error()}, false
			}
		}
		if holds {
			return v.edits
		}
	}
}

// needed refuses a candidate that takes the credit for a failure which the edits around it have mended.
func (r *round) needed(c *candidate, accepted []*candidate) error {
	if len(c.shown()) == 0 || slices.ContainsFunc(c.shown(), (*claim).wantsMoreThanARender) {
		return nil
	}
	near := c.near(accepted)
	if len(near) == 0 {
		return nil
	}
	without, err := r.apply(near)
	stillFails := func(claim *claim) bool { return without.run(claim.template())(claim.start).Failure() != nil }
	if err != nil || slices.ContainsFunc(c.shown(), stillFails) {
		return err
	}
	return r.refuse(checkNeeded, "the template renders without this edit")
}

// shown returns the claims whose fault some state shows.
func (c *candidate) shown() []*claim {
	return slices.DeleteFunc(slices.Clone(c.claims), func(claim *claim) bool { return !claim.shown })
}

// isSureFault reports whether the fault is sure even if no edit is proved.
// That an action's lines do not land where a pattern guessed is not enough, nor that a suspect's template has some
// problem: that is reported in its own right.
func (c *candidate) isSureFault() bool {
	isGuess := func(claim *claim) bool {
		return claim.Want.As == change.Printed && !claim.isBlatant || claim.Want.Gone != "" && c.suspect
	}
	return len(c.shown()) == 0 || slices.ContainsFunc(c.shown(), func(claim *claim) bool { return !isGuess(claim) })
}

// templates returns those whose render takes an edited step, or holds a claim.
func (c *candidate) templates() []string {
	var names []string
	for _, claim := range c.claims {
		names = append(names, claim.template())
	}
	for _, step := range c.touched {
		names = append(names, step.Template)
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}
