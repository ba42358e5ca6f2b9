package readme

import (
	"strings"
	"testing"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/values"
)

// FuzzEdit checks that edits apply, and lose no line of prose.
func FuzzEdit(f *testing.F) {
	for _, text := range []string{
		"", "\ufeffDemo\r\n====\r\n\r\nLicense\r\n---\r\n",
		"- `a`: A\n- `a.b`: B\n  more\n- `w`: W",
		"Key | Type | Description | Default\n-|-|-|-\n`w` | string | A `a|b` | x\n`a.b`",
		"## Parameters\n\n### S\n\n| Name  | Description | Value |\n" +
			"| ----- | ----------- | ----- |\n| `a.b` | B           | `1`   |\n| `w`   | W           | `\"\"`  |\n",
		"# D\n## A\nKey|Default\n-|-\nw.a|1\n\n## B\nKey  |Default\n-|-\nw.b|1\n\n[l]: l.md\n",
		helmDocsHeader + "\n| a.b | int | `1` |  |\n| w | string | `\"\"` | W |\n\n## License\n",
	} {
		f.Add(text, "", "Text.")
		f.Add(text, "{{ template \"chart.valuesTable\" . }}\n\n## License\n", "A | {{ b }}\n# c")
	}
	before, err := values.Parse("## @section S\na:\n  ## @param a.b B\n  b: 1\n## @param w W\n# -- W\nw: ''\n")
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, text, template, description string) {
		keys := []change.Key{
			{Path: change.Path{"a", "k"}, Types: []change.Type{change.Array}, Description: description},
			{
				Path: change.Path{"w"}, Types: []change.Type{change.String, change.Object},
				Description: description, Widened: true,
			},
		}
		declared, err := before.Edit(keys, false)
		if err != nil {
			t.Fatal(err)
		}
		note := change.Note{Title: description, Sentences: []string{description}}
		c := Change{Keys: keys, Note: note, Before: before, After: declared.File}
		if template != "" {
			c.Generator.Template = Parse("template", template)
		}
		file := Parse("README.md", text)
		file.About(keys[1].Path)
		edits := map[string][]change.Edit{}
		for _, edit := range file.Edit(c).Edits {
			edits[edit.File] = append(edits[edit.File], edit)
		}
		if _, err := change.Apply(template, edits["template"]); err != nil {
			t.Fatal(err)
		}
		after, err := change.Apply(text, edits["README.md"])
		if err != nil {
			t.Fatal(err)
		}
		for line := range strings.Lines(text) {
			if line = strings.Trim(line, change.BOM+"\r\n"); !strings.Contains(line, "|") && !strings.Contains(after, line) {
				t.Fatalf("%q is lost from %q", line, after)
			}
		}
	})
}
