package readme

import (
	"regexp"
	"slices"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/values"
)

// Move returns the text with the new key in place of the old: in rows, as their
// generator would write them, and elsewhere as reword has it. Of c, only the two
// versions of values.yaml and the generator count.
func (f *File) Move(m change.Move, c Change, reword func(string) string) string {
	p := &page{File: f}
	padded := f.bitnamiTables()
	generated := isBitnami(padded, c.Before)
	if generated {
		p.moveBitnami(padded, m, c, reword)
	} else if f.IsHelmDocs(c.Generator) && len(p.editHelmDocs(c).Skipped) > 0 {
		p.edits = nil // the rows have no neighbours to be placed by, and are renamed where they stand
	}
	if text, err := change.Apply(f.text, p.edits); err == nil {
		f = Parse(f.name, text)
	}
	f = f.withExamples(m, c.Before)
	done := map[int]bool{}
	if generated {
		for _, t := range f.bitnamiTables() {
			for _, r := range t.rows {
				done[r.first] = r.cut
			}
		}
	}
	return f.renamed(m, reword, done)
}

// Renamed is Move for a text whose rows no generator writes.
func (f *File) Renamed(m change.Move, defaults *values.File, reword func(string) string) string {
	return f.withExamples(m, defaults).renamed(m, reword, nil)
}

// withExamples moves the key in each block of code that is a values file of this chart.
func (f *File) withExamples(m change.Move, defaults *values.File) *File {
	p := &page{File: f}
	known, _ := defaults.Values() // the caller has loaded it
	for from := 0; from < len(f.lines); from++ {
		to := from
		for to < len(f.lines) && f.lines[to].code {
			to++
		}
		if to > from && !f.isHistory(from) {
			start, end := f.lines[from].start, f.lines[to-1].end
			p.replace(start, end, movedExample(f.text[start:end], m, known))
		}
		from = to
	}
	text, _ := change.Apply(f.text, p.edits) // blocks do not overlap
	return Parse(f.name, text)
}

func movedExample(text string, m change.Move, known map[string]any) string {
	if !strings.Contains(text, m.Old.Last()+":") {
		return text
	}
	example, err := values.Parse(text)
	if err != nil {
		return text
	}
	set, err := example.Values()
	for key := range set {
		if _, ok := known[key]; !ok && key != m.Old[0] {
			return text
		}
	}
	if _, uses := m.Old.In(set); err != nil || !uses {
		return text
	}
	if example, err = example.Move(m, func(change.Path) bool { return false }); err != nil {
		return text // the old key works on, or fails with the new one's name
	}
	return example.Text()
}

func (f *File) renamed(m change.Move, reword func(string) string, done map[int]bool) string {
	p := &page{File: f}
	rows := map[int]*row{}
	for _, t := range f.tables {
		for _, r := range t.rows {
			rows[r.line] = r
		}
	}
	for n := range f.lines {
		switch r := rows[n]; {
		case done[n], f.isHistory(n) && (r == nil || r.table.fallback < 0):
		case r != nil:
			p.setLine(n, r.renamed(m, reword))
		default:
			p.setLine(n, reword(f.textOf(n)))
		}
	}
	text, _ := change.Apply(f.text, p.edits) // one edit for each line
	return text
}

var historyTitle = regexp.MustCompile(
	`(?i)^\W*(?:upgrad(?:e|ing)|migrati|change ?log|release notes|(?:notable|breaking) changes)`)

// isHistory reports whether a line is in a part that tells of earlier versions, and so of their keys.
func (f *File) isHistory(n int) bool {
	level := 7
	for _, h := range slices.Backward(f.headings) {
		if h.line < n && h.level < level {
			if level = h.level; level > 1 && historyTitle.MatchString(h.title) {
				return true
			}
		}
	}
	return false
}

// renamedKey returns a generator's name for a value after a move, and whether it is another.
func renamedKey(name string, m change.Move) (string, bool) {
	if rest, ok := values.CutKey(name, m.Old.String()); ok {
		return m.New.String() + rest, true
	}
	return name, false
}

// renamed keeps the row's columns where it has padding to give.
func (r *row) renamed(m change.Move, reword func(string) string) string {
	changed := *r
	changed.cells = slices.Clone(r.cells)
	for i, cell := range r.cells {
		text := reword(cell)
		if _, names := renamedKey(r.keys[0], m); names && i == r.table.key && len(m.Old) == 1 && text == cell {
			text = strings.Replace(cell, m.Old[0], m.New.String(), 1)
		}
		if text != cell && r.table.isAligned(i) {
			text = padded(strings.TrimRight(text, " "), width(cell), strings.HasSuffix(cell, " "))
		}
		changed.cells[i] = text
	}
	return changed.String()
}

// isAligned reports whether some cell of a column is padded.
func (t *table) isAligned(column int) bool {
	return slices.ContainsFunc(t.rows, func(r *row) bool {
		return column < len(r.cells) && r.cell(column) != "" && strings.HasSuffix(r.cells[column], "  ")
	})
}

func (p *page) moveBitnami(tables []*paddedTable, m change.Move, c Change, reword func(string) string) {
	staying, leaving := map[[2]string]*paddedRow{}, map[string]*paddedRow{}
	for _, t := range tables {
		for _, r := range t.rows[2:] {
			if !r.cut {
				continue
			}
			name, moves := renamedKey(r.name, m)
			now := cells{"`" + name + "`", reword(r.cells[1]), reword(r.cells[2])}
			if now != r.cells {
				t.shrink(r.cells, now)
				r.cells, t.edited = now, true
			}
			if moves {
				leaving[name] = r
			} else {
				staying[[2]string{t.section.title, name}] = r
			}
		}
	}
	after := c.After.BitnamiRows()
	previous, next := nearestRows(after, func(r values.Row) *paddedRow { return staying[[2]string{r.Section, r.Key}] })
	for i, generated := range after {
		r, follows := leaving[generated.Key], previous[i]
		if follows == nil && next[i] != nil {
			follows = next[i].table.rows[1]
		}
		if r == nil || follows == nil {
			continue // a table that holds only such rows keeps them
		}
		delete(leaving, generated.Key)
		r.table.shrink(r.cells, cells{})
		r.table.rows = slices.DeleteFunc(r.table.rows, func(other *paddedRow) bool { return other == r })
		p.replace(p.lines[r.first-1].end, p.lines[r.last].end, "")
		follows.added, follows.table.edited = append(follows.added, r.cells), true
	}
	for _, t := range tables {
		if t.edited {
			p.repad(t)
		}
	}
}
