package outline

import (
	"slices"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/kube"
)

// A Pod is a place that may be a pod's spec. Only a render can tell for sure.
type Pod struct {
	// Site is a key of the spec, `containers` where it has that. Where the
	// template does not spell the spec out, it is the kind, or the action that
	// prints the whole object, and Spec is nil.
	Site *Site
	Spec *Site
	Kind string // "" where the text does not tell
}

// Pods returns the places that may be pods, in the order of the files.
func (o *Outline) Pods() []Pod {
	var pods []Pod
	for _, doc := range o.Documents {
		if IsNotes(doc.Template) {
			continue
		}
		written := writtenPods(doc)
		if len(written) == 0 && !doc.Detached && !o.reprintsPod(doc) {
			written = unwrittenPods(doc)
		}
		pods = append(pods, written...)
	}
	// A helper that prints a pod may also be hashed.
	printed := map[Place]bool{}
	for _, pod := range pods {
		printed[pod.Site.Place()] = printed[pod.Site.Place()] || !pod.Site.Doc.Detached
	}
	return slices.DeleteFunc(pods, func(pod Pod) bool { return pod.Site.Doc.Detached && printed[pod.Site.Place()] })
}

// writtenPods finds the pods whose specs a document spells out.
func writtenPods(doc *Document) []Pod {
	var pods []Pod
	for _, site := range doc.Sites {
		if site.Kind != Key || site.Block != nil {
			continue
		}
		for _, pod := range podsAt(site) {
			if pod = pod.whole(); !slices.Contains(pods, pod) {
				pods = append(pods, pod)
			}
		}
	}
	return pods
}

// reprintsPod reports whether a document parses the pod that a helper spells out, and prints it again:
//
//	template: {{ include "app.pod" . | fromYaml | toYaml | nindent 4 }}
func (o *Outline) reprintsPod(doc *Document) bool {
	parses := func(site *Site) bool { return site.Print != nil && site.Print.Calls("fromYaml") }
	return slices.ContainsFunc(doc.Sites, parses) && slices.ContainsFunc(o.Documents, func(other *Document) bool {
		return other.Detached && other.Home == doc && len(writtenPods(other)) > 0
	})
}

func podsAt(key *Site) []Pod {
	if key.Key != "containers" && len(key.Children) == 0 || key.KeyEnd == 0 {
		return nil
	}
	kinds, path := key.Object()
	vague := len(kinds) == 0 || slices.Contains(kinds, Hole)
	for _, kind := range kinds {
		for _, place := range kube.PodsOf(kind) {
			switch {
			case !key.Doc.mayBe(place):
			case place.Mode != "" && isSidecar(key.Keys(place.Mode)):
			case place.Fields == nil && key.Key == "containers" && (place.Group == "" || path.Parent().Equal(place.Path)):
				return []Pod{{key, key.Parent, kind}}
			case place.Group != "" && path.Equal(place.Path) && (place.Fields != nil || len(key.Keys("containers")) == 0):
				if first := anchor(key); first != nil {
					return []Pod{{first, key, kind}}
				}
			}
		}
	}
	spec := path.Parent()
	templated := spec.Last() == "spec" && strings.HasSuffix(strings.ToLower(spec.Parent().Last()), "template")
	if key.Key == "containers" && (vague || templated) {
		return []Pod{{Site: key, Spec: key.Parent}}
	}
	return nil
}

// isSidecar reports whether every key that gives a resource its mode says that it runs in the pods of others.
func isSidecar(modes []*Site) bool {
	return len(modes) > 0 && !slices.ContainsFunc(modes, func(key *Site) bool { return key.Text() != "sidecar" })
}

// NodeRules returns the keys with which the template spells out a required node affinity.
func (p Pod) NodeRules() []*Site {
	if p.Spec == nil {
		return nil
	}
	keys := []*Site{p.Spec}
	for _, step := range []string{"affinity", "nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution"} {
		var below []*Site
		for _, key := range keys {
			below = append(below, key.Keys(step)...)
		}
		keys = below
	}
	return keys
}

// whole moves a pod's site out of a condition that holds only the containers, not the spec.
func (p Pod) whole() Pod {
	if len(p.Site.Guards.Beyond(p.Spec.Guards)) > 0 {
		first := anchor(p.Spec)
		isBeside := first != nil && first.File == p.Site.File && first.Caller == p.Site.Caller
		if isBeside && len(first.Guards.Beyond(p.Spec.Guards)) == 0 {
			p.Site = first
		}
	}
	return p
}

// mayBe reports whether the document's apiVersion allows the place.
func (d *Document) mayBe(place kube.PodPlace) bool {
	versions := d.Root.Keys("apiVersion")
	return len(versions) == 0 || len(d.Root.Keys("items")) > 0 || slices.ContainsFunc(versions, func(key *Site) bool {
		return strings.Contains(key.Text(), Hole) || place.In(key.Text())
	})
}

// anchor returns the key of a mapping that has the fewest conditions around it.
func anchor(mapping *Site) *Site {
	var best *Site
	for _, child := range mapping.Children {
		if child.KeyEnd > 0 && (best == nil || len(child.Guards.All()) < len(best.Guards.All())) {
			best = child
		}
	}
	return best
}

// unwrittenPods finds where a value or a subchart's helper may print a pod.
func unwrittenPods(doc *Document) []Pod {
	for _, key := range doc.Root.Keys("kind") {
		if places := kube.PodsOf(key.Text()); len(places) > 0 && places[0].Group == "" && doc.mayBe(places[0]) {
			if spec := doc.at(places[0].Path); spec != nil && anchor(spec) != nil {
				return []Pod{{anchor(spec), spec, key.Text()}}
			}
			return []Pod{{Site: key, Kind: key.Text()}}
		}
	}
	namesContainers := func(s *Site) bool { return s.Key == "containers" || strings.Contains(s.Inline, `"containers"`) }
	if i := slices.IndexFunc(doc.Sites, namesContainers); i >= 0 && strings.HasPrefix(doc.Sites[0].Inline, "{") {
		return []Pod{{Site: doc.Sites[i]}} // the manifest is JSON
	}
	var pods []Pod
	for _, site := range doc.Root.Children {
		if site.Print.mayBeManifest() && len(doc.Root.Keys("kind")) == 0 {
			pods = append(pods, Pod{Site: site})
		}
	}
	return pods
}

// mayBeManifest reports whether an action prints YAML that is no plain value.
func (p *Print) mayBeManifest() bool {
	return p != nil && p.Value == nil && p.Calls("include", "tpl", "toYaml") && (p.Helper == nil || p.Helper.Structured())
}

func (d *Document) at(path change.Path) *Site {
	site := d.Root
	for _, step := range path {
		keys := site.Keys(step)
		if len(keys) == 0 {
			return nil
		}
		site = keys[0]
	}
	return site
}
