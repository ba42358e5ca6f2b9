package prove

import (
	"fmt"
	"slices"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/manifest"
	"chartmod/rewrite/internal/states"
)

// A mend may reach users who never had its fault. This file finds them, so that the report can name them.

// noteWokenDefault says where manifests change although the user has set none of a claim's values:
// a default that was ignored now arrives.
func (t *pendingProof) noteWokenDefault(c *claim, p probe) {
	isSetOrEmpty := func(path change.Path) bool {
		usual := states.Get(t.Defaults.Values, path)
		return !states.Truthy(usual) || !manifest.Equal(usual, states.Get(p.Values, path))
	}
	wantsAValue := c.Want.Gone == "" && len(c.paths()) > 0
	isOwn := p.set != nil || manifest.Equal(p.Values, t.Defaults.Values) // The effect speaks of those.
	isABystander := p.Rank == states.Documented && !isOwn && !slices.ContainsFunc(c.paths(), isSetOrEmpty)
	if wantsAValue && isABystander && !t.hasWoken {
		t.hasWoken = true
		t.After += "; its default arrives too, with " + states.Untag(states.Describe(p.State, t.Defaults))
	}
}

// keepsOwnVolumes looks at the users who have given a mount the volume that it lacks. An edit that changes their pod is
// refused where the chart's example shows them how, and else the report says so.
func (t *pendingProof) keepsOwnVolumes() error {
	for _, c := range t.shown() {
		for _, state := range c.withTheVolume() {
			j := t.judge(c.template(), state)
			if !j.worked() || j.harm == nil {
				continue
			}
			if state.Rank < states.Possible {
				return fmt.Errorf("%s the edit %w", t.with(probe{Probe: states.Probe{State: state}}), j.harm)
			}
			key := state.Settings[len(state.Settings)-1].Path
			t.After += "; the pod changes for those who bring that volume themselves, in " + key.String()
			return nil
		}
	}
	return nil
}

// withTheVolume returns the states in which users have worked around a mount that lacks its volume.
func (c *claim) withTheVolume() []states.State {
	if c.Want.Gone != change.Dangling {
		return nil
	}
	var all []states.State
	for _, object := range c.old(c.start).Objects() {
		for _, problem := range object.Demands() {
			if name, isText := problem.Value.(string); isText && problem.Kind == change.Dangling {
				all = append(all, c.Supplying(c.template(), name, c.start)...)
			}
		}
	}
	return all
}
