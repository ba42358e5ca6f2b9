//go:build unix

package forgetest

import (
	"os"
	"os/exec"
	"syscall"
)

// Gitea refuses to run as root, which is who runs the tests in a container.
const nobody = 65534

func unprivileged(command *exec.Cmd) {
	if os.Geteuid() == 0 {
		command.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
}

func handOver(path string) error {
	if os.Geteuid() != 0 {
		return nil
	}
	return os.Chown(path, nobody, nobody)
}
