//go:build unix

package shell

import (
	"context"
	"os/exec"
	"strings"
	"syscall"
)

func interpreter(ctx context.Context, line string) *exec.Cmd {
	return exec.CommandContext(ctx, "sh", "-c", line)
}

func quote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }

// runAsGroup runs a process in a group of its own, and ends whatever is left of that group.
func runAsGroup(process *exec.Cmd) error {
	process.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	process.Cancel = func() error { return syscall.Kill(-process.Process.Pid, syscall.SIGKILL) }
	if err := process.Start(); err != nil {
		return err
	}
	err := process.Wait()
	_ = process.Cancel() // it fails where nothing is left
	return err
}
