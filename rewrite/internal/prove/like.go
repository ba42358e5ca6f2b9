package prove

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/manifest"
	"chartmod/rewrite/internal/render"
	"chartmod/rewrite/internal/states"
	"chartmod/rewrite/outline"
)

// A claim with Want.Like is about two states: one that sets the value, and one that sets the misread key to the same.
// The edited templates must render both alike, and the second as the old ones did.

// isUnset reports whether a setting asks that its value is not set.
func isUnset(setting change.Setting) bool {
	return setting.Form == change.Empty || setting.Form == change.Absent
}

// holds returns where a run has what the claim wants, or why it does not.
func (c *claim) holds(run states.Run, state states.State) ([]manifest.Hit, error) {
	if c.Want.Like != nil {
		return nil, c.heeds(run, state)
	}
	return c.arrives(run(state), state)
}

// meant returns a state in which the key that is misread has the wanted value too.
func (c *claim) meant(state states.State) states.State {
	return c.With(state, c.Want.Like, states.Get(state.Values, c.Want.Value))
}

// heeds returns nil where a run renders a state as it does with the value under the misread key too.
func (c *claim) heeds(run states.Run, state states.State) error {
	out, meant := run(state), run(c.meant(state))
	failure := out.Failure()
	failsAnyway := failure != nil && meant.Failure() != nil && state.ID() != c.start.ID()
	switch {
	case failsAnyway:
		return nil
	case failure != nil:
		return fmt.Errorf("does not render: %w", failure)
	case meant.Failure() != nil, len(c.missed(out, meant, state)) > 0,
		outline.IsNotes(c.template()) && out.Text != meant.Text, !slices.Equal(out.Bypassed, meant.Bypassed):
		return fmt.Errorf("does not have the effect of %s", c.Want.Like)
	}
	return nil
}

// missed returns what the misread key changes. A section that is dumped or hashed whole shows any key,
// which does not count.
func (c *claim) missed(out, meant *render.Output, state states.State) []manifest.Difference {
	like, isDumped := c.Want.Like, false
	for section := like.Parent(); len(section) > 0; section = section.Parent() {
		isDumped = isDumped || c.Outline.Used(section, outline.Dumped, outline.Passed, outline.Ranged, outline.Paired)
	}
	return slices.DeleteFunc(manifest.Diff(out.Objects(), meant.Objects()), func(d manifest.Difference) bool {
		if len(c.Want.Path) > 0 {
			return d.Now == nil || !leadsTo(c.places(c.Want.Region, state), d.Now, d.Field)
		}
		isTheKey := d.Before == nil && d.Field.Last() == like.Last() && like.Last() != c.Want.Value.Last() &&
			reflect.DeepEqual(d.After, states.Get(state.Values, c.Want.Value))
		return isDumped && (isTheKey || d.Hash())
	})
}

// stageLike finds a state in which the value is ignored, and would not be under the key that is misread.
func (c *claim) stageLike() error {
	const most = 4
	guards := []*outline.Guard{c.site.Guards}
	for _, read := range c.Outline.ReadsOf(c.Want.Like) {
		if read.Doc.Template == c.template() && len(guards) < most && !slices.Contains(guards, read.Guards) {
			guards = append(guards, read.Guards)
		}
	}
	var plain states.State
	for _, guard := range guards {
		if plain, _ = c.solver().First(c.Defaults, guard); c.stageFrom(plain) {
			return nil
		}
	}
	unreached := c.reach(c.site.Guards)
	if unreached == nil && c.stageFrom(c.start) {
		return nil
	}
	for _, set := range c.Sets() {
		if c.stageFrom(c.ownState(set, c.template())) {
			return nil
		}
	}
	if unreached != nil {
		return unreached
	}
	c.start = plain
	return errSound
}

// stageFrom tries a state without the misread key, with a few samples of the value.
func (c *claim) stageFrom(base states.State) bool {
	value, like := c.Want.Value, c.Want.Like
	samples := []any{c.Usual(value, base).Value, c.Fill(like, base), states.Get(base.Values, like)}
	if len(c.Outline.ReadsOf(value)) == 0 && len(c.Shown(value)) == 0 {
		slices.Reverse(samples[:2]) // Only the reads of the other key tell its type.
	}
	if own := states.Get(base.Values, value); states.Truthy(own) {
		samples = slices.Insert(samples, 0, own)
	}
	base = c.Reset(base, like)
	for _, setting := range c.Given {
		if isUnset(setting) && !states.Is(states.Get(base.Values, setting.Path), setting.Form) {
			base = c.With(base, setting.Path, nil)
		}
	}
	return slices.ContainsFunc(samples, func(sample any) bool {
		state := c.With(base, value, sample)
		if sample == nil || c.old(c.meant(state)).Failure() != nil || !c.applies(state) {
			return false
		}
		c.start, c.more = state, []states.State{c.meant(state)}
		return true
	})
}

// asMeant returns the judgement that stands for this one, where a value now has the effect of a misread key.
// A form that fails under both keys never worked, unless the chart itself offers it.
func (j *judgement) asMeant() (*judgement, bool) {
	for _, c := range j.active {
		fails := j.after.Worse(j.before)
		if c.Want.Like == nil || fails && j.state.Rank < states.Possible || !fails && len(c.Want.Path) > 0 {
			continue
		}
		return j.judge(j.template, c.meant(j.state)), true
	}
	return nil, false
}

// widensUnasked refuses a default that would allow more once it is heeded, as nobody has asked for that.
func (j *judgement) widensUnasked() error {
	isAsked := func(c *claim) bool {
		value, usual := states.Get(j.state.Values, c.Want.Value), states.Get(j.Defaults.Values, c.Want.Value)
		return c.Want.Like != nil && !reflect.DeepEqual(value, usual)
	}
	if slices.ContainsFunc(j.active, isAsked) {
		return nil
	}
	return j.widensAccess()
}

// garbles refuses a value that was ignored, and would now spoil a field that was sound.
func (j *judgement) garbles() error {
	for _, problem := range manifest.NewProblems(j.before.Objects(), j.after.Objects()) {
		if text, _ := problem.Value.(string); problem.Kind == change.GoFormat && strings.Contains(text, "%!") {
			return j.refuse(checkProblems, "lands, but %s", problem)
		}
	}
	return nil
}

// describeLike notes what the claim's value did before, and what it does now.
func (t *pendingProof) describeLike(c *claim) {
	if t.Before != "" {
		return
	}
	before, after := c.old(c.start), t.run(c.template())(c.start)
	fault := errors.New("is ignored in " + c.template())
	if err := before.Failure(); err != nil {
		fault = fmt.Errorf("does not render: %w", err)
	}
	t.Before, t.After = c.subject(c.start)+" "+fault.Error(), "has the effect of "+c.Want.Like.String()
	if differences := manifest.Diff(before.Objects(), after.Objects()); before.Err == nil && len(differences) > 0 {
		t.After = "changes " + differences[0].Where()
	}
}
