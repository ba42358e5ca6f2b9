package verify

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"chartmod/internal/sentence"
	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/chart"
	"chartmod/rewrite/internal/manifest"
	"chartmod/rewrite/internal/render"
	"chartmod/rewrite/outline"
	"chartmod/rewrite/tmpl"
)

func (v *verifier) reportFailure(set string, now *render.Output, why string) {
	if i := slices.IndexFunc(v.result.Findings, func(f change.Finding) bool { return f.After == why }); i >= 0 {
		v.result.Findings[i].Message += "; nor with " + set
		return
	}
	v.seen[why] = true
	finding := failedAt(now)
	finding.Pattern, finding.Message, finding.After = change.RenderFails, "the chart no longer renders with "+set, why
	v.report(finding)
}

func failedAt(now *render.Output) change.Finding {
	if failure, ok := errors.AsType[*render.Failure](now.Err); ok && len(failure.Trail) > 0 {
		last := failure.Trail[len(failure.Trail)-1]
		return change.Finding{File: last.File, Line: last.Line}
	}
	return change.Finding{File: cmp.Or(now.Template, chart.MetadataFile)}
}

func (v *verifier) reportChanges(changes *sightings) {
	report := func(pattern string, group []*sighting, message, remedy string) {
		finding := v.at(group[0].difference)
		finding.Pattern, finding.Remedy = pattern, remedy
		finding.Message = message + " (with " + strings.Join(group[0].sets, "; ") + ")"
		for _, one := range group {
			finding.Differences = append(finding.Differences, one.Shown(one.hide))
		}
		v.report(finding)
	}
	for _, group := range changes.groups(difference.blocks) {
		report(change.ImmutableField, group, "an upgrade fails on an immutable field of "+group[0].Now.String(),
			"Keep the field as it was, or tell users to delete the object before they upgrade.")
	}
	for _, group := range changes.groups(difference.restarts) {
		report(change.PodRestart, group, "the pods of "+group[0].Old.String()+" restart", "")
	}
	for _, group := range changes.groups(func(d difference) bool { return !d.blocks() && !d.restarts() }) {
		report(change.ManifestChanged, group, fate(group[0].Pair), "")
	}
}

func fate(p manifest.Pair) string {
	switch {
	case p.Old == nil:
		return p.Now.String() + " is new"
	case p.Now == nil:
		return p.Old.String() + " is gone"
	case p.Replaced():
		return p.Old.String() + " is replaced by " + p.Now.String()
	}
	return p.Now.String() + " changes"
}

// at returns a finding on the line of the new template that comes nearest to the field.
func (v *verifier) at(d difference) change.Finding {
	o := d.Either()
	if !v.now.has(o.Template) {
		return change.Finding{File: chart.MetadataFile}
	}
	path := d.Field.Path()
	var best *outline.Site
	depth := 0
	for _, doc := range v.now.Outline.Documents {
		if doc.Template != o.Template || doc.Detached {
			continue
		}
		for _, site := range doc.Sites {
			if site.Kind != outline.Key || site.File.Name != o.Template {
				continue
			}
			kinds, at := site.Object()
			if len(at) > depth && path.Within(at) && (slices.Contains(kinds, o.Kind()) || slices.Contains(kinds, outline.Hole)) {
				best, depth = site, len(at)
			}
		}
	}
	if best == nil {
		return change.Finding{File: o.Template}
	}
	return onLine(best.File, best.Offset)
}

func onLine(file *tmpl.File, offset int) change.Finding {
	start := file.LineStart(offset)
	return change.Finding{
		File:   file.Name,
		Line:   change.LineAt(file.Text, offset),
		Source: file.Text[start:max(start, file.LineEnd(offset))],
	}
}

// reportBump lists apart what only the new version number changes.
func (v *verifier) reportBump(bumps *sightings) {
	list := func(pass func(difference) bool) (objects, fields string) {
		var names, places []string
		for _, one := range bumps.all {
			if pass(one.difference) {
				names, places = append(names, one.Either().String()), append(places, cmp.Or(one.Field.String(), "the whole object"))
			}
		}
		slices.Sort(names)
		slices.Sort(places)
		return few(slices.Compact(names)), few(slices.Compact(places))
	}
	cause := fmt.Sprintf("Version %s becoming %s", v.old.Loaded.Version, v.released.Loaded.Version)
	if v.old.Loaded.Version == v.released.Loaded.Version {
		cause = "A subchart's new version"
	}
	if objects, fields := list(func(difference) bool { return true }); objects != "" {
		v.warn(change.VersionOnly, chart.MetadataFile, "%s by itself changes %s in %s.", cause, fields, objects)
	}
	if objects, _ := list(difference.restarts); objects != "" {
		v.warn(change.BumpRestarts, chart.MetadataFile, "%s by itself restarts the pods of %s.", cause, objects)
	}
	if objects, fields := list(difference.blocks); objects != "" {
		v.warn(change.Immutable, chart.MetadataFile,
			"%s by itself changes the immutable %s of %s, so every upgrade fails.", cause, fields, objects)
	}
}

// few lists words, and only counts those after the first few.
func few(words []string) string {
	const most = 4
	if len(words) > most+1 {
		return fmt.Sprintf("%s and %d more", strings.Join(words[:most], ", "), len(words)-most)
	}
	return sentence.List(words, "and")
}

func paths(all []change.Path) string {
	words := make([]string, len(all))
	for i, path := range all {
		words[i] = path.String()
	}
	return few(words)
}
