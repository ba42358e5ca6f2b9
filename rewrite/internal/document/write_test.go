package document_test

import (
	"errors"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/document"
)

// A chart is its files by name. Those above it start with "../".
type chart map[string]string

func (c chart) open(locked ...string) *document.Docs {
	read := func(name string) ([]byte, bool) {
		text, ok := c[name]
		return []byte(text), ok
	}
	return document.Open(document.Source{
		Read:   read,
		Names:  slices.Sorted(maps.Keys(c)),
		Locked: func(name string) bool { return slices.Contains(locked, name) },
		Above:  func(name string) ([]byte, bool) { return read("../" + name) },
	})
}

func (c chart) with(t testing.TB, edits []change.Edit) chart {
	t.Helper()
	byFile := map[string][]change.Edit{}
	for _, edit := range edits {
		byFile[edit.File] = append(byFile[edit.File], edit)
	}
	after := maps.Clone(c)
	for name, edits := range byFile {
		text, err := change.Apply(c[name], edits)
		if err != nil {
			t.Fatal(err)
		}
		after[name] = text
	}
	return after
}

// A request is a call of Write and what it must report, read from lines such as:
//
//	new a.b object,array Description.    also: commented, widened, json (widened and PlainJSON)
//	note A sentence.
//	field mutable true
//	locked README.md
//	error a.b: part of the cause         also: skipped PART, undecided FIELD
type request struct {
	keys                       []change.Key
	note                       change.Note
	fields                     []document.Field
	locked, skipped, undecided []string
	fails                      string
}

func parseRequest(text string) request {
	r := request{note: change.Note{Title: "Scheduling"}}
	for line := range strings.Lines(text) {
		verb, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		name, value, _ := strings.Cut(rest, " ")
		switch verb {
		case "new", "commented", "widened", "json":
			types, description, _ := strings.Cut(value, " ")
			key := change.Key{
				Path: change.ParsePath(name), Description: description,
				Commented: verb == "commented", Widened: verb == "widened" || verb == "json", PlainJSON: verb == "json",
			}
			for name := range strings.SplitSeq(types, ",") {
				key.Types = append(key.Types, change.Type(name))
			}
			r.keys = append(r.keys, key)
		case "note":
			r.note.Sentences = append(r.note.Sentences, rest)
		case "field":
			r.fields = append(r.fields, document.Field{Name: name, JSON: value})
		case "locked":
			r.locked = append(r.locked, rest)
		case "skipped":
			r.skipped = append(r.skipped, rest)
		case "undecided":
			r.undecided = append(r.undecided, rest)
		case "error":
			r.fails = rest
		}
	}
	return r
}

// run writes the request, checks what is reported and that a second run has nothing to add, and returns the chart.
func (r request) run(t *testing.T, before chart) chart {
	t.Helper()
	docs := before.open(r.locked...)
	if err := docs.Check(); err != nil {
		t.Fatal(err)
	}
	written, err := docs.Write(r.keys, r.note, r.fields)
	if r.fails != "" {
		var refused *document.KeyError
		key, cause, _ := strings.Cut(r.fails, ": ")
		if !errors.As(err, &refused) || refused.Path.String() != key || !strings.Contains(refused.Cause, cause) {
			t.Fatalf("got error %v, want %s", err, r.fails)
		}
		return before
	}
	if err != nil {
		t.Fatal(err)
	}
	if !slices.EqualFunc(written.Skipped, r.skipped, strings.Contains) || !slices.Equal(written.Undecided, r.undecided) {
		t.Errorf("skipped %q and left %q undecided, want %q and %q",
			written.Skipped, written.Undecided, r.skipped, r.undecided)
	}
	after := before.with(t, written.Edits)
	if again, err := after.open(r.locked...).Write(r.keys, r.note, r.fields); err != nil || len(again.Edits) > 0 {
		t.Errorf("a second run gives %+v, %v", again.Edits, err)
	}
	return after
}

func (c chart) mustBe(t *testing.T, want chart) {
	t.Helper()
	for name := range want {
		if c[name] != want[name] {
			t.Errorf("%s is\n%s\nwant\n%s", name, c[name], want[name])
		}
	}
}

// forms are the ways in which a file may be saved. None may change the result.
var forms = map[string]func(string) string{
	"LF":               func(text string) string { return text },
	"CRLF and BOM":     func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") },
	"no final newline": func(text string) string { return strings.TrimSuffix(text, "\n") },
}

// TestWrite runs the cases in testdata. A case is a request and some files, in
// which a line that starts with + must be added and one with ~ removed.
func TestWrite(t *testing.T) {
	names, err := filepath.Glob("testdata/*.txtar")
	if err != nil || len(names) == 0 {
		t.Fatal("no cases", err)
	}
	for _, name := range names {
		archive, err := txtar.ParseFile(name)
		if err != nil {
			t.Fatal(err)
		}
		for files := archive.Files; len(files) > 0; {
			end := 1
			for end < len(files) && !strings.HasPrefix(files[end].Name, "case ") {
				end++
			}
			one := files[:end]
			files = files[end:]
			for form, save := range forms {
				group := strings.TrimSuffix(filepath.Base(name), ".txtar")
				t.Run(path.Join(group, strings.TrimPrefix(one[0].Name, "case "), form), func(t *testing.T) {
					before, want := sides(one[1:], save)
					parseRequest(string(one[0].Data)).run(t, before).mustBe(t, want)
				})
			}
		}
	}
}

func sides(files []txtar.File, save func(string) string) (before, after chart) {
	before, after = chart{}, chart{}
	for _, file := range files {
		var old, now string
		for line := range strings.Lines(string(file.Data)) {
			if line[0] != '+' {
				old += strings.TrimPrefix(line, "~")
			}
			if line[0] != '~' {
				now += strings.TrimPrefix(line, "+")
			}
		}
		if after[file.Name] = now; old != "" {
			before[file.Name], after[file.Name] = save(old), save(now)
		}
	}
	return before, after
}
