package rewrite

import (
	"errors"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/render"
	"chartmod/rewrite/internal/states"
	"chartmod/rewrite/kube"
)

// Options are the choices of one run. They hold only plain data, so that they
// can be sent to a worker process.
type Options struct {
	// Files, where not empty, are the only templates to look for faults in;
	// Exclude are files never to edit. Both are relative to the chart, with slashes.
	Files, Exclude []string

	// Skipped names the patterns that exist but do not run, whose ignore comments may still be of use.
	Skipped []string
	// Silenced names patterns whose faults are neither mended nor reported. They run all the same, so
	// that no other pattern reports those faults.
	Silenced []string
	// UnrenderedFails keeps change.Unrendered a finding although patterns are skipped.
	UnrenderedFails bool
	// Choice, unless nil, narrows the run to some of the findings that it has without.
	Choice *Choice

	Keys                []change.Path // values that may be a string or an object
	Fields              []string      // pod spec fields to wire beside the three scheduling ones, and kube.PodSettings
	PerComponent        bool
	AllowDefaultChanges bool
	MechanicalOnly      bool // apply only edits whose effect is none
	SchemaFields        []SchemaField
	// Allowed names the patterns for which AllowDefaultChanges holds although it is not set.
	Allowed []string

	Values      []ValueSet // the user's values, which must render as before
	KubeVersion string
	APIVersions []string

	// Tree lists the charts around this one. An absent dependency is taken
	// from there.
	Tree []Chart
}

// A SchemaField is a house field for new schema entries.
type SchemaField struct {
	Name string
	JSON string
}

// A ValueSet is one set of a user's values.
type ValueSet struct {
	Name   string // the file as the user named it, or "--set"
	Values map[string]any
	// Partial marks one of several files that are meant to be merged, which need not render by itself.
	Partial bool
}

// A Chart is a chart's folder and what its Chart.yaml says. Name and Version
// are empty where that file is broken.
type Chart struct {
	Dir           string
	Name, Version string
	// Next is the version that this run gives the chart if it changes; "" where
	// no bump was asked for.
	Next       string
	Deprecated bool
}

// folders maps the names of the charts in the tree to their folders.
func (o Options) folders() map[string][]string {
	folders := map[string][]string{}
	for _, c := range o.Tree {
		folders[c.Name] = append(folders[c.Name], c.Dir)
	}
	return folders
}

// podFields returns the three scheduling fields and those that were asked for.
func (o Options) podFields() []string {
	fields := kube.SchedulingFields()
	for _, field := range o.Fields {
		if !slices.Contains(fields, field) && !kube.IsPodSetting(field) {
			fields = append(fields, field)
		}
	}
	return fields
}

func (o Options) states(about func(change.Path) change.About) states.Config {
	cluster := render.Cluster{KubeVersion: o.KubeVersion, APIVersions: o.APIVersions}
	config := states.Config{Cluster: cluster, About: about, Beat: Beat}
	if Beat == nil {
		config.Beat = func(string) {}
	}
	for _, set := range o.Values {
		config.Values = append(config.Values, states.Set{Name: set.Name, Values: set.Values})
	}
	return config
}

// accepts reports whether a pattern's edit with an effect may be written.
func (o Options) accepts(pattern string, effect change.Effect) bool {
	if o.MechanicalOnly {
		return effect == change.None
	}
	return effect != change.Defaults || o.AllowDefaultChanges || slices.Contains(o.Allowed, pattern)
}

// Beat, where it is set, is called before each render with the template's name,
// so that a watchdog can tell a large chart from an endless one.
var Beat func(template string)

// A Choice picks among the findings of an earlier run over the same chart. The edits that it picks are proved
// without the others. A finding that shows only after an edit which was not picked is missing from the result.
type Choice struct {
	Mend   []change.Place
	Ignore []Ignore // the comments to write
}

// Mends reports whether the choice asks for the finding at a place. No choice asks for all.
func (c *Choice) Mends(place change.Place) bool { return c == nil || slices.Contains(c.Mend, place) }

// An Ignore asks for a comment that silences the findings at a place for good.
type Ignore struct {
	Place  change.Place
	Reason string
}

// Check refuses a reason that a comment cannot hold.
func (i Ignore) Check() error {
	switch {
	case strings.TrimSpace(i.Reason) == "":
		return errors.New("the reason is empty")
	case strings.Contains(i.Reason, "*/"):
		return errors.New("the reason holds */, which would end the comment")
	case !utf8.ValidString(i.Reason) || strings.ContainsFunc(i.Reason, unicode.IsControl):
		return errors.New("the reason is not one line of plain text")
	}
	return nil
}
