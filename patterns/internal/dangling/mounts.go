// Package dangling proposes to make a mount find its volume, and a reference its object.
package dangling

import (
	"slices"
	"strings"

	"chartmod/patterns/internal/splice"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/outline"
	"chartmod/rewrite/tmpl"
)

// Candidates returns the ways to mend a dangling name.
func Candidates(problem rewrite.Problem) []change.Candidate {
	if problem.Renamer != nil {
		return renamed(problem)
	}
	mount := problem.Site
	if mount.Key != "name" || mount.Parent.Kind != outline.Item {
		return nil
	}
	volumes := namesIn(mount.Doc, "volumes")
	isItsOwn := func(volume *outline.Site) bool { return volume.Inline == mount.Inline }
	if own := slices.DeleteFunc(slices.Clone(volumes), func(v *outline.Site) bool { return !isItsOwn(v) }); len(own) > 0 {
		if sharesItsCondition(mount, own[0]) {
			return widened(problem, own[0])
		}
		return guarded(problem, own)
	}
	return respelt(mount, volumes)
}

// namesIn returns the names of the items of a document's lists with that key.
func namesIn(doc *outline.Document, list string) (names []*outline.Site) {
	for _, site := range doc.Sites {
		if site.Key == "name" && site.Parent.Kind == outline.Item && site.Parent.Parent.Key == list {
			names = append(names, site)
		}
	}
	return names
}

// sharesItsCondition reports whether a volume has a condition of its own, and its mount has that too. The two are
// then meant to come together, and what is wrong is a condition around all volumes.
func sharesItsCondition(mount, volume *outline.Site) bool {
	own := volume.Guards.Beyond(volume.Parent.Parent.Guards)
	return len(own) > 0 && !slices.ContainsFunc(own, func(g *outline.Guard) bool {
		return !slices.Contains(conditions(mount), conditionOf(g))
	})
}

// widened adds the condition of a volume to those for which the key `volumes` is printed:
//
//	{{- if or .Values.tls .Values.theme }}
//	volumes:
//	  {{- if .Values.script }}
func widened(problem rewrite.Problem, volume *outline.Site) []change.Candidate {
	list := volume.Parent.Parent
	outer := list.Guards
	if outer == nil || outer.Branch.Kind != tmpl.If || len(outer.Branch.Of.Branches) > 1 || outer.File != volume.File {
		return nil
	}
	comesAlong := func(site *outline.Site) bool { return site != list && site.Guards == outer }
	if slices.ContainsFunc(list.Doc.Sites, comesAlong) {
		return nil
	}
	condition, _ := splice.Condition([]*outline.Guard{outer})
	own, isWritten := splice.Condition(volume.Guards.Beyond(outer))
	if !isWritten {
		return nil
	}
	text := splice.Joined("or", []string{condition, own})
	if outer.Expr.Is("or") && len(outer.Branch.Tag.Pipe.Cmds) == 1 {
		text = condition + " " + splice.Argument(own)
	}
	end := outer.Branch.Tag.Inner.End
	want := change.Want{Region: change.Region{Path: problem.Site.Parent.Parent.Path()}, Gone: change.Dangling}
	return []change.Candidate{{
		Edits:  []change.Edit{splice.Replace(outer.File, tmpl.Span{Start: end - len(condition), End: end}, text)},
		Claims: []change.Claim{{At: problem.Site.ID, Want: want, May: []change.Region{{Path: list.Path()}}}},
	}}
}

// guarded puts a mount under the condition of its volume. Scratch space that a condition asks for is needed, so there
// it is the volume's condition that is wrong.
func guarded(problem rewrite.Problem, volumes []*outline.Site) []change.Candidate {
	item := problem.Site.Parent
	lines, isWhole := splice.Extent([]*outline.Site{item}, false)
	guards := slices.DeleteFunc(volumes[0].Guards.Beyond(item.Guards), func(g *outline.Guard) bool {
		return slices.Contains(conditions(item), conditionOf(g))
	})
	condition, isWritten := splice.Condition(guards)
	hasItsOwnReason := len(item.Guards.Beyond(item.Parent.Guards)) > 0 && len(volumes[0].Parent.Keys("emptyDir")) > 0
	if hasItsOwnReason || len(volumes) > 1 || !isWhole || !isWritten {
		return nil
	}
	text := splice.Guarded(item.File.Margin(item.Offset), condition, item.File.Source(lines.Span))
	mounts := change.Region{Path: item.Parent.Path()}
	return []change.Candidate{{
		Edits: []change.Edit{splice.Replace(item.File, lines.Span, text)},
		Claims: []change.Claim{{
			At: problem.Site.ID, Want: change.Want{Region: mounts, Gone: change.Dangling}, Drops: []change.Region{mounts},
		}},
	}}
}

func conditionOf(g *outline.Guard) string {
	text, _ := splice.Condition([]*outline.Guard{g})
	return strings.ReplaceAll(text, "$.", ".")
}

func conditions(site *outline.Site) (all []string) {
	for _, g := range site.Guards.All() {
		all = append(all, conditionOf(g))
	}
	return all
}

// respelt gives the mount's name to the one volume that nothing mounts, and that has the mount's conditions.
func respelt(mount *outline.Site, volumes []*outline.Site) []change.Candidate {
	mounts := namesIn(mount.Doc, "volumeMounts")
	spare := slices.DeleteFunc(volumes, func(volume *outline.Site) bool {
		isMounted := slices.ContainsFunc(mounts, func(m *outline.Site) bool { return m.Inline == volume.Inline })
		hasOther := slices.ContainsFunc(conditions(volume), func(c string) bool {
			return !slices.Contains(conditions(mount), c)
		})
		return isMounted || hasOther || strings.Contains(volume.Inline+mount.Inline, outline.Hole)
	})
	if len(spare) != 1 || spare[0].KeyEnd == 0 {
		return nil
	}
	// Where users add mounts, the volume may be there for one of theirs.
	printsMounts := func(site *outline.Site) bool { return site.Print != nil && site.Parent.Key == "volumeMounts" }
	if slices.ContainsFunc(mount.Doc.Sites, printsMounts) && !shareAWord(spare[0].Text(), mount.Text()) {
		return nil
	}
	volume, itsName := spare[0], change.Region{Path: change.Path{"name"}, Beside: true}
	list := change.Region{Path: volume.Parent.Parent.Path()} // Under another name, the volume is another item of it.
	return []change.Candidate{{
		Edits: []change.Edit{splice.Replace(volume.File, valueOf(volume), mount.File.Source(valueOf(mount)))},
		Claims: []change.Claim{
			{At: mount.ID, Want: change.Want{Region: itsName, Gone: change.Dangling}},
			{At: volume.ID, Drops: []change.Region{{Path: volume.Path()}}, Moves: []change.Shift{{From: list, To: list}}},
		},
	}}
}

func shareAWord(name, other string) bool {
	return slices.ContainsFunc(change.Words(name), func(word string) bool {
		return slices.Contains(change.Words(other), word)
	})
}

// valueOf returns the text after a key's colon, to the end of its line.
func valueOf(key *outline.Site) tmpl.Span {
	span := tmpl.Span{Start: key.KeyEnd + len(":"), End: key.File.LineEnd(key.KeyEnd)}
	text := key.File.Source(span)
	span.Start += len(text) - len(strings.TrimLeft(text, " "))
	return span
}
