package report

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"chartmod/rewrite/change"
)

// maxLine is where a line of a chart is cut: one may be megabytes long.
const maxLine = 600

// roomForName keeps the name at the end of a long warning from being cut.
const roomForName = 40

// Colour says whether text is coloured for a terminal.
type Colour bool

const (
	bold   = "1"
	faint  = "2"
	red    = "31"
	green  = "32"
	yellow = "33"
	cyan   = "36"
)

func (c Colour) paint(style, text string) string {
	if !c {
		return text
	}
	return "\x1b[" + style + "m" + text + "\x1b[0m"
}

// PrintRest writes as text what a diff of the report does not show.
func PrintRest(w io.Writer, r *Report, colour Colour) error {
	return printString(w, text(r.pressing(), colour, false))
}

// PrintDiff writes the report's diff to a terminal, where it is read and not applied.
func PrintDiff(w io.Writer, r *Report, colour Colour) error {
	var out strings.Builder
	header := false
	for _, line := range harmlessLines(Diff(r)) {
		header = strings.HasPrefix(line, "diff ") || header && line[0] != '@'
		if style, ok := map[byte]string{'+': green, '-': red, '@': cyan}[line[0]]; header {
			line = colour.paint(bold, line)
		} else if ok {
			line = colour.paint(style, line)
		}
		out.WriteString(line + "\n")
	}
	return printString(w, out.String())
}

type textWriter struct {
	strings.Builder
	Colour
}

func text(r *Report, colour Colour, withFixed bool) string {
	out := &textWriter{Colour: colour}
	for _, chart := range r.Charts {
		if chart.quiet() {
			continue
		}
		for _, finding := range chart.Findings {
			if withFixed || !finding.Fixed {
				out.finding(&chart, finding)
			}
		}
		out.chart(&chart, withFixed)
	}
	for _, skip := range r.Skipped {
		fmt.Fprintf(out, "%s: skipped: %s\n", Harmless(skip.Dir), skip.Reason)
	}
	out.WriteString(colour.paint(bold, summary(r)) + "\n")
	return out.String()
}

func (w *textWriter) finding(chart *Chart, f change.Finding) {
	style := red
	if f.Fixed {
		style = green
	}
	where := location(filepath.Join(chart.Path, f.File), f.Line, f.Column)
	fmt.Fprintf(w, "%s: %s: %s\n", w.paint(bold, Harmless(where)), w.paint(style, f.Pattern), Harmless(clip(f.Message, maxLine)))
	if f.Source != "" {
		fmt.Fprintf(w, "%s %s\n", w.paint(cyan, fmt.Sprintf("%5d |", f.Line)), Harmless(clip(f.Source, maxLine)))
	}
	for _, d := range details(f) {
		w.detail(faint, d.label, d.text)
	}
	w.WriteString("\n")
}

func (w *textWriter) detail(style, label, text string) {
	fmt.Fprintf(w, "  %s %s\n", w.paint(style, fmt.Sprintf("%-7s", label)), Harmless(clip(text, maxLine)))
}

// chart prints what concerns the chart as a whole. Beside a diff, that is only
// what the user should act on.
func (w *textWriter) chart(chart *Chart, full bool) {
	var facts []string
	if chart.Deprecated {
		facts = append(facts, "the chart is deprecated")
	}
	if len(chart.Pods) > 0 {
		facts = append(facts, podCount(len(chart.Pods), chart.pinned()))
	}
	if chart.NewVersion != "" {
		facts = append(facts, fmt.Sprintf("version %s becomes %s", chart.Version, chart.NewVersion))
	}
	if len(chart.Patches) > 0 {
		facts = append(facts, "changes in "+Plural(len(chart.Patches), "file"))
	}
	pressing := len(chart.Warnings)+len(chart.unpinned()) > 0
	if !pressing && (!full || len(facts) == 0) {
		return
	}
	fmt.Fprintf(w, "%s\n", strings.TrimSpace(w.paint(bold, Harmless(chart.Path))+": "+Harmless(strings.Join(facts, "; "))))
	for _, pod := range chart.unpinned() {
		w.detail(red, "pod", location(pod.File, pod.Line, 0)+": "+unpinned(pod)+" ("+change.UnpinnedPod+")")
	}
	for _, warning := range chart.Warnings {
		if warning.File != "" && !chart.namesItsFile(warning) {
			warning.Message = location(warning.File, warning.Line, 0) + ": " + warning.Message
		}
		w.detail(yellow, "warning", clip(warning.Message, maxLine-roomForName)+" ("+string(warning.Kind)+")")
	}
	if full && len(chart.Patches) > 0 {
		for _, sentence := range chart.Untested {
			w.detail(faint, "note", sentence)
		}
	}
	w.WriteString("\n")
}

func podCount(found, pinned int) string {
	return fmt.Sprintf("%s found, %d can be pinned", Plural(found, "pod template"), pinned)
}

func summary(r *Report) string {
	t := r.Totals()
	if t.Charts == 0 {
		return "No charts found."
	}
	var parts []string
	if t.Fixed > 0 {
		verb := "fixable"
		if r.Written {
			verb = "fixed"
		}
		parts = append(parts, fmt.Sprintf("%d %s (%s in %s)", t.Fixed, verb, Plural(t.Files, "file"), Plural(t.Changed, "chart")))
	}
	if t.Fixed > 0 && t.Findings > t.Fixed {
		parts = append(parts, fmt.Sprintf("%d left alone", t.Findings-t.Fixed))
	}
	line := Plural(t.Charts, "chart")
	if t.Deprecated > 0 {
		line += fmt.Sprintf(" (%d deprecated)", t.Deprecated)
	}
	line += ", " + Plural(t.Findings, "finding")
	if len(parts) > 0 {
		line += ": " + strings.Join(parts, ", ")
	}
	if t.Warnings > 0 {
		line += "; " + Plural(t.Warnings, "warning")
	}
	if t.Pods > 0 {
		line += ". " + podCount(t.Pods, t.Pinned)
	}
	return line + "."
}
