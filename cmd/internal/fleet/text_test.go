package fleet

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/renderer/html"
	"pgregory.net/rapid"
)

func TestInertTemplate(t *testing.T) {
	// ° stands for the gap.
	for text, want := range map[string]string{
		"## Checks\r\n\r\n- [x] a\r\n  * [X] b\r\n> 1. [x] c\r\n":   "## Checks\n\n- [ ] a\n  * [ ] b\n> 1. [ ] c",
		"<!-- Fixes #1\n-->\n\n\nRead [the guide](CONTRIBUTING.md)": "Read [the guide](CONTRIBUTING.md)",
		"---\nname: Default\n---\nWhy?":                             "Why?",
		"- [ ] Bug fix\n- [ ] Fixes a bug":                          "- [ ] Bug fix\n- [ ] Fixes a bug",
		"cc @org/team, &#64;you":                                    "cc @°org/team, &°#°64;you",
		"See #1, !2, GH-3 and a/b#4":                                "See #°1, !°2, GH°-3 and a/b#°4",
		"Closes https://forge.example/a/b/issues/1":                 "Clo°ses https://forge.example/a/b/issues/1",

		"**Resolves:** [it](https://forge.example/a/b/issues/1)": "**Reso°lves:** [it](https://forge.example/a/b/issues/1)",

		"fixes issue PROJ-1":                   "fi°xes issue PROJ-1",
		"/merge\n /approve":                    "°/merge\n °/approve",
		"<img src=x> ![](x) <!-- chartmod:end": "<°img src=x> !°[](x) <°!°-- chartmod:end",
		"a\x1b[2J\u202eb\xff":                  "a[2Jb\ufffd",
	} {
		equal(t, text, strings.ReplaceAll(inertTemplate(text), gap, "°"), want)
	}
	if text := inertTemplate(strings.Repeat("é", maxTemplate)); len(text) > maxTemplate+len("…") {
		t.Errorf("a long template keeps %d bytes", len(text))
	}
}

var (
	hostile = rapid.Custom(func(t *rapid.T) string {
		pieces := []string{
			"@", "#", "!", "<", ">", "&", "#64;", "commat;", "\\", "`", "*", "[", "]", "(x)", "img ",
			"<!--", "-->", "--", "1", "a", "gh-", "/", "\n", "\r", " ", "\x00", "..", `"`, "}",
		}
		return strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 12).Draw(t, "pieces"), "")
	})
	reference = regexp.MustCompile(`@\w|[#!]\d|(?i)\bgh-\d`)
)

// examples returns the same hostile texts on every run.
func examples() (texts []string) {
	for seed := range 3000 {
		texts = append(texts, hostile.Example(seed))
	}
	return texts
}

func TestNoTemplateRendersLive(t *testing.T) {
	markdown := goldmark.New(goldmark.WithRendererOptions(html.WithUnsafe()))
	live := regexp.MustCompile(reference.String() + `|<img|<!--`)
	for _, text := range examples() {
		var page bytes.Buffer
		if err := markdown.Convert([]byte(inertTemplate(text)), &page); err != nil || live.Match(page.Bytes()) {
			t.Fatalf("%q renders as %q (%v)", text, page.String(), err)
		}
	}
}

func TestNoChartNameEscapes(t *testing.T) {
	title, _ := parseTitle("Fix {{.Charts}}")
	for _, name := range examples() {
		text, err := renderTitle(title, "acme/charts", Scope{Names: []string{name}})
		if err != nil || reference.MatchString(text) || strings.ContainsAny(text, "[<`\n") {
			t.Fatalf("%q gives the title %q (%v)", name, text, err)
		}
		if branch := chartBranch(DefaultBranch, name); checkBranch(branch) != nil || reference.MatchString(branch) {
			t.Fatalf("%q gives the branch %q", name, branch)
		}
		written := body{marker: marker{Chart: name}, report: "report"}.String()
		inert := strings.Count(written, "-->") == 2 && !reference.MatchString(written)
		if got := parseBody(written); got.Chart != name || got.report != "report" || !inert {
			t.Fatalf("%q gives the body %q", name, written)
		}
	}
}

