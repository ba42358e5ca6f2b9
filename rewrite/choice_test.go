package rewrite_test

import (
	"strings"
	"testing"

	"chartmod/internal/testtool"
	"chartmod/patterns"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
)

// choose runs all patterns over a chart of one page, and returns the result and that page as it would be written.
func choose(t *testing.T, text, values string, choice *rewrite.Choice) (change.Result, string) {
	t.Helper()
	dir := testtool.Tree(t, map[string]string{"Chart.yaml": chartFile, "values.yaml": values, page: text})
	result, err := rewrite.Run(dir, patterns.All(), rewrite.Options{Choice: choice})
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range result.Files {
		if file.Name == page {
			text = string(file.After)
		}
	}
	return result, text
}

func TestIgnoreCommentChangesNoByte(t *testing.T) {
	const action = "    {{ toYaml .Values.labels | indent 4 }}\n"
	const left = "    {{- /* chartmod:ignore nindent: meant */}}\n"
	const right = "    {{/* chartmod:ignore nindent: meant */ -}}\n"
	crlf := strings.NewReplacer("\n", "\r\n").Replace
	for name, test := range map[string]struct{ above, comment, line string }{
		"plain":              {header + "  labels:\n", left, action},
		"below a blank line": {header + "  labels:\n\n", right, action},
		"BOM and CRLF":       {change.BOM + crlf(header+"  labels:\n"), crlf(left), crlf(action)},
		"no final newline":   {header + "  labels:\n", left, strings.TrimSuffix(action, "\n")},
	} {
		place := change.Place{Pattern: "nindent", File: page, Line: strings.Count(test.above, "\n") + 1}
		choice := &rewrite.Choice{Ignore: []rewrite.Ignore{{Place: place, Reason: "meant"}}}
		result, got := choose(t, test.above+test.line, "labels: {}\n", choice)
		if got != test.above+test.comment+test.line || len(result.Findings) > 0 {
			t.Errorf("%s: got %q, %+v", name, got, result.Findings)
		}
		if again, _ := choose(t, got, "labels: {}\n", nil); len(again.Findings) > 0 {
			t.Errorf("%s: the comment does not silence %+v", name, again.Findings)
		}
	}
}

func TestReasonStaysInItsComment(t *testing.T) {
	place := change.Place{Pattern: "nindent", File: page, Line: 7}
	for _, reason := range []string{" ", `*/}}{{ fail "x" }}{{/*`, "a\nb"} {
		choice := &rewrite.Choice{Ignore: []rewrite.Ignore{{Place: place, Reason: reason}}}
		result, got := choose(t, ragged, "labels: {}\n", choice)
		if got != ragged || len(result.Findings) != 1 || result.Findings[0].Fixed {
			t.Errorf("%q: got %q, %+v", reason, got, result.Findings)
		}
	}
}

func TestChosenEditIsProvedWithoutTheOthers(t *testing.T) {
	// The pod can be given its keys only once it renders, which takes the edit on line 6.
	const text = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: app\n  labels:\n" +
		"    {{ toYaml .Values.labels | indent 4 }}\nspec:\n  containers: []\n"
	const values = "labels: {a: b, c: d}\n"
	only := func(pattern string, line int) *rewrite.Choice {
		return &rewrite.Choice{Mend: []change.Place{{Pattern: pattern, File: page, Line: line}}}
	}
	result, got := choose(t, text, values, only("scheduling", 8))
	if got != text {
		t.Errorf("got %q, %+v", got, result.Findings)
	}
	result, got = choose(t, text, values, only("nindent", 6))
	if !strings.Contains(got, "nindent 4") || strings.Contains(got, "nodeSelector") || len(result.Findings) != 1 {
		t.Errorf("got %q, %+v", got, result.Findings)
	}
}
