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

// findGhosts returns, for each section, a ghost that holds its commented-out keys.
func (f *File) findGhosts() map[*entry]*ghost {
	sections := map[*entry]*ghost{}
	// A frame is a commented-out line that deeper ones belong to. It has no
	// ghost where they are not keys of a map: in a list item or a block string.
	type frame struct {
		depth int
		ghost *ghost
	}
	var open []frame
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
		if l.kind == content {
			open = open[:0]
		}
		if l.kind != comment || n < exampleEnd {
			continue
		}
		if l.isLeadIn() && len(open) == 0 {
			// What follows illustrates the next key, whatever it is called.
			if end := f.runEnd(n); f.heads(end) {
				exampleEnd = end
				continue
			}
		}
		name, isKey := l.commentedKey()
		if !isKey && !l.isItem() {
			continue
		}
		for len(open) > 0 && open[len(open)-1].depth >= l.depth {
			open = open[:len(open)-1]
		}
		found := &ghost{line: n}
		switch {
		case !isKey:
		case len(open) > 0:
			if parent := open[len(open)-1].ghost; parent != nil {
				parent.adopt(name, found)
			}
		default:
			if section := sectionOf(previous, l); section != nil {
				if sections[section] == nil {
					sections[section] = &ghost{}
				}
				sections[section].adopt(name, found)
			}
		}
		if _, value, _ := l.key(); !isKey || value != "" && !strings.HasPrefix(value, "{}") {
			found = nil
		}
		open = append(open, frame{l.depth, found})
	}
	return sections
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
