package scalar

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"chartmod/patterns/internal/splice"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/outline"
)

// Lists matches a list of words in a field that is one string, where the chart shows what goes between them:
//
//	value: {{ .Values.regions }}
func Lists(pass *rewrite.Pass) []change.Proposal {
	printsList := func(site *outline.Site) bool {
		isText := isWhole(site, "") && site.Type().Shape() == change.String && holdsText(site.Parent)
		return isText && site.Print.Only("quote") && splice.Editable(site) && !minds(site) &&
			isListOfWords(pass, site.Print.Path()) && separator(pass, site) != ""
	}
	var proposals []change.Proposal
	for _, sites := range actions(pass, printsList) {
		site, problem := sites[0], change.WrongType
		if site.Print.Calls("quote") {
			problem = change.GoFormat
		}
		var claims []change.Claim
		for _, caller := range sites {
			claims = append(claims, ridOf(problem, caller, change.Setting{Path: caller.Print.Path(), Form: change.List}))
		}
		operand := splice.Operand(site)
		joined := "join " + strconv.Quote(separator(pass, site)) + " " + operand + " | quote"
		ways := [][]change.Edit{splice.EitherInline(site, `kindIs "slice" `+operand, joined, pipeline(site))}
		if site.Print.Calls("quote") || refusesStrings(pass, site.Print.Path()) {
			ways = slices.Insert(ways, 0, []change.Edit{printing(site, joined)})
		}
		message := subject(site) + " is a list, but " + fieldName(site.Parent) + " is one string"
		proposals = append(proposals, propose(site.Place(), message, claims, ways...))
	}
	return proposals
}

func isListOfWords(pass *rewrite.Pass, path change.Path) bool {
	isCollection := func(item any) bool { return change.TypeOf(item).Collection() }
	return slices.Contains(pass.Shown(path), change.Array) &&
		!slices.ContainsFunc(shown(pass, path.Child(change.Each)), isCollection)
}

var (
	separatorWords = regexp.MustCompile(
		`(?i)\b(comma|space|semicolon)[- ](?:separated|delimited)|` +
			`\b(?:separated|joined) (?:by|with) (?:a )?(comma|space|semicolon)`)
	separators = map[string]string{"comma": ",", "space": " ", "semicolon": ";"}
)

// separator returns what the docs, or another action, put between the items of an action's value, or "".
// A bare list never worked, so for that it is enough that the file joins all its other lists in one way.
func separator(pass *rewrite.Pass, site *outline.Site) string {
	path := site.Print.Path()
	if words := separatorWords.FindStringSubmatch(docs(pass, path)); words != nil {
		return separators[strings.ToLower(words[1]+words[2])]
	}
	var found []string
	for _, c := range calls(pass, "join") {
		if len(c.Args) != 2 {
			continue
		}
		between, _ := c.Args[0].Text()
		if c.Args[1].Op == outline.Value && c.Args[1].Path.Equal(path) {
			return between
		} else if c.step.File == site.File && !site.Print.Calls("quote") {
			found = append(found, between)
		}
	}
	if len(slices.Compact(found)) != 1 {
		return ""
	}
	return found[0]
}
