package cli

import "github.com/spf13/cobra"

func init() { commands = append(commands, checkCommand) }

func checkCommand() *cobra.Command {
	var r reporter
	cmd := &cobra.Command{
		Use:     "check [PATH...]",
		Short:   "List findings, each with its proof or the reason it has none",
		Long:    "List findings, each with its proof or the reason it has none. Nothing is written." + pathsHelp,
		Example: "  chartmod check charts/\n  chartmod check --format sarif > chartmod.sarif",
		RunE: func(cmd *cobra.Command, paths []string) error {
			outcome, err := r.plan(cmd, paths)
			if err != nil {
				return err
			}
			if err := r.print(cmd, outcome); err != nil {
				return err
			}
			return verdict(outcome)
		},
	}
	r.AddFlags(cmd)
	r.addFormatFlag(cmd)
	return cmd
}
