package verify

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"chartmod/rewrite/change"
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

// A pair is one object in both versions. One side is nil where it is new or gone.
type pair struct{ old, now *object }

func (p pair) either() *object { return cmp.Or(p.now, p.old) }

// replaced reports whether an upgrade deletes the old object and creates the new one.
func (p pair) replaced() bool {
	return p.old != nil && p.now != nil && p.old.String() != p.now.String()
}

// maxRenamed bounds the search for an object's new name, which takes quadratic time.
const maxRenamed = 200

// pairs matches objects by kind and name. Of the rest, two of one kind are the
// same object renamed if one template renders both, or their names are alike.
func (v *verifier) pairs(old, now []*object) []pair {
	waiting := map[string][]*object{}
	for _, o := range now {
		waiting[o.String()] = append(waiting[o.String()], o)
	}
	all, taken := make([]pair, len(old)), map[*object]bool{}
	var left []*pair
	for i, o := range old {
		if all[i].old = o; len(waiting[o.String()]) > 0 {
			all[i].now, waiting[o.String()] = waiting[o.String()][0], waiting[o.String()][1:]
			taken[all[i].now] = true
		} else if len(left) < maxRenamed {
			left = append(left, &all[i])
		}
	}
	fresh := slices.DeleteFunc(slices.Clone(now), func(o *object) bool { return taken[o] })
	type match struct {
		*pair
		to    *object
		score float64
	}
	var matches []match
	for _, p := range left {
		for _, o := range fresh[:min(len(fresh), maxRenamed)] {
			if score := v.likeness(p.old, o); score >= 0.75 {
				matches = append(matches, match{p, o, score})
			}
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Compare(b.score, a.score) })
	for _, m := range matches {
		if m.now == nil && !taken[m.to] {
			m.now, taken[m.to] = m.to, true
		}
	}
	var added []pair
	for _, o := range fresh {
		if !taken[o] {
			added = append(added, pair{now: o})
		}
	}
	return slices.Concat(all, added)
}

func (v *verifier) likeness(old, now *object) float64 {
	if old.kind != now.kind {
		return 0
	}
	own := func(o *object, chart string) string {
		name := strings.NewReplacer("release-name", "", chart, "").Replace(o.name)
		return strings.Trim(name[:min(len(name), 253)], "-")
	}
	a, b := own(old, v.old.chart.Name), own(now, v.now.chart.Name)
	score := 1 - float64(levenshtein.ComputeDistance(a, b))/float64(max(len(a), len(b), 1))
	if old.template == now.template {
		score += 0.75
	}
	return score
}

// field returns a path as people write it: spec.containers[web].args.
func field(steps []step) string {
	var text strings.Builder
	for _, s := range steps {
		if s.item {
			text.WriteString("[" + s.name + "]")
		} else {
			text.WriteString("." + s.name)
		}
	}
	return strings.TrimPrefix(text.String(), ".")
}

// A step is a key, or an item of a list by its name or index.
type step struct {
	name string
	item bool
}

func pathOf(steps []step) change.Path {
	path := make(change.Path, len(steps))
	for i, s := range steps {
		if path[i] = s.name; s.item {
			path[i] = change.Each
		}
	}
	return path
}
