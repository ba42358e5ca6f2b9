package states

import (
	"maps"
	"slices"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/outline"
)

// readsTheContext is a text for tpl that tells whether each part of the top context is there.
const readsTheContext = "{{.Release.Name}}-{{.Chart.Name}}-" +
	"{{kindOf .Values}}-{{kindOf .Files}}-{{kindOf .Capabilities}}"

// oddWords need quotes, or an escape inside them.
var oddWords = []struct{ name, text string }{
	{"quotes in its words", `it's "one"`},
	{"several lines in its words", "one\ntwo"},
	{"a number for its words", "8080"},
}

// oddContents gives the values of a step the usual shape, and words that some functions treat apart.
func (t *tour) oddContents(side Side, step *outline.Step, at State) {
	paths := side.Outline.ValuesOf(step.Expr)
	for _, g := range step.Guards.All() {
		if isPaired := g.Expr.Op == outline.Value && side.Outline.Used(g.Expr.Path, outline.Paired); isPaired {
			paths = append(paths, g.Expr.Path)
		}
	}
	for _, path := range paths[:min(len(paths), maxVaried)] {
		if !t.hasHadAnEffect(path) || !t.once("contents", path.String(), at.ID()) {
			continue
		}
		usual := t.Old.fill(path, at, Spec{Single: true})
		templated := withLeaves(usual, func(string) string { return readsTheContext })
		t.form(path, at, Form{"a template in its text", templated, Possible})
		punctuated := withLeaves(Reworded(usual, word, "One.two/"+word), func(text string) string { return text + "&<x>" })
		t.form(path, at, Form{"capitals and punctuation in its words", punctuated, Possible})
		for _, odd := range oddWords {
			if change.TypeOf(usual).Collection() { // A string has such forms of its own.
				t.form(path, at, Form{odd.name, withLeaves(usual, func(string) string { return odd.text }), Possible})
			}
		}
	}
}

// withLeaves returns a value whose strings are others.
func withLeaves(value any, reword func(string) string) any {
	switch value := value.(type) {
	case string:
		return reword(value)
	case []any:
		list := slices.Clone(value)
		for i, item := range list {
			list[i] = withLeaves(item, reword)
		}
		return list
	case map[string]any:
		object := maps.Clone(value)
		for key, entry := range object {
			object[key] = withLeaves(entry, reword)
		}
		return object
	}
	return value
}

// borrowedWords gives the values of a step the words that it compares or joins them with: the release's name and
// namespace, each other's, and its own constants in other capitals.
func (t *tour) borrowedWords(step *outline.Step, at State) {
	var words []string
	changesCase := step.Expr.Calls("lower", "upper", "title")
	step.Expr.Visit(func(e *outline.Expr) {
		value, _ := t.Eval(e, at)
		text, _ := value.(string)
		switch {
		case e.Op == outline.Context && e.Path.Equal(change.Path{"Release", "Name"}):
			words = append(words, at.Name())
		case e.Op == outline.Literal && changesCase:
			words = append(words, strings.ToUpper(text), strings.ToLower(text))
		case e.Op == outline.Context, e.Op == outline.Value:
			words = append(words, text)
		}
	})
	words = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(words))), func(w string) bool { return w == "" })
	values := step.Expr.Values()
	for _, value := range values[:min(len(values), maxVaried)] {
		shape := change.TypeOf(t.Old.Usual(value.Path, at).Value)
		if now := change.TypeOf(Get(at.Values, value.Path)); now == change.Array {
			shape = now
		}
		for _, word := range words[:min(len(words), maxVaried)] {
			if borrowed := map[change.Type]any{change.String: word, change.Array: []any{word}}[shape]; borrowed != nil {
				t.addPossible(t.With(at, value.Path, borrowed), at)
			}
		}
	}
}
