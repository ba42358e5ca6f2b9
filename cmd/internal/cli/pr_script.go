package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"chartmod/cmd/internal/fleet"
	"chartmod/cmd/internal/report"
	"chartmod/cmd/internal/run"
	"chartmod/cmd/internal/shell"
	"chartmod/rewrite/change"
)

// scriptFor returns what --run asks for, or nil without that flag.
func (f *prFlags) scriptFor(cmd *cobra.Command, runner *run.Runner) (_ *fleet.Script, err error) {
	script := f.script
	switch given := cmd.Flags().Changed; {
	case !given("run") && given("run-timeout"):
		return nil, errors.New("--run-timeout needs --run")
	case !given("run"):
		return nil, nil
	case strings.TrimSpace(script.Command) == "": // a variable that was not set must not start a campaign of fixes
		return nil, errors.New("--run needs a command")
	case script.Limit <= 0:
		return nil, errors.New("--run-timeout must be more than 0")
	}
	if unused := fixFlagsGiven(cmd); len(unused) > 0 {
		return nil, fmt.Errorf("--run takes the place of fix, so %s would do nothing", strings.Join(unused, " and "))
	}
	if script.Command, err = shell.Anchor(script.Command); err != nil {
		return nil, fmt.Errorf("--run: %w", err)
	}
	script.Output = cmd.ErrOrStderr()
	script.Verify = func(ctx context.Context, base, dir string, paths []string) (*report.Report, error) {
		// A repository that has silenced render-fails must not get a change that breaks it.
		return runner.Verify(ctx, run.Request{Settings: f.settings, Dir: dir, Paths: paths, Unsilenced: true}, base)
	}
	script.Render = func(ctx context.Context, dir string, paths []string) (*report.Report, error) {
		request := run.Request{Settings: f.settings, Dir: dir, Paths: paths, Unsilenced: true}
		request.Only, request.ValueFiles, request.Set = []string{change.Unrendered}, nil, nil
		return runner.Plan(ctx, request)
	}
	script.Config = func(dir string) (fleet.Config, error) {
		asked, err := run.LoadConfig(dir)
		if err != nil {
			return fleet.Config{}, err
		}
		excludes, err := f.settings.Excludes(dir)
		return fleet.Config{Signoff: asked.PR.Signoff, Excludes: excludes}, err
	}
	return &script, nil
}

// fixFlagsGiven returns those of a command's flags that `fix` has and `verify` has not, and --skip.
func fixFlagsGiven(cmd *cobra.Command) (names []string) {
	var fix, verify cobra.Command
	new(run.Settings).AddFlags(&fix)
	new(run.Settings).AddRenderFlags(&verify)
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		onlyForFix := fix.Flags().Lookup(flag.Name) != nil && verify.Flags().Lookup(flag.Name) == nil
		if onlyForFix || flag.Name == "skip" {
			names = append(names, "--"+flag.Name)
		}
	})
	return names
}
