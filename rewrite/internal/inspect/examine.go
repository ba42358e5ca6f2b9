package inspect

import (
	"errors"
	"slices"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/manifest"
	"chartmod/rewrite/internal/render"
	"chartmod/rewrite/internal/states"
	"chartmod/rewrite/outline"
	"chartmod/rewrite/tmpl"
)

// An examination is the search for the problems of one template.
type examination struct {
	*Inspection
	template string
	steps    []*outline.Step
	seen     map[string][]states.State // the symptoms that have been looked into, with the fewest settings that show each
	taken    map[*tmpl.Branch]bool
	untaken  map[string]*outline.Step // a step of each branch that has not run, by the mark of that branch
	problems []Problem
}

// A symptom is something wrong with a render, which may yet be the fault of the values.
type symptom struct {
	manifest.Problem
	object *manifest.Object // nil where the template has stopped with an error
	err    error

	lacksASection bool // it is a nil pointer into one that the chart nowhere speaks of
}

// key is the same for one symptom in any state.
func (s symptom) key() string {
	if s.Kind == change.Fails {
		return s.err.Error()
	}
	return s.object.Kind() + " " + string(s.Kind) + " " + s.Field.Path().String() + " " + s.itemName()
}

// itemName returns the name of the mount or env entry that a symptom is in, unless it is made up. Without it, the first
// mount that has no volume would hide all others.
func (s symptom) itemName() string {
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

// symptoms returns what is wrong with an output.
func (n *Inspection) symptoms(out *render.Output) (all []symptom) {
	if out.Err != nil {
		return []symptom{{Problem: manifest.Problem{Kind: change.Fails}, err: out.Err}}
	}
	for _, object := range out.Objects() {
		if states.IsMadeUp(object.Text("apiVersion") + object.Kind()) {
			continue
		}
		n.made[identityOf(object)] = true
		problems := slices.Concat(object.Check(), object.Demands(), n.checkCustom(object))
		if i := slices.IndexFunc(problems, isASecondObject); i >= 0 {
			problems = problems[i : i+1] // All else follows from that.
		}
		for _, problem := range problems {
			all = append(all, symptom{Problem: problem, object: object, err: object.Err})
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

// examine looks into each new symptom of a state. A failure hides what comes after it, so the state is then split.
func (e *examination) examine(state states.State) {
	run := e.run(e.template)
	for range maxSplits {
		out := run(state)
		e.noteBranches(out)
		var culprits []states.Setting
		for _, s := range e.symptoms(out) {
			e.lookInto(s, state)
			if s.Kind == change.Fails {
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
		e.taken[step.In] = true
		if !e.isEdited {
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

// cause returns the fewest settings that are known to show a symptom. Different faults give the same YAML error,
// so a failure counts as known only in a state that has those settings.
func (e *examination) cause(s symptom, state states.State) (states.State, bool) {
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

// shown returns a symptom as another state has it, if that does.
func (e *examination) shown(s symptom, state states.State) (symptom, bool) {
	key := s.key()
	for _, other := range e.symptoms(e.run(e.template)(state)) {
		if other.key() == key {
			return other, true
		}
	}
	return s, false
}

func (e *examination) shows(s symptom, state states.State) bool {
	_, isShown := e.shown(s, state)
	return isShown
}

// lookInto finds the fewest settings that show a symptom, and notes it as a problem unless the values are to blame.
func (e *examination) lookInto(s symptom, state states.State) {
	_, isOld := e.cause(s, state)
	if isOld || e.renders > 2*maxRenders || isPlainlyOfTheValues(s, state) {
		return
	}
	fewest := e.Fewest(state, func(state states.State) bool { return e.shows(s, state) })
	e.seen[s.key()] = append(e.seen[s.key()], fewest)
	state, lacksASection, isLeft := e.withDemandsMet(s, fewest)
	if !isLeft {
		return
	}
	state, isAccepted := e.accepted(e.template, state)
	failure, stopped := errors.AsType[*render.Failure](s.err)
	neverWorks := stopped && failure.Miswritten // The values that the chart would take need not be found.
	if !isAccepted && !neverWorks {
		return
	}
	if s, isShown := e.shown(s, state); isShown {
		s.lacksASection = lacksASection
		e.note(s, state)
	}
}

// withDemandsMet gives a state the values that the template asks for, and reports whether a symptom is left.
// One that goes with those values is no fault, unless the template asks for them by a nil pointer.
func (e *examination) withDemandsMet(s symptom, state states.State) (met states.State, lacksASection, isLeft bool) {
	run := e.run(e.template)
	out := run(state)
	demands := len(out.Bypassed) > 0
	if s.Kind != change.Fails && !demands {
		return state, false, true
	}
	var keep []*outline.Guard
	if out.Err == nil {
		keep = states.Keeping(state.Settings)
	}
	switch repaired, _ := e.Repair(state, e.template, run, keep...); {
	case !e.shows(s, repaired):
		lacksASection = e.lacksASection(s, state, repaired)
		return state, lacksASection, lacksASection
	case demands:
		return repaired, false, true
	}
	return state, false, true
}

// note keeps a symptom as a problem, if it is the chart's fault and has a cause of its own.
func (e *examination) note(s symptom, state states.State) {
	p := e.problem(e.template, s, state)
	if !e.isTheChartsFault(s, p) {
		return
	}
	if plain := e.Untagged(state); e.shows(s, plain) {
		p.With, p.Command = states.Describe(plain, e.Defaults), e.command(e.template, plain)
	}
	// Mounts that lose their volumes with the same values have one cause, and no edit of one mount mends that.
	isOfOneCause := func(other Problem) bool { return other.Kind == change.Dangling && other.With == p.With }
	if p.Kind != change.Dangling || !slices.ContainsFunc(e.problems, isOfOneCause) {
		e.problems = append(e.problems, p)
	}
}

// lacksASection reports whether a failure is a nil pointer into a section that the chart nowhere speaks of.
func (e *examination) lacksASection(s symptom, state, repaired states.State) bool {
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
	return !isOthers && !isRemoved && !about.Mentioned() && len(state.Settings) > 0
}
