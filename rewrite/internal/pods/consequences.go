package pods

import (
	"reflect"
	"slices"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/manifest"
	"chartmod/rewrite/internal/render"
	"chartmod/rewrite/internal/states"
	"chartmod/rewrite/kube"
)

// podTemplates returns the pod templates, labels and annotations included, of the workloads in an output.
func podTemplates(out *render.Output) []any {
	var templates []any
	for _, object := range manifest.Find(out.Objects()) {
		for _, place := range kube.PodsOf(object.Kind()) {
			if place.Path.Equal(change.Path{"spec", "template", "spec"}) && object.Kind() != "Job" {
				templates = append(templates, states.Get(object.Value, place.Path.Parent()))
			}
		}
	}
	return templates
}

// restarts returns the templates whose running pods are not the same in two states.
func (s *Survey) restarts(from, to func(states.State) states.State) (restarted, running []string) {
	for _, pod := range s.Pods() {
		template := pod.Site.Doc.Template
		if pod.Unreached != "" || pod.Hook || slices.Contains(running, template) {
			continue
		}
		run := s.showing(pod)
		state := from(pod.seen)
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
func (s *Survey) RestartedByBump() []string {
	asItIs := func(state states.State) states.State { return state }
	restarted, _ := s.restarts(asItIs, func(state states.State) states.State {
		state.ChartVersion = "999.0.0"
		return state
	})
	return restarted
}

// Replaces reports whether a pod has a field by default, and loses what it holds once its value is set.
func (s *Survey) Replaces(pod *Pod, field string) bool {
	if pod.specs == nil {
		s.reachPod(pod)
	}
	run, takes := s.showing(pod), pod.Fields[field].Takes
	before, after := pod.at(run(pod.base), field), pod.at(run(s.withSamples(pod.base, field, takes)), field)
	if len(before) == 0 || len(after) == 0 {
		return false
	}
	isLost := func(leaf manifest.Hit) bool {
		return !slices.ContainsFunc(after[0].Leaves(), func(other manifest.Hit) bool {
			return other.Field.Path().Equal(leaf.Field.Path()) && reflect.DeepEqual(other.Value, leaf.Value)
		})
	}
	hasADefault := func(path change.Path) bool { return states.Truthy(states.Get(s.Defaults.Values, path)) }
	return states.Truthy(before[0].Value) && slices.ContainsFunc(before[0].Leaves(), isLost) &&
		!slices.ContainsFunc(takes, hasADefault)
}

// Unwatched reports whether the chart has pods that keep running, none of which
// restarts when one of the values gets that of the evidence.
func (s *Survey) Unwatched(evidence change.Evidence, paths []change.Path) bool {
	restarted, running := s.restarts(func(state states.State) states.State {
		state.Values, state.Key = states.Overlay(state.Values, evidence.Values), state.Key+states.YAML(evidence.Values)
		return state
	}, func(state states.State) states.State {
		for _, path := range paths {
			state = s.With(state, path, states.Reworded(states.Get(state.Values, path), render.Placeholder, "altered"))
		}
		return state
	})
	return len(running) > 0 && len(restarted) == 0
}

// SubchartPods renders a subchart whose source is known, with the fields set in
// its section. It counts its pods, and those that take them all.
func (s *Survey) SubchartPods(section string, fields []string) (pods, pinned int, rendered bool) {
	values := map[string]any{}
	for _, field := range fields {
		values[field] = states.PodField(field, render.Placeholder)
	}
	user := states.Overlay(s.Loaded.Enabling(section), map[string]any{section: values})
	for name, out := range s.Engine.Whole(s.Loaded, user, s.Cluster).Outputs {
		if !strings.HasPrefix(name, "charts/"+section+"/") {
			continue
		}
		rendered = true
		for _, spec := range specsIn(out)[""] {
			if pods++; manifest.Contains(spec.Value, values) {
				pinned++
			}
		}
	}
	return pods, pinned, rendered
}
