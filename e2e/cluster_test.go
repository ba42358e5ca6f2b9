// Package e2e tries the built chartmod with the real programs around it.
package e2e

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"testing"

	"chartmod/internal/testtool"
)

const unpinnable = "testdata/store" // a StatefulSet, an init Job and a bare Pod

// objects is a list from the Kubernetes API.
type objects struct {
	Items []struct {
		Metadata struct {
			Name, UID  string
			Generation int
		}
		Spec struct{ NodeName string }
	}
}

func TestPodsReachADedicatedNodeAfterFix(t *testing.T) {
	cluster := testtool.StartCluster(t)
	testtool.Isolate(t)
	fixed := t.TempDir()
	if err := os.CopyFS(fixed, os.DirFS(unpinnable)); err != nil {
		t.Fatal(err)
	}
	testtool.Run(t, fixed, testtool.Chartmod(t), "fix")
	cluster.AddNode(t, "general", nil)
	cluster.AddNode(t, "dedicated", map[string]string{"pool": "data"})

	// install returns the nodes of the release's three pods.
	install := func(t *testing.T, namespace, chart string, flags ...string) []string {
		t.Helper()
		var nodes []string
		cluster.Helm(t, append([]string{"install", "store", chart, "--namespace", namespace}, flags...)...)
		cluster.Await(t, "the scheduler", func() error {
			var pods objects
			if err := cluster.Get("/api/v1/namespaces/"+namespace+"/pods", &pods); err != nil {
				return err
			}
			nodes = nil
			for _, pod := range pods.Items {
				nodes = append(nodes, pod.Spec.NodeName)
			}
			if len(nodes) != 3 || slices.Contains(nodes, "") {
				return fmt.Errorf("the pods are on %q", nodes)
			}
			return nil
		})
		return nodes
	}

	tests := []struct{ namespace, chart, node string }{{"before", unpinnable, "general"}, {"after", fixed, "dedicated"}}
	for _, test := range tests {
		t.Run(test.namespace, func(t *testing.T) {
			cluster.AddNamespace(t, test.namespace)
			nodes := install(t, test.namespace, test.chart, "--values", "testdata/pinned.yaml")
			if !slices.Equal(nodes, slices.Repeat([]string{test.node}, 3)) {
				t.Errorf("the pods are on %q, want all on %s", nodes, test.node)
			}
		})
	}

	t.Run("upgrade", func(t *testing.T) {
		install(t, "default", unpinnable)
		before := generations(t, cluster)
		for _, values := range []string{"--reset-values", "--reuse-values"} {
			cluster.Helm(t, "upgrade", "store", fixed, values)
			if after := generations(t, cluster); len(before) != 5 || !maps.Equal(before, after) {
				t.Errorf("with %s the workloads went from\n%v to\n%v", values, before, after)
			}
		}
	})
}

// generations returns the generation of each workload and pod in the default
// namespace. An object that was made again has another key.
func generations(t *testing.T, cluster *testtool.Cluster) map[string]int {
	t.Helper()
	found := map[string]int{}
	apis := map[string]string{"statefulsets": "/apis/apps/v1", "jobs": "/apis/batch/v1", "pods": "/api/v1"}
	for resource, api := range apis {
		var list objects
		if err := cluster.Get(api+"/namespaces/default/"+resource, &list); err != nil {
			t.Fatal(err)
		}
		for _, item := range list.Items {
			found[resource+"/"+item.Metadata.Name+"/"+item.Metadata.UID] = item.Metadata.Generation
		}
	}
	return found
}
