package placement

import (
	"iter"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/kube"
	"chartmod/rewrite/outline"
)

// podSettings are the names of values that belong to one workload, by how surely they do.
var podSettings = map[string]int{
	"resources": 4, "replicas": 3, "replicacount": 3, "schedule": 3,
	"image": 2, "podannotations": 2, "podlabels": 2, "podsecuritycontext": 2, "priorityclassname": 2,
	"securitycontext": 1, "annotations": 1, "restartpolicy": 1, "backofflimit": 1,
}

const (
	switchVotes = 2 // for the section of the switch that turns the pod on
	nameVotes   = 5 // for a section that the template is named after
	unreadVotes = 1 // for one that declares a scheduling key which waits for its pod
	// A section with an image alone, or a switch alone, is about something else: a tool, or a feature.
	leastVotes = 3
)

// Section returns the section of the values that holds a pod's own settings, or nil where that is the top level.
func (p *Planner) Section(pod *rewrite.Pod) change.Path {
	section, known := p.sections[pod]
	if !known {
		section = p.elect(pod)
		p.sections[pod] = section
	}
	return section
}

func (p *Planner) elect(pod *rewrite.Pod) change.Path {
	votes := p.votes(pod)
	best, top := "", max(votes[""], leastVotes-1)
	file := squashed(strings.TrimPrefix(pod.Site.Doc.Template, "templates/"))
	for _, section := range slices.Sorted(maps.Keys(votes)) {
		score := votes[section]
		if section != "" && strings.Contains(file, squashed(change.ParsePath(section).Last())) {
			score += nameVotes
		}
		if section != "" && p.hasUnreadKey(change.ParsePath(section)) {
			score += unreadVotes
		}
		if score > top {
			best, top = section, score
		}
	}
	return change.ParsePath(best)
}

func (p *Planner) hasUnreadKey(section change.Path) bool {
	return slices.ContainsFunc(kube.SchedulingFields(), func(field string) bool {
		return p.Declared(section.Child(field)) && !p.pass.WasRead(section.Child(field))
	})
}

// votes weighs, by section, the settings that a pod's manifest reads.
func (p *Planner) votes(pod *rewrite.Pod) map[string]int {
	votes, counted := map[string]int{}, map[string]bool{}
	cast := func(setting change.Path, weight int) {
		section := setting.Parent()
		if !counted[setting.String()] && (len(section) == 0 || p.holdsKeys(section) && p.pass.Default(section) != nil) {
			counted[setting.String()] = true
			votes[section.String()] += weight
		}
	}
	sidecars := sidecarValues(pod)
	for _, read := range pod.Site.Doc.Home.Reads {
		for i, step := range read.Path {
			weight := podSettings[strings.ToLower(step)]
			if weight > 0 && !slices.ContainsFunc(sidecars, read.Path.Equal) && !p.IsElsewhere(pod, read.Guards) {
				cast(read.Path[:i+1], weight)
				break
			}
		}
	}
	for _, guard := range pod.Site.Guards.All() {
		for _, value := range pathsOf(guard.Expr) {
			_, hasSettings := votes[value.Parent().String()]
			if value.Last() == "enabled" && guard.Want && (hasSettings || isAuxiliary(pod) || pod.Kind == "CronJob") {
				cast(value, switchVotes)
			}
		}
	}
	return votes
}

// sidecarValues returns the values that only a pod's init containers, and those after its first, print.
func sidecarValues(pod *rewrite.Pod) []change.Path {
	var main, others []change.Path
	for _, list := range slices.Concat(specKeys(pod, "containers"), specKeys(pod, "initContainers")) {
		first := slices.IndexFunc(list.Children, func(s *outline.Site) bool {
			return s.Kind == outline.Item && s.Guards == list.Guards
		})
		for i, item := range list.Children {
			if list.Key == "containers" && (i == first || first < 0) {
				main = append(main, valuesBelow(item)...)
			} else {
				others = append(others, valuesBelow(item)...)
			}
		}
	}
	return slices.DeleteFunc(others, func(path change.Path) bool { return slices.ContainsFunc(main, path.Equal) })
}

// valuesBelow returns the values that an item of a list prints, or asks for.
func valuesBelow(item *outline.Site) []change.Path {
	var paths []change.Path
	for site := range item.Below() {
		if site.Print != nil {
			paths = append(paths, pathsOf(site.Print.Expr)...)
		}
		for _, guard := range site.Guards.Beyond(item.Parent.Guards) {
			paths = append(paths, pathsOf(guard.Expr)...)
		}
	}
	return paths
}

// holdsKeys reports whether a section can take a key that only a pod reads.
func (p *Planner) holdsKeys(section change.Path) bool {
	if isGlobal(section) || slices.Contains(section, change.Each) || p.pass.InSubchart(section) {
		return false
	}
	value := p.pass.Default(section)
	entries, isMap := value.(map[string]any)
	// Its first key would turn on whatever asks whether the section is empty.
	isSwitch := len(entries) == 0 && p.pass.Used(section, outline.Tested)
	isUsedWhole := p.pass.Used(section, outline.Dumped, outline.Ranged, outline.Paired)
	return (value == nil || isMap) && !isSwitch && !isUsedWhole
}

var notWord = regexp.MustCompile(`[^a-zA-Z0-9]+`)

// squashed makes names comparable: templates/node-agent.yaml has nodeAgent in it.
func squashed(name string) string { return strings.ToLower(notWord.ReplaceAllString(name, "")) }

// kindWords are the parts of a file's name that say what kind of workload it holds, and not which.
var kindWords = []string{"deployment", "deploy", "dep", "statefulset", "sts", "ss", "daemonset", "ds", "workloads"}

// fileWords splits the name of a pod's template.
func fileWords(pod *rewrite.Pod) []string {
	name := strings.TrimPrefix(pod.Site.Doc.Template, "templates/")
	var parts []string
	for _, part := range notWord.Split(strings.TrimSuffix(name, path.Ext(name)), -1) {
		if part != "" && !unicode.IsDigit(rune(part[0])) && !slices.Contains(parts, part) {
			parts = append(parts, part)
		}
	}
	return parts
}

// ownWords is fileWords without the kind: "cache" for templates/cache-deployment.yaml.
func ownWords(pod *rewrite.Pod) []string {
	return slices.DeleteFunc(fileWords(pod), func(word string) bool {
		return slices.Contains(kindWords, strings.ToLower(word))
	})
}

// sectionNames yields names for a pod's own section without end, the best first: initJob for templates/init-job.yaml.
func sectionNames(pod *rewrite.Pod) iter.Seq[string] {
	choices := [][]string{ownWords(pod), fileWords(pod)}
	if len(choices[0]) == 0 && pod.Kind != "" {
		choices[1] = []string{strings.ToLower(pod.Kind)}
	} else if isTest(pod) {
		choices = [][]string{{"tests"}}
	}
	return func(yield func(string) bool) {
		name := ""
		for _, parts := range choices {
			name = ""
			for _, part := range parts {
				name = join(name, part)
			}
			if name != "" && !yield(name) {
				return
			}
		}
		for name = join(name, "pod"); yield(name); {
			name = join(name, "pod")
		}
	}
}

// join writes two words as one, in camel case.
func join(prefix, word string) string {
	if prefix == "" || word == "" {
		return prefix + word
	}
	return prefix + strings.ToUpper(word[:1]) + word[1:]
}
