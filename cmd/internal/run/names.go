package run

import (
	"slices"

	"chartmod/cmd/internal/config"
	"chartmod/cmd/internal/report"
	"chartmod/patterns"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/kube"
)

// runnable returns the patterns that rewrite.Run takes, in the order in which they run.
func runnable() []*rewrite.Pattern { return slices.Concat(patterns.All(), patterns.Optional()) }

// Patterns returns the patterns that --only, --with and --skip choose among.
func Patterns() []*rewrite.Pattern { return append(runnable(), rewrite.UnreadValue) }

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
	for _, setting := range kube.PodSettings() {
		names.Fields = append(names.Fields, setting.Name)
	}
	for _, pattern := range Patterns() {
		names.Patterns = append(names.Patterns, pattern.Name)
	}
	for _, pattern := range patterns.Optional() {
		names.Optional = append(names.Optional, pattern.Name)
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
