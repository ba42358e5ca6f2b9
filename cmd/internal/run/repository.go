package run

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"chartmod/cmd/internal/config"
	"chartmod/cmd/internal/release"
	"chartmod/cmd/internal/revision"
	"chartmod/cmd/internal/suite"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
)

// A repository is the charts under one root, and what its config and the flags ask for them.
type repository struct {
	config.Config

	root     string
	settings Settings
	tree     []rewrite.Chart
	releases *release.Repository
	suites   suite.Writer
	excluded globs
	values   []scopedValues

	// These are set only for --since.
	base *revision.Revision
	uses []use
}

type scopedValues struct {
	valueSet

	charts globs // none means all
}

// LoadConfig reads the .chartmod.yaml in root, if there is one.
func LoadConfig(root string) (config.Config, error) { return config.Load(root, Names()) }

func (p *plan) openRepository(root string, flagValues []valueSet) (*repository, error) {
	charts, settings := p.selected, p.Settings
	file := charts.shown(filepath.Join(root, config.Name))
	loaded, err := LoadConfig(root)
	if fault, ok := errors.AsType[*change.Fault](err); ok {
		fault.File = file
	}
	if err != nil {
		return nil, err
	}
	repo := &repository{
		Config:   settings.over(loaded),
		root:     root,
		settings: settings,
		tree:     charts.tree(root),
		excluded: exclusions(loaded.Exclude, settings.Exclude, charts.here, root),
	}
	repo.releases, repo.suites = release.Open(root, repo.dirs()), suite.NewWriter(repo.dirs())
	reader := valuesReader{open: func(name string) (*os.File, error) { return os.OpenInRoot(root, name) }}
	for _, values := range loaded.Values {
		read, err := reader.read(values.File)
		if err != nil {
			return nil, fmt.Errorf("%s: values: %w", file, err)
		}
		set, err := settings.valueSet(read)
		if err != nil {
			return nil, err
		}
		repo.values = append(repo.values, scopedValues{set, newGlobs(values.Charts, root)})
	}
	for _, set := range flagValues {
		repo.values = append(repo.values, scopedValues{valueSet: set})
	}
	return repo, nil
}

// dirs returns the folders of the repository's charts.
func (repo *repository) dirs() []string {
	dirs := make([]string, len(repo.tree))
	for i, chart := range repo.tree {
		dirs[i] = chart.Dir
	}
	return dirs
}

// valuesFor returns the user's sets of values for the chart in dir.
func (repo *repository) valuesFor(dir string) []valueSet {
	var sets []valueSet
	for _, values := range repo.values {
		if values.charts == nil || values.charts.match(dir, ".") {
			sets = append(sets, values.valueSet)
		}
	}
	return sets
}

// target returns what is to be done with a chart, or false if it is excluded.
func (repo *repository) target(chart *chosen) (Target, bool) {
	target := Target{Chart: chart.Chart, Rules: repo.Rules, Options: rewrite.Options{
		Fields:              repo.Fields,
		PerComponent:        repo.PerComponent,
		AllowDefaultChanges: repo.settings.AllowDefaultChanges,
		MechanicalOnly:      repo.settings.MechanicalOnly,
		SchemaFields:        repo.SchemaFields,
		KubeVersion:         repo.KubeVersion,
		APIVersions:         repo.APIVersions,
	}}
	options := &target.Options
	excluded := func(file string) bool { return repo.excluded.match(chart.Dir, file) }
	// FILE:LINE means what the report of the whole chart puts there.
	onlyTemplates := !chart.whole && len(chart.lines) == 0
	if onlyTemplates {
		options.Files = union(slices.DeleteFunc(slices.Sorted(slices.Values(chart.files)), excluded))
	}
	if excluded(".") || onlyTemplates && len(options.Files) == 0 {
		return Target{}, false
	}
	if len(repo.excluded) > 0 {
		included := func(file string) bool { return !excluded(file) }
		options.Exclude = slices.DeleteFunc(filesBelow(chart.Dir, chart.Dir), included)
	}
	target.choosePatterns(repo.Config, Names().WithRules(repo.Rules))
	for _, key := range repo.Keys {
		options.Keys = append(options.Keys, change.ParsePath(key))
	}
	for _, set := range repo.valuesFor(chart.Dir) {
		options.Values = append(options.Values, set.ValueSet)
		target.Written = append(target.Written, set.written...)
	}
	return target, true
}
