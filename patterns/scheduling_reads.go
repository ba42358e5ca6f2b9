package patterns

import (
	"slices"
	"strings"
	"text/template/parse"

	"github.com/agnivade/levenshtein"

	"chartmod/patterns/internal/placement"
	"chartmod/patterns/internal/splice"
	"chartmod/rewrite/change"
	"chartmod/rewrite/outline"
	"chartmod/rewrite/tmpl"
)

// These repairs are of a key that stands in its place, and reads the wrong value.

// isSlip reports whether a value that the chart does not show is spelt almost as the key that it shows for a field.
func (s spec) isSlip(path change.Path, field string) bool {
	if len(path) == 0 || path.Last() == field {
		return false
	}
	isNear := levenshtein.ComputeDistance(strings.ToLower(path.Last()), strings.ToLower(field)) <= 2
	return isNear && !s.planner.Declared(path) && s.planner.Declared(path.Parent().Child(field))
}

// replaceValue returns the edit that makes an action print another operand.
func replaceValue(action *outline.Site, operand string) change.Edit {
	return splice.Replace(action.File, action.File.SpanOf(action.Print.Value.Node), operand)
}

// disagreement matches a condition on one section's key around another's:
//
//	{{- if .Values.agent.tolerations }}
//	tolerations: {{- toYaml .Values.server.tolerations | nindent 8 }}
//
// Those who set both keys, as they had to, get the one of the pod's own section.
func (s spec) disagreement(field string, action *outline.Site) (change.Proposal, bool) {
	g, printed := s.ownGuard(action), action.Print.Path()
	if g == nil || !s.owns(field, action.Parent) || g.Expr.Path.Equal(printed) || s.takesFreely(field) {
		return change.Proposal{}, false
	}
	asked := g.Expr.Path
	asksForField := namedField(asked) != "" || s.isSlip(asked, field)
	printsField := placement.Named(printed, field) || s.isSlip(printed, field)
	if !asksForField || !printsField {
		return change.Proposal{}, false
	}
	proposal := s.propose(action, printed.String()+" is printed only where another key, "+asked.String()+", is set")
	if printed.Within(asked.Child("Values")) {
		proposal.Message = "below `with`, .Values is looked for inside " + asked.String() + ", and is always empty"
	}
	offer := func(edit change.Edit, meant, stray change.Path) (change.Proposal, bool) {
		proposal.Candidates = s.candidate(field, meant, true, edit)
		proposal.Candidates[0].Witnesses[0].Stray = stray
		return proposal, true
	}
	tested, section := g.File.SpanOf(g.Expr.Node), s.planner.Section(s.Pod)
	bodyIsKnown := printed.Parent().Equal(section) || s.pass.About(printed).Declared
	bodyIsRight := !placement.Named(asked, field) || !asked.Parent().Equal(section) && bodyIsKnown
	switch {
	case g.Branch.Kind == tmpl.With:
		return offer(replaceValue(action, "."), asked, printed)
	case bodyIsRight:
		return offer(splice.Replace(g.File, tested, splice.Operand(action)), printed, asked)
	default:
		return offer(replaceValue(action, splice.Argument(g.File.Source(tested))), asked, printed)
	}
}

// swapped matches a key that prints the value of another field, as after a copy that was not finished.
func (s spec) swapped(field string) (change.Proposal, bool) {
	keys := s.keys(field)
	if len(keys) != 1 || s.takes(field) || soleAction(keys[0]) == nil {
		return change.Proposal{}, false
	}
	action := keys[0].Children[0]
	printed, g := action.Print.Path(), s.ownGuard(action)
	printsOtherField := namedField(printed) == printed.Last() && printed.Last() != field
	if !splice.Editable(action) || g == nil || !printsOtherField || !g.Expr.Path.Parent().Equal(printed.Parent()) {
		return change.Proposal{}, false
	}
	own := printed.Parent().Child(field)
	w, ok := s.writer(field, own)
	proposal := s.propose(action, "the pod's "+field+" is given the value of "+printed.String())
	candidate := change.Candidate{Edits: []change.Edit{splice.Replace(g.File, g.File.SpanOf(g.Expr.Node), w.Operand)}}
	if g.Branch.Kind == tmpl.If {
		candidate.Edits = append(candidate.Edits, replaceValue(action, w.Operand))
	}
	s.wire(&candidate, w, false)
	candidate.Witnesses[0].Stray = printed
	proposal.Candidates = []change.Candidate{candidate}
	return proposal, ok
}

