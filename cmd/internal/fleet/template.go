package fleet

import (
	"regexp"
	"strings"
	"unicode"
)

// maxTemplate is how much of a repository's template goes into a body.
const maxTemplate = 12 << 10

// template returns the repository's pull request template, made inert, or "".
func (c *clone) template() (string, error) {
	name := c.client.Template(c.files)
	if name == "" {
		return "", nil
	}
	file, err := c.root.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	text, err := readText(file, 4*maxTemplate) // comments are yet to go
	return inertTemplate(text), err
}

// gap is a zero-width space. It breaks a mention or a tag and cannot be seen,
// in prose and in code alike, where a backslash or an entity would show.
const gap = "\u200b"

var (
	frontMatter = regexp.MustCompile(`(?s)\A---\n\w+:.*?\n---\n`)
	htmlComment = regexp.MustCompile(`(?s)<!--.*?-->`)
	ticked      = regexp.MustCompile(`(?m)^([ \t>]*(?:(?:[-*+]|\d+[.)])[ \t]+)+)\[[xX]\]`)
	blankLines  = regexp.MustCompile(`\n(?:[ \t]*\n){2,}`)

	// A gap goes after the first group of each of these.
	live = []*regexp.Regexp{
		regexp.MustCompile(`(@)()`),                                   // @user
		regexp.MustCompile(`(#)([^\s#])`),                             // #12, but no heading
		regexp.MustCompile(`(!)([^\s!])`),                             // !12, and an image
		regexp.MustCompile(`(<)([^\s<])`),                             // HTML
		regexp.MustCompile(`(&)([#\w])`),                              // &#64;, and an epic
		regexp.MustCompile(`(?i)\b(gh)(\\?-)`),                        // GH-12
		regexp.MustCompile(`(?m)^([ \t]*)(/)`),                        // /close, which GitLab and bots obey
		regexp.MustCompile(`(?i)\b(clo|fi|reso|imple|reo)(` + closes), // Closes https://..., Fixes PROJ-12
	}
)

// closes is the rest of a closing keyword, and then what may be an issue.
const closes = `(?:s(?:e[sd]?|ing)|x(?:e[sd]|ing)?|lv(?:e[sd]?|ing)|ment(?:s|ed|ing)?|pen(?:s|ed)?)` +
	`[*_:]*\s+(?:issues?\s+)?[*_]*(?:\[[^ x]|\S*\d))`

// inertTemplate keeps a template's words, headings, lists and links. Its boxes
// are unticked, since chartmod cannot vouch for them, and its comments, which
// speak to a person who fills it in, are dropped.
func inertTemplate(text string) string {
	text = strings.Map(func(r rune) rune {
		isControl := unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
		if isLayout := r == '\n' || r == '\t'; isControl && !isLayout {
			return -1
		}
		return r
	}, text)
	text = htmlComment.ReplaceAllString(frontMatter.ReplaceAllString(text, ""), "")
	text = blankLines.ReplaceAllString(ticked.ReplaceAllString(strings.TrimSpace(text), "$1[ ]"), "\n\n")
	for _, pattern := range live {
		text = pattern.ReplaceAllString(text, "${1}"+gap+"${2}")
	}
	if len(text) > maxTemplate {
		text = strings.ToValidUTF8(text[:maxTemplate], "") + "…"
	}
	return text
}
