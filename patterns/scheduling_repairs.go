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

// disagreement matches a condition on one section's key around another's:
//
//	{{- if .Values.agent.tolerations }}
//	tolerations: {{- toYaml .Values.server.tolerations | nindent 8 }}
//
// Those who set both keys, as they had to, get the one of the pod's own section.
func (s spec) disagreement(field string, action *outline.Site) (change.Proposal, bool) {
	g, printed := s.ownGuard(action), action.Print.Path()
	if g == nil || !slices.Contains(s.keys(field), action.Parent) || g.Expr.Path.Equal(printed) || len(s.Fields[field].Takes) > 0 && !s.Fields[field].Gated ||
		namedField(g.Expr.Path) == "" {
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

// swapped matches a key that prints the value of another field, as after a copy that was not finished.
func (s spec) swapped(field string) (change.Proposal, bool) {
	keys := s.keys(field)
	if len(keys) != 1 || len(keys[0].Children) != 1 || len(s.Fields[field].Takes) > 0 || keys[0].Children[0].Print == nil {
		return change.Proposal{}, false
	}
	action := keys[0].Children[0]
	printed, g := action.Print.Path(), s.ownGuard(action)
	if !splice.Editable(action) || g == nil || namedField(printed) != printed.Last() || printed.Last() == field || !g.Expr.Path.Parent().Equal(printed.Parent()) {
		return change.Proposal{}, false
	}
	own := printed.Parent().Child(field)
	w, ok := s.planner.Writer(s.Pod, s.Site, s.Site.Scope, field, own, nil)
	proposal := s.propose(action, field+" is given the value of "+printed.String())
	candidate := change.Candidate{Edits: []change.Edit{splice.Replace(g.File, g.File.SpanOf(g.Expr.Node), w.Operand)}}
	if g.Branch.Kind == tmpl.If {
		candidate.Edits = append(candidate.Edits, splice.Replace(action.File, action.File.SpanOf(action.Print.Value.Node), w.Operand))
	}
	s.wire(&candidate, w, false)
	candidate.Witnesses[0].Stray = printed
	proposal.Candidates = []change.Candidate{candidate}
	return proposal, ok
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
	if !seen.Gated || len(s.keys(field)) == 0 {
		return nil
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
	if key.Key != field || key.KeyEnd == 0 || key.File != action.File || len(key.Children) > 1 || !isOwn && len(s.keys(field)) > 0 ||
		len(s.Fields[field].Takes) > 0 && (!isOwn || !s.mayStray(key)) {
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
