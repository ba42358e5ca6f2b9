package inspect

import (
	"slices"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/schema"
	"chartmod/rewrite/internal/states"
	"chartmod/rewrite/outline"
)

// accepted returns a state with the values that the chart's checks ask for beside its own. It reports whether
// the chart then takes it, by its schema and by the checks in all templates. Own is the template that the
// state is for, or "".
func (n *Inspection) accepted(own string, state states.State) (states.State, bool) {
	if len(state.Settings) == 0 {
		return state, true
	}
	ours := state.Settings
	touches := func(path change.Path) bool {
		return slices.ContainsFunc(ours, func(s states.Setting) bool { return s.Path.Within(path) || path.Within(s.Path) })
	}
	for _, template := range n.templates() {
		readsOurs := func(read *outline.Read) bool { return touches(read.Path) }
		mayRefuse := len(n.Outline.Demands[template]) > 0 && slices.ContainsFunc(n.Outline.ReadsIn(template), readsOurs)
		if !mayRefuse && template != own { // The outline does not show what a library demands.
			continue
		}
		run := n.In(n.source(), template)
		if usual := len(run(n.Defaults).Bypassed); len(run(state).Bypassed) > usual {
			// Other values can be given. Two switches that exclude each other cannot both be on.
			repaired, out := n.Repair(state, template, run, states.Keeping(ours)...)
			isUndone := func(s states.Setting) bool {
				return slices.ContainsFunc(ours, func(own states.Setting) bool { return own.Path.Within(s.Path) })
			}
			if len(out.Bypassed) > usual || slices.ContainsFunc(repaired.Settings[len(state.Settings):], isUndone) {
				return state, false
			}
			state = repaired
		}
	}
	return state, !n.schemaRefuses(state, ours)
}

func (n *Inspection) schemaRefuses(state states.State, settings []states.Setting) bool {
	known := n.Schema().Violations(n.Defaults.Values)
	return slices.ContainsFunc(n.Schema().Violations(state.Values), func(violation schema.Violation) bool {
		isOfASetting := func(s states.Setting) bool { return violation.Path == s.Path.String() }
		return !slices.Contains(known, violation) && slices.ContainsFunc(settings, isOfASetting)
	})
}
