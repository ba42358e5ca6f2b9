package states

import (
	"path"
	"slices"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/chart"
	"chartmod/rewrite/internal/manifest"
	"chartmod/rewrite/internal/render"
	"chartmod/rewrite/outline"
)

// A Set is values that somebody is known to run the chart with.
type Set struct {
	Name   string
	Values map[string]any
	Origin Origin

	state   State
	refused *bool
	asRead  *render.Release
}

// An Origin says where a set comes from.
type Origin int

// The origins.
const (
	FromUser Origin = iota
	FromChart
	FromSwitches
	FromParent
)

const allSwitches = "defaults with every `enabled` switch on"

// SetsOf returns the sets that a chart brings: its defaults, those with every switch on, and its ci files.
func SetsOf(c *chart.Chart) []*Set {
	sets := []*Set{{Name: "defaults", Origin: FromChart}}
	if on := switchesOn(c.Defaults()); len(on) > 0 {
		sets = append(sets, &Set{Name: allSwitches, Values: on, Origin: FromSwitches})
	}
	for _, base := range c.List("ci") {
		name := path.Join("ci", base)
		if data, ok := c.Read(name); ok && strings.HasSuffix(base, "values.yaml") {
			// Helm does not load these with the chart, and some are templates for CI to fill in.
			if values, err := chart.LoadValues(name, string(data)); err == nil {
				sets = append(sets, &Set{Name: name, Values: values, Origin: FromChart})
			}
		}
	}
	return sets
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

// Sets returns the chart's own sets, the user's, and what its parents pass down. The defaults come first.
func (c *Chart) Sets() []*Set {
	if c.sets != nil {
		return c.sets
	}
	c.sets = SetsOf(c.Loaded)
	for _, set := range c.Values {
		c.sets = append(c.sets, &set)
	}
	if c.Parents != nil {
		for _, parent := range c.Parents() {
			c.sets = append(c.sets, c.passedDown(parent)...)
		}
	}
	return c.sets
}

// passedDown returns what the chart gets from a parent, with each of the parent's own sets.
func (c *Chart) passedDown(parent *chart.Chart) (sets []*Set) {
	engine, err := render.New(parent.Holding(c.Loaded), nil, c.Beat)
	if err != nil {
		return nil // The parent's own run reports it.
	}
	for _, set := range SetsOf(parent) {
		merged, _ := engine.Values(set.Values) // Where Helm cannot merge them, the parent passes nothing down.
		for _, part := range parent.Parts() {
			section, _ := Get(merged, part.Section).(map[string]any)
			values := Over(c.Defaults.Values, section)
			isNew := !slices.ContainsFunc(sets, func(other *Set) bool { return manifest.Equal(other.Values, values) })
			if part.Name == c.Loaded.Name && len(part.Section) > 0 && section != nil && isNew {
				name := "what " + parent.Name + " passes down (" + set.Name + ")"
				sets = append(sets, &Set{Name: name, Values: values, Origin: FromParent})
			}
		}
	}
	return sets
}

// Of returns the state of a set. It is merged with the defaults only now, as most charts never need that.
func (c *Chart) Of(set *Set) State {
	if set.state.Values == nil {
		set.state = c.Defaults
		if len(set.Values) == 0 {
			return set.state
		}
		if values, err := c.Engine.Values(set.Values); err == nil { // Else Helm refuses the set itself.
			// A name does not tell two sets apart: a parent passes one down for each alias of the chart.
			key := render.Digest([]string{set.Name, spell(set.Values)})
			set.state.Values, set.state.Key, set.state.Set = values, key, set.Name
		}
	}
	return set.state
}

// Refused reports whether a set is chartmod's guess, which the chart as it was read turns down: switches that
// exclude each other, or that demand more values. Nobody has installed the chart with it.
func (c *Chart) Refused(set *Set) bool {
	if set.Origin == FromSwitches && set.refused == nil {
		usual, on := c.WholeWith(c.Loaded, c.Sets()[0]), c.WholeWith(c.Loaded, set)
		set.refused = new(Stopped(usual.Joined(), on.Joined()) != "")
	}
	return set.refused != nil && *set.refused
}

// WholeWith renders a version of the whole chart with a set. The version that was read is rendered only once.
func (c *Chart) WholeWith(version *chart.Chart, set *Set) *render.Release {
	if version != c.Loaded {
		return c.Engine.Whole(version, set.Values, c.Cluster)
	}
	if set.asRead == nil {
		set.asRead = c.Engine.Whole(version, set.Values, c.Cluster)
	}
	return set.asRead
}

// Stopped says why Helm refuses a render although it takes another, or returns "".
func Stopped(taken, out *render.Output) string {
	switch {
	case out.Worse(taken):
		return out.Failure().Error()
	case len(out.Bypassed) > len(taken.Bypassed):
		i := slices.IndexFunc(out.Bypassed, func(message string) bool { return !slices.Contains(taken.Bypassed, message) })
		return "the chart refuses it: " + strings.Join(strings.Fields(out.Bypassed[max(i, 0)]), " ")
	}
	return ""
}

// SetIn returns the name of the first set in which a value is not empty, or "".
func (c *Chart) SetIn(path change.Path) string {
	for _, set := range c.Sets() {
		if Truthy(Get(set.Values, path)) || len(set.Values) == 0 && Truthy(Get(c.Defaults.Values, path)) {
			return set.Name
		}
	}
	return ""
}

// NoteRender keeps a render of the whole chart as it will be written, which saves Unrendered its own.
func (c *Chart) NoteRender(set *Set, release *render.Release) {
	if set == c.Sets()[0] {
		c.rendered = release.Outputs
	}
}

// Unrendered returns those of the wanted templates that fail with the defaults, even once placeholders
// stand in for what they demand. A chart that lacks a dependency may fail for that reason alone, and has none.
func (c *Chart) Unrendered(wanted func(template string) bool) []string {
	isAbsent := func(d chart.Dependency) bool { return d.Origin == chart.Absent }
	if c.Loaded.Library || slices.ContainsFunc(c.Loaded.Dependencies, isAbsent) {
		return nil
	}
	var templates []string
	for _, doc := range c.Outline.Documents {
		name := doc.Template
		isKnown := slices.Contains(templates, name) || c.rendered[name] != nil && c.rendered[name].Failure() == nil
		isOn := slices.ContainsFunc(doc.Root.Children, func(site *outline.Site) bool {
			holds, _ := c.Holds(site.Guards, c.Defaults)
			return holds
		})
		if !doc.Detached && !isKnown && isOn && wanted(name) {
			templates = append(templates, name)
		}
	}
	c.Source.Expect(templates...)
	return slices.DeleteFunc(templates, func(template string) bool {
		_, out := c.Repair(c.Defaults, template, c.In(c.Source, template))
		return out.Failure() == nil || len(out.Bypassed) > 0
	})
}

// Completed returns a set's values with those that the templates cannot do without.
func (c *Chart) Completed(set *Set) map[string]any {
	state := c.Of(set)
	for _, template := range c.Templates() {
		if run := c.In(c.Source, template); run(state).Err != nil {
			state, _ = c.Repair(state, template, run)
		}
	}
	if len(state.Settings) == 0 {
		return set.Values
	}
	return Over(c.Defaults.Values, state.Values)
}

// Reach is Solver.Find from the defaults and, where the template fails with those, from each of the other sets.
func (c *Chart) Reach(solver *Solver, search Search, prepare func(State) State) (State, *render.Output, bool) {
	state, first, found := solver.Find(prepare(c.Defaults), search)
	for i := 1; !found && first != nil && i < len(c.Sets()); i++ {
		if other, out, ok := solver.Find(prepare(c.Of(c.Sets()[i])), search); ok {
			return other, out, true
		}
	}
	return state, first, found
}
