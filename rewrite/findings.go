package rewrite

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"chartmod/internal/sentence"
	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/chart"
	"chartmod/rewrite/internal/states"
)

func badChart(dir string, fault *change.Fault) change.Finding {
	finding := change.Finding{
		Pattern: change.BadChart, File: fault.File, Line: fault.Line, Message: fault.Cause,
		Reason: "the chart cannot be read, so it was left untouched",
		Remedy: "Mend that file, or leave the chart out with --exclude.",
	}
	finding.Source = sourceLine(filepath.Join(dir, filepath.FromSlash(fault.File)), fault.Line)
	return finding
}

// sourceLine returns a line of a file, or "". It only illustrates a finding, so no error matters.
func sourceLine(path string, line int) string {
	info, err := os.Lstat(path)
	if isReadable := err == nil && info.Mode().IsRegular() && info.Size() <= chart.MaxFileSize; !isReadable || line < 1 {
		return ""
	}
	data, _ := os.ReadFile(path)
	lines := strings.SplitN(strings.TrimPrefix(string(data), change.BOM), "\n", line+1)
	if len(lines) < line {
		return ""
	}
	return strings.TrimSuffix(lines[line-1], "\r")
}

func (t *try) findings() []change.Finding {
	findings := t.unusedIgnores()
	for _, o := range slices.Concat(t.fixed, slices.Concat(t.left...)) {
		findings = append(findings, t.finding(o))
	}
	return sortFindings(append(findings, t.unwritten...))
}

func sortFindings(findings []change.Finding) []change.Finding {
	slices.SortStableFunc(findings, func(a, b change.Finding) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
	})
	return findings
}

func (t *try) finding(o *outcome) change.Finding {
	f := t.at(o.file, o.offset)
	f.Pattern, f.Message, f.Fixed = o.pattern, o.message, o.Accepted
	if proof := o.Proof; proof != nil {
		f.Effect, f.Before, f.After = proof.Effect, proof.Before, proof.After
		f.Proved, f.Evidence, f.Edits = proof.Sets(), proof.Evidence, o.edits
		f.Differences, f.AddsKeys = proof.Differences, len(o.Candidate.Keys) > 0
	}
	switch {
	case o.Accepted:
	case o.Proof == nil:
		f.Reason, f.Remedy = o.Reason, cmp.Or(o.remedy, "Mend it by hand.")
	case o.Proof.Effect == change.Defaults && !t.options.AllowDefaultChanges:
		f.Reason = "the edit is proved, but " + o.Proof.Changes
		f.Remedy = "If that is meant, run again with --allow-default-changes."
	default:
		f.Reason = "the edit is proved, but changes behaviour, and only mechanical edits were asked for"
		f.Remedy = "Run `chartmod fix`."
	}
	for _, text := range []*string{&f.Message, &f.Before, &f.After, &f.Reason} {
		*text = states.Untag(*text)
	}
	return f
}

// pods lists the chart's pod templates as the edits leave them.
func (t *try) pods() []change.Pod {
	if !t.surveyed && len(t.settings) == 0 {
		return nil
	}
	left := map[int]*outcome{} // the first finding that keeps a pod unpinned
	for _, o := range slices.Backward(slices.Concat(t.left...)) {
		for _, id := range o.pods {
			left[id] = o
		}
	}
	var pods []change.Pod
	for _, pod := range t.survey.Pods() {
		file := pod.Site.File.Name
		if !t.covers(file) {
			continue
		}
		offset, _ := t.history.origin(file, pod.Site.Offset)
		entry := change.Pod{File: file, Line: t.at(file, offset).Line, Kind: pod.Kind, Reason: pod.Unreached}
		var missing []string
		for _, field := range t.options.podFields() {
			if takes := pod.Fields[field].Takes; len(takes) > 0 {
				entry.Keys = append(entry.Keys, takes[0])
			} else if pod.Place.Takes(field) {
				missing = append(missing, field)
			}
		}
		switch o := left[pod.Site.ID]; {
		case entry.Reason != "":
			entry.Unchecked = true
		case len(missing) > 0:
			entry.Reason = "no value sets its " + sentence.List(missing, "or")
			if o != nil {
				entry.Reason += ": " + t.finding(o).Reason
			}
		case o != nil:
			entry.Reason = o.message
		}
		entry.Pinned, entry.Fields = entry.Reason == "", t.feeds(pod)
		entry.Silenced = !entry.Pinned && (!t.surveyed || left[pod.Site.ID] == nil && t.mutedIn(file))
		pods = append(pods, entry)
	}
	return pods
}

// unusedIgnores reports the comments that silence nothing. Those of a pattern that has not run may still be of
// use, as may those of a warning, which comes and goes with the change.
func (t *try) unusedIgnores() []change.Finding {
	var findings []change.Finding
	for _, comment := range t.ignores {
		name, file := comment.covers.Pattern, comment.covers.File
		mayBeOfUse := slices.Contains(t.options.Skipped, name) || name == UnreadValue.Name ||
			slices.ContainsFunc(change.Names(), func(other change.Name) bool { return other.Name == name })
		if comment.used || mayBeOfUse || !t.covers(file) {
			continue
		}
		finding := t.at(file, comment.offset)
		finding.Pattern, finding.Message = change.UnusedIgnore, "this comment silences nothing"
		switch {
		case name == "":
			finding.Reason = "it does not name a pattern and a reason"
			finding.Remedy = "Write {{/* " + ignoreWord + " PATTERN: reason */}}."
		case slices.ContainsFunc(t.patterns, func(p *Pattern) bool { return p.Name == name }):
			finding.Reason, finding.Remedy = name+" finds no fault on the next line", "Remove the comment."
		default:
			finding.Reason, finding.Remedy = "there is no pattern "+name, "Take a name from `chartmod explain`."
		}
		findings = append(findings, finding)
	}
	return findings
}
