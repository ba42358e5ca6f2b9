package splice

import (
	"slices"
	"strings"

	"chartmod/rewrite/outline"
	"chartmod/rewrite/tmpl"
)

// Condition returns a pipeline that is true where some guards hold, for use in any scope with the same dot.
// It fails for a guard that reads a variable of its own block.
func Condition(guards []*outline.Guard) (string, bool) {
	var terms []string
	for _, g := range guards {
		pipe := g.Branch.Tag.Pipe
		if pipe == nil || len(pipe.Cmds) == 0 {
			return "", false
		}
		term := g.File.Source(tmpl.Span{Start: g.File.SpanOf(pipe.Cmds[0]).Start, End: g.Branch.Tag.Inner.End})
		if !g.Want {
			term = "not " + Argument(term)
		}
		terms = append(terms, term)
	}
	return Joined("and", terms), len(terms) > 0
}

// Joined writes pipelines as the arguments of `and` or `or`. One stands for itself.
func Joined(function string, terms []string) string {
	if terms = slices.Compact(slices.Clone(terms)); len(terms) == 1 {
		return terms[0]
	}
	for i, term := range terms {
		terms[i] = Argument(term)
	}
	return function + " " + strings.Join(terms, " ")
}

// Guarded returns lines inside an `if` whose tags have a margin.
func Guarded(margin, condition, lines string) string {
	return margin + "{{- if " + condition + " }}\n" + lines + "\n" + margin + "{{- end }}"
}
