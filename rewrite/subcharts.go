package rewrite

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"chartmod/internal/sentence"
	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/chart"
	"chartmod/rewrite/internal/pods"
	"chartmod/rewrite/internal/states"
	"chartmod/rewrite/kube"
)

// A subchart is a dependency whose pods the chart's own keys do not place.
type subchart struct {
	section string
	hasKeys bool   // its own keys place them
	needs   string // or else the version of it that has such keys, if that is known
}

// uncovered returns the sentence that the pods of some subcharts are not covered, with `code spans`.
func (t *try) uncovered(subcharts []subchart) string {
	var names, sections, versions []string
	for _, sub := range subcharts {
		if names = append(names, code(sub.section)); sub.hasKeys {
			sections = append(sections, code(sub.section))
		} else if sub.needs != "" {
			versions = append(versions, sub.needs)
		}
	}
	noun := " subchart"
	if len(names) > 1 {
		noun += "s"
	}
	text := "The pods of the " + sentence.List(names, "and") + noun + " are not covered by " +
		codeList(t.gainedAtTop(), "or")
	if len(sections) > 0 {
		text += "; set the same keys under " + sentence.List(sections, "and")
	}
	if len(versions) > 0 {
		text += "; placing them needs " + sentence.List(versions, "and")
	}
	return text + "."
}

// subcharts describes the dependencies that have, or may have, pods. It advises
// setting their keys only where a render shows that this works.
func (t *try) subcharts() []subchart {
	if len(t.gainedAtTop()) == 0 {
		return nil // nobody expects the key of one component to move a subchart
	}
	var all []subchart
	for _, d := range t.chart.Dependencies {
		if !d.MayHavePods() || t.isAbsentLibrary(d) {
			continue
		}
		sub := subchart{section: d.Section}
		if d.Origin == chart.Vendored || d.Origin == chart.Local {
			pods, pinned, rendered := t.survey.SubchartPods(d.Section, kube.SchedulingFields())
			if rendered && pods == 0 {
				continue
			}
			sub.hasKeys = rendered && pinned == pods
		}
		if !sub.hasKeys {
			sub.needs = t.mustReach(d)
		}
		all = append(all, sub)
	}
	return all
}

// isAbsentLibrary reports whether a dependency that is not at hand only lends helpers: the chart calls
// some by its name, and has no values for it.
func (t *try) isAbsentLibrary(d chart.Dependency) bool {
	isItsHelper := func(name string) bool { return strings.HasPrefix(name, d.Name+".") }
	return slices.ContainsFunc(t.prover.Outline.Missing, isItsHelper) && !t.docs.About(change.Path{d.Section}).Declared
}

// mustReach names the version of a dependency that can be placed, where its source is in the tree.
func (t *try) mustReach(d chart.Dependency) string {
	i := slices.IndexFunc(t.options.Tree, func(c Chart) bool { return d.Dir != "" && sameFolder(c.Dir, d.Dir) })
	if i < 0 {
		isNamesake := func(c Chart) bool { return c.Name == d.Name && !sameFolder(c.Dir, t.chart.Dir) }
		i = slices.IndexFunc(t.options.Tree, isNamesake)
	}
	if i < 0 {
		return ""
	}
	switch source := t.options.Tree[i]; {
	case t.placeable(source.Dir) && source.Version == d.Version:
		return ""
	case t.placeable(source.Dir):
		return "version " + code(source.Version) + " of " + code(d.Name)
	case source.Next != "":
		return "version " + code(source.Next) + " of " + code(d.Name)
	default:
		return "a version of " + code(d.Name) + " after " + code(source.Version)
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
	loaded := t.neighbour(dir)
	if loaded == nil {
		return false
	}
	c, err := states.New(loaded, Options{}.states(func(change.Path) change.About { return change.About{} }))
	if err != nil {
		return false
	}
	defer c.Close()
	survey := pods.Survey{Chart: c, Fields: kube.SchedulingFields()}
	t.placeables[dir] = !slices.ContainsFunc(survey.Pods(), func(pod *pods.Pod) bool {
		lacks := func(field string) bool { return len(pod.Fields[field].Takes) == 0 }
		return slices.ContainsFunc(kube.SchedulingFields(), lacks)
	})
	return t.placeables[dir]
}

// HasSubchartPods reports whether some dependency may bring pods.
func (p *Pass) HasSubchartPods() bool {
	return slices.ContainsFunc(p.try.chart.Dependencies, func(d chart.Dependency) bool {
		return d.MayHavePods() && !p.try.isAbsentLibrary(d)
	})
}

// SubchartsWithout returns the dependencies that may have pods, and are not seen to read a global value.
func (p *Pass) SubchartsWithout(global change.Path) (sections []string) {
	for _, d := range p.try.chart.Dependencies {
		namesIt := func(part chart.Part) bool {
			isItsOwn := len(part.Section) > 0 && part.Section[0] == d.Section
			return isItsOwn && slices.ContainsFunc(slices.Collect(maps.Values(part.Templates)), func(text string) bool {
				return strings.Contains(text, "."+global.Last())
			})
		}
		if d.MayHavePods() && !p.try.isAbsentLibrary(d) && !slices.ContainsFunc(p.try.chart.Parts(), namesIt) {
			sections = append(sections, d.Section)
		}
	}
	return sections
}
