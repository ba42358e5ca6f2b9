package scalar

import (
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"chartmod/patterns/internal/splice"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/outline"
)

// asString takes the place of `quote` where users may have got round its lack with quotes inside their strings.
var asString = rewrite.Definition{
	Name: "asString",
	Comment: "Quote a value that YAML would refuse, or take for a number or a boolean.\n" +
		"Any other stays as it is, so that a string may bring its own quotes.",
	Body: `{{- $read := print "value: " . | fromYaml -}}
{{- if kindIs "float64" . -}}
{{- toJson . | quote -}}
{{- else if or (has (kindOf $read.value) (list "bool" "float64")) (and (kindIs "string" .) $read.Error) -}}
{{- quote . -}}
{{- else -}}
{{- . -}}
{{- end -}}`,
}

// Unquoted matches a number or a switch in a field that must be a string:
//
//	value: {{ .Values.wait }}
func Unquoted(pass *rewrite.Pass) []change.Proposal {
	var proposals []change.Proposal
	for _, sites := range actions(pass, func(site *outline.Site) bool { return fillsString(site) && !minds(site) }) {
		var claims []change.Claim
		site := sites[0]
		message := fieldName(site.Parent) + " must be a string, but " + subject(site) + " arrives as a number or a boolean"
		for _, caller := range sites {
			if given, found := mistypedWith(pass, caller); found {
				claims = append(claims, ridOf(change.WrongType, caller, given...))
			} else if path := caller.Print.Path(); caller.Print.Only() && path != nil && breaksYAML(pass.Default(path)) {
				claims = append(claims, wordClaims(caller)...)
				message = subject(site) + " has no quotes, and its default is no YAML without them"
			}
		}
		if len(claims) > 0 {
			proposals = append(proposals, propose(site.Place(), message, claims, quotings(pass, sites)...))
		}
	}
	return proposals
}

// breaksYAML reports whether a value is a line of text that cannot follow a key as it is, such as "*/5 * * * *".
func breaksYAML(value any) bool {
	text, _ := value.(string)
	var read map[string]any
	return text != "" && !strings.Contains(text, "\n") && yaml.Unmarshal([]byte("value: "+text), &read) != nil
}

// minds reports whether an action asks for the type of what it prints, and so has taken care of it.
func minds(site *outline.Site) bool {
	return site.Print.Uses("kindIs", "kindOf", "typeIs", "toYaml") || asksForType(site.Guards)
}

func asksForType(guards *outline.Guard) bool {
	return slices.ContainsFunc(guards.All(), func(g *outline.Guard) bool {
		return g.Expr.Calls("kindIs", "typeIs", "kindOf", "typeOf")
	})
}

// fieldName names a key or an item, without the way to it.
func fieldName(field *outline.Site) string {
	switch {
	case field.Kind == outline.Item:
		return "an item of " + field.Parent.Key
	case strings.Contains(field.Key, outline.Hole):
		return "an entry of " + field.Parent.Key
	case field.Parent.Type().Name() == "EnvVar":
		return "an env " + field.Key
	default:
		return field.Key
	}
}

// mistypedWith reports whether the chart shows that an action prints a number or a switch,
// and returns what must be set for that. Mostly the defaults do.
func mistypedWith(pass *rewrite.Pass, site *outline.Site) (given []change.Setting, found bool) {
	for _, e := range results(pass, site.Print.Expr) {
		switch {
		case e.Op == outline.Value && len(e.Path) > 0:
			if form, mayBe := mistypedForm(pass, site, e.Path); mayBe && form != "" {
				return []change.Setting{{Path: e.Path, Form: form}}, true
			} else if mayBe {
				found = true
			}
		case e.Op == outline.Literal:
			found = found || losesItsType(e.Literal)
		case e.Op == outline.Context:
			found = found || e.Path.Last() == "Revision" || e.Path.Last() == "AppVersion"
		case e.Is(comparisons...) && !holdsText(site.Parent):
			return nil, false // No name is meant to be "true", so quotes would only hide that the wrong thing is printed.
		default:
			found = found || e.Is(numeric...)
		}
	}
	return nil, found || wasSeenMistyped(pass, site)
}

