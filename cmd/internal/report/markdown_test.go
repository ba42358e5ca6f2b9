package report

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"chartmod/rewrite/change"
)

var fold = regexp.MustCompile(`(?s)<details><summary>(.*?)</summary>.*?</details>`)

func inView(r *Report) string { return fold.ReplaceAllString(Markdown(r, 0), "$1") }

func TestMarkdownLeadsInPlainWords(t *testing.T) {
	result := kafka()
	result.NewVersion, result.Deprecated = "", true
	result.Warnings = []change.Warning{
		{Kind: change.BumpRestarts, Message: "A new version restarts pods."},
		{Kind: change.NoChecksum, Message: "It takes effect only after a restart."},
	}
	got := inView(reportOf(result))
	for _, want := range []string{
		"affinity is indented twice", "`affinity: {nodeAffinity: ...}` does not render", "users who set", "deprecated",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("%q is not in view:\n%s", want, got)
		}
	}
	jargon := regexp.MustCompile(`(?i)finding|witness|pinned|mechanical|effect|pattern|nindent|scheduling|restart`)
	if word := jargon.FindString(got); word != "" {
		t.Errorf("%q is in view:\n%s", word, got)
	}
}

func TestMarkdownKeepsLittleInView(t *testing.T) {
	for _, size := range []int{0, 1, 3, 30} {
		result := kafka()
		for i := range size {
			finding := result.Findings[0]
			finding.Pattern = fmt.Sprint("pattern-", i)
			warning := change.Warning{Kind: change.Immutable, Message: fmt.Sprint(result.Warnings[0].Message, i)}
			result.Findings, result.Warnings = append(result.Findings, finding), append(result.Warnings, warning)
		}
		got := inView(reportOf(result))
		if countWords(got) > 120 || !strings.Contains(got, "Before you merge") {
			t.Errorf("%d more fixes and warnings give %d words:\n%s", size, countWords(got), got)
		}
	}
}

func TestMarkdownLeadsWithAChangeOfDefaults(t *testing.T) {
	result := kafka()
	result.Findings[2].Fixed = true
	got := inView(reportOf(result))
	if !strings.Contains(got, ":\n\n- `templates/service.yaml`") || !strings.Contains(got, "**Existing releases") {
		t.Errorf("got\n%s", got)
	}
}
