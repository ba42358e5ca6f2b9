package patterns

import (
	"slices"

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

// disagreement matches a condition on one section's key around another's:
//
//	{{- if .Values.agent.tolerations }}
//	tolerations: {{- toYaml .Values.server.tolerations | nindent 8 }}
//
// Those who set both keys, as they had to, get the one of the pod's own section.
func (s spec) disagreement(field string, action *outline.Site) (change.Proposal, bool) {
	g, printed := s.ownGuard(action), action.Print.Path()
	if g == nil || !slices.Contains(s.keys(field), action.Parent) || g.Expr.Path.Equal(printed) || len(s.Fields[field].Takes) > 0 && !s.Fields[field].Gated ||
		!slices.ContainsFunc(kube.SchedulingFields(), func(field string) bool { return placement.Named(g.Expr.Path, field) }) {
		return change.Proposal{}, false
	}
	proposal := s.propose(action, "the condition asks for "+g.Expr.Path.String()+", but the body prints "+printed.String())
	tested := g.File.SpanOf(g.Expr.Node)
	body, condition := splice.Operand(action), splice.Argument(g.File.Source(tested))
	bodyIsRight := !placement.Named(g.Expr.Path, field) || !g.Expr.Path.Parent().Equal(s.planner.Section(s.Pod)) && (printed.Parent().Equal(s.planner.Section(s.Pod)) || s.pass.About(printed).Declared)
	if bodyIsRight && g.Branch.Kind == tmpl.If {
		proposal.Candidates = []change.Candidate{{Edits: []change.Edit{splice.Replace(g.File, tested, body)}, Witnesses: s.witnesses(field, printed, true)}}
		proposal.Candidates[0].Witnesses[0].Stray = g.Expr.Path
		return proposal, true
	}
	if g.Branch.Kind == tmpl.With {
		condition = "."
	}
	edit := splice.Replace(action.File, action.File.SpanOf(action.Print.Value.Node), condition)
	proposal.Candidates = []change.Candidate{{Edits: []change.Edit{edit}, Witnesses: s.witnesses(field, g.Expr.Path, true)}}
	proposal.Candidates[0].Witnesses[0].Stray = printed
	return proposal, true
}

// misplaced matches a key whose value does not arrive, as it is not, or not always, one of the pod spec's.
func (s spec) misplaced(field string, action *outline.Site) (change.Proposal, bool) {
	key := action.Parent
	if key.Key != field && len(action.After) > 0 {
		key = action.After[0] // the value is less deep than its key
	}
	isOwn := slices.Contains(s.keys(field), key)
	if key.Key != field || key.KeyEnd == 0 || key.File != action.File || len(key.Children) > 1 || !isOwn && len(s.keys(field)) > 0 ||
		len(s.Fields[field].Takes) > 0 && (!isOwn || !s.mayStray(key)) {
		return change.Proposal{}, false
	}
	if s.inherits(key) {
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

// borrowed matches a pod that reads another section's key, while the one that its own section declares is dead.
func (s spec) borrowed(field string, action *outline.Site) (change.Proposal, bool) {
	own, other := s.planner.Dead(s.Pod, field), action.Print.Path()
	if own == nil || len(s.pods) > 1 || !slices.Contains(s.keys(field), action.Parent) || !slices.ContainsFunc(s.Fields[field].Takes, other.Equal) {
		return change.Proposal{}, false
	}
	proposal := s.propose(action, kindWord(s.Pod)+" reads "+other.String()+", and nothing reads "+own.String())
	w, ok := s.planner.Writer(s.Pod, s.Site, s.Site.Scope, field, own, nil)
	if !ok {
		return change.Proposal{}, false
	}
	var edits []change.Edit
	g := s.ownGuard(action)
	if g != nil && g.Expr.Path.Equal(other) {
		tested := g.File.SpanOf(g.Expr.Node)
		edits = append(edits, splice.Replace(g.File, tested, w.Operand+" | default "+splice.Argument(g.File.Source(tested))))
	}
	if edits == nil || g.Branch.Kind == tmpl.If {
		edits = append(edits, splice.Replace(action.File, action.File.SpanOf(action.Print.Value.Node), "("+w.Operand+" | default "+splice.Operand(action)+")"))
	}
	proposal.Candidates = []change.Candidate{{Edits: edits, Witnesses: s.witnesses(field, own, true)}}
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
