package tmpl_test

import (
	"errors"
	"strings"
	"testing"
	"text/template/parse"

	"pgregory.net/rapid"

	"chartmod/internal/testtool"
	"chartmod/rewrite/change"
	"chartmod/rewrite/tmpl"
)

// template draws a valid template, with all that could mislead a scanner.
func template(depth int) *rapid.Generator[string] {
	return rapid.Custom(func(t *rapid.T) string {
		tag := func(inner string) string {
			left := rapid.SampledFrom([]string{"{{", "{{ ", "{{- ", "{{-\n\t"}).Draw(t, "left")
			return left + inner + rapid.SampledFrom([]string{"}}", " }}", " -}}", "\r\n-}}"}).Draw(t, "right")
		}
		pipeline := func() string {
			return rapid.SampledFrom([]string{
				".", "$", ".Values.a.b", "$.Values.end", `"}}"`, "`{{ end }}`", `'}'`, `"a\"}}"`, "-3", "(.a).b.c",
				`printf "%s" (index . "a-b") | indent 4`, "ifx", "ended 1", "(f (g .é))",
			}).Draw(t, "pipeline")
		}
		var out strings.Builder
		for range rapid.IntRange(0, 4).Draw(t, "nodes") {
			switch kind := rapid.IntRange(0, 3+min(depth, 1)*2).Draw(t, "kind"); kind {
			case 0:
				out.WriteString(rapid.SampledFrom([]string{"a: b\n", "\r\n", " \t", "}}", "{ {x", "é", change.BOM, "- "}).Draw(t,
					"text"))
			case 1:
				out.WriteString(rapid.SampledFrom([]string{"{{/* }} {{ end }} */}}", "{{- /* \" */ -}}", "{{/**/}}"}).Draw(t,
					"comment"))
			case 2:
				out.WriteString(tag(rapid.SampledFrom([]string{"", "$v := ", `template "a b" `}).Draw(t, "lead") + pipeline()))
			case 3:
				out.WriteString(tag(`template "x"`))
			default:
				word := rapid.SampledFrom([]string{"if", "with", "range"}).Draw(t, "word")
				out.WriteString(tag(word+" "+pipeline()) + template(depth-1).Draw(t, "body"))
				if word != "range" && rapid.Bool().Draw(t, "chained") {
					out.WriteString(tag("else "+word+" "+pipeline()) + template(depth-1).Draw(t, "body"))
				}
				if rapid.Bool().Draw(t, "else") {
					out.WriteString(tag("else") + template(depth-1).Draw(t, "body"))
				}
				out.WriteString(tag("end"))
			}
		}
		return out.String()
	})
}

// lossless returns what is wrong with the tree of a text, or "".
func lossless(file *tmpl.File, text string) string {
	if file.String() != text {
		return "it prints back as " + file.String()
	}
	for node := range tmpl.Walk(file.Nodes) {
		for _, pipe := range node.Pipes() {
			for command := range tmpl.Commands(pipe) {
				for _, arg := range command.Args {
					switch arg.(type) {
					case *parse.FieldNode, *parse.VariableNode, *parse.StringNode, *parse.IdentifierNode:
						if got := file.Source(file.SpanOf(arg)); got != arg.String() {
							return "the span of " + arg.String() + " holds " + got
						}
					}
				}
			}
		}
	}
	return ""
}

func TestTreePrintsBack(t *testing.T) {
	testtool.SeedRapid(t)
	rapid.Check(t, func(t *rapid.T) {
		text := template(3).Draw(t, "top") + `{{ define "d" }}` + template(2).Draw(t, "define") + "{{ end }}"
		file, err := tmpl.Parse("t.yaml", text)
		if err != nil {
			t.Fatal(err)
		}
		if why := lossless(file, text); why != "" {
			t.Fatal(why)
		}
	})
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		`{{- if .a }}x{{ else if (.b).c }}y{{ else }}z{{ end -}}`, `{{ define "a" }}{{ block "b" . }}{{ end }}{{ end }}`,
		"{{ range $i, $v := .a }}{{ break }}{{ end }}", "{{/* }} */}}{{ `}}` | f '}' }}",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if file, err := tmpl.Parse("t.yaml", text); err == nil {
			if why := lossless(file, text); why != "" {
				t.Fatal(why)
			}
		}
	})
}

func TestElseIfIsABranch(t *testing.T) {
	file, err := tmpl.Parse("t.yaml", "{{ if .a }}1{{- else if .b }} 2 {{- else }}3{{ end }}")
	if err != nil {
		t.Fatal(err)
	}
	branches := file.Nodes[0].Branches
	if len(file.Nodes) != 1 || len(branches) != 3 || branches[1].Tag.Pipe.String() != ".b" ||
		file.Source(branches[1].Body[0].Kept) != " 2" {
		t.Errorf("got %d nodes, and the branches %+v", len(file.Nodes), branches)
	}
}

func TestFaultsNameTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		"a\n{{ if .a }}\n{{ else }}{{ else }}{{ end }}": "t.yaml:3: expected end; found {{else}}",
		"\n" + strings.Repeat("{{ if . }}", 201):        "t.yaml:2: nests deeper than the limit of 200",
	} {
		_, err := tmpl.Parse("t.yaml", text)
		if _, ok := errors.AsType[*change.Fault](err); !ok || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func BenchmarkParse(b *testing.B) {
	text := strings.Repeat("{{- with .Values.a.b }}\nkey:\n  {{- toYaml . | nindent 2 }}\n{{- end }}\n"+
		"name: {{ include \"x\" $ | quote }}\n", 1000)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		if _, err := tmpl.Parse("t.yaml", text); err != nil {
			b.Fatal(err)
		}
	}
}
