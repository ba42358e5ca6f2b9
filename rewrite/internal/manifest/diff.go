package manifest

import (
	"cmp"
	"maps"
	"reflect"
	"regexp"
	"slices"

	"chartmod/rewrite/change"
	"chartmod/rewrite/kube"
)

// A Difference is one field of an object or, without a field, an object that is new or gone.
type Difference struct {
	Pair
	Field         Field
	Before, After any  // nil for null, and for a field that is not there
	Twice         bool // the key is there twice on one side only, and Before or After says so
}

// What stands for items that have no counterpart, and for the order of a list whose items have names.
const (
	someItems = "…"
	order     = "(order)"
)

// Diff returns the innermost fields in which two renders differ. Strings are
// compared exactly, and a null differs from a field that is left out.
func Diff(old, now []*Object) []Difference {
	var all []Difference
	for _, p := range Pairs(old, now) {
		switch {
		case p.Old == nil || p.Now == nil:
			all = append(all, Difference{Pair: p})
		case p.Old.Document != p.Now.Document && p.Old.Err == nil && p.Now.Err == nil:
			all = Difference{Pair: p, Before: p.Old.Body, After: p.Now.Body}.expand(all)
			all = append(all, p.doubled()...)
		}
	}
	return all
}

func (p Pair) doubled() (all []Difference) {
	const once, more = "(written once)", "(written twice)"
	for _, field := range p.Old.Twice {
		if !p.Now.HasTwice(field) {
			all = append(all, Difference{p, field, more, once, true})
		}
	}
	for _, field := range p.Now.Twice {
		if !p.Old.HasTwice(field) {
			all = append(all, Difference{p, field, once, more, true})
		}
	}
	return all
}

func (d Difference) at(field Field, before, after any) Difference {
	return Difference{Pair: d.Pair, Field: field, Before: before, After: after}
}

func (d Difference) expand(all []Difference) []Difference {
	oldMap, wasMap := d.Before.(map[string]any)
	nowMap, isMap := d.After.(map[string]any)
	oldList, wasList := d.Before.([]any)
	nowList, isList := d.After.([]any)
	switch {
	case Equal(d.Before, d.After):
		return all
	case wasList && isList:
		return d.expandItems(all, oldList, nowList)
	case !wasMap || !isMap:
		return append(all, d)
	}
	for _, key := range Keys(oldMap, nowMap) {
		before, had := oldMap[key]
		after, has := nowMap[key]
		if had == has && Equal(before, after) {
			continue
		}
		if inner := d.at(d.Field.Child(key), before, after); had != has {
			all = append(all, inner)
		} else {
			all = inner.expand(all)
		}
	}
	return all
}

// Equal is reflect.DeepEqual for decoded values, and several times as fast.
func Equal(a, b any) bool {
	switch a := a.(type) {
	case nil, string, bool, float64:
		return a == b
	case map[string]any:
		other, isMap := b.(map[string]any)
		return isMap && (isSameMap(a, other) || maps.EqualFunc(a, other, Equal))
	case []any:
		other, isList := b.([]any)
		return isList && slices.EqualFunc(a, other, Equal)
	}
	return reflect.DeepEqual(a, b)
}

// isSameMap saves most comparisons, as documents share their pieces and states their sections.
func isSameMap(a, b map[string]any) bool {
	return reflect.ValueOf(a).UnsafePointer() == reflect.ValueOf(b).UnsafePointer()
}

// Keys returns the keys that either map has, sorted.
func Keys[V any](a, b map[string]V) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b)))))
}

func (d Difference) expandItems(all []Difference, old, now []any) []Difference {
	if oldNames, nowNames := Names(old), Names(now); named(oldNames, old) && named(nowNames, now) {
		return d.expandNamed(all, old, now, oldNames, nowNames)
	}
	// Items that both have at the start and the end keep those between from seeming to shift.
	start := 0
	for ; len(old) > 0 && len(now) > 0 && Equal(old[0], now[0]); start++ {
		old, now = old[1:], now[1:]
	}
	for len(old) > 0 && len(now) > 0 && Equal(old[len(old)-1], now[len(now)-1]) {
		old, now = old[:len(old)-1], now[:len(now)-1]
	}
	if len(old) != len(now) {
		return append(all, d.at(d.Field.item(start, someItems), without(old, now), without(now, old)))
	}
	for i := range old {
		all = d.at(d.Field.item(start+i, ""), old[i], now[i]).expand(all)
	}
	return all
}

