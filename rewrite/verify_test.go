package rewrite

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"chartmod/internal/testtool"
	"chartmod/rewrite/change"
)

func verifiedChart() map[string]string {
	return map[string]string{
		"Chart.yaml":  "apiVersion: v2\nname: app\nversion: 1.0.0\n",
		"values.yaml": "tag: v1\nenableHook: false\nreplicas: 1\nrules: \"\"\nmode: plain\nlabels: {}\n",
		"templates/web.yaml": `apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: {{ .Release.Namespace }}
  labels:
    chart: app-{{ .Chart.Version }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels: {app: web}
  template:
    spec:
      containers:
        - name: web
          image: web:{{ .Values.tag }}
          args:
            - --serve
            {{- if .Values.enableHook }}
            - --hook
            {{- end }}
`,
		"templates/config.yaml": `apiVersion: v1
kind: ConfigMap
metadata:
  name: config
  {{- with .Values.labels }}
  labels:
    {{- toYaml . | nindent 4 }}
  {{- end }}
data:
  rules: "{{ .Values.rules }}"
  {{- if eq .Values.mode "tls" }}
  port: "443"
  {{- end }}
`,
		"templates/secret.yaml": "apiVersion: v1\nkind: Secret\nmetadata:\n  name: key\nstringData:\n" +
			"  key: {{ randAlpha 9 }}\n  user: admin\n",
		"templates/job.yaml": "apiVersion: batch/v1\nkind: Job\nmetadata:\n  name: init\nspec:\n  template:\n    spec:\n" +
			"      restartPolicy: Never\n",
	}
}

// A swap replaces a text in a file, or adds to a file where old is "".
type swap struct{ file, old, now string }

func swapped(t *testing.T, files map[string]string, swaps []swap) map[string]string {
	t.Helper()
	files = maps.Clone(files)
	for _, s := range swaps {
		switch {
		case s.old == "":
			files[s.file] += s.now
		case !strings.Contains(files[s.file], s.old):
			t.Fatalf("%s does not have %q", s.file, s.old)
		default:
			files[s.file] = strings.ReplaceAll(files[s.file], s.old, s.now)
		}
	}
	return files
}

// verdictLines returns a line for each finding and warning.
func verdictLines(result change.Result) []string {
	var lines []string
	for _, f := range result.Findings {
		lines = append(lines, fmt.Sprintf("%s %s:%d %s %s %v", f.Pattern, f.File, f.Line, f.Message, f.After, f.Differences))
	}
	for _, w := range result.Warnings {
		lines = append(lines, fmt.Sprintf("%s %s", w.Kind, w.Message))
	}
	return lines
}

