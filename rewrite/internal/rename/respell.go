package rename

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template/parse"

	"chartmod/rewrite/change"
	"chartmod/rewrite/outline"
	"chartmod/rewrite/tmpl"
)

var identifier = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// spell writes the operand that takes some keys of base, which is "" for the dot.
func spell(base string, keys change.Path) string {
	for i, key := range keys {
		switch {
		case identifier.MatchString(key):
			base += "." + key
		case i > 0 && !identifier.MatchString(keys[i-1]):
			base = strings.TrimSuffix(base, ")") + " " + strconv.Quote(key) + ")"
		default:
			base = "(index " + cmp.Or(base, ".") + " " + strconv.Quote(key) + ")"
		}
	}
	return base
}

func (s *survey) edit(span tmpl.Span, text string) change.Edit {
	return change.Edit{File: s.at.File.Name, Start: span.Start, End: span.End, Text: text}
}

// leadsToNew returns the keys from an expression to the new key, if it is a section above that.
func (s *survey) leadsToNew(e *outline.Expr) (change.Path, bool) {
	path, sure := section(e)
	if !sure || !s.New.Within(path) {
		return nil, false
	}
	return s.New[len(path):], true
}

// reach writes a value from whatever the scope has at hand.
func (s *survey) reach(offset int, path change.Path) (string, bool) {
	ref, ok := s.at.Scope.Ref(path, false)
	if !ok {
		s.refuse(offset, "%s is read where nothing leads to %s: the helper is not given the top context", s.Old, s.New)
	}
	return ref.Operand(0), ok
}

// respellChain rewrites a chain up to its field number last, which is the old key.
// It keeps as much as it can of how the author got there.
func (s *survey) respellChain(c chain, last int) []change.Edit {
	span := tmpl.Span{Start: c.Start, End: c.ends[last+1]}
	for i := last; i >= 0; i-- {
		if keys, ok := s.leadsToNew(c.exprs[i]); ok {
			return []change.Edit{s.edit(span, spell(s.at.File.Text[c.Start:c.ends[i]], keys))}
		}
	}
	if text, ok := s.reach(c.Start, s.New); ok {
		return []change.Edit{s.edit(span, text)}
	}
	return nil
}

// respellLookup rewrites the arguments first to last of a call, which lead from the map at base to the old key.
func (s *survey) respellLookup(call outline.Invocation, base, first, last int) []change.Edit {
	isComputed := func(node parse.Node) bool { return node.Type() != parse.NodeString }
	if last >= len(call.Nodes) || slices.ContainsFunc(call.Nodes[first:last+1], isComputed) {
		s.refuse(call.Pos, "%s reads %s by a computed key", call.Func, s.Old)
		return nil
	}
	file := s.at.File
	span := tmpl.Span{Start: file.SpanOf(call.Nodes[first]).Start, End: file.SpanOf(call.Nodes[last]).End}
	keys, near := s.leadsToNew(call.Args[base])
	if near && (len(keys) == 1 || call.Func == "index" || call.Func == "dig") {
		return []change.Edit{s.edit(span, `"`+strings.Join(keys, `" "`)+`"`)}
	}
	if base >= len(call.Nodes) {
		s.refuse(call.Pos, "%s reads %s from a map that is piped to it", call.Func, s.Old)
		return nil
	}
	parent, ok := s.reach(call.Pos, s.New.Parent())
	if !ok {
		return nil
	}
	if call.Func == "dig" && len(s.New) == 1 {
		parent += ".AsMap" // dig takes no other type of map
	}
	return []change.Edit{s.edit(span, strconv.Quote(s.New.Last())), s.edit(file.SpanOf(call.Nodes[base]), parent)}
}

// agreed returns the edits by file, and refuses those on which the callers of a helper disagree.
func (s *survey) agreed() map[string][]change.Edit {
	edits := map[string][]change.Edit{}
	byOffset := func(a, b outline.Place) int { return a.Offset - b.Offset }
	for _, place := range slices.SortedFunc(maps.Keys(s.edits), byOffset) {
		switch needs := s.edits[place]; {
		case len(needs) > 1:
			s.refusals = append(s.refusals, Refusal{
				File:   place.File,
				Offset: place.Offset,
				Reason: "this reads " + s.Old.String() + " at one time, and another value at another",
			})
		case needs[0] != nil:
			edits[place.File] = append(edits[place.File], needs[0]...)
		}
	}
	return edits
}
