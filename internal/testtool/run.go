package testtool

import (
	"bytes"
	"os/exec"
	"strings"
	"testing"
)

// Run runs a program, which it needs, in dir and returns what it printed on
// stdout. The test ends if the program fails.
func Run(t testing.TB, dir, program string, args ...string) string {
	t.Helper()
	command := exec.Command(Need(t, program), args...)
	var stderr bytes.Buffer
	command.Dir, command.Stderr = dir, &stderr
	stdout, err := command.Output()
	if err != nil {
		t.Fatalf("%s %s: %v\n%s%s", program, strings.Join(args, " "), err, stdout, &stderr)
	}
	return string(stdout)
}

// Isolate keeps Helm and git from the user's settings, repositories and cluster
// for the rest of the test.
func Isolate(t testing.TB) {
	t.Helper()
	home := Tree(t, map[string]string{
		"gitconfig": "[user]\nname = test\nemail = test@example.com\n[init]\ndefaultBranch = main\n",
	})
	for name, value := range map[string]string{
		"HELM_CONFIG_HOME": home + "/config", "HELM_CACHE_HOME": home + "/cache", "HELM_DATA_HOME": home + "/data",
		"KUBECONFIG": home + "/no-cluster", "GIT_CONFIG_GLOBAL": home + "/gitconfig", "GIT_CONFIG_NOSYSTEM": "1",
	} {
		t.Setenv(name, value)
	}
}
