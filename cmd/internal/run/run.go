// Package run is what `check`, `diff`, `fix` and `pr` share: it turns flags,
// config and paths into a report, and writes that report's changes.
package run

import (
	"context"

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

	// The fields below narrow a run to some of its findings. A Task must then pass on its target's Options.Choice.

	ByLine bool   // a path may be FILE:LINE
	Since  string // a git revision; what its merge base with HEAD has too is left out
	// Ask, where set, is called for each proved edit. Its error ends the run.
	Ask func(context.Context, Question) (Answer, error)
}

// Plan finds, proves and documents the changes to the charts, and writes none of
// them. Its error is bad usage, a bad config, or the end of ctx; what goes wrong
// with one chart is in the report.
func (r *Runner) Plan(ctx context.Context, request Request) (*report.Report, error) {
	if err := request.checkOthers(); err != nil {
		return nil, err
	}
	r.pool.Warm()
	files, err := request.readValuesFiles()
	if err != nil {
		return nil, err
	}
	return (&plan{Request: request, runner: r, flagFiles: files}).make(ctx)
}
