package prove

import (
	"cmp"
	"slices"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/manifest"
	"chartmod/rewrite/internal/render"
	"chartmod/rewrite/internal/states"
	"chartmod/rewrite/outline"
)

// A judgement is the second rule, for one template in one state, with all the claims of a version.
type judgement struct {
	*version
	template      string
	state         states.State
	before, after *render.Output

	active      []*claim               // those that apply, and whose Want holds now
	ended       map[*claim]change.Form // those that excuse a difference, as the state has a form that they end
	differences []manifest.Difference
	rehashed    bool  // a checksum in another template has changed
	harm        error // in words that follow "the edit"
	problem     error // a new one, which counts only where the values are plausible
}

func (v *version) judge(template string, state states.State) *judgement {
	key := [2]string{template, state.ID()}
	if j, known := v.judgements[key]; known {
		return j
	}
	j := &judgement{version: v, template: template, state: state}
	j.before, j.after = v.In(v.marked, template)(state), v.run(template)(state)
	v.judgements[key] = j
	if j.before.Same(j.after) || j.before.Err != nil && j.after.Err != nil {
		return j
	}
	for _, c := range v.claims[template] {
		if c.allowsNothing() || !c.concerns(state) {
			continue
		}
		if _, err := c.holds(v.run(template), state); err == nil {
			j.active = append(j.active, c)
		}
	}
	if j.before.Err == nil && j.after.Err == nil {
		j.differences = manifest.Diff(j.before.Objects(), j.after.Objects())
	}
	if j.harm = j.findHarm(); j.harm != nil && j.excuse() {
		j.harm = nil
	}
	return j
}

// concerns reports whether a claim may license a difference in a state. One for a new key does even where its Want
// held before, as a value for that key can only have been there by chance.
func (c *claim) concerns(state states.State) bool {
	return c.applies(state) || c.isForANewKey() && c.given(state) && c.runs(state)
}

// worked reports whether Helm renders the state with the old template.
func (j *judgement) worked() bool { return j.before.Failure() == nil }

func (j *judgement) findHarm() error {
	if meant, ok := j.asMeant(); ok {
		return cmp.Or(meant.harm, j.widensUnasked(), j.garbles())
	}
	before, after := j.before, j.after
	switch by, how := runsOtherwise(before, after); {
	case before.Err != nil:
		return j.compareClaimed()
	case by == checkRenders, by != "" && by != j.off: // What does not render cannot be compared any further.
		return j.refuse(by, "%s", how)
	case outline.IsNotes(j.template):
		return j.compareNotes()
	case len(j.active) > 0:
		return cmp.Or(j.compareClaimed(), j.widensAccess(), j.misplaces(), j.strandsAMount(), j.compareIncluders())
	case after.Broken() < before.Broken():
		return nil // Nobody could install the chart in this state.
	}
	for _, d := range j.differences {
		switch {
		case j.undoublesInPart(d):
		case !d.Hash():
			return j.refuse(checkSame, "%s", d)
		case !j.mayRehash():
			return j.refuse(checkChecksums, "%s", d)
		}
	}
	return j.compareIncluders()
}

// undoublesInPart reports whether a key is no longer there twice, as a claim wants. That claim does not hold all the
// same, where a user's entries double another key of the mapping.
func (j *judgement) undoublesInPart(d manifest.Difference) bool {
	return d.Twice && !d.Now.HasTwice(d.Field) && slices.ContainsFunc(j.claims[j.template], func(c *claim) bool {
		return c.Want.Gone == change.DuplicateKey && c.applies(j.state) &&
			leadsTo(c.places(c.Want.Region, j.state), d.Old, d.Field.Parent())
	})
}

func (j *judgement) compareNotes() error {
	if slices.Equal(strings.Fields(j.before.Text), strings.Fields(j.after.Text)) || j.mayRehash() {
		return nil
	}
	return j.refuse(checkNotes, "changes what %s says", j.template)
}

// mayRehash reports whether some claim applies in the state, in any template, so that a hash of its text may follow.
func (j *judgement) mayRehash() bool {
	for _, claims := range j.claims {
		for _, c := range claims {
			if !c.Steady && c.applies(j.state) && !c.old(j.state).Same(j.run(c.template())(j.state)) {
				return true
			}
		}
	}
	return false
}

// compareIncluders compares the templates that take a checksum of this one, with each checksum switched on.
func (j *judgement) compareIncluders() error {
	if !j.worked() || j.before.Text == j.after.Text {
		return nil
	}
	mayFollow := len(j.differences) > 0 && j.mayRehash()
	if mayFollow && j.changesObjects() {
		return nil
	}
	for _, other := range j.Source.Includers(j.template) {
		for _, state := range j.Hashing(other, j.state) {
			// The includer's own edits are left out, as they have their own proof.
			state, old := j.Repair(state, other, j.In(j.marked, other))
			if why := Differs(old, j.In(j.sourceWith(other), other)(state)); why != "" && mayFollow {
				j.rehashed = true
			} else if why != "" {
				return j.refuse(checkChecksums, "%s", why)
			}
		}
	}
	return nil
}

