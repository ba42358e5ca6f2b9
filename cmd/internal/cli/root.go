// Package cli is chartmod's command line, a file for each command.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"chartmod/cmd/internal/report"
	"chartmod/cmd/internal/workers"
)

// errFindings ends a command with exit code 1 and no message: its report has
// said why. Any other error is printed, and gives exit code 2.
var errFindings = errors.New("something is left to do")

// Main runs chartmod, or one of its workers, and returns the exit code.
func Main() int {
	workers.Serve()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // A second Ctrl-C then kills the process.
	return execute(ctx, os.Args[1:], os.Stdout, os.Stderr)
}

func execute(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	root := &cobra.Command{
		Use:   "chartmod",
		Short: "Rewrite Helm charts in place, and prove each rewrite by rendering it",
		Long: `Chartmod rewrites Helm charts in place, and proves each rewrite by rendering it.

Exit code 0: nothing is left to do. 1: something was found, or left unfixed.
2: bad usage, or an I/O failure.`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w\nsee `%s --help`", err, cmd.CommandPath())
	})
	root.AddCommand(
		checkCommand(), diffCommand(), fixCommand(), renameCommand(), rewriteCommand(), verifyCommand(),
		prCommand(), explainCommand(), versionCommand(),
	)
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)

	err := root.ExecuteContext(ctx)
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errFindings):
		return 1
	}
	for line := range strings.Lines(err.Error()) {
		if line = strings.TrimSpace(line); line != "" {
			_, _ = fmt.Fprintln(stderr, "chartmod:", report.Harmless(line)) // There is nowhere else to say it.
		}
	}
	return 2
}
