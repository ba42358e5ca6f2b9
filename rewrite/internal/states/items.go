package states

import (
	"maps"
	"slices"

	"chartmod/rewrite/change"
	"chartmod/rewrite/outline"
	"chartmod/rewrite/tmpl"
)

// One item cannot show what a loop carries over to the next, nor which item a step takes.

// sameItemTwice adds a state in which each list that is ranged over around a step has its item again, if the step reads
// something that the outline does not know, as a loop's index is.
func (t *tour) sameItemTwice(step *outline.Step, at State) {
	mayReadAnIndex := false
	step.Expr.Visit(func(e *outline.Expr) { mayReadAnIndex = mayReadAnIndex || e.Op == outline.Unknown })
	if !mayReadAnIndex {
		return
	}
	for _, g := range step.Guards.All() {
		if items, _ := Get(at.Values, g.Expr.Path).([]any); isALoop(g) && g.Expr.Op == outline.Value && len(items) == 1 {
			t.addPossible(t.With(at, g.Expr.Path, []any{items[0], items[0]}), at)
		}
	}
}

func isALoop(g *outline.Guard) bool { return g.Branch != nil && g.Branch.Kind == tmpl.Range }

// secondItems adds states in which each collection that a step has to do with gets another item, before the one that it
// has and after it: one with other words, and one without the fields that the step and its conditions read.
// A loop over a number runs three times.
func (t *tour) secondItems(step *outline.Step, at State) {
	var paths []change.Path
	if step.Expr != nil {
		paths = t.Old.Outline.ValuesOf(step.Expr)
	}
	for _, g := range step.Guards.All() {
		for _, value := range g.Expr.Values() {
			if t.Old.Outline.Counted(value.Path) {
				t.addPossible(t.With(at, value.Path, 3.0), at)
			} else if isALoop(g) {
				paths = append(paths, value.Path, value.Path.Child(change.Each))
			} else {
				paths = append(paths, value.Path)
			}
		}
	}
	for _, path := range paths {
		for depth, key := range path {
			if key == change.Each && t.once("items", path[:depth].String(), step.Treatment(), at.ID()) {
				t.secondItemOf(path[:depth], paths, at)
			}
		}
	}
}

func (t *tour) secondItemOf(collection change.Path, read []change.Path, at State) {
	item := Get(at.Values, collection.Child(change.Each))
	if item == nil {
		return
	}
	other := withLeaves(Reworded(item, word, word+"2"), func(text string) string { return text + "2" })
	others := []any{other}
	if fields, isMap := other.(map[string]any); isMap {
		fields = maps.Clone(fields)
		maps.DeleteFunc(fields, func(field string, _ any) bool {
			return slices.ContainsFunc(read, collection.Child(change.Each, field).Equal)
		})
		others = append(others, fields)
	}
	for _, other := range others {
		for _, pair := range [][]any{{item, other}, {other, item}} {
			var both any = pair
			if change.TypeOf(Get(at.Values, collection)) == change.Object {
				both = map[string]any{word + "-a": pair[0], word + "-b": pair[1]}
			}
			t.addPossible(t.With(at, collection, both), at)
		}
	}
}
