package verify

import (
	"slices"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/chart"
	"chartmod/rewrite/internal/manifest"
	"chartmod/rewrite/internal/states"
)

// maxShown is how many fields a form's line of a finding names.
const maxShown = 2

// A formsFinding gathers the forms of one value that worked, and now fail or give other manifests.
type formsFinding struct {
	change.Finding
	path               change.Path
	failing, differing []string
	known              map[string]bool // what its usual form shows, which the others need not show again
}

// isAForm reports whether what a probe shows is about its value. A usual value in lines that treat it as before
// shows what has changed around it.
func isAForm(probe states.Probe) bool {
	return probe.Path != nil && (!probe.Layout || probe.Rank == states.Possible)
}

// compareForms reports, for each value, the forms of it that have changed.
func (p *prober) compareForms(probes []states.Probe) {
	var all []*formsFinding
	byPath := map[string]*formsFinding{}
	for _, probe := range probes {
		if !isAForm(probe) || p.spent() || !p.isOldKey(probe.Path) || p.reported[probe.Path.String()] {
			continue
		}
		name := probe.Path.String()
		if byPath[name] == nil {
			byPath[name] = &formsFinding{path: probe.Path, known: map[string]bool{}}
			all = append(all, byPath[name])
		}
		p.compareForm(probe, byPath[name])
	}
	for _, f := range all {
		var clauses []string
		if len(f.failing) > 0 {
			clauses = append(clauses, "no longer renders with "+strings.Join(f.failing, ", "))
		}
		if len(f.differing) > 0 {
			clauses = append(clauses, "renders otherwise with "+strings.Join(f.differing, ", "))
		}
		if clauses != nil {
			p.reported[f.path.String()] = true
			p.reportForms(f, strings.Join(clauses, "; it "))
		}
	}
}

// reportForms reports a value, and each of its twins at the line that prints it.
func (p *prober) reportForms(f *formsFinding, what string) {
	for _, path := range p.old.Twins.Of(f.path) {
		finding := f.Finding
		if prints := p.now.Outline.PrintsOf(path); !path.Equal(f.path) && len(prints) > 0 {
			finding = onLine(prints[0].File, prints[0].Offset)
		}
		finding.Pattern, finding.Message = change.FormChanged, path.String()+" "+what
		p.report(finding)
	}
}

func (p *prober) compareForm(probe states.Probe, f *formsFinding) {
	if slices.Contains(f.failing, probe.Form) || slices.Contains(f.differing, probe.Form) {
		return
	}
	probe.State, probe.From = p.ofOldKeys(probe.State), p.ofOldKeys(probe.From)
	if _, found := p.news(probe.Template, probe.State, f.known); !found {
		return
	}
	// What differs whatever the value is has nothing to do with its form.
	templates := p.around(probe.Template)
	unset := p.old.Reset(probe.From, probe.Path)
	p.reportState(probe.Template, unset)
	plain := p.compareIn(templates, unset)
	if probe.Layout {
		usual := p.old.Usual(probe.Path, probe.From).Value
		p.overlook(f.known, p.compareIn(templates, p.old.With(probe.From, probe.Path, usual)))
	}
	if p.overlook(f.known, plain); probe.Layout || plain.failure != "" || plain.old.Failure() != nil {
		p.overlook(f.known, p.compareIn(templates, probe.From))
	}
	o, found := p.news(probe.Template, probe.State, f.known)
	if !found || !p.old.Worked(probe) || p.wasGarbled(probe) {
		return
	}
	if f.File == "" {
		f.Finding = p.blame(probe.Path, o)
	}
	explains := []string{o.failure}
	if o.failure != "" {
		f.failing = append(f.failing, probe.Form)
		f.Differences = append(f.Differences, change.Difference{With: probe.Form, After: o.failure})
	} else {
		f.differing = append(f.differing, probe.Form)
	}
	for i, d := range o.differences {
		if explains = append(explains, d.place(), d.essence()); i < maxShown {
			shown := d.Shown(nil)
			shown.With = probe.Form
			f.Differences = append(f.Differences, shown)
		}
	}
	for _, key := range explains {
		p.explained[key], f.known[key] = true, f.known[key] || probe.Rank < states.Possible
	}
}

// wasGarbled reports whether the old version printed a form that the chart does not offer in Go's syntax,
// or into a field of another type. Nobody has such a value.
func (p *prober) wasGarbled(probe states.Probe) bool {
	usual, out := p.draw(p.old, probe.Template, probe.From), p.draw(p.old, probe.Template, probe.State)
	isGarbage := func(problem manifest.Problem) bool {
		return problem.Kind == change.GoFormat || problem.Kind == change.WrongType
	}
	return probe.Rank == states.Possible &&
		slices.ContainsFunc(manifest.NewProblems(usual.Objects(), out.Objects()), isGarbage)
}

// blame returns a finding on the line that reads the value in the template that shows the outcome.
func (p *prober) blame(path change.Path, o outcome) change.Finding {
	finding := failedAt(o.now)
	if o.failure == "" {
		finding = p.at(o.differences[0])
	} else if finding.Line > 0 {
		return finding
	}
	for _, site := range p.now.Outline.PrintsOf(path) {
		if site.Doc.Template == finding.File || finding.File == chart.MetadataFile {
			return onLine(site.File, site.Offset)
		}
	}
	return finding
}
