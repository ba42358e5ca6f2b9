package release

import (
	"context"
	"os/exec"
	"syscall"
)

// cmd.exe does not undo the quoting that exec gives arguments, so it gets its line whole.
func shell(ctx context.Context, command string) *exec.Cmd {
	process := exec.CommandContext(ctx, "cmd")
	process.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd /S /C "` + command + `"`}
	return process
}
