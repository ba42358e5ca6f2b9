package states

import (
	"slices"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/manifest"
	"chartmod/rewrite/outline"
)

// maxDeclaring bounds the states in which one new default is tried.
const maxDeclaring = 48

// Declaring returns the states in which an empty default for a key may show: those of the lines that use a section
// above it, or that a condition on such a section holds, and those that hand a string to tpl. Where a line merges
// the section with another, that other has the key.
func (c *Chart) Declaring(key change.Path) []Probe {
	t := &tour{Chart: c, seen: map[string]bool{}}
	mentions := func(e *outline.Expr) bool {
		return slices.ContainsFunc(e.Values(), func(value *outline.Expr) bool { return key.Within(value.Path) })
	}
	isPlain := func(e *outline.Expr) bool { return e.Op == outline.Value && e.Path.Equal(key) }
	asks := func(g *outline.Guard) bool { return !isPlain(g.Expr) && mentions(g.Expr) }
	inTemplateString := c.templateStringsName(key)
	for _, step := range c.Outline.Steps {
		wantsPlain := func(g *outline.Guard) bool { return isPlain(g.Expr) && g.Want }
		if step.Expr == nil || len(t.probes) >= maxDeclaring || slices.ContainsFunc(step.Guards.All(), wantsPlain) {
			continue
		}
		expands := inTemplateString && step.Expr.Calls("tpl", "include")
		if !expands && (!mentions(step.Expr) || isPlain(step.Expr)) && !slices.ContainsFunc(step.Guards.All(), asks) {
			continue
		}
		// The conditions on the key itself must hold by its absence, so it is taken away again.
		state, _ := c.First(c.Defaults, step.Guards)
		state, _ = c.Repair(c.Reset(state, key), step.Template, c.In(c.Source, step.Template))
		t.addIn(step.Template, state)
		for _, section := range step.Expr.Values() {
			for _, other := range step.Expr.Values() {
				if len(section.Path) < len(key) && key.Within(section.Path) && !key.Within(other.Path) {
					sibling := other.Path.Child(key[len(section.Path):]...)
					t.addIn(step.Template, c.With(state, sibling, c.Fill(key, state)))
				}
			}
		}
	}
	return t.probes
}

func (t *tour) addIn(template string, state State) {
	if t.once(template, state.ID()) {
		t.probes = append(t.probes, Probe{State: state, Template: template, From: state})
	}
}

// templateStringsName reports whether a default or a file that may go to tpl uses a section above a key whole.
func (c *Chart) templateStringsName(key change.Path) bool {
	texts := manifest.Strings(c.Loaded.Defaults())
	for i, text := range texts {
		texts[i] = strings.ReplaceAll(text, "\n", " ") // A line end after a name ends it too.
	}
	for name, text := range c.Loaded.Parts()[0].Files {
		if !strings.Contains(name, ".md") {
			texts = append(texts, text)
		}
	}
	return slices.ContainsFunc(texts, func(text string) bool {
		for section := key; ; section = section.Parent() {
			name := strings.TrimSuffix(".Values."+section.String(), ".")
			if strings.Contains(text, name+" ") || strings.Contains(text, name+")") || strings.Contains(text, name+"}") {
				return true
			}
			if len(section) == 0 {
				return false
			}
		}
	})
}

// Renewed returns a state as it is under a values.yaml that has gained some keys. Nil gains none.
func (c *Chart) Renewed(state State, defaults map[string]any) State {
	if defaults != nil {
		gained := Over(c.Loaded.Defaults(), defaults)
		state.Values, state.Key = underlay(state.Values, gained), state.Key+"\nnew defaults "+YAML(gained)
	}
	return state
}

func underlay(values, gained map[string]any) map[string]any {
	for key, value := range gained {
		section, isSection := values[key].(map[string]any)
		if inner, ok := value.(map[string]any); ok && isSection {
			values = change.Path{key}.Set(values, underlay(section, inner))
		} else if values[key] == nil {
			values = change.Path{key}.Set(values, value)
		}
	}
	return values
}

// Typed returns states in which the chart, as it was read, prints a value as a collection and as a string.
func (c *Chart) Typed(path change.Path) (probes []Probe) {
	old := c.For(c.FirstOutline)
	prints := c.FirstOutline.PrintsOf(path)
	isTheValue := func(e *outline.Expr) bool { return e.Path.Equal(path) }
	for _, site := range c.FirstOutline.Sites {
		// An action such as `ternary . (toYaml .) (kindIs "string" .)` is made from the value, and is no plain print of it.
		isMadeFromIt := site.Print != nil && slices.ContainsFunc(site.Print.Expr.Values(), isTheValue)
		if !isMadeFromIt && !slices.Contains(prints, site) {
			continue
		}
		at, reached := old.First(c.Defaults, site.Guards)
		if shape := site.Type().Shape(); reached && shape.Collection() && len(probes) < maxAnswers {
			sample := old.Sample(path, shape, Spec{Type: site.Type()})
			from := c.Reset(at, path)
			for _, value := range []any{sample, YAML(sample)} {
				probes = append(probes, Probe{State: c.With(at, path, value), Template: site.Doc.Template, From: from})
			}
		}
	}
	return probes
}

// Hashing returns a state, and those like it in which each of a template's checksums is switched on.
func (c *Chart) Hashing(template string, from State) []State {
	all := []State{from}
	for _, step := range c.Outline.Hashes(template) {
		state, _ := c.First(from, step.Guards)
		if !slices.ContainsFunc(all, func(other State) bool { return other.ID() == state.ID() }) {
			all = append(all, state)
		}
	}
	return all
}
