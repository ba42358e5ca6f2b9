package values

import (
	"errors"
	"reflect"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"chartmod/rewrite/change"
)

// Move returns the file with a key, or a commented-out one, moved with its comments.
// A section that is left empty goes, unless it has comments or is to be kept. The
// result is loaded, and must hold the old values with just that move made.
func (f *File) Move(m change.Move, keep func(section change.Path) bool) (*File, error) {
	old, err := f.Values()
	if err != nil {
		return nil, err
	}
	moved, want := f, m.Values(old)
	switch e, rest := f.reach(m.Old); {
	case len(rest) > 0:
		moved, err = f.moveGhost(m, e, rest)
	case !e.path().Equal(m.Old) || slices.ContainsFunc(e.ancestors(), func(e *entry) bool { return f.aliased[e.value] }):
		err = errors.New("its section is shared through an anchor")
	case m.Old.Parent().Equal(m.New.Parent()):
		moved, err = f.rewrite(func(w *writer) error { w.renameKey(e, m.New.Last()); return nil })
	case e.inFlow:
		err = errors.New("it stands between braces")
	default:
		if moved, err = f.rewrite(func(w *writer) error { return w.copyTo(e, m) }); err == nil {
			moved, want, err = moved.remove(m.Old, want, keep)
		}
	}
	if err != nil {
		return nil, err
	}
	if got, err := moved.Values(); err != nil || !reflect.DeepEqual(got, want) {
		return nil, errors.New("other values would change")
	}
	return moved, nil
}

// keySpan returns where the name of a key stands, within any quotes.
func (f *File) keySpan(e *entry) span {
	start := f.offset(e.key)
	if e.key.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0 {
		return span{start + 1, quoteEnd(f.text, start) - 1}
	}
	return span{start, start + len(e.name)}
}

func (f *File) keyName(e *entry, name string) string {
	if e.key.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0 {
		return name
	}
	return yamlKey(name)
}

func (w *writer) renameKey(e *entry, name string) {
	w.replace(w.keySpan(e), w.keyName(e, name))
	own := w.own(e)
	for n := own.from; n < own.to; n++ {
		if text := w.renamedExample(n, e, name); text != w.textOf(n) {
			w.replace(w.lines[n].span, text)
		}
	}
}

// renamedExample returns a line, with the new name where it shows the key commented out.
func (f *File) renamedExample(n int, e *entry, name string) string {
	shown, ok := f.lines[n].commentedKey()
	if ok && shown == e.name && (n < e.line || n > e.last) && f.lines[n].indent <= e.column {
		return strings.Replace(f.textOf(n), e.name, name, 1)
	}
	return f.textOf(n)
}

// A destination is where the lines of a moved key go.
type destination struct {
	section *entry
	missing change.Path // the sections to be made
	after   int         // the line that they follow
	column  int
}

// destination finds the place of a new key. In a section that also holds the old
// key, that is after near, the last line of what holds it there.
func (w *writer) destination(m change.Move, near func(section *entry) (int, bool)) (destination, error) {
	section, missing := w.reach(m.New.Parent())
	if cause := w.obstacle(section, m.New[:len(m.New)-1-len(missing)]); cause != "" {
		return destination{}, errors.New(cause)
	}
	if section.inFlow || len(section.children) > 0 && section.children[0].inFlow {
		return destination{}, errors.New("the section of the new key stands between braces")
	}
	d := destination{section: section, missing: missing, column: section.column + w.habits.step}
	if len(section.children) > 0 {
		d.column, d.after = section.children[0].column, w.endOf(section)
	} else {
		d.after, _ = w.placeIn(section)
	}
	if section.key == nil && len(section.children) == 0 {
		d.column = 0
	}
	if line, ok := near(section); ok {
		d.after = line
	}
	return d, nil
}

// after returns the last line of the child of a section that is e, or holds it.
func (w *writer) after(section, e *entry) (int, bool) {
	for ; e.parent != nil; e = e.parent {
		if e.parent == section {
			return w.own(e).to - 1, true
		}
	}
	return 0, false
}

// shifted moves a line to the right, or to the left as far as it has spaces.
func shifted(text string, by int) string {
	if by >= 0 {
		return indented(by, []string{text})[0]
	}
	return text[min(-by, len(text)-len(strings.TrimLeft(text, " "))):]
}

