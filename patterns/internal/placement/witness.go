package placement

import (
	"slices"
	"strings"

	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/kube"
)

// Witnesses returns those for a pod and the others that share its lines, and the keys that they read.
func (p *Planner) Witnesses(w *Writer, pods []*rewrite.Pod, replaces bool) (witnesses []change.Witness, keys []change.Key) {
	for _, pod := range pods {
		path, ok := pod.Site.Scope.Path(w.ref)
		if !ok || len(pods) == 1 {
			path = w.Path
		}
		witnesses = append(witnesses, p.Witness(pod, w.Field, path, replaces))
		witnesses[len(witnesses)-1].Fallback = w.Fallback
		if !slices.Contains(path, change.Each) && !p.pass.WasRead(path) {
			keys = append(keys, p.describe(pod, w.Field, path, replaces))
		}
	}
	return witnesses, keys
}

// Undeclared returns the keys that a pod takes beside a new one, and that values.yaml does not show.
func (p *Planner) Undeclared(pod *rewrite.Pod, beside change.Path) []change.Key {
	var keys []change.Key
	for _, field := range kube.SchedulingFields() {
		path := beside.Parent().Child(field)
		if slices.ContainsFunc(pod.Fields[field].Takes, path.Equal) && !p.pass.TextOnly(path) && !p.Declared(path) {
			keys = append(keys, p.describe(pod, field, path, false))
		}
	}
	return keys
}

// Witness returns the witness that a value lands in a field of a pod.
func (p *Planner) Witness(pod *rewrite.Pod, field string, path change.Path, replaces bool) change.Witness {
	w := change.Witness{Site: pod.Site.ID, Field: field, Value: path, Form: change.FieldValue, Replaces: replaces}
	if p.pass.TextOnly(path) && kube.PodSpec().Field(field).Shape().Collection() {
		w.Form = change.MapText
	}
	return w
}

var descriptions = map[string]string{
	"nodeSelector": "Node selector", "tolerations": "Tolerations", "affinity": "Affinity rules", "priorityClassName": "Priority class",
	"topologySpreadConstraints": "Topology spread constraints", "imagePullSecrets": "Image pull secrets", "runtimeClassName": "Runtime class",
	"schedulerName": "Scheduler", "hostAliases": "Host aliases", "dnsConfig": "DNS settings", "dnsPolicy": "DNS policy",
}

func (p *Planner) describe(pod *rewrite.Pod, field string, path change.Path, replaces bool) change.Key {
	what, known := descriptions[field]
	if !known {
		what = "The " + field + " field"
	}
	whose := "the chart's pods"
	if s := stemOf(path, field); len(s.section) > 0 || s.prefix != "" {
		whose = "the " + strings.TrimSpace(strings.Join(s.section, " ")+" "+s.prefix) + " pods"
	} else if slices.ContainsFunc(p.pods, func(other *rewrite.Pod) bool {
		return other != pod && len(other.Fields[field].Takes) > 0 && !slices.ContainsFunc(other.Fields[field].Takes, path.Equal)
	}) {
		whose = "the pods that no other key covers"
	}
	description := what + " for " + whose + "."
	if replaces {
		description += " Replaces the default " + field + "."
	}
	return change.Key{Path: path, Types: []change.Type{kube.PodSpec().Field(field).Shape()}, Description: description}
}
