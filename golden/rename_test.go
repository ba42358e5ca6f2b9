package golden

import (
	"os/exec"
	"strings"
	"testing"

	"chartmod/internal/testtool"
)

// TestRenameTellsUsers asks the real Helms what the manifests cannot show.
func TestRenameTellsUsers(t *testing.T) {
	if testing.Short() {
		t.Skip("runs the real Helm")
	}
	dir := testtool.Tree(t, map[string]string{
		"Chart.yaml":  "apiVersion: v2\nname: app\nversion: 0.1.0\n",
		"values.yaml": "limit: 5\n",
		// Notes are not among what `helm template` prints, so a manifest includes them.
		"templates/a.yaml": "kind: ConfigMap\nlimit: {{ .Values.limit }}\n" +
			"notes: {{ include (print .Template.BasePath \"/NOTES.txt\") . | contains \"zz\" }}\n",
		"templates/NOTES.txt": "Installed.\n",
	})
	rename := func(flags ...string) {
		t.Helper()
		args := append([]string{"rename", "limit", "queue.size", dir}, flags...)
		if out, err := exec.Command(testtool.Chartmod(t), args...).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	expect := func(want string, flags ...string) {
		t.Helper()
		for _, helm := range []string{"helm", "helm3"} {
			got := template(testtool.Need(t, helm), t.TempDir(), dir, flags)
			if got.err != nil {
				got.manifests = got.err.Error()
			}
			if !strings.Contains(strings.Join(strings.Fields(got.manifests), " "), want) {
				t.Errorf("%s %v: got %s, want %q", helm, flags, got.manifests, want)
			}
		}
	}
	rename()
	renamed := read(t, dir)
	testtool.Write(t, dir, map[string]string{
		"templates/a.yaml": strings.Replace(renamed["templates/a.yaml"], `contains "zz"`, "quote", 1),
	})
	expect("limit: 5 notes: | Installed.")
	expect("limit: 0 notes: | Installed. WARNING: limit has been renamed to queue.size.", "--set", "limit=0")
	expect("limit: 7 ", "--set", "limit=7,queue.size=8")

	testtool.Write(t, dir, renamed)
	rename("--strict")
	expect("limit: 8 ", "--set", "queue.size=8")
	expect("limit has been renamed to queue.size", "--set", "limit=0")
}

func TestRenameSurvivesAnUpgradeThatReusesValues(t *testing.T) {
	cluster := testtool.StartCluster(t)
	dir := testtool.Tree(t, map[string]string{
		"Chart.yaml":  "apiVersion: v2\nname: app\nversion: 0.1.0\n",
		"values.yaml": "cache:\n  size: 5\n  warm: true\n",
		"templates/a.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: app\ndata:\n" +
			"  cache: {{ toJson .Values.cache | quote }}\n",
	})
	cluster.Helm(t, "install", "app", dir, "--set", "cache.warm=false")
	testtool.Run(t, dir, testtool.Chartmod(t), "rename", "cache", "store.cache")
	notes := cluster.Helm(t, "upgrade", "app", dir, "--reuse-values")
	if !strings.Contains(notes, "cache has been renamed to store.cache") {
		t.Errorf("the notes do not tell of it:\n%s", notes)
	}
	var config struct{ Data map[string]string }
	err := cluster.Get("/api/v1/namespaces/default/configmaps/app", &config)
	if err != nil || config.Data["cache"] != `{"size":5,"warm":false}` {
		t.Errorf("got %v, %v", config.Data, err)
	}
}
