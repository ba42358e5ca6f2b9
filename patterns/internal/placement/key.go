// Package placement decides which value a field of a pod is read from, and
// writes the lines that read it in the chart's own manner.
package placement

import (
	"slices"
	"strings"

	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/kube"
	"chartmod/rewrite/outline"
)

// A Planner plans for the pods of one chart.
type Planner struct {
	pass        *rewrite.Pass
	pods        []*rewrite.Pod
	sections    map[*rewrite.Pod]change.Path
	models      []model
	byComponent *bool
	takers      map[[2]string][]*rewrite.Pod // by field and value
	byDoc       map[*outline.Document][]*rewrite.Pod
	byPlace     map[outline.Place][]*rewrite.Pod
}

// New returns a planner for the chart of a pass.
func New(pass *rewrite.Pass) *Planner {
	p := &Planner{
		pass: pass, pods: pass.Pods(), sections: map[*rewrite.Pod]change.Path{},
		takers: map[[2]string][]*rewrite.Pod{}, byDoc: map[*outline.Document][]*rewrite.Pod{}, byPlace: map[outline.Place][]*rewrite.Pod{},
	}
	for _, pod := range p.pods {
		p.byDoc[pod.Site.Doc], p.byPlace[pod.Site.Place()] = append(p.byDoc[pod.Site.Doc], pod), append(p.byPlace[pod.Site.Place()], pod)
		for field, seen := range pod.Fields {
			for _, path := range seen.Takes {
				key := [2]string{field, path.String()}
				p.takers[key] = append(p.takers[key], pod)
			}
		}
	}
	return p
}

// A stem is what the keys of one pod have in common: `web.` in web.tolerations, `web` in webTolerations.
type stem struct {
	section change.Path
	prefix  string
}

func (s stem) key(field string) change.Path { return s.section.Child(join(s.prefix, field)) }

func stemOf(path change.Path, field string) stem {
	prefix, named := strings.CutSuffix(path.Last(), join("x", field)[1:])
	if !named {
		prefix = ""
	}
	return stem{path.Parent(), prefix}
}

// Named reports whether a value is called after a field.
func Named(path change.Path, field string) bool {
	return len(path) > 0 && stemOf(path, field).key(field).Equal(path) && !slices.Contains([]string{"pod", "node", "podAnti", "anti", "session"}, stemOf(path, field).prefix)
}

// Prints returns the values called after a field that a pod's manifest prints, wherever they land.
func (p *Planner) Prints(pod *rewrite.Pod, field string) []*outline.Site {
	return slices.DeleteFunc(slices.Clone(pod.Site.Doc.Sites), func(s *outline.Site) bool {
		return s.Block != nil || !Named(s.Print.Path(), field) || slices.ContainsFunc(p.byDoc[s.Doc], func(other *rewrite.Pod) bool {
			return other != pod && other.Spec != pod.Spec && other.Spec != nil && s.Under(other.Spec)
		})
	})
}

// stems returns those of the scheduling keys that a pod reads already, its own section's first.
func (p *Planner) stems(pod *rewrite.Pod) []stem {
	var stems []stem
	for _, field := range kube.SchedulingFields() {
		paths := slices.Clone(pod.Fields[field].Takes)
		for _, site := range p.Prints(pod, field) {
			paths = append(paths, site.Print.Path())
		}
		for _, path := range paths {
			if s := stemOf(path, field); path[0] != "global" && Named(path, field) && !slices.ContainsFunc(s.section, func(step string) bool { return Named(change.Path{step}, field) }) {
				stems = append(stems, s)
			}
		}
	}
	if i := slices.IndexFunc(stems, func(s stem) bool { return s.section.Equal(p.Section(pod)) }); i > 0 {
		stems[0], stems[i] = stems[i], stems[0]
	}
	return stems
}

// Declared reports whether values.yaml shows a key, if only in a comment.
func (p *Planner) Declared(path change.Path) bool {
	about := p.pass.About(path)
	return about.Declared || about.Commented
}

func (p *Planner) declaresAny(section change.Path) bool {
	return slices.ContainsFunc(kube.SchedulingFields(), func(field string) bool {
		return p.Declared(section.Child(field)) && p.means(section.Child(field), field)
	})
}

// Dead returns the key that a pod's own section declares for a field, if no template reads it. At the
// top level that may be a leftover, and counts only where the chart does not show what the pod reads instead.
func (p *Planner) Dead(pod *rewrite.Pod, field string, instead change.Path) change.Path {
	section := p.Section(pod)
	if key := section.Child(field); (len(section) > 0 || !p.Declared(instead)) && p.Declared(key) && p.means(key, field) && len(p.pass.ReadsOf(key)) == 0 && !p.pass.Exposed(key) {
		return key
	}
	return nil
}

