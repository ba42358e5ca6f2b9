package values

import (
	"slices"
	"strings"

	"chartmod/rewrite/change"
)

// remove takes a key out of the file, and the sections that this empties out of it and of want.
func (f *File) remove(
	path change.Path, want map[string]any, keep func(change.Path) bool,
) (*File, map[string]any, error) {
	e, _ := f.reach(path)
	gone, stray := f.own(e), f.strayParams(e)
	for ; e.parent.key != nil && len(e.parent.children) == 1; e = e.parent {
		around := f.own(e.parent)
		said := func(n int) bool {
			return (n < gone.from || n >= gone.to) && f.lines[n].body != "" && !slices.Contains(stray, n)
		}
		commented := f.beside(e.parent) != ""
		for n := around.from; n < around.to; n++ {
			commented = commented || said(n)
		}
		if commented || keep(e.parent.path()) {
			break
		}
		gone, want = block{min(around.from, gone.from), max(around.to, gone.to)}, e.parent.path().Unset(want)
	}
	after, err := f.rewrite(func(w *writer) error {
		if section := e.parent; section.key != nil && len(section.children) == 1 {
			end := w.keySpan(section).end
			end += strings.IndexByte(w.text[end:], ':') + 1
			w.replace(span{end, end}, " {}")
		}
		for _, n := range stray {
			if n < gone.from {
				w.replace(span{w.lines[n].start, w.lines[n+1].start}, "")
			}
		}
		w.deleteLines(gone, e == e.parent.children[0] && gone.from == e.parent.line+count(e.parent.key != nil))
		return nil
	})
	return after, want, err
}