// wasSeenMistyped reports whether a run of the chart has shown the fault, as it does for the values of ci files.
func wasSeenMistyped(pass *rewrite.Pass, site *outline.Site) bool {
	if path := site.Print.Path(); path != nil && pass.Default(path) == false && standsForNone(pass, path) {
		return false
	}
	return slices.ContainsFunc(pass.Problems(), func(problem rewrite.Problem) bool {
		isHere := problem.Place == site.Place() || problem.Place == site.Parent.Place()
		return isHere && problem.Kind == change.WrongType && isNumberOrSwitch(problem.Value)
	})
}

// mistypedForm reports whether a value may be a number or a switch. It returns no form where its default is one.
func mistypedForm(pass *rewrite.Pass, site *outline.Site, path change.Path) (form change.Form, mayBe bool) {
	values, isText := shown(pass, path), holdsText(site.Parent)
	switch value := pass.Default(path); {
	case value == false && !standsForNone(pass, path):
		return change.Switch, true // The default may be what keeps the line from being printed.
	case value == 0.0 && isText:
		return change.UsualNumber, true
	case losesItsType(value):
		return "", true
	case value != nil && value != "" && !slices.Contains(path, change.Each):
		return "", false
	case !isText && !slices.ContainsFunc(values, losesItsType):
		return "", false // The name of an object is never a number.
	case isSwitch(pass, path) && !standsForNone(pass, path):
		return change.Switch, true
	case slices.ContainsFunc(values, losesItsType), isNumber(pass, path), isUsersEntry(site, path):
		return change.UsualNumber, !slices.ContainsFunc(values, bringsQuotes)
	}
	return "", false
}

var wordName = regexp.MustCompile(
	`(?i)(name|host|ur[il]|secret|path|dir|file|key|password|token|id|user|class|domain|claim|address|email|region)$`)

// standsForNone reports whether false is the chart's way to say that a word is not set, as in `existingSecret: false`.
func standsForNone(pass *rewrite.Pass, path change.Path) bool {
	isName := func(site *outline.Site) bool { return site.Type().Shape() == change.String && !holdsText(site.Parent) }
	return wordName.MatchString(path.Last()) || slices.ContainsFunc(pass.PrintsOf(path), isName)
}

func bringsQuotes(value any) bool {
	text, _ := value.(string)
	return strings.HasPrefix(text, `"`) || strings.HasPrefix(text, "'")
}

// isUsersEntry reports whether users choose both the name and the value of an env variable or an annotation.
// Sooner or later one of those is a port or "true".
func isUsersEntry(site *outline.Site, path change.Path) bool {
	field := site.Parent
	isChosen := func(name *outline.Site) bool { return strings.Contains(name.Inline, outline.Hole) }
	hasChosenName := strings.Contains(field.Key, outline.Hole) || slices.ContainsFunc(field.Parent.Keys("name"), isChosen)
	isEntry := path.Last() == change.Each || path.Last() == "value" && path.Parent().Last() == change.Each
	return isEntry && hasChosenName && (field.Key == "value" || field.Parent.Key == "annotations")
}

// quotings returns the ways to make an action print a string. Plain `quote` will do where no user's string can
// reach it.
func quotings(pass *rewrite.Pass, sites []*outline.Site) (ways [][]change.Edit) {
	site := sites[0]
	takesText := func(caller *outline.Site) bool {
		return slices.ContainsFunc(results(pass, caller.Print.Expr), func(e *outline.Expr) bool {
			if e.Op == outline.Value {
				return !refusesStrings(pass, e.Path) || mayBeLarge(pass, e.Path)
			}
			return bringsQuotes(e.Literal) || !e.Is(numeric...) && len(e.Values()) > 0
		})
	}
	if !slices.ContainsFunc(sites, takesText) {
		ways = append(ways, []change.Edit{printing(site, pipeline(site)+" | quote")})
	}
	helper, define := pass.Define(site, asString)
	return append(ways, append(define, printing(site, "include "+helper+" "+splice.Argument(pipeline(site)))))
}
