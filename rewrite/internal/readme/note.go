package readme

import (
	"regexp"
	"slices"
	"strings"

	"chartmod/internal/sentence"
	"chartmod/rewrite/change"
)

var (
	// An underscore inside a word is no markup, and nor is a lone & or >.
	markup     = regexp.MustCompile("[\\\\`*\\[\\]<|~]|\\b_+|_+\\b|&#?\\w+;")
	blockStart = regexp.MustCompile(`^(?:[#>+=-]|\d+[.)])`)
)

// escapeAll returns text as Markdown that shows it, on one line and within one table cell.
func escapeAll(text string) string { return escapeMarkup(sentence.OneLine(text)) }

func escapeMarkup(text string) string {
	return markup.ReplaceAllStringFunc(text, func(mark string) string {
		if mark[0] == '_' {
			return strings.Repeat(`\_`, len(mark))
		}
		return `\` + mark
	})
}

// escapeAround is escapeAll for text whose code spans are meant, and pass through inCode.
func escapeAround(text string, inCode func(string) string) string {
	text = sentence.OneLine(text)
	var out strings.Builder
	at := 0
	for _, span := range codeSpan.FindAllStringIndex(text, -1) {
		out.WriteString(escapeMarkup(text[at:span[0]]) + inCode(text[span[0]:span[1]]))
		at = span[1]
	}
	return out.String() + escapeMarkup(text[at:])
}

// escape returns a description as the text of a table cell.
func escape(text string) string {
	return escapeAround(text, func(span string) string { return strings.ReplaceAll(span, "|", `\|`) })
}

// paragraph returns a sentence as text that may start a line.
func paragraph(text string) string {
	text = escapeAround(text, func(span string) string { return span })
	return blockStart.ReplaceAllStringFunc(text, func(mark string) string {
		return mark[:len(mark)-1] + `\` + mark[len(mark)-1:]
	})
}

// unsaid returns, as one paragraph, the sentences of a note that the file lacks.
func (f *File) unsaid(note change.Note) string {
	if len(note.Sentences) == 0 {
		return ""
	}
	text := sentence.OneLine(f.text)
	var missing []string
	for _, s := range note.Sentences {
		if s = paragraph(s); !strings.Contains(text, s) && !slices.Contains(missing, s) {
			missing = append(missing, s)
		}
	}
	return strings.Join(missing, " ")
}

// paragraphAfter adds a paragraph after line n, with blank lines around it.
func (p *page) paragraphAfter(n int, lines ...string) {
	if n >= 0 {
		lines = slices.Insert(lines, 0, "")
	}
	if !p.isBlank(n + 1) {
		lines = append(lines, "")
	}
	p.insertAfter(n, lines...)
}

// lastTextBefore returns the last line before n that is not blank, or -1.
func (f *File) lastTextBefore(n int) int {
	for n--; n >= 0 && f.isBlank(n); {
		n--
	}
	return n
}

var linkTarget = regexp.MustCompile(`^\[[^\]]+\]: `)

// beforeLinkTargets returns the last line of text before the link definitions that end at line n, or n.
func (f *File) beforeLinkTargets(n int) int {
	for at := n; at >= 0 && !f.lines[at].code && linkTarget.MatchString(f.textOf(at)); at = f.lastTextBefore(at) {
		if f.isBlank(at - 1) {
			n = f.lastTextBefore(at)
		}
	}
	return n
}

// sectionBefore adds a section before a heading, of that heading's level and form.
func (p *page) sectionBefore(next heading, title string, body ...string) {
	title = paragraph(title)
	lines := []string{strings.Repeat("#", next.level) + " " + title, ""}
	if next.underlined && next.level == 2 {
		lines = []string{title, strings.Repeat("-", max(width(title), 3)), ""}
	}
	lines = append(lines, body...)
	after := p.lastTextBefore(next.line)
	if next.line == len(p.lines) {
		after = p.beforeLinkTargets(after)
	}
	hasRules := after > 0 && next.line < len(p.lines) && p.textOf(after) == "---" && p.isBlank(after-1)
	if hasRules {
		lines = append(lines, "", "---")
	}
	p.paragraphAfter(after, lines...)
}
