package render_test

import (
	"reflect"
	"strconv"
	"strings"
	"testing"

	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/engine"

	"chartmod/internal/testtool"
	"chartmod/rewrite/internal/chart"
	"chartmod/rewrite/internal/render"
)

const page = "templates/page.yaml"

// open returns a chart of those files, and a function that renders its page in a session.
func open(t *testing.T, files map[string]string) (*chart.Chart, func(key string) *render.Output) {
	t.Helper()
	files["Chart.yaml"] = "apiVersion: v2\nname: app\nversion: 0.1.0\n"
	c := chart.Open(testtool.Tree(t, files))
	if err := c.Load(nil); err != nil {
		t.Fatal(err)
	}
	e, err := render.New(c, nil, func(string) {})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(e.Close)
	source := render.NewSource(c.Templates())
	return c, func(key string) *render.Output {
		return e.Template(source, page, render.Input{Values: c.Defaults(), Key: key})
	}
}

// Sessions remember, undo and prune; none of that may show beside Helm's own render.
func TestSessionsRenderAsHelmDoes(t *testing.T) {
	for name, text := range map[string]string{
		"yaml": `{{ toYaml .Values }} {{ toYaml nil }} {{ fromYaml "a: [1, no]" }} {{ fromYaml "- a" }} ` +
			`{{ $m := fromYaml "a: 1" }}{{ $_ := set $m "b" 2 }}{{ fromYaml "a: 1" }}`,
		"set": `{{ .Values }}{{ $_ := set .Values.a.inner "z" 1 }}{{ $_ := unset .Values "b" }}{{ .Values }}`,
		"merge": `{{ .Values }}{{ merge (dict) .Values.a .Values.b }}{{ mustMergeOverwrite .Values.b .Values.a }}` +
			`{{ .Values }}`,
		"regex": `{{ regexMatch "^a+$" "aa" }} {{ regexMatch "^a+$" "ab" }} {{ regexMatch "(" "(" }} ` +
			`{{ regexReplaceAll "(a+)" "baac" "${1}x" }}`,
		"dict":     `{{ dict "a" 1 2 "b" .Values.a "c" "last" }} {{ len (dict . 1 . 2) }}`,
		"deepCopy": `{{ $all := deepCopy . }}{{ $_ := set $all.Values.a.inner "x" 2 }}{{ $all.Values }} {{ .Values }}`,
		"helpers":  `{{ include "outer" . }} {{ template "kept" }}`,
		"computed": `{{ include (print "la" "te") . }} {{ tpl .Values.call . }}`,
	} {
		t.Run(name, func(t *testing.T) {
			c, run := open(t, map[string]string{
				page:          text,
				"values.yaml": "a: {inner: {x: 1}}\nb: {inner: {y: \"<2>\"}}\ncall: '{{ include \"valued\" . }}'\n",
				"templates/_helpers.tpl": `{{ define "outer" }}{{ if . }}{{ include "inner" . }}{{ end }}{{ end }}` +
					`{{ define "inner" }}i{{ end }}` +
					"{{/* \"x */}}{{ define `kept` }}k{{ end }}" + `{{ define "late" }}l{{ end }}{{ define "valued" }}v{{ end }}`,
			})
			before := render.Copy(c.Defaults())
			want, err := engine.Render(c.Helm(), common.Values{"Values": render.Copy(before)})
			if err != nil {
				t.Fatal(err)
			}
			for _, key := range []string{"first", "second"} {
				if got := run(key); got.Err != nil || got.Text != want["app/"+page] {
					t.Errorf("%s render: got %q, %v; want %q", key, got.Text, got.Err, want["app/"+page])
				}
			}
			if !reflect.DeepEqual(c.Defaults(), before) {
				t.Errorf("the values became %v", c.Defaults())
			}
		})
	}
}

func TestErrorsKeepTheirLine(t *testing.T) {
	_, run := open(t, map[string]string{
		page:                     `{{ include "used" . }}`,
		"templates/_helpers.tpl": "{{ define \"unused\" }}\n\n{{ end }}\n{{ define \"used\" }}\n{{ .Values.a.b }}{{ end }}",
	})
	got, want := run("").Err, "templates/_helpers.tpl:5: nil pointer evaluating interface {}.b"
	if got == nil || got.Error() != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func TestASessionGoesOnAfterAnError(t *testing.T) {
	c, _ := open(t, map[string]string{page: `{{ range list 1 }}{{ $.Values.a.b }}{{ end }}`})
	e, err := render.New(c, nil, func(string) {})
	if err != nil {
		t.Fatal(err)
	}
	defer e.Close()
	source := render.NewSource(c.Templates())
	sound := map[string]any{"a": map[string]any{"b": "c"}}
	for i, values := range []map[string]any{{}, sound, {}, sound} {
		out := e.Template(source, page, render.Input{Values: values, Key: strconv.Itoa(i)})
		if fails := len(values) == 0; (out.Err != nil) != fails || !fails && out.Text != "c" {
			t.Errorf("render %d: got %q, %v", i, out.Text, out.Err)
		}
	}
}

func TestABadRegularExpressionFailsTheRender(t *testing.T) {
	_, run := open(t, map[string]string{page: `{{ regexReplaceAll "(" "a" "b" }}`})
	if err := run("").Err; err == nil || !strings.Contains(err.Error(), "missing closing )") {
		t.Errorf("got %v", err)
	}
}

func TestAContextAsAKeyStillShowsAChangedFile(t *testing.T) {
	c, _ := open(t, map[string]string{
		page: `{{ range $key, $_ := dict . }}{{ regexFind "README.md:[^]]*" $key }}{{ end }}`, "README.md": "old",
	})
	e, err := render.New(c, nil, func(string) {})
	if err != nil {
		t.Fatal(err)
	}
	defer e.Close()
	with := func(readme string) string {
		release := e.Whole(c.With(map[string]string{"README.md": readme}, nil), nil, render.Cluster{})
		if release.Err != nil {
			t.Fatal(release.Err)
		}
		return release.Outputs[page].Text
	}
	if first, again, other := with("old"), with("old"), with("new"); first != again || first == other {
		t.Errorf("got %q, %q again, and %q for another file", first, again, other)
	}
}

func TestRandomOutputRepeats(t *testing.T) {
	_, run := open(t, map[string]string{page: "a: {{ randAlphaNum 8 }}\nb: {{ randAlphaNum 8 }}\nc: {{ bcrypt `x` }}"})
	first, second := run("first").Objects()[0].Body, run("second").Objects()[0].Body
	if !reflect.DeepEqual(first, second) || first["a"] == first["b"] || len(first["a"].(string)) != 8 {
		t.Errorf("got %v, then %v", first, second)
	}
}

func TestAQuotedContextDoesNotSpellOutItsFiles(t *testing.T) {
	const size = 100_000
	_, run := open(t, map[string]string{page: `{{ quote . }}`, "large.txt": strings.Repeat("x", size)})
	if out := run(""); out.Err != nil || !strings.Contains(out.Text, "large.txt") || len(out.Text) > size {
		t.Errorf("got %d bytes, %v", len(out.Text), out.Err)
	}
}
