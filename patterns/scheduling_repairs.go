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
	g := action.Guards
	if g == nil || s.Site.Guards.Within(g) || !asksForValue(g) || g.File != action.File || g.Branch.Kind == tmpl.Range {
		return nil
	}
	return g
}

// asksForValue reports whether a condition is that one value is set.
func asksForValue(g *outline.Guard) bool { return g.Want && g.Expr.Op == outline.Value }

// candidate returns, as the only candidate, edits with which a value lands in a field.
func (s spec) candidate(field string, path change.Path, replaces bool, edits ...change.Edit) []change.Candidate {
	return []change.Candidate{{Edits: edits, Witnesses: []change.Witness{s.planner.Witness(s.Pod, field, path, replaces)}}}
}

// moves returns the candidates that write a field anew, and delete the lines that wrote it.
func (s spec) moves(w *placement.Writer, from splice.Lines) []change.Candidate {
	candidates := s.insertions(w)
	for i := range candidates {
		candidates[i].Edits = append(candidates[i].Edits, from.Delete())
	}
	return candidates
}

// unseen matches a key whose value goes through a helper of an absent dependency, so that no render shows it arrive.
func (s spec) unseen(field string, action *outline.Site) (change.Proposal, bool) {
	callsUnknown := action.Print.Calls("include") && action.Print.Helper == nil && len(s.pass.Missing) > 0
	if !callsUnknown || s.takes(field) || !s.owns(field, action.Parent) {
		return change.Proposal{}, false
	}
	proposal := s.propose(action, kindWord(s.Pod)+" could not be checked for "+field)
	proposal.Reason = "the value goes through a helper that nothing here defines"
	proposal.Remedy = "Vendor the chart's dependencies, or check it by hand."
	return proposal, true
}

// misspelt matches `nodeselector:` and `toleration:`.
func (s spec) misspelt(field string, action *outline.Site) (change.Proposal, bool) {
	key := action.Parent
	stem := func(name string) string { return strings.TrimSuffix(strings.ToLower(name), "s") }
	isNear := key.Key != field && stem(key.Key) == stem(field)
	if key.Parent != s.Spec || key.KeyEnd == 0 || !isNear || len(s.keys(field)) > 0 {
		return change.Proposal{}, false
	}
	proposal := s.propose(key, key.Key+" is no field of a pod; it is "+field)
	edit := splice.Replace(key.File, tmpl.Span{Start: key.Offset, End: key.KeyEnd}, field)
	proposal.Candidates = s.candidate(field, action.Print.Path(), false, edit)
	return proposal, true
}

// gate returns the condition that a field's value waits for, if that is no switch of the field's own.
func (s spec) gate(field string) *outline.Guard {
	seen := s.Fields[field]
	if len(s.keys(field)) == 0 {
		return nil
	}
	if !seen.Gated {
		if seen.Gate == nil || s.chooses(seen.Gate, field) {
			return nil
		}
		return seen.Gate
	}
	// `affinityEnabled` and `tolerations.use` are switches of the field's own.
	stem := strings.ToLower(strings.TrimSuffix(field, "s"))
	isOwn := func(e *outline.Expr) bool {
		mentions := strings.Contains(strings.ToLower(e.Path.String()), stem)
		return e.Path.Equal(seen.Takes[0]) || mentions && !placement.Named(e.Path, field)
	}
	for _, site := range s.pass.PrintsOf(seen.Takes[0]) {
		for _, g := range site.Guards.Beyond(s.Site.Guards) {
			values := g.Expr.Values()
			if site.Under(s.Spec) && len(values) > 0 && !slices.ContainsFunc(values, isOwn) && !s.chooses(g, field) {
				return g
			}
		}
	}
	return nil
}

// chooses reports whether both sides of a condition write a field, so that the choice between them is meant:
//
//	tolerations:
//	  {{- if .Values.runEverywhere }}
//	  - operator: Exists
//	  {{- else }} {{- toYaml .Values.tolerations | nindent 8 }}
func (s spec) chooses(condition *outline.Guard, field string) bool {
	sides := map[bool]bool{}
	for _, key := range s.keys(field) {
		for site := range key.Below() {
			for _, g := range site.Guards.Beyond(s.Site.Guards) {
				if g.Branch == condition.Branch {
					sides[g.Want] = true
				}
			}
		}
	}
	return sides[true] && sides[false] || s.hasAlternative(condition)
}

