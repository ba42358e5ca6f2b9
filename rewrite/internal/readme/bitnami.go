package readme

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"

	"chartmod/rewrite/internal/values"
)

// isBitnami reports whether Bitnami's readme-generator made the tables: one of
// its form stands under the heading of an @section.
func (f *File) isBitnami(source *values.File) bool {
	tables := f.bitnamiTables()
	return len(tables) > 0 && slices.ContainsFunc(source.BitnamiRows(), func(r values.Row) bool { return tables[r.Section] != nil })
}

// bitnamiTables returns the tables of the generator's form by their headings.
func (f *File) bitnamiTables() map[string]*table {
	tables := map[string]*table{}
	for _, t := range f.tables {
		if h := t.header; len(h.cells) == 3 && h.cell(0) == "Name" && h.cell(1) == "Description" && h.cell(2) == "Value" {
			tables[f.headingOver(h.line).title] = t
		}
	}
	return tables
}

// cells are the name, description and value of a row.
type cells [3]string

func bitnamiCells(r *values.Row) cells { return cells{"`" + r.Key + "`", r.Description, r.Default} }

// A tableEdit is what changes in one table, by line.
type tableEdit struct {
	changed map[int]cells
	added   map[int][]cells // after the line
}

func (p *page) editBitnami(c Change) Edited {
	var done Edited
	byName := map[[2]string]*row{}
	for _, t := range p.tables {
		for _, r := range t.rows {
			name := strings.Trim(r.cell(0), "`")
			byName[[2]string{p.headingOver(r.line).title, name}], byName[[2]string{"", name}] = r, r
		}
	}
	find := func(r values.Row) *row { return byName[[2]string{r.Section, r.Key}] }
	after, tables := c.After.BitnamiRows(), p.bitnamiTables()
	previous, next := nearestRows(after, find)
	edits := map[*table]*tableEdit{}
	editOf := func(t *table) *tableEdit {
		if edits[t] == nil {
			edits[t] = &tableEdit{map[int]cells{}, map[int][]cells{}}
		}
		return edits[t]
	}
	for _, ch := range changedRows(c.Before.BitnamiRows(), after, c.Keys, func(key string) bool { return byName[[2]string{"", key}] != nil }) {
		if ch.now == nil {
			continue // no edit removes an @param
		}
		near := cmp.Or(previous[ch.index], next[ch.index])
		switch own := find(*ch.now); {
		case own != nil:
			now := bitnamiCells(ch.now)
			if old, ok := p.cellsOf(own.table, own.line); ok && ch.old != nil && ch.old.Default == ch.now.Default {
				now[2] = old[2]
			}
			editOf(own.table).changed[own.line] = now
		case near != nil:
			line := near.line
			if previous[ch.index] == nil {
				line--
			}
			editOf(near.table).added[line] = append(editOf(near.table).added[line], bitnamiCells(ch.now))
		default:
			done.Skipped = append(done.Skipped, fmt.Sprintf("%s has no row for %s, as it has no table for %q. Run readme-generator.", p.name, ch.now.Key, ch.now.Section))
		}
	}
	for _, t := range p.tables {
		if edits[t] != nil {
			p.repad(t, edits[t])
		}
	}
	if note := p.unsaid(c.Note); note != "" {
		p.noteBeforeParameters(tables, cmp.Or(c.Note.Title, "Notes on the values"), note)
	}
	return done
}

// units counts as JavaScript does.
func units(text string) []uint16 { return utf16.Encode([]rune(text)) }

// cellsOf cuts a line at the header's pipes, as the generator does not escape
// those in a cell. It fails on a line that the generator did not pad.
func (f *File) cellsOf(t *table, n int) (cut cells, ok bool) {
	line := units(f.textOf(n))
	if len(t.header.cells) != len(cut) || len(line) != len(units(f.textOf(t.header.line))) {
		return cut, false
	}
	at := 0
	for i, title := range t.header.cells {
		end := at + 1 + len(units(title))
		if end >= len(line) || line[at] != '|' || line[end] != '|' {
			return cut, false
		}
		cut[i], at = strings.TrimSpace(string(utf16.Decode(line[at+1:end]))), end
	}
	return cut, true
}

// repad makes a table's edits, and pads each column to its longest cell as the generator does.
func (p *page) repad(t *table, edit *tableEdit) {
	first, last := t.header.line, t.lastLine()
	rows := map[int]cells{}
	var widths [3]int
	measure := func(row cells) {
		for i, cell := range row {
			widths[i] = max(widths[i], len(units(cell)))
		}
	}
	for n := first; n <= last; n++ {
		for _, added := range edit.added[n] {
			measure(added)
		}
		row, ok := edit.changed[n]
		if !ok {
			row, ok = p.cellsOf(t, n)
		}
		if ok && n != first+1 {
			rows[n] = row
			measure(row)
		}
	}
	// A column keeps its width unless an edit shortens a cell: a cell's own trailing spaces count.
	for i := range min(len(widths), len(t.header.cells)) {
		old := len(units(t.header.cells[i])) - 2
		shortened := false
		for n, row := range edit.changed {
			was, ok := p.cellsOf(t, n)
			shortened = shortened || ok && len(units(was[i])) == old && len(units(row[i])) < old
		}
		if !shortened {
			widths[i] = max(widths[i], old)
		}
	}
	format := func(row cells) string {
		for i, cell := range row {
			row[i] = cell + strings.Repeat(" ", widths[i]-len(units(cell)))
		}
		return "| " + strings.Join(row[:], " | ") + " |"
	}
	if _, ok := p.cellsOf(t, first+1); ok {
		rows[first+1] = cells{strings.Repeat("-", widths[0]), strings.Repeat("-", widths[1]), strings.Repeat("-", widths[2])}
	}
	for n := first; n <= last; n++ {
		if row, ok := rows[n]; ok {
			p.setLine(n, format(row))
		}
		for _, added := range edit.added[n] {
			p.insertAfter(n, format(added))
		}
	}
}

// noteBeforeParameters gives a note a section of its own, as the generator rewrites all of the one that holds the tables.
func (p *page) noteBeforeParameters(tables map[string]*table, title, note string) {
	first := p.tables[slices.IndexFunc(p.tables, func(t *table) bool { return tables[p.headingOver(t.header.line).title] == t })]
	section := p.headingOver(first.header.line)
	parameters, before := section, heading{}
	for i, h := range p.headings {
		if i > 0 && h.line < section.line && h.level < section.level {
			parameters, before = h, p.headings[i-1]
		}
	}
	if before.title == paragraph(title) { // from an earlier run
		p.paragraphAfter(p.lastTextBefore(parameters.line), note)
		return
	}
	p.sectionBefore(parameters, title, note)
}
