package manifest

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"chartmod/rewrite/change"
)

// A Step is a key of a map or, where Key is "", an item of a list.
type Step struct {
	change.Step
	Name string // what to call an item, where its index would say less
}

// A Field is a place in an object. As a pattern, its key change.Each matches every item or entry.
type Field []Step

// Child returns a field further down.
func (f Field) Child(keys ...string) Field {
	f = slices.Clip(f)
	for _, key := range keys {
		f = append(f, Step{Step: change.Step{Key: key}})
	}
	return f
}

func (f Field) item(index int, name string) Field {
	return append(slices.Clip(f), Step{change.Step{Index: index}, name})
}

// Parent returns the field without its last step.
func (f Field) Parent() Field { return slices.Clip(f[:max(len(f)-1, 0)]) }

// Last returns the last step of Path.
func (f Field) Last() string {
	if len(f) == 0 {
		return ""
	}
	return cmp.Or(f[len(f)-1].Key, change.Each)
}

// Within reports whether the field is one that the pattern matches, or lies below one.
func (f Field) Within(pattern Field) bool {
	return len(f) >= len(pattern) && slices.EqualFunc(f[:len(pattern)], pattern, func(step, wanted Step) bool {
		return step.Step == wanted.Step || wanted.Key == change.Each
	})
}

// Equal reports whether the pattern matches the field itself.
func (f Field) Equal(pattern Field) bool { return len(f) == len(pattern) && f.Within(pattern) }

// Path returns the field's keys, with change.Each for an item.
func (f Field) Path() change.Path {
	path := make(change.Path, len(f))
	for i, step := range f {
		path[i] = cmp.Or(step.Key, change.Each)
	}
	return path
}

// String writes the field as people do: spec.containers[web].args.
func (f Field) String() string {
	var text strings.Builder
	for _, step := range f {
		if step.Key == "" {
			text.WriteString("[" + cmp.Or(step.Name, strconv.Itoa(step.Index)) + "]")
		} else {
			text.WriteString("." + step.Key)
		}
	}
	return strings.TrimPrefix(text.String(), ".")
}

// A Hit is what stands at one field of an object.
type Hit struct {
	*Object
	Field Field
	Value any
}

// Find returns what stands at a path in the objects that parse.
func Find(objects []*Object, path ...string) []Hit {
	var hits []Hit
	for _, o := range objects {
		if o.Err == nil {
			hits = append(hits, Hit{o, nil, o.Body}.Find(Field{}.Child(path...))...)
		}
	}
	return hits
}

// Find returns what stands at a pattern below the hit.
func (h Hit) Find(pattern Field) []Hit {
	if len(pattern) == 0 {
		return []Hit{h}
	}
	var hits []Hit
	into := func(field Field, value any) { hits = append(hits, Hit{h.Object, field, value}.Find(pattern[1:])...) }
	switch step := pattern[0]; node := h.Value.(type) {
	case map[string]any:
		if value, ok := node[step.Key]; ok && step.Key != change.Each {
			into(h.Field.Child(step.Key), value)
		} else if step.Key == change.Each {
			for _, key := range slices.Sorted(maps.Keys(node)) {
				into(h.Field.Child(key), node[key])
			}
		}
	case []any:
		for i, item := range node {
			if step.Key == change.Each || step.Step == (change.Step{Index: i}) {
				into(h.Field.item(i, ""), item)
			}
		}
	}
	return hits
}

// SamePlace reports whether two hits are at the same field of the same document.
func (h Hit) SamePlace(other Hit) bool { return h.Index == other.Index && h.Field.Equal(other.Field) }

// Leaves returns the scalars and the empty collections at or below the hit. A null is none.
func (h Hit) Leaves() []Hit {
	return h.Where(func(value any) bool { return value != nil && (!change.TypeOf(value).Collection() || isBlank(value)) })
}

// Where returns what matches at or below the hit, in the order of keys and items.
func (h Hit) Where(matches func(value any) bool) (hits []Hit) {
	field := slices.Grow(slices.Clip(h.Field), usualDepth)
	var visit func(at Field, value any)
	visit = func(at Field, value any) {
		if matches(value) {
			hits = append(hits, Hit{h.Object, slices.Clone(at), value})
		}
		switch node := value.(type) {
		case map[string]any:
			for key, entry := range node {
				visit(append(at, Step{Step: change.Step{Key: key}}), entry)
			}
		case []any:
			for i, item := range node {
				visit(append(at, Step{Step: change.Step{Index: i}}), item)
			}
		}
	}
	visit(field, h.Value)
	slices.SortFunc(hits, func(a, b Hit) int { return slices.CompareFunc(a.Field, b.Field, compareSteps) })
	return hits
}

// usualDepth is room for the steps of nearly every field.
const usualDepth = 12

func compareSteps(a, b Step) int {
	return cmp.Or(cmp.Compare(a.Key, b.Key), cmp.Compare(a.Index, b.Index))
}

// Strings returns the keys and strings at any depth of a decoded value, in no order.
func Strings(value any) (texts []string) {
	switch value := value.(type) {
	case string:
		return []string{value}
	case []any:
		for _, item := range value {
			texts = append(texts, Strings(item)...)
		}
	case map[string]any:
		for key, entry := range value {
			texts = append(append(texts, key), Strings(entry)...)
		}
	}
	return texts
}
