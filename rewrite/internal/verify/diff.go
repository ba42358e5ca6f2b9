package verify

import (
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/reach"
	"chartmod/rewrite/internal/values"
	"chartmod/rewrite/kube"
)

// A difference is one field of an object or, without steps, an object that is new or gone.
type difference struct {
	pair
	steps         []step
	before, after any
}

func (v *verifier) compare(old, now *release) []difference {
	var all []difference
	for _, p := range v.pairs(old.objects, now.objects) {
		if p.old == nil || p.now == nil {
			all = append(all, difference{pair: p})
		} else {
			all = difference{p, nil, p.old.body, p.now.body}.expand(all)
		}
	}
	return all
}

func (d difference) into(s step, before, after any) difference {
	return difference{d.pair, append(slices.Clip(d.steps), s), before, after}
}

func (d difference) kubeType() kube.Type { return kube.At(d.either().kind, pathOf(d.steps)) }

// expand appends the innermost fields that differ.
func (d difference) expand(all []difference) []difference {
	if reflect.DeepEqual(d.before, d.after) || d.unset(d.before) && d.unset(d.after) {
		return all
	}
	oldMap, wasMap := d.before.(map[string]any)
	nowMap, isMap := d.after.(map[string]any)
	oldList, wasList := d.before.([]any)
	nowList, isList := d.after.([]any)
	switch {
	case wasMap && isMap:
		for _, key := range keysOf(oldMap, nowMap) {
			all = d.into(step{name: key}, oldMap[key], nowMap[key]).expand(all)
		}
		return all
	case wasList && isList:
		return d.expandItems(all, oldList, nowList)
	}
	return append(all, d)
}

func keysOf[V any](a, b map[string]V) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b)))))
}

// unset reports whether Kubernetes takes the value for a field that is not there.
// An empty struct may say something, as `emptyDir: {}` does.
func (d difference) unset(value any) bool {
	if value == releaseNamespace && field(d.steps) == "metadata.namespace" {
		return true
	}
	if value == nil || !change.TypeOf(value).Collection() || reach.Truthy(value) {
		return value == nil
	}
	t := d.kubeType()
	return t.Shape() == change.TypeOf(value) && (!t.Closed() || slices.Contains([]string{"resources", "metadata"}, pathOf(d.steps).Last()))
}

// orderStep stands for the order of a list whose items have names.
var orderStep = step{"(order)", true}

func (d difference) expandItems(all []difference, old, now []any) []difference {
	oldNames, oldItems := byName(old)
	nowNames, nowItems := byName(now)
	if oldItems != nil && nowItems != nil {
		for _, name := range keysOf(oldItems, nowItems) {
			all = d.into(step{name, true}, oldItems[name], nowItems[name]).expand(all)
		}
		oldNames = slices.DeleteFunc(oldNames, func(name any) bool { return nowItems[name.(string)] == nil })
		nowNames = slices.DeleteFunc(nowNames, func(name any) bool { return oldItems[name.(string)] == nil })
		if !slices.Equal(oldNames, nowNames) {
			all = append(all, d.into(orderStep, oldNames, nowNames))
		}
		return all
	}
	// Items that both have at the start and the end keep those between from seeming to shift.
	start := 0
	for ; len(old) > 0 && len(now) > 0 && reflect.DeepEqual(old[0], now[0]); start++ {
		old, now = old[1:], now[1:]
	}
	for len(old) > 0 && len(now) > 0 && reflect.DeepEqual(old[len(old)-1], now[len(now)-1]) {
		old, now = old[:len(old)-1], now[:len(now)-1]
	}
	if len(old) == len(now) {
		for i := range old {
			all = d.into(step{strconv.Itoa(start + i), true}, old[i], now[i]).expand(all)
		}
		return all
	}
	return append(all, d.into(step{name: "…", item: true}, without(old, now), without(now, old)))
}

// without returns the items that the other list lacks, all of them if it merely repeats some, or nil.
func without(items, other []any) any {
	const most = 500 // comparing takes quadratic time
	rest := items
	if len(items) < most && len(other) < most {
		rest = slices.DeleteFunc(slices.Clone(items), func(item any) bool {
			return slices.ContainsFunc(other, func(theirs any) bool { return reflect.DeepEqual(item, theirs) })
		})
	}
	switch {
	case len(rest) > 0:
		return rest
	case len(items) > len(other):
		return items
	}
	return nil
}

// byName returns a nil map unless each item has a name of its own.
func byName(list []any) (names []any, items map[string]any) {
	items = map[string]any{}
	for _, item := range list {
		name, _ := reach.Get(item, change.Path{"name"}).(string)
		if name == "" || items[name] != nil {
			return nil, nil
		}
		names, items[name] = append(names, name), item
	}
	return names, items
}

func encode(value any) string {
	if value == nil {
		return ""
	}
	return values.JSON(value)
}

// margins returns how many bytes two texts share at their start and at their end.
func margins(a, b string) (start, end int) {
	for start < min(len(a), len(b)) && a[start] == b[start] {
		start++
	}
	for end < min(len(a), len(b))-start && a[len(a)-1-end] == b[len(b)-1-end] {
		end++
	}
	return start, end
}

// place names the field whatever the object is called.
func (d difference) place() string {
	o := d.either()
	if len(d.steps) == 0 {
		return o.template + "\x00" + o.kind + strconv.FormatBool(d.old == nil)
	}
	return o.template + "\x00" + o.kind + "\x00" + field(d.steps)
}

// essence is the same for one change of a template, whichever values show it:
// old:1 becoming new:1 is old:2 becoming new:2.
func (d difference) essence() string {
	if len(d.steps) == 0 {
		return d.place()
	}
	// Values can rename the items on the way to a field, and one helper labels every object.
	where := pathOf(d.steps).Parent().String() + "." + d.steps[len(d.steps)-1].name
	if !d.within("metadata.labels") {
		where += "\x00" + d.either().template + "\x00" + d.either().kind
	}
	if d.before == nil || d.after == nil || d.checksum() {
		return where
	}
	a, b := encode(d.before), encode(d.after)
	start, end := margins(a, b)
	return where + "\x00" + a[start:len(a)-end] + "\x00" + b[start:len(b)-end]
}

// checksum reports whether the field is a hash, which follows from some other.
func (d difference) checksum() bool {
	text, _ := d.before.(string)
	return len(text) >= 32 && strings.Trim(text, "0123456789abcdef") == ""
}

// A step is a key, or an item of a list by its name or index.
type step struct {
	name string
	item bool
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

func pathOf(steps []step) change.Path {
	path := make(change.Path, len(steps))
	for i, s := range steps {
		if path[i] = s.name; s.item {
			path[i] = change.Each
		}
	}
	return path
}
