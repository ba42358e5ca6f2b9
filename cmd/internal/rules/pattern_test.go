package rules

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	gotemplate "text/template"

	"chartmod/internal/testtool"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/tmpl"
)

const dropOld = `{{ if old V }}{{ OLD }}{{ else }}{{ NEW }}{{ end }} -> {{ NEW }}`

var rewrites = []struct{ rule, before, after string }{
	// Spacing, pipes and quotes.
	{`include "a" X -> include "b" X`, "{{-  include   `a`  .|nindent 4 -}}", `{{-  include "b" .|nindent 4 -}}`},
	{`include "a" X -> include "b" X`, `{{ $  | include "a" | f }}`, `{{ $  | include "b" | f }}`},
	{`include "a" X -> include "b" X`, `include "a" . {{/* include "a" . */}}`, ""},
	{`X | f -> g X`, `{{ f (dict  "a"   1) }}`, `{{ g (dict  "a"   1) }}`},
	{`f X -> X | g`, `{{ f (h 1) }}`, `{{ h 1 | g }}`},
	{`indent N X -> nindent N X`, `{{ toYaml . | indent 4 }}`, `{{ toYaml . | nindent 4 }}`},
	{`f X -> g (h X)`, `{{ a 1 | f | k }}`, `{{ a 1 | h | g | k }}`},
	{`f X -> g X 1`, `{{ a 1 | f }}`, `{{ g (a 1) 1 }}`},
	{`toYaml -> toJson`, `{{ toYaml . }}{{ . | toYaml }}`, `{{ toJson . }}{{ . | toJson }}`},
	{`f A B -> g A B`, `{{ f 1 }}{{ f 1 2 3 }}`, ""},
	{`f X X -> X`, `{{ f (a  1) (1 | a) }}{{ f .a .b }}`, `{{ a  1 }}{{ f .a .b }}`},
	{`f $x -> g $x`, `{{ $x := 1 }}{{ $y := f $x }}{{ f $y }}`, `{{ $x := 1 }}{{ $y := g $x }}{{ f $y }}`},
	{`f X -> g X`, `{{ if f 1 }}{{ else if f 2 }}{{ end }}{{ template "a" f 3 }}`,
		`{{ if g 1 }}{{ else if g 2 }}{{ end }}{{ template "a" g 3 }}`},

	// Chains and parentheses.
	{`R.a.b -> f R R.c`, `{{ .a.b }}{{ g $.a.b }}{{ $.a.b.z }}`, `{{ f . .c }}{{ g (f $ $.c) }}{{ (f $ $.c).z }}`},
	{`.a -> .`, `{{ .a.b }}{{ .a }}`, `{{ .b }}{{ . }}`},
	{`f X -> X.b`, `{{ f . }}{{ f (g 1) }}{{ g 1 | f }}`, `{{ .b }}{{ (g 1).b }}{{ (g 1).b }}`},
	{`int X -> X`, `{{ add (int .a) (int (f 1)) }}{{ (int .a).b }}`, `{{ add .a (f 1) }}{{ (.a).b }}`},
	{`.a.b -> (.a).b`, `{{ .a.b }}`, `{{ (.a).b }}`},

	// A replacement that contains the match, and sites in each other.
	{`.a -> int .a`, `{{ add .a (.a) }}{{ .a | int }}`, `{{ add (int .a) (int .a) }}{{ .a | int }}`},
	{`f X -> g (f X)`, `{{ f (f 1) }}`, `{{ g (f (g (f 1))) }}`},
	{`f (g X) -> f X`, `{{ f (g 1) }}`, `{{ f 1 }}`},
	{`include "a" X -> include "a" $`, `{{ include "a" . }}`, `{{ include "a" $ }}`},
	{`{{ f X }} -> "{{ f X }}"`, `a: x{{ f 1 }}`, `a: x"{{ f 1 }}"`},
	{`{{ if X }}{{ A }}{{ end }} -> {{ if X }}{{ A }}{{ g }}{{ end }}`, "{{ if 1 }}a{{ end }}",
		"{{ if 1 }}a{{ g }}{{ end }}"},

	// Whole tags.
	{`template "a" X -> include "a" X`, "a:\n  {{- template \"a\" . }}\n", "a:\n  {{- include \"a\" . }}\n"},
	{`{{ include "api" X }} -> apps/v1`, "a: {{ include \"api\" . }}\nb: 1", "a: apps/v1\nb: 1"},
	{`{{ check X }} ->`, "a:\n  {{- check . }}\n  b: 1\n", "a:\n  b: 1\n"},
	{`{{ if X }}{{ X }}{{ else }}{{ Y }}{{ end }} -> {{ X | default Y }}`,
		`a: {{ if .a }}{{ .a }}{{ else }}{{ f 1 }}{{ end }}`, `a: {{ .a | default (f 1) }}`},
	{`{{ if X }}true{{ else }}false{{ end }} -> {{ X }}`, `{{ if .a }}true{{ else }}false{{ end }}`, `{{ .a }}`},
	{`{{ if not X }}{{ A }}{{ else }}{{ B }}{{ end }} -> {{ if X }}{{ B }}{{ else }}{{ A }}{{ end }}`,
		"{{- if not .a }}\na\n{{- else -}}\nb\n{{ end }}\n", "{{- if .a -}}\nb\n{{ else }}\na\n{{- end }}\n"},
	{dropOld, "a:\n  {{- if old . }}\n  b: 1\n  {{- else }}\n  c:  2\n  {{- end }}\nd: 3\n", "a:\n  c:  2\nd: 3\n"},
	{dropOld, "a:\n  {{ if old . }}\n  b: 1\n  {{ else }}\n  c: 2\n  {{ end }}\nd: 3\n", "a:\n  c: 2\nd: 3\n"},
	{dropOld, "{{- if old . -}}\na: 1\n{{- else -}}\na: 2\n{{- end }}\nb: 3\n", "a: 2\nb: 3\n"},
	{dropOld, "a: {{ if old . -}}\n  1\n{{- else -}}\n  2\n{{- end }}\n", "a: 2\n"},
	{dropOld, "{{- f -}}\n{{- if old . -}}\n{{- g -}}\n{{- else -}}\n{{- h -}}\n{{- end -}}\n{{- k -}}\n",
		"{{- f -}}\n{{- h -}}\n{{- k -}}\n"},
	{dropOld, "a:\n{{- if old . }}\nb:\n{{- else }}\n{{- end }}\n{{- if old . }}\n{{- else }}\nc:\n{{- end }}\n",
		"a:\nc:\n"},
	{dropOld, "{{ if old . }}a{{ else }}b{{ if old $ }}c{{ else }}d{{ end }}{{ end }}", "bd"},
}

