// Package pods surveys the pod templates of a chart: which values renders show each of them to take.
package pods

import (
	"maps"
	"slices"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/manifest"
	"chartmod/rewrite/internal/render"
	"chartmod/rewrite/internal/states"
	"chartmod/rewrite/kube"
	"chartmod/rewrite/outline"
)

// A Pod is a pod template, with what renders have shown of it.
type Pod struct {
	outline.Pod
	Place kube.PodPlace
	Hook  bool
	// Unreached says why nothing is known of its fields.
	Unreached string
	Fields    map[string]Field

	seen  states.State   // in which it has been rendered
	base  states.State   // the nearest to the defaults in which it renders
	specs []manifest.Hit // in the template's output for base; nil until needed

	settings map[string]Setting       // those that have been asked for
	found    map[*render.Output]specs // shared by all pods, as one output may hold many
}

// A Field is one field of a pod's spec.
type Field struct {
	Takes   []change.Path // the values that arrive in it
	Gated   bool          // they do only under conditions of their own
	Twice   change.Path   // a value with which the key is written twice
	Present bool          // it is rendered even without them
	// Gate is a condition that has nothing to do with the field, and that loses its value where it is turned around.
	Gate *outline.Guard
}

// A Survey finds a chart's pods when it is first asked. It holds for one version of the templates.
type Survey struct {
	*states.Chart
	Fields []string // of a pod's spec, to look at

	marked   *render.Source
	pods     []*Pod
	declared map[string][]change.Path // the keys of the defaults, by field
}

// Pods returns the chart's pod templates, one for each caller where a helper holds one.
func (s *Survey) Pods() []*Pod {
	if s.marked != nil {
		return s.pods
	}
	places := s.Outline.Pods()
	var marks states.Marks
	var templates []string
	for _, place := range places {
		if templates = append(templates, place.Site.Doc.Template); place.Spec != nil {
			marks.Key(place.Site)
		}
	}
	s.marked = marks.On(s.Source, templates...)
	found := map[*render.Output]specs{}
	for _, place := range places {
		pod := &Pod{Pod: place, Fields: map[string]Field{}, found: found}
		if s.quickLook(pod) || s.closeLook(pod) {
			for _, field := range s.Fields {
				s.findGate(pod, field)
			}
			s.pods = append(s.pods, pod)
		}
	}
	return s.pods
}

func (s *Survey) showing(pod *Pod) states.Run { return s.In(s.marked, pod.Site.Doc.Template) }

// search asks for a state in which the pod renders while some more guards hold.
func (s *Survey) search(pod *Pod, guards ...*outline.Guard) states.Search {
	return states.Search{
		Template: pod.Site.Doc.Template, Run: s.showing(pod), Guards: append([]*outline.Guard{pod.Site.Guards}, guards...),
		Good: func(out *render.Output) bool { return len(pod.locate(out)) > 0 },
	}
}

// quickLook settles in one render a pod that takes all its fields, as most in a well-kept chart do.
func (s *Survey) quickLook(pod *Pod) bool {
	state, likely := s.Defaults, map[string][]change.Path{}
	for _, field := range s.Fields {
		if likely[field] = s.likelyKeys(pod, field); len(likely[field]) == 0 {
			return false
		}
		state = s.withSamples(state, field, likely[field])
	}
	if pod.entangled(likely) {
		return false
	}
	state, out, ok := s.Find(state, s.search(pod))
	for _, field := range s.Fields {
		if ok {
			pod.Fields[field] = Field{Takes: pod.arrivals(out, field, likely[field])}
			ok = len(pod.Fields[field].Takes) > 0 && !pod.twice(out, field)
		}
	}
	pod.seen = state
	return ok
}

// entangled reports whether a condition around a field asks for a likely value that it
// does not print, so that setting all of them at once would hide it.
func (pod *Pod) entangled(likely map[string][]change.Path) bool {
	if pod.Spec == nil {
		return false
	}
	all := slices.Concat(slices.Collect(maps.Values(likely))...)
	for field, own := range likely {
		for _, key := range pod.Spec.Keys(field) {
			for _, site := range append(slices.Clip(key.Children), key) {
				isOurs := site == key || slices.ContainsFunc(own, site.Print.Path().Equal)
				hides := func(g *outline.Guard) bool {
					asksForOne := g.Expr.Op == outline.Value && slices.ContainsFunc(all, g.Expr.Path.Equal)
					asksForAnother := g.Want && site != key && !site.Print.Path().Equal(g.Expr.Path)
					return asksForOne && (asksForAnother || !slices.ContainsFunc(own, g.Expr.Path.Equal))
				}
				if isOurs && slices.ContainsFunc(site.Guards.Beyond(pod.Site.Guards), hides) {
					return true
				}
			}
		}
	}
	return false
}

// closeLook tries each field and each key on its own. It reports whether the place is a pod.
func (s *Survey) closeLook(pod *Pod) bool {
	clear(pod.Fields)
	out := s.reachPod(pod)
	if len(pod.specs) == 0 {
		return s.explain(pod, out)
	}
	for _, name := range s.Fields {
		if pod.Place.Takes(name) {
			field := s.lookAt(pod, name)
			field.Present = len(pod.at(out, name)) > 0
			pod.Fields[name] = field
		}
	}
	return true
}

