package render

import (
	"slices"
	"strconv"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/footprint"
	"chartmod/rewrite/internal/memo"
	"chartmod/rewrite/tmpl"
)

// A body is one definition of a helper, or a template that others include by its file name.
type body struct {
	*footprint.Body        // nil where it does not parse
	text            string // as a session runs it
	renamed         string // the same under the name that its wrapper calls
	size            int    // about how many commands it has
}

// bodies has a low limit, as a tree is many times larger than its text, and each collection has to walk it.
var bodies = memo.Memo[*body]{Limit: 256 << 10}

// bodyOf returns the body of a definition, from its `define` tag to its `end`.
func bodyOf(name, definition string) *body {
	return bodies.Of(definition, func() *body {
		b := &body{text: withTplHelper(definition)}
		file, err := tmpl.Parse(name, b.text)
		if err != nil {
			return b // The engine reports it.
		}
		b.Body = footprint.NewBody(file.Defines[0])
		b.size = strings.Count(definition, "{{") + strings.Count(definition, "|") + strings.Count(definition, "(")
		var edits []change.Edit
		for _, gap := range b.Gaps {
			at := gap.Tag.Inner.End
			edits = append(edits, change.Edit{Start: at, End: at, Text: " }}{{ " + gapFunc})
		}
		b.text, _ = change.Apply(b.text, edits) // Each has a tag of its own.
		start := strings.IndexAny(b.text, "\"`")
		quoted, _ := strconv.QuotedPrefix(b.text[start:]) // The parser has accepted it.
		b.renamed = b.text[:start] + strconv.Quote(name+bodySuffix) + b.text[start+len(quoted):]
		return b
	})
}

// A helper is all definitions of one name in a session.
type helper struct {
	name, wrapper string
	bodies        []*body

	isAnalysed bool
	id         string               // the same for the same text, with that of the helpers that it calls
	footprint  *footprint.Footprint // nil where it has none: it calls itself, or a helper that is not there
	size       int                  // with that of the helpers that it calls, up to minSize
}

// minSize is the size from which it takes longer to run a helper than to recall its result.
const minSize = 6

// isWrapped reports whether the helper's results are remembered. Its argument must be a map, as a struct
// has fewer methods once it has gone through the wrapper.
func (h *helper) isWrapped() bool {
	return h.footprint != nil && h.footprint.IsOfAMap() && h.size >= minSize
}

// A library is the helpers of a session, by name.
type library map[string]*helper

var footprints memo.Memo[*footprint.Footprint]

// footprintOf returns that of a helper, or nil.
func (l library) footprintOf(name string) *footprint.Footprint {
	if name == tplHelperName {
		return &footprint.Footprint{}
	}
	h := l[name]
	if h == nil {
		return nil
	}
	if !h.isAnalysed {
		h.isAnalysed = true // It is set first, so one that calls itself meets a callee without a footprint.
		l.analyse(h)
	}
	return h.footprint
}

// analyse gives a helper its footprint, if it parses and each helper that it calls has one.
func (l library) analyse(h *helper) {
	var read []*footprint.Body
	var called []string
	for _, b := range h.bodies {
		if b.Body == nil {
			return
		}
		read, called = append(read, b.Body), append(called, b.Callees...)
	}
	if slices.ContainsFunc(called, func(name string) bool { return l.footprintOf(name) == nil }) {
		return
	}
	h.id, h.size = l.measure(h.bodies, called)
	h.footprint = footprints.Of(h.id, func() *footprint.Footprint { return footprint.Of(read, l.footprintOf) })
}

// measure returns the id and the size of a helper that has some bodies and calls some others.
func (l library) measure(bodies []*body, called []string) (id string, size int) {
	var texts []string
	for _, b := range bodies {
		texts, size = append(texts, b.text), size+b.size
	}
	for _, name := range called {
		if callee := l[name]; callee != nil {
			texts, size = append(texts, callee.id), size+callee.size
		}
	}
	return Digest(texts), min(size, minSize)
}