// named reports whether each item has a name of its own.
func named(names, items []any) bool {
	seen := map[string]bool{}
	for _, name := range names {
		if text, _ := name.(string); text != "" {
			seen[text] = true
		}
	}
	return len(seen) == len(items)
}

func (d Difference) expandNamed(all []Difference, old, now, oldNames, nowNames []any) []Difference {
	var oldOrder, nowOrder []any
	for i, name := range oldNames {
		var after any
		if k := indexNear(nowNames, name, i); k >= 0 {
			after, oldOrder = now[k], append(oldOrder, name)
		}
		all = d.at(d.Field.item(i, name.(string)), old[i], after).expand(all)
	}
	for i, name := range nowNames {
		if indexNear(oldNames, name, i) >= 0 {
			nowOrder = append(nowOrder, name)
		} else {
			all = append(all, d.at(d.Field.item(i, name.(string)), nil, now[i]))
		}
	}
	if !slices.Equal(oldOrder, nowOrder) {
		all = append(all, d.at(d.Field.item(0, order), oldOrder, nowOrder))
	}
	return all
}

// indexNear is slices.Index for a name that has most likely kept its place.
func indexNear(names []any, name any, likely int) int {
	if likely < len(names) && names[likely] == name {
		return likely
	}
	return slices.Index(names, name)
}

// without returns the items that the other list lacks, all of them if it merely repeats some, or nil.
func without(items, other []any) any {
	const most = 500 // comparing takes quadratic time
	rest := items
	if len(items) < most && len(other) < most {
		rest = slices.DeleteFunc(slices.Clone(items), func(item any) bool {
			return slices.ContainsFunc(other, func(theirs any) bool { return Equal(item, theirs) })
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

// Lost returns the leaves that only the old side has, and Gained those that only the new one has.
func (d Difference) Lost() []Hit { return d.leaves(d.Old, d.Before) }

// Gained is the counterpart of Lost.
func (d Difference) Gained() []Hit { return d.leaves(d.Now, d.After) }

func (d Difference) leaves(side *Object, value any) []Hit {
	switch last := len(d.Field) - 1; {
	case side == nil || d.Twice:
		return nil
	case last < 0:
		return Hit{side, nil, side.Body}.Leaves()
	case d.Field[last].Name == someItems:
		return Hit{side, d.Field.Parent(), value}.Leaves()
	}
	return Hit{side, d.Field, value}.Leaves()
}

// Where names the field, or else the object.
func (d Difference) Where() string { return cmp.Or(d.Field.String(), d.Either().String()) }

func isBlank(value any) bool {
	return value == nil || change.TypeOf(value).Collection() && reflect.ValueOf(value).Len() == 0
}

// Trivial reports whether Kubernetes takes both sides alike: as a field that is not there.
// An empty struct may say something, as `emptyDir: {}` does.
func (d Difference) Trivial() bool {
	if len(d.Field) == 0 {
		return false
	}
	path := d.Field.Path()
	t := kube.At(d.Either().Kind(), path)
	unset := func(value any) bool {
		saysNothing := !t.Closed() || path.Last() == "resources" || path.Last() == "metadata"
		return value == nil || isBlank(value) && t.Shape() == change.TypeOf(value) && saysNothing ||
			value == ReleaseNamespace && path.String() == "metadata.namespace"
	}
	return unset(d.Before) && unset(d.After)
}

var digest = regexp.MustCompile(`[0-9a-f]{8,}`)

// Hash reports whether the sides differ only in a checksum, which follows from some other text.
func (d Difference) Hash() bool {
	a, wasText := d.Before.(string)
	b, isText := d.After.(string)
	return wasText && isText && len(a) == len(b) && digest.ReplaceAllString(a, "") == digest.ReplaceAllString(b, "")
}

// String says what has changed, for a sentence that starts with its cause.
func (d Difference) String() string {
	switch {
	case d.Old == nil:
		return "adds " + d.Now.String()
	case d.Now == nil:
		return "removes " + d.Old.String()
	case d.Twice && d.Now.HasTwice(d.Field):
		return "has the key " + d.Field.String() + " twice"
	case d.Twice:
		return "no longer has the key " + d.Field.String() + " twice"
	}
	return "changes " + d.Old.Kind() + " " + d.Field.String()
}
