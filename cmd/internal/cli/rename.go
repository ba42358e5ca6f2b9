package cli

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"chartmod/cmd/internal/report"
	"chartmod/cmd/internal/run"
	"chartmod/cmd/internal/uservalues"
	"chartmod/cmd/internal/workers"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
)

func init() { gob.Register(renameTask{}) }

type renameTask struct {
	Target run.Target
	Move   change.Move
	Files  []change.File // of --update-values
}

// Do implements workers.Task.
func (t renameTask) Do(dir string, tree []rewrite.Chart) (change.Result, error) {
	options := t.Target.Arrived(tree)
	result, err := rewrite.Rename(dir, t.Move, options)
	// The proof of a rename covers the user's files, but a chart that was renamed before has had none in this run.
	if renamedBefore := len(result.Keys) > 0 && len(result.Files) == 0; renamedBefore && len(t.Files) > 0 {
		result.Findings, err = rewrite.CompareValues(dir, t.Files, options)
	}
	return result, err
}

// renameFlags are the flags of `rename`.
type renameFlags struct {
	reporter

	move   change.Move
	dryRun bool
	update fileList
}

func renameCommand() *cobra.Command {
	var f renameFlags
	cmd := &cobra.Command{
		Use:   "rename OLD NEW [PATH...] [--update-values FILE...]",
		Short: "Move a value or a section to another key, and keep the old key working",
		Long: "Move a value or a section to another key: in templates, values.yaml, the schema,\n" +
			"the README and ci values. The old key keeps working, and NOTES.txt tells those\n" +
			"who still set it. A chart in which a read cannot be followed is left untouched." + pathsHelp,
		Example: "  chartmod rename enableWebhook webhook.enable charts/spark-operator\n" +
			"  chartmod rename --strict --dry-run master primary\n" +
			"  chartmod rename master primary charts/db --update-values envs/*.yaml",
		Args: cobra.MinimumNArgs(2),
		RunE: f.run,
	}
	f.AddRenderFlags(cmd)
	f.AddBumpFlag(cmd)
	f.addFormatFlag(cmd)
	flags := cmd.Flags()
	flags.BoolVar(&f.move.Strict, "strict", false, "make the old key fail, with a message that names the new one")
	flags.BoolVar(&f.dryRun, "dry-run", false, "print the change as a diff, and write nothing")
	flags.StringVar(&f.After, "after", "", "run this shell `COMMAND` once after writing, if a chart changed")
	f.update.flags = flags
	flags.Var(&f.update, "update-values", "also move the key in this `FILE` of your own values, and in the files after it")
	return cmd
}

func (f *renameFlags) run(cmd *cobra.Command, args []string) error {
	f.move.Old, f.move.New = change.ParsePath(args[0]), change.ParsePath(args[1])
	if err := f.move.Check(); err != nil {
		return err
	}
	paths, names := f.update.split(args, 2)
	files, err := uservalues.Read(names, f.move, !f.dryRun)
	if err != nil {
		return fmt.Errorf("--update-values: %w", err)
	}
	outcome, err := f.planMove(cmd, paths, files)
	if err != nil {
		return err
	}
	for _, name := range files.Unrelated() {
		cmd.PrintErrf("%s sets neither %s nor %s\n", report.Harmless(name), f.move.Old, f.move.New)
	}
	if err := files.Join(outcome); err != nil {
		return fmt.Errorf("--update-values: %w", err)
	}
	if f.dryRun {
		files.Report(outcome)
		err = f.printDiff(cmd, outcome)
	} else {
		err = f.writeMove(cmd, outcome, files)
	}
	if err != nil {
		return err
	}
	return verdict(outcome)
}

func (f *renameFlags) planMove(cmd *cobra.Command, paths []string, files *uservalues.Files) (*report.Report, error) {
	if f.Command = fmt.Sprint("rename ", f.move.Old, " ", f.move.New); f.move.Strict {
		f.Command += " --strict"
	}
	changes := files.Changes()
	for _, file := range changes {
		if !slices.Contains(f.ValueFiles, file.Name) {
			f.ValueFiles = append(f.ValueFiles, file.Name)
		}
	}
	f.Recover, f.Unsilenced = !f.dryRun, len(changes) > 0
	f.Task = func(target run.Target) workers.Task { return renameTask{target, f.move, changes} }
	outcome, err := f.plan(cmd, paths)
	if err != nil {
		return nil, err
	}
	concerned := func(chart report.Chart) bool { return len(chart.Keys)+len(chart.Findings) > 0 }
	if !slices.ContainsFunc(outcome.Charts, concerned) {
		return nil, fmt.Errorf("no chart here declares or reads %s", f.move.Old)
	}
	return outcome, nil
}

// writeMove writes the charts first, as the user's files must never set a key that a chart does not read yet.
func (f *renameFlags) writeMove(cmd *cobra.Command, outcome *report.Report, files *uservalues.Files) error {
	_ = run.Write(cmd.Context(), outcome) // The report holds each failure.
	if err := context.Cause(cmd.Context()); err != nil {
		return errors.Join(err, f.print(cmd, outcome))
	}
	err := files.Write(outcome)
	if err == nil {
		err = run.After(cmd.Context(), outcome, f.After, f.Dir, cmd.ErrOrStderr())
	}
	files.Report(outcome)
	return errors.Join(err, f.print(cmd, outcome))
}
