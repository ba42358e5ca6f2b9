// Package shell runs the commands that a user gives to --after and --run.
package shell

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"
)

// A Command is one run of a user's command line, in sh or, on Windows, cmd.
type Command struct {
	Line string
	Dir  string // "" for the current folder
	// Charts are folders as seen from Dir. The command finds them in
	// CHARTMOD_CHARTS, one a line: they never become part of its text.
	Charts []string
	Output io.Writer // gets both streams
	// Limit, where set, is how long the command may take. Such a command runs
	// apart from the terminal, and what it has started ends with it.
	Limit time.Duration
}

// Run returns an error unless the command exits with 0.
func (c Command) Run(ctx context.Context) error {
	for _, dir := range c.Charts {
		if strings.ContainsAny(dir, "\r\n") {
			return fmt.Errorf("the folder %q has a line break in its name, and would read as two", dir)
		}
	}
	if c.Limit == 0 {
		return c.process(ctx).Run()
	}
	ctx, cancel := context.WithTimeoutCause(ctx, c.Limit, fmt.Errorf("it was stopped at its time limit of %s", c.Limit))
	defer cancel()
	process := c.process(ctx)
	// A child that is left in the background holds the output open. That is no failure of the command.
	process.WaitDelay = time.Second
	if err := runAsGroup(process); err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		return err
	}
	return nil
}

func (c Command) process(ctx context.Context) *exec.Cmd {
	process := interpreter(ctx, c.Line)
	process.Dir, process.Stdout, process.Stderr = c.Dir, c.Output, c.Output
	process.Env = append(process.Environ(), "CHARTMOD_CHARTS="+strings.Join(c.Charts, "\n"))
	return process
}

// relativeProgram matches a line that starts as "./migrate.sh" or "bin/tool -v" does.
var relativeProgram = regexp.MustCompile(`^\s*([\w.][\w.+-]*/[\w./+-]+)([\s;&|<>].*|)$`)

// Anchor makes a line start the same program in any folder as in the current one.
// In a clone, "./migrate.sh" would be whatever that repository keeps under the name.
func Anchor(line string) (string, error) {
	first, _, _ := strings.Cut(strings.TrimSpace(line), "\n")
	match := relativeProgram.FindStringSubmatch(first)
	if match == nil {
		return line, nil
	}
	program, err := filepath.Abs(match[1])
	if err == nil {
		_, err = os.Stat(program)
	}
	if err != nil {
		return "", fmt.Errorf("%s is not in the current folder, and a repository's own program is never run", match[1])
	}
	return strings.Replace(line, match[1], quote(program), 1), nil
}
