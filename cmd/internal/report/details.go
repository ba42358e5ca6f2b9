package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"chartmod/rewrite/change"
)

// A detail is one labelled fact about a finding. Every format gives the same ones.
type detail struct{ label, text string }

var effects = map[change.Effect]string{
	change.Values:   "values: manifests change for those who set this key",
	change.Defaults: "defaults: manifests change with the chart's own values, or with yours",
}

func details(f change.Finding) []detail {
	all := append(each(f.Differences, differenceDetail),
		detail{"before", f.Before}, detail{"after", f.After}, detail{"proved", provedSets(f.Proved)},
		detail{"effect", effects[f.Effect]}, detail{"reason", f.Reason}, detail{"remedy", f.Remedy},
	)
	return slices.DeleteFunc(all, func(d detail) bool { return d.text == "" })
}

func provedSets(n int) string {
	switch n {
	case 0:
		return ""
	case 1:
		return "1 set of values renders as before"
	}
	return fmt.Sprintf("%d sets of values render as before", n)
}

func differenceDetail(d change.Difference) detail {
	where := d.Field
	if d.With != "" { // Otherwise the finding's message names the object.
		where = strings.TrimSpace("with " + d.With + ", " + d.Object + " " + d.Field)
	}
	switch {
	case where == "":
		return detail{}
	case d.Object == "":
		return detail{"fails", "with " + d.With + ": " + d.After}
	case d.Before == "" && d.After == "": // A user's values may be secret.
		return detail{"changed", where}
	case d.Before == "":
		return detail{"added", where + ": " + d.After}
	case d.After == "":
		return detail{"removed", where + ": " + d.Before}
	}
	return detail{"changed", where + ": " + d.Before + " becomes " + d.After}
}

// explanation is a finding's message with its details, a line each.
func explanation(f change.Finding) string {
	lines := []string{Harmless(f.Message)}
	for _, d := range details(f) {
		lines = append(lines, d.label+": "+Harmless(d.text))
	}
	return strings.Join(lines, "\n")
}

func unpinned(pod change.Pod) string {
	if pod.Unchecked {
		return fmt.Sprintf("this %s was not checked: %s", cmp.Or(pod.Kind, "pod"), pod.Reason)
	}
	return fmt.Sprintf("this %s cannot be pinned: %s", cmp.Or(pod.Kind, "pod"), pod.Reason)
}

func location(file string, line, column int) string {
	switch {
	case line == 0:
		return file
	case column == 0:
		return fmt.Sprintf("%s:%d", file, line)
	}
	return fmt.Sprintf("%s:%d:%d", file, line, column)
}
