package prove_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"strings"
	"testing"

	"chartmod/rewrite/change"
)

// A wrongEdit is kept from the chart by one check alone.
type wrongEdit struct {
	check, name string
	scenario
	reason string // a part of the refusal
	// Some checks put an edit right instead of refusing it. Without them, harm is written to the file harmed.
	harmed, harm string
}

const (
	// No values that the solver makes up pass this condition.
	secretLines = "  {{- if eq (toString .Values.token | sha256sum | trunc 6) \"c0ffee\" }}\n  admin: root\n  {{- end }}\n"
	nilPointer  = configMap + "  {{- if .Values.debug }}\n  level: {{ .Values.log.level }}\n  {{- end }}\n"

	role = "apiVersion: rbac.authorization.k8s.io/v1\nkind: Role\nmetadata:\n  name: app\n" +
		"rules:\n  - apiGroups: [\"\"]\n    resources: [pods]\n    verbs: [get]\n"
	policy = "apiVersion: networking.k8s.io/v1\nkind: NetworkPolicy\nmetadata:\n  name: app\n" +
		"spec:\n  podSelector: {}\n  ingress:\n    - from:\n        - podSelector: {matchLabels: {app: web}}\n"
	other      = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: other\ndata:\n"
	textLabels = "  {{- with .Values.labels }}\n  labels:\n" +
		"    {{- ternary . (toYaml .) (kindIs \"string\" .) | nindent 4 }}\n  {{- end }}\n"
	windows    = "  nodeSelector: {kubernetes.io/os: windows}\n"
	dependency = "dependencies:\n  - {name: app, version: 0.1.0, repository: \"file://../app\"}\n"
	sizeSchema = "{\n  \"properties\": {\n    \"size\": {\n      \"type\": \"integer\"\n    }\n  }\n}\n"
)

var (
	stopsFailing = []change.Claim{{Want: change.Want{Gone: change.Fails}}}
	nilSafe      = mend{old: ".Values.log.level", new: "(.Values.log).level", at: "level:", claims: stopsFailing}
	// This edit changes nothing, and claims what nilSafe does.
	idle     = mend{old: "small", new: `"small"`, at: "level:", claims: stopsFailing}
	selector = change.Region{Path: change.Path{"nodeSelector"}, Beside: true}
)

