// Package relevel proposes other depths, and other places, for lines that a render has shown to be misplaced.
package relevel

import (
	"slices"
	"strings"

	"chartmod/patterns/internal/splice"
	"chartmod/rewrite/change"
	"chartmod/rewrite/outline"
	"chartmod/rewrite/tmpl"
)

// A block is sites that move together. The first starts a line.
type block []*outline.Site

// blocks returns the ways in which lines may have gone astray with a site: it alone, with all that is deeper,
// and with its siblings too.
func blocks(site *outline.Site) []block {
	all := []block{following(site, false), {site}, following(site, true)}
	if site.Kind == outline.Action {
		return all[1:2]
	}
	return slices.CompactFunc(slices.DeleteFunc(all, func(b block) bool { return len(b) == 0 }), func(a, b block) bool {
		return len(a) == len(b)
	})
}

// following returns a site and the deeper ones after it in its branch, and those that are level with it if asked.
func following(site *outline.Site, level bool) block {
	b := block{site}
	for _, next := range site.Doc.Sites {
		if next.ID <= site.ID || next.Caller != site.Caller {
			continue
		}
		isOnItsLine := next.File.LineStart(next.Offset) == next.File.LineStart(b[len(b)-1].Offset)
		isLevelList := site.Opens() && site.Kind == outline.Key && next.Kind == outline.Item
		isIn := next.Column > site.Column || next.Column == site.Column && (level || isLevelList)
		if !isOnItsLine && (!isIn || !next.Guards.Within(site.Guards)) {
			break
		}
		b = append(b, next)
	}
	return b
}

// heads returns the keys of the block that are level with its first.
func (b block) heads() []*outline.Site {
	return slices.DeleteFunc(slices.Clone(b), func(s *outline.Site) bool {
		return s.Kind != outline.Key || s.Column != b[0].Column
	})
}

// lines returns the lines of the block, with the conditions that hold nothing else.
func (b block) lines() tmpl.Span {
	file, last := b[0].File, b[len(b)-1]
	span := tmpl.Span{Start: b[0].Offset, End: last.Offset}
	holdsOthers := func(node *tmpl.Node) bool {
		return slices.ContainsFunc(b[0].Doc.Sites, func(s *outline.Site) bool {
			return s.File == file && s.Caller == b[0].Caller && node.Holds(s.Offset) && !slices.Contains(b, s)
		})
	}
	for _, site := range []*outline.Site{b[0], last} {
		for node := site.Node.Parent(); node != nil && node.Kind != tmpl.Define; node = node.Parent() {
			isLevel := len(file.Margin(node.Start)) >= b[0].Column-b[0].Shift
			if !holdsOthers(node) && (isLevel || node.Start > b[0].Offset) {
				span = tmpl.Span{Start: min(span.Start, node.Start), End: max(span.End, node.End)}
			}
		}
	}
	return tmpl.Span{Start: file.LineStart(span.Start), End: file.LineEnd(span.End)}
}

// shift returns the edits that move the lines of a span, and the widths of the block's actions, by some columns.
func (b block) shift(span tmpl.Span, step int) (edits []change.Edit) {
	file := b[0].File
	fixed := map[int]bool{} // the lines whose margin is printed before that of indent
	for _, site := range b {
		if p := site.Print; p != nil && p.Indent != nil {
			edits = append(edits, splice.Width(site, max(p.Indent.Width+step, 0)))
			fixed[file.LineStart(site.Offset)] = !p.Breaks() && file.StartsLine(site.Offset)
		}
	}
	for start := span.Start; start < span.End; start = file.NextLine(start) {
		margin, text := file.Margin(start), strings.TrimSpace(file.Text[start:file.LineEnd(start)])
		isFlushTag := margin == "" && strings.HasPrefix(text, "{{")
		if text != "" && !isFlushTag && !fixed[start] {
			edits = append(edits, splice.Margin(file, start, max(len(margin)+step, 0)))
		}
	}
	return edits
}
