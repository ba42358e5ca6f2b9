package cli

import (
	"encoding/gob"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"chartmod/cmd/internal/report"
	"chartmod/cmd/internal/run"
	"chartmod/cmd/internal/workers"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
)

func init() { gob.Register(renameTask{}) }

type renameTask struct {
	Target run.Target
	Move   change.Move
}

// Do implements workers.Task.
func (t renameTask) Do(dir string, tree []rewrite.Chart) (change.Result, error) {
	return rewrite.Rename(dir, t.Move, t.Target.Arrived(tree))
}

func renameCommand() *cobra.Command {
	var r reporter
	var move change.Move
	var dryRun bool
	cmd := &cobra.Command{
		Use:   "rename OLD NEW [PATH...]",
		Short: "Move a value or a section to another key, and keep the old key working",
		Long: "Move a value or a section to another key: in templates, values.yaml, the schema,\n" +
			"the README and ci values. The old key keeps working, and NOTES.txt tells those\n" +
			"who still set it. A chart in which a read cannot be followed is left untouched." + pathsHelp,
		Example: "  chartmod rename enableWebhook webhook.enable charts/spark-operator\n  chartmod rename --strict --dry-run master primary",
		Args:    cobra.MinimumNArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			move.Old, move.New = change.ParsePath(args[0]), change.ParsePath(args[1])
			if err := move.Check(); err != nil {
				return err
			}
			if r.Command = "rename " + args[0] + " " + args[1]; move.Strict {
				r.Command += " --strict"
			}
			r.Recover, r.Task = !dryRun, func(target run.Target) workers.Task { return renameTask{target, move} }
			outcome, err := r.plan(cmd, args[2:])
			if err != nil {
				return err
			}
			if !slices.ContainsFunc(outcome.Charts, func(chart report.Chart) bool { return len(chart.Keys)+len(chart.Findings) > 0 }) {
				return fmt.Errorf("no chart here declares or reads %s", move.Old)
			}
			if dryRun {
				err = r.printDiff(cmd, outcome)
			} else {
				err = r.write(cmd, outcome)
			}
			if err != nil {
				return err
			}
			return verdict(outcome)
		},
	}
	r.AddRenderFlags(cmd)
	r.AddBumpFlag(cmd)
	r.addFormatFlag(cmd)
	flags := cmd.Flags()
	flags.BoolVar(&move.Strict, "strict", false, "make the old key fail, with a message that names the new one")
	flags.BoolVar(&dryRun, "dry-run", false, "print the change as a diff, and write nothing")
	return cmd
}
