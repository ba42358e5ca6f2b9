package states

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/manifest"
	"chartmod/rewrite/internal/render"
	"chartmod/rewrite/outline"
)

// A Goal is some conditions that should hold together.
type Goal []*outline.Guard

// A pack is a state that meets several goals, with the values that those depend on.
type pack struct {
	State
	locked map[string]bool
	kept   map[*outline.Guard]bool // the guards whose values are locked
}

// Cover returns documented states in which each of some goals is met, unless a known state meets it already.
// Goals that do not get in each other's way share a state. Its collections have two entries or items.
func (s *Solver) Cover(goals []Goal, known []State) []State {
	plenty := *s
	plenty.plenty = true
	var packs []*pack
	for _, goal := range goals {
		isMet := func(state State) bool {
			holds, isSure := s.meets(state, goal)
			return holds && isSure
		}
		takesGoal := func(p *pack) bool { return p.add(&plenty, goal) }
		if slices.ContainsFunc(known, isMet) || slices.ContainsFunc(packs, takesGoal) {
			continue
		}
		if fresh := (&pack{s.Defaults, map[string]bool{}, map[*outline.Guard]bool{}}); fresh.add(&plenty, goal) {
			packs = append(packs, fresh)
		}
	}
	all := make([]State, len(packs))
	for i, p := range packs {
		all[i] = p.State
	}
	return all
}

// meets reports whether a state meets a goal; isSure is false where only a render can tell.
func (s *Solver) meets(state State, goal Goal) (holds, isSure bool) {
	isSure = true
	for _, g := range goal {
		holds, known := s.Holds(g, state)
		if !holds {
			return false, true
		}
		isSure = isSure && known
	}
	return true, isSure
}

// add makes the pack meet a goal too, if that changes no value which its other goals depend on.
func (p *pack) add(s *Solver, goal Goal) bool {
	if slices.ContainsFunc(goal, p.rulesOut) {
		return false
	}
	next := p.State
	found, _ := s.meets(p.State, goal)
	if !found {
		next, found = s.First(p.State, goal...)
	}
	isLocked := func(setting Setting) bool { return p.locked[setting.Path.String()] }
	changesRelease := (next.Upgrade != p.Upgrade || next.Namespace != p.Namespace) && len(p.kept) > 0
	if !found || next.Rank == Possible || changesRelease ||
		slices.ContainsFunc(next.Settings[len(p.Settings):], isLocked) {
		return false
	}
	lock := func(path change.Path) {
		for ; len(path) > 0 && !p.locked[path.String()]; path = path.Parent() {
			p.locked[path.String()] = true
		}
	}
	for _, setting := range next.Settings[len(p.Settings):] {
		lock(setting.Path)
	}
	for _, guards := range goal {
		for g := guards; g != nil && !p.kept[g]; g = g.Outer {
			p.kept[g] = true
			for _, value := range g.Expr.Values() {
				lock(value.Path)
			}
		}
	}
	p.State = next
	return true
}

// rulesOut reports whether some guard asks for a locked value to be what it is not. That saves most searches.
func (p *pack) rulesOut(guards *outline.Guard) bool {
	for g := guards; g != nil; g = g.Outer {
		e, want := g.Expr, g.Want
		for e.Is("not", "empty") && len(e.Args) == 1 {
			e, want = e.Args[0], !want
		}
		if e.Op == outline.Value && Truthy(Get(p.Values, e.Path)) != want && p.locked[e.Path.String()] {
			return true
		}
	}
	return false
}

// Replay returns the defaults with some settings made, on the cluster of a state.
func (s *Solver) Replay(of State, settings []Setting) State {
	state := s.Defaults
	state.Cluster = of.Cluster
	for _, setting := range settings {
		state = s.With(state, setting.Path, setting.Value)
	}
	return state
}

// AsSettings returns the state of a set with each of its values as a setting, so that some can be left out.
func (c *Chart) AsSettings(set *Set) State {
	state := c.Of(set)
	state.Settings = nil
	for _, path := range Leaves(set.Values, nil) {
		if value := Get(set.Values, path); !manifest.Equal(value, map[string]any{}) {
			state.Settings = append(state.Settings, Setting{path, value})
		}
	}
	return state
}

// Fewest returns a state with as few of its settings as still show something.
func (s *Solver) Fewest(state State, shows func(State) bool) State {
	settings := state.Settings
	if plain := s.Replay(state, nil); shows(plain) {
		state, settings = plain, nil
	}
	for size := (len(settings) + 1) / 2; size > 0; size /= 2 {
		for i := 0; i < len(settings); {
			rest := slices.Delete(slices.Clone(settings), i, min(i+size, len(settings)))
			if fewer := s.Replay(state, rest); shows(fewer) {
				state, settings = fewer, rest
			} else {
				i += size
			}
		}
	}
	state.Settings = settings
	plain := state
	if plain.Cluster = s.Defaults.Cluster; plain.ID() != state.ID() && shows(plain) {
		return plain
	}
	return state
}

// WithOneLess returns the states that each lack one of a state's settings.
func (s *Solver) WithOneLess(state State) (all []State) {
	for i := range state.Settings {
		all = append(all, s.Replay(state, slices.Delete(slices.Clone(state.Settings), i, i+1)))
	}
	return all
}

// Keeping returns the conditions under which some switches stay on.
func Keeping(settings []Setting) (guards []*outline.Guard) {
	for _, setting := range settings {
		if setting.Value == true {
			guards = append(guards, &outline.Guard{Expr: &outline.Expr{Op: outline.Value, Path: setting.Path}, Want: true})
		}
	}
	return guards
}

// Untagged returns a state whose samples have plain words, for a report.
func (s *Solver) Untagged(state State) State {
	settings := slices.Clone(state.Settings)
	for i, setting := range settings {
		for path := setting.Path; len(path) > 0; path = path.Parent() {
			settings[i].Value = Reworded(settings[i].Value, Tag(path), word)
		}
	}
	return s.Replay(state, settings)
}

// OtherShapes returns values of each shape but that of a made-up one, and those that the chart shows for its key.
// What goes wrong with a made-up value is the chart's fault only if it goes wrong with these too.
func (s *Solver) OtherShapes(setting Setting) (values []any) {
	for _, form := range s.Offered(setting.Path) {
		values = append(values, form.Value)
	}
	shape := func(value any) [2]change.Type {
		return [2]change.Type{change.TypeOf(value), change.TypeOf(Get(value, change.Path{change.Each}))}
	}
	entry := map[string]any{"name": word}
	for _, value := range []any{word, 1.0, true, entry, []any{word}, []any{entry}, map[string]any{word: entry}} {
		if shape(value) != shape(setting.Value) {
			values = append(values, value)
		}
	}
	return append(values, "name: "+word, "- name: "+word, "- "+word)
}

// IsMadeUp reports whether a value holds a word of a sample.
func IsMadeUp(value any) bool { return strings.Contains(fmt.Sprint(value), render.Placeholder) }

// HasMadeUp reports whether a sample among the state's settings has a key.
func (s State) HasMadeUp(key string) bool { return s.hasMadeUp(strconv.Quote(key) + ":") }

// HasMadeUpEntry reports whether one has a key with that value. Many have a key such as `name`.
func (s State) HasMadeUpEntry(key string, value any) bool {
	return s.hasMadeUp(strconv.Quote(key) + ":" + manifest.Encode(value))
}

func (s State) hasMadeUp(json string) bool {
	return slices.ContainsFunc(s.Settings, func(setting Setting) bool {
		return IsMadeUp(setting.Value) && strings.Contains(manifest.Encode(setting.Value), json)
	})
}
