// Package reach builds values: those that make a line of a template run, and
// samples of a value in each of its forms. It only reads the outline, so what
// it builds is a guess until a render bears it out.
package reach

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/render"
	"chartmod/rewrite/outline"
)

// A State is values, merged with the defaults, and a cluster. It is never
// changed: a new state shares what it keeps.
type State = render.Input

// A Solver builds states for one outline.
type Solver struct {
	Outline  *outline.Outline
	Defaults State
	About    func(change.Path) change.About
}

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

func keyFor(node map[string]any, step string) string {
	switch {
	case step != change.Each:
		return step
	case len(node) == 0:
		return render.Placeholder
	default:
		return slices.Min(slices.Collect(maps.Keys(node)))
	}
}

// With returns a state in which the value at path is another; nil removes it.
func (s *Solver) With(state State, path change.Path, value any) State {
	if len(path) == 0 || path[0] == change.Each || reflect.DeepEqual(Get(state.Values, path), value) {
		return state
	}
	encoded, _ := json.Marshal(value) // only a key of the cache, and samples are plain data
	state.Key += "\n" + path.String() + "=" + string(encoded)
	state.Values = s.set(state.Values, path, 0, value).(map[string]any)
	return state
}

func (s *Solver) set(node any, path change.Path, depth int, value any) any {
	if depth == len(path) {
		return value
	}
	object, isObject := node.(map[string]any)
	if path[depth] == change.Each && len(object) == 0 && s.container(path[:depth], node) == change.Array {
		list, _ := node.([]any)
		if list = slices.Clone(list); len(list) == 0 {
			list = []any{nil}
		}
		list[0] = s.set(list[0], path, depth+1, value)
		return list
	}
	if object = maps.Clone(object); !isObject || object == nil {
		object = map[string]any{}
	}
	key := keyFor(object, path[depth])
	if object[key] = s.set(object[key], path, depth+1, value); object[key] == nil {
		delete(object, key)
	}
	return object
}

// container tells whether a value that is ranged over is a list or a map.
func (s *Solver) container(path change.Path, now any) change.Type {
	paired := s.Outline.Used(path, outline.Paired)
	if list, ok := now.([]any); ok && (len(list) > 0 || !paired) {
		return change.Array
	}
	if example := change.TypeOf(s.About(path).Example); example.Collection() {
		return example
	}
	if paired && change.TypeOf(now) != change.Array {
		return change.Object
	}
	return change.Array
}

// Over returns what a user would write to get values from defaults.
func Over(defaults, values map[string]any) map[string]any {
	user := map[string]any{}
	for key, value := range values {
		old, oldIsMap := defaults[key].(map[string]any)
		now, isMap := value.(map[string]any)
		if !oldIsMap || !isMap {
			if !reflect.DeepEqual(defaults[key], value) {
				user[key] = value
			}
		} else if reflect.ValueOf(old).UnsafePointer() != reflect.ValueOf(now).UnsafePointer() {
			if inner := Over(old, now); len(inner) > 0 {
				user[key] = inner
			}
		}
	}
	for key, old := range defaults {
		if _, kept := values[key]; !kept && old != nil {
			user[key] = nil
		}
	}
	return user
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
