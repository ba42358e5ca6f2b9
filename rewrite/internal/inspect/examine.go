package inspect

import (
	"errors"
	"slices"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/manifest"
	"chartmod/rewrite/internal/render"
	"chartmod/rewrite/internal/schema"
	"chartmod/rewrite/internal/states"
	"chartmod/rewrite/outline"
	"chartmod/rewrite/tmpl"
)

// An examination is the search for the problems of one template.
type examination struct {
	*Inspection
	template string
	steps    []*outline.Step
	seen     map[string][]states.State // the signs that have been looked into, with the fewest settings that show each
	taken    map[*tmpl.Branch]bool
	untaken  map[string]*outline.Step // a step of each branch that has not run, by the mark of that branch
	problems []Problem
}

// A sign is something wrong with a render, which may yet be the fault of the values.
type sign struct {
	manifest.Problem
	object *manifest.Object // nil where the template has stopped with an error
	err    error

	lacksASection bool // it is a nil pointer into one that the chart nowhere speaks of
}

// key is the same for one sign in any state.
func (s sign) key() string {
	if s.Kind == change.Fails {
		return s.err.Error()
	}
	return s.object.Kind() + " " + string(s.Kind) + " " + s.Field.Path().String() + " " + s.itemName()
}

// itemName returns the name of the mount or env entry that a sign is in, unless it is made up. Without it, the first
// mount that has no volume would hide all others.
func (s sign) itemName() string {
	item := s.Field.Parent()
	if item.Last() != change.Each || s.Kind != change.Dangling && s.Kind != change.WrongType {
		return ""
	}
	for _, name := range (manifest.Hit{Value: s.object.Body}).Find(item.Child("name")) {
		if text, isText := name.Value.(string); isText && !states.IsMadeUp(text) {
			return text
		}
	}
	return ""
}

// signs returns what is wrong with an output.
func (n *Inspection) signs(out *render.Output) (all []sign) {
	if out.Err != nil {
		return []sign{{Problem: manifest.Problem{Kind: change.Fails}, err: out.Err}}
	}
	for _, object := range out.Objects() {
		if states.IsMadeUp(object.Text("apiVersion") + object.Kind()) {
			continue
		}
		n.made[nameOf(object)] = true
		problems := slices.Concat(object.Check(), object.Demands(), n.checkCustom(object))
		if i := slices.IndexFunc(problems, isASecondObject); i >= 0 {
			problems = problems[i : i+1] // All else follows from that.
		}
		for _, problem := range problems {
			all = append(all, sign{Problem: problem, object: object, err: object.Err})
		}
	}
	return all
}

func isASecondObject(p manifest.Problem) bool {
	return p.Kind == change.DuplicateKey && len(p.Field) == 1 &&
		(p.Field[0].Key == "apiVersion" || p.Field[0].Key == "kind")
}

// maxSplits is how often a state that fails is rendered again without the setting that makes it fail.
const maxSplits = 8

// examine looks into each new sign of a state. A failure hides what comes after it, so the state is then split.
func (e *examination) examine(state states.State) {
	run := e.run(e.template)
	for range maxSplits {
		out := run(state)
		e.noteBranches(out)
		var culprits []states.Setting
		for _, s := range e.signs(out) {
			if e.lookInto(s, state); s.Kind == change.Fails {
				cause, _ := e.cause(s, state)
				culprits = cause.Settings
			}
		}
		if out.Failure() == nil {
			return
		}
		e.failed[e.template] = true
		next, again := e.Repair(state, e.template, run)
		if again.Failure() != nil && len(culprits) > 0 {
			isCulprit := func(s states.Setting) bool { return s.Path.Within(culprits[len(culprits)-1].Path) }
			next = e.Replay(state, slices.DeleteFunc(slices.Clone(state.Settings), isCulprit))
		}
		if next.Key == state.Key {
			return
		}
		state = next
	}
}

func (e *examination) noteBranches(out *render.Output) {
	for mark := range out.Marks {
		step := e.untaken[mark]
		if step == nil {
			continue
		}
		delete(e.untaken, mark)
		if e.taken[step.In] = true; !e.isEdited {
			e.ran[outline.Place{File: step.File.Name, Offset: step.In.Tag.Start}] = true
		}
	}
}

// seekTheRest tries other ways into the branches that have not run. Where only a render can tell whether a condition
// holds, the first state for it is a guess.
func (e *examination) seekTheRest(goals []states.Goal) {
	for _, goal := range goals {
		g := goal[len(goal)-1]
		isOneGuard := len(goal) == 2 && goal[0] == nil && g != nil
		if !isOneGuard || !g.Want || !isConditional(g.Branch) || len(g.Branch.Body) == 0 {
			continue
		}
		if e.taken[g.Branch] || e.renders > maxRenders {
			continue
		}
		for _, state := range e.Ways(e.Defaults, g) {
			if state.Rank < states.Possible && states.BranchRan(e.run(e.template)(state), g.File, g.Branch) {
				e.examine(state)
				break
			}
		}
	}
}

// cause returns the fewest settings that are known to show a sign. YAML has few words for what breaks it, so a
// failure is known only in a state that has those settings.
func (e *examination) cause(s sign, state states.State) (states.State, bool) {
	for _, known := range e.seen[s.key()] {
		lacks := func(setting states.Setting) bool {
			now := states.Get(state.Values, setting.Path)
			return states.Truthy(now) != states.Truthy(setting.Value) || change.TypeOf(now) != change.TypeOf(setting.Value)
		}
		if s.Kind != change.Fails || !slices.ContainsFunc(known.Settings, lacks) {
			return known, true
		}
	}
	return states.State{}, false
}

