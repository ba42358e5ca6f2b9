package rewrite

import (
	"regexp"
	"slices"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/tmpl"
)

// An ignore is a comment that silences one pattern on the next line.
type ignore struct {
	file    string
	offset  int
	pattern string // "" where the comment is not well formed
	covers  tmpl.Span
	used    bool
}

const ignoreWord = "chartmod:ignore"

var ignoreComment = regexp.MustCompile(`(?s)^/\*\s*` + ignoreWord + `\b(?:\s+([\w-]+):\s*\S.*\*/)?`)

func findIgnores(files []*tmpl.File) []*ignore {
	var all []*ignore
	for _, file := range files {
		if !strings.Contains(file.Text, ignoreWord) {
			continue
		}
		first := len(all)
		for node := range tmpl.Walk(file.Nodes) {
			if node.Kind != tmpl.Comment {
				continue
			}
			if m := ignoreComment.FindStringSubmatch(file.Source(node.Tag.Inner)); m != nil {
				next := file.NextLine(node.End)
				comment := &ignore{file: file.Name, offset: node.Start, pattern: m[1], covers: tmpl.Span{Start: next, End: file.NextLine(next)}}
				for _, above := range all[first:] { // comments in a row all cover the line after the last
					if above.covers.Holds(node.Start) && file.StartsLine(node.Start) {
						above.covers = comment.covers
					}
				}
				all = append(all, comment)
			}
		}
	}
	return all
}

func (t *try) ignoring(o *outcome) *ignore {
	for _, comment := range t.ignores {
		if comment.file == o.file && comment.pattern == o.pattern && comment.covers.Holds(o.offset) {
			return comment
		}
	}
	return nil
}

// silence reports whether a comment silences a fault, and notes that the comment is of use.
func (t *try) silence(o *outcome) bool {
	comment := t.ignoring(o)
	if comment != nil {
		comment.used = true
	}
	return comment != nil
}

// unusedIgnores reports the comments that silence nothing. Those of a pattern that has not run may still be of use.
func (t *try) unusedIgnores() []change.Finding {
	var findings []change.Finding
	for _, comment := range t.ignores {
		ran := slices.ContainsFunc(t.patterns, func(p *Pattern) bool { return p.Name == comment.pattern })
		if comment.used || slices.Contains(t.options.Skipped, comment.pattern) || !t.wanted(change.Proposal{File: comment.file}) {
			continue
		}
		finding := t.at(comment.file, comment.offset)
		finding.Pattern, finding.Message, finding.Remedy = change.UnusedIgnore, "this comment silences nothing", "Remove the comment."
		switch {
		case comment.pattern == "":
			finding.Reason, finding.Remedy = "it does not name a pattern and a reason", "Write {{/* "+ignoreWord+" PATTERN: reason */}}."
		case ran:
			finding.Reason = comment.pattern + " finds no fault on the next line"
		default:
			finding.Reason, finding.Remedy = "there is no pattern "+comment.pattern, "Take a name from `chartmod explain`."
		}
		findings = append(findings, finding)
	}
	return findings
}
