package rewrite

import (
	"maps"
	"strings"
	"testing"

	"chartmod/internal/testtool"
)

// A hiddenChange is one that neither the chart's own values nor a single condition shows.
type hiddenChange struct {
	name, values string
	lines        string // of a ConfigMap's data
	more         map[string]string
	swap
	want string
}

const (
	mainFile   = "templates/main.yaml"
	dumpOfMore = "  {{- with .Values.more }}\n  {{- toYaml . | nindent 2 }}\n  {{- end }}"
)

func configMap(name string) string {
	return "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: " + name + "\ndata:\n  always: here\n"
}

var withADatabase = map[string]string{
	"Chart.yaml": "apiVersion: v2\nname: app\nversion: 1.0.0\n" +
		"dependencies: [{name: db, version: 1.0.0, condition: 'db.enabled,global.db'}]\n",
	"charts/db/Chart.yaml":  "apiVersion: v2\nname: db\nversion: 1.0.0\n",
	"charts/db/values.yaml": "metrics: false\nuser: nobody\n",
	"charts/db/templates/db.yaml": configMap("db") +
		"{{- if .Values.metrics }}\n  user: {{ .Values.user }}-{{ include \"app.who\" . }}\n{{- end }}\n",
	"templates/_helpers.tpl": `{{ define "app.who" }}{{ .Chart.Name }}{{ end }}`,
}