var wrongEdits = []wrongEdit{
	{check: "mended", name: "the template fails as before", reason: "does not render", scenario: scenario{
		files: files{page: nilPointer, values: "debug: false\n"}, mend: idle,
	}},
	// The proposal is gone with the fault, so that no reason is reported.
	{check: "needed", name: "another edit has mended the failure", scenario: scenario{
		files: files{page: nilPointer, values: "debug: false\n"}, beside: &nilSafe, mend: idle,
	}},
	{check: "everywhere", name: "a switch keeps the value out", reason: "does not reach", scenario: scenario{
		files: files{page: configMap, values: "labels: {}\nminimal: false\n"},
		mend:  addLabels("labels", "  {{- if not .Values.minimal }}\n"+labelLines+"  {{- end }}\n"),
	}},
	{check: "ran", name: "a new line never runs", reason: "no values were found", scenario: scenario{
		files: files{page: configMap}, mend: mend{old: "small\n", new: "small\n" + secretLines},
	}},
	{check: "ran", name: "nothing calls the helper", reason: "no template is seen to call", scenario: scenario{
		files: files{page: configMap, helpers: `{{ define "app.port" }}80{{ end }}`},
		mend:  mend{file: helpers, old: "80", new: "81"},
	}},
	{check: "deleted", name: "a deleted line never ran", reason: "no values were found", scenario: scenario{
		files: files{page: configMap + secretLines + "  shape: round\n"}, mend: mend{old: secretLines},
	}},
	{check: "renders", name: "a null section fails", reason: "nil pointer", scenario: scenario{
		files: files{page: configMap + "  host: {{ (.Values.db).host }}\n", values: "db:\n  host: db\n"},
		mend:  mend{old: "(.Values.db)", new: ".Values.db"},
	}},
	{check: "refusals", name: "a call of fail is gone", reason: "the chart's own checks", scenario: scenario{
		files: files{page: configMap + when("{{- fail \"debug is gone\" }}\n"), values: "debug: false\n"},
		mend:  mend{old: `fail "debug is gone"`, new: `print ""`},
	}},
	{check: "lookups", name: "another secret is asked for", reason: "calls of lookup", scenario: scenario{
		files: files{
			page:   configMap + when("  found: {{ lookup \"v1\" \"Secret\" \"default\" \"old\" | empty | quote }}\n"),
			values: "debug: false\n",
		},
		mend: mend{old: `"old"`, new: `"new"`},
	}},
	{check: "same", name: "a field changes without a claim", reason: "data.level", scenario: scenario{
		files: files{page: configMap + when("  level: high\n"), values: "debug: false\n"},
		mend:  mend{old: "high", new: "low"},
	}},
	{check: "gains", name: "a second field comes along", reason: "metadata.namespace changes too", scenario: scenario{
		files: files{page: configMap},
		mend:  addLabels("labels", strings.Replace(labelLines, "  labels:", "  namespace: other\n  labels:", 1)),
	}},
	{check: "losses", name: "a field goes for the new one", reason: "metadata.namespace changes too", scenario: scenario{
		files: files{page: metadata + "  namespace: own\n"},
		mend: mend{
			old: "  namespace: own\n", at: "name: app", claims: addLabels("labels", "").claims,
			new: strings.Replace(labelLines, "  {{- end", "  {{- else }}\n  namespace: own\n  {{- end", 1),
		},
	}},
	{check: "moved", name: "a corrected field gets another value", reason: "on the way", scenario: scenario{
		files: files{page: pod + "  restartPolicie: Never\n"}, options: mayChangeDefaults,
		mend: correctField("restartPolicie: Never", "restartPolicy: Always"),
	}},
	{check: "twice", name: "a key is written again", reason: "is there twice", scenario: scenario{
		files: files{page: configMap},
		mend:  addLabels("labels", strings.Replace(labelLines, "  labels:", "  name: app\n  labels:", 1)),
	}},
	{check: "problems", name: "a new field has the wrong type", reason: "lands, but", scenario: scenario{
		files: files{page: pod}, options: mayChangeDefaults,
		mend: mend{
			old: "spec:\n", new: "spec:\n  hostNetwork: \"no\"\n", at: "containers:",
			claims: []change.Claim{{Want: change.Want{Region: region("spec.hostNetwork")}}},
		},
	}},
	{check: "mounts", name: "a mounted volume gets another name", reason: "without its volume", scenario: scenario{
		files: files{page: pod + "      volumeMounts: [{name: data, mountPath: /data}]\n" +
			"  volumes:\n    - {name: data, emptyDir: {}}\n"},
		options: mayChangeDefaults,
		mend: mend{
			old: "data, emptyDir", new: "cache, emptyDir", claims: []change.Claim{{Drops: regions("spec.volumes")}},
		},
	}},
	{check: "checksums", name: "a hash sees new quotes", reason: "data.checksum", scenario: scenario{
		files: files{
			page: configMap, values: "debug: false\n",
			"templates/other.yaml": other +
				when("  checksum: {{ include (print $.Template.BasePath \"/page.yaml\") . | sha256sum }}\n"),
		},
		mend: mend{old: "small", new: `"small"`},
	}},
	{check: "notes", name: "the notes say something else", reason: "NOTES.txt says", scenario: scenario{
		files: files{page: configMap, "templates/NOTES.txt": when("Open port 80.\n"), values: "debug: false\n"},
		mend:  mend{file: "templates/NOTES.txt", old: "80", new: "81"},
	}},
	{check: "access", name: "a role gains a verb", reason: "might then allow more", scenario: scenario{
		files: files{page: role}, options: mayChangeDefaults,
		mend: mend{old: "[get]", new: "[get, delete]", claims: []change.Claim{{May: regions("rules")}}},
	}},
	{check: "access", name: "a rule loses its peers", reason: "might then allow more", scenario: scenario{
		files: files{page: policy}, options: mayChangeDefaults,
		mend: mend{
			old: "from:\n        - podSelector: {matchLabels: {app: web}}", new: "from: []",
			claims: []change.Claim{{Drops: regions("spec.ingress")}},
		},
	}},
	{check: "access", name: "a security context loses a setting", reason: "might then allow more", scenario: scenario{
		files: files{page: pod + "  securityContext:\n    runAsNonRoot: true\n    fsGroup: 1\n"}, options: mayChangeDefaults,
		mend: mend{old: "    runAsNonRoot: true\n", claims: []change.Claim{{Drops: regions("spec.securityContext")}}},
	}},
	{check: "placement", name: "a key in use replaces the OS", reason: "needs in order to run", scenario: scenario{
		files: files{page: pod + windows, values: "nodeSelector: {}\n"},
		mend: mend{
			old: windows, at: "containers:",
			new: "  {{- with .Values.nodeSelector }}\n  nodeSelector: {{ toJson . }}\n  {{- else }}\n" +
				windows + "  {{- end }}\n",
			claims: []change.Claim{{
				Given: given("nodeSelector", change.FieldValue), Drops: []change.Region{selector},
				Want: change.Want{Region: selector, Value: change.Path{"nodeSelector"}},
			}},
		},
	}},
	{check: "tie", name: "two fields may be meant", reason: "two edits are proved", scenario: scenario{
		files: files{page: pod + "  hostPIC: false\n"}, options: mayChangeDefaults,
		mend: correctField("hostPIC: false", "hostPID: false"), rival: new(correctField("hostPIC: false", "hostIPC: false")),
	}},
	{check: "whole", name: "a template string calls the helper too", reason: "the whole chart", scenario: scenario{
		files: files{
			page:                   metadata + "data:\n  size: {{ include \"app.size\" \"small\" }}\n",
			helpers:                `{{ define "app.size" }}{{ . }}{{ end }}`,
			"templates/other.yaml": other + "  size: {{ tpl .Values.size . }}\n",
			values:                 "size: '{{ include \"app.size\" \"large\" }}'\n",
		},
		mend: mend{file: helpers, old: "{{ . }}", new: "small"},
	}},
	{check: "whole", name: "a value is set for the next template", reason: "the whole chart", scenario: scenario{
		files: files{
			page: configMap, "templates/other.yaml": other + "  size: {{ .Values.size }}\n", values: "size: large\n",
		},
		mend: mend{old: "small\n", new: "small\n{{- $_ := tpl `{{ set .Values \"size\" \"small\" }}` . }}\n"},
	}},
	{check: "elsewhere", name: "a merge changes a map for the next template", reason: "data.a", scenario: scenario{
		files: files{
			page: configMap + "  both: {{ merge (dict) .Values.a .Values.b | toJson | quote }}\n", values: "a: {}\nb: {}\n",
			"templates/other.yaml": other + "  a: {{ toJson .Values.a | quote }}\n",
		},
		mend: mend{old: "(dict) ", new: ""},
	}},
	{check: "elsewhere", name: "a default calls the helper", reason: "debug=true", scenario: scenario{
		files: files{
			page:    configMap + "  a: {{ include \"h\" . }}\n  b: {{ tpl .Values.b . | quote }}\n",
			helpers: `{{ define "h" }}{{ .word | default "a" }}{{ end }}`,
			values:  "debug: false\nb: '{{ if .Values.debug }}{{ include \"h\" (dict \"word\" \"b\") }}{{ end }}'\n",
		},
		mend: mend{file: helpers, old: `.word | default "a"`, new: `"a"`},
	}},
	{check: "defaults", name: "a template string dumps it", harmed: values, harm: "  labels: {}", scenario: scenario{
		files: files{
			page: configMap, "templates/other.yaml": other + when("  web: {{ tpl .Values.banner . | quote }}\n"),
			values: "debug: false\nbanner: '{{ toJson .Values.web }}'\nweb:\n  port: 80\n",
		},
		mend: addLabels("web.labels", strings.Replace(labelLines, ".Values.", "(.Values.web).", 1)).declaring(change.Object),
	}},
	{check: "schema", name: "the new entry refuses the mended form", reason: "would refuse the value", scenario: scenario{
		files: files{page: configMap, values: "size: 1\n", schema: sizeSchema},
		mend:  addLabels("labels", labelLines).declaring(change.String),
	}},
	{check: "schema", name: "text worked, and is no map", harmed: schema, harm: `"type": "object"`, scenario: scenario{
		files: files{
			page: configMap, values: "size: 1\n", schema: sizeSchema,
			"templates/other.yaml": strings.TrimSuffix(other, "data:\n") + textLabels,
		},
		mend: addLabels("labels", "  {{- if kindIs \"map\" .Values.labels }}\n"+labelLines+"  {{- end }}\n").
			declaring(change.Object),
	}},
	{check: "parents", name: "a parent closes the section", harmed: values, harm: "\nlabels: {}", scenario: scenario{
		files: files{
			page: configMap, values: "size: 1\n", "../parent/Chart.yaml": chartFile("parent") + dependency,
			"../parent/values.schema.json": `{"properties": {"app": {"additionalProperties": false,
				"properties": {"size": {}, "global": {}}}}}`,
		},
		mend: addLabels("labels", labelLines).declaring(change.Object),
	}},
}

