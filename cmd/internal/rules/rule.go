// Package rules turns a user's own rewrite, MATCH -> REPLACE, into a pattern. Both sides are template syntax, in
// which a bare word in capitals is a hole. The package matches and writes text; the prover judges the result.
package rules

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
)

// A Rule is plain data, so that it can be sent to a worker process.
type Rule struct {
	ID             string
	Match, Replace string
	Lint           bool // it has no replacement, and only reports
	Message        string
	AllowChanges   bool
}

// A Side is one half of a rule.
type Side string

// The sides, as a config names them.
const (
	Match   Side = "match"
	Replace Side = "replace"
)

// An Error is a mistake in a rule.
type Error struct {
	Side   Side
	Text   string // of that side, or of the whole rule where Parse returns the error
	Offset int
	Cause  string
}

// Error names the column, and the line too where the text has several.
func (e *Error) Error() string {
	before := e.Text[:e.Offset]
	column := 1 + utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:])
	if strings.Contains(strings.TrimSpace(e.Text), "\n") {
		return fmt.Sprintf("line %d, column %d: %s", 1+strings.Count(before, "\n"), column, e.Cause)
	}
	return fmt.Sprintf("column %d: %s", column, e.Cause)
}

const arrow = "->"

// Parse reads `MATCH -> REPLACE`. Its error is an *Error.
func Parse(text string) (Rule, error) {
	match, replace, found := cutArrow(text)
	if !found {
		return Rule{}, &Error{Replace, text, len(text), "expected MATCH -> REPLACE, but there is no " + arrow}
	}
	rule := Rule{Match: match, Replace: replace}
	err := rule.Check()
	if mistake, ok := errors.AsType[*Error](err); ok {
		if mistake.Text = text; mistake.Side == Replace {
			mistake.Offset += len(match) + len(arrow)
		}
		return Rule{}, mistake
	}
	rule.Match, rule.Replace = strings.TrimSpace(match), strings.TrimSpace(replace)
	return rule, err
}

// cutArrow cuts at the first arrow outside quotes. Where a quote is not closed, it cuts so that the parser says that.
func cutArrow(text string) (match, replace string, found bool) {
	for _, at := range token.FindAllStringIndex(text, -1) {
		if text[at[0]:at[1]] == arrow {
			return text[:at[0]], text[at[1]:], true
		}
	}
	return strings.Cut(text, arrow)
}

// Check returns the rule's first mistake as an *Error, or nil.
func (r Rule) Check() error {
	_, err := compile(r)
	return err
}

// String returns the rule on one line.
func (r Rule) String() string {
	if r.Lint {
		return oneLine(r.Match)
	}
	return oneLine(r.Match + " " + arrow + " " + r.Replace)
}

// Doc describes the rule as a pattern's Doc does.
func (r Rule) Doc() string {
	summary := oneLine(r.Message)
	if summary == "" {
		summary = "A rule of your own."
	}
	return summary + "\n\n    " + r.String()
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
