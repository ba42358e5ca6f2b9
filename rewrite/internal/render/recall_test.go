package render_test

import (
	"math/rand/v2"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"chartmod/rewrite/internal/render"
)

const call = `{{ include "subject" (dict "top" $ "v" .Values.a) }}`

// helperBodies each read the argument of that call in another way.
var helperBodies = map[string]string{
	"field":          `{{ .top.Values.b }}`,
	"deep field":     `{{ (.top.Values.b).x }}`,
	"emptiness":      `{{ if .v }}set{{ else if not .top.Values.b }}neither{{ end }}`,
	"with":           `{{ with .top.Values.b }}{{ .x }}{{ else with $y := .v }}{{ $y.y }}{{ else }}{{ .v }}{{ end }}`,
	"range":          `{{ range $k, $e := .v }}{{ $k }}{{ $e }}{{ $.top.Values.b }}{{ end }}`,
	"variable":       `{{ $t := .top }}{{ $values := $t.Values }}{{ $values.b }}`,
	"shadowed":       `{{ $x := .top.Values.b }}{{ if .v }}{{ $x := .v }}{{ $x.y }}{{ end }}{{ $x.x }}`,
	"assigned":       `{{ $x := .v }}{{ range until 2 }}{{ $x.x }}{{ $x = $.top.Values.b }}{{ end }}`,
	"lookups":        `{{ hasKey .top.Values "b" }}{{ (index .top.Values "a").x }}{{ get .v "y" }}`,
	"piped":          `{{ .v | default .top.Values.b | toJson }}`,
	"method":         `{{ .top.Values.AsMap.b }}`,
	"callee":         `{{ include "inner" (dict "in" .top.Values) }}{{ template "inner" (dict "in" .v) }}`,
	"repeated key":   `{{ include "inner" (dict "in" .v "in" .top.Values) }}`,
	"computed name":  `{{ if .v }}{{ include (print "in" "ner") (dict "in" .top.Values) }}{{ end }}`,
	"tpl":            `{{ tpl (toYaml .v) .top }}`,
	"piped tpl":      `{{ .top | tpl (toYaml .v) | upper }}`,
	"built context":  `{{ if .v }}{{ tpl "{{ .Values.b }}" (merge (dict) .top) }}{{ end }}`,
	"own dict":       `{{ $d := dict "b" .top.Values.b }}{{ $_ := set $d "c" .v }}{{ $d.b }}{{ $d.c }}`,
	"changes values": `{{ $_ := set .v "x" "changed" }}`,
	"merges":         `{{ $_ := merge (dict) .v .top.Values.b }}`,
	"overlay":        `{{ $d := merge (dict "x" 1 "y" "") .v }}{{ $d.x }}{{ $d.y }}{{ $d.b }}`,
	"deep overlay":   `{{ (merge (dict "x" (deepCopy .top.Values.b)) .v).x }}`,
	"overlays input": `{{ $_ := merge (dict "b" .v) .top.Values }}`,
	"overlaid again": `{{ $t := .top }}{{ if .v }}{{ $t = merge (dict "k" 1) $t }}{{ end }}{{ $t.k }}{{ $t.Values.b }}`,
	"empty overlay":  `{{ if merge (dict) .v }}some{{ end }}`,
	"held dict":      `{{ $d := dict "x" 1 }}{{ $_ := merge $d .v }}{{ $d.y }}`,
	"random":         `{{ .v }}{{ randAlpha 4 }}`,
	"certificate":    `{{ (genCA "a" 1).Cert | sha1sum }}`,
	"calls":          `{{ required "no a" .v }}{{ $_ := lookup "v1" "Secret" "" (toJson .top.Values.b) }}`,
	"cluster":        `{{ .top.Capabilities.KubeVersion.GitVersion }}{{ .top.Capabilities.APIVersions.Has "x/v1" }}`,
	"release":        `{{ .top.Release.Name }}{{ .top.Template.Name }}{{ .top.Files.Get "f.txt" }}`,
	"file":           `{{ include "app/templates/other.yaml" .top }}`,
}

var someValues = []any{
	nil, "", "word", "{{ .Values.b }}",
	1.0, false, []any{}, []any{"x"}, map[string]any{}, map[string]any{"x": 1.0}, map[string]any{"x": "1", "y": nil},
	map[string]any{"y": 2.0, "b": 3.0}, map[string]any{"x": map[string]any{"p": 1.0}},
	map[string]any{"x": map[string]any{"q": 2.0}}, map[string]any{"y": nil},
}

func someInput(random *rand.Rand) render.Input {
	in := render.Input{Values: map[string]any{}}
	for _, key := range []string{"a", "b"} {
		if value := someValues[random.IntN(len(someValues))]; value != nil {
			in.Values[key] = render.Copy(value)
		}
	}
	if random.IntN(5) == 0 {
		in.Values["c"] = `{{ define "inner" }}another body{{ end }}` + call
	}
	clusters := []render.Cluster{{}, {}, {KubeVersion: "1.20.0"}, {APIVersions: []string{"x/v1"}}, {Release: "r"}}
	in.Cluster = clusters[random.IntN(len(clusters))]
	return in
}

