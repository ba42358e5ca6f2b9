package report

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// acts reports whether a terminal or a viewer would act on r rather than show it.
func acts(r rune) bool {
	return r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// Harmless returns text from a chart as one line that only shows: control
// characters, bidirectional controls and bytes that are no UTF-8 become Go
// escapes, as does what the runner of a workflow would take for a command.
func Harmless(text string) string {
	var out strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		if acts(r) || r == utf8.RuneError && size == 1 {
			out.WriteString(strings.Trim(strconv.QuoteToASCII(text[:size]), `"`))
		} else {
			out.WriteString(text[:size])
		}
		text = text[size:]
	}
	text = strings.ReplaceAll(out.String(), "##[", `##\x5b`)
	if strings.HasPrefix(strings.TrimSpace(text), "::") {
		text = strings.Replace(text, ":", `\x3a`, 1)
	}
	return text
}

// harmlessLines is Harmless for text of many lines, whose ends become "\n".
func harmlessLines(text string) []string {
	var lines []string
	for line := range strings.Lines(text) {
		lines = append(lines, Harmless(strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")))
	}
	return lines
}

// harmlessJSON escapes what encoding/json leaves as it is. Only strings can hold such runes.
func harmlessJSON(data string) string {
	var out strings.Builder
	for _, r := range data {
		if r > '~' && acts(r) {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// A pull request's body may become a commit message, where code is no shelter
// from "fixes #1", and the markers in it are looked for in its raw text.
var reference = regexp.MustCompile(`(?i)(#|GH-|/(?:issues|pulls?|merge_requests|work_items)/)(\d)|(<!)(--)`)

// defused breaks references with a word joiner, which does not show.
func defused(text string) string { return reference.ReplaceAllString(text, "$1$3\u2060$2$4") }

// fence returns a run of at least n backticks that text does not hold.
func fence(text string, n int) string {
	run := 0
	for _, r := range text {
		if r != '`' {
			run = 0
			continue
		}
		run++
		n = max(n, run+1)
	}
	return strings.Repeat("`", n)
}

// Code returns text from a chart or a repository as a Markdown code span.
func Code(text string) string {
	text = defused(Harmless(text))
	if strings.TrimSpace(text) == "" {
		return ""
	}
	if strings.Contains(text, "`") {
		return fence(text, 1) + " " + text + " " + fence(text, 1)
	}
	return "`" + text + "`"
}

func codeBlock(language, text string) string {
	text = defused(strings.Join(harmlessLines(text), "\n"))
	return fence(text, 3) + language + "\n" + text + "\n" + fence(text, 3) + "\n"
}

var (
	// A word is a code span with its punctuation, or a run without spaces.
	word        = regexp.MustCompile("(\\(?)`([^`]+)`([.,;:)]*)(?: |$)|\\S+")
	plainWord   = regexp.MustCompile(`^[("']?\pL[\pL\pN]*(?:['-][\pL\pN]+)*[)"']?[.,;:?]?$`)
	plainNumber = regexp.MustCompile(`^\(?\pN+(?:\.\pN+)*\)?[.,;:]?$`)
	// A key stays in one span with its value: `affinity: {nodeAffinity: ...}` does not render.
	startsWithSetting = regexp.MustCompile(`^[\w.-]+: [\[{"]`)
)

func isPlain(word string) bool {
	return (plainWord.MatchString(word) || plainNumber.MatchString(word)) && !reference.MatchString(word)
}

// Prose returns a sentence that may quote a chart as Markdown in which nothing
// mentions, links, closes an issue or is markup. A backslash would not do, as
// forges look for mentions after they have rendered; so whatever is not a plain
// word goes into a code span.
func Prose(text string) string {
	var out, odd []string
	flush := func() {
		if len(odd) > 0 {
			span := strings.Join(odd, " ")
			end := len(span)
			if end > 1 && strings.IndexByte(".,;:", span[end-1]) >= 0 && span[end-2] != '.' {
				end--
			}
			out, odd = append(out, Code(span[:end])+span[end:]), nil
		}
	}
	text = Harmless(text)
	for i, match := range word.FindAllStringSubmatch(text, -1) {
		switch {
		case i == 0 && startsWithSetting.MatchString(text):
			odd = append(odd, match[0])
		case match[2] != "":
			flush()
			out = append(out, match[1]+Code(match[2])+match[3])
		case isPlain(match[0]) && !isOpen(append(odd, match[0])) && !isOpen(odd):
			flush()
			out = append(out, match[0])
		default:
			odd = append(odd, match[0])
		}
	}
	flush()
	return strings.Join(out, " ")
}

// isOpen reports whether words end inside a list, a map or a quoted string, which is then one span.
func isOpen(words []string) bool {
	text := strings.Join(words, "")
	count := func(mark string) int { return strings.Count(text, mark) }
	return count("[")+count("{") > count("]")+count("}") || (count(`"`)-count(`\"`))%2 == 1
}

// clip cuts text to about n bytes, between runes.
func clip(text string, n int) string {
	if len(text) <= n {
		return text
	}
	for n > 0 && !utf8.RuneStart(text[n]) {
		n--
	}
	return text[:n] + "…"
}
