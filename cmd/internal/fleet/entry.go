package fleet

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"chartmod/cmd/internal/report"
)

// An Outcome says what a run did about one pull request, or where it stands.
type Outcome string

// The outcomes of Run.
const (
	Opened    Outcome = "opened"
	Updated   Outcome = "updated"
	Unchanged Outcome = "unchanged"
	Declined  Outcome = "declined"   // a person has turned this change down
	LeftAlone Outcome = "left-alone" // a person has taken the branch over
	Deferred  Outcome = "deferred"   // past the limit
	Clean     Outcome = "clean"      // nothing to fix
)

// The outcomes of Status.
const (
	Open        Outcome = "open"
	Conflicting Outcome = "conflicting"
	Merged      Outcome = "merged"
	None        Outcome = "none"
)

// Deleted is the outcome of Close where only a branch was left.
const Deleted Outcome = "deleted"

// The outcomes of all three.
const (
	Closed  Outcome = "closed"
	Skipped Outcome = "skipped"
	Failed  Outcome = "failed"
)

// An Entry is the outcome for one repository, or for one chart of it.
type Entry struct {
	Repository string  `json:"repository"`
	Chart      string  `json:"chart,omitempty"`
	Outcome    Outcome `json:"outcome"`
	Reason     string  `json:"reason,omitempty"`
	Branch     string  `json:"branch,omitempty"`
	Number     int64   `json:"number,omitempty"`
	URL        string  `json:"url,omitempty"`
	// Warnings say what was left out or refused, without failing the repository.
	Warnings []string `json:"warnings,omitempty"`
	// A dry run shows what it would send.
	Title string `json:"title,omitempty"`
	Body  string `json:"body,omitempty"`
	Diff  string `json:"diff,omitempty"`
}

// A Summary is the report of a run.
type Summary struct {
	DryRun  bool
	Entries []Entry
}

// Failed reports whether any repository failed.
func (s Summary) Failed() bool {
	return slices.ContainsFunc(s.Entries, func(entry Entry) bool { return entry.Outcome == Failed })
}

func (s Summary) totals() map[Outcome]int {
	totals := map[Outcome]int{}
	for _, entry := range s.Entries {
		totals[entry.Outcome]++
	}
	return totals
}

// WriteJSON writes format 1, which may gain fields and outcomes but loses none.
func (s Summary) WriteJSON(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(struct {
		Version int             `json:"formatVersion"`
		DryRun  bool            `json:"dryRun"`
		Entries []Entry         `json:"results"`
		Totals  map[Outcome]int `json:"totals"`
	}{1, s.DryRun, append([]Entry{}, s.Entries...), s.totals()})
}

// WriteText writes a dry run's bodies and diffs, and then the table.
func (s Summary) WriteText(w io.Writer) error {
	var out strings.Builder
	for _, entry := range s.Entries {
		if entry.Title != "" {
			fmt.Fprintf(&out, "=== %s: %s\n\n%s\n\n%s\n",
				entry.subject(), entry.Title, printable(entry.Body), printable(entry.Diff))
		}
	}
	var table strings.Builder
	columns := tabwriter.NewWriter(&table, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(columns, "REPOSITORY\tOUTCOME\tPULL REQUEST\tREASON")
	var order []Outcome
	for _, entry := range s.Entries {
		_, _ = fmt.Fprintf(columns, "%s\t%s\t%s\t%s\n",
			entry.subject(), s.word(entry.Outcome), oneLine(entry.URL), entry.Reason)
		order = append(order, entry.Outcome)
	}
	_ = columns.Flush() // a Builder does not fail
	for line := range strings.Lines(table.String()) {
		out.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
	for _, entry := range s.Entries {
		for _, warning := range entry.Warnings {
			fmt.Fprintf(&out, "warning: %s: %s\n", entry.subject(), warning)
		}
	}
	slices.Sort(order)
	counts, totals := []string{}, s.totals()
	for _, outcome := range slices.Compact(order) {
		counts = append(counts, fmt.Sprintf("%d %s", totals[outcome], s.word(outcome)))
	}
	if len(counts) == 0 {
		counts = append(counts, "no repositories")
	}
	_, err := fmt.Fprintf(w, "%s\n%s\n", out.String(), strings.Join(counts, ", "))
	return err
}

// Progress returns the line that tells of one finished entry.
func (s Summary) Progress(entry Entry) string { return entry.subject() + ": " + s.word(entry.Outcome) }

func (s Summary) word(outcome Outcome) string {
	verbs := map[Outcome]string{Opened: "open", Updated: "update", Closed: "close", Deleted: "delete"}
	if verb, writes := verbs[outcome]; writes && s.DryRun {
		return "would " + verb
	}
	return string(outcome)
}

func (e Entry) subject() string { return oneLine(e.Repository + " " + e.Chart) }

// printable keeps a stranger's text from commanding a terminal or a CI runner.
func printable(text string) string {
	lines := strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
	for i, line := range lines {
		lines[i] = report.Harmless(line)
	}
	return strings.Join(lines, "\n")
}
