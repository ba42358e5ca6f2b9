package rewrite

import (
	"path"
	"slices"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/kube"
)

// wires reports whether an edit makes a pod take a value.
func (o *outcome) wires() bool {
	return slices.ContainsFunc(o.Candidate.Witnesses, func(w change.Witness) bool { return w.Field != "" })
}

// list joins words as a sentence does: a, b and c.
func list(words []string, conjunction string) string {
	if last := len(words) - 1; last > 0 {
		return strings.Join(words[:last], ", ") + " " + conjunction + " " + words[last]
	}
	return strings.Join(words, "")
}

func code(text string) string { return "`" + strings.ReplaceAll(text, "`", "'") + "`" }

func codeList(paths []change.Path) string {
	words := make([]string, len(paths))
	for i, path := range paths {
		words[i] = code(path.String())
	}
	return list(words, "and")
}

// note tells the README's readers which keys place which pods. A chart that gains no key needs none.
func (t *try) note(keys []change.Key, subcharts []subchart) change.Note {
	fields := kube.SchedulingFields()
	if !slices.ContainsFunc(t.fixed, func(o *outcome) bool {
		return slices.ContainsFunc(o.Candidate.Witnesses, func(w change.Witness) bool {
			isNew := slices.ContainsFunc(keys, func(key change.Key) bool { return key.Path.Equal(w.Value) }) && !t.prover.Known(w.Value)
			return slices.Contains(fields, w.Field) && (isNew || w.Replaces)
		})
	}) {
		return change.Note{}
	}
	var groups []string
	var replacing []change.Path
	var uncovered []*Pod
	members := map[string][]*Pod{}
	for _, pod := range t.prover.Pods() {
		var takes []change.Path
		for _, field := range fields {
			if paths := pod.Fields[field].Takes; len(paths) > 0 {
				takes = append(takes, paths[0])
				if field == "affinity" && !slices.ContainsFunc(replacing, paths[0].Equal) && t.prover.Replaces(pod, field) {
					replacing = append(replacing, paths[0])
				}
			}
		}
		group := codeList(takes)
		if len(takes) < len(fields) {
			uncovered = append(uncovered, pod)
		} else if members[group] = append(members[group], pod); len(members[group]) == 1 {
			groups = append(groups, group)
		}
	}
	note := change.Note{Title: "Scheduling"}
	for _, group := range groups {
		switch pods := members[group]; {
		case len(groups) > 1 || len(uncovered) > 0:
			note.Sentences = append(note.Sentences, group+" apply to the pods of "+templateList(pods)+".")
		case len(pods) > 1:
			note.Sentences = append(note.Sentences, group+" apply to all of this chart's own pods ("+kindList(pods)+").")
		default:
			note.Sentences = append(note.Sentences, group+" apply to this chart's "+pods[0].Kind+".")
		}
	}
	if len(replacing) > 0 {
		note.Sentences = append(note.Sentences, "Setting "+strings.Replace(codeList(replacing), "` and `", "` or `", 1)+" replaces the default affinity; the two are not merged.")
	}
	if len(uncovered) > 0 {
		note.Sentences = append(note.Sentences, "The pods of "+templateList(uncovered)+" do not take all three.")
	}
	for _, sub := range subcharts {
		note.Sentences = append(note.Sentences, sub.sentence)
	}
	return note
}

func templateList(pods []*Pod) string {
	var names []string
	for _, pod := range pods {
		if name := code(strings.TrimPrefix(path.Clean(pod.Site.Doc.Template), "templates/")); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return list(names, "and")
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
