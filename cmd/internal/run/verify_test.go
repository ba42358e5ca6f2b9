package run

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"chartmod/internal/testtool"
)

func versioned(name string) map[string]string {
	return map[string]string{
		"Chart.yaml": "apiVersion: v2\nname: " + name + "\nversion: 1.0.0\n",
		"files/motd": "hello\n",
		"templates/config.yaml": "kind: ConfigMap\nmetadata:\n  name: config\n" +
			"data:\n  motd: {{ .Files.Get \"files/motd\" | quote }}\n",
	}
}

// committed returns a repository with a chart of each name in charts/.
func committed(t *testing.T, extra map[string]string, names ...string) string {
	t.Helper()
	testtool.Isolate(t)
	root := testtool.Tree(t, nil)
	for _, name := range names {
		testtool.Write(t, filepath.Join(root, "charts", name), versioned(name))
	}
	testtool.Write(t, root, extra)
	testtool.Run(t, root, "git", "init", "-q")
	commit(t, root)
	return root
}

func commit(t *testing.T, root string) {
	t.Helper()
	testtool.Run(t, root, "git", "add", "-A")
	testtool.Run(t, root, "git", "commit", "-qm", "base")
}

func wantVerdict(t *testing.T, request Request, base, want string) {
	t.Helper()
	outcome, err := runner.Verify(t.Context(), request, base)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, chart := range outcome.Charts {
		words := []string{chart.Dir}
		for _, finding := range chart.Findings {
			words = append(words, finding.Pattern)
		}
		for _, warning := range chart.Warnings {
			words = append(words, string(warning.Kind))
		}
		got = append(got, strings.Join(words, " "))
	}
	if strings.Join(got, "; ") != want {
		t.Errorf("got %q, want %q", strings.Join(got, "; "), want)
	}
}

func TestVerifyPairsCharts(t *testing.T) {
	root := committed(t, map[string]string{".chartmod.yaml": "version: 1\nbump: patch\ntests: true\n"},
		"changed", "gone", "moved", "same")
	folder := t.TempDir()
	if err := os.CopyFS(filepath.Join(folder, "charts"), os.DirFS(filepath.Join(root, "charts"))); err != nil {
		t.Fatal(err)
	}
	testtool.Run(t, root, "git", "rm", "-qr", "charts/gone")
	testtool.Run(t, root, "git", "mv", "charts/moved", "charts/there")
	testtool.Write(t, filepath.Join(root, "charts/new"), versioned("new"))
	testtool.Write(t, root, map[string]string{"charts/changed/files/motd": "bye\n"})

	const kept = "charts/new new-chart; charts/same; charts/there"
	for _, base := range []string{"HEAD", folder, filepath.Join(folder, "charts")} {
		wantVerdict(t, Request{Dir: root, Paths: []string{"charts"}}, base,
			"charts/changed manifest-changed; charts/gone chart-gone; "+kept)
		wantVerdict(t, Request{Dir: root, Paths: []string{"charts/there"}}, base, "charts/there")
		wantVerdict(t, Request{Dir: filepath.Join(root, "charts/changed")}, base, "charts/changed manifest-changed")
	}
	wantVerdict(t, Request{Dir: root, Settings: Settings{Exclude: []string{"gone", "changed"}}}, "main", kept)

	for _, ref := range []string{"no-such-branch", "--output=x"} {
		_, err := runner.Verify(t.Context(), Request{Dir: root}, ref)
		if err == nil || !strings.Contains(err.Error(), "nor a revision") {
			t.Errorf("with the base %s: %v", ref, err)
		}
	}
}

func TestVerifyWithNoChartLeft(t *testing.T) {
	root := committed(t, nil, "only")
	testtool.Run(t, root, "git", "rm", "-qr", "charts")
	wantVerdict(t, Request{Dir: root}, "HEAD", "charts/only chart-gone")
}

func TestVerifyReadsAllThatTheBaseNeeds(t *testing.T) {
	root := committed(t, map[string]string{
		".gitattributes":       "motd export-ignore\n",
		"shared/motd":          "shared\n",
		"lib/Chart.yaml":       "apiVersion: v2\nname: lib\nversion: 1.0.0\ntype: library\n",
		"lib/templates/_h.tpl": `{{ define "lib.word" }}one{{ end }}`,
		"charts/a/Chart.yaml": versioned("a")["Chart.yaml"] +
			"dependencies:\n  - {name: lib, version: 1.0.0, repository: \"file://../../lib\"}\n",
		"charts/a/templates/b.yaml": "kind: ConfigMap\nmetadata:\n  name: b\ndata:\n  word: {{ include \"lib.word\" . }}\n",
	}, "a")
	testtool.Run(t, root, "git", "rm", "-qr", "charts/a/files")
	if err := os.Symlink("../../shared", filepath.Join(root, "charts/a/files")); err != nil {
		t.Skip(err)
	}
	commit(t, root)
	request := Request{Dir: root, Paths: []string{"charts/a"}}
	wantVerdict(t, request, "HEAD", "charts/a")
	testtool.Write(t, root, map[string]string{"lib/templates/_h.tpl": `{{ define "lib.word" }}two{{ end }}`})
	wantVerdict(t, request, "HEAD", "charts/a manifest-changed")
}

func TestVerifyWhereGitConvertsLineEnds(t *testing.T) {
	root := committed(t, map[string]string{".gitattributes": "* text eol=crlf\n", "charts/a/files/motd": "hello\r\n"}, "a")
	wantVerdict(t, Request{Dir: root}, "HEAD", "charts/a")
}
