package patterns_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"chartmod/internal/testtool"
	"chartmod/patterns"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
)

// repeated writes a text so many times, with its number in the place of each #.
func repeated(count int, text string) string {
	var all strings.Builder
	for i := range count {
		all.WriteString(strings.ReplaceAll(text, "#", fmt.Sprint(i)))
	}
	return all.String()
}

func oneTemplate(values, template string) map[string]string {
	return map[string]string{"Chart.yaml": chartFile, "values.yaml": values, "templates/all.yaml": template}
}

const (
	configMap = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: app\ndata:\n"
	pod       = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: app#\nspec:\n"
	container = "  containers:\n    - name: app\n      image: app\n"
)

const labelled = "---\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: app#\n" +
	"  labels:\n    {{ toYaml .Values.labels# | indent 4 }}\n"

// grown is a chart with one template that has so many of a thing, and how many findings each of them is.
var grown = []struct {
	name     string
	findings int
	chart    func(count int) map[string]string
}{
	{"JSON slots", 1, func(count int) map[string]string {
		env := repeated(count, "        - name: SLOT#\n          value: \"{{ .Values.slot# }}\"\n")
		return oneTemplate(repeated(count, "slot#: '[{\"a\": 1}]'\n"),
			"apiVersion: v1\nkind: Pod\nmetadata:\n  name: app\nspec:\n"+placed+container+"      env:\n"+env)
	}},
	{"pods", 1, func(count int) map[string]string {
		return oneTemplate("nodeSelector: {}\ntolerations: []\naffinity: {}\n", repeated(count, "---\n"+pod+container))
	}},
	{"branches", 0, func(count int) map[string]string {
		return oneTemplate(repeated(count, "on#: false\n"),
			configMap+repeated(count, "  {{- if .Values.on# }}\n  key#: word\n  {{- end }}\n"))
	}},
	{"findings", 1, func(count int) map[string]string {
		return oneTemplate(repeated(count, "labels#: {}\n"), repeated(count, labelled))
	}},
	{"misspelt fields", 1, func(count int) map[string]string {
		const mount = "        - name: data\n          mountPath: /data#\n          readonly: true\n"
		return oneTemplate("", "apiVersion: v1\nkind: Pod\nmetadata:\n  name: app\nspec:\n"+placed+
			"  volumes:\n    - name: data\n"+container+"      volumeMounts:\n"+repeated(count, mount))
	}},
}

const placed = `  {{- with .Values.nodeSelector }}
  nodeSelector: {{ toJson . }}
  {{- end }}
  {{- with .Values.tolerations }}
  tolerations: {{ toJson . }}
  {{- end }}
  {{- with .Values.affinity }}
  affinity: {{ toJson . }}
  {{- end }}
`

// growth times some work on 20 and on 200 of a thing.
func growth(b *testing.B, name string, work func(b *testing.B, count int)) {
	for _, count := range []int{20, 200} {
		b.Run(fmt.Sprintf("%s=%d", name, count), func(b *testing.B) { work(b, count) })
	}
}

// BenchmarkGrowth shows how the time grows with the size of one template.
func BenchmarkGrowth(b *testing.B) {
	for _, g := range grown {
		growth(b, g.name, func(b *testing.B, count int) {
			dir := testtool.Tree(b, g.chart(count))
			for b.Loop() {
				result, err := rewrite.Run(dir, patterns.All(), rewrite.Options{AllowDefaultChanges: true})
				mustFix(b, result, err, g.findings*count)
			}
		})
	}
	growth(b, "renamed keys", func(b *testing.B, count int) {
		dir := testtool.Tree(b, oneTemplate("old:\n"+repeated(count, "  key#: word\n"),
			configMap+repeated(count, "  key#: {{ .Values.old.key# | quote }}\n")))
		for b.Loop() {
			result, err := rewrite.Rename(dir, change.Move{Old: change.Path{"old"}, New: change.Path{"new"}}, rewrite.Options{})
			mustFix(b, result, err, 1)
		}
	})
	growth(b, "verified lines", func(b *testing.B, count int) {
		values := repeated(count, "key#: word\n")
		base := testtool.Tree(b, oneTemplate(values, configMap+repeated(count, "  key#: {{ quote .Values.key# }}\n")))
		dir := testtool.Tree(b, oneTemplate(values, configMap+repeated(count, "  key#: {{ .Values.key# | quote }}\n")))
		for b.Loop() {
			result, err := rewrite.Verify(dir, base, rewrite.Options{})
			mustFix(b, result, err, 0)
		}
	})
}

func mustFix(tb testing.TB, result change.Result, err error, count int) {
	tb.Helper()
	isLeft := func(f change.Finding) bool { return !f.Fixed }
	if err != nil || len(result.Findings) != count || slices.ContainsFunc(result.Findings, isLeft) {
		tb.Fatalf("got %d findings, want %d that are fixed: %.600v, %v", len(result.Findings), count, result.Findings, err)
	}
}
