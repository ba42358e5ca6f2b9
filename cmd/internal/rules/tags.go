package rules

import (
	"slices"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/tmpl"
)

// tagsEdit replaces whole tags. With exact set, it keeps even the blank lines that they printed.
func (f filler) tagsEdit(exact bool) change.Edit {
	text, span := f.file.Text, f.span()
	first, last := f.terms[0].node.Tag, closing(f.terms[len(f.terms)-1].node)
	before, after := strings.TrimRight(text[:span.Start], spaces), strings.TrimLeft(text[span.End:], spaces)
	edit := change.Edit{File: f.file.Name, Start: len(before), End: len(text) - len(after)}

	j := &joiner{exact: exact, atStart: strings.TrimPrefix(before, change.BOM) == "", trims: endsTrimming(before)}
	j.space(space{text[edit.Start:span.Start], j.trims, first.TrimLeft})
	f.writeBody(j, f.to)
	j.space(space{text[span.End:edit.End], last.TrimRight, startsTrimming(after)})
	j.atEnd = after == ""
	j.solid("", startsTrimming(after), false)
	edit.Text = j.out.String()
	return narrowed(edit, text)
}

func closing(node *tmpl.Node) tmpl.Tag {
	if node.Branches == nil {
		return node.Tag
	}
	return node.Close
}

// narrowed leaves the whitespace that stays out of an edit, so that two sites in a row do not overlap.
func narrowed(edit change.Edit, text string) change.Edit {
	for _, unit := range slices.Repeat([]string{"\r\n", "\n", " ", "\t"}, 2) {
		for strings.HasPrefix(edit.Text, unit) && strings.HasPrefix(text[edit.Start:edit.End], unit) {
			edit.Text, edit.Start = edit.Text[len(unit):], edit.Start+len(unit)
		}
	}
	for _, unit := range []string{" ", "\t", "\r\n", "\n"} {
		for strings.HasSuffix(edit.Text, unit) && strings.HasSuffix(text[edit.Start:edit.End], unit) {
			edit.Text, edit.End = edit.Text[:len(edit.Text)-len(unit)], edit.End-len(unit)
		}
	}
	return edit
}

// writeBody writes the items of a body of the replacement, with the rule's own spacing between them.
func (f filler) writeBody(j *joiner, content *term) {
	for i, item := range content.kids {
		if i > 0 {
			f.writeSpacing(j, content.kids[i-1], item)
		}
		switch item.kind {
		case bodyHole:
			f.writeHeld(j, f.held(item.text).branch)
		case word:
			j.solid(item.text, false, false)
		case control:
			f.writeControl(j, item)
		default:
			f.writeTag(j, item.node.Tag, item)
		}
	}
}

func (f filler) writeControl(j *joiner, t *term) {
	for _, arm := range t.kids {
		b, items := arm.last().branch, arm.last().kids
		f.writeTag(j, b.Tag, arm)
		if len(items) > 0 {
			f.writeSpacing(j, &term{Span: b.Tag.Span}, items[0])
			f.writeBody(j, arm.last())
			f.writeSpacing(j, items[len(items)-1], &term{Span: tagAfter(b).Span})
		}
	}
	f.writeTag(j, t.node.Close, nil)
}

// writeSpacing writes the rule's whitespace between two items, at the margin of the site. A body brings its own.
func (f filler) writeSpacing(j *joiner, left, right *term) {
	if left.kind == bodyHole || right.kind == bodyHole {
		return
	}
	newline := change.Newline(f.file.Text) + f.file.Margin(f.span().Start)
	text := strings.ReplaceAll(f.replace.file.Text[left.End:right.Start], "\r\n", "\n")
	j.space(space{text: strings.ReplaceAll(text, "\n", newline)})
}

// writeTag writes a tag of the replacement. Its term, which may be nil, has the tag's pipeline as its first kid.
func (f filler) writeTag(j *joiner, tag tmpl.Tag, t *term) {
	inner := f.replace.file.Source(tag.Inner)
	if t != nil && len(t.kids) > 0 && t.kids[0].isExpression() {
		pipeline, source := t.kids[0], f.replace.file.Text
		inner = source[tag.Inner.Start:pipeline.Start] + f.piping(pipeline) + source[pipeline.End:tag.Inner.End]
	}
	j.tag(inner, tag.TrimLeft, tag.TrimRight)
}

// writeHeld writes the body of one of the chart's branches, byte for byte.
func (f filler) writeHeld(j *joiner, b *tmpl.Branch) {
	next := tagAfter(b)
	text := f.file.Text[b.Tag.End:next.Start]
	core := strings.Trim(text, spaces)
	if core == "" {
		j.space(space{text, b.Tag.TrimRight, next.TrimLeft})
		return
	}
	lead, trail, _ := strings.Cut(text, core)
	j.space(space{lead, b.Tag.TrimRight, startsTrimming(core)})
	j.solid(core, startsTrimming(core), endsTrimming(core))
	j.space(space{trail, endsTrimming(core), next.TrimLeft})
}

// tagAfter returns the else or end that closes a branch.
func tagAfter(b *tmpl.Branch) tmpl.Tag {
	if i := slices.Index(b.Of.Branches, b); i+1 < len(b.Of.Branches) {
		return b.Of.Branches[i+1].Tag
	}
	return b.Of.Close
}