var hiddenChanges = []hiddenChange{
	{
		name: "precedence", values: "a: ''\nb: ''\n", lines: `v: {{ include "pick" . | quote }}`,
		more: map[string]string{
			"templates/_helpers.tpl": `{{ define "pick" }}{{ if .Values.a }}{{ .Values.a }}` +
				`{{ else if .Values.b }}{{ .Values.b }}{{ end }}{{ end }}`,
		},
		swap: swap{"templates/_helpers.tpl", `{{ else if`, `{{ end }}{{ if`}, want: `" and b="sample`,
	},
	{
		name: "two objects", values: "a: false\nb: false\n",
		more: map[string]string{
			"templates/two.yaml": "{{ if .Values.a }}\n" + configMap("a") + "{{ end }}\n---\n" +
				"{{ if .Values.b }}\n" + configMap("b") + "{{ end }}\n",
		},
		swap: swap{"templates/two.yaml", "---\n", ""}, want: "with a=true and b=true",
	},
	{
		name: "override", values: "more: {}\n",
		lines: "team: core\n" + dumpOfMore,
		swap:  swap{mainFile, "  team: core\n" + dumpOfMore, dumpOfMore + "\n  team: core"}, want: "the template writes too",
	},
	{
		name: "template in a map", values: "more: {}\n",
		lines: "#\n" + strings.Replace(dumpOfMore, "toYaml .", "tpl (toYaml .) $", 1),
		swap:  swap{mainFile, "tpl (toYaml .) $", "toYaml ."}, want: "a template in its text",
	},
	{
		name: "context of tpl", values: "host: a\n", lines: `v: {{ tpl .Values.host . | quote }}`,
		swap: swap{mainFile, "host .", `host (pick . "Release" "Values" "Template")`}, want: "a template in its text",
	},
	{
		name: "key of a map", values: "env: {}\n",
		lines: "{{- range $k, $v := .Values.env }}\n  {{ $k | replace \".\" \"_\" }}: x\n{{- end }}",
		swap:  swap{mainFile, ` | replace "." "_"`, ""}, want: "capitals and punctuation",
	},
	{
		name: "managed cluster", lines: `v: {{ semverCompare ">=1.21-0" .Capabilities.KubeVersion.Version | quote }}`,
		swap: swap{mainFile, "1.21-0", "1.21"}, want: "Kubernetes v1.21.0-gke.1",
	},
	{
		name: "version of an image", values: "tag: 3.0.0\n",
		lines: `{{ if semverCompare ">=2.4-0" .Values.tag }}v: x{{ end }}`,
		swap:  swap{mainFile, "2.4-0", "2.4"}, want: `tag="2.4.0-gke.1"`,
	},
	{
		name: "which item", values: "hosts: [a]\n", lines: `v: {{ first .Values.hosts }}`,
		swap: swap{mainFile, "first", "last"}, want: "hosts",
	},
	{
		name: "break", values: "ports: []\n",
		lines: "{{- range .Values.ports }}{{ if .off }}{{ continue }}{{ end }}\n  {{ .name }}: x\n{{- end }}",
		swap:  swap{mainFile, "continue", "break"}, want: "with ports=[",
	},
	{
		name: "third turn", values: "count: 1\n",
		lines: `v: "{{ range until (int .Values.count) }}{{ if . }},{{ end }}{{ end }}"`,
		swap:  swap{mainFile, "if .", "if eq . 1"}, want: "count=3",
	},
	{
		name: "merge in a loop", values: "base: {}\njobs: []\n",
		lines: "{{- range .Values.jobs }}\n  {{ .name }}: " +
			"{{ mergeOverwrite (deepCopy $.Values.base) .set | toJson | quote }}\n{{- end }}",
		swap: swap{mainFile, "(deepCopy $.Values.base)", "$.Values.base"}, want: "jobs=[",
	},
	{
		name: "merge for another template", values: "a: {}\nb: {}\n",
		lines: `v: {{ merge (dict) .Values.a .Values.b | toJson | quote }}`,
		more: map[string]string{
			"templates/later.yaml": configMap("later") + "  a: {{ toJson .Values.a | quote }}\n",
		},
		swap: swap{mainFile, "(dict) ", ""}, want: "ConfigMap later changes",
	},
	{
		name: "entry of a dict", values: "size: small\n",
		lines: `v: {{ get (dict "small" "1Mi" "large" "2Gi") .Values.size }}`,
		swap:  swap{mainFile, "2Gi", "2Mi"}, want: `size="large"`,
	},
	{
		name: "entry of a value", values: "size: small\nsizes: {small: 1Mi, xl: 2Gi}\n",
		lines: `v: {{ index .Values.sizes .Values.size }}`, swap: swap{"values.yaml", "2Gi", "2Mi"}, want: `size="xl"`,
	},
	{
		name: "helper by a computed name", values: "db: one\n", lines: `v: {{ include (printf "url.%s" .Values.db) . }}`,
		more: map[string]string{"templates/_url.tpl": `{{ define "url.one" }}a{{ end }}{{ define "url.two" }}old{{ end }}`},
		swap: swap{"templates/_url.tpl", "old", "new"}, want: `db="two"`,
	},
	{
		name: "file by a computed name", values: "mode: a\n", lines: `v: {{ .Files.Get (print "f/" .Values.mode) }}`,
		more: map[string]string{"f/a": "a", "f/b": "old"}, swap: swap{"f/b", "old", "new"}, want: `mode="b"`,
	},
	{
		name: "condition in a file", values: "tls: false\n", lines: `v: {{ tpl (.Files.Get "a.conf") . | quote }}`,
		more: map[string]string{"a.conf": "{{ if .Values.tls }}443{{ end }}"},
		swap: swap{"a.conf", "443", "8443"}, want: "with tls=true",
	},
	{
		name: "condition in a default", values: "debug: false\nconf: '{{ if .Values.debug }}debug{{ end }}'\n",
		lines: `v: {{ tpl .Values.conf . | quote }}`, swap: swap{"values.yaml", "}}debug", "}}trace"}, want: "debug=true",
	},
	{
		name: "upgrade in a default", values: "conf: '{{ if .Release.IsUpgrade }}old{{ end }}'\n",
		lines: `v: {{ tpl .Values.conf . | quote }}`, swap: swap{"values.yaml", "old", "new"}, want: "with an upgrade",
	},
	{
		name: "condition in a subchart", values: "db: {user: ann}\n", more: withADatabase,
		swap: swap{"values.yaml", "ann", "bob"}, want: "with db.metrics=true",
	},
	{
		name: "helper that a subchart calls", lines: `v: {{ include "app.who" . }}`, more: withADatabase,
		swap: swap{"templates/_helpers.tpl", "{{ .Chart.Name }}", "app"}, want: "with db.metrics=true",
	},
	{
		name: "order of blocks", values: "a: false\nb: false\n",
		lines: `v: "x{{ if .Values.a }}a{{ end }}{{ if .Values.b }}b{{ end }}"`,
		swap: swap{
			mainFile, "{{ if .Values.a }}a{{ end }}{{ if .Values.b }}b{{ end }}",
			"{{ if .Values.b }}b{{ end }}{{ if .Values.a }}a{{ end }}",
		},
		want: "with a=true and b=true",
	},
	{
		name: "false in a merge", values: "mine: {}\n",
		lines: `v: {{ mergeOverwrite (dict "tls" true) (deepCopy (.Values.mine | default dict)) | toJson | quote }}`,
		swap: swap{
			mainFile, `mergeOverwrite (dict "tls" true) (deepCopy (.Values.mine | default dict))`,
			`merge (deepCopy (.Values.mine | default dict)) (dict "tls" true)`,
		},
		want: "mine={tls: ...}",
	},
	{
		name: "quotes in an entry", values: "more: {}\n", lines: "#\n" + dumpOfMore,
		swap: swap{mainFile, "{{- toYaml . | nindent 2 }}", "{{- range $k, $v := . }}\n  {{ $k }}: '{{ $v }}'\n{{- end }}"},
		want: "quotes in its words",
	},
	{
		name: "the release's namespace", values: "watch: []\n",
		lines: `v: {{ append .Values.watch .Release.Namespace | uniq | toJson | quote }}`,
		swap:  swap{mainFile, ".Values.watch .Release.Namespace | uniq", "(uniq .Values.watch) .Release.Namespace"},
		want:  `watch=["release-namespace"`,
	},
	{
		name: "capitals", values: "db: other\n", lines: `{{ if eq (lower .Values.db) "mysql" }}v: x{{ end }}`,
		swap: swap{mainFile, "(lower .Values.db)", ".Values.db"}, want: `db="MYSQL"`,
	},
	{
		name: "files as a whole", values: "boards: false\n",
		lines: "{{- if .Values.boards }}{{ (.Files.Glob `f/*`).AsConfig | nindent 2 }}{{ end }}",
		more:  map[string]string{"f/a": "old"}, swap: swap{"f/a", "old", "new"}, want: "with boards=true",
	},
	{
		name: "maximum in the schema", values: "count: 1\n", lines: `v: {{ .Values.count | quote }}`,
		more: map[string]string{"values.schema.json": `{"properties": {"count": {"minimum": 0}}}`},
		swap: swap{"values.schema.json", `0}`, `0, "maximum": 10}`}, want: "count no longer renders with 50",
	},
	{
		name: "value of a subchart", lines: `v: {{ .Subcharts.db.Values.user }}`, more: withADatabase,
		swap: swap{mainFile, "{{ .Subcharts.db.Values.user }}", "nobody"}, want: "db.user renders otherwise",
	},
	{
		name: "form in a subchart", more: withADatabase,
		swap: swap{"charts/db/templates/db.yaml", ".Values.user", `.Values.user | default "x"`}, want: `db.user=""`,
	},
	{
		name: "upgrade in a subchart's helper", more: withASubchartsHelper(),
		swap: swap{"charts/db/templates/_db.tpl", "old", "new"}, want: "with an upgrade",
	},
	{
		name: "switch of a dependency", more: withADatabase,
		swap: swap{"Chart.yaml", ",global.db", ""}, want: "ConfigMap db is new (with global.db=false)",
	},
}

