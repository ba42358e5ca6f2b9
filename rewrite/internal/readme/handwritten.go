package readme

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"chartmod/internal/sentence"
	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/values"
	"chartmod/rewrite/internal/wording"
)

// valueTables returns the tables that are about this chart's values, and not
// about its ports, its alerts or a program's environment.
func (f *File) valueTables(defaults map[string]any) []*table {
	var tables []*table
	for _, t := range f.tables {
		known := 0
		for _, r := range t.rows {
			first, _, _ := strings.Cut(r.keys[0], ".")
			if _, ok := defaults[first]; ok {
				known++
			}
		}
		isOnlyReference := len(f.tables) == 1 && t.fallback >= 0 && t.description >= 0
		if 3*known > len(t.rows) || known > 0 && t.fallback >= 0 || isOnlyReference {
			tables = append(tables, t)
		}
	}
	return tables
}

// A share is the rows that one table has of one section.
type share struct {
	table          *table
	direct, within int
	nearest        *row // the row that a new key follows
	nearness       int
	step           string // of the nearest key
}

// shares indexes tables by section, so that a key finds its place without reading them.
func shares(tables []*table) map[string][]*share {
	index := map[string][]*share{}
	for _, t := range tables {
		for _, r := range t.rows {
			steps := strings.Split(r.keys[0], ".")
			for i, step := range steps {
				section := rowKey(steps[:i])
				if all := index[section]; len(all) == 0 || all[len(all)-1].table != t {
					index[section] = append(all, &share{table: t})
				}
				s := index[section][len(index[section])-1]
				s.within++
				if i == len(steps)-1 && step != "" {
					s.direct++
				}
				if nearness := values.Nearness(step); nearness >= s.nearness {
					s.nearest, s.nearness, s.step = r, nearness, step
				} else if s.nearest.line == r.line-1 && values.Qualifies(step, s.step) {
					s.nearest = r
				}
			}
		}
	}
	return index
}

func bySize(a, b *share) int {
	return cmp.Or(cmp.Compare(a.direct, b.direct), cmp.Compare(a.within, b.within))
}

// fittest returns the share that a new key of a section belongs to, or nil.
func fittest(shares []*share, isRoot bool) *share {
	if len(shares) == 0 {
		return nil
	}
	// Scheduling keys decide the table. `resources` does not, as it often has one to itself.
	scheduling := func(s *share) int { return max(s.nearness, values.Nearness("resources")) }
	return slices.MaxFunc(shares, func(a, b *share) int {
		if isRoot { // the first of several tables is usually the general one
			return cmp.Or(cmp.Compare(scheduling(a), scheduling(b)), cmp.Compare(min(a.direct, 2), min(b.direct, 2)))
		}
		return cmp.Or(cmp.Compare(scheduling(a), scheduling(b)), bySize(a, b))
	})
}

// A handwritten is the tables of a README that no generator writes, with the rows that they gain.
type handwritten struct {
	*page
	tables  []*table
	index   map[string][]*share
	manners map[*table]*manner
	added   map[int][]*row // by the line that they follow
	apart   []string       // rows that no table fits
	noted   *table         // the first that has one of the keys
}

func (h *handwritten) mannerOf(t *table) *manner {
	if h.manners[t] == nil {
		h.manners[t] = learnManner(t)
	}
	return h.manners[t]
}

// editTables documents keys in handwritten tables, and puts the note after the first that has one of them.
func (p *page) editTables(tables []*table, c Change) {
	h := &handwritten{
		page: p, tables: tables, index: shares(tables), manners: map[*table]*manner{}, added: map[int][]*row{},
	}
	for _, key := range values.Described(c.Keys) {
		for _, r := range p.rows[rowKey(key.Path)] {
			if len(r.keys) == 1 {
				p.setLine(r.line, h.mannerOf(r.table).widened(r, key, p.inert))
			}
		}
	}
	next, divided := p.headingAfterParts(tables, h.index)
	written := map[string]bool{}
	for _, key := range voiceOf(tables).Describe(c.Keys) {
		key.Description = sentence.Unlinked(key.Description) // a row would show the link's markup as text
		if name := rowKey(key.Path); !key.Widened && !written[name] {
			written[name] = true
			h.add(key, c.defaults(), divided)
		}
	}
	h.writeRows()
	if note := p.unsaid(c.Note); len(h.apart) > 0 {
		h.writeApart(next, c.Note.Title, note)
	} else if note != "" {
		p.paragraphAfter(cmp.Or(h.noted, tables[len(tables)-1]).lastLine(), note)
	}
}

// voiceOf learns from the rows whose descriptions are plain text.
func voiceOf(tables []*table) *wording.Voice {
	var entries []wording.Entry
	for _, t := range tables {
		for _, r := range t.rows {
			if text := r.cell(t.description); text != "" && escape(text) == text {
				entries = append(entries, wording.Entry{Path: strings.Split(r.keys[0], "."), Text: text})
			}
		}
	}
	return wording.New(entries)
}

