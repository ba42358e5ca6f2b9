package verify

import (
	"maps"

	"chartmod/rewrite/internal/chart"
	"chartmod/rewrite/internal/document"
	"chartmod/rewrite/internal/prove"
	"chartmod/rewrite/internal/reach"
	"chartmod/rewrite/internal/render"
	"chartmod/rewrite/internal/schema"
	"chartmod/rewrite/internal/usage"
)

// A side is one version, ready to render.
type side struct {
	*prove.Prover
	chart      *chart.Chart
	templates  map[string]string
	used       *usage.Usage
	schema     *schema.Validator
	schemaText string
}

func open(c *chart.Chart, docs *document.Docs, config prove.Config) (*side, error) {
	data, _ := c.Read(chart.SchemaFile)
	s := &side{chart: c, templates: c.Templates(), schemaText: string(data)}
	var err error
	if s.schema, err = schema.Compile(data); err != nil {
		return nil, err
	}
	if s.used, err = usage.Of(c.Parts()); err != nil {
		return nil, err
	}
	config.About = docs.About
	s.Prover, err = prove.New(c, config)
	return s, err
}

func (s *side) has(template string) bool {
	_, has := s.templates[template]
	return has
}

// merged returns a user's values laid over the side's defaults, as Helm does.
func (s *side) merged(user map[string]any) map[string]any { return laidOver(s.Defaults.Values, user) }

func laidOver(defaults, user map[string]any) map[string]any {
	out := make(map[string]any, len(defaults))
	maps.Copy(out, defaults)
	for key, value := range user {
		below, wasMap := out[key].(map[string]any)
		if section, isMap := value.(map[string]any); isMap && wasMap {
			value = laidOver(below, section)
		}
		_, hadDefault := out[key]
		if out[key] = value; value == nil && hadDefault { // Helm keeps a null that removes nothing
			delete(out, key)
		}
	}
	return out
}

func (s *side) state(user map[string]any, cluster render.Cluster) reach.State {
	return reach.State{Cluster: cluster, Values: s.merged(user), Key: "user " + encode(user)}
}