// borrowed matches a pod that reads another section's key, or a misspelt one,
// in place of the one that its own section declares.
func (s spec) borrowed(field string, action *outline.Site) (change.Proposal, bool) {
	other := action.Print.Path()
	own, message := s.planner.Dead(s.Pod, field, other), ", and nothing reads "
	meant, takes := other.Parent().Child(field), s.Fields[field].Takes
	if own == nil && s.isSlip(other, field) && !slices.ContainsFunc(takes, meant.Equal) {
		own, message = meant, ", not "
	}
	if own == nil || len(s.pods) > 1 || !s.owns(field, action.Parent) || !slices.ContainsFunc(takes, other.Equal) {
		return change.Proposal{}, false
	}
	proposal := s.propose(action, kindWord(s.Pod)+" reads "+other.String()+message+own.String())
	if len(s.callers(action)) > 1 {
		proposal.Pods, proposal.Reason = nil, "other pods share this helper, and that key would move them too"
		proposal.Remedy = "Hand the helper each pod's section, or remove the key."
		return proposal, true
	}
	w, ok := s.writer(field, own)
	if !ok {
		return change.Proposal{}, false
	}
	var edits []change.Edit
	g := s.ownGuard(action)
	if g != nil && g.Expr.Path.Equal(other) {
		tested := g.File.SpanOf(g.Expr.Node)
		either := w.Operand + " | default " + splice.Argument(g.File.Source(tested))
		edits = append(edits, splice.Replace(g.File, tested, either))
	}
	if edits == nil || g.Branch.Kind == tmpl.If {
		edits = append(edits, replaceValue(action, "("+w.Operand+" | default "+splice.Operand(action)+")"))
	}
	proposal.Candidates = s.candidate(field, own, true, edits...)
	return proposal, true
}

// A strayRead is an operand that asks the top context for a field, which only .Values has.
type strayRead struct {
	file *tmpl.File
	*outline.Expr
}

// strayReads returns those in the lines of a key, its conditions among them.
func (s spec) strayReads(key *outline.Site) []strayRead {
	var reads []strayRead
	note := func(file *tmpl.File, e *outline.Expr) {
		e.Visit(func(e *outline.Expr) {
			_, isDot := e.Node.(*parse.DotNode)
			if e.Op == outline.Context && e.Path.Last() == key.Key && e.Node != nil && !isDot {
				reads = append(reads, strayRead{file, e})
			}
		})
	}
	for _, g := range key.Guards.Beyond(s.Site.Guards) {
		note(g.File, g.Expr)
	}
	for _, child := range key.Children {
		if child.Print != nil {
			note(child.File, child.Print.Expr)
		}
	}
	return reads
}

// withoutValues matches `.nodeSelector` for `.Values.nodeSelector`.
func (s spec) withoutValues(field string) (change.Proposal, bool) {
	keys := s.keys(field)
	if len(keys) != 1 || s.takesFreely(field) {
		return change.Proposal{}, false
	}
	reads := s.strayReads(keys[0])
	if len(reads) == 0 {
		return change.Proposal{}, false
	}
	path := reads[0].Path
	proposal := s.propose(keys[0], "."+path.String()+" lacks .Values, and is always empty")
	w, ok := s.writer(field, path)
	var candidate change.Candidate
	for _, read := range reads {
		span := read.file.SpanOf(read.Node)
		if span.End > len(read.file.Text) || read.file.Source(span) != read.Node.String() {
			proposal.Reason = "it is written in another file, and handed to this helper"
			proposal.Remedy = "Add .Values where the helper is called."
			return proposal, true
		}
		candidate.Edits = append(candidate.Edits, splice.Replace(read.file, span, w.Operand))
	}
	s.wire(&candidate, w, false)
	proposal.Candidates = []change.Candidate{candidate}
	return proposal, ok
}
