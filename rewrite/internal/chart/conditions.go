package chart

import (
	"cmp"
	"strings"

	"chartmod/rewrite/change"
)

// A Wiring is what Helm itself does with a chart's values for one dependency.
type Wiring struct {
	Section   string
	Condition string        // paths, of which the first that is set counts
	Imports   []change.Path // where import-values puts the dependency's values; nil for the root
}

// Wirings returns those of the declared dependencies.
func (c *Chart) Wirings() []Wiring {
	var all []Wiring
	for _, d := range c.loaded.Metadata.Dependencies {
		w := Wiring{Section: cmp.Or(d.Alias, d.Name), Condition: d.Condition}
		for _, imported := range d.ImportValues {
			pair, _ := imported.(map[string]any)
			if parent, _ := pair["parent"].(string); parent != "." {
				w.Imports = append(w.Imports, change.ParsePath(parent))
			} else {
				w.Imports = append(w.Imports, nil)
			}
		}
		all = append(all, w)
	}
	return all
}

// WithConditions returns the chart with other conditions on its dependencies.
func (c *Chart) WithConditions(reword func(string) string) *Chart {
	out := *c
	out.loaded = Clone(c.loaded)
	for _, d := range out.loaded.Metadata.Dependencies {
		d.Condition = reword(d.Condition)
	}
	return &out
}

// Enabling returns the values that switch on the dependency in that section.
func (c *Chart) Enabling(section string) map[string]any {
	for _, d := range c.loaded.Metadata.Dependencies {
		if condition, _, _ := strings.Cut(d.Condition, ","); cmp.Or(d.Alias, d.Name) == section && condition != "" {
			return change.Path(strings.Split(strings.TrimSpace(condition), ".")).Set(nil, true)
		}
	}
	return nil
}
