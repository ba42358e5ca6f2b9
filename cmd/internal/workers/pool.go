// Package workers runs charts in long-lived child processes of this binary. A
// render cannot be cancelled and a stack overflow cannot be recovered from, so
// only a process can be held to a limit.
package workers

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"

	"chartmod/rewrite"
	"chartmod/rewrite/change"
)

// A Job is a task for one chart.
type Job struct {
	Dir  string
	Size int64 // a guess at the work; the largest go first, so that all workers end together
	Task Task
}

// A Pool is a worker for each core, each started when it is first needed. It
// may be used by several goroutines at once.
type Pool struct {
	limits limits
	busy   chan struct{} // holds a token for each job that is running
	// alone is held by a chart whose worker has died, as it may have outgrown its share of the memory.
	// Whether a chart is refused thus does not depend on the number of cores.
	alone sync.RWMutex

	mu   sync.Mutex
	idle []*process
	// The memory is shared among as many workers as there have ever been jobs at
	// once, so that a lone chart on a large machine has room to be fast.
	jobs, peak int
}

// New returns a pool, which must be closed.
func New() *Pool { return newPool(min(runtime.GOMAXPROCS(0), maxWorkers), chartLimits) }

func newPool(size int, limits limits) *Pool {
	return &Pool{limits: limits, busy: make(chan struct{}, size)}
}

// Warm starts a worker unless one is at hand, so that it loads while the caller
// looks for charts.
func (p *Pool) Warm() {
	if worker, err := p.take(); err == nil { // Run reports the error.
		p.put(worker)
	}
}

// Close ends the workers. No Run may be under way.
func (p *Pool) Close() {
	for _, worker := range p.idle {
		worker.stop()
	}
	p.idle = nil
}

// Run does the jobs, and calls done, from several goroutines, with each one's
// index and what its Task returned. A chart that passes a limit or crashes its
// worker gives a change.BadChart finding. Run's own error means that the jobs
// were not all done.
func (p *Pool) Run(ctx context.Context, tree []rewrite.Chart, jobs []Job, done func(int, change.Result, error)) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	p.count(len(jobs))
	defer p.count(-len(jobs))
	order := make([]int, len(jobs))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(jobs[b].Size, jobs[a].Size) })

	var running sync.WaitGroup
	for _, i := range order {
		p.busy <- struct{}{}
		if ctx.Err() != nil {
			<-p.busy
			break
		}
		running.Go(func() {
			defer func() { <-p.busy }()
			switch got, err := p.run(ctx, jobs[i], &tree); {
			case err != nil:
				cancel(err)
			case got.Error != "":
				done(i, change.Result{Dir: jobs[i].Dir}, errors.New(got.Error))
			default:
				done(i, got.Result, nil)
			}
		})
	}
	running.Wait()
	return context.Cause(ctx)
}

// count adds to the jobs under way, and returns how many workers share the memory.
func (p *Pool) count(jobs int) int {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.jobs += jobs
	p.peak = max(p.peak, p.jobs)
	return min(p.peak, cap(p.busy))
}

func (p *Pool) run(ctx context.Context, job Job, tree *[]rewrite.Chart) (reply, error) {
	next := request{Dir: job.Dir, Task: job.Task, Limits: p.limits.shared(p.count(0))}
	got, err := p.runInTurn(ctx, p.alone.RLocker(), next, tree)
	// The second run has all the memory, and says which template it dies of. Saying so each time would be slow.
	if dead := asDeath(err); dead != nil && !dead.isOfTime() {
		next.Limits, next.Traces = p.limits, true
		got, err = p.runInTurn(ctx, &p.alone, next, tree)
	}
	if dead := asDeath(err); dead != nil {
		finding := dead.finding(p.limits)
		finding.File = cmp.Or(finding.File, "Chart.yaml")
		return reply{Result: change.Result{Dir: job.Dir, Findings: []change.Finding{finding}}}, nil
	}
	return got, err
}

func (p *Pool) runInTurn(ctx context.Context, turn sync.Locker, next request, tree *[]rewrite.Chart) (reply, error) {
	turn.Lock()
	defer turn.Unlock()
	worker, err := p.take()
	if err != nil {
		return reply{}, err
	}
	got, err := worker.do(ctx, next, tree)
	if ctx.Err() != nil {
		worker.stop()
		return reply{}, context.Cause(ctx)
	}
	if err == nil {
		p.put(worker)
	}
	return got, err
}

func (p *Pool) take() (*process, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.idle) == 0 {
		return start()
	}
	worker := p.idle[len(p.idle)-1]
	p.idle = p.idle[:len(p.idle)-1]
	return worker, nil
}

func (p *Pool) put(worker *process) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, worker)
}
