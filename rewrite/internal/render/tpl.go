package render

import (
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/footprint"
	"chartmod/rewrite/tmpl"
)

// Helm's tpl copies all templates and functions on each call, though most texts have no action and come out as they
// went in. So a session calls it only for the others:
//
//	tpl .Values.host $   becomes   include "chartmod-tpl" (chartmodTpl .Values.host $)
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
	const include = `include "` + tplHelperName + `"`
	var edits []change.Edit
	for _, command := range tmpl.Calls(text, "tpl") {
		start, end := include+" ("+footprint.TplFunc, ")"
		if isPiped := strings.HasSuffix(strings.TrimSpace(text[:command.Start]), "|"); isPiped {
			start, end = footprint.TplFunc, " | "+include
		}
		edits = append(edits, change.Edit{Start: command.Start, End: command.Start + len("tpl"), Text: start},
			change.Edit{Start: command.End, End: command.End, Text: end})
	}
	if rewritten, err := change.Apply(text, edits); err == nil && len(edits) > 0 {
		return rewritten
	}
	return text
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
