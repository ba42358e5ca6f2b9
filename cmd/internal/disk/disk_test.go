//go:build unix

package disk

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"chartmod/cmd/internal/patch"
	"chartmod/internal/testtool"
	"chartmod/rewrite/change"
)

var (
	oldChart = map[string]string{"Chart.yaml": "version: 1\n", "templates/pod.yaml": "old\n", "values.yaml": "a: 1\n"}
	newChart = map[string]string{
		"Chart.yaml": "version: 2\n", "templates/_helpers.tpl": "helper\n", "templates/pod.yaml": "new\n",
		"values.yaml": "a: 1\n" + strings.Repeat("b: 2\n", 500),
	}
)

func patches() []patch.File {
	var files []patch.File
	for _, name := range slices.Sorted(maps.Keys(newChart)) {
		before, exists := oldChart[name]
		files = append(files, patch.Make(change.File{
			Name: name, Before: []byte(before), After: []byte(newChart[name]), New: !exists,
		}))
	}
	return files
}

func write(dir string, files []patch.File) error {
	w, err := Begin(dir, files)
	if err != nil {
		return err
	}
	return w.Commit()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expect(t *testing.T, dir string, want map[string]string) {
	t.Helper()
	if got, err := testtool.Read(dir); err != nil || !maps.Equal(got, want) {
		t.Fatalf("the chart is %.30q, %v; want %.30q", got, err, want)
	}
	if _, err := os.Lstat(filepath.Join(dir, stage)); err == nil {
		t.Fatalf("%s is left", stage)
	}
}

func refused(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Fatalf("got %v, want %q", err, want)
	}
}

// TestMain lets a test have a chart written by a process that is killed at a
// given step, or that may write only small files.
func TestMain(m *testing.M) {
	dir := os.Getenv("WRITE_CHART")
	if dir == "" {
		os.Exit(m.Run())
	}
	if left, err := strconv.Atoi(os.Getenv("KILL_AT")); err == nil {
		step = func() error {
			if left--; left < 0 {
				_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
				select {}
			}
			return nil
		}
	} else if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1000, Max: 1000}); err != nil {
		panic(err)
	}
	if err := write(dir, patches()); err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
	os.Exit(0)
}

func writeInChild(t *testing.T, dir, killAt string) (string, error) {
	t.Helper()
	child := exec.CommandContext(t.Context(), os.Args[0])
	child.Env = append(os.Environ(), "WRITE_CHART="+dir, "KILL_AT="+killAt)
	output, err := child.Output()
	return string(output), err
}

func TestKeepsModes(t *testing.T) {
	dir := testtool.Tree(t, oldChart)
	must(t, os.Chmod(filepath.Join(dir, "values.yaml"), 0o775))
	must(t, write(dir, patches()))
	expect(t, dir, newChart)
	if info, err := os.Stat(filepath.Join(dir, "values.yaml")); err != nil || info.Mode() != 0o775 {
		t.Errorf("the mode is %v, %v", info.Mode(), err)
	}
}

func TestRefusesWhatChanged(t *testing.T) {
	for _, name := range []string{"values.yaml", "templates/_helpers.tpl"} {
		chart := maps.Clone(oldChart)
		chart[name] = "the user's\n"
		dir := testtool.Tree(t, chart)
		refused(t, write(dir, patches()), name+": it has changed since it was read")
		expect(t, dir, chart)
	}
}

func TestReadOnlyFile(t *testing.T) {
	dir := testtool.Tree(t, oldChart)
	must(t, os.Chmod(filepath.Join(dir, "values.yaml"), 0o444))
	refused(t, write(dir, patches()), "values.yaml: it is read-only")
	expect(t, dir, oldChart)
}

func TestWriteThatTheSystemCutsShort(t *testing.T) {
	dir := testtool.Tree(t, oldChart)
	if output, _ := writeInChild(t, dir, ""); output != "values.yaml: file too large\n" {
		t.Errorf("got %q", output)
	}
	expect(t, dir, oldChart)
}

func TestFailureAtEachStep(t *testing.T) {
	original := step
	t.Cleanup(func() { step = original })
	for failAt := 1; ; failAt++ {
		dir, steps := testtool.Tree(t, oldChart), 0
		step = func() error {
			if steps++; steps == failAt {
				return syscall.ENOSPC
			}
			return nil
		}
		err := write(dir, patches())
		if steps < failAt {
			expect(t, dir, newChart)
			return
		}
		if !errors.Is(err, syscall.ENOSPC) {
			t.Fatalf("step %d: got %v", failAt, err)
		}
		expect(t, dir, oldChart)
	}
}

