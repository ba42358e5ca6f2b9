package depth

import (
	"slices"

	"chartmod/rewrite/change"
	"chartmod/rewrite/outline"
)

// A Level is a place for an action's lines.
type Level struct {
	Parent *outline.Site
	Column int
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

// level returns the column of a parent's children.
func (g guess) level(parent *outline.Site) Level {
	others := siblings(parent, g.site)
	isFixed := func(s *outline.Site) bool { return s.Print == nil && !movable(s, g.site) }
	if i := slices.IndexFunc(others, isFixed); i >= 0 {
		return Level{parent, others[i].Column}
	}
	isList := parent.Type().Shape() == change.Array || g.shape == change.Array
	mayBeLevel := isList && parent.Kind == outline.Key && !beside(g.site)
	isBelow := func(column int) bool { return column > parent.Column && column <= parent.Column+4 }
	switch rest, written := g.site.Column, g.site.Print.Lead; {
	case parent.Kind == outline.Root:
		return Level{parent, 0}
	case slices.ContainsFunc(others, func(s *outline.Site) bool { return s.Print == nil || s.Column > parent.Column }):
		return Level{parent, g.majority(parent, others)}
	case isBelow(rest) || rest == parent.Column && mayBeLevel:
		return Level{parent, rest}
	case isBelow(written) && g.site.Print.Position == outline.Alone:
		return Level{parent, written}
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
		sameCall := func(voter *outline.Site) bool { return voter.Caller == s.Caller }
		hasVoted := movable(s, g.site) && slices.ContainsFunc(voters, sameCall)
		if !hasVoted && (s.Print == nil || s.Column > parent.Column) {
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
	site, file, at := g.site, g.site.File, g.site.Offset
	own := site.Guards
	if file.Margin(at) == "" && own != nil && own.File == file && file.NextLine(own.Branch.Tag.Start) == at {
		at = own.Branch.Tag.Start // `indent` needs the first column, but its condition does not
	}
	margin := len(file.Margin(at))
	return file.StartsLine(at) && site.Shift+margin == level.Column && (margin > 0 || site.Column == level.Column)
}

// awaits reports whether a key stands just before the site, and has nothing below it yet.
func awaits(key, site *outline.Site) bool {
	isOpen := (key.Kind == outline.Key || key.Kind == outline.Item) && (key.Opens() || key.OpensBlock())
	precedes := func(s *outline.Site) bool { return s.ID < site.ID && !Exclusive(s, site) }
	return isOpen && site.Guards.Within(key.Guards) && slices.Contains(site.After, key) &&
		!slices.ContainsFunc(key.Children, precedes)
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
	var best Level
	top := -1
	for _, parent := range g.open() {
		level := g.level(parent)
		canHold := (g.fit(parent.Type()) != misfits || parent.OpensBlock()) && !g.adds(parent) && !g.isListIn(parent)
		// A custom resource may have more fields than are known, but nothing is moved there on that chance.
		lacksKeys := len(g.keys) > 0 && len(parent.Type().Fields()) > 0 && !slices.ContainsFunc(g.keys, parent.Type().Has)
		isGuess := lacksKeys && !awaits(parent, g.site) && !g.named(parent)
		if score := g.score(level); score > top && canHold && !isGuess {
			best, top = level, score
		}
	}
	return best, top >= 0
}

// score adds up the signs that the action's lines are meant for a level.
func (g guess) score(level Level) int {
	site, parent, field := g.site, level.Parent, g.site.Print.Path().Last()
	score := 0
	for _, sign := range []struct {
		holds  bool
		weight int
	}{
		{awaits(parent, site), 8},
		{g.belongs(parent) && parent.Kind == outline.Key, 8},
		{g.fit(parent.Type()) == fits, 8},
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
	return score
}

// beside reports whether an action starts on the line of a key or dash, and is all that follows it.
func beside(site *outline.Site) bool {
	p := site.Print
	return !p.Breaks() && (p.Position == outline.AfterKey || p.Position == outline.AfterDash)
}
