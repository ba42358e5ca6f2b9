package rewrite

import (
	"errors"
	"maps"
	"strings"
	"text/template/parse"

	"chartmod/rewrite/change"
	"chartmod/rewrite/tmpl"
)

// writeIgnores adds the comments that the choice asks for. They come after all edits, so that none parts a
// comment from its line, and before the last proof.
func (t *try) writeIgnores() error {
	if t.options.Choice == nil {
		return nil
	}
	for _, asked := range t.options.Choice.Ignore {
		file := asked.Place.File
		offset := lineOffset(t.original[file], asked.Place.Line)
		edit, err := t.ignoreEdit(asked, t.history.current(file, offset))
		if err != nil {
			finding := t.at(file, offset)
			finding.Line, finding.Pattern = asked.Place.Line, asked.Place.Pattern
			finding.Message, finding.Reason = "the comment that silences this finding was not written", err.Error()
			finding.Remedy = "Write it by hand, or use --skip."
			t.unwritten = append(t.unwritten, finding)
		} else if err := t.edit(map[string][]change.Edit{file: {edit}}); err != nil {
			return err
		}
	}
	return nil
}

// ignoreEdit returns a comment for the line at an offset, in a form that changes no byte of any render.
func (t *try) ignoreEdit(asked Ignore, offset int) (change.Edit, error) {
	file := tmpl.File{Name: asked.Place.File, Text: t.prover.Text(asked.Place.File)}
	if err := asked.Check(); err != nil {
		return change.Edit{}, err
	}
	for _, why := range []string{t.lock(file.Name), t.refusedAll} {
		if why != "" {
			return change.Edit{}, errors.New(why)
		}
	}
	if file.Text == "" {
		return change.Edit{}, errors.New(file.Name + " is no template")
	}
	start := file.LineStart(offset)
	comment := "/* " + ignoreWord + " " + asked.Place.Pattern + ": " + strings.TrimSpace(asked.Reason) + " */"
	for _, tag := range []string{"{{- " + comment + "}}", "{{" + comment + " -}}"} {
		line := file.Margin(offset) + tag + change.Newline(file.Text)
		if printsTheSame(file.Text, file.Text[:start]+line+file.Text[start:]) {
			return change.Edit{File: file.Name, Start: start, End: start, Text: line}, nil
		}
	}
	return change.Edit{}, errors.New("a comment above this line would change what the template prints")
}

// printsTheSame reports whether two templates are the same once comments and trimmed space are gone.
func printsTheSame(before, after string) bool {
	plain := func(text string) (map[string]*parse.Tree, error) {
		tree, trees := parse.New(""), map[string]*parse.Tree{}
		tree.Mode = parse.SkipFuncCheck
		_, err := tree.Parse(strings.TrimPrefix(text, change.BOM), "", "", trees)
		return trees, err
	}
	old, oldErr := plain(before)
	now, nowErr := plain(after)
	same := func(a, b *parse.Tree) bool { return a.Root.String() == b.Root.String() }
	return oldErr == nil && nowErr == nil && maps.EqualFunc(old, now, same)
}
