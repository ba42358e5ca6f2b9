package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"chartmod/internal/testtool"
)

// ragged returns a ConfigMap with a fault on line 6: the value is indented twice.
func ragged(name string) string {
	return "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: " + name + "\ndata:\n" +
		"  {{ toYaml .Values." + name + " | indent 2 }}\n"
}

// raggedChart returns a chart whose one template has a ConfigMap with a fault for each name.
func raggedChart(dir string, names ...string) files {
	var documents []string
	for _, name := range names {
		documents = append(documents, ragged(name))
	}
	return files{
		dir + "/Chart.yaml":         "apiVersion: v2\nname: " + filepath.Base(dir) + "\nversion: 1.0.0\n",
		dir + "/values.yaml":        "one: {}\ntwo: {}\nthree: {}\n",
		dir + "/templates/map.yaml": strings.Join(documents, "---\n"),
	}
}

// commit writes files, and commits all that is there.
func commit(t *testing.T, dir string, all ...files) {
	t.Helper()
	for _, some := range all {
		testtool.Write(t, dir, some)
	}
	run(t, dir, 0, "git", "add", "--all")
	run(t, dir, 0, "git", "-c", "user.name=t", "-c", "user.email=t@example.com", "commit", "--quiet", "-m", "change")
}

// repository returns one whose branch main has the files.
func repository(t *testing.T, all ...files) string {
	t.Helper()
	testtool.Isolate(t)
	dir := testtool.Tree(t, nil)
	run(t, dir, 0, "git", "init", "--quiet", "--initial-branch", "main")
	commit(t, dir, all...)
	return dir
}

var shortFinding = regexp.MustCompile(`(?m)^(\S+:\d+):\d+: ([a-z-]+): (warning: )?`)

// finds runs `check --format short`, which must list just these places and names, and returns its output.
func finds(t *testing.T, dir, want string, args ...string) string {
	t.Helper()
	output := chartmod(t, dir, min(len(want), 1), append([]string{"check", "--format", "short"}, args...)...)
	var got []string
	for _, match := range shortFinding.FindAllStringSubmatch(output, -1) {
		if match[3] == "" {
			got = append(got, filepath.ToSlash(match[1]), match[2])
		}
	}
	if strings.Join(got, " ") != want {
		t.Errorf("%q: want %q, got:\n%s", args, want, output)
	}
	return output
}

func TestSinceShowsAndMendsOnlyWhatIsNew(t *testing.T) {
	dir := repository(t, raggedChart("a", "one"), raggedChart("b", "one"))
	says(t, finds(t, dir, "", "--since", "HEAD"), "No chart has changed since HEAD.")

	testtool.Write(t, dir, files{"a/templates/map.yaml": "# Moved down.\n" + ragged("one")})
	says(t, finds(t, dir, "", "--since", "HEAD"), "1 chart, 0 findings since HEAD (1 older not shown).")

	testtool.Write(t, dir, raggedChart("a", "two", "one"))
	finds(t, dir, "a/templates/map.yaml:6 nindent", "--since", "HEAD")
	finds(t, filepath.Join(dir, "a"), "templates/map.yaml:6 nindent", "--since=HEAD")
	before := snapshot(t, dir)
	chartmod(t, dir, 0, "fix", "--since", "HEAD")
	onlyChanged(t, dir, before, "a")
	finds(t, dir, "a/templates/map.yaml:13 nindent b/templates/map.yaml:6 nindent")
	finds(t, dir, "", "--since", "HEAD")
}

func TestSinceComparesWithTheMergeBase(t *testing.T) {
	dir := repository(t, raggedChart("a", "one"))
	run(t, dir, 0, "git", "branch", "topic")
	commit(t, dir, raggedChart("a", "two"))
	run(t, dir, 0, "git", "checkout", "--quiet", "topic")
	run(t, dir, 0, "git", "mv", "a/templates/map.yaml", "a/templates/other.yaml")
	run(t, dir, 0, "git", "mv", "a", "moved")
	commit(t, dir, files{"moved/templates/two.yaml": ragged("two")})
	testtool.Write(t, dir, raggedChart("untracked", "one"))
	finds(t, dir, "moved/templates/two.yaml:6 nindent untracked/templates/map.yaml:6 nindent", "--since", "main")
}

