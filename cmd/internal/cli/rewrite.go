package cli

import (
	"encoding/gob"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"chartmod/cmd/internal/report"
	"chartmod/cmd/internal/rules"
	"chartmod/cmd/internal/run"
	"chartmod/cmd/internal/workers"
	"chartmod/internal/sentence"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
)

func init() { gob.Register(rewriteTask{}) }

type rewriteTask struct {
	Target run.Target
	Rule   rules.Rule
}

// Do implements workers.Task. It runs the one rule, and says nothing of the chart's other faults.
func (t rewriteTask) Do(dir string, tree []rewrite.Chart) (change.Result, error) {
	target := t.Target
	target.Rules, target.Patterns, target.Written = []rules.Rule{t.Rule}, []string{t.Rule.ID}, nil
	target.Options.Silenced, target.Options.UnrenderedFails = nil, false
	result, err := target.Do(dir, tree)
	result.Findings = slices.DeleteFunc(result.Findings, func(f change.Finding) bool {
		return !f.ByRule && f.Pattern != change.BadChart
	})
	return result, err
}

// rewriteFlags are the flags of `rewrite`.
type rewriteFlags struct {
	reporter

	allowChanges, dryRun bool
}

func rewriteCommand() *cobra.Command {
	var f rewriteFlags
	cmd := &cobra.Command{
		Use:   "rewrite 'MATCH -> REPLACE' [PATH...]",
		Short: "Apply a rewrite of your own wherever the chart then renders as before",
		Long: "Apply a rewrite of your own wherever the chart then renders as before. Both sides\n" +
			"are template syntax. A bare word in capitals is a hole: an argument, the start of\n" +
			"a chain of fields or, alone in an action, the body of a branch." + pathsHelp + linesHelp,
		Example: `  chartmod rewrite 'include "old.labels" X -> include "new.labels" X'
  chartmod rewrite --dry-run 'R.Release.Namespace -> include "app.namespace" R'
  chartmod rewrite --kube-version 1.30.0 \
    '{{ if semverCompare "<1.23-0" V }}{{ OLD }}{{ else }}{{ NEW }}{{ end }} -> {{ NEW }}'`,
		Args: cobra.MinimumNArgs(1),
		RunE: f.run,
	}
	f.AddRenderFlags(cmd)
	f.AddBumpFlag(cmd)
	f.addChoiceFlags(cmd)
	f.addInteractiveFlag(cmd)
	f.addFormatFlag(cmd)
	flags := cmd.Flags()
	flags.BoolVar(&f.allowChanges, "allow-changes", false, "also rewrite where renders differ, and list the differences")
	flags.BoolVar(&f.dryRun, "dry-run", false, "print the change as a diff, and write nothing")
	flags.StringVar(&f.After, "after", "", "run this shell `COMMAND` once after writing, if a chart changed")
	return cmd
}

func (f *rewriteFlags) run(cmd *cobra.Command, args []string) error {
	rule, err := rules.Parse(args[0])
	if mistake, ok := errors.AsType[*rules.Error](err); ok {
		return fmt.Errorf("the rule, %w%s", err, nextWords(mistake))
	}
	rule.ID, rule.AllowChanges = change.Rewritten, f.allowChanges
	if f.Command = "rewrite " + sentence.ShellWord(args[0]); f.allowChanges {
		f.Command += " --allow-changes"
	}
	f.Recover, f.Tests = !f.dryRun, new(false)
	f.Task = func(target run.Target) workers.Task { return rewriteTask{target, rule} }
	end := f.write
	if f.dryRun {
		end = f.printDiff
	}
	return f.endingWith(func(cmd *cobra.Command, outcome *report.Report) error {
		if t := outcome.Totals(); t.Charts > 0 && t.Findings+t.Changed+t.Older+len(outcome.Skipped) == 0 {
			cmd.PrintErrln("The rule matches nothing.")
		}
		return end(cmd, outcome)
	})(cmd, args[1:])
}

// nextWords quotes a rule from its mistake on, as few people count columns.
func nextWords(mistake *rules.Error) string {
	rest, _, _ := strings.Cut(mistake.Text[mistake.Offset:], "\n")
	if rest = strings.TrimSpace(rest); rest == "" {
		return ""
	}
	return fmt.Sprintf("\nat: %.40s", rest)
}
