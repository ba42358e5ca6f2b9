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

// PrintEdit writes one edit for a user to decide on: its findings, effect and warnings, and its diff.
func PrintEdit(w io.Writer, edit Chart, colour Colour) error {
	r := (&Report{Charts: []Chart{edit}}).pressing()
	out := &textWriter{Colour: colour}
	for _, finding := range edit.Findings {
		out.finding(&edit, finding)
		if kindOf(finding).effect == change.None { // Reports leave this effect unsaid.
			out.detail(faint, "effect", "none: manifests that render now stay as they are")
		}
	}
	out.warnings(&r.Charts[0])
	if err := printString(w, out.String()); err != nil {
		return err
	}
	return PrintDiff(w, r, colour)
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
				out.WriteString("\n")
			}
		}
		out.chart(&chart, withFixed)
	}
	for i := 0; r.Unreached && i < len(r.Charts); i++ {
		out.branches(&r.Charts[i])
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
	w.WriteString(headline(where, f, w.Colour, style))
	if f.Source != "" {
		fmt.Fprintf(w, "%s %s\n", w.paint(cyan, fmt.Sprintf("%5d |", f.Line)), Harmless(clip(f.Source, maxLine)))
	}
	for _, d := range details(f) {
		w.detail(faint, d.label, d.text)
	}
}

func (w *textWriter) detail(style, label, text string) {
	fmt.Fprintf(w, "  %s %s\n", w.paint(style, fmt.Sprintf("%-7s", label)), Harmless(clip(text, maxLine)))
}

// facts describe the chart as a whole.
func (c *Chart) facts() []string {
	var facts []string
	if c.Deprecated {
		facts = append(facts, "the chart is deprecated")
	}
	if len(c.Pods) > 0 {
		facts = append(facts, podCount(len(c.Pods), c.pinned()))
	}
	if c.NewVersion != "" {
		facts = append(facts, fmt.Sprintf("version %s becomes %s", c.Version, c.NewVersion))
	}
	if len(c.Patches) > 0 {
		facts = append(facts, "changes in "+Plural(len(c.Patches), "file"))
	}
	return facts
}

// chart prints what concerns the chart as a whole. Beside a diff, that is only
// what the user should act on.
func (w *textWriter) chart(chart *Chart, full bool) {
	facts := chart.facts()
	pressing := len(chart.Warnings)+len(chart.unpinned()) > 0
	if !pressing && (!full || len(facts) == 0) {
		return
	}
	heading := w.paint(bold, Harmless(chart.Path)) + ": " + Harmless(strings.Join(facts, "; "))
	w.WriteString(strings.TrimSpace(heading) + "\n")
	for _, pod := range chart.unpinned() {
		w.detail(red, "pod", location(pod.File, pod.Line, 0)+": "+unpinned(pod)+" ("+change.UnpinnedPod+")")
	}
	w.warnings(chart)
	if full && len(chart.Patches) > 0 {
		for _, sentence := range chart.Untested {
			w.detail(faint, "note", sentence)
		}
	}
	w.WriteString("\n")
}

// branches says how much of a chart ran, and names what did not.
func (w *textWriter) branches(chart *Chart) {
	if chart.Branches == nil {
		return
	}
	ran, total := chart.Branches.Ran, chart.Branches.Total
	fmt.Fprintf(w, "%s: branches that ran: %d of %d\n", w.paint(bold, Harmless(chart.Path)), ran, total)
	for _, place := range chart.Branches.Unreached {
		w.detail(faint, "not run", location(filepath.Join(chart.Path, place.File), place.Line, 0))
	}
	w.WriteString("\n")
}

func (w *textWriter) warnings(chart *Chart) {
	for _, warning := range chart.Warnings {
		if warning.File != "" && !chart.namesItsFile(warning) {
			warning.Message = location(warning.File, warning.Line, 0) + ": " + warning.Message
		}
		w.detail(yellow, "warning", clip(warning.Message, maxLine-roomForName)+" ("+string(warning.Kind)+")")
	}
}

// headline returns the first line of a finding.
func headline(where string, f change.Finding, colour Colour, style string) string {
	return fmt.Sprintf("%s: %s: %s\n",
		colour.paint(bold, Harmless(where)), colour.paint(style, f.Pattern), Harmless(clip(f.Message, maxLine)))
}

func podCount(found, pinned int) string {
	return fmt.Sprintf("%s found, %d can be pinned", Plural(found, "pod template"), pinned)
}

// summary returns the line of totals.
func summary(r *Report) string {
	t := r.Totals()
	if t.Charts == 0 && r.Since != "" {
		return "No chart has changed since " + Harmless(r.Since) + "."
	} else if t.Charts == 0 {
		return "No charts found."
	}
	line := Plural(t.Charts, "chart")
	if t.Deprecated > 0 {
		line += fmt.Sprintf(" (%d deprecated)", t.Deprecated)
	}
	line += ", " + Plural(t.Findings, "finding")
	if r.Since != "" {
		line += " since " + Harmless(r.Since)
	}
	if t.Older > 0 {
		line += fmt.Sprintf(" (%d older not shown)", t.Older)
	}
	line += changeCount(t, r.Written)
	if t.Warnings > 0 {
		line += "; " + Plural(t.Warnings, "warning")
	}
	if t.Pods > 0 {
		line += ". " + podCount(t.Pods, t.Pinned)
	}
	return line + "."
}

func changeCount(t Totals, written bool) string {
	files := Plural(t.Files, "file") + " in " + Plural(t.Changed, "chart")
	if t.Files == 0 {
		return ""
	} else if t.Fixed == 0 { // Only ignore comments are written.
		return "; changes to " + files
	}
	verb := "fixable"
	if written {
		verb = "fixed"
	}
	text := fmt.Sprintf(": %d %s (%s)", t.Fixed, verb, files)
	if t.Findings > t.Fixed {
		text += fmt.Sprintf(", %d left alone", t.Findings-t.Fixed)
	}
	return text
}
