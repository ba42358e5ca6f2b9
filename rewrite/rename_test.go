package rewrite_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"chartmod/internal/testtool"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
)

const renameValues = "a:\n  b: one\n  c: two\nother:\n  b: three\nk: c\n"

// renameChart returns a chart whose one manifest has that text as its data.
func renameChart(text string, more map[string]string) map[string]string {
	files := map[string]string{
		"Chart.yaml":       "apiVersion: v2\nname: app\nversion: 0.1.0\n",
		"values.yaml":      renameValues,
		"templates/a.yaml": "kind: ConfigMap\ndata: |\n  " + text + "\n",
	}
	maps.Copy(files, more)
	return files
}

// renamed makes a move such as "a.b x.y" in files.
func renamed(t *testing.T, files map[string]string, move string, options rewrite.Options) change.Result {
	t.Helper()
	words := strings.Fields(move)
	m := change.Move{Old: change.ParsePath(words[0]), New: change.ParsePath(words[1]), Strict: len(words) > 2}
	result, err := rewrite.Rename(testtool.Tree(t, files), m, options)
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range result.Files {
		files[file.Name] = string(file.After)
	}
	return result
}

// mustRename also checks that a second run finds nothing to do.
func mustRename(t *testing.T, files map[string]string, move string) {
	t.Helper()
	if findings := renamed(t, files, move, rewrite.Options{}).Findings; len(findings) != 1 || !findings[0].Fixed {
		t.Fatalf("%s: got %+v", move, findings)
	}
	again := renamed(t, files, move, rewrite.Options{})
	if len(again.Files)+len(again.Findings) > 0 || len(again.Keys) != 1 {
		t.Fatalf("%s again: got %+v", move, again)
	}
}

func TestRenameFollowsReads(t *testing.T) {
	for _, test := range []struct{ move, before, after string }{
		{"a.b x.y", `{{ .Values.a.b }} {{ $.Values.a.c }}`, `{{ .Values.x.y }} {{ $.Values.a.c }}`},
		{"a.b a.z", `{{ with .Values.a }}{{ .b }}{{ end }}`, `{{ with .Values.a }}{{ .z }}{{ end }}`},
		{"a.b x", `{{ with .Values.a }}{{ .b }}{{ end }}`, `{{ with .Values.a }}{{ $.Values.x }}{{ end }}`},
		{
			"a x.y", `{{ with .Values.a }}{{ .b }}{{ toJson . }}{{ end }}`,
			`{{ with .Values.x.y }}{{ .b }}{{ toJson . }}{{ end }}`,
		},
		{"a.b a.z.y", `{{ $a := .Values.a | default dict }}{{ $a.b }}`, `{{ $a := .Values.a | default dict }}{{ $a.z.y }}`},
		{"a.b x.y", `{{ ((.Values).a).b }}`, `{{ .Values.x.y }}`},
		{"a.b x-y.z", `{{ .Values.a.b | quote }}`, `{{ (index .Values "x-y").z | quote }}`},
		{"a.b x-y.z-z", `{{ .Values.a.b }}`, `{{ (index .Values "x-y" "z-z") }}`},
		{
			"a.b x.y", `{{ index .Values "a" "b" }} {{ get .Values.a "b" }}`,
			`{{ index .Values "x" "y" }} {{ get .Values.x "y" }}`,
		},
		{
			"a.b x", `{{ hasKey .Values.a "b" }} {{ dig "b" "-" .Values.a }}`,
			`{{ hasKey .Values "x" }} {{ dig "x" "-" .Values.AsMap }}`,
		},
		{"a.b x", `{{ .Values.a.b }} {{ index .Values .Values.k "c" }}`, `{{ .Values.x }} {{ index .Values .Values.k "c" }}`},
		{"a.b x", `{{ .Values.a.b }} {{ pick .Values.a "c" | toJson }}`, `{{ .Values.x }} {{ pick .Values.a "c" | toJson }}`},
		{
			"a x", `{{ define "h" }}{{ .a.b }}{{ .top.Values.a.c }}{{ end }}{{ include "h" (dict "a" .Values.a "top" $) }}`,
			`{{ define "h" }}{{ .a.b }}{{ .top.Values.x.c }}{{ end }}{{ include "h" (dict "a" .Values.x "top" $) }}`,
		},
		{
			"a.b x", `{{ define "h1" }}{{ .Values.a.b }}{{ end }}{{ include (print "h" 1) . }}`,
			`{{ define "h1" }}{{ .Values.x }}{{ end }}{{ include (print "h" 1) . }}`,
		},
		{"a.b x", `{{ required "set a.b" .Values.a.b }}{{/* a.b */}} a.b`, `{{ required "set x" .Values.x }}{{/* x */}} a.b`},
	} {
		t.Run(test.before, func(t *testing.T) {
			files := renameChart(test.before, map[string]string{
				"values.yaml": strings.Replace(renameValues, "k: c", "k: other", 1),
			})
			mustRename(t, files, test.move)
			want := `{{- include "app.renamedValues" . -}}` + "\n" + renameChart(test.after, nil)["templates/a.yaml"]
			if got := files["templates/a.yaml"]; got != want {
				t.Errorf("got\n%swant\n%s", got, want)
			}
		})
	}
}