func (w *writer) copyTo(e *entry, m change.Move) error {
	d, err := w.destination(m, func(section *entry) (int, bool) { return w.after(section, e) })
	if err != nil {
		return err
	}
	var lines []string
	own := w.own(e)
	// A comment over a run of keys may be about them all, so it stays on top.
	_, spoken := w.describes(w.head(e), e)
	startsRun := w.heads(own.to) && w.lines[own.to].indent == e.column
	if d.section == e.parent && spoken == plain && startsRun {
		for ; own.from < e.line; own.from++ {
			lines = append(lines, w.textOf(own.from))
		}
	}
	for _, step := range d.missing {
		lines, d.column = append(lines, shifted(yamlKey(step)+":", d.column)), d.column+w.habits.step
	}
	for _, n := range w.strayParams(e) {
		lines = append(lines, shifted(w.textOf(n), d.column-w.lines[n].indent))
	}
	if len(w.strayParams(e)) > 0 && own.from == e.line && w.habits.trailer {
		lines = append(lines, shifted(w.habits.marks, d.column))
	}
	for n := own.from; n < own.to; n++ {
		text := w.renamedExample(n, e, m.New.Last())
		if at := w.keySpan(e); n == e.line {
			text = w.text[w.lines[n].start:at.start] + w.keyName(e, m.New.Last()) + w.text[at.end:w.lines[n].end]
		}
		lines = append(lines, shifted(text, d.column-e.column))
	}
	if len(d.section.children) == 0 {
		w.open(d.section)
	}
	w.insertMoved(d, lines, e.parent == d.section && !w.is(w.own(e).from-1, blank))
	return nil
}

// insertMoved writes lines at a destination: with tight, directly after the line before.
func (w *writer) insertMoved(d destination, lines []string, tight bool) {
	if !tight && len(d.section.children) > 0 && w.styleOf(d.section).spaced && !w.lines[d.after].keeps {
		lines = slices.Insert(lines, 0, "")
	}
	w.insertAfter(d.after, lines)
}

// moveGhost moves a key that the file shows only commented out, if it does.
func (f *File) moveGhost(m change.Move, section *entry, rest change.Path) (*File, error) {
	g := f.ghostAt(section, rest)
	if g == nil {
		return f, nil
	}
	renamed := strings.Replace(f.textOf(g.line), m.Old.Last(), m.New.Last(), 1)
	if m.Old.Parent().Equal(m.New.Parent()) {
		return f.rewrite(func(w *writer) error { w.replace(w.lines[g.line].span, renamed); return nil })
	}
	first, own := f.lines[g.line], block{f.ghostHead(g).from, f.extent(g.line).to}
	for n := own.from; n < g.line; n++ {
		if fileHeader.MatchString(f.lines[n].body) {
			own.from = n + 1
		}
	}
	return f.rewrite(func(w *writer) error {
		d, err := w.destination(m, func(home *entry) (int, bool) {
			if home == section && len(rest) == 1 {
				return own.to - 1, true
			} else if home == section {
				return w.extent(w.ghostAt(section, rest[:1]).line).to - 1, true
			}
			return w.after(home, section)
		})
		if err != nil {
			return err
		}
		var lines []string
		for n := own.from; n < g.line; n++ {
			lines = append(lines, strings.TrimLeft(w.textOf(n), " \t"))
		}
		marks := strings.Repeat("#", first.marks) + " "
		for i, step := range d.missing {
			lines = append(lines, marks+shifted(yamlKey(step)+":", i*w.habits.step))
		}
		for n := g.line; n < own.to; n++ {
			l := w.lines[n]
			if n == g.line {
				l.body = strings.Replace(l.body, m.Old.Last(), m.New.Last(), 1)
			}
			depth := max(l.depth-first.depth, 0) + len(d.missing)*w.habits.step
			lines = append(lines, strings.TrimSpace(marks+shifted(l.body, depth)))
		}
		if lines = indented(d.column, lines); own.from-1 <= d.after && d.after < own.to {
			w.replace(span{w.lines[own.from].start, w.lines[own.to-1].end}, strings.Join(lines, w.newline))
		} else {
			w.insertMoved(d, lines, false)
			w.deleteLines(own, false)
		}
		return nil
	})
}

// Reword returns the file with other words in its comments, and in the rest.
func (f *File) Reword(comments, rest func(string) string) (*File, error) {
	return f.rewrite(func(w *writer) error {
		besides := map[int]string{}
		for _, e := range w.entries {
			besides[e.line] += w.beside(e)
		}
		for n, l := range w.lines {
			text, cut := w.textOf(n), 0
			if l.kind != comment {
				if cut = strings.LastIndex(text, besides[n]); cut < 0 {
					cut = len(text)
				}
			}
			w.replace(l.span, rest(text[:cut])+comments(text[cut:]))
		}
		return nil
	})
}
