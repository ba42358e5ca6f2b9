package usage

import (
	"strconv"
	"strings"
	"testing"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/chart"
)

func decode(t *testing.T, text string) map[string]any {
	t.Helper()
	values, err := chart.LoadValues("values.yaml", text)
	if err != nil {
		t.Fatal(err)
	}
	return values
}

// unread returns the unread keys, or "blind".
func unread(t *testing.T, parts []chart.Part, text string) string {
	t.Helper()
	values := decode(t, text)
	used, err := Of(parts, values)
	if err != nil {
		t.Fatal(err)
	}
	if used.Blind() {
		return "blind"
	}
	var keys []string
	for _, key := range used.Unread(values) {
		keys = append(keys, strings.Join(key.Steps, "."))
	}
	return strings.Join(keys, " ")
}

func TestFollowsValues(t *testing.T) {
	const values = `{a: {x: 1, z: 2}, b: {x: 1, z: 2}}`
	for _, c := range []struct{ name, template, want string }{
		{"fields", `{{ .Values.a.x }}`, "a.z b"},
		{"a comment reads nothing", `{{/* .Values.b */}}{{ .Values.a }}`, "b"},
		{"a test reads no key", `{{ if .Values.a }}{{ .Values.a.x }}{{ end }}`, "a.z b"},
		{"with and else", `{{ with .Values.a }}{{ .x }}{{ else }}{{ .Values.b.z }}{{ end }}`, "a.z b.x"},
		{"a section used whole", `{{ toYaml .Values.a }}`, "b"},
		{"both sides of default", `{{ (.Values.a | default .Values.b).x }}`, "a.z b.z"},
		{"a variable assigned again", `{{ $s := .Values.a }}{{ if true }}{{ $s = .Values.b }}{{ end }}{{ $s.x }}`, "a.z b.z"},
		{
			"assigned later in a loop", `{{ $s := .Values.a }}{{ range list 1 2 }}{{ $s.x }}{{ $s = $.Values.b }}{{ end }}`,
			"a.z b.z",
		},
		{"every item of a list", `{{ range list .Values.a .Values.b }}{{ .z }}{{ end }}`, "a.x b.x"},
		{"index by known words", `{{ range $n := list "a" }}{{ index $.Values $n "x" }}{{ end }}`, "a.z b"},
		{"index by an unknown word", `{{ (index .Values .Release.Name).x }}`, "a.z b.z"},
		{
			"index by a word that is set later",
			`{{ $d := dict "k" "a" }}{{ $_ := set $d "k" "b" }}{{ (index .Values $d.k).x }}`, "a.z b.z",
		},
		{"dig and hasKey", `{{ dig "a" "x" 0 .Values.AsMap }}{{ hasKey .Values.b "z" }}`, "a.z b.x"},
		{
			"each caller of a helper",
			`{{ define "h" }}{{ .s.x }}{{ end }}{{ include "h" (dict "s" .Values.a) }}{{ template "h" (dict "s" .Values.b) }}`,
			"a.z b.z",
		},
		{
			"a list of arguments", `{{ define "h" }}{{ (index . 1).x }}{{ end }}{{ include "h" (list .Values.a .Values.b) }}`,
			"a.x a.z b.z",
		},
		{"a helper that nobody calls", `{{ define "h" }}{{ .Values.b }}{{ end }}{{ .Values.a }}`, "b"},
		{
			"a helper by a computed name",
			`{{ define "a.h" }}{{ .Values.a }}{{ end }}{{ define "b.i" }}{{ .Values.b }}{{ end }}` +
				`{{ include (printf "%s.h" .Chart.Name) . }}`,
			"b",
		},
		{"a helper that calls itself", `{{ define "h" }}{{ include "h" .x }}{{ end }}{{ include "h" .Values.a }}`, "a.z b"},
		{"a merged context", `{{ define "h" }}{{ .Values.a.x }}{{ end }}{{ include "h" (merge (dict "k" 1) .) }}`, "a.z b"},
		{"a section merged into the values", `{{ $_ := mergeOverwrite .Values .Values.b }}{{ .Values.a.x }}`, "a.z"},
		{"a template in a literal", `{{ tpl "{{ .Values.b.x }}" . }}`, "a b.z"},
		{"a section as the context of tpl", `{{ tpl "" .Values.a }}`, "b"},
		{
			"a path that is walked",
			`{{ $o := .Values }}{{ $v := "" }}{{ range splitList "." "b.z" }}{{ $v = index $o . }}{{ $o = $v }}` +
				`{{ end }}{{ $v }}`,
			"a b.x",
		},
		{
			"sections that are walked",
			`{{ $o := .Values }}{{ range split "." "b" }}{{ $o = index $o . }}{{ end }}{{ if $o.x }}{{ end }}`, "a",
		},
		{"all values", `{{ toJson .Values | sha256sum }}`, "blind"},
		{"the whole context", `{{ toYaml $ }}`, "blind"},
	} {
		t.Run(c.name, func(t *testing.T) {
			parts := []chart.Part{{Templates: map[string]string{"templates/t.yaml": c.template}}}
			if got := unread(t, parts, values); got != c.want {
				t.Errorf("unread: %q, want %q", got, c.want)
			}
		})
	}
}