func TestVerify(t *testing.T) {
	const web, config, job = "templates/web.yaml", "templates/config.yaml", "templates/job.yaml"
	bump := swap{"Chart.yaml", "1.0.0", "1.1.0"}
	dependency := swap{
		"Chart.yaml", "", "dependencies:\n  - {name: db, version: 2.0.0, repository: 'https://charts.example.com'}\n",
	}
	vendored := []swap{
		{"charts/db/Chart.yaml", "", "apiVersion: v2\nname: db\nversion: 2.0.0\n"},
		{
			"charts/db/templates/db.yaml", "",
			"kind: Service\nmetadata:\n  name: db\n  labels: {version: {{ .Chart.Version }}}\n",
		},
	}
	for _, c := range []struct {
		name       string
		both, then []swap
		user       map[string]any
		want       []string // for each line, its pieces, divided by |
	}{
		{name: "nothing"},
		{name: "only the way it is written", then: []swap{
			{config, "{{- toYaml . | nindent 4 }}", "{{ toYaml . | indent 4 | trim }}"},
			{web, "  namespace: {{ .Release.Namespace }}\n", "  annotations: {}\n"}, {job, "", "      tolerations:\n"},
		}},
		{
			name: "an object in another file",
			then: []swap{
				{job, verifiedChart()[job], verifiedChart()[config]}, {config, verifiedChart()[config], verifiedChart()[job]},
			},
		},
		{
			name: "a new value",
			then: []swap{{job, "", "      {{- with .Values.nodeName }}\n      nodeName: {{ . }}\n      {{- end }}\n"}},
		},
		{name: "one more random number", then: []swap{{web, "", "{{ $_ := randAlpha 3 }}"}}},
		{
			name: "the version", then: []swap{bump},
			want: []string{"version-only|1.0.0 becoming 1.1.0|metadata.labels.chart|Deployment web"},
		},
		{
			name: "the version in a selector", both: []swap{{web, "{app: web}", "{app: v{{ .Chart.Version }}}"}},
			then: []swap{bump},
			want: []string{"version-only", "immutable|spec.selector.matchLabels.app"},
		},
		{name: "the version and more", then: []swap{bump, {"values.yaml", "replicas: 1", "replicas: 2"}}, want: []string{
			"manifest-changed templates/web.yaml:9|[{ Deployment web spec.replicas 1 2}]", "version-only",
		}},
		{
			name: "an image", then: []swap{{"values.yaml", "v1", "v2"}},
			want: []string{`pod-restart|spec.template.spec.containers[web].image "web:v1" "web:v2"`},
		},
		{
			name: "a selector", then: []swap{{web, "{app: web}", "{app: www}"}},
			want: []string{"immutable-field|Deployment web|spec.selector.matchLabels.app"},
		},
		{name: "a Job", then: []swap{{job, "Never", "OnFailure"}}, want: []string{"immutable-field|Job init"}},
		{
			name: "a hook", both: []swap{{job, "name: init\n", "name: init\n  annotations: {helm.sh/hook: post-upgrade}\n"}},
			then: []swap{{job, "Never", "OnFailure"}}, want: []string{"manifest-changed|Job init changes"},
		},
		{
			name: "a claim template",
			both: []swap{
				{web, "Deployment", "StatefulSet"}, {web, "", "  volumeClaimTemplates:\n    - metadata: {name: data}\n"},
			},
			then: []swap{{web, "name: data", "name: disk"}, {web, "", "  podManagementPolicy: OrderedReady\n"}},
			want: []string{"immutable-field|spec.volumeClaimTemplates[0].metadata.name", "manifest-changed|podManagementPolicy"},
		},
		{
			name: "a new name", then: []swap{{job, "init", "setup"}, {job, "Never", "OnFailure"}},
			want: []string{"manifest-changed|Job init is replaced by Job setup"},
		},
		{
			name: "a fixed namespace", then: []swap{{web, "{{ .Release.Namespace }}", "default"}},
			want: []string{"pod-restart|metadata.namespace"},
		},
		{
			name: "an object less", then: []swap{{job, verifiedChart()[job], ""}},
			want: []string{"manifest-changed|Job init is gone"},
		},
		{
			name: "a secret", then: []swap{{"templates/secret.yaml", "admin", "root"}},
			want: []string{`manifest-changed|stringData.user "(hidden)" "(hidden)"`},
		},
		{
			name: "a renamed value",
			then: []swap{{web, "enableHook", "hook.enable"}, {"values.yaml", "enableHook: false", "hook: {enable: false}"}},
			want: []string{
				"value-dropped|enableHook is no longer read; its new name is likely hook.enable",
				"reuse-values|nil pointer",
			},
		},
		{
			name: "a value with an unlike name", then: []swap{{web, ".tag", ".release"}, {"values.yaml", "tag:", "release:"}},
			want: []string{"value-dropped|likely release", "reuse-values"},
		},
		{
			name: "a value that is read and does nothing", then: []swap{{web, "- --hook", "# hook"}},
			want: []string{"pod-restart|with enableHook=true|--hook"},
		},
		{
			name: "a branch that no set reaches", then: []swap{{config, "443", "8443"}},
			want: []string{`manifest-changed templates/config.yaml:12|with mode="tls"|data.port`},
		},
		{
			name: "a pre-escaped string", then: []swap{{config, `"{{ .Values.rules }}"`, "{{ .Values.rules | quote }}"}},
			want: []string{
				"form-changed templates/config.yaml:10|rules renders otherwise with|a pre-escaped string",
			},
		},
		{
			name: "a form that fails", then: []swap{{config, ".Values.rules", ".Values.rules | trim"}},
			want: []string{"form-changed|rules no longer renders with no value"},
		},
		{
			name: "a value that wakes", both: []swap{{"values.yaml", "", "nodeName: ''\n"}},
			then: []swap{{job, "", "{{ with .Values.nodeName }}      nodeName: {{ . }}{{ end }}"}},
			want: []string{"newly-read|nodeName"},
		},
		{
			name: "a value that is refused",
			then: []swap{{config, `{{ .Values.rules }}`, `{{ if .Values.rules }}{{ fail "renamed" }}{{ end }}`}},
			want: []string{
				"form-changed|rules no longer renders with a string;|refuses it: renamed",
			},
		},
		{
			name: "a required value", then: []swap{{job, "", `{{ $_ := required "set a token" .Values.token }}`}},
			want: []string{"render-fails|defaults|set a token"},
		},
		{
			name: "a schema", user: map[string]any{"tag": 7.0},
			then: []swap{{"values.schema.json", "", `{"properties": {"tag": {"type": "string"}}}`}},
			want: []string{
				"render-fails|mine.yaml|values.schema.json refuses it",
			},
		},
		{
			name: "the user's strings", user: map[string]any{"mode": "hunter2"},
			then: []swap{{config, "", `{{ if ne .Values.mode "plain" }}  mode: {{ quote .Values.mode }}{{ end }}`}},
			want: []string{
				`manifest-changed|with mine.yaml|"<mode>"`,
			},
		},
		{
			name: "a dependency that only the working tree has", both: []swap{dependency},
			then: append(vendored, swap{job, "", "# init\n"}),
		},
		{
			name: "a pin that cannot be compared", both: []swap{dependency}, then: []swap{{"Chart.yaml", "2.0.0", "3.0.0"}},
			want: []string{"not-compared|db is now pinned to 3.0.0"},
		},
		{
			name: "a subchart's version", both: append(vendored, dependency),
			then: []swap{{"Chart.yaml", "2.0.0", "2.1.0"}, {"charts/db/Chart.yaml", "2.0.0", "2.1.0"}},
			want: []string{"version-only|Service db"},
		},
		{
			name: "a base that does not render", both: []swap{{job, "", "{{ div 1 0 }}"}},
			then: []swap{{"values.yaml", "v1", "v2"}}, want: []string{"pod-restart", "not-compared|the base does not render"},
		},
		{name: "a broken template", then: []swap{{job, "", "{{ if }}"}}, want: []string{"bad-chart templates/job.yaml:9"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			old := swapped(t, verifiedChart(), c.both)
			var options Options
			if c.user != nil {
				options.Values = []ValueSet{{Name: "mine.yaml", Values: c.user}}
			}
			result, err := Verify(testtool.Tree(t, swapped(t, old, c.then)), testtool.Tree(t, old), options)
			if err != nil {
				t.Fatal(err)
			}
			got := verdictLines(result)
			if len(got) != len(c.want) {
				t.Fatalf("want %q, got:\n%s", c.want, strings.Join(got, "\n"))
			}
			for i, want := range c.want {
				for piece := range strings.SplitSeq(want, "|") {
					if !strings.Contains(got[i], piece) {
						t.Errorf("%q is not in: %s", piece, got[i])
					}
				}
			}
		})
	}
}

func TestVerifyBrokenBase(t *testing.T) {
	old := swapped(t, verifiedChart(), []swap{{"values.yaml", "", "a: [\n"}})
	result, err := Verify(testtool.Tree(t, verifiedChart()), testtool.Tree(t, old), Options{})
	got := verdictLines(result)
	if err != nil || len(got) != 1 || !strings.Contains(got[0], "not-compared The base is broken") {
		t.Errorf("got %q, %v", got, err)
	}
}
