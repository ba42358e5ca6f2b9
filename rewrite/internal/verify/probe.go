package verify

import (
	"cmp"
	"slices"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/reach"
	"chartmod/rewrite/outline"
)

// maxEffort bounds the probes of one chart, the same on every machine. A render costs one,
// and one more for each effortBytes that it prints and each effortValues that it copies.
const (
	maxEffort    = 100_000
	effortBytes  = 400
	effortValues = 100
	fixedText    = 30_000 // what a template prints beyond this is mostly fixed text, which is cheap
)

// A prober tries values that no set has: each form of a value, and each branch.
type prober struct {
	*verifier
	changed []string
	effort  int
	counts  map[string]bool // the templates that may count up to a value
	cost    int             // of a render that prints nothing
	drawn   map[drawing]bool
	// explained holds the places and failures that a form's finding names, which no branch need name again.
	explained map[string]bool
}

type drawing struct {
	*side
	template, state string
}

// An outcome is what both versions make of one state of the old one.
type outcome struct {
	old, now    *release
	failure     string // why the new version refuses it
	differences []difference
}

func (v *verifier) probe() {
	p := &prober{verifier: v, changed: v.changedTemplates(), drawn: map[drawing]bool{}, counts: map[string]bool{}, explained: map[string]bool{}}
	for _, s := range []*side{v.old, v.now} {
		for name, text := range s.templates {
			p.counts[name] = p.counts[name] || counting.MatchString(s.withHelpers(text))
		}
		s.Expect(slices.DeleteFunc(slices.Clone(p.changed), func(name string) bool { return !s.has(name) })...)
	}
	p.cost = 1 + len(leaves(v.old.Defaults.Values, nil))/effortValues
	p.overlook(p.seen, p.try(p.changed, v.old.Defaults))
	edited, others := p.subjects()
	for _, s := range edited {
		p.tryForms(s)
	}
	p.tryBranches()
	for _, s := range others {
		p.trySample(s)
	}
	if p.spent() {
		v.warn(change.NotCompared, "", "So much has changed that not every value and branch was tried. The sets of values were compared in full.")
	}
}

func (p *prober) spent() bool { return p.effort > maxEffort }

func (p *prober) draw(s *side, templates []string, state reach.State) *release {
	r := &release{}
	for _, name := range templates {
		if s.has(name) {
			out := s.Render(name, state)
			if key := (drawing{s, name, state.Key}); !p.drawn[key] { // else the engine had it
				p.drawn[key], p.effort = true, p.effort+p.cost+min(len(out.Text), fixedText)/effortBytes
			}
			r.add(name, out)
		}
	}
	return r
}

// try gives the new version what a user would have written to get that state of the old one.
func (p *prober) try(templates []string, state reach.State) outcome {
	renewed := state
	renewed.Values = p.now.merged(reach.Over(p.old.Defaults.Values, state.Values))
	o := outcome{old: p.draw(p.old, templates, state), now: p.draw(p.now, templates, renewed)}
	if o.failure = stopped(o.old, o.now); o.failure == "" && p.old.schemaText != p.now.schemaText {
		o.failure = p.refusedBySchema(state.Values, renewed.Values)
	}
	if o.failure == "" {
		o.differences = p.compare(o.old, o.now)
	}
	return o
}

func (p *prober) overlook(known map[string]bool, o outcome) {
	known[o.failure] = true
	for _, d := range o.differences {
		known[d.essence()] = true
	}
}

