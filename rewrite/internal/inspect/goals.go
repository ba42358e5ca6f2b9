package inspect

import (
	"slices"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/states"
	"chartmod/rewrite/outline"
)

// goals returns what the states of a template should bring about: each condition going either way, a value in each
// dump, and the pairs of conditions that the text suggests may clash.
func (n *Inspection) goals(template string, steps []*outline.Step) []states.Goal {
	var taken, skipped []states.Goal
	add := func(step *outline.Step, outer *outline.Guard) {
		g := step.Opens
		if g == nil || step.Expr == nil || step.File.Name != template && n.followed[g.Branch] {
			return
		}
		n.followed[g.Branch] = true
		taken, skipped = append(taken, states.Goal{outer, g}), append(skipped, states.Goal{outer, states.Not(g)})
	}
	for _, step := range steps {
		add(step, nil)
		if g := step.Guards; g.ChoosesAHelper() && step.File.Name == template {
			taken = append(taken, states.Goal{g})
		}
		for _, inner := range n.librarySteps(step) {
			add(inner, step.Guards)
			taken = append(taken, n.filled(inner.Expr, step.Guards, inner.Guards)...)
		}
		taken = append(taken, n.filled(step.Expr, step.Guards)...)
	}
	for _, doc := range n.Outline.Documents {
		if doc.Template == template && !doc.Detached {
			skipped = append(skipped, clashes(doc)...)
		}
	}
	return append(taken, skipped...)
}

// librarySteps returns the steps of the helper that a step prints, if that is a library's whose source is known.
func (n *Inspection) librarySteps(step *outline.Step) (steps []*outline.Step) {
	if step.Expr == nil || n.Loaded.Partial() {
		return nil
	}
	step.Expr.Visit(func(e *outline.Expr) {
		name, _ := e.Included()
		if helper := n.Outline.Helper(name); helper != nil && !helper.Own && helper.Structured() {
			steps = append(steps, n.Outline.Expand(e).Steps...)
		}
	})
	return steps
}

// filled asks for two entries or items in a value that is dumped or ranged over, as one hides many faults.
func (n *Inspection) filled(e *outline.Expr, guards ...*outline.Guard) (goals []states.Goal) {
	if e == nil || e.Op != outline.Value && !e.Calls("toYaml") {
		return nil
	}
	for _, value := range e.Values() {
		now := states.Get(n.Defaults.Values, value.Path)
		isListed := e.Op != outline.Value || n.Outline.Used(value.Path, outline.Ranged, outline.Paired)
		isListedCollection := len(value.Path) > 0 && isListed && change.TypeOf(now).Collection()
		if isListedCollection && len(states.GetAll(now, change.Path{change.Each})) < 2 {
			size := &outline.Expr{Op: outline.Call, Func: "len", Args: []*outline.Expr{value}}
			two := &outline.Expr{Op: outline.Call, Func: "gt", Args: []*outline.Expr{size, {Op: outline.Literal, Literal: 1.0}}}
			goals = append(goals, append(slices.Clone(guards), &outline.Guard{Expr: two, Want: true}))
		}
	}
	return goals
}

// misfitBefore returns a line that cannot share its parent with a site, as it is of another kind or column.
func misfitBefore(site *outline.Site) *outline.Site {
	if len(site.Parent.Children) == 0 {
		return nil
	}
	first := site.Parent.Children[0]
	isLine := func(s *outline.Site) bool { return s.Kind == outline.Key || s.Kind == outline.Item }
	if site.Block == nil && isLine(site) && isLine(first) && (first.Kind != site.Kind || first.Column != site.Column) {
		return first
	}
	return nil
}

// clashes returns the pairs of conditions under which a line is printed without its key or beside one that it does not
// fit, a key twice, or a mount without its volume.
func clashes(doc *outline.Document) (goals []states.Goal) {
	without := func(site, needed *outline.Site) {
		for _, g := range needed.Guards.Beyond(site.Guards) {
			goals = append(goals, states.Goal{site.Guards, states.Not(g)})
		}
	}
	kinds := doc.Root.Keys("kind")
	volumes, firsts := map[string][]*outline.Site{}, map[*outline.Site]map[string]*outline.Site{}
	for _, site := range doc.Sites {
		if site.Key == "name" && site.Parent.Parent != nil && site.Parent.Parent.Key == "volumes" {
			volumes[site.Inline] = append(volumes[site.Inline], site)
		}
	}
	for _, site := range doc.Sites {
		if other := misfitBefore(site); other != nil {
			goals = append(goals, states.Goal{site.Guards, other.Guards})
		}
		if key := site.GuardedKey(); key != nil {
			without(site, key)
		}
		if without(site, site.Parent); site.Kind != outline.Key || site.Block != nil {
			continue
		}
		if site.Parent == doc.Root && len(kinds) == 1 {
			without(site, kinds[0])
		}
		if firsts[site.Parent] == nil {
			firsts[site.Parent] = map[string]*outline.Site{}
		}
		if first := firsts[site.Parent][site.Key]; first != nil {
			goals = append(goals, states.Goal{first.Guards, site.Guards})
		}
		firsts[site.Parent][site.Key] = site
		if site.Key == "name" && site.Parent.Parent != nil && site.Parent.Parent.Key == "volumeMounts" {
			for _, volume := range volumes[site.Inline] {
				without(site, volume)
			}
		}
	}
	return goals
}
