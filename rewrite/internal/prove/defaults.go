package prove

import (
	"fmt"
	"maps"
	"reflect"
	"slices"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/chart"
	"chartmod/rewrite/internal/reach"
)

// NewDefaults loads the new values.yaml, which must be the old one plus exactly the new keys, all empty.
func (p *Prover) NewDefaults(text string, keys []change.Key) (map[string]any, error) {
	values, err := chart.LoadValues(chart.ValuesFile, text)
	if err != nil {
		return nil, err
	}
	for _, key := range keys {
		if !key.Widened && !key.Commented && !p.About(key.Path).Commented && !declares(values, key.Path) {
			return nil, fmt.Errorf("helm does not see the new key %s in %s", key.Path, chart.ValuesFile)
		}
	}
	if path := strayChange(p.chart.Defaults(), values, nil, keys); path != nil {
		return nil, fmt.Errorf("%s in %s would change", path, chart.ValuesFile)
	}
	return values, nil
}

func declares(values map[string]any, path change.Path) bool {
	section, _ := reach.Get(values, path.Parent()).(map[string]any)
	_, declared := section[path.Last()]
	return declared
}

func strayChange(old, now map[string]any, at change.Path, keys []change.Key) change.Path {
	for _, name := range slices.Sorted(maps.Keys(old)) {
		if _, kept := now[name]; !kept {
			return at.Child(name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(now)) {
		before, had := old[name]
		if had && reflect.DeepEqual(before, now[name]) {
			continue
		}
		path := at.Child(name)
		i := slices.IndexFunc(keys, func(key change.Key) bool { return key.Path.Within(path) })
		oldSection, wasSection := before.(map[string]any)
		section, isSection := now[name].(map[string]any)
		switch {
		case i >= 0 && keys[i].Path.Equal(path) && !had && !reach.Truthy(now[name]):
		case i >= 0 && isSection && (wasSection || before == nil):
			if stray := strayChange(oldSection, section, path, keys); stray != nil {
				return stray
			}
		default:
			return path
		}
	}
	return nil
}

func overlay(base, top map[string]any) map[string]any {
	out := map[string]any{}
	maps.Copy(out, base)
	for key, value := range top {
		below, _ := out[key].(map[string]any)
		if section, ok := value.(map[string]any); ok {
			value = overlay(below, section)
		}
		out[key] = value
	}
	return out
}

// Merged returns the defaults with a witness's values laid over them.
func Merged(defaults, values map[string]any) map[string]any {
	merged := overlay(defaults, values)
	var prune func(map[string]any) map[string]any
	prune = func(section map[string]any) map[string]any {
		section = maps.Clone(section)
		for key, value := range section {
			if inner, ok := value.(map[string]any); ok {
				section[key] = prune(inner)
			} else if value == nil {
				delete(section, key)
			}
		}
		return section
	}
	return prune(merged)
}
