package inspect

import (
	"maps"
	"slices"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/manifest"
	"chartmod/rewrite/internal/render"
	"chartmod/rewrite/internal/states"
	"chartmod/rewrite/outline"
)

// outliveTheirObjects returns the references that stay as they are while a value such as existingSecret puts the
// user's own object in the place of the chart's. Its name, or a reference that follows it, must show that.
func (n *Inspection) outliveTheirObjects(
	references []reference, objects objectIndex, base states.State,
) (problems []Problem) {
	byTarget := map[identity][]reference{}
	for _, ref := range references {
		byTarget[ref.target] = append(byTarget[ref.target], ref)
	}
	for _, name := range slices.SortedFunc(maps.Keys(byTarget), identity.compare) {
		target := objects[name]
		if target == nil {
			continue
		}
		for _, path := range n.replacers(target) {
			problems = append(problems, n.leftBehind(byTarget[name], target, n.With(base, path, render.Placeholder), path)...)
		}
	}
	return problems
}

// replacers returns the empty strings that the conditions around an object ask for.
func (n *Inspection) replacers(object *manifest.Object) (paths []change.Path) {
	isAnEmptyName := func(path change.Path) bool {
		value, about := states.Get(n.Defaults.Values, path), n.About(path)
		return (value == "" || value == nil && (about.Declared || about.Commented)) && !slices.Contains(path, change.Each)
	}
	for _, doc := range n.Outline.Documents {
		if doc.Template != object.Template || doc.Detached {
			continue
		}
		for _, kind := range doc.Root.Keys("kind") {
			for _, path := range n.askedBy(kind.Guards) {
				if isAnEmptyName(path) && !slices.ContainsFunc(paths, path.Equal) {
					paths = append(paths, path)
				}
			}
		}
	}
	return paths[:min(len(paths), maxRenamers)]
}

// askedBy returns the values that some conditions read, those in helpers too.
func (n *Inspection) askedBy(guards *outline.Guard) (paths []change.Path) {
	for _, g := range guards.All() {
		paths = append(paths, n.Outline.ValuesOf(g.Expr)...)
	}
	return paths
}

// leftBehind returns the problems of the references to an object that a state leaves out.
func (n *Inspection) leftBehind(
	references []reference, target *manifest.Object, state states.State, replacer change.Path,
) (problems []Problem) {
	isGone := func(state states.State) bool {
		return n.run(target.Template)(state).Failure() == nil && !n.makes(target.Template, identityOf(target), state)
	}
	if !isGone(state) {
		return nil
	}
	follower := slices.IndexFunc(references, func(ref reference) bool {
		return n.madeUpAt(ref, state).target == identity{target.Kind(), render.Placeholder}
	})
	if follower < 0 && !strings.HasPrefix(replacer.Last(), "existing") {
		return nil
	}
	for _, ref := range references {
		shows := func(state states.State) bool {
			isSet := states.Get(state.Values, replacer) == render.Placeholder
			return isSet && n.stillAt(ref, state).target != identity{} && isGone(state)
		}
		if mayMeanAnother(ref) || !shows(state) {
			continue
		}
		fewest := n.Fewest(state, shows)
		if _, isAccepted := n.accepted("", fewest); isAccepted {
			p := n.problemOf(n.stillAt(ref, fewest), fewest, "which "+replacer.String()+" takes the place of")
			if p.Renamer, p.other = replacer, (outline.Place{}); follower >= 0 {
				p.other = n.problemOf(n.madeUpAt(references[follower], state), state, "").Place
			}
			problems = append(problems, p)
		}
	}
	return problems
}

// mayMeanAnother reports whether a reference is optional, or in a hook that may want the last release's object.
func mayMeanAnother(ref reference) bool {
	optional := manifest.Hit{Value: ref.Body}.Find(ref.Field.Parent().Child("optional"))
	runsBeforeAnUpgrade := strings.Contains(ref.Text("metadata", "annotations", "helm.sh/hook"), "pre-upgrade")
	return len(optional) > 0 && optional[0].Value == true || runsBeforeAnUpgrade
}

// stillAt returns a reference as a state has it, if some item there names the same object in the same way.
func (n *Inspection) stillAt(ref reference, state states.State) reference {
	holder := func(r reference) any { return manifest.Hit{Value: r.Body}.Find(r.Field.Parent())[0].Value }
	for _, object := range n.run(ref.Template)(state).Objects() {
		for _, now := range referencesIn(object) {
			if now.Field.Path().Equal(ref.Field.Path()) && manifest.Equal(holder(now), holder(ref)) {
				return now
			}
		}
	}
	return reference{}
}
