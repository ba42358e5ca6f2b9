package rewrite_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"chartmod/internal/testtool"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/outline"
	"chartmod/rewrite/tmpl"
)

const (
	chartFile = "apiVersion: v2\nname: app\nversion: 0.1.0\n"
	page      = "templates/page.yaml"
	header    = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: app\n"
	ragged    = header +
		"  {{- if .Values.labels }}\n  labels:\n    {{ toYaml .Values.labels | indent 4 }}\n  {{- end }}\n"
	barePod  = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: app\nspec:\n  restartPolicy: Never\n  containers: []\n"
	selector = "{{- with .Values.nodeSelector }}\n  nodeSelector: {{ toJson . }}\n  {{- end }}\n  containers:"
)

// A claim is an edit that a pattern proposes, right or wrong.
type claim struct {
	files    map[string]string
	old, new string // in the page
	witness  change.Witness
	options  rewrite.Options
}

var (
	labelsLand = change.Witness{
		Value: change.Path{"labels"}, Form: change.Map, Lands: change.Path{"metadata", "labels"}, As: change.Printed,
	}
	rulesLand = change.Witness{
		Value: change.Path{"rules"}, Form: change.List, Lands: change.Path{"data", "rules"}, As: change.JSON, Replaces: true,
	}
	selectorLand = change.Witness{Value: change.Path{"nodeSelector"}, Form: change.FieldValue, Field: "nodeSelector"}
)

func (c claim) run(t *testing.T) change.Result {
	t.Helper()
	pattern := &rewrite.Pattern{Name: "claim", Find: func(pass *rewrite.Pass) []change.Proposal {
		file := pass.Files[slices.IndexFunc(pass.Files, func(f *tmpl.File) bool { return f.Name == page })]
		if file.Text != c.files[page] {
			return nil
		}
		w, at := c.witness, strings.Index(file.Text, c.old)
		w.Site = slices.IndexFunc(pass.Sites, func(s *outline.Site) bool {
			return s.File == file && (w.Field == "" && s.Print.Path().Equal(w.Value) || w.Field != "" && s.Key == "containers")
		})
		candidate := change.Candidate{
			Edits: []change.Edit{{File: page, Start: at, End: at + len(c.old), Text: c.new}}, Witnesses: []change.Witness{w},
		}
		if w.Field != "" {
			candidate.Keys = []change.Key{{Path: w.Value, Types: []change.Type{change.Object}, Description: "Node selector."}}
		}
		return []change.Proposal{{File: page, Offset: at, Message: "a claim", Candidates: []change.Candidate{candidate}}}
	}}
	files := map[string]string{"Chart.yaml": chartFile}
	maps.Copy(files, c.files)
	result, err := rewrite.Run(testtool.Tree(t, files), []*rewrite.Pattern{pattern}, c.options)
	if err != nil || len(result.Findings) != 1 {
		t.Fatalf("got %+v, %v; want one finding", result.Findings, err)
	}
	return result
}

func TestRightEditsAreProved(t *testing.T) {
	for want, c := range map[string]claim{
		"lands at ConfigMap metadata.labels": {
			files: map[string]string{page: ragged}, witness: labelsLand,
			old: "{{ toYaml .Values.labels | indent", new: "{{- toYaml .Values.labels | nindent",
		},
		"lands at Pod spec.nodeSelector": {
			files: map[string]string{page: barePod}, witness: selectorLand, old: "containers:", new: selector,
		},
	} {
		if f := c.run(t).Findings[0]; !f.Fixed || f.Effect != change.None || f.After != want {
			t.Errorf("got %+v, want it fixed: %s", f, want)
		}
	}
}

