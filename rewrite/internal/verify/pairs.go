package verify

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// A pair is one object in both versions. One side is nil where it is new or gone.
type pair struct{ old, now *object }

func (p pair) either() *object { return cmp.Or(p.now, p.old) }

// replaced reports whether an upgrade deletes the old object and creates the new one.
func (p pair) replaced() bool {
	return p.old != nil && p.now != nil && p.old.String() != p.now.String()
}

// maxRenamed bounds the search for an object's new name, which takes quadratic time.
const maxRenamed = 200

// pairs matches objects by kind and name. Of the rest, two of one kind are the
// same object renamed if one template renders both, or their names are alike.
func (v *verifier) pairs(old, now []*object) []pair {
	waiting := map[string][]*object{}
	for _, o := range now {
		waiting[o.String()] = append(waiting[o.String()], o)
	}
	all, taken := make([]pair, len(old)), map[*object]bool{}
	var left []*pair
	for i, o := range old {
		if all[i].old = o; len(waiting[o.String()]) > 0 {
			all[i].now, waiting[o.String()] = waiting[o.String()][0], waiting[o.String()][1:]
			taken[all[i].now] = true
		} else if len(left) < maxRenamed {
			left = append(left, &all[i])
		}
	}
	fresh := slices.DeleteFunc(slices.Clone(now), func(o *object) bool { return taken[o] })
	type match struct {
		*pair
		to    *object
		score float64
	}
	var matches []match
	for _, p := range left {
		for _, o := range fresh[:min(len(fresh), maxRenamed)] {
			if score := v.likeness(p.old, o); score >= 0.75 {
				matches = append(matches, match{p, o, score})
			}
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Compare(b.score, a.score) })
	for _, m := range matches {
		if m.now == nil && !taken[m.to] {
			m.now, taken[m.to] = m.to, true
		}
	}
	var added []pair
	for _, o := range fresh {
		if !taken[o] {
			added = append(added, pair{now: o})
		}
	}
	return slices.Concat(all, added)
}

func (v *verifier) likeness(old, now *object) float64 {
	if old.kind != now.kind {
		return 0
	}
	own := func(o *object, chart string) string {
		name := strings.NewReplacer("release-name", "", chart, "").Replace(o.name)
		return strings.Trim(name[:min(len(name), 253)], "-")
	}
	a, b := own(old, v.old.chart.Name), own(now, v.now.chart.Name)
	score := 1 - float64(levenshtein.ComputeDistance(a, b))/float64(max(len(a), len(b), 1))
	if old.template == now.template {
		score += 0.75
	}
	return score
}
