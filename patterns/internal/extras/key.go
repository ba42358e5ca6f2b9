// Package extras wires the maps and lists of a pod that users add to, such as its labels or the variables of its
// container: it chooses the value for each, and writes the lines that join it with what the template has.
package extras

import (
	"maps"
	"slices"
	"strings"

	"chartmod/patterns/internal/placement"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/kube"
	"chartmod/rewrite/outline"
)

// A Planner plans for the pods of one chart.
type Planner struct {
	pass  *rewrite.Pass
	style *placement.Planner
	// Pods are those that renders have reached, and that have a whole pod spec. The likeliest main one is first.
	Pods    []*rewrite.Pod
	homes   map[*rewrite.Pod]stem
	planned map[string]plan   // by key
	helpers map[string]string // the bodies of new ones, by name
}

// A plan is the first use that a key was chosen for.
type plan struct {
	pod     *rewrite.Pod
	setting kube.PodSetting
}

// New returns a planner for the chart of a pass.
func New(pass *rewrite.Pass) *Planner {
	p := &Planner{
		pass: pass, style: placement.New(pass),
		homes: map[*rewrite.Pod]stem{}, planned: map[string]plan{}, helpers: map[string]string{},
	}
	for _, pod := range pass.Pods() {
		if pod.Unreached == "" && pod.Place.Fields == nil {
			p.Pods = append(p.Pods, pod)
		}
	}
	slices.SortStableFunc(p.Pods, func(a, b *rewrite.Pod) int { return p.weight(b) - p.weight(a) })
	return p
}

// weight ranks the pods that could claim the same keys: a workload first, and of those one that is always there.
func (p *Planner) weight(pod *rewrite.Pod) int {
	weight := 0
	for rank, holds := range []bool{len(pod.Site.Guards.All()) == 0, len(ownWords(pod)) == 0, !isAuxiliary(pod)} {
		if holds {
			weight += 1 << rank
		}
	}
	return weight
}

// A stem is what the keys of one pod have in common: `web.` in web.resources, `web` in webResources.
type stem struct {
	section change.Path
	prefix  string
}

func (s stem) key(name string) change.Path { return s.section.Child(camel(s.prefix, name)) }

// names are what charts call the value for each setting. A new key takes the first that is free.
var names = map[string][]string{
	"podLabels":          {"podLabels", "extraPodLabels"},
	"podAnnotations":     {"podAnnotations", "extraPodAnnotations"},
	"podSecurityContext": {"podSecurityContext"},
	"securityContext":    {"securityContext", "containerSecurityContext"},
	"resources":          {"resources", "containerResources"},
	"extraEnv":           {"extraEnv", "extraEnvVars", "extraEnvs"},
	"extraVolumes":       {"extraVolumes", "additionalVolumes"},
	"extraVolumeMounts":  {"extraVolumeMounts", "additionalVolumeMounts"},
}

// Names returns what charts call the value for a setting.
func Names(setting kube.PodSetting) []string { return names[setting.Name] }

// stemOf splits a value that has one of a setting's names into its stem and that name.
func stemOf(path change.Path, setting kube.PodSetting) (s stem, name string, named bool) {
	for _, name := range slices.Backward(Names(setting)) {
		if path.Last() == name {
			return stem{section: path.Parent()}, name, true
		}
	}
	// Of the longer names, podSecurityContext has no prefix "pod", and extraResources none "extra".
	prefix, named := strings.CutSuffix(path.Last(), camel("x", setting.Name)[1:])
	isQualifier := slices.Contains([]string{"pod", "extra", "additional", "common", "global", "default"}, prefix)
	return stem{path.Parent(), prefix}, setting.Name, named && !isQualifier
}

