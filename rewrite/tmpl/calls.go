package tmpl

import (
	"regexp"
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
				command := Span{tag.Inner.Start + at, tag.Inner.Start + commandEnd(inner, at)}
				commands = append(commands, trimmed(text, command, false, true))
			}
		}
	}
	return commands
}

// opening is the start of a tag up to its pipeline.
var opening = regexp.MustCompile(`^((else\s+)?(if|with|range)|(template|block)\s+(` + quotedText + `))\s+$`)

const quotedText = `"(\\.|[^"\\])*"|` + "`[^`]*`"

// startsACommand reports whether a command may follow the start of a tag's inside.
func startsACommand(before string) bool {
	last := strings.TrimRight(before, spaces)
	return last == "" || strings.ContainsAny(last[len(last)-1:], "(|=") || opening.MatchString(before)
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
