package chart

import (
	"cmp"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	helm "helm.sh/helm/v4/pkg/chart/v2"

	"chartmod/rewrite/change"
)

// anyVersion is the constraint of a dependency that was not vendored as declared.
const anyVersion = ">=0.0.0-0"

// A Part is a chart or one of its subcharts, at any depth.
type Part struct {
	Section change.Path // where its values are; empty for the chart itself
	// Unknown marks a dependency that is absent, or for which a namesake stands in.
	Unknown          bool
	Templates, Files map[string]string
	Defaults         map[string]any
	Name             string
	Schema           []byte
	// HelmReads are the values that Helm reads for its dependencies, below Section.
	HelmReads []change.Path
}

// Parts returns the chart and its subcharts, parents first. One with two aliases is there twice.
func (c *Chart) Parts() []Part {
	all := parts(c.loaded, nil, false)
	for i, part := range all {
		all[i].Unknown = part.Unknown || slices.ContainsFunc(c.Dependencies, func(d Dependency) bool {
			return d.Origin == Namesake && part.Section.Within(change.Path{d.Section})
		})
	}
	return all
}

func parts(c *helm.Chart, section change.Path, unknown bool) []Part {
	all := []Part{
		{Section: section, Unknown: unknown, Templates: texts(c.Templates), Files: texts(c.Files), Defaults: c.Values},
	}
	all[0].Name, all[0].Schema = c.Name(), c.Schema
	for _, d := range c.Metadata.Dependencies {
		name := cmp.Or(d.Alias, d.Name)
		all[0].HelmReads = append(all[0].HelmReads, helmReads(d, name)...)
		if sub := subchart(c, d.Name); sub == nil {
			all = append(all, Part{Section: section.Child(name), Unknown: true})
		} else {
			namesake := d.Version == anyVersion && !strings.HasPrefix(d.Repository, "file://")
			all = append(all, parts(sub, section.Child(name), unknown || namesake)...)
		}
	}
	subs := slices.SortedFunc(slices.Values(c.Dependencies()), func(a, b *helm.Chart) int {
		return cmp.Compare(a.Name(), b.Name())
	})
	for _, sub := range subs {
		if !slices.ContainsFunc(c.Metadata.Dependencies, func(d *helm.Dependency) bool { return d.Name == sub.Name() }) {
			all = append(all, parts(sub, section.Child(sub.Name()), unknown)...)
		}
	}
	return all
}

func subchart(c *helm.Chart, name string) *helm.Chart {
	if i := slices.IndexFunc(c.Dependencies(), func(sub *helm.Chart) bool { return sub.Name() == name }); i >= 0 {
		return c.Dependencies()[i]
	}
	return nil
}

func helmReads(d *helm.Dependency, section string) []change.Path {
	var paths []change.Path
	for condition := range strings.SplitSeq(d.Condition, ",") {
		if condition = strings.TrimSpace(condition); condition != "" {
			paths = append(paths, change.ParsePath(condition))
		}
	}
	for _, tag := range d.Tags {
		paths = append(paths, change.Path{"tags", tag})
	}
	for _, imported := range d.ImportValues {
		entry, _ := imported.(map[string]any)
		child, _ := entry["child"].(string)
		paths = append(paths, change.Path{section}.Child(change.ParsePath(cmp.Or(child, "exports"))...))
	}
	return paths
}

func texts(files []*common.File) map[string]string {
	all := make(map[string]string, len(files))
	for _, file := range files {
		all[file.Name] = string(file.Data)
	}
	return all
}
