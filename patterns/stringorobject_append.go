package patterns

import (
	"slices"
	"strings"
	"text/template/parse"

	"chartmod/patterns/internal/splice"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/outline"
)

// findAppendedLists matches a list that becomes one item of another, in a field whose items are no lists:
//
//	{{- with compact (append .Values.tolerations .Values.worker.tolerations) }}
func findAppendedLists(pass *rewrite.Pass) []change.Proposal {
	dumpsList := func(site *outline.Site) bool {
		return site.Print.Calls("append") && site.Print.Dumps() && site.Type().Shape() == change.Array
	}
	var proposals []change.Proposal
	for sites := range actions(pass, dumpsList) {
		site, call := sites[0], callOf(sites[0], "append")
		command, isWritten := call.Node.(*parse.CommandNode)
		if !isWritten || len(command.Args) != 3 || !isWrittenIn(site, command) || call.Args[1].Op != outline.Value {
			continue
		}
		path, file := call.Args[1].Path, site.File
		if !slices.Contains(pass.Shown(path), change.Array) {
			continue
		}
		// Those who gave one item in place of the list keep it.
		span := file.SpanOf(command.Args[2])
		operand := file.Source(span)
		asList := "(" + isKind(change.Array, operand) + " | ternary " + operand + " (list " + operand + "))"
		witness := change.Witness{Site: site.ID, Value: path, Form: change.List, Lands: site.Path()}
		proposals = append(proposals, suspect(site, path.String()+" is a list, but is appended as one item", change.Candidate{
			Edits: []change.Edit{
				splice.Replace(file, file.SpanOf(command.Args[0]), "concat"), splice.Replace(file, span, asList),
			},
			Witnesses: []change.Witness{witness},
		}))
	}
	return proposals
}

// isWrittenIn reports whether a command is in the file of a site, and not handed to it by the caller of its helper.
func isWrittenIn(site *outline.Site, command *parse.CommandNode) bool {
	text, start := site.File.Text, int(command.Args[0].Position())
	return start < len(text) && strings.HasPrefix(text[start:], command.Args[0].String())
}
