package verify

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"chartmod/rewrite/internal/reach"
	"chartmod/rewrite/internal/render"
)

// An object is a manifest, or an item of a List.
type object struct {
	template              string
	kind, namespace, name string
	body                  map[string]any
}

func (o *object) text(path ...string) string {
	if value := reach.Get(o.body, path); value != nil {
		return fmt.Sprint(value)
	}
	return ""
}

func (o *object) String() string {
	if o.namespace != "" {
		return o.kind + " " + o.namespace + "/" + o.name
	}
	return strings.TrimSpace(o.kind + " " + o.name)
}

// A release is what some templates of a chart render with one set of values.
type release struct {
	objects  []*object
	refusals []string // the messages of required and fail
	failure  error    // why Helm would refuse it otherwise
	failedIn string
}

func (r *release) add(template string, out *render.Output) {
	r.refusals = append(r.refusals, out.Bypassed...)
	failure := out.Err
	if !strings.HasSuffix(template, "NOTES.txt") {
		failure = out.Failure()
		for _, manifest := range out.Manifests() {
			r.addObject(template, manifest.Object)
		}
	}
	if failure != nil && r.failure == nil {
		r.failure, r.failedIn = failure, template
	}
}

func (r *release) addObject(template string, body map[string]any) {
	if body == nil {
		return
	}
	o := &object{template: template, body: body}
	o.kind, o.name, o.namespace = cmp.Or(o.text("kind"), "manifest"), o.text("metadata", "name"), o.text("metadata", "namespace")
	if o.namespace == releaseNamespace {
		o.namespace = ""
	}
	items, isList := body["items"].([]any)
	if !strings.HasSuffix(o.kind, "List") || !isList && body["items"] != nil {
		r.objects = append(r.objects, o)
		return
	}
	for _, item := range items {
		inner, _ := item.(map[string]any)
		r.addObject(template, inner)
	}
}

// releaseNamespace is not "default", so that a template which hardcodes that shows.
const releaseNamespace = "release-namespace"

func newRelease(outputs map[string]*render.Output, refusals []string) *release {
	r := &release{refusals: refusals}
	for _, name := range slices.Sorted(maps.Keys(outputs)) {
		r.add(name, outputs[name])
	}
	return r
}

// stopped says why a release that the old chart gave cannot be had any more, or returns "".
func stopped(old, now *release) string {
	switch {
	case now.failure != nil && old.failure == nil:
		return now.failure.Error()
	case len(now.refusals) > len(old.refusals):
		i := slices.IndexFunc(now.refusals, func(message string) bool { return !slices.Contains(old.refusals, message) })
		return "the chart refuses it: " + strings.Join(strings.Fields(now.refusals[max(i, 0)]), " ")
	}
	return ""
}