// changesObjects reports whether the cluster gets other objects. A key that was there twice does not reach it.
func (j *judgement) changesObjects() bool {
	return j.rehashed || slices.ContainsFunc(j.differences, func(d manifest.Difference) bool { return !d.Twice })
}

// compareClaimed checks that the active claims allow all that differs. Where a claim moves a value from wherever
// the old template put it, the render without that value will do as a reference too.
func (j *judgement) compareClaimed() error {
	isComparable := len(j.active) > 0 && j.after.Err == nil
	if !isComparable {
		return nil
	}
	licence := j.licence()
	var first error
	for _, reference := range j.references() {
		out := reference()
		if out.Err != nil || out.Broken() > j.after.Broken() {
			continue
		}
		err := licence.refuses(out)
		if first = cmp.Or(first, err); err == nil {
			j.noteProblem(out)
			return nil
		}
	}
	// Where a template stopped with an error, what it prints after that place is not the edit's doing.
	if first == nil && (j.before.Err == nil || slices.ContainsFunc(j.active, (*claim).wantsMoreThanARender)) {
		j.noteProblem(j.nearestRender())
	}
	return first
}

// nearestRender stands in for an old render that failed: the one without the claims' values, or else the defaults'.
func (j *judgement) nearestRender() *render.Output {
	old, state := j.In(j.marked, j.template), j.state
	for _, c := range j.active {
		state = j.Reset(state, c.paths()...)
	}
	if out := old(state); out.Failure() == nil && len(out.Objects()) > 0 {
		return out
	}
	return old(j.Defaults)
}

// references returns the renders that the new one may be compared with. Each is made only when it is needed.
func (j *judgement) references() []func() *render.Output {
	var muted []string
	var paths []change.Path
	for _, c := range j.active {
		if c.movesItsValue() {
			muted, paths = append(muted, c.own...), append(paths, c.paths()...)
		}
	}
	without := j.In(j.marked, j.template, distinct(muted)...)
	return []func() *render.Output{
		func() *render.Output { return j.before },
		func() *render.Output { return without(j.state) },
		func() *render.Output { return without(j.Reset(j.state, paths...)) },
	}
}

func (j *judgement) noteProblem(reference *render.Output) {
	for _, problem := range manifest.NewProblems(reference.Objects(), j.after.Objects()) {
		isOld := slices.ContainsFunc(j.before.Objects(), func(o *manifest.Object) bool { return o.Has(problem) })
		// A user's entry may override one of the template's, and the licence has refused any other key that is doubled.
		isDoubled := problem.Kind == change.DuplicateKey && (j.worked() || slices.ContainsFunc(j.active, (*claim).mutes))
		// No type of the old API has told what a value is for, so a made-up word may have stood for a number.
		isOld = isOld || problem.Value == render.Placeholder && slices.ContainsFunc(j.differences, movesAnAPI)
		counts := problem.Kind != change.GoFormat && problem.Kind != change.Fails
		if counts && !isOld && !isDoubled && !j.isOfASample(problem) {
			j.problem = cmp.Or(j.problem, j.refuse(checkProblems, "lands, but %s", problem))
		}
	}
}

// isOfASample reports whether a problem comes from a made-up value that was not made to fit its field. Only two
// samples are made to fit: the one that shows a claim, and the one that tests the width of an action's indent.
func (j *judgement) isOfASample(problem manifest.Problem) bool {
	fits := func(c *claim) bool {
		isForAWidth := c.site.Kind == outline.Action && len(c.Drops) == 0
		return c.start.ID() == j.state.ID() && (c.Want.Gone == "" || isForAWidth)
	}
	isMadeUp := states.IsMadeUp([]any{problem.Field.String(), problem.Value}) ||
		j.state.HasMadeUp(problem.Field.Last())
	return isMadeUp && !slices.ContainsFunc(j.active, fits)
}

// excuse notes the claims that end the form which the state has, and reports whether the harm is all theirs:
// their regions hold it, or it is gone once their values have their defaults.
func (j *judgement) excuse() bool {
	if j.state.Rank == states.Own && j.after.Worse(j.before) {
		return false
	}
	j.ended = map[*claim]change.Form{}
	without := j.state
	for _, c := range j.claims[j.template] {
		for _, form := range c.Ends {
			if !slices.Contains(j.active, c) && c.runs(j.state) && c.ends(form, j) && c.explains(j) {
				j.ended[c], without = form, j.Reset(without, c.paths()...)
			}
		}
	}
	if without.Key != j.state.Key {
		return j.judge(j.template, without).harm == nil
	}
	widened := *j
	for c := range j.ended {
		dropping := *c
		dropping.Drops = append(slices.Clip(c.Drops), c.Want.Region)
		widened.active = append(slices.Clip(widened.active), &dropping)
	}
	return len(j.ended) > 0 && widened.findHarm() == nil
}

// explains reports whether the claim's value can be why a state differs. A default can only if it does by itself.
func (c *claim) explains(j *judgement) bool {
	if j.Reset(j.state, c.paths()...).Key != j.state.Key || len(c.Given) == 0 {
		return true
	}
	return c.start.Values != nil && Differs(c.old(c.quiet()), j.run(j.template)(c.quiet())) != ""
}

