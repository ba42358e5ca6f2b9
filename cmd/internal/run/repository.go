package run

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"chartmod/cmd/internal/config"
	"chartmod/cmd/internal/release"
	"chartmod/cmd/internal/suite"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
)

// A repository is the charts under one root, and what its config and the flags ask for them.
type repository struct {
	config.Config

	settings Settings
	tree     []rewrite.Chart
	releases *release.Repository
	suites   suite.Writer
	excluded globs
	values   []scopedValues
}

type scopedValues struct {
	valueSet

	charts globs // none means all
}

// LoadConfig reads the .chartmod.yaml in root, if there is one.
func LoadConfig(root string) (config.Config, error) { return config.Load(root, Names()) }

func openRepository(root string, charts *selection, settings Settings, flagValues []valueSet) (*repository, error) {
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
		settings: settings,
		tree:     charts.tree(root),
		excluded: slices.Concat(newGlobs(loaded.Exclude, root, ""), flagGlobs(settings.Exclude, charts.here, root)),
	}
	dirs := make([]string, len(repo.tree))
	for i, chart := range repo.tree {
		dirs[i] = chart.Dir
	}
	repo.releases, repo.suites = release.Open(root, dirs), suite.NewWriter(dirs)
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

// target returns what is to be done with a chart, or false if it is excluded.
func (repo *repository) target(chart *chosen) (Target, bool) {
	target := Target{Chart: chart.Chart, Options: rewrite.Options{
		Fields:              repo.Fields,
		PerComponent:        repo.PerComponent,
		AllowDefaultChanges: repo.settings.AllowDefaultChanges,
		MechanicalOnly:      repo.settings.MechanicalOnly,
		SchemaFields:        repo.SchemaFields,
		KubeVersion:         repo.KubeVersion,
		APIVersions:         repo.APIVersions,
	}}
	options := &target.Options
	options.UnrenderedFails = slices.Contains(repo.Only, change.Unrendered)
	excluded := func(file string) bool { return repo.excluded.match(chart.Dir, file) }
	if !chart.whole {
		options.Files = slices.Compact(slices.Sorted(slices.Values(slices.DeleteFunc(chart.files, excluded))))
	}
	if excluded(".") || !chart.whole && len(options.Files) == 0 {
		return Target{}, false
	}
	if len(repo.excluded) > 0 {
		options.Exclude = slices.DeleteFunc(filesBelow(chart.Dir, chart.Dir), func(file string) bool { return !excluded(file) })
	}
	for _, name := range Names().Patterns {
		switch {
		case len(repo.Only) > 0 && !slices.Contains(repo.Only, name):
		case slices.Contains(repo.Skip, name):
			options.Silenced = append(options.Silenced, name)
		default:
			target.Patterns = append(target.Patterns, name)
		}
	}
	for _, key := range repo.Keys {
		options.Keys = append(options.Keys, change.ParsePath(key))
	}
	for _, values := range repo.values {
		if values.charts == nil || values.charts.match(chart.Dir, ".") {
			options.Values = append(options.Values, values.ValueSet)
			target.Written = append(target.Written, values.written...)
		}
	}
	return target, true
}
