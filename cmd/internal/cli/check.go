package cli

import "github.com/spf13/cobra"

func checkCommand() *cobra.Command {
	var r reporter
	cmd := &cobra.Command{
		Use:   "check [PATH...]",
		Short: "List findings, each with its proof or the reason it has none",
		Long: "List findings, each with its proof or the reason it has none. Nothing is written." +
			pathsHelp + linesHelp,
		Example: "  chartmod check charts/\n  chartmod check --since origin/main\n" +
			"  chartmod check --format sarif > chartmod.sarif",
		RunE: r.endingWith(r.print),
	}
	r.AddFlags(cmd)
	r.addChoiceFlags(cmd)
	r.addFormatFlag(cmd)
	cmd.Flags().BoolVar(&r.unreached, "unreached", false, "also name the branches that no values were found for")
	return cmd
}
