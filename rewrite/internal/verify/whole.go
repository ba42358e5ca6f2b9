package verify

import (
	"fmt"
	"slices"

	"chartmod/rewrite/internal/manifest"
	"chartmod/rewrite/internal/render"
	"chartmod/rewrite/internal/states"
)

// compareWhole compares the states whose effect may show in any template, a subchart's too.
// It reports only what nothing has shown so far.
func (p *prober) compareWhole(all []states.State) {
	compared := 0
	for _, state := range all[:min(len(all), states.MaxWhole)] {
		o, isTaken := p.wholeNews(state)
		if isTaken {
			compared++
		}
		if o.failure == "" && len(o.differences) == 0 {
			continue
		}
		state = p.old.Fewest(state, func(state states.State) bool {
			fewer, _ := p.wholeNews(state)
			return fewer.failure == o.failure && len(fewer.differences) >= len(o.differences)
		})
		o, _ = p.wholeNews(state)
		p.reportOutcome(manifest.Excerpt(states.Describe(state, p.old.Defaults), 0), o)
	}
	if compared < len(all) {
		const format = "Of %d sets of made-up values for the whole chart, %d were left out: the base does not render " +
			"with them, or they are past the limit of %d."
		p.result.Untested = append(p.result.Untested, fmt.Sprintf(format, len(all), len(all)-compared, states.MaxWhole))
	}
}

// wholeNews returns what a state shows beyond what is known, and whether the old version takes that state.
func (p *prober) wholeNews(state states.State) (o outcome, isTaken bool) {
	user := states.Over(p.old.Defaults.Values, state.Values)
	draw := func(s *side, texts map[string]string) *render.Output {
		return s.Engine.Whole(s.Loaded.With(texts, nil), user, state.Cluster).Joined()
	}
	if o.old = draw(p.old, nil); o.old.Failure() != nil || p.oldSchemaRefuses(state) {
		return o, false
	}
	o.now = draw(p.now, nil)
	if failure := states.Stopped(o.old, o.now); failure != "" {
		if !p.seen[failure] {
			o.failure = failure
		}
		return o, true
	}
	o.differences = slices.DeleteFunc(compare(objectsOf(o.old), objectsOf(o.now)), p.isKnown)
	if len(o.differences) > 0 && (o.old.IsRandom || o.now.IsRandom) {
		old, now := steady(o.old, draw(p.old, reseed)), steady(o.now, draw(p.now, reseed))
		o.differences = slices.DeleteFunc(compare(old, now), p.isKnown)
	}
	return o, true
}

func (p *prober) isKnown(d difference) bool {
	return p.seen[d.essence()] || p.seen[d.place()] || p.explained[d.essence()] || p.explained[d.place()]
}
