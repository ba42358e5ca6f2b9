// Package depth works out which key the lines of an action are meant to fill,
// and at which column they must stand for that.
package depth

import (
	"cmp"
	"slices"
	"strings"

	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/kube"
	"chartmod/rewrite/outline"
)

// A Level is a place for an action's lines.
type Level struct {
	Parent *outline.Site
	Column int
}

// A guess weighs the levels for one action.
type guess struct {
	site  *outline.Site
	name  string      // of the value or helper, in lower case
	shape change.Type // of what it prints, where the chart shows that
	hint  change.Type // the same, by a default that may be empty
	keys  []string    // of what it prints, where the chart shows them
}

func newGuess(pass *rewrite.Pass, site *outline.Site) guess {
	g, p := guess{site: site}, site.Print
	switch {
	case p.Value != nil:
		g.name = p.Path().Last()
		shown := pass.Shown(p.Path())
		if i := slices.IndexFunc(shown, change.Type.Collection); i >= 0 {
			g.shape, g.hint = shown[i], shown[i]
		}
		for _, example := range []any{pass.Default(p.Path()), pass.About(p.Path()).Example} {
			object, _ := example.(map[string]any)
			for key := range object {
				g.keys = append(g.keys, key)
			}
		}
		// Many charts write {} for an empty list, and [] for an empty map.
		if !HasEntries(pass.Default(p.Path())) && !HasEntries(pass.About(p.Path()).Example) {
			g.shape = ""
		}
	case p.Helper != nil:
		g.name = p.Helper.Name[strings.LastIndexByte(p.Helper.Name, '.')+1:]
		if key := p.Helper.FirstKey(); key == "-" {
			g.shape = change.Array
		} else if key != "" {
			g.shape, g.keys = change.Object, []string{key}
		}
	}
	g.name = strings.ToLower(g.name)
	return g
}

// HasEntries reports whether a value is a map or a list that is not empty.
func HasEntries(value any) bool {
	list, _ := value.([]any)
	object, _ := value.(map[string]any)
	return len(list)+len(object) > 0
}

// Exclusive reports whether two sites are in different branches of one condition.
func Exclusive(a, b *outline.Site) bool {
	for g := a.Guards; g != nil; g = g.Outer {
		for h := b.Guards; h != nil; h = h.Outer {
			if g.Branch == h.Branch && g.Want != h.Want {
				return true
			}
		}
	}
	return false
}

// siblings returns the parent's other children that start a line, and may be printed with the site.
func siblings(parent, site *outline.Site) []*outline.Site {
	return slices.DeleteFunc(slices.Clone(parent.Children), func(s *outline.Site) bool {
		inline := s.Print != nil && !s.Print.Breaks() && s.Print.First(s.Shift) != s.Column
		return s == site || inline || calls(site, s) || Exclusive(s, site)
	})
}

// calls reports whether a site is a line of the helper that an action includes.
func calls(action, site *outline.Site) bool {
	for site != nil && site != action {
		site = site.Caller
	}
	return site != nil
}

// named reports whether the action's name is that of the nearest key at or above parent.
func (g guess) named(parent *outline.Site) bool {
	if parent.Kind == outline.Item {
		parent = parent.Parent
	}
	key := strings.ToLower(parent.Key)
	if parent.Kind != outline.Key || len(key) <= 2 {
		return false
	}
	return strings.Contains(g.name, "extra"+key) && strings.HasSuffix(key, "s") || slices.ContainsFunc(append([]string{key, key + "list", key + "s"}, otherNames[key]...), func(end string) bool { return strings.HasSuffix(g.name, end) })
}

// otherNames are what charts call a value that adds to a field, beside the field's own name.
var otherNames = map[string][]string{
	"containers": {"sidecars"}, "env": {"envvars"}, "volumemounts": {"mounts"}, "matchlabels": {"labels"},
}

// adds reports whether the action prints more items for the list that an item is in, rather than fields of that item.
func (g guess) adds(item *outline.Site) bool {
	if item.Kind != outline.Item || awaits(item, g.site) || g.shape == change.Object {
		return false
	}
	// `tls: {}` may well hold the fields of an item of tls; `extraVolumes: {}` is an empty list.
	more := strings.Contains(g.name, "extra") || strings.Contains(g.name, "additional")
	// Where neither the chart nor Kubernetes tells, a map of the item's fields may be what people give today.
	return g.shape == change.Array || g.named(item) && (g.hint == change.Array || more || item.Type().Closed() && (item.Parent.Key != "tls" || g.hint == ""))
}

// suits says how well the action's lines suit a type: -1 not, 1 well, 0 unknown.
func (g guess) suits(t kube.Type) int {
	switch shape := t.Shape(); {
	case shape == "":
		return 0
	case !shape.Collection(), g.shape != "" && g.shape != shape:
		return -1
	case len(g.keys) == 0 || !t.Closed():
		return 0
	case slices.ContainsFunc(g.keys, t.Has):
		return 1
	default:
		return -1
	}
}

