package prove

import (
	"slices"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/states"
	"chartmod/rewrite/kube"
	"chartmod/rewrite/outline"
)

// claimsOf returns a candidate's claims, and those that its witnesses stand for.
func (r *round) claimsOf(c change.Candidate) []*claim {
	var claims []*claim
	add := func(spare bool, all ...change.Claim) {
		for _, one := range all {
			for _, site := range r.sitesOf(one, c.Edits) {
				claims = append(claims, &claim{Claim: one, round: r, site: site, spare: spare})
			}
		}
	}
	add(false, c.Claims...)
	for _, w := range c.Witnesses {
		if w.Field == "" {
			add(false, r.printClaim(w))
		} else {
			add(false, r.podClaim(w, w.Value, w.Form))
			add(true, r.sparePodClaims(w)...)
		}
	}
	var own []string
	for _, claim := range claims {
		if claim.mutes() {
			own = append(own, states.Mark(claim.site))
		}
	}
	for _, claim := range claims {
		claim.own = distinct(slices.Clone(own))
	}
	return claims
}

// printClaim says that what an action prints moves to its place, where the old template garbled it.
func (r *round) printClaim(w change.Witness) change.Claim {
	region := change.Region{Path: w.Lands}
	claim := change.Claim{
		At: w.Site, Want: change.Want{Region: region, As: w.As, Inside: w.Inside},
		Moves: []change.Shift{{To: region}}, Ends: []change.Form{change.Garbled},
	}
	if w.Value != nil {
		claim.Given = []change.Setting{{Path: w.Value, Form: w.Form}}
	}
	if w.As == change.Printed {
		claim.Ends = append(claim.Ends, change.HandIndented)
	} else {
		claim.Want.Value = w.Value
	}
	if w.Replaces || r.Outline.Sites[w.Site].Block != nil {
		claim.Drops = []change.Region{region}
	}
	return claim
}

// podClaim says that a value arrives in a field of the pod that has the witness's site.
func (r *round) podClaim(w change.Witness, path change.Path, form change.Form) change.Claim {
	region := change.Region{Path: change.Path{w.Field}, Beside: true}
	claim := change.Claim{
		At: w.Site, Given: []change.Setting{{Path: path, Form: form}}, Want: change.Want{Region: region, Value: path},
		Moves: []change.Shift{{To: region}}, Ends: []change.Form{change.Garbled},
	}
	if r.Outline.NamesOnly(w.Value) {
		claim.Want.As = change.Named
	}
	if w.Replaces {
		claim.Drops = []change.Region{region}
	}
	return claim
}

// sparePodClaims returns what goes with a pod's value: its fallback, the value that the field no longer depends on,
// and the same as a string where other pods take that.
func (r *round) sparePodClaims(w change.Witness) (claims []change.Claim) {
	takesText := func(site *outline.Site) bool {
		p := site.Print
		return p.Uses("typeIs", "kindIs") || !p.Dumps() && p.Indent != nil
	}
	for _, path := range []change.Path{w.Value, w.Fallback} {
		var forms []change.Form
		if path != nil && !path.Equal(w.Value) {
			forms = append(forms, w.Form)
		}
		isCollection := kube.PodSpec().Field(w.Field).Shape().Collection()
		mayBeText := r.Outline.MayBeText(path) || slices.ContainsFunc(r.Outline.PrintsOf(path), takesText)
		if isCollection && w.Form == change.FieldValue && mayBeText {
			forms = append(forms, change.MapText)
		}
		for _, form := range forms {
			claim := r.podClaim(w, path, form)
			if !path.Equal(w.Value) {
				claim.Given = append(claim.Given, change.Setting{Path: w.Value, Form: change.Empty})
			}
			claims = append(claims, claim)
		}
	}
	if w.Stray != nil {
		claims = append(claims, change.Claim{
			At: w.Site, Given: []change.Setting{{Path: w.Stray, Form: change.Set}},
			Drops: []change.Region{{Path: change.Path{w.Field}, Beside: true}},
		})
	}
	return claims
}
