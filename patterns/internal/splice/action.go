// Package splice builds the edits that patterns propose: of a part of an action,
// of a whole one, and of lines.
package splice

import (
	"slices"
	"strconv"
	"strings"
	"text/template/parse"

	"chartmod/rewrite/change"
	"chartmod/rewrite/outline"
	"chartmod/rewrite/tmpl"
)

// Replace returns the edit that replaces a span of a file.
func Replace(file *tmpl.File, span tmpl.Span, text string) change.Edit {
	return change.Edit{File: file.Name, Start: span.Start, End: span.End, Text: text}
}

// Insert returns the edit that inserts text at an offset.
func Insert(file *tmpl.File, offset int, text string) change.Edit {
	return Replace(file, tmpl.Span{Start: offset, End: offset}, text)
}

// Edited returns a span of a file with edits made inside it.
func Edited(file *tmpl.File, span tmpl.Span, edits ...change.Edit) string {
	edits = slices.Clone(edits)
	for i := range edits {
		edits[i].Start -= span.Start
		edits[i].End -= span.Start
	}
	text, err := change.Apply(file.Source(span), edits)
	if err != nil {
		return file.Source(span) // an edit that changes nothing is never proved
	}
	return text
}

// Operand returns the value that an action prints, written so that it can be an argument.
func Operand(site *outline.Site) string {
	node := site.Print.Value.Node
	text := site.File.Source(site.File.SpanOf(node))
	if command, ok := node.(*parse.CommandNode); ok && len(command.Args) > 1 {
		return "(" + text + ")"
	}
	return text
}

// Editable reports whether the value that an action prints is written in it as a whole.
func Editable(site *outline.Site) bool {
	p := site.Print
	if p.Value == nil || !p.Direct || p.Value.Node == nil || !site.Node.Holds(int(p.Value.Node.Position())) {
		return false
	}
	// `.Values.a | first` is a value too, but no one span writes it.
	for command := range tmpl.Commands(site.Node.Tag.Pipe) {
		if command == p.Value.Node {
			return len(command.Args) > 2
		}
	}
	return true
}

// Through returns the edit that hands an action's value to a function first.
func Through(site *outline.Site, function string) change.Edit {
	node := site.Print.Value.Node
	span, call := site.File.SpanOf(node), function+" "+Operand(site)
	for command := range tmpl.Commands(site.Node.Tag.Pipe) {
		if command == node || len(command.Args) == 1 && command.Args[0] == node {
			return Replace(site.File, span, call)
		}
	}
	return Replace(site.File, span, "("+call+")")
}

// Without returns the edit that takes a call of one argument out of an action.
func Without(site *outline.Site, call *outline.Expr) (change.Edit, bool) {
	file := site.File
	command, ok := call.Node.(*parse.CommandNode)
	if !ok || call.Borrowed {
		return change.Edit{}, false
	}
	span := file.SpanOf(command)
	if len(command.Args) == 2 {
		return Replace(file, tmpl.Span{Start: span.Start, End: file.SpanOf(command.Args[1]).Start}, ""), true
	}
	before := strings.TrimRight(strings.TrimSuffix(strings.TrimRight(file.Text[:span.Start], " \t"), "|"), " \t")
	return Replace(file, tmpl.Span{Start: len(before), End: span.End}, ""), len(command.Args) == 1
}

// Argument writes a pipeline so that it can be an argument.
func Argument(pipeline string) string {
	if strings.ContainsAny(pipeline, " |\t\n") {
		return "(" + pipeline + ")"
	}
	return pipeline
}

// OwnsLine reports whether an action is all that its line holds.
func OwnsLine(site *outline.Site) bool {
	return site.File.StartsLine(site.Node.Start) && site.File.EndsLine(site.Node.End)
}

// Either returns the edits that make an action the first branch of a condition,
// and give it a second: the same action with other edits made.
func Either(site *outline.Site, condition string, first, second []change.Edit) []change.Edit {
	file, tag := site.File, site.Node.Tag
	if OwnsLine(site) && !tag.TrimRight && (tag.TrimLeft || site.Print.Position == outline.Alone) {
		line := tmpl.Span{Start: file.LineStart(tag.Start), End: tag.End}
		margin := file.Margin(tag.Start)
		if g := site.Guards; margin == "" && g != nil && g.File == file && file.StartsLine(g.Branch.Tag.Start) {
			margin = file.Margin(g.Branch.Tag.Start)
		}
		return branches(file, line, margin, condition, first, second)
	}
	return EitherInline(site, condition, Edited(file, tag.Inner, first...), Edited(file, tag.Inner, second...))
}

