// Package twice proposes to print a key once that a mapping has twice.
package twice

import (
	"slices"
	"strconv"

	"chartmod/patterns/internal/splice"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/outline"
	"chartmod/rewrite/tmpl"
)

// Candidates returns the ways to mend a key that is there twice. Two keys that say different things are left alone,
// as the first may be the one that was meant.
func Candidates(pass *rewrite.Pass, problem rewrite.Problem) (candidates []change.Candidate) {
	first, last := problem.Other, problem.Site
	isOfTwoObjects := len(problem.Field) == 1 && first != nil && first.Place() != last.Place()
	if first == nil || isOfTwoObjects {
		return nil
	}
	region := change.Region{Path: problem.Field}
	if last.Kind == outline.Action {
		region.Path = region.Path.Parent()
	} else if last.KeyEnd > 0 && first.Place() != last.Place() { // Other mappings may have the same fault.
		region = change.Region{Path: change.Path{last.Key}, Beside: true}
	}
	claim := change.Claim{At: last.ID, Want: change.Want{Region: region, Gone: change.DuplicateKey}}
	if first.Place() == last.Place() {
		return hoist(last, claim)
	}
	add := func(edits ...change.Edit) {
		candidates = append(candidates, change.Candidate{Edits: edits, Claims: []change.Claim{claim}})
	}
	remove := func(site *outline.Site) {
		if lines, isWhole := splice.Extent([]*outline.Site{site}, true); isWhole && site.Caller == nil {
			add(lines.Delete())
		}
	}
	switch call := first.Caller; {
	case sayTheSame(pass, first, last):
		remove(last)
		remove(first)
		candidates = append(candidates, fromAHelper(pass, first, last)...)
	case isOfAHelper(last) && call == nil && first.Kind == outline.Key && !first.Opens() && !hasNoChildren(first):
		remove(first)
	case call != nil && last.Caller == nil && last.Kind == outline.Key && call.Print.Only("include", "nindent"):
		remove(last)
		if pipe := call.Node.Tag.Pipe; pipe != nil && len(pipe.Cmds) == 2 {
			span := call.File.SpanOf(pipe.Cmds[0])
			omitted := "omit (" + call.File.Source(span) + " | fromYaml) " + strconv.Quote(last.Key) + " | toYaml"
			add(splice.Replace(call.File, span, omitted))
		}
	case call != nil || first.Kind == outline.Action:
		remove(last) // This is proved only where both print the same.
	}
	return candidates
}

// fromAHelper removes a line of a helper that a helper which it includes prints too, for all its callers at once.
func fromAHelper(pass *rewrite.Pass, first, last *outline.Site) []change.Candidate {
	includes := func(outer, inner *outline.Site) bool {
		return outer.Caller != nil && inner.Caller != nil && inner.Caller.Caller == outer.Caller
	}
	outer := first
	if includes(last, first) {
		outer = last
	}
	lines, isWhole := splice.Extent([]*outline.Site{outer}, true)
	if !isWhole || outer == first && !includes(first, last) {
		return nil
	}
	candidate := change.Candidate{Edits: []change.Edit{lines.Delete()}}
	for _, site := range pass.SitesAt(outer.Place()) {
		want := change.Want{Region: change.Region{Path: site.Path()}, Gone: change.DuplicateKey}
		candidate.Claims = append(candidate.Claims, change.Claim{At: site.ID, Want: want})
	}
	return []change.Candidate{candidate}
}

func isOfAHelper(site *outline.Site) bool {
	return site.Caller != nil || site.Print != nil && site.Print.Helper != nil && site.Print.Value == nil
}

func hasNoChildren(key *outline.Site) bool { return len(key.Children) == 0 }

// sayTheSame reports whether two sites have the same lines, or print the same values.
func sayTheSame(pass *rewrite.Pass, a, b *outline.Site) bool {
	say := func(top *outline.Site) (words []string) {
		for site := range top.Below() {
			words = append(words, site.Key+site.Text())
			if site.Print != nil {
				words = append(words, site.Print.Path().String())
			}
		}
		return words
	}
	if a.Kind != outline.Key || b.Kind != outline.Key {
		return a.Print != nil && b.Print != nil && a.Print.Value != nil && a.Print.Path().Equal(b.Print.Path())
	}
	return slices.Equal(say(a), say(b)) && slices.EqualFunc(pass.Inputs(a), pass.Inputs(b), change.Path.Equal)
}

// hoist takes a key out of the loop that prints it for each item, so that one list holds all of them.
func hoist(key *outline.Site, claim change.Claim) []change.Candidate {
	loop, file := key.Node.Parent(), key.File
	lines, isWhole := splice.Extent([]*outline.Site{key}, true)
	isTheLoop := isWhole && loop != nil && loop.Kind == tmpl.Range && lines.Start <= loop.Start
	if key.Kind != outline.Key || !key.Opens() || !isTheLoop || !file.StartsLine(loop.Start) {
		return nil
	}
	line := tmpl.Span{Start: file.LineStart(key.Offset), End: file.LineEnd(key.Offset)}
	text, margin := file.Source(line), file.Margin(loop.Start)
	edits := []change.Edit{splice.Lines{File: file, Span: line}.Delete()}
	list, _ := splice.Condition([]*outline.Guard{key.Guards})
	if outer := key.Guards.Outer; outer == nil || !outer.Want || !sameValue(outer.Expr, key.Guards.Expr) {
		text = margin + "{{- if " + list + " }}\n" + text
		edits = append(edits, splice.Insert(file, file.LineEnd(loop.End), "\n"+margin+"{{- end }}"))
	}
	edits = append(edits, splice.Insert(file, file.LineStart(loop.Start), text+"\n"))
	claim.Drops = []change.Region{claim.Want.Region}
	return []change.Candidate{{Edits: edits, Claims: []change.Claim{claim}}}
}

func sameValue(a, b *outline.Expr) bool {
	return a != nil && b != nil && a.Op == outline.Value && b.Op == outline.Value && a.Path.Equal(b.Path)
}
