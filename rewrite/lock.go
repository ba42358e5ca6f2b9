package rewrite

import (
	"regexp"
	"slices"
	"strings"

	"chartmod/rewrite/internal/chart"
)

var generated = regexp.MustCompile(`(?im)^[ \t]*(#|\{\{-? ?/\*|generated from|do not change).*` +
	`\b(auto-?generated|(file|code) (is|was) (automatically )?generated|code generated|generated from '|` +
	`do not (edit|modify)( this file| by hand| manually| directly|[.!]|$)|in-place!)`)

// lock says why a file must not be edited, or returns "".
func (j *job) lock(name string) string {
	why, known := j.locks[name]
	if known {
		return why
	}
	switch text, isTemplate := j.original[name]; {
	case slices.Contains(j.options.Exclude, name):
		why = name + " is excluded from edits"
	case j.chart.Linked(name):
		why = name + " is reached through a symlink"
	case isTemplate && generated.MatchString(head(text)):
		why = name + " is marked as generated"
	case !isTemplate && (name == chart.ValuesFile || strings.HasPrefix(name, "templates/")) && j.chart.Hidden(name),
		!isTemplate && strings.HasPrefix(name, "templates/") && j.chart.Ignores(name):
		why = ".helmignore hides " + name
	}
	j.locks[name] = why
	return why
}

// head returns the first lines of a file, where a generator leaves its mark.
func head(text string) string {
	lines := strings.SplitAfterN(text[:min(len(text), 1000)], "\n", 6)
	return strings.Join(lines[:min(len(lines), 5)], "")
}
