package patterns_test

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"chartmod/internal/testtool"
	"chartmod/patterns"
	"chartmod/rewrite"
)

// unknownToKubectl are the kinds that kubectl-convert cannot convert.
var unknownToKubectl = []string{"APIService", "CustomResourceDefinition"}

// Each object of testdata/removed has a removed API. Once it is moved, a real API server must take it, and make of it
// what it makes of the old object as kubectl-convert converts it.
func TestMovedObjectsAgreeWithKubernetes(t *testing.T) {
	testtool.Need(t, "kubectl-convert")
	testtool.Isolate(t)
	cluster := testtool.StartAPIServer(t)
	t.Setenv("KUBECONFIG", cluster.Kubeconfig)

	const chart = "testdata/removed"
	before, after := rendered(t, chart), rendered(t, moved(t, chart))
	if len(before) != len(after) || len(before) == 0 {
		t.Fatalf("%d objects have become %d", len(before), len(after))
	}
	for i, old := range before {
		t.Run(old.GetKind()+" "+old.GetName(), func(t *testing.T) {
			got := defaulted(t, cluster, after[i])
			if slices.Contains(unknownToKubectl, old.GetKind()) {
				return
			}
			want := defaulted(t, cluster, converted(t, old, after[i].GetAPIVersion()))
			if !reflect.DeepEqual(got, want) {
				t.Errorf("got  %v\nwant %v", got, want)
			}
		})
	}
}

// moved returns a copy of a chart in which removed-api has mended all that it finds.
func moved(t *testing.T, chart string) string {
	t.Helper()
	only := slices.DeleteFunc(patterns.All(), func(p *rewrite.Pattern) bool { return p.Name != "removed-api" })
	result, err := rewrite.Run(chart, only, rewrite.Options{AllowDefaultChanges: true})
	if err != nil {
		t.Fatal(err)
	}
	for _, finding := range result.Findings {
		if !finding.Fixed {
			t.Errorf("%s:%d: %s: %s", finding.File, finding.Line, finding.Message, finding.Reason)
		}
	}
	files, err := testtool.Read(chart)
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range result.Files {
		files[file.Name] = string(file.After)
	}
	return testtool.Tree(t, files)
}

func rendered(t *testing.T, chart string) (objects []*unstructured.Unstructured) {
	t.Helper()
	for document := range strings.SplitSeq(testtool.Run(t, ".", "helm", "template", "r", chart), "\n---\n") {
		objects = append(objects, &unstructured.Unstructured{Object: testtool.Object(t, document)})
	}
	return objects
}

func converted(t *testing.T, old *unstructured.Unstructured, apiVersion string) *unstructured.Unstructured {
	t.Helper()
	text, err := yaml.Marshal(old.Object)
	if err != nil {
		t.Fatal(err)
	}
	file := filepath.Join(t.TempDir(), "old.yaml")
	if err := os.WriteFile(file, text, 0o600); err != nil {
		t.Fatal(err)
	}
	out := testtool.Run(t, ".", "kubectl-convert", "--validate=false", "-f", file, "--output-version", apiVersion)
	return &unstructured.Unstructured{Object: testtool.Object(t, out)}
}

// defaulted returns an object as the server would store it, but for its metadata and the reported defaults.
func defaulted(t *testing.T, cluster *testtool.Cluster, object *unstructured.Unstructured) map[string]any {
	t.Helper()
	options := metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}, FieldValidation: metav1.FieldValidationStrict}
	stored, err := cluster.Resource(t, object.Object).Create(t.Context(), object, options)
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range [][]string{{"metadata"}, {"spec", "revisionHistoryLimit"}, {"spec", "progressDeadlineSeconds"}} {
		unstructured.RemoveNestedField(stored.Object, path...)
	}
	return stored.Object
}
