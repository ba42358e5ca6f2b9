package prove

import (
	"slices"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/manifest"
	"chartmod/rewrite/internal/states"
)

// subject names what a claim is about, in a state.
func (c *claim) subject(state states.State) string {
	switch {
	case len(c.paths()) > 0:
		return c.paths()[0].String() + ": " + states.Brief(states.Get(state.Values, c.paths()[0]))
	case c.Want.As == change.Printed:
		return "what it prints"
	}
	return "the template, with " + states.Describe(state, c.Defaults) + ","
}

// describe notes what a claim's state gave before and gives now, for the report and for tests.
func (t *pendingProof) describe(c *claim, hits []manifest.Hit) {
	before := c.old(c.start)
	if c.Want.Like != nil {
		t.describeLike(c)
		return
	}
	if len(hits) == 0 {
		if t.Before == "" {
			t.Before, t.After = c.subject(c.start)+" "+c.fault(nil), "renders without that fault"
		}
		return
	}
	hit := hits[0]
	steps := make([]change.Step, len(hit.Field))
	for i, step := range hit.Field {
		steps[i] = step.Step
	}
	t.Evidence = append(t.Evidence, change.Evidence{
		Template: c.template(), Needs: t.Source.Includes(c.template())[1:],
		Values:      states.Over(t.Defaults.Values, c.start.Values),
		APIVersions: c.start.APIVersions, KubeVersion: c.start.KubeVersion, Upgrade: c.start.Upgrade,
		Document: hit.Index, Kind: hit.Kind(), Path: steps, Want: hit.Value,
		Bypassed: len(before.Bypassed)+len(t.run(c.template())(c.start).Bypassed)+len(t.Outline.Missing) > 0 ||
			c.start.Namespace != "",
	})
	old := find(before, []place{{hit.Index, hit.Field}})
	switch first := t.shown()[0]; {
	case t.Before == "" && c.Want.Literal != nil && len(c.Given) == 0 && len(old) > 0:
		field := hit.Kind() + " " + hit.Field.String() + " is "
		t.Before = "with " + states.Describe(c.start, c.Defaults) + ", " + field + manifest.Spell(old[0].Value)
		t.After = field + manifest.Spell(hit.Value)
	case t.Before == "":
		t.Before, t.After = c.subject(c.start)+" "+c.fault(&hit), "lands at "+hit.Kind()+" "+hit.Field.String()
	case c.Want.Beside && c.site == first.site:
		t.After += ", " + c.Want.Path.String()
	}
}

// fault says what is wrong with the old render of the claim's start.
func (c *claim) fault(hit *manifest.Hit) string {
	before := c.old(c.start)
	if err := before.Failure(); err != nil {
		return "does not render: " + err.Error()
	}
	if problem := c.problem(before, c.start); problem != nil && problem.Kind == change.Swallowed {
		return "renders as if it were not set"
	} else if problem != nil {
		return "has a fault: " + problem.String()
	}
	if hit != nil && c.mutes() && (c.Want.As != change.Printed || c.site.Block != nil) {
		if old := find(before, []place{{hit.Index, hit.Field}}); len(old) > 0 {
			return "arrives as " + states.Brief(old[0].Value)
		}
	}
	if _, err := c.arrives(before, c.start); err != nil {
		return err.Error()
	}
	return "does not reach " + c.Want.Path.String()
}

// maxDifferences is how many of the differences that a claim lets through are listed.
const maxDifferences = 12

// noteLoss names a workaround that ends, and lists what differs under a claim that wants nothing in particular.
func (t *pendingProof) noteLoss(c *claim, ended change.Form, p probe, j *judgement) {
	if ended == "" && slices.Contains(c.Ends, change.HandIndented) && c.ends(change.HandIndented, j) {
		ended = change.HandIndented
	}
	if ended != "" && ended != change.Garbled && !slices.Contains(t.ended, ended) {
		t.ended = append(t.ended, ended)
		t.After += "; " + string(ended) + " renders otherwise now"
	}
	if c.wantsSomething() || c.spare {
		return
	}
	for _, d := range j.differences {
		shown := d.Shown(nil)
		isListed := func(other change.Difference) bool { return other.Field == shown.Field && other.Object == shown.Object }
		if len(t.Differences) < maxDifferences && !slices.ContainsFunc(t.Differences, isListed) {
			if shown.With = states.Describe(p.State, t.Defaults); p.set != nil && p.set.Origin == states.FromUser {
				shown.Before, shown.After = "", "" // A user's values may be secret.
			}
			t.Differences = append(t.Differences, shown)
		}
	}
}