func (w wrongEdit) isWritten(o outcome) bool {
	return o.Fixed && strings.Contains(o.written[w.harmed], w.harm)
}

func TestEachCheckStopsAnEditThatAllOthersLetThrough(t *testing.T) {
	for _, w := range wrongEdits {
		t.Run(w.check+": "+w.name, func(t *testing.T) {
			if o := w.run(t, ""); w.isWritten(o) || !strings.Contains(o.Reason, w.reason) {
				t.Errorf("with all checks, got the reason %q and the files %q; want a refusal with %q",
					o.Reason, o.written, w.reason)
			}
			if o := w.run(t, w.check); !w.isWritten(o) {
				t.Errorf("without the check, got the reason %q and the files %q; want the edit written", o.Reason, o.written)
			}
		})
	}
}

func TestEachCheckHasAWrongEdit(t *testing.T) {
	file, err := parser.ParseFile(token.NewFileSet(), "prover.go", nil, 0)
	if err != nil {
		t.Fatal(err)
	}
	var declared, tested []string
	for node := range ast.Preorder(file) {
		if spec, ok := node.(*ast.ValueSpec); ok && spec.Type != nil && types.ExprString(spec.Type) == "check" {
			declared = append(declared, strings.Trim(types.ExprString(spec.Values[0]), `"`))
		}
	}
	for _, w := range wrongEdits {
		tested = append(tested, w.check)
	}
	slices.Sort(declared)
	slices.Sort(tested)
	if tested = slices.Compact(tested); !slices.Equal(declared, tested) {
		t.Errorf("the prover has the checks\n%v, and there are wrong edits for\n%v", declared, tested)
	}
}
