package pods

import (
	"slices"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/manifest"
	"chartmod/rewrite/internal/render"
	"chartmod/rewrite/internal/states"
	"chartmod/rewrite/kube"
)

// A spec is the spec of a pod in a render.
type spec struct {
	manifest.Hit
	owner *manifest.Document // which may be an item of a List
	place kube.PodPlace
}

// specs are those of one output, by the marked key that each has. Those without one are under "".
type specs map[string][]spec

func specsIn(out *render.Output) specs {
	all, listed := specs{}, manifest.Find(out.Objects(), "items", change.Each)
	for _, object := range slices.Concat(manifest.Find(out.Objects()), listed) {
		body, _ := object.Value.(map[string]any)
		owner := &manifest.Document{Body: body}
		for _, place := range kube.PodsOf(owner.Kind()) {
			for _, hit := range object.Find(manifest.Field{}.Child(place.Path...)) {
				if fields, isMapping := hit.Value.(map[string]any); isMapping && place.In(owner.Text("apiVersion")) {
					all.add(fields, spec{hit, owner, place})
				}
			}
		}
	}
	return all
}

func (all specs) add(fields map[string]any, one spec) {
	isMarked := false
	for key := range fields {
		if strings.Contains(key, states.MarkPrefix) {
			all[key], isMarked = append(all[key], one), true
		}
	}
	if !isMarked {
		all[""] = append(all[""], one)
	}
}

// locate finds the pod's specs in an output of the marked source, and notes the kind of their object.
// A pod that is not spelled out has those without a mark.
func (pod *Pod) locate(out *render.Output) (hits []manifest.Hit) {
	if pod.found[out] == nil {
		pod.found[out] = specsIn(out)
	}
	key := ""
	if pod.Spec != nil {
		key = pod.Site.Key + states.Mark(pod.Site)
	}
	for _, found := range pod.found[out][key] {
		if hits = append(hits, found.Hit); len(hits) == 1 {
			pod.Kind, pod.Place, pod.Hook = found.owner.Kind(), found.place, found.owner.Hook()
		}
	}
	return hits
}
