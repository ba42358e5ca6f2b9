package rules

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/tmpl"
)

// maxLength bounds a side, as the search for a mistake's column takes quadratic time.
const maxLength = 4096

// A side is one half of a rule, parsed.
type side struct {
	name    Side
	text    string
	isBare  bool       // it has no {{ }} of its own
	file    *tmpl.File // the text, made into a template
	start   int        // where the text is in the file
	content *term      // a body
}

var (
	token    = regexp.MustCompile(`"(?:[^"\\\n]|\\.)*"|` + "`[^`]*`" + `|'(?:[^'\\\n]|\\.)'|->|\{\{|\}\}|[$.]?\w+|\S`)
	variable = regexp.MustCompile(`\$[\pL\p{Nd}_]+`)
	holeName = regexp.MustCompile(`^[A-Z][A-Z0-9_]*$`)
)

func parseSide(name Side, text string, isBare bool) (*side, error) {
	s := &side{name: name, text: text, isBare: isBare}
	if len(text) > maxLength {
		return nil, &Error{name, text, maxLength, fmt.Sprintf("it is longer than the limit of %d bytes", maxLength)}
	}
	var prelude strings.Builder // The parser refuses a variable that is not declared.
	declared := slices.Compact(slices.Sorted(slices.Values(variable.FindAllString(text, -1))))
	for _, name := range declared {
		prelude.WriteString("{{" + name + " := 0}}")
	}
	closer := ""
	if isBare {
		prelude.WriteString("{{ ")
		closer = " }}"
	}
	var err error
	s.start = prelude.Len()
	if s.file, err = tmpl.Parse(string(name), prelude.String()+text+closer); err != nil {
		return nil, &Error{name, text, s.blame(prelude.String(), causeOf(err)), causeOf(err)}
	}
	s.content = reader{s.file}.body(s.file.Nodes[len(declared):])
	if items := s.content.kids; isBare && (len(items) != 1 || items[0].kind != action || items[0].node.Tag.TrimRight) {
		return nil, s.mistake(items[0].End-len("}}"), "a side with tags must start with {{")
	}
	for t := range s.content.all() {
		if t.kind == function && holeName.MatchString(t.text) {
			t.kind = hole
		}
	}
	return s, nil
}

func causeOf(err error) string {
	if fault, ok := errors.AsType[*change.Fault](err); ok {
		cause, _, _ := strings.Cut(fault.Cause, " started at ") // That place is in the template, not in the rule.
		return cause
	}
	return ""
}

// blame returns the offset of the token from which on the text fails for a cause. The parser itself gives no column.
func (s *side) blame(prelude, cause string) int {
	offset := len(strings.TrimRight(s.text, spaces))
	for _, at := range slices.Backward(token.FindAllStringIndex(s.text, -1)) {
		start := prelude + s.text[:at[1]]
		_, asItIs := tmpl.Parse(string(s.name), start)
		_, closed := tmpl.Parse(string(s.name), start+" }}")
		if causeOf(closed) != cause && (s.isBare || causeOf(asItIs) != cause) {
			break
		}
		offset = at[0]
	}
	return offset
}

// mistake returns an error at an offset of the side's file.
func (s *side) mistake(offset int, format string, args ...any) error {
	return &Error{s.name, s.text, min(max(offset-s.start, 0), len(s.text)), fmt.Sprintf(format, args...)}
}

// expression returns the pipeline of a side that is nothing else, or nil.
func (s *side) expression() *term {
	if !s.isBare || s.content.kids[0].text == template || s.content.kids[0].last().kind == declaration {
		return nil
	}
	return s.content.kids[0].last()
}
