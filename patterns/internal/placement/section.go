package placement

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/outline"
)

// podSettings are the names of values that belong to one workload, by how surely they do.
var podSettings = map[string]int{
	"resources": 4, "replicas": 3, "replicacount": 3, "schedule": 3, "image": 2, "podannotations": 2, "podlabels": 2,
	"podsecuritycontext": 2, "priorityclassname": 2, "securitycontext": 1, "annotations": 1, "restartpolicy": 1, "backofflimit": 1,
}

// Section returns the section of the values that holds a pod's own settings, or nil where that is the top level.
func (p *Planner) Section(pod *rewrite.Pod) change.Path {
	section, known := p.sections[pod]
	if !known {
		section = p.vote(pod)
		p.sections[pod] = section
	}
	return section
}

func (p *Planner) vote(pod *rewrite.Pod) change.Path {
	votes, counted := map[string]int{"": 0}, map[string]bool{}
	cast := func(setting change.Path, weight int) {
		if section := setting.Parent(); !counted[setting.String()] && (len(section) == 0 || p.holdsKeys(section) && p.pass.Default(section) != nil) {
			counted[setting.String()] = true
			votes[section.String()] += weight
		}
	}
	sidecars := sidecarValues(pod)
	for _, read := range pod.Site.Doc.Home.Reads {
		for i, step := range read.Path {
			if weight := podSettings[strings.ToLower(step)]; weight > 0 && !slices.ContainsFunc(sidecars, read.Path.Equal) {
				cast(read.Path[:i+1], weight)
				break
			}
		}
	}
	for _, guard := range pod.Site.Guards.All() {
		for _, value := range guard.Expr.Values() {
			if _, has := votes[value.Path.Parent().String()]; value.Path.Last() == "enabled" && guard.Want && (has || isAuxiliary(pod) || pod.Kind == "CronJob") {
				cast(value.Path, 3)
			}
		}
	}
	best, file := "", words(pod.Site.Doc.Template)
	score := func(section string) int {
		if section != "" && strings.Contains(file, words(change.ParsePath(section).Last())) {
			return votes[section] + 5
		}
		return votes[section]
	}
	for _, section := range slices.Sorted(maps.Keys(votes)) {
		if score(section) > score(best) {
			best = section
		}
	}
	return change.ParsePath(best)
}

// sidecarValues returns the values that only a pod's init containers, and those after its first, print.
func sidecarValues(pod *rewrite.Pod) []change.Path {
	if pod.Spec == nil {
		return nil
	}
	var main, others []change.Path
	for _, list := range slices.Concat(pod.Spec.Keys("containers"), pod.Spec.Keys("initContainers")) {
		first := slices.IndexFunc(list.Children, func(s *outline.Site) bool { return s.Kind == outline.Item && s.Guards == list.Guards })
		for i, item := range list.Children {
			into := &others
			if list.Key == "containers" && (i == first || first < 0) {
				into = &main
			}
			for site := range item.Below() {
				if site.Print != nil {
					for _, value := range site.Print.Expr.Values() {
						*into = append(*into, value.Path)
					}
				}
				for _, guard := range site.Guards.Beyond(list.Guards) {
					for _, value := range guard.Expr.Values() {
						*into = append(*into, value.Path)
					}
				}
			}
		}
	}
	return slices.DeleteFunc(others, func(path change.Path) bool { return slices.ContainsFunc(main, path.Equal) })
}

// holdsKeys reports whether a section can take a key that only a pod reads.
func (p *Planner) holdsKeys(section change.Path) bool {
	value := p.pass.Default(section)
	return (value == nil && !p.pass.Used(section, outline.Tested) || change.TypeOf(value) == change.Object) && section[0] != "global" && !slices.Contains(section, change.Each) &&
		!p.pass.InSubchart(section) && !p.pass.Used(section, outline.Dumped, outline.Ranged, outline.Paired) && (value == nil || !p.isSwitch(section))
}

// isSwitch reports whether a section is empty, and a condition asks whether it is.
func (p *Planner) isSwitch(section change.Path) bool {
	entries, _ := p.pass.Default(section).(map[string]any)
	return len(entries) == 0 && p.pass.Used(section, outline.Tested)
}

var notWord = regexp.MustCompile(`[^a-zA-Z0-9]+`)

// words makes names comparable: templates/node-agent.yaml has nodeAgent in it.
func words(name string) string { return strings.ToLower(notWord.ReplaceAllString(name, "")) }

// newSection names a section after a pod's template: initJob for templates/init-job.yaml.
func (p *Planner) newSection(pod *rewrite.Pod) change.Path {
	name := strings.TrimPrefix(pod.Site.Doc.Template, "templates/")
	name = strings.TrimSuffix(name, path.Ext(name))
	if folder, _, nested := strings.Cut(name, "/"); nested && strings.HasPrefix(folder, "test") {
		name = folder
	}
	var parts []string
	for _, part := range notWord.Split(name, -1) {
		if part != "" && !unicode.IsDigit(rune(part[0])) && !slices.Contains(parts, part) {
			parts = append(parts, part)
		}
	}
	section := ""
	for _, part := range parts {
		section = join(section, part)
	}
	for section == "" || !p.holdsKeys(change.Path{section}) {
		section = join(section, "pod")
	}
	return change.Path{section}
}

// join writes two words as one, in camel case.
func join(prefix, word string) string {
	if prefix == "" {
		return word
	}
	return prefix + strings.ToUpper(word[:1]) + word[1:]
}
