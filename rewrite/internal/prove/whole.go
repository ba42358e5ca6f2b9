package prove

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"chartmod/rewrite/internal/chart"
	"chartmod/rewrite/internal/reach"
	"chartmod/rewrite/internal/render"
	"chartmod/rewrite/outline"
	"chartmod/rewrite/tmpl"
)

// A Difference is a template that one of the chart's or the user's sets of values renders otherwise.
type Difference struct { //nolint:errname // it is what a comparison finds
	Template string // "" where the render itself fails
	Reason   string
}

func (d *Difference) Error() string { return d.Reason }

// A Coverage says what the last proof has and has not seen.
type Coverage struct{ Sets, Untested []string }

// Whole is the last proof: plain renders of the whole chart as it was read, and
// with its files as they will be written. Where some edit is meant to change the
// defaults, the new templates with the old values.yaml take the place of the former.
func (p *Prover) Whole(texts map[string]string, defaults map[string]any, changesDefaults bool) (Coverage, error) {
	var coverage Coverage
	var old map[string]string
	oldSource := p.original
	if changesDefaults {
		old, oldSource = maps.Clone(texts), p.source
	}
	demanding := map[string]bool{} // the sets for which placeholders stood in
	for _, set := range p.sets {
		user := set.Values
		if defaults == nil && p.byteForByte(set.Name, texts) {
			// No other template can tell the edits from the old text, so the old chart need not be rendered.
			if after, refusals, err := p.engine.Whole(texts, nil, user, p.config.Cluster); err == nil {
				p.note(set.Name, after)
				coverage.Sets, demanding[set.Name] = append(coverage.Sets, set.Name), len(refusals) > 0
				continue
			}
		}
		before, refusals, err := p.engine.Whole(old, nil, user, p.config.Cluster)
		if err != nil {
			user = p.repairWhole(set.Name)
			before, refusals, err = p.engine.Whole(old, nil, user, p.config.Cluster)
			demanding[set.Name] = true
		}
		if err != nil {
			coverage.Untested = append(coverage.Untested, fmt.Sprintf("With %s the whole chart does not render (%v), so its templates were compared one by one.", set.Name, err))
			if err := p.piecemeal(set.Name, oldSource, defaults); err != nil {
				return coverage, err
			}
			continue
		}
		after, newRefusals, err := p.engine.Whole(texts, defaults, user, p.config.Cluster)
		if err != nil {
			return coverage, &Difference{Reason: fmt.Sprintf("with %s, the chart no longer renders: %v", set.Name, err)}
		}
		if !slices.Equal(refusals, newRefusals) {
			return coverage, &Difference{Reason: fmt.Sprintf("with %s, the chart's own checks refuse the values in another way", set.Name)}
		}
		if err := compareWhole(set.Name, before, after); err != nil {
			return coverage, err
		}
		p.note(set.Name, after)
		coverage.Sets, demanding[set.Name] = append(coverage.Sets, set.Name), demanding[set.Name] || len(refusals) > 0
	}
	if i := slices.IndexFunc(p.sets, func(set valueSet) bool { return demanding[set.Name] }); i >= 0 {
		coverage.Untested = append(coverage.Untested,
			"With "+p.sets[i].Name+", the chart asks for more values; placeholders stood in for them on both sides.")
	}
	coverage.Untested = append(coverage.Untested, p.standIns()...)
	return coverage, nil
}

// note keeps the last render of the defaults.
func (p *Prover) note(set string, outputs map[string]*render.Output) {
	if set == p.sets[0].Name {
		p.rendered = outputs
	}
}

// byteForByte reports whether only templates change, each of which prints the very same
// bytes for a set as before, and helpers are only added.
func (p *Prover) byteForByte(set string, texts map[string]string) bool {
	state := p.setNamed(set).state
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		switch old := p.original.Text(name); {
		case p.trees[name] == nil:
			if p.readsFiles() {
				return false
			}
		case outline.IsPartial(name):
			if !strings.HasPrefix(texts[name], old) {
				return false
			}
		case len(p.trees[name].Defines) > 0:
			return false
		default:
			before, after := p.in(p.original, name)(state), p.in(p.source, name)(state)
			if before.Err != nil || after.Err != nil || before.Text != after.Text {
				return false
			}
		}
	}
	return true
}

// readsFiles reports whether a template may see the chart's other files, its README among them.
func (p *Prover) readsFiles() bool {
	return slices.ContainsFunc(slices.Concat(p.Outline.Files, p.library), func(file *tmpl.File) bool { return strings.Contains(file.Text, ".Files") })
}

// standIns says which dependencies the renders have had to do without.
func (p *Prover) standIns() (sentences []string) {
	for _, d := range p.chart.Dependencies {
		switch d.Origin {
		case chart.Absent:
			sentences = append(sentences, fmt.Sprintf("The dependency %s is not vendored; the chart was rendered without it.", d.Section))
		case chart.Namesake:
			sentences = append(sentences, fmt.Sprintf("The dependency %s is not vendored; the helpers and defaults of the chart of that name in this tree stood in for version %s.", d.Section, d.Version))
		}
	}
	return sentences
}

func compareWhole(set string, before, after map[string]*render.Output) error {
	var first error
	for _, name := range slices.Sorted(maps.Keys(after)) {
		old, now := before[name], after[name]
		if old == nil || old.Text == now.Text || strings.HasSuffix(name, "NOTES.txt") {
			continue
		}
		if old.Failure() != nil && now.Failure() == nil {
			return nil // nobody could install the chart with these values
		}
		if why := differs(old, now); why != "" && first == nil {
			first = &Difference{name, fmt.Sprintf("with %s, the whole chart %s", set, why)}
		}
	}
	if first == nil && !slices.Equal(slices.Sorted(maps.Keys(before)), slices.Sorted(maps.Keys(after))) {
		return &Difference{Reason: fmt.Sprintf("with %s, other templates render", set)}
	}
	return first
}

func (p *Prover) setNamed(name string) valueSet {
	sets := p.ownSets()
	return sets[slices.IndexFunc(sets, func(set valueSet) bool { return set.Name == name })]
}

func (p *Prover) manifestTemplates() []string {
	names := slices.DeleteFunc(p.source.Names(), outline.IsPartial)
	p.source.Expect(names...)
	return names
}

// repairWhole returns a set's values with those that its templates cannot do without.
func (p *Prover) repairWhole(name string) map[string]any {
	set := p.setNamed(name)
	state := set.state
	for _, template := range p.manifestTemplates() {
		if run := p.in(p.source, template); run(state).Err != nil {
			state, _ = p.Repair(state, template, run)
		}
	}
	return overlay(set.Values, reach.Over(set.state.Values, state.Values))
}

// piecemeal compares each of the chart's own templates, with the old defaults before and the new after.
func (p *Prover) piecemeal(name string, old *render.Source, defaults map[string]any) error {
	set := p.setNamed(name)
	for _, template := range p.manifestTemplates() {
		state, _ := p.Repair(set.state, template, p.in(p.source, template))
		renewed := state
		if defaults != nil {
			renewed.Values, renewed.Key = overlay(reach.Over(p.chart.Defaults(), defaults), state.Values), state.Key+"\nnew defaults"+reach.YAML(reach.Over(p.chart.Defaults(), defaults))
		}
		if why := differs(p.in(old, template)(state), p.in(p.source, template)(renewed)); why != "" && !strings.HasSuffix(template, "NOTES.txt") {
			return &Difference{template, fmt.Sprintf("with %s, the chart %s", name, why)}
		}
	}
	return nil
}
