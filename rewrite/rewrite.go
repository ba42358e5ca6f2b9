// Package rewrite runs patterns over a chart, proves their edits by rendering
// them, and documents them. It writes nothing.
//
// work.go and options.go hold the types. job.go calls the steps of the pipeline in this order, and no step calls back:
//
//	load.go        reads the chart, its parents and its ignore comments
//	round.go       gives a pattern its Pass, has the proposals proved, and applies them
//	problems.go    reports the problems that no edit has mended
//	choice.go      leaves out what nobody asked for
//	finish.go      documents the keys of keys.go, makes the last proof, and adds note.go and warnings.go
//	findings.go    words the outcomes
//	unrendered.go  reports what still does not render
package rewrite

import (
	"errors"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/chart"
)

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
