package forgetest

import (
	"os"
	"os/exec"
	"syscall"
)

// Gitea refuses to run as root, which is who runs the tests in a container.
const nobody = 65534

func unprivileged(command *exec.Cmd) {
	command.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} // a test that times out never gets to Stop
	if os.Geteuid() == 0 {
		command.SysProcAttr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	}
}

func handOver(path string) error {
	if os.Geteuid() != 0 {
		return nil
	}
	return os.Chown(path, nobody, nobody)
}
