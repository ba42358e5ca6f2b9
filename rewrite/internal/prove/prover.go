// Package prove decides whether an edit may be written. It builds values,
// renders the chart before and after, and assigns the edit its effect.
package prove

import (
	"maps"
	"path"
	"slices"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/chart"
	"chartmod/rewrite/internal/reach"
	"chartmod/rewrite/internal/render"
	"chartmod/rewrite/outline"
	"chartmod/rewrite/tmpl"
)

// A ValueSet is values that must render as before.
type ValueSet struct {
	Name   string
	Values map[string]any
}

// A Config is what a prover needs beside the chart.
type Config struct {
	Cluster             render.Cluster
	Values              []ValueSet // the user's
	Fields              []string   // the pod spec fields to survey
	AllowDefaultChanges bool
	About               func(change.Path) change.About
	Beat                func(template string)
}

// A Prover proves edits of one chart. It holds the templates as edited so far;
// the values stay the old ones, as they do under `helm upgrade --reuse-values`.
type Prover struct {
	*reach.Solver
	config  Config
	chart   *chart.Chart
	engine  *render.Engine
	library []*tmpl.File
	trees   map[string]*tmpl.File
	sets    []valueSet

	original, source *render.Source
	first            *outline.Outline // of the original
	survey           *survey
	rendered         map[string]*render.Output // by the last proof, with the defaults
	repaired         map[[2]string]reach.State // by set and template
}

type valueSet struct {
	ValueSet
	state reach.State
}

// New returns a prover, which must be closed. A broken chart gives a *change.Fault.
func New(c *chart.Chart, config Config) (*Prover, error) {
	p := &Prover{Solver: &reach.Solver{About: config.About}, config: config, chart: c, trees: map[string]*tmpl.File{}}
	names, texts := c.SubchartTemplates()
	for i, name := range names {
		file, err := parseShared(name, texts[i])
		if err != nil {
			return nil, err
		}
		p.library = append(p.library, file)
	}
	err := p.Edit(c.Templates())
	if err != nil {
		return nil, err
	}
	p.original, p.first = p.source, p.Outline
	if p.engine, err = render.New(c, p.missing(), config.Beat); err != nil {
		return nil, err
	}
	if err := p.loadSets(); err != nil {
		return nil, err
	}
	return p, nil
}

// missing returns the helpers that an absent dependency may bring.
func (p *Prover) missing() []string {
	if p.chart.Partial() {
		return p.first.Missing
	}
	return nil
}

// Close frees the engine.
func (p *Prover) Close() { p.engine.Close() }

// Edit gives some templates other texts, and outlines the chart again.
func (p *Prover) Edit(texts map[string]string) error {
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		file, err := tmpl.Parse(name, texts[name])
		if err != nil {
			return err
		}
		p.trees[name] = file
	}
	if p.source == nil {
		p.source = render.NewSource(texts)
	} else {
		p.source = p.source.With(texts)
	}
	var files []*tmpl.File
	for _, name := range p.source.Names() {
		files = append(files, p.trees[name])
	}
	var err error
	p.Outline, err = outline.New(files, p.library)
	p.survey, p.repaired = nil, map[[2]string]reach.State{}
	return err
}

// Text returns a template as edited so far.
func (p *Prover) Text(name string) string { return p.source.Text(name) }

// Sources returns a template and those whose output it includes.
func (p *Prover) Sources(template string) []string { return p.source.Includes(template) }

// WasRead reports whether the chart, as it was read, reads a value.
func (p *Prover) WasRead(path change.Path) bool { return len(p.first.ReadsOf(path)) > 0 }

func (p *Prover) loadSets() error {
	sets := []ValueSet{{Name: "defaults"}}
	if on := switchesOn(p.chart.Defaults()); len(on) > 0 {
		sets = append(sets, ValueSet{"defaults with every `enabled` switch on", on})
	}
	for _, base := range p.chart.List("ci") {
		name := path.Join("ci", base)
		if data, ok := p.chart.Read(name); ok && strings.HasSuffix(base, "values.yaml") {
			// Helm does not load these with the chart, and some are templates for CI to fill in.
			if values, err := chart.LoadValues(name, string(data)); err == nil {
				sets = append(sets, ValueSet{name, values})
			}
		}
	}
	for _, set := range slices.Concat(sets, p.config.Values) {
		p.sets = append(p.sets, valueSet{ValueSet: set})
	}
	values, err := p.engine.Values(nil)
	if err != nil {
		return &change.Fault{File: chart.ValuesFile, Cause: err.Error()}
	}
	p.Defaults = reach.State{Cluster: p.config.Cluster, Values: values}
	p.sets[0].state = p.Defaults
	return nil
}

// ownSets returns the chart's sets and the user's. They are merged with the
// defaults only now, as most charts never need that.
func (p *Prover) ownSets() []valueSet {
	for i := range p.sets {
		if set := &p.sets[i]; set.state.Values == nil {
			set.state = p.Defaults
			if values, err := p.engine.Values(set.Values); err == nil { // else Helm refuses the set itself
				set.state.Values, set.state.Key = values, set.Name
			}
		}
	}
	return p.sets
}

// SetIn returns the name of the first of the chart's or the user's sets in which a value is not empty, or "".
func (p *Prover) SetIn(path change.Path) string {
	if reach.Truthy(reach.Get(p.Defaults.Values, path)) {
		return p.sets[0].Name
	}
	for _, set := range p.sets {
		if reach.Truthy(reach.Get(set.Values, path)) {
			return set.Name
		}
	}
	return ""
}

func switchesOn(values map[string]any) map[string]any {
	on := map[string]any{}
	for key, value := range values {
		if section, ok := value.(map[string]any); ok {
			if inner := switchesOn(section); len(inner) > 0 {
				on[key] = inner
			}
		} else if key == "enabled" && value == false {
			on[key] = true
		}
	}
	return on
}

// in returns a function that renders one template of a source.
func (p *Prover) in(source *render.Source, template string, muted ...string) func(reach.State) *render.Output {
	return func(state reach.State) *render.Output {
		state.Muted = muted
		return p.engine.Template(source, template, state)
	}
}

// maxStates is how many of the solver's answers are rendered before a site counts as not reached.
const maxStates = 5

// find returns a state in which the guards hold and the template's output is good.
// Failing that, it returns the first output that it got, if any.
func (p *Prover) find(from reach.State, template string, run func(reach.State) *render.Output, good func(*render.Output) bool, guards ...*outline.Guard) (reach.State, *render.Output, bool) {
	var first *render.Output
	tried := 0
	for state := range p.Solve(from, guards...) {
		state, out := p.Repair(state, template, run, guards...)
		if out.Err == nil && good(out) {
			return state, out, true
		}
		if tried++; first == nil {
			first = out
		}
		if tried == maxStates {
			break
		}
	}
	return from, first, false
}

// unreached says why find has failed.
func (p *Prover) unreached(out *render.Output) string {
	switch {
	case out == nil || out.Failure() == nil:
		return "no values were found that make these lines run"
	case len(p.Outline.Missing) > 0 && out.Err == nil:
		return "the template is no YAML without the helper " + p.Outline.Missing[0] + ", which nothing defines: " + out.Failure().Error()
	default:
		return "the template does not render with the values that make these lines run: " + out.Failure().Error()
	}
}
