// Package depth works out which key the lines of an action are meant to fill,
// and at which column they must stand for that.
package depth

import (
	"slices"
	"strings"

	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/outline"
)

// Plain reports whether an action is all that a key of its value's name holds, and is below it.
// Most are, and need no look at the chart's docs.
func Plain(site *outline.Site) bool {
	key, g := site.Parent, guess{name: strings.ToLower(site.Print.Path().Last())}
	return len(key.Children) == 1 && site.Column > key.Column && awaits(key, site) && g.named(key)
}

// Meant returns the level that an action's lines are meant for, and what is
// wrong with the place of its first line. That is "" where nothing is.
func Meant(pass *rewrite.Pass, site *outline.Site) (level Level, fault string) {
	g := newGuess(pass, site)
	parent, first := site.Parent, site.Print.First(site.Shift)
	if path := site.Print.Path(); path != nil && site.Print.Breaks() && parent.Type().Shape() == change.String {
		if word, _ := pass.Default(path).(string); word != "" && parent.Opens() { // `type: {{ toYaml .word | nindent 4 }}`
			return Level{parent, first}, ""
		}
	}
	if fault = g.fault(); fault != "" {
		if best, ok := g.best(); ok && best.Parent != parent {
			return best, fault
		}
	}
	level = g.level(parent)
	others := siblings(parent, site)
	isText := site.Block != nil && (!InDocument(site) || parent == site.Block && len(others) == 0)
	isAtLevel := func(s *outline.Site) bool { return s.Column == level.Column }
	switch {
	case isText, beside(site), parent.Kind == outline.Root:
		return level, ""
	case g.continuesItem():
		return Level{parent, first}, ""
	case first == parent.Column && level.Column != first && g.needsDepth(others):
		return level, "is printed as deep as " + title(parent) + ", and so lands beside it and not in it"
	case g.isContinued(others):
		return Level{parent, first}, ""
	case first != level.Column && slices.ContainsFunc(others, isAtLevel):
		return level, "is printed at another depth than the lines beside it"
	default:
		return level, ""
	}
}

// needsDepth reports whether the action's lines are a map for its parent, and no fields of the mapping above that.
func (g guess) needsDepth(others []*outline.Site) bool {
	key := g.site.Parent
	if key.Kind != outline.Key || g.fit(key.Parent.Type()) == fits {
		return false
	}
	return key.Type().Shape() == change.Object || len(others) == 0 && g.isMapFor(key)
}

// isContinued reports whether the lines beside an action are keys that go on with the last item that it prints.
func (g guess) isContinued(others []*outline.Site) bool {
	column := g.site.Print.First(g.site.Shift) + len("- ")
	return g.hint == change.Array && len(others) > 0 && !slices.ContainsFunc(others, func(s *outline.Site) bool {
		return s.Kind != outline.Key || s.Column != column || s.ID < g.site.ID
	})
}

// fault says what is wrong with the parent that the action's first line has, or returns "".
func (g guess) fault() string {
	site, parent := g.site, g.site.Parent
	if site.Block != nil && !InDocument(site) || beside(site) {
		return ""
	}
	if g.continuesItem() {
		return ""
	}
	inline := strings.TrimSpace(parent.Inline)
	opensFlow := strings.HasSuffix(inline, "[") || strings.HasSuffix(inline, "{")
	if !parent.Opens() && parent != site.Block && !opensFlow {
		return "is deeper than the line before it, which has its value already"
	}
	open := g.open()
	if i := slices.IndexFunc(open, g.misses); i >= 0 {
		return "lands outside " + title(open[i]) + ", which it is meant for"
	}
	switch {
	// toYaml writes a string of several lines as a block scalar, which suits a key that holds text.
	case g.fit(parent.Type()) == misfits && (g.shape != "" || !awaits(parent, site)):
		return "lands where Kubernetes has no place for it"
	case g.adds(parent):
		return "lands inside the item above it"
	case g.isListIn(parent), g.isAmongFields():
		return "lands among the fields of " + title(parent) + ", and is none of them"
	default:
		return ""
	}
}

// continuesItem reports whether the action prints fields of an item, level with its others, where only a condition
// around that item keeps the outline from making it the parent.
func (g guess) continuesItem() bool {
	first := g.site.Print.First(g.site.Shift)
	return slices.ContainsFunc(g.site.Parent.Children, func(item *outline.Site) bool {
		isBefore := item.Kind == outline.Item && item.ID < g.site.ID && !Exclusive(item, g.site)
		return isBefore && first == item.Column+len("- ") && g.fit(item.Type()) == fits
	})
}

// misses reports whether the action's lines are meant for a key or an item that is not their parent.
func (g guess) misses(key *outline.Site) bool {
	site, parent := g.site, g.site.Parent
	if key == parent || key.Kind != outline.Key && !awaits(key, site) {
		return false
	}
	if g.fit(parent.Type()) == fits || g.fit(key.Type()) == misfits && !key.OpensBlock() {
		return false
	}
	isCalled := func(s *outline.Site) bool { return calls(site, s) }
	staysEmpty := awaits(key, site) && !slices.ContainsFunc(key.Children, isCalled)
	return staysEmpty || g.belongs(key) && !g.belongs(parent) && g.confirms(key)
}

// isAmongFields reports whether the action prints into a struct, while it is written at the level of something else.
// Few values hold fields of a struct, and those say so by their name or their keys.
func (g guess) isAmongFields() bool {
	site, parent := g.site, g.site.Parent
	if !parent.Type().Closed() || g.named(parent) || g.fit(parent.Type()) != mayFit {
		return false
	}
	best, ok := g.best()
	if !ok || best.Parent == parent || !g.aligned(best) {
		return false
	}
	isListForList := g.hint == change.Array && best.Parent.Type().Shape() == change.Array
	onlyFirstStrays := best.Column == site.Column && site.Column != site.Print.First(site.Shift)
	return isListForList || onlyFirstStrays
}

// confirms reports whether anything but its name says that the action's lines are meant for a key, and not for
// the place where they land.
func (g guess) confirms(key *outline.Site) bool {
	parent := g.site.Parent
	if awaits(key, g.site) || g.aligned(g.level(key)) {
		return true
	}
	if !parent.Type().Known() || !key.Type().Known() {
		return false
	}
	if parent.Type().Closed() && key.Type().Closed() && parent.Under(key) && g.aligned(g.level(parent)) {
		return false // a struct inside another may go by its name, as a container has a "spec" in the pod's
	}
	if parent.Type().Shape() != change.Array || g.site.Print.First(g.site.Shift) != g.level(parent).Column {
		return true
	}
	// Items that stand level with those of a list are valid there, unless the chart shows some that are not.
	item := parent.Type().Field(change.Each)
	return slices.ContainsFunc(g.itemKeys, func(name string) bool { return !item.Has(name) })
}

// title names a key or an item in a message.
func title(site *outline.Site) string {
	if site.Kind != outline.Key {
		return "the list item above it"
	}
	return "the key `" + strings.ReplaceAll(site.Key, outline.Hole, "...") + ":`"
}
