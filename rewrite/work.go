package rewrite

import (
	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/chart"
	"chartmod/rewrite/internal/document"
	"chartmod/rewrite/internal/inspect"
	"chartmod/rewrite/internal/pods"
	"chartmod/rewrite/internal/prove"
	"chartmod/rewrite/internal/usage"
	"chartmod/rewrite/kube"
	"chartmod/rewrite/outline"
)

// A job is the work on one chart.
type job struct {
	chart    *chart.Chart
	docs     *document.Docs
	patterns []*Pattern
	options  Options
	original map[string]string // the templates as they were read
	// refused holds the proposals that failed the last proof in an earlier try, with the reason.
	refused    map[identity]string
	refusedAll string
	locks      map[string]string
	placeables map[string]bool // by folder
	ignores    []*ignore
	usage      func() (*usage.Usage, error) // of the chart as it was read
	// expected holds, once a try has been narrowed, the outcomes that were asked for when every fault was mended.
	expected map[change.Place]*outcome
}

// A try is one run of the patterns, from the chart as it was read.
type try struct {
	*job
	prover     *prove.Prover
	inspection *inspect.Inspection
	inspected  history      // the edits that were made before the inspection
	survey     *pods.Survey // of the templates as edited so far
	history    history
	muted      []*outcome // faults that nobody asked for
	fixed      []*outcome
	left       [][]*outcome     // by pattern, from its last round
	unwritten  []change.Finding // for the ignore comments that could not be written
	surveyed   bool             // some pattern has asked for the pods

	settings []kube.PodSetting // those that some pattern has asked for
}

// An outcome is a proposal with its verdict.
type outcome struct {
	identity
	prove.Verdict
	remedy string
	pods   []int
	edits  []change.Edit // against the files as they were read, where that is possible
}

// An identity is the same for a proposal in every round and every try.
type identity struct {
	pattern, file string
	offset        int // in the file as it was read
	message       string
}

// A Pattern finds one kind of fault and proposes edits for it.
type Pattern struct {
	Name string
	// Doc is Markdown: a one-line summary, a blank line, and the reference text.
	Doc  string
	Find func(*Pass) []change.Proposal
	// Reports, unless nil, picks the problems that are reported under the pattern's name where no edit mends them.
	Reports func(Problem) bool
}

// A Pass is what a pattern sees of a chart: the outline of its templates as
// edited so far and, read-only, what the chart says of its values.
type Pass struct {
	*outline.Outline
	try *try
	// forSettings is set once the pattern asks for pod settings, so that its pods are not reported as unpinned.
	forSettings bool
}

// A Pod is a pod template, with the values that renders have shown it to take.
type Pod = prove.Pod

// A Problem is something that is wrong with a render in an own or documented state, at the line that has caused it.
type Problem = inspect.Problem

// An ignore is a comment that silences one name on the next line.
type ignore struct {
	covers change.Place // its Pattern is "" where the comment is not well formed
	offset int
	used   bool
}
