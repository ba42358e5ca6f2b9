package rewrite

import (
	"path"
	"slices"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/sentence"
	"chartmod/rewrite/kube"
)

// wires reports whether an edit makes a pod take a value.
func (o *outcome) wires() bool {
	return slices.ContainsFunc(o.Candidate.Witnesses, func(w change.Witness) bool { return w.Field != "" })
}

func code(text string) string { return "`" + strings.ReplaceAll(text, "`", "'") + "`" }

func codeList(paths []change.Path, conjunction string) string {
	words := make([]string, len(paths))
	for i, path := range paths {
		words[i] = code(path.String())
	}
	return sentence.List(words, conjunction)
}

// note tells the README's readers what the keys' own rows do not: which pods share
// the keys that the chart gains, which default they replace, and which pods they miss.
func (t *try) note(subcharts []subchart) change.Note {
	var gained []change.Path
	for _, o := range t.fixed {
		for _, w := range o.Candidate.Witnesses {
			if slices.Contains(kube.SchedulingFields(), w.Field) && len(o.Candidate.Keys) > 0 && (w.Replaces || !t.prover.Known(w.Value)) {
				gained = append(gained, w.Value)
			}
		}
	}
	note := change.Note{Title: "Scheduling"}
	if len(gained) == 0 {
		return note
	}
	groups, uncovered := t.groups()
	var replacing []change.Path
	for _, g := range groups {
		if !slices.ContainsFunc(g.keys, func(key change.Path) bool { return slices.ContainsFunc(gained, key.Equal) }) {
			continue
		}
		switch alone := len(groups) == 1 && len(uncovered) == 0; {
		case alone && len(g.pods) == 1:
			note.Sentences = append(note.Sentences, codeList(g.keys, "and")+" apply to this chart's "+g.pods[0].Kind+".")
		case alone:
			note.Sentences = append(note.Sentences, codeList(g.keys, "and")+" apply to all of this chart's own pods ("+kindList(g.pods)+").")
		case len(g.pods) > 1 || len(g.keys[0]) == 1:
			note.Sentences = append(note.Sentences, codeList(g.keys, "and")+" apply to the pods of "+templateList(g.pods)+".")
		}
		affinity := g.keys[len(g.keys)-1]
		if !slices.ContainsFunc(replacing, affinity.Equal) && slices.ContainsFunc(g.pods, func(pod *Pod) bool { return t.prover.Replaces(pod, "affinity") }) {
			replacing = append(replacing, affinity)
		}
	}
	if len(replacing) > 0 {
		note.Sentences = append(note.Sentences, "Setting "+codeList(replacing, "or")+" replaces the default affinity; the two are not merged.")
	}
	if len(note.Sentences) == 0 {
		return note
	}
	if len(uncovered) > 0 {
		note.Sentences = append(note.Sentences, "The pods of "+templateList(uncovered)+" do not take all three.")
	}
	for _, sub := range subcharts {
		note.Sentences = append(note.Sentences, sub.sentence)
	}
	return note
}

// A group is the pods that take the three scheduling fields from the same keys.
type group struct {
	keys []change.Path
	pods []*Pod
}

func (t *try) groups() (groups []*group, uncovered []*Pod) {
	for _, pod := range t.prover.Pods() {
		var keys []change.Path
		for _, field := range kube.SchedulingFields() {
			if takes := pod.Fields[field].Takes; len(takes) > 0 {
				keys = append(keys, takes[0])
			}
		}
		switch i := slices.IndexFunc(groups, func(g *group) bool { return slices.EqualFunc(g.keys, keys, change.Path.Equal) }); {
		case len(keys) < len(kube.SchedulingFields()):
			uncovered = append(uncovered, pod)
		case i < 0:
			groups = append(groups, &group{keys, []*Pod{pod}})
		default:
			groups[i].pods = append(groups[i].pods, pod)
		}
	}
	return groups, uncovered
}

func templateList(pods []*Pod) string {
	var names []string
	for _, pod := range pods {
		if name := code(strings.TrimPrefix(path.Clean(pod.Site.Doc.Template), "templates/")); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return sentence.List(names, "and")
}

func kindList(pods []*Pod) string {
	var kinds []string
	for _, pod := range pods {
		if !slices.Contains(kinds, pod.Kind) {
			kinds = append(kinds, pod.Kind)
		}
	}
	return strings.Join(kinds, ", ")
}
