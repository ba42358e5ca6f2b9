package placement

import (
	"path"
	"slices"
	"strings"

	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/outline"
)

// This file tells a chart's main workload, and the workload that a Job or a test serves.

func isAuxiliary(pod *rewrite.Pod) bool { return pod.Hook || pod.Kind == "Job" || pod.Kind == "Pod" }

// isTest reports whether `helm test` runs a pod.
func isTest(pod *rewrite.Pod) bool {
	return isAuxiliary(pod) && slices.ContainsFunc(pod.Site.Doc.Sites, func(site *outline.Site) bool {
		return site.Key == "helm.sh/hook" && strings.Contains(site.Text(), "test")
	})
}

// rankWorkloads returns the pods that keep running, the main one first. A chart without any has its CronJobs.
func (p *Planner) rankWorkloads() []*rewrite.Pod {
	var workloads, cronJobs []*rewrite.Pod
	weights := map[*rewrite.Pod]int{}
	for _, pod := range p.pods {
		switch weights[pod] = p.weight(pod); {
		case isAuxiliary(pod), pod.Unreached != "" && len(p.stemsOf(pod)) == 0:
		case pod.Kind == "CronJob":
			cronJobs = append(cronJobs, pod)
		default:
			workloads = append(workloads, pod)
		}
	}
	if len(workloads) == 0 {
		workloads = cronJobs
	}
	slices.SortStableFunc(workloads, func(a, b *rewrite.Pod) int { return weights[b] - weights[a] })
	return workloads
}

// leadingNames are what charts call the component that the others attend to.
var leadingNames = strings.Fields("server controller master primary web app api main core operator")

// weight adds up the signs that a workload is the chart's main one.
func (p *Planner) weight(pod *rewrite.Pod) int {
	section, stems := p.Section(pod), p.oldStems(pod)
	name := strings.Join(ownWords(pod), "")
	weight := 0
	for _, sign := range []struct {
		holds  bool
		weight int
	}{
		{!p.isOff(pod), 16},
		{len(stems) > 0 && stems[0].isCommon(), 6},
		{name == "" || name == squashed(p.pass.ChartName()), 5}, // templates/deployment.yaml
		{len(section) == 0 && len(imageValues(pod)) > 0 || squashed(section.Last()) == squashed(p.pass.ChartName()), 4},
		{len(switches(pod)) == 0, 3},
		{slices.Contains(leadingNames, name) || slices.Contains(leadingNames, section.Last()), 3},
		{!isDaemon(pod), 2},
	} {
		if sign.holds {
			weight += sign.weight
		}
	}
	return weight
}

// main returns the chart's main workload, or nil.
func (p *Planner) main() *rewrite.Pod {
	if workloads := p.workloads(); len(workloads) > 0 {
		return workloads[0]
	}
	return nil
}

// outranks reports whether a workload comes before a pod, which may be no workload.
func (p *Planner) outranks(workload, pod *rewrite.Pod) bool {
	rank := slices.Index(p.workloads(), pod)
	return rank < 0 || slices.Index(p.workloads(), workload) < rank
}

// switches returns the values that must be set for a pod to exist, as in {{ if and .Values.a.enabled .Values.b }}.
func switches(pod *rewrite.Pod) []change.Path {
	var paths []change.Path
	var note func(e *outline.Expr)
	note = func(e *outline.Expr) {
		if e.Op == outline.Value {
			paths = append(paths, e.Path)
		} else if e.Is("and") {
			for _, arg := range e.Args {
				note(arg)
			}
		}
	}
	for _, guard := range pod.Site.Guards.All() {
		if guard.Want {
			note(guard.Expr)
		}
	}
	return paths
}

// isOff reports whether the defaults leave a pod out.
func (p *Planner) isOff(pod *rewrite.Pod) bool {
	return slices.ContainsFunc(switches(pod), func(path change.Path) bool { return p.pass.Default(path) == false })
}

// areModes reports whether two pods are one workload, of which a value chooses the kind.
func areModes(a, b *rewrite.Pod) bool {
	for _, g := range a.Site.Guards.All() {
		for _, h := range b.Site.Guards.All() {
			// Two pods under one and the same condition are there together.
			alike := g.Want == h.Want && g.File.Source(g.Branch.Tag.Inner) == h.File.Source(h.Branch.Tag.Inner)
			differ := g.Want != h.Want || isChoice(g.Expr) || isChoice(h.Expr)
			if !alike && differ && overlap(pathsOf(g.Expr), pathsOf(h.Expr)) {
				return true
			}
		}
	}
	return false
}

