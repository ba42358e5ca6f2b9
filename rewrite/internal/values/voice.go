package values

import (
	"cmp"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/wording"
)

// description returns the line above an entry that starts to describe it, or -1, and that line's dialect.
func (f *File) description(e *entry) (int, dialect) {
	head := f.ownHead(e)
	if n, spoken := f.describes(head, e); spoken != plain {
		return n, spoken
	}
	for n := max(head.from, f.own(e).from); n < head.to; n++ {
		if f.lines[n].isSentence() {
			return n, plain
		}
	}
	return -1, plain
}

// remark returns the prose at the end of an entry's line, or "".
func (f *File) remark(e *entry) string {
	if l := (line{kind: comment, body: strings.TrimLeft(f.beside(e), "# \t")}); l.isSentence() {
		return l.body
	}
	return ""
}

// Worded returns keys with their descriptions in the words that the file has for keys like them.
func (f *File) Worded(keys []change.Key) []change.Key {
	var entries []wording.Entry
	for _, e := range f.entries {
		text := cmp.Or(f.remark(e), f.annotatedText(e))
		if n, _ := f.description(e); n >= 0 {
			text = f.firstSentence(n, e.line)
		}
		if p, ok := f.params()[strings.Join(e.path(), ".")]; ok {
			text = p.description
		}
		if text != "" {
			entries = append(entries, wording.Entry{Path: e.path(), Text: text})
		}
	}
	return wording.New(entries).Describe(keys)
}

// firstSentence returns the comment of line n, with the lines before limit in which its sentence goes on.
func (f *File) firstSentence(n, limit int) string {
	lines := []string{describedType.ReplaceAllString(unmarked([]string{f.lines[n].body}), "$2")}
	for n++; n < limit && f.lines[n].isSentence() && f.lines[n].body[0] >= 'a'; n++ {
		lines = append(lines, f.lines[n].body)
	}
	return strings.Join(lines, " ")
}
