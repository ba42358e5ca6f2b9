package rewrite

import (
	"slices"
	"strings"

	"chartmod/internal/sentence"
	"chartmod/rewrite/change"
	"chartmod/rewrite/kube"
)

// wires reports whether an edit makes a pod take a value.
func (o *outcome) wires() bool {
	fillsASetting := func(c change.Claim) bool {
		return c.Want.Beside && c.Want.Value != nil && slices.ContainsFunc(kube.PodSettings(), func(s kube.PodSetting) bool {
			return s.Key == c.Want.Path.Last()
		})
	}
	return slices.ContainsFunc(o.Candidate.Witnesses, func(w change.Witness) bool { return w.Field != "" }) ||
		slices.ContainsFunc(o.Candidate.Claims, fillsASetting)
}

// code returns a code span for a note, in which single backticks are the only markup.
func code(text string) string { return sentence.Code(strings.ReplaceAll(text, "`", "'")) }

func codeList(paths []change.Path, conjunction string) string {
	words := make([]string, len(paths))
	for i, path := range paths {
		words[i] = code(path.String())
	}
	return sentence.List(words, conjunction)
}

// note tells the README's readers the two things that the rows of the keys cannot:
// that affinity replaces a default, and that the keys do not reach the pods of subcharts.
func (t *try) note(subcharts []subchart) change.Note {
	note, gained := change.Note{Title: "Scheduling"}, t.gainedKeys()
	if replacing := t.replacingKeys(gained); len(replacing) > 0 {
		keys := codeList(replacing, "or")
		note.Sentences = append(note.Sentences, "Setting "+keys+" replaces the default affinity; the two are not merged.")
	}
	if len(subcharts) > 0 {
		note.Sentences = append(note.Sentences, t.uncovered(subcharts))
	}
	return note
}

// gainedKeys returns the scheduling keys that are new, or that now take the place of a default.
func (t *try) gainedKeys() []change.Path {
	var gained []change.Path
	for _, o := range t.fixed {
		for _, w := range o.Candidate.Witnesses {
			isDocumented := slices.Contains(kube.SchedulingFields(), w.Field) && len(o.Candidate.Keys) > 0
			if isDocumented && (w.Replaces || !t.prover.Known(w.Value)) {
				gained = append(gained, w.Value)
			}
		}
	}
	return gained
}

// gainedAtTop returns those of gainedKeys that are for the whole chart, each once and in the order of the fields.
func (t *try) gainedAtTop() []change.Path {
	var keys []change.Path
	gained := t.gainedKeys()
	for _, field := range kube.SchedulingFields() {
		if key := (change.Path{field}); slices.ContainsFunc(gained, key.Equal) {
			keys = append(keys, key)
		}
	}
	return keys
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
