package prove

import (
	"slices"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/chart"
)

// Unrendered returns those of the wanted templates that fail with the defaults, even once placeholders
// stand in for what they demand. A chart that lacks a dependency may fail for that reason alone, and has none.
func (p *Prover) Unrendered(wanted func(template string) bool) []change.Fault {
	if p.chart.Library || slices.ContainsFunc(p.chart.Dependencies, func(d chart.Dependency) bool { return d.Origin == chart.Absent }) {
		return nil
	}
	var templates []string
	for _, doc := range p.Outline.Documents {
		name := doc.Template
		if doc.Detached || slices.Contains(templates, name) || strings.HasSuffix(name, "NOTES.txt") || !wanted(name) {
			continue
		}
		if out := p.rendered[name]; out != nil && out.Failure() == nil {
			continue
		}
		for _, site := range doc.Root.Children { // most templates are switched off as a whole
			if holds, _ := p.Holds(site.Guards, p.Defaults); holds {
				templates = append(templates, name)
				break
			}
		}
	}
	p.source.Expect(templates...)
	var faults []change.Fault
	for _, template := range templates {
		if _, out := p.Repair(p.Defaults, template, p.in(p.source, template)); out.Failure() != nil && len(out.Bypassed) == 0 {
			faults = append(faults, change.Fault{File: template, Cause: out.Failure().Error()})
		}
	}
	return faults
}
