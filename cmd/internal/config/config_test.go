package config

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"sigs.k8s.io/yaml"

	"chartmod/cmd/internal/rules"
	"chartmod/internal/testtool"
	"chartmod/rewrite"
)

var names = Names{Patterns: []string{"nindent", "scheduling"}, Fields: []string{"priorityClassName"}}

const full = `version: 1
only: [nindent, scheduling]
with: [scheduling]
skip: [nindent]
exclude: &vendored
  - charts/upstream-* # not ours
keys: [executor.nodeSelector]
fields: [priorityClassName]
perComponent: true
values:
  - envs/all.yaml
  - {file: envs/kafka.yaml, charts: *vendored}
kubeVersion: 1.30
apiVersions: [monitoring.coreos.com/v1]
schemaFields:
  mutable: true
  category: a<b
bump: patch
tests: yes
pr:
  signoff: true
rules:
  - {id: new-labels, match: include "old" X, replace: include "new" X, allowChanges: true}
  - id: no-lookup
    match: '{{ if lookup A B C D }}{{ BODY }}{{ end }}'
    message: there is no cluster
`

func load(t *testing.T, text string) (Config, error) {
	t.Helper()
	return Load(testtool.Tree(t, map[string]string{Name: text}), names)
}

func TestEveryKeyInEveryForm(t *testing.T) {
	want := Config{
		Only: []string{"nindent", "scheduling"}, Skip: []string{"nindent"}, Exclude: []string{"charts/upstream-*"},
		Keys: []string{"executor.nodeSelector"}, Fields: []string{"priorityClassName"}, PerComponent: true,
		Values:       []Values{{File: "envs/all.yaml"}, {File: "envs/kafka.yaml", Charts: []string{"charts/upstream-*"}}},
		SchemaFields: []rewrite.SchemaField{{Name: "mutable", JSON: "true"}, {Name: "category", JSON: `"a<b"`}},
		With:         []string{"scheduling"}, KubeVersion: "1.30", APIVersions: []string{"monitoring.coreos.com/v1"},
		Bump: "patch", Tests: true, PR: PR{Signoff: true},
		Rules: []rules.Rule{
			{ID: "new-labels", Match: `include "old" X`, Replace: `include "new" X`, AllowChanges: true},
			{ID: "no-lookup", Match: "{{ if lookup A B C D }}{{ BODY }}{{ end }}", Lint: true, Message: "there is no cluster"},
		},
	}
	for form, text := range map[string]string{
		"clean":            full,
		"BOM and CRLF":     "\ufeff" + strings.ReplaceAll(full, "\n", "\r\n"),
		"no final newline": strings.TrimSpace(full),
		"markers":          "# ours\n---\n" + full + "---\n",
	} {
		if got, err := load(t, text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", form, got, err)
		}
	}
}

func TestNothingSet(t *testing.T) {
	for _, text := range []string{"", "# later\n", "version: 1\nexclude:\npr:\n"} {
		if got, err := load(t, text); err != nil || !reflect.DeepEqual(got, Config{}) {
			t.Errorf("%q: got %+v, %v", text, got, err)
		}
	}
	if got, err := Load(t.TempDir(), names); err != nil || !reflect.DeepEqual(got, Config{}) {
		t.Errorf("no file: got %+v, %v", got, err)
	}
}

