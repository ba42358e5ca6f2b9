package readme

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"

	"chartmod/rewrite/internal/values"
)

// A paddedTable is one that Bitnami's readme-generator wrote. It is cut at the
// header's widths, as the generator escapes neither pipes nor line ends in a cell.
type paddedTable struct {
	section heading
	widths  [3]int
	rows    []*paddedRow // header and delimiter first
	edited  bool
}

type paddedRow struct {
	table       *paddedTable
	first, last int // lines
	name        string
	cells       cells
	cut         bool    // false for a row of other widths, which was added by hand
	added       []cells // after it
}

// cells are the name, description and value of a row.
type cells [3]string

// units counts as JavaScript does.
func units(text string) []uint16 { return utf16.Encode([]rune(text)) }

func (f *File) bitnamiTables() []*paddedTable {
	var tables []*paddedTable
	for i, found := range f.tables {
		h := found.header
		if len(h.cells) != 3 || h.cell(0) != "Name" || h.cell(1) != "Description" || h.cell(2) != "Value" {
			continue
		}
		t := &paddedTable{section: f.headingOver(h.line)}
		for i, title := range h.cells {
			t.widths[i] = max(len(title)-2, 0)
		}
		limit := len(f.lines)
		if i+1 < len(f.tables) {
			limit = f.tables[i+1].header.line
		}
		for n := h.line; n < limit && strings.HasPrefix(f.textOf(n), "|"); n = t.rows[len(t.rows)-1].last + 1 {
			t.rows = append(t.rows, f.cutRow(t, n, limit))
		}
		if len(t.rows) > 1 && t.rows[0].cut {
			tables = append(tables, t)
		}
	}
	return tables
}

func (f *File) cutRow(t *paddedTable, n, limit int) *paddedRow {
	r := &paddedRow{table: t, first: n, last: n, name: strings.Trim(splitRow(f.textOf(n)).cell(0), "`")}
	length := len("|  |  |  |") + t.widths[0] + t.widths[1] + t.widths[2]
	text, last := units(f.textOf(n)), n
	for len(text) < length && last+1 < limit && !strings.HasPrefix(f.textOf(last+1), "| `") {
		last++
		text = append(text, units("\n"+f.textOf(last))...)
	}
	if len(text) != length {
		return r
	}
	for i, width := range t.widths {
		if text[0] != '|' || text[width+3] != '|' {
			return r
		}
		r.cells[i], text = strings.TrimRight(string(utf16.Decode(text[2:width+2])), " "), text[width+3:]
	}
	r.last, r.cut = last, true
	return r
}

// isBitnami reports whether a table of the generator's form stands under the heading of an @section.
func isBitnami(tables []*paddedTable, source *values.File) bool {
	titles := map[string]bool{}
	for _, t := range tables {
		titles[t.section.title] = true
	}
	hasTable := func(r values.Row) bool { return titles[r.Section] }
	return len(tables) > 0 && slices.ContainsFunc(source.BitnamiRows(), hasTable)
}

func (p *page) editBitnami(tables []*paddedTable, c Change) Edited {
	var done Edited
	listed, named := map[[2]string]*paddedRow{}, map[string]bool{}
	for _, t := range tables {
		for _, r := range slices.Backward(t.rows[2:]) {
			listed[[2]string{t.section.title, r.name}], named[r.name] = r, true
		}
	}
	find := func(r values.Row) *paddedRow { return listed[[2]string{r.Section, r.Key}] }
	after := c.After.BitnamiRows()
	previous, next := nearestRows(after, find)
	for _, ch := range changedRows(c.Before.BitnamiRows(), after, c.Keys, func(key string) bool { return named[key] }) {
		if ch.now == nil {
			continue // no edit removes an @param
		}
		now := cells{"`" + ch.now.Key + "`", ch.now.Description, ch.now.Default}
		switch own, follows := find(*ch.now), previous[ch.index]; {
		case own != nil:
			if own.cut && ch.old != nil && ch.old.Default == ch.now.Default {
				now[2] = own.cells[2]
			}
			own.table.shrink(own.cells, now)
			own.cells, own.cut, own.table.edited = now, true, true
		case follows != nil || next[ch.index] != nil:
			if follows == nil {
				follows = next[ch.index].table.rows[1]
			}
			follows.added, follows.table.edited = append(follows.added, now), true
		default:
			const why = "%s has no row for %s, as it has no table for %q. Run readme-generator."
			done.Skipped = append(done.Skipped, fmt.Sprintf(why, p.name, ch.now.Key, ch.now.Section))
		}
	}
	for _, t := range tables {
		if t.edited {
			p.repad(t)
		}
	}
	if note := p.unsaid(c.Note); note != "" {
		p.noteBeforeParameters(tables[0].section, cmp.Or(c.Note.Title, "Notes on the values"), note)
	}
	return done
}

// shrink frees the width of a column whose longest cell gets shorter. Any other
// keeps its width at least, which a cell's own trailing spaces may have set.
func (t *paddedTable) shrink(old, now cells) {
	for i, width := range t.widths {
		if len(units(old[i])) == width && len(units(now[i])) < width {
			t.widths[i] = 0
		}
	}
}

// repad writes a table's changes, with each column padded to its longest cell as the generator pads it.
func (p *page) repad(t *paddedTable) {
	delimiter := t.rows[1]
	delimiter.cells = cells{}
	for _, r := range t.rows {
		for _, row := range append([]cells{r.cells}, r.added...) {
			for i, cell := range row {
				t.widths[i] = max(t.widths[i], len(units(cell)))
			}
		}
	}
	for i, width := range t.widths {
		delimiter.cells[i] = strings.Repeat("-", width)
	}
	format := func(row cells) string {
		for i, cell := range row {
			row[i] = strings.ReplaceAll(cell, "\n", p.newline) + strings.Repeat(" ", t.widths[i]-len(units(cell)))
		}
		return "| " + strings.Join(row[:], " | ") + " |"
	}
	for _, r := range t.rows {
		if r.cut {
			p.replace(p.lines[r.first].start, p.lines[r.last].end, format(r.cells))
		}
		for _, row := range r.added {
			p.insertAfter(r.last, format(row))
		}
	}
}

// noteBeforeParameters gives a note a section of its own,
// as the generator rewrites all of the one that holds the tables.
func (p *page) noteBeforeParameters(first heading, title, note string) {
	parameters, before := first, heading{}
	for i, h := range p.headings {
		if i > 0 && h.line < first.line && h.level < first.level {
			parameters, before = h, p.headings[i-1]
		}
	}
	if before.title == paragraph(title) { // from an earlier run
		p.paragraphAfter(p.lastTextBefore(parameters.line), note)
		return
	}
	p.sectionBefore(parameters, title, note)
}
