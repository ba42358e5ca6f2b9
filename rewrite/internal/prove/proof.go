package prove

import (
	"cmp"
	"fmt"
	"slices"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/manifest"
	"chartmod/rewrite/internal/render"
	"chartmod/rewrite/internal/states"
	"chartmod/rewrite/kube"
	"chartmod/rewrite/outline"
)

// A probe is a state in which a template is judged.
type probe struct {
	states.Probe
	set *states.Set // where it is an own state
}

// A pendingProof is the Proof of one candidate in one version, while it is being made.
type pendingProof struct {
	*version
	*candidate
	Proof
	others   []*candidate  // in the version, and proved without this one
	hasWoken bool          // After says that a default now takes effect
	ended    []change.Form // the workarounds that After names
}

// prove applies both rules to a candidate. Harm that shows even without it is handed to the others.
func (v *version) prove(c *candidate, others []*candidate) (*Proof, error) {
	if err := v.prepare(); err != nil {
		return nil, err
	}
	t := &pendingProof{version: v, candidate: c, others: others}
	t.Proof = Proof{Effect: change.None, Templates: c.templates(), same: map[string]bool{}}
	if err := cmp.Or(v.unseenHelpers(c), t.checkMended()); err != nil {
		return nil, err
	}
	probes := t.probes()
	for _, p := range probes {
		if err := t.checkKept(p); err != nil {
			return nil, err
		}
	}
	err := cmp.Or(t.keepsNeeds(), t.allRan(probes), t.deletedRan(probes), t.keepsTheWhole(probes), t.keepsOwnVolumes())
	if err != nil {
		return nil, err
	}
	c.proved = v
	return &t.Proof, nil
}

// checkMended checks that each Want that was false has become true.
func (t *pendingProof) checkMended() error {
	for _, c := range t.shown() {
		hits, err := c.mendedIn(t.version)
		if err == nil {
			err = c.mendsMembers(t.run(c.template()))
		}
		if err != nil {
			if err = t.refuse(checkMended, "after the edit, %s %v", c.subject(c.start), err); err != nil {
				return err
			}
			continue
		}
		if key := c.site.Parent; c.Want.As == change.Spliced && c.mutes() && isNoField(key) && key.KeyEnd > 0 {
			return fmt.Errorf("no form of it can work, as a %s has no field %s", hits[0].Kind(), hits[0].Field)
		}
		if !c.spare {
			t.describe(c, hits)
		}
	}
	return nil
}

// mendedIn returns where the claim's Want holds in a version. A state may fail for a second reason, which another
// does not have, so each state that shows a failure gets its turn as the start.
func (c *claim) mendedIn(v *version) ([]manifest.Hit, error) {
	run := v.run(c.template())
	hits, err := c.holds(run, c.start)
	if err == nil || c.Want.Gone != change.Fails {
		return hits, err
	}
	for _, state := range c.more {
		state, out := v.solverOf(c).Repair(state, c.template(), run, c.site.Guards)
		if hits, failed := c.arrives(out, state); failed == nil && c.applies(state) {
			c.start = state
			return hits, nil
		}
	}
	return nil, err
}

// solverOf returns a solver for the edited templates.
func (v *version) solverOf(claims ...*claim) *states.Solver {
	older := v.solver(claims...)
	solver := older.For(v.outline)
	solver.Older = older
	return solver
}

// probes returns the states of the edited lines and of the values that they read, and then the own states.
func (t *pendingProof) probes() []probe {
	var probes []probe
	now := t.solverOf(t.candidate.claims...)
	for _, template := range t.Templates {
		isElsewhere := func(step *outline.Step) bool { return step.Template != template }
		d := states.Difference{
			Template: template, IsUnclaimed: t.isReplacement() || t.onlyDeletes(),
			Old: states.Side{Solver: now.Older, Run: t.In(t.marked, template)},
			Now: states.Side{Solver: now, Run: t.run(template)},
		}
		d.Old.Steps = slices.DeleteFunc(slices.Clone(t.touched), isElsewhere)
		d.Now.Steps = slices.DeleteFunc(t.added(t.leading), isElsewhere)
		bases, more := t.bases(&d)
		for _, p := range append(t.Around(d, bases...), t.aroundUses(d, bases[0])...) {
			probes = append(probes, probe{Probe: p})
		}
		for _, state := range more {
			probes = append(probes, probe{Probe: states.Probe{State: state, Template: template, From: state}})
		}
	}
	probes = append(probes, t.withNeighbours(probes)...)
	for _, set := range t.Chart.Sets() {
		for _, template := range t.Templates {
			state := t.ownState(set, template)
			probes = append(probes, probe{states.Probe{State: state, Template: template, From: state}, set})
		}
	}
	return t.ownFirst(append(probes, t.suspicious...))
}