// explain says why no render has shown a pod. It reports whether the place may be one all the same.
func (s *Survey) explain(pod *Pod, out *render.Output) bool {
	fails := out != nil && out.Failure() != nil
	ran := out != nil && !fails && (pod.Spec == nil || strings.Contains(out.Text, states.Mark(pod.Site)))
	lacksAHelper := fails && len(s.Outline.Missing) > 0
	switch kinds, _ := pod.Site.Object(); {
	case pod.Kind == "" && len(kinds) > 0 && !slices.Contains(kinds, outline.Hole):
		pod.Kind = kinds[0]
		pod.Unreached = "chartmod does not know the kind " + pod.Kind
	case ran && pod.Kind != "":
		pod.Unreached = "its pod spec is not where Kubernetes looks for it"
	case ran, pod.Kind == "" && (pod.Site.Doc.Detached || pod.Spec == nil && !lacksAHelper):
		return false
	default:
		pod.Unreached = s.Unreached(out)
	}
	return true
}

// reachPod finds the values with which the pod renders.
func (s *Survey) reachPod(pod *Pod) *render.Output {
	state, out, ok := s.Reach(s.Solver, s.search(pod), func(state states.State) states.State { return state })
	if ok {
		pod.seen, pod.base, pod.specs = state, state, pod.locate(out)
	}
	return out
}

func (s *Survey) lookAt(pod *Pod, field string) Field {
	run, likely := s.showing(pod), s.likelyKeys(pod, field)
	for _, path := range likely {
		out := run(s.withSamples(pod.base, field, []change.Path{path}))
		if takes := pod.arrivals(out, field, likely); pod.twice(out, field) {
			return Field{Takes: takes, Twice: path}
		} else if len(takes) > 0 {
			return Field{Takes: takes}
		}
	}
	for _, path := range likely {
		one := []change.Path{path}
		for _, read := range s.Outline.ReadsOf(path) {
			if read.Doc != pod.Site.Doc.Home || read.Use == outline.Tested {
				continue
			}
			search := s.search(pod, read.Guards)
			search.Good = func(out *render.Output) bool { return len(pod.arrivals(out, field, one)) > 0 }
			if _, _, ok := s.Find(s.withSamples(pod.base, field, one), search); ok {
				return Field{Takes: one, Gated: true}
			}
		}
	}
	if others := s.hiddenKeys(pod, field); len(others) > 0 {
		return Field{Takes: pod.arrivals(run(s.withSamples(pod.base, field, others)), field, others)}
	}
	return Field{}
}

// hiddenKeys returns the values that may reach a field unseen: a helper or a dump may print keys that the text does
// not show, and a subchart's helper may read values.
func (s *Survey) hiddenKeys(pod *Pod, field string) []change.Path {
	hides := func(site *outline.Site) bool {
		isForeign := site.Print != nil && site.Print.Helper != nil && !site.Print.Helper.Own
		return site.Parent == pod.Spec && (site.Print != nil || strings.Contains(site.Key, outline.Hole)) ||
			isForeign && site.Parent.Key == field && site.Parent.Parent == pod.Spec
	}
	isSpeltOut := pod.Site.Key == "containers"
	if isSpeltOut && !pod.Site.Doc.Detached && !slices.ContainsFunc(pod.Site.Doc.Sites, hides) {
		return nil
	}
	keys := slices.Clip(s.declaredKeys(field))
	if top := (change.Path{field}); len(s.Library) > 0 && !s.About(top).Declared {
		keys = append(keys, top)
	}
	for _, site := range pod.Site.Doc.Sites {
		if isSpeltOut && site.Parent != pod.Spec || site.Print.Path() == nil || !site.Print.Dumps() {
			continue
		}
		if _, path := site.Object(); pod.Place.Path.Within(path) {
			keys = append(keys, site.Print.Path().Child(pod.Place.Path[len(path):]...).Child(field))
		}
	}
	return keys
}

// twice reports whether an output has two of the spec's keys for a field.
func (pod *Pod) twice(out *render.Output, field string) bool {
	isTwice := func(h manifest.Hit) bool { return h.HasTwice(h.Field) }
	return pod.Spec != nil && len(pod.Spec.Keys(field)) > 1 && slices.ContainsFunc(pod.at(out, field), isTwice)
}

// at returns what a field of the pod's specs holds in an output, or what it inherits.
func (pod *Pod) at(out *render.Output, field string) (hits []manifest.Hit) {
	for _, spec := range pod.locate(out) {
		hits = append(hits, spec.Find(manifest.Field{}.Child(field))...)
		if root := (manifest.Hit{Object: spec.Object, Value: spec.Body}); field == pod.Place.Inherits {
			hits = append(hits, root.Find(spec.Field.Parent().Child(field))...)
		}
	}
	return hits
}

// arrivals returns the paths whose sample is in the pod's field.
func (pod *Pod) arrivals(out *render.Output, field string, paths []change.Path) []change.Path {
	fields := pod.at(out, field)
	return slices.DeleteFunc(slices.Clone(paths), func(path change.Path) bool {
		sample := states.PodField(field, states.Tag(path))
		return !slices.ContainsFunc(fields, func(h manifest.Hit) bool { return manifest.Contains(h.Value, sample) })
	})
}
