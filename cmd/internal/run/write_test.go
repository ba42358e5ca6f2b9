package run

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"chartmod/cmd/internal/disk"
	"chartmod/internal/testtool"
)

func read(t *testing.T, dir string) map[string]string {
	t.Helper()
	files, err := testtool.Read(dir)
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func TestOneChartFailsAndTheOthersGoOn(t *testing.T) {
	dir := tree(t, nil, "a", "b")
	r := mustPlan(t, Request{Dir: dir})
	testtool.Write(t, dir, map[string]string{"a/values.yaml": "the user's\n"})
	if err := Write(t.Context(), r); err == nil ||
		err.Error() != "a: not written: values.yaml: it has changed since it was read" {
		t.Errorf("got %v", err)
	}
	files, totals := read(t, dir), r.Totals()
	if files["a/templates/pod.yaml"] != "fault\n" || files["b/values.yaml"] != "mended\n" ||
		totals.Failed != 1 || totals.Fixed != 2 {
		t.Errorf("got %q, %+v", files, totals)
	}
}

func TestNothingIsWrittenAfterCtrlC(t *testing.T) {
	dir := tree(t, nil, "a")
	before := read(t, dir)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	r := mustPlan(t, Request{Dir: dir})
	if Write(ctx, r) == nil || r.Totals().Fixed != 0 || !maps.Equal(read(t, dir), before) {
		t.Error("the chart was written")
	}
}

// linked returns charts of which only lib has a fault; app needs it, and top needs app.
func linked(t *testing.T) string {
	t.Helper()
	dependent := func(name, on string) string {
		return "apiVersion: v2\nname: " + name +
			"\nversion: 1.0.0\ndependencies:\n  - name: " + on + "\n    version: 1.0.0\n    repository: file://../" + on + "\n"
	}
	return tree(t, map[string]string{"app/Chart.yaml": dependent("app", "lib"),
		"top/Chart.yaml": dependent("top", "app")}, "lib", "other")
}

func fixAndBump(t *testing.T, dir string) error {
	t.Helper()
	return Write(t.Context(), mustPlan(t, Request{Dir: dir, Recover: true, Settings: Settings{Bump: "patch"}}))
}

func TestBump(t *testing.T) {
	dir := linked(t)
	r := mustPlan(t, Request{Dir: dir, Paths: []string{"other"}, Settings: Settings{Bump: "minor"}})
	if got := asked(r, askedTree); got != "other=app lib other1.1.0 top" || r.Charts[0].NewVersion != "1.1.0" {
		t.Errorf("the tree is %q", got)
	}
	for range 2 {
		if err := fixAndBump(t, dir); err != nil {
			t.Fatal(err)
		}
		for chart, versions := range map[string]int{"lib": 1, "other": 1, "app": 2, "top": 2} {
			if text := read(t, dir)[chart+"/Chart.yaml"]; strings.Count(text, "version: 1.0.1\n") != versions {
				t.Errorf("got\n%s", text)
			}
		}
	}
}

func TestLinkedChartsAreWrittenTogether(t *testing.T) {
	dir := linked(t)
	if err := os.Chmod(filepath.Join(dir, "top", "Chart.yaml"), 0o444); err != nil {
		t.Fatal(err)
	}
	err := fixAndBump(t, dir)
	if files := read(t, dir); err == nil || files["lib/values.yaml"] != "fault\n" ||
		strings.Contains(files["app/Chart.yaml"], "1.0.1") || files["other/values.yaml"] != "mended\n" {
		t.Errorf("got %v, %q", err, files)
	}
}

func TestNextRunFinishesAKilledOne(t *testing.T) {
	whole := linked(t)
	if err := fixAndBump(t, whole); err != nil {
		t.Fatal(err)
	}
	for committed := range 3 {
		dir := linked(t)
		var writes []*disk.Write
		for _, chart := range mustPlan(t, Request{Dir: dir, Paths: []string{"app", "lib", "top"},
			Settings: Settings{Bump: "patch"}}).Charts {
			write, err := disk.Begin(filepath.Join(dir, chart.Dir), chart.Patches)
			if err == nil && chart.Rank < committed {
				err = write.Commit()
			} else {
				writes = append(writes, write)
			}
			if err != nil {
				t.Fatal(err)
			}
		}
		killed := testtool.Tree(t, read(t, dir)) // the same files, without this process's locks
		for _, write := range writes {
			_ = write.Undo()
		}

		lib := mustPlan(t, Request{Dir: killed, Paths: []string{"lib"}}).Charts[0]
		if len(lib.Findings) != 1 || lib.Findings[0].Message != errInterrupted.Error() || lib.Failed {
			t.Errorf("check says %+v", lib)
		}
		if err := fixAndBump(t, killed); err != nil || !maps.Equal(read(t, killed), read(t, whole)) {
			t.Errorf("after %d charts: got %v, %q", committed, err, read(t, killed))
		}
	}
}

func TestAfterTakesOverStaleFiles(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the command is for sh")
	}
	dir := tree(t, map[string]string{"docs/a-1.0.0.tgz": "", "sound/Chart.yaml": "name: sound\n"}, "a", "b")
	r := mustPlan(t, Request{Dir: dir})
	if err := Write(t.Context(), r); err != nil {
		t.Fatal(err)
	}
	var output strings.Builder
	if err := After(t.Context(), r, "exit 3", dir, &output); err == nil || r.Totals().Warnings != 1 {
		t.Errorf("a failed command: got %v, %+v", err, r.Totals())
	}
	if err := After(t.Context(), r, `cat a/values.yaml; echo "$CHARTMOD_CHARTS"`, dir, &output); err != nil ||
		output.String() != "mended\na\nb\n" || r.Totals().Warnings != 0 {
		t.Errorf("got %v, %q, %+v", err, &output, r.Totals())
	}
}
