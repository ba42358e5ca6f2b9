package chart

import (
	"bytes"
	"cmp"
	"maps"
	"reflect"
	"slices"

	helm "helm.sh/helm/v4/pkg/chart/v2"
)

// Align gives two versions of a chart the same copy of each dependency that one
// of them lacks, as git does where it ignores charts/*.tgz. It returns those
// whose pin has changed although they cannot be compared.
func Align(old, now *Chart) (repinned []Dependency) {
	for i, d := range now.Dependencies {
		k := slices.IndexFunc(old.Dependencies, func(other Dependency) bool {
			return other.Section == d.Section && other.Name == d.Name
		})
		if k < 0 || !d.Unknown() && !old.Dependencies[k].Unknown() {
			continue
		}
		was := old.Dependencies[k]
		if was.Version != d.Version {
			repinned = append(repinned, d)
		}
		if d.Origin != Absent && was.Unknown() {
			old.take(k, now, d)
		} else if was.Origin != Absent {
			now.take(i, old, was)
		}
	}
	return repinned
}

func (c *Chart) take(index int, lender *Chart, d Dependency) {
	others := slices.DeleteFunc(slices.Clone(c.loaded.Dependencies()), func(sub *helm.Chart) bool {
		return sub.Name() == d.Name
	})
	c.loaded.SetDependencies(append(others, Clone(subchart(lender.loaded, d.Name)))...)
	c.Dependencies[index].Origin, c.Dependencies[index].Library = d.Origin, d.Library
	for _, declared := range c.loaded.Metadata.Dependencies {
		if declared.Name == d.Name {
			declared.Version = cmp.Or(lender.constraint(d.Name), anyVersion)
		}
	}
}

func (c *Chart) constraint(name string) string {
	for _, declared := range c.loaded.Metadata.Dependencies {
		if declared.Name == name {
			return declared.Version
		}
	}
	return ""
}

// WithVersionsOf returns a copy in which the chart and its subcharts have the
// versions that they have in another, or the chart itself if they have them already.
func (c *Chart) WithVersionsOf(other *Chart) *Chart {
	out := *c
	out.loaded = Clone(c.loaded)
	if !takeVersions(out.loaded, other.loaded) {
		return c
	}
	return &out
}

func takeVersions(c, other *helm.Chart) (changed bool) {
	changed, c.Metadata.Version = c.Metadata.Version != other.Metadata.Version, other.Metadata.Version
	for _, sub := range c.Dependencies() {
		if theirs := subchart(other, sub.Name()); theirs != nil && takeVersions(sub, theirs) {
			changed = true
			for _, declared := range c.Metadata.Dependencies {
				if declared.Name == sub.Name() && declared.Version != anyVersion {
					declared.Version = sub.Metadata.Version // or Helm would not apply the alias
				}
			}
		}
	}
	return changed
}

// Same reports whether two charts are the same to Helm.
func (c *Chart) Same(other *Chart) bool { return same(c.loaded, other.loaded) }

func same(a, b *helm.Chart) bool {
	return reflect.DeepEqual(a.Metadata, b.Metadata) && reflect.DeepEqual(a.Values, b.Values) &&
		bytes.Equal(a.Schema, b.Schema) &&
		maps.Equal(texts(a.Templates), texts(b.Templates)) && maps.Equal(texts(a.Files), texts(b.Files)) &&
		len(a.Dependencies()) == len(b.Dependencies()) && !slices.ContainsFunc(a.Dependencies(), func(sub *helm.Chart) bool {
		theirs := subchart(b, sub.Name())
		return theirs == nil || !same(sub, theirs)
	})
}
