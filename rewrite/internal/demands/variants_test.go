package demands

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"chartmod/rewrite/change"
	"chartmod/rewrite/kube"
)

type object = map[string]any

// A spot is one value in a sample.
type spot struct {
	path   change.Path
	value  any
	of, in kube.Type        // its type, and that of the struct that holds it or its list
	with   func(any) object // returns the sample with another value here
}

// leftOut is the value that removes a field.
type leftOut struct{}

// field returns the name of the field that holds the value or its list.
func (s spot) field() string {
	if s.path.Last() == change.Each {
		return s.path.Parent().Last()
	}
	return s.path.Last()
}

// spotsOf returns each value of a sample, but for the apiVersion and kind, which choose the server's endpoint.
func spotsOf(sample object) []spot {
	of := kube.For(sample["apiVersion"].(string), sample["kind"].(string))
	root := spot{value: sample, of: of, with: func(changed any) object { return changed.(object) }}
	return slices.DeleteFunc(root.andBelow(), func(s spot) bool {
		return s.path == nil || len(s.path) == 1 && (s.field() == "apiVersion" || s.field() == "kind")
	})
}

func (s spot) andBelow() []spot {
	spots := []spot{s}
	switch value := s.value.(type) {
	case object:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			with := func(changed any) object {
				if changed == (leftOut{}) {
					return s.with(change.Path{key}.Unset(value))
				}
				return s.with(change.Path{key}.Set(value, changed))
			}
			spots = append(spots, spot{s.path.Child(key), value[key], s.of.Field(key), s.of, with}.andBelow()...)
		}
	case []any:
		for i, item := range value {
			with := func(changed any) object {
				if changed == (leftOut{}) {
					return s.with(slices.Delete(slices.Clone(value), i, i+1))
				}
				return s.with(slices.Replace(slices.Clone(value), i, i+1, changed))
			}
			spots = append(spots, spot{s.path.Child(change.Each), item, s.of.Field(change.Each), s.in, with}.andBelow()...)
		}
	}
	return spots
}

// mistakes returns what a template may print in place of the value: nothing, an empty value, another word, an item
// twice, or one more field, taken from a struct of the same type among others.
func (s spot) mistakes(others []spot) []any {
	values := []any{leftOut{}, nil}
	switch value := s.value.(type) {
	case string:
		values = append(values, "", "other")
		for _, word := range Words(s.in, s.field()) {
			values = append(values, word)
		}
	case float64:
		values = append(values, 0.0)
	case []any:
		values = append(values, []any{}, slices.Concat(value, value[:min(len(value), 1)]))
	case object:
		values = append(values, object{})
		tried := maps.Clone(value)
		for _, other := range others {
			key := other.path.Last()
			if _, has := tried[key]; !has && s.of.Closed() && other.in == s.of && key != change.Each {
				tried[key] = other.value
				values = append(values, change.Path{key}.Set(value, other.value))
			}
		}
	}
	return values
}

func (s spot) describe(value any) string {
	if value == (leftOut{}) {
		return fmt.Sprintf("%s left out", s.path)
	}
	text, _ := json.Marshal(value) // It was decoded from JSON.
	return fmt.Sprintf("%s set to %.200s", s.path, text)
}
