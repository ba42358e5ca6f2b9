package cli

import (
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"chartmod/cmd/internal/fleet"
	"chartmod/cmd/internal/run"
)

// prFlags are the flags of `pr` itself.
type prFlags struct {
	fleetFlags

	settings run.Settings
	script   fleet.Script
	intro    string // the file
}

func prCommand() *cobra.Command {
	var f prFlags
	cmd := &cobra.Command{
		Use:   "pr [OWNER/NAME...]",
		Short: "Open a pull request with the fixes in each of many repositories",
		Long: `Open a pull request with the fixes in each of many repositories, and keep it up to
date. It is safe to run again at any time: it writes only what has changed, leaves
alone a branch that someone else has pushed to, and does not reopen what a person closed.

With --run, your own command makes the change, and the pull request says what
` + "`chartmod verify`" + ` finds. A change that breaks a render opens nothing.

The token comes from GITHUB_TOKEN or GH_TOKEN, GITLAB_TOKEN, or GITEA_TOKEN.
The exit code is 1 where any repository failed.`,
		Example: "  chartmod pr --forge github --org acme --dry-run\n" +
			"  chartmod pr --forge gitlab --repos repos.txt --only scheduling --bump patch\n" +
			"  chartmod pr --forge github --org acme --run ./migrate.sh --branch new-registry --intro why.md",
		Args: cobra.ArbitraryArgs,
		RunE: f.run,
	}
	f.add(cmd)
	f.addWriteFlags(cmd, "print the bodies and diffs, and write nothing")
	f.settings.AddFlags(cmd)
	flags := cmd.Flags()
	flags.BoolVar(&f.Draft, "draft", false, "open pull requests as drafts")
	flags.BoolVar(&f.Signoff, "signoff", false, "add a Signed-off-by line to each commit")
	flags.StringVar(&f.Title, "title", "", "a Go `TEMPLATE` for titles, over "+fleet.TitleFields)
	flags.StringVar(&f.intro, "intro", "", "a `FILE` of Markdown for the top of each body")
	flags.StringSliceVar(&f.Labels, "label", nil, "give new pull requests this `LABEL`")
	flags.StringSliceVar(&f.Reviewers, "reviewer", nil, "ask this `USER`, or ORG/TEAM, to review new pull requests")
	flags.IntVar(&f.Limit, "limit", 0, "open at most `N` new pull requests in this run")
	flags.BoolVar(&f.IncludeDeprecated, "include-deprecated", false, "also change the charts that are deprecated")
	flags.StringVar(&f.After, "after", "",
		"run this shell `COMMAND` in each changed clone, without tokens, and commit what it writes")
	flags.StringVar(&f.script.Command, "run", "",
		"run this shell `COMMAND` in each clone, without tokens, in place of fix")
	flags.DurationVar(&f.script.Limit, "run-timeout", 10*time.Minute, "the `TIME` that --run may take in each clone")
	cmd.AddCommand(prStatusCommand(), prCloseCommand())
	return cmd
}

func (f *prFlags) run(cmd *cobra.Command, names []string) error {
	if err := errors.Join(f.settings.Check(), f.settings.CheckValues(), f.readIntro()); err != nil {
		return err
	}
	client, err := f.connectToWrite(cmd, names)
	if err != nil {
		return err
	}
	runner := run.New(version())
	defer runner.Close()
	if f.Script, err = f.scriptFor(cmd, runner); err != nil {
		return err
	}
	fixer := cloneFixer{runner, f.settings, f.PerChart, f.After, cmd.ErrOrStderr()}
	entries, err := fleet.Run(cmd.Context(), client, f.Options, fixer.fix)
	if err != nil {
		return err
	}
	return f.print(cmd, entries)
}

func (f *prFlags) readIntro() error {
	if f.intro == "" {
		return nil
	}
	file, err := os.Open(f.intro)
	if err == nil {
		defer file.Close()
		f.Intro, err = fleet.ReadIntro(f.intro, file)
	}
	if err != nil {
		return fmt.Errorf("--intro: %w", err)
	}
	return nil
}
