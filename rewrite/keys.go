package rewrite

import (
	"cmp"
	"slices"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/kube"
)

// keys returns those that the edits add or widen, in the order in which they are documented.
func (t *try) keys() []change.Key {
	keys := mergedKeys(t.fixed)
	for i, key := range keys {
		keys[i].Commented = t.undeclared(key) && (t.prover.Outline.Exposed(key.Path) || t.prover.Shows(key))
		if !key.Widened {
			keys[i].Types = withTypes(key.Types, t.prover.Takes(key.Path))
		}
	}
	slices.SortStableFunc(keys, func(a, b change.Key) int {
		return cmp.Or(slices.Compare(a.Path.Parent(), b.Path.Parent()), cmp.Compare(t.rank(a), t.rank(b)))
	})
	return keys
}

func (t *try) undeclared(key change.Key) bool {
	return !key.Widened && !t.docs.About(key.Path).Declared
}

// mergedKeys returns each key of some outcomes once, with the types that all of them give it.
func mergedKeys(outcomes []*outcome) (keys []change.Key) {
	for _, o := range outcomes {
		for _, key := range o.Candidate.Keys {
			i := slices.IndexFunc(keys, func(other change.Key) bool { return other.Path.Equal(key.Path) })
			if i < 0 {
				keys = append(keys, key)
			} else {
				keys[i].Types = withTypes(keys[i].Types, key.Types)
			}
		}
	}
	return keys
}

func withTypes(types, more []change.Type) []change.Type {
	for _, added := range more {
		if !slices.Contains(types, added) {
			types = append(slices.Clip(types), added)
		}
	}
	return types
}

// rank orders the keys of a section as a pod's fields are: the settings first, and then the scheduling fields.
// A key has its field in its name, as jobNodeSelector does.
func (t *try) rank(key change.Key) int {
	name := strings.ToLower(key.Path.Last())
	isItsSetting := func(setting kube.PodSetting) bool { return strings.Contains(name, strings.ToLower(setting.Name)) }
	if i := slices.IndexFunc(t.settings, isItsSetting); i >= 0 {
		return i - len(t.settings)
	}
	isItsField := func(field string) bool { return strings.HasSuffix(name, strings.ToLower(field)) }
	return slices.IndexFunc(t.options.podFields(), isItsField)
}