// withNeighbours returns the plausible probes that have the candidate's given values, with the values of those
// candidates too whose edits touch its own. The outline that each was made on does not show the other's lines.
func (t *pendingProof) withNeighbours(probes []probe) (all []probe) {
	var neighbours []*claim
	for _, other := range t.candidates {
		if other != t.candidate && other.touches(t.candidate) {
			neighbours = append(neighbours, other.shown()...)
		}
	}
	for _, p := range probes {
		isGiven := func(c *claim) bool { return c.template() == p.Template && c.given(p.State) }
		if len(neighbours) == 0 || p.Path != nil || p.Rank == states.Possible || !slices.ContainsFunc(t.shown(), isGiven) {
			continue
		}
		state := p.State
		for _, neighbour := range neighbours {
			if !neighbour.given(state) {
				state = neighbour.withGiven(state)
			}
		}
		all = append(all, probe{Probe: states.Probe{State: state, Template: p.Template, From: p.State}})
	}
	return all
}

// touches reports whether no more than a line end lies between an edit of one candidate and one of another.
func (c *candidate) touches(other *candidate) bool {
	const lineEnd = len("\r\n")
	return slices.ContainsFunc(c.Edits, func(a change.Edit) bool {
		return slices.ContainsFunc(other.Edits, func(b change.Edit) bool {
			return a != b && a.File == b.File && a.Start <= b.End+lineEnd && b.Start <= a.End+lineEnd
		})
	})
}

// bases returns the states to vary for a template: one without the given values, and one with all those of each
// site. It also returns the claims' own states, and gives the difference its neighbours.
func (t *pendingProof) bases(d *states.Difference) (bases, more []states.State) {
	claims := slices.DeleteFunc(slices.Clone(t.candidate.claims), func(c *claim) bool { return c.start.Values == nil })
	isElsewhere := func(c *claim) bool { return c.template() != d.Template }
	if !slices.ContainsFunc(claims, func(c *claim) bool { return !isElsewhere(c) }) {
		claims = claims[:min(len(claims), 1)]
		if near := t.besideEdits(t.candidate, d.Template); len(d.Old.Steps) > 0 {
			d.Keep = d.Old.Steps[0].Guards
			d.Near = states.Near(&outline.Site{Guards: d.Keep}, near)
		}
	} else {
		claims = slices.DeleteFunc(claims, isElsewhere)
		d.Keep, d.Near = claims[0].site.Guards, states.Near(claims[0].site, t.nearSites(t.candidate, claims[0]))
	}
	if len(claims) == 0 {
		return []states.State{t.Defaults}, nil
	}
	bases = []states.State{claims[0].quiet()}
	for i, c := range claims {
		more = append(append(more, c.start), c.more...)
		switch {
		case i == 0 || c.site != claims[i-1].site:
			bases = append(bases, c.start)
		case !c.spare:
			bases[len(bases)-1] = c.withGiven(bases[len(bases)-1])
		}
	}
	// A state that shows a problem may have it in each variation, and then none of them tells what worked.
	if i := slices.IndexFunc(claims, (*claim).mendsAProblem); i >= 0 {
		bases, more = append(bases, t.Defaults), append(more, t.WithOneLess(claims[i].start)...)
	}
	return bases, more
}

// wantsMoreThanARender reports whether a claim asks for anything but that its template no longer fails.
func (c *claim) wantsMoreThanARender() bool { return c.Want.Gone != change.Fails }

func (c *claim) mendsAProblem() bool { return c.Want.Gone != "" }

// A setIn is a set as one template gets it. The sets for two aliases of a chart have one name.
type setIn struct {
	set      *states.Set
	template string
}

