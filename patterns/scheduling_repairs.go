package patterns

import (
	"slices"
	"strings"

	"chartmod/patterns/internal/depth"
	"chartmod/patterns/internal/placement"
	"chartmod/patterns/internal/splice"
	"chartmod/rewrite/change"
	"chartmod/rewrite/kube"
	"chartmod/rewrite/outline"
	"chartmod/rewrite/tmpl"
)

// ownGuard returns the innermost condition around an action that is not around the whole pod, if it is just a value.
func (s spec) ownGuard(action *outline.Site) *outline.Guard {
	if g := action.Guards; g != nil && !s.Site.Guards.Within(g) && g.Want && g.Expr.Op == outline.Value && g.File == action.File && g.Branch.Kind != tmpl.Range {
		return g
	}
	return nil
}

func (s spec) witnesses(field string, path change.Path, replaces bool) []change.Witness {
	return []change.Witness{s.planner.Witness(s.Pod, field, path, replaces)}
}

// unseen matches a key whose value goes through a helper of an absent dependency, so that no render shows it arrive.
func (s spec) unseen(field string, action *outline.Site) (change.Proposal, bool) {
	if p := action.Print; !p.Calls("include") || p.Helper != nil || len(s.pass.Missing) == 0 || len(s.Fields[field].Takes) > 0 || !slices.Contains(s.keys(field), action.Parent) {
		return change.Proposal{}, false
	}
	proposal := s.propose(action, kindWord(s.Pod)+" may not take "+field)
	proposal.Reason, proposal.Remedy = "the value goes through a helper that nothing here defines", "Vendor the chart's dependencies, or check it by hand."
	return proposal, true
}

// misspelt matches `nodeselector:` and `toleration:`.
func (s spec) misspelt(field string, action *outline.Site) (change.Proposal, bool) {
	key := action.Parent
	stem := func(name string) string { return strings.TrimSuffix(strings.ToLower(name), "s") }
	if key.Parent != s.Spec || key.KeyEnd == 0 || key.Key == field || stem(key.Key) != stem(field) || len(s.keys(field)) > 0 {
		return change.Proposal{}, false
	}
	proposal := s.propose(key, key.Key+" is no field of a pod; it is "+field)
	edit := splice.Replace(key.File, tmpl.Span{Start: key.Offset, End: key.KeyEnd}, field)
	proposal.Candidates = []change.Candidate{{Edits: []change.Edit{edit}, Witnesses: s.witnesses(field, action.Print.Path(), false)}}
	return proposal, true
}

// gate returns the condition that a field's value waits for, if that is no switch of the field's own.
func (s spec) gate(field string) *outline.Guard {
	seen := s.Fields[field]
	if len(s.keys(field)) == 0 {
		return nil
	}
	if !seen.Gated {
		return seen.Gate
	}
	for _, site := range s.pass.PrintsOf(seen.Takes[0]) {
		for _, g := range site.Guards.Beyond(s.Site.Guards) {
			values := g.Expr.Values()
			if site.Under(s.Spec) && len(values) > 0 && !slices.ContainsFunc(values, func(e *outline.Expr) bool {
				return e.Path.Equal(seen.Takes[0]) || strings.Contains(strings.ToLower(e.Path.String()), strings.ToLower(strings.TrimSuffix(field, "s"))) && !placement.Named(e.Path, field)
			}) {
				return g
			}
		}
	}
	return nil
}

// nested matches a block inside the condition of another key, whose `end` comes too late.
func (s spec) nested(field string, action *outline.Site) (change.Proposal, bool) {
	gate, key := s.gate(field), action.Parent
	if gate == nil || !gate.Want || gate.Expr.Op != outline.Value || !slices.Contains(s.keys(field), key) || s.ownGuard(action) == gate {
		return change.Proposal{}, false
	}
	lines, ok := splice.Extent([]*outline.Site{key}, true)
	w, reachable := s.planner.Writer(s.Pod, s.Site, s.Site.Scope, field, action.Print.Path(), nil)
	if !ok || !reachable || lines.Guards != gate || !slices.ContainsFunc(s.pass.PrintsOf(gate.Expr.Path), func(other *outline.Site) bool { return other.Under(s.Spec) }) && !s.pass.Used(gate.Expr.Path, outline.Ranged) {
		return change.Proposal{}, false
	}
	proposal := s.propose(key, field+" arrives only where "+gate.Expr.Path.String()+" is set too")
	for _, candidate := range s.insertions(w) {
		candidate.Edits = append(candidate.Edits, lines.Delete())
		proposal.Candidates = append(proposal.Candidates, candidate)
	}
	return proposal, len(proposal.Candidates) > 0
}

