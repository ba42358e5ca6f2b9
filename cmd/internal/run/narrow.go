package run

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"chartmod/cmd/internal/report"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
)

// narrow reduces the entries to the findings that FILE:LINE, --since and the user's answers ask for. All three pick
// from the report of a whole run. A chart that loses some of its edits runs again, to prove the rest without them.
func (p *plan) narrow(ctx context.Context, repo *repository, entries []*entry, base *baseRun) error {
	sound := slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool { return e.chart.Failed })
	if err := p.keepNew(sound, base); err != nil {
		return fmt.Errorf("--since: %w", err)
	}
	for _, e := range sound {
		p.keepLines(e)
	}
	if err := p.keepAnswered(ctx, repo, sound); err != nil {
		return err
	}
	return p.rerun(ctx, repo, slices.DeleteFunc(sound, func(e *entry) bool { return e.choice == nil }))
}

// keepLines keeps the findings on the lines, and in the templates, that the paths name.
func (p *plan) keepLines(e *entry) {
	if e.whole || len(e.lines) == 0 {
		return
	}
	for _, line := range e.lines {
		if !slices.ContainsFunc(faults(e.chart.Result), line.has) && !e.chart.Broken() {
			where := fmt.Sprintf("%s:%d", filepath.Join(e.chart.Path, line.file), line.number)
			p.report.Skipped = append(p.report.Skipped, report.Skip{Dir: where, Reason: "no finding is on this line"})
		}
	}
	e.keep(func(f change.Finding) bool {
		isOnALine := slices.ContainsFunc(e.lines, func(line namedLine) bool { return line.has(f) })
		return isOnALine || slices.Contains(e.files, f.File) || f.Pattern == change.BadChart
	})
}

// faults returns what is wrong with a chart as it is: its findings, and those that --only or --skip made warnings.
// Every other warning is about an edit.
func faults(result change.Result) []change.Finding {
	all := slices.Clone(result.Findings)
	for _, warning := range result.Warnings {
		if isFault(warning) {
			all = append(all, asFinding(warning))
		}
	}
	return all
}

func isFault(warning change.Warning) bool { return warning.Kind == change.Unrendered }

func asFinding(w change.Warning) change.Finding {
	return change.Finding{Pattern: string(w.Kind), File: w.File, Line: w.Line, Message: w.Message}
}

// keep drops the faults that are not wanted.
func (e *entry) keep(wanted func(change.Finding) bool) {
	chart := &e.chart
	losesAnEdit := slices.ContainsFunc(chart.Findings, func(f change.Finding) bool { return f.Fixed && !wanted(f) })
	chart.Findings = slices.DeleteFunc(chart.Findings, func(f change.Finding) bool { return !wanted(f) })
	chart.Warnings = slices.DeleteFunc(chart.Warnings, func(w change.Warning) bool {
		return isFault(w) && !wanted(asFinding(w))
	})
	silenceOtherPods(&chart.Result)
	if losesAnEdit {
		e.choice = &rewrite.Choice{Mend: mended(chart.Findings)}
	}
}

// silenceOtherPods keeps a narrowed report from naming the pods of files in which it has no finding.
func silenceOtherPods(result *change.Result) {
	for i, pod := range result.Pods {
		if !slices.ContainsFunc(result.Findings, func(f change.Finding) bool { return f.File == pod.File }) {
			result.Pods[i].Silenced = true
		}
	}
}

// mended returns the places of the findings that have an edit, each once.
func mended(findings []change.Finding) []change.Place {
	var places []change.Place
	seen := map[change.Place]bool{}
	for _, f := range findings {
		if f.Fixed && !seen[f.Place()] {
			places, seen[f.Place()] = append(places, f.Place()), true
		}
	}
	return places
}

// rerun replaces the edits of each entry by those of its choice.
func (p *plan) rerun(ctx context.Context, repo *repository, entries []*entry) error {
	done := func(e *entry, result change.Result, err error) {
		e.chart = p.finish(repo, e.target, e.merge(result), err)
	}
	var busy []*entry
	for _, e := range entries {
		if len(e.choice.Mend)+len(e.choice.Ignore) == 0 {
			done(e, change.Result{}, nil)
		} else {
			e.target, busy = e.target.narrowed(e.choice), append(busy, e)
		}
	}
	return p.work(ctx, repo, busy, done)
}

// merge returns the result of a run for the entry's choice, with what the whole run said of all else.
func (e *entry) merge(result change.Result) change.Result {
	if result.Broken() {
		return result
	}
	chosen, found := map[change.Place]bool{}, map[change.Place]bool{}
	for _, place := range e.choice.Mend {
		chosen[place] = true
	}
	for _, ignore := range e.choice.Ignore { // There is a finding only if the comment could not be written.
		chosen[ignore.Place] = true
	}
	result.Findings = slices.DeleteFunc(result.Findings, func(f change.Finding) bool {
		return !f.Fixed && !chosen[f.Place()]
	})
	for _, f := range result.Findings {
		found[f.Place()] = true
	}
	for _, f := range e.chart.Findings {
		switch {
		case found[f.Place()]:
		case f.Fixed:
			result.Findings = append(result.Findings, stranded(f))
		default:
			result.Findings = append(result.Findings, f)
		}
	}
	slices.SortStableFunc(result.Findings, func(a, b change.Finding) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
	})
	result.Warnings = slices.DeleteFunc(result.Warnings, isFault)
	for _, warning := range e.chart.Warnings {
		if isFault(warning) {
			result.Warnings = append(result.Warnings, warning)
		}
	}
	result.Pods = nil // The run saw only some templates, so its count would mislead.
	return result
}

// stranded returns a finding without its edit, which the whole run proved only on top of another.
func stranded(f change.Finding) change.Finding {
	return change.Finding{
		Pattern: f.Pattern, File: f.File, Line: f.Line, Column: f.Column, Source: f.Source, Message: f.Message,
		Reason: "its edit builds on another, which was not chosen",
		Remedy: "Mend the chart's other findings with it, or before it.",
	}
}