func TestItemsAndTemplatesInStrings(t *testing.T) {
	part := chart.Part{
		Templates: map[string]string{"templates/t.yaml": `{{ range .Values.hosts }}{{ tpl .name $ }}{{ end }}`},
		Files:     map[string]string{"files/app.conf": `{{ .Values.inFile }}`},
		Defaults:  map[string]any{"text": `{{ .Values.inDefault }} {{ $labels.job }}`},
	}
	got := unread(t, []chart.Part{part},
		`{hosts: [{name: "{{ .Values.mine }}"}, {host: b}], mine: 1, inFile: 1, inDefault: 1, other: 1}`)
	if want := "hosts.1.host other"; got != want {
		t.Errorf("unread: %q, want %q", got, want)
	}
}

func TestSubcharts(t *testing.T) {
	parts := func(template string) []chart.Part {
		return []chart.Part{
			{Templates: map[string]string{"templates/t.yaml": template}, HelmReads: []change.Path{{"db", "enabled"}}},
			{Section: change.Path{"db"}, Templates: map[string]string{
				"templates/t.yaml": `{{ .Values.size }}`, "templates/_h.tpl": `{{ define "db.port" }}{{ .Values.port }}{{ end }}`,
			}},
			{Section: change.Path{"absent"}, Unknown: true},
		}
	}
	const values = `{global: {x: 1}, absent: {x: 1}, db: {enabled: true, size: 1, port: 1, global: {x: 1}}, size: 1}`
	for template, want := range map[string]string{
		``:                                      "db.port size",
		`{{ include "db.port" .Subcharts.db }}`: "size",
		`{{ include "absent.name" . }}`:         "blind",
	} {
		if got := unread(t, parts(template), values); got != want {
			t.Errorf("with %q, unread: %q, want %q", template, got, want)
		}
	}
}

func TestNearest(t *testing.T) {
	var read []change.Path
	paths := "webhook webhook.enable webhook.port metrics.enable ingress service serviceMonitor.interval " +
		"server.tolerations hosts.*.name"
	for path := range strings.FieldsSeq(paths) {
		read = append(read, change.ParsePath(path))
	}
	for path, want := range map[string]string{
		"enableWebhook": "webhook.enable", "webhook.enabled": "webhook.enable", "ingres": "ingress",
		"tolerations":  "server.tolerations",
		"hosts.*.naem": "hosts.*.name", "serviceMonitor.jobLabel": "", "webhook.colour": "",
	} {
		if got := Nearest(change.ParsePath(path), read, nil).String(); got != want {
			t.Errorf("nearest to %s: %q, want %q", path, got, want)
		}
	}
}

// Each template takes the checksum of a file whose name is computed, and so may lead to each other template.
func TestManyComputedIncludesStayInSight(t *testing.T) {
	templates := map[string]string{
		"templates/_helpers.tpl": `{{ define "sum" }}{{ include (print $.Template.BasePath .path) $ | sha256sum }}{{ end }}`,
	}
	for i := range 40 {
		name := strconv.Itoa(i)
		templates["templates/"+name] = `{{ .Values.a }}{{ include "sum" (merge (dict "path" "/` + name + `") $) }}`
	}
	if got := unread(t, []chart.Part{{Templates: templates}}, "{a: 1, b: 2}"); got != "b" {
		t.Errorf("got %q, want b", got)
	}
}
