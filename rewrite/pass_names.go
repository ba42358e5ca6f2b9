package rewrite

import (
	"slices"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/chart"
	"chartmod/rewrite/internal/states"
	"chartmod/rewrite/tmpl"
)

// NeverRead reports whether nothing that the chart came with reads a value: no template, no subchart, and no string
// or file that tpl may be given.
func (p *Pass) NeverRead(path change.Path) bool {
	if len(p.ReadsOf(path)) > 0 || len(p.ReadsBelow(path)) > 0 {
		return false
	}
	used, err := p.try.usage()
	return err == nil && !used.Reads(path) // Of a subchart that does not parse, nothing is known.
}

// CannotRead is NeverRead, unless all values go out of sight, as to a helper whose source is not there.
func (p *Pass) CannotRead(path change.Path) bool {
	if !p.NeverRead(path) {
		return false
	}
	used, _ := p.try.usage() // NeverRead has seen to the error.
	return !used.Blind()
}

// RulesOut reports whether the chart's schema refuses a key, whatever its value.
func (p *Pass) RulesOut(path change.Path) bool {
	prover := p.try.prover
	known := len(prover.Schema().Violations(prover.Defaults.Values))
	admits := func(value any) bool {
		return len(prover.Schema().Violations(prover.With(prover.Defaults, path, value).Values)) <= known
	}
	return !slices.ContainsFunc([]any{"word", true, 1.0, []any{}, map[string]any{}, states.Null{}}, admits)
}

// ParentDefines reports whether a chart of the tree that holds this one defines a helper, or may get it from another
// of its subcharts.
func (p *Pass) ParentDefines(helper string) bool {
	defines := func(part chart.Part) bool {
		for _, text := range part.Templates {
			definitions, _ := tmpl.Definitions(text)
			if slices.ContainsFunc(definitions, func(d tmpl.Definition) bool { return d.Name == helper }) {
				return true
			}
		}
		return false
	}
	return slices.ContainsFunc(p.try.prover.Parents(), func(parent *chart.Chart) bool {
		return slices.ContainsFunc(parent.Parts(), defines)
	})
}

// MayInherit reports whether global values may come from a chart that holds this one, or from an absent dependency.
func (p *Pass) MayInherit() bool { return p.try.chart.Partial() || len(p.try.prover.Parents()) > 0 }
