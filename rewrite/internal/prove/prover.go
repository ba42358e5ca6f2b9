// Package prove decides whether an edit may be written. It knows no pattern: a candidate says with claims what its
// edits are for, and two rules apply to all.
//
//  1. Mended. What a claim wants is false before and true after, and all that the edits add or change has run.
//  2. Kept. Each state that worked renders as before, except where a claim says what may differ.
package prove

import (
	"fmt"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/states"
)

// A Prover proves edits of one chart.
type Prover struct {
	*states.Chart
	// Accepts reports whether an edit with an effect may be written.
	Accepts func(change.Effect) bool
	// Faulty returns the states in which a template is known to have a problem. It may be nil.
	Faulty func(template string) []states.State

	off check // Tests switch each check off once, to see that no other covers for it.
}

// A Verdict is the answer to a proposal.
type Verdict struct {
	Sound     bool // it shows no fault
	Accepted  bool
	Candidate change.Candidate // the one that was proved, if there is a Proof
	Proof     *Proof
	Reason    string // why there is none

	rank int // of the candidate
}

// A Proof is what the prover has seen of one candidate.
type Proof struct {
	Effect        change.Effect
	Changes       string // for the effect `defaults`: which set of values, and where
	Before, After string
	Evidence      []change.Evidence
	Differences   []change.Difference // what claims without a Want have let through
	Templates     []string            // those whose render the edits take part in

	same map[string]bool
}

// Sets counts the sets of values that render as before.
func (p *Proof) Sets() int { return len(p.same) }

// A check is one way in which an edit can fail its proof.
type check string

const (
	checkMended     check = "mended"     // the Want becomes true
	checkNeeded     check = "needed"     // and does so through this edit, not through another
	checkEverywhere check = "everywhere" // in each documented state in which the claim applies
	checkRan        check = "ran"        // each new step ran
	checkDeleted    check = "deleted"    // each deleted step ran before
	checkRenders    check = "renders"    // what rendered still does
	checkRefusals   check = "refusals"   // required and fail are called as before
	checkLookups    check = "lookups"    // and so is lookup
	checkSame       check = "same"       // without a claim, no object differs
	checkGains      check = "gains"      // with one, only its regions gain something
	checkLosses     check = "losses"     // and only those that it drops lose something
	checkMoved      check = "moved"      // what it moves arrives
	checkTwice      check = "twice"      // no key comes to be there twice
	checkProblems   check = "problems"   // no object comes to be one that Kubernetes refuses
	checkChecksums  check = "checksums"  // no checksum changes by itself
	checkNotes      check = "notes"      // NOTES.txt says the same
	checkAccess     check = "access"     // no valid policy allows more
	checkPlacement  check = "placement"  // no pod goes where it cannot run
	checkMounts     check = "mounts"     // no mount loses its volume
	checkElsewhere  check = "elsewhere"  // no template that the outline does not lead to differs
	checkTie        check = "tie"        // no other edit is as likely
	checkWhole      check = "whole"      // the chart as it will be written renders as before
	checkDefaults   check = "defaults"   // a new key in values.yaml changes nothing
	checkSchema     check = "schema"     // the new schema takes what worked
	checkParents    check = "parents"    // each parent renders as before
)

// refuse returns the error of a check.
func (p *Prover) refuse(by check, format string, args ...any) error {
	if p.off == by {
		return nil
	}
	return fmt.Errorf(format, args...)
}
