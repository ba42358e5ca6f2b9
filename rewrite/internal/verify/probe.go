package verify

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/chart"
	"chartmod/rewrite/internal/manifest"
	"chartmod/rewrite/internal/render"
	"chartmod/rewrite/internal/states"
	"chartmod/rewrite/outline"
)

// maxEffort bounds the probes of one chart, the same on every machine.
// A probe costs one, and one more for each effortBytes that it prints.
const (
	maxEffort   = 100_000
	effortBytes = 400
	fixedText   = 30_000 // what a template prints beyond this is mostly fixed text, which is cheap
)

// A prober compares the states of the changed lines, which no set of values need reach.
type prober struct {
	*verifier
	changed []string // templates
	sources map[*side]*render.Source
	effort  int
	// explained holds the places and failures that a form's finding names, which no other state need name again.
	explained map[string]bool
	reported  map[string]bool // the values that have a finding on their forms
}

// An outcome is what both versions make of one state of the old one.
type outcome struct {
	old, now    *render.Output
	failure     string // why the new version refuses it
	differences []difference
}

func (v *verifier) probe() {
	old, now := v.changedSteps(v.old, v.now), v.changedSteps(v.now, v.old)
	p := &prober{verifier: v, changed: manifest.Keys(old, now), explained: map[string]bool{}}
	p.reported = map[string]bool{}
	p.sources = map[*side]*render.Source{v.old: marked(v.old, old), v.now: marked(v.now, now)}
	p.overlook(p.seen, p.compareIn(p.changed, v.old.Defaults))
	v.old.Twins = states.TwinsAmong(valuesOf(old), v.old.Chart, v.now.Chart)
	var probes []states.Probe
	for _, template := range p.changed {
		d := states.Difference{Template: template, Old: p.sideOf(v.old, template, old), Now: p.sideOf(v.now, template, now)}
		d.IsUnclaimed = true
		probes = append(probes, v.old.Around(d, v.old.Defaults)...)
	}
	probes = append(probes, p.schemaProbes()...)
	byExtra := map[bool][]states.Probe{}
	for _, probe := range probes {
		byExtra[probe.IsExtra] = append(byExtra[probe.IsExtra], probe)
	}
	p.compareProbes(byExtra[false])
	p.compareProbes(byExtra[true]) // They come last, as the effort may not last for all.
	shared := slices.DeleteFunc(probes, func(probe states.Probe) bool { return !probe.IsShared })
	for i, probe := range shared {
		shared[i].State = p.ofOldKeys(probe.State)
	}
	p.compareWhole(states.ForTheWhole(shared, v.old.Unseen(v.now.Loaded, v.now.Outline)))
	if p.spent() {
		const start = "So much has changed that not every value and branch was tried."
		v.warn(change.NotCompared, "", start+" The sets of values were compared in full.")
	}
}

func (p *prober) compareProbes(probes []states.Probe) {
	p.compareForms(probes)
	for _, probe := range probes {
		if !isAForm(probe) && !p.spent() {
			p.reportState(probe.Template, p.ofOldKeys(probe.State))
		}
	}
}

func marked(s *side, steps map[string][]*outline.Step) *render.Source {
	var marks states.Marks
	for _, list := range steps {
		marks.Steps(list)
	}
	return marks.On(s.Source, manifest.Keys(steps, nil)...)
}

func (p *prober) sideOf(s *side, template string, steps map[string][]*outline.Step) states.Side {
	solver := *s.Solver
	solver.Pinned, solver.Defaults = p.config.Cluster.KubeVersion != "", p.old.Defaults
	run := func(state states.State) *render.Output { return p.draw(s, template, state) }
	solver.Twins = p.old.Twins
	return states.Side{Solver: &solver, Steps: steps[template], Run: run}
}