func propose(t *testing.T, rule, text string) []change.Proposal {
	t.Helper()
	parsed, err := Parse(rule)
	if err != nil {
		t.Fatal(rule, err)
	}
	file, err := tmpl.Parse("a.yaml", text)
	if err != nil {
		t.Fatalf("%s: %q: %v", rule, text, err)
	}
	p, _ := compile(parsed)
	return p.propose(file, change.Candidate{})
}

// rewritten applies a rule, site by site and unproved, until it finds no more.
func rewritten(t *testing.T, rule, text string) string {
	t.Helper()
	for range 10 {
		proposals := propose(t, rule, text)
		if len(proposals) == 0 {
			return text
		} else if len(proposals[0].Candidates) == 0 {
			t.Fatalf("%s: %q is left: %s", rule, text, proposals[0].Reason)
		}
		text, _ = change.Apply(text, proposals[0].Candidates[0].Edits)
	}
	t.Fatalf("%s never ends: %q", rule, text)
	return ""
}

func TestRewrites(t *testing.T) {
	saved := func(text string) string { return change.BOM + strings.ReplaceAll(text, "\n", "\r\n") }
	for _, c := range rewrites {
		if c.after == "" {
			c.after = c.before
		}
		if got := rewritten(t, c.rule, c.before); got != c.after {
			t.Errorf("%s:\n got %q\nwant %q", c.rule, got, c.after)
		}
		if got := rewritten(t, c.rule, saved(c.before)); got != saved(c.after) {
			t.Errorf("%s, with a BOM and CRLF:\n got %q\nwant %q", c.rule, got, saved(c.after))
		}
	}
}

func TestSitesThatAreLeft(t *testing.T) {
	for _, c := range []struct{ rule, text, reason string }{
		{`include "a" X -> include "b" X`, `{{ template "a" . }}`, "called with template"},
		{`include "a" X -> include "b" X`, `{{ template "a" }}`, "called with template"},
		{`{{ include "a" X }} -> b`, `{{ template "a" . }}`, "called with template"},
		{`include "a" X -> include "b" X`, `{{ tpl "{{ include \"a\" . }}" . }}`, "template string"},
		{`R.a -> f R`, `{{ .context.a }}`, "chain of fields"},
		{`.a.b -> .c`, `{{ (.a).b }}`, "parentheses"},
		{dropOld, `{{ if a }}{{ else if old . }}{{ else }}{{ end }}`, "else if"},
		{`f -> g 1`, `{{ f 2 }}`, "it has arguments"},
		{`R.a -> include "a" R`, `{{ define "a" }}{{ .a }}{{ end }}`, "call itself"},
	} {
		got := propose(t, c.rule, c.text)
		if len(got) != 1 || got[0].Candidates != nil || !strings.Contains(got[0].Reason, c.reason) {
			t.Errorf("%s on %s: got %+v", c.rule, c.text, got)
		}
	}
}

