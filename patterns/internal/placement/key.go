// Package placement decides which value a field of a pod is read from, and
// writes the lines that read it in the chart's own manner.
package placement

import (
	"slices"
	"sync"

	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/kube"
	"chartmod/rewrite/outline"
)

// A Planner plans for the pods of one chart.
type Planner struct {
	pass     *rewrite.Pass
	pods     []*rewrite.Pod
	sections map[*rewrite.Pod]change.Path
	stems    map[*rewrite.Pod][]stem
	keys     map[podField]change.Path
	takers   map[fieldValue][]*rewrite.Pod
	byDoc    map[*outline.Document][]*rewrite.Pod
	byPlace  map[outline.Place][]*rewrite.Pod

	models    func() []model
	workloads func() []*rewrite.Pod // the main one first
	habit     func() habit
	// SchedulesLast reports whether most of the chart's pods have their scheduling keys after their containers.
	SchedulesLast func() bool
}

type podField struct {
	pod   *rewrite.Pod
	field string
}

type fieldValue struct{ field, value string }

// New returns a planner for the chart of a pass.
func New(pass *rewrite.Pass) *Planner {
	p := &Planner{
		pass:     pass,
		pods:     pass.Pods(),
		sections: map[*rewrite.Pod]change.Path{},
		stems:    map[*rewrite.Pod][]stem{},
		keys:     map[podField]change.Path{},
		takers:   map[fieldValue][]*rewrite.Pod{},
		byDoc:    map[*outline.Document][]*rewrite.Pod{},
		byPlace:  map[outline.Place][]*rewrite.Pod{},
	}
	p.models = sync.OnceValue(p.findModels)
	p.workloads = sync.OnceValue(p.rankWorkloads)
	p.habit = sync.OnceValue(p.learnHabit)
	p.SchedulesLast = sync.OnceValue(p.schedulesLast)
	for _, pod := range p.pods {
		p.byDoc[pod.Site.Doc] = append(p.byDoc[pod.Site.Doc], pod)
		p.byPlace[pod.Site.Place()] = append(p.byPlace[pod.Site.Place()], pod)
		for field, seen := range pod.Fields {
			for _, path := range seen.Takes {
				key := fieldValue{field, path.String()}
				p.takers[key] = append(p.takers[key], pod)
			}
		}
	}
	return p
}

// Key returns the value that a pod should read a field from.
func (p *Planner) Key(pod *rewrite.Pod, field string) change.Path {
	key, known := p.keys[podField{pod, field}]
	if !known {
		if key = p.wanted(pod, field); !p.means(key, field) || p.movesOut(pod, field) {
			key = p.private(pod, field)
		}
		p.keys[podField{pod, field}] = key
	}
	return key
}

// movesOut reports whether a pod needs a key of its own for a field, as the usual one is another pod's.
// A pod that reads no key yet gets all of them in one place.
func (p *Planner) movesOut(pod *rewrite.Pod, field string) bool {
	isBarred := func(field string) bool {
		return len(pod.Fields[field].Takes) == 0 && p.isAnothers(pod, p.wanted(pod, field), field)
	}
	if isBarred(field) {
		return true
	}
	return isScheduling(field) && len(p.stemsOf(pod)) == 0 && slices.ContainsFunc(kube.SchedulingFields(), isBarred)
}

// wanted returns the key that the chart's habits suggest, whether or not the pod may share it.
func (p *Planner) wanted(pod *rewrite.Pod, field string) change.Path {
	key := p.begun(pod, field)
	if key == nil {
		key = p.fresh(pod, field)
	}
	if _, reachable := pod.Site.Scope.Ref(key, false); !reachable && slices.Contains(key, change.Each) {
		return change.Path{field} // it is a key of an item that only another template ranges over
	}
	return key
}

// begun returns the key beside those that a pod reads already or that its section declares, or nil.
func (p *Planner) begun(pod *rewrite.Pod, field string) change.Path {
	section := p.Section(pod)
	if len(section) > 0 && p.Declared(section.Child(field)) {
		return section.Child(field)
	}
	prints := p.Prints(pod, field)
	if len(prints) > 0 && prints[0].Parent.Key == field && !isGlobal(prints[0].Print.Path()) {
		return prints[0].Print.Path()
	}
	stems := p.stemsOf(pod)
	if len(section) > 0 && p.declaresAny(section) && (len(stems) == 0 || isGlobal(stems[0].section)) {
		return section.Child(field)
	}
	if len(stems) == 0 {
		return nil
	}
	if key := stems[0].key(field); isGlobal(key) && !p.Declared(key) && !p.pass.WasRead(key) {
		return nil // a new global key would promise to move every pod, and those of the other charts of a release
	}
	// Fields such as imagePullSecrets are often kept at the top, in charts that schedule each component apart.
	if key := stems[0].key(field); isScheduling(field) || p.Declared(key) || !p.Declared(change.Path{field}) {
		return key
	}
	return change.Path{field}
}

