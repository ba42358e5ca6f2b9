package rules

import (
	"strconv"
	"strings"
)

const spaces = " \t\r\n"

// A space is a run of whitespace, and whether a trim marker on its left or right took it out of the old render.
type space struct {
	text            string
	byLeft, byRight bool
}

// A joiner strings text and tags together so that the whitespace between them renders as it did. A new tag takes
// over the trim markers of the old ones in its place. Where a tag is gone, so is the whitespace that it trimmed.
type joiner struct {
	out strings.Builder
	// exact keeps what only YAML's block scalars and checksums see: the blank lines that a tag leaves.
	exact          bool
	atStart, atEnd bool // of the file

	gap   []space // since the last thing that was written
	trims bool    // that thing trims the gap
	open  string  // the inside of that thing, where it is a tag whose right marker is not yet known
}

func (j *joiner) space(s space) { j.gap = append(j.gap, s) }

// solid writes text that starts and ends with no whitespace.
func (j *joiner) solid(text string, trimsLeft, trimsRight bool) {
	if j.open != "" {
		j.trims = j.trims || len(j.gap) > 0 && j.gap[0].byLeft
		j.out.WriteString(j.open + delimiter(j.trims, strings.HasSuffix(j.open, "*/"), " -}}", " }}"))
	}
	j.out.WriteString(j.whitespace(j.trims || trimsLeft) + text)
	j.gap, j.trims, j.open, j.atStart = nil, trimsRight, "", false
}

// tag writes a tag of the rule, with the trim markers that the rule or its neighbours ask for.
func (j *joiner) tag(inner string, trimsLeft, trimsRight bool) {
	trimsLeft = trimsLeft || len(j.gap) > 0 && j.gap[len(j.gap)-1].byRight
	j.solid(delimiter(trimsLeft, strings.HasPrefix(inner, "/*"), "{{- ", "{{ "), trimsLeft, trimsRight)
	j.open = inner
}

// delimiter returns one end of a tag. That of a comment has no space without a trim marker.
func delimiter(trims, isComment bool, trimming, plain string) string {
	if trims {
		return trimming
	} else if isComment {
		return strings.TrimSpace(plain)
	}
	return plain
}

// whitespace returns what to write for the gap.
func (j *joiner) whitespace(isTrimmed bool) string {
	printed, breaks := "", 0
	for _, s := range j.gap {
		if !s.byLeft && !s.byRight {
			printed, breaks = printed+s.text, breaks+min(1, strings.Count(s.text, "\n"))
		}
	}
	isSeam := len(j.gap) > 1 // A tag was here.
	switch lines, margin := j.layout(); {
	case isTrimmed && isSeam && printed != "" && j.exact:
		return lines + margin + "{{- " + strconv.Quote(printed) + " }}"
	case isSeam && j.atStart && !j.exact:
		return margin
	case isTrimmed, !j.exact && (breaks > 1 || j.atEnd):
		return lines + margin
	}
	return printed
}

// layout returns the gap as it is once the lines of the old tags are deleted: its line ends, and the margin after them.
func (j *joiner) layout() (lines, margin string) {
	for _, s := range j.gap {
		end := strings.LastIndexByte(s.text, '\n') + 1
		if strings.Count(s.text, "\n") > strings.Count(lines, "\n") {
			lines = s.text[:end]
		}
		if end > 0 || lines == "" && s.text != "" {
			margin = s.text[end:]
		}
	}
	return lines, margin
}

func startsTrimming(text string) bool {
	rest, found := strings.CutPrefix(text, "{{-")
	return found && strings.TrimLeft(rest[:min(len(rest), 1)], spaces) == ""
}

func endsTrimming(text string) bool {
	rest, found := strings.CutSuffix(text, "-}}")
	return found && strings.TrimRight(rest[max(len(rest)-1, 0):], spaces) == ""
}
