package scalar

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"text/template/parse"

	"chartmod/patterns/internal/splice"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/outline"
)

// Comparisons matches a value that is compared with a number as it comes. It is a float in a values file and an
// integer from --set, and Go refuses to compare the one with the other:
//
//	{{- if gt .Values.replicaCount 1.0 }}
func Comparisons(pass *rewrite.Pass) []change.Proposal {
	all := slices.DeleteFunc(calls(pass, "eq", "ne", "lt", "le", "gt", "ge"), func(c call) bool {
		value, _ := c.compared()
		return value == nil || !isNumber(pass, value.Path) || asksForType(c.step.Guards)
	})
	var proposals []change.Proposal
	// A template renders only once all its comparisons of a value are mended.
	for _, group := range groupBy(all, func(c call) string { value, _ := c.compared(); return value.Path.String() }) {
		var claims []change.Claim
		var converted, spelt []change.Edit
		for _, callers := range groupBy(group, call.place) {
			converted = append(converted, callers[0].converted(pass)...)
			spelt = append(spelt, callers[0].spelt(pass)...)
			for _, c := range callers {
				claims = append(claims, c.comparable(pass)...)
			}
		}
		value, number := group[0].compared()
		message := value.Path.String() + " is compared with an integer, which fails for a number in a values file"
		if isFloat(number) {
			message = value.Path.String() + " is compared with a float, which fails for a number from --set"
		}
		ways := slices.CompactFunc([][]change.Edit{converted, spelt}, slices.Equal)
		if len(claims) > 0 {
			proposals = append(proposals, propose(group[0].place(), message, claims, ways...))
		}
	}
	return proposals
}

// compared returns the value and the number that a call compares, or nil.
func (c call) compared() (value, number *outline.Expr) {
	if len(c.Args) != 2 {
		return nil, nil
	}
	for i, arg := range c.Args {
		_, isNumber := c.Args[1-i].Node.(*parse.NumberNode)
		if _, _, isWord := c.operand(arg); isWord && isNumber && arg.Op == outline.Value && len(arg.Path) > 0 {
			return arg, c.Args[1-i]
		}
	}
	return nil, nil
}

func isFloat(number *outline.Expr) bool { return strings.Contains(number.Node.String(), ".") }

// comparable returns the claim that the kind of number which fails today renders.
func (c call) comparable(pass *rewrite.Pass) []change.Claim {
	value, number := c.compared()
	given := change.Setting{Path: value.Path, Form: change.UsualNumber}
	if isFloat(number) {
		given.Form = change.FlagNumber
	}
	claims := claimAbout(pass, c.step, change.Fails, given)
	for i := range claims {
		claims[i].Want.Region, claims[i].Ends = change.Region{}, nil
	}
	return claims
}

// converted gives the value the type of the number. Where the chart shows a fraction, both become floats.
func (c call) converted(pass *rewrite.Pass) []change.Edit {
	value, number := c.compared()
	file := c.step.File
	span, operand, _ := c.operand(value)
	isFraction := func(n float64) bool { return n != math.Trunc(n) }
	switch {
	case isFloat(number):
		return []change.Edit{splice.Replace(file, span, "(float64 "+operand+")")}
	case slices.ContainsFunc(shownNumbers(pass, value.Path), isFraction):
		point := splice.Insert(file, file.SpanOf(number.Node).End, ".0")
		return []change.Edit{splice.Replace(file, span, "(float64 "+operand+")"), point}
	}
	return []change.Edit{splice.Replace(file, span, "(int "+operand+")")}
}

// spelt compares text where the question is one of equality, as a conversion takes "not set" for 0.
func (c call) spelt(pass *rewrite.Pass) []change.Edit {
	if !c.Is("eq", "ne") {
		return c.converted(pass)
	}
	value, number := c.compared()
	file := c.step.File
	span, operand, _ := c.operand(value)
	digits := strconv.FormatFloat(number.Literal.(float64), 'g', -1, 64)
	return []change.Edit{
		splice.Replace(file, span, "(toString "+operand+")"),
		splice.Replace(file, file.SpanOf(number.Node), strconv.Quote(digits)),
	}
}
