package verify

import (
	"fmt"
	"slices"

	"chartmod/rewrite/internal/manifest"
	"chartmod/rewrite/internal/states"
)

// maxWhole bounds the states in which the whole chart is compared, beside the sets of values.
const maxWhole = 48

// compareWhole compares the states whose effect may show in any template, a subchart's too.
// It reports only what nothing has shown so far.
func (p *prober) compareWhole(all []states.State) {
	compared := 0
	for _, state := range all[:min(len(all), maxWhole)] {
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
		const format = "Only %d of %d sets of made-up values for subcharts and for texts that go to tpl were compared."
		p.result.Untested = append(p.result.Untested, fmt.Sprintf(format, compared, len(all)))
	}
}

// wholeNews returns what a state shows beyond what is known, and whether the old version takes that state.
func (p *prober) wholeNews(state states.State) (o outcome, isTaken bool) {
	user := states.Over(p.old.Defaults.Values, state.Values)
	if o.old = p.whole(p.old, user, nil); o.old.Failure() != nil || p.oldSchemaRefuses(state) {
		return o, false
	}
	o.now = p.whole(p.now, user, nil)
	if failure := states.Stopped(o.old, o.now); failure != "" && !p.seen[failure] {
		o.failure = failure
	} else if failure == "" {
		o.differences = slices.DeleteFunc(compare(objectsOf(o.old), objectsOf(o.now)), func(d difference) bool {
			return p.seen[d.essence()] || p.seen[d.place()] || p.explained[d.essence()] || p.explained[d.place()]
		})
	}
	return o, true
}
