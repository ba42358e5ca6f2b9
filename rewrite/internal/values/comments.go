package values

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// A block is the lines [from, to).
type block struct{ from, to int }

var (
	keyLine = regexp.MustCompile(`^([\w./-]+|"[^"]+"|'[^']+') ?:(?:\s+(.*))?$`)
	// leadIn matches a line that announces an example on the next.
	leadIn = regexp.MustCompile(`(?i)^(?:e\.?g\.?|ex\.?|(?:for |an? )?examples?|sample|usage)\W*$|` +
		`\b(?:e\.g\.?|examples?|for instance|like (?:this|so))(?: \w+){0,3}:$|\be\.g\.?,?$`)
	// label matches the words that start prose with a colon.
	label = regexp.MustCompile(`(?i)^(?:refs?|references?|see|notes?|nb|todo|fixme|warning|important|caution|hint|tip|` +
		`docs?|documentation|info|link|defaults?|deprecated|e\.?g\.?|i\.e\.?|ex|examples?|usage|options|format|` +
		`optional|required)$`)
)

// key returns the name and value of a comment that reads as `name: value`.
func (l line) key() (name, value string, ok bool) {
	if l.kind != comment || !strings.Contains(l.body, ":") {
		return "", "", false
	}
	match := keyLine.FindStringSubmatch(l.body)
	if match == nil {
		return "", "", false
	}
	if strings.HasPrefix(match[2], "#") {
		match[2] = ""
	}
	return strings.Trim(match[1], `"'`), match[2], true
}

// commentedKey returns the name of a comment that is a key, and not prose with a colon.
func (l line) commentedKey() (string, bool) {
	name, value, isKey := l.key()
	cited := label.MatchString(name) && (strings.Contains(value, "://") || value != "" && name != strings.ToLower(name))
	return name, isKey && !cited && !readsAsProse(value) && !l.isLeadIn()
}

func (l line) isItem() bool { return l.body == "-" || strings.HasPrefix(l.body, "- ") }

func (l line) isLeadIn() bool {
	const longest = 60 // of the words that leadIn matches
	short := len(l.body) <= len("for examples:")
	// Most comments are ruled out by their end, which is much faster than the regular expression.
	mayMatch := short || strings.ContainsAny(l.body[len(l.body)-1:], ":,g") || strings.HasSuffix(l.body, "g.")
	return mayMatch && leadIn.MatchString(l.body[max(len(l.body)-longest, 0):])
}

// isUnder reports whether a comment is indented as a part of the key at column.
func (l line) isUnder(column int) bool { return l.indent > column || l.depth >= column+2 }

// runEnd returns the first line from n on that is no comment.
func (f *File) runEnd(n int) int {
	for f.is(n, comment) {
		n++
	}
	return n
}

// heads reports whether the comments that end before line n stand directly on a key.
func (f *File) heads(n int) bool {
	return f.is(n, content) && !strings.HasPrefix(f.textOf(n), "---") && !strings.HasPrefix(f.textOf(n), "...")
}

// continues reports whether comment n reads as more of e, not as the start of what follows e.
func (f *File) continues(e *entry, n int) bool {
	l := f.lines[n]
	name, value, isKey := l.key()
	return l.isUnder(e.column) || l.depth >= e.column && (l.isItem() || isKey && name == e.name && !readsAsProse(value))
}

// tail returns the comments below an entry that belong to it, such as a
// commented-out example. With toEnd, those of its whole section are taken too.
func (f *File) tail(e *entry, toEnd bool) block {
	tail := block{e.last + 1, e.last + 1}
	for n := tail.from; n < e.limit; {
		if !f.is(n, comment) {
			n++
			continue
		}
		end := min(f.runEnd(n), e.limit)
		shared := f.heads(end)
		whole := !shared && (n == tail.from || toEnd || f.continues(e, n) || f.lines[n].isLeadIn())
		for ; n < end; n++ {
			l := f.lines[n]
			var own bool
			switch {
			case strings.HasPrefix(l.body, "@section") && !strings.HasPrefix(l.body, "@section --"):
			case whole:
				own = l.depth >= e.column || l.body == "" && n == tail.to
			case shared && l.indent > f.lines[end].indent && l.indent >= e.column:
				own = n == tail.to || toEnd || f.continues(e, n)
			default:
				own = f.continues(e, n)
			}
			if !own {
				return tail
			}
			tail.to = n + 1
		}
	}
	return tail
}

// head returns the comments directly above an entry, less those that end the entry before it.
func (f *File) head(e *entry) block {
	if e.key == nil || f.lines[e.line].indent != e.column {
		return block{e.line, e.line}
	}
	from := e.line
	for f.is(from-1, comment) {
		from--
	}
	if f.is(from-1, content) {
		for from < e.line && (f.lines[from].isUnder(e.column) || f.lines[from].isItem()) {
			from++
		}
	}
	return block{from, e.line}
}

// ownHead is head less any commented-out neighbour, and that neighbour's description.
func (f *File) ownHead(e *entry) block {
	head := f.head(e)
	for n := head.from; n < head.to && !f.lines[n].isLeadIn(); n++ {
		if name, ok := f.lines[n].commentedKey(); ok {
			if n = f.extent(n).to - 1; name != e.name && n+1 < head.to && f.lines[n+1].isSentence() {
				head.from = n + 1
			}
		}
	}
	return head
}

// beside returns the comment at the end of an entry's first line, with its #.
func (f *File) beside(e *entry) string {
	if e.key == nil {
		return ""
	}
	text := strings.TrimSpace(cmp.Or(e.key.LineComment, e.value.LineComment))
	if !strings.HasSuffix(strings.TrimRight(f.textOf(e.line), " \t"), text) {
		return ""
	}
	return text
}

// bodies returns the comments of some blocks without their marks.
func (f *File) bodies(blocks ...block) []string {
	var bodies []string
	for _, b := range blocks {
		for _, l := range f.lines[b.from:b.to] {
			if l.kind == comment && l.body != "" {
				bodies = append(bodies, l.body)
			}
		}
	}
	return bodies
}

// below returns the comments under a key that has no keys of its own to claim them.
func (f *File) below(e *entry) block {
	if len(e.children) > 0 || e.inFlow || e.key == nil {
		return block{}
	}
	return f.tail(e, false)
}

var fileHeader = regexp.MustCompile(`^(?:@section [^-]|(?i:default values for|this is a yaml-formatted|` +
	`declare (?:name/value pairs|variables) to be|yaml-language-server:|copyright|spdx-))`)

// own returns the lines of an entry with its comments, less those that head the file or a part of it.
func (f *File) own(e *entry) block {
	if e.inFlow {
		return block{e.line, e.line}
	}
	own := block{f.ownHead(e).from, f.tail(e, false).to}
	for n := own.from; n < e.line; n++ {
		if l := f.lines[n]; fileHeader.MatchString(l.body) || n == own.from && l.body == "" {
			own.from = n + 1
		}
	}
	// Below a key that holds no example, a commented-out key is a neighbour.
	end := e.last + 1
	for end < own.to && (!f.is(end, comment) || f.continues(e, end)) {
		end++
	}
	isNeighbour := func(l line) bool { _, isKey := l.commentedKey(); return isKey }
	hasValue := e.value.Kind == yaml.ScalarNode && !isNull(e.value) || len(e.value.Content) > 0
	if hasValue && slices.ContainsFunc(f.lines[end:own.to], isNeighbour) {
		for own.to = end; f.is(own.to-1, blank); {
			own.to--
		}
	}
	return own
}
