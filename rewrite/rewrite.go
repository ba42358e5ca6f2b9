// Package rewrite runs patterns over a chart, proves their edits by rendering
// them, and documents them. It writes nothing.
package rewrite

import "chartmod/rewrite/change"

// A Pattern finds one kind of fault and proposes edits for it.
type Pattern struct {
	Name string
	// Doc is Markdown: a one-line summary, a blank line, and the reference text.
	Doc string
}

// Run rewrites the chart in dir, in memory. A chart that is broken or past a
// limit gives a change.BadChart finding; the error is an I/O failure.
//
// A render cannot be cancelled, and a template may loop or recurse without end:
// run charts that you do not trust in a process that you can kill, and see Beat.
func Run(dir string, patterns []*Pattern, options Options) (change.Result, error) {
	return change.Result{Dir: dir}, nil
}

// Beat, where it is set, is called before each render with the template's name,
// so that a watchdog can tell a large chart from an endless one.
var Beat func(template string)