func withASubchartsHelper() map[string]string {
	files := maps.Clone(withADatabase)
	files["charts/db/templates/_db.tpl"] = `{{ define "db.word" }}a{{ if .Release.IsUpgrade }}old{{ end }}{{ end }}`
	files["charts/db/templates/db.yaml"] += `  word: {{ include "db.word" . }}`
	return files
}

func TestVerifyTakesRandomWordsInAnotherOrder(t *testing.T) {
	const a, b = "  a: {{ randAlpha 8 }}\n", "  b: {{ randAlpha 9 }}\n"
	h := hiddenChange{values: "more: false\n", lines: "{{ if .Values.more }}\n" + a + b + "{{ end }}", more: withADatabase}
	files := h.chart()
	files["charts/db/templates/db.yaml"] += "{{ if .Values.metrics }}\n" + a + b + "{{ end }}"
	for _, file := range []string{mainFile, "charts/db/templates/db.yaml"} {
		if got := verified(t, files, swap{file, a + b, b + a}); got != "" {
			t.Errorf("%s: got %q", file, got)
		}
	}
}

func TestVerifyTakesAMergeIntoANewKey(t *testing.T) {
	h := hiddenChange{values: "a: {}\n", lines: `v: {{ .Values.a | toJson | quote }}`}
	merge := swap{mainFile, ".Values.a |", "merge .Values.b .Values.a |"}
	if got := verified(t, h.chart(), merge, swap{"values.yaml", "", "b: {}\n"}); strings.Contains(got, "b={") {
		t.Errorf("got %q", got)
	}
}

func (h hiddenChange) chart() map[string]string {
	files := map[string]string{
		"Chart.yaml": "apiVersion: v2\nname: app\nversion: 1.0.0\n", "values.yaml": h.values,
		mainFile: configMap("main") + "  " + h.lines + "\n",
	}
	maps.Copy(files, h.more)
	return files
}

func TestVerifyFindsHiddenChanges(t *testing.T) {
	for _, h := range hiddenChanges {
		t.Run(h.name, func(t *testing.T) {
			got := verified(t, h.chart(), h.swap)
			if !strings.Contains(got, h.want) {
				t.Errorf("got %q, want %q in it", got, h.want)
			}
			if got := verified(t, h.chart(), swap{h.file, h.old, h.old}, swap{mainFile, "", "{{/* a comment */}}"}); got != "" {
				t.Errorf("a comment gives %q", got)
			}
		})
	}
}

// verified returns the messages of the findings for some swaps in a chart.
func verified(t *testing.T, files map[string]string, swaps ...swap) (messages string) {
	t.Helper()
	result, err := Verify(testtool.Tree(t, swapped(t, files, swaps)), testtool.Tree(t, files), Options{})
	if err != nil {
		t.Fatal(err)
	}
	for _, finding := range result.Findings {
		messages += finding.Message + "\n"
	}
	return messages
}
