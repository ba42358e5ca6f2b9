// Package testtool gives tests the real programs that they run: Helm and the
// tools around it, a Kubernetes control plane, and chartmod itself.
package testtool

import (
	"os"
	"os/exec"
	"testing"
)

// Need returns the path of a program on PATH. Without the program the test is
// skipped, or fails where CI is "true", so that CI cannot pass by skipping.
// Helm 4 is "helm" and Helm 3 is "helm3".
func Need(t testing.TB, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err == nil {
		return path
	}
	if os.Getenv("CI") == "true" {
		t.Fatalf("CI must install %s: %v", program, err)
	}
	t.Skipf("this test needs %s on PATH", program)
	return ""
}
