package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"chartmod/cmd/internal/config"
	"chartmod/cmd/internal/fleet"
	"chartmod/cmd/internal/forge"
	"chartmod/cmd/internal/run"
)

var (
	forgeKinds   = []string{string(forge.GitHub), string(forge.GitLab), string(forge.Gitea)}
	fleetFormats = []string{"text", "json"}
)

// fleetFlags are the flags that `pr` and its subcommands share.
type fleetFlags struct {
	fleet.Options

	forge               forge.Config
	list, shard, format string
}

func (f *fleetFlags) add(cmd *cobra.Command) {
	cmd.ValidArgsFunction = cobra.NoFileCompletions
	flags := cmd.Flags()
	flags.StringVar((*string)(&f.forge.Kind), "forge", "", "the `KIND` of forge: "+strings.Join(forgeKinds, ", "))
	flags.StringVar(&f.forge.URL, "url", "", "the forge's `ADDRESS`, where it is not github.com or gitlab.com")
	flags.StringVar(&f.list, "repos", "", "a `FILE` with an OWNER/NAME on each line, or - for stdin")
	flags.StringSliceVar(&f.Owners, "org", nil, "all repositories of the organisation, group or user with this `NAME`")
	flags.StringVar(&f.shard, "shard", "", "take only part `I/N` of the repositories, counting from 0 or from 1")
	flags.StringVar(&f.Branch, "branch", fleet.DefaultBranch, "the `NAME` of the pull requests' branch")
	flags.BoolVar(&f.PerChart, "per-chart", false, "one pull request for each chart")
	flags.BoolVar(&f.Fork, "fork", false, "keep the branches in forks of the token's user")
	flags.StringVar(&f.format, "format", "text", "the report's `FORMAT`: "+strings.Join(fleetFormats, ", "))
	_ = cmd.MarkFlagRequired("forge") // fails only for a flag that is not there
	run.Complete(cmd, "forge", forgeKinds)
	run.Complete(cmd, "format", fleetFormats)
}

func (f *fleetFlags) addWriteFlags(cmd *cobra.Command, dryRunHelp string) {
	cmd.Flags().BoolVar(&f.DryRun, "dry-run", false, dryRunHelp)
	cmd.Flags().DurationVar(&f.forge.WriteInterval, "write-interval", 0,
		"the least `TIME` between two writes (default 1s; 100ms on Gitea)")
}

// connectToWrite is connect for a command that clones, and tells of each repository as it is done.
func (f *fleetFlags) connectToWrite(cmd *cobra.Command, names []string) (*forge.Client, error) {
	if _, err := exec.LookPath("git"); err != nil {
		return nil, err
	}
	f.Done = func(entries []fleet.Entry) {
		for _, entry := range entries {
			cmd.PrintErrln(fleet.Summary{DryRun: f.DryRun}.Progress(entry))
		}
	}
	return f.connect(cmd, names, !f.DryRun)
}

// connect completes the selection, and returns a client that holds the token.
func (f *fleetFlags) connect(cmd *cobra.Command, names []string, writes bool) (_ *forge.Client, err error) {
	kindErr := config.OneOf("forge", string(f.forge.Kind), forgeKinds)
	if err := errors.Join(kindErr, config.OneOf("format", f.format, fleetFormats)); err != nil {
		return nil, err
	}
	if cmd.Flags().Changed("shard") { // an empty one is a variable that was not set
		if f.Shard, err = fleet.ParseShard(f.shard); err != nil {
			return nil, err
		}
	}
	listed, err := f.readList(cmd.InOrStdin())
	if err != nil {
		return nil, err
	}
	f.Names = append(names, listed...)
	variables := f.forge.Kind.TokenVariables()
	for _, name := range variables {
		if f.forge.Token == "" {
			f.forge.Token = strings.TrimSpace(os.Getenv(name)) // a Secret made from a file ends in a newline
		}
	}
	if f.forge.Token == "" && (writes || f.Fork) {
		return nil, fmt.Errorf("no token: set %s", strings.Join(variables, " or "))
	}
	if err := dropTokens(); err != nil {
		return nil, err
	}
	f.forge.Waiting = func(cause string, wait time.Duration) {
		cmd.PrintErrf("waiting %s for %s\n", wait.Round(time.Second), cause)
	}
	return forge.New(f.forge)
}

func (f *fleetFlags) readList(stdin io.Reader) ([]string, error) {
	switch f.list {
	case "":
		return nil, nil
	case "-":
		return fleet.ReadNames("stdin", stdin)
	}
	file, err := os.Open(f.list)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return fleet.ReadNames(f.list, file)
}

// dropTokens leaves this process the environment that is fit for a clone, as
// the workers and the commands of --run and --after inherit it.
func dropTokens() error {
	environ := fleet.Environ()
	os.Clearenv()
	for _, entry := range environ {
		if name, value, _ := strings.Cut(entry, "="); name != "" {
			if err := os.Setenv(name, value); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *fleetFlags) print(cmd *cobra.Command, entries []fleet.Entry) error {
	summary := fleet.Summary{DryRun: f.DryRun, Entries: entries}
	write := summary.WriteText
	if f.format == "json" {
		write = summary.WriteJSON
	}
	if err := errors.Join(write(cmd.OutOrStdout()), context.Cause(cmd.Context())); err != nil {
		return err
	}
	if summary.Failed() {
		return errFindings
	}
	return nil
}