// ends reports whether a state has the claim's first value in a form that no edit can keep.
func (c *claim) ends(form change.Form, j *judgement) bool {
	var value any
	if len(c.Given) > 0 {
		value = states.Get(j.state.Values, c.Given[0].Path)
	}
	switch {
	case form == change.HandIndented && c.Want.As == change.Printed:
		return states.Is(value, form) && !c.site.Print.Dumps() && c.site.Print.First(c.site.Shift) != c.site.Column
	case form != change.Garbled:
		return len(c.Given) > 0 && states.Is(value, form)
	case c.Want.Gone != "":
		// It had the same fault in a form that the edit does not mend, or a shape that was of no use.
		return c.problem(j.before, j.state) != nil || c.strays(value, j.before)
	case c.Want.As == change.Printed:
		return c.misprinted(value, j)
	case len(c.Given) == 0:
		return false
	}
	// Only the class of value that the claim is about can have been garbled, and only where it did not arrive.
	arrived := func(meanings ...any) bool {
		return len(c.landed(j.before, c.places(c.Want.Region, j.state), meanings)) > 0
	}
	isText := change.TypeOf(value) == change.String
	isOfItsClass := change.TypeOf(value).Collection()
	switch c.Given[0].Form {
	case change.Lines, change.MapText, change.ListText:
		isOfItsClass = isText
	case change.FieldValue:
		isMisshapen := value != nil && change.TypeOf(value) != c.target().Shape()
		return isMisshapen && (!states.Is(value, change.MapText) || !arrived(meaning(value, change.MapText)))
	}
	return isOfItsClass && (!states.Truthy(value) || !arrived(value, meaning(value, change.MapText)))
}

// strays reports whether a map or its text, where the chart shows none, has landed in fields that do not exist.
func (c *claim) strays(value any, out *render.Output) bool {
	entries, _ := value.(map[string]any)
	text, _ := value.(string)
	isStray := func(p manifest.Problem) bool {
		isInText := strings.HasPrefix(text, p.Field.Last()+": ")
		return p.Kind == change.UnknownField && (entries[p.Field.Last()] != nil || isInText)
	}
	return (entries != nil || text != "") && !slices.Contains(c.Shown(c.Given[0].Path), change.Object) &&
		slices.ContainsFunc(manifest.NewProblems(nil, out.Objects()), isStray)
}

// misprinted reports whether what an action printed was of no use, although it rendered.
func (c *claim) misprinted(value any, j *judgement) bool {
	site, isShownAsCollection := c.site, false
	if len(c.Given) > 0 {
		isShownAsCollection = slices.ContainsFunc(c.Shown(c.Given[0].Path), change.Type.Collection)
	}
	// A key that has slipped in among labels takes a string, but nobody gives one for what the chart shows as a map.
	hasSlipped := !c.Want.Path.Equal(site.Path()) && isShownAsCollection
	if change.TypeOf(value) == change.String && site.Block == nil && !hasSlipped && site.Type().Shape() == change.String {
		if len(c.landed(j.before, c.places(change.Region{Path: site.Path()}, j.state), []any{value})) > 0 {
			return false // A string has arrived where one belongs.
		}
	}
	wantsEntries := site.Print.Position != outline.AfterKey || c.Want.Inside != nil && isShownAsCollection ||
		states.Truthy(value) && c.target().Shape().Collection()
	if isScalar := len(c.printed(j.state)) > 0 && len(c.wanted(j.state)) == 0; isScalar && wantsEntries {
		return true // It was folded into the line before, or refused by Kubernetes.
	}
	if j.after.Worse(j.before) && len(c.Given) > 0 {
		// Only a value of the wrong shape may stop rendering, or an empty one that was folded into the line before.
		isUsual := states.Truthy(value) && change.TypeOf(value) == change.TypeOf(states.Get(c.start.Values, c.Given[0].Path))
		return !isUsual && c.misprints(j.state)
	}
	return !j.after.Worse(j.before) && c.misprints(j.state)
}

// runsOtherwise says how a render differs from an older one in what is no manifest, and which check that fails.
func runsOtherwise(before, after *render.Output) (by check, how string) {
	switch {
	case after.Worse(before):
		return checkRenders, "no longer renders: " + after.Failure().Error()
	case !slices.Equal(before.Bypassed, after.Bypassed):
		return checkRefusals, "is refused by the chart's own checks in another way"
	case !slices.Equal(before.Lookups, after.Lookups):
		return checkLookups, "changes the calls of lookup"
	}
	return "", ""
}

// Differs says how an output that rendered has changed, in words that follow "the chart", or returns "".
func Differs(before, after *render.Output) string {
	if before.Err != nil || before.Same(after) || after.Err == nil && after.Broken() < before.Broken() {
		return ""
	}
	if by, how := runsOtherwise(before, after); by != "" {
		return how
	}
	for _, d := range manifest.Diff(before.Objects(), after.Objects()) {
		if !d.Twice || d.Now.HasTwice(d.Field) {
			return d.String()
		}
	}
	return ""
}
