package document_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"chartmod/rewrite/change"
)

func TestCheck(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"values.yaml", "a: 1\na: 2\n---\nb: &b {c: no}\nd: *b\n", ""},
		{"values.yaml", "\ufeff", ""},
		{"values.yaml", "a: 1\n---\nb:\n\tc: 1\n",
			"values.yaml:4: found character that cannot start any token"},
		{"values.yaml", "a:\n  b: 1\n c: 2\n", "values.yaml:3: did not find expected key"},
		{"values.yaml", "a: 1\nb: *c\n", "values.yaml:2: unknown anchor 'c' referenced"},
		{"values.yaml", "# a list\n- a\n", "values.yaml:2: the document is not a map of values"},
		{"values.yaml", "a: 1\n--- b: 2\n", "values.yaml:2: only a comment may follow a document's ---"},
		{"values.schema.json", "", ""},
		{"values.schema.json", "{\n\"a\": 1,\n}",
			"values.schema.json:3: invalid character '}' looking for beginning of object key string"},
		{"values.schema.json", "{\n\"properties\": {\n\"a\": {\"required\": true}}}",
			"values.schema.json:3: not a valid schema: properties.a.required: got boolean, want array"},
		{"values.schema.json", `{"properties": {"x": {"type": "int"}}}`,
			`values.schema.json:1: not a valid schema: ` +
				`properties.x.type is "int", but its value must be one of 'array', 'boolean', 'integer', 'null', 'number', ` +
				`'object', 'string'`},
		{"values.schema.json", "{\n\"$ref\": \"#/$defs/a\"}",
			`values.schema.json:2: json-pointer in "#/$defs/a" not found`},
	} {
		got := ""
		if err := (chart{c.name: c.text}).open().Check(); err != nil {
			got = err.Error()
		}
		if got != c.want {
			t.Errorf("%q: got %q, want %q", c.text, got, c.want)
		}
	}
}

func TestCheckRefusesWhatPassesALimit(t *testing.T) {
	nested := func(open, inner, end string, depth int) string {
		return strings.Repeat(open, depth) + inner + strings.Repeat(end, depth)
	}
	// chain has links that each name the one before.
	chain := func(link string, length int) (text string) {
		for i := range length {
			text += fmt.Sprintf(link, i+1, i)
		}
		return text
	}
	refs := func(length int) string {
		const link = `, "d%d": {"allOf": [{"$ref": "#/$defs/d%[2]d"}, {"$ref": "#/$defs/d%[2]d"}]}`
		return fmt.Sprintf("{\n"+`"$ref": "#/$defs/d%d", "$defs": {"d0": {}%s}}`, length, chain(link, length))
	}
	long := "a: &a " + strings.Repeat("x", 100_000)
	for name, c := range map[string]struct{ file, text, want string }{
		"nested values": {"values.yaml", nested("{a: ", "1", "}", 200), ""},
		"too nested values": {"values.yaml", "b: 1\n---\n" + nested("{a: ", "1", "}", 201),
			"values.yaml:3: values nest deeper than the limit of 200"},
		"nested by aliases": {"values.yaml", "a0: &a0 1\n" + chain("a%d: &a%[1]d [*a%d]\n", 300),
			"values.yaml:202: values nest deeper than the limit of 200"},
		"long aliases": {"values.yaml", long + "\nb: [" + strings.Repeat("*a,", 10) + "]", ""},
		"too long aliases": {"values.yaml", long + "\nb: [" + strings.Repeat("*a,", 1000) + "]",
			"values.yaml:2: the values, with their aliases expanded, pass the limit of 64 MB"},
		"doubling aliases": {"values.yaml", "a0: &a0 1\n" + chain("a%d: &a%[1]d [*a%[2]d, *a%[2]d]\n", 99),
			"values.yaml:21: the values, with their aliases expanded, pass the limit of 64 MB"},
		"alias of itself": {"values.yaml", "a: &a [*a]", "values.yaml:1: anchor 'a' value contains itself"},
		"nested schema":   {"values.schema.json", nested(`{"title": "\"{[", "items": `, "{}", "}", 199), ""},
		"too nested schema": {"values.schema.json", nested("{\"items\":\n", "{}", "}", 200),
			"values.schema.json:201: the schema nests deeper than the limit of 200"},
		"refs": {"values.schema.json", refs(8), ""},
		"doubling refs": {"values.schema.json", refs(70),
			"values.schema.json:2: this $ref expands to more than the limit of 10000 schemas for one value"},
	} {
		docs, got := chart{c.file: c.text}.open(), ""
		if err := docs.Check(); err != nil {
			got = err.Error()
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
		if _, err := docs.Write(parseRequest("new k object Text.").keys, change.Note{}, nil); c.want != "" && err == nil {
			t.Errorf("%s: Write took it", name)
		}
	}
}

func TestAboutJoinsTheDocuments(t *testing.T) {
	docs := chart{
		"values.yaml": "# -- Variables.\nenv: []\n  # - name: A\n  #   value: {b: no}\n",
		"values.schema.json": `{"$defs": {"v": {"type": ["string", "null"], "description": "JSON."}},
			"properties": {"env": {"items": {"properties": {"value": {"$ref": "#/$defs/v"}}}}}}`,
		"README.md": "Name | Description | Default\n-|-|-\n`env[0].value` | A value | none\n",
	}.open()
	want := change.About{
		Commented: true, Example: map[string]any{"b": false},
		SchemaTypes: []change.Type{change.String}, Prose: "JSON.\nA value\nnone",
	}
	if got := docs.About(change.ParsePath("env.*.value")); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

// BenchmarkWrite documents a key in every section of a chart. Ten times the sections should take ten times as long.
func BenchmarkWrite(b *testing.B) {
	for _, sections := range []int{100, 1000, 10000} {
		var values, rows strings.Builder
		var entries []string
		var keys []change.Key
		for i := range sections {
			name := fmt.Sprint("part", i)
			fmt.Fprintf(&values, "%s:\n  # Limits.\n  resources: {}\n    # cpu: 1\n\n", name)
			fmt.Fprintf(&rows, "| `%s.resources` | Limits | `{}` |\n", name)
			entries = append(entries, fmt.Sprintf(`%q: {"properties": {"resources": {"type": "object"}}}`, name))
			path := change.Path{name, "affinity"}
			keys = append(keys, change.Key{Path: path, Types: []change.Type{change.Object}, Description: "Rules."})
		}
		files := chart{
			"values.yaml":        values.String(),
			"values.schema.json": `{"properties": {` + strings.Join(entries, ",\n") + "}}",
			"README.md":          "| Key | Description | Default |\n|---|---|---|\n" + rows.String(),
		}
		b.Run(fmt.Sprint(sections), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if written, err := files.open().Write(keys, change.Note{}, nil); err != nil || len(written.Edits) != 3*sections {
					b.Fatal(len(written.Edits), err)
				}
			}
		})
	}
}
