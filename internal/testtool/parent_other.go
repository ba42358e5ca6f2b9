//go:build !linux

package testtool

import "os/exec"

func endWithParent(*exec.Cmd) {}
