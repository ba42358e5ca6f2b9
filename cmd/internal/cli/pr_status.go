package cli

import (
	"github.com/spf13/cobra"

	"chartmod/cmd/internal/fleet"
)

func prStatusCommand() *cobra.Command {
	var f fleetFlags
	cmd := &cobra.Command{
		Use:   "status [OWNER/NAME...]",
		Short: "Tell which pull requests are open, merged, closed or conflicting",
		Long: "Tell which pull requests are open, merged, closed or conflicting. Give the same\n" +
			"--branch, --per-chart and --fork as to `chartmod pr`.",
		Example: "  chartmod pr status --forge github --org acme",
		RunE: func(cmd *cobra.Command, names []string) error {
			client, err := f.connect(cmd, names, false)
			if err != nil {
				return err
			}
			entries, err := fleet.Status(cmd.Context(), client, f.Options)
			if err != nil {
				return err
			}
			return f.print(cmd, entries)
		},
	}
	f.add(cmd)
	return cmd
}