// home returns the stem that a pod's keys have, or should have if no other pod is using it.
func (p *Planner) home(pod *rewrite.Pod) stem {
	if home, known := p.homes[pod]; known {
		return home
	}
	home := stem{section: p.style.Section(pod)}
	// The size of its container is the setting that a pod is least likely to share.
	for _, setting := range bySpecificity() {
		i := slices.IndexFunc(p.pass.Setting(pod, setting).Feeds, func(feed change.Path) bool {
			s, _, named := stemOf(feed, setting)
			isOwn := len(home.section) == 0 || s.section.Within(home.section)
			if named && isOwn && p.holdsKeys(pod, s.section) {
				home = s
				return true
			}
			return false
		})
		if i >= 0 {
			break
		}
	}
	p.homes[pod] = home
	return home
}

func bySpecificity() []kube.PodSetting {
	settings := kube.PodSettings()
	i := slices.IndexFunc(settings, func(s kube.PodSetting) bool { return s.Key == "resources" })
	settings[0], settings[i] = settings[i], settings[0]
	return settings
}

// Key returns the value that a pod should read a setting from, or nil where no name is free.
func (p *Planner) Key(pod *rewrite.Pod, setting kube.PodSetting) change.Path {
	stems := p.ownStems(pod)
	if home := p.home(pod); p.mayLiveIn(pod, home) {
		stems = slices.Insert(stems, 0, home)
	}
	for _, s := range stems {
		for _, name := range p.namesIn(s, setting) {
			key := s.key(name)
			if p.isFree(pod, setting, key) {
				if _, taken := p.planned[key.String()]; !taken {
					p.planned[key.String()] = plan{pod, setting}
				}
				return key
			}
			if len(p.users(key, setting)) > 0 {
				break // a second name for the same thing would not tell whose it is
			}
		}
	}
	return nil
}

// mayLiveIn reports whether a pod's new keys may have a stem: no weightier pod of another kind has them there.
func (p *Planner) mayLiveIn(pod *rewrite.Pod, home stem) bool {
	isTop := len(home.key("")) == 1 && home.prefix == ""
	if isTop && isAuxiliary(p.Pods[0]) && p.pass.HasSubchartPods() {
		return false // Users of an umbrella would take such keys for those of its subcharts.
	}
	if isTop && isTest(pod) && !isTest(p.Pods[0]) && !p.areKin(pod, p.Pods[0]) {
		return false
	}
	for _, other := range p.Pods[:slices.Index(p.Pods, pod)] {
		if p.home(other).key("").Equal(home.key("")) {
			return p.areKin(pod, other)
		}
	}
	return true
}

// namesIn ranks a setting's names: one that the stem declares, then those that the chart's other pods use.
func (p *Planner) namesIn(s stem, setting kube.PodSetting) []string {
	votes := map[string]int{}
	for _, pod := range p.Pods {
		for _, feed := range p.pass.Setting(pod, setting).Feeds {
			if _, name, named := stemOf(feed, setting); named {
				votes[name] = 1
			}
		}
		if p.callsPodsSecurityContext(pod, setting) {
			votes[setting.Name] = -1
		}
	}
	for _, name := range Names(setting) {
		if p.style.Declared(s.key(name)) {
			votes[name] = 2
		}
	}
	ranked := slices.Clone(Names(setting))
	slices.SortStableFunc(ranked, func(a, b string) int { return votes[b] - votes[a] })
	return ranked
}

// callsPodsSecurityContext reports whether the name of a container's setting means that of the pod in this chart.
func (p *Planner) callsPodsSecurityContext(pod *rewrite.Pod, setting kube.PodSetting) bool {
	return slices.ContainsFunc(kube.PodSettings(), func(other kube.PodSetting) bool {
		hasItsName := func(feed change.Path) bool { return feed.Last() == setting.Name }
		return other != setting && other.Key == setting.Key &&
			slices.ContainsFunc(p.pass.Setting(pod, other).Feeds, hasItsName)
	})
}

// users returns the pods that take a key for a setting, or are about to.
func (p *Planner) users(key change.Path, setting kube.PodSetting) (pods []*rewrite.Pod) {
	for _, pod := range p.Pods {
		if seen := p.pass.Setting(pod, setting); !seen.Piecemeal && slices.ContainsFunc(seen.Feeds, key.Equal) {
			pods = append(pods, pod)
		}
	}
	if first, planned := p.planned[key.String()]; planned && first.setting == setting {
		pods = append(pods, first.pod)
	}
	return pods
}

