package run

import (
	"chartmod/cmd/internal/config"
	"chartmod/cmd/internal/report"
	"chartmod/patterns"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
)

// Patterns returns the patterns that --only and --skip choose among.
func Patterns() []*rewrite.Pattern { return append(patterns.All(), rewrite.UnreadValue) }

// Rules describes every name that a report prints, the Patterns first.
func Rules() []report.Rule {
	var rules []report.Rule
	for _, pattern := range Patterns() {
		rules = append(rules, report.Rule{Name: pattern.Name, Doc: pattern.Doc})
	}
	for _, name := range change.Names() {
		rules = append(rules, report.Rule{Name: name.Name, Doc: name.Doc})
	}
	return rules
}

// Names returns the words that flags and config may use.
func Names() config.Names {
	names := config.Names{Fields: patterns.Fields()}
	for _, pattern := range Patterns() {
		names.Patterns = append(names.Patterns, pattern.Name)
	}
	for _, name := range change.Names() {
		if name.Warning {
			names.Warnings = append(names.Warnings, name.Name)
		} else {
			names.Findings = append(names.Findings, name.Name)
		}
	}
	return names
}