var faults = []struct {
	text, want string
	inSchema   bool // the schema refuses it too
}{
	{"version: 1\nexclud: [a]\n", `:2: unknown key "exclud"; did you mean "exclude"?`, true},
	{"version: 1\nper-component: true\n", `:2: unknown key "per-component"; did you mean "perComponent"?`, true},
	{"version: 1\npr:\n  signof: true\n", `:3: unknown key "signof"; did you mean "signoff"?`, true},
	{"version: 1\npr:\n  labels: [a]\n", `:3: unknown key "labels"; choose from signoff`, true},
	{"version: 1\nafter: make\n", ":2: the config cannot name a command; pass --after", true},
	{"version: 1\nbump: minr\n", `:2: unknown bump "minr"; did you mean "minor"?`, true},
	{"version: 1\ntests: maybe\n", ":2: expected true or false", true},
	{"version: 1\nexclude: a\n", ":2: expected a list, such as [a, b]", true},
	{"version: 1\nvalues: [{charts: [a]}]\n", ":2: the key `file` is missing", true},
	{"novel: 1\nversion: 2\n", `:2: this chartmod reads version 1 of the format, not "2"`, true},
	{"bump: patch\n", ":1: the format's version is missing; add `version: 1`", true},
	{"version: 1\nrules:\n- match: f X\n", ":3: the key `id` is missing", true},
	{"version: 1\nrules:\n- id: a\n", ":3: the key `match` is missing", true},
	{"version: 1\nrules:\n- id: a\n  match: {{ f }}\n",
		":4: expected a string; one that starts with {{ needs quotes", false},
	{"version: 1\nrules:\n- {id: a b, match: f}\n",
		`:3: "a b" is not an id of at most 64 letters, digits and dashes, such as new-labels`, true},
	{"version: 1\nrules:\n- {id: nindent, match: f}\n", `:3: the id "nindent" is one of chartmod's own names`, false},
	{"version: 1\nrules:\n- &a {id: a, match: f}\n- *a\n", `:3: another rule has the id "a"`, false},
	{"version: 1\nrules:\n- id: a\n  match: f X\n  replace: g Y\n",
		":5: the replace of a, column 3: MATCH has no hole Y", false},
	{"- a\n", ":1: expected keys and values", true},
	{"version: 1\nskip:\n  - nindnet\n", `:3: unknown pattern "nindnet"; did you mean "nindent"?`, false},
	{"version: 1\nexclude: ['[a']\n", `:2: "[a" is not a valid glob`, false},
	{"version: 1\nkeys: [a..b]\n", `:2: "a..b" is not the path of a value, such as executor.nodeSelector`, false},
	{"version: 1\nvalues: [../secret.yaml]\n", `:2: the values file "../secret.yaml" is not inside the repository`, false},
	{"version: 1\nbump: patch\nbump: minor\n", `:3: the key "bump" is set on line 2 already`, false},
	{"version: 1\n---\nbump: patch\n", ":3: a second YAML document; the config is one", false},
	{"version: 1\npr:\n\tsignoff: true\n", ":3: found character that cannot start any token", false},
	{"version: 1\nkeys: [" + strings.Repeat("a,", maxItems+1) + "]",
		":2: the list is longer than the limit of 2000 items", false},
	{"version: 1\n#" + strings.Repeat("x", maxSize), ": it is larger than the limit of 1 MB", false},
}

func TestFaults(t *testing.T) {
	for _, fault := range faults {
		if _, err := load(t, fault.text); err == nil || err.Error() != Name+fault.want {
			t.Errorf("%.50q: got %v, want %s", fault.text, err, fault.want)
		}
	}
}

func TestRulesFile(t *testing.T) {
	const list = "- {id: a, match: f X}\n"
	want := []rules.Rule{{ID: "a", Match: "f X", Lint: true}}
	for _, text := range []string{list, "rules:\n" + list, "\ufeffversion: 1\r\nrules:\r\n" + list} {
		name := filepath.Join(testtool.Tree(t, map[string]string{"rules.yaml": text}), "rules.yaml")
		if got, err := LoadRules(name, names); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %+v, %v", text, got, err)
		}
	}
	name := filepath.Join(testtool.Tree(t, map[string]string{"rules.yaml": "rule: []"}), "rules.yaml")
	_, err := LoadRules(name, names)
	if err == nil || err.Error() != name+`:1: unknown key "rule"; did you mean "rules"?` {
		t.Errorf("got %v", err)
	}
}

func TestARuleCanBeNamedBeforeItIsDefined(t *testing.T) {
	if got, err := load(t, "version: 1\nskip: [a]\nrules: [{id: a, match: f X}]\n"); err != nil || len(got.Skip) != 1 {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestSymlinkOutOfTheRepository(t *testing.T) {
	dir := testtool.Tree(t, map[string]string{"elsewhere.yaml": full, "repo/README.md": ""})
	if err := os.Symlink("../elsewhere.yaml", filepath.Join(dir, "repo", Name)); err != nil {
		t.Skip(err)
	}
	if _, err := Load(filepath.Join(dir, "repo"), names); err == nil {
		t.Error("the config was read from outside the repository")
	}
}

func TestSchemaAgrees(t *testing.T) {
	schema, err := jsonschema.NewCompiler().Compile(filepath.Join(testtool.Root(t), "docs", "chartmod.schema.json"))
	if err != nil {
		t.Fatal(err)
	}
	validate := func(text string) error {
		var value any
		if err := yaml.Unmarshal([]byte(text), &value); err != nil {
			t.Fatal(err)
		}
		return schema.Validate(value)
	}
	if err := validate(full); err != nil {
		t.Error(err)
	}
	for key := range schema.Properties {
		if lines := "\n" + full; !strings.Contains(lines, "\n"+key+":") {
			t.Errorf("the schema has %s, which the full config lacks", key)
		}
	}
	for _, fault := range faults {
		if fault.inSchema && validate(fault.text) == nil {
			t.Errorf("the schema accepts %q", fault.text)
		}
	}
}
