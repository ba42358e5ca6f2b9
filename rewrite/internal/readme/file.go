// Package readme reads the value tables of a chart's README, and adds rows and
// notes to it by byte-range edits: as its generator would, or as its author did.
package readme

import (
	"regexp"
	"sort"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"

	"chartmod/rewrite/change"
)

// A File is a parsed README, or the template that one is generated from.
type File struct {
	name, text string
	newline    string
	lines      []line
	headings   []heading
	tables     []*table
	rows       map[string][]*row // by the key that they describe
}

type line struct {
	start, end int // without the line end
	code       bool
}

type heading struct {
	line, level int
	title       string
	underlined  bool
}

// Parse reads Markdown. Any text is valid.
func Parse(name, source string) *File {
	f := &File{name: name, text: source, newline: change.Newline(source), rows: map[string][]*row{}}
	at := len(source) - len(strings.TrimPrefix(source, change.BOM))
	for text := range strings.Lines(source[at:]) {
		f.lines = append(f.lines, line{start: at, end: at + len(strings.TrimSuffix(strings.TrimSuffix(text, "\n"), "\r"))})
		at += len(text)
	}
	f.findBlocks()
	f.findTables()
	return f
}

// findBlocks notes the headings, and the lines that are code or commented out.
func (f *File) findBlocks() {
	if len(f.lines) == 0 {
		return
	}
	start := f.lines[0].start
	source := []byte(f.text[start:])
	blocks := parser.NewParser(parser.WithBlockParsers(parser.DefaultBlockParsers()...))
	// Walk fails only where the function does.
	_ = ast.Walk(blocks.Parse(text.NewReader(source)), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering || node.Type() != ast.TypeBlock || node.Lines().Len() == 0 {
			return ast.WalkContinue, nil
		}
		first, last := node.Lines().At(0), node.Lines().At(node.Lines().Len()-1)
		from, to := f.lineAt(start+first.Start), f.lineAt(start+last.Start)
		html, isHTML := node.(*ast.HTMLBlock)
		isComment := isHTML && html.HTMLBlockType == ast.HTMLBlockType2
		if h, ok := node.(*ast.Heading); ok && node.Parent().Kind() == ast.KindDocument && from == to {
			underlined := !strings.HasPrefix(strings.TrimSpace(f.textOf(from)), "#")
			f.headings = append(f.headings, heading{from, h.Level, strings.TrimSpace(string(first.Value(source))), underlined})
		} else if node.Kind() == ast.KindFencedCodeBlock || node.Kind() == ast.KindCodeBlock || isComment {
			for n := from; n <= to; n++ {
				f.lines[n].code = true
			}
		}
		return ast.WalkContinue, nil
	})
}

func (f *File) lineAt(offset int) int {
	return sort.Search(len(f.lines), func(n int) bool { return f.lines[n].start > offset }) - 1
}

func (f *File) textOf(n int) string { return f.text[f.lines[n].start:f.lines[n].end] }

// isBlank reports whether line n is blank, or past an end of the file.
func (f *File) isBlank(n int) bool {
	return n < 0 || n >= len(f.lines) || strings.TrimSpace(f.textOf(n)) == ""
}

// headingOver returns the last heading before line n.
func (f *File) headingOver(n int) heading {
	if i := sort.Search(len(f.headings), func(i int) bool { return f.headings[i].line >= n }); i > 0 {
		return f.headings[i-1]
	}
	return heading{}
}

// About returns the cells of a key's row, other than the key's own.
func (f *File) About(path change.Path) string {
	var cells []string
	for _, r := range f.rows[rowKey(path)] {
		for i, c := range r.cells {
			if text := strings.TrimSpace(c); i != r.table.key && text != "" {
				cells = append(cells, text)
			}
		}
	}
	return strings.Join(cells, "\n")
}

// rowKey is a path as tables are indexed by it.
func rowKey(path change.Path) string { return strings.Join(path, ".") }

var (
	listIndex = regexp.MustCompile(`\[\w*\]|\.<[^>]*>`)
	codeSpan  = regexp.MustCompile("`[^`\n]+`")
	linkText  = regexp.MustCompile(`\[([^\]]+)\]\([^)]*\)|<a [^>]*>|</a>`)
	unmark    = strings.NewReplacer("`", "", "**", "", `\`, "", `"`, "", ".Values.", "")
)

// keysIn returns the keys that a cell names: `a.b`, **a.b**, a[0].b, or several code spans.
func keysIn(cell string) []string {
	keys := []string{cell}
	if strings.Count(cell, "`") > 1 {
		keys = codeSpan.FindAllString(cell, -1)
	}
	for i, key := range keys {
		if strings.ContainsAny(key, "[<") {
			key = listIndex.ReplaceAllString(linkText.ReplaceAllString(key, "$1"), "."+change.Each)
		}
		keys[i] = strings.TrimSpace(unmark.Replace(key))
	}
	return keys
}

// A page gathers the edits of one file.
type page struct {
	*File
	edits []change.Edit
	// template is set for a Go template, in which text must not read as an action.
	template bool
}

func (p *page) replace(start, end int, text string) {
	if p.text[start:end] != text {
		p.edits = append(p.edits, change.Edit{File: p.name, Start: start, End: end, Text: text})
	}
}

// insertAfter adds lines at the end of line n, which keeps a missing final newline missing.
func (p *page) insertAfter(n int, lines ...string) {
	text := p.inert(strings.Join(lines, p.newline))
	if n < 0 {
		start := len(p.text) - len(strings.TrimPrefix(p.text, change.BOM))
		p.replace(start, start, text+p.newline)
		return
	}
	p.replace(p.lines[n].end, p.lines[n].end, p.newline+text)
}

func (p *page) inert(text string) string {
	if p.template {
		return strings.ReplaceAll(text, "{{", `{{ "{{" }}`)
	}
	return text
}

func (p *page) setLine(n int, text string) { p.replace(p.lines[n].start, p.lines[n].end, text) }

func (p *page) deleteLine(n int) { p.replace(p.lines[n-1].end, p.lines[n].end, "") }
