//go:build !unix

package forgetest

import "os/exec"

func unprivileged(*exec.Cmd) {}

func handOver(string) error { return nil }
