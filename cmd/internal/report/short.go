package report

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"chartmod/rewrite/change"
)

// short returns a line for each finding, and the totals.
func short(r *Report, colour Colour) string {
	var out strings.Builder
	for _, chart := range r.Charts {
		for _, finding := range chart.Findings {
			style := red
			if finding.Fixed {
				style = green
			}
			out.WriteString(shortLine(&chart, finding, colour, style))
		}
	}
	return out.String() + colour.paint(bold, summary(r)) + "\n"
}

// PrintWarnings writes what the short format leaves out: a line for each warning, in the same form,
// and for each path that was skipped.
func PrintWarnings(w io.Writer, r *Report, colour Colour) error {
	var out strings.Builder
	for _, chart := range r.pressing().Charts {
		for _, warning := range chart.Warnings {
			line := change.Finding{
				Pattern: string(warning.Kind), File: warning.File, Line: warning.Line, Message: "warning: " + warning.Message,
			}
			out.WriteString(shortLine(&chart, line, colour, yellow))
		}
	}
	for _, skip := range r.Skipped {
		fmt.Fprintf(&out, "%s: skipped: %s\n", Harmless(skip.Dir), skip.Reason)
	}
	return printString(w, out.String())
}

// shortLine has the form that editors and problem matchers know. So that every line has it, what has no place
// is put at the start of its file, or of Chart.yaml.
func shortLine(chart *Chart, f change.Finding, colour Colour, style string) string {
	file := filepath.Join(chart.Path, cmp.Or(f.File, "Chart.yaml"))
	return headline(location(file, max(f.Line, 1), max(f.Column, 1)), f, colour, style)
}
