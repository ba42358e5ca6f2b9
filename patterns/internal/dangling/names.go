package dangling

import (
	"regexp"
	"slices"
	"strings"

	"chartmod/patterns/internal/splice"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/outline"
	"chartmod/rewrite/tmpl"
)

var (
	helperCall = regexp.MustCompile(`(?:include|template) ("[^"]+")`)
	topContext = regexp.MustCompile(`([ (])(\.|\$\.?)(Values\b|Release\b|Chart\b|[ )])`)
)

// renamed writes, for a reference, the name as its object has it, or a reference that follows the object.
func renamed(problem rewrite.Problem) (candidates []change.Candidate) {
	reference, name := problem.Site, problem.Other
	if name == nil || name.Kind != outline.Key || name.KeyEnd == 0 {
		return nil
	}
	given := []change.Setting{{Path: problem.Renamer, Form: change.AnyString}}
	add := func(span tmpl.Span, text string) {
		want := change.Want{Region: change.Region{Path: problem.Field}, Value: problem.Renamer, As: change.Part}
		candidates = append(candidates, change.Candidate{
			Edits: []change.Edit{splice.Replace(reference.File, span, text)},
			Claims: []change.Claim{{
				At: reference.ID, Given: given, Want: want, Drops: []change.Region{want.Region},
			}},
		})
	}
	theirs := name.File.Source(valueOf(name))
	if reference.Kind == outline.Action { // The name is an argument of a helper.
		calls := helperCall.FindAllStringSubmatchIndex(reference.File.Source(reference.Node.Span), -1)
		if helper := helperCall.FindAllStringSubmatch(theirs, -1); len(helper) == 1 && len(calls) == 2 {
			add(tmpl.Span{Start: reference.Node.Start + calls[1][2], End: reference.Node.Start + calls[1][3]}, helper[0][1])
		}
		return candidates
	}
	root, hasRoot := reference.Scope.Root()
	if reference.KeyEnd == 0 || !hasRoot {
		return nil
	}
	ours := valueOf(reference)
	// Where the chart does not make the object, its users have made one under the name that is asked for.
	guards := slices.DeleteFunc(name.Guards.All(), func(g *outline.Guard) bool {
		return slices.Contains(conditions(reference), conditionOf(g))
	})
	if isAnotherReference := !name.Path().Equal(change.Path{"metadata", "name"}); isAnotherReference {
		guards = nil // It shows how to write the name, whoever makes the object.
	}
	if condition, isConditional := splice.Condition(guards); isConditional {
		for _, g := range guards {
			for _, value := range g.Expr.Values() {
				if g.Want && !g.Expr.Calls("not", "eq", "ne", "empty") {
					given = append(given, change.Setting{Path: value.Path, Form: change.Set})
				}
			}
		}
		theirs = "{{ if " + condition + " }}" + theirs + "{{ else }}"
		add(ours, fromRoot(theirs, root.Operand(0))+reference.File.Source(ours)+"{{ end }}")
	} else if len(guards) == 0 {
		add(ours, fromRoot(theirs, root.Operand(0)))
	}
	return candidates
}

// fromRoot writes the top context in some actions as another scope spells it.
func fromRoot(text, root string) string {
	return topContext.ReplaceAllStringFunc(text, func(match string) string {
		parts := topContext.FindStringSubmatch(match)
		if isWhole := len(parts[3]) == 1; isWhole {
			return parts[1] + root + parts[3]
		}
		return parts[1] + strings.TrimSuffix(root, ".") + "." + parts[3]
	})
}