// valuesOf returns the values that some steps read.
func valuesOf(steps map[string][]*outline.Step) (paths []change.Path) {
	for _, template := range manifest.Keys(steps, nil) {
		for _, step := range steps[template] {
			if step.Expr == nil {
				continue
			}
			for _, value := range step.Expr.Values() {
				paths = append(paths, value.Path)
			}
		}
	}
	return paths
}

// schemaProbes gives each value that the old version reads the forms that a changed schema may refuse.
func (p *prober) schemaProbes() (probes []states.Probe) {
	const many = 50 // for a count, such as that of replicas
	done := map[string]bool{}
	for _, read := range p.old.Outline.Reads {
		path := read.Path
		if len(path) == 0 || done[path.String()] || bytes.Equal(p.old.Loaded.Schema(), p.now.Loaded.Schema()) {
			continue
		}
		done[path.String()] = true
		from, _ := p.old.First(p.old.Defaults, read.Guards)
		forms := append(p.old.Offered(path), p.old.Usual(path, p.old.Defaults))
		if count, isNumber := states.Get(p.old.Defaults.Values, path).(float64); isNumber && count < many {
			forms = append(forms, states.Form{Name: strconv.Itoa(many), Value: float64(many), Rank: states.Possible})
		}
		if !slices.Equal(p.old.About(path).SchemaTypes, p.now.About(path).SchemaTypes) {
			forms = p.old.AllForms(path, from)
		}
		likely := append(p.old.Shown(path), change.String, change.Number)
		for _, form := range forms {
			state := p.old.With(from, path, form.Value).Ranked(form.Rank)
			shape := change.TypeOf(form.Value)
			isLikely := form.Rank < states.Possible || slices.Contains(likely, shape)
			if isLikely && p.refusedBySchema(state.Values, p.renewed(state).Values) != "" {
				probes = append(probes, states.Probe{
					State: state, Template: read.Doc.Template, From: from, Path: path, Form: form.Name,
				})
			}
		}
	}
	return probes
}

func (p *prober) spent() bool { return p.effort > maxEffort }

// renewed gives the new version what a user would have written to get a state of the old one.
func (p *prober) renewed(state states.State) states.State {
	state.Values = states.Overlay(p.now.Defaults.Values, states.Over(p.old.Defaults.Values, state.Values))
	return state
}

func (p *prober) draw(s *side, template string, state states.State) *render.Output {
	if !s.has(template) {
		return render.Join()
	}
	if s == p.now {
		state = p.renewed(state)
	}
	return s.In(p.sources[s], template)(state)
}

// isOldKey reports whether users of the old version may have set a key to some effect, and the new one still reads it.
func (p *prober) isOldKey(path change.Path) bool {
	if path[0] == "global" && len(path) > 1 { // Helm hands every global on, whether or not a template names it.
		return slices.ContainsFunc(p.old.Loaded.Parts(), func(part chart.Part) bool {
			names := func(name string) bool { return strings.Contains(part.Templates[name], path[1]) }
			return part.Unknown || slices.ContainsFunc(manifest.Keys(part.Templates, nil), names)
		})
	}
	return p.old.used.Reads(path) && !slices.ContainsFunc(p.dropped, path.Within)
}

// ofOldKeys returns a state without the settings that nobody can have made.
func (p *prober) ofOldKeys(state states.State) states.State {
	kept := p.old.Defaults
	kept.Cluster = state.Cluster
	for _, setting := range state.Settings {
		if p.isOldKey(setting.Path) {
			kept = p.old.With(kept, setting.Path, setting.Value)
		}
	}
	return kept.Ranked(state.Rank)
}

