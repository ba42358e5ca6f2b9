package e2e

import (
	"regexp"
	"strings"
	"testing"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"

	"chartmod/internal/testtool"
)

// web has a fault for each pattern, and a reason for each warning.
const web = "testdata/web"

func TestGeneratedTestsFailBeforeAndPassAfter(t *testing.T) {
	before := read(t, web, "web")
	old, fixed := testtool.Tree(t, before), testtool.Tree(t, before)
	chartmod(t, fixed, 0, "fix", "--tests", "--bump", "minor")
	const suite = "web/tests/values_test.yaml"
	text := readFile(t, fixed, suite)
	says(t, text, "isSubset:", "contains:", "data[\"rules.yaml\"]", "spec.template.spec.affinity")
	testtool.Write(t, old, files{suite: text})
	output := run(t, old, 1, "helm-unittest", "--strict", "web")
	if !regexp.MustCompile(`Tests: .* 0 passed`).MatchString(output) {
		t.Errorf("a test passes on the old chart:\n%s", output)
	}
	run(t, fixed, 0, "helm-unittest", "--strict", "web")
}

func TestPullRequestTextWarns(t *testing.T) {
	const restarts = "a new version restarts those pods"
	dir := testtool.Tree(t, read(t, web, "web"))
	says(t, chartmod(t, dir, 1, "check", "--format", "markdown"),
		"This Job is no hook", "The pods of the cache subchart are not covered")
	for _, format := range []string{"text", "markdown"} {
		says(t, chartmod(t, dir, 1, "check", "--bump", "patch", "--format", format), restarts)
		if output := chartmod(t, dir, 1, "check", "--format", format); strings.Contains(output, restarts) {
			t.Errorf("nobody asked for a bump:\n%s", output)
		}
	}
}

func TestSARIFOfARunIsValid(t *testing.T) {
	dir := testtool.Tree(t, read(t, web, "my web"))
	output := chartmod(t, dir, 1, "check", "--format", "sarif")
	report, err := sarif.FromString(output)
	if err == nil {
		err = report.Validate()
	}
	if err != nil {
		t.Error(err)
	}
	says(t, output, `"fixes"`)
}

func TestAfterReplacesTheWarningsOfStaleFiles(t *testing.T) {
	testtool.Isolate(t)
	dir := newRepository(t, stores(t, nil, "store"))
	const publish = `helm package "$CHARTMOD_CHARTS" -d docs && helm repo index docs`
	testtool.Need(t, "helm")
	run(t, dir, 0, "sh", "-c", "CHARTMOD_CHARTS=store; "+publish)
	says(t, chartmod(t, dir, 1, "check", "--bump", "patch"),
		"docs/store-0.1.0.tgz has no package of 0.1.1", "docs/index.yaml does not list store 0.1.1")
	output := chartmod(t, dir, 0, "fix", "--bump", "patch", "--after", publish)
	if strings.Contains(output, "docs/index.yaml") {
		t.Errorf("the index is not out of date:\n%s", output)
	}
	says(t, readFile(t, dir, "docs/index.yaml"), "store-0.1.1.tgz")
	chartmod(t, dir, 0, "fix", "--after", "exit 1") // nothing changed, so it does not run
}

func TestConfigAndIgnoreComments(t *testing.T) {
	pod := readFile(t, unpinnable, "templates/seed-pod.yaml")
	before := stores(t, files{
		".chartmod.yaml": "version: 1\nexclude: [upstream]\nbump: major\n",
		"store/templates/seed-pod.yaml": strings.Replace(pod, "  containers:",
			"  {{- /* chartmod:ignore scheduling: runs anywhere */}}\n  containers:", 1),
		"store/templates/a.yaml": "{{/* chartmod:ignore nindent: once needed */}}\n",
	}, "store", "upstream")
	dir := testtool.Tree(t, before)
	says(t, chartmod(t, dir, 1, "fix"), "store/templates/a.yaml:1:1: unused-ignore", "version 0.1.0 becomes 1.0.0")
	onlyChanged(t, dir, before, "store")
	if got := readFile(t, dir, "store/templates/seed-pod.yaml"); got != before["store/templates/seed-pod.yaml"] {
		t.Errorf("the ignored pod became:\n%s", got)
	}
	testtool.Write(t, dir, files{".chartmod.yaml": "version: 1\nexclued: [upstream]\n"})
	says(t, chartmod(t, dir, 2, "fix"), ".chartmod.yaml:2:", `"exclude"`)
}
