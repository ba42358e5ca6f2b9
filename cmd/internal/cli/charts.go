package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"chartmod/cmd/internal/config"
	"chartmod/cmd/internal/report"
	"chartmod/cmd/internal/run"
)

const pathsHelp = `

PATH is a chart, a folder that is searched for charts, or a file in a chart; the
default is the current folder. A .chartmod.yaml at the repository's root sets
defaults for the flags.`

// A reporter is the flags of a command that runs over charts and prints a report.
type reporter struct {
	run.Request

	format string
}

func (r *reporter) addFormatFlag(cmd *cobra.Command) {
	cmd.Flags().StringVar(&r.format, "format", "text", "the report's `FORMAT`: "+strings.Join(report.Formats, ", "))
	run.Complete(cmd, "format", report.Formats)
}

func (r *reporter) plan(cmd *cobra.Command, paths []string) (*report.Report, error) {
	return r.planWith(cmd, paths, (*run.Runner).Plan)
}

func (r *reporter) planWith(cmd *cobra.Command, paths []string, plan func(*run.Runner, context.Context, run.Request) (*report.Report, error)) (*report.Report, error) {
	if err := config.OneOf("format", r.format, report.Formats); err != nil {
		return nil, fmt.Errorf("--format: %w", err)
	}
	runner := run.New(version())
	defer runner.Close()
	progress := newProgress(cmd.ErrOrStderr())
	defer progress.clear()
	r.Paths, r.Progress = paths, progress.show
	if r.Command == "" {
		r.Command = cmd.Name()
	}
	return plan(runner, cmd.Context(), r.Request)
}

// endingWith returns a command that plans a run, and hands its report to end.
func (r *reporter) endingWith(end func(*cobra.Command, *report.Report) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, paths []string) error {
		outcome, err := r.plan(cmd, paths)
		if err != nil {
			return err
		}
		if err := end(cmd, outcome); err != nil {
			return err
		}
		return verdict(outcome)
	}
}

func (r *reporter) print(cmd *cobra.Command, outcome *report.Report) error {
	if r.format == "short" {
		if err := report.PrintWarnings(cmd.ErrOrStderr(), outcome, colour(cmd.ErrOrStderr())); err != nil {
			return err
		}
	}
	return report.Print(cmd.OutOrStdout(), outcome, r.format, colour(cmd.OutOrStdout()))
}

// verdict returns the error that gives a printed report its exit code.
func verdict(outcome *report.Report) error {
	var failures []error
	for _, chart := range outcome.Charts {
		if chart.Failed {
			failures = append(failures, fmt.Errorf("%s: %s", chart.Path, report.Harmless(chart.Findings[0].Message)))
		}
	}
	if failures != nil {
		return errors.Join(failures...)
	}
	if t := outcome.Totals(); t.Findings > t.Fixed || t.Findings+t.Changed > 0 && !outcome.Written {
		return errFindings
	}
	return nil
}