// lookInto finds the fewest settings that show a sign, and notes it as a problem unless the values are to blame.
func (e *examination) lookInto(s sign, state states.State) {
	key, run := s.key(), e.run(e.template)
	if _, isOld := e.cause(s, state); isOld || e.renders > 2*maxRenders || isPlainlyOfTheValues(s, state) {
		return
	}
	shows := func(state states.State) bool {
		signs := e.signs(run(state))
		i := slices.IndexFunc(signs, func(other sign) bool { return other.key() == key })
		if i >= 0 {
			s = signs[i]
		}
		return i >= 0
	}
	fewest := e.Fewest(state, shows)
	e.seen[key] = append(e.seen[key], fewest)
	shown, lacksASection := fewest, false
	if out := run(fewest); s.Kind == change.Fails || len(out.Bypassed) > 0 {
		var keep []*outline.Guard
		if out.Err == nil {
			keep = states.Keeping(fewest.Settings)
		}
		// What is gone once the chart has the values that it asks for is no fault, unless it asks by a nil pointer.
		if repaired, _ := e.Repair(fewest, e.template, run, keep...); shows(repaired) && len(out.Bypassed) > 0 {
			shown = repaired
		} else if !shows(repaired) {
			if lacksASection = e.lacksASection(s, fewest, repaired); !lacksASection {
				return
			}
		}
	}
	shown, isAccepted := e.accepted(shown)
	failure, stopped := errors.AsType[*render.Failure](s.err)
	neverWorks := stopped && failure.Miswritten // The values that the chart would take need not be found.
	if !isAccepted && !neverWorks || !shows(shown) {
		return
	}
	s.lacksASection = lacksASection
	if p := e.problem(s, shown); e.isTheChartsFault(s, p) {
		if plain := e.Untagged(shown); shows(plain) {
			p.With, p.Command = states.Describe(plain, e.Defaults), e.command(e.template, plain)
		}
		// Mounts that lose their volumes with the same values have one cause, and no edit of one mount mends that.
		isOfOneCause := func(other Problem) bool { return other.Kind == change.Dangling && other.With == p.With }
		if p.Kind != change.Dangling || !slices.ContainsFunc(e.problems, isOfOneCause) {
			e.problems = append(e.problems, p)
		}
	}
}

// lacksASection reports whether a failure is a nil pointer into a section that the chart nowhere speaks of.
func (e *examination) lacksASection(s sign, state, repaired states.State) bool {
	failure, ok := errors.AsType[*render.Failure](s.err)
	if !ok || !failure.NilPointer || len(repaired.Settings) <= len(state.Settings) {
		return false
	}
	section := repaired.Settings[len(state.Settings)].Path
	about := e.About(section)
	isOthers := section[0] == "global" || e.Loaded.HasSubchart(section[0]) || slices.Contains(section, change.Each)
	isRemoved := slices.ContainsFunc(state.Settings, func(set states.Setting) bool { return section.Within(set.Path) })
	if inner := failure.Trail; len(inner) > 0 && slices.Contains(e.templates(), inner[len(inner)-1].File) {
		isOthers = isOthers || e.run(inner[len(inner)-1].File)(e.Defaults).Err != nil // It always asks for that.
	}
	return !isOthers && !isRemoved && !about.Declared && !about.Commented && about.Prose == "" && len(state.Settings) > 0
}

// accepted returns a state with the values that the chart's checks ask for beside its own. It reports whether
// the chart then takes it, by its schema and by the checks in all templates.
func (e *examination) accepted(state states.State) (states.State, bool) {
	if len(state.Settings) == 0 {
		return state, true
	}
	ours := state.Settings
	touches := func(path change.Path) bool {
		return slices.ContainsFunc(ours, func(s states.Setting) bool { return s.Path.Within(path) || path.Within(s.Path) })
	}
	for _, template := range e.templates() {
		readsOurs := func(read *outline.Read) bool { return touches(read.Path) }
		mayRefuse := len(e.Outline.Demands[template]) > 0 && slices.ContainsFunc(e.Outline.ReadsIn(template), readsOurs)
		if !mayRefuse && template != e.template { // The outline does not show what a library demands.
			continue
		}
		run := e.In(e.source(), template)
		if usual := len(run(e.Defaults).Bypassed); len(run(state).Bypassed) > usual {
			// Other values can be given. Two switches that exclude each other cannot both be on.
			repaired, out := e.Repair(state, template, run, states.Keeping(ours)...)
			isUndone := func(s states.Setting) bool {
				return slices.ContainsFunc(ours, func(own states.Setting) bool { return own.Path.Within(s.Path) })
			}
			if len(out.Bypassed) > usual || slices.ContainsFunc(repaired.Settings[len(state.Settings):], isUndone) {
				return state, false
			}
			state = repaired
		}
	}
	return state, !e.schemaRefuses(state, ours)
}

func (e *examination) schemaRefuses(state states.State, settings []states.Setting) bool {
	known := e.Schema().Violations(e.Defaults.Values)
	return slices.ContainsFunc(e.Schema().Violations(state.Values), func(violation schema.Violation) bool {
		isOfASetting := func(s states.Setting) bool { return violation.Path == s.Path.String() }
		return !slices.Contains(known, violation) && slices.ContainsFunc(settings, isOfASetting)
	})
}
