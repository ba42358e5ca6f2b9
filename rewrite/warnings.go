package rewrite

import (
	"slices"
	"strings"

	"chartmod/internal/sentence"
	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/pods"
)

// warnings returns the consequences of the edits that a reviewer should know of.
func (t *try) warnings(subcharts []subchart) []change.Warning {
	var all []change.Warning
	warn := func(kind change.WarningKind, file, message string) {
		if warning := (change.Warning{Kind: kind, File: file, Message: message}); !slices.Contains(all, warning) {
			all = append(all, warning)
		}
	}
	if restarted := t.survey.RestartedByBump(); len(restarted) > 0 {
		warn(change.BumpRestarts, "", "The chart's version is in the pod template of "+sentence.List(restarted, "and")+
			", so a new version restarts those pods, although the edits themselves restart none.")
	}
	asked := map[immutableKind]bool{}
	for _, o := range t.fixed {
		for _, warning := range o.Candidate.Warnings {
			warn(warning.Kind, warning.File, warning.Message)
		}
		for _, evidence := range t.immutablePods(o, asked) {
			warn(change.Immutable, evidence.Template, immutable(evidence.Kind, o.Proof.Effect))
		}
		if t.changesAnUnwatchedConfigMap(o) {
			warn(change.NoChecksum, o.Proof.Evidence[0].Template,
				"No pod has a checksum of this ConfigMap, so its new content takes effect only after a restart.")
		}
	}
	if len(subcharts) > 0 {
		warn(change.SubchartPods, "", strings.ReplaceAll(t.uncovered(subcharts), "`", ""))
	}
	addsKeys := slices.ContainsFunc(t.fixed, func(o *outcome) bool { return len(o.Candidate.Keys) > 0 })
	if readme := t.docs.UTF16Readme(); readme != "" && addsKeys {
		warn(change.ReadmeUnchanged, readme, "This file is saved as UTF-16, so it was left alone. "+
			"If it lists the chart's values, add the new ones by hand.")
	}
	return all
}

// An immutableKind is what one warning is about.
type immutableKind struct {
	template, kind string
	effect         change.Effect
}

// immutablePods returns the evidence of each Job or Pod that takes a key from an edit, and that no upgrade replaces.
// It leaves out those that have been asked about.
func (t *try) immutablePods(o *outcome, asked map[immutableKind]bool) (all []change.Evidence) {
	for _, evidence := range o.Proof.Evidence {
		isItsPod := func(pod *pods.Pod) bool {
			return pod.Site.Doc.Template == evidence.Template && pod.Kind == evidence.Kind && !pod.Hook
		}
		key := immutableKind{evidence.Template, evidence.Kind, o.Proof.Effect}
		if asked[key] || key.kind != "Job" && key.kind != "Pod" || !o.wires() {
			continue
		}
		if asked[key] = true; slices.ContainsFunc(t.survey.Pods(), isItsPod) && t.outlivesAnUpgrade(evidence) {
			all = append(all, evidence)
		}
	}
	return all
}

// changesAnUnwatchedConfigMap reports whether an edit gives somebody's ConfigMap other data, and no pod restarts
// for it. After an edit whose effect is none, every ConfigMap that was installed stays as it is.
func (t *try) changesAnUnwatchedConfigMap(o *outcome) bool {
	if o.wires() || o.Proof.Effect == change.None || len(o.Proof.Evidence) == 0 {
		return false
	}
	var paths []change.Path
	for _, w := range o.Candidate.Witnesses {
		paths = append(paths, w.Value)
	}
	evidence := o.Proof.Evidence[0]
	isData := evidence.Kind == "ConfigMap" && len(evidence.Path) > 0 && evidence.Path[0].Key == "data"
	return isData && t.survey.Unwatched(evidence, paths)
}

func immutable(kind string, effect change.Effect) string {
	who := "for those who have set the key already, the next upgrade fails"
	if effect == change.None {
		who = "setting a new key fails on upgrade"
	}
	return "This " + kind + " is no hook, and is immutable: " + who + " unless the " + kind + " is recreated."
}
