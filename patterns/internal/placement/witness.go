package placement

import (
	"slices"
	"strings"

	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/kube"
	"chartmod/rewrite/outline"
)

// Witnesses returns those for a pod and the others that share its lines, and the keys that they read.
func (p *Planner) Witnesses(w *Writer, pods []*rewrite.Pod, replaces bool) ([]change.Witness, []change.Key) {
	var witnesses []change.Witness
	var keys []change.Key
	for _, pod := range pods {
		path, ok := pod.Site.Scope.Path(w.ref)
		if !ok || len(pods) == 1 {
			path = w.Path
		}
		witness := p.Witness(pod, w.Field, path, replaces)
		witness.Fallback = w.Fallback
		witnesses = append(witnesses, witness)
		if slices.Contains(path, change.Each) || p.pass.WasRead(path) {
			continue
		}
		paths := []change.Path{path}
		for _, section := range listedSections(pod, path) {
			if !section.Equal(path.Parent()) {
				paths = append(paths, section.Child(path.Last()))
			}
		}
		for _, path := range paths {
			key := p.describe(pod, w.Field, path, replaces)
			if w.model.action != nil && takesText(w.model.action) {
				key.Types = withString(key.Types)
			}
			keys = append(keys, key)
		}
	}
	return witnesses, keys
}

// Undeclared returns the keys that a pod takes beside a new one, and that values.yaml does not show.
func (p *Planner) Undeclared(pod *rewrite.Pod, beside change.Path) []change.Key {
	var keys []change.Key
	for _, field := range kube.SchedulingFields() {
		path := beside.Parent().Child(field)
		if !slices.ContainsFunc(pod.Fields[field].Takes, path.Equal) || p.pass.TextOnly(path) || p.Declared(path) {
			continue
		}
		key := p.describe(pod, field, path, false)
		if slices.ContainsFunc(p.pass.PrintsOf(path), takesText) {
			key.Types = withString(key.Types)
		}
		keys = append(keys, key)
	}
	return keys
}

// takesText reports whether an action takes YAML that is written as a string.
func takesText(site *outline.Site) bool {
	p := site.Print
	return p.Uses("typeIs", "kindIs", "kindOf", "typeOf") || !p.Dumps() && !p.Uses("toJson")
}

func withString(types []change.Type) []change.Type {
	if slices.Contains(types, change.String) {
		return types
	}
	return append(types, change.String)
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
	"nodeSelector": "Node selector", "tolerations": "Tolerations", "affinity": "Affinity rules",
	"priorityClassName": "Priority class", "topologySpreadConstraints": "Topology spread constraints",
	"imagePullSecrets": "Image pull secrets", "runtimeClassName": "Runtime class", "schedulerName": "Scheduler",
	"hostAliases": "Host aliases", "dnsConfig": "DNS settings", "dnsPolicy": "DNS policy",
}

func (p *Planner) describe(pod *rewrite.Pod, field string, path change.Path, replaces bool) change.Key {
	what, known := descriptions[field]
	if !known {
		what = "The " + field + " field"
	}
	description := what + " for " + p.whose(pod, field, path) + "."
	switch {
	case replaces && field == "affinity" && len(pod.NodeRules()) > 0:
		description += " Replaces the default, but keeps its required node affinity unless you set one."
	case replaces:
		description += " Replaces the default " + field + "."
	case field == "tolerations" && len(specKeys(pod, field)) > 0 && len(pod.Fields[field].Takes) == 0:
		description += " Added to the default ones."
	}
	return change.Key{Path: path, Types: []change.Type{kube.PodSpec().Field(field).Shape()}, Description: description}
}

// whose names the pods that a key is for.
func (p *Planner) whose(pod *rewrite.Pod, field string, path change.Path) string {
	s := stemOf(path, field)
	if s.isCommon() {
		hasOwn := func(other *rewrite.Pod) bool {
			takes := other.Fields[field].Takes
			return other != pod && len(takes) > 0 && !slices.ContainsFunc(takes, path.Equal)
		}
		if slices.ContainsFunc(p.pods, hasOwn) {
			return "pod assignment"
		}
		return "the chart's pods"
	}
	if isTest(pod) && strings.HasPrefix(s.section.Last(), "test") {
		return "the test pods"
	}
	words := change.Words(join(s.section.Last(), s.prefix))
	if len(words) == 0 {
		return "pod assignment"
	}
	switch name, last := "the "+strings.Join(words, " "), words[len(words)-1]; {
	case slices.Contains([]string{"job", "jobs", "cronjob", "hook", "hooks", "pod", "pods"}, last):
		return name
	case pod.Kind == "Job" || pod.Kind == "CronJob":
		return name + " job"
	default:
		return name + " pods"
	}
}
