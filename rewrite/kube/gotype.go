package kube

import (
	"encoding/json"
	"maps"
	"reflect"
	"strings"
	"sync"

	"chartmod/rewrite/change"
)

// A goType is a type of k8s.io/api, with what it is in JSON. There is one for each type.
type goType struct {
	reflect.Type
	shape change.Type
	parts func() parts
}

// The parts of a type are a struct's fields, or the item of a list or map.
type parts struct {
	names []string
	types map[string]*goType
	item  *goType
}

var described sync.Map // reflect.Type to *goType

func typeOf(t reflect.Type) *goType {
	if t == nil {
		return nil
	}
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	known, isKnown := described.Load(t)
	if !isKnown {
		fresh := &goType{Type: t, shape: shapeOf(t), parts: sync.OnceValue(func() parts { return partsOf(t) })}
		known, _ = described.LoadOrStore(t, fresh)
	}
	return known.(*goType)
}

func shapeOf(t reflect.Type) change.Type {
	if reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]()) {
		return ""
	}
	switch t.Kind() {
	case reflect.Struct, reflect.Map:
		return change.Object
	case reflect.Slice:
		if t.Elem().Kind() == reflect.Uint8 {
			return change.String
		}
		return change.Array
	case reflect.Bool:
		return change.Boolean
	case reflect.Int32, reflect.Int64:
		return change.Integer
	case reflect.Float64:
		return change.Number
	default:
		return change.String
	}
}

func partsOf(t reflect.Type) parts {
	if t.Kind() != reflect.Struct {
		return parts{item: typeOf(t.Elem())}
	}
	all := parts{types: map[string]*goType{}}
	for field := range t.Fields() {
		switch name, _, _ := strings.Cut(field.Tag.Get("json"), ","); {
		case name == "" && field.Anonymous:
			inline := typeOf(field.Type).parts()
			all.names = append(all.names, inline.names...)
			maps.Copy(all.types, inline.types)
		case name != "" && name != "-":
			all.names = append(all.names, name)
			all.types[name] = typeOf(field.Type)
		}
	}
	return all
}
