package pods

import (
	"slices"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/states"
	"chartmod/rewrite/outline"
)

// maxGates is how many conditions are turned around for one field.
const maxGates = 4

// findGate looks for a condition that has nothing to do with a field, and that loses its value where
// it is turned around: one around the key, or one that leaves the pod's spec before it.
func (s *Survey) findGate(pod *Pod, name string) {
	field := pod.Fields[name]
	if pod.Spec == nil || len(field.Takes) == 0 || field.Gated {
		return
	}
	path := field.Takes[0]
	turns := s.turns(pod, name, path)
	isSet := &outline.Guard{Expr: &outline.Expr{Op: outline.Value, Path: path}, Want: true}
	for _, turn := range turns[:min(len(turns), maxGates)] {
		_, out, ok := s.Find(s.withSamples(s.Defaults, name, field.Takes[:1]), s.search(pod, isSet, turn.way))
		if ok && len(pod.arrivals(out, name, field.Takes)) == 0 {
			field.Gate = turn.guard
			pod.Fields[name] = field
			return
		}
	}
}

// A turn is a condition, and the way in which it may lose a value.
type turn struct{ guard, way *outline.Guard }

func (s *Survey) turns(pod *Pod, field string, path change.Path) []turn {
	stem := strings.ToLower(strings.TrimSuffix(field, "s"))
	isForeign := func(g *outline.Guard) bool {
		return slices.ContainsFunc(g.Expr.Values(), func(e *outline.Expr) bool {
			return !path.Within(e.Path) && !e.Path.Within(path) && !strings.Contains(strings.ToLower(e.Path.String()), stem)
		})
	}
	var turns []turn
	isElsewhere := func(site *outline.Site) bool { return site.Parent.Key != field || site.Parent.Parent != pod.Spec }
	prints := slices.DeleteFunc(slices.Clone(s.Outline.PrintsOf(path)), isElsewhere)
	for _, site := range prints {
		for _, g := range site.Guards.Beyond(pod.Site.Guards) {
			// Where each word of an `eq` has a block of its own, a word that the chart does not offer shows no fault.
			if isForeign(g) && (len(prints) == 1 || !g.Expr.Is("eq")) {
				turns = append(turns, turn{g, states.Not(g)})
			}
		}
		for _, tip := range site.Parent.After {
			if own := tip.Guards.Beyond(pod.Site.Guards); len(own) > 0 && !tip.Under(pod.Spec) && tip.ID > pod.Site.ID {
				turns = append(turns, turn{own[0], tip.Guards})
			}
		}
	}
	return turns
}