func TestSinceFollowsWhatAChartUses(t *testing.T) {
	const dependency = "dependencies: [{name: lib, version: 1.0.0, repository: 'file://../lib'}]\n"
	const sound = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {{ include \"lib.name\" . }}\n"
	dir := repository(t, raggedChart("other", "one"), files{
		".chartmod.yaml":         "version: 1\nskip: [nindent]\nvalues: [{file: prod.yaml, charts: [app]}]\n",
		"prod.yaml":              "stale: 1\n",
		"test.yaml":              "older: 1\n",
		"lib/Chart.yaml":         "apiVersion: v2\nname: lib\nversion: 1.0.0\ntype: library\n",
		"lib/templates/_all.tpl": `{{ define "lib.name" }}app{{ end }}`,
		"app/Chart.yaml":         "apiVersion: v2\nname: app\nversion: 1.0.0\n" + dependency,
		"app/templates/map.yaml": sound,
	})
	edit := func(name, text string) {
		run(t, dir, 0, "git", "checkout", "--quiet", ".")
		testtool.Write(t, dir, files{name: text})
	}
	edit("lib/templates/_all.tpl", `{{ define "lib.name" }}app{{ end }}{{/* A comment. */}}`)
	says(t, finds(t, dir, "", "--since", "HEAD"), "2 charts, 0 findings")
	edit("prod.yaml", "fresh: 1\nstale: 1\n")
	says(t, finds(t, dir, "prod.yaml:1 unread-value", "--since", "HEAD"), "1 chart, ")
	edit("test.yaml", "older: 1\nnewer: 1\n")
	finds(t, dir, "test.yaml:2 unread-value", "--since", "HEAD", "-f", "test.yaml", "app")
	edit(".chartmod.yaml", "version: 1\n")
	finds(t, dir, "other/templates/map.yaml:6 nindent", "--since", "HEAD")

	commit(t, dir, files{".chartmod.yaml": "version: 1\nmisspelt: true\n"})
	edit(".chartmod.yaml", "version: 1\n")
	finds(t, dir, "", "--since", "HEAD")
}

func TestSinceFollowsASymlink(t *testing.T) {
	dir := repository(t, raggedChart("a"), files{"shared/map.yaml": ragged("one")})
	if err := os.Symlink("../../shared/map.yaml", filepath.Join(dir, "a", "templates", "link.yaml")); err != nil {
		t.Skip(err)
	}
	commit(t, dir)
	testtool.Write(t, dir, files{"shared/map.yaml": ragged("one") + "---\n" + ragged("two")})
	finds(t, dir, "a/templates/link.yaml:13 nindent", "--since", "HEAD")
}

// What `helm dependency build` leaves is in no commit, but the base needs it to show the same findings.
func TestSinceLendsIgnoredFilesToTheBase(t *testing.T) {
	const call = "{{ include \"lib.missing\" . }}\n"
	dir := repository(t, files{
		".gitignore":              "charts/\n",
		"a/Chart.yaml":            "apiVersion: v2\nname: a\nversion: 1.0.0\ndependencies: [{name: lib, version: 1.0.0}]\n",
		"a/templates/map.yaml":    "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: " + call,
		"a/charts/lib/Chart.yaml": "apiVersion: v2\nname: lib\nversion: 1.0.0\ntype: library\n",
	})
	testtool.Write(t, dir, files{"a/README.md": "New.\n"})
	says(t, finds(t, dir, "", "--since", "HEAD"), "(1 older not shown)")
}

func TestSinceRunsNoFilter(t *testing.T) {
	dir := repository(t, raggedChart("a", "one"), files{".gitattributes": "*.yaml filter=spy\n"})
	run(t, dir, 0, "git", "config", "filter.spy.clean", "touch ran; cat")
	run(t, dir, 0, "git", "config", "filter.spy.required", "true")
	testtool.Write(t, dir, raggedChart("a", "two"))
	before := snapshot(t, dir)
	finds(t, dir, "a/templates/map.yaml:6 nindent", "--since", "HEAD")
	onlyChanged(t, dir, before, "")
}

func TestSinceSaysWhyItHasNoBase(t *testing.T) {
	dir := repository(t, raggedChart("a", "one"))
	says(t, chartmod(t, dir, 2, "check", "--since", "nothing"), `--since: "nothing" is no revision that this clone has`)
	says(t, chartmod(t, dir, 2, "check", "--since", "nothing", ".git/HEAD"), "is no revision")

	run(t, dir, 0, "git", "branch", "old")
	commit(t, dir, raggedChart("a", "two"))
	shallow := testtool.Tree(t, nil)
	run(t, shallow, 0, "git", "clone", "--quiet", "--depth=1", "--no-single-branch", "file://"+dir, ".")
	says(t, chartmod(t, shallow, 2, "fix", "--since", "origin/old"), "no commit in common", "the clone is shallow")
	says(t, chartmod(t, shallow, 2, "diff", "--since", "HEAD~1"), "no revision", "the clone is shallow")

	says(t, chartmod(t, testtool.Tree(t, raggedChart("a")), 2, "check", "--since", "main"), "is in no git repository")
}
