package rewrite

import (
	"slices"
	"strings"
	"unicode/utf8"

	"chartmod/rewrite/change"
	"chartmod/rewrite/tmpl"
)

// A history holds, for each file, the sorted edits of each round that changed it.
type history map[string][][]change.Edit

// origin returns where an offset was in the file as it was read. Inside an
// edit's text, that is where the edit starts, and kept is false.
func (h history) origin(file string, offset int) (original int, kept bool) {
	kept = true
	for _, edits := range slices.Backward(h[file]) {
		grown := 0
		for _, edit := range edits {
			if start := edit.Start + grown; offset < start {
				break
			} else if offset < start+len(edit.Text) {
				offset, kept = start, false
				break
			}
			grown += len(edit.Text) - (edit.End - edit.Start)
		}
		offset -= grown
	}
	return offset, kept
}

// current returns where an offset of the file as it was read is now. Text that was
// inserted there comes before it, and text that replaced it starts there.
func (h history) current(file string, offset int) int {
	for _, edits := range h[file] {
		grown := 0
		for _, edit := range edits {
			if offset < edit.End {
				offset = min(offset, edit.Start)
				break
			}
			grown += len(edit.Text) - (edit.End - edit.Start)
		}
		offset += grown
	}
	return offset
}

// lineOffset returns where the text of a line starts, after its margin.
func lineOffset(text string, line int) int { return (&tmpl.File{Text: text}).LineOffset(line) }

// position returns the line and column of an offset, from 1, and that line's text.
func position(text string, offset int) (line, column int, source string) {
	file := tmpl.File{Text: text}
	offset = min(offset, len(text))
	start := file.LineStart(offset)
	line, column = 1+strings.Count(text[:offset], "\n"), 1+utf8.RuneCountInString(text[start:offset])
	return line, column, text[start:max(start, file.LineEnd(offset))]
}
