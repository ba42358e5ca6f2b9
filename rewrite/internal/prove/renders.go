package prove

import (
	"iter"

	"chartmod/rewrite/internal/reach"
	"chartmod/rewrite/internal/render"
	"chartmod/rewrite/outline"
)

// What follows is for comparing two charts, each with a prover of its own.

// Engine returns the engine that renders the chart.
func (p *Prover) Engine() *render.Engine { return p.engine }

// Render renders one of the chart's own templates.
func (p *Prover) Render(template string, state reach.State) *render.Output {
	return p.in(p.source, template)(state)
}

// Expect says which templates will be rendered, so that they are parsed in one go.
func (p *Prover) Expect(templates ...string) { p.source.Expect(templates...) }

// ValueSets returns the chart's sets of values, and then the user's.
func (p *Prover) ValueSets() []ValueSet {
	sets := make([]ValueSet, len(p.sets))
	for i, set := range p.sets {
		sets[i] = set.ValueSet
	}
	return sets
}

// Repaired returns a set's values with those that its templates cannot do without.
func (p *Prover) Repaired(set string) map[string]any { return p.repairWhole(set) }

// Reach returns a state in which the guards hold and the template renders.
func (p *Prover) Reach(template string, guards *outline.Guard) (reach.State, bool) {
	state, _, found := p.find(p.Defaults, template, p.in(p.source, template), func(out *render.Output) bool { return out.Broken() == 0 }, guards)
	return state, found
}

// Forms yields, by name, the ways of writing a value that do not depend on the chart.
func Forms() iter.Seq2[string, any] {
	return func(yield func(string, any) bool) {
		empty := []form{{"no value", nil}, {"an empty string", ""}, {"an empty map", map[string]any{}}, {"an empty list", []any{}}, {"a word", render.Placeholder}}
		for _, f := range append(empty, writtenForms()...) {
			if !yield(f.name, f.value) {
				return
			}
		}
	}
}
