package states

import (
	"slices"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/outline"
)

// Where the entries of two maps meet, by a merge or in one mapping, only a key that both have shows which wins.

// changedMaps adds the states in which a step that merges maps, or sets an entry, leaves a trace in one of them.
// The next turn of a loop may show that, or another template.
func (t *tour) changedMaps(step *outline.Step, at State) {
	step.Expr.Visit(func(e *outline.Expr) {
		if !e.Is(merges...) && !e.Is("set", "unset") || len(e.Args) == 0 {
			return
		}
		state := at
		for _, arg := range e.Args {
			if arg.Op == outline.Value && (e.Is(merges...) || arg == e.Args[0]) {
				state = t.Merge(state, arg.Path, map[string]any{Tag(arg.Path): word})
			}
		}
		t.secondItems(step, state)
		if e.Is(merges...) {
			t.emptyEntries(e, t.clashing(e, at))
		}
		if e.Args[0].Op == outline.Value && t.once("shared", state.ID()) { // It counts even if the tour has that state.
			t.probes = append(t.probes, Probe{State: state.Ranked(Possible), Template: t.Template, From: at, IsShared: true})
		}
	})
}

// emptyEntries adds a state for each map of a merge in which it has `false` for the keys of all of them.
// Some merges take that for no value.
func (t *tour) emptyEntries(merge *outline.Expr, at State) {
	entries := map[string]any{}
	for _, key := range t.keysOf(merge, at) {
		entries[key] = false
	}
	for _, value := range merge.Values() {
		t.addPossible(t.With(at, value.Path, entries), at)
	}
}

// overrides gives each map that is dumped beside a step's lines the keys that stand beside it, and one that the maps
// beside it have too.
func (t *tour) overrides(side Side, step *outline.Step, at State) {
	var mappings []*outline.Site
	for _, site := range side.Outline.SitesOf(step) {
		if !slices.Contains(mappings, site.Parent) {
			mappings = append(mappings, site.Parent)
		}
	}
	for _, mapping := range mappings {
		for _, site := range mapping.Children {
			path := entriesFrom(site)
			isNew := len(path) > 0 && t.once("overrides", path.String(), at.ID())
			if isNew && change.TypeOf(side.Usual(path, at).Value) == change.Object {
				t.overridesAt(site, at)
			}
		}
	}
}

// entriesFrom returns the value whose entries a site prints, by a dump or in a loop, or nil.
func entriesFrom(site *outline.Site) change.Path {
	if len(site.Print.Path()) > 0 && site.Print.Dumps() {
		return site.Print.Path()
	}
	g, startsAKey := site.Guards, strings.HasPrefix(site.Key, outline.Hole)
	if startsAKey && g != nil && isALoop(g) && g.Expr.Op == outline.Value {
		return g.Expr.Path
	}
	return nil
}

func (t *tour) overridesAt(dump *outline.Site, at State) {
	entries, shared := map[string]any{}, at
	for _, sibling := range dump.Parent.Children {
		if path := entriesFrom(sibling); len(path) > 0 {
			shared = t.With(shared, path, map[string]any{word: Tag(path)})
		} else if isSpeltOut(sibling) && (t.IsUnclaimed || t.isNewKey(sibling)) {
			entries[sibling.Key] = word
		}
	}
	if t.IsUnclaimed && len(shared.Settings) > len(at.Settings)+1 {
		t.addPossible(shared, at)
	}
	if path := entriesFrom(dump); len(entries) > 0 && t.hasHadAnEffect(path) {
		t.form(path, at, Form{"a key that the template writes too", entries, Possible})
	}
}

func isSpeltOut(key *outline.Site) bool {
	return key.Kind == outline.Key && !strings.Contains(key.Key, outline.Hole)
}

// isNewKey reports whether the old template nowhere writes a key's field.
func (t *tour) isNewKey(key *outline.Site) bool {
	isTheSame := func(old *outline.Site) bool { return old.Key == key.Key && old.Path().Equal(key.Path()) }
	return !slices.ContainsFunc(t.Old.Outline.Documents, func(doc *outline.Document) bool {
		return doc.Template == t.Template && slices.ContainsFunc(doc.Sites, isTheSame)
	})
}
