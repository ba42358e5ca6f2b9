package rewrite

import "chartmod/rewrite/change"

// Options are the choices of one run. They hold only plain data, so that they
// can be sent to a worker process.
type Options struct {
	// Files, where not empty, are the only templates to look for faults in;
	// Exclude are files never to edit. Both are relative to the chart, with slashes.
	Files, Exclude []string

	Keys                []change.Path // values that may be a string or an object
	Fields              []string      // pod spec fields to wire beside the three scheduling ones
	PerComponent        bool
	AllowDefaultChanges bool
	MechanicalOnly      bool // apply only edits whose effect is none
	SchemaFields        []SchemaField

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
}

// A Chart is a chart's folder and what its Chart.yaml says. Name and Version
// are empty where that file is broken.
type Chart struct {
	Dir           string
	Name, Version string
	// Next is the version that this run gives the chart if it changes; "" where
	// no bump was asked for.
	Next string
}
