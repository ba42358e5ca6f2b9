package extras

import (
	"slices"

	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/kube"
	"chartmod/rewrite/outline"
)

// A Missed is a value that other pods read, and that the chart shows to be meant for one more.
type Missed struct {
	Wire
	Pod      *rewrite.Pod
	Evidence string // follows "although"
}

// MissedKeys returns the values that one mode of a workload forgets, and the volumes that a pod's mounts lack.
// The text alone gives the suspects, and renders are asked only about those.
func MissedKeys(pass *rewrite.Pass, planner func() *Planner) (missed []Missed) {
	places := pass.Outline.Pods()
	for _, place := range places {
		suspects := slices.Concat(unmounted(pass, place), forgotten(pass, place, places))
		if len(suspects) == 0 {
			continue
		}
		p := planner()
		i := slices.IndexFunc(p.Pods, func(pod *rewrite.Pod) bool { return pod.Site == place.Site })
		if i < 0 {
			continue
		}
		for _, setting := range p.DeepestFirst(p.Pods[i], kube.PodSettings()) {
			k := slices.IndexFunc(suspects, func(s suspect) bool { return s.Setting == setting && p.confirms(s) })
			if k >= 0 && p.lacks(p.Pods[i], setting) {
				missed = append(missed, Missed{suspects[k].Wire, p.Pods[i], suspects[k].evidence})
			}
		}
	}
	return missed
}

// A suspect is a wire that a pod should have if some pod turns out to have another.
type suspect struct {
	Wire
	evidence string
	taker    *outline.Site // of that pod
	taken    Wire
}

func (p *Planner) confirms(s suspect) bool {
	return slices.ContainsFunc(p.Pods, func(pod *rewrite.Pod) bool {
		return pod.Site == s.taker && slices.ContainsFunc(p.pass.Setting(pod, s.taken.Setting).Feeds, s.taken.Path.Equal)
	})
}

// lacks reports whether a pod takes no value for a setting, and has nothing of its own that one would override.
func (p *Planner) lacks(pod *rewrite.Pod, setting kube.PodSetting) bool {
	seen := p.pass.Setting(pod, setting)
	wouldOverride := isStruct(setting) && len(seen.Keys) > 0
	return len(seen.Feeds) == 0 && !wouldOverride
}

// dumpedIn returns the values with one of a setting's names that a pod's manifest writes out whole.
func dumpedIn(place outline.Pod, setting kube.PodSetting) (paths []change.Path) {
	for _, read := range place.Site.Doc.Home.Reads {
		isNamed := read.Use == outline.Dumped && slices.Contains(Names(setting), read.Path.Last())
		if isNamed && !slices.ContainsFunc(paths, read.Path.Equal) {
			paths = append(paths, read.Path)
		}
	}
	return paths
}

// readsIn reports whether a pod's manifest reads a value, or something below it.
func readsIn(place outline.Pod, path change.Path) bool {
	return slices.ContainsFunc(place.Site.Doc.Home.Reads, func(read *outline.Read) bool { return read.Path.Within(path) })
}

func settingOf(key string) kube.PodSetting {
	settings := kube.PodSettings()
	return settings[slices.IndexFunc(settings, func(s kube.PodSetting) bool { return s.Key == key })]
}

// unmounted suspects the extraVolumes beside the extraVolumeMounts that a pod reads.
func unmounted(pass *rewrite.Pass, place outline.Pod) (suspects []suspect) {
	mounts, volumes := settingOf("volumeMounts"), settingOf("volumes")
	for _, taken := range dumpedIn(place, mounts) {
		path := taken.Parent().Child(Names(volumes)[slices.Index(Names(mounts), taken.Last())])
		if pass.Used(path, outline.Dumped) && !pass.TextOnly(path) && !readsIn(place, path) {
			suspects = append(suspects, suspect{
				Wire: Wire{Setting: volumes, Path: path}, evidence: "it takes " + taken.String(),
				taker: place.Site, taken: Wire{Setting: mounts, Path: taken},
			})
		}
	}
	return suspects
}

// forgotten suspects the values that another mode of a pod reads from a section which both use.
func forgotten(pass *rewrite.Pass, place outline.Pod, places []outline.Pod) (suspects []suspect) {
	for _, other := range places {
		if !areModes(place, other) {
			continue
		}
		for _, setting := range kube.PodSettings() {
			for _, path := range dumpedIn(other, setting) {
				wire := Wire{Setting: setting, Path: path}
				if !readsIn(place, path) && !pass.TextOnly(path) && !isForAKind(path) && readsBeside(place, path) {
					suspects = append(suspects, suspect{wire, "it reaches the same workload as a " + other.Kind, other.Site, wire})
				}
			}
		}
	}
	return suspects
}

// isForAKind reports whether a value is in the section of one mode, as daemonset.podLabels is.
func isForAKind(path change.Path) bool {
	return slices.ContainsFunc(path.Parent(), isKindWord)
}

// readsBeside reports whether a pod's spec is made of values from the section of a value.
func readsBeside(place outline.Pod, path change.Path) bool {
	return len(path) == 1 || slices.ContainsFunc(place.Site.Doc.Home.Reads, func(read *outline.Read) bool {
		return read.Path.Parent().Equal(path.Parent()) && read.Use != outline.Tested
	})
}
