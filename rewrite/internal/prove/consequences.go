package prove

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/reach"
	"chartmod/rewrite/internal/render"
	"chartmod/rewrite/kube"
)

// podTemplates returns the pod templates, labels and annotations included, of the workloads in an output.
func podTemplates(out *render.Output) []any {
	var templates []any
	for _, object := range everywhere(nil).hits(out) {
		for _, place := range kube.PodsOf(object.kind) {
			if place.Path.Equal(change.Path{"spec", "template", "spec"}) && object.kind != "Job" {
				templates = append(templates, reach.Get(object.value, place.Path.Parent()))
			}
		}
	}
	return templates
}

// restarts returns the templates whose running pods are not the same in two states.
func (p *Prover) restarts(from func(*Pod) reach.State, to func(reach.State) reach.State) (restarted, running []string) {
	for _, pod := range p.Pods() {
		template := pod.Site.Doc.Template
		if pod.Unreached != "" || pod.Hook || slices.Contains(running, template) {
			continue
		}
		run := p.showing(pod)
		state := from(pod)
		before, after := podTemplates(run(state)), podTemplates(run(to(state)))
		if len(before) > 0 {
			running = append(running, template)
		}
		if len(before) > 0 && len(after) > 0 && !reflect.DeepEqual(before, after) {
			restarted = append(restarted, template)
		}
	}
	return restarted, running
}

// RestartedByBump returns the templates whose pods restart when only the chart's version changes.
func (p *Prover) RestartedByBump() []string {
	restarted, _ := p.restarts(func(pod *Pod) reach.State { return pod.seen }, func(state reach.State) reach.State {
		state.ChartVersion = "999.0.0"
		return state
	})
	return restarted
}

// Replaces reports whether a pod has a field by default, and loses what it holds once its value is set.
func (p *Prover) Replaces(pod *Pod, field string) bool {
	if pod.locations == nil {
		p.reachPod(pod)
	}
	run := p.showing(pod)
	set := func(state reach.State) reach.State { return p.withSamples(state, field, pod.Fields[field].Takes) }
	for _, spec := range pod.locations {
		before, after := spec.child(field).hits(run(pod.base)), spec.child(field).hits(run(set(pod.base)))
		if len(before) > 0 && len(after) > 0 && reach.Truthy(before[0].value) && !keeps(after[0].value, before[0].value) {
			return !slices.ContainsFunc(pod.Fields[field].Takes, func(path change.Path) bool { return p.SetIn(path) == p.sets[0].Name })
		}
	}
	return false
}

// Unwatched reports whether the chart has pods that keep running, none of which
// restarts when one of the values gets that of the evidence.
func (p *Prover) Unwatched(evidence change.Evidence, paths []change.Path) bool {
	merged := overlay(p.Defaults.Values, evidence.Values)
	restarted, running := p.restarts(func(pod *Pod) reach.State {
		state := pod.seen
		state.Values, state.Key = overlay(state.Values, evidence.Values), state.Key+"\n"+reach.YAML(evidence.Values)
		return state
	}, func(state reach.State) reach.State {
		for _, path := range paths {
			if value := reach.Get(merged, path); value != nil {
				state = p.With(state, path, altered(value))
			}
		}
		return state
	})
	return len(running) > 0 && len(restarted) == 0
}

// altered returns a sample with other words in it.
func altered(value any) any {
	if text, ok := value.(string); ok {
		return strings.ReplaceAll(text, render.Placeholder, "altered")
	}
	decoded, _ := render.Decode(strings.ReplaceAll(reach.YAML(value), render.Placeholder, "altered")) // a sample is plain data
	return decoded
}

// SubchartPods renders a subchart whose source is known, with the fields set in
// its section. It counts its pods, and those that take them all.
func (p *Prover) SubchartPods(section string, fields []string) (pods, pinned int, rendered bool) {
	values := map[string]any{}
	for _, field := range fields {
		values[field] = reach.PodField(field, render.Placeholder)
	}
	outputs, _, err := p.engine.Whole(nil, nil, overlay(p.chart.Enabling(section), map[string]any{section: values}), p.config.Cluster)
	if err != nil {
		return 0, 0, false
	}
	for _, name := range slices.Sorted(maps.Keys(outputs)) {
		if !strings.HasPrefix(name, "charts/"+section+"/") {
			continue
		}
		rendered = true
		for _, spec := range (&Pod{}).locate(outputs[name]) {
			if pods++; contains(spec.hits(outputs[name])[0].value, values) {
				pinned++
			}
		}
	}
	return pods, pinned, rendered
}