// isFree reports whether a pod may read a key for a setting.
func (p *Planner) isFree(pod *rewrite.Pod, setting kube.PodSetting, key change.Path) bool {
	if _, reachable := pod.Site.Scope.Ref(key, false); !reachable {
		return false
	}
	if users := p.users(key, setting); len(users) > 0 {
		// What people set today is meant for the pods that take it, and for their other modes.
		isFor := func(user *rewrite.Pod) bool {
			isAlike := !p.pass.WasRead(key) && p.areKin(pod, user) || areModes(pod.Pod, user.Pod)
			return isAlike || user == pod
		}
		isSetForThem := p.pass.WasRead(key) && p.pass.InUse(key)
		hasTheUsualForm := (len(p.pass.ReadsOf(key)) == 0 || p.pass.Used(key, outline.Dumped)) && !p.pass.TextOnly(key)
		return slices.ContainsFunc(users, isFor) && !isSetForThem && hasTheUsualForm
	}
	if _, planned := p.planned[key.String()]; planned || len(p.pass.ReadsOf(key))+len(p.pass.ReadsBelow(key)) > 0 {
		return false
	}
	value := p.pass.Default(key)
	return value == nil || change.TypeOf(value) == setting.Shape
}

// areKin reports whether the chart treats two pods alike: they are modes of one workload, their lines are
// the same, or their containers take one value.
func (p *Planner) areKin(a, b *rewrite.Pod) bool {
	if a.Site.Place() == b.Site.Place() || areModes(a.Pod, b.Pod) || isTest(a) && isTest(b) {
		return true
	}
	return slices.ContainsFunc(kube.PodSettings(), func(setting kube.PodSetting) bool {
		if setting.Holder != kube.InContainer || setting.Key == "securityContext" {
			return false
		}
		return slices.ContainsFunc(p.pass.Setting(a, setting).Feeds, func(feed change.Path) bool {
			return feed[0] != "global" && slices.ContainsFunc(p.pass.Setting(b, setting).Feeds, feed.Equal)
		})
	})
}

// ownStems returns sections for a pod that cannot have its keys where the chart's habits put them.
func (p *Planner) ownStems(pod *rewrite.Pod) (stems []stem) {
	sections := []change.Path{p.style.Section(pod), p.style.Key(pod, "tolerations").Parent()}
	if test := (change.Path{"test"}); isTest(pod) && p.style.Declared(test) {
		sections = append(sections, test)
	}
	for _, name := range sectionNames(pod) {
		sections = append(sections, change.Path{name})
	}
	for _, section := range sections {
		isAnothers := slices.ContainsFunc(p.Pods, func(other *rewrite.Pod) bool {
			return other != pod && p.home(other).section.Equal(section) && !p.areKin(pod, other)
		})
		isPlanned := slices.ContainsFunc(slices.Collect(maps.Keys(p.planned)), func(key string) bool {
			other := p.planned[key].pod
			return change.ParsePath(key).Parent().Equal(section) && other != pod && !p.areKin(pod, other)
		})
		if len(section) > 0 && !isAnothers && !isPlanned && p.holdsKeys(pod, section) {
			stems = append(stems, stem{section: section})
		}
	}
	return stems
}

// holdsKeys reports whether a section can take a key that only a pod reads.
func (p *Planner) holdsKeys(pod *rewrite.Pod, section change.Path) bool {
	if len(section) == 0 {
		return true
	}
	if _, reachable := pod.Site.Scope.Ref(section, false); !reachable || section[0] == "global" {
		return false
	}
	value := p.pass.Default(section)
	entries, isMap := value.(map[string]any)
	// Its first key would turn on whatever asks whether the section is empty.
	isSwitch := len(entries) == 0 && p.pass.Used(section, outline.Tested)
	isUsedWhole := p.pass.Used(section, outline.Dumped, outline.Ranged, outline.Paired, outline.Compared)
	return (value == nil || isMap) && !isSwitch && !isUsedWhole && !p.pass.InSubchart(section)
}
