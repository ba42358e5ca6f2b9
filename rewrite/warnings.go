package rewrite

import (
	"slices"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/sentence"
)

// warnings returns the consequences of the edits that a reviewer should know of.
func (t *try) warnings(subcharts []subchart) []change.Warning {
	var all []change.Warning
	warn := func(kind change.WarningKind, file, message string) {
		if warning := (change.Warning{Kind: kind, File: file, Message: message}); !slices.Contains(all, warning) {
			all = append(all, warning)
		}
	}
	if restarted := t.prover.RestartedByBump(); len(restarted) > 0 {
		warn(change.BumpRestarts, "", "The chart's version is in the pod template of "+sentence.List(restarted, "and")+
			", so a new version restarts those pods, although the edits themselves restart none.")
	}
	for _, o := range t.fixed {
		if o.wires() {
			for _, pod := range t.prover.Pods() {
				if (pod.Kind == "Job" || pod.Kind == "Pod") && !pod.Hook && o.reaches(pod) {
					warn(change.Immutable, pod.Site.Doc.Template, immutable(pod.Kind, o.Proof.Effect))
				}
			}
			continue
		}
		var paths []change.Path
		for _, w := range o.Candidate.Witnesses {
			paths = append(paths, w.Value)
		}
		if evidence := o.Proof.Evidence[0]; evidence.Kind == "ConfigMap" && len(evidence.Path) > 0 && evidence.Path[0].Key == "data" && t.prover.Unwatched(evidence, paths) {
			warn(change.NoChecksum, evidence.Template, "No pod has a checksum of this ConfigMap, so a new value takes effect only after a restart.")
		}
	}
	for _, sub := range subcharts {
		warn(change.SubchartPods, "", strings.ReplaceAll(sub.sentence, "`", ""))
	}
	return all
}

func (o *outcome) reaches(pod *Pod) bool {
	return slices.ContainsFunc(o.Proof.Evidence, func(e change.Evidence) bool { return e.Template == pod.Site.Doc.Template && e.Kind == pod.Kind })
}

func immutable(kind string, effect change.Effect) string {
	text := "This " + kind + " is no hook, and is immutable: "
	if effect == change.None {
		return text + "setting a new key fails on upgrade unless the " + kind + " is recreated."
	}
	return text + "for those who have set the key already, the next upgrade fails unless the " + kind + " is recreated."
}
