package tmpl_test

import (
	"slices"
	"testing"

	"chartmod/rewrite/tmpl"
)

func TestCalls(t *testing.T) {
	for text, want := range map[string][]string{
		`{{- tpl .a $ -}}`:                           {"tpl .a $"},
		`{{ tpl (toYaml .a | trim) $ | nindent 2 }}`: {"tpl (toYaml .a | trim) $"},
		`{{ $x := tpl (tpl ")|" .) . }}`:             {`tpl (tpl ")|" .) .`, `tpl ")|" .`},
		"{{ else if tpl\n.a . }}{{ $ | tpl .b }}":    {"tpl\n.a .", "tpl .b"},
		`{{ template "a b" tpl .a . }}`:              {"tpl .a ."},

		`tpl .a . {{/* tpl .a . */}}{{ "tpl .a ." }}{{ .tpl .a }}{{ $tpl | f }}{{ f tpl .a }}{{ tplx .a }}`: nil,
	} {
		var got []string
		for _, span := range tmpl.Calls(text, "tpl") {
			got = append(got, text[span.Start:span.End])
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}
