package rewrite

import (
	"iter"
	"strings"

	"chartmod/rewrite/internal/states"
	"chartmod/rewrite/kube"
	"chartmod/rewrite/outline"
)

// Target returns the release of Kubernetes that the chart must work on: Options.KubeVersion, or else the default.
func (p *Pass) Target() kube.Version { return p.try.prover.Target() }

// KubeVersions returns the constraint that Chart.yaml puts on Kubernetes, or "".
func (p *Pass) KubeVersions() string { return p.try.chart.KubeVersions() }

// RunsOnTarget reports whether some values make all the guards hold on a real cluster of the target version.
func (p *Pass) RunsOnTarget(guards ...*outline.Guard) bool {
	return p.try.prover.RunsOnTarget(guards...)
}

// OnTarget works out an expression with the chart's defaults on such a cluster.
// The answer is not known where only a render can tell.
func (p *Pass) OnTarget(e *outline.Expr) (value any, known bool) {
	return p.try.prover.Eval(e, p.try.prover.OnTarget())
}

// OnManagedTarget is OnTarget for a cluster whose version has a suffix, such as v1.29.3-gke.1.
func (p *Pass) OnManagedTarget(e *outline.Expr) (value any, known bool) {
	return p.try.prover.Eval(e, states.Managed(p.try.prover.OnTarget()))
}

// CRDs yields the name and the text of each file under crds/, which Helm installs without rendering it.
func (p *Pass) CRDs() iter.Seq2[string, string] {
	return func(yield func(name, text string) bool) {
		for _, name := range p.try.chart.Files() {
			if !strings.HasPrefix(name, "crds/") {
				continue
			}
			if data, ok := p.try.chart.Read(name); ok && !yield(name, string(data)) {
				return
			}
		}
	}
}