func (p *prober) compareIn(templates []string, state states.State) outcome {
	var old, now []*render.Output
	isSame := true
	for _, name := range templates {
		before, after := p.draw(p.old, name, state), p.draw(p.now, name, state)
		old, now, isSame = append(old, before), append(now, after), isSame && before.Same(after)
		p.effort += 1 + min(len(before.Text), fixedText)/effortBytes
	}
	refused := p.refusedBySchema(state.Values, p.renewed(state).Values)
	if isSame && refused == "" {
		return outcome{old: render.Join(), now: render.Join()}
	}
	o := outcome{old: render.Join(old...), now: render.Join(now...)}
	if o.failure = states.Stopped(o.old, o.now); o.failure == "" {
		o.failure = refused
	}
	if o.failure == "" {
		o.differences = compare(objectsOf(o.old), objectsOf(o.now))
	}
	if len(o.differences) > 0 && (o.old.IsRandom || o.now.IsRandom) {
		old, now := p.reseeded(p.old, templates, state), p.reseeded(p.now, templates, p.renewed(state))
		o.differences = compare(steady(o.old, old), steady(o.now, now))
	}
	return o
}

// reseeded renders some templates with other random numbers.
func (p *prober) reseeded(s *side, templates []string, state states.State) *render.Output {
	var outputs []*render.Output
	for _, name := range slices.DeleteFunc(slices.Clone(templates), func(name string) bool { return !s.has(name) }) {
		text := drawsANumber + strings.TrimPrefix(s.Text(name), change.BOM)
		outputs = append(outputs, s.In(s.Source.With(map[string]string{name: text}), name)(state))
	}
	return render.Join(outputs...)
}

func (p *prober) overlook(known map[string]bool, o outcome) {
	known[o.failure] = true
	for _, d := range o.differences {
		known[d.essence()] = true
	}
}

// news returns what a state shows beyond what is known, if the old version takes that state.
func (p *prober) news(template string, state states.State, known map[string]bool) (outcome, bool) {
	o := p.compareIn(p.around(template), state)
	if known[o.failure] || p.seen[o.failure] {
		o.failure = ""
	}
	o.differences = slices.DeleteFunc(o.differences, func(d difference) bool {
		return known[d.essence()] || known[d.place()] || p.seen[d.essence()] || p.seen[d.place()]
	})
	if o.old.Failure() != nil || o.failure == "" && len(o.differences) == 0 || p.oldSchemaRefuses(state) {
		return o, false
	}
	// An object that seems new or gone may have moved to another template.
	if slices.ContainsFunc(o.differences, func(d difference) bool { return len(d.Field) == 0 }) {
		all := p.compareIn(p.changed, state)
		o.differences = slices.DeleteFunc(o.differences, func(d difference) bool {
			return !slices.ContainsFunc(all.differences, func(other difference) bool { return other.essence() == d.essence() })
		})
	}
	return o, o.failure != "" || len(o.differences) > 0
}

func (p *prober) oldSchemaRefuses(state states.State) bool {
	return len(p.old.Schema().Violations(state.Values)) > len(p.old.Schema().Violations(p.old.Defaults.Values))
}

// around returns the templates to render for one of them: where it is new or gone, all that are.
func (p *prober) around(template string) []string {
	both := func(name string) bool { return p.old.has(name) && p.now.has(name) }
	if both(template) {
		return []string{template}
	}
	return slices.DeleteFunc(slices.Clone(p.changed), both)
}

// reportState reports what a state shows as a set of values would.
func (p *prober) reportState(template string, state states.State) {
	o, found := p.news(template, state, p.explained)
	with := manifest.Excerpt(states.Describe(state, p.old.Defaults), 0)
	if o.old.Failure() == nil && o.now.Failure() == nil {
		p.compareLookups(with, o.old, o.now)
	}
	if found {
		p.reportOutcome(with, o)
	}
}

func (p *prober) reportOutcome(with string, o outcome) {
	if o.failure != "" {
		p.reportFailure(with, o.now, o.failure)
		return
	}
	changes := &sightings{}
	changes.add(with, nil, o.differences)
	p.reportChanges(changes)
	for _, d := range o.differences {
		p.seen[d.place()], p.seen[d.essence()] = true, true
	}
}
