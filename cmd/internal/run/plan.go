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
	"chartmod/cmd/internal/revision"
	"chartmod/cmd/internal/workers"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
)

// A plan is the state of one call of Plan.
type plan struct {
	Request

	runner    *Runner
	flagFiles []valuesFile // those of --values
	// neighbours are charts outside the root that count as part of its tree.
	neighbours []rewrite.Chart
	isBase     bool // it is the run of --since over the merge base

	selected  *selection
	report    *report.Report
	interview interview

	mu   sync.Mutex // for done
	done int
}

// An entry is one chart of a plan.
type entry struct {
	*chosen

	target Target
	chart  report.Chart
	// choice is nil while the chart's edits are those of its findings. Otherwise it must run again, for these only.
	choice *rewrite.Choice
}

func (p *plan) make(ctx context.Context) (*report.Report, error) {
	values, err := p.valueSets(p.flagFiles)
	if err != nil {
		return nil, err
	}
	if p.selected, err = choose(p.Dir, p.Paths, p.ByLine); err != nil {
		return nil, err
	}
	roots := p.selected.roots()
	p.report = &report.Report{
		Version: p.runner.version, Command: p.commandLine(), Since: p.Since,
		Root: p.selected.commonRoot(roots), Rules: Rules(), Skipped: p.selected.skipped,
	}
	if len(roots) == 0 && p.Since != "" { // A misspelt revision must not pass for lack of charts.
		if _, err := revision.MergeBase(ctx, p.selected.here, p.Since); err != nil {
			return nil, fmt.Errorf("--since: %w", err)
		}
	}
	// Each config and revision is read first, so that a bad one ends the run before any work.
	repos := make([]*repository, len(roots))
	for i, root := range roots {
		if repos[i], err = p.openRepository(root, values); err != nil {
			return nil, err
		}
		if err := p.keepChanged(ctx, repos[i]); err != nil {
			return nil, fmt.Errorf("--since: %w", err)
		}
	}
	if err := p.learnRules(repos); err != nil {
		return nil, err
	}
	for _, repo := range repos {
		if err := p.run(ctx, repo); err != nil {
			return nil, err
		}
	}
	sortCharts(p.report.Charts)
	return p.report, nil
}

func sortCharts(charts []report.Chart) {
	slices.SortFunc(charts, func(a, b report.Chart) int { return strings.Compare(a.Dir, b.Dir) })
}

// run adds the charts of one repository to the report.
func (p *plan) run(ctx context.Context, repo *repository) error {
	entries := p.enter(repo)
	if repo.bumps() {
		repo.announce(entries)
	}
	base := p.startBase(ctx, repo, entries)
	defer base.stop()
	err := p.work(ctx, repo, entries, func(e *entry, result change.Result, err error) {
		e.chart = p.finish(repo, e.target, result, err)
		p.countDone()
	})
	if err != nil {
		return err
	}
	if err := p.narrow(ctx, repo, entries, base); err != nil {
		return err
	}
	if repo.bumps() {
		repo.bump(entries)
		for _, e := range entries {
			p.silence(repo, e.Dir, &e.chart) // A bump brings warnings of its own.
		}
	}
	for _, e := range entries {
		p.report.Charts = append(p.report.Charts, e.chart)
	}
	return nil
}

// enter returns the charts of a repository that can be worked on, in order, and reports those that cannot.
func (p *plan) enter(repo *repository) []*entry {
	var entries []*entry
	for _, chart := range p.selected.in(repo.root) {
		target, included := repo.target(chart)
		if !included {
			p.countDone()
			continue
		}
		if err := p.resume(chart.Dir); err != nil {
			p.report.Charts = append(p.report.Charts, p.finish(repo, target, change.Result{}, err))
			p.countDone()
			continue
		}
		if p.Command != "check" || !slices.Contains(target.Patterns, rewrite.UnreadValue.Name) {
			target.Written = nil
		}
		entries = append(entries, &entry{chosen: chart, target: target})
	}
	return entries
}

// work gives the entries' targets to the workers, and calls done, from several goroutines, with each result.
func (p *plan) work(
	ctx context.Context, repo *repository, entries []*entry, done func(*entry, change.Result, error),
) error {
	jobs := make([]workers.Job, len(entries))
	for i, e := range entries {
		jobs[i] = workers.Job{Dir: e.Dir, Task: e.target, Size: size(e.Dir)}
		if p.Task != nil {
			jobs[i].Task = p.Task(e.target)
		}
	}
	return p.runner.pool.Run(ctx, slices.Concat(repo.tree, p.neighbours), jobs,
		func(i int, result change.Result, err error) { done(entries[i], result, err) })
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

func (p *plan) countDone() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.done++; p.Progress != nil {
		p.Progress(p.done, len(p.selected.charts))
	}
}

// finish turns what a worker returned into the little that is kept until all charts are done.
func (p *plan) finish(repo *repository, target Target, result change.Result, failure error) report.Chart {
	dir := target.Chart.Dir
	result.Dir, result.Deprecated = dir, target.Chart.Deprecated
	result.Name, result.Version = cmp.Or(result.Name, target.Chart.Name), cmp.Or(result.Version, target.Chart.Version)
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
	p.silence(repo, dir, &chart)
	return chart
}

func untouched(message string) change.Finding {
	return change.Finding{
		Pattern: change.BadChart, File: chartFile, Message: message, Reason: "the chart was left untouched",
	}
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
	const typicalTemplate = 2000 // Asking each file for its size would cost more than the order gains.
	const helperCallers = 4      // A helper's lines are worked on for each of its callers.
	var total int64
	if info, err := os.Stat(filepath.Join(dir, "values.yaml")); err == nil {
		total = info.Size()
	}
	_ = filepath.WalkDir(filepath.Join(dir, "templates"), func(_ string, entry fs.DirEntry, err error) error {
		isFile := err == nil && !entry.IsDir()
		if isFile {
			total += typicalTemplate
		}
		if isFile && strings.HasPrefix(entry.Name(), "_") {
			if info, err := entry.Info(); err == nil {
				total += helperCallers * info.Size()
			}
		}
		return nil
	})
	return total
}
