package schema

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"chartmod/rewrite/change"
)

func TestViolations(t *testing.T) {
	v, err := Compile([]byte("\ufeff" + `{"additionalProperties": false, "required": ["b"],
		"properties": {"a": {"items": {"type": "integer"}}}}`))
	if err != nil {
		t.Fatal(err)
	}
	got := Lines(v.Violations(map[string]any{"a": []any{1.0, "x"}, "y": 1, "z": 1}))
	want := []string{
		"(root): missing property 'b'", "a.1: got string, want integer",
		"y: the schema allows no such key", "z: the schema allows no such key",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestRemotePartsAcceptAnything(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		t.Errorf("%s was fetched", r.URL)
	}))
	defer server.Close()
	v, err := Compile([]byte(strings.ReplaceAll(`{"$schema": "URL/draft", "properties": {
		"a": {"$ref": "URL/kube.json#/definitions/Affinity"}, "b": {"$ref": "beside.json"},
		"c": {"type": "string"}}}`, "URL", server.URL)))
	if err != nil {
		t.Fatal(err)
	}
	got := Lines(v.Violations(map[string]any{"a": 1, "b": 1, "c": 1}))
	want := []string{"c: got number, want string"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// FuzzEdit checks that an edited schema is a schema, refuses nothing more, and is not edited twice.
func FuzzEdit(f *testing.F) {
	for _, text := range []string{
		`{}`, `true`, "\ufeff{\r\n\t\"properties\": {}\r\n}",
		`{"properties":{"a":{"type":"null","x":1},"w":{"type":["string"],"description":"d"}}}`,
		`{"$ref": "#/$defs/v", "$defs": {"t": {"type": "string"}, "v": {"additionalProperties": false, ` +
			`"properties": {"w": {"$ref": "#/$defs/t"}, "u": {"$ref": "#/$defs/t"}}}}}`,
		`{"allOf": [{"properties": {"w": {"oneOf": [{"type": "string"}]}, ` +
			`"a": {"additionalProperties": {"items": {"$ref": "#"}}}}}]}`,
	} {
		f.Add(text, "a.k", "Text.")
	}
	f.Fuzz(func(t *testing.T, text, path, description string) {
		before, err := Compile([]byte(text))
		if err != nil {
			return
		}
		file, err := Parse(text)
		if err != nil {
			return
		}
		keys := []change.Key{
			{
				Path: change.ParsePath("n." + strings.ToValidUTF8(path, "")), Types: []change.Type{change.Array},
				Description: description,
			},
			{Path: change.Path{"a", "k"}, Types: []change.Type{change.Object}, Description: description},
			{
				Path: change.Path{"w"}, Types: []change.Type{change.String, change.Object},
				Description: "A map works too.", Widened: true,
			},
		}
		file.About(change.ParsePath(path))
		edited, err := file.Edit(keys, nil, []Field{{"mutable", "true"}})
		if err != nil {
			return
		}
		if text, err = change.Apply(text, edited.Edits); err != nil {
			t.Fatal(err)
		}
		after, err := Compile([]byte(text))
		if err != nil {
			t.Fatalf("%v in %s", err, text)
		}
		if old := (map[string]any{"w": "text"}); before.Violations(old) == nil && after.Violations(old) != nil {
			t.Fatalf("%s refuses what it took", text)
		}
		if file, err = Parse(text); err != nil {
			t.Fatal(err)
		}
		if again, err := file.Edit(keys, nil, nil); err != nil || len(again.Edits) > 0 {
			t.Fatalf("a second run on %s gives %+v, %v", text, again.Edits, err)
		}
	})
}
