package inspect

import (
	"errors"
	"fmt"
	"slices"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/render"
	"chartmod/rewrite/internal/states"
	"chartmod/rewrite/outline"
)

// problem describes a symptom, at the line that has caused it.
func (n *Inspection) problem(template string, s symptom, state states.State) Problem {
	p := Problem{Kind: s.Kind, Template: template, Field: s.Field.Path(), Value: s.Value, state: state}
	p.With, p.Command = states.Describe(state, n.Defaults), n.command(template, state)
	p.needsNothing = len(state.Settings)+len(states.DescribeCluster(state.Cluster, n.Defaults.Cluster)) == 0
	p.NeedsASample = len(madeUp(state)) > 0
	p.NeedsAStrayKey = slices.ContainsFunc(state.Settings, func(setting states.Setting) bool {
		return !n.About(setting.Path).Mentioned()
	})
	if s.Kind == change.Fails {
		p.Place, p.Message = n.BlameFailure(template, state, s.err)
		p.Field, p.Message, p.Stops = nil, "does not render: "+p.Message, s.object == nil
		return p
	}
	p.Message, p.Place = s.object.Kind()+": "+s.String(), outline.Place{File: template}
	for _, doc := range n.trace(template, state) {
		if places := doc.placesOf(s); len(places) > 0 {
			p.Place, p.other = places[len(places)-1], places[0]
			break
		}
	}
	return p
}

// BlameFailure returns the place at which a template fails in a state, and the cause.
func (n *Inspection) BlameFailure(template string, state states.State, err error) (outline.Place, string) {
	place := outline.Place{File: template}
	if failure, stopped := errors.AsType[*render.Failure](err); stopped {
		cause := failure.Error()
		for i, step := range failure.Trail { // The innermost line that is the chart's own.
			if n.Tree(step.File) != nil {
				place = outline.Place{File: step.File, Offset: n.Tree(step.File).LineOffset(step.Line)}
				if i == len(failure.Trail)-1 {
					cause = failure.Cause
				}
			}
		}
		return place, cause
	}
	for _, doc := range n.trace(template, state) {
		if line := doc.firstBroken(); line < len(doc.lines) {
			place = culprit(doc.places[line])
			break
		}
	}
	site := n.siteAt(template, place)
	if site != nil && site.Print != nil && site.Print.Helper != nil && !site.Print.Helper.Own {
		return place, fmt.Sprintf("%v, in what the helper %s of %s prints", err, site.Print.Helper.Name,
			site.Print.Helper.File.Name)
	}
	return place, err.Error()
}

// culprit returns which of the places that print a broken line is to blame. A helper's line is sound elsewhere, so it
// is what another file has joined to it.
func culprit(places []outline.Place) outline.Place {
	first, last := places[0], places[len(places)-1]
	if outline.IsPartial(first.File) && !outline.IsPartial(last.File) {
		return last
	}
	return first
}