// misplaced matches a key whose value does not arrive, as it is not, or not always, one of the pod spec's.
func (s spec) misplaced(field string, action *outline.Site) (change.Proposal, bool) {
	key := action.Parent
	if key.Key != field && len(action.After) > 0 {
		key = action.After[0] // the value is less deep than its key
	}
	isOwn := slices.Contains(s.keys(field), key)
	// Where another branch has the key in its place, this one's value may never have been seen to arrive.
	isSpare := !isOwn && len(s.keys(field)) > 0 && key.Under(s.Spec) && !slices.ContainsFunc(s.keys(field), func(own *outline.Site) bool { return !depth.Exclusive(own, key) })
	if key.Key != field || key.KeyEnd == 0 || key.File != action.File || len(key.Children) > 1 ||
		!isSpare && (!isOwn && len(s.keys(field)) > 0 || len(s.Fields[field].Takes) > 0 && (!isOwn || !s.mayStray(key))) {
		return change.Proposal{}, false
	}
	if s.inherits(key) || slices.Contains(action.Print.Path(), "Values") {
		return change.Proposal{}, false
	}
	path := action.Print.Path()
	proposal := s.propose(key, field+" is at a level where Kubernetes ignores it")
	proposal.Remedy = "Move it into the pod's spec by hand."
	isSibling := func(place kube.PodPlace) bool { return place.Group == s.Place.Group && !place.Path.Equal(s.Place.Path) }
	if !isOwn && slices.ContainsFunc(kube.PodsOf(s.Kind), isSibling) && !key.Under(s.Spec) {
		proposal.Reason, proposal.Remedy = "a "+s.Kind+" has several kinds of pod, and the chart does not say which are meant", "Move it into each that should have it."
		proposal.Message = field + " is at a level where the operator ignores it"
		return proposal, true
	}
	if key.File == s.Site.File && key.Caller == s.Site.Caller && action.Parent == key && !isOwn {
		proposal.Candidates = append(proposal.Candidates, change.Candidate{Edits: splice.Shift(key, s.Site.Column), Witnesses: s.witnesses(field, path, false)})
	}
	w, ok := s.planner.Writer(s.Pod, s.Site, s.Site.Scope, field, path, nil)
	if !ok {
		proposal.Reason = "the value is out of reach in the pod's spec"
		return proposal, true
	}
	if lines, ok := splice.Extent([]*outline.Site{key}, true); ok && action.Parent == key {
		for _, candidate := range s.insertions(w) {
			candidate.Edits = append(candidate.Edits, lines.Delete())
			proposal.Candidates = append(proposal.Candidates, candidate)
		}
	}
	if !isOwn && s.ownGuard(action) == nil {
		// Without a condition the stray key is in everybody's manifest, and so it stays.
		proposal.Candidates = append(proposal.Candidates, s.insertions(w)...)
	}
	if len(proposal.Candidates) == 0 {
		proposal.Reason = "its lines cannot be told from those around them"
	}
	return proposal, true
}

// mayStray reports whether some branch leaves the pod spec before one of its keys.
func (s spec) mayStray(key *outline.Site) bool {
	return slices.ContainsFunc(key.After, func(tip *outline.Site) bool {
		return !tip.Under(s.Spec) && tip.ID > s.Site.ID && !depth.Exclusive(tip, s.Site)
	})
}