func isChoice(e *outline.Expr) bool { return e.Is("eq", "ne", "not") }

func pathsOf(e *outline.Expr) []change.Path {
	var paths []change.Path
	for _, value := range e.Values() {
		paths = append(paths, value.Path)
	}
	return paths
}

func overlap(a, b []change.Path) bool {
	return slices.ContainsFunc(a, func(path change.Path) bool { return slices.ContainsFunc(b, path.Equal) })
}

// leader returns the workload whose keys a pod shares, or nil: another mode of itself, or the one that it serves.
func (p *Planner) leader(pod *rewrite.Pod) *rewrite.Pod {
	if !slices.Contains(p.workloads(), pod) {
		return p.served(pod)
	}
	for _, other := range p.workloads() {
		if len(p.stemsOf(other)) > 0 && areModes(pod, other) && p.Section(pod).Equal(p.Section(other)) {
			return other
		}
	}
	return nil
}

// served returns the workload that a Job, hook or test belongs to, or else the main one, or nil.
func (p *Planner) served(pod *rewrite.Pod) *rewrite.Pod {
	var best *rewrite.Pod
	top := -1
	for _, workload := range p.workloads() {
		score := p.kinship(pod, workload)
		isSide := p.isOff(workload) && !p.isOff(p.main())
		if score > top && p.runAlike(pod, workload) && (score > 0 || !isSide) {
			best, top = workload, score
		}
	}
	if pod.Kind == "CronJob" && len(p.Section(pod)) > 0 && top < named {
		return nil // it is a component in its own right
	}
	return best
}

// The signs that a pod serves a workload, by weight.
const (
	calls = 1 << iota // it prints the workload's Service or port
	runs              // it runs the workload's image
	named             // its section, template or folder is the workload's
)

// kinship says how closely a Job or Pod belongs to a workload.
func (p *Planner) kinship(pod, workload *rewrite.Pod) int {
	score, section := 0, p.Section(workload)
	file, folder := pod.Site.Doc.Template, path.Dir(workload.Site.Doc.Template)
	inSection := p.Section(pod).Within(section) || strings.Contains(squashed(path.Base(file)), squashed(section.Last()))
	if len(section) > 0 && inSection || folder != "templates" && path.Dir(file) == folder {
		score += named
	}
	if own := switches(workload); workload != p.main() && len(own) > 0 && !overlap(own, switches(pod)) {
		return score // the pod exists without this component, and so cannot depend on it
	}
	if overlap(imageValues(pod), imageValues(workload)) && (len(section) > 0 || workload == p.main()) {
		// Where all components run one image, it tells none from another.
		if workload == p.main() || !overlap(imageValues(pod), imageValues(p.main())) {
			score += runs
		}
	}
	// Where the chart has keys for all its pods, a mere call is no reason to prefer those of one component.
	_, hasCommon := p.commonStem()
	isAddress := func(value change.Path) bool {
		name := strings.ToLower(value.String())
		return value.Within(section) && (strings.Contains(name, "service.") || strings.HasSuffix(name, "port"))
	}
	if !hasCommon && len(section) > 0 && slices.ContainsFunc(printedIn(pod), isAddress) {
		score += calls
	}
	return score
}

// printedIn returns the values that a pod's spec prints.
func printedIn(pod *rewrite.Pod) []change.Path {
	if pod.Spec == nil {
		return nil
	}
	var paths []change.Path
	for site := range pod.Spec.Below() {
		if site.Print != nil {
			paths = append(paths, pathsOf(site.Print.Expr)...)
		}
	}
	return paths
}

// imageValues returns the values that name the image of a pod's first container.
func imageValues(pod *rewrite.Pod) []change.Path {
	var paths []change.Path
	for _, list := range specKeys(pod, "containers") {
		i := slices.IndexFunc(list.Children, func(s *outline.Site) bool { return s.Kind == outline.Item })
		if i < 0 {
			continue
		}
		for _, image := range list.Children[i].Keys("image") {
			for _, site := range image.Children {
				if site.Print != nil {
					paths = append(paths, pathsOf(site.Print.Expr)...)
				}
			}
		}
	}
	// Images have their registry in common, whatever they are.
	return slices.DeleteFunc(paths, func(path change.Path) bool {
		return isGlobal(path) || strings.Contains(strings.ToLower(path.Last()), "registry")
	})
}