// ownState returns the state of a set, with the values that a template cannot do without.
func (r *round) ownState(set *states.Set, template string) states.State {
	key := setIn{set, template}
	state, known := r.own[key]
	if run := r.In(r.marked, template); !known {
		if state = r.Of(set); run(state).Err != nil {
			state, _ = r.Repair(state, template, run)
		}
		state.Rank = states.Own
		r.own[key] = state
	}
	return state
}

// checkKept judges one probe, and reads the effect off it.
func (t *pendingProof) checkKept(p probe) error {
	if t.isSilentFailure(p) {
		return nil
	}
	j := t.judge(p.Template, p.State)
	if j.harm != nil && t.Worked(p.Probe) && !t.isOthersDoing(p) {
		return fmt.Errorf("%s the edit %w", t.with(p), j.harm)
	}
	if err := t.holdsEverywhere(p, j); err != nil {
		return err
	}
	isUnharmed := j.worked() && j.harm == nil
	if !isUnharmed || t.noteNotes(p, j) {
		return nil
	}
	if len(j.differences) == 0 && j.after.Failure() == nil {
		t.same[p.ID()] = true
	} else if j.after.Failure() == nil {
		t.readEffect(p, j)
	}
	return nil
}

// isSilentFailure reports whether a probe has a null for an item on which every other value fails. A helper that is
// handed a null reads nothing from it and goes on, which is the same fault and no form that worked.
func (t *pendingProof) isSilentFailure(p probe) bool {
	return p.Path.Last() == change.Each && states.Get(p.Values, p.Path) == nil && len(t.shown()) > 0 &&
		!slices.ContainsFunc(t.shown(), (*claim).wantsMoreThanARender) && t.In(t.marked, p.Template)(p.From).Err != nil
}

// with names a probe at the start of a sentence.
func (t *pendingProof) with(p probe) string {
	switch {
	case p.set != nil:
		return "with " + p.set.Name + ","
	case p.Path != nil && !t.isReplacement():
		return fmt.Sprintf("with %s for %s, which works today,", p.Form, p.Path)
	}
	return "with " + states.Describe(p.State, t.Defaults) + ","
}

// isOthersDoing reports whether a probe shows harm without the candidate too, and hands it to those that are left.
func (t *pendingProof) isOthersDoing(p probe) bool {
	if len(t.others) == 0 {
		return false
	}
	without, err := t.apply(t.others)
	if err != nil || without.judge(p.Template, p.State).harm == nil {
		return false
	}
	for _, other := range t.others {
		if slices.Contains(other.templates(), p.Template) {
			other.suspicious = append(other.suspicious, p)
		}
	}
	return true
}

// holdsEverywhere checks the candidate's Wants in a state whose values are plausible.
func (t *pendingProof) holdsEverywhere(p probe, j *judgement) error {
	for _, c := range t.candidate.claims {
		isStart := c.shown && c.start.ID() == p.ID()
		if c.template() != p.Template || p.Rank == states.Possible && !isStart {
			continue
		}
		if slices.Contains(j.active, c) && j.problem != nil {
			return fmt.Errorf("%s the edit %w", t.with(p), j.problem)
		}
		isOpen := c.shown && !slices.Contains(j.active, c)
		isDue := isOpen && c.given(p.State) && c.applies(p.State) && c.canMend(p.State)
		if !isDue {
			continue
		}
		if _, err := c.holds(t.run(p.Template), p.State); err != nil && !samplesCollide(j.after, p.State) {
			return t.refuse(checkEverywhere, "%s %s %v", t.with(p), c.subject(p.State), err)
		}
	}
	return nil
}

// samplesCollide reports whether two made-up values have brought the same key into one mapping, where the later wins.
func samplesCollide(out *render.Output, state states.State) bool {
	isOfTwoSamples := func(field manifest.Field) bool {
		lacksIt := func(s states.Setting) bool { return states.Get(s.Value, change.Path{field.Last()}) == nil }
		return states.IsMadeUp(field.Last()) && len(slices.DeleteFunc(slices.Clone(state.Settings), lacksIt)) > 1
	}
	return slices.ContainsFunc(out.Objects(), func(o *manifest.Object) bool {
		return slices.ContainsFunc(o.Twice, isOfTwoSamples)
	})
}

