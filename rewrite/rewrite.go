// Package rewrite runs patterns over a chart, proves their edits by rendering
// them, and documents them. It writes nothing.
package rewrite

import (
	"errors"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/chart"
)

// A Pattern finds one kind of fault and proposes edits for it.
type Pattern struct {
	Name string
	// Doc is Markdown: a one-line summary, a blank line, and the reference text.
	Doc  string
	Find func(*Pass) []change.Proposal
	// Reports, unless nil, picks the problems that are reported under the pattern's name where no edit mends them.
	Reports func(Problem) bool
}

// Beat, where it is set, is called before each render with the template's name,
// so that a watchdog can tell a large chart from an endless one.
var Beat func(template string)

// Run rewrites the chart in dir, in memory. A chart that is broken or past a
// limit gives a change.BadChart finding; the error is an I/O failure.
//
// A render cannot be cancelled, and a template may loop or recurse without end:
// run charts that you do not trust in a process that you can kill, and see Beat.
func Run(dir string, patterns []*Pattern, options Options) (change.Result, error) {
	result := change.Result{Dir: dir}
	err := newJob(chart.Open(dir), patterns, options).run(&result)
	if fault, ok := errors.AsType[*change.Fault](err); ok {
		result.Findings = []change.Finding{badChart(dir, fault)}
		return result, nil
	}
	return result, err
}
