package cli

import (
	"github.com/spf13/cobra"

	"chartmod/cmd/internal/fleet"
)

func prCloseCommand() *cobra.Command {
	var f fleetFlags
	cmd := &cobra.Command{
		Use:   "close [OWNER/NAME...]",
		Short: "Close a campaign's pull requests, and delete its branches",
		Long: "Close a campaign's open pull requests, and delete the branches that nobody else has\n" +
			"touched. A later `chartmod pr` takes their changes as declined. Give the same\n" +
			"--branch, --per-chart and --fork as to `chartmod pr`.",
		Example: "  chartmod pr close --forge github --org acme --branch new-registry --dry-run",
		RunE: func(cmd *cobra.Command, names []string) error {
			client, err := f.connectToWrite(cmd, names)
			if err != nil {
				return err
			}
			entries, err := fleet.Close(cmd.Context(), client, f.Options)
			if err != nil {
				return err
			}
			return f.print(cmd, entries)
		},
	}
	f.add(cmd)
	f.addWriteFlags(cmd, "say what would be closed and deleted, and write nothing")
	return cmd
}