func TestRenameRefuses(t *testing.T) {
	const read = "{{ .Values.a.b }}"
	const head = "apiVersion: v2\nname: app\nversion: 0.1.0\n"
	library := func(helper string) map[string]string {
		return map[string]string{
			"charts/lib/Chart.yaml":       "apiVersion: v2\nname: lib\nversion: 0.1.0\ntype: library\n",
			"charts/lib/templates/_h.tpl": `{{ define "lib.h" }}` + helper + "{{ end }}",
		}
	}
	for _, test := range []struct {
		move, text string
		files      map[string]string
		want       string
	}{
		{"a.b x", `{{ toJson .Values.a }}`, nil, "templates/a.yaml:3: a is passed whole to toJson"},
		{"a.b x", `{{ toJson (dict "v" .Values) }}`, nil, "templates/a.yaml:3: .Values is passed whole"},
		{"a.b other.x", read + `{{ toJson .Values.other }}`, nil, "so other.x would show there"},
		{"a.b x", `{{ range .Values.a }}{{ . }}{{ end }}`, nil, "a is ranged over"},
		{"a.b x", `{{ tpl "{{ .b }}" .Values.a }}`, nil, "a is the context of tpl"},
		{"a.b x", `{{ index .Values.a .Values.k }}`, nil, "index takes a computed key of a"},
		{"a.b x", `{{ range list "c" "b" }}{{ index $.Values.a . }}{{ end }}`, nil, "reads a.b by a computed key"},
		{"a.b x", `{{ (merge dict .Values.other .Values.a).b }}`, nil, "a map that may be a or another"},
		{
			"a.b x", `{{ $v := .Values.a }}{{ if .Values.k }}{{ $v = .Values.other }}{{ end }}{{ $v.b }}`, nil,
			"a map that may be a or another",
		},
		{"a.b a.z", `{{ range list .Values.other .Values.a }}{{ .b }}{{ end }}`, nil, "another value at another"},
		{"a.b x", `{{ define "h" }}{{ .b }}{{ end }}{{ include "h" .Values.a }}`, nil, "not given the top context"},
		{
			"a.b x", `{{ with .Values.a }}{{ .b }}{{ end }}`, map[string]string{"values.yaml": "a: {}\n"},
			"asks whether a is empty",
		},
		{"a.b other.b", read, nil, "values.yaml:5: other.b exists already"},
		{"a.b k.b", read, nil, "values.yaml:6: k is no section"},
		{"a.b x", read + "{{ .Values.x }}", nil, "x is read already"},
		{"a.b global.b", read, nil, "global value"},
		{"a.b lib.b", read, library(""), "a value of the subchart lib"},
		{
			"a.b x", `{{ include "lib.h" . }}`, library(read),
			"templates/a.yaml:3: a.b is read, in a subchart's helper (charts/lib/templates/_h.tpl:1)",
		},
		{
			"a.b x", `{{ include "lib.h" (dict "key" "a.b" "top" $) }}`,
			library(`{{ $v := .top.Values }}{{ range splitList "." .key }}{{ $v = index $v . }}{{ end }}{{ $v }}`),
			"computed key",
		},
		{"a.b x", read + `{{ define "lib.h" }}` + read + "{{ end }}", library(""), "overrides a subchart's"},
		{
			"a.b x", read + `{{ include "lib.h" . }}`,
			map[string]string{"Chart.yaml": head + "dependencies:\n- {name: lib, version: 1.0.0}\n"}, "nothing here defines it",
		},
		{
			"a.b x", read,
			map[string]string{"Chart.yaml": head + "dependencies:\n- {name: db, version: 1.0.0, condition: a.b}\n"},
			"Chart.yaml:5: the condition of the dependency db",
		},
		{
			"a.b x", read,
			map[string]string{
				"Chart.yaml": head + "dependencies:\n- name: db\n  version: 1.0.0\n  import-values: [{child: c, parent: a}]\n",
			},
			"imported from the dependency db",
		},
		{
			"a.b x", `{{ tpl .Values.s . }}`,
			map[string]string{"values.yaml": renameValues + "s: '{{ with .Values.a }}{{ .b }}{{ end }}'\n"},
			"values.yaml:7: the template string of s cannot be rewritten",
		},
		{"a.b x", read, map[string]string{"values.yaml": "a: &a\n  b: one\nz: *a\n"}, "shared through an anchor"},
		{"a.b x", read, map[string]string{".helmignore": "*.tpl\n"}, ".helmignore hides templates/_renamed.tpl"},
		{"a.b x", read, map[string]string{"templates/_renamed.tpl": "{{/* mine */}}"}, "not as chartmod writes it"},
		{
			"a.b x", `{{ if eq (sha1sum .Values.k) "0" }}` + read + "{{ end }}", nil,
			"no values were found with which a.b changes",
		},
		{"a.b x", read + `{{ (fromJson (toJson $)).Values | toJson }}`, nil, "not known to be the chart's"},
		// Only a render sees this.
		{"a.b x", read + `{{ toJson $ | sha1sum }}`, nil, "with defaults, the chart changes ConfigMap"},
	} {
		t.Run(test.want, func(t *testing.T) {
			result := renamed(t, renameChart(test.text, test.files), test.move, rewrite.Options{})
			if len(result.Files) > 0 || len(result.Findings) == 0 {
				t.Fatalf("it was not refused: %+v", result.Findings)
			}
			f := result.Findings[0]
			if got := fmt.Sprintf("%s:%d: %s", f.File, f.Line, f.Reason); !strings.Contains(got, test.want) || f.Remedy == "" {
				t.Errorf("got %q with the remedy %q", got, f.Remedy)
			}
		})
	}
}

