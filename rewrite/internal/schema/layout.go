package schema

import (
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/values"
)

// A piece is a new member of an object or item of an array: ready JSON, or an object of more pieces.
type piece struct {
	name    string
	json    string
	members []piece
}

// A layout is how an object is spaced.
type layout struct {
	inline     bool
	colon      string
	comma, pad string // of an inline object: between its members, and inside its braces
}

// gap returns the white space before a member or item.
func (f *File) gap(n *node) string {
	return f.text[len(strings.TrimRight(f.text[:n.nameStart], " \t\r\n")):n.nameStart]
}

func indentOf(gap string) string { return gap[strings.LastIndexByte(gap, '\n')+1:] }

// indentStep returns one level of the file's indentation.
func (f *File) indentStep() string {
	if len(f.root.children) > 0 && strings.Contains(f.gap(f.root.children[0]), "\n") {
		return strings.TrimPrefix(indentOf(f.gap(f.root.children[0])), indentOf(f.gap(f.root)))
	}
	return "  "
}

// layoutOf returns the layout of an object, or of the nearest around it that has members.
func (f *File) layoutOf(model *node) layout {
	for model != nil && (!model.is('{') || len(model.children) == 0) {
		model = model.parent
	}
	if model == nil {
		return layout{colon: ": "}
	}
	first := model.children[0]
	pad := f.gap(first)
	form := layout{inline: !strings.Contains(pad, "\n"), colon: f.text[first.nameEnd:first.start], pad: pad}
	if strings.Contains(form.colon, "\n") || len(form.colon) > len(" : ") {
		form.colon = ": "
	}
	form.comma = ","
	if strings.HasSuffix(form.colon, " ") {
		form.comma = ", "
	}
	return form
}

// print writes a piece that starts on a line with that indentation.
func (e *editor) print(p piece, named bool, indent string, form layout) string {
	text := p.json
	if text == "" {
		open, between, end := e.newline+indent+e.step, ","+e.newline+indent+e.step, e.newline+indent
		if form.inline {
			open, between, end = form.pad, form.comma, form.pad
		}
		members := make([]string, len(p.members))
		for i, member := range p.members {
			members[i] = e.print(member, true, indent+e.step, form)
		}
		if text = "{" + open + strings.Join(members, between) + end + "}"; len(members) == 0 {
			text = "{}"
		}
	}
	if named {
		return values.JSON(p.name) + form.colon + text
	}
	return text
}

// insert adds pieces to an object or array, before its child number at.
func (e *editor) insert(into *node, at int, pieces []piece, form layout) {
	children := into.children
	if len(children) == 0 {
		if into.is('{') {
			e.replace(into.start, into.end, e.print(piece{members: pieces}, false, indentOf(e.gap(into)), form))
		}
		return
	}
	// The last gap shows a blank line between members, which the first does not.
	gap := e.gap(children[len(children)-1])
	if !strings.Contains(gap, "\n") {
		around := e.layoutOf(into)
		gap = around.comma[1:]
		if !form.inline {
			form = layout{inline: true, colon: around.colon, comma: around.comma}
		}
	}
	texts := make([]string, len(pieces))
	for i, p := range pieces {
		texts[i] = e.print(p, into.is('{'), indentOf(gap), form)
	}
	text := strings.Join(texts, ","+gap)
	if at == 0 {
		e.replace(children[0].nameStart, children[0].nameStart, text+","+gap)
	} else {
		e.replace(children[at-1].end, children[at-1].end, ","+gap+text)
	}
}

func (e *editor) replace(start, end int, text string) {
	e.Edits = append(e.Edits, change.Edit{File: Name, Start: start, End: end, Text: text})
}
