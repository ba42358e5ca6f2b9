package rewrite

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/tmpl"
)

const ignoreWord = "chartmod:ignore"

// Comments are found in the plain text, as they must also work in a template that does not parse.
var (
	templateComment = regexp.MustCompile(`(?s)\{\{(?:-\s)?/\*(.*?)\*/(?:\s-)?\}\}`)
	yamlComment     = regexp.MustCompile(`(?m)(?:^\x{FEFF}?|[ \t])#(.*)`)
	ignoreText      = regexp.MustCompile(`^\s*` + ignoreWord + `\b(?:\s+([\w-]+):\s*\S)?`)
)

// Ignored returns the places that the chartmod:ignore comments of a file cover. Its name is relative to the chart.
// A template has template comments, and any other file YAML comments.
func Ignored(name, text string) []change.Place {
	var places []change.Place
	for _, comment := range ignoresIn(name, text) {
		if comment.covers.Pattern != "" {
			places = append(places, comment.covers)
		}
	}
	return places
}

func findIgnores(templates map[string]string) []*ignore {
	var all []*ignore
	for _, name := range slices.Sorted(maps.Keys(templates)) {
		all = append(all, ignoresIn(name, templates[name])...)
	}
	return all
}

func ignoresIn(name, text string) []*ignore {
	if !strings.Contains(text, ignoreWord) {
		return nil
	}
	syntax, file := yamlComment, tmpl.File{Text: text}
	if strings.HasPrefix(name, "templates/") || strings.Contains(text, "/* "+ignoreWord) {
		syntax = templateComment
	}
	var all, row []*ignore
	line, counted := 1, 0
	for _, at := range syntax.FindAllStringSubmatchIndex(text, -1) {
		words := ignoreText.FindStringSubmatch(text[at[2]:at[3]])
		if words == nil {
			continue
		}
		line += strings.Count(text[counted:at[0]], "\n")
		if continuesRow := len(row) > 0 && row[0].covers.Line == line && file.StartsLine(at[0]); !continuesRow {
			row = nil
		}
		line, counted = line+strings.Count(text[at[0]:at[1]], "\n"), at[1]
		comment := &ignore{covers: change.Place{Pattern: words[1], File: name}, offset: at[0]}
		all, row = append(all, comment), append(row, comment)
		for _, above := range row { // Comments in a row all cover the line after the last.
			above.covers.Line = line + 1
		}
	}
	return all
}

func (j *job) ignoring(place change.Place) *ignore {
	for _, comment := range j.ignores {
		if comment.covers == place {
			return comment
		}
	}
	return nil
}
