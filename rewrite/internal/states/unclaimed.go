package states

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"chartmod/rewrite/change"
	"chartmod/rewrite/outline"
)

// A pattern's claim says which values its edit is about. A user's rule, a deletion or a new version may be about any,
// and its mistakes often need two values, two items or a word that no condition has. This file gathers such states.

const (
	maxVaried   = 6  // values of one step, and words for each
	maxSelected = 32 // words for the selections of one template
)

// unclaimed adds the states for a change of which nothing says what it is for.
func (t *tour) unclaimed(base State) {
	first := len(t.probes)
	for _, side := range t.sides {
		for _, step := range side.Steps {
			at, isReached := side.First(base, step.Guards)
			rivals, work := rivalsOf(side, step), cmp.Or(step.Treatment(), step.File.Source(step.Span))
			if isReached && t.once("unclaimed", work, at.ID(), fmt.Sprint(rivals)) {
				t.unclaimedStep(side, step, rivals, at)
			}
		}
	}
	t.crowded(base)
	t.selected(base)
	for i := range t.probes[first:] {
		t.probes[first+i].IsExtra = true
	}
}

func (t *tour) unclaimedStep(side Side, step *outline.Step, paths []change.Path, at State) {
	all := at
	for i, first := range paths {
		all = t.withOwnValue(side, all, first, i)
		for k, second := range paths[:i] {
			t.addPossible(t.withOwnValue(side, t.withOwnValue(side, at, first, i), second, k), at)
		}
	}
	t.addPossible(all, at)
	for _, state := range []State{at, all} {
		t.secondItems(step, state)
	}
	if step.Expr != nil && !t.isKept(side, step) {
		t.oddContents(side, step, at)
		t.versions(side, step, at)
		t.changedMaps(step, at)
		t.borrowedWords(step, at)
	}
}

func (t *tour) addPossible(state, from State) {
	if state.ID() != from.ID() {
		t.add(Probe{State: state.Ranked(Possible), From: from})
	}
}

// rivalsOf returns the values of which one may take the place of another in a step: those that it reads, through
// helpers too, and those of the branches before its own.
func rivalsOf(side Side, step *outline.Step) (paths []change.Path) {
	add := func(e *outline.Expr) {
		for _, path := range side.Outline.ValuesOf(e) {
			isASection := len(side.Outline.ReadsBelow(path)) > 0 && !side.Outline.Used(path, outline.Dumped)
			if len(path) > 0 && !isASection && len(paths) < maxVaried && !slices.ContainsFunc(paths, path.Equal) {
				paths = append(paths, path)
			}
		}
	}
	if step.Expr != nil {
		add(step.Expr)
	}
	for g := step.Guards; g != nil; g = g.Outer {
		if !g.Want {
			add(g.Expr)
		}
	}
	return paths
}

// withOwnValue gives a path a value that the others of a step do not get.
func (t *tour) withOwnValue(side Side, state State, path change.Path, index int) State {
	value := side.fill(path, state, Spec{Tag: Tag(path)})
	if number, isNumber := value.(float64); isNumber {
		value = number + float64(1+index)
	}
	return t.With(state, path, value)
}

// crowded adds the states in which as many of the template's branches run together as can.
func (t *tour) crowded(base State) {
	if !t.once("crowded") {
		return
	}
	taken, _ := eitherWay(t.Old.Outline.StepsOf(t.Template))
	solver := *t.Old.Solver
	solver.Defaults = base
	for _, state := range solver.Cover(taken, nil) {
		t.addPossible(state, base)
	}
}

// eitherWay returns the goals that each condition of some steps holds, and those that it does not.
func eitherWay(steps []*outline.Step) (taken, skipped []Goal) {
	for _, step := range steps {
		if step.Opens != nil && step.Expr != nil {
			taken, skipped = append(taken, Goal{step.Opens}), append(skipped, Goal{Not(step.Opens)})
		}
	}
	return taken, skipped
}

// selected adds a state for each word with which a value picks an entry, a helper or a file in the template.
func (t *tour) selected(base State) {
	names := slices.Concat(t.Old.Outline.Uncalled(), t.Loaded.Files())
	start := len(t.probes)
	for _, step := range t.Old.Outline.StepsOf(t.Template) {
		for _, selection := range step.Selections() {
			at, _ := t.Old.First(base, step.Guards)
			for _, word := range append(selection.WordsFor(names), t.keysOf(selection.Among, at)...) {
				if len(t.probes) < start+maxSelected {
					t.addPossible(t.With(at, selection.By, word), at)
				}
			}
		}
	}
}

// keysOf returns the keys of a map that is a value, or that a template spells out.
func (t *tour) keysOf(e *outline.Expr, at State) (keys []string) {
	if e == nil {
		return nil
	}
	e.Visit(func(e *outline.Expr) {
		if entries, _ := Get(at.Values, e.Path).(map[string]any); e.Op == outline.Value {
			keys = append(keys, slices.Sorted(maps.Keys(entries))...)
		}
		for i := 0; e.Is("dict") && i < len(e.Args); i += 2 {
			if key, isText := e.Args[i].Text(); isText {
				keys = append(keys, key)
			}
		}
	})
	return keys
}