// halfWritten returns a chart whose writer was killed with some files old and some new.
func halfWritten(t *testing.T) string {
	t.Helper()
	dir := testtool.Tree(t, oldChart)
	_, _ = writeInChild(t, dir, "12")
	got, _ := testtool.Read(dir)
	if got["templates/pod.yaml"] != "new\n" || got["values.yaml"] != "a: 1\n" || !Interrupted(dir) {
		t.Fatalf("the chart is not half-written: %.30q", got)
	}
	return dir
}

func TestKillAtEachStep(t *testing.T) {
	for killAt := 0; ; killAt++ {
		dir := testtool.Tree(t, oldChart)
		if _, err := writeInChild(t, dir, strconv.Itoa(killAt)); err == nil {
			expect(t, dir, newChart)
			return
		}
		files, err := testtool.Read(dir)
		must(t, err)
		for name, text := range files {
			if !strings.HasPrefix(name, stage) && (text == "" || text != oldChart[name] && text != newChart[name]) {
				t.Fatalf("step %d: %s is %q", killAt, name, text)
			}
		}
		must(t, Recover(dir))
		expect(t, dir, oldChart)
	}
}

func TestKillWhileRecovering(t *testing.T) {
	for _, killAt := range []string{"0", "1", "2"} {
		dir := halfWritten(t)
		_, _ = writeInChild(t, dir, killAt)
		must(t, write(dir, patches()))
		expect(t, dir, newChart)
	}
}

func TestRecoverAfterTheUser(t *testing.T) {
	dir := halfWritten(t)
	testtool.Write(t, dir, oldChart) // as `git checkout .` does
	must(t, Recover(dir))
	expect(t, dir, oldChart)

	dir = halfWritten(t)
	testtool.Write(t, dir, map[string]string{"templates/pod.yaml": "the user's\n"})
	before, _ := testtool.Read(dir)
	refused(t, Recover(dir), "templates/pod.yaml has changed since")
	if after, _ := testtool.Read(dir); !maps.Equal(before, after) {
		t.Error("files changed")
	}
}

func TestJournalFromAClone(t *testing.T) {
	for name, want := range map[string]string{
		".git/config": "belongs to git", "../outside": "outside the chart", "link": "belongs to git",
	} {
		journal := fmt.Sprintf(`{"version":1,"files":[{"name":%q,"old":%q,"new":%q}]}`,
			name, sum([]byte("theirs")), sum([]byte("ours")))
		root := testtool.Tree(t, map[string]string{
			"outside": "ours", "c/.git/config": "ours", "c/" + journalName: journal, "c/" + oldName(0): "theirs",
		})
		must(t, os.Symlink(".git/config", filepath.Join(root, "c/link")))
		refused(t, Recover(filepath.Join(root, "c")), want)
		if files, _ := testtool.Read(root); files["outside"] != "ours" || files["c/.git/config"] != "ours" {
			t.Errorf("%s was written", name)
		}
	}
}

func TestSymlinks(t *testing.T) {
	root := testtool.Tree(t, map[string]string{
		"shared/pod.yaml": "old\n", "c/Chart.yaml": "version: 1\n", "c/docs/README.md": "", "c/charts/sub/values.yaml": "",
	})
	dir := filepath.Join(root, "c")
	for link, target := range map[string]string{
		"templates": "../shared", "README.md": "docs/README.md", "values.yaml": "charts/sub/values.yaml",
	} {
		must(t, os.Symlink(target, filepath.Join(dir, link)))
	}
	before, _ := testtool.Read(root)
	refused(t, write(dir, patches()), "templates/_helpers.tpl: it lies outside the chart")
	refused(t, write(dir, patches()[3:]), "values.yaml: it belongs to a vendored subchart")
	expect(t, root, before)
	if name, err := Resolve(dir, "README.md"); name != "docs/README.md" {
		t.Errorf("README.md leads to %q, %v", name, err)
	}
}

func TestTwoRunsAtOnce(t *testing.T) {
	dir := testtool.Tree(t, oldChart)
	results := make([]error, 8)
	var runs sync.WaitGroup
	for i := range results {
		runs.Go(func() { results[i] = errors.Join(Recover(dir), write(dir, patches())) })
	}
	runs.Wait()
	expect(t, dir, newChart)
	others := slices.DeleteFunc(results, func(err error) bool { return errors.Is(err, patch.ErrChanged) })
	if len(others) != 1 || others[0] != nil {
		t.Errorf("one run must write, and the rest find the files changed: %v", others)
	}
}
