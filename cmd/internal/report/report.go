// Package report holds what a run learnt of its charts, and prints it in each format.
package report

import (
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"chartmod/cmd/internal/patch"
	"chartmod/rewrite/change"
)

// A Report is the outcome of one run. Its findings may carry any pattern's name.
type Report struct {
	Version string // chartmod's
	Command string // the command line that repeats the run
	Root    string // the absolute folder that each Chart.Dir is relative to
	Rules   []Rule
	Charts  []Chart // by folder
	Skipped []Skip
	Since   string // the revision whose findings are left out, if any
	Older   int    // how many those are, in the charts that were looked at
	Written bool   // the changes are on disk
	Diffs   bool   // JSON includes each file's diff

	Unreached bool // text names the branches that did not run
}

// A Rule describes a name that a report prints.
type Rule struct {
	Name string
	Doc  string // Markdown: a one-line summary, a blank line, and the reference text
}

// Summary returns the first line of the rule's doc.
func (r Rule) Summary() string {
	summary, _, _ := strings.Cut(strings.TrimSpace(r.Doc), "\n")
	return summary
}

func (r *Report) rule(name string) Rule {
	if i := slices.IndexFunc(r.Rules, func(rule Rule) bool { return rule.Name == name }); i >= 0 {
		return r.Rules[i]
	}
	return Rule{Name: name}
}

// A Skip is a chart that the paths named, and that was not looked at.
type Skip struct{ Dir, Reason string }

// A Chart is one chart's result. Its Dir is relative to the report's Root, with
// slashes. Patches stand in for its Files, and its findings have no Evidence.
type Chart struct {
	change.Result

	Path    string // the folder as the user would type it
	Patches []patch.File
	Failed  bool // reading or writing it failed, as a finding says

	// Charts of one Group, other than "", are written all or none, and become
	// final in the order of their Rank.
	Group string
	Rank  int

	places   map[place]position // where the findings' edits start and end
	examples map[kind]string    // a hunk of the first fix of each kind
}

// Withdraw drops the chart's changes, and says why in each finding that they fixed.
func (c *Chart) Withdraw(why change.Finding) {
	for i, finding := range c.Findings {
		if finding.Fixed {
			c.Findings[i].Fixed, c.Findings[i].Reason = false, "the chart was left untouched"
			c.Findings[i].Remedy = "see its " + why.Pattern + " finding"
		}
	}
	c.Findings = slices.Insert(c.Findings, 0, why)
	c.Patches, c.Keys, c.Pods, c.Warnings, c.NewVersion = nil, nil, nil, nil, ""
}

func (c *Chart) file(name string) string { return path.Join(c.Dir, name) }

func (c *Chart) pinned() int {
	return count(c.Pods, func(pod change.Pod) bool { return pod.Pinned })
}

// unpinned returns the pods that the report names as not pinned.
func (c *Chart) unpinned() []change.Pod {
	return slices.DeleteFunc(slices.Clone(c.Pods), func(pod change.Pod) bool { return pod.Pinned || pod.Silenced })
}

// quiet reports whether the chart has nothing to say beyond the totals.
func (c *Chart) quiet() bool {
	return len(c.Findings)+len(c.Patches)+len(c.Warnings)+len(c.unpinned()) == 0
}

// Totals count what a report holds.
type Totals struct {
	Charts   int `json:"charts"`
	Changed  int `json:"changedCharts"`
	Failed   int `json:"failedCharts"`
	Files    int `json:"changedFiles"`
	Findings int `json:"findings"`
	Fixed    int `json:"fixed"`
	Warnings int `json:"warnings"`
	Pods     int `json:"pods"`
	Pinned   int `json:"pinnedPods"`

	Deprecated int `json:"deprecatedCharts,omitempty"`
	Older      int `json:"olderFindings,omitempty"`
}

// Totals adds up the charts.
func (r *Report) Totals() Totals {
	t := Totals{Charts: len(r.Charts), Older: r.Older}
	for _, chart := range r.Charts {
		t.Changed += min(len(chart.Patches), 1)
		t.Files += len(chart.Patches)
		t.Findings += len(chart.Findings)
		t.Fixed += count(chart.Findings, func(finding change.Finding) bool { return finding.Fixed })
		t.Warnings += len(chart.Warnings)
		t.Pods += len(chart.Pods)
		t.Pinned += chart.pinned()
		if chart.Failed {
			t.Failed++
		}
		if chart.Deprecated {
			t.Deprecated++
		}
	}
	return t
}

// DropStale takes out the warnings of files that are out of date, which the user's command sees to.
func (r *Report) DropStale() {
	for i, chart := range r.Charts {
		r.Charts[i].Warnings = slices.DeleteFunc(chart.Warnings, ofKind(change.StaleFile))
	}
}

// pressing returns the report without its warnings about a bump that nobody asked for.
func (r *Report) pressing() *Report {
	part := *r
	part.Charts = slices.Clone(r.Charts)
	for i, chart := range part.Charts {
		bumped := chart.NewVersion != "" || slices.ContainsFunc(chart.Warnings, ofKind(change.VersionOnly))
		if !bumped && !slices.ContainsFunc(chart.Warnings, ofKind(change.NotBumped)) {
			part.Charts[i].Warnings = slices.DeleteFunc(slices.Clone(chart.Warnings), ofKind(change.BumpRestarts))
		}
	}
	return &part
}

func ofKind(kind change.WarningKind) func(change.Warning) bool {
	return func(warning change.Warning) bool { return warning.Kind == kind }
}

// namesItsFile reports whether a warning's message starts with the file's path.
func (c *Chart) namesItsFile(warning change.Warning) bool {
	return strings.HasPrefix(warning.Message, c.file(warning.File)+" ")
}

// Diff returns every change as `git diff` prints it, relative to the report's Root.
func Diff(r *Report) string {
	var out strings.Builder
	for _, chart := range r.Charts {
		for _, file := range chart.Patches {
			out.WriteString(file.Unified(chart.Dir))
		}
	}
	return out.String()
}

// Formats are the names that Print takes.
var Formats = []string{"text", "json", "markdown", "sarif", "github", "short"}

// Print writes the report in one of the Formats. Only text and short have colour.
func Print(w io.Writer, r *Report, format string, colour Colour) error {
	switch format {
	case "json":
		return printJSON(w, asJSON(r))
	case "sarif":
		return printJSON(w, asSARIF(r.pressing()))
	case "markdown":
		return printString(w, Markdown(r, 0))
	case "short":
		return printString(w, short(r.pressing(), colour))
	case "github":
		return printString(w, annotations(r.pressing()))
	}
	return printString(w, text(r.pressing(), colour, true))
}

func printString(w io.Writer, text string) error {
	_, err := io.WriteString(w, text)
	return err
}

func count[T any](items []T, counts func(T) bool) int {
	n := 0
	for _, item := range items {
		if counts(item) {
			n++
		}
	}
	return n
}

// Plural counts a noun: "1 chart", "2 charts".
func Plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
