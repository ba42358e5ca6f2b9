package fleet

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"chartmod/cmd/internal/report"
	"chartmod/rewrite/change"
)

// judge verifies the clone against the base, and gives a script's change its
// report, or its refusal. Touched are the folders of the charts whose files it changes.
func (r scriptRun) judge(ctx context.Context, c *Change, touched []string) error {
	verdict, err := r.Script.Verify(ctx, r.base, r.clone.dir, r.reach(c.Chart))
	if err != nil {
		return err
	}
	brokenBefore, err := r.brokenBefore(ctx, verdict)
	if err != nil {
		return err
	}
	added, err := r.renderNew(ctx, verdict)
	if err != nil {
		return err
	}
	for _, chart := range slices.Concat(verdict.Charts, added) {
		at := slices.IndexFunc(chart.Findings, breaks)
		if at >= 0 && !slices.Contains(brokenBefore, chart.Dir) {
			c.refusal = refusal(chart.Dir, chart.Findings[at])
			return nil
		}
	}
	verdict.Charts = slices.DeleteFunc(verdict.Charts, func(chart report.Chart) bool {
		unaffected := len(chart.Findings) == 0 || chart.Broken()
		return unaffected && !slices.Contains(touched, chart.Dir)
	})
	verdict.Command = strings.ReplaceAll(verdict.Command, r.base, r.clone.base)
	opening := openingOf(verdict, c.Files)
	c.Report = func(limit int) string {
		if limit <= len(opening) {
			return ""
		}
		return opening + report.Markdown(verdict, limit-len(opening))
	}
	return nil
}

// reach returns the charts that a change to one chart can affect, or nil for all.
func (r scriptRun) reach(chart string) []string {
	staysInPlace := hasChart(r.charts, chart) && hasChart(r.after, chart)
	if mayShareFiles := len(r.clone.links) > 0; mayShareFiles || !staysInPlace {
		return nil
	}
	return withDependents(r.base, r.charts, chart)
}

func hasChart(charts []foundChart, dir string) bool {
	return slices.ContainsFunc(charts, func(chart foundChart) bool { return chart.dir == dir })
}

// brokenBefore returns which of a verdict's broken charts are broken in the base
// too. They are not the script's fault, and must not keep it from the other charts.
func (r scriptRun) brokenBefore(ctx context.Context, verdict *report.Report) ([]string, error) {
	broken := func(verdict *report.Report) (dirs []string) {
		for _, chart := range verdict.Charts {
			if chart.Broken() && hasChart(r.charts, chart.Dir) {
				dirs = append(dirs, chart.Dir)
			}
		}
		return dirs
	}
	suspects := broken(verdict)
	if len(suspects) == 0 {
		return nil, nil
	}
	before, err := r.Script.Render(ctx, r.base, suspects)
	if err != nil {
		return nil, err
	}
	return broken(before), nil
}

func isNew(chart report.Chart) bool {
	return slices.ContainsFunc(chart.Warnings, func(w change.Warning) bool { return w.Kind == change.NewChart })
}

// renderNew renders a verdict's new charts, which verify has had nothing to compare with.
func (r scriptRun) renderNew(ctx context.Context, verdict *report.Report) ([]report.Chart, error) {
	var dirs []string
	for _, chart := range verdict.Charts {
		if isNew(chart) {
			dirs = append(dirs, chart.Dir)
		}
	}
	if len(dirs) == 0 {
		return nil, nil
	}
	rendered, err := r.Script.Render(ctx, r.clone.dir, dirs)
	if err != nil {
		return nil, err
	}
	return rendered.Charts, nil
}

// breaks reports whether a finding says that some values no longer render.
func breaks(finding change.Finding) bool {
	if finding.Pattern == change.FormChanged {
		return slices.ContainsFunc(finding.Differences, func(d change.Difference) bool { return d.Object == "" })
	}
	return slices.Contains([]string{change.RenderFails, change.BadChart, change.Unrendered}, finding.Pattern)
}

func refusal(chart string, finding change.Finding) error {
	text := path.Join(chart, finding.File)
	if finding.Line > 0 {
		text += fmt.Sprint(":", finding.Line)
	}
	if text += ": " + finding.Message; finding.After != "" {
		text += ": " + finding.After
	}
	return errors.New("the change breaks a render: " + text)
}

// openingOf sums a verdict up, and names the changed files that it says nothing of.
func openingOf(verdict *report.Report, files []change.File) string {
	text := "A command changed " + report.Plural(len(files), "file") + "."
	compared := report.Report{Charts: slices.DeleteFunc(slices.Clone(verdict.Charts), func(chart report.Chart) bool {
		return isNew(chart) || chart.Broken()
	})}
	const rendered = " chartmod rendered the charts with Helm before and after, and "
	switch totals := compared.Totals(); {
	case totals.Findings > 0:
		text += rendered + "lists below what changes for their users."
	case totals.Warnings > 0:
		text += rendered + "found no change for their users beyond the warnings below."
	case totals.Charts > 0:
		text += rendered + "found no change for their users."
	}
	var unjudged []string
	for _, file := range files {
		holdsIt := func(chart report.Chart) bool { return inFolder(chart.Dir, file.Name) }
		if !slices.ContainsFunc(compared.Charts, holdsIt) {
			unjudged = append(unjudged, report.Code(file.Name))
		}
	}
	if len(unjudged) > 0 {
		text += " In no chart that was compared: " + someOf(unjudged) + "."
	}
	return text + "\n\n"
}
