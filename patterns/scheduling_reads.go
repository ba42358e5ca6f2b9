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
	return len(path) > 0 && path.Last() != field && levenshtein.ComputeDistance(strings.ToLower(path.Last()), strings.ToLower(field)) <= 2 &&
		!s.planner.Declared(path) && s.planner.Declared(path.Parent().Child(field))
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
		namedField(g.Expr.Path) == "" && !s.isSlip(g.Expr.Path, field) || !placement.Named(printed, field) && !s.isSlip(printed, field) {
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

// borrowed matches a pod that reads another section's key, or a misspelt one, in place of the one that its own section declares.
func (s spec) borrowed(field string, action *outline.Site) (change.Proposal, bool) {
	other := action.Print.Path()
	own, message := s.planner.Dead(s.Pod, field, other), ", and nothing reads "
	if meant := other.Parent().Child(field); own == nil && s.isSlip(other, field) && !slices.ContainsFunc(s.Fields[field].Takes, meant.Equal) {
		own, message = meant, ", not "
	}
	if own == nil || len(s.pods) > 1 || !slices.Contains(s.keys(field), action.Parent) || !slices.ContainsFunc(s.Fields[field].Takes, other.Equal) {
		return change.Proposal{}, false
	}
	proposal := s.propose(action, kindWord(s.Pod)+" reads "+other.String()+message+own.String())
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
	if len(keys) != 1 || len(s.Fields[field].Takes) > 0 && !s.Fields[field].Gated {
		return change.Proposal{}, false
	}
	reads := s.strayReads(keys[0])
	if len(reads) == 0 {
		return change.Proposal{}, false
	}
	path := reads[0].Path
	proposal := s.propose(keys[0], "."+path.String()+" lacks .Values, and is always empty")
	w, ok := s.planner.Writer(s.Pod, s.Site, s.Site.Scope, field, path, nil)
	var candidate change.Candidate
	for _, read := range reads {
		span := read.file.SpanOf(read.Node)
		if span.End > len(read.file.Text) || read.file.Source(span) != read.Node.String() {
			proposal.Reason, proposal.Remedy = "it is written in another file, and handed to this helper", "Add .Values where the helper is called."
			return proposal, true
		}
		candidate.Edits = append(candidate.Edits, splice.Replace(read.file, span, w.Operand))
	}
	s.wire(&candidate, w, false)
	proposal.Candidates = []change.Candidate{candidate}
	return proposal, ok
}
