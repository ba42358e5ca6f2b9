package verify

import (
	"slices"
	"strconv"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/manifest"
	"chartmod/rewrite/internal/render"
	"chartmod/rewrite/internal/upgrade"
	"chartmod/rewrite/kube"
)

// A difference is one that a cluster would see.
type difference struct{ manifest.Difference }

// objectsOf returns what a cluster gets of an output.
func objectsOf(out *render.Output) (objects []*manifest.Object) {
	for _, object := range out.Objects() {
		if object.Err == nil {
			objects = append(objects, object.Items()...)
		}
	}
	return objects
}

func compare(old, now []*manifest.Object) (all []difference) {
	for _, d := range manifest.Diff(old, now) {
		if d.Twice || !d.Trivial() {
			all = append(all, difference{d})
		}
	}
	return all
}

// place names the field whatever the object is called.
func (d difference) place() string {
	return d.Either().Template + "\x00" + d.Either().Kind() + "\x00" + d.Field.String() + strconv.FormatBool(d.Old == nil)
}

// essence is the same for one change of a template, whichever values show it:
// old:1 becoming new:1 is old:2 becoming new:2.
func (d difference) essence() string {
	if len(d.Field) == 0 {
		return d.place()
	}
	// Values can rename the items on the way to a field, and one helper labels every object.
	where := d.Field.Parent().Path().String() + "." + d.Field[len(d.Field)-1:].String()
	if !d.within("metadata.labels") {
		where += "\x00" + d.Either().Template + "\x00" + d.Either().Kind()
	}
	if d.Before == nil || d.After == nil || d.Hash() {
		return where
	}
	a, b := manifest.Encode(d.Before), manifest.Encode(d.After)
	start, end := manifest.Margins(a, b)
	return where + "\x00" + a[start:len(a)-end] + "\x00" + b[start:len(b)-end]
}

func (d difference) within(paths ...string) bool {
	return slices.ContainsFunc(paths, func(path string) bool { return d.Field.Path().Within(change.ParsePath(path)) })
}

// isUpdate reports whether both versions have the object, and Helm does not make it anew as it does a hook.
func (d difference) isUpdate() bool {
	return d.Old != nil && d.Now != nil && !d.Twice && !d.Old.Hook() && !d.Now.Hook()
}

// blocks reports whether the difference makes an upgrade fail.
func (d difference) blocks() bool {
	path := d.Field.Path()
	overlaps := func(refused change.Path) bool { return path.Within(refused) || refused.Within(path) }
	return d.isUpdate() && !d.Replaced() && slices.ContainsFunc(upgrade.Refused(d.Old.Body, d.Now.Body), overlaps)
}

// restarts reports whether the difference ends pods that keep running.
func (d difference) restarts() bool {
	if !d.isUpdate() {
		return false
	}
	kind, isRenamed := d.Now.Kind(), d.Replaced() && d.within("metadata.name", "metadata.namespace")
	if kind == "Pod" {
		return isRenamed || d.within("spec.containers.*.image")
	}
	runs := kind != "Job" && slices.ContainsFunc(kube.PodsOf(kind), func(place kube.PodPlace) bool {
		return place.Path.Equal(change.Path{"spec", "template", "spec"}) && place.In(d.Now.Text("apiVersion"))
	})
	if d.Replaced() {
		return runs && isRenamed
	}
	waits := strings.HasPrefix(kind, "Replica") || d.Now.Text("spec", "updateStrategy", "type") == "OnDelete"
	return runs && !waits && d.within("spec.template")
}
