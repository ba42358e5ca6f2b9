// Package change holds the words that every part of chartmod shares: edits,
// witnesses, findings and effects. It imports nothing of chartmod.
package change

import (
	"maps"
	"slices"
	"strings"
)

// Each is the step of a Path that stands for an item of a list, or for an
// entry of a map that a template ranges over.
const Each = "*"

// A Path names a value below .Values, or a field below the root of a manifest.
type Path []string

// ParsePath splits a path as helm's --set does: at dots, where `\.` is a dot in a key.
func ParsePath(text string) Path {
	if text == "" {
		return nil
	}
	steps := strings.Split(strings.ReplaceAll(text, `\.`, "\x00"), ".")
	for i, step := range steps {
		steps[i] = strings.ReplaceAll(step, "\x00", ".")
	}
	return steps
}

// String is the inverse of ParsePath.
func (p Path) String() string {
	text := strings.Join(p, ".")
	if hasDottedKey := strings.Count(text, ".") >= len(p); !hasDottedKey {
		return text
	}
	steps := make([]string, len(p))
	for i, step := range p {
		steps[i] = strings.ReplaceAll(step, ".", `\.`)
	}
	return strings.Join(steps, ".")
}

// Child returns a new path with more steps.
func (p Path) Child(steps ...string) Path { return slices.Concat(p, steps) }

// Parent returns the path without its last step. The root is its own parent.
func (p Path) Parent() Path { return slices.Clip(p[:max(len(p)-1, 0)]) }

// Last returns the last step, or "" for the root.
func (p Path) Last() string {
	if len(p) == 0 {
		return ""
	}
	return p[len(p)-1]
}

// Equal reports whether both paths have the same steps.
func (p Path) Equal(other Path) bool { return slices.Equal(p, other) }

// Within reports whether p is section or lies below it.
func (p Path) Within(section Path) bool {
	return len(p) >= len(section) && section.Equal(p[:len(section)])
}

// In returns the value that maps lead to at the path, which may be a null.
func (p Path) In(values map[string]any) (value any, set bool) {
	value, set = values, true
	for _, step := range p {
		section, _ := value.(map[string]any)
		value, set = section[step]
	}
	return value, set
}

// Set returns a copy of values that has value at the path, which is not the root.
func (p Path) Set(values map[string]any, value any) map[string]any {
	out := map[string]any{}
	maps.Copy(out, values)
	if len(p) > 1 {
		section, _ := values[p[0]].(map[string]any)
		value = p[1:].Set(section, value)
	}
	out[p[0]] = value
	return out
}

// Unset returns a copy of values without the path, which is not the root.
func (p Path) Unset(values map[string]any) map[string]any {
	out := maps.Clone(values)
	if len(p) == 1 {
		delete(out, p[0])
	} else if section, ok := values[p[0]].(map[string]any); ok {
		out[p[0]] = p[1:].Unset(section)
	}
	return out
}
