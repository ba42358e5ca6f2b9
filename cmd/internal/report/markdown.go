package report

import (
	"fmt"
	"math"
	"slices"
	"sort"
	"strings"

	"chartmod/rewrite/change"
)

const (
	// maxExample is how many lines of a diff illustrate a pattern.
	maxExample = 40
	// fewItems is the longest list whose items all keep their details in view.
	fewItems = 5
)

// A section is a heading and a list. It can be cut between any two items.
type section struct {
	heading  string // with what introduces the list, in Markdown
	example  string // a code block
	items    []item
	foldable bool // a long list starts folded
}

type item struct {
	line    string
	details []string
}

// Markdown returns the text of a pull request, in at most limit bytes unless
// limit is 0. To fit, it drops the details of findings, then the examples, then
// the ends of the longest lists, and says how much is missing.
func Markdown(r *Report, limit int) string {
	head, sections := opening(r), sections(r)
	foot := fmt.Sprintf("---\n\nMade by chartmod %s: %s\n", Code(r.Version), Code(clip(r.Command, maxLine)))
	write := func(items int, details, examples bool) string {
		var out strings.Builder
		out.WriteString(head)
		for _, s := range sections {
			s.write(&out, items, details, examples)
		}
		return out.String() + foot
	}
	for _, with := range [][2]bool{{true, true}, {false, true}} {
		if text := write(math.MaxInt, with[0], with[1]); limit == 0 || len(text) <= limit {
			return text
		}
	}
	if items := sort.Search(limit, func(items int) bool { return len(write(items, false, false)) > limit }); items > 0 {
		return write(items-1, false, false)
	}
	for _, text := range []string{head + foot, head} {
		if len(text) <= limit {
			return text
		}
	}
	return ""
}

func (s section) write(out *strings.Builder, most int, details, examples bool) {
	out.WriteString(s.heading + "\n\n")
	if examples && s.example != "" {
		out.WriteString(s.example + "\n")
	}
	if len(s.items) == 0 {
		return
	}
	folded := s.foldable && min(len(s.items), most) > fewItems
	if folded {
		fmt.Fprintf(out, "<details><summary>Show all %d</summary>\n\n", len(s.items))
	}
	for _, item := range s.items[:min(len(s.items), most)] {
		out.WriteString("- " + item.line + "\n")
		for _, line := range item.details {
			if details {
				out.WriteString("  - " + line + "\n")
			}
		}
	}
	if len(s.items) > most {
		fmt.Fprintf(out, "- … %d not shown; the command below lists them\n", len(s.items)-most)
	}
	if folded {
		out.WriteString("\n</details>\n")
	}
	out.WriteString("\n")
}

func opening(r *Report) string {
	t := r.Totals()
	text := summary(r)
	if t.Fixed > 0 {
		text = fmt.Sprintf("This fixes %s in %s (%s). Each edit was proved by rendering the chart before and after it.",
			Plural(t.Fixed, "finding"), Plural(t.Changed, "chart"), Plural(t.Files, "file"))
		if t.Pods > 0 {
			text += " " + podCount(t.Pods, t.Pinned) + "."
		}
	}
	return text + "\n\n"
}

func sections(r *Report) []section {
	alone := section{heading: "## Findings left alone", foldable: true}
	if r.Totals().Fixed == 0 {
		alone = section{heading: "## Findings"}
	}
	pods := section{heading: "## Pods that cannot be pinned", foldable: true}
	proved := section{heading: "## What was proved\n\nEach edited line was rendered with values made to reach it: they went wrong before, and work now. " +
		"These values, too, render the same manifests before and after:", foldable: true}
	untested := section{heading: "## What was not tested", foldable: true}
	if r.Totals().Changed > 0 {
		untested.heading += "\n\nValues other than those above, and anything that needs a cluster: `lookup` found nothing, and nothing was installed."
	}
	charts := section{heading: "## Charts", foldable: true}
	for _, chart := range r.Charts {
		name := Code(chart.Dir)
		for _, finding := range chart.Findings {
			if !finding.Fixed {
				alone.items = append(alone.items, findingItem(&chart, finding))
			}
		}
		for _, pod := range chart.Pods {
			if !pod.Pinned {
				pods.add(Code(location(chart.file(pod.File), pod.Line, 0)), unpinned(pod))
			}
		}
		if chart.quiet() {
			continue
		}
		for _, sentence := range chart.Untested {
			untested.add(name, sentence)
		}
		if len(chart.Patches) > 0 && len(chart.ValueSets) > 0 {
			proved.items = append(proved.items, item{line: name + ": " + strings.Join(each(chart.ValueSets, Prose), ", ")})
		}
		if len(chart.Patches)+len(chart.Pods) > 0 {
			charts.items = append(charts.items, chartItem(&chart))
		}
	}
	skipped := section{heading: "## Skipped", foldable: true}
	for _, skip := range r.Skipped {
		skipped.add(Code(skip.Dir), skip.Reason)
	}
	all := slices.Concat(
		warnings(r, section{heading: "## Before you merge"}, false),
		changes(r, change.Defaults, "## Changes of behaviour: defaults\n\nManifests change with the chart's own values, so an upgrade may restart pods."),
		changes(r, change.Values, "## Changes of behaviour: values\n\nManifests change only for those who set a key that was ignored, garbled, or missed a pod."),
		changes(r, change.None, "## Mechanical changes\n\nManifests change for nobody who follows the chart's docs: the key is new, or the value failed to render."),
		warnings(r, section{heading: "## Left for you to do", foldable: true}, true),
		charts.unlessEmpty(), alone.unlessEmpty(), pods.unlessEmpty(), proved.unlessEmpty(),
	)
	if r.Totals().Changed > 0 || len(untested.items) > 0 {
		all = append(all, untested)
	}
	return append(all, skipped.unlessEmpty()...)
}

