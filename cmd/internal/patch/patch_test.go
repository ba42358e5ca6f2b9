package patch_test

import (
	"errors"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"chartmod/cmd/internal/disk"
	"chartmod/cmd/internal/patch"
	"chartmod/internal/testtool"
	"chartmod/rewrite/change"
)

func TestUnified(t *testing.T) {
	file := patch.Make(change.File{
		Name:   "values.yaml",
		Before: []byte("1\n2\n3\n4\n5\n6\n7\n8\n9\n10"),
		After:  []byte("0\n1\n2\n3\n4\n5\n6\n7\n8\n9\n10\n"),
	})
	want := "diff --git a/my chart/values.yaml b/my chart/values.yaml\n" +
		"--- a/my chart/values.yaml\t\n+++ b/my chart/values.yaml\t\n" +
		"@@ -1,3 +1,4 @@\n+0\n 1\n 2\n 3\n" +
		"@@ -7,4 +8,4 @@\n 7\n 8\n 9\n-10\n\\ No newline at end of file\n+10\n"
	if got := file.Unified("my chart"); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	if got := file.Near(4); got != "+0\n 1\n 2\n 3\n" {
		t.Errorf("near line 4: %q", got)
	}
	if _, err := file.Apply([]byte("1\n2\n3\n4\nfive\n6\n7\n8\n9\n10")); !errors.Is(err, patch.ErrChanged) {
		t.Errorf("a change between the hunks: got %v", err)
	}
}

var (
	// Few distinct lines make ambiguous diffs; the odd ones look like a diff's own.
	line = rapid.SampledFrom([]string{
		"a: 1\n", "a: 1\n", "b: 2\n", "{{- end }}\n", "\n", "a: 1\r\n", "\r\n", "  \t\n", "\ufeffé\n", "\xff\r", "tail",
		"-- a/x\n", "++ b/x\n", "@@ -1 +1 @@\n", "\\ No newline at end of file\n", "diff --git a/x b/x\n",
	})
	lines = rapid.SliceOfN(line, 0, 25)
	name  = rapid.SampledFrom([]string{
		"values.yaml", "templates/a b.yaml", "templates/größe.yaml", `tests/"q" \x.yaml`, "tab\there", "new\nline", "ends ",
	})
)

func drawFile(t *rapid.T, name string) change.File {
	before := lines.Draw(t, "before")
	var after []string
	for _, text := range append(before, "") {
		switch rapid.IntRange(0, 9).Draw(t, "fate") {
		case 8:
			after = append(after, line.Draw(t, "insertion"), text)
		case 9:
		default:
			after = append(after, text)
		}
	}
	file := change.File{Name: name, Before: []byte(strings.Join(before, "")), After: []byte(strings.Join(after, ""))}
	if string(file.Before) == string(file.After) {
		file.Before, file.New = nil, true
	}
	return file
}

func TestGitApplyGivesWhatIsWritten(t *testing.T) {
	git := testtool.Need(t, "git")
	testtool.Isolate(t)
	testtool.SeedRapid(t)
	outer := t
	rapid.Check(t, func(t *rapid.T) {
		dir := rapid.SampledFrom([]string{".", "charts/web", "a/my chärt"}).Draw(t, "dir")
		before := map[string]string{filepath.Join(dir, "Chart.yaml"): ""}
		want := maps.Clone(before)
		var patches []patch.File
		var diff strings.Builder
		for _, name := range rapid.SliceOfNDistinct(name, 1, 4, rapid.ID).Draw(t, "names") {
			file := drawFile(t, name)
			if !file.New {
				before[filepath.Join(dir, name)] = string(file.Before)
			}
			want[filepath.Join(dir, name)] = string(file.After)
			patches = append(patches, patch.Make(file))
			diff.WriteString(patch.Make(file).Unified(dir))
		}

		applied, written := testtool.Tree(outer, before), testtool.Tree(outer, before)
		apply := exec.CommandContext(t.Context(), git, "apply")
		apply.Dir, apply.Stdin = applied, strings.NewReader(diff.String())
		apply.Env = append(os.Environ(), "GIT_CEILING_DIRECTORIES="+filepath.Dir(applied))
		if output, err := apply.CombinedOutput(); err != nil {
			t.Fatalf("git apply: %v\n%s\n%s", err, output, &diff)
		}
		write, err := disk.Begin(filepath.Join(written, dir), patches)
		if err != nil || write.Commit() != nil {
			t.Fatalf("writing: %v", err)
		}
		for by, root := range map[string]string{"git apply": applied, "fix": written} {
			if got, err := testtool.Read(root); err != nil || !maps.Equal(got, want) {
				t.Fatalf("%s gives %q, %v; want %q", by, got, err, want)
			}
		}
	})
}
