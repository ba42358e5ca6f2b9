package prove

import (
	"maps"
	"slices"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/reach"
	"chartmod/rewrite/internal/render"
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

	seen      reach.State // in which it has been rendered
	base      reach.State // the nearest to the defaults in which it renders
	locations []location  // of its specs in the template's output for base; nil until needed
}

// A Field is one field of a pod's spec.
type Field struct {
	Takes   []change.Path // the values that arrive in it
	Gated   bool          // they do only under conditions of their own
	Twice   change.Path   // a value with which the key is written twice
	Present bool          // it is rendered even without them
	// Gate is a condition that has nothing to do with the field, and that loses its value where it is turned around.
	Gate *outline.Guard

	lost reach.State // in which the gate loses it
}

type survey struct {
	marked   *render.Source
	pods     []*Pod
	bySite   map[*outline.Site]*Pod
	repeated bool                     // some lines write several pods
	declared map[string][]change.Path // the keys of the defaults, by field
}

// Pods returns the chart's pod templates, one for each caller where a helper holds one.
func (p *Prover) Pods() []*Pod {
	if p.survey != nil {
		return p.survey.pods
	}
	places := p.Outline.Pods()
	var anchors []*outline.Site
	for _, place := range places {
		if place.Spec != nil {
			anchors = append(anchors, place.Site)
		}
	}
	p.survey = &survey{marked: p.marked(anchors), bySite: map[*outline.Site]*Pod{}}
	for _, place := range places {
		pod := &Pod{Pod: place, Fields: map[string]Field{}}
		if p.quickLook(pod) || p.closeLook(pod) {
			for _, field := range p.config.Fields {
				p.findGate(pod, field)
			}
			p.survey.pods, p.survey.bySite[pod.Site] = append(p.survey.pods, pod), pod
		}
	}
	p.survey.repeated = len(outline.ByPlace(p.survey.pods, func(pod *Pod) *outline.Site { return pod.Site })) < len(p.survey.pods)
	return p.survey.pods
}

func (p *Prover) showing(pod *Pod) func(reach.State) *render.Output {
	return p.in(p.survey.marked, pod.Site.Doc.Template)
}

// locate finds the pod's specs in an output of the marked source, and notes the kind of their object.
func (pod *Pod) locate(out *render.Output) []location {
	var found []location
	for _, object := range slices.Concat(everywhere(nil).hits(out), everywhere(change.Path{"items", change.Each}).hits(out)) {
		kind, _ := reach.Get(object.value, change.Path{"kind"}).(string)
		apiVersion, _ := reach.Get(object.value, change.Path{"apiVersion"}).(string)
		for _, place := range kube.PodsOf(kind) {
			for _, spec := range descend(object, everywhere(place.Path).steps) {
				if fields, ok := spec.value.(map[string]any); ok && place.In(apiVersion) && pod.marks(fields) {
					if len(found) == 0 {
						pod.Kind, pod.Place = kind, place
						pod.Hook = reach.Get(object.value, change.Path{"metadata", "annotations", "helm.sh/hook"}) != nil
					}
					found = append(found, spec.location)
				}
			}
		}
	}
	return found
}

func (pod *Pod) isIn(out *render.Output) bool { return len(pod.locate(out)) > 0 }

// marks reports whether a spec is this pod's. A pod that is not spelled out has those without a mark.
func (pod *Pod) marks(spec map[string]any) bool {
	if pod.Spec != nil {
		_, marked := spec[pod.Site.Key+mark(pod.Site)]
		return marked
	}
	return !slices.ContainsFunc(slices.Collect(maps.Keys(spec)), func(key string) bool { return strings.Contains(key, markPrefix) })
}

// quickLook settles in one render a pod that takes all its fields, as most in a well-kept chart do.
func (p *Prover) quickLook(pod *Pod) bool {
	state, likely := p.Defaults, map[string][]change.Path{}
	for _, field := range p.config.Fields {
		if likely[field] = p.likelyKeys(pod, field); len(likely[field]) == 0 {
			return false
		}
		state = p.withSamples(state, field, likely[field])
	}
	if pod.entangled(likely) {
		return false
	}
	state, out, ok := p.find(state, pod.Site.Doc.Template, p.showing(pod), pod.isIn, pod.Site.Guards)
	for _, field := range p.config.Fields {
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
			printed := slices.DeleteFunc(slices.Clone(key.Children), func(s *outline.Site) bool { return !slices.ContainsFunc(own, s.Print.Path().Equal) })
			for _, site := range append(printed, key) {
				if slices.ContainsFunc(site.Guards.Beyond(pod.Site.Guards), func(g *outline.Guard) bool {
					if g.Expr.Op != outline.Value || !slices.ContainsFunc(all, g.Expr.Path.Equal) {
						return false
					}
					return !slices.ContainsFunc(own, g.Expr.Path.Equal) || g.Want && site != key && !site.Print.Path().Equal(g.Expr.Path)
				}) {
					return true
				}
			}
		}
	}
	return false
}

