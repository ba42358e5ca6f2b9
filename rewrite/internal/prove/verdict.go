package prove

import (
	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/reach"
)

// A Proof is what the prover has seen of one candidate.
type Proof struct {
	Effect        change.Effect
	Changes       string // for the effect `defaults`: which set of values, and where
	Before, After string
	Evidence      []change.Evidence
	same          map[string]bool
}

// Sets counts the sets of values that render as before.
func (p *Proof) Sets() int { return len(p.same) }

func (p *Proof) count(state reach.State) { p.same[identity(state)] = true }

func (p *Proof) raise(effect change.Effect) {
	if p.Effect != change.Defaults {
		p.Effect = effect
	}
}

func (p *Proof) describe(before, after string) {
	if p.Before == "" {
		p.Before, p.After = before, after
	}
}

// A Verdict is the answer to a proposal.
type Verdict struct {
	Sound     bool // a suspect that shows no fault
	Accepted  bool
	Candidate change.Candidate // the one that was proved, if there is a Proof
	Proof     *Proof
	Reason    string // why there is none
}

func (v *Verdict) refuse(err error) {
	if v.Reason == "" {
		v.Reason = err.Error()
	}
}
