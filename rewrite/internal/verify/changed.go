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
	neighbours, last := map[[2]string]bool{}, ""
	for _, step := range other.Outline.Steps {
		signature := other.signature(step)
		kept[signature]++
		neighbours[[2]string{last, signature}], last = true, signature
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
		signature := s.signature(step)
		kept[signature]--
		differs := kept[signature] < 0
		follows := i > 0 && steps[i-1].Template == step.Template
		hasMoved := follows && !neighbours[[2]string{last, signature}]
		last = signature
		if step.Expr != nil {
			differs = differs || filesDiffer && strings.Contains(step.File.Source(step.Span), ".Files.")
			step.Expr.Visit(func(e *outline.Expr) { differs = differs || isStale(e) })
		}
		if hasMoved && !differs && next <= i {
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
