package glue

import (
	"strings"

	"chartmod/patterns/internal/splice"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/tmpl"
)

// JoinsDocuments reports whether a problem is a second object in one document.
func JoinsDocuments(problem rewrite.Problem) bool {
	isHead := problem.Field.Equal(change.Path{"apiVersion"}) || problem.Field.Equal(change.Path{"kind"})
	return problem.Kind == change.DuplicateKey && isHead
}

// Separators returns the candidates that write `---` before the second object of a document.
func Separators(problem rewrite.Problem) []change.Candidate {
	site, file := problem.Site, problem.Site.File
	if !JoinsDocuments(problem) || !file.StartsLine(site.Offset) || site.Column != 0 {
		return nil
	}
	at := file.LineStart(site.Offset)
	separate := func(text string, more ...change.Edit) change.Candidate {
		return change.Candidate{Edits: append(more, splice.Insert(file, at, text)), Claims: claim(problem)}
	}
	loop := site.Node.Parent()
	if loop == nil || loop.Kind != tmpl.Range {
		return []change.Candidate{separate("---\n")}
	}
	var keep []change.Edit
	if loop.Tag.TrimRight {
		keep = keepRight(file, loop.Tag)
	}
	candidates := []change.Candidate{separate("---\n", keep...)}
	// Where the file is hashed, its first object must print as before.
	const later = "{{- if $i }}\n---\n{{- end }}\n"
	if pipe := loop.Tag.Pipe; len(pipe.Decl) == 0 && keep == nil && !strings.Contains(file.Text, "$i") {
		candidates = append(candidates, separate(later, splice.Insert(file, file.SpanOf(pipe.Cmds[0]).Start, "$i, $_ := ")))
	}
	return candidates
}
