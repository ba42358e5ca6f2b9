package placement

import (
	"slices"
	"strings"

	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/kube"
	"chartmod/rewrite/outline"
)

// This file tells which pods may share a key.

// otherTakers returns the pods that take a value, less those that except's lines write.
func (p *Planner) otherTakers(path change.Path, field string, except *rewrite.Pod) []*rewrite.Pod {
	return slices.DeleteFunc(slices.Clone(p.takers[fieldValue{field, path.String()}]), func(pod *rewrite.Pod) bool {
		return except != nil && pod.Site.Place() == except.Site.Place()
	})
}

func (p *Planner) taken(path change.Path, field string, except *rewrite.Pod) bool {
	return len(p.otherTakers(path, field, except)) > 0
}

// Shared reports whether people may set a value today, for the sake of another pod.
func (p *Planner) Shared(pod *rewrite.Pod, path change.Path, field string) bool {
	return p.pass.WasRead(path) && p.taken(path, field, pod)
}

// isAnothers reports whether a key belongs to other pods in a way that would harm this one.
func (p *Planner) isAnothers(pod *rewrite.Pod, key change.Path, field string) bool {
	switch {
	case p.pass.InUse(key) && p.taken(key, field, pod):
		return true // the chart's own values set it for them
	case p.Shared(pod, key, field) && losesBy(pod, field):
		return true
	case field != "nodeSelector" && field != "affinity":
		return false
	}
	owners := p.owners(pod, key, field)
	return len(owners) > 0 && !slices.ContainsFunc(owners, func(owner *rewrite.Pod) bool {
		return p.runAlike(pod, owner) || !p.pass.WasRead(key) && shareNodes(pod, owner)
	})
}

// owners returns the other pods that take a key. Where none does, it returns a workload that has the first claim.
func (p *Planner) owners(pod *rewrite.Pod, key change.Path, field string) []*rewrite.Pod {
	if takers := p.otherTakers(key, field, pod); len(takers) > 0 {
		return takers
	}
	for _, other := range p.workloads() {
		if other == pod {
			break
		}
		if p.wanted(other, field).Equal(key) {
			return []*rewrite.Pod{other}
		}
	}
	return nil
}

// losesBy reports whether a pod would lose something to a value of a field that was not set with it in mind.
func losesBy(pod *rewrite.Pod, field string) bool {
	if len(modeKeys(pod)) > 0 && slices.ContainsFunc(modeKeys(pod), isComputed) {
		return true // one of its modes has no pod, and refuses the field
	}
	if field == "nodeSelector" {
		return len(pod.NodeRules()) > 0 || selects(pod, "arch") != ""
	}
	// The items of a list are appended, while any other field is replaced.
	return len(specKeys(pod, field)) > 0 && kube.PodSpec().Field(field).Shape() != change.Array
}

// runAlike reports whether the nodes that are chosen for one pod suit another. Those of a DaemonSet
// are the nodes that it watches, and so suit only its own Jobs, where the chart has no other workload for them.
func (p *Planner) runAlike(pod, owner *rewrite.Pod) bool {
	if systemOf(pod) != systemOf(owner) {
		return false
	}
	if isDaemon(pod) == isDaemon(owner) || areModes(pod, owner) {
		return true
	}
	if isDaemon(pod) {
		return isAuxiliary(owner) && p.isOnlyDaemons()
	}
	return isAuxiliary(pod) && p.isOnlyDaemons()
}

// isOnlyDaemons reports whether every workload that the chart runs by default is a DaemonSet.
func (p *Planner) isOnlyDaemons() bool {
	return !slices.ContainsFunc(p.workloads(), func(pod *rewrite.Pod) bool { return !isDaemon(pod) && !p.isOff(pod) })
}

// shareNodes reports whether two pods choose their nodes by one key already.
func shareNodes(a, b *rewrite.Pod) bool {
	return slices.ContainsFunc([]string{"nodeSelector", "affinity"}, func(field string) bool {
		return slices.ContainsFunc(a.Fields[field].Takes, func(path change.Path) bool {
			return slices.ContainsFunc(b.Fields[field].Takes, path.Equal)
		})
	})
}

func specKeys(pod *rewrite.Pod, field string) []*outline.Site {
	if pod.Spec == nil || field == "" {
		return nil
	}
	return pod.Spec.Keys(field)
}

func modeKeys(pod *rewrite.Pod) []*outline.Site { return specKeys(pod, pod.Place.Mode) }

func isComputed(key *outline.Site) bool { return strings.Contains(key.Text(), outline.Hole) }

func isDaemon(pod *rewrite.Pod) bool {
	return pod.Kind == "DaemonSet" ||
		slices.ContainsFunc(modeKeys(pod), func(key *outline.Site) bool { return key.Text() == "daemonset" })
}

// IsPlatformLabel reports whether a node's label names its operating system or its architecture.
func IsPlatformLabel(label string) bool {
	label = strings.TrimPrefix(label, "beta.")
	return label == "kubernetes.io/os" || label == "kubernetes.io/arch"
}

// selects returns what a pod's hardcoded node selector asks of "os" or "arch", or "".
func selects(pod *rewrite.Pod, what string) string {
	label := "kubernetes.io/" + what
	for _, key := range specKeys(pod, "nodeSelector") {
		for _, entry := range key.Children {
			if strings.TrimPrefix(entry.Key, "beta.") == label {
				return entry.Text()
			}
		}
		if _, rest, inFlow := strings.Cut(key.Inline, label); inFlow { // nodeSelector: {kubernetes.io/os: windows}
			word, _, _ := strings.Cut(rest, ",")
			return strings.Trim(word, `"':} `)
		}
	}
	return ""
}

// systemOf returns the operating system that a pod's template asks for.
func systemOf(pod *rewrite.Pod) string {
	isWindows := selects(pod, "os") == "windows"
	for _, key := range slices.Concat(specKeys(pod, "os"), pod.NodeRules()) {
		for site := range key.Below() {
			isWindows = isWindows || strings.Contains(site.Inline, "windows") && !rulesOut(site)
		}
	}
	if isWindows {
		return "windows"
	}
	return "linux"
}

// rulesOut reports whether a line is among the values of a match expression with `operator: NotIn`.
func rulesOut(site *outline.Site) bool {
	for ; site != nil; site = site.Parent {
		if operators := site.Keys("operator"); len(operators) > 0 {
			return operators[0].Text() == "NotIn"
		}
	}
	return false
}
