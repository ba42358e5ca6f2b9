package shell

import (
	"context"
	"os/exec"
	"syscall"
)

// cmd.exe does not undo the quoting that exec gives arguments, so it gets its line whole.
func interpreter(ctx context.Context, command string) *exec.Cmd {
	process := exec.CommandContext(ctx, "cmd")
	process.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd /S /C "` + command + `"`}
	return process
}

func quote(word string) string { return `"` + word + `"` }

// runAsGroup ends only cmd.exe at the limit: Windows has no process groups that can be killed.
func runAsGroup(process *exec.Cmd) error { return process.Run() }
