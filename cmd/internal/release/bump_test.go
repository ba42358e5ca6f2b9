package release

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"chartmod/internal/testtool"
	"chartmod/rewrite/change"
)

type files = map[string]string

func metadata(name, version string) string {
	return "apiVersion: v2\nname: " + name + "\nversion: " + version + "\n"
}

// A fixture is a repository on disk.
type fixture struct {
	*testing.T
	root string
}

func newFixture(t *testing.T, tree files) fixture {
	testtool.Isolate(t)
	return fixture{t, testtool.Tree(t, tree)}
}

func (f fixture) read() files {
	f.Helper()
	tree, err := testtool.Read(f.root)
	if err != nil {
		f.Fatal(err)
	}
	return tree
}

func (f fixture) charts() []string {
	var dirs []string
	for name := range f.read() {
		if path.Base(name) == chartFile {
			dirs = append(dirs, filepath.Join(f.root, path.Dir(name)))
		}
	}
	return dirs
}

// changed is the result of a rewrite that gave a chart one key.
func (f fixture) changed(chart string) change.Result {
	dir := filepath.Join(f.root, chart)
	id := readIdentity(dir)
	return change.Result{
		Dir: dir, Name: id.Name, Version: id.Version, Keys: []change.Key{{Path: change.Path{"affinity"}}},
		Files: []change.File{{Name: "values.yaml", After: []byte("affinity: {}\n"), New: true}},
	}
}

func (f fixture) bumper(level Level) *Bumper {
	return Open(f.root, f.charts()).Bumper(level, f.charts(), nil)
}

// apply bumps and writes, and returns the warnings.
func (f fixture) apply(bumper *Bumper, results ...change.Result) string {
	f.Helper()
	next := bumper.Next(results[0].Dir)
	results, err := bumper.Bump(results)
	if err != nil {
		f.Fatal(err)
	}
	var warnings []string
	for _, result := range results {
		for _, file := range result.Files {
			if old, _ := os.ReadFile(filepath.Join(result.Dir, file.Name)); !file.New && string(old) != string(file.Before) {
				f.Errorf("%s: Before is %q, want %q", file.Name, file.Before, old)
			}
			testtool.Write(f, result.Dir, files{file.Name: string(file.After)})
		}
		for _, warning := range result.Warnings {
			warnings = append(warnings, warning.Message)
		}
	}
	if got := readIdentity(results[0].Dir).Version; got != next {
		f.Errorf("Next said %q, and the chart has %q", next, got)
	}
	return strings.Join(warnings, "\n")
}

func (f fixture) want(tree files) {
	f.Helper()
	got := f.read()
	for name, text := range tree {
		if got[name] != text {
			f.Errorf("%s:\n%q\nwant\n%q", name, got[name], text)
		}
	}
}

// forms are the ways in which people save a file.
var forms = map[string]func(string) string{
	"plain":            func(text string) string { return text },
	"CRLF":             strings.NewReplacer("\n", "\r\n").Replace,
	"BOM":              func(text string) string { return change.BOM + text },
	"no final newline": func(text string) string { return strings.TrimSuffix(text, "\n") },
}

func TestVersionKeepsItsForm(t *testing.T) {
	for _, test := range []struct {
		level        Level
		before, want string
	}{
		{Patch, "version: 1.2.9 # 1.2.9\nappVersion: 1.2.9\n", "version: 1.2.10 # 1.2.9\nappVersion: 1.2.9\n"},
		{Minor, "name: a\nversion:   \"v1.2.3\"\n", "name: a\nversion:   \"v1.3.0\"\n"},
		{Major, "'version':\n  '1.2.3'\n", "'version':\n  '2.0.0'\n"},
		{Patch, "version: 1.10\n", "version: 1.10.1\n"},
		{Patch, "version: 1.2.3-rc.1+up4\n", "version: 1.2.4-rc.1+up4\n"},
		{Patch, "{description: déjà, version: !!str 1.0.0}\n", "{description: déjà, version: !!str 1.0.1}\n"},
		{Patch, "version: &v '1.0.0'\nappVersion: *v\n", "version: &v '1.0.1'\nappVersion: '1.0.0'\n"},
		{Patch, "appVersion: &v 1.0.0\nversion: *v\n", "appVersion: &v 1.0.0\nversion: 1.0.1\n"},
		{Patch, "dependencies:\n- version: 1.0.0\nversion: 1.0.0\n", "dependencies:\n- version: 1.0.0\nversion: 1.0.1\n"},
	} {
		for _, form := range forms {
			f := newFixture(t, files{"Chart.yaml": form(test.before)})
			if warnings := f.apply(f.bumper(test.level), f.changed(".")); warnings != "" {
				t.Errorf("%q: %s", test.before, warnings)
			}
			f.want(files{"Chart.yaml": form(test.want)})
		}
	}
}

