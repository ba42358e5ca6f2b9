package chart

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	helm "helm.sh/helm/v4/pkg/chart/v2"
)

// An Origin says where a dependency was found.
type Origin int

// The origins.
const (
	Absent   Origin = iota
	Vendored        // in charts/
	Local           // at its file:// path
	// Namesake is a chart of the same name in the tree. It lends its helpers and
	// defaults to the render, but is no evidence of what the pinned version does.
	Namesake
)

// A Dependency is a subchart, declared or just vendored.
type Dependency struct {
	Name    string
	Section string // its key in the values: the alias, or the name
	Version string // as pinned
	Origin  Origin
	Dir     string // of a Local or Namesake one
	Library bool   // it renders no manifest, as a library or a chart of CRDs
}

// Unknown reports whether the source of the pinned version is not at hand.
func (d Dependency) Unknown() bool { return d.Origin == Absent || d.Origin == Namesake }

// Partial reports whether some dependency is unknown, so that a helper which nothing defines may be its.
func (c *Chart) Partial() bool { return slices.ContainsFunc(c.Dependencies, Dependency.Unknown) }

// HasSubchart reports whether a top-level key of the values is a dependency's.
func (c *Chart) HasSubchart(section string) bool {
	return slices.ContainsFunc(c.Dependencies, func(d Dependency) bool { return d.Section == section })
}

// complete adds to a chart the dependencies that are not vendored but can be
// found, and describes them all. The trail ends with the chart's own folder.
func complete(c *helm.Chart, trail []string, tree map[string][]string) []Dependency {
	var all []Dependency
	found := map[string]Dependency{}
	for _, sub := range c.Dependencies() {
		found[sub.Name()] = Dependency{Origin: Vendored, Library: !hasManifests(sub)}
		if !slices.ContainsFunc(c.Metadata.Dependencies, func(d *helm.Dependency) bool { return d.Name == sub.Name() }) {
			all = append(all, Dependency{sub.Name(), sub.Name(), sub.Metadata.Version, Vendored, "", !hasManifests(sub)})
		}
	}
	for _, declared := range c.Metadata.Dependencies {
		d, known := found[declared.Name]
		if !known {
			d = borrow(c, declared, trail, tree)
			found[declared.Name] = d
		}
		d.Name, d.Section, d.Version = declared.Name, cmp.Or(declared.Alias, declared.Name), declared.Version
		all = append(all, d)
		if d.Origin == Local || d.Origin == Namesake {
			declared.Version = anyVersion // or Helm would not apply the alias
		}
	}
	slices.SortStableFunc(all, func(a, b Dependency) int { return cmp.Compare(a.Section, b.Section) })
	return all
}

func borrow(c *helm.Chart, declared *helm.Dependency, trail []string, tree map[string][]string) Dependency {
	here := trail[len(trail)-1]
	var places []Dependency
	if local, ok := strings.CutPrefix(declared.Repository, "file://"); ok {
		places = append(places, Dependency{Origin: Local, Dir: filepath.Join(here, filepath.FromSlash(local))})
	}
	namesakes := slices.Clone(tree[declared.Name])
	slices.SortStableFunc(namesakes, func(a, b string) int { return cmp.Compare(distance(here, a), distance(here, b)) })
	for _, dir := range namesakes {
		places = append(places, Dependency{Origin: Namesake, Dir: dir})
	}
	for _, d := range places {
		if slices.ContainsFunc(trail, func(dir string) bool { return distance(dir, d.Dir) == 0 }) {
			continue
		}
		_, sub, err := load(d.Dir, func(name string) bool { return d.Origin == Local || lends(name) })
		if err != nil || sub.Name() != declared.Name {
			continue // that chart's own run reports it
		}
		complete(sub, append(slices.Clip(trail), d.Dir), tree)
		c.AddDependency(sub)
		d.Library = sub.Metadata.Type == "library" || d.Origin == Local && !hasManifests(sub)
		return d
	}
	return Dependency{}
}

func hasManifests(c *helm.Chart) bool {
	return c.Metadata.Type != "library" &&
		(slices.ContainsFunc(c.Templates, func(f *common.File) bool { return !lends(f.Name) }) ||
			slices.ContainsFunc(c.Dependencies(), hasManifests))
}

// lends reports whether a namesake lends that file to a render.
func lends(name string) bool {
	base := path.Base(name)
	isSetting := slices.Contains([]string{MetadataFile, ValuesFile, "requirements.yaml"}, base)
	return strings.HasPrefix(base, "_") || !strings.Contains(name, "templates/") && isSetting
}

// distance counts the steps from one folder to another.
func distance(from, to string) int {
	from, _ = filepath.Abs(from)
	to, _ = filepath.Abs(to)
	if way, _ := filepath.Rel(from, to); way != "." {
		return 1 + strings.Count(way, string(filepath.Separator))
	}
	return 0
}

// SubchartTemplates returns the texts of all subcharts' templates that define
// helpers, by a name that starts with charts/, the shallowest first.
func (c *Chart) SubchartTemplates() (names, texts []string) {
	for queue := slices.Clone(c.loaded.Dependencies()); len(queue) > 0; queue = queue[1:] {
		slices.SortStableFunc(queue, func(a, b *helm.Chart) int {
			return cmp.Or(cmp.Compare(strings.Count(a.ChartPath(), "."), strings.Count(b.ChartPath(), ".")),
				cmp.Compare(a.Name(), b.Name()))
		})
		sub := queue[0]
		for _, file := range sub.Templates {
			if text := string(file.Data); strings.Contains(text, "define") {
				_, name, _ := strings.Cut(sub.ChartFullPath(), "/")
				names, texts = append(names, name+"/"+file.Name), append(texts, text)
			}
		}
		queue = append(queue, sub.Dependencies()...)
	}
	return names, texts
}

// MayHavePods reports whether the dependency is not known to be without pods.
func (d Dependency) MayHavePods() bool {
	if d.Origin != Namesake || d.Library {
		return !d.Library
	}
	f, err := readFolder(d.Dir, func(name string) bool { return strings.HasPrefix(name, "templates/") && !lends(name) })
	return err != nil || len(f.names) > 0
}
