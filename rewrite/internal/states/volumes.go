package states

import (
	"slices"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/manifest"
)

// Supplying returns the states in which the user's values bring a volume of some name to a template. A mount that
// has no volume in the chart's own states may be meant for that.
// A state is documented where the chart's example has that volume.
func (s *Solver) Supplying(template, name string, from State) (all []State) {
	volume := map[string]any{"name": name, "emptyDir": map[string]any{}}
	claim := map[string]any{"metadata": map[string]any{"name": name}}
	byField := map[string]any{
		"volumes": []any{volume}, "volumes.*": volume, "volumes.*.name": name, "volumeClaimTemplates": []any{claim},
	}
	for _, site := range s.Outline.Sites {
		path := site.Print.Path()
		if len(path) == 0 || site.Doc.Template != template {
			continue
		}
		field := site.Path()
		start := slices.IndexFunc(field, func(key string) bool { return byField[key] != nil })
		if start < 0 || byField[field[start:].String()] == nil {
			continue
		}
		rank, list := Possible, path[:slices.Index(append(slices.Clip(path), change.Each), change.Each)]
		if slices.Contains(manifest.Strings(s.Docs(list).Example), name) {
			rank = Documented
		}
		if state, runs := s.First(from, site.Guards); runs {
			all = append(all, s.With(state, path, byField[field[start:].String()]).Ranked(rank))
		}
	}
	return all
}
