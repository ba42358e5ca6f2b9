//go:build !linux

package forgetest

import "os/exec"

func unprivileged(*exec.Cmd) {}

func handOver(string) error { return nil }
