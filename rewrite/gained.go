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

// code returns a code span for a note, in which single backticks are the only markup.
func code(text string) string { return sentence.Code(strings.ReplaceAll(text, "`", "'")) }

func codeList(paths []change.Path, conjunction string) string {
	words := make([]string, len(paths))
	for i, path := range paths {
		words[i] = code(path.String())
	}
	return sentence.List(words, conjunction)
}
