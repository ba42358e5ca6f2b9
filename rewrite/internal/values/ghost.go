package values

import (
	"strings"

	"chartmod/rewrite/change"
)

// A ghost is a key that is commented out.
type ghost struct {
	line     int
	children map[string]*ghost
}

func (g *ghost) adopt(name string, child *ghost) {
	if g.children == nil {
		g.children = map[string]*ghost{}
	}
	if g.children[name] == nil {
		g.children[name] = child
	}
}

// A ghostReader gathers the commented-out keys of a file, line by line.
type ghostReader struct {
	sections map[*entry]*ghost
	open     []frame
}

// A frame is a commented-out line that deeper ones belong to. It has no
// ghost where they are not keys of a map: in a list item or a block string.
type frame struct {
	depth int
	ghost *ghost
}

// findGhosts returns, for each section, a ghost that holds its commented-out keys.
func (f *File) findGhosts() map[*entry]*ghost {
	r := ghostReader{sections: map[*entry]*ghost{}}
	var previous *entry // the last key before the line
	roots, entries := f.roots, f.entries
	exampleEnd := 0
	for n, l := range f.lines {
		for len(roots) > 0 && roots[0].line <= n {
			previous, roots = roots[0], roots[1:]
		}
		for len(entries) > 0 && entries[0].line <= n {
			previous, entries = entries[0], entries[1:]
		}
		switch {
		case l.kind == content:
			r.open = r.open[:0]
		case l.kind != comment || n < exampleEnd:
		case l.isLeadIn() && len(r.open) == 0 && f.heads(f.runEnd(n)):
			exampleEnd = f.runEnd(n) // what follows illustrates the next key, whatever it is called
		default:
			r.read(n, l, previous)
		}
	}
	return r.sections
}

// read notes comment n, which follows a key, if it is a commented-out key or item.
func (r *ghostReader) read(n int, l line, previous *entry) {
	name, isKey := l.commentedKey()
	if !isKey && !l.isItem() {
		return
	}
	for len(r.open) > 0 && r.open[len(r.open)-1].depth >= l.depth {
		r.open = r.open[:len(r.open)-1]
	}
	found := &ghost{line: n}
	if isKey {
		if parent := r.parentOf(l, previous); parent != nil {
			parent.adopt(name, found)
		}
	}
	if _, value, _ := l.key(); !isKey || value != "" && !strings.HasPrefix(value, "{}") {
		found = nil
	}
	r.open = append(r.open, frame{l.depth, found})
}

// parentOf returns the ghost that holds a commented-out key, or nil.
func (r *ghostReader) parentOf(l line, previous *entry) *ghost {
	if len(r.open) > 0 {
		return r.open[len(r.open)-1].ghost
	}
	section := sectionOf(previous, l)
	if section != nil && r.sections[section] == nil {
		r.sections[section] = &ghost{}
	}
	return r.sections[section]
}

// sectionOf returns the section that a commented-out key would be in, given the key before it.
func sectionOf(previous *entry, l line) *entry {
	for e := previous; e != nil; e = e.parent {
		if e.key != nil && !l.isUnder(e.column) {
			continue
		}
		if !e.isOpen() || len(e.children) > 0 && l.indent > e.children[0].column {
			return nil
		}
		return e
	}
	return nil
}

// ghostAt returns the commented-out key at some steps below a section, or nil.
func (f *File) ghostAt(section *entry, steps change.Path) *ghost {
	g := f.ghosts()[section]
	for _, step := range steps {
		if g == nil {
			return nil
		}
		g = g.children[step]
	}
	return g
}

// extent returns the lines of the commented-out key or list that starts at line n.
func (f *File) extent(n int) block {
	first := f.lines[n]
	_, value, _ := first.key()
	found := block{n, n + 1}
	for n++; f.is(n, comment); n++ {
		l := f.lines[n]
		closes := l.body != "" && strings.ContainsAny(l.body[:1], "]}")
		switch {
		case l.body == "" || l.marks != first.marks:
		case l.depth > first.depth, l.depth == first.depth && (closes || l.isItem() && value == ""):
			found.to = n + 1
		case l.body[0] != '#':
			return found
		}
	}
	return found
}

// ghostHead returns the prose directly above a commented-out key.
func (f *File) ghostHead(g *ghost) block {
	from := g.line
	for ; f.is(from-1, comment); from-- {
		l := f.lines[from-1]
		if _, isKey := l.commentedKey(); isKey || l.isItem() {
			break
		}
	}
	return block{from, g.line}
}
