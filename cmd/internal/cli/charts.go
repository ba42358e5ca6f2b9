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

const linesHelp = "\nAs FILE:LINE, a PATH stands for the findings that the report puts on that line."

// A reporter is the flags of a command that runs over charts and prints a report.
type reporter struct {
	run.Request

	format      string
	interactive bool
	unreached   bool
}

func (r *reporter) addFormatFlag(cmd *cobra.Command) {
	cmd.Flags().StringVar(&r.format, "format", "text", "the report's `FORMAT`: "+strings.Join(report.Formats, ", "))
	run.Complete(cmd, "format", report.Formats)
}

// addChoiceFlags lets --since and FILE:LINE choose among the command's findings.
func (r *reporter) addChoiceFlags(cmd *cobra.Command) {
	r.ByLine = true
	cmd.Flags().StringVar(&r.Since, "since", "", "only findings that the merge base with this git `REF` does not have")
}

// addInteractiveFlag gives -i to a command that writes.
func (r *reporter) addInteractiveFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVarP(&r.interactive, "interactive", "i", false, "show each edit, and ask whether to make it")
}

// A planner is a method of a Runner that makes a report.
type planner func(*run.Runner, context.Context, run.Request) (*report.Report, error)

func (r *reporter) plan(cmd *cobra.Command, paths []string) (*report.Report, error) {
	return r.planWith(cmd, paths, (*run.Runner).Plan)
}

func (r *reporter) planWith(cmd *cobra.Command, paths []string, plan planner) (*report.Report, error) {
	if err := config.OneOf("format", r.format, report.Formats); err != nil {
		return nil, fmt.Errorf("--format: %w", err)
	}
	if cmd.Flags().Changed("since") && r.Since == "" { // A script's variable is unset.
		return nil, errors.New("--since: the revision is empty")
	}
	progress := newProgress(cmd.ErrOrStderr())
	defer progress.clear()
	if r.interactive {
		if !isTerminal(cmd.InOrStdin()) || !isTerminal(cmd.ErrOrStderr()) {
			return nil, errors.New("--interactive needs a terminal; without one, choose with --only or FILE:LINE")
		}
		r.Ask = newPrompter(cmd.InOrStdin(), cmd.ErrOrStderr(), progress).ask
	}
	runner := run.New(version())
	defer runner.Close()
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
	if outcome.Unreached = r.unreached; r.format == "short" {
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
	t := outcome.Totals()
	if isUnwritten := t.Findings+t.Changed > 0 && !outcome.Written; isUnwritten || t.Findings > t.Fixed {
		return errFindings
	}
	return nil
}
