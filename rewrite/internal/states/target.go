package states

import (
	"slices"
	"strings"

	"chartmod/rewrite/kube"
	"chartmod/rewrite/outline"
)

// ManagedSuffix follows the version of a managed cluster, as in v1.29.3-gke.1.
const ManagedSuffix = "-gke.1"

// Target returns the release of Kubernetes that the chart must work on.
func (c *Chart) Target() kube.Version {
	if version, err := kube.ParseVersion(c.Cluster.KubeVersion); err == nil {
		return version
	}
	return kube.DefaultVersion
}

// OnTarget returns the defaults on a real cluster of the target version. Unlike `helm template` it lists
// what it serves and no more, kinds too.
func (c *Chart) OnTarget() State {
	if c.onTarget.Live {
		return c.onTarget
	}
	state, target := c.Defaults, c.Target()
	if state.KubeVersion == "" {
		state.KubeVersion = "v" + target.String() + ".0"
	}
	state.APIVersions, state.Live = slices.Concat(state.APIVersions, target.APIVersions(), target.APIKinds()), true
	c.onTarget = Unmanaged(state)
	return c.onTarget
}

// RunsOnTarget reports whether some values make all the guards hold on the target.
// Where only a render could tell what a condition makes of the cluster, the answer is no.
func (c *Chart) RunsOnTarget(guards ...*outline.Guard) bool {
	solver := *c.Solver
	solver.Pinned = true
	state, found := solver.First(c.OnTarget(), guards...)
	isUnclear := func(g *outline.Guard) bool {
		_, known := solver.Eval(g.Expr, state)
		return !known && c.Outline.AsksCluster(g.Expr)
	}
	return found && !slices.ContainsFunc(guards, func(g *outline.Guard) bool {
		return slices.ContainsFunc(g.All(), isUnclear)
	})
}

// Eval works out an expression; known is false where only a render can tell.
func (s *Solver) Eval(e *outline.Expr, state State) (value any, known bool) {
	return s.search().eval(e, state)
}

// Unmanaged returns a state without the suffix of its version of Kubernetes.
func Unmanaged(state State) State {
	state.KubeVersion, _, _ = strings.Cut(state.KubeVersion, "-")
	return state
}

// Managed returns a state on a managed cluster of its version.
func Managed(state State) State {
	if !strings.Contains(state.KubeVersion, "-") {
		state.KubeVersion = state.Version()
		if strings.Count(state.KubeVersion, ".") == 1 {
			state.KubeVersion += ".0"
		}
		state.KubeVersion += ManagedSuffix
	}
	return state.Ranked(Documented)
}

// listing returns a state whose cluster lists one more API. A real cluster cannot be given one of Kubernetes' own,
// and a kind that has been removed makes it a cluster of another version.
func listing(state State, name string) (State, bool) {
	at := max(strings.LastIndexByte(name, '/'), 0)
	api, isKind := kube.APIOf(name[:at], strings.TrimPrefix(name[at:], "/"))
	if state.Live && (isKind || at > 0 && kube.BuiltIn(name)) {
		return state, false
	}
	state.APIVersions = append(slices.Clip(state.APIVersions), name)
	if version, err := kube.ParseVersion(state.Version()); err == nil && version.HasRemoved(api) {
		return state.Ranked(Possible), true
	}
	return state.Ranked(Documented), true
}
