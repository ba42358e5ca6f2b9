package report

import (
	"bytes"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	source "github.com/yuin/goldmark/text"
	"pgregory.net/rapid"

	"chartmod/internal/testtool"
	"chartmod/rewrite/change"
)

// hostile returns a result with text wherever a chart has a say.
func hostile(text string) change.Result {
	return change.Result{
		Name: text, Version: text, NewVersion: text,
		Findings: []change.Finding{
			{Pattern: "nindent", File: text, Line: 1, Source: text, Message: text, Before: text, After: text, Fixed: true},
			{Pattern: "nindent", File: text, Message: text, Reason: text, Remedy: text},
		},
		Files:     []change.File{{Name: text, Before: []byte(text), After: []byte(text + "\n" + text)}},
		Keys:      []change.Key{{Path: change.Path{text}}},
		Pods:      []change.Pod{{File: text, Kind: text, Reason: text}},
		Warnings:  []change.Warning{{Kind: change.Immutable, File: text, Message: text}},
		ValueSets: []string{text}, Untested: []string{text},
	}
}

func TestHarmless(t *testing.T) {
	for text, want := range map[string]string{
		"größe\t\"a\\b\"":       "größe\t\"a\\b\"",
		"\x1b[2J\r\n\u009b":     `\x1b[2J\r\n\u009b`,
		"a\u202eb\xff":          `a\u202eb\xff`,
		" ::error::x ##[error]": ` \x3a:error::x ##\x5berror]`, //nolint:gocritic // the runner ignores leading space
	} {
		if got := Harmless(text); got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

func TestProse(t *testing.T) {
	for text, want := range map[string]string{
		"The pod's key (see below) isn't read.": "The pod's key (see below) isn't read.",
		"Set `a.b`, or (`c`).":                  "Set `a.b`, or (`c`).",
		"lands at spec.affinity.":               "lands at `spec.affinity`.",
		"ask @admin, it fixes #12":              "ask `@admin`, it fixes `#\u206012`",
		"got [a b c] here":                      "got `[a b c]` here",
		"a: {b: ...} fails":                     "`a: {b: ...}` fails",
		`it is "one two" here`:                  "it is `\"one two\"` here",
	} {
		if got := Prose(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

var pieces = rapid.SampledFrom([]string{
	" ", " ", "\n", "\r", "\t", "`", "```", "~~~", "\\", "|", "*", "_", "(", ")", ".", "1", "word", "-", "\u00a0",
	"@admin", "fixes #1", "GH-1", "o/r#1", "!1", "https://example.com/o/r/issues/1", "www.example.com",
	"a@example.com", "[a](b)", "![a](b)", "<img src=x>", "</details>", "<!-- marker -->", "&#64;admin", "# h", "/merge",
	`"`, "a: {", "\x1b[2J", "\u202e", "\xff", "::error::", "##[error]", "%0A",
})

var (
	closes      = regexp.MustCompile(`#\d|GH-\d|/issues/\d|<!--|(?m)^/`)
	ownFold     = regexp.MustCompile(`^(<details><summary>[\w ()]+</summary>|</details>)\n$`)
	commandLine = regexp.MustCompile(`^::(error|warning|notice) file=[^:,]*(,line=\d+)?,title=chartmod [a-z-]+::`)
)

func TestChartTextStaysText(t *testing.T) {
	testtool.SeedRapid(t)
	outer := t
	rapid.Check(t, func(t *rapid.T) {
		r := reportOf(hostile(strings.Join(rapid.SliceOfN(pieces, 1, 12).Draw(t, "text"), "")))
		var terminal strings.Builder
		_ = PrintDiff(&terminal, r, false)
		for _, format := range Formats {
			terminal.WriteString(printed(outer, r, format))
		}
		if got := terminal.String(); !utf8.ValidString(got) || strings.ContainsAny(got, "\x1b\r\u202e") {
			t.Fatalf("a terminal would act on %q", got)
		}
		if got := text(r, false, true); regexp.MustCompile(`(?m)^\s*::|##\[`).MatchString(got) {
			t.Fatalf("a workflow would act on %q", got)
		}
		lines := strings.Split(annotations(r), "\n")
		if len(lines) != 6 {
			t.Fatalf("want 4 annotations and a summary: %q", lines)
		}
		for _, line := range lines[:4] {
			if !commandLine.MatchString(line) {
				t.Fatalf("no annotation: %q", line)
			}
		}
		checkMarkdown(t, Markdown(r, 0))
	})
}

func checkMarkdown(t *rapid.T, body string) {
	if found := closes.FindString(body); found != "" {
		t.Fatalf("%q in\n%s", found, body)
	}
	headings := 0
	document := goldmark.New(goldmark.WithExtensions(extension.GFM)).Parser().Parse(source.NewReader([]byte(body)))
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		switch node := node.(type) {
		case *ast.CodeSpan, *ast.FencedCodeBlock:
			return ast.WalkSkipChildren, nil
		case *ast.Heading:
			if entering {
				headings++
			}
		case *ast.Text:
			if bytes.ContainsAny(node.Value([]byte(body)), "@#!&<`") {
				t.Fatalf("%q is outside code in\n%s", node.Value([]byte(body)), body)
			}
		case *ast.HTMLBlock:
			if html := node.Lines().Value([]byte(body)); !ownFold.Match(html) {
				t.Fatalf("%q in\n%s", html, body)
			}
		case *ast.Document, *ast.Paragraph, *ast.TextBlock, *ast.List, *ast.ListItem, *ast.ThematicBreak:
		default:
			t.Fatalf("a %s in\n%s", node.Kind(), body)
		}
		return ast.WalkContinue, nil
	})
	if strings.Count(body, "\n##") != headings {
		t.Fatalf("%d headings in\n%s", headings, body)
	}
}