// closeLook tries each field and each key on its own. It reports whether the place is a pod.
func (p *Prover) closeLook(pod *Pod) bool {
	clear(pod.Fields)
	out := p.reachPod(pod)
	if len(pod.locations) == 0 {
		ran := out != nil && out.Failure() == nil && (pod.Spec == nil || strings.Contains(out.Text, mark(pod.Site)))
		switch kinds, _ := pod.Site.Object(); {
		case pod.Kind == "" && len(kinds) > 0 && !slices.Contains(kinds, outline.Hole):
			pod.Kind = kinds[0]
			pod.Unreached = "chartmod does not know the kind " + pod.Kind
		case ran && pod.Kind != "":
			pod.Unreached = "its pod spec is not where Kubernetes looks for it"
		case ran, pod.Kind == "" && (pod.Site.Doc.Detached || pod.Spec == nil && (out == nil || out.Failure() == nil || len(p.Outline.Missing) == 0)):
			return false
		default:
			pod.Unreached = p.unreached(out)
		}
		return true
	}
	for _, name := range p.config.Fields {
		if pod.Place.Takes(name) {
			field := p.lookAt(pod, name)
			field.Present = slices.ContainsFunc(pod.locations, func(l location) bool { return len(pod.at(l, name, out)) > 0 })
			pod.Fields[name] = field
		}
	}
	return true
}

// reachPod finds the values with which the pod renders.
func (p *Prover) reachPod(pod *Pod) *render.Output {
	state, out, ok := p.find(p.Defaults, pod.Site.Doc.Template, p.showing(pod), pod.isIn, pod.Site.Guards)
	if ok {
		pod.seen, pod.base, pod.locations = state, state, pod.locate(out)
	}
	return out
}

func (p *Prover) lookAt(pod *Pod, field string) Field {
	run, likely := p.showing(pod), p.likelyKeys(pod, field)
	for _, path := range likely {
		out := run(p.withSamples(pod.base, field, []change.Path{path}))
		if takes := pod.arrivals(out, field, likely); pod.twice(out, field) {
			return Field{Takes: takes, Twice: path}
		} else if len(takes) > 0 {
			return Field{Takes: takes}
		}
	}
	for _, path := range likely {
		one := []change.Path{path}
		for _, read := range p.Outline.ReadsOf(path) {
			if read.Doc != pod.Site.Doc.Home || read.Use == outline.Tested {
				continue
			}
			arrives := func(out *render.Output) bool { return len(pod.arrivals(out, field, one)) > 0 }
			if _, _, ok := p.find(p.withSamples(pod.base, field, one), read.Doc.Template, run, arrives, pod.Site.Guards, read.Guards); ok {
				return Field{Takes: one, Gated: true}
			}
		}
	}
	// A helper or a dump may print keys that the text does not show, and a subchart's helper may read values.
	if pod.Site.Key != "containers" || pod.Site.Doc.Detached || slices.ContainsFunc(pod.Site.Doc.Sites, func(s *outline.Site) bool {
		return s.Parent == pod.Spec && (s.Print != nil || strings.Contains(s.Key, outline.Hole)) ||
			s.Print != nil && s.Print.Helper != nil && !s.Print.Helper.Own && s.Parent.Key == field && s.Parent.Parent == pod.Spec
	}) {
		others := p.declaredKeys(field)
		if top := (change.Path{field}); len(p.library) > 0 && !p.About(top).Declared {
			others = append(slices.Clip(others), top)
		}
		for _, site := range pod.Site.Doc.Sites {
			if _, path := site.Object(); pod.Site.Key != "containers" && site.Print.Path() != nil && pod.Place.Path.Within(path) && site.Print.Dumps() {
				others = append(slices.Clip(others), site.Print.Path().Child(pod.Place.Path[len(path):]...).Child(field))
			}
		}
		return Field{Takes: pod.arrivals(run(p.withSamples(pod.base, field, others)), field, others)}
	}
	return Field{}
}

// twice reports whether an output has two of the spec's keys for a field.
func (pod *Pod) twice(out *render.Output, field string) bool {
	return pod.Spec != nil && len(pod.Spec.Keys(field)) > 1 && slices.ContainsFunc(out.Manifests(), func(m *render.Manifest) bool {
		return m.Object["kind"] == pod.Kind && slices.Contains(m.Duplicates, field)
	})
}

// at returns what a field of a spec holds, or what it inherits.
func (pod *Pod) at(spec location, field string, out *render.Output) []hit {
	hits := spec.child(field).hits(out)
	if field == pod.Place.Inherits {
		spec.steps = spec.steps[:len(spec.steps)-1]
		hits = append(hits, spec.child(field).hits(out)...)
	}
	return hits
}

// arrivals returns the paths whose sample is in the pod's field.
func (pod *Pod) arrivals(out *render.Output, field string, paths []change.Path) []change.Path {
	if out.Err != nil {
		return nil
	}
	var fields []hit
	for _, l := range pod.locate(out) {
		fields = append(fields, pod.at(l, field, out)...)
	}
	return slices.DeleteFunc(slices.Clone(paths), func(path change.Path) bool {
		sample := reach.PodField(field, tagOf(path))
		return !slices.ContainsFunc(fields, func(h hit) bool { return contains(h.value, sample) })
	})
}
