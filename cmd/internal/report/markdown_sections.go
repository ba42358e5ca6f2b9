package report

import (
	"fmt"
	"slices"
	"strings"

	"chartmod/rewrite/change"
)

// maxExample is how many lines of a diff illustrate a pattern.
const maxExample = 40

// Warnings of these kinds are folded. Any other concerns somebody's next upgrade, and stays in view.
var (
	chores = []change.WarningKind{
		change.UndecidedField, change.StaleFile, change.NotBumped, change.NoTest, change.ReadmeUnchanged,
	}
	limits = []change.WarningKind{change.SubchartPods, change.NoChecksum, change.Unrendered}
)

// sections returns all that is below the lead. Without a fix, the findings are what the report is about.
func sections(r *Report) []section {
	ofKinds := func(kinds []change.WarningKind) list {
		return warningList(r, func(kind change.WarningKind) bool { return slices.Contains(kinds, kind) })
	}
	pressing := warningList(r, func(kind change.WarningKind) bool {
		return !slices.Contains(chores, kind) && !slices.Contains(limits, kind)
	})
	var findings []section
	uncovered := []list{ofKinds(limits), podList(r), skippedList(r)}
	if r.Totals().Fixed == 0 {
		findings = counted("Findings", true, unfixedList(r))
	} else {
		findings = []section{{title: "Each change in detail", lists: append(changeLists(r), chartList(r))}}
		uncovered = slices.Insert(uncovered, 0, unfixedList(r))
	}
	return slices.Concat(
		counted("Before you merge", true, pressing),
		findings,
		counted("Still to do", false, ofKinds(chores)),
		counted("Not covered", false, uncovered...),
		testingSection(r),
	)
}

// warningList says once each warning that holds in several places.
func warningList(r *Report, wanted func(change.WarningKind) bool) (l list) {
	var messages []string
	places := map[string][]string{}
	for _, chart := range r.Charts {
		for _, warning := range chart.Warnings {
			if !wanted(warning.Kind) {
				continue
			}
			if _, known := places[warning.Message]; !known {
				messages, places[warning.Message] = append(messages, warning.Message), nil
			}
			if !chart.namesItsFile(warning) {
				where := Code(location(chart.file(warning.File), warning.Line, 0))
				places[warning.Message] = append(places[warning.Message], where)
			}
		}
	}
	for _, message := range messages {
		switch where := places[message]; len(where) {
		case 1:
			l.add(where[0], message)
		case 0:
			l.items = append(l.items, item{line: Prose(clip(message, maxLine))})
		default:
			l.add(fmt.Sprintf("In %d places", len(where)), message)
			l.items[len(l.items)-1].details = where
		}
	}
	return l
}

var effectSentences = map[change.Effect]string{
	change.Defaults: "Manifests change although the values do not.",
	change.Values:   "Manifests change only for those who set a key that was ignored, garbled, or missed a pod.",
	change.None:     "No manifest that renders now changes: the key is new, or the value failed to render.",
}

// ruleSentences stand in for effectSentences where a user's rule made the edit, as its site need not be a fault.
var ruleSentences = map[change.Effect]string{
	change.Defaults: effectSentences[change.Defaults],
	change.Values:   "Manifests change only for those who set certain values.",
	change.None:     "No manifest changes with the values that were tried.",
}

// changeLists returns the fixes, a list for each kind.
func changeLists(r *Report) []list {
	var lists []list
	index := map[kind]int{}
	for _, f := range fixesOf(r) {
		k := kindOf(f.Finding)
		if _, known := index[k]; !known {
			sentences := effectSentences
			if f.ByRule {
				sentences = ruleSentences
			}
			intro := strings.TrimSpace(r.rule(k.pattern).Summary() + " " + sentences[k.effect])
			index[k] = len(lists)
			lists = append(lists, list{intro: "#### " + Code(k.pattern) + "\n\n" + intro, example: example(f)})
		}
		l := &lists[index[k]]
		l.items = append(l.items, findingItem(f.chart, f.Finding))
	}
	return lists
}

func example(f fix) string {
	hunk := f.chart.examples[kindOf(f.Finding)]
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
	return "For example, in " + Code(f.chart.file(f.File)) + ":\n\n" + codeBlock("diff", text.String())
}

func findingItem(chart *Chart, f change.Finding) item {
	out := item{line: Code(location(chart.file(f.File), f.Line, 0)) + ": " + Prose(clip(f.Message, maxLine))}
	if !f.Fixed {
		out.line += " (" + Code(f.Pattern) + ")"
	} else {
		f.Effect = "" // The list's intro gives it.
	}
	for _, d := range details(f) {
		out.details = append(out.details, d.label+": "+Prose(clip(d.text, maxLine)))
	}
	return out
}

func chartList(r *Report) list {
	l := list{intro: "#### Charts"}
	for _, chart := range r.Charts {
		if len(chart.Patches) == 0 {
			continue
		}
		entry := item{line: Code(chart.Dir) + ": " + Prose(strings.Join(chart.facts(), "; "))}
		if added := keyNames(chart.Keys, false); len(added) > 0 {
			entry.details = append(entry.details, "now reads "+strings.Join(added, ", "))
		}
		if widened := keyNames(chart.Keys, true); len(widened) > 0 {
			entry.details = append(entry.details, "takes more types for "+strings.Join(widened, ", "))
		}
		l.items = append(l.items, entry)
	}
	return l
}

func unfixedList(r *Report) (l list) {
	for _, chart := range r.Charts {
		for _, finding := range chart.Findings {
			if !finding.Fixed {
				l.items = append(l.items, findingItem(&chart, finding))
			}
		}
	}
	return l
}

func podList(r *Report) (l list) {
	for _, chart := range r.Charts {
		for _, pod := range chart.unpinned() {
			l.add(Code(location(chart.file(pod.File), pod.Line, 0)), unpinned(pod))
		}
	}
	return l
}

func skippedList(r *Report) (l list) {
	for _, skip := range r.Skipped {
		l.add(Code(skip.Dir), "skipped: "+skip.Reason)
	}
	return l
}

func testingSection(r *Report) []section {
	var tested, untested list
	for _, chart := range r.Charts {
		if chart.quiet() {
			continue
		}
		for _, sentence := range chart.Untested {
			untested.add(Code(chart.Dir), sentence)
		}
		if len(chart.Patches) > 0 && len(chart.ValueSets) > 0 {
			sets := strings.Join(each(chart.ValueSets, Prose), ", ")
			tested.items = append(tested.items, item{line: Code(chart.Dir) + ": " + sets})
		}
	}
	if r.Totals().Fixed == 0 {
		return counted("What was not tested", false, untested)
	}
	tested.intro = "Each edited line was rendered with Helm's engine, before and after, with values that make it run."
	if len(tested.items) > 0 {
		tested.intro += " The whole chart was compared with these values too:"
	}
	untested.intro = "Nothing was installed, and `lookup` found nothing."
	return []section{{title: "How this was tested", lists: []list{tested, untested}}}
}
