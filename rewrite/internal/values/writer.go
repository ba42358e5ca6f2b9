package values

import (
	"errors"
	"fmt"
	"strings"

	"chartmod/rewrite/change"
)

// A writer gathers the edits of one file.
type writer struct {
	*File
	habits  habits
	newline string
	edits   []change.Edit
}

func (f *File) writer() *writer {
	return &writer{File: f, habits: f.habits(), newline: change.Newline(f.text)}
}

func (w *writer) replace(at span, text string) {
	if w.text[at.start:at.end] != text {
		w.edits = append(w.edits, change.Edit{File: Name, Start: at.start, End: at.end, Text: text})
	}
}

// insertAfter adds lines at the end of line n, which keeps a missing final newline missing.
func (w *writer) insertAfter(n int, lines []string) {
	w.replace(span{w.lines[n].end, w.lines[n].end}, w.newline+strings.Join(lines, w.newline))
}

func (w *writer) insertBefore(n int, lines []string) {
	if len(lines) > 0 {
		w.replace(span{w.lines[n].start, w.lines[n].start}, strings.Join(lines, w.newline)+w.newline)
	}
}

// rewrite returns the file with the edits that edit makes.
func (f *File) rewrite(edit func(*writer) error) (*File, error) {
	w := f.writer()
	if err := edit(w); err != nil {
		return nil, err
	}
	text, err := change.Apply(f.text, w.edits)
	if err != nil {
		return nil, err
	}
	after, err := Parse(text)
	if fault, ok := errors.AsType[*change.Fault](err); ok {
		return nil, fmt.Errorf("the file would not load: %s", fault.Cause) // as where an alias comes before its anchor
	}
	return after, err
}

// deleteLines also takes a blank line that would be left doubled, or first in its section, or last in the file.
func (w *writer) deleteLines(b block, first bool) {
	if w.is(b.from-1, blank) && (w.is(b.to, blank) || b.to == len(w.lines)) {
		b.from--
	} else if first && w.is(b.to, blank) && b.to+1 < len(w.lines) && w.lines[b.to+1].indent >= w.lines[b.from].indent {
		b.to++
	}
	if b.to < len(w.lines) {
		w.replace(span{w.lines[b.from].start, w.lines[b.to].start}, "")
	} else {
		w.replace(span{w.lines[max(b.from-1, 0)].end, w.lines[b.to-1].end}, "")
	}
}
