package inspect

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/chart"
	"chartmod/rewrite/internal/manifest"
	"chartmod/rewrite/internal/render"
	"chartmod/rewrite/internal/states"
	"chartmod/rewrite/kube"
	"chartmod/rewrite/outline"
)

// This file finds references to objects that are not there. Most such objects are a subchart's or the user's own,
// so each check needs evidence that the chart means to make the object itself.

// missesItsObject returns the problem of a reference whose object the chart means to make, but calls otherwise.
func (n *Inspection) missesItsObject(ref reference, objects objectIndex, state states.State) []Problem {
	kind, name := ref.target.kind, ref.target.name
	prefixed := state.Name() + "-" + name
	lacksThePrefix := objects[identity{kind, prefixed}] != nil && n.isHardcoded(ref, name)
	if !lacksThePrefix && !strings.HasPrefix(name, state.Name()) {
		return nil
	}
	var others []string
	for _, object := range objects {
		if object.Kind() == kind {
			others = append(others, object.Text("metadata", "name"))
		}
	}
	slices.Sort(others)
	var rest string
	switch {
	case lacksThePrefix:
		rest = "which is called " + prefixed
	case len(others) == 1 && n.scalesTheOnlyWorkload(ref, kind):
		rest = "which is called " + others[0]
	case len(others) > 0 && ref.Kind() == "Ingress" && kind == "Service" && !n.mayHaveService(name, objects, state):
		rest = "which the chart does not make; it has " + strings.Join(others, ", ")
	default:
		return nil
	}
	state = n.Fewest(state, func(state states.State) bool { return n.refersTo(ref, state) })
	return []Problem{n.problemOf(ref, state, rest)}
}

// scalesTheOnlyWorkload reports whether a reference is an autoscaler's, and the release has one workload of its kind.
func (n *Inspection) scalesTheOnlyWorkload(ref reference, kind string) bool {
	isAutoscaler := strings.HasSuffix(strings.ToLower(ref.Field.Parent().Last()), "targetref")
	if !isAutoscaler || len(kube.PodsOf(kind)) == 0 {
		return false
	}
	isOfAnotherKind := func(pod outline.Pod) bool { return pod.Kind != kind && pod.Kind != "" }
	hasSubcharts := slices.ContainsFunc(n.Loaded.Dependencies, chart.Dependency.MayHavePods)
	return !hasSubcharts && len(slices.DeleteFunc(n.Outline.Pods(), isOfAnotherKind)) == 1
}

// mayHaveService reports whether a Service may come from another state, a subchart, a chart that users install beside
// this one and that has a section here, or the operator of a custom resource.
func (n *Inspection) mayHaveService(name string, objects objectIndex, state states.State) bool {
	isItsChart := func(d chart.Dependency) bool {
		return d.MayHavePods() && (strings.Contains(name, d.Name) || strings.Contains(name, d.Section))
	}
	hasAnOperator := func(o *manifest.Object) bool {
		return !kube.For(o.Text("apiVersion"), o.Kind()).Known() && len(kube.PodsOf(o.Kind())) > 0
	}
	hasASection := n.Defaults.Values[strings.TrimPrefix(name, state.Name()+"-")] != nil
	return n.made[identity{"Service", name}] || hasASection || slices.ContainsFunc(n.Loaded.Dependencies, isItsChart) ||
		slices.ContainsFunc(slices.Collect(maps.Values(objects)), hasAnOperator)
}

// isHardcoded reports whether a reference's template spells out the name, which no user can then have chosen.
func (n *Inspection) isHardcoded(ref reference, name string) bool {
	return slices.ContainsFunc(n.Outline.Sites, func(site *outline.Site) bool {
		return site.Doc.Template == ref.Template && site.Text() == name && site.Path().Equal(ref.Field.Path())
	})
}

// problemOf returns the problem of a reference, with the words that end its message.
func (n *Inspection) problemOf(ref reference, state states.State, rest string) Problem {
	dangling := symptom{Problem: manifest.Problem{Kind: change.Dangling, Field: ref.Field}, object: ref.Object}
	p := n.problem(ref.Template, dangling, state)
	p.Message = fmt.Sprintf("%s: %s names the %s, %s", ref.Kind(), ref.Field, ref.target, rest)
	return p
}

// leavesItsAccount returns the problem of a pod that a value gives another ServiceAccount, while the chart goes on
// making the old one. The pod's name for it asks whether the chart makes it, so the two are meant to be one:
//
//	{{ if .Values.serviceAccount.create }}{{ default (include "web.fullname" .) .Values.serviceAccount.name }}
func (n *Inspection) leavesItsAccount(ref reference, account *manifest.Object, base states.State) []Problem {
	if ref.Field.Last() != "serviceAccountName" {
		return nil
	}
	shows := func(state states.State) bool {
		renamed := n.madeUpAt(ref, state).target
		makes := func(object identity) bool { return n.makes(account.Template, object, state) }
		return renamed != identity{} && makes(ref.target) && !makes(renamed)
	}
	isTheField := func(key *outline.Site) bool { return key.Path().Equal(ref.Field.Path()) }
	inputs := slices.Concat(n.inputsOf(ref.Template, isTheField)...)
	for _, path := range inputs {
		create := path.Parent().Child("create")
		if path.Last() != "name" || !slices.ContainsFunc(inputs, create.Equal) || states.Get(base.Values, create) != true {
			continue
		}
		if state := n.With(base, path, render.Placeholder); shows(state) {
			state = n.Fewest(state, shows)
			return []Problem{n.problemOf(n.madeUpAt(ref, state), state, "but the chart makes the "+ref.target.String())}
		}
	}
	return nil
}

// makes reports whether a template has an object in a state.
func (n *Inspection) makes(template string, object identity, state states.State) bool {
	isIt := func(o *manifest.Object) bool { return identityOf(o) == object }
	return slices.ContainsFunc(n.run(template)(state).Objects(), isIt)
}

// madeUpAt returns what a reference has become in a state, if its name is now made up.
func (n *Inspection) madeUpAt(ref reference, state states.State) reference {
	for _, object := range n.run(ref.Template)(state).Objects() {
		for _, now := range referencesIn(object) {
			if now.Field.Equal(ref.Field) && states.IsMadeUp(now.target) {
				return now
			}
		}
	}
	return reference{}
}
