package report

import (
	"cmp"
	"fmt"
	"strings"

	"chartmod/rewrite/change"
)

// A remark is a finding, a warning or a pod, as CI formats attach it to a line.
type remark struct {
	chart        *Chart
	rule         string
	level        string // in SARIF's words: error, warning or note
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
			m := remark{rule: f.Pattern, level: "error", file: f.File, line: f.Line, column: characterColumn(f), text: explanation(f), edits: f.Edits}
			if f.Fixed && r.Written {
				m.level, m.text, m.edits = "note", "fixed: "+m.text, nil
			} else if f.Fixed {
				m.level = "warning"
			}
			add(m)
		}
		for _, warning := range chart.Warnings {
			text := Harmless(warning.Message)
			add(remark{rule: string(warning.Kind), level: "warning", file: warning.File, line: warning.Line, text: text})
		}
		for _, pod := range chart.unpinned() {
			add(remark{rule: change.UnpinnedPod, level: "note", file: pod.File, line: pod.Line, text: Harmless(unpinned(pod))})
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
		fmt.Fprintf(&out, "::%s file=%s", strings.Replace(m.level, "note", "notice", 1), commandProperty.Replace(Harmless(m.file)))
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
