package e2e

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"chartmod/internal/testtool"
)

// renamable returns a chart in app/, and other files laid over it.
func renamable(over files) files {
	all := files{
		"app/Chart.yaml":  "apiVersion: v2\nname: app\nversion: 1.0.0\n",
		"app/values.yaml": "log:\n  level: info\n  format: text\nbanner: hello\n",
		"app/templates/config.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: app\ndata:\n" +
			"  level: {{ .Values.log.level | quote }}\n  format: {{ .Values.log.format }}\n" +
			"  banner: {{ tpl .Values.banner . | quote }}\n",
	}
	maps.Copy(all, over)
	return all
}

func renaming(args ...string) []string {
	return append([]string{"rename", "log.level", "output.verbosity"}, args...)
}

func TestRenameMovesTheKeyInUsersValues(t *testing.T) {
	t.Parallel()
	saved := func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") }
	want := files{
		"envs/prod.yaml":           saved("log:\n  format: json\n\noutput:\n  # Quiet!\n  verbosity: 'warn' # ops"),
		"envs/dev.yaml":            "banner: at {{ .Values.output.verbosity }}\noutput:\n  verbosity: null\n",
		"envs/other.yaml":          "banner: hi\n",
		"app/ci/debug-values.yaml": "output:\n  verbosity: debug\n",
	}
	before := renamable(files{
		"envs/prod.yaml":           saved("log:\n  # Quiet!\n  level: 'warn' # ops\n  format: json"),
		"envs/dev.yaml":            "banner: at {{ .Values.log.level }}\nlog:\n  level: null\n",
		"envs/other.yaml":          want["envs/other.yaml"],
		"app/ci/debug-values.yaml": "log:\n  level: debug\n",
	})
	for name, test := range map[string]struct{ earlier, flags []string }{
		"with the chart":        {},
		"strictly":              {flags: []string{"--strict"}},
		"after the chart":       {earlier: renaming()},
		"after a strict rename": {earlier: renaming("--strict")},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := testtool.Tree(t, before)
			render := func() (all string) {
				for _, file := range []string{"envs/prod.yaml", "envs/dev.yaml"} {
					all += run(t, dir, 0, "helm", "template", "app", "-f", file)
				}
				return all
			}
			rendered := render()
			if test.earlier != nil {
				chartmod(t, dir, 0, test.earlier...)
			}
			args := append(renaming(test.flags...), "--update-values", "envs/dev.yaml", "envs/other.yaml",
				"envs/prod.yaml", "./envs/prod.yaml", "app/ci/debug-values.yaml", "app")
			unmoved := snapshot(t, dir)
			says(t, chartmod(t, dir, 1, append(args, "--dry-run")...), "+++ b/envs/prod.yaml", "+  verbosity: null")
			onlyChanged(t, dir, unmoved, "")

			says(t, chartmod(t, dir, 0, args...),
				"envs/prod.yaml: rename: log.level becomes output.verbosity", "envs/other.yaml sets neither")
			after := snapshot(t, dir)
			for file, text := range want {
				if after[file] != text {
					t.Errorf("%s is %q, want %q", file, after[file], text)
				}
			}
			if got := render(); got != rendered {
				t.Errorf("helm renders\n%s\nin place of\n%s", got, rendered)
			}
			chartmod(t, dir, 0, args...)
			onlyChanged(t, dir, after, "")
		})
	}
}

func TestRenameWritesNothingWhereAUsersFileCannotMove(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"output: {verbosity: a}\nlog:\n  level: b\n": "bad.yaml:3: log.level cannot be moved: output.verbosity is set too",
		"output: null\nlog:\n  level: b\n":           "output is set, and is no section",
		"log: {level: b}\n":                          "bad.yaml:1: log.level cannot be moved: it stands between braces",
		"log: &log\n  level: b\nother: *log\n":       "anchor",
		"log:\n  level: b\n c: d\n":                  "bad.yaml:3: ",
	} {
		before := renamable(files{"good.yaml": "log:\n  level: a\n", "bad.yaml": text})
		dir := testtool.Tree(t, before)
		says(t, chartmod(t, dir, 2, renaming("--update-values", "good.yaml", "bad.yaml")...), want)
		onlyChanged(t, dir, before, "")
	}
	before := renamable(files{"db/Chart.yaml": "name: db\n", "db/values.yaml": "log:\n  level: a\n"})
	dir := testtool.Tree(t, before)
	says(t, chartmod(t, dir, 2, renaming("app", "--update-values", "db/values.yaml")...), "the defaults of a chart")
	says(t, chartmod(t, dir, 2, renaming("app", "--update-values", "missing.yaml")...), "missing.yaml")
	onlyChanged(t, dir, before, "")
}

func TestRenameLeavesUsersValuesWithoutAProof(t *testing.T) {
	t.Parallel()
	const plain = "log:\n  level: a\n"
	update := renaming("--update-values", "prod.yaml")
	before := renamable(files{"prod.yaml": plain, "app/templates/all.yaml": "all: {{ toJson .Values.log }}\n"})
	dir := testtool.Tree(t, before)
	says(t, chartmod(t, dir, 1, update...), "prod.yaml: rename: log.level stays")
	onlyChanged(t, dir, before, "")

	// This string finds the old key only for as long as the file sets it.
	before = renamable(files{"prod.yaml": plain + "banner: '{{ with .Values.log }}{{ .level }}{{ end }}'\n"})
	dir = testtool.Tree(t, before)
	chartmod(t, dir, 1, update...)
	onlyChanged(t, dir, before, "")
	chartmod(t, dir, 0, renaming()...)
	says(t, chartmod(t, dir, 1, update...), "this template would render otherwise")
	onlyChanged(t, dir, before, "app")
}

func TestRenameWritesAllOfUsersValuesOrNone(t *testing.T) {
	t.Parallel()
	before := renamable(files{"a/prod.yaml": "log:\n  level: a\n", "b/prod.yaml": "log:\n  level: b\n"})
	dir := testtool.Tree(t, before)
	if err := os.Chmod(filepath.Join(dir, "b/prod.yaml"), 0o444); err != nil {
		t.Fatal(err)
	}
	says(t, chartmod(t, dir, 2, renaming("--update-values", "a/prod.yaml", "b/prod.yaml")...), "read-only")
	onlyChanged(t, dir, before, "app")
}

func TestRenameRunsAfterOnlyForAWrittenChart(t *testing.T) {
	t.Parallel()
	dir := testtool.Tree(t, renamable(nil))
	args := renaming("--after", `echo "$CHARTMOD_CHARTS" $(ls app/templates) >>log`)
	chartmod(t, dir, 1, append(args, "--dry-run")...)
	chartmod(t, dir, 0, args...)
	chartmod(t, dir, 0, args...)
	if log := snapshot(t, dir)["log"]; strings.Count(log, "\n") != 1 || !strings.Contains(log, "_renamed.tpl") {
		t.Errorf("the command saw %q", log)
	}
}
