package patterns

import (
	"slices"

	"chartmod/patterns/internal/placement"
	"chartmod/patterns/internal/splice"
	"chartmod/rewrite/change"
	"chartmod/rewrite/outline"
)

// A gap is the fields that a spec lacks.
type gap struct {
	spec
	fields []string
}

// fill proposes blocks for gaps. Pods that have their other scheduling keys from one helper get the blocks there, once.
func fill(gaps []gap) []change.Proposal {
	var proposals []change.Proposal
	for _, group := range outline.ByPlace(gaps, gap.kin) {
		if proposal, ok := fillInHelper(group); ok {
			proposals = append(proposals, proposal)
			continue
		}
		for _, g := range group {
			proposals = append(proposals, g.add(g.fields...))
		}
	}
	return proposals
}

// kin returns the last key that the spec has for one of the other fields, or else the spec's own site.
func (g gap) kin() *outline.Site {
	for _, field := range slices.Backward(g.pass.Fields()) {
		if keys := g.keys(field); len(keys) == 1 {
			return keys[0]
		}
	}
	return g.Site
}

// isLike reports whether two specs lack the same fields, and are to read the same keys.
func (g gap) isLike(other gap) bool {
	return slices.Equal(g.fields, other.fields) && !slices.ContainsFunc(g.fields, func(field string) bool {
		return !g.planner.Key(g.Pod, field).Equal(g.planner.Key(other.Pod, field))
	})
}

// fillInHelper proposes one edit for specs whose kin a helper writes, if they are all of its callers.
func fillInHelper(group []gap) (change.Proposal, bool) {
	first, kin := group[0], group[0].kin()
	all := first.spec
	all.pods = nil
	for _, g := range group {
		all.pods = append(all.pods, g.pods...)
	}
	differs := func(g gap) bool { return !first.isLike(g) }
	if kin.Caller == first.Site.Caller || len(first.callers(kin)) != len(all.pods) || slices.ContainsFunc(group, differs) {
		return change.Proposal{}, false
	}
	lines, ok := splice.Extent([]*outline.Site{kin}, true)
	if !ok || !first.Site.Guards.Within(lines.Guards) {
		return change.Proposal{}, false
	}
	at := placement.Place{Shift: kin.Shift, Scope: kin.Scope}
	for _, line := range first.Spec.Children {
		if line.Caller == kin.Caller && line.Guards == lines.Guards {
			at.Scope = line.Scope // it is outside the `with` of the kin
		}
	}
	var candidate change.Candidate
	for _, field := range first.fields {
		key, fallback := first.planner.Key(first.Pod, field), first.planner.Fallback(first.Pod, field)
		w, reachable := first.planner.Writer(first.Pod, at, field, key, fallback)
		if !reachable {
			return change.Proposal{}, false
		}
		candidate.Edits = append(candidate.Edits, lines.After(w.Block()))
		for _, g := range group {
			g.wire(&candidate, w, false)
		}
	}
	proposal := all.propose(kin, "the pods that this helper places take no "+orList(first.fields))
	proposal.Candidates = []change.Candidate{candidate}
	return proposal, true
}
