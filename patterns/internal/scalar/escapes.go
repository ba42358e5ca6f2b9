package scalar

import (
	"regexp"
	"slices"
	"strings"

	"chartmod/patterns/internal/splice"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/outline"
)

// bareQuote is a double quote without a backslash of its own.
var bareQuote = regexp.MustCompile(`(^|[^\\])(\\\\)*"`)

var escaped = rewrite.Definition{
	Name:    "escaped",
	Comment: "Print a value between double quotes. One whose quotes are escaped already stays as it is.",
	Body: "{{- if regexMatch `" + bareQuote.String() + "` (toString .) -}}\n" +
		"{{- quote . | trimPrefix `\"` | trimSuffix `\"` -}}\n{{- else -}}\n{{- . -}}\n{{- end -}}",
}

// Unescaped matches free text between quotes that are written by hand, which its own quotes end too early:
//
//	value: "--routes={{ .Values.routes }}"
func Unescaped(pass *rewrite.Pass) []change.Proposal {
	breaks := func(site *outline.Site) bool {
		return site.Print.Only() && splice.Editable(site) && isInDoubleQuotes(site) && mayHaveQuotes(pass, site)
	}
	var proposals []change.Proposal
	for _, sites := range actions(pass, breaks) {
		var claims []change.Claim
		for _, site := range sites {
			claims = append(claims, ridOf(change.Fails, site, change.Setting{Path: site.Print.Path(), Form: change.Awkward}))
		}
		helper, define := pass.Define(sites[0], escaped)
		edits := append(define, splice.Through(sites[0], "include "+helper))
		message := subject(sites[0]) + " stands between double quotes, and does not render if it has any of its own"
		proposals = append(proposals, propose(sites[0].Place(), message, withoutEnds(claims), edits))
	}
	return proposals
}

func isInDoubleQuotes(site *outline.Site) bool {
	line := strings.TrimSpace(site.Parent.Inline)
	isOneString := len(line) > 2 && line[0] == '"' && strings.Index(line[1:], `"`) == len(line)-2
	return isOneString && site.Block == nil && site.Print.Position != outline.Alone
}

var optionsName = regexp.MustCompile(`^(options|opts|args|flags)$|[a-z](Options|Opts|Args|Flags)$`)

// mayHaveQuotes reports whether the chart shows an action's value with quotes, or leaves it to users to write a
// program's options into it.
func mayHaveQuotes(pass *rewrite.Pass, site *outline.Site) bool {
	path := site.Print.Path()
	values := shown(pass, path)
	hasQuotes := func(value any) bool {
		text, _ := value.(string)
		return bareQuote.MatchString(text)
	}
	isOptions := optionsName.MatchString(path.Last()) && site.Parent.Parent.Type().Name() == "EnvVar"
	return slices.ContainsFunc(values, hasQuotes) || isOptions && len(values) == 0 && len(pass.Shown(path)) == 0
}
