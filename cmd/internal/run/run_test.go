package run

import (
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"chartmod/cmd/internal/config"
	"chartmod/cmd/internal/report"
	"chartmod/cmd/internal/workers"
	"chartmod/internal/testtool"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
)

var runner *Runner

func TestMain(m *testing.M) {
	gob.Register(mend{})
	workers.Serve()
	runner = New("test")
	code := m.Run()
	runner.Close()
	os.Exit(code)
}

// mend stands in for the patterns: it turns "fault" into "mended", and says in
// Untested what it was asked.
type mend struct{ Target Target }

func (m mend) Do(dir string, tree []rewrite.Chart) (change.Result, error) {
	options := m.Target.Arrived(tree)
	var names []string
	for _, chart := range options.Tree {
		names = append(names, chart.Name+chart.Next)
	}
	result := change.Result{Untested: []string{
		strings.Join(options.Files, " "), strings.Join(options.Exclude, " "), strings.Join(names, " "),
		fmt.Sprintf("%#v", options.Values),
	}}
	for _, name := range []string{"templates/pod.yaml", "values.yaml"} {
		text, _ := os.ReadFile(filepath.Join(dir, name))
		if string(text) == "unreadable" {
			return result, errors.New("open " + filepath.Join(dir, name) + ": permission denied")
		}
		if string(text) == "fault\n" {
			result.Files = append(result.Files, change.File{Name: name, Before: text, After: []byte("mended\n")})
			result.Findings = append(result.Findings, change.Finding{
				Pattern: "nindent", File: name, Message: "a fault", Fixed: true, Effect: change.None,
			})
		}
	}
	return result, nil
}

const (
	askedFiles = iota
	askedExclude
	askedTree
	askedValues
)

// tree returns a folder with a faulty chart in each of charts, and more files.
func tree(t *testing.T, more map[string]string, charts ...string) string {
	t.Helper()
	dir := testtool.Tree(t, nil)
	for _, chart := range charts {
		testtool.Write(t, filepath.Join(dir, chart), map[string]string{
			"Chart.yaml":         "apiVersion: v2\nname: " + filepath.Base(chart) + "\nversion: 1.0.0\n",
			"templates/pod.yaml": "fault\n", "templates/tests/a.yaml": "", "values.yaml": "fault\n",
		})
	}
	testtool.Write(t, dir, more)
	return dir
}

func tryPlan(t *testing.T, request Request) (*report.Report, error) {
	t.Helper()
	request.Task = func(target Target) workers.Task { return mend{target} }
	return runner.Plan(t.Context(), request)
}

