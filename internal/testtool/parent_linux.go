package testtool

import (
	"os/exec"
	"syscall"
)

// endWithParent covers a test that times out or is killed, and runs no cleanup.
func endWithParent(server *exec.Cmd) {
	server.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
}