// EitherKey is Either for `key: {{ action }}`. Each branch has the key, and the second is the line as it was.
func EitherKey(site *outline.Site, condition string, first []change.Edit) ([]change.Edit, bool) {
	file, key, tag := site.File, site.Parent, site.Node.Tag
	line := tmpl.Span{Start: file.LineStart(tag.Start), End: tag.End}
	isWholeLine := key.File == file && line.Holds(key.Offset) && file.StartsLine(key.Offset) && file.EndsLine(tag.End)
	if !isWholeLine || tag.TrimRight || key.Guards != site.Guards {
		return nil, false
	}
	return branches(file, line, file.Margin(key.Offset), condition, first, nil), true
}

// branches returns the edit that writes a line twice, with some edits under a condition and with others under its else.
func branches(file *tmpl.File, line tmpl.Span, margin, condition string, first, second []change.Edit) []change.Edit {
	lines := []string{
		margin + "{{- if " + condition + " }}", Edited(file, line, first...),
		margin + "{{- else }}", Edited(file, line, second...),
		margin + "{{- end }}",
	}
	return []change.Edit{Replace(file, line, strings.Join(lines, "\n"))}
}

// EitherInline returns the edit that makes an action print one of two pipelines, with not a byte more.
func EitherInline(site *outline.Site, condition, first, second string) []change.Edit {
	text := "if " + condition + " }}{{ " + first + " }}{{ else }}{{ " + second + " }}{{ end"
	return []change.Edit{Replace(site.File, site.Node.Tag.Inner, text)}
}

// Width returns the edit that gives an action's indent or nindent another width.
func Width(site *outline.Site, width int) change.Edit {
	return Replace(site.File, site.File.SpanOf(site.Print.Indent.Command.Args[1]), strconv.Itoa(width))
}

// Indent returns the edits that make an action end in `function width`.
func Indent(site *outline.Site, function string, width int) []change.Edit {
	indent := site.Print.Indent
	if indent == nil {
		return []change.Edit{Insert(site.File, site.Node.Tag.Inner.End, " | "+function+" "+strconv.Itoa(width))}
	}
	var edits []change.Edit
	if indent.Newline != (function == "nindent") {
		edits = append(edits, Replace(site.File, site.File.SpanOf(indent.Command.Args[0]), function))
	}
	if indent.Width != width {
		edits = append(edits, Width(site, width))
	}
	return edits
}

// Nindent returns the edits that make an action start a line of its own, at a width.
func Nindent(site *outline.Site, width int) []change.Edit {
	edits := Indent(site, "nindent", width)
	if tag := site.Node.Tag; !tag.TrimLeft {
		edits = append(edits, Replace(site.File, tmpl.Span{Start: tag.Start, End: tag.Inner.Start}, "{{- "))
	}
	return edits
}

// Margin returns the edit that gives the line of an offset so many spaces.
func Margin(file *tmpl.File, offset, width int) change.Edit {
	start := file.LineStart(offset)
	return Replace(file, tmpl.Span{Start: start, End: start + len(file.Margin(offset))}, Spaces(width))
}

// KeyAbove returns the edit that writes a key on a line above an action, at a column of the output.
func KeyAbove(site *outline.Site, key string, column int) change.Edit {
	return Insert(site.File, site.File.LineStart(site.Offset), Spaces(column-site.Shift)+key+":\n")
}

// Spaces returns so many spaces, or none.
func Spaces(count int) string { return strings.Repeat(" ", max(count, 0)) }

// Recast returns a span of an action, with another value, another way to write the
// top context, and more edits. It fails where the action depends on anything else.
func Recast(site *outline.Site, span tmpl.Span, operand, root string, more ...change.Edit) (string, bool) {
	edits, sound := slices.Clone(more), true
	var visit func(e *outline.Expr)
	visit = func(e *outline.Expr) {
		switch {
		case e == site.Print.Value:
			edits = append(edits, Replace(site.File, site.File.SpanOf(e.Node), operand))
		case e.IsRoot() && e.Node != nil:
			edits, sound = append(edits, Replace(site.File, site.File.SpanOf(e.Node), root)), sound && root != ""
		case e.Op == outline.Call && !e.Borrowed:
			for _, arg := range e.Args {
				visit(arg)
			}
		case e.Op != outline.Literal || e.Borrowed:
			sound = false
		}
	}
	visit(site.Print.Expr)
	edits = slices.DeleteFunc(edits, func(e change.Edit) bool { return !span.Holds(e.Start) })
	return Edited(site.File, span, edits...), sound
}
