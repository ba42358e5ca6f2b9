package report

import (
	"cmp"
	"fmt"
	"strings"

	"chartmod/rewrite/change"
)

// A level is how grave a remark is, in SARIF's words.
type level string

const (
	levelError   level = "error"
	levelWarning level = "warning"
	levelNote    level = "note"
)

// commands are the workflow commands of GitHub Actions for each level.
var commands = map[level]string{levelError: "error", levelWarning: "warning", levelNote: "notice"}

// A remark is a finding, a warning or a pod, as CI formats attach it to a line.
type remark struct {
	chart        *Chart
	rule         string
	level        level
	file         string // relative to the report's root
	line, column int
	text         string
	edits        []change.Edit
}

func remarks(r *Report) []remark {
	var all []remark
	for i := range r.Charts {
		chart := &r.Charts[i]
		add := func(m remark) {
			m.chart, m.file = chart, chart.file(cmp.Or(m.file, "Chart.yaml"))
			all = append(all, m)
		}
		for _, f := range chart.Findings {
			m := remark{
				rule: f.Pattern, level: levelError, file: f.File, line: f.Line, column: characterColumn(f),
				text: explanation(f), edits: f.Edits,
			}
			if f.Fixed && r.Written {
				m.level, m.text, m.edits = levelNote, "fixed: "+m.text, nil
			} else if f.Fixed {
				m.level = levelWarning
			}
			add(m)
		}
		for _, warning := range chart.Warnings {
			text := Harmless(warning.Message)
			add(remark{rule: string(warning.Kind), level: levelWarning, file: warning.File, line: warning.Line, text: text})
		}
		for _, pod := range chart.unpinned() {
			text := Harmless(unpinned(pod))
			add(remark{rule: change.UnpinnedPod, level: levelNote, file: pod.File, line: pod.Line, text: text})
		}
	}
	return all
}

// The escapes of GitHub's workflow commands.
var (
	commandData     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	commandProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// annotations returns the report as workflow commands of GitHub Actions.
func annotations(r *Report) string {
	var out strings.Builder
	for _, m := range remarks(r) {
		fmt.Fprintf(&out, "::%s file=%s", commands[m.level], commandProperty.Replace(Harmless(m.file)))
		if m.line > 0 {
			fmt.Fprintf(&out, ",line=%d", m.line)
		}
		if m.line > 0 && m.column > 0 {
			fmt.Fprintf(&out, ",col=%d", m.column)
		}
		// A job's log shows only the message, so that has the place and the name too.
		message := Harmless(location(m.file, m.line, m.column)) + ": " + m.rule + ": " + m.text
		fmt.Fprintf(&out, ",title=%s::%s\n", commandProperty.Replace("chartmod "+m.rule), commandData.Replace(message))
	}
	for _, skip := range r.Skipped {
		fmt.Fprintf(&out, "%s: skipped: %s\n", Harmless(skip.Dir), skip.Reason)
	}
	return out.String() + summary(r) + "\n"
}
