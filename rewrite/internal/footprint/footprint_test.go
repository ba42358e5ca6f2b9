package footprint

import (
	"slices"
	"strings"
	"testing"

	"chartmod/rewrite/tmpl"
)

// paths lists what a footprint covers. A path that ends in * is read whole.
func (f *Footprint) paths(at string) (all []string) {
	if f.isWhole {
		return []string{at + "*"}
	}
	for _, read := range f.fields {
		all = append(all, read.paths(at+"."+read.name)...)
	}
	if all == nil {
		return []string{at}
	}
	return slices.Sorted(slices.Values(all))
}

// The tests of package render show that a footprint covers enough. This one shows that it covers little.
func TestAFootprintCoversLittle(t *testing.T) {
	of := func(text string, callee *Footprint) (*Footprint, *Body) {
		file, err := tmpl.Parse("_helpers.tpl", `{{ define "h" }}`+text+`{{ end }}`)
		if err != nil {
			t.Fatal(err)
		}
		body := NewBody(file.Defines[0])
		return Of([]*Body{body}, func(string) *Footprint { return callee }), body
	}
	name, _ := of(`{{ .context.Chart.Name }}`, nil)
	for text, want := range map[string]string{
		`{{ if .Values.a }}{{ .Values.b.c | quote }}{{ end }}`:         ".Values.a .Values.b.c*",
		`{{ with .Values.a }}{{ $b := .b }}{{ $b.c }}{{ end }}`:        ".Values.a.b.c*",
		`{{ include "name" (dict "context" $ "unused" .Values) }}`:     ".Chart.Name* .Values",
		`{{ hasKey .Values "a" }}{{ index .Values "b" }}`:              ".Values.a .Values.b*",
		`{{ ` + TplFunc + ` .Values.a $ }}`:                            ".Values.a*",
		`{{ if .a }}{{ ` + TplFunc + ` .b (merge dict .) }}{{ end }}`:  ".a gap",
		`{{ range .Values.list }}{{ .name }}{{ $.Values.a }}{{ end }}`: ".Values.a* .Values.list*",
	} {
		f, body := of(text, name)
		if got := strings.Join(f.paths(""), " ") + strings.Repeat(" gap", len(body.Gaps)); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}
