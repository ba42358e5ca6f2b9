package workers

import (
	"fmt"
	"runtime/metrics"
	"time"

	"chartmod/rewrite/change"
)

const (
	megabyte = 1 << 20

	// maxWorkers keeps a worker's share of poolHeap so large that it does not spend its time collecting garbage.
	maxWorkers = 6
	// poolMemory is what all workers together may hold.
	poolMemory = 1536 * megabyte
	// poolHeap is what all workers together grow to before they collect garbage in earnest.
	poolHeap = 768 * megabyte
	// A worker beside others gains no speed from more than maxShare.
	maxShare = 320 * megabyte
)

// limits bound the work on one chart. Time is the worker's CPU time, so that a
// busy machine refuses no sound chart.
type limits struct {
	Render, Chart time.Duration
	Memory, Stack int
	Heap          int // the garbage collector's soft limit
}

var chartLimits = limits{
	Render: 5 * time.Second, Chart: 2 * time.Minute, Memory: 768 * megabyte, Stack: 64 * megabyte, Heap: 512 * megabyte,
}

// shared returns the limits of one of n workers that run at the same time.
func (l limits) shared(n int) limits {
	l.Memory = min(l.Memory, poolMemory/n)
	l.Heap = min(l.Heap, l.Memory*2/3)
	if n > 1 {
		l.Heap = min(l.Heap, maxShare, poolHeap/n)
	}
	return l
}

// gcPercent lets the heap grow with the number of collections so far. Renders make much garbage and keep little, so a
// long run is fastest with the largest heap, while a short one would spend its time on being given new pages.
func gcPercent() int {
	const first, more = 250, 75
	cycles := []metrics.Sample{{Name: "/gc/cycles/automatic:gc-cycles"}}
	metrics.Read(cycles)
	return first + more*int(cycles[0].Value.Uint64())
}

type limit int

const (
	noLimit limit = iota
	renderTime
	chartTime
	memory
	stack
)

// refusal is the result of a chart that passed a limit while it rendered template.
func (l limits) refusal(passed limit, template string) change.Finding {
	finding := change.Finding{
		Pattern: change.BadChart,
		File:    template,
		Reason:  "the chart is past a limit, and was left untouched",
		Remedy:  "look for a loop without end or a `tpl` that calls itself, or leave the chart out with --exclude",
	}
	switch passed {
	case renderTime:
		finding.Message = fmt.Sprintf("one render takes more than the limit of %g s of CPU time", l.Render.Seconds())
	case chartTime:
		finding.Message = fmt.Sprintf("the chart takes more than the limit of %g s of CPU time", l.Chart.Seconds())
		finding.File = "" // No one template is to blame.
		finding.Remedy = "name a few of its templates at a time, or leave the chart out with --exclude"
	case memory:
		finding.Message = fmt.Sprintf("the chart needs more than the limit of %d MB of memory", l.Memory/megabyte)
	default:
		finding.Message = fmt.Sprintf("calls nest deeper than the limit of %d MB of stack", l.Stack/megabyte)
	}
	return finding
}

// heldMemory returns what the runtime has taken from the system and not given
// back. It counts a large allocation before its pages are touched.
func heldMemory() int {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	return int(samples[0].Value.Uint64() - samples[1].Value.Uint64())
}