func mustPlan(t *testing.T, request Request) *report.Report {
	t.Helper()
	r, err := tryPlan(t, request)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// asked returns "DIR=ANSWER" for each chart.
func asked(r *report.Report, question int) string {
	var answers []string
	for _, chart := range r.Charts {
		answers = append(answers, strings.TrimSuffix(chart.Dir+"="+chart.Untested[question], "="))
	}
	return strings.Join(answers, "; ")
}

func symlink(t *testing.T, target, link string) {
	t.Helper()
	if err := errors.Join(os.RemoveAll(link), os.Symlink(target, link)); err != nil {
		t.Skip(err)
	}
}

func TestPaths(t *testing.T) {
	dir := tree(t, map[string]string{".git/HEAD": "", "README.md": "", "docs/index.md": ""},
		"charts/a", "charts/b", "charts/a/charts/sub", "charts/b/examples/c")
	symlink(t, "charts/a", filepath.Join(dir, "link"))
	for paths, want := range map[string]string{
		"":                               "charts/a; charts/b",
		"charts/a/ link ./charts/a":      "charts/a",
		"charts/a/values.yaml":           "charts/a",
		"charts/a/templates":             "charts/a",
		"charts/a/templates/tests":       "charts/a=templates/tests/a.yaml",
		"link/templates/pod.yaml":        "charts/a=templates/pod.yaml",
		"charts/b/examples":              "charts/b/examples/c",
		"README.md docs":                 "",
		"charts/a/charts/sub":            "",
		"charts/a/charts/sub/Chart.yaml": "",
		"charts/a/templates/pod.yaml charts/a/Chart.yaml charts/b/templates/tests": "charts/a; " +
			"charts/b=templates/tests/a.yaml",
	} {
		r := mustPlan(t, Request{Dir: dir, Paths: strings.Fields(paths)})
		if got := asked(r, askedFiles); got != want || (len(r.Skipped) > 0) != (paths == "charts/a/charts/sub") {
			t.Errorf("%q: got %q, want %q; skipped %v", paths, got, want, r.Skipped)
		}
	}
	_, err := tryPlan(t, Request{Dir: dir, Paths: []string{"nowhere"}})
	if err == nil || !strings.HasPrefix(err.Error(), "nowhere: ") {
		t.Errorf("got %v", err)
	}
}

func TestRootAndTree(t *testing.T) {
	dir := tree(t, map[string]string{"clones/r/.git": "", "clones/s/.git": "",
		"clones/s/.chartmod.yaml": "version: 1\nexclude: [e]\n", "away/x": ""},
		"clones/r/stable/a", "clones/r/lib/b", "clones/s/d", "clones/s/e", "plain/stable/f", "plain/stable/g", "plain/lib/h")
	for _, c := range []struct{ here, path, want, shown string }{
		{"clones/r/stable", "a", "stable/a=b a", "a"},
		{"clones/r/stable/a/templates", ".", "stable/a=b a", ".."},
		{"clones", ".", "r/lib/b=b a; r/stable/a=b a; s/d=d e", "r/lib/b"},
		{"plain", "stable/f", "stable/f=h f g", "stable/f"},
		{"plain/stable/f", ".", ".=f g", "."},
		{"away", "../plain/stable/f", ".=f g", "../plain/stable/f"},
	} {
		r := mustPlan(t, Request{Dir: filepath.Join(dir, c.here), Paths: []string{c.path}})
		if got := asked(r, askedTree); got != c.want || filepath.ToSlash(r.Charts[0].Path) != c.shown {
			t.Errorf("%+v: got %q at %q", c, got, r.Charts[0].Path)
		}
	}
}

func TestExclude(t *testing.T) {
	dir := tree(t, map[string]string{".git/HEAD": "", config.Name: "version: 1\nexclude: [/charts/upstream-*]\n"},
		"charts/a", "charts/b", "charts/upstream-x")
	const tests = "=templates/tests/a.yaml"
	for glob, want := range map[string]string{
		"nothing": "charts/a; charts/b", "a": "charts/b", "./a/": "charts/b", "charts/a/**": "charts/b", "{a,b}": "",
		filepath.Join(dir, "charts", "b"): "charts/a",
		"templates/tests":                 "charts/a" + tests + "; charts/b" + tests,
		"b/**/a.yaml":                     "charts/a; charts/b" + tests,
	} {
		r := mustPlan(t, Request{Dir: filepath.Join(dir, "charts"), Settings: Settings{Exclude: []string{glob}}})
		if got := asked(r, askedExclude); got != want {
			t.Errorf("%s: got %q, want %q", glob, got, want)
		}
	}
	excluded := Request{Dir: dir, Paths: []string{"charts/a/templates/pod.yaml"}}
	excluded.Exclude = []string{"pod.yaml"}
	if r := mustPlan(t, excluded); len(r.Charts) > 0 {
		t.Error("an excluded template stood for its whole chart")
	}
}

func TestFilesThatMustNotChange(t *testing.T) {
	dir := tree(t, map[string]string{"shared.yaml": "fault\n", "inside/real.yaml": "fault\n",
		"broken/values.yaml": "unreadable"}, "broken", "excluded", "inside", "outside", "twice")
	symlink(t, "real.yaml", filepath.Join(dir, "inside", "values.yaml"))
	symlink(t, "../shared.yaml", filepath.Join(dir, "outside", "values.yaml"))
	symlink(t, "templates/pod.yaml", filepath.Join(dir, "twice", "values.yaml"))
	r := mustPlan(t, Request{Dir: dir, Settings: Settings{Exclude: []string{"excluded/values.yaml"}}})
	var got []string
	for _, chart := range r.Charts {
		got = append(got, fmt.Sprint(len(chart.Patches), " ", chart.Failed, " ", chart.Findings[0].Message))
	}
	want := []string{
		"0 true open values.yaml: permission denied",
		"0 false the fix needs a change to values.yaml, but it is excluded",
		"2 false a fault",
		"0 false the fix needs a change to values.yaml, but it lies outside the chart",
		"0 false the fix needs a change to values.yaml, but it is the same file as templates/pod.yaml",
	}
	if !slices.Equal(got, want) || !strings.Contains(report.Diff(r), "+++ b/inside/real.yaml\n") || r.Totals().Fixed != 2 {
		t.Errorf("got %q and\n%s", got, report.Diff(r))
	}
}

func TestValues(t *testing.T) {
	dir := tree(t, map[string]string{
		"one.yaml": "\ufeffa: {x: 1, list: []}\r\n", "two.yaml": "a: {z: no}\n---\nb: null", "bad.yaml": "a: 1\nb: [\n",
		config.Name: "version: 1\nvalues: [{file: two.yaml, charts: [b]}]\n",
	}, "a", "b")
	t.Chdir(dir)
	type values = map[string]any
	one := rewrite.ValueSet{Name: "one.yaml", Values: values{"a": values{"x": 1.0, "list": []any{}, "n": int64(2)}}}
	two := rewrite.ValueSet{Name: "two.yaml",
		Values: values{"a": values{"z": false, "n": int64(2)}, "b": nil}}
	both := rewrite.ValueSet{Name: "one.yaml + two.yaml", Values: values{
		"a": values{"x": 1.0, "list": []any{}, "z": false, "n": int64(2)}, "b": nil,
	}}
	set := rewrite.ValueSet{Name: "--set", Values: values{"a": values{"n": int64(2)}}}
	layers := []rewrite.ValueSet{one, two, both}
	layers[0].Partial, layers[1].Partial = true, true
	for files, sets := range map[string][]rewrite.ValueSet{"": {set}, "one.yaml": {one}, "one.yaml two.yaml": layers} {
		r := mustPlan(t, Request{Settings: Settings{ValueFiles: strings.Fields(files), Set: []string{"a.n=2"}}})
		want := fmt.Sprintf("a=%#v; b=%#v", sets, append([]rewrite.ValueSet{two}, sets...))
		if got := asked(r, askedValues); got != want {
			t.Errorf("%q: got\n%s\nwant\n%s", files, got, want)
		}
	}
	_, err := tryPlan(t, Request{Settings: Settings{ValueFiles: []string{"bad.yaml"}}})
	if err == nil || !strings.HasPrefix(err.Error(), "bad.yaml: ") || !strings.Contains(err.Error(), "line 2") {
		t.Errorf("got %v", err)
	}
	testtool.Write(t, dir, map[string]string{"big.yaml": strings.Repeat("#", maxValuesSize/2+1)})
	_, err = tryPlan(t, Request{Settings: Settings{ValueFiles: []string{"big.yaml", "big.yaml"}}})
	if err == nil || !strings.Contains(err.Error(), "limit of 5 MB") {
		t.Errorf("got %v", err)
	}
	symlink(t, filepath.Join(testtool.Tree(t, map[string]string{"secret.yaml": "a: 1"}), "secret.yaml"), "two.yaml")
	if _, err := tryPlan(t, Request{}); err == nil {
		t.Error("the config had a file outside the repository read")
	}
}

func TestFlagsWin(t *testing.T) {
	file := config.Config{
		Only: []string{"a"}, Skip: []string{"b"}, Keys: []string{"k"}, PerComponent: true, Tests: true, Bump: "minor",
		SchemaFields: []rewrite.SchemaField{{Name: "x", JSON: "1"}, {Name: "y", JSON: "1"}},
	}
	if got := (Settings{}).over(file); !reflect.DeepEqual(got, file) {
		t.Errorf("without flags: got %+v", got)
	}
	flags := Settings{Only: []string{"b"}, Keys: []string{"k", "l"}, Tests: new(false), Bump: "none",
		SchemaFields: []string{`x="a=b"`}}
	want := config.Config{
		Only: []string{"b"}, Keys: []string{"k", "l"}, PerComponent: true, Bump: "none",
		SchemaFields: []rewrite.SchemaField{{Name: "y", JSON: "1"}, {Name: "x", JSON: `"a=b"`}},
	}
	if got := flags.over(file); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestCommandLineKeepsSecrets(t *testing.T) {
	flags := Settings{Set: []string{"password=secret"}, After: "push --token secret",
		SchemaFields: []string{`a="it's"`}, Tests: new(false)}
	got := Request{Settings: flags, Command: "fix", Paths: []string{"my chart"}}.commandLine()
	if want := `chartmod fix --schema-field 'a="it'\''s"' --set ... --tests=false 'my chart'`; got != want {
		t.Errorf("got %s", got)
	}
}