func (s *section) add(where, sentence string) {
	s.items = append(s.items, item{line: where + ": " + Prose(clip(sentence, maxLine))})
}

func (s section) unlessEmpty() []section {
	if len(s.items) == 0 {
		return nil
	}
	return []section{s}
}

// chores are the warnings that concern the repository, and nobody's cluster.
var chores = []change.WarningKind{change.UndecidedField, change.StaleFile, change.NotBumped, change.NoTest}

// warnings fills a section with the chores or the other warnings. One that holds
// in several places is said once.
func warnings(r *Report, s section, ofChores bool) []section {
	var messages []string
	places := map[string][]string{}
	for _, chart := range r.Charts {
		for _, warning := range chart.Warnings {
			if slices.Contains(chores, warning.Kind) != ofChores {
				continue
			}
			if _, known := places[warning.Message]; !known {
				messages, places[warning.Message] = append(messages, warning.Message), nil
			}
			if !chart.namesItsFile(warning) {
				places[warning.Message] = append(places[warning.Message], Code(chart.file(warning.File)))
			}
		}
	}
	for _, message := range messages {
		switch where := places[message]; len(where) {
		case 1:
			s.add(where[0], message)
		case 0:
			s.items = append(s.items, item{line: Prose(clip(message, maxLine))})
		default:
			s.add(fmt.Sprintf("In %d places", len(where)), message)
			s.items[len(s.items)-1].details = where
		}
	}
	return s.unlessEmpty()
}

// changes returns the fixed findings of one effect, a section for each pattern.
func changes(r *Report, effect change.Effect, heading string) []section {
	all := []section{{heading: heading}}
	index := map[string]int{}
	for _, chart := range r.Charts {
		for _, finding := range chart.Findings {
			if !finding.Fixed || kindOf(finding).effect != effect {
				continue
			}
			if index[finding.Pattern] == 0 {
				index[finding.Pattern] = len(all)
				heading := strings.TrimSpace("### " + Code(finding.Pattern) + "\n\n" + r.rule(finding.Pattern).Summary())
				all = append(all, section{heading: heading, example: example(&chart, finding), foldable: true})
			}
			s := &all[index[finding.Pattern]]
			s.items = append(s.items, findingItem(&chart, finding))
		}
	}
	if len(all) == 1 {
		return nil
	}
	return all
}

func example(chart *Chart, finding change.Finding) string {
	hunk := chart.examples[kindOf(finding)]
	if hunk == "" {
		return ""
	}
	var text strings.Builder
	for n, line := range slices.Collect(strings.Lines(hunk)) {
		if n == maxExample {
			text.WriteString(" …\n")
			break
		}
		text.WriteString(clip(strings.TrimRight(line, "\r\n"), maxLine) + "\n")
	}
	return "For example, in " + Code(chart.file(finding.File)) + ":\n\n" + codeBlock("diff", text.String())
}

func findingItem(chart *Chart, f change.Finding) item {
	out := item{line: Code(location(chart.file(f.File), f.Line, 0)) + ": " + Prose(clip(f.Message, maxLine))}
	if !f.Fixed {
		out.line += " (" + Code(f.Pattern) + ")"
	}
	for _, d := range details(f) {
		if d.label != "effect" || !f.Fixed { // the heading says it
			out.details = append(out.details, d.label+": "+Prose(clip(d.text, maxLine)))
		}
	}
	return out
}

func chartItem(chart *Chart) item {
	var facts, added, widened []string
	if chart.NewVersion != "" {
		facts = append(facts, "version "+Code(chart.Version)+" becomes "+Code(chart.NewVersion))
	}
	if len(chart.Pods) > 0 {
		facts = append(facts, podCount(len(chart.Pods), chart.pinned()))
	}
	if len(chart.Patches) > 0 {
		facts = append(facts, "changes in "+Plural(len(chart.Patches), "file"))
	}
	for _, key := range chart.Keys {
		if key.Widened {
			widened = append(widened, Code(key.Path.String()))
		} else {
			added = append(added, Code(key.Path.String()))
		}
	}
	out := item{line: Code(chart.Dir) + ": " + strings.Join(facts, "; ")}
	if added != nil {
		out.details = append(out.details, "now reads "+strings.Join(added, ", "))
	}
	if widened != nil {
		out.details = append(out.details, "takes more types for "+strings.Join(widened, ", "))
	}
	return out
}
