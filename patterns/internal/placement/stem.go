package placement

import (
	"slices"
	"strings"

	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/kube"
	"chartmod/rewrite/outline"
)

// This file tells which scheduling keys a chart has already.

// A stem is what the keys of one pod have in common: `web.` in web.tolerations, `web` in webTolerations.
type stem struct {
	section change.Path
	prefix  string
}

func (s stem) key(field string) change.Path { return s.section.Child(join(s.prefix, field)) }

// isCommon reports whether keys with this stem are for the whole chart, as commonTolerations is.
func (s stem) isCommon() bool {
	return len(s.section) == 0 && slices.Contains([]string{"", "common", "global"}, s.prefix) || isGlobal(s.section)
}

func stemOf(path change.Path, field string) stem {
	prefix, named := strings.CutSuffix(path.Last(), join("x", field)[1:])
	if !named {
		prefix = ""
	}
	return stem{path.Parent(), prefix}
}

func isGlobal(path change.Path) bool { return len(path) > 0 && path[0] == "global" }

func isScheduling(field string) bool { return slices.Contains(kube.SchedulingFields(), field) }

// otherAffinities are the prefixes with which "Affinity" is no pod's whole affinity.
var otherAffinities = []string{"pod", "node", "podAnti", "anti", "session"}

// Named reports whether a value is called after a field.
func Named(path change.Path, field string) bool {
	s := stemOf(path, field)
	return len(path) > 0 && s.key(field).Equal(path) && !slices.Contains(otherAffinities, s.prefix)
}

// Prints returns the values called after a field that a pod's manifest prints, wherever they land.
func (p *Planner) Prints(pod *rewrite.Pod, field string) []*outline.Site {
	var prints []*outline.Site
	for _, site := range pod.Site.Doc.Sites {
		holdsIt := func(other *rewrite.Pod) bool {
			return other != pod && other.Spec != pod.Spec && other.Spec != nil && site.Under(other.Spec)
		}
		isNamed := site.Block == nil && Named(site.Print.Path(), field)
		if isNamed && !slices.ContainsFunc(p.byDoc[site.Doc], holdsIt) && !p.IsElsewhere(pod, site.Guards) {
			prints = append(prints, site)
		}
	}
	return prints
}

// IsElsewhere reports whether conditions are those of another pod, which is written into the same spec as this one:
//
//	spec:
//	  {{- if .Values.mysql.enabled }}
//	  containers: ...
//	  nodeSelector: ...
//	  {{- end }}
//	  {{- if .Values.postgres.enabled }} ...
func (p *Planner) IsElsewhere(pod *rewrite.Pod, conditions *outline.Guard) bool {
	return slices.ContainsFunc(p.byDoc[pod.Site.Doc], func(other *rewrite.Pod) bool {
		return other.Spec == pod.Spec && slices.ContainsFunc(other.Site.Guards.Beyond(pod.Site.Guards), conditions.Within)
	})
}

// stemsOf returns the stems of the scheduling keys that a pod reads: its own section's first,
// then the commonest, and `global` last.
func (p *Planner) stemsOf(pod *rewrite.Pod) []stem {
	stems, known := p.stems[pod]
	if known {
		return stems
	}
	for _, field := range kube.SchedulingFields() {
		paths := slices.Clone(pod.Fields[field].Takes)
		for _, site := range p.Prints(pod, field) {
			paths = append(paths, site.Print.Path())
		}
		isField := func(step string) bool { return Named(change.Path{step}, field) }
		for _, path := range paths {
			if Named(path, field) && !slices.ContainsFunc(path.Parent(), isField) {
				stems = append(stems, stemOf(path, field))
			}
		}
	}
	uses := map[string]int{}
	for _, s := range stems {
		uses[s.key("").String()]++
	}
	rank := func(s stem) int {
		switch {
		case isGlobal(s.section):
			return 0
		case len(s.section) > 0 && s.section.Equal(p.Section(pod)):
			return len(stems) + 1
		}
		return uses[s.key("").String()]
	}
	slices.SortStableFunc(stems, func(a, b stem) int { return rank(b) - rank(a) })
	p.stems[pod] = stems
	return stems
}

// oldStems is stemsOf without the keys that edits have brought, so that one edit does not pass for a habit.
func (p *Planner) oldStems(pod *rewrite.Pod) []stem {
	return slices.DeleteFunc(slices.Clone(p.stemsOf(pod)), func(s stem) bool {
		return !slices.ContainsFunc(kube.SchedulingFields(), func(field string) bool {
			key := s.key(field)
			// The outline does not see what a subchart's helper reads.
			return p.pass.WasRead(key) || p.Declared(key) || len(p.pass.ReadsOf(key)) == 0 && p.taken(key, field, nil)
		})
	})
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
	key := section.Child(field)
	isLeftover := len(section) == 0 && p.Declared(instead)
	isUnread := len(p.pass.ReadsOf(key)) == 0 && !p.pass.Exposed(key)
	if !isLeftover && isUnread && p.Declared(key) && p.means(key, field) {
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
	hasOtherShape := got != "" && value != "" && got.Collection() != want.Collection()
	isWord := want.Collection() && p.pass.Used(path, outline.Compared)
	if hasOtherShape || isWord || len(p.pass.ReadsBelow(path)) > 0 {
		return false
	}
	prints := p.pass.PrintsOf(path)
	if len(prints) == 0 {
		// A condition that asks for `nodeSelector: {}` is a slip. One that asks for an undeclared key is a switch.
		isPassed := p.pass.Used(path, outline.Passed, outline.Ranged, outline.Paired, outline.Dumped)
		return len(p.pass.ReadsOf(path)) == 0 || got == want && want.Collection() && !isPassed
	}
	// Whoever sets it today does so for what the templates do with it: one item, a volume's affinity.
	return !slices.ContainsFunc(prints, func(s *outline.Site) bool {
		return s.Parent.Key != field && !strings.HasSuffix(s.Parent.Key, "/"+field) && !s.Doc.Detached
	})
}
