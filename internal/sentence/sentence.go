// Package sentence builds and edits prose, so that values.yaml, the schema, the
// README and the findings all word a change alike.
package sentence

import (
	"regexp"
	"strings"
	"unicode"
)

// OneLine returns text with single spaces in place of line ends and of
// whatever else is not printable, so that it cannot leave its comment or row.
func OneLine(text string) string {
	return strings.Join(strings.FieldsFunc(strings.ToValidUTF8(text, " "), func(r rune) bool {
		return r == ' ' || !unicode.IsPrint(r)
	}), " ")
}

// List joins words as a sentence does: a, b and c.
func List(words []string, conjunction string) string {
	if last := len(words) - 1; last > 0 {
		return strings.Join(words[:last], ", ") + " " + conjunction + " " + words[last]
	}
	return strings.Join(words, "")
}

// Code returns a Markdown code span, on one line, that text cannot close.
func Code(text string) string {
	text, fence := OneLine(text), "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	if fence != "`" {
		text = " " + text + " "
	}
	return fence + text + fence
}

// Unstopped drops the full stop of a single sentence, for files that write none.
func Unstopped(text string) string {
	if strings.Contains(text, ". ") {
		return text
	}
	return strings.TrimSuffix(text, ".")
}

// First returns the first sentence of a text, without its full stop, and the rest.
func First(text string) (first, rest string) {
	first, rest, _ = strings.Cut(OneLine(text), ". ")
	return strings.TrimSuffix(first, "."), rest
}

var link = regexp.MustCompile(`\[([^\]]+)\]\([^)]*\)`)

// Unlinked returns Markdown with the text of each link in its place.
func Unlinked(text string) string { return link.ReplaceAllString(text, "$1") }

// Says reports whether text holds the sentence, however it is wrapped or stopped.
func Says(text, sentence string) bool {
	return strings.Contains(OneLine(text), strings.TrimSuffix(OneLine(sentence), "."))
}

var trailingExample = regexp.MustCompile(`(?i)\.( +)(e\.g\b|for example\b|example:)`)

// HasExample reports whether a sentence of text starts with "e.g." or the like.
func HasExample(text string) bool { return trailingExample.MatchString(text) }

// Add returns a description with one more sentence. An example stays last.
func Add(description, added string) string {
	description = strings.TrimRight(description, " \t")
	if Says(description, added) {
		return description
	}
	if description == "" {
		return added
	}
	if at := trailingExample.FindStringSubmatchIndex(description); at != nil {
		return description[:at[3]] + added + " " + description[at[3]:]
	}
	last := description[strings.LastIndexByte(description, ' ')+1:]
	// A full stop would become part of a URL.
	endsInURL := strings.Contains(last, "://") && !strings.HasSuffix(last, ")")
	if !strings.ContainsAny(last[len(last)-1:], ".!?:;") && !endsInURL {
		description += "."
	}
	return description + " " + added
}

var (
	escapedJSON = regexp.MustCompile(`"?[\[{][\[{ ]*\\".*[\]}]`)
	unescape    = strings.NewReplacer(`\\`, `\`, `\"`, `"`)
)

// PlainJSON turns '[{\"a\":1}]' into '[{"a":1}]'. It leaves "[{\"a\":1}]",
// where the backslashes are YAML's own.
func PlainJSON(text string) string {
	return escapedJSON.ReplaceAllStringFunc(text, func(example string) string {
		if example[0] == '"' {
			return example
		}
		return unescape.Replace(example)
	})
}
