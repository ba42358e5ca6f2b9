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
	"chartmod/rewrite"
	"chartmod/rewrite/change"
)

// A plan is the state of one call of Plan.
type plan struct {
	Request

	selected *selection
	mu       sync.Mutex // for what follows
	report   *report.Report
	done     int
}

func (p *plan) run(ctx context.Context, pool *workers.Pool, repo *repository, charts []*chosen) error {
	first := len(p.report.Charts)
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
		if p.Command != "check" || !slices.Contains(target.Patterns, rewrite.UnreadValue.Name) {
			target.Written = nil
		}
		job := workers.Job{Dir: chart.Dir, Task: target, Size: size(chart.Dir)}
		if p.Task != nil {
			job.Task = p.Task(target)
		}
		targets, jobs = append(targets, target), append(jobs, job)
	}
	if repo.bumps() {
		repo.announce(targets)
	}
	err := pool.Run(ctx, repo.tree, jobs, func(i int, result change.Result, err error) {
		p.add(p.finish(repo, targets[i], result, err))
	})
	if err == nil && repo.bumps() {
		p.bump(repo, p.report.Charts[first:])
	}
	for i := first; i < len(p.report.Charts); i++ {
		if chart := &p.report.Charts[i]; !chart.Failed && !p.Unsilenced {
			repo.silence(filepath.Join(p.report.Root, chart.Dir), &chart.Result)
		}
	}
	return err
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
	result.Deprecated = target.Chart.Deprecated
	if repo.Tests && failure == nil {
		result, failure = repo.suites.Add(result)
	}
	refusal := repo.admit(&result)
	if !repo.bumps() {
		result.Warnings = slices.Concat(result.Warnings, repo.releases.Stale(result))
	}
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
