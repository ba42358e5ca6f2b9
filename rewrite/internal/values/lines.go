package values

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"chartmod/rewrite/change"

	"gopkg.in/yaml.v3"
)

type lineKind int

const (
	content lineKind = iota
	blank
	comment
)

type line struct {
	span   // without the line end
	kind   lineKind
	indent int
	keeps  bool // the last line of a |+ scalar, which a blank line would lengthen

	// Of a comment:
	marks int    // how many # it starts with
	body  string // what follows them, trimmed
	// depth is the column of body if the marks took no room. It orders
	// commented-out YAML wherever its author put the #.
	depth int
}

// splitLines splits where the parser counts a line, which is at more than LF.
func splitLines(text string) []line {
	lines := make([]line, 0, strings.Count(text, "\n")+1)
	start := len(text) - len(strings.TrimPrefix(text, change.BOM))
	for at, r := range text {
		if at >= start && (r == '\n' || r == '\r' || r == '\u0085' || r == '\u2028' || r == '\u2029') {
			lines = append(lines, readLine(text, span{start, at}))
			start = at + utf8.RuneLen(r)
			if strings.HasPrefix(text[at:], "\r\n") {
				start++
			}
		}
	}
	if start < len(text) {
		lines = append(lines, readLine(text, span{start, len(text)}))
	}
	return lines
}

func readLine(text string, at span) line {
	whole := text[at.start:at.end]
	rest := strings.TrimLeft(whole, " \t")
	l := line{span: at, indent: len(whole) - len(rest)}
	switch {
	case rest == "":
		l.kind = blank
	case rest[0] == '#':
		unmarked := strings.TrimLeft(rest, "#")
		body := strings.TrimLeft(unmarked, " \t")
		l.kind, l.marks = comment, len(rest)-len(unmarked)
		l.body, l.depth = strings.TrimRight(body, " \t"), l.indent+len(unmarked)-len(body)
	}
	return l
}

func (f *File) textOf(n int) string { return f.text[f.lines[n].start:f.lines[n].end] }

// is reports whether line n exists and is of that kind.
func (f *File) is(n int, kind lineKind) bool {
	return n >= 0 && n < len(f.lines) && f.lines[n].kind == kind
}

// A cursor turns the parser's columns, which count characters, into offsets.
// It resumes where it stopped, as a whole file may be one line.
type cursor struct{ line, column, offset int }

var properties = regexp.MustCompile(`^(?:[&!][^\s,\[\]{}]*(?:\s+#.*|\s)*)+`)

// offset returns where a node's own text starts, after any anchor and tag.
func (f *File) offset(node *yaml.Node) int {
	n := min(node.Line, len(f.lines)) - 1
	if f.cursor.line != node.Line || f.cursor.column > node.Column {
		f.cursor = cursor{node.Line, 1, f.lines[n].start}
	}
	for ; f.cursor.column < node.Column && f.cursor.offset < f.lines[n].end; f.cursor.column++ {
		_, size := utf8.DecodeRuneInString(f.text[f.cursor.offset:])
		f.cursor.offset += size
	}
	if rest := f.text[f.cursor.offset:]; strings.HasPrefix(rest, "&") || strings.HasPrefix(rest, "!") {
		return f.cursor.offset + len(properties.FindString(rest))
	}
	return f.cursor.offset
}

// markScalar makes content of the lines in a scalar that look blank or like
// comments. The scalar's key or dash stands at column.
func (f *File) markScalar(node *yaml.Node, column int) {
	switch {
	case node.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0:
		end := quoteEnd(f.text, f.offset(node))
		for n := node.Line; n < len(f.lines) && f.lines[n].start < end; n++ {
			f.lines[n].kind = content
		}
	case node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		f.markBlockScalar(f.offset(node), column)
	}
}

var blockHeader = regexp.MustCompile(`^[|>][+-]?([1-9]?)[+-]?`)

func (f *File) markBlockScalar(at, column int) {
	header := blockHeader.FindStringSubmatch(f.text[at:])
	if header == nil {
		return
	}
	keeps, indent := strings.Contains(header[0], "+"), 0
	if header[1] != "" {
		indent = column + int(header[1][0]-'0')
	}
	first := f.lineAt(at)
	last := first
	for n := first + 1; n < len(f.lines); n++ {
		l := f.lines[n]
		if l.kind == blank {
			if keeps || indent > 0 && l.indent > indent {
				last = n
			}
			continue
		}
		if indent == 0 {
			indent = max(len(f.textOf(n))-len(strings.TrimLeft(f.textOf(n), " ")), column+1)
		}
		if l.indent < indent {
			break
		}
		last = n
	}
	for n := first; n <= last; n++ {
		f.lines[n].kind = content
	}
	f.lines[last].keeps = keeps
}

// quoteEnd returns the offset after the quoted scalar that starts at start.
func quoteEnd(text string, start int) int {
	for at := start + 1; at < len(text); at++ {
		switch {
		case text[start] == '"' && text[at] == '\\', text[start] == '\'' && strings.HasPrefix(text[at:], "''"):
			at++
		case text[at] == text[start]:
			return at + 1
		}
	}
	return len(text)
}

// flowEnd scans the flow collection that starts at start. It returns the offset
// after its last token and the offset after its closing bracket, or -1 for both.
func flowEnd(text string, start int) (lastToken, end int) {
	depth := 0
	lastToken = start + 1
	for at := start; at < len(text); at++ {
		switch c := text[at]; {
		case c == ' ' || c == '\t' || c == '\r' || c == '\n':
			continue
		case c == '#' && at > 0 && strings.IndexByte(" \t\n", text[at-1]) >= 0:
			for at < len(text) && text[at] != '\n' {
				at++
			}
			continue
		case (c == '"' || c == '\'') && strings.IndexByte("[{,:", text[lastToken-1]) >= 0:
			at = quoteEnd(text, at) - 1
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']':
			if depth--; depth == 0 {
				return lastToken, at + 1
			}
		}
		lastToken = at + 1
	}
	return -1, -1
}
