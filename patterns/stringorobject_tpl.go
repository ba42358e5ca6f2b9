package patterns

import (
	"slices"
	"strings"
	"text/template/parse"

	"chartmod/patterns/internal/splice"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/outline"
	"chartmod/rewrite/tmpl"
)

// misledTpl returns an action's call of tpl, if its context is a text. No form of the value can work there.
func misledTpl(site *outline.Site) *outline.Expr {
	for _, call := range site.Print.Through {
		if !call.Is("tpl") || len(call.Args) != 2 {
			continue
		}
		text, context := call.Args[0], call.Args[1]
		isOwnText := text.Op == outline.Value && context.Op == outline.Value && text.Path.Equal(context.Path)
		if isOwnText || context.Is("toYaml", "toJson", "toString", "quote") {
			return call
		}
	}
	return nil
}

// planSwapped matches a dump that is handed to tpl in the place of its context:
//
//	{{- toYaml . | tpl . | nindent 4 }}
func planSwapped(pass *rewrite.Pass, site *outline.Site, call *outline.Expr) (widening, bool) {
	path := site.Print.Path()
	root, reachable := site.Scope.Root()
	span, text, ok := swappedText(site, call)
	if !ok || !reachable || !call.Args[1].Is("toYaml") {
		return widening{}, false
	}
	types := collections(append([]change.Type{site.Type().Shape()}, append(pass.Shown(path), change.Object)...))
	witness := landing(site, types[0], change.Spliced)
	if site.Block != nil {
		witness.Inside = change.Path{}
	}
	expanding := func(text string) way {
		return plainWay([]change.Edit{splice.Replace(site.File, span, "tpl ("+text+") "+root.Operand(0))})
	}
	// A string without actions works today, as its context is never looked at.
	operand := splice.Operand(site)
	keepsStrings := isKind(change.String, operand) + " | ternary " + operand + " (" + text + ")"
	return widening{
		ways:      []way{expanding(text), expanding(keepsStrings)},
		witnesses: []change.Witness{witness},
		message:   "tpl gets the YAML of " + path.String() + " as its context and not as its text, which does not render",
		key:       change.Key{Path: path, Widened: true, Types: types[:1]},
	}, true
}

// swappedText returns the span of a call of tpl with all that is piped into it, and the source of its last argument.
func swappedText(site *outline.Site, call *outline.Expr) (span tmpl.Span, text string, ok bool) {
	file, commands := site.File, site.Node.Tag.Pipe.Cmds
	command, ok := call.Node.(*parse.CommandNode)
	if !ok || call.Borrowed {
		return span, "", false
	}
	span = file.SpanOf(command)
	if len(command.Args) == 3 {
		text = file.Source(file.SpanOf(command.Args[2]))
		if inner, isWrapped := strings.CutPrefix(text, "("); isWrapped {
			text = strings.TrimSuffix(inner, ")")
		}
		return span, text, true
	}
	i := slices.Index(commands, command)
	if i < 1 {
		return span, "", false
	}
	span.Start = file.SpanOf(commands[0]).Start
	return span, file.Text[span.Start:file.SpanOf(commands[i-1]).End], true
}
