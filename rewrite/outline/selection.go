package outline

import (
	"slices"
	"strings"
	"text/template/parse"

	"chartmod/rewrite/change"
	"chartmod/rewrite/tmpl"
)

// A Selection is a value whose word picks an entry, a helper or a file:
//
//	{{ index .Values.presets .Values.size }}
//	{{ include (printf "db.%s" .Values.engine) . }}
type Selection struct {
	By    change.Path
	Among *Expr // the map of which it is a key, or nil
	// Prefix and Suffix stand around the word in a name.
	Prefix, Suffix string
}

// Selections returns those that are written in a step.
func (s *Step) Selections() (all []Selection) {
	if s.pipe == nil {
		return nil
	}
	add := func(word parse.Node, selection Selection) {
		for _, value := range s.Scope.operand(word).Values() {
			selection.By = value.Path
			all = append(all, selection)
		}
	}
	for command := range tmpl.Commands(s.pipe) {
		if len(command.Args) < 3 {
			continue
		}
		first := s.Scope.operand(command.Args[1])
		text, isText := first.Text()
		switch function := command.Args[0].String(); {
		case function == "index", function == "get":
			for _, key := range command.Args[2:] {
				add(key, Selection{Among: first})
				first = first.index(s.Scope.operand(key))
			}
		case isText && (function == "print" || function == "printf") && len(command.Args) == 3:
			if prefix, suffix, _ := strings.Cut(strings.Replace(text, "%v", "%s", 1), "%s"); prefix != "" {
				add(command.Args[2], Selection{Prefix: prefix, Suffix: suffix})
			}
		}
	}
	return all
}

// WordsFor returns the words with which a selection makes one of some names.
func (s Selection) WordsFor(names []string) (words []string) {
	for _, name := range names {
		rest, starts := strings.CutPrefix(name, s.Prefix)
		if word, ends := strings.CutSuffix(rest, s.Suffix); s.Among == nil && starts && ends && word != "" {
			words = append(words, word)
		}
	}
	return words
}

// Uncalled returns the names of the chart's own helpers that no template is seen to call.
func (o *Outline) Uncalled() []string {
	return slices.DeleteFunc(o.HelperNames(), func(name string) bool {
		h := o.Helper(name)
		return !h.Own || len(o.StepsAt(h.File.Name, h.Node.Span)) > 0
	})
}
