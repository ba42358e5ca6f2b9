package report

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"chartmod/rewrite/change"
)

const (
	// maxWordsInView is what a reviewer is asked to read. It leaves a pull request room for a line of its own.
	maxWordsInView = 110
	maxLeadItems   = 5
	maxLeadKeys    = 6
	maxLeadClause  = 200 // in bytes
)

// lead returns the top of the Markdown report: what was broken, the values that show it, and whom the change
// concerns. To fit in view it names fewer fixes, then leaves out the keys, and only then folds the warnings.
func lead(r *Report, sections []section, foot string) (string, []section) {
	if r.Totals().Fixed == 0 {
		return Prose(summary(r)) + "\n\n", sections
	}
	folded := slices.Clone(sections)
	for i := range folded {
		folded[i].open = false
	}
	opening, items := opening(r), leadItems(r)
	var texts []string
	for shown := min(len(items), maxLeadItems); shown > 0; shown-- {
		texts = append(texts, opening+leadList(items, shown)+consequences(r, maxLeadKeys))
	}
	shortest := opening + leadList(items, 1) + consequences(r, 0)
	texts = append(texts, shortest)
	for _, below := range [][]section{sections, folded} {
		words := countWords(foot)
		for _, s := range below {
			words += countWords(s.inView())
		}
		for _, text := range texts {
			if words+countWords(text) <= maxWordsInView {
				return text, below
			}
		}
	}
	return shortest, folded
}

func countWords(text string) int { return len(strings.Fields(text)) }

// fixedCharts leaves out those that only follow the new version of a dependency.
func fixedCharts(r *Report) []Chart {
	return slices.DeleteFunc(slices.Clone(r.Charts), func(chart Chart) bool {
		return !slices.ContainsFunc(chart.Findings, func(f change.Finding) bool { return f.Fixed })
	})
}

func opening(r *Report) string {
	changed, fixes := fixedCharts(r), fixesOf(r)
	where := Plural(len(changed), "chart")
	if len(changed) == 1 {
		where = "the " + Code(cmp.Or(changed[0].Name, path.Base(changed[0].Dir))) + " chart"
	}
	if fixes[0].Pattern == change.Renamed {
		return "This renames a value in " + where + ":\n\n"
	}
	if !slices.ContainsFunc(fixes, func(f fix) bool { return !f.ByRule }) {
		return "This rewrites " + Plural(len(fixes), "place") + " in " + where + ":\n\n"
	}
	return "This fixes " + Plural(len(fixes), "problem") + " in " + where + ":\n\n"
}

// A fix is a finding whose edit is in the report.
type fix struct {
	change.Finding

	chart *Chart
}

// effectsByWeight has first the effect that a reviewer must not miss.
var effectsByWeight = []change.Effect{change.Defaults, change.Values, change.None}

// fixesOf returns the report's fixes by the weight of their effects.
func fixesOf(r *Report) []fix {
	var fixes []fix
	for i := range r.Charts {
		for _, finding := range r.Charts[i].Findings {
			if finding.Fixed {
				fixes = append(fixes, fix{finding, &r.Charts[i]})
			}
		}
	}
	weight := func(f fix) int { return slices.Index(effectsByWeight, kindOf(f.Finding).effect) }
	slices.SortStableFunc(fixes, func(a, b fix) int { return cmp.Compare(weight(a), weight(b)) })
	return fixes
}

// leadItems returns a line for each fix. The first of each kind comes before all others, with the values that show it.
func leadItems(r *Report) []string {
	var firsts, rest []string
	seen := map[kind]bool{}
	severalCharts := len(fixedCharts(r)) > 1
	for _, f := range fixesOf(r) {
		file := f.File
		if severalCharts {
			file = f.chart.file(file)
		}
		line := Code(file) + ": " + Prose(strings.TrimSuffix(clip(f.Message, maxLeadClause), ".")) + "."
		if seen[kindOf(f.Finding)] {
			rest = append(rest, line)
			continue
		}
		if f.Before != "" {
			line += " Without the fix, " + Prose(clip(f.Before, maxLeadClause)) + "."
		}
		firsts, seen[kindOf(f.Finding)] = append(firsts, line), true
	}
	return append(firsts, rest...)
}

func leadList(items []string, shown int) string {
	text := "- " + strings.Join(items[:shown], "\n- ") + "\n"
	if shown < len(items) {
		text += fmt.Sprintf("- … and %d more.\n", len(items)-shown)
	}
	return text + "\n"
}

// audiences say who gets other manifests from a change whose strongest effect is this.
var audiences = map[change.Effect]string{
	change.Defaults: "**Existing releases can get different manifests with the values that they have.**",
	change.Values:   "The edits affect only users who set a value that was lost or garbled.",
	change.None:     "The edits affect nobody until they set a value that is new or used to fail.",
}

// audience says whom the weightiest of some fixes concerns. What a user's rule changes need not have been a fault.
func audience(fixes []fix) string {
	effect := kindOf(fixes[0].Finding).effect
	switch {
	case effect == change.Values && slices.ContainsFunc(fixes, func(f fix) bool { return f.ByRule && f.Effect == effect }):
		return "The edits affect only users who set certain values."
	case effect == change.None && !slices.ContainsFunc(fixes, func(f fix) bool { return !f.ByRule }):
		return "The manifests are the same as before with all values that were tried."
	}
	return audiences[effect]
}

// consequences returns the paragraph that says what the change means for the charts' users.
func consequences(r *Report, mostKeys int) string {
	sentences := []string{audience(fixesOf(r))}
	changed := fixedCharts(r)
	deprecated := count(changed, func(chart Chart) bool { return chart.Deprecated })
	if len(changed) != 1 {
		if deprecated > 0 {
			sentences = append(sentences, fmt.Sprintf("The change includes %s.", Plural(deprecated, "deprecated chart")))
		}
		return strings.Join(sentences, " ") + "\n\n"
	}
	chart := changed[0]
	if keys := keyNames(chart.Keys, false); len(keys) > 0 && len(keys) <= mostKeys {
		sentences = append(sentences, "The chart now reads "+strings.Join(keys, ", ")+".")
	}
	if chart.NewVersion != "" {
		sentences = append(sentences, "The version becomes "+Code(chart.NewVersion)+".")
	}
	if deprecated > 0 {
		sentences = append(sentences, "The chart is deprecated.")
	}
	return strings.Join(sentences, " ") + "\n\n"
}

// keyNames returns either the keys that take more types than before, or those that are newly read.
func keyNames(keys []change.Key, widened bool) (names []string) {
	for _, key := range keys {
		if key.Widened == widened {
			names = append(names, Code(key.Path.String()))
		}
	}
	return names
}