// add gives a key a row, unless it has one. Where the tables are divided by subject, a new subject stands apart.
func (h *handwritten) add(key change.Key, defaults map[string]any, divided bool) {
	name := rowKey(key.Path)
	if rows := h.rows[name]; len(rows) > 0 {
		h.noted = cmp.Or(h.noted, rows[0].table)
		return
	}
	fallback := values.Empty(key)
	if value, ok := values.Get(defaults, key.Path); ok {
		fallback = values.JSON(value)
	}
	if last := h.tables[len(h.tables)-1]; divided && (len(key.Path) == 1 || len(h.index[key.Path[0]]) == 0) {
		h.apart = append(h.apart, h.mannerOf(last).underHeader().row(key, fallback, last.header.line).String())
		return
	}
	t, after := place(key.Path, h.tables, h.index)
	m := h.mannerOf(t)
	if m.sorted {
		at, _ := slices.BinarySearchFunc(t.rows, name, func(r *row, name string) int {
			return compareFolded(r.keys[0], name)
		})
		after = t.header.line + 1 + at
	}
	h.added[after], h.noted = append(h.added[after], m.row(key, fallback, after)), cmp.Or(h.noted, t)
}

func (h *handwritten) writeRows() {
	for _, after := range slices.Sorted(maps.Keys(h.added)) {
		rows := h.added[after]
		if h.mannerOf(rows[0].table).sorted {
			slices.SortFunc(rows, byFoldedKey)
		}
		for _, r := range rows {
			h.insertAfter(after, r.String())
		}
	}
}

// writeApart gives the rows that no table fits one of their own, in a section before a heading.
func (h *handwritten) writeApart(next heading, title, note string) {
	header := h.tables[len(h.tables)-1].header.line
	body := append([]string{h.textOf(header), h.textOf(header + 1)}, h.apart...)
	if note != "" {
		body = append(body, "", note)
	}
	hasTitle := func(other heading) bool { return strings.EqualFold(other.title, paragraph(title)) }
	if title == "" || slices.ContainsFunc(h.headings, hasTitle) {
		title = "General values"
	}
	h.sectionBefore(next, title, body...)
}

// headingAfterParts reports whether each table has a heading and a subject of its
// own, so that none fits a top-level key. A table for those would go before next.
func (f *File) headingAfterParts(tables []*table, index map[string][]*share) (next heading, divided bool) {
	general := func(s *share) bool {
		return s.direct > 1 || s.direct > 0 && s.table == tables[0] || s.nearness > values.Nearness("resources")
	}
	own := f.headingOver(tables[len(tables)-1].header.line)
	if own.level < 2 || own == f.headingOver(tables[0].header.line) || slices.ContainsFunc(index[""], general) {
		return heading{}, false
	}
	next = own
	next.line = len(f.lines)
	endsOwn := func(h heading) bool { return h.line > own.line && h.level <= own.level }
	if i := slices.IndexFunc(f.headings, endsOwn); i >= 0 {
		next.line = f.headings[i].line
	}
	return next, true
}

// place returns the table for a new key, and the line that its row follows.
func place(path change.Path, tables []*table, index map[string][]*share) (*table, int) {
	for section := path.Parent(); ; section = section.Parent() {
		s := fittest(index[rowKey(section)], len(section) == 0)
		switch {
		case s != nil && (len(section) == len(path)-1 || len(section) > 0 && s.nearness == 0):
			return s.table, s.nearest.line
		case s != nil:
			return s.table, s.table.lastLine()
		case len(section) == 0:
			return tables[0], tables[0].lastLine()
		}
	}
}

func byFoldedKey(a, b *row) int { return compareFolded(a.keys[0], b.keys[0]) }

func compareFolded(a, b string) int { return strings.Compare(strings.ToLower(a), strings.ToLower(b)) }

// widened returns a row with a key's new types and sentence. Spare padding takes up what it can.
func (m *manner) widened(r *row, key change.Key, inert func(string) string) string {
	changed := *r
	changed.cells = slices.Clone(r.cells)
	t := r.table
	for i, cell := range r.cells {
		text := r.cell(i)
		if key.PlainJSON && i != t.fallback { // the default stays as values.yaml has it
			text = sentence.PlainJSON(text)
		}
		switch {
		case i == t.description:
			text = sentence.Add(text, inert(escape(key.Description)))
		case i == t.kind && text != "":
			text = m.typeCell(text, key.Types)
		}
		if text != r.cell(i) {
			lead := cell[:min(len(cell)-len(strings.TrimLeft(cell, " \t")), 1)]
			changed.cells[i] = padded(lead+text, width(cell), strings.HasSuffix(cell, " "))
		}
	}
	return changed.String()
}
