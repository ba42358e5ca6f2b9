package tmpl

import (
	"slices"
	"strings"
)

// Calls returns the commands of a valid template that call a function, without parsing it.
func Calls(text, function string) (commands []Span) {
	if !strings.Contains(text, function) {
		return nil
	}
	for _, tag := range scan(text) {
		inner := text[tag.Inner.Start:tag.Inner.End]
		if strings.HasPrefix(inner, "/*") || !strings.Contains(inner, function) {
			continue
		}
		for at := 0; at < len(inner); at = pastToken(inner, at) {
			rest, isNamed := strings.CutPrefix(inner[at:], function)
			if isNamed && strings.IndexAny(rest, spaces) == 0 && startsACommand(inner[:at]) {
				commands = append(commands, Span{tag.Inner.Start + at, tag.Inner.Start + commandEnd(inner, at)})
			}
		}
	}
	return commands
}

// startsACommand reports whether a command may follow the start of a tag's inside.
func startsACommand(before string) bool {
	trimmed := strings.TrimRight(before, spaces)
	if trimmed == "" || strings.ContainsAny(trimmed[len(trimmed)-1:], "(|=") {
		return true
	}
	isNoKeyword := func(word string) bool { return !slices.Contains(keywords, word) }
	return trimmed != before && !slices.ContainsFunc(strings.Fields(before), isNoKeyword)
}

// commandEnd returns where the command ends that starts at an offset of a tag's inside.
func commandEnd(inner string, at int) int {
	for depth := 0; at < len(inner); at = pastToken(inner, at) {
		switch c := inner[at]; {
		case depth == 0 && (c == '|' || c == ')'):
			return at
		case c == '(':
			depth++
		case c == ')':
			depth--
		}
	}
	return len(inner)
}

// pastToken returns the offset after the byte, or the quoted text, that starts at another.
func pastToken(text string, at int) int {
	if quote := text[at]; quote == '"' || quote == '\'' || quote == '`' {
		for at++; at < len(text) && text[at] != quote; at++ {
			if text[at] == '\\' && quote != '`' {
				at++
			}
		}
	}
	return at + 1
}
