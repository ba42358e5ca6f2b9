package placement

import (
	"slices"
	"strings"

	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/outline"
)

// This file finds a section for a pod that can share no key.

// private returns a key for a field that is the pod's alone.
func (p *Planner) private(pod *rewrite.Pod, field string) change.Path {
	isFree := func(section change.Path) bool {
		key := section.Child(field)
		return p.means(key, field) && !p.pass.InUse(key) && !p.Shared(pod, key, field) && !p.isTenanted(section, pod)
	}
	if section := p.Section(pod); len(section) > 0 && isFree(section) {
		return section.Child(field)
	}
	for _, section := range p.otherSections(pod) {
		if p.holdsKeys(section) && isFree(section) {
			return section.Child(field)
		}
	}
	for name := range sectionNames(pod) {
		if section := (change.Path{name}); p.holdsKeys(section) && isFree(section) {
			return section.Child(field)
		}
	}
	return nil // the names never run out
}

// otherSections returns the sections that suit a pod which keeps no settings in any, before one is made up for it:
// one that is about this pod alone, that of a workload's switch, or one for all hooks or all Jobs.
func (p *Planner) otherSections(pod *rewrite.Pod) []change.Path {
	sections := p.ownSections(pod)
	for _, path := range switches(pod) {
		if isAuxiliary(pod) || path.Last() != "enabled" || len(path) == 1 {
			continue
		}
		// A helper that writes the pods of puller.hook and puller.continuous takes its keys from puller.
		isNotUnderIt := func(other *rewrite.Pod) bool { return !slices.ContainsFunc(switches(other), path.Equal) }
		section := path.Parent()
		if len(section) > 1 && slices.ContainsFunc(p.byPlace[pod.Site.Place()], isNotUnderIt) {
			section = section.Parent()
		}
		sections = append(sections, section)
	}
	isBare := func(other *rewrite.Pod) bool {
		return isAuxiliary(other) && !isTest(other) && len(p.Section(other)) == 0
	}
	isAnotherJob := func(other *rewrite.Pod) bool {
		return isBare(other) && !other.Hook && other.Site.Place() != pod.Site.Place()
	}
	if isBare(pod) && pod.Hook {
		sections = append(sections, change.Path{"hooks"})
	} else if isBare(pod) && slices.ContainsFunc(p.pods, isAnotherJob) {
		sections = append(sections, change.Path{"jobs"})
	}
	return sections
}

// ownSections returns the top-level sections that no other pod reads,
// and that hold a pod's image or its switch, or name its template.
func (p *Planner) ownSections(pod *rewrite.Pod) []change.Path {
	var sections []change.Path
	images, file := imageValues(pod), squashed(strings.TrimPrefix(pod.Site.Doc.Template, "templates/"))
	for _, read := range pod.Site.Doc.Home.Reads {
		if len(read.Path) < 2 || slices.ContainsFunc(sections, read.Path[:1].Equal) {
			continue
		}
		section := read.Path[:1:1]
		isItsImage := func(image change.Path) bool { return image.Within(section.Child("image")) }
		isOthers := func(other *outline.Read) bool { return other.Doc != read.Doc && len(p.byDoc[other.Doc]) > 0 }
		isItsSwitch := slices.ContainsFunc(switches(pod), section.Child("enabled").Equal)
		isAbout := isItsSwitch || slices.ContainsFunc(images, isItsImage) || strings.Contains(file, squashed(section[0]))
		if isAbout && !slices.ContainsFunc(p.pass.ReadsBelow(section), isOthers) {
			sections = append(sections, section)
		}
	}
	return sections
}

// isTenanted reports whether a section holds the settings of a workload of another kind than a pod's.
func (p *Planner) isTenanted(section change.Path, pod *rewrite.Pod) bool {
	return slices.ContainsFunc(p.workloads(), func(other *rewrite.Pod) bool {
		differs := other.Kind != pod.Kind && !areModes(pod, other) || systemOf(other) != systemOf(pod)
		return differs && p.Section(other).Equal(section) && p.outranks(other, pod)
	})
}
