package prove

import (
	"slices"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/manifest"
	"chartmod/rewrite/internal/render"
	"chartmod/rewrite/internal/states"
	"chartmod/rewrite/outline"
	"chartmod/rewrite/tmpl"
)

// A replacement is a candidate that wants nothing, such as a user's own rule. No claim says where its text arrives,
// so the proof has to find the states in which that text matters.

func (c *candidate) isReplacement() bool {
	return !slices.ContainsFunc(c.claims, func(claim *claim) bool { return claim.At != change.Edited })
}

// onlyDeletes reports whether a candidate relies on its lines being of no use, whatever the values.
func (c *candidate) onlyDeletes() bool {
	return !slices.ContainsFunc(c.Edits, func(edit change.Edit) bool { return edit.Text != "" })
}

// allowsNothing reports whether a claim only says which clusters count.
func (c *claim) allowsNothing() bool {
	return c.At == change.Edited && len(c.May)+len(c.Moves)+len(c.Drops) == 0
}

// sitesOf returns the sites of a claim. For change.Edited they stand for the start of the first edit, as each
// caller reaches it: that may be a condition or an assignment, which prints nothing.
func (r *round) sitesOf(claim change.Claim, edits []change.Edit) (sites []*outline.Site) {
	if claim.At != change.Edited {
		return []*outline.Site{r.Outline.Sites[claim.At]}
	}
	for _, step := range r.Outline.StepsAt(edits[0].File, tmpl.Span{Start: edits[0].Start, End: edits[0].Start}) {
		sites = append(sites, &outline.Site{
			Kind: outline.Key, File: step.File, Node: &tmpl.Node{In: step.In}, Offset: step.Start, Guards: step.Guards,
			Doc: &outline.Document{Template: step.Template}, Parent: &outline.Site{},
		})
	}
	return sites
}

// maxUses bounds the states in which the later uses of one replacement are made to run.
const maxUses = 6

// aroundUses returns the probes of a difference from states in which the result of its steps is used. What
// `$name := OLD` does shows only where $name is printed, which may be behind a switch.
func (t *pendingProof) aroundUses(d states.Difference, base states.State) (probes []states.Probe) {
	if !t.isReplacement() || len(d.Old.Steps) == 0 {
		return nil
	}
	uses := distinct(t.Outline.Uses(d.Old.Steps))
	covered := []states.State{base}
	if first, ok := d.Old.First(base, d.Keep); ok {
		covered[0] = first
	}
	isCovered := func(g *outline.Guard) bool {
		return slices.ContainsFunc(covered, func(state states.State) bool {
			holds, _ := d.Old.Holds(g, state)
			return holds
		})
	}
	for uses = slices.DeleteFunc(uses, isCovered); len(uses) > 0 && len(covered) <= maxUses; {
		state, kept := covered[0], []*outline.Guard{d.Keep}
		for _, use := range uses { // Uses that do not exclude each other share a state.
			if next, ok := d.Old.First(state, append(slices.Clip(kept), use)...); ok {
				state, kept = next, append(kept, use)
			}
		}
		if len(kept) == 1 {
			break
		}
		state, _ = d.Old.Repair(state, d.Template, d.Old.Run, kept...)
		if len(kept) > 2 && d.Old.Run(state).Failure() != nil { // One use that fails must not hide the others.
			kept = kept[:2]
			state, _ = d.Old.First(covered[0], kept...)
			state, _ = d.Old.Repair(state, d.Template, d.Old.Run, kept...)
		}
		covered, probes = append(covered, state), append(probes, t.Around(d, state)...)
		uses = slices.DeleteFunc(uses, func(g *outline.Guard) bool { return slices.Contains(kept, g) })
	}
	return probes
}

// keepsTheWhole compares the whole chart, for an edit that may change nothing, in the states in which it may show
// outside its own templates: where it changes a value, or a helper that a subchart or a text for tpl calls.
func (t *pendingProof) keepsTheWhole(probes []probe) error {
	allowsSomething := func(c *claim) bool { return !c.allowsNothing() }
	if slices.ContainsFunc(t.candidate.claims, allowsSomething) {
		return nil
	}
	var unseen []states.State
	if slices.ContainsFunc(t.Edits, func(edit change.Edit) bool { return len(t.files[edit.File].Defines) > 0 }) {
		unseen = t.Unseen(t.Loaded, t.outline) // Its files and defaults are the same.
	}
	plain := make([]states.Probe, len(probes))
	for i, p := range probes {
		plain[i] = p.Probe
	}
	all := states.ForTheWhole(plain, unseen)
	for _, state := range all[:min(len(all), states.MaxWhole)] {
		user := states.Over(t.Defaults.Values, state.Values)
		whole := func(source *render.Source) *render.Release {
			return t.Engine.Whole(t.Loaded.With(source.Texts(), nil), user, state.Cluster)
		}
		if _, why := ReleaseDiffers(whole(t.Source), whole(t.plain)); why != "" {
			return t.refuse(checkElsewhere, "with %s, the edit %s", states.Describe(state, t.Defaults), why)
		}
	}
	return nil
}

// ownFirst sorts a replacement's probes so that a report names the plainest values that show a difference.
func (t *pendingProof) ownFirst(probes []probe) []probe {
	if !t.isReplacement() {
		return probes
	}
	weight := func(p probe) int {
		if p.set != nil && p.set == t.Chart.Sets()[0] {
			return -1
		} else if p.set != nil {
			return 2*int(states.Documented) + 1
		}
		return 2 * int(p.Rank)
	}
	slices.SortStableFunc(probes, func(a, b probe) int { return weight(a) - weight(b) })
	return probes
}

// noteNotes lists a change of NOTES.txt that a claim lets through, and reports whether there is one.
func (t *pendingProof) noteNotes(p probe, j *judgement) bool {
	if !t.isReplacement() || !outline.IsNotes(j.template) {
		return false
	}
	before, after := strings.Join(strings.Fields(j.before.Text), " "), strings.Join(strings.Fields(j.after.Text), " ")
	if before == after {
		return false
	}
	if !slices.ContainsFunc(t.Differences, func(d change.Difference) bool { return d.Object == j.template }) {
		d := change.Difference{With: states.Describe(p.State, t.Defaults), Object: j.template}
		if start, _ := manifest.Margins(before, after); p.set == nil || p.set.Origin != states.FromUser {
			d.Before, d.After = manifest.Excerpt(before, start), manifest.Excerpt(after, start)
		}
		t.Differences = append(t.Differences, d)
	}
	return true
}

// attribute gives each replacement that was proved beside others the differences that are its own.
func (r *round) attribute(accepted []*candidate) {
	alone := map[*candidate]*Proof{}
	for _, c := range accepted {
		if c.verdict.Accepted && c.isReplacement() && len(c.verdict.Proof.Differences) > 0 && len(c.near(accepted)) > 0 {
			alone[c], _ = r.proveBeside(c, nil) // One that holds only beside the others keeps that proof.
		}
	}
	differs := func(c *candidate) bool { return alone[c] != nil && len(alone[c].Differences) > 0 }
	for c, proof := range alone {
		if proof != nil && (differs(c) || slices.ContainsFunc(c.near(accepted), differs)) {
			c.verdict.Proof = proof
		}
	}
}

// overlaps reports whether two candidates replace some of the same bytes.
func (c *candidate) overlaps(other *candidate) bool {
	return slices.ContainsFunc(c.Edits, func(a change.Edit) bool {
		return slices.ContainsFunc(other.Edits, func(b change.Edit) bool {
			return a != b && a.File == b.File && a.Start < b.End && b.Start < a.End
		})
	})
}
