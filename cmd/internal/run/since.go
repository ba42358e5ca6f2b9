package run

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"chartmod/cmd/internal/config"
	"chartmod/cmd/internal/report"
	"chartmod/rewrite"
)

// A baseRun finds the faults that some charts had in the merge base of --since. It works on a copy of the base, with
// the base's own config and values files, while the working tree is being planned.
type baseRun struct {
	plan *plan
	repo *repository
	dirs []string // the charts of the working tree
	copy string   // the root of the copy

	cancel   context.CancelFunc
	finished chan struct{}
	old      map[string][]oldFault // by the chart's folder in the working tree
	err      error
}

// startBase returns nil where there is nothing to compare. The run must be stopped.
func (p *plan) startBase(ctx context.Context, repo *repository, entries []*entry) *baseRun {
	if repo.base == nil || len(entries) == 0 {
		return nil
	}
	b := &baseRun{plan: p, repo: repo, finished: make(chan struct{}), old: map[string][]oldFault{}}
	for _, e := range entries {
		b.dirs = append(b.dirs, e.Dir)
	}
	ctx, b.cancel = context.WithCancel(ctx)
	go func() {
		defer close(b.finished)
		b.err = b.run(ctx)
	}()
	return b
}

func (b *baseRun) stop() {
	if b != nil {
		b.cancel()
		<-b.finished
	}
}

// keepNew drops the faults that the base has too. Without any fault, it does not wait for the base.
func (p *plan) keepNew(entries []*entry, base *baseRun) error {
	hasFaults := func(e *entry) bool { return len(faults(e.chart.Result)) > 0 }
	if base == nil || !slices.ContainsFunc(entries, hasFaults) {
		return nil
	}
	if <-base.finished; base.err != nil {
		return base.err
	}
	for _, e := range entries {
		before := len(e.chart.Findings)
		e.keep(isNew(faults(e.chart.Result), base.old[e.Dir]))
		p.report.Older += before - len(e.chart.Findings)
	}
	return nil
}

func (b *baseRun) run(ctx context.Context) error {
	scratch, err := os.MkdirTemp("", "chartmod-base-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	if b.copy, err = realPath(scratch); err != nil {
		return err
	}
	bases, neighbours, err := b.write(ctx)
	if err != nil || len(bases) == 0 {
		return err
	}
	outcome, err := b.planCopy(ctx, bases, neighbours)
	if err != nil {
		return err
	}
	charts := map[string]report.Chart{}
	for _, chart := range outcome.Charts {
		charts[filepath.Join(outcome.Root, chart.Dir)] = chart
	}
	for dir, oldDir := range bases {
		b.old[dir] = oldFaults(faults(charts[oldDir].Result), func(file string) (was, is, name string) {
			if filepath.IsLocal(file) {
				return filepath.Join(oldDir, file), filepath.Join(dir, file), file
			}
			was = filepath.Join(oldDir, file) // It is a values file outside the chart.
			if is = was; holds(b.copy, was) {
				is = filepath.Join(b.repo.root, relative(b.copy, was))
			}
			return was, is, relative(dir, is)
		})
	}
	return nil
}

// inCopy returns where a path of the working tree is in the copy.
func (b *baseRun) inCopy(path string) string {
	return filepath.Join(b.copy, relative(b.repo.root, path))
}

// write makes the copy. It returns the old folder of each chart that has one, and the charts that were not copied.
func (b *baseRun) write(ctx context.Context) (bases map[string]string, neighbours []rewrite.Chart, err error) {
	root, commit := b.repo.root, b.repo.base
	var names []string
	for _, path := range b.needed() {
		names = append(names, relative(root, path))
	}
	// A chart that the working tree lacks may have moved to one of ours.
	olds := slices.DeleteFunc(commit.Charts(), func(name string) bool {
		dir := filepath.Join(root, name)
		return exists(dir, chartFile) && !slices.Contains(b.dirs, dir)
	})
	names = append(names, olds...)
	if err := commit.Write(ctx, b.copy, names); err != nil {
		return nil, nil, err
	}
	oldConfig, _ := LoadConfig(b.copy) // planCopy does without one that is broken.
	var valuesFiles []string
	for _, values := range oldConfig.Values {
		valuesFiles = append(valuesFiles, filepath.ToSlash(filepath.Clean(values.File)))
	}
	err = errors.Join(
		commit.Write(ctx, b.copy, valuesFiles),
		commit.CopyIgnored(ctx, b.copy, append(names, valuesFiles...)),
		os.MkdirAll(filepath.Join(b.copy, ".git"), 0o700), // This makes the copy a root.
	)
	if err != nil {
		return nil, nil, err
	}
	oldCharts, err := discoverOld(b.copy, root, olds)
	bases, _ = b.plan.selected.pair(oldCharts)
	neighbours = slices.DeleteFunc(slices.Clone(b.repo.tree), func(chart rewrite.Chart) bool {
		return exists(b.inCopy(chart.Dir), chartFile)
	})
	return bases, neighbours, err
}

// needed returns the paths in the repository that the charts' findings depend on. Those are their inputs, each
// chart that may stand in for a dependency, and each parent that passes values down to them.
func (b *baseRun) needed() []string {
	var paths []string
	add := func(path string) {
		if holds(b.repo.root, path) && !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	for _, dir := range b.dirs {
		for _, path := range b.repo.inputs(dir) {
			add(path)
		}
	}
	for _, u := range b.repo.uses {
		if filepath.Base(u.user) == chartFile && slices.Contains(b.dirs, u.used) {
			add(filepath.Dir(u.user))
		}
	}
	for i := 0; i < len(paths); i++ { //nolint:intrange // The list grows, so that dependencies count at any depth.
		for _, d := range parseDependencies(dependencyList(paths[i])) {
			for _, chart := range b.repo.tree {
				if chart.Name == d.Name {
					add(chart.Dir)
				}
			}
		}
	}
	return paths
}

// planCopy runs the same command in the copy. A config or values file that was broken in the base is left out, so
// that the commit which mends it can be checked.
func (b *baseRun) planCopy(
	ctx context.Context, bases map[string]string, neighbours []rewrite.Chart,
) (*report.Report, error) {
	p := b.plan
	request := Request{Settings: p.Settings, Command: p.Command, Task: p.Task, Dir: b.copy}
	request.Bump, request.Tests = "none", new(false)
	for _, oldDir := range bases {
		request.Paths = append(request.Paths, oldDir)
	}
	// The globs of --exclude are also read from the current folder.
	if here := p.selected.here; holds(b.repo.root, here) && os.MkdirAll(b.inCopy(here), 0o700) == nil {
		request.Dir = b.inCopy(here)
	}
	old := plan{Request: request, runner: p.runner, flagFiles: b.flagFiles(), neighbours: neighbours, isBase: true}
	outcome, err := old.make(ctx)
	if err != nil && ctx.Err() == nil && os.Remove(filepath.Join(b.copy, config.Name)) == nil {
		return old.make(ctx)
	}
	return outcome, err
}

// flagFiles returns the files of --values as the base has them. One from outside the repository is the same for both.
func (b *baseRun) flagFiles() []valuesFile {
	var files []valuesFile
	for _, file := range b.plan.flagFiles {
		if !filepath.IsAbs(file.path) || !holds(b.repo.root, file.path) {
			files = append(files, file)
			continue
		}
		file.path = b.inCopy(file.path)
		file.data = []byte(readSmall(file.path))
		if _, err := file.parse(); err == nil && len(file.data) > 0 {
			files = append(files, file)
		}
	}
	return files
}
