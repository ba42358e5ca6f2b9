package tmpl

import "strings"

// A Definition is a define, up to its end.
type Definition struct {
	Name string
	Span
	Quoted []string // the strings in its tags, which may name other templates
}

// Definitions lists a valid template's defines, and the strings in all its tags, without parsing it.
func Definitions(text string) (definitions []Definition, quoted []string) {
	depth, first := 0, 0
	open := Definition{}
	for _, tag := range scan(text) {
		inner := text[tag.Inner.Start:tag.Inner.End]
		word, rest := firstWord(inner)
		if _, opens := openers[word]; opens {
			if depth++; depth == 1 && word == "define" {
				open, first = Definition{Name: quotedName(rest), Span: tag.Span}, len(quoted)
			}
		} else if word == "end" {
			if depth--; depth == 0 && open.End > 0 {
				open.End, open.Quoted = tag.End, quoted[first:len(quoted):len(quoted)]
				definitions, open = append(definitions, open), Definition{}
			}
		}
		for !strings.HasPrefix(inner, "/*") {
			at := strings.IndexAny(inner, "\"`")
			if at < 0 {
				break
			}
			end := strings.IndexByte(inner[at+1:], inner[at])
			if end < 0 {
				break
			}
			quoted, inner = append(quoted, inner[at+1:at+1+end]), inner[at+end+2:]
		}
	}
	return definitions, quoted
}
