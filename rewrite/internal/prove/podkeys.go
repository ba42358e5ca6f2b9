package prove

import (
	"fmt"
	"hash/crc32"
	"maps"
	"regexp"
	"slices"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/reach"
	"chartmod/rewrite/internal/render"
	"chartmod/rewrite/kube"
	"chartmod/rewrite/outline"
)

func tagOf(path change.Path) string {
	return fmt.Sprintf("%s%04x", render.Placeholder, crc32.ChecksumIEEE([]byte(path.String()))&0xffff)
}

func (p *Prover) withSamples(state reach.State, field string, paths []change.Path) reach.State {
	for _, path := range paths {
		if sample := reach.PodField(field, tagOf(path)); p.TextOnly(path) && change.TypeOf(sample).Collection() {
			state = p.With(state, path, reach.YAML(sample))
		} else if p.NamesOnly(path) {
			state = p.With(state, path, names(sample))
		} else {
			state = p.With(state, path, sample)
		}
	}
	return state
}

// TextOnly reports whether the templates print a value only as the text that it is.
func (p *Prover) TextOnly(path change.Path) bool {
	prints := p.Outline.PrintsOf(path)
	return len(prints) > 0 && !slices.ContainsFunc(prints, func(s *outline.Site) bool { return s.Print.Dumps() || s.Print.Uses("toJson") })
}

// NamesOnly reports whether the templates take a value as a list of words, and print each as `- name: WORD`.
func (p *Prover) NamesOnly(path change.Path) bool {
	items := p.Outline.PrintsOf(path.Child(change.Each))
	return len(items) > 0 && !slices.ContainsFunc(items, func(s *outline.Site) bool { return s.Print.Dumps() || s.Parent.Key != "name" })
}

// names returns the names of a list's items.
func names(sample any) any {
	var words []any
	for _, name := range descend(hit{value: sample}, []change.Step{{Key: change.Each}, {Key: "name"}}) {
		words = append(words, name.value)
	}
	return words
}

var (
	partOfAffinity = regexp.MustCompile(`(?i)(anti|node|pod|session)affinity$`)
	separators     = strings.NewReplacer("_", "", "-", "")
)

// likelyKeys returns the values that the text suggests for a field: those that
// the pod's manifest reads and that are named like it, and those printed under its key.
func (p *Prover) likelyKeys(pod *Pod, field string) []change.Path {
	var paths []change.Path
	add := func(path change.Path) {
		now := change.TypeOf(reach.Get(p.Defaults.Values, path))
		isWord := p.Outline.Used(path, outline.Compared) && len(p.Outline.PrintsOf(path)) == 0 || now == change.Boolean
		// `.Values` inside a `with` is a slip, and so is the value of another field.
		if slices.Contains(path, "Values") || path.Last() != field && slices.Contains(kube.SchedulingFields(), path.Last()) {
			return
		}
		if len(path) > 0 && (!isWord || !kube.PodSpec().Field(field).Shape().Collection()) && !slices.ContainsFunc(paths, path.Equal) {
			paths = append(paths, path)
		}
	}
	addNamed := func(path change.Path) {
		for i, step := range path {
			if strings.ContainsAny(step, "_-") { // node_selector
				step = separators.Replace(step)
			}
			if len(step) >= len(field) && strings.EqualFold(step[len(step)-len(field):], field) && !partOfAffinity.MatchString(step) {
				add(path[: i+1 : i+1])
			}
		}
	}
	for _, read := range pod.Site.Doc.Home.Reads {
		addNamed(read.Path)
	}
	if pod.Spec == nil {
		return paths
	}
	for _, key := range pod.Spec.Keys(field) {
		for _, child := range key.Children {
			if child.Kind == outline.Action && child.Print.Position != outline.InKey {
				add(child.Print.Path())
				for _, value := range child.Print.Expr.Values() { // a variable may have read it before the document's `---`
					addNamed(value.Path)
				}
			}
			for _, guard := range child.Guards.Beyond(key.Guards) {
				if guard.Expr.Op == outline.Value && p.Outline.Used(guard.Expr.Path, outline.Ranged, outline.Paired) {
					add(guard.Expr.Path)
				}
			}
		}
	}
	// A section that is set as a whole would take the place of its own keys.
	return slices.DeleteFunc(paths, func(path change.Path) bool {
		return slices.ContainsFunc(paths, func(inner change.Path) bool { return len(inner) > len(path) && inner.Within(path) })
	})
}

// declaredKeys returns the keys of the defaults that have a field's name.
func (p *Prover) declaredKeys(field string) []change.Path {
	if p.survey.declared == nil {
		p.survey.declared = map[string][]change.Path{}
		var walk func(section map[string]any, path change.Path)
		walk = func(section map[string]any, path change.Path) {
			for _, key := range slices.Sorted(maps.Keys(section)) {
				if inner, ok := section[key].(map[string]any); slices.Contains(p.config.Fields, key) {
					if !p.Outline.Used(path.Child(key), outline.Compared) {
						p.survey.declared[key] = append(p.survey.declared[key], path.Child(key))
					}
				} else if ok {
					walk(inner, path.Child(key))
				}
			}
		}
		walk(p.chart.Defaults(), nil)
	}
	return p.survey.declared[field]
}
