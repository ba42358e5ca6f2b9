package prove

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/render"
	"chartmod/rewrite/kube"
)

// differs says how an output that rendered before has changed, or returns "".
func differs(before, after *render.Output) string {
	switch {
	case before.Err != nil, before.Same(after):
		return ""
	case after.Err != nil || after.Broken() > before.Broken():
		return "no longer renders: " + after.Failure().Error()
	case after.Broken() < before.Broken():
		return ""
	case !slices.Equal(before.Bypassed, after.Bypassed):
		return "is refused by the chart's own checks in another way"
	case len(before.Manifests()) != len(after.Manifests()):
		return "renders another number of manifests"
	}
	for i, old := range before.Manifests() {
		now := after.Manifests()[i]
		if key := newDuplicate(old, now); key != "" {
			return "has the key " + key + " twice"
		}
		if at, ok := (comparison{exact: true}).first(old.Object, now.Object, location{i, nil}, nil); ok {
			return fmt.Sprintf("changes %v %s", old.Object["kind"], at)
		}
	}
	return ""
}

func newDuplicate(old, now *render.Manifest) string {
	if len(now.Duplicates) > len(old.Duplicates) && old.Err == nil {
		return now.Duplicates[max(0, slices.IndexFunc(now.Duplicates, func(key string) bool { return !slices.Contains(old.Duplicates, key) }))]
	}
	return ""
}

// A licence is a place where a witness may change a manifest.
type licence struct {
	location
	replaces bool // what stood there may go
}

// A comparison finds where two manifests differ. Unless it is exact, it
// overlooks null fields and checksums, which follow from what is compared.
type comparison struct{ exact bool }

var checksum = regexp.MustCompile(`^[0-9a-f]{8,}$`)

func (c comparison) first(old, now any, at location, licences []licence) (location, bool) {
	depth := len(at.steps)
	for _, l := range licences {
		if len(l.steps) == depth && (l.replaces || keeps(now, old)) {
			return at, false
		}
	}
	step := func(step change.Step, old, now any) (location, bool) {
		return c.first(old, now, location{at.document, append(slices.Clip(at.steps), step)}, slices.DeleteFunc(slices.Clone(licences), func(l licence) bool {
			return len(l.steps) <= depth || l.steps[depth] != step && l.steps[depth].Key != change.Each
		}))
	}
	if reflect.DeepEqual(old, now) {
		return at, false
	}
	oldMap, wasMap := old.(map[string]any)
	nowMap, isMap := now.(map[string]any)
	oldList, wasList := old.([]any)
	nowList, isList := now.([]any)
	switch {
	case isMap && (wasMap || old == nil && !c.exact):
		for _, key := range slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(oldMap)), maps.Keys(nowMap))))) {
			_, had := oldMap[key]
			if _, has := nowMap[key]; c.exact && had != has {
				return at.child(key), true
			}
			if where, ok := step(change.Step{Key: key}, oldMap[key], nowMap[key]); ok {
				return where, true
			}
		}
		return at, false
	case wasList && isList && len(oldList) == len(nowList):
		for i := range oldList {
			if where, ok := step(change.Step{Index: i}, oldList[i], nowList[i]); ok {
				return where, true
			}
		}
		return at, false
	}
	a, _ := old.(string)
	b, _ := now.(string)
	return at, c.exact || !checksum.MatchString(a) || !checksum.MatchString(b)
}

// keeps reports whether a field that a value has joined still has what it had.
func keeps(now, old any) bool {
	switch old := old.(type) {
	case []any:
		list, _ := now.([]any)
		for _, item := range old {
			i := slices.IndexFunc(list, func(other any) bool { return keeps(other, item) })
			if i < 0 {
				return false
			}
			list = list[i+1:]
		}
		return true
	case map[string]any:
		object, _ := now.(map[string]any)
		for key, entry := range old {
			if !keeps(object[key], entry) {
				return false
			}
		}
		return true
	case string:
		text, _ := now.(string)
		return text == old || checksum.MatchString(text) && checksum.MatchString(old)
	default:
		return old == nil || old == now
	}
}

// moved says what differs in one manifest outside the licences, or returns "".
func moved(reference, after *render.Output, document int, licences []licence) string {
	if reference.Err != nil || len(reference.Manifests()) != len(after.Manifests()) {
		return "the manifests are not the same ones"
	}
	old, now := reference.Manifests()[document], after.Manifests()[document]
	if old.Err != nil {
		return "the manifest does not render without it either: " + old.Err.Error()
	}
	if key := newDuplicate(old, now); key != "" && !strings.HasPrefix(key, render.Placeholder) {
		return "the key " + key + " is there twice"
	}
	licences = slices.DeleteFunc(slices.Clone(licences), func(l licence) bool { return l.document != anyDocument && l.document != document })
	if at, ok := (comparison{}).first(old.Object, now.Object, location{document, nil}, licences); ok {
		return at.String() + " changes too"
	}
	if misfit := newMisfit(old, now); misfit != "" {
		return "Kubernetes has no place for " + misfit
	}
	return ""
}

// newMisfit returns a path that the Kubernetes type of a manifest has no place for, and that the old one did not have.
func newMisfit(old, now *render.Manifest) string {
	kind, _ := now.Object["kind"].(string)
	misfits := kube.Of(kind).Misfits(now.Object)
	if len(misfits) == 0 {
		return ""
	}
	known := kube.Of(kind).Misfits(old.Object)
	if i := slices.IndexFunc(misfits, func(path string) bool { return !slices.Contains(known, path) }); i >= 0 {
		return misfits[i]
	}
	return ""
}

// brief writes a value in a few words: `{nodeAffinity: ...}`.
func brief(value any) string {
	switch value := value.(type) {
	case map[string]any:
		if len(value) > 0 {
			return "{" + slices.Min(slices.Collect(maps.Keys(value))) + ": ...}"
		}
	case []any:
		if len(value) > 0 {
			return "[" + brief(value[0]) + ", ...]"
		}
	case string:
		if runes := []rune(value); len(runes) > 40 {
			return fmt.Sprintf("%q...", string(runes[:40]))
		}
	}
	encoded, _ := json.Marshal(value) // decoded YAML
	return string(encoded)
}
