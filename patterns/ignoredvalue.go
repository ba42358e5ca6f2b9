package patterns

import (
	"slices"

	"chartmod/patterns/internal/extras"
	"chartmod/patterns/internal/placement"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/kube"
	"chartmod/rewrite/outline"
)

var ignoredValue = &rewrite.Pattern{
	Name: "ignored-value",
	Doc: doc(`The chart offers a value for a pod or a container, and that pod or container does not read it.

A user sets ´metrics.resources´, Helm says nothing, and the container runs without limits. The pattern covers the
fields of ´pod-fields´, and those that ´--field´ takes, such as ´priorityClassName´.

´´´diff
         - name: metrics
           image: {{ .Values.metrics.image }}
+          {{- with .Values.metrics.resources }}
+          resources:
+            {{- toYaml . | nindent 12 }}
+          {{- end }}
´´´

The chart must say what was meant, in one of three ways:

- values.yaml declares the key beside the image of a container, and nothing reads it: no template, no subchart, and no
  string or file that goes to ´tpl´;
- a value chooses the kind of a workload, and one kind reads the key while another does not;
- a pod takes ´extraVolumeMounts´, and not the ´extraVolumes´ beside it that they would mount.

Where several pods or containers could be meant, or the template has a value of its own for the field, the key is only
reported. A key with a default changes what everybody gets, and so needs ´--allow-default-changes´.`),
	Find: findIgnoredValues,
}

func findIgnoredValues(pass *rewrite.Pass) (proposals []change.Proposal) {
	planner := extras.Lazy(pass)
	for _, dead := range extras.DeadKeys(pass, Fields()) {
		if proposal, ok := wireDead(pass, planner, dead); ok {
			proposals = append(proposals, proposal)
		}
	}
	for _, missed := range extras.MissedKeys(pass, planner) {
		message := kindWord(missed.Pod) + " ignores " + missed.Path.String() + ", although " + missed.Evidence
		proposals = append(proposals, wireIgnored(planner(), missed.Pod, missed.Wire, message))
	}
	return proposals
}

// wireDead proposes that a key which nothing reads go where its section's image does.
func wireDead(pass *rewrite.Pass, planner func() *extras.Planner, dead extras.Dead) (change.Proposal, bool) {
	owners := planner().Owners(dead)
	if len(owners) == 0 || !pass.CannotRead(dead.Path) {
		return change.Proposal{}, false
	}
	owner := owners[0]
	proposal := change.Proposal{
		File: owner.Site().File.Name, Offset: owner.Site().Offset,
		Message: "values.yaml declares " + dead.Path.String() + ", and nothing reads it",
		Remedy:  "Read it where it is meant, or remove it.",
	}
	switch {
	case len(owners) > 1:
		proposal.Reason = "the chart does not say which of several pods or containers it is for"
	case dead.IsAmbiguous:
		proposal.Reason = "the chart does not say whether it is for the pod or for its container"
	case owner.Hardcodes:
		proposal.Reason = "the template has its own " + dead.Setting.Key + ", which may be meant"
	case !kube.IsPodSetting(dead.Setting.Name):
		proposal.Candidates = specField(pass, owner.Pod, dead)
	default:
		wire := extras.Wire{Setting: dead.Setting, Path: dead.Path, Container: owner.Container}
		wired := wireIgnored(planner(), owner.Pod, wire, "")
		proposal.Candidates, proposal.Reason = wired.Candidates, wired.Reason
	}
	if proposal.Reason == "" && len(proposal.Candidates) == 0 {
		proposal.Reason = "no line could be found that new ones may follow"
	}
	return proposal, true
}

func wireIgnored(planner *extras.Planner, pod *rewrite.Pod, wire extras.Wire, message string) change.Proposal {
	proposal := change.Proposal{
		File: pod.Site.File.Name, Offset: pod.Site.Offset, Message: message, Remedy: "Add the lines by hand.",
	}
	var err error
	if proposal.Candidates, err = planner.Candidates([]*rewrite.Pod{pod}, wire); err != nil {
		proposal.Reason = err.Error()
	}
	return proposal
}

// specField returns the ways to read a key into the field of a pod's spec that it is called after.
func specField(pass *rewrite.Pass, pod *rewrite.Pod, dead extras.Dead) (candidates []change.Candidate) {
	planner, field := placement.New(pass), dead.Setting.Key
	w, ok := planner.Writer(pod, placement.Place{Shift: pod.Site.Shift, Scope: pod.Site.Scope}, field, dead.Path, nil)
	if !ok || slices.ContainsFunc(pod.Spec.Children, func(s *outline.Site) bool { return s.Key == field }) {
		return nil
	}
	witnesses := []change.Witness{planner.Witness(pod, field, dead.Path, false)}
	for _, edits := range extras.Before(pod.Site, w.Block(), "initContainers", "containers") {
		candidates = append(candidates, change.Candidate{Edits: edits, Witnesses: witnesses})
	}
	return candidates
}
