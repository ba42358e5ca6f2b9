package cli

import (
	"io"

	"github.com/spf13/cobra"

	"chartmod/cmd/internal/report"
)

func diffCommand() *cobra.Command {
	var r reporter
	cmd := &cobra.Command{
		Use:   "diff [PATH...]",
		Short: "Print a unified diff that `git apply` takes",
		Long: "Print what `fix` would write, as a unified diff that `git apply` takes. Findings\n" +
			"that the diff does not fix go to standard error. Nothing is written." + pathsHelp + linesHelp,
		Example: "  chartmod diff charts/kafka\n  chartmod diff | git apply",
		RunE:    r.endingWith(r.printDiff),
	}
	r.AddFlags(cmd)
	r.addChoiceFlags(cmd)
	r.addFormatFlag(cmd)
	return cmd
}

func (r *reporter) printDiff(cmd *cobra.Command, outcome *report.Report) error {
	var err error
	switch stdout := cmd.OutOrStdout(); {
	case r.format != "text":
		outcome.Diffs = true
		return r.print(cmd, outcome)
	case isTerminal(stdout):
		err = report.PrintDiff(stdout, outcome, colour(stdout))
	default:
		_, err = io.WriteString(stdout, report.Diff(outcome))
	}
	if err != nil {
		return err
	}
	return report.PrintRest(cmd.ErrOrStderr(), outcome, colour(cmd.ErrOrStderr()))
}
