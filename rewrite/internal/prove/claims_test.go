package prove_test

import (
	"strings"
	"testing"

	"chartmod/rewrite/change"
)

const (
	disruptionBudget = "apiVersion: policy/v1beta1\nkind: PodDisruptionBudget\nmetadata:\n  name: app\n" +
		"spec:\n  minAvailable: 1\n  selector:\n    matchLabels: {app: app}\n"
	nameHelpers = `{{- define "app.name" }}{{ .Values.name | default .Chart.Name }}{{ end }}
{{- define "app.title" }}{{ default .Chart.Name .Values.name }}{{ end }}`
)

var envValue = change.Region{Path: change.Path{"value"}, Beside: true}

// No line of the prover knows any of these kinds of edit.
var rightEdits = []struct {
	name   string
	effect change.Effect
	scenario
}{
	{"add quote", change.Values, scenario{
		files: files{
			page:   pod + "      env:\n        - name: VERBOSE\n          value: {{ .Values.verbose }}\n",
			values: "verbose: auto\n",
		},
		mend: mend{
			old: "{{ .Values.verbose }}", at: "value:",
			// A string may bring its own quotes, and keeps its way.
			new: `{{ if kindIs "bool" .Values.verbose }}{{ quote .Values.verbose }}{{ else }}{{ .Values.verbose }}{{ end }}`,
			claims: []change.Claim{{
				Given: given("verbose", change.Switch), Drops: []change.Region{envValue},
				Want: change.Want{Region: envValue, Value: change.Path{"verbose"}, As: change.Word},
			}},
		},
	}},
	{"correct a field's name", change.Defaults, scenario{
		files: files{page: pod + "  restartPolicie: Never\n"},
		mend:  correctField("restartPolicie: Never", "restartPolicy: Never"),
	}},
	{"turn a dot into $", change.None, scenario{
		files: files{
			page:   configMap + "  {{- range .Values.hosts }}\n  {{ . }}: {{ .Release.Name }}\n  {{- end }}\n",
			values: "hosts: []\n",
		},
		mend: mend{old: ".Release", new: "$.Release", at: "{{ .Release", claims: stopsFailing},
	}},
	{"drop a trim marker", change.None, scenario{
		files: files{
			page:   configMap + "  {{- if .Values.debug -}}\n  level: high\n  {{- end }}\n",
			values: "debug: false\n",
		},
		mend: mend{old: " -}}", new: " }}", at: "size:", claims: []change.Claim{{
			Given: given("debug", change.Set), Want: change.Want{Region: region("data.level"), Literal: "high"},
		}}},
	}},
	{"move a hand-written line", change.Defaults, scenario{
		files: files{page: pod + "      hostname: app\n"},
		mend: mend{old: "      hostname", new: "  hostname", at: "hostname:", claims: []change.Claim{{
			Want: change.Want{Region: region("spec.hostname"), Gone: change.UnknownField},
			Moves: []change.Shift{{
				From: change.Region{Path: change.Path{"hostname"}, Beside: true}, To: region("spec.hostname"),
			}},
		}}},
	}},
	{"add ---", change.Defaults, scenario{
		files: files{page: configMap + other + "  size: large\n"},
		mend: mend{old: "small\n", new: "small\n---\n", at: "name: other", claims: []change.Claim{{
			Want: change.Want{Gone: change.DuplicateKey}, Drops: []change.Region{{}},
		}}},
	}},
	{"drop a duplicate key", change.Defaults, scenario{
		files: files{page: configMap + "  shape: round\n  size: large\n"},
		mend: mend{old: "  size: small\n", at: "size: large", claims: []change.Claim{{
			Want: change.Want{Region: region("data.size"), Gone: change.DuplicateKey},
		}}},
	}},
	{"read another value", change.Values, scenario{
		files: files{page: configMap + "  level: {{ .Values.logLevl | quote }}\n", values: "logLevel: \"\"\n"},
		mend: mend{
			old: ".Values.logLevl", at: "level:",
			new: `ternary .Values.logLevl (.Values.logLevel | default nil) (hasKey .Values "logLevl")`,
			claims: []change.Claim{{
				Given: append(given("logLevel", change.Set), given("logLevl", change.Absent)...), Drops: regions("data.level"),
				Want: change.Want{Value: change.Path{"logLevel"}, Like: change.Path{"logLevl"}},
			}},
		},
	}},
	{"change an apiVersion", change.Defaults, scenario{
		files: files{page: disruptionBudget},
		mend: mend{old: "policy/v1beta1", new: "policy/v1", at: "apiVersion:", claims: []change.Claim{{
			Want: change.Want{Region: region("apiVersion"), Literal: "policy/v1"}, Drops: regions("apiVersion"),
		}}},
	}},
	{"add a namespace", change.Defaults, scenario{
		files: files{page: configMap},
		mend: mend{
			old: "  name: app\n", new: "  name: app\n  namespace: {{ .Release.Namespace }}\n", at: "name: app",
			claims: []change.Claim{{Want: change.Want{Region: region("metadata.namespace")}, Steady: true}},
		},
	}},
	{"replace an include by an equal one", change.None, scenario{
		files: files{
			page: configMap + "  owner: {{ include \"app.title\" . }}\n", helpers: nameHelpers, values: "name: \"\"\n",
		},
		mend: mend{old: `"app.title"`, new: `"app.name"`, claims: []change.Claim{{}}},
	}},
}

func TestEditsOfNewKindsAreProvedFromTheirClaims(t *testing.T) {
	for _, right := range rightEdits {
		t.Run(right.name, func(t *testing.T) {
			right.options = mayChangeDefaults
			o := right.run(t, "")
			if want := strings.Replace(right.files[page], right.mend.old, right.mend.new, 1); o.written[page] != want {
				t.Fatalf("got the reason %q and the files %q; want\n%s", o.Reason, o.written, want)
			}
			if !o.Fixed || o.Effect != right.effect {
				t.Errorf("got fixed %t with the effect %s, want it fixed with %s", o.Fixed, o.Effect, right.effect)
			}
		})
	}
}
