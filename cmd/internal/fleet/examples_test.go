package fleet

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"chartmod/cmd/internal/forge"
	"chartmod/internal/testtool"
)

func example(t *testing.T, name string) string {
	return filepath.Join(testtool.Root(t), "examples", "fleet", name)
}

// The control plane has no kubelet, so the test does its part: it expands each
// pod's arguments and runs them, against a forge on loopback.
func TestIndexedJob(t *testing.T) {
	t.Parallel()
	cluster := testtool.StartCluster(t)
	job, err := os.ReadFile(example(t, "job.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	cluster.Helm(t, "install", "fleet", testtool.Tree(t, files{
		"Chart.yaml": "apiVersion: v2\nname: fleet\nversion: 1.0.0\n", "templates/job.yaml": string(job),
	}))
	var pods struct {
		Items []struct {
			Metadata struct{ Labels map[string]string }
			Spec     struct {
				Containers []struct {
					Args []string
					Env  []struct {
						Name      string
						ValueFrom struct{ FieldRef struct{ FieldPath string } }
					}
				}
			}
		}
	}
	cluster.Await(t, "four pods", func() error {
		if err := cluster.Get("/api/v1/namespaces/default/pods", &pods); err != nil || len(pods.Items) == 4 {
			return err
		}
		return fmt.Errorf("there are %d", len(pods.Items))
	})

	b := newBench(t, forge.GitHub)
	want, got := map[string]int{}, map[string]int{}
	for i := range 8 {
		want[fmt.Sprint("acme/charts", i)] = 1
		b.Seed(t, fmt.Sprint("acme/charts", i), "main", faultyChart("web"))
	}
	for _, pod := range pods.Items {
		container := pod.Spec.Containers[0]
		args := strings.Join(container.Args, " ")
		for _, variable := range container.Env {
			if label, ok := strings.CutPrefix(variable.ValueFrom.FieldRef.FieldPath, "metadata.labels['"); ok {
				args = strings.ReplaceAll(args, "$("+variable.Name+")", pod.Metadata.Labels[strings.TrimSuffix(label, "']")])
			}
		}
		words := append(strings.Fields(args), "--format=json", "--write-interval=1ms")
		stdout, _ := finish(t, command(t, b.Server, words...), 0)
		for _, entry := range results(t, stdout) {
			got[entry.Repository]++
			equal(t, "pull requests of "+entry.Repository, len(b.Pulls(t, entry.Repository)), 1)
		}
	}
	if !maps.Equal(got, want) {
		t.Errorf("the pods visited %v", got)
	}
}

func TestMatrixPassesActionlint(t *testing.T) {
	t.Parallel()
	equal(t, "complaints", testtool.Run(t, "", "actionlint", example(t, "matrix.yaml")), "")
}

func TestMultiGitterScriptFailsOnlyOnAnError(t *testing.T) {
	t.Parallel()
	if testing.Short() {
		t.Skip("builds the binary")
	}
	content := faultyChart("web")
	content["broken/Chart.yaml"] = "name: ["
	for _, args := range [][]string{nil, {"--no-such-flag"}} {
		script := exec.Command(example(t, "multi-gitter.sh"), args...)
		script.Dir = testtool.Tree(t, content)
		script.Env = append(os.Environ(), "PATH="+filepath.Dir(testtool.Chartmod(t)))
		out, err := script.CombinedOutput()
		after, _ := testtool.Read(script.Dir)
		if sound := args == nil; (err == nil) != sound || maps.Equal(after, content) == sound {
			t.Errorf("with %q: %v\n%s", args, err, out)
		}
	}
}