func TestVersionThatIsLeft(t *testing.T) {
	const index = "entries:\n  app:\n  - version: v1.0.0\n  - version: 1.0.1\n"
	for name, test := range map[string]struct{ version, index, want, warning string }{
		"published":     {"1.0.1", index, "1.0.2", ""},
		"next is taken": {"1.0.0", index, "1.0.2", ""},
		"never published": {
			"1.1.0", index, "1.1.0",
			"The version stays 1.1.0: docs/index.yaml shows that it was never published.",
		},
		"another's index": {"1.1.0", "entries:\n  other:\n  - version: 1.0.0\n", "1.1.1", ""},
		"no Helm index":   {"1.1.0", "- a page\n", "1.1.1", ""},
		"broken index": {
			"1.1.0", "entries: [\n", "1.1.0",
			"The version was not bumped: docs/index.yaml: yaml: line 1: did not find expected node content.",
		},
		"no version": {
			"latest", "", "latest",
			`The version was not bumped: Chart.yaml: "latest" is not a semantic version.`,
		},
		"in a folded scalar": {
			">-\n  1.0.0", "", ">-\n  1.0.0",
			`The version was not bumped: Chart.yaml:3: "1.0.0" is not written plainly on one line.`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, files{"app/Chart.yaml": metadata("app", test.version), "docs/index.yaml": test.index})
			if got := f.apply(f.bumper(Patch), f.changed("app")); got != test.warning {
				t.Errorf("warned %q, want %q", got, test.warning)
			}
			f.want(files{"app/Chart.yaml": metadata("app", test.want)})
		})
	}
}

func TestUnchangedChartIsNotBumped(t *testing.T) {
	f := newFixture(t, files{"Chart.yaml": metadata("app", "1.0.0")})
	results, err := f.bumper(Patch).Bump([]change.Result{{Dir: f.root}})
	if err != nil || len(results[0].Files) > 0 || results[0].NewVersion != "" {
		t.Errorf("got %+v, %v", results, err)
	}
}

func (f fixture) commit() {
	f.Helper()
	for _, args := range []string{"init -q", "add .", "commit -qm change"} {
		testtool.Run(f, f.root, "git", strings.Fields(args)...)
	}
}

func TestSecondRunDoesNotBumpAgain(t *testing.T) {
	f := newFixture(t, files{"my charts/app/Chart.yaml": metadata("app", "1.0.0")})
	f.commit()
	testtool.Write(t, f.root, files{"a new chart/Chart.yaml": metadata("new", "0.1.0")})
	bump := func(level Level, want string) {
		t.Helper()
		f.apply(f.bumper(level), f.changed("my charts/app"))
		f.want(files{"my charts/app/Chart.yaml": metadata("app", want)})
	}
	bump(Patch, "1.0.1")
	bump(Patch, "1.0.1")
	bump(Minor, "1.1.0")
	bump(Patch, "1.1.0")
	f.commit()
	bump(Patch, "1.1.1")
}

func dependent(name, version, on, constraint string) string {
	return metadata(name, version) + "dependencies:\n  - name: " + on + "\n    version: " + constraint +
		"\n    repository: file://../" + on + "\n"
}

