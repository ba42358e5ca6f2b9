package pods

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/manifest"
	"chartmod/rewrite/internal/states"
	"chartmod/rewrite/kube"
	"chartmod/rewrite/outline"
)

func (s *Survey) withSamples(state states.State, field string, paths []change.Path) states.State {
	for _, path := range paths {
		sample := states.PodField(field, states.Tag(path))
		if s.Outline.TextOnly(path) && change.TypeOf(sample).Collection() {
			state = s.With(state, path, states.YAML(sample))
		} else if s.Outline.NamesOnly(path) {
			state = s.With(state, path, manifest.Names(sample))
		} else {
			state = s.With(state, path, sample)
		}
	}
	return state
}

var (
	partOfAffinity = regexp.MustCompile(`(?i)(anti|node|pod|session)affinity$`)
	separators     = strings.NewReplacer("_", "", "-", "")
)

// likelyKeys returns the values that the text suggests for a field: those that
// the pod's manifest reads and that are named like it, and those printed under its key.
func (s *Survey) likelyKeys(pod *Pod, field string) []change.Path {
	var found, paths []change.Path
	for _, read := range pod.Site.Doc.Home.Reads {
		found = append(found, namedSteps(read.Path, field)...)
	}
	if pod.Spec != nil {
		for _, key := range pod.Spec.Keys(field) {
			found = append(found, s.valuesUnder(key)...)
		}
	}
	for _, path := range found {
		if !slices.ContainsFunc(paths, path.Equal) && s.mayFill(path, field) {
			paths = append(paths, path)
		}
	}
	if pod.Spec == nil {
		return paths
	}
	// A section that is set as a whole would take the place of its own keys.
	return slices.DeleteFunc(slices.Clone(paths), func(path change.Path) bool {
		isBelow := func(inner change.Path) bool { return len(inner) > len(path) && inner.Within(path) }
		return slices.ContainsFunc(paths, isBelow)
	})
}

// namedSteps returns a value, and the sections above it, that are named like a field.
func namedSteps(path change.Path, field string) []change.Path {
	var paths []change.Path
	for i, step := range path {
		if strings.ContainsAny(step, "_-") { // node_selector
			step = separators.Replace(step)
		}
		endsInField := len(step) >= len(field) && strings.EqualFold(step[len(step)-len(field):], field)
		if endsInField && !partOfAffinity.MatchString(step) {
			paths = append(paths, path[:i+1:i+1])
		}
	}
	return paths
}

// valuesUnder returns the values that the lines of a key print, or range over.
func (s *Survey) valuesUnder(key *outline.Site) []change.Path {
	var paths []change.Path
	for _, child := range key.Children {
		if child.Kind == outline.Action && child.Print.Position != outline.InKey {
			paths = append(paths, child.Print.Path())
			for _, value := range child.Print.Expr.Values() { // a variable may have read it before the document's `---`
				paths = append(paths, namedSteps(value.Path, key.Key)...)
			}
		}
		for _, guard := range child.Guards.Beyond(key.Guards) {
			if guard.Expr.Op == outline.Value && s.Outline.Used(guard.Expr.Path, outline.Ranged, outline.Paired) {
				paths = append(paths, guard.Expr.Path)
			}
		}
	}
	return paths
}

// mayFill reports whether a value may be meant for a field.
func (s *Survey) mayFill(path change.Path, field string) bool {
	// `.Values` inside a `with` is a slip, and so is the value of another field.
	isOtherField := path.Last() != field && slices.Contains(kube.SchedulingFields(), path.Last())
	if len(path) == 0 || s.IsLost(path) || isOtherField {
		return false
	}
	isSwitch := change.TypeOf(states.Get(s.Defaults.Values, path)) == change.Boolean
	isWord := s.Outline.Used(path, outline.Compared) && len(s.Outline.PrintsOf(path)) == 0
	return !isSwitch && !isWord || !kube.PodSpec().Field(field).Shape().Collection()
}

// declaredKeys returns the keys of the defaults that have a field's name.
func (s *Survey) declaredKeys(field string) []change.Path {
	if s.declared == nil {
		s.declared = map[string][]change.Path{}
		var walk func(section map[string]any, path change.Path)
		walk = func(section map[string]any, path change.Path) {
			for _, key := range slices.Sorted(maps.Keys(section)) {
				if inner, ok := section[key].(map[string]any); slices.Contains(s.Fields, key) {
					if !s.Outline.Used(path.Child(key), outline.Compared) {
						s.declared[key] = append(s.declared[key], path.Child(key))
					}
				} else if ok {
					walk(inner, path.Child(key))
				}
			}
		}
		walk(s.Loaded.Defaults(), nil)
	}
	return s.declared[field]
}