// A session that has rendered many states gives for the next what a plain render of the whole chart does.
func TestRecalledHelpersRenderAsHelmDoes(t *testing.T) {
	for name, body := range helperBodies {
		t.Run(name, func(t *testing.T) {
			c, _ := open(t, map[string]string{
				page: call + "|" + call + "|{{ tpl (toString .Values.c) . }}|{{ .Values }}", "f.txt": "file",
				"templates/other.yaml": `{{ .Values.b | toJson | upper | lower | quote }}`,
				"templates/_helpers.tpl": `{{ define "subject" }}{{ "large" | upper | lower | quote }}` + body + `{{ end }}` +
					`{{ define "inner" }}{{ .in.b | toJson | upper | lower | quote }}{{ end }}`,
			})
			e, err := render.New(c, nil, func(string) {})
			if err != nil {
				t.Fatal(err)
			}
			defer e.Close()
			source, random, rendered := render.NewSource(c.Templates()), rand.New(rand.NewPCG(3, 4)), 0
			for i := range 150 {
				in := someInput(random)
				in.Key = strconv.Itoa(i)
				want := e.Whole(c, render.Copy(in.Values), in.Cluster)
				got := e.Template(source, page, in)
				if got.Err != nil || want.Err != nil {
					if !reflect.DeepEqual(got.Err, want.Err) {
						t.Fatalf("%v: got the error %#v, want %#v", in, got.Err, want.Err)
					}
					continue
				}
				want.Text = want.Outputs[page].Text
				if rendered++; !got.Same(&want.Output) {
					t.Fatalf("%v: got %+v, want %+v", in, got, want.Output)
				}
			}
			if rendered < 10 {
				t.Errorf("only %d states render", rendered)
			}
		})
	}
}

func TestARecalledHelperKeepsItsMarksAndFollowsItsEdits(t *testing.T) {
	const partial = "templates/_helpers.tpl"
	helpers := func(word string) string {
		return `{{ define "outer" }}{{ include "inner" . | trim | lower }}{{ end }}` +
			`{{ define "inner" }}{{ if ` + render.RunsFunc + ` "m" }}{{ .Values.a }} ` + word + `{{ end }}{{ end }}`
	}
	c, _ := open(t, map[string]string{page: `{{ include "outer" . }}`, partial: helpers("old")})
	e, err := render.New(c, nil, func(string) {})
	if err != nil {
		t.Fatal(err)
	}
	defer e.Close()
	old := render.NewSource(c.Templates())
	edited := old.With(map[string]string{partial: helpers("new")})
	for i, step := range []struct {
		source *render.Source
		muted  []string
		want   string
	}{{old, nil, "1 old"}, {old, nil, "1 old"}, {old, []string{"m"}, ""}, {edited, nil, "1 new"}, {old, nil, "1 old"}} {
		in := render.Input{Values: map[string]any{"a": 1}, Key: strconv.Itoa(i), Muted: step.muted}
		if got := e.Template(step.source, page, in); got.Text != step.want || !got.Ran("m") {
			t.Errorf("render %d: got %+v, want %q and the mark", i, got, step.want)
		}
	}
}

func TestAMiswrittenTplKeepsItsName(t *testing.T) {
	_, run := open(t, map[string]string{page: "\n{{ tpl \"a\" }}"})
	const want = ":2: wrong number of args for tpl: want 2 got 1"
	if err := run("").Err; err == nil || !strings.HasSuffix(err.Error(), want) {
		t.Errorf("got %v", err)
	}
}

func TestErrorsAreThoseOfAPlainRender(t *testing.T) {
	const large = `{{ "" | upper | lower | upper | lower }}`
	for _, text := range []string{
		"{{ tpl .Values.x (dict\n \"a\" 1\n) }}", "{{ . | tpl .Values.x\n | quote }}",
		`{{ template "gap" .Capabilities.KubeVersion }}{{ .Values.a.b }}`,
	} {
		c, run := open(t, map[string]string{
			page: text, "values.yaml": "x: '{{ .Values.a.b }}'\n",
			"templates/_helpers.tpl": `{{ define "gap" }}` + large +
				`{{ if .Major }}{{ tpl "a" (dict) }}{{ .GitVersion }}{{ end }}{{ end }}`,
		})
		e, _ := render.New(c, nil, func(string) {})
		if got, want := run("").Err, e.Whole(c, nil, render.Cluster{}).Err; want == nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %v, want %v", text, got, want)
		}
	}
}

func TestAFileThatAValueIncludesIsNeverStale(t *testing.T) {
	const other = "templates/other.yaml"
	c, _ := open(t, map[string]string{page: `{{ tpl .Values.x . }}`, other: "old"})
	e, _ := render.New(c, nil, func(string) {})
	defer e.Close()
	old := render.NewSource(c.Templates())
	edited := old.With(map[string]string{other: "new"})
	in := render.Input{Values: map[string]any{"x": `{{ include (print $.Template.BasePath "/other.yaml") . }}`}}
	for _, source := range []*render.Source{old, edited, old} {
		source.Expect(page, other)
		if got := e.Template(source, page, in); got.Text != source.Text(other) {
			t.Errorf("got %q, %v; want %q", got.Text, got.Err, source.Text(other))
		}
	}
}
