package prove

import (
	"slices"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/reach"
	"chartmod/rewrite/outline"
)

// maxGates is how many conditions are turned around for one field.
const maxGates = 4

// findGate looks for a condition that has nothing to do with a field, and that loses its value where
// it is turned around: one around the key, or one that leaves the pod's spec before it.
func (p *Prover) findGate(pod *Pod, name string) {
	field := pod.Fields[name]
	if pod.Spec == nil || len(field.Takes) == 0 || field.Gated {
		return
	}
	path := field.Takes[0]
	turns := p.turns(pod, name, path)
	isSet := &outline.Guard{Expr: &outline.Expr{Op: outline.Value, Path: path}, Want: true}
	for _, turn := range turns[:min(len(turns), maxGates)] {
		state, out, ok := p.find(p.withSamples(p.Defaults, name, field.Takes[:1]), pod.Site.Doc.Template, p.showing(pod), pod.isIn, pod.Site.Guards, isSet, turn.way)
		if ok && len(pod.arrivals(out, name, field.Takes)) == 0 {
			field.Gate, field.lost = turn.guard, p.With(state, path, reach.Get(p.Defaults.Values, path))
			pod.Fields[name] = field
			return
		}
	}
}

// A turn is a condition, and the way in which it may lose a value.
type turn struct{ guard, way *outline.Guard }

func (p *Prover) turns(pod *Pod, field string, path change.Path) []turn {
	stem := strings.ToLower(strings.TrimSuffix(field, "s"))
	isForeign := func(g *outline.Guard) bool {
		return slices.ContainsFunc(g.Expr.Values(), func(e *outline.Expr) bool {
			return !path.Within(e.Path) && !e.Path.Within(path) && !strings.Contains(strings.ToLower(e.Path.String()), stem)
		})
	}
	var turns []turn
	prints := slices.DeleteFunc(slices.Clone(p.Outline.PrintsOf(path)), func(s *outline.Site) bool { return s.Parent.Key != field || s.Parent.Parent != pod.Spec })
	for _, site := range prints {
		for _, g := range site.Guards.Beyond(pod.Site.Guards) {
			// Where each mode has a block of its own, a mode that nobody knows is no witness.
			if isForeign(g) && (len(prints) == 1 || !g.Expr.Is("eq")) {
				turns = append(turns, turn{g, reach.Not(g)})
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

// whereLost returns the pod as it renders in a state that loses the value of one of the witnesses, if there is one.
func (p *Prover) whereLost(pod *Pod, witnesses []change.Witness) *Pod {
	for _, w := range witnesses {
		if field := pod.Fields[w.Field]; field.Gate != nil {
			there := *pod
			there.base = field.lost
			if there.locations = there.locate(p.showing(pod)(field.lost)); len(there.locations) > 0 {
				return &there
			}
		}
	}
	return pod
}
