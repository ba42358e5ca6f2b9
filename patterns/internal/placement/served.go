package placement

import (
	"slices"
	"strings"

	"chartmod/rewrite"
	"chartmod/rewrite/outline"
)

func isAuxiliary(pod *rewrite.Pod) bool { return pod.Hook || pod.Kind == "Job" || pod.Kind == "Pod" }

func isWorkload(pod *rewrite.Pod) bool {
	return !isAuxiliary(pod) && pod.Kind != "CronJob" && pod.Spec != nil && pod.Unreached == ""
}

// areModes reports whether two pods are one workload, of which a value chooses the kind.
func areModes(a, b *rewrite.Pod) bool {
	for _, g := range a.Site.Guards.All() {
		for _, h := range b.Site.Guards.All() {
			for _, value := range g.Expr.Values() {
				differ := g.Want != h.Want || g.Expr.Is("eq", "ne", "not") || h.Expr.Is("not")
				if differ && slices.ContainsFunc(h.Expr.Values(), func(e *outline.Expr) bool { return e.Path.Equal(value.Path) }) {
					return true
				}
			}
		}
	}
	return false
}

// served returns the workload whose keys a pod shares, or nil.
func (p *Planner) served(pod *rewrite.Pod) *rewrite.Pod {
	helps := isAuxiliary(pod) || pod.Kind == "CronJob" && len(p.Section(pod)) == 0
	var best *rewrite.Pod
	top, tied := 0, false
	for _, other := range p.pods {
		score := 0
		switch {
		case other == pod || !isWorkload(other):
		case helps:
			score = 1 + p.kinship(pod, other)
		case isWorkload(pod) && areModes(pod, other) && len(p.stems(other)) > 0 && p.Section(pod).Equal(p.Section(other)):
			score = 1
		}
		if score > top {
			best, top, tied = other, score, false
		} else if score == top && score > 0 && !p.Section(other).Equal(p.Section(best)) {
			tied = tied || p.pass.PerComponent() || p.componentwise()
		}
	}
	if tied {
		return nil // it serves the whole release, whose parts each have their keys
	}
	return best
}

// kinship says how closely a Job or Pod belongs to a workload.
func (p *Planner) kinship(pod, workload *rewrite.Pod) int {
	score := 0
	section := p.Section(workload)
	if len(section) > 0 && (p.Section(pod).Within(section) || strings.Contains(words(pod.Site.Doc.Template), words(section.Last()))) {
		score += 100
	}
	// The chart's main workload is the one with the keys at the top, and no condition around it.
	if stems := p.stems(workload); len(stems) > 0 && len(stems[0].section) == 0 || len(stems) == 0 && len(section) == 0 {
		score += 20
	}
	if workload.Kind != "DaemonSet" {
		score += 30
	}
	if workload.Site.Guards == nil {
		score += 5
	}
	if len(section) > 0 && slices.ContainsFunc(pod.Site.Doc.Home.Reads, func(read *outline.Read) bool { return read.Path.Within(section) }) {
		score += 10
	}
	return score
}
