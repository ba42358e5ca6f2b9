package readme

import (
	"regexp"
	"slices"
	"strings"
)

// A table is a Markdown table that describes values.
type table struct {
	header *row
	rows   []*row
	// The columns, or -1 for one that it lacks.
	key, kind, fallback, description, required int
}

// A row is a line of a table, split at its pipes.
type row struct {
	table       *table
	line        int
	open, close string   // up to the first cell, and after the last
	cells       []string // with their padding
	keys        []string
}

func (t *table) lastLine() int { return t.header.line + 1 + len(t.rows) }

func (r *row) cell(column int) string {
	if column < 0 || column >= len(r.cells) {
		return ""
	}
	return strings.TrimSpace(r.cells[column])
}

func (r *row) String() string { return r.open + strings.Join(r.cells, "|") + r.close }

func splitRow(text string) *row {
	r := &row{}
	body := strings.TrimLeft(text, " \t")
	body = strings.TrimPrefix(body, "|")
	r.open = text[:len(text)-len(body)]
	if trimmed := strings.TrimRight(body, " \t"); strings.HasSuffix(trimmed, "|") && !strings.HasSuffix(trimmed, `\|`) {
		body, r.close = body[:len(trimmed)-1], body[len(trimmed)-1:]
	}
	start := 0
	for at := range len(body) {
		if body[at] == '|' && (at == 0 || body[at-1] != '\\') {
			r.cells, start = append(r.cells, body[start:at]), at+1
		}
	}
	r.cells = append(r.cells, body[start:])
	return r
}

var (
	delimiter = regexp.MustCompile(`^\s*\|?(?:\s*:?-+:?\s*\|)+(?:\s*:?-+:?\s*)?\s*$`)

	keyTitle = regexp.MustCompile(
		`(?i)param|key|name|input|option|variable|setting|config|propert|field|value|attribute`)
	kindTitle        = regexp.MustCompile(`(?i)\btype`)
	fallbackTitle    = regexp.MustCompile(`(?i)default`)
	valueTitle       = regexp.MustCompile(`(?i)^\W*values?\W*$`)
	descriptionTitle = regexp.MustCompile(`(?i)desc|meaning|purpose|explanation|comment|notes?\b|details|usage|what`)
	requiredTitle    = regexp.MustCompile(`(?i)required|mandatory`)
)

// findTables reads tables line by line: GitHub shows many that the Markdown
// parser's extension refuses, and the rows' own bytes are needed anyway.
func (f *File) findTables() {
	isRow := func(n int) bool {
		isText := n < len(f.lines) && !f.lines[n].code
		return isText && strings.Contains(f.textOf(n), "|") && !strings.HasPrefix(f.textOf(n), "#")
	}
	for n := 0; n+1 < len(f.lines); n++ {
		if !isRow(n) || !isRow(n+1) || !delimiter.MatchString(f.textOf(n+1)) {
			continue
		}
		t := &table{header: splitRow(f.textOf(n))}
		t.header.line = n
		for n++; isRow(n + 1); n++ {
			r := splitRow(f.textOf(n + 1))
			r.table, r.line = t, n+1
			t.rows = append(t.rows, r)
		}
		if !t.findColumns() {
			continue
		}
		f.tables = append(f.tables, t)
		for _, r := range t.rows {
			// Pipes that their author did not escape are most likely in the description.
			extra, at := len(r.cells)-len(t.header.cells), t.description
			if extra > 0 && at >= 0 && r.cell(len(r.cells)-1) != "" {
				r.cells = slices.Replace(r.cells, at, at+extra+1, strings.Join(r.cells[at:at+extra+1], "|"))
			}
			r.keys = keysIn(r.cell(t.key))
			for _, key := range r.keys {
				f.rows[key] = append(f.rows[key], r)
			}
		}
	}
}

// findColumns tells the columns by their titles, and reports whether the table can describe values.
func (t *table) findColumns() bool {
	taken := map[int]bool{}
	find := func(title *regexp.Regexp) int {
		for i, cell := range t.header.cells {
			if !taken[i] && title.MatchString(cell) {
				taken[i] = true
				return i
			}
		}
		return -1
	}
	t.fallback, t.description = find(fallbackTitle), find(descriptionTitle)
	t.kind, t.required = find(kindTitle), find(requiredTitle)
	if t.key = find(keyTitle); t.fallback < 0 {
		t.fallback = find(valueTitle)
	}
	return t.key >= 0 && (t.fallback >= 0 || t.description >= 0)
}
