package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"chartmod/cmd/internal/report"
	"chartmod/cmd/internal/run"
)

func verifyCommand() *cobra.Command {
	var r reporter
	var base string
	cmd := &cobra.Command{
		Use:   "verify --base REF|DIR [PATH...]",
		Short: "Say what changes for users since a git revision, or from another chart",
		Long: "Render the charts and their base with the same values, and say what changes for\n" +
			"users: manifests, restarts, immutable fields, and values that are no longer read\n" +
			"or no longer work. Exit code 1 means that behaviour changes. Nothing is written." + pathsHelp,
		Example: "  chartmod verify --base origin/main charts/\n" +
			"  chartmod verify --base old/sparkoperator -f prod.yaml charts/spark-operator",
		RunE: func(cmd *cobra.Command, paths []string) error {
			if base == "" {
				return errors.New("--base is needed: a git revision, or a folder with the old charts")
			}
			verify := func(runner *run.Runner, ctx context.Context, request run.Request) (*report.Report, error) {
				return runner.Verify(ctx, request, base)
			}
			outcome, err := r.planWith(cmd, paths, verify)
			if err != nil {
				return err
			}
			if err := r.print(cmd, outcome); err != nil {
				return err
			}
			return verdict(outcome)
		},
	}
	cmd.Flags().StringVar(&base, "base", "", "what to compare with: a git `REF`, or a folder with the old charts")
	r.AddRenderFlags(cmd)
	r.addFormatFlag(cmd)
	return cmd
}