// news returns what a state shows beyond what is known, if the old version takes that state.
func (p *prober) news(templates []string, state reach.State, known map[string]bool) (outcome, bool) {
	o := p.try(templates, state)
	if known[o.failure] || p.seen[o.failure] {
		o.failure = ""
	}
	o.differences = slices.DeleteFunc(o.differences, func(d difference) bool {
		return known[d.essence()] || known[d.place()] || p.seen[d.essence()] || p.seen[d.place()]
	})
	if o.old.failure != nil || o.failure == "" && len(o.differences) == 0 || len(p.old.schema.Violations(state.Values)) > len(p.old.schema.Violations(p.old.Defaults.Values)) {
		return o, false
	}
	// An object that seems new or gone may have moved to another template.
	if slices.ContainsFunc(o.differences, func(d difference) bool { return len(d.steps) == 0 }) {
		all := p.try(p.changed, state)
		o.differences = slices.DeleteFunc(o.differences, func(d difference) bool {
			return !slices.ContainsFunc(all.differences, func(other difference) bool { return other.essence() == d.essence() })
		})
	}
	return o, o.failure != "" || len(o.differences) > 0
}

// around returns the templates to render for one of them: where it is new or gone, all that are.
func (p *prober) around(template string) []string {
	both := func(name string) bool { return p.old.has(name) && p.now.has(name) }
	if both(template) {
		return []string{template}
	}
	return slices.DeleteFunc(slices.Clone(p.changed), both)
}

func (p *prober) isDropped(path change.Path) bool { return slices.ContainsFunc(p.dropped, path.Within) }

// tryBranches runs each branch of the changed templates that values of the old version can reach.
func (p *prober) tryBranches() {
	tried := map[string]bool{}
	for _, s := range []*side{p.old, p.now} {
		guards := map[*outline.Guard]bool{nil: true}
		for _, template := range p.changed {
			for _, guard := range s.guardsIn(template) {
				if guards[guard] || p.spent() {
					continue
				}
				guards[guard] = true
				p.effort += p.cost
				state, reached := s.Reach(template, guard)
				user := reach.Over(s.Defaults.Values, state.Values)
				key := template + encode(user) + setting(state, p.old.Defaults)
				if reached && !tried[key] && len(p.old.used.Unread(user)) == 0 && !slices.ContainsFunc(leaves(user, nil), p.isDropped) {
					tried[key] = true
					p.tryState(template, p.old.state(user, state.Cluster))
				}
			}
		}
	}
}

func (s *side) guardsIn(template string) []*outline.Guard {
	var guards []*outline.Guard
	for _, doc := range s.Outline.Documents {
		if doc.Template == template {
			for _, site := range doc.Sites {
				guards = append(guards, site.Guards)
			}
		}
	}
	for _, demand := range s.Outline.Demands[template] {
		guards = append(guards, demand.Guards)
	}
	return guards
}

// trySample sets a value that both versions treat alike, as the lines around it may have changed.
func (p *prober) trySample(s subject) {
	for _, read := range s.reads {
		if p.spent() {
			return
		}
		if state, reached := p.old.Reach(read.Doc.Template, read.Guards); reached {
			p.tryState(read.Doc.Template, p.old.With(state, s.path, p.sample(s.path).value))
		}
	}
}

// tryState reports what a state shows as a set of values would.
func (p *prober) tryState(template string, state reach.State) {
	o, found := p.news(p.around(template), state, p.explained)
	if o.differences = slices.DeleteFunc(o.differences, difference.garbled); !found || o.failure == "" && len(o.differences) == 0 {
		return
	}
	user := reach.Over(p.old.Defaults.Values, state.Values)
	var settings []string
	for _, path := range leaves(user, nil) {
		settings = append(settings, path.String()+"="+excerpt(cmp.Or(encode(reach.Get(user, path)), "null"), 0))
	}
	if cluster := setting(state, p.old.Defaults); cluster != "" {
		settings = append(settings, cluster)
	}
	with := cmp.Or(few(settings), "defaults")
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

// setting says how a state's cluster is not that of the defaults.
func setting(state, defaults reach.State) string {
	var words []string
	if state.KubeVersion != defaults.KubeVersion {
		words = append(words, "Kubernetes "+state.KubeVersion)
	}
	for _, api := range state.APIVersions {
		if !slices.Contains(defaults.APIVersions, api) {
			words = append(words, "the API "+api)
		}
	}
	if state.Upgrade {
		words = append(words, "an upgrade")
	}
	return strings.Join(words, ", ")
}
