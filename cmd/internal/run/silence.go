package run

import (
	"path/filepath"
	"slices"
	"strings"

	"chartmod/cmd/internal/report"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
)

// silence takes out of a chart's report what --skip, the config or a comment silences. The driver has done so for the
// patterns, as it must also leave their edits out. What has an edit in the result is therefore always reported.
func (p *plan) silence(repo *repository, dir string, chart *report.Chart) {
	if chart.Failed || p.Unsilenced {
		return
	}
	result := &chart.Result
	comments := comments{dir: dir, read: map[string][]change.Place{}}
	silenced := func(place change.Place) bool {
		return slices.Contains(repo.Skip, place.Pattern) || comments.silence(place)
	}
	result.Findings = slices.DeleteFunc(result.Findings, func(f change.Finding) bool {
		return !f.Fixed && silenced(f.Place())
	})
	result.Warnings = slices.DeleteFunc(result.Warnings, func(w change.Warning) bool {
		return silenced(change.Place{Pattern: string(w.Kind), File: w.File, Line: w.Line})
	})
	for i, pod := range result.Pods {
		place := change.Place{Pattern: change.UnpinnedPod, File: pod.File, Line: pod.Line}
		result.Pods[i].Silenced = pod.Silenced || !pod.Pinned && silenced(place)
	}
}

// comments are the ignore comments of one chart. Each file is read when it is first asked about.
type comments struct {
	dir  string
	read map[string][]change.Place
}

// silence reports whether a comment silences something. That of a pattern covers one line. Any other covers its
// file or, from Chart.yaml, the chart. What is in no template can be silenced from any.
func (c comments) silence(place change.Place) bool {
	if !slices.ContainsFunc(change.Names(), func(name change.Name) bool { return name.Name == place.Pattern }) {
		return slices.Contains(c.in(place.File), place)
	}
	files := []string{place.File, chartFile}
	if !strings.HasPrefix(place.File, "templates/") {
		files = append(files, filesBelow(c.dir, filepath.Join(c.dir, "templates"))...)
	}
	namesIt := func(comment change.Place) bool { return comment.Pattern == place.Pattern }
	return slices.ContainsFunc(files, func(file string) bool { return slices.ContainsFunc(c.in(file), namesIt) })
}

func (c comments) in(file string) []change.Place {
	places, known := c.read[file]
	if !known {
		places = rewrite.Ignored(file, readSmall(filepath.Join(c.dir, file)))
		c.read[file] = places
	}
	return places
}