func TestRenameProvesTheUsersValues(t *testing.T) {
	files := renameChart(`{{ .Values.a.b }} {{ tpl .Values.k . }}`, nil)
	set := rewrite.ValueSet{Name: "prod.yaml", Values: map[string]any{"k": `{{ index .Values.a "b" }}`}}
	result := renamed(t, files, "a.b x", rewrite.Options{Values: []rewrite.ValueSet{set}})
	if len(result.Files) > 0 || !strings.HasPrefix(result.Findings[0].Reason, "with prod.yaml, ") {
		t.Errorf("got %+v", result.Findings)
	}
}

func TestRenameKeepsTheOldKeyReadableForTemplateStrings(t *testing.T) {
	files := renameChart(`{{ .Values.a.b }}`, map[string]string{
		"templates/b.yaml": "kind: ConfigMap\ndata: {{ tpl .Values.k . }}\n",
	})
	options := rewrite.Options{
		Values: []rewrite.ValueSet{{Name: "prod.yaml", Values: map[string]any{"k": "{{ .Values.a.b }}"}}},
	}
	for _, move := range []string{"a.b x.b", "x z"} { // the proof renders that string
		if result := renamed(t, files, move, options); !result.Findings[0].Fixed {
			t.Fatalf("%s: got %+v", move, result.Findings)
		}
	}
}

