package relevel

import (
	"slices"

	"chartmod/patterns/internal/splice"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/outline"
	"chartmod/rewrite/tmpl"
)

// relocations returns the candidate that takes a key to the one mapping around it that has such a field, alone or
// under the name of the key's parent: a container's `securityContext.fsGroup` is the pod's.
func relocations(problem rewrite.Problem) []change.Candidate {
	key := problem.Site
	lines, isWhole := splice.Extent([]*outline.Site{key}, true)
	if key.Kind != outline.Key || !isWhole {
		return nil
	}
	var candidates []change.Candidate
	for way := key.Parent; way.Kind != outline.Root; way = way.Parent {
		home := way.Parent
		for _, path := range []change.Path{{key.Key}, {key.Parent.Key, key.Key}} {
			hasField := len(path) == 1 && home.Type().Has(key.Key) || len(path) == 2 && home.Type().Field(path[0]).Has(key.Key)
			if hasField && len(home.Keys(path[0])) == 0 && way.Kind == outline.Key {
				candidates = append(candidates, relocate(problem, lines, way, path)...)
			}
		}
	}
	if len(candidates) > 1 {
		return nil
	}
	return candidates
}

// relocate writes the lines of a key before another, under a path.
func relocate(problem rewrite.Problem, lines splice.Lines, before *outline.Site, path change.Path) []change.Candidate {
	key, file := problem.Site, lines.File
	isIf := func(g *outline.Guard) bool { return g.Branch.Kind == tmpl.If }
	guards := lines.Guards.Beyond(before.Guards)
	condition, isConditional := splice.Condition(guards)
	sharesScope := !slices.ContainsFunc(guards, func(g *outline.Guard) bool { return !isIf(g) })
	isNear := before.File == file && before.Caller == key.Caller && file.StartsLine(before.Offset)
	if !isNear || !sharesScope || len(path) > 1 && lines.Around != nil {
		return nil
	}
	margin := file.Margin(before.Offset)
	step := before.Column + 2*(len(path)-1) - key.Column
	edits := following(key, false).shift(lines.Span, step)
	for i, edit := range edits { // The key's own condition is written level with it.
		if a := lines.Around; a != nil && (edit.End == a.Start || edit.End == a.Close.Start) {
			edits[i].Text = margin
		}
	}
	text := splice.Edited(file, lines.Span, edits...)
	if len(path) > 1 {
		text = margin + path[0] + ":\n" + text
	}
	if isConditional {
		text = splice.Guarded(margin, condition, text)
	}
	to := change.Region{Path: append(before.Parent.Path(), path...)}
	return []change.Candidate{{
		Edits: []change.Edit{splice.Insert(file, file.LineStart(before.Offset), text+"\n"), lines.Delete()},
		Claims: []change.Claim{{
			At: key.ID, Want: change.Want{Gone: problem.Kind},
			Moves: []change.Shift{{From: change.Region{Path: problem.Field}, To: to}},
		}},
	}}
}
