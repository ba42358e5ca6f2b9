package prove

import (
	"fmt"
	"slices"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/states"
)

// A family is proposals that differ only in names, by their index: many slots of one template, or many pods of
// one file. They are proved as one, with all their edits made and each state given to all their values at once.
// A family that fails is split, and most have one member from the start.
type family []int

// families groups the proposals, in the order of each family's first.
func (p *Prover) families(proposals []change.Proposal) (all []family) {
	r, alike, inFile := &round{Prover: p}, map[string]family{}, map[string]int{}
	for _, proposal := range proposals {
		inFile[proposal.File]++
	}
	for i, proposal := range proposals {
		if inFile[proposal.File] < states.FewestTwins || len(proposal.Candidates) == 0 {
			all = append(all, family{i})
		} else {
			likeness := r.likeness(proposal)
			alike[likeness] = append(alike[likeness], i)
		}
	}
	for _, f := range alike {
		if len(f) < states.FewestTwins {
			all = append(all, f.split()...)
		} else {
			all = append(all, f)
		}
	}
	return sorted(all)
}

func (f family) split() []family {
	all := make([]family, len(f))
	for i := range f {
		all[i] = f[i : i+1]
	}
	return all
}

func sorted(all []family) []family {
	slices.SortFunc(all, func(a, b family) int { return a[0] - b[0] })
	return all
}

// likeness is the same for two proposals whose edits, claims and surroundings differ only in names.
func (r *round) likeness(proposal change.Proposal) string {
	words := []any{proposal.File, proposal.Suspect, proposal.Reason, proposal.Withheld}
	for _, candidate := range proposal.Candidates {
		claims := r.claimsOf(candidate)
		paths := givenPaths(claims)
		for _, edit := range candidate.Edits {
			old := r.Text(edit.File)[edit.Start:edit.End]
			words = append(words, edit.File, states.Unnamed(old, paths...), states.Unnamed(edit.Text, paths...))
		}
		for _, c := range claims {
			if c.At == change.Edited || c.Want.Like != nil {
				return fmt.Sprint(proposal.File, proposal.Offset) // No one value stands for what these depend on.
			}
			words = append(words, c.likeness(paths))
		}
		words = append(words, candidate.Tied, len(claims))
	}
	return fmt.Sprintln(words...)
}

func givenPaths(claims []*claim) (paths []change.Path) {
	for _, c := range claims {
		for _, setting := range c.Given {
			paths = append(paths, setting.Path)
		}
	}
	return paths
}

func (c *claim) likeness(paths []change.Path) string {
	w, site := c.Want, c.site
	line := site.File.Text[site.File.LineStart(site.Offset):site.File.LineEnd(site.Offset)]
	words := []any{
		c.template(), c.spare, c.Ends, c.Steady, c.OnTarget, len(c.May), len(c.Moves), len(c.Drops),
		w.Path.Parent(), w.Beside, w.Gone, w.Literal, w.As, w.Inside, w.Lacks, slices.IndexFunc(paths, w.Value.Equal),
		states.Unnamed(line, paths...), states.Conditions(site.Guards, paths...),
	}
	for _, setting := range c.Given {
		words = append(words, setting.Form, c.Likeness(setting.Path))
	}
	kinds, _ := site.Object()
	if words = append(words, kinds); w.Beside { // What a pod may take depends on all that it has.
		for other := range site.Parent.Below() {
			if other.Key != "name" && other.Key != "image" {
				words = append(words, other.Key, other.Inline, other.Print.Path(), states.Conditions(other.Guards))
			}
		}
	}
	return fmt.Sprintln(words...)
}

// adopt makes a candidate stand for the same one of another member of its family.
func (c *candidate) adopt(other *candidate) {
	c.Edits = append(slices.Clip(c.Edits), other.Edits...)
	c.deleted = append(c.deleted, other.deleted...)
	for i, claim := range c.claims {
		claim.twins = append(claim.twins, other.claims[i])
		claim.own = append(claim.own, other.claims[i].own...)
	}
}

// widen lets the regions of a claim's twins differ as its own may.
func (c *claim) widen() {
	seen := map[string]bool{}
	for _, twin := range c.twins {
		add := func(to *[]change.Region, how string, regions ...change.Region) {
			for _, region := range regions {
				if region = twin.fromRoot(region); !seen[how+region.Path.String()] {
					seen[how+region.Path.String()], *to = true, append(slices.Clip(*to), region)
				}
			}
		}
		add(&c.May, "may", twin.May...)
		add(&c.Drops, "drops", twin.Drops...)
		if len(twin.Want.Path) > 0 {
			add(&c.May, "may", twin.Want.Region)
		}
		for _, shift := range twin.Moves {
			shift = change.Shift{From: twin.fromRoot(shift.From), To: twin.fromRoot(shift.To)}
			if key := fmt.Sprint(shift); !seen[key] {
				seen[key], c.Moves = true, append(slices.Clip(c.Moves), shift)
			}
		}
	}
}

func (c *claim) fromRoot(region change.Region) change.Region {
	if !region.Beside {
		return region
	}
	return change.Region{Path: c.site.Parent.Path().Child(region.Path...)}
}

// twinsOf returns the given values of a candidate's family that stand for each other.
func twinsOf(c *candidate, into states.Twins) {
	for _, claim := range c.claims {
		for i, setting := range claim.Given {
			paths := []change.Path{setting.Path}
			for _, twin := range claim.twins {
				if path := twin.Given[i].Path; !path.Equal(setting.Path) {
					paths = append(paths, path)
				}
			}
			if len(paths) > 1 {
				into.Add(paths)
			}
		}
	}
}

// mendsTwins checks that the Want holds for each member: a region that several share must have as many arrivals.
func (c *claim) mendsTwins(run states.Run) error {
	if len(c.twins) == 0 {
		return nil
	}
	members, regions := map[string]int{}, []change.Region{}
	for _, twin := range append([]*claim{c}, c.twins...) {
		region := twin.fromRoot(twin.Want.Region)
		if members[region.Path.String()]++; members[region.Path.String()] == 1 {
			regions = append(regions, region)
		}
	}
	for _, region := range regions {
		each := *c
		each.Want.Region = region
		hits, err := each.holds(run, c.start)
		if err != nil {
			return err
		}
		if len(hits) > 0 && len(hits) < members[region.Path.String()] {
			return fmt.Errorf("does not reach each %s", region.Path)
		}
	}
	return nil
}

// verdictOf returns the verdict of a family as it holds for one member's candidates.
func verdictOf(shared Verdict, first, own change.Proposal) Verdict {
	if shared.Proof == nil {
		return shared
	}
	lead, proof := first.Candidates[shared.rank], *shared.Proof
	shared.Candidate, shared.Proof = own.Candidates[shared.rank], &proof
	if own.Offset == first.Offset {
		return shared
	}
	proof.After = "renders without that fault"
	if from, to := firstValue(lead), firstValue(shared.Candidate); from != nil {
		proof.Before = strings.Replace(proof.Before, from.String()+": ", to.String()+": ", 1)
	}
	return shared
}

func firstValue(c change.Candidate) change.Path {
	switch {
	case len(c.Claims) > 0 && len(c.Claims[0].Given) > 0:
		return c.Claims[0].Given[0].Path
	case len(c.Claims) == 0 && len(c.Witnesses) > 0:
		return c.Witnesses[0].Value
	}
	return nil
}
