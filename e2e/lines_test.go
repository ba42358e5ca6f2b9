package e2e

import (
	"strings"
	"testing"

	"chartmod/internal/testtool"
)

// stacked is a chart whose pod can be given its keys, on line 8, only after the edit on line 6 makes it render.
var stacked = files{
	"a/Chart.yaml":  "apiVersion: v2\nname: a\nversion: 1.0.0\n",
	"a/values.yaml": "labels: {a: b, c: d}\n",
	"a/templates/pod.yaml": "apiVersion: v1\nkind: Pod\nmetadata:\n  name: app\n  labels:\n" +
		"    {{ toYaml .Values.labels | indent 4 }}\nspec:\n  containers: [{name: app, image: app}]\n",
}

func TestFixOfALine(t *testing.T) {
	const file = "a/templates/map.yaml"
	dir := testtool.Tree(t, raggedChart("a", "one", "two", "three"))
	before := snapshot(t, dir)
	says(t, chartmod(t, dir, 0, "fix", file+":5"), "map.yaml:5: skipped: no finding is on this line")
	says(t, chartmod(t, dir, 2, "fix", "a:5"), "a is a folder, and has no line 5")
	says(t, chartmod(t, dir, 2, "fix", "a/absent.yaml:5"), "absent.yaml: ")
	onlyChanged(t, dir, before, "")

	finds(t, dir, file+":6 nindent "+file+":20 nindent", file+":6", file+":20:3:")
	says(t, chartmod(t, dir, 0, "fix", file+":13:3", "--bump", "patch"), "1 finding: 1 fixed", "becomes 1.0.1")
	finds(t, dir, file+":6 nindent "+file+":20 nindent")
	chartmod(t, dir, 0, "fix", file+":6", "a")
	finds(t, dir, "")
}

func TestFixOfALineIsProvedWithoutTheOthers(t *testing.T) {
	dir := testtool.Tree(t, stacked)
	says(t, chartmod(t, dir, 1, "fix", "a/templates/pod.yaml:8"), "pod.yaml:8:3: scheduling", "1 finding")
	onlyChanged(t, dir, stacked, "")

	chartmod(t, dir, 0, "fix", "a/templates/pod.yaml:6")
	if got := snapshot(t, dir)["a/templates/pod.yaml"]; strings.Contains(got, "nodeSelector") {
		t.Errorf("got\n%s", got)
	}
	finds(t, dir, "a/templates/pod.yaml:8 scheduling")
}