// means reports whether a value can stand for a field: it is no word, no switch, and no section of other values.
func (p *Planner) means(path change.Path, field string) bool {
	if p.taken(path, field, nil) {
		return true
	}
	want, value := kube.PodSpec().Field(field).Shape(), p.pass.Default(path)
	got := change.TypeOf(value)
	if got != "" && value != "" && got.Collection() != want.Collection() || len(p.pass.ReadsBelow(path)) > 0 || want.Collection() && p.pass.Used(path, outline.Compared) {
		return false
	}
	// Whoever sets it today does so for what the templates do with it: a switch, one item, a volume's affinity.
	prints := p.pass.PrintsOf(path)
	return len(p.pass.ReadsOf(path)) == 0 || len(prints) > 0 && !slices.ContainsFunc(prints, func(s *outline.Site) bool {
		return s.Parent.Key != field && !strings.HasSuffix(s.Parent.Key, "/"+field) && !s.Doc.Detached
	})
}

// taken reports whether a pod other than except takes a value.
func (p *Planner) taken(path change.Path, field string, except *rewrite.Pod) bool {
	return slices.ContainsFunc(p.takers[[2]string{field, path.String()}], func(pod *rewrite.Pod) bool {
		return except == nil || pod.Site.Place() != except.Site.Place()
	})
}

// Shared reports whether people may set a value today, for the sake of another pod.
func (p *Planner) Shared(pod *rewrite.Pod, path change.Path, field string) bool {
	return p.pass.WasRead(path) && p.taken(path, field, pod)
}

// Key returns the value that a pod should read a field from.
func (p *Planner) Key(pod *rewrite.Pod, field string) change.Path {
	key := p.preferred(pod, field)
	if _, reachable := pod.Site.Scope.Ref(key, false); !reachable && slices.Contains(key, change.Each) {
		key = change.Path{field}
	}
	// A key that is set for another pod would move this one too.
	if !p.means(key, field) || p.pass.InUse(key) && p.taken(key, field, pod) {
		return p.Private(pod, field)
	}
	return key
}

func (p *Planner) preferred(pod *rewrite.Pod, field string) change.Path {
	section := p.Section(pod)
	if len(section) > 0 && p.Declared(section.Child(field)) {
		return section.Child(field)
	}
	if prints := p.Prints(pod, field); len(prints) > 0 && prints[0].Parent.Key == field && prints[0].Print.Path()[0] != "global" {
		return prints[0].Print.Path()
	}
	if stems := p.stems(pod); len(stems) > 0 {
		if key := stems[0].key(field); slices.Contains(kube.SchedulingFields(), field) || p.Declared(key) || !p.Declared(change.Path{field}) {
			return key
		}
		return change.Path{field}
	}
	if len(section) > 0 && p.declaresAny(section) {
		return section.Child(field)
	}
	if served := p.served(pod); served != nil {
		if takes := served.Fields[field].Takes; len(takes) > 0 && takes[0][0] != "global" {
			return takes[0]
		}
		return p.preferred(served, field)
	}
	switch {
	case len(section) > 0 && (p.pass.PerComponent() || p.componentwise()):
		return section.Child(field)
	case pod.Kind == "DaemonSet" && slices.ContainsFunc(p.pods, func(other *rewrite.Pod) bool {
		return isWorkload(other) && other.Kind != pod.Kind && !areModes(pod, other)
	}):
		return p.Private(pod, field)
	default:
		return change.Path{field}
	}
}

// Private returns a key for a field that no other pod reads.
func (p *Planner) Private(pod *rewrite.Pod, field string) change.Path {
	free := func(key change.Path) bool {
		return p.means(key, field) && !p.pass.InUse(key) && !p.Shared(pod, key, field)
	}
	section := p.Section(pod)
	sharesSection := slices.ContainsFunc(p.pods, func(other *rewrite.Pod) bool {
		return isWorkload(other) && other.Kind != pod.Kind && p.Section(other).Equal(section) && !areModes(pod, other)
	})
	if len(section) > 0 && !sharesSection && free(section.Child(field)) {
		return section.Child(field)
	}
	section = p.newSection(pod)
	for !free(section.Child(field)) {
		section = change.Path{join(section[0], "pod")}
	}
	return section.Child(field)
}

// componentwise reports whether the chart keeps scheduling keys in sections, and none at the top.
func (p *Planner) componentwise() bool {
	if p.byComponent == nil {
		p.byComponent = new(p.keepsKeysInSections())
	}
	return *p.byComponent
}

func (p *Planner) keepsKeysInSections() bool {
	inSection := false
	for _, pod := range p.pods {
		for _, s := range p.stems(pod) {
			if len(s.section) == 0 && s.prefix == "" {
				return false
			}
			inSection = true
		}
		inSection = inSection || len(p.Section(pod)) > 0 && p.declaresAny(p.Section(pod))
	}
	return inSection
}

// Fallback returns the global value to which the chart's other pods fall back for a field, or nil.
func (p *Planner) Fallback(field string) change.Path {
	global := change.Path{"global", field}
	if p.pass.InUse(global) || p.pass.TextOnly(global) || !p.pass.WasRead(global) || !slices.Contains(kube.SchedulingFields(), field) {
		return nil
	}
	for _, read := range p.pass.ReadsOf(global) {
		if slices.ContainsFunc(p.pods, func(pod *rewrite.Pod) bool { return pod.Site.Doc.Home == read.Doc && len(pod.Fields[field].Takes) > 0 }) {
			return global
		}
	}
	return nil
}
