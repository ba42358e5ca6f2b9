package change

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// An Edit replaces the bytes [Start, End) of a file. Offsets count the file as
// it is saved, BOM and carriage returns included.
type Edit struct {
	File       string // relative to the chart, with slashes
	Start, End int
	Text       string
}

// Sorted returns edits in the order of their offsets. Insertions at one offset
// keep their order, and come before a replacement that starts there.
func Sorted(edits []Edit) []Edit {
	return slices.SortedStableFunc(slices.Values(edits), func(a, b Edit) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.End, b.End))
	})
}

// Apply returns text with the edits made. It refuses edits that overlap.
func Apply(text string, edits []Edit) (string, error) {
	var out strings.Builder
	at := 0
	for _, edit := range Sorted(edits) {
		if edit.Start < at || edit.End < edit.Start || edit.End > len(text) {
			return "", fmt.Errorf("%s: the edit of bytes %d to %d overlaps another, or the end of the file",
				edit.File, edit.Start, edit.End)
		}
		out.WriteString(text[at:edit.Start])
		out.WriteString(edit.Text)
		at = edit.End
	}
	out.WriteString(text[at:])
	return out.String(), nil
}

// BOM is the byte order mark, which Helm strips from the start of a file.
const BOM = "\ufeff"

// Newline returns the line end that new lines in text take: that of its first line.
func Newline(text string) string {
	if i := strings.IndexByte(text, '\n'); i > 0 && text[i-1] == '\r' {
		return "\r\n"
	}
	return "\n"
}

// A Fault is bad input: a file that is broken, or past a limit.
type Fault struct { //nolint:errname // it is data too, as in a trail of places
	File  string // relative to the chart, with slashes
	Line  int    // 0 where the whole file is at fault
	Cause string
}

func (f *Fault) Error() string {
	if f.Line == 0 {
		return fmt.Sprintf("%s: %s", f.File, f.Cause)
	}
	return fmt.Sprintf("%s:%d: %s", f.File, f.Line, f.Cause)
}

// LineAt returns the line that holds an offset of a text, from 1.
func LineAt(text string, offset int) int { return 1 + strings.Count(text[:offset], "\n") }
