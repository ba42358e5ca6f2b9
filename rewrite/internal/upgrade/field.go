package upgrade

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"chartmod/rewrite/change"
)

// A field is one place in an object, with what the server holds there before and after the update. Its values have
// the server's defaults, and are nil where the server holds nothing.
type field struct {
	path     change.Path
	old, now any
	of       reflect.Type // nil where the type has no such field
	parent   *field
}

// at returns the field at a path of keys, such as "spec.selector".
func (f field) at(path string) field {
	for key := range strings.SplitSeq(path, ".") {
		f = f.child(key)
	}
	return f
}

func (f field) child(key string) field {
	child := f.written(key)
	if child.of != nil && f.of.Kind() == reflect.Struct {
		child.old, child.now = defaulted(f.of.Name()+"."+key, child)
	}
	return child
}

// written returns a child as the manifests have it, without its default.
func (f field) written(key string) field {
	child := field{path: f.path.Child(key), parent: &f}
	switch {
	case f.of == nil:
	case f.of.Kind() == reflect.Map:
		child.of, child.old, child.now = f.of.Elem(), entry(f.old, key), entry(f.now, key)
	case f.of.Kind() == reflect.Struct:
		declared := fieldType(f.of, key)
		if declared == nil {
			break
		}
		child.of, child.old, child.now = declared, mapping(f.old)[key], mapping(f.now)[key]
		if declared.Kind() == reflect.Pointer {
			child.of = declared.Elem()
		} else {
			child.old, child.now = unlessZero(child.old), unlessZero(child.now)
		}
	}
	return child
}

// entry returns an entry of a map such as labels, where a key without a value still counts.
func entry(of any, key string) any {
	value, has := mapping(of)[key]
	if has && value == nil {
		return ""
	}
	return value
}

// unlessZero returns nil for what the server cannot tell from nothing in a field that is no pointer.
func unlessZero(value any) any {
	switch v := reflect.ValueOf(value); v.Kind() {
	case reflect.Invalid:
		return nil
	case reflect.Map, reflect.Slice:
		if v.Len() == 0 {
			return nil
		}
	default:
		if v.IsZero() {
			return nil
		}
	}
	return value
}

// fieldType returns the type of a struct's field by its name in JSON, or nil.
func fieldType(of reflect.Type, key string) reflect.Type {
	for declared := range of.Fields() {
		name, _, _ := strings.Cut(declared.Tag.Get("json"), ",")
		if name == "" && declared.Anonymous {
			if inline := fieldType(declared.Type, key); inline != nil {
				return inline
			}
		} else if name == key {
			return declared.Type
		}
	}
	return nil
}

// item pairs an old and a new item of the list.
func (f field) item(old, now any) field {
	return field{path: f.path.Child(change.Each), old: old, now: now, of: f.of.Elem(), parent: &f}
}

// keys returns the keys that either side has.
func (f field) keys() []string {
	keys := slices.Concat(slices.Collect(maps.Keys(mapping(f.old))), slices.Collect(maps.Keys(mapping(f.now))))
	slices.Sort(keys)
	return slices.Compact(keys)
}

// changes returns the paths, at or below the field, at which the two sides differ for the server.
func (f field) changes() []change.Path {
	if reflect.DeepEqual(f.old, f.now) {
		return nil
	}
	var paths []change.Path
	switch {
	case f.of == reflect.TypeFor[resource.Quantity]():
		order, valid := f.compareQuantities()
		return f.when(!valid || order != 0)
	case f.isMapping():
		for _, key := range f.keys() {
			paths = append(paths, f.child(key).changes()...)
		}
	case f.isListOfOneLength():
		for i, old := range list(f.old) {
			paths = append(paths, f.item(old, list(f.now)[i]).changes()...)
		}
	default:
		return f.when(true)
	}
	if f.old == nil || f.now == nil {
		return f.when(len(paths) > 0 || f.isOptional())
	}
	return paths
}

func (f field) isMapping() bool {
	fits := func(value any) bool { return value == nil || mapping(value) != nil }
	return fits(f.old) && fits(f.now) && (f.of.Kind() == reflect.Struct || f.of.Kind() == reflect.Map)
}

func (f field) isListOfOneLength() bool {
	return f.of.Kind() == reflect.Slice && len(list(f.old)) > 0 && len(list(f.old)) == len(list(f.now))
}

// isOptional reports whether the server tells an empty mapping from none here. It does for a container's
// `securityContext: {}`, which is a pointer, and does not for its `resources: {}`.
func (f field) isOptional() bool {
	above := f.parent.of
	return above.Kind() == reflect.Struct && fieldType(above, f.path.Last()).Kind() == reflect.Pointer
}

// compareQuantities is negative if the new quantity is the smaller. 1Gi equals 1024Mi.
func (f field) compareQuantities() (order int, valid bool) {
	old, oldErr := resource.ParseQuantity(fmt.Sprint(f.old))
	now, nowErr := resource.ParseQuantity(fmt.Sprint(f.now))
	return now.Cmp(old), oldErr == nil && nowErr == nil
}

func (f field) changed() bool { return len(f.changes()) > 0 }

// changesIn returns the changes within these paths below the field.
func (f field) changesIn(paths ...string) []change.Path {
	var changes []change.Path
	for _, path := range paths {
		changes = append(changes, f.at(path).changes()...)
	}
	return changes
}

// changesBut returns the changes outside these paths below the field.
func (f field) changesBut(paths ...string) []change.Path {
	return slices.DeleteFunc(f.changes(), func(changed change.Path) bool {
		return slices.ContainsFunc(paths, func(path string) bool {
			return changed.Within(f.path.Child(change.ParsePath(path)...))
		})
	})
}

// when returns the field's own path if it is refused, and else none.
func (f field) when(refused bool) []change.Path {
	if !refused {
		return nil
	}
	return []change.Path{f.path}
}

// either reports whether the field has that value before or after.
func (f field) either(value any) bool { return f.old == value || f.now == value }

// both reports whether the field has that value before and after.
func (f field) both(value any) bool { return f.old == value && f.now == value }

func mapping(value any) map[string]any {
	m, _ := value.(map[string]any)
	return m
}

func list(value any) []any {
	l, _ := value.([]any)
	return l
}
