package rewrite

import (
	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/chart"
	"chartmod/rewrite/internal/states"
)

// Pods returns the chart's pod templates.
func (p *Pass) Pods() (all []*Pod) {
	p.try.surveyed = p.try.surveyed || !p.forSettings
	for _, pod := range p.try.survey.Pods() {
		all = append(all, (*Pod)(pod))
	}
	return all
}

// Fields returns the pod spec fields that every pod should take.
func (p *Pass) Fields() []string { return p.try.options.podFields() }

// PerComponent reports whether each workload should get keys of its own.
func (p *Pass) PerComponent() bool { return p.try.options.PerComponent }

// Asked returns how many steps a value lies below one that the user named with
// --key, as an entry or a field of an entry: 0, 1 or 2.
func (p *Pass) Asked(path change.Path) (depth int, asked bool) {
	for _, key := range p.try.options.Keys {
		depth = len(path) - len(key)
		if path.Within(key) && (depth == 0 || depth <= 2 && path[len(key)] == change.Each) {
			return depth, true
		}
	}
	return 0, false
}

// About returns what values.yaml, the schema and the README say of a value.
func (p *Pass) About(path change.Path) change.About { return p.try.docs.About(path) }

// ValuesText returns values.yaml as it was read. A proposal without candidates may point into it.
func (p *Pass) ValuesText() string {
	data, _ := p.try.chart.Read(chart.ValuesFile)
	return string(data)
}

// Default returns a value's default, or nil. The caller must not change it.
func (p *Pass) Default(path change.Path) any { return states.Get(p.try.prover.Defaults.Values, path) }

// Shown returns the types in which the chart shows a value, the surest first.
func (p *Pass) Shown(path change.Path) []change.Type { return p.try.prover.Shown(path) }

// InUse reports whether the chart's own values, or the user's, set a value.
// It is false where the user allows their manifests to change.
func (p *Pass) InUse(path change.Path) bool {
	return !p.try.options.AllowDefaultChanges && p.try.prover.SetIn(path) != ""
}

// WasRead reports whether a template read the value before any edit.
func (p *Pass) WasRead(path change.Path) bool { return p.try.prover.WasRead(path) }

// TextOnly reports whether the templates print a value only as the text that it is.
func (p *Pass) TextOnly(path change.Path) bool { return p.try.prover.Outline.TextOnly(path) }

// NamesOnly reports whether the templates take a value as a list of names.
func (p *Pass) NamesOnly(path change.Path) bool { return p.try.prover.Outline.NamesOnly(path) }

// InSubchart reports whether Helm hands a value to a subchart.
func (p *Pass) InSubchart(path change.Path) bool {
	return len(path) > 0 && p.try.chart.HasSubchart(path[0])
}

// Problems returns what running every branch of the chart has shown.
func (p *Pass) Problems() []Problem { return p.try.inspection.Problems() }
