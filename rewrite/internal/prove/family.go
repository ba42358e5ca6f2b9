package prove

import (
	"fmt"
	"slices"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/states"
	"chartmod/rewrite/outline"
)

// A family is proposals that differ only in names, by their index: many slots of one template, or many pods of
// one file. They are proved as one, with all their edits made and each state given to all their values at once.
// A family that fails is split, and most have one member from the start.
type family []int

// families groups the proposals, in the order of each family's first.
func (p *Prover) families(proposals []change.Proposal) (all []family) {
	r := &round{Prover: p}
	alike, inFile := map[string]family{}, map[string]int{}
	for _, proposal := range proposals {
		inFile[proposal.File]++
	}
	for i, proposal := range proposals {
		if inFile[proposal.File] < states.FewestAlike || len(proposal.Candidates) == 0 {
			all = append(all, family{i})
		} else {
			likeness := r.likeness(proposal)
			alike[likeness] = append(alike[likeness], i)
		}
	}
	for _, f := range alike {
		if len(f) < states.FewestAlike {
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
			if !c.isLocal() {
				return fmt.Sprint(proposal.File, proposal.Offset, proposal.Message)
			}
			words = append(words, c.likeness(paths), r.neighbours(candidate.Edits, c))
		}
		words = append(words, candidate.Tied, len(claims))
	}
	return fmt.Sprintln(words...)
}

// isLocal reports whether a claim depends only on its own lines and values. A key that is there twice, or a failure,
// also depends on lines that no likeness compares.
func (c *claim) isLocal() bool {
	isOfOneField := slices.Contains([]change.ProblemKind{"", change.UnknownField, change.WrongType}, c.Want.Gone)
	return isOfOneField && c.At != change.Edited && c.Want.Like == nil
}

// neighbours returns the conditions of the lines just before and after some edits. Only those around a family's first
// member are turned, so all must have the like.
func (r *round) neighbours(edits []change.Edit, c *claim) []string {
	touched, _ := r.stepsOf(edits)
	sites := r.besideEdits(&candidate{touched: touched, leading: edits}, c.template())
	var conditions []string
	for _, site := range append(sites, c.site.After...) {
		for _, g := range site.Guards.Beyond(c.site.Guards) {
			var paths []change.Path
			for _, value := range g.Expr.Values() {
				paths, conditions = append(paths, value.Path), append(conditions, c.Likeness(value.Path))
			}
			conditions = append(conditions, states.Conditions(g, paths...))
		}
	}
	return distinct(conditions)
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
	words = append(words, kinds)
	if w.Beside { // What a pod may take depends on all that it has.
		for other := range site.Parent.Below() {
			namesAnItem := (other.Key == "name" || other.Key == "image") && other.Parent.Kind == outline.Item
			if !namesAnItem {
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
		claim.members = append(claim.members, other.claims[i])
		claim.own = append(claim.own, other.claims[i].own...)
	}
}

// widen lets the regions of the same claim of the other members differ as its own may.
func (c *claim) widen() {
	seen := map[string]bool{}
	for _, member := range c.members {
		add := func(to *[]change.Region, how string, regions ...change.Region) {
			for _, region := range regions {
				region = member.fromRoot(region)
				if key := how + region.Path.String(); !seen[key] {
					seen[key] = true
					*to = append(slices.Clip(*to), region)
				}
			}
		}
		add(&c.May, "may", member.May...)
		add(&c.Drops, "drops", member.Drops...)
		if len(member.Want.Path) > 0 {
			add(&c.May, "may", member.Want.Region)
		}
		for _, shift := range member.Moves {
			shift = change.Shift{From: member.fromRoot(shift.From), To: member.fromRoot(shift.To)}
			if key := fmt.Sprint(shift); !seen[key] {
				seen[key] = true
				c.Moves = append(slices.Clip(c.Moves), shift)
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

// addTwins notes which given values of a family stand for each other.
func addTwins(c *candidate, into states.Twins) {
	for _, claim := range c.claims {
		for i, setting := range claim.Given {
			paths := []change.Path{setting.Path}
			for _, member := range claim.members {
				if path := member.Given[i].Path; !path.Equal(setting.Path) {
					paths = append(paths, path)
				}
			}
			if len(paths) > 1 {
				into.Add(paths)
			}
		}
	}
}

// mendsMembers checks that the Want holds for each member: a region that several share must have as many arrivals.
func (c *claim) mendsMembers(run states.Run) error {
	if len(c.members) == 0 {
		return nil
	}
	sharers, regions := map[string]int{}, []change.Region{}
	for _, member := range append([]*claim{c}, c.members...) {
		region := member.fromRoot(member.Want.Region)
		if sharers[region.Path.String()] == 0 {
			regions = append(regions, region)
		}
		sharers[region.Path.String()]++
	}
	for _, region := range regions {
		each := *c
		each.Want.Region = region
		hits, err := each.holds(run, c.start)
		if err != nil {
			return err
		}
		if len(hits) > 0 && len(hits) < sharers[region.Path.String()] {
			return fmt.Errorf("does not reach each %s", region.Path)
		}
	}
	return nil
}

// verdictOf returns the verdict of a family as it holds for one member. What was seen before and after is said of
// the first alone.
func (f family) verdictOf(member int, shared Verdict, proposals []change.Proposal) Verdict {
	if shared.Proof == nil {
		return shared
	}
	shared.Candidate, shared.Proof = proposals[member].Candidates[shared.rank], new(*shared.Proof)
	if member != f[0] {
		shared.Proof.Before = ""
		shared.Proof.After = fmt.Sprintf("is proved together with %d edits that differ only in names", len(f)-1)
	}
	return shared
}