// level returns the column of a parent's children.
func (g guess) level(parent *outline.Site) Level {
	others := siblings(parent, g.site)
	if i := slices.IndexFunc(others, func(s *outline.Site) bool { return s.Print == nil && !movable(s, g.site) }); i >= 0 {
		return Level{parent, others[i].Column}
	}
	isList := parent.Type().Shape() == change.Array || g.shape == change.Array
	switch rest, first := g.site.Column, g.site.Print.First(g.site.Shift); {
	case parent.Kind == outline.Root:
		return Level{parent, 0}
	case slices.ContainsFunc(others, func(s *outline.Site) bool { return s.Print == nil || s.Column > parent.Column }):
		return Level{parent, g.majority(parent, others)}
	case rest > parent.Column && rest <= parent.Column+4 || rest == parent.Column && isList && parent.Kind == outline.Key && !beside(g.site):
		return Level{parent, rest}
	case first > parent.Column && first <= parent.Column+4:
		return Level{parent, first}
	default:
		return Level{parent, parent.Column + 2}
	}
}

// movable reports whether a line stands where it does by the width of an action beside the site.
func movable(line, site *outline.Site) bool {
	call := line.Caller
	return call != nil && call.Caller == site.Caller && call.Print.Indent != nil
}

// majority returns the column on which most of a parent's actions agree, the site's own among them.
// Of equals it is the usual one, two below the parent, and then the first.
func (g guess) majority(parent *outline.Site, others []*outline.Site) int {
	var voters []*outline.Site
	for _, s := range others {
		if !slices.ContainsFunc(voters, func(v *outline.Site) bool { return movable(s, g.site) && v.Caller == s.Caller }) && (s.Print == nil || s.Column > parent.Column) {
			voters = append(voters, s)
		}
	}
	if own := g.site; own.Parent == parent && own.Column > parent.Column && own.Column == own.Print.First(own.Shift) {
		voters = append(voters, own)
	}
	slices.SortFunc(voters, func(a, b *outline.Site) int { return a.ID - b.ID })
	votes := map[int]int{parent.Column + 2: 1}
	for _, v := range voters {
		votes[v.Column] += 2
	}
	return slices.MaxFunc(voters, func(a, b *outline.Site) int { return votes[a.Column] - votes[b.Column] }).Column
}

// aligned reports whether the action itself is written at a level's column, as most people write it.
func (g guess) aligned(level Level) bool {
	site, at := g.site, g.site.Offset
	if own := site.Guards; site.File.Margin(at) == "" && own != nil && own.File == site.File && site.File.NextLine(own.Branch.Tag.Start) == at {
		at = own.Branch.Tag.Start // `indent` needs the first column, but its condition does not
	}
	margin := len(site.File.Margin(at))
	return site.File.StartsLine(at) && site.Shift+margin == level.Column && (margin > 0 || site.Column == level.Column)
}

// awaits reports whether a key stands just before the site, and has nothing below it yet.
func awaits(key, site *outline.Site) bool {
	return (key.Kind == outline.Key || key.Kind == outline.Item) && (key.Opens() || key.OpensBlock()) && site.Guards.Within(key.Guards) && slices.Contains(site.After, key) &&
		!slices.ContainsFunc(key.Children, func(s *outline.Site) bool { return s.ID < site.ID && !Exclusive(s, site) })
}

// open returns what the action's lines could be part of: the sites just before it, and those above them.
func (g guess) open() []*outline.Site {
	var parents []*outline.Site
	for _, tip := range g.site.After {
		for at := tip; at != nil; at = at.Parent {
			holds := at.Opens() && at.Block == g.site.Block || at.OpensBlock() && at == g.site.Block || awaits(at, g.site)
			if holds && (g.site.Guards.Within(at.Guards) || g.named(at)) && !slices.Contains(parents, at) {
				parents = append(parents, at)
			}
		}
	}
	return parents
}

// best returns the level that the most signs point to.
func (g guess) best() (Level, bool) {
	site, field := g.site, g.site.Print.Path().Last()
	var best Level
	top := -1
	for _, parent := range g.open() {
		level, score := g.level(parent), 0
		for _, sign := range []struct {
			holds  bool
			weight int
		}{
			{awaits(parent, site), 8},
			{g.named(parent) && parent.Kind == outline.Key, 8},
			{g.suits(parent.Type()) > 0, 8},
			{g.aligned(level), 3},
			{site.Column == level.Column, 2},
			{site.Print.First(site.Shift) == level.Column, 2},
			{parent.Type().Has(field) && len(parent.Keys(field)) == 0, 6},
			{site.Column == level.Column+2 || site.Column == level.Column-2, 1},
		} {
			if sign.holds {
				score += sign.weight
			}
		}
		if score > 0 && !parent.Type().Closed() { // a value is more often entries or items than fields
			score += 2
		}
		if score > top && (g.suits(parent.Type()) >= 0 || parent.OpensBlock()) && !g.adds(parent) {
			best, top = level, score
		}
	}
	return best, top >= 0
}

