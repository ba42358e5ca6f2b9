package outline_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"chartmod/rewrite/outline"
	"chartmod/rewrite/tmpl"
)

func parseAll(t testing.TB, texts ...string) []*tmpl.File {
	t.Helper()
	var files []*tmpl.File
	for i, text := range texts {
		file, err := tmpl.Parse(fmt.Sprintf("templates/%d.yaml", i), text)
		if err != nil {
			t.Fatal(err)
		}
		files = append(files, file)
	}
	return files
}

func outlineOf(t testing.TB, text string) *outline.Outline {
	t.Helper()
	o, err := outline.New(parseAll(t, text), nil)
	if err != nil {
		t.Fatal(err)
	}
	return o
}

func TestWhereValuesArePrinted(t *testing.T) {
	for name, c := range map[string]struct{ text, want string }{
		"with":  {"a:\n{{- with .Values.x }}\n  b: {{ .y }}\n{{- end }}", "x.y at a.b"},
		"range": {"a:\n{{- range $k, $v := .Values.x }}\n- b: {{ $v.y }}\n{{- end }}", "x.*.y at a.*.b"},
		"index": {`{{ $v := index .Values "x-y" }}a: {{ $v.z | default 1 }}`, "x-y.z at a"},
		"dict": {
			"{{ define \"h\" -}}\nb: {{ .root.Values.x }}\n{{- end }}a:\n  {{- include \"h\" (dict \"root\" .) | nindent 2 }}",
			"x at a.b",
		},
		"block":    {"a: |\n  b:\n    {{ .Values.x }}", "x at a"},
		"crlf":     {"a:\r\n  b:\r\n    {{- toYaml .Values.x | nindent 4 }}\r\n", "x at a.b"},
		"list":     {"a:\n{{ toYaml .Values.x | indent 0 }}", "x at a"},
		"indented": {"data:\n{{ .Release.Name | indent 2 }}: |\n{{ .Values.x | indent 4 }}", "x at data.*"},
		// The key has a condition of its own, so the line before the entry may also be `spec:`.
		"apart": {
			"spec:\n{{- if .Values.c }}\n  a:\n{{- end }}\n{{- if .Values.d }}\n    b: 1\n{{- end }}\n{{- if .Values.x }}\n" +
				"    c: {{ .Values.x }}\n{{- end }}",
			"x at spec.a.c",
		},
	} {
		var got []string
		for _, site := range outlineOf(t, c.text).Sites {
			if path := site.Print.Path(); path != nil {
				got = append(got, path.String()+" at "+site.Path().String())
			}
		}
		if !slices.Equal(got, []string{c.want}) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestPods(t *testing.T) {
	for text, want := range map[string]string{
		"kind: Job\nspec:\n  template:\n    spec:\n      containers: []": "Job containers",

		"kind: ConfigMap\ndata:\n  a: |\n    kind: Pod\n    spec:\n      containers: []":                      "",
		"kind: Pod\nspec:\n  a: b\n{{- if .x }}\n  containers: []\n{{- else }}\n  containers: []\n{{- end }}": "Pod a",
		"apiVersion: sparkoperator.k8s.io/v1\nkind: SparkApplication\nspec:\n  driver:\n" +
			"    cores: 1": "SparkApplication cores",
		"apiVersion: other.monitoring.coreos.com/v1\nkind: Prometheus\nspec:\n  replicas: 1": "",
	} {
		var got []string
		for _, pod := range outlineOf(t, text).Pods() {
			got = append(got, pod.Kind+" "+pod.Site.Key)
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("got %q, want %q, in\n%s", got, want, text)
		}
	}
}

func TestHelperThatStartsALine(t *testing.T) {
	o := outlineOf(t, `{{ define "yes" }}{{- range . }}
a: b{{ end }}{{ end }}{{ define "no" -}}
a: b{{ end }}{{ define "through" }}{{ include "yes" . }}{{ end }}`)
	for name, want := range map[string]bool{"yes": true, "no": false, "through": true} {
		if got := o.Helper(name).Breaks(); got != want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func BenchmarkNew(b *testing.B) {
	text := "kind: Pod\nspec:\n" + strings.Repeat("  {{- with .Values.a.b }}\n  key:\n    {{- toYaml . | nindent 4 }}\n"+
		"  {{- end }}\n  name: {{ .Values.name | quote }}\n", 50)
	files := parseAll(b, slices.Repeat([]string{text}, 20)...)
	b.SetBytes(int64(20 * len(text)))
	for b.Loop() {
		if _, err := outline.New(files, nil); err != nil {
			b.Fatal(err)
		}
	}
}

func TestTplFilesAreReadNowhereElse(t *testing.T) {
	const call = `{{ tpl (.Files.Get "files/a.yaml") . }}`
	for more, want := range map[string]int{
		``: 1, `{{ .Files.Get "files/b.yaml" }}`: 1, `{{ .Files.Get "files/a.yaml" | sha256sum }}`: 0,
		`{{ .Files.Get .Values.name }}`: 0, `{{ (.Files.Glob "files/*").AsConfig }}`: 0,
	} {
		if got := outline.TplFiles(call + more); len(got) != want {
			t.Errorf("with %s: got %v", more, got)
		}
	}
}

func TestAnEditedOutlineIsTheSameAsANewOne(t *testing.T) {
	const helper, last = `{{ define "h" }}h: {{ .Values.h }}{{ end }}`, "z: {{ .Values.z }}\n{{ include \"h\" . }}\n"
	spell := func(o *outline.Outline) (words []string) {
		for i, site := range o.Sites {
			words = append(words, fmt.Sprint(site.ID == i, site.Place(), site.Path(), len(site.Doc.Reads)))
		}
		for _, step := range o.Steps {
			words = append(words, fmt.Sprint(len(o.Called(step)), o.SiteFrom(step, step.Start) != nil))
		}
		return append(words, fmt.Sprint(len(o.Reads), len(o.ReadsBelow(nil)), o.Missing))
	}
	for edited, texts := range [][]string{
		{"a: 1\nb: {{ include \"gone\" .Values.b }}\n", helper, last},
		{"a: 1\n", strings.Replace(helper, "h: ", "new: 1\nh: ", 1), last},
	} {
		files := parseAll(t, "a: 1\n", helper, last)
		old, _ := outline.New(files, nil)
		files = slices.Clone(files)
		files[edited] = parseAll(t, texts...)[edited]
		got, _ := old.Edited(files)
		want, _ := outline.New(files, nil)
		if !slices.Equal(spell(got), spell(want)) {
			t.Errorf("file %d: got %q, want %q", edited, spell(got), spell(want))
		}
	}
}

func TestAnEmptyKeyIsNotTheTopOfTheValues(t *testing.T) {
	o := outlineOf(t, "a: {{ .Values.a }}\nb: {{ index .Values \"\" }}\n")
	if empty := []string{""}; len(o.ReadsBelow(empty)) != 0 || len(o.ReadsOf(empty)) != 1 || len(o.ReadsOf(nil)) != 0 {
		t.Errorf("got %d reads below the key, and %d of it", len(o.ReadsBelow(empty)), len(o.ReadsOf(empty)))
	}
}