func TestReportCannotForgeTheMarker(t *testing.T) {
	quoted := strings.Repeat("````\n/close\n"+markerEnd+"\n````\n", 9)
	report := fit(func(limit int) string { return quoted[:min(limit, len(quoted))] }, 200)
	if len(report) > 200 || len(report) < 150 || strings.Contains(report, "\n/") {
		t.Errorf("got %d bytes: %q", len(report), report)
	}
	equal(t, "below", parseBody(body{report: report, below: "mine"}.String()).below, "mine")
}

// Pull requests and branches outlive releases: these must always be read so.
func TestStoredFormats(t *testing.T) {
	stored := `Above<!-- chartmod:begin {"version":1,"chart":"charts/web","result":"r","title":"t",` +
		`"mends":"a b","unassigned":true,"withdrawn":true} -->` +
		"\n\nReport\n\n<!-- chartmod:end -->Below"
	want := body{marker{1, "charts/web", "r", "t", "", "a b", true, true}, "Above", "Report", "Below"}
	equal(t, "parsed", parseBody(stored), want)
	equal(t, "written", want.String(), stored)
	equal(t, "branch", chartBranch(DefaultBranch, "charts/web"), "chartmod/fix-web-e3012c")
	equal(t, "mends", mendsOf(Change{Mends: []string{"a"}}), "4162fddd")
	commit := "tree 1\nparent 2\nauthor A <a@example.com> 1 +0000\ncommitter B <b@example.com> 1 +0000\n\n" +
		"Subject\n\nChartmod-Seal: 1 0123456789abcdef b0b1c80ee1248fc2\n"
	equal(t, "seal", sealedResult(commit), "0123456789abcdef")
}

func TestTitle(t *testing.T) {
	title, _ := parseTitle(DefaultTitle)
	for want, names := range map[string][]string{"api, web": {"api", "web"}, "4 charts": {"a", "b", "c", "d"}} {
		got, _ := renderTitle(title, "acme/charts", Scope{Names: names, Patterns: []string{"nindent", "scheduling"}})
		equal(t, "title", got, "Fix the templates of "+want+" (nindent, scheduling)")
	}
	for _, text := range []string{"{{.Chart}}", "{{", " "} {
		_, err := parseTitle(text)
		contains(t, fmt.Sprint(err), "--title", "the fields are")
	}
}

func TestCheckBranch(t *testing.T) {
	for name, valid := range map[string]bool{
		"fix": true, "a/b-1.2": true,
		"-f": false, "a..b": false, "a/": false, "a b": false, "a.lock": false, "a:b": false, "*": false, "HEAD": false,
	} {
		equal(t, name, checkBranch(name) == nil, valid)
	}
}

func TestSummary(t *testing.T) {
	summary := Summary{DryRun: true, Entries: []Entry{
		{Repository: "acme/db", Outcome: Failed, Reason: "no access"},
		{Repository: "acme/web", Chart: "web", Outcome: Opened, Title: "Title", Body: "Body", Diff: "+\x1b[2J\r\n"},
	}}
	var text, empty strings.Builder
	equal(t, "error", summary.WriteText(&text), nil)
	equal(t, "text", text.String(), "=== acme/web web: Title\n\nBody\n\n+\\x1b[2J\n"+`
REPOSITORY    OUTCOME     PULL REQUEST  REASON
acme/db       failed                    no access
acme/web web  would open

1 failed, 1 would open
`)
	equal(t, "error", Summary{}.WriteJSON(&empty), nil)
	equal(t, "JSON", strings.Join(strings.Fields(empty.String()), ""),
		`{"formatVersion":1,"dryRun":false,"results":[],"totals":{}}`)
}
