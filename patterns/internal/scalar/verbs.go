package scalar

import (
	"regexp"
	"slices"
	"strings"

	"chartmod/patterns/internal/splice"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/outline"
	"chartmod/rewrite/tmpl"
)

var verb = regexp.MustCompile(`%[-+# \d.]*[a-zA-Z%\[*]`)

// Verbs matches a number of values.yaml, which is a float, under a verb that prints %!d(float64=8080):
//
//	{{ printf "0.0.0.0:%d" .Values.port }}
func Verbs(pass *rewrite.Pass) []change.Proposal {
	var proposals []change.Proposal
	for _, callers := range groupBy(calls(pass, "printf"), call.place) {
		var claims []change.Claim
		var edits []change.Edit
		var first change.Path
		for _, c := range callers {
			mends, given := c.misprinted(pass)
			if len(mends) == 0 {
				continue
			}
			if claims = append(claims, claimAbout(pass, c.step, change.GoFormat, given)...); first == nil {
				edits, first = mends, given.Path
			}
		}
		if len(claims) > 0 {
			for i := range claims {
				claims[i].Ends = append(slices.Clip(claims[i].Ends), change.Collection) // %d prints an empty list as [].
			}
			message := "the verb of printf does not fit the type of " + first.String()
			proposals = append(proposals, propose(callers[0].place(), message, claims, edits))
		}
	}
	return proposals
}

// misprinted returns the edits for the arguments of a printf that do not fit their verbs, and the first of those.
func (c call) misprinted(pass *rewrite.Pass) (edits []change.Edit, first change.Setting) {
	if len(c.Args) < 2 || c.Args[0].Op != outline.Literal || c.Args[0].Borrowed {
		return nil, first
	}
	span, format, ok := c.operand(c.Args[0])
	verbs := slices.DeleteFunc(verb.FindAllStringIndex(format, -1), func(at []int) bool { return format[at[1]-1] == '%' })
	if !ok || len(verbs) != len(c.Args)-1 || strings.Contains(format, "%[") {
		return nil, first
	}
	for i, arg := range c.Args[1:] {
		if arg.Op != outline.Value || len(arg.Path) == 0 {
			continue
		}
		at, isNumber := verbs[i][1]-1, len(shownNumbers(pass, arg.Path)) > 0
		form := change.UsualNumber
		switch argSpan, operand, isWord := c.operand(arg); {
		case format[at] == 'd' && isWord && mayBeLarge(pass, arg.Path):
			edits = append(edits, splice.Replace(c.step.File, argSpan, "(int64 "+operand+")"))
		case format[at] == 's' && isSwitch(pass, arg.Path):
			form = change.Switch
			fallthrough
		case isNumber && (format[at] == 's' || format[at] == 'd'):
			letter := tmpl.Span{Start: span.Start + at, End: span.Start + at + 1}
			edits = append(edits, splice.Replace(c.step.File, letter, "v"))
		default:
			continue
		}
		if first.Path == nil {
			first = change.Setting{Path: arg.Path, Form: form}
		}
	}
	return edits, first
}