func TestMatchesInValues(t *testing.T) {
	const values = `# {{ include "a" . }}
plain: include "a" .
quoted: "{{ include \"a\" . }}"
other: '{{ $labels.name }} include "a" $'
block: |
  one: {{ include "a" . }}
  two: {{ include "a" . }}
`
	p, _ := compile(Rule{Match: `include "a" X`, Lint: true})
	var lines []int
	for _, miss := range p.inValues(values) {
		lines = append(lines, 1+strings.Count(values[:miss.Offset], "\n"))
	}
	if !slices.Equal(lines, []int{3, 6, 7}) {
		t.Errorf("got lines %v", lines)
	}
}

// The last candidate for whole tags must print the very same bytes, whatever the trim markers and the whitespace.
func TestTrimMarkersAreExact(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	gap := func() string { return pick("", " ", "\n", "\n  ", " \n\n ") }
	tag := func(inner string) string { return pick("{{ ", "{{- ") + inner + pick(" }}", " -}}") }
	content := func() string { return gap() + pick("", "a", tag("1"), "b"+gap()+tag("2")) + gap() }
	printed := func(text string) string {
		var out strings.Builder
		if err := gotemplate.Must(gotemplate.New("").Parse(text)).Execute(&out, nil); err != nil {
			t.Fatal(err)
		}
		return out.String()
	}
	const site = `{{ if not X }}{{ A }}{{ else }}{{ B }}{{ end }} -> `
	for range 2000 {
		text := content() + tag("if not 1") + content() + tag("else") + content() + tag("end") + content()
		rule := site + pick(`{{ B }}`, `{{ if X }}{{ B }}{{ else }}{{ A }}{{ end }}`, `{{ if X }}{{ B }}{{ end }}`)
		candidates := propose(t, rule, text)[0].Candidates
		if after, _ := change.Apply(text, candidates[len(candidates)-1].Edits); printed(after) != printed(text) {
			t.Fatalf("%s:\n%q became\n%q", rule, text, after)
		}
	}
}

func TestOtherVersions(t *testing.T) {
	for constraint, warns := range map[string]bool{"": true, ">=1.23-0": true, "~1.30.0-0": false, "1.30.x": false} {
		if got := otherVersions(constraint, "v1.30.2"); (got != nil) != warns {
			t.Errorf("%q: got %v", constraint, got)
		}
	}
}

// BenchmarkSites shows that ten times the sites, ten to a template, cost about ten times as much or less.
func BenchmarkSites(b *testing.B) {
	pattern, err := Rule{ID: "a", Match: `include "old" X`, Replace: `include "new" X`}.Pattern("")
	if err != nil {
		b.Fatal(err)
	}
	for _, sites := range []int{20, 200} {
		dir := testtool.Tree(b, chartWith(sites))
		b.Run(fmt.Sprint(sites), func(b *testing.B) {
			for b.Loop() {
				result, err := rewrite.Run(dir, []*rewrite.Pattern{pattern}, rewrite.Options{})
				isLeft := func(f change.Finding) bool { return !f.Fixed }
				if err != nil || len(result.Findings) != sites || slices.ContainsFunc(result.Findings, isLeft) {
					b.Fatalf("got %+v, %v", result.Findings, err)
				}
			}
		})
	}
}

// chartWith returns a chart with some calls of the helper old, each behind a switch of its own.
func chartWith(sites int) map[string]string {
	const helper = `{{ define %q }}{{ .Values.nameOverride | default .Release.Name }}{{ end }}`
	files := map[string]string{
		"Chart.yaml":             "apiVersion: v2\nname: app\nversion: 0.1.0\n",
		"values.yaml":            "nameOverride: ''\n",
		"templates/_helpers.tpl": fmt.Sprintf(helper+helper, "old", "new"),
	}
	for i := range sites {
		name := fmt.Sprintf("templates/c%d.yaml", i/10)
		if files[name] == "" {
			files[name] = fmt.Sprintf("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: c%d\ndata:\n", i)
		}
		files[name] += fmt.Sprintf("  {{- if .Values.on%d }}\n  key%[1]d: {{ include \"old\" . }}\n  {{- end }}\n", i)
		files["values.yaml"] += fmt.Sprintf("on%d: %t\n", i, i%2 == 0)
	}
	return files
}
