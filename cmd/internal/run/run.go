// Package run is what `check`, `diff`, `fix` and `pr` share: it turns flags,
// config and paths into a report, and writes that report's changes.
package run

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"chartmod/cmd/internal/report"
	"chartmod/cmd/internal/workers"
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
	// Unsilenced keeps what --skip, the config or a comment would hide, for a caller that acts on the findings.
	Unsilenced bool
	// Task, where set, says what workers do in place of running the patterns.
	// Its results are bumped like any other, unless Bump is "none".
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
		Rules:   Rules(),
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
