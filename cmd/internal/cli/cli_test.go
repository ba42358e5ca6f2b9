package cli

import (
	"slices"
	"strings"
	"testing"

	"chartmod/cmd/internal/config"
	"chartmod/cmd/internal/report"
	"chartmod/cmd/internal/run"
	"chartmod/rewrite/change"
)

// call runs a command that needs no worker.
func call(t *testing.T, args ...string) (code int, stdout, stderr string) {
	t.Helper()
	var out, problems strings.Builder
	return execute(t.Context(), args, &out, &problems), out.String(), problems.String()
}

func TestBadUsage(t *testing.T) {
	for args, want := range map[string]string{
		"chek":                                 `unknown command "chek"`,
		"check --after x":                      "unknown flag: --after\nchartmod: see `chartmod check --help`",
		"check --format jsn":                   `--format: unknown format "jsn"; did you mean "json"?`,
		"diff --only nothing":                  `--only: unknown pattern "nothing"`,
		"fix --field \x1b":                     `--field: unknown field "\x1b"`,
		"fix --bump pach":                      `--bump: unknown part "pach"; did you mean "patch"?`,
		"fix --exclude [":                      `--exclude: "[" is not a valid glob`,
		"fix --key a.":                         `--key: "a." is not the path of a value`,
		"fix --kube-version new":               "--kube-version: ",
		"fix --schema-field mutable":           `"mutable" is not KEY=JSON`,
		"fix --schema-field category=advanced": `for a string, write 'category="advanced"'`,
		"fix -i":                               "--interactive needs a terminal",
		"check --since=":                       "--since: the revision is empty",
		"check --with immutable":               `--with: unknown pattern "immutable"`,
		"explain nothing":                      `unknown pattern "nothing"`,

		"fix --mechanical-only --allow-default-changes": "contradict",
	} {
		code, stdout, stderr := call(t, strings.Fields(args)...)
		if code != 2 || stdout != "" || !strings.Contains(stderr, want) {
			t.Errorf("%q: exit %d, %q, %q; want %q", args, code, stdout, stderr, want)
		}
	}
}

func TestCompletion(t *testing.T) {
	names := run.Names()
	for args, want := range map[string][]string{
		"explain ":          names.Reported(),
		"check --skip ":     names.Reported(),
		"fix --field ":      names.Fields,
		"diff --format ":    report.Formats,
		"fix --bump m":      {"minor", "major"},
		"fix --bump none,p": {"none,patch"},
	} {
		_, stdout, _ := call(t, strings.Split("__complete "+args, " ")...)
		if got := strings.Fields(stdout); !slices.Equal(got[:len(got)-1], want) {
			t.Errorf("%q: got %q, want %q", args, got, want)
		}
	}
}

func TestExplain(t *testing.T) {
	all := []report.Rule{
		{Name: "short", Doc: "Mends `a | b`.\n\nAt length.\n"}, {Name: "much-longer", Doc: "\nMends more.\n"},
	}
	if got, want := ruleList(all), "short        Mends `a | b`.\nmuch-longer  Mends more.\n"; got != want {
		t.Errorf("got %q", got)
	}
	want := "| [`short`](#short) | Mends `a \\| b`. |\n| [`much-longer`](#much-longer) | Mends more. |\n\n" +
		"## short\n\nMends `a | b`.\n\nAt length.\n\n## much-longer\n\nMends more.\n"
	if got := (catalogue{defaults: all}).page(); !strings.Contains(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestExplainListsOptInPatternsApart(t *testing.T) {
	rules := []report.Rule{{Name: "usual", Doc: "Usual."}, {Name: "rare", Doc: "Rare."}, {Name: "note", Doc: "Note."}}
	all := newCatalogue(rules, config.Names{Patterns: []string{"usual", "rare"}, Optional: []string{"rare"}})
	const want = "usual  Usual.\n\nOpt-in patterns, which run with --with:\nrare  Rare.\n\n" +
		"Other findings, and warnings:\nnote  Note.\n"
	if got := all.list(); got != want {
		t.Errorf("got %q", got)
	}
	_, optIn, _ := strings.Cut(all.page(), "These are opt-in")
	if !strings.Contains(optIn, "| [`rare`](#rare) | Rare. |") || !strings.Contains(optIn, "## rare\n") {
		t.Errorf("got %q", all.page())
	}
}

func TestEveryNameCanBeExplainedAndSkipped(t *testing.T) {
	for _, rule := range run.Rules() {
		if status, stdout, _ := call(t, "explain", rule.Name); status != 0 || !strings.Contains(stdout, rule.Summary()) {
			t.Errorf("explain %s: got %d, %q", rule.Name, status, stdout)
		}
		if err := (run.Settings{Skip: []string{rule.Name}}).Check(); err != nil {
			t.Error(err)
		}
	}
}

func TestVerdict(t *testing.T) {
	with := func(failed bool, findings ...change.Finding) []report.Chart {
		result := change.Result{Findings: findings, Warnings: []change.Warning{{}}}
		return []report.Chart{{Path: "web", Failed: failed, Result: result}}
	}
	fixed, unfixed := change.Finding{Fixed: true}, change.Finding{Message: "no space"}
	for i, c := range []struct {
		report report.Report
		want   string
	}{
		{report.Report{}, ""},
		{report.Report{Charts: with(false)}, ""},
		{report.Report{Charts: with(false, fixed)}, errFindings.Error()},
		{report.Report{Charts: with(false, fixed), Written: true}, ""},
		{report.Report{Charts: with(false, fixed, unfixed), Written: true}, errFindings.Error()},
		{report.Report{Charts: with(true, unfixed), Written: true}, "web: no space"},
	} {
		if err := verdict(&c.report); (err == nil) != (c.want == "") || err != nil && err.Error() != c.want {
			t.Errorf("case %d: got %v, want %q", i, err, c.want)
		}
	}
}
