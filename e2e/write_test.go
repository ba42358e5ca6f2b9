//go:build unix

package e2e

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"unicode"

	"chartmod/internal/testtool"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestReadOnlyFile(t *testing.T) {
	before := stores(t, nil, "locked", "sound")
	dir := testtool.Tree(t, before)
	check(t, os.Chmod(dir+"/locked/values.yaml", 0o444))
	says(t, chartmod(t, dir, 2, "fix"), "locked: not written: values.yaml: it is read-only")
	onlyChanged(t, dir, before, "sound")
}

// A limit on the size of files fails a write halfway as a full disk does, and needs no mount.
func TestWriteThatIsCutShort(t *testing.T) {
	large := files{"large/values.yaml": "image: store\n" + strings.Repeat("# comment\n", 9999)}
	before := stores(t, large, "large", "sound")
	dir := testtool.Tree(t, before)
	says(t, run(t, dir, 2, "sh", "-c", `ulimit -f 16 && exec "$0" fix`, testtool.Chartmod(t)),
		"large: not written: values.yaml: file too large")
	onlyChanged(t, dir, before, "sound")
	chartmod(t, dir, 0, "fix")
	onlyChanged(t, dir, before, "large sound")
}

// The signal comes as soon as the first chart's first file is in place.
func TestSignalWhileWriting(t *testing.T) {
	if testing.Short() {
		t.Skip("fixes many charts five times")
	}
	var charts []string
	for i := range 30 {
		charts = append(charts, fmt.Sprintf("c%02d", i))
	}
	before, args := stores(t, nil, charts...), []string{"fix", "--bump", "patch", "--tests"}
	undisturbed := testtool.Tree(t, before)
	chartmod(t, undisturbed, 0, args...)
	want := snapshot(t, undisturbed)

	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
		t.Run(signal.String(), func(t *testing.T) {
			dir := testtool.Tree(t, before)
			fix := exec.CommandContext(t.Context(), testtool.Chartmod(t), args...)
			fix.Dir, fix.SysProcAttr = dir, &syscall.SysProcAttr{Setpgid: true}
			check(t, fix.Start())
			ended := make(chan error, 1)
			go func() { ended <- fix.Wait() }()
			for len(ended) == 0 && readFile(t, dir, "c00/Chart.yaml") == before["c00/Chart.yaml"] {
			}
			_ = syscall.Kill(-fix.Process.Pid, signal) // to the group, as a terminal sends it; it may have ended
			t.Log(<-ended)

			got := snapshot(t, dir)
			for name, text := range got {
				if !strings.Contains(name, ".chartmod-write/") && text != before[name] && text != want[name] {
					t.Errorf("%s is neither old nor new:\n%s", name, text)
				}
			}
			for _, chart := range charts {
				is := within(got, chart)
				isWhole := maps.Equal(is, within(before, chart)) || maps.Equal(is, within(want, chart))
				if signal == syscall.SIGINT && !isWhole {
					t.Errorf("%s is neither old nor new", chart)
				}
			}
			chartmod(t, dir, 0, args...)
			onlyChanged(t, dir, want, "")
		})
	}
}

func TestNothingIsWrittenThroughASymlink(t *testing.T) {
	links := files{
		"file/templates/seed-pod.yaml": "templates/seed-pod.yaml", "folder/templates": "templates",
		"values/values.yaml": "values.yaml",
		"readme/README.md":   "README.md", "schema/values.schema.json": "values.schema.json",
		"version/Chart.yaml": "Chart.yaml",
		"tests/tests":        "templates", "stage/.chartmod-write": "templates",
		"dangling/values.yaml": "absent.yaml", "whole": "",
	}
	outside := stores(t, files{"store/README.md": "# Store\n", "store/values.schema.json": "{}\n"}, "store")
	elsewhere, dir := testtool.Tree(t, outside), t.TempDir()
	for link, target := range links {
		chart, _, _ := strings.Cut(link, "/")
		testtool.Write(t, dir, stores(t, nil, chart))
		check(t, os.RemoveAll(filepath.Join(dir, link)))
		check(t, os.Symlink(filepath.Join(elsewhere, "store", target), filepath.Join(dir, link)))
	}
	says(t, chartmod(t, dir, 2, "fix", "--bump", "patch", "--tests"),
		"seed-pod.yaml is reached through a symlink", "values.yaml was not updated", "it lies outside the chart")
	onlyChanged(t, elsewhere, outside, "")
	for link := range links {
		if _, err := os.Readlink(filepath.Join(dir, link)); err != nil {
			t.Errorf("%s was replaced: %v", link, err)
		}
	}
	says(t, readFile(t, dir, "file/templates/init-job.yaml"), ".Values.nodeSelector")
}

const oddName = "a \x1b[2J\u202e\n::error::\"é"

func TestControlCharactersStayText(t *testing.T) {
	pod := readFile(t, unpinnable, "templates/seed-pod.yaml")
	dir := testtool.Tree(t, stores(t, files{
		oddName + "/templates/" + oddName + ".yaml": strings.Replace(pod, "containers:",
			"containers: {{- /* \x1b[2J\a */}}", 1),
		"broken/templates/a.yaml": "{{ \x1b]0;title\a }}",
	}, oddName, "broken"))
	for _, format := range []string{"text", "json", "markdown", "sarif", "github"} {
		output := chartmod(t, dir, 1, "check", "--format", format)
		acts := func(r rune) bool { return r != '\n' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) }
		if strings.ContainsFunc(output, acts) || strings.Contains(output, "\n::error::") || !strings.Contains(output, "2J") {
			t.Errorf("%s: got %q", format, output)
		}
	}
}

func TestGitAppliesTheDiffToWhatFixWrites(t *testing.T) {
	testtool.Isolate(t)
	before := stores(t, files{"bare/README.md": "# Store", "bare/values.schema.json": "{}"}, "windows", "bare", oddName)
	delete(before, oddName+"/values.yaml")
	for name, text := range before {
		if strings.HasPrefix(name, "windows/") {
			before[name] = "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")
		} else if strings.HasPrefix(name, "bare/") {
			before[name] = strings.TrimSuffix(text, "\n")
		}
	}
	fixed, applied := newRepository(t, before), newRepository(t, before)
	chartmod(t, fixed, 0, "fix", "--bump", "minor", "--tests")
	onlyChanged(t, fixed, before, oddName+" bare windows")
	run(t, applied, 0, "sh", "-c", `"$0" diff --bump minor --tests | git apply`, testtool.Chartmod(t))
	onlyChanged(t, applied, snapshot(t, fixed), "")
}
