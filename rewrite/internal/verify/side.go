package verify

import (
	"chartmod/rewrite/internal/chart"
	"chartmod/rewrite/internal/document"
	"chartmod/rewrite/internal/manifest"
	"chartmod/rewrite/internal/render"
	"chartmod/rewrite/internal/schema"
	"chartmod/rewrite/internal/states"
	"chartmod/rewrite/internal/usage"
)

// A side is one version, ready to render.
type side struct {
	*states.Chart
	used     *usage.Usage
	uncalled []string // helpers
}

func open(c *chart.Chart, docs *document.Docs, config states.Config) (s *side, err error) {
	s = &side{}
	if _, err = schema.Compile(c.Schema()); err != nil {
		return nil, err
	}
	if s.used, err = usage.Of(c.Parts()); err != nil {
		return nil, err
	}
	config.About = docs.About
	if s.Chart, err = states.New(c, config); err != nil {
		return nil, err
	}
	s.uncalled = s.Outline.Uncalled()
	return s, nil
}

func (s *side) has(template string) bool { return s.Tree(template) != nil }

// given returns the state in which a user has given the side some values.
func (s *side) given(user map[string]any, cluster render.Cluster) states.State {
	values, key := states.Overlay(s.Defaults.Values, user), "user "+manifest.Encode(user)
	return states.State{Input: render.Input{Cluster: cluster, Values: values, Key: key}}
}
