package run

import (
	"context"
	"encoding/gob"
	"fmt"
	"os"
	"slices"
	"strings"

	"chartmod/cmd/internal/report"
	"chartmod/cmd/internal/workers"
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
		return change.Result{Warnings: []change.Warning{{Kind: change.NewChart, Message: "The chart is new: the base does not have it."}}}, nil
	}
	return rewrite.Verify(dir, c.Base, c.Target.Arrived(tree))
}

var verifyRules = []report.Rule{
	{Name: change.ManifestChanged, Summary: "An object is new, gone or different with the same values."},
	{Name: change.PodRestart, Summary: "An upgrade restarts pods."},
	{Name: change.ImmutableField, Summary: "An upgrade fails, as it would change an immutable field."},
	{Name: change.RenderFails, Summary: "Values that rendered are now refused."},
	{Name: change.ValueDropped, Summary: "A value that was read is now ignored."},
	{Name: change.FormChanged, Summary: "A way of writing a value that worked now fails or renders otherwise."},
	{Name: change.ChartGone, Summary: "A chart of the base is gone."},
	{Name: string(change.VersionOnly), Summary: "A difference comes only from the chart's version."},
	{Name: string(change.NewChart), Summary: "The base does not have the chart."},
	{Name: string(change.NewlyRead), Summary: "A value that was declared and ignored now takes effect."},
	{Name: string(change.NotCompared), Summary: "Something has changed whose effect is not known."},
}

// Verify compares the charts of the request with those of a base, which is a
// folder that holds charts or else a git revision. Its errors are those of Plan, and a base that cannot be read.
func (r *Runner) Verify(ctx context.Context, request Request, base string) (*report.Report, error) {
	if err := request.Check(); err != nil {
		return nil, err
	}
	r.pool.Warm()
	selected, err := choose(request.Dir, request.Paths)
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

	command := request.commandLine("verify --base "+shellWord(base), request.Paths)
	request.Command, request.Bump, request.Tests = "verify", "none", new(false)
	request.Task = func(target Target) workers.Task { return comparison{target, bases[target.Chart.Dir]} }
	outcome, err := r.Plan(ctx, request)
	if err != nil {
		return nil, err
	}
	outcome.Command, outcome.Rules = command, append(outcome.Rules, verifyRules...)
	if len(selected.charts) == 0 && len(gone) > 0 {
		outcome.Root = gone[0].root
	}
	for _, old := range gone {
		config, err := LoadConfig(old.root)
		if err != nil {
			return nil, err
		}
		if slices.Concat(newGlobs(config.Exclude, old.root, ""), flagGlobs(request.Exclude, selected.here, old.root)).match(old.place, ".") {
			continue
		}
		result := change.Result{Name: old.Name, Version: old.Version, Findings: []change.Finding{{
			Pattern: change.ChartGone, File: "Chart.yaml", Message: "the chart is gone: only the base has it",
		}}}
		outcome.Charts = append(outcome.Charts, report.NewChart(result, relative(outcome.Root, old.place), selected.shown(old.place)))
	}
	slices.SortFunc(outcome.Charts, func(a, b report.Chart) int { return strings.Compare(a.Dir, b.Dir) })
	return outcome, nil
}
