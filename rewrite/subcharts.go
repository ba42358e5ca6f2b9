package rewrite

import (
	"path/filepath"
	"slices"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/chart"
	"chartmod/rewrite/internal/document"
	"chartmod/rewrite/internal/prove"
	"chartmod/rewrite/kube"
)

// A subchart is a dependency whose pods the chart's own keys do not place.
type subchart struct {
	section  string
	sentence string // with `code spans`
}

// subcharts describes the dependencies that have, or may have, pods. It advises
// setting their keys only where a render shows that this works.
func (t *try) subcharts() []subchart {
	if !slices.ContainsFunc(t.fixed, (*outcome).wires) {
		return nil
	}
	var all []subchart
	for _, d := range t.chart.Dependencies {
		if !d.MayHavePods() {
			continue
		}
		text := "The pods of the " + code(d.Section) + " subchart are not covered"
		if d.Origin == chart.Vendored || d.Origin == chart.Local {
			pods, pinned, rendered := t.prover.SubchartPods(d.Section, kube.SchedulingFields())
			if rendered && pods == 0 {
				continue
			}
			if rendered && pinned == pods {
				all = append(all, subchart{d.Section, text + "; set the same keys under " + code(d.Section) + "."})
				continue
			}
		}
		all = append(all, subchart{d.Section, text + t.mustReach(d) + "."})
	}
	return all
}

// mustReach names the version of a dependency that can be placed, where its source is in the tree.
func (t *try) mustReach(d chart.Dependency) string {
	i := slices.IndexFunc(t.options.Tree, func(c Chart) bool { return d.Dir != "" && sameFolder(c.Dir, d.Dir) })
	if i < 0 {
		i = slices.IndexFunc(t.options.Tree, func(c Chart) bool { return c.Name == d.Name && !sameFolder(c.Dir, t.chart.Dir) })
	}
	if i < 0 {
		return ""
	}
	switch source := t.options.Tree[i]; {
	case t.placeable(source.Dir) && source.Version == d.Version:
		return ""
	case t.placeable(source.Dir):
		return "; version " + code(source.Version) + " of that chart has such keys of its own"
	case source.Next != "":
		return "; to place them, the dependency must reach version " + code(source.Next)
	default:
		return "; to place them, the dependency must reach a version after " + code(source.Version)
	}
}

func sameFolder(a, b string) bool {
	a, _ = filepath.Abs(a)
	b, _ = filepath.Abs(b)
	return a == b
}

// placeable reports whether every pod of the chart in dir takes the scheduling fields as it stands.
func (t *try) placeable(dir string) bool {
	known, surveyed := t.placeables[dir]
	if surveyed {
		return known
	}
	t.placeables[dir] = false
	c := chart.Open(dir)
	if document.Open(document.Source{Read: c.Read}).Check() != nil || c.Load(t.options.folders()) != nil {
		return false // that chart's own run reports it
	}
	prover, err := prove.New(c, Options{}.proving(func(change.Path) change.About { return change.About{} }))
	if err != nil {
		return false
	}
	defer prover.Close()
	t.placeables[dir] = !slices.ContainsFunc(prover.Pods(), func(pod *Pod) bool {
		return slices.ContainsFunc(kube.SchedulingFields(), func(field string) bool { return len(pod.Fields[field].Takes) == 0 })
	})
	return t.placeables[dir]
}
