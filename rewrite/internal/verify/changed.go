package verify

import (
	"maps"
	"slices"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/manifest"
	"chartmod/rewrite/outline"
)

// changedSteps returns, by template, the steps of a side that the other side does not have, and those next to them.
// A step that has moved counts too, as does one that reads a changed default or a changed file.
func (v *verifier) changedSteps(s, other *side) map[string][]*outline.Step {
	kept := map[string]int{}
	theirs, ours := other.signatures(), s.signatures()
	adjacent := map[[2]string]bool{}
	for i, signature := range theirs {
		kept[signature]++
		adjacent[[2]string{theirs[max(i-1, 0)], signature}] = true
	}
	filesDiffer := !maps.Equal(v.old.Loaded.Parts()[0].Files, v.now.Loaded.Parts()[0].Files)
	isStale := func(e *outline.Expr) bool {
		overlaps := func(path change.Path) bool {
			shared := min(len(path), len(e.Path))
			return slices.EqualFunc(e.Path[:shared], path[:shared], func(a, b string) bool { return a == b || a == change.Each })
		}
		readsFiles := strings.HasPrefix(e.Func, "Files") || e.Op == outline.Context && e.Path.Within(change.Path{"Files"})
		return e.Op == outline.Value && slices.ContainsFunc(v.newDefaults, overlaps) || filesDiffer && readsFiles
	}
	steps, changed, next := s.Outline.Steps, map[string][]*outline.Step{}, 0
	for i, step := range steps {
		kept[ours[i]]--
		differs := kept[ours[i]] < 0
		followsAnother := i > 0 && steps[i-1].Template == step.Template && !adjacent[[2]string{ours[i-1], ours[i]}]
		if step.Expr != nil {
			// The outline loses sight of the files in `(.Files.Glob "*").AsConfig`.
			differs = differs || filesDiffer && strings.Contains(step.File.Source(step.Span), ".Files.")
			step.Expr.Visit(func(e *outline.Expr) { differs = differs || isStale(e) })
		}
		if followsAnother && !differs && next <= i {
			changed[step.Template], next = append(changed[step.Template], step), i+1
		}
		for next = max(next, i-1); differs && next < min(i+2, len(steps)); next++ {
			if steps[next].Template == step.Template {
				changed[step.Template] = append(changed[step.Template], steps[next])
			}
		}
	}
	return changed
}

func (s *side) signatures() []string {
	all := make([]string, len(s.Outline.Steps))
	for i, step := range s.Outline.Steps {
		all[i] = s.signature(step)
	}
	return all
}

// signature is the same for two steps that do the same, with the same helpers, under the same condition.
func (s *side) signature(step *outline.Step) string {
	words := []string{step.Template, step.File.Source(step.Span)}
	for _, g := range step.Guards.All() {
		words = append(words, manifest.Encode(g.Want), g.File.Source(g.Branch.Tag.Inner))
	}
	if step.Expr != nil {
		words = append(words, step.Treatment())
		step.Expr.Visit(func(e *outline.Expr) {
			// The chart's own helpers have steps of their own.
			if name, ok := e.Included(); ok && s.Outline.Helper(name) != nil && !s.Outline.Helper(name).Own {
				words = append(words, s.Outline.Helper(name).Text())
			}
		})
	}
	for _, selection := range step.Selections() {
		for _, word := range selection.WordsFor(s.uncalled) {
			words = append(words, s.Outline.Helper(selection.Prefix+word+selection.Suffix).Text())
		}
	}
	return strings.Join(words, "\x00")
}