// canMend reports whether a state renders without the claim's fault. Else it fails for some other reason as well.
func (c *claim) canMend(state states.State) bool {
	switch {
	case c.old(state).Failure() == nil:
		return true
	case c.mutes():
		return c.old(state, c.own).Failure() == nil
	}
	return len(c.Given) > 0 && c.old(c.Reset(state, c.paths()...)).Failure() == nil
}

// readEffect notes who gets other manifests, from a state that worked and now differs.
func (t *pendingProof) readEffect(p probe, j *judgement) {
	for _, c := range t.candidate.claims {
		form, isEnded := j.ended[c]
		if !isEnded && !slices.Contains(j.active, c) {
			continue
		}
		t.noteLoss(c, form, p, j)
		t.noteWokenDefault(c, p)
		isEmpty := isEnded && len(c.Given) > 0 && !states.Truthy(states.Get(p.Values, c.Given[0].Path))
		if !c.isForANewKey() && !isEmpty && t.Effect == change.None && t.Worked(p.Probe) {
			t.Effect = change.Values
		}
		i := slices.IndexFunc(j.differences, movesAnAPI)
		// On a managed cluster the manifests change although the user has set nothing for it.
		isOwn := p.set != nil && !t.Refused(p.set) || c.Want.Gone == change.SuffixMatters
		if (isOwn || i >= 0) && (t.Changes == "" || p.set != nil && t.Effect != change.Defaults) {
			t.Effect, t.Changes = change.Defaults, fmt.Sprintf("%s it %s", t.with(p), j.differences[max(i, 0)])
		}
	}
}

// movesAnAPI reports whether an object gets another apiVersion, or is left out where its own has been removed.
func movesAnAPI(d manifest.Difference) bool {
	if d.Now == nil {
		api, _ := kube.APIOf(d.Old.Text("apiVersion"), d.Old.Kind())
		return api.Removed != 0
	}
	return d.Field.Last() == "apiVersion" && d.Before != nil && !d.Twice
}

// allRan checks that each step which the edits add or change has run, for each caller, in a state that was judged.
func (t *pendingProof) allRan(probes []probe) error {
	now := t.solverOf(t.candidate.claims...)
	for _, step := range t.added(t.Edits) {
		ran := slices.ContainsFunc(probes, func(p probe) bool {
			out := t.run(step.Template)
			return p.Template == step.Template && ranIn(now, step, out, p.State) && out(p.State).Failure() == nil
		})
		if !ran && !t.cannotRun(now, step) {
			return t.refuse(checkRan, "no values were found that make %s run", describeStep(step))
		}
	}
	return nil
}

// deletedRan checks the same for the steps that the edits take text from, in the old templates.
func (t *pendingProof) deletedRan(probes []probe) error {
	old := t.solver(t.candidate.claims...)
	for _, step := range t.deleted {
		ran := slices.ContainsFunc(probes, func(p probe) bool {
			return p.Template == step.Template && ranIn(old, step, t.In(t.marked, step.Template), p.State)
		})
		if !ran && !t.cannotRun(old, step) {
			return t.refuse(checkDeleted, "no values were found that make %s run", describeStep(step))
		}
	}
	return nil
}

// ranIn reports whether a step runs in a state. A helper's marks do not tell its callers apart, so the outline does.
func ranIn(solver *states.Solver, step *outline.Step, run states.Run, state states.State) bool {
	if !states.StepRan(run(state), step) {
		return false
	}
	holds, _ := solver.Holds(step.Guards, state)
	return holds || step.File.Name == step.Template
}

// cannotRun reports whether a step is for another version of Kubernetes than the only one that counts.
func (t *pendingProof) cannotRun(solver *states.Solver, step *outline.Step) bool {
	return solver.Pinned && slices.ContainsFunc(step.Guards.All(), solver.OffTarget)
}

func describeStep(step *outline.Step) string {
	line := change.LineAt(step.File.Text, step.Start)
	if step.File.Name == step.Template {
		return fmt.Sprintf("line %d of %s", line, step.File.Name)
	}
	return fmt.Sprintf("line %d of %s, as %s calls it,", line, step.File.Name, step.Template)
}