// fresh returns the key for a pod that has no scheduling key so far.
func (p *Planner) fresh(pod *rewrite.Pod, field string) change.Path {
	if !isTest(pod) && p.keepsApart(pod) {
		if section := p.Section(pod); len(section) > 0 {
			return section.Child(field)
		}
		if own := p.ownSections(pod); isAuxiliary(pod) && len(own) > 0 && p.holdsKeys(own[0]) {
			return own[0].Child(field)
		}
	}
	if leader := p.leader(pod); leader != nil {
		switch takes := leader.Fields[field].Takes; {
		case len(takes) > 0:
			return takes[max(slices.IndexFunc(takes, func(path change.Path) bool { return !isGlobal(path) }), 0)]
		case slices.Contains(p.workloads(), pod):
			return p.wanted(leader, field)
		default:
			return p.Key(leader, field)
		}
	}
	if shared, ok := p.common(pod); ok {
		return shared.key(field)
	}
	return p.private(pod, field)
}

// A habit is where a chart kept its scheduling keys before any edit. Each field counts pods.
type habit struct {
	workloads   int // workloads that read some key
	apart       int // workloads with keys in a section
	jobsApart   int // Jobs, hooks and tests with keys in a section that no workload reads
	jobsSharing int // Jobs and hooks that have a section, and yet read the top level
	sharing     int // side components that have a section, and yet read the top level
}

func (p *Planner) learnHabit() habit {
	var h habit
	var ofWorkloads []change.Path
	for _, pod := range p.workloads() {
		stems, section := p.oldStems(pod), p.Section(pod)
		switch {
		case len(stems) > 0 && !stems[0].isCommon():
			h.apart, ofWorkloads = h.apart+1, append(ofWorkloads, stems[0].section)
		case len(section) > 0 && p.declaresAny(section):
			h.apart, ofWorkloads = h.apart+1, append(ofWorkloads, section)
		case len(stems) > 0 && len(section) > 0 && pod != p.main():
			h.sharing++
		}
		if len(stems) > 0 {
			h.workloads++
		}
	}
	for _, pod := range p.pods {
		stems := p.oldStems(pod)
		if len(stems) > 0 && !stems[0].isCommon() && !slices.ContainsFunc(ofWorkloads, stems[0].section.Equal) {
			h.jobsApart++
		} else if len(stems) > 0 && len(p.Section(pod)) > 0 && !slices.Contains(p.workloads(), pod) {
			h.jobsSharing++
		}
	}
	return h
}

// keepsApart reports whether the chart gives components like this pod keys of their own.
func (p *Planner) keepsApart(pod *rewrite.Pod) bool {
	h := p.habit()
	if _, hasCommon := p.commonStem(); hasCommon && !slices.Contains(p.workloads(), pod) {
		return p.pass.PerComponent() || h.jobsApart > h.jobsSharing
	}
	return p.pass.PerComponent() || h.apart > h.sharing
}

// commonStem returns the stem of most of the main workload's keys, if that is for the whole chart.
func (p *Planner) commonStem() (stem, bool) {
	main := p.main()
	if main == nil {
		return stem{}, false
	}
	stems := p.oldStems(main)
	if len(stems) > 0 && stems[0].isCommon() {
		return stems[0], true
	}
	// A global key beside a section's own is only its fallback.
	common := slices.DeleteFunc(slices.Clone(stems), func(s stem) bool { return !s.isCommon() || isGlobal(s.section) })
	if 2*len(common) > len(stems) {
		return common[0], true
	}
	return stem{}, false
}

// common returns the stem that is for the whole chart, and whether a pod should read it.
func (p *Planner) common(pod *rewrite.Pod) (stem, bool) {
	if shared, ok := p.commonStem(); ok {
		return shared, true
	}
	if pod == p.main() && len(p.Section(pod)) == 0 {
		return stem{}, true // the top level is its own section
	}
	// In a chart of hooks, such as an umbrella, a key at the top would promise to move much more than it does.
	lasting := slices.ContainsFunc(p.pods, func(other *rewrite.Pod) bool { return !other.Hook && !isTest(other) })
	if p.main() == nil && len(p.Section(pod)) > 0 {
		lasting = false // the same holds where it has only Jobs, and this one is a part of it
	}
	return stem{}, p.habit().workloads == 0 && lasting || p.declaresAny(nil) && p.main() == nil
}

// Fallback returns the global value that counts for a field while a pod's own key is not set, or nil.
func (p *Planner) Fallback(pod *rewrite.Pod, field string) change.Path {
	global, key := change.Path{"global", field}, p.Key(pod, field)
	if !isScheduling(field) || isGlobal(key) || p.pass.InUse(global) || p.pass.TextOnly(global) {
		return nil
	}
	if p.isAnothers(pod, global, field) {
		return nil
	}
	if p.Declared(global) && !p.pass.WasRead(key) && p.means(global, field) {
		return global
	}
	for _, read := range p.pass.ReadsOf(global) {
		fallsBack := func(other *rewrite.Pod) bool {
			return other.Site.Doc.Home == read.Doc && len(other.Fields[field].Takes) > 0
		}
		if p.pass.WasRead(global) && slices.ContainsFunc(p.pods, fallsBack) {
			return global
		}
	}
	return nil
}
