package rewrite

import (
	"slices"

	"chartmod/rewrite/change"
)

// note tells the README's readers the two things that the rows of the keys cannot:
// that affinity replaces a default, and that the keys do not reach the pods of subcharts.
func (t *try) note(keys []change.Key, subcharts []subchart) change.Note {
	note, gained := change.Note{Title: "Scheduling"}, t.gainedKeys()
	isForPlacing := func(key change.Key) bool { return slices.Contains(t.options.podFields(), key.Path.Last()) }
	if len(gained) == 0 && !slices.ContainsFunc(keys, isForPlacing) {
		note.Title = "Other parameters"
	}
	if replacing := t.replacingKeys(gained); len(replacing) > 0 {
		keys := codeList(replacing, "or")
		note.Sentences = append(note.Sentences, "Setting "+keys+" replaces the default affinity; the two are not merged.")
	}
	if len(subcharts) > 0 {
		note.Sentences = append(note.Sentences, t.uncovered(subcharts))
	}
	return note
}

// replacingKeys returns the affinity keys, beside those gained, that replace a pod's whole default.
func (t *try) replacingKeys(gained []change.Path) []change.Path {
	var keys []change.Path
	if len(gained) == 0 {
		return nil
	}
	for _, pod := range t.survey.Pods() {
		takes := pod.Fields["affinity"].Takes
		if len(takes) == 0 || len(pod.NodeRules()) > 0 || slices.ContainsFunc(keys, takes[0].Equal) {
			continue
		}
		isBeside := func(key change.Path) bool { return key.Parent().Equal(takes[0].Parent()) }
		if slices.ContainsFunc(gained, isBeside) && t.survey.Replaces(pod, "affinity") {
			keys = append(keys, takes[0])
		}
	}
	return keys
}
