package patterns

import (
	"slices"

	"chartmod/patterns/internal/extras"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/kube"
	"chartmod/rewrite/outline"
)

var podFields = &rewrite.Pattern{
	Name: "pod-fields",
	Doc: doc(`A pod takes no labels, annotations, security context, resources, variables or volumes from the values.

Opt-in. ´--field´ names any of ´podLabels´, ´podAnnotations´, ´podSecurityContext´, ´securityContext´, ´resources´,
´extraEnv´, ´extraVolumes´ and ´extraVolumeMounts´, and so turns the pattern on; ´--with pod-fields´ alone wires all
eight. Those of a container go to the pod's first. In the JSON report each pod's ´fields´ lists the values that feed
each of them.

´´´diff
           env:
             - name: PORT
               value: "8080"
+            {{- with .Values.extraEnv }}
+            {{- toYaml . | nindent 12 }}
+            {{- end }}
´´´

A pod that takes a value for the purpose is left alone, whatever that is called. Else the new key goes beside those
that the pod reads, under the name that the chart's other pods use. What users set today for one pod does not reach
another, unless that is another mode of it: a Job or test Pod gets a section of its own.

Lists are appended to. Labels and annotations follow the template's own, but a label that some selector uses cannot
be overridden, and none goes into a selector. A security context or resources that the template spells out become the
default that the value is merged over, at any depth; ´false´ and ´0´ win too. Where the template reads a security
context entry by entry, the other entries of that section are handed on. If the section serves both the pod and a
container, each gets a key of its own.`),
	Find: findPodFields,
}

func findPodFields(pass *rewrite.Pass) []change.Proposal {
	var proposals []change.Proposal
	settings, planner := pass.Settings(), extras.New(pass)
	for _, pods := range outline.ByPlace(planner.Pods, func(pod *rewrite.Pod) *outline.Site { return pod.Site }) {
		var inNewMetadata []kube.PodSetting
		for _, setting := range planner.DeepestFirst(pods[0], settings) {
			switch seen := pass.Setting(pods[0], setting); {
			case seen.Piecemeal && setting.Key == "securityContext":
				proposals = append(proposals, wireRest(planner, pods, extras.Wire{Setting: setting, Path: seen.Feeds[0]}))
			case len(seen.Feeds) > 0:
			case planner.LacksMetadata(pods[0], setting):
				inNewMetadata = append(inNewMetadata, setting)
			default:
				proposals = append(proposals, wireSettings(planner, pods, setting))
			}
		}
		if len(inNewMetadata) > 0 {
			proposals = append(proposals, wireSettings(planner, pods, inNewMetadata...))
		}
	}
	return append(proposals, uncheckedPods(pass, settings)...)
}

// wireSettings proposes that the pods which the same lines write take some settings.
func wireSettings(planner *extras.Planner, pods []*rewrite.Pod, settings ...kube.PodSetting) change.Proposal {
	pod := pods[0]
	proposal := change.Proposal{
		File: pod.Site.File.Name, Offset: pod.Site.Offset, Message: kindWord(pod) + " takes no " + settingList(settings),
		Remedy: "Add the lines by hand.",
	}
	var wires []extras.Wire
	for _, setting := range settings {
		wires = append(wires, extras.Wire{Setting: setting, Path: planner.Key(pod, setting)})
	}
	if slices.ContainsFunc(wires, func(wire extras.Wire) bool { return wire.Path == nil }) {
		proposal.Reason = "the usual names for such a value mean something else here, or are out of reach"
		return proposal
	}
	var err error
	if proposal.Candidates, err = planner.Candidates(pods, wires...); err != nil {
		proposal.Reason = err.Error()
	}
	return proposal
}

// wireRest proposes that a pod take all entries of a section of which it takes some.
func wireRest(planner *extras.Planner, pods []*rewrite.Pod, wire extras.Wire) change.Proposal {
	if planner.ServesBoth(wire.Path, wire.Setting) {
		return wireSettings(planner, pods, wire.Setting)
	}
	pod := pods[0]
	proposal := change.Proposal{
		File: pod.Site.File.Name, Offset: pod.Site.Offset, Remedy: "Add the entries that your users need by hand.",
		Message: kindWord(pod) + " takes only some entries of " + wire.Path.String() + " for its " + wire.Setting.Name,
	}
	var err error
	if proposal.Candidates, err = planner.Rest(pod, wire); err != nil {
		proposal.Reason = err.Error()
	}
	return proposal
}

// uncheckedPods reports the pods that no render has shown.
func uncheckedPods(pass *rewrite.Pass, settings []kube.PodSetting) (proposals []change.Proposal) {
	for _, pod := range pass.Pods() {
		if isUnknownKind := pod.Kind != "" && len(kube.PodsOf(pod.Kind)) == 0; pod.Unreached != "" && !isUnknownKind {
			proposals = append(proposals, change.Proposal{
				File: pod.Site.File.Name, Offset: pod.Site.Offset,
				Message: kindWord(pod) + " could not be checked for " + settingList(settings), Reason: pod.Unreached,
				Remedy: "Give values with which it renders (--values), vendor the chart's dependencies, or check it by hand.",
			})
		}
	}
	return proposals
}

func settingList(settings []kube.PodSetting) string {
	var names []string
	for _, setting := range settings {
		names = append(names, setting.Name)
	}
	return orList(names)
}
