package patterns

import (
	"slices"

	"chartmod/patterns/internal/splice"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/outline"
	"chartmod/rewrite/tmpl"
)

// findGuardedDashes matches an item's dash inside the condition of its first key. Without that key, the others join
// the item before:
//
//	{{- with .matches }}
//	- matches: ...
//	{{- end }}
//	  backendRefs: ...
func findGuardedDashes(pass *rewrite.Pass) []change.Proposal {
	var proposals []change.Proposal
	for _, problem := range pass.Problems() {
		key, dash := problem.Site, lostDash(problem.Site)
		if dash == nil || problem.Stops {
			continue
		}
		edits, optional := leadWith(key, dash), dash.Guards.Expr.Path
		if edits == nil {
			continue
		}
		list := []change.Region{{Path: dash.Parent.Path()}}
		isGone := change.Want{Gone: problem.Kind, Region: change.Region{Path: problem.Field}}
		// Where the first item lacks its dash, the list turns into a map, which no check of a custom resource shows.
		isInAnItem := change.Want{Region: change.Region{Path: dash.Path().Child(key.Key)}}
		claims := []change.Claim{
			{At: key.ID, Want: isGone, Drops: list},
			{At: key.ID, Given: []change.Setting{{Path: optional, Form: change.Empty}}, Want: isInAnItem, Drops: list},
		}
		message := "an item of " + dash.Parent.Key + " loses its dash where " + optional.String() +
			" is not set, so " + key.Key + " joins the item before"
		proposals = append(proposals, suspect(dash, message, change.Candidate{Edits: edits, Claims: claims}))
	}
	return proposals
}

// lostDash returns the dash of the item that a key belongs to, if one condition on a value leaves out only the dash.
func lostDash(key *outline.Site) *outline.Site {
	if key == nil || key.Kind != outline.Key {
		return nil
	}
	for _, above := range slices.Backward(key.Doc.Sites[:slices.Index(key.Doc.Sites, key)]) {
		if above.Kind == outline.Action || above.Column >= key.Column {
			continue
		}
		g := above.Guards
		isGuarded := g != nil && g.Outer == key.Guards && g.Want && g.Expr.Op == outline.Value
		if above.Kind == outline.Item && above.Caller == key.Caller && isGuarded && g.Branch.Kind != tmpl.Range {
			return above
		}
		break
	}
	return nil
}

// leadWith returns the edits that move a key above the condition of a dash, and give it that dash.
func leadWith(key, dash *outline.Site) []change.Edit {
	file, block := dash.File, dash.Guards.Branch.Of
	lines, isWhole := splice.Extent([]*outline.Site{key}, false)
	startsItsBlock := file.NextLine(block.Tag.End) == file.LineStart(dash.Offset)
	if !isWhole || !startsItsBlock || !file.StartsLine(block.Start) || !file.StartsLine(dash.Offset) {
		return nil
	}
	column := lines.Start + len(file.Margin(dash.Offset))
	moved := splice.Edited(file, lines.Span, splice.Replace(file, tmpl.Span{Start: column, End: column + 1}, "-"))
	return []change.Edit{
		splice.Insert(file, file.LineStart(block.Start), moved+"\n"),
		splice.Replace(file, tmpl.Span{Start: dash.Offset, End: dash.Offset + 1}, " "),
		lines.Delete(),
	}
}
