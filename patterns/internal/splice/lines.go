package splice

import (
	"slices"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/outline"
	"chartmod/rewrite/tmpl"
)

// Lines are whole lines of a file, without the last line end.
type Lines struct {
	File *tmpl.File
	tmpl.Span
	// Around is the control structure that the lines are, if they are one.
	Around *tmpl.Node
	// Guards are the conditions around the lines.
	Guards *outline.Guard
}

// Extent returns the lines that write some keys of one mapping, and nothing else.
// Where wide is set, they take in the conditions that hold only these keys.
func Extent(keys []*outline.Site, wide bool) (Lines, bool) {
	first := keys[0]
	ours := func(s *outline.Site) bool { return slices.ContainsFunc(keys, s.Under) }
	var peers []*outline.Site // the sites that this call of the file writes
	last := first
	for _, site := range first.Doc.Sites {
		if site.File == first.File && site.Caller == first.Caller {
			if peers = append(peers, site); ours(site) {
				last = site
			}
		}
	}
	holdsOthers := func(span tmpl.Span) bool {
		return slices.ContainsFunc(peers, func(s *outline.Site) bool { return span.Holds(s.Offset) && !ours(s) })
	}
	lines, start := Lines{File: first.File, Guards: first.Guards}, first.Node
	lines.Start = first.Offset
	for outer := start.Parent(); wide && isControl(outer) && !holdsOthers(outer.Span); outer = start.Parent() {
		start, lines.Start, lines.Around = outer, outer.Start, outer
		for lines.Guards != nil && lines.Guards.Branch.Of == outer {
			lines.Guards = lines.Guards.Outer
		}
	}
	end := last.Node
	for end != nil && end.In != start.In {
		end = end.Parent()
	}
	isElsewhere := func(key *outline.Site) bool { return key.File != first.File || key.Caller != first.Caller }
	if end == nil || slices.ContainsFunc(keys, isElsewhere) {
		return Lines{}, false
	}
	if lines.End = end.End; end.Kind == tmpl.Text {
		lines.End = last.Offset
	}
	if end != start {
		lines.Around = nil
	}
	// The last line may go on past its last site, but not into another branch.
	lineEnd := first.File.LineEnd(lines.End)
	if !first.File.StartsLine(lines.Start) || start.In != nil && lineEnd > start.In.Body[len(start.In.Body)-1].End {
		return Lines{}, false
	}
	lines.Span = tmpl.Span{Start: first.File.LineStart(lines.Start), End: lineEnd}
	return lines, !holdsOthers(lines.Span)
}

// isControl reports whether a node that holds others is an if, a with or a range.
func isControl(node *tmpl.Node) bool {
	return node != nil && node.Kind != tmpl.Define && node.Kind != tmpl.Block
}

// Before returns the edit that puts lines before these.
func (l Lines) Before(text string) change.Edit { return Insert(l.File, l.Start, text+"\n") }

// After returns the edit that puts lines after these.
func (l Lines) After(text string) change.Edit { return Insert(l.File, l.End, "\n"+text) }

// Delete returns the edit that removes the lines.
func (l Lines) Delete() change.Edit {
	span := tmpl.Span{Start: l.Start, End: l.File.NextLine(l.End)}
	if span.End == l.End && l.Start > 0 { // the file keeps its lack of a final newline
		span.Start = len(strings.TrimSuffix(l.File.Text[:l.Start-1], "\r"))
	}
	return Replace(l.File, span, "")
}

// WithComments returns the lines with the comments that stand just above them.
func (l Lines) WithComments() Lines {
	for l.Start > len(change.BOM) {
		above := l.File.LineStart(l.Start - 1)
		text := strings.TrimSpace(l.File.Text[above:l.Start])
		isYAMLComment := strings.HasPrefix(text, "#") && !strings.Contains(text, "{{")
		isOneTag := strings.Count(text, "}}") == 1 && strings.HasSuffix(text, "}}")
		isTemplateComment := isOneTag && strings.HasPrefix(strings.TrimLeft(text, "{- "), "/*")
		if !isYAMLComment && !isTemplateComment {
			break
		}
		l.Start = above
	}
	return l
}

// Shift returns the edits that move a key, and all that it holds, to another column.
// What stands level with the key, and is no list, goes below it.
func Shift(key *outline.Site, column int) []change.Edit {
	file := key.File
	edits := []change.Edit{Margin(file, key.Offset, column-key.Shift)}
	if lines, ok := Extent([]*outline.Site{key}, true); ok && lines.Around != nil && len(lines.Around.Branches) == 1 {
		// The key's own condition moves too, where that is level with it.
		for _, tag := range []tmpl.Tag{lines.Around.Tag, lines.Around.Close} {
			if file.StartsLine(tag.Start) && len(file.Margin(tag.Start)) == key.Column-key.Shift {
				edits = append(edits, Margin(file, tag.Start, column-key.Shift))
			}
		}
	}
	step := 0
	for site := range key.Below() {
		if site == key || site.Caller != key.Caller {
			continue
		}
		if site.Parent == key && step == 0 && site.Column != column+2 {
			step = column + 2 - site.Column
		}
		switch p := site.Print; {
		case step == 0:
		case p != nil && p.Indent != nil:
			edits = append(edits, Width(site, max(p.Indent.Width+step, 0)))
			if p.Breaks() && file.StartsLine(site.Offset) && len(file.Margin(site.Offset)) > 0 {
				edits = append(edits, Margin(file, site.Offset, len(file.Margin(site.Offset))+column-key.Column))
			}
		case file.StartsLine(site.Offset):
			edits = append(edits, Margin(file, site.Offset, len(file.Margin(site.Offset))+step))
		}
	}
	return edits
}

// Otherwise returns the edits that write a key wherever the conditions inside outer leave out all of some keys.
// A condition without an `else` gets `else if condition` and key. A branch that has none of the keys gets block.
// Where condition is "", so does a new `else`.
func Otherwise(keys []*outline.Site, outer *outline.Guard, condition, key, block string) []change.Edit {
	var edits []change.Edit
	var seen []*tmpl.Node
	for _, site := range keys {
		for _, g := range site.Guards.Beyond(outer) {
			node, file := g.Branch.Of, g.File
			if node.Kind == tmpl.Range || slices.Contains(seen, node) {
				continue
			}
			seen = append(seen, node)
			for _, branch := range node.Branches {
				if !slices.ContainsFunc(keys, func(key *outline.Site) bool { return runsIn(key, file, branch) }) {
					edits = append(edits, Insert(file, file.LineEnd(branch.Tag.End), "\n"+block))
				}
			}
			margin, end := file.Margin(node.Close.Start), file.LineStart(node.Close.Start)
			switch {
			case node.Branches[len(node.Branches)-1].Kind == tmpl.Else:
			case node.Kind == tmpl.If && condition != "":
				edits = append(edits, Insert(file, end, margin+"{{- else if "+condition+" }}\n"+key+"\n"))
			default:
				// The `else` is an edit of its own, which the candidates for other keys in the condition can share.
				edits = append(edits, Insert(file, end, margin+"{{- else }}\n"), Insert(file, end, block+"\n"))
			}
		}
	}
	return edits
}

// runsIn reports whether a site, or an action that includes it, is written in a branch.
func runsIn(site *outline.Site, file *tmpl.File, branch *tmpl.Branch) bool {
	for ; site != nil; site = site.Caller {
		for node := site.Node; node != nil && site.File == file; node = node.Parent() {
			if node.In == branch {
				return true
			}
		}
	}
	return false
}
