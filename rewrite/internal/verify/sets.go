package verify

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/chart"
	"chartmod/rewrite/outline"
)

// compareSets renders both versions whole, with the old chart's sets of values and the user's.
func (v *verifier) compareSets() {
	changes, bumps := &sightings{}, &sightings{}
	sets := v.old.ValueSets()
	for i, set := range sets {
		var hide *strings.Replacer
		if i >= len(sets)-len(v.config.Values) {
			hide = hiding(set.Values)
		}
		user, draw := set.Values, v.whole
		old := draw(v.old, user, nil)
		if old.failure != nil {
			user = v.old.Repaired(set.Name)
			old = draw(v.old, user, nil)
		}
		if old.failure != nil {
			v.warn(change.NotCompared, "", "With %s the base does not render (%s), so only those of its own templates that do were compared.", set.Name, hidden(hide, old.failure.Error()))
			draw = v.piecemeal
			old = draw(v.old, user, nil)
		}
		now := draw(v.now, user, nil)
		why := cmp.Or(stopped(old, now), v.refusedBySchema(v.old.merged(user), v.now.merged(user)))
		if why != "" {
			v.reportFailure(set.Name, now, hidden(hide, why))
		}
		if now.failure != nil {
			continue
		}
		differences := v.compare(old, now)
		for _, d := range differences {
			v.seen[d.essence()] = true
		}
		if len(differences) > 0 {
			differences = v.compare(steady(old, draw(v.old, user, reseed)), steady(now, draw(v.now, user, reseed)))
		}
		if changes.add(set.Name, hide, differences); len(differences) == 0 && why == "" {
			v.result.ValueSets = append(v.result.ValueSets, set.Name)
		}
		if v.released != nil {
			released := draw(v.released, user, nil)
			if why := stopped(now, released); why != "" {
				v.reportFailure(set.Name, released, hidden(hide, why))
			} else {
				bumps.add(set.Name, hide, v.compare(now, released))
			}
		}
	}
	v.reportChanges(changes)
	if v.released != nil {
		v.reportBump(bumps)
	}
}

// reseed is a template that runs first and draws a random number, so that all later ones are others.
var reseed = map[string]string{"templates/" + strings.Repeat("~/", 20) + "reseed": "{{ $_ := uuidv4 }}"}

func (v *verifier) whole(s *side, user map[string]any, texts map[string]string) *release {
	outputs, refusals, err := s.Engine().Whole(texts, nil, user, v.config.Cluster)
	if err != nil {
		return &release{failure: err}
	}
	return newRelease(outputs, refusals)
}

// piecemeal leaves out the templates that the old version cannot render.
func (v *verifier) piecemeal(s *side, user map[string]any, _ map[string]string) *release {
	r := &release{}
	for _, name := range slices.Sorted(maps.Keys(s.templates)) {
		if outline.IsPartial(name) {
			continue
		}
		works := &release{}
		if v.old.has(name) {
			works.add(name, v.old.Render(name, v.old.state(user, v.config.Cluster)))
		}
		if works.failure == nil {
			r.add(name, s.Render(name, s.state(user, v.config.Cluster)))
		}
	}
	return r
}

// refusedBySchema returns what the new schema refuses of values that the old one takes, or "".
func (v *verifier) refusedBySchema(old, now map[string]any) string {
	violations := v.now.schema.Violations(now)
	if len(violations) == 0 || len(v.old.schema.Violations(old)) > 0 {
		return ""
	}
	return chart.SchemaFile + " refuses it: " + few(violations)
}
