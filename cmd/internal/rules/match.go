package rules

import (
	"slices"
	"strings"

	"chartmod/rewrite/tmpl"
)

// A manner says how closely a term must follow a pattern.
type manner bool

const (
	strict manner = false
	// loose also takes what a rule's author has probably meant: see nearMisses.
	loose manner = true
)

// A match is one place that fits a pattern.
type match struct {
	terms    []*term // an expression, or some items of a body in a row
	bindings []binding
}

// A binding pairs a term of the pattern with what was found for it.
type binding struct{ pattern, found *term }

func (m *match) span() tmpl.Span {
	return tmpl.Span{Start: m.terms[0].Start, End: m.terms[len(m.terms)-1].End}
}

// held returns what a hole holds, or nil.
func (m *match) held(name string) *term {
	for _, b := range m.bindings {
		if (b.pattern.kind == hole || b.pattern.kind == bodyHole) && b.pattern.text == name {
			return b.found
		}
	}
	return nil
}

// search returns the matches of an expression or a body in a term. One that holds another comes after it.
func search(pattern, in *term, how manner) (matches []*match) {
	for t := range in.all() {
		if pattern.kind != body {
			isWritten := t.isExpression() && t.Start < t.End
			if m := (matcher{manner: how}); isWritten && m.term(pattern, t) {
				matches = append(matches, &match{[]*term{t}, m.bindings})
			}
			continue
		}
		for i := 0; t.kind == body && i < len(t.kids); i++ {
			m := matcher{manner: how}
			if count, ok := m.row(pattern.kids, t.kids[i:], false); ok && count > 0 {
				matches = append(matches, &match{t.kids[i : i+count], m.bindings})
			}
		}
	}
	return matches
}

type matcher struct {
	match
	manner manner
}

func (m *matcher) term(pattern, t *term) bool {
	if !m.fits(pattern, t) {
		return false
	}
	m.bindings = append(m.bindings, binding{pattern, t})
	return true
}

func (m *matcher) fits(pattern, t *term) bool {
	switch {
	case pattern.kind == hole:
		startsChain := pattern.role == owner && !pattern.isGrouped() && m.manner == strict
		return t.isExpression() && (!startsChain || t.kind == root || t.kind == hole) && m.agrees(pattern, t)
	case pattern.kind != t.kind:
		return false
	case pattern.kind == body && len(pattern.kids) == 1 && pattern.kids[0].kind == bodyHole:
		return m.fill(pattern.kids[0], t)
	case pattern.kind == body:
		_, ok := m.row(pattern.kids, t.kids, true)
		return ok
	case pattern.kind == field && m.manner == strict && pattern.kids[0].isGrouped() != t.kids[0].isGrouped():
		return false // (.a).b bears a missing .a, and .a.b does not.
	}
	isSameCall := m.manner == loose && t.text == template && (pattern.text == include || pattern.kind == action)
	return (pattern.text == t.text || isSameCall) && slices.EqualFunc(pattern.kids, t.kids, m.term)
}

// agrees reports whether a hole is still empty, or holds the same already.
func (m *matcher) agrees(pattern, t *term) bool {
	held := m.held(pattern.text)
	return held == nil || equal(held, t)
}

func equal(a, b *term) bool {
	isAsSafe := a.kind != field || b.kind != field || a.kids[0].isGrouped() == b.kids[0].isGrouped()
	return a.kind == b.kind && a.text == b.text && isAsSafe && slices.EqualFunc(a.kids, b.kids, equal)
}

func (m *matcher) fill(pattern, content *term) bool {
	if !m.agrees(pattern, content) {
		return false
	}
	m.bindings = append(m.bindings, binding{pattern, content})
	return true
}

// row matches the items of a body from its start on, and returns how many it took.
func (m *matcher) row(patterns, items []*term, toTheEnd bool) (count int, ok bool) {
	for ; len(patterns) > 0 && patterns[0].kind != bodyHole; patterns, count = patterns[1:], count+1 {
		if count == len(items) {
			return 0, false
		}
		// Text that a rule writes may be glued to the text around it.
		isAtEdge := !toTheEnd && (count == 0 || len(patterns) == 1)
		pattern, item := patterns[0], items[count]
		isGlued := isAtEdge && pattern.kind == word && item.kind == word && strings.Contains(item.text, pattern.text)
		if !isGlued && !m.term(pattern, item) {
			return 0, false
		}
	}
	if len(patterns) == 0 {
		return count, !toTheEnd || count == len(items)
	}
	// Only in a REPLACE does a body's hole have neighbours. It takes as few items as it can.
	known := len(m.bindings)
	for end := count; end <= len(items); end++ {
		if m.fill(patterns[0], &term{kind: body, kids: items[count:end]}) {
			if rest, ok := m.row(patterns[1:], items[end:], toTheEnd); ok {
				return end + rest, true
			}
		}
		m.bindings = m.bindings[:known]
	}
	return 0, false
}
