package values

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"chartmod/rewrite/change"
)

// Get returns the value at a path. An Each step stands for the first item, or
// the first entry by name, that has the rest of the path.
func Get(value any, path change.Path) (any, bool) {
	if len(path) == 0 {
		return value, true
	}
	var items []any
	switch value := value.(type) {
	case []any:
		if path[0] == change.Each {
			items = value
		}
	case map[string]any:
		if path[0] == change.Each {
			for _, name := range slices.Sorted(maps.Keys(value)) {
				items = append(items, value[name])
			}
		} else if child, ok := value[path[0]]; ok {
			return Get(child, path[1:])
		}
	}
	for _, item := range items {
		if found, ok := Get(item, path[1:]); ok {
			return found, true
		}
	}
	return nil, false
}

// Empty returns the default of a new key, as both JSON and YAML write it.
func Empty(key change.Key) string {
	if len(key.Types) == 0 {
		return "null"
	}
	switch key.Types[0] {
	case change.Object:
		return "{}"
	case change.Array:
		return "[]"
	case change.String:
		return `""`
	case change.Boolean:
		return "false"
	default:
		return "0"
	}
}

// JSON encodes a value on one line, with <, > and & as they are.
func JSON(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if encoder.Encode(value) != nil { // NaN
		return "null"
	}
	return strings.TrimSuffix(text.String(), "\n")
}