// hasAlternative reports whether a switch that takes a field away gives the pod another one in its place:
//
//	{{- if not .Values.spread }} affinity: ... {{- end }}
//	{{- if .Values.spread }} topologySpreadConstraints: ... {{- end }}
func (s spec) hasAlternative(condition *outline.Guard) bool {
	value, isOn := switchOf(condition)
	return value != nil && !isOn && slices.ContainsFunc(s.Spec.Children, func(key *outline.Site) bool {
		return slices.ContainsFunc(key.Guards.Beyond(s.Site.Guards), func(g *outline.Guard) bool {
			other, isOn := switchOf(g)
			return isOn && other.Equal(value) && namedField(value) == ""
		})
	})
}

// switchOf returns the value that a condition is about, if it is just that or its negation, and whether it must be set.
func switchOf(g *outline.Guard) (value change.Path, isOn bool) {
	e, isOn := g.Expr, g.Want
	if e.Is("not") && len(e.Args) == 1 {
		e, isOn = e.Args[0], !isOn
	}
	if e.Op != outline.Value {
		return nil, false
	}
	return e.Path, isOn
}

// nested matches a block inside the condition of another key, whose `end` comes too late.
func (s spec) nested(field string, action *outline.Site) (change.Proposal, bool) {
	gate, key := s.gate(field), action.Parent
	if gate == nil || !asksForValue(gate) || !s.owns(field, key) || s.ownGuard(action) == gate {
		return change.Proposal{}, false
	}
	lines, ok := splice.Extent([]*outline.Site{key}, true)
	w, reachable := s.writer(field, action.Print.Path())
	inSpec := func(site *outline.Site) bool { return site.Under(s.Spec) }
	other := gate.Expr.Path
	isOtherKey := slices.ContainsFunc(s.pass.PrintsOf(other), inSpec) || s.pass.Used(other, outline.Ranged)
	if !ok || !reachable || lines.Guards != gate || !isOtherKey {
		return change.Proposal{}, false
	}
	proposal := s.propose(key, kindWord(s.Pod)+" gets its "+field+" only where "+other.String()+" is set too")
	proposal.Candidates = s.moves(w, lines)
	return proposal, len(proposal.Candidates) > 0
}

