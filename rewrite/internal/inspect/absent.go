package inspect

import (
	"fmt"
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
// so each check needs a sign that the chart means to make the object itself.

// missesItsObject returns the problem of a name that lacks the release's, of an autoscaler that does not name the
// chart's only workload of its kind, or of an Ingress whose Service is named after the release and in no render.
func (n *Inspection) missesItsObject(ref reference, objects map[string]*manifest.Object, state states.State) []Problem {
	kind, name, _ := strings.Cut(ref.target, " ")
	mayBeItsObject := func(d chart.Dependency) bool { // A subchart's objects have its name in theirs.
		isNamedAfter := strings.Contains(name, d.Name) || strings.Contains(name, d.Section)
		return d.MayHavePods() && (kind != "Service" || isNamedAfter)
	}
	if prefixed := state.Name() + "-" + name; objects[kind+" "+prefixed] != nil && n.isHardcoded(ref, name) {
		state = n.Fewest(state, func(state states.State) bool { return n.refersTo(ref, state) })
		return []Problem{n.problemOf(ref, state, "which is called "+prefixed)}
	}
	// A section of that name may be for a chart that users install beside this one.
	hasASection := kind == "Service" && n.Defaults.Values[strings.TrimPrefix(name, state.Name()+"-")] != nil
	isAnothers := hasASection || slices.ContainsFunc(n.Loaded.Dependencies, mayBeItsObject)
	if isAnothers || !strings.HasPrefix(name, state.Name()) {
		return nil
	}
	var names []string
	hasOperator := false // An operator makes objects of its own for a custom resource.
	for _, object := range objects {
		if object.Kind() == kind {
			names = append(names, object.Text("metadata", "name"))
		}
		isCustom := !kube.For(object.Text("apiVersion"), object.Kind()).Known()
		hasOperator = hasOperator || isCustom && object.Text("metadata", "name") != "" && len(kube.PodsOf(object.Kind())) > 0
	}
	slices.Sort(names)
	isOfAnotherKind := func(pod outline.Pod) bool { return pod.Kind != kind && pod.Kind != "" }
	isAutoscaler := strings.HasSuffix(strings.ToLower(ref.Field.Parent().Last()), "targetref")
	var rest string
	switch {
	case isAutoscaler && len(kube.PodsOf(kind)) > 0:
		if len(names) != 1 || len(slices.DeleteFunc(n.Outline.Pods(), isOfAnotherKind)) != 1 {
			return nil
		}
		rest = "which is called " + names[0]
	case ref.Kind() == "Ingress" && kind == "Service" && len(names) > 0 && !n.made[ref.target] && !hasOperator:
		rest = "which the chart does not make; it has " + strings.Join(names, ", ")
	default:
		return nil
	}
	state = n.Fewest(state, func(state states.State) bool { return n.refersTo(ref, state) })
	return []Problem{n.problemOf(ref, state, rest)}
}

// isHardcoded reports whether a reference's template spells out the name, which no user can then have chosen.
func (n *Inspection) isHardcoded(ref reference, name string) bool {
	return slices.ContainsFunc(n.Outline.Sites, func(site *outline.Site) bool {
		return site.Doc.Template == ref.Template && site.Text() == name && site.Path().Equal(ref.Field.Path())
	})
}

// problemOf returns the problem of a reference, with the words that end its message.
func (n *Inspection) problemOf(ref reference, state states.State, rest string) Problem {
	dangling := sign{Problem: manifest.Problem{Kind: change.Dangling, Field: ref.Field}, object: ref.Object}
	p := (&examination{Inspection: n, template: ref.Template}).problem(dangling, state)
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
	isTheField := func(key *outline.Site) bool { return key.Path().Equal(ref.Field.Path()) }
	inputs := slices.Concat(n.inputsOf(ref.Template, isTheField)...)
	for _, path := range inputs {
		asksForCreate := slices.ContainsFunc(inputs, path.Parent().Child("create").Equal)
		if path.Last() != "name" || !asksForCreate || states.Get(base.Values, path.Parent().Child("create")) != true {
			continue
		}
		var renamed reference
		shows := func(state states.State) bool {
			renamed = n.madeUpAt(ref, state)
			isNamed := func(target string) bool {
				return slices.ContainsFunc(n.run(account.Template)(state).Objects(), func(o *manifest.Object) bool {
					return nameOf(o) == target
				})
			}
			return renamed.target != "" && isNamed(ref.target) && !isNamed(renamed.target)
		}
		if state := n.With(base, path, render.Placeholder); shows(state) {
			state = n.Fewest(state, shows)
			shows(state)
			return []Problem{n.problemOf(renamed, state, "but the chart makes the "+ref.target)}
		}
	}
	return nil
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
