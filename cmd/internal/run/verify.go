package run

import (
	"context"
	"encoding/gob"
	"fmt"
	"os"
	"slices"

	"chartmod/cmd/internal/report"
	"chartmod/cmd/internal/workers"
	"chartmod/internal/sentence"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
)

// A comparison is the task of verifying one chart.
type comparison struct {
	Target Target
	Base   string // the old chart's folder; "" where there is none
}

func init() { gob.Register(comparison{}) }

// Do implements workers.Task.
func (c comparison) Do(dir string, tree []rewrite.Chart) (change.Result, error) {
	if c.Base == "" {
		warning := change.Warning{Kind: change.NewChart, Message: "The chart is new: the base does not have it."}
		return change.Result{Warnings: []change.Warning{warning}}, nil
	}
	return rewrite.Verify(dir, c.Base, c.Target.Arrived(tree))
}

// Verify compares the charts of the request with those of a base, which is a folder that holds
// charts or else a git revision. Its errors are those of Plan, and a base that cannot be read.
func (r *Runner) Verify(ctx context.Context, request Request, base string) (*report.Report, error) {
	if err := request.Check(); err != nil {
		return nil, err
	}
	r.pool.Warm()
	selected, err := choose(request.Dir, request.Paths, false)
	if err != nil {
		return nil, err
	}
	scratch, err := os.MkdirTemp("", "chartmod-base-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	olds, err := selected.bases(ctx, base, request.Paths, scratch)
	if err != nil {
		return nil, fmt.Errorf("--base: %w", err)
	}
	bases, gone := selected.pair(olds)

	request.Command = "verify --base " + sentence.ShellWord(base)
	command := request.commandLine()
	request.Command, request.Bump, request.Tests = "verify", "none", new(false)
	request.Task = func(target Target) workers.Task { return comparison{target, bases[target.Chart.Dir]} }
	outcome, err := r.Plan(ctx, request)
	if err != nil {
		return nil, err
	}
	outcome.Command = command
	if len(selected.charts) == 0 && len(gone) > 0 {
		outcome.Root = gone[0].root
	}
	for _, old := range gone {
		config, err := LoadConfig(old.root)
		if err != nil {
			return nil, err
		}
		excluded := exclusions(config.Exclude, request.Exclude, selected.here, old.root)
		if excluded.match(old.place, ".") || slices.Contains(request.over(config).Skip, change.ChartGone) {
			continue
		}
		result := change.Result{Name: old.Name, Version: old.Version, Findings: []change.Finding{{
			Pattern: change.ChartGone, File: chartFile, Message: "the chart is gone: only the base has it",
		}}}
		chart := report.NewChart(result, relative(outcome.Root, old.place), selected.shown(old.place))
		outcome.Charts = append(outcome.Charts, chart)
	}
	sortCharts(outcome.Charts)
	return outcome, nil
}
