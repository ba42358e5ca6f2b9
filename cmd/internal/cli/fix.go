package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"chartmod/cmd/internal/report"
	"chartmod/cmd/internal/run"
)

func fixCommand() *cobra.Command {
	r := reporter{Request: run.Request{Recover: true}}
	cmd := &cobra.Command{
		Use:   "fix [PATH...]",
		Short: "Rewrite charts in place",
		Long: "Rewrite charts in place: every edit that is proved, and all of a chart's files or none." +
			pathsHelp + linesHelp,
		Example: "  chartmod fix\n  chartmod fix --only scheduling --bump patch charts/kafka\n" +
			"  chartmod fix charts/kafka/templates/statefulset.yaml:27\n  chartmod fix -i",
		RunE: r.endingWith(r.write),
	}
	r.AddFlags(cmd)
	r.addChoiceFlags(cmd)
	r.addInteractiveFlag(cmd)
	r.addFormatFlag(cmd)
	cmd.Flags().StringVar(&r.After, "after", "", "run this shell `COMMAND` once after writing, if a chart changed")
	return cmd
}

// write puts a report's changes on disk, and prints it.
func (r *reporter) write(cmd *cobra.Command, outcome *report.Report) error {
	_ = run.Write(cmd.Context(), outcome) // The report holds each failure.
	err := context.Cause(cmd.Context())
	if err == nil {
		err = run.After(cmd.Context(), outcome, r.After, r.Dir, cmd.ErrOrStderr())
	}
	return errors.Join(err, r.print(cmd, outcome))
}
