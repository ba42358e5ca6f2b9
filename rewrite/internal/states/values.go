package states

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"sigs.k8s.io/yaml"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/manifest"
	"chartmod/rewrite/internal/render"
)

// Get returns the value at a path, or nil. For change.Each it takes the first item or entry.
func Get(values any, path change.Path) any {
	for _, step := range path {
		switch node := values.(type) {
		case map[string]any:
			values = node[keyFor(node, step)]
		case []any:
			if values = nil; step == change.Each && len(node) > 0 {
				values = node[0]
			}
		default:
			return nil
		}
	}
	return values
}

// GetAll is Get for every item or entry.
func GetAll(values any, path change.Path) []any {
	i := slices.Index(path, change.Each)
	if i < 0 {
		return []any{Get(values, path)}
	}
	items, _ := Get(values, path[:i]).([]any)
	if entries, ok := Get(values, path[:i]).(map[string]any); ok {
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			items = append(items, entries[key])
		}
	}
	var all []any
	for _, item := range items {
		all = append(all, GetAll(item, path[i+1:])...)
	}
	return all
}

func keyFor(node map[string]any, step string) string {
	if step != change.Each {
		return step
	}
	first, found := render.Placeholder, false
	for key := range node {
		if !found || key < first {
			first, found = key, true
		}
	}
	return first
}

// Overlay lays a user's values over defaults as Helm does: maps are merged, and a null removes a default.
func Overlay(defaults, user map[string]any) map[string]any {
	out := make(map[string]any, len(defaults))
	maps.Copy(out, defaults)
	for key, value := range user {
		below, wasMap := out[key].(map[string]any)
		if section, isMap := value.(map[string]any); isMap && wasMap {
			value = Overlay(below, section)
		}
		_, hadDefault := out[key]
		if out[key] = value; value == nil && hadDefault {
			delete(out, key)
		}
	}
	return out
}

// Over is the inverse of Overlay: it returns what a user would write to get values from defaults.
func Over(defaults, values map[string]any) map[string]any {
	user := map[string]any{}
	for key, value := range values {
		old, had := defaults[key]
		oldSection, wasMap := old.(map[string]any)
		section, isMap := value.(map[string]any)
		if had && manifest.Equal(old, value) {
			continue
		}
		if user[key] = value; wasMap && isMap {
			user[key] = Over(oldSection, section)
		}
	}
	for key, old := range defaults {
		if _, kept := values[key]; !kept && old != nil {
			user[key] = nil
		}
	}
	return user
}

// Leaves returns the paths of the values that are no sections, sorted.
func Leaves(value any, at change.Path) []change.Path {
	section, _ := value.(map[string]any)
	if len(section) == 0 && len(at) > 0 {
		return []change.Path{at}
	}
	var all []change.Path
	for _, key := range slices.Sorted(maps.Keys(section)) {
		all = append(all, Leaves(section[key], at.Child(key))...)
	}
	return all
}

// Truthy reports whether an `if` takes the value.
func Truthy(value any) bool {
	switch value := value.(type) {
	case nil:
		return false
	case map[string]any:
		return len(value) > 0
	case []any:
		return len(value) > 0
	default:
		return !reflect.ValueOf(value).IsZero()
	}
}

// YAML writes a sample as a user would.
func YAML(value any) string {
	text, _ := yaml.Marshal(value) // Samples are plain data.
	return string(text)
}

// Brief writes a value in a few words: `{nodeAffinity: ...}`.
func Brief(value any) string {
	const longest = 40
	switch value := value.(type) {
	case map[string]any:
		if len(value) > 0 {
			return "{" + slices.Min(slices.Collect(maps.Keys(value))) + ": ...}"
		}
	case []any:
		if len(value) > 0 {
			return "[" + Brief(value[0]) + ", ...]"
		}
	case string:
		if runes := []rune(value); len(runes) > longest {
			return fmt.Sprintf("%q...", string(runes[:longest]))
		}
	}
	encoded, _ := json.Marshal(value) // It is decoded YAML.
	return string(encoded)
}
