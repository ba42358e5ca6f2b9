package states

import (
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"
)

// matchesTried is how many texts are made for one regular expression.
const matchesTried = 12

// printable has every ASCII character but the quotes and the backslash, which would end or garble most scalars.
const printable = "a !#$%&()*+,-./0123456789:;<=>?@ABCDEFGHIJKLMNOPQRSTUVWXYZ[]^_`abcdefghijklmnopqrstuvwxyz{|}~"

// matches returns the texts on which a call with a regular expression may act.
func (c call) matches() []Form {
	pattern, isText := c.constant.(string)
	if !isText || !strings.Contains(strings.ToLower(c.function), "regex") {
		return nil
	}
	forms := []Form{{"a text with nearly every ASCII character", printable, Possible}}
	for _, match := range matching(pattern) {
		forms = append(forms, Form{"a match of " + strconv.Quote(pattern), match, Possible},
			Form{"a text with a match of " + strconv.Quote(pattern), word + match + word, Possible})
	}
	return forms
}

// matching returns some texts that a regular expression matches. They differ in the choices that they take,
// in how often they repeat a part, and in the end of a range of characters that they have.
func matching(pattern string) (texts []string) {
	tree, err := syntax.Parse(pattern, syntax.Perl)
	for variant := 0; err == nil && variant < matchesTried; variant++ {
		if text := match(tree, variant); !slices.Contains(texts, text) {
			texts = append(texts, text)
		}
	}
	return texts
}

func match(re *syntax.Regexp, variant int) string {
	repeated := func(counts ...int) string {
		one := match(re.Sub[0], variant)
		return strings.Repeat(one, min(counts[variant%len(counts)], longestText/max(len(one), 1)))
	}
	switch re.Op {
	case syntax.OpLiteral:
		return string(re.Rune)
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return "x"
	case syntax.OpCharClass:
		if ends := printableEnds(re.Rune); len(ends) > 0 {
			return string(ends[variant%len(ends)])
		}
	case syntax.OpAlternate:
		return match(re.Sub[variant%len(re.Sub)], variant/len(re.Sub))
	case syntax.OpQuest:
		return repeated(1, 0)
	case syntax.OpStar:
		return repeated(1, 2, 0)
	case syntax.OpPlus:
		return repeated(1, 2)
	case syntax.OpRepeat:
		return repeated(re.Min, max(re.Max, re.Min))
	}
	var text strings.Builder
	for _, part := range re.Sub {
		text.WriteString(match(part, variant))
	}
	return text.String()
}

// printableEnds returns the first and the last printable ASCII character of each range of a class.
func printableEnds(ranges []rune) (ends []rune) {
	for bounds := range slices.Chunk(ranges, 2) {
		if first, last := max(bounds[0], ' '), min(bounds[1], '~'); first <= last {
			ends = append(ends, first, last)
		}
	}
	return slices.Compact(ends)
}
