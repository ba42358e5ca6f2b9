package change

import "slices"

// An Effect says who gets different manifests after an edit.
type Effect string

// The effects, from the mildest.
const (
	None     Effect = "none"     // nobody who follows the chart's docs
	Values   Effect = "values"   // those who set a key that was ignored, garbled, or missed a pod
	Defaults Effect = "defaults" // everyone, or the chart's own values, or the user's
)

// Findings that no pattern makes carry one of these in place of a pattern's name. Each has a row in Names.
const (
	BadChart     = "bad-chart"     // the chart is broken or past a limit, and was left untouched
	Unrendered   = "unrendered"    // a template fails with the chart's defaults, or the user's values
	UnusedIgnore = "unused-ignore" // a chartmod:ignore comment silences nothing
)

// A Finding is a fault in a chart, with its proof or the reason that it has none.
type Finding struct {
	Pattern      string
	File         string // relative to the chart, with slashes
	Line, Column int    // in the file as it was read, from 1; 0 where there is none
	Source       string // that line, without its line end
	Message      string // what is wrong
	Fixed        bool   // the edit was proved, and is among the Result's files
	Effect       Effect // set wherever an edit was proved, applied or not
	Reason       string // why it is not fixed
	Remedy       string // what the user can do about that
	Before       string // what the witness did: "affinity: {nodeAffinity: ...} does not render: ..."
	After        string // what it does now: "lands at StatefulSet spec.template.spec.affinity"
	Proved       int    // how many sets of values render as before
	// Edits are the template edits, against the files as they were read. They
	// are left out where they build on those of another finding.
	Edits    []Edit
	Evidence []Evidence
	// Differences are what verify found between two versions of the chart, or what a rule was allowed to change.
	Differences []Difference
	// ByRule is set where the pattern is a user's own rule, whose sites need not be faults.
	ByRule bool
	// AddsKeys is set where the edit brings some of the Result's Keys.
	AddsKeys bool
	// Move is what a finding of a rename is about.
	Move *Move
}

// A Place is where a report puts a finding. It is the same from run to run while the chart is.
type Place struct {
	Pattern string
	File    string // relative to the chart, with slashes
	Line    int
}

// Place returns where the finding is.
func (f Finding) Place() Place { return Place{Pattern: f.Pattern, File: f.File, Line: f.Line} }

// A Difference is a field of an object that two versions of a chart render otherwise.
type Difference struct {
	With   string // the form of a value that shows it, where the finding is about several
	Object string // "Deployment web"; "" where the render fails
	Field  string // "" for the whole object
	// Before and After are JSON, cut to the part that differs; "" where there is nothing.
	Before, After string
}

// Evidence is a witness as it was rendered: with these values, a field of a
// manifest was missing or wrong before the edit, and holds Want after it.
type Evidence struct {
	Template    string         // the file that renders the manifest, relative to the chart
	Needs       []string       // other manifest templates that Template includes
	Values      map[string]any // laid over the chart's defaults
	APIVersions []string
	KubeVersion string // "" for the default
	Upgrade     bool
	Document    int // the manifest's index among those of Template
	Kind        string
	Path        []Step
	Want        any
	// Bypassed is set where the render went past a `required` or `fail` that
	// these values do not satisfy, so that helm itself would refuse them,
	// or where it needs a certain namespace.
	Bypassed bool
}

// A Step is a key of a map or, where Key is "", an index of a list.
type Step struct {
	Key   string
	Index int
}

// A Pod is one pod template of a chart.
type Pod struct {
	File   string
	Line   int
	Kind   string
	Pinned bool   // after the edits it takes every scheduling field
	Keys   []Path // the values that it takes them from
	Reason string // why it does not
	// Unchecked is set where no render has shown the pod, so that it may take the fields after all.
	Unchecked bool
	// Silenced is set where the user does not want to hear that it is not pinned.
	Silenced bool
	// Fields has, for each field that pod-fields was asked for, the values that feed it.
	Fields map[string][]Path
}

// A WarningKind names a consequence of a change that a reviewer should know of.
type WarningKind string

// The kinds of warning. Each has a row in Names.
const (
	BumpRestarts    WarningKind = "bump-restarts"    // the chart's version is in a pod template
	Immutable       WarningKind = "immutable"        // an upgrade would change a Job, a Pod or a selector
	NoChecksum      WarningKind = "no-checksum"      // no pod restarts when a changed ConfigMap does
	SubchartPods    WarningKind = "subchart-pods"    // a subchart's pods are not covered
	UndecidedField  WarningKind = "undecided-field"  // a house field of the schema needs --schema-field
	StaleFile       WarningKind = "stale-file"       // a snapshot, package or index is now out of date
	ReadmeUnchanged WarningKind = "readme-unchanged" // the README is in an encoding that cannot be edited
	NotBumped       WarningKind = "not-bumped"       // --bump left the version, or a list of changes, as it is
	NoTest          WarningKind = "no-test"          // --tests could not write a witness as a test

	InstalledRelease WarningKind = "installed-release" // a release that was stored with a removed API cannot be upgraded
	OldClusters      WarningKind = "old-clusters"      // the chart's kubeVersion admits clusters that lack a new API
	MeaningDiffers   WarningKind = "meaning-differs"   // the new API has another default, or wants values in another shape
)

// A Warning is a consequence of a change, in one or two sentences of plain text.
type Warning struct {
	Kind    WarningKind
	File    string // relative to the chart; may be ""
	Message string
	Line    int // in the file as it was read, from 1; 0 where there is none
}

// Branches says how many of the branches of a chart's own templates have run, of those that some template reaches.
type Branches struct {
	Ran, Total int
	Unreached  []Place
}

// A File is one file of a chart before and after the edits.
type File struct {
	Name          string // relative to the chart, with slashes
	Before, After []byte
	New           bool
}

// A Result is all that one run learnt of one chart. Nothing has been written.
type Result struct {
	Dir           string // the chart's folder, as it was given
	Name, Version string
	NewVersion    string    // the version that --bump gave the chart; "" where it keeps Version
	Findings      []Finding // by file and line
	Files         []File    // by name; only those that change
	Keys          []Key     // the values that the edits add or widen
	Pods          []Pod
	Warnings      []Warning
	ValueSets     []string  // the names of the sets that render as before: "defaults", "ci/a-values.yaml"
	Untested      []string  // what the proof could not cover, a sentence each
	Branches      *Branches // nil where no pattern has run the chart
	Deprecated    bool      // Chart.yaml says so
}

// Broken reports whether the chart has a BadChart finding, and so was left untouched.
func (r Result) Broken() bool {
	return slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Pattern == BadChart })
}
