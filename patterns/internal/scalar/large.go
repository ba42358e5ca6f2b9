package scalar

import (
	"math"
	"regexp"
	"slices"

	"chartmod/patterns/internal/splice"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/outline"
)

// allDigits does not use int64, which turns "4Mi" and 0.5 into 0.
var allDigits = rewrite.Definition{
	Name:    "allDigits",
	Comment: "Print a large number with all its digits, and not as 4.194304e+06. Any other value stays as it is.",
	Body:    `{{- kindIs "float64" . | ternary (toJson .) . -}}`,
}

// Large matches a number that passes a million, which Go prints with an exponent:
//
//	max_buffer = {{ .Values.bufferBytes }}
func Large(pass *rewrite.Pass) []change.Proposal {
	printsLarge := func(site *outline.Site) bool {
		p := site.Print
		return p.Value != nil && p.Direct && p.Only("default", "required", "quote") && isInText(site) &&
			!minds(site) && mayBeLarge(pass, p.Path())
	}
	var proposals []change.Proposal
	for _, sites := range actions(pass, printsLarge) {
		var claims []change.Claim
		for _, site := range sites {
			large := change.Setting{Path: site.Print.Path(), Form: change.LargeNumber}
			claims = append(claims, ridOf(change.GoFormat, site, large))
		}
		message := subject(sites[0]) + " is printed with an exponent from a million on"
		if place := sites[0].Place(); slices.ContainsFunc(shownNumbers(pass, sites[0].Print.Path()), isRounded) {
			proposals = append(proposals, change.Proposal{
				File: place.File, Offset: place.Offset, Message: message,
				Reason: "Helm reads a number as a float, which loses the last digits of one as large as this",
				Remedy: "Put the value in quotes.",
			})
		} else {
			proposals = append(proposals, propose(place, message, claims, withAllDigits(pass, sites[0])...))
		}
	}
	return proposals
}

// isRounded reports whether a float is too large to hold each whole number.
func isRounded(number float64) bool { return number > 1<<53 }

// isInText reports whether an action prints into a string. Where it is a number of the manifest, 1e+06 does no harm.
func isInText(site *outline.Site) bool {
	return site.Print.Calls("quote") || site.Print.Position != outline.Alone && !isWhole(site, "")
}

var (
	sizeName  = regexp.MustCompile(`(?i)bytes|payload|size|buffer`)
	bytesWord = regexp.MustCompile(`(?i)\bbytes\b`)
)

// mayBeLarge reports whether the chart shows a value at a million or more, or as a number of bytes not far below.
func mayBeLarge(pass *rewrite.Pass, path change.Path) bool {
	const million, near = 1e6, 64 << 10
	return slices.ContainsFunc(shownNumbers(pass, path), func(number float64) bool {
		switch {
		case number != math.Trunc(number), pass.Counted(path):
			return false
		case number >= million:
			return true
		case number >= near:
			return sizeName.MatchString(path.Last()) || bytesWord.MatchString(docs(pass, path))
		}
		return false
	})
}

// withAllDigits returns the ways to print a large number in full, the plainest first.
func withAllDigits(pass *rewrite.Pass, site *outline.Site) (ways [][]change.Edit) {
	const shortOperand = 24
	p, number, quoted := site.Print, pipeline(site), ""
	if len(p.Through) > 0 && p.Through[0].Is("quote") {
		if edit, ok := splice.Without(site, p.Through[0]); ok {
			number, quoted = splice.Edited(site.File, site.Node.Tag.Inner, edit), " | quote"
		}
	}
	if slices.Equal(pass.About(p.Path()).SchemaTypes, []change.Type{change.Integer}) {
		ways = append(ways, []change.Edit{printing(site, number+" | int64"+quoted)})
	}
	operand := splice.Argument(number)
	inline := []change.Edit{printing(site, `kindIs "float64" `+operand+" | ternary (toJson "+operand+") "+operand+quoted)}
	if len(operand) > shortOperand {
		helper, define := pass.Define(site, allDigits)
		ways = append(ways, append(define, printing(site, "include "+helper+" "+operand+quoted)))
	}
	return append(ways, inline)
}
