package values

import (
	"errors"
	"testing"

	"chartmod/rewrite/change"
)

// FuzzEdit checks that edits keep every value, declare the key, and are not made twice.
func FuzzEdit(f *testing.F) {
	for _, text := range []string{
		"", "{}", "# a:\n#   k: 1\n", "\ufeffa:\r\n  b: 1\r\n", "a: {b: 1, c: {}}\n...\n",
		"a: &x\n  b: |+\n    t\n\nc: *x\n---\nd: ~",
		"## @section S\n## @param a A\na: {}\n## @param w W\nw: ''\n",
		"# @schema\n# type: string\n# @schema\n# -- W. e.g. '[\\\"a\\\"]'\nw: \"\"\n",
		"a:\n  resources: {}\n  # e.g:\n  # - x: 1\n\n  # k: []\n  z: 'q\n# r'\nw: [] # @schema type:array\n",
	} {
		f.Add(text, "a.k", "Text.", false)
	}
	f.Fuzz(func(t *testing.T, text, path, description string, commented bool) {
		file, err := Parse(text)
		if err != nil {
			return
		}
		old, err := file.Values()
		key := change.Key{
			Path: change.ParsePath(path), Types: []change.Type{change.Array}, Description: description, Commented: commented,
		}
		if err != nil || len(key.Path) == 0 {
			return
		}
		keys := []change.Key{key, {
			Path: change.Path{"w"}, Types: []change.Type{change.String, change.Object},
			Description: "A map works too.", Widened: true, PlainJSON: true,
		}}
		file.About(key.Path)
		edited, err := file.Edit(keys, false)
		if refused := (*KeyError)(nil); errors.As(err, &refused) {
			return
		} else if err != nil {
			t.Fatal(err)
		}
		after, err := change.Apply(text, edited.Edits)
		if err != nil {
			t.Fatal(err)
		}
		got, err := Load(after)
		if err != nil {
			t.Fatal(err)
		}
		for name, value := range old {
			if name != key.Path[0] && JSON(got[name]) != JSON(value) && loadsOneWay(text) {
				t.Fatalf("%s changed in %q", name, after)
			}
		}
		edited.File.HelmDocsRows()
		edited.File.BitnamiRows()
		if again, err := edited.File.Edit(keys[:1], false); !commented && (err != nil || len(again.Edits) > 0) {
			t.Fatalf("a second run on %q gives %+v, %v", after, again.Edits, err)
		}
	})
}

// loadsOneWay is false where keys such as 0. and 00 become one name, as Helm then keeps either at random.
func loadsOneWay(text string) bool {
	first, _ := Load(text)
	for range 500 {
		if again, _ := Load(text); JSON(again) != JSON(first) {
			return false
		}
	}
	return true
}
