package prove

import (
	"errors"
	"strings"

	"chartmod/rewrite/internal/render"
	"chartmod/rewrite/internal/states"
	"chartmod/rewrite/outline"
)

// A claim that wants change.SuffixMatters gone is about two renders: one on a managed cluster, whose version has a
// suffix, and one on the same version without.

// stageManaged finds a state on a managed cluster in which the suffix changes the render.
func (c *claim) stageManaged(near []*outline.Site) error {
	solver := c.solver(c)
	search := states.Search{
		Template: c.template(), Run: func(state states.State) *render.Output { return c.old(state) },
		Guards: []*outline.Guard{c.site.Guards},
	}
	plain, _, found := c.Reach(solver, search, func(state states.State) states.State {
		state.KubeVersion = c.Chart.OnTarget().KubeVersion
		return state
	})
	if !found {
		return errSound
	}
	for _, state := range append([]states.State{plain}, solver.Turned(plain, nil, states.Near(c.site, near))...) {
		if c.start = states.Managed(state); c.applies(c.start) {
			c.more = append(c.more, state)
			return nil
		}
	}
	c.start = plain
	return errSound
}

// asWithoutSuffix returns how an output differs from the old render of its state without the suffix.
func (c *claim) asWithoutSuffix(out *render.Output, state states.State) error {
	plain := states.Unmanaged(state)
	want := c.old(plain)
	differs := want.Err == nil &&
		(out.Err != nil || strings.ReplaceAll(out.Text, state.Version(), plain.Version()) != want.Text)
	if !differs {
		return nil
	}
	how := "renders otherwise than on " + plain.KubeVersion
	if why := Differs(want, out); why != "" {
		how += ": the suffix " + why
	}
	return errors.New(how)
}
