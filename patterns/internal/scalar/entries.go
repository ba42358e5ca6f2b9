package scalar

import (
	"slices"
	"strings"

	"chartmod/patterns/internal/splice"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/outline"
	"chartmod/rewrite/tmpl"
)

// Literals matches a number or a switch that the template itself writes where a string must be:
//
//	prometheus.io/scrape: true
func Literals(pass *rewrite.Pass) []change.Proposal {
	var fields []*outline.Site
	for _, site := range pass.Sites {
		isField := site.Kind == outline.Key || site.Kind == outline.Item
		if isField && !site.Doc.Detached && losesItsType(literal(site)) && site.Type().Shape() == change.String {
			fields = append(fields, site)
		}
	}
	var proposals []change.Proposal
	for _, sites := range outline.ByPlace(fields, func(site *outline.Site) *outline.Site { return site }) {
		file, word := sites[0].File, literal(sites[0])
		line, _, _ := strings.Cut(file.Text[sites[0].Offset:file.LineEnd(sites[0].Offset)], " #")
		before, isWritten := strings.CutSuffix(strings.TrimRight(line, " \t"), " "+word)
		if !isWritten {
			continue // A helper writes it, or a branch.
		}
		var claims []change.Claim
		for _, site := range sites {
			region := change.Region{Path: site.Path()}
			if site.KeyEnd > 0 {
				region = change.Region{Path: change.Path{site.Key}, Beside: true}
			}
			claims = append(claims, change.Claim{
				At: site.ID, Want: change.Want{Region: region, Gone: change.WrongType, Literal: word, As: change.Word},
				Drops: []change.Region{region},
			})
		}
		start := sites[0].Offset + len(before) + 1
		edit := splice.Replace(file, tmpl.Span{Start: start, End: start + len(word)}, `"`+word+`"`)
		message := word + " has no quotes, but " + fieldName(sites[0]) + " must be a string"
		proposals = append(proposals, propose(sites[0].Place(), message, claims, []change.Edit{edit}))
	}
	return proposals
}

// literal returns what stands beside a key or a dash, with its quotes and without a comment.
func literal(site *outline.Site) string {
	text, _, _ := strings.Cut(site.Inline, " #")
	return strings.TrimSpace(text)
}

var stringMap = rewrite.Definition{
	Name:    "stringMap",
	Comment: "Print a map as YAML, with its numbers and booleans as strings.",
	Body: `{{- $entries := deepCopy (list .) | first -}}
{{- if kindIs "map" . -}}
{{- range $key, $value := . -}}
{{- if has (kindOf $value) (list "bool" "float64" "int64") -}}
{{- $_ := set $entries $key (toJson $value) -}}
{{- end -}}
{{- end -}}
{{- end -}}
{{- toYaml $entries -}}`,
}

// Entries matches a dump of labels or annotations whose default has a number or a switch among them:
//
//	annotations: {{- toYaml .Values.annotations | nindent 4 }}
func Entries(pass *rewrite.Pass) []change.Proposal {
	dumpsMistyped := func(site *outline.Site) bool {
		p := site.Print
		if !p.Calls("toYaml") || !p.Only("toYaml", "indent", "nindent") || !splice.Editable(site) {
			return false
		}
		defaults := below(pass.Default(p.Path()), change.Path{change.Each})
		holdsStrings := site.Type().Free() && site.Type().Field(change.Each).Shape() == change.String
		return holdsStrings && slices.ContainsFunc(defaults, isNumberOrSwitch)
	}
	var proposals []change.Proposal
	for _, sites := range actions(pass, dumpsMistyped) {
		site := sites[0]
		var claims []change.Claim
		for _, caller := range sites {
			claims = append(claims, ridOf(change.WrongType, caller))
		}
		helper, define := pass.Define(site, stringMap)
		start := site.File.SpanOf(site.Print.Through[len(site.Print.Through)-1].Node).Start
		call := splice.Replace(site.File, tmpl.Span{Start: start, End: start + len("toYaml")}, "include "+helper)
		message := "the default of " + subject(site) + " has a number or a boolean, but " + site.Parent.Key + " are strings"
		proposal := propose(site.Place(), message, claims, append(define, call))
		proposal.Remedy = "Quote it in values.yaml."
		proposals = append(proposals, proposal)
	}
	return proposals
}
