// Package verify says what changes for the users of a chart from one version to
// another. It renders both with the same values: those that the old one takes.
package verify

import (
	"fmt"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/chart"
	"chartmod/rewrite/internal/document"
	"chartmod/rewrite/internal/manifest"
	"chartmod/rewrite/internal/states"
)

// A Version is a loaded chart and its documents.
type Version struct {
	Chart *chart.Chart
	Docs  *document.Docs
}

// A BaseError is a fault of the old version.
type BaseError struct{ Err error }

func (f *BaseError) Error() string { return f.Err.Error() }

type verifier struct {
	// now has the versions of old, so that they make no difference; released has its own.
	old, now, released *side
	config             states.Config
	result             *change.Result

	newDefaults []change.Path // where values.yaml has changed
	dropped     []change.Path
	seen        map[string]bool // the essences and places of what has been reported
}

// Compare adds to the result a finding for each change of behaviour, and a
// warning for what follows only from the chart's version or cannot be compared.
// A broken chart gives a *change.Fault, or a *BaseError if it is the old one.
func Compare(old, now Version, config states.Config, result *change.Result) error {
	config.Cluster.Namespace = manifest.ReleaseNamespace
	v := &verifier{config: config, result: result, seen: map[string]bool{}}
	for _, d := range chart.Align(old.Chart, now.Chart) {
		v.warn(change.NotCompared, chart.MetadataFile,
			"The dependency %s is now pinned to %s, but is not vendored on both sides, so what that changes was not compared.",
			d.Section, d.Version)
	}
	if old.Chart.Same(now.Chart) {
		return nil
	}
	var err error
	if v.old, err = open(old.Chart, old.Docs, config); err != nil {
		return &BaseError{err}
	}
	defer v.old.Close()
	if v.now, err = open(now.Chart.WithVersionsOf(old.Chart), now.Docs, config); err != nil {
		return err
	}
	defer v.now.Close()
	if v.now.Loaded != now.Chart {
		if v.released, err = open(now.Chart, now.Docs, config); err != nil {
			return err
		}
		defer v.released.Close()
	}
	if old.Chart.Library && now.Chart.Library {
		v.warn(change.NotCompared, chart.MetadataFile,
			"A library chart renders nothing by itself: verify the charts that vendor it, or take it from a file:// path.")
		return nil
	}
	v.newDefaults = changedPaths(v.old.Defaults.Values, v.now.Defaults.Values, nil)
	v.compareKubeVersions()
	v.droppedValues()
	v.wokenValues()
	v.compareSets()
	v.probe()
	v.compareDependencies()
	return nil
}

// compareDependencies speaks of those that no render has seen.
func (v *verifier) compareDependencies() {
	sections := func(s *side) map[string]chart.Dependency {
		all := map[string]chart.Dependency{}
		for _, d := range s.Loaded.Dependencies {
			all[d.Section] = d
		}
		return all
	}
	old, now := sections(v.old), sections(v.now)
	unseen := func(d chart.Dependency) bool { return d.Unknown() && !d.Library }
	for _, section := range manifest.Keys(old, now) {
		was, had := old[section]
		is, has := now[section]
		switch {
		case has && unseen(is) && was.Name != is.Name:
			v.warn(change.NotCompared, chart.MetadataFile,
				"The dependency %s is new and not vendored, so what it adds was not compared.", section)
		case has && unseen(is):
			v.result.Untested = append(v.result.Untested,
				fmt.Sprintf("The dependency %s is not vendored; its objects were not compared.", section))
			v.compareHandedDown(section)
		case had && !has && unseen(was):
			v.report(change.Finding{
				Pattern: change.ManifestChanged,
				File:    chart.MetadataFile,
				Message: "the dependency " + section + " is gone, and with it whatever it installed",
			})
		}
	}
}

// compareHandedDown warns where the chart gives other defaults to a dependency that cannot be rendered.
func (v *verifier) compareHandedDown(section string) {
	changed := changedPaths(v.old.Loaded.Defaults()[section], v.now.Loaded.Defaults()[section], change.Path{section})
	if len(changed) > 0 {
		v.warn(change.NotCompared, chart.ValuesFile,
			"The defaults of %s have changed, but that dependency is not vendored, so what that changes was not compared.",
			paths(changed))
	}
}

func (v *verifier) report(finding change.Finding) {
	v.result.Findings = append(v.result.Findings, finding)
}

func (v *verifier) warn(kind change.WarningKind, file, format string, args ...any) {
	v.result.Warnings = append(v.result.Warnings, change.Warning{
		Kind: kind, File: file, Message: fmt.Sprintf(format, args...),
	})
}