func TestConstraintFollows(t *testing.T) {
	for constraint, want := range map[string]string{
		"1.9.3": "1.10.0", `"v1.9.3"`: `"v1.10.0"`, "~1.9.0": "~1.10.0", "1.9.x": "1.10.x", "~1.9": "~1.10", "1.9": "1.10.0",
		`">=1.0.0 <1.10.0"`: `">=1.0.0 <1.10.0 || 1.10.0"`,
		"^1.0.0":            "^1.0.0", // admits both
		"0.5.0":             "0.5.0",  // admitted neither
	} {
		f := newFixture(t, files{
			"db/Chart.yaml": metadata("db", "1.9.3"), "app/Chart.yaml": dependent("app", "2.0.0", "db", constraint),
		})
		f.apply(f.bumper(Minor), f.changed("db"))
		version := "2.1.0"
		if want == constraint {
			version = "2.0.0"
		}
		f.want(files{"app/Chart.yaml": dependent("app", version, "db", want)})
	}
}

func TestEachDependentIsBumpedOnce(t *testing.T) {
	f := newFixture(t, files{
		"db/Chart.yaml":    metadata("db", "1.0.0"),
		"app/Chart.yaml":   dependent("app", "2.0.0", "db", "1.0.0"),
		"app/CHANGELOG.md": "## Unreleased\n",
		"all/Chart.yaml":   dependent("all", "3.0.0", "app", "2.0.0"),
	})
	f.apply(f.bumper(Patch), f.changed("app"), f.changed("db"))
	f.want(files{
		"app/Chart.yaml":   dependent("app", "2.0.1", "db", "1.0.1"),
		"app/CHANGELOG.md": "## Unreleased\n\n- Added support for `affinity`\n- Updated the `db` dependency to 1.0.1\n",
		"all/Chart.yaml":   dependent("all", "3.0.1", "app", "2.0.1"),
	})
}

func TestNoBumpWhereADependentMayNotFollow(t *testing.T) {
	tree := files{"db/Chart.yaml": metadata("db", "1.0.0"), "app/Chart.yaml": dependent("app", "2.0.0", "db", "1.0.0")}
	f := newFixture(t, tree)
	db, repository := f.changed("db"), Open(f.root, f.charts())
	for _, bumper := range []*Bumper{
		repository.Bumper(Patch, []string{db.Dir}, nil),
		repository.Bumper(Patch, f.charts(), func(dir, _ string) bool { return dir != db.Dir }),
	} {
		const want = "The version was not bumped: app depends on it: " +
			"Chart.yaml: must change, but is excluded or outside the given paths."
		if got := f.apply(bumper, db); got != want {
			t.Errorf("warned %q, want %q", got, want)
		}
		f.want(tree)
	}
}

func TestLockThatWasOutOfDateIsNamed(t *testing.T) {
	lock := func(version string) string {
		return "dependencies:\n- name: db\n  repository: file://../db\n  version: " + version + "\ndigest: sha256:00\n"
	}
	f := newFixture(t, files{
		"db/Chart.yaml": metadata("db", "1.0.0"), "app/Chart.yaml": dependent("app", "2.0.0", "db", "1.x"),
		"app/Chart.lock": lock("1.0.0"),
	})
	got := f.apply(f.bumper(Patch), f.changed("db"))
	if !strings.HasPrefix(got, "The digest in Chart.lock could not be renewed.") {
		t.Errorf("warned %q", got)
	}
	f.want(files{"app/Chart.lock": lock("1.0.1")})
}

func TestSymlinkedChartFileIsNotEdited(t *testing.T) {
	f := newFixture(t, files{"shared.yaml": metadata("app", "1.0.0")})
	if err := os.Symlink("shared.yaml", filepath.Join(f.root, chartFile)); err != nil {
		t.Skip(err)
	}
	results, err := Open(f.root, nil).Bumper(Patch, []string{f.root}, nil).Bump([]change.Result{f.changed(".")})
	edited := slices.ContainsFunc(results[0].Files, func(file change.File) bool { return file.Name == chartFile })
	if err != nil || edited || !strings.Contains(results[0].Warnings[0].Message, "Chart.yaml: not a regular file") {
		t.Errorf("got %+v, %v", results, err)
	}
}
