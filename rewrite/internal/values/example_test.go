package values

import (
	"reflect"
	"testing"

	"chartmod/rewrite/change"
)

func about(t *testing.T, text, path string) change.About {
	t.Helper()
	f, err := Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return f.About(change.ParsePath(path))
}

func TestExamples(t *testing.T) {
	for _, c := range []struct{ name, text, path, want string }{
		{"indented below", "k: []\n  # - key: x\n  #   on: yes\n", "k", `[{"key":"x","true":true}]`},
		{"level below", "k: []\n# - a\n# - b\nnext: 1\n", "k", `["a","b"]`},
		{"marks at the margin", "a:\n  k: {}\n#    cpu: 1\n  next: 1\n", "a.k", `{"cpu":1}`},
		{
			"after prose",
			"k: {}\n  # We suggest none. To set some,\n  # uncomment these.\n" +
				"  # limits:\n  #   cpu: 1\n  # requests:\n  #   cpu: 2\n",
			"k", `{"limits":{"cpu":1},"requests":{"cpu":2}}`,
		},
		{"named above", "## Example:\n## k:\n##   - name: a\n##\nk: {}\n", "k", `[{"name":"a"}]`},
		{"named with its section", "a:\n  # a:\n  #   k: [1]\n  k: []\n", "a.k", `[1]`},
		{"announced above", "## Text\n## e.g:\n## - a\n##\nk: []\n", "k", `["a"]`},
		{"items above", "# Volumes\n# - name: a\nk: []\n", "k", `[{"name":"a"}]`},
		{"block string", "# k: |\n#   a: 1\n#\n#   b: 2\nk: {}\n", "k", `"a: 1\n\nb: 2\n"`},
		{"below a block header", "k: |\n# - name: a\n\nnext: 1\n", "k", `"- name: a\n"`},
		{"prose inside", "# k:\n#   a: 1\n## the second\n#   b: 2\nk: {}\n", "k", `{"a":1,"b":2}`},
		{"inline string", `# -- Rules. e.g. '[{\"a\":1}]'` + "\nk: ''\n", "k", `"[{\\\"a\\\":1}]"`},
		{"inline list", "k: '' # Hosts, e.g. `[a, b]`.\n", "k", `["a","b"]`},
		{"commented out", "a: 1\n# k:\n#   - x\nb: 2\n", "k", `["x"]`},
		{"in a commented-out section", "# a:\n#   b: 1\n\n#   k: |\n#     text\n", "a.k", `"text\n"`},
		{"in an empty section", "a: {}\n  # k:\n    # b: 1\n", "a.k", `{"b":1}`},
		{"item of the example", "k: []\n# - name: a\n# - value: [1]\n", "k.*.value", `[1]`},
		{"item of the default", "k:\n  a: {b: 1}\n", "k.*", `{"b":1}`},
		{"through an alias", "a: &a\n  k: []\n  # - x\nb: *a\n", "b.k", `["x"]`},

		{"reference", "k: {}\n  # ref: https://example.com\n", "k", "null"},
		{"note", "k: {}\n  # Note: this is only read at start\n", "k", "null"},
		{"description with the name", "# k: the list of hosts\nk: []\n", "k", "null"},
		{"description below the name", "# k:\n#   Hosts to serve\nk: []\n", "k", "null"},
		{"choices above", "# One of:\n# - ClusterIP\n# - NodePort\nk: ''\n", "k", "null"},
		{"choices below", "k: ''\n  # One of:\n  # - ClusterIP\n", "k", "null"},
		{"choices with meanings", "# For example:\n# - soft: spreads the pods if it can\nk: []\n", "k", "null"},
		{"bullets", "k: []\n# - must be sorted\n", "k", "null"},
		{"commented-out neighbour", "k: ''\n# other: 1\n", "k", "null"},
		{"the previous key's example", "a: []\n# - name: x\nk: []\n", "k", "null"},
		{"the name inside another example", "k: {}\n  # cpu:\n  #   k: node\n", "k", `{"cpu":{"k":"node"}}`},
		{"copied from another key", "# e.g:\n# other: [a]\nk: ''\n", "k", "null"},
		{"link", "# See e.g. [docs](https://example.com)\nk: ''\n", "k", "null"},
		{"template", "# e.g. {{ .Release.Name }}\nk: ''\n", "k", "null"},
		{"schema annotation", "# @schema\n# anyOf:\n#   - type: array\n# @schema\nk: []\n", "k", "null"},
		{"text of a block string", "a: |\n  # k: [1]\n", "k", "null"},
		{"another section's", "a:\n  b: 1\n  # k: [1]\n", "k", "null"},
	} {
		if got := JSON(about(t, c.text, c.path).Example); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

func TestComments(t *testing.T) {
	for _, c := range []struct {
		text, path string
		want       change.About
	}{
		{"# -- Above\nk: 1 # beside\n  # and below\n", "k",
			change.About{Declared: true, Comment: "Above\nbeside\nand below"}},
		{"## @param a.b Not this\n## @param a.k This\na:\n  b: 1\n  k: 2\n", "a.k",
			change.About{Declared: true, Comment: "This"}},
		{"# JSON of the other\n# other: 1\n# Of this\nk: 1\n", "k", change.About{Declared: true, Comment: "Of this"}},
		{"a: 1\n# Of this\n# k:\n", "k", change.About{Commented: true, Comment: "Of this\nk:"}},
		{"# k: the key is described, not shown\na: 1\n", "k", change.About{}},
	} {
		if got := about(t, c.text, c.path); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%q: got %+v, want %+v", c.text, got, c.want)
		}
	}
}

func TestEntriesThatAreCommentedOut(t *testing.T) {
	got := about(t, "flags:\n  level: info\n  # routes: '[\"a\"]'\nnext: 1\n", "flags").Entries
	if len(got) != 1 || got["routes"] != `["a"]` {
		t.Errorf("got %v, want only the example of routes", got)
	}
}
