// Package run is what `check`, `diff`, `fix` and `pr` share: it turns flags,
// config and paths into a report, and writes that report's changes.
package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"chartmod/cmd/internal/disk"
	"chartmod/cmd/internal/report"
	"chartmod/cmd/internal/workers"
	"chartmod/patterns"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
)

// A Runner owns the worker processes. It serves any number of plans, also at
// the same time. The program must call workers.Serve first, as must the
// TestMain of a package whose tests use a Runner.
type Runner struct {
	version string
	pool    *workers.Pool
}

// New returns a runner, which must be closed. Its reports name this version of chartmod.
func New(version string) *Runner { return &Runner{version: version, pool: workers.New()} }

// Close ends the workers.
func (r *Runner) Close() { r.pool.Close() }

// A Request says what to plan.
type Request struct {
	Settings

	Dir     string   // the folder that Paths and globs are relative to; "" is the current one
	Paths   []string // none means "."
	Command string   // the command that the report names; "" is "fix"
	// Recover first takes back the half-done writes of a run that was killed.
	// Without it, such a chart is a finding, and nothing is written.
	Recover bool
	// Task, where set, says what workers do in place of running the patterns.
	Task     func(Target) workers.Task
	Progress func(done, total int)
}

// Plan finds, proves and documents the changes to the charts, and writes none of
// them. Its error is bad usage, a bad config, or the end of ctx; what goes wrong
// with one chart is in the report.
func (r *Runner) Plan(ctx context.Context, request Request) (*report.Report, error) {
	if err := request.Check(); err != nil {
		return nil, err
	}
	r.pool.Warm()
	values, err := request.flagValues()
	if err != nil {
		return nil, err
	}
	selected, err := choose(request.Dir, request.Paths)
	if err != nil {
		return nil, err
	}
	roots, charts := selected.byRoot()
	p := &plan{Request: request, selected: selected, report: &report.Report{
		Version: r.version,
		Command: request.commandLine(cmp.Or(request.Command, "fix"), request.Paths),
		Root:    selected.commonRoot(roots),
		Rules:   rules(),
		Skipped: selected.skipped,
	}}
	repos := make([]*repository, len(roots))
	for i, root := range roots {
		if repos[i], err = openRepository(root, selected, request.Settings, values); err != nil {
			return nil, err
		}
	}
	for i, root := range roots {
		if err := p.run(ctx, r.pool, repos[i], charts[root]); err != nil {
			return nil, err
		}
	}
	slices.SortFunc(p.report.Charts, func(a, b report.Chart) int { return strings.Compare(a.Dir, b.Dir) })
	return p.report, nil
}

func rules() []report.Rule {
	all := []report.Rule{
		{Name: change.BadChart, Summary: "The chart is broken or past a limit, and was left untouched."},
		{Name: change.UnusedIgnore, Summary: "A `chartmod:ignore` comment silences nothing."},
	}
	for _, pattern := range patterns.All() {
		all = append(all, report.Rule{Name: pattern.Name, Summary: Summary(pattern)})
	}
	return all
}

// Summary returns the first line of a pattern's doc.
func Summary(pattern *rewrite.Pattern) string {
	summary, _, _ := strings.Cut(strings.TrimSpace(pattern.Doc), "\n")
	return summary
}

type plan struct {
	Request

	selected *selection
	mu       sync.Mutex // for what follows
	report   *report.Report
	done     int
}

func (p *plan) run(ctx context.Context, pool *workers.Pool, repo *repository, charts []*chosen) error {
	var targets []Target
	var jobs []workers.Job
	for _, chart := range charts {
		target, ok := repo.target(chart)
		if !ok {
			p.add(nil)
			continue
		}
		if err := p.resume(chart.Dir); err != nil {
			p.add(p.finish(repo, target, change.Result{}, err))
			continue
		}
		job := workers.Job{Dir: chart.Dir, Task: target, Size: size(chart.Dir)}
		if p.Task != nil {
			job.Task = p.Task(target)
		}
		targets, jobs = append(targets, target), append(jobs, job)
	}
	return pool.Run(ctx, repo.tree, jobs, func(i int, result change.Result, err error) {
		p.add(p.finish(repo, targets[i], result, err))
	})
}

var errInterrupted = errors.New("a run was killed while it wrote this chart; `chartmod fix` finishes the job")

func (p *plan) resume(dir string) error {
	if p.Recover {
		return disk.Recover(dir)
	}
	if disk.Interrupted(dir) {
		return errInterrupted
	}
	return nil
}

// add counts a chart as done. An excluded one is nil.
func (p *plan) add(chart *report.Chart) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if chart != nil {
		p.report.Charts = append(p.report.Charts, *chart)
	}
	if p.done++; p.Progress != nil {
		p.Progress(p.done, len(p.selected.charts))
	}
}

// finish turns what a worker returned into the little that is kept until all charts are done.
func (p *plan) finish(repo *repository, target Target, result change.Result, failure error) *report.Chart {
	dir := target.Chart.Dir
	result.Dir = dir
	result.Name, result.Version = cmp.Or(result.Name, target.Chart.Name), cmp.Or(result.Version, target.Chart.Version)
	refusal := repo.admit(&result)
	chart := report.NewChart(result, relative(p.report.Root, dir), p.selected.shown(dir))
	switch {
	case failure != nil:
		chart.Withdraw(untouched(strings.ReplaceAll(failure.Error(), dir+string(filepath.Separator), "")))
		chart.Failed = !errors.Is(failure, errInterrupted)
	case refusal != nil:
		chart.Withdraw(untouched(refusal.Error()))
	}
	return &chart
}

func untouched(message string) change.Finding {
	return change.Finding{Pattern: change.BadChart, File: "Chart.yaml", Message: message, Reason: "the chart was left untouched"}
}

// admit is the last guard against a change to a file that must be left alone. It
// names each file by where its symlinks lead, since that is the file that changes.
func (repo *repository) admit(result *change.Result) error {
	seen := map[string]string{}
	for i, file := range result.Files {
		name, err := disk.Resolve(result.Dir, file.Name)
		switch {
		case err != nil:
		case repo.excluded.match(result.Dir, file.Name) || repo.excluded.match(result.Dir, name):
			err = errors.New("it is excluded")
		case seen[name] != "":
			err = fmt.Errorf("it is the same file as %s", seen[name])
		}
		if err != nil {
			return fmt.Errorf("the fix needs a change to %s, but %w", file.Name, err)
		}
		seen[name], result.Files[i].Name = file.Name, name
	}
	return nil
}

// size guesses at the work that a chart is, by the bytes of its values and templates.
func size(dir string) int64 {
	var total int64
	if info, err := os.Stat(filepath.Join(dir, "values.yaml")); err == nil {
		total = info.Size()
	}
	_ = filepath.WalkDir(filepath.Join(dir, "templates"), func(_ string, entry fs.DirEntry, err error) error {
		const typical = 2000 // asking each file would cost more than the order gains
		if err == nil && !entry.IsDir() {
			total += typical
		}
		return nil
	})
	return total
}