// beside reports whether an action starts on the line of a key or dash, and is all that follows it.
func beside(site *outline.Site) bool {
	p := site.Print
	return !p.Breaks() && (p.Position == outline.AfterKey || p.Position == outline.AfterDash)
}

// fault says what is wrong with the parent that the action's first line has, or returns "".
func (g guess) fault() string {
	site, parent := g.site, g.site.Parent
	if site.Block != nil && !InDocument(site) || beside(site) {
		return ""
	}
	if parent.Kind != outline.Root && !parent.Opens() && parent != site.Block && !strings.HasSuffix(strings.TrimSpace(parent.Inline), "[") && !strings.HasSuffix(strings.TrimSpace(parent.Inline), "{") {
		return "is deeper than the line before it, which has its value already"
	}
	for _, key := range g.open() {
		if key == parent || key.Kind != outline.Key && !awaits(key, site) || g.suits(parent.Type()) > 0 || g.suits(key.Type()) < 0 && !key.OpensBlock() {
			continue
		}
		empty := awaits(key, site) && !slices.ContainsFunc(key.Children, func(s *outline.Site) bool { return calls(site, s) })
		if empty || g.named(key) && !g.named(parent) && (parent.Type().Known() && key.Type().Known() || awaits(key, site) || g.aligned(g.level(key))) {
			return "falls outside " + cmp.Or(key.Key, "its list item")
		}
	}
	// toYaml writes a string of several lines as a block scalar, which suits a key that holds text.
	if g.suits(parent.Type()) < 0 && (g.shape != "" || !awaits(parent, site)) {
		return "lands where Kubernetes has no place for it"
	}
	if g.adds(parent) {
		return "lands inside the item above it"
	}
	// Few values hold fields of a struct, and those say so by their name or their keys.
	if best, ok := g.best(); ok && best.Parent != parent && parent.Type().Closed() && !g.named(parent) && g.suits(parent.Type()) == 0 && g.aligned(best) {
		if g.hint == change.Array && best.Parent.Type().Shape() == change.Array || best.Column == site.Column && site.Column != site.Print.First(site.Shift) {
			return "lands among fields that it is not one of"
		}
	}
	return ""
}

// isMapFor reports whether what the action prints for a key is a map, which unlike a list cannot be level with it.
func (g guess) isMapFor(key *outline.Site) bool {
	if g.shape != "" || key.Type().Known() {
		return g.shape == change.Object
	}
	if usual := kube.Usual(key.Key); usual.Known() {
		return usual.Shape() == change.Object && g.hint != change.Array
	}
	return g.hint == change.Object && !strings.HasSuffix(key.Key, "s")
}

// Plain reports whether an action is all that a key of its value's name holds, and is below it.
// Most are, and need no look at the chart's docs.
func Plain(site *outline.Site) bool {
	key := site.Parent
	return len(key.Children) == 1 && site.Column > key.Column && awaits(key, site) && guess{name: strings.ToLower(site.Print.Path().Last())}.named(key)
}

// Meant returns the level that an action's lines are meant for, and what is
// wrong with the place of its first line. That is "" where nothing is.
func Meant(pass *rewrite.Pass, site *outline.Site) (level Level, fault string) {
	g := newGuess(pass, site)
	parent, first := site.Parent, site.Print.First(site.Shift)
	if fault = g.fault(); fault != "" {
		if best, ok := g.best(); ok && best.Parent != parent {
			return best, fault
		}
	}
	level = g.level(parent)
	switch others := siblings(parent, site); {
	case site.Block != nil && (!InDocument(site) || parent == site.Block && len(others) == 0), beside(site), parent.Kind == outline.Root:
		return level, ""
	case first == parent.Column && parent.Kind == outline.Key && level.Column != first && g.suits(parent.Parent.Type()) <= 0 &&
		(parent.Type().Shape() == change.Object || len(others) == 0 && g.isMapFor(parent)):
		return level, "is printed beside the key " + parent.Key + ", not below it"
	case g.hint == change.Array && len(others) > 0 && !slices.ContainsFunc(others, func(s *outline.Site) bool { return s.Kind != outline.Key || s.Column != first+2 || s.ID < site.ID }):
		return Level{parent, first}, "" // the keys go on with the last item that it prints
	case first != level.Column && slices.ContainsFunc(others, func(s *outline.Site) bool { return s.Column == level.Column }):
		return level, "is not level with the lines beside it"
	default:
		return level, ""
	}
}
