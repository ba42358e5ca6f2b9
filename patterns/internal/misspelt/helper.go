package misspelt

import (
	"slices"
	"strconv"
	"strings"

	"chartmod/patterns/internal/dot"
	"chartmod/patterns/internal/spelling"
	"chartmod/patterns/internal/splice"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/outline"
	"chartmod/rewrite/tmpl"
)

// Helpers matches the calls of a helper that nothing defines, where one has nearly that name.
func Helpers(pass *rewrite.Pass) (proposals []change.Proposal) {
	for _, name := range pass.Missing {
		meant := meantHelpers(pass, name)
		calls := callsOf(pass, name)
		if len(meant) == 0 || len(calls) == 0 || pass.ParentDefines(name) {
			continue
		}
		proposal := change.Proposal{
			File: calls[0].Step.File.Name, Offset: calls[0].Step.Start, Suspect: true,
			Message: "nothing defines the helper " + name + "; there is " + strings.Join(meant, " and "),
		}
		for i, other := range meant {
			proposal.Candidates = append(proposal.Candidates,
				change.Candidate{Edits: renamed(calls, name, other), Claims: dot.Renders(pass, calls), Tied: i > 0})
		}
		proposals = append(proposals, proposal)
	}
	return proposals
}

// meantHelpers returns the helpers whose name differs by a slip or else, among the chart's own, by its prefix.
func meantHelpers(pass *rewrite.Pass, name string) []string {
	names := pass.HelperNames()
	if nearest, _ := spelling.Nearest(name, names); len(nearest) > 0 {
		return nearest
	}
	prefix, rest, hasPrefix := strings.Cut(name, ".")
	isInUse := func(other string) bool { return strings.HasPrefix(other, prefix+".") }
	if hasPrefix && (slices.ContainsFunc(names, isInUse) || pass.Default(change.Path{prefix}) != nil) {
		rest = "" // The prefix is that of a component or a library, which lacks this helper.
	}
	own := pass.ChartName() + "."
	return slices.DeleteFunc(names, func(other string) bool {
		return other != own+name && other != own+rest || !pass.Helper(other).Own
	})
}

// callsOf returns the includes of a helper, in the chart's own files.
func callsOf(pass *rewrite.Pass, name string) (calls []outline.Operand) {
	for _, step := range pass.Steps {
		if step.Expr != nil && strings.Contains(step.File.Source(step.Span), strconv.Quote(name)) {
			calls = append(calls, outline.Operand{Expr: step.Expr, Step: step})
		}
	}
	return calls
}

func renamed(calls []outline.Operand, name, meant string) (edits []change.Edit) {
	quoted := strconv.Quote(name)
	for _, call := range calls {
		file, start := call.Step.File, call.Step.Start
		pieces := strings.Split(file.Source(call.Step.Span), quoted)
		for _, before := range pieces[:len(pieces)-1] {
			span := tmpl.Span{Start: start + len(before), End: start + len(before) + len(quoted)}
			if edit := splice.Replace(file, span, strconv.Quote(meant)); !slices.Contains(edits, edit) {
				edits = append(edits, edit)
			}
			start = span.End
		}
	}
	return edits
}
