package golden

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"
	"github.com/rogpeppe/go-internal/txtar"

	"chartmod/internal/testtool"
)

// A form is a way to save a file that a txtar archive cannot hold, or hides.
type form struct {
	apply, undo func(string) string
	inherited   bool // new files take it too
}

var forms = map[string]form{
	"crlf": {strings.NewReplacer("\n", "\r\n").Replace, strings.NewReplacer("\r\n", "\n").Replace, true},
	"bom": {
		apply: func(text string) string { return "\ufeff" + text },
		undo:  func(text string) string { return strings.TrimPrefix(text, "\ufeff") },
	},
	"no-final-newline": {
		apply: func(text string) string { return strings.TrimSuffix(strings.TrimSuffix(text, "\n"), "\r") },
		undo:  func(text string) string { return text }, // txtar adds it
	},
}

type appliedForm struct {
	form
	path string // a file or folder
}

func (s *script) reform(form form, paths []string) {
	if len(paths) == 0 || s.original != nil {
		s.ts.Fatalf("name files or folders, before the first chartmod command")
	}
	for _, path := range paths {
		path = s.ts.MkAbs(path)
		s.forms = append(s.forms, appliedForm{form, path})
		s.ts.Check(filepath.WalkDir(path, func(file string, entry os.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			return os.WriteFile(file, []byte(form.apply(s.ts.ReadFile(file))), 0o644)
		}))
	}
}

// formsOf returns the forms that a file of chart/ must have.
func (s *script) formsOf(name string) []appliedForm {
	_, existed := s.original[name]
	file := filepath.Join(s.chart(), name)
	return slices.DeleteFunc(slices.Clone(s.forms), func(f appliedForm) bool {
		within := file == f.path || strings.HasPrefix(file, f.path+string(filepath.Separator))
		return !within || !existed && !f.inherited
	})
}

func (s *script) parse(t testing.TB) *txtar.Archive {
	t.Helper()
	archive, err := txtar.ParseFile(s.archive)
	if err != nil {
		t.Fatal(err)
	}
	return archive
}

// want returns all that chart/ must hold.
func (s *script) want(t testing.TB) map[string]string {
	files := maps.Clone(s.original)
	for _, file := range s.parse(t).Files {
		if name, ok := strings.CutPrefix(file.Name, "want/"); ok {
			files[name] = string(file.Data)
			for _, form := range s.formsOf(name) {
				files[name] = form.apply(files[name])
			}
		}
	}
	return files
}

// writeWant stores files plainly, so a result that lost its form still fails.
func (s *script) writeWant(t testing.TB, result map[string]string) {
	archive := s.parse(t)
	archive.Files = slices.DeleteFunc(archive.Files, func(file txtar.File) bool {
		return strings.HasPrefix(file.Name, "want/")
	})
	for _, name := range slices.Sorted(maps.Keys(result)) {
		text := result[name]
		if old, existed := s.original[name]; existed && old == text {
			continue
		}
		for _, form := range s.formsOf(name) {
			text = form.undo(text)
		}
		archive.Files = append(archive.Files, txtar.File{Name: "want/" + name, Data: []byte(text)})
	}
	testtool.Write(t, filepath.Dir(s.archive), map[string]string{filepath.Base(s.archive): string(txtar.Format(archive))})
}

func compareFiles(t testing.TB, source string, want, got map[string]string) {
	t.Helper()
	visible := strings.NewReplacer("\r", "<CR>", "\ufeff", "<BOM>").Replace
	for _, name := range slices.Sorted(maps.Keys(got)) {
		if text, ok := want[name]; !ok || text != got[name] {
			t.Errorf("chart/%s is not as in %s:\n%s", name, source,
				diff.Diff(source, []byte(visible(text)), "chart", []byte(visible(got[name]))))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(want)) {
		if _, ok := got[name]; !ok {
			t.Errorf("chart/%s is missing", name)
		}
	}
}