func TestRenameRewritesWhatTplIsGiven(t *testing.T) {
	files := renameChart(`{{ tpl .Values.s . }} {{ tpl (.Files.Get "files/x.conf") . }}`, map[string]string{
		"values.yaml": renameValues + "s: '{{ $.Values.a.b }}{{ .Values.a.bb }}'\n", "files/x.conf": "b={{ .Values.a.b }}",
	})
	mustRename(t, files, "a.b x")
	if !strings.HasSuffix(files["values.yaml"], "s: '{{ $.Values.x }}{{ .Values.a.bb }}'\n") ||
		files["files/x.conf"] != "b={{ .Values.x }}" {
		t.Errorf("got %q and %q", files["values.yaml"], files["files/x.conf"])
	}
}

func TestRenameLeavesTheOutputsBytes(t *testing.T) {
	const body = "kind: ConfigMap\ndata: {b: {{ .Values.a.b }} }\n"
	tops := []string{
		"", "\n\n", "# licence\n\n", "{{- /* licence */}}\n\n", "{{- /* licence */ -}}\n", "# a\n{{- if true }}\n{{ end }}",
		"---\n", "\ufeff",
	}
	for _, top := range tops {
		files := renameChart(`{{ include (print $.Template.BasePath "/b.yaml") . | sha256sum }}`,
			map[string]string{"templates/b.yaml": top + body})
		mustRename(t, files, "a.b x") // the proof compares the checksum
	}
}

func TestRenameMovesComments(t *testing.T) {
	for _, test := range []struct{ move, before, after string }{
		{"a.b x.y", "a:\n  # -- About b\n  b: 1 # beside\n\nz: 1\n", "x:\n  # -- About b\n  \"y\": 1 # beside\n\nz: 1\n"},
		{
			"a.b z.b", "# About a\na:\n  b: |\n    # text\n    more\nz: {}\n",
			"# About a\na: {}\nz:\n  b: |\n    # text\n    more\n",
		},
		{"a.b b", "a:\n  b: {}\n    # k: v\n  c: 1", "a:\n  c: 1\n\nb: {}\n  # k: v"},
		{
			"a.b z.b", "z:\n    k: 1\na:\n    b: 1\n    # c: 2\n    d: 3\n",
			"z:\n    k: 1\n    b: 1\na:\n    # c: 2\n    d: 3\n",
		},
		{"a.b a.z", "a: {\"b\": 1}\n", "a: {\"z\": 1}\n"},
		{"a.b a.s.z", "a:\n  c: 1\n  # About b\n  # b: 1\n", "a:\n  c: 1\n  # About b\n  # s:\n  #   z: 1\n"},
		{
			"a.b z", "## @section All\n## @param a.b About b\n## @param a.c About a.b too\na:\n  b: 1\n  c: 2\n",
			"## @section All\n## @param a.c About z too\na:\n  c: 2\n\n## @param z About b\nz: 1\n",
		},
		{"hostIPC x", "# Sets hostIPC. See `hostIPC`.\nhostIPC: true\na: {}\n", "# Sets hostIPC. See `x`.\nx: true\na: {}\n"},
		{"a x", "# Default values for app.\na:\n  b: &v 1\nz: *v\n", "# Default values for app.\nx:\n  b: &v 1\nz: *v\n"},
	} {
		t.Run(test.before, func(t *testing.T) {
			files := renameChart("{{ .Values.a.b | toJson }}", map[string]string{"values.yaml": test.before})
			if mustRename(t, files, test.move); files["values.yaml"] != test.after {
				t.Errorf("got\n%s\nwant\n%s", files["values.yaml"], test.after)
			}
		})
	}
}