func TestWrongEditsAreRefused(t *testing.T) {
	hashed := "apiVersion: v1\nkind: Secret\nmetadata:\n" +
		"  name: {{ include (print .Template.BasePath \"/page.yaml\") . | sha256sum }}\n"
	for name, c := range map[string]struct {
		claim
		reason string
	}{
		"reached: no values run the lines": {claim{
			files:   map[string]string{page: "{{- if and .Values.a (not .Values.a) }}\n" + ragged + "{{- end }}\n"},
			witness: labelsLand,
			old:     "{{ toYaml .Values.labels | indent", new: "{{- toYaml .Values.labels | nindent",
		}, "no values were found that make these lines run"},
		"reached: it breaks the other way of a condition": {claim{
			files: map[string]string{
				page: strings.Replace(barePod, "  containers",
					"  {{- if .Values.linux }}\n  nodeSelector: {os: linux}\n  {{- end }}\n  containers", 1),
			},
			witness: selectorLand, old: "containers:", new: selector,
		}, "linux="},
		"reached: it breaks an upgrade": {claim{
			files:   map[string]string{page: barePod + "# {{ .Release.IsUpgrade }}\n"},
			witness: selectorLand, old: "containers:",
			new: "{{- if .Release.IsUpgrade }}\n  hostPID: true\n  {{- end }}\n  " + selector,
		}, "with an upgrade, the edit changes Pod spec.hostPID"},
		"mended: it parses, but lands beside its key": {claim{
			files: map[string]string{page: ragged}, witness: labelsLand,
			old: "{{ toYaml .Values.labels | indent 4", new: "{{- toYaml .Values.labels | nindent 2",
		}, "does not reach ConfigMap metadata.labels"},
		"mended: something else moves": {claim{
			files: map[string]string{page: barePod}, witness: selectorLand,
			old: "containers:", new: strings.Replace(selector, "\n  nodeSelector", "\n  hostPID: true\n  nodeSelector", 1),
		}, "lands, but spec.hostPID changes too"},
		"kept: a pre-escaped string is escaped twice": {claim{
			files: map[string]string{page: header + "data:\n  rules: \"{{ .Values.rules }}\"\n"}, witness: rulesLand,
			old: `"{{ .Values.rules }}"`,
			new: `{{ if kindIs "slice" .Values.rules }}{{ toJson .Values.rules | quote }}` +
				`{{ else if contains "\\\"" (toString .Values.rules) }}{{ quote .Values.rules }}` +
				`{{ else }}"{{ .Values.rules }}"{{ end }}`,
		}, "with a pre-escaped string for rules, which works today"},
		"kept: a checksum sees a new blank line": {claim{
			files: map[string]string{page: ragged, "templates/hash.yaml": hashed}, witness: labelsLand, old: "| indent 4",
			new: "| nindent 4",
		}, "changes Secret metadata.name"},
		"unchanged: a ci file sets the key": {claim{
			files: map[string]string{page: barePod, "ci/a-values.yaml": "nodeSelector: {a: b}\n"}, witness: selectorLand,
			old: "containers:", new: selector,
		}, "the edit is proved, but with ci/a-values.yaml, it changes Pod spec.nodeSelector"},
		"unchanged: the user sets the key": {claim{
			files: map[string]string{page: barePod}, witness: selectorLand, old: "containers:", new: selector,
			options: rewrite.Options{
				Values: []rewrite.ValueSet{{Name: "mine.yaml", Values: map[string]any{"nodeSelector": map[string]any{"a": "b"}}}},
			},
		}, "with mine.yaml, it changes Pod spec.nodeSelector"},
		"unchanged: the old values.yaml lacks the section": {claim{
			files:   map[string]string{page: barePod},
			witness: change.Witness{Value: change.Path{"job", "nodeSelector"}, Form: change.FieldValue, Field: "nodeSelector"},
			old:     "containers:", new: strings.Replace(selector, ".Values.", ".Values.job.", 1),
		}, "nil pointer"},
		"valid: the schema refuses the key, and may not be edited": {claim{
			files:   map[string]string{page: barePod, "values.schema.json": `{"additionalProperties": false}`},
			witness: selectorLand,
			old:     "containers:", new: selector, options: rewrite.Options{Exclude: []string{"values.schema.json"}},
		}, "values.schema.json would refuse it"},
		"the edit is no template": {claim{
			files: map[string]string{page: ragged}, witness: labelsLand, old: "| indent 4 }}", new: "| nindent 4 }}{{ end }}",
		}, "the edit is no valid template"},
	} {
		t.Run(name, func(t *testing.T) {
			result := c.run(t)
			f := result.Findings[0]
			if f.Fixed || len(result.Files) > 0 || !strings.Contains(f.Reason, c.reason) || f.Remedy == "" {
				t.Errorf("got fixed %t, %d files and the reason %q; want a refusal with %q", f.Fixed, len(result.Files), f.Reason,
					c.reason)
			}
		})
	}
}

func TestDefaultChangesNeedLeave(t *testing.T) {
	c := claim{
		files: map[string]string{page: barePod, "values.yaml": "nodeSelector: {a: b}\n"}, witness: selectorLand,
		old: "containers:", new: selector,
	}
	for _, allowed := range []bool{false, true} {
		c.options.AllowDefaultChanges = allowed
		if f := c.run(t).Findings[0]; f.Fixed != allowed || f.Effect != change.Defaults {
			t.Errorf("allowed %t: got %+v", allowed, f)
		}
	}
}
