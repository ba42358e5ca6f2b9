package manifest

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// A Pair is one object in two renders. One side is nil where it is new or gone.
type Pair struct{ Old, Now *Object }

// Either returns the new object, or else the old one.
func (p Pair) Either() *Object { return cmp.Or(p.Now, p.Old) }

// Replaced reports whether an upgrade deletes the old object and creates the new one.
func (p Pair) Replaced() bool {
	return p.Old != nil && p.Now != nil && p.Old.String() != p.Now.String()
}

// Pairs matches objects by kind and name. Of the rest, two of one kind are the
// same object renamed if one template renders both, or their names are alike.
func Pairs(old, now []*Object) []Pair {
	all := make([]Pair, len(old))
	inStep := func(a, b *Object) bool {
		return a.Document == b.Document || a.Err != nil || b.Err != nil || a.String() == b.String()
	}
	if slices.EqualFunc(old, now, inStep) {
		for i := range old {
			all[i] = Pair{old[i], now[i]}
		}
		return all
	}
	waiting, taken := map[string][]*Object{}, map[*Object]bool{}
	for _, o := range now {
		waiting[o.String()] = append(waiting[o.String()], o)
	}
	var left []*Pair
	for i, o := range old {
		if all[i].Old = o; len(waiting[o.String()]) > 0 {
			all[i].Now, waiting[o.String()] = waiting[o.String()][0], waiting[o.String()][1:]
			taken[all[i].Now] = true
		} else {
			left = append(left, &all[i])
		}
	}
	var added []Pair
	for _, o := range pairRenamed(left, slices.DeleteFunc(slices.Clone(now), func(o *Object) bool { return taken[o] })) {
		added = append(added, Pair{Now: o})
	}
	return slices.Concat(all, added)
}

// pairRenamed completes the pairs that it can, the likeliest first, and returns the objects that are left.
func pairRenamed(left []*Pair, fresh []*Object) []*Object {
	const most, alike = 200, 0.75 // the search takes quadratic time
	type match struct {
		*Pair
		to    *Object
		score float64
	}
	var matches []match
	for _, p := range left[:min(len(left), most)] {
		for _, o := range fresh[:min(len(fresh), most)] {
			score := likeness(p.Old.Text("metadata", "name"), o.Text("metadata", "name"))
			if p.Old.Template == o.Template {
				score += alike
			}
			if score >= alike && (p.Old.Kind() == o.Kind() || p.Old.Err != nil || o.Err != nil) {
				matches = append(matches, match{p, o, score})
			}
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Compare(b.score, a.score) })
	for _, m := range matches {
		if i := slices.Index(fresh, m.to); m.Now == nil && i >= 0 {
			m.Now, fresh = m.to, slices.Delete(fresh, i, i+1)
		}
	}
	return fresh
}

// likeness is 1 for the same name. The words that both start with, as those of the release and the chart, do not count.
func likeness(a, b string) float64 {
	const longest = 253
	if a == b {
		return 1
	}
	first, second := strings.Split(a[:min(len(a), longest)], "-"), strings.Split(b[:min(len(b), longest)], "-")
	for len(first) > 1 && len(second) > 1 && first[0] == second[0] {
		first, second = first[1:], second[1:]
	}
	a, b = strings.Join(first, "-"), strings.Join(second, "-")
	if min(len(a), len(b)) > 0 && first[len(first)-1] == second[len(second)-1] {
		return 0.75 // the chart has another name
	}
	return 1 - float64(levenshtein.ComputeDistance(a, b))/float64(max(len(a), len(b), 1))
}
