package readme

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"chartmod/internal/sentence"
	"chartmod/rewrite/change"
)

// A manner is how most rows of a handwritten table are written.
type manner struct {
	table       *table
	open, close string
	columns     []column
	sorted      bool
	unstopped   bool
	capitalised bool                   // its words for types start with a capital
	typeWords   map[change.Type]string // its own words for types
	no          string                 // its word for "not required"
}

type column struct {
	lead   string // the space before a cell's text
	spaced bool   // a space follows it
	width  int    // that cells are padded to, or 0
	code   bool   // cells are in backticks
	bold   bool
}

// synonyms lists the words that tables have for each type, the usual one first.
var synonyms = map[change.Type][]string{
	change.Object: {"object", "map", "dict", "dictionary"}, change.Array: {"list", "array"},
	change.String:  {"string", "str", "text"},
	change.Boolean: {"boolean", "bool"}, change.Integer: {"integer", "int"}, change.Number: {"number", "float"},
}

// usual returns the commonest of what the rows give, the earliest on a tie, and how many give it.
func usual[T comparable](rows []*row, of func(*row) (T, bool)) (best T, most int) {
	counts := map[T]int{}
	for _, r := range rows {
		if value, ok := of(r); ok {
			if counts[value]++; counts[value] > most {
				best, most = value, counts[value]
			}
		}
	}
	return best, most
}

func learnManner(t *table) *manner {
	// Rows such as | **Ingress** | | | are headings.
	isHeading := func(r *row) bool { return r.cell(t.description) == "" && r.cell(t.fallback) == "" }
	rows := slices.DeleteFunc(slices.Clone(t.rows), isHeading)
	if len(rows) == 0 {
		rows = []*row{t.header}
	}
	m := &manner{table: t, typeWords: map[change.Type]string{}}
	m.open, _ = usual(rows, func(r *row) (string, bool) { return r.open, true })
	m.close, _ = usual(rows, func(r *row) (string, bool) { return strings.TrimSpace(r.close), true })
	m.sorted = len(t.rows) > 5 && slices.IsSortedFunc(t.rows, byFoldedKey)
	m.unstopped, _ = usual(rows, func(r *row) (bool, bool) {
		return !strings.HasSuffix(r.cell(t.description), "."), r.cell(t.description) != ""
	})
	m.capitalised, _ = usual(rows, func(r *row) (bool, bool) {
		word := strings.Trim(r.cell(t.kind), "`")
		return word != "" && unicode.IsUpper(rune(word[0])), word != ""
	})
	for kind, words := range synonyms {
		m.typeWords[kind], _ = usual(rows, func(r *row) (string, bool) {
			word := strings.ToLower(strings.Trim(r.cell(t.kind), "`"))
			return word, slices.Contains(words, word)
		})
	}
	m.no, _ = usual(rows, func(r *row) (string, bool) {
		word := strings.ToLower(strings.Trim(r.cell(t.required), "`"))
		return r.cell(t.required), slices.Contains([]string{"no", "n", "false", "optional", "-"}, word)
	})
	for i := range t.header.cells {
		m.columns = append(m.columns, learnColumn(rows, i, width(t.header.cells[i])))
	}
	return m
}

func learnColumn(rows []*row, i, titleWidth int) column {
	var c column
	most := func(is func(cell string) bool) bool {
		answer, _ := usual(rows, func(r *row) (bool, bool) { return r.cell(i) != "" && is(r.cells[i]), r.cell(i) != "" })
		return answer
	}
	if !most(func(cell string) bool { return cell[0] != ' ' }) {
		c.lead = " "
	}
	c.spaced = !most(func(cell string) bool { return !strings.HasSuffix(cell, " ") })
	c.code = most(func(cell string) bool { return strings.HasPrefix(strings.TrimLeft(cell, " *"), "`") })
	c.bold = most(func(cell string) bool { return strings.HasPrefix(strings.TrimSpace(cell), "**") })
	wide, padded := usual(rows, func(r *row) (int, bool) {
		if i >= len(r.cells) {
			return 0, false
		}
		return width(r.cells[i]), strings.HasSuffix(r.cells[i], "  ")
	})
	if padded > 1 && 5*padded > len(rows) || most(func(cell string) bool { return strings.HasSuffix(cell, "  ") }) {
		c.width = wide
	} else if len(rows) > 2 && most(func(cell string) bool { return width(cell) == titleWidth }) &&
		!slices.ContainsFunc(rows, func(r *row) bool { return r.cell(i) != "" && width(r.cells[i]) < titleWidth }) {
		c.width = titleWidth
	}
	return c
}

// underHeader returns the manner of a new table with the same header, whose padding it follows.
func (m *manner) underHeader() *manner {
	fresh := *m
	fresh.columns = slices.Clone(m.columns)
	for i, title := range m.table.header.cells {
		if strings.HasSuffix(title, "  ") {
			fresh.columns[i].width = width(title)
		}
	}
	return &fresh
}

func width(text string) int { return utf8.RuneCountInString(text) }

func padded(text string, to int, spaced bool) string {
	if spaced {
		text += " "
	}
	return text + strings.Repeat(" ", max(to-width(text), 0))
}

// row returns the row of a new key, which follows line after.
func (m *manner) row(key change.Key, fallback string, after int) *row {
	t := m.table
	r := &row{table: t, open: m.open, close: m.close, keys: []string{rowKey(key.Path)}}
	for i, c := range m.columns {
		text := ""
		switch i {
		case t.key:
			text = c.mark(rowKey(key.Path))
		case t.fallback:
			text = c.mark(fallback)
		case t.kind:
			text = m.typeCell("", key.Types)
		case t.required:
			text = m.no
		case t.description:
			if text = escape(key.Description); m.unstopped {
				text = sentence.Unstopped(text)
			}
		}
		// Widths often drift down a long table.
		n := after - t.header.line - 2
		if n >= 0 && c.width > 0 && i < len(t.rows[n].cells) && strings.HasSuffix(t.rows[n].cells[i], "  ") {
			c.width = width(t.rows[n].cells[i])
		}
		if i == len(m.columns)-1 && m.close == "" {
			c.width, c.spaced = 0, false
		}
		r.cells = append(r.cells, padded(c.lead+text, c.width, c.spaced))
	}
	return r
}

// mark writes a key, default or type as its column does.
func (c column) mark(text string) string {
	if c.code {
		text = strings.ReplaceAll(sentence.Code(text), "|", `\|`)
	} else if text != "[]" {
		text = escapeAll(text)
	}
	if c.bold {
		return "**" + text + "**"
	}
	return text
}

var word = regexp.MustCompile(`\pL+`)

// typeCell returns a cell with the types that it does not name yet.
func (m *manner) typeCell(cell string, types []change.Type) string {
	named := word.FindAllString(strings.ToLower(cell), -1)
	var parts []string
	if cell != "" {
		parts = append(parts, cell)
	}
	for _, kind := range types {
		isSynonym := func(name string) bool { return slices.Contains(synonyms[kind], name) }
		if len(synonyms[kind]) == 0 || slices.ContainsFunc(named, isSynonym) {
			continue
		}
		name := cmp.Or(m.typeWords[kind], synonyms[kind][0])
		named = append(named, name)
		if m.capitalised {
			name = strings.ToUpper(name[:1]) + name[1:]
		}
		parts = append(parts, m.columns[m.table.kind].mark(name))
	}
	return strings.Join(parts, " or ")
}
