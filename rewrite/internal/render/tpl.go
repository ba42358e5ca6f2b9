package render

import (
	"slices"
	"strings"

	"chartmod/rewrite/internal/footprint"
	"chartmod/rewrite/tmpl"
)

// Helm's tpl copies all templates and functions on each call, though most texts have no action and come out as they
// went in. So a session calls it only for the others:
//
//	tpl .Values.host $   becomes   chartmodTpl .Values.host $ | include "chartmod-tpl"
const (
	tplHelperName = "chartmod-tpl"
	tplHelper     = `{{ define "` + tplHelperName + `" }}` +
		`{{ if .IsPlain }}{{ .Text }}{{ else }}{{ tpl .Text .Context }}{{ end }}{{ end }}`
)

// A tplCall holds the arguments of a call of tpl.
type tplCall struct {
	Text    string
	Context any
	IsPlain bool
}

// withTplHelper returns a template whose calls of tpl go through the helper. Each line stays where it is.
func withTplHelper(text string) string {
	const ending = ` | include "` + tplHelperName + `"`
	var starts, ends []int
	for _, command := range tmpl.Calls(text, "tpl") {
		starts, ends = append(starts, command.Start), append(ends, command.End)
	}
	if len(starts) == 0 {
		return text
	}
	var out strings.Builder
	done := 0
	for _, at := range slices.Sorted(slices.Values(slices.Concat(starts, ends))) {
		out.WriteString(text[done:at])
		if done = at; slices.Contains(starts, at) {
			out.WriteString(footprint.TplFunc)
			done += len("tpl")
		} else {
			out.WriteString(ending)
		}
	}
	return out.String() + text[done:]
}

// startTpl is the function that takes tpl's arguments.
func (s *session) startTpl(text string, context any) tplCall {
	if !strings.Contains(text, "{{") {
		return tplCall{Text: strings.ReplaceAll(text, noValue, ""), IsPlain: true}
	}
	s.unrepeatable++ // It may read anything in the context.
	// The text, or one that it hands to tpl in turn, may give a helper another body.
	s.isSuspended = s.isSuspended || mayDefine(text) || strings.Contains(text, "tpl")
	return tplCall{Text: text, Context: context}
}