func TestRenamesBuildOnEachOther(t *testing.T) {
	files := renameChart("{{ .Values.a.b }} {{ .Values.a.c }}", nil)
	for _, move := range []string{"a.b x.b", "x z", "a.c z.c", "a.b z.b --strict"} {
		mustRename(t, files, move)
	}
	helper := files["templates/_renamed.tpl"]
	wants := []string{`set .renamedValues "x" "z"`, `set .renamedValues "a.c" "z.c"`, `fail "a.b has been renamed to z.b"`}
	for _, want := range wants {
		if strings.Count(helper, want) != 1 {
			t.Errorf("the helper lacks %s:\n%s", want, helper)
		}
	}
	if n := strings.Count(files["templates/NOTES.txt"]+files["templates/a.yaml"], "renamedValues"); n != 3 {
		t.Errorf("the helper is named %d times", n)
	}
	if f := renamed(t, files, "z x", rewrite.Options{}).Findings[0]; f.Reason != "x has been renamed to z" {
		t.Errorf("got %+v", f)
	}
}

func TestRenameKeepsAnEarlierKeyOfTheSection(t *testing.T) {
	files := renameChart("{{ .Values.a.b }} {{ .Values.a.c }}", nil)
	mustRename(t, files, "a x")
	mustRename(t, files, "x.b z") // the proof sets a.b
}

func TestRenameMovesTheSchemasEntry(t *testing.T) {
	const stub = `{"type": ["object", "null"], "description": "Renamed to x.", "deprecated": true}`
	for _, test := range []struct{ move, before, after string }{
		{
			"a x",
			`{"required": ["a"], "properties": {"a": {"type": "object", "title": "a", "required": ["b", "c"]}, ` +
				`"z": {"$ref": "#/properties/a"}}}`,
			`{"properties": {"x": {"type": "object", "title": "x", "required": ["b", "c"]}, "a": ` + stub +
				`, "z": {"$ref": "#/properties/x"}}}`,
		},
		{ // a definition that another key shares keeps its entry
			"a.b x",
			`{"properties": {"a": {"$ref": "#/$defs/s"}, "other": {"$ref": "#/$defs/s"}}, ` +
				`"$defs": {"s": {"properties": {"b": {"minLength": 0}}}}}`,
			`{"properties": {"a": {"$ref": "#/$defs/s"}, "other": {"$ref": "#/$defs/s"}, "x": {"minLength": 0}}, ` +
				`"$defs": {"s": {"properties": {"b": {"minLength": 0}}}}}`,
		},
		{"a.b x", `{"properties": {"k": {"hidden": "a/b"}}}`, `{"properties": {"k": {"hidden": "x"}}}`},
	} {
		files := renameChart("{{ .Values.a.b }}", map[string]string{"values.schema.json": test.before})
		if mustRename(t, files, test.move); files["values.schema.json"] != test.after {
			t.Errorf("got\n%s\nwant\n%s", files["values.schema.json"], test.after)
		}
	}
}

func TestRenameKeepsTheColumnsOfAReadme(t *testing.T) {
	const page = "Set `%[1]s.b`, for a start.\n\n| Parameter | Default |\n| --- | --- |\n| %-9[2]s | one |\n" +
		"| `other.b` | three |\n"
	files := renameChart("{{ .Values.a.b }}", map[string]string{"README.md": fmt.Sprintf(page, "a", "`a.b`")})
	if mustRename(t, files, "a app"); files["README.md"] != fmt.Sprintf(page, "app", "`app.b`") {
		t.Errorf("got\n%s", files["README.md"])
	}
}
