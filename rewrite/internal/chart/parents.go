package chart

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	helm "helm.sh/helm/v4/pkg/chart/v2"
	"sigs.k8s.io/yaml"
)

// A Family says which charts of a tree hold which others.
type Family struct {
	needs map[string][]need // by the name of the dependency
}

// A need is a dependency that a chart takes from a file:// path, or has vendored.
type need struct {
	parent, parentName string
	local              string // its folder, where it has a file:// path
	version            string
}

// NewFamily reads the dependencies of the charts in some folders. It leaves out what it cannot read.
func NewFamily(dirs []string) *Family {
	family := &Family{needs: map[string][]need{}}
	for _, dir := range dirs {
		var meta helm.Metadata
		for _, name := range []string{MetadataFile, "requirements.yaml"} {
			if data, err := readFile(dir, name); err == nil {
				_ = yaml.Unmarshal(data, &meta) // that chart's own run reports it
			}
		}
		vendored, _ := os.ReadDir(filepath.Join(dir, "charts")) // most charts have none
		for _, d := range slices.DeleteFunc(meta.Dependencies, func(d *helm.Dependency) bool { return d == nil }) {
			n := need{parent: dir, parentName: meta.Name, version: cmp.Or(d.Version, anyVersion)}
			if local, ok := strings.CutPrefix(d.Repository, "file://"); ok {
				n.local = filepath.Join(dir, filepath.FromSlash(local))
			}
			isCopy := func(e os.DirEntry) bool { return e.Name() == d.Name || strings.HasPrefix(e.Name(), d.Name+"-") }
			if n.local != "" || slices.ContainsFunc(vendored, isCopy) {
				family.needs[d.Name] = append(family.needs[d.Name], n)
			}
		}
	}
	return family
}

// Parents returns the folders of the charts that hold a chart, at any depth: by its
// file:// path, or as a vendored copy whose constraint admits the chart's version.
func (f *Family) Parents(c *Chart) []string {
	var dirs []string
	var climb func(name, dir string, admits func(need) bool)
	climb = func(name, dir string, admits func(need) bool) {
		for _, n := range f.needs[name] {
			holds := n.local != "" && distance(n.local, dir) == 0 || n.local == "" && admits(n)
			if holds && distance(n.parent, c.Dir) > 0 && !slices.Contains(dirs, n.parent) {
				dirs = append(dirs, n.parent)
				climb(n.parentName, n.parent, func(need) bool { return true })
			}
		}
	}
	climb(c.Name, c.Dir, func(n need) bool { return Admits(n.version, c.Version) })
	return dirs
}

// Admits reports whether a version meets a constraint.
func Admits(constraint, version string) bool {
	c, constraintErr := semver.NewConstraint(constraint)
	v, versionErr := semver.NewVersion(version)
	return constraintErr == nil && versionErr == nil && c.Check(v)
}

// Holding returns the chart with another in the place of each subchart of that name.
func (c *Chart) Holding(sub *Chart) *Chart {
	out := *c
	out.loaded = Clone(c.loaded)
	var replace func(in *helm.Chart)
	replace = func(in *helm.Chart) {
		subs := slices.Clone(in.Dependencies())
		for i, other := range subs {
			if other.Name() == sub.Name {
				subs[i] = Clone(sub.loaded)
				subs[i].Metadata.Version = other.Metadata.Version // or Helm would not apply the alias
			} else {
				replace(other)
			}
		}
		in.SetDependencies(subs...)
	}
	replace(out.loaded)
	return &out
}