// misplaced matches a key whose value does not arrive, as it is not, or not always, one of the pod spec's.
func (s spec) misplaced(field string, action *outline.Site) (change.Proposal, bool) {
	key, path := action.Parent, action.Print.Path()
	if key.Key != field && len(action.After) > 0 {
		key = action.After[0] // the value is less deep than its key
	}
	holdsAction := key.Key == field && key.KeyEnd > 0 && key.File == action.File && len(key.Children) <= 1
	if !holdsAction || !s.isAstray(key) || s.inherits(key) || slices.Contains(path, "Values") {
		return change.Proposal{}, false
	}
	isOwn := s.owns(field, key)
	proposal := s.propose(key, field+" is at a level where Kubernetes ignores it")
	if !isOwn && s.hasSiblingPlaces() && !key.Under(s.Spec) {
		proposal.Message = field + " is at a level where the operator ignores it"
		proposal.Reason = "a " + s.Kind + " has several kinds of pod, and the chart does not say which are meant"
		proposal.Remedy = "Move it into each that should have it."
		return proposal, true
	}
	proposal.Remedy = "Move it into the pod's spec by hand."
	if key.File == s.Site.File && key.Caller == s.Site.Caller && action.Parent == key && !isOwn {
		proposal.Candidates = s.candidate(field, path, false, splice.Shift(key, s.Site.Column)...)
	}
	w, ok := s.writer(field, path)
	if !ok {
		proposal.Reason = "the value is out of reach in the pod's spec"
		return proposal, true
	}
	if lines, ok := splice.Extent([]*outline.Site{key}, true); ok && action.Parent == key {
		proposal.Candidates = append(proposal.Candidates, s.moves(w, lines)...)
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

// isAstray reports whether a key with the name of a field misses that field of the pod, at least in some branch.
func (s spec) isAstray(key *outline.Site) bool {
	own := s.keys(key.Key)
	switch {
	case slices.Contains(own, key):
		// A key in its place that holds its value is not astray, whatever else keeps that value from arriving.
		action := soleAction(key)
		holdsValue := action != nil && ragged(action) == ""
		return !s.takes(key.Key) && !holdsValue || s.mayStray(key)
	case len(own) == 0:
		return !s.takes(key.Key)
	default:
		// Another branch has the key in its place, and hides that the value of this one never arrives.
		together := func(other *outline.Site) bool { return !depth.Exclusive(other, key) }
		return key.Under(s.Spec) && !slices.ContainsFunc(own, together)
	}
}

// hasSiblingPlaces reports whether the pod's object has other kinds of pod, as a driver has executors.
func (s spec) hasSiblingPlaces() bool {
	return slices.ContainsFunc(kube.PodsOf(s.Kind), func(place kube.PodPlace) bool {
		return place.Group == s.Place.Group && !place.Path.Equal(s.Place.Path)
	})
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
	if g == nil || s.takes(field) || len(s.keys(field)) > 0 {
		return change.Proposal{}, false
	}
	isBelowKeys := action.Under(s.Spec) && action.Column > s.Site.Column
	if !isBelowKeys || !splice.OwnsLine(action) || action.Parent.Guards.Within(g) {
		return change.Proposal{}, false
	}
	proposal := s.propose(action, action.Print.Path().String()+" is printed without the key "+field)
	edit := splice.KeyAbove(action, field, s.Site.Column)
	proposal.Candidates = s.candidate(field, action.Print.Path(), false, edit)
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
	asksForIt := func(g *outline.Guard) bool { return asksForValue(g) && g.Expr.Path.Equal(path) }
	var guarded, others []*outline.Site
	for _, key := range keys {
		if slices.ContainsFunc(key.Guards.Beyond(s.Site.Guards), asksForIt) {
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
	switch w, reachable := s.writer(field, path); {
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
		proposal.Candidates = s.candidate(field, path, true, edits...)
	}
	return proposal, true
}

// inherits reports whether a key above the spec counts for its pod too.
func (s spec) inherits(key *outline.Site) bool {
	return key.Key == s.Place.Inherits && key.Parent == s.Spec.Parent
}

// findIgnored reports the hardcoded keys above a pod's spec. Moving one would change everybody's manifests.
func findIgnored(all []spec, known []change.Proposal) []change.Proposal {
	reported, isSpec := map[outline.Place]bool{}, map[*outline.Site]bool{}
	for _, proposal := range known {
		reported[outline.Place{File: proposal.File, Offset: proposal.Offset}] = true
	}
	for _, s := range all {
		isSpec[s.Spec] = true
	}
	var proposals []change.Proposal
	for _, s := range all {
		for _, key := range s.keysAbove() {
			if reported[key.Place()] || isSpec[key.Parent] {
				continue
			}
			reported[key.Place()] = true
			proposals = append(proposals, change.Proposal{
				File: key.File.Name, Offset: key.Offset,
				Message: key.Key + " is at a level of this " + s.Kind + " where it is ignored",
				Reason:  "in the pod's spec it would take effect for everyone",
				Remedy:  "Move it there by hand if that is meant, or remove it.",
			})
		}
	}
	return proposals
}

// keysAbove returns the scheduling keys of the mappings that hold the spec, less those that its pod inherits.
func (s spec) keysAbove() []*outline.Site {
	if s.Spec == nil {
		return nil
	}
	var keys []*outline.Site
	for above := s.Spec.Parent; above != nil; above = above.Parent {
		for _, key := range above.Children {
			if slices.Contains(kube.SchedulingFields(), key.Key) && !s.inherits(key) {
				keys = append(keys, key)
			}
		}
	}
	return keys
}