// keyless matches a value that is printed into the spec without its key.
func (s spec) keyless(field string, action *outline.Site) (change.Proposal, bool) {
	g := s.ownGuard(action)
	if g == nil || len(s.Fields[field].Takes) > 0 || len(s.keys(field)) > 0 || !action.Under(s.Spec) || action.Column <= s.Site.Column ||
		!splice.OwnsLine(action) || action.Parent.Guards.Within(g) {
		return change.Proposal{}, false
	}
	proposal := s.propose(action, action.Print.Path().String()+" is printed without the key "+field)
	edit := splice.Insert(action.File, action.File.LineStart(action.Offset), splice.Spaces(s.Site.Column-action.Shift)+field+":\n")
	proposal.Candidates = []change.Candidate{{Edits: []change.Edit{edit}, Witnesses: s.witnesses(field, action.Print.Path(), false)}}
	return proposal, true
}

// twice matches a key that a value writes a second time. Kubernetes' own tools take the last, and others refuse both.
func (s spec) twice(field string) (change.Proposal, bool) {
	path, keys := s.Fields[field].Twice, s.keys(field)
	if path == nil || len(keys) < 2 {
		return change.Proposal{}, false
	}
	proposal := s.propose(keys[1], field+" is written twice where "+path.String()+" is set")
	proposal.Remedy = "Keep one of the two."
	var guarded, others []*outline.Site
	for _, key := range keys {
		if slices.ContainsFunc(key.Guards.Beyond(s.Site.Guards), func(g *outline.Guard) bool { return g.Want && g.Expr.Op == outline.Value && g.Expr.Path.Equal(path) }) {
			guarded = append(guarded, key)
		} else {
			others = append(others, key)
		}
	}
	isCopy := func(key *outline.Site) bool {
		return len(key.Children) == 1 && key.Children[0].Print.Path().Equal(path)
	}
	extent := func(keys []*outline.Site) (splice.Lines, bool) {
		lines, ok := splice.Extent(keys, true)
		return lines, ok && lines.Guards == s.Site.Guards && keys[0].Caller == s.Site.Caller
	}
	var edits []change.Edit
	switch w, reachable := s.planner.Writer(s.Pod, s.Site, s.Site.Scope, field, path, nil); {
	case len(guarded) == 0:
	case !slices.ContainsFunc(keys, func(key *outline.Site) bool { return !isCopy(key) }):
		if lines, ok := extent(guarded[:1]); ok {
			edits = []change.Edit{lines.Delete()}
		}
	case len(others) > 0 && reachable && !slices.ContainsFunc(others, isCopy):
		if lines, ok := extent(others); ok {
			edits = []change.Edit{lines.WithComments().Before(w.Tag("if not " + w.Operand)), lines.After(w.Tag("end"))}
		}
	}
	if edits == nil {
		proposal.Reason = "the chart does not show which of them is meant"
	} else {
		proposal.Candidates = []change.Candidate{{Edits: edits, Witnesses: s.witnesses(field, path, true)}}
	}
	return proposal, true
}

// inherits reports whether a key above the spec counts for its pod too.
func (s spec) inherits(key *outline.Site) bool {
	return key.Key == s.Place.Inherits && key.Parent == s.Spec.Parent
}

// findIgnored reports the hardcoded keys above a pod's spec. Moving one would change everybody's manifests.
func findIgnored(all []spec, known []change.Proposal) []change.Proposal {
	var proposals []change.Proposal
	for _, s := range all {
		if s.Spec == nil {
			continue
		}
		for above := s.Spec.Parent; above != nil; above = above.Parent {
			for _, key := range above.Children {
				reported := func(p change.Proposal) bool { return p.File == key.File.Name && p.Offset == key.Offset }
				if !slices.Contains(kube.SchedulingFields(), key.Key) || s.inherits(key) || slices.ContainsFunc(slices.Concat(known, proposals), reported) ||
					slices.ContainsFunc(all, func(other spec) bool { return other.Spec == above }) {
					continue
				}
				proposals = append(proposals, change.Proposal{
					File: key.File.Name, Offset: key.Offset, Message: key.Key + " is at a level of this " + s.Kind + " where it is ignored",
					Reason: "in the pod's spec it would take effect for everyone", Remedy: "Move it there by hand if that is meant, or remove it.",
				})
			}
		}
	}
	return proposals
}
