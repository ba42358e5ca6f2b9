package rules

import (
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/tmpl"
)

// A filler writes the replacement for one match.
type filler struct {
	*program
	*match
	file *tmpl.File
}

// expressionEdit replaces an expression, with parentheses where they are needed and without those that no longer are.
func (f filler) expressionEdit() change.Edit {
	site, span := f.terms[0], f.terms[0].Span
	text := f.piping(f.to)
	switch isOperand := f.written().isOperand(); {
	case !site.isGrouped():
		text = placed(text, isOperand, site.role)
	case isOperand && site.role == argument:
		span = site.outer
	}
	return change.Edit{File: f.file.Name, Start: span.Start, End: span.End, Text: text}
}

// written returns the outermost term of the replacement.
func (f filler) written() *term {
	if f.to.kind == hole {
		return f.held(f.to.text)
	}
	return f.to
}

// placed returns an expression as it must be written in a role.
func placed(text string, isOperand bool, r role) string {
	switch {
	case r == owner && text == ".":
		return ""
	case !isOperand && r != whole && r != piped:
		return "(" + text + ")"
	}
	return text
}

// piping writes an expression of the replacement. What the chart piped stays piped: the rule
// `indent N X -> nindent N X` makes `toYaml . | nindent 4` of `toYaml . | indent 4`.
func (f filler) piping(t *term) string {
	if !f.endsInPipedHole(t) {
		return f.filled(t, t.Span)
	}
	command := tmpl.Span{Start: t.Start, End: t.kids[len(t.kids)-2].outer.End}
	if t.last().kind != hole {
		return f.piping(t.last()) + " | " + f.filled(t, command)
	}
	held := f.held(t.last().text).outer
	pipe := f.file.Text[held.End:]
	held.End += len(pipe) - len(strings.TrimLeft(pipe, spaces+"|"))
	return f.file.Source(held) + f.filled(t, command)
}

func (f filler) endsInPipedHole(t *term) bool {
	if t.kind != call || t.last().role == piped || t.helper() != "" && t.kids[0].text == template {
		return false
	}
	if last := t.last(); last.kind == hole {
		return f.held(last.text).role == piped
	}
	return f.endsInPipedHole(t.last())
}

// filled returns a span of the replacement with the holes of a term filled in.
func (f filler) filled(t *term, span tmpl.Span) string {
	var edits []change.Edit
	for h := range t.all() {
		if h.kind == hole && span.Holds(h.Start) {
			edits = append(edits, change.Edit{Start: h.Start - span.Start, End: h.End - span.Start, Text: f.content(h)})
		}
	}
	text, _ := change.Apply(f.replace.file.Source(span), edits) // Holes cannot overlap.
	return text
}

// content returns the bytes that a hole held, as they must be written where the hole is now.
func (f filler) content(h *term) string {
	held := f.held(h.text)
	text := f.file.Source(held.Span)
	if held.kind == root {
		text = held.text
	}
	switch {
	case h.isGrouped() || h.role == whole || h.role == piped:
		return text
	case held.isGrouped():
		return f.file.Source(held.outer)
	}
	return placed(text, held.isOperand(), h.role)
}
