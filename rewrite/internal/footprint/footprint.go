// Package footprint works out all that a helper may read of its argument. Two calls whose arguments agree in those
// parts print the same, unless the helper draws random numbers or hands a template to tpl.
//
// The outline guesses; this package must not. Where it cannot follow a value, the whole value counts as read.
package footprint

import (
	"reflect"
	"slices"

	"helm.sh/helm/v4/pkg/chart/common"
)

// A Footprint is what is read of one value. Its type and whether it is empty always count.
// Nil stands for a value that is made only of parts that count already.
type Footprint struct {
	isWhole bool
	fields  []field
	// isLiteral is set for a dict that the helper builds. Its fields are other footprints, and it has no more.
	isLiteral bool
}

type field struct {
	name string
	*Footprint
}

// IsOfAMap reports whether only some entries of a value are read, and they show that it is a map. The only other
// value with fields that a helper may be handed is .Capabilities.KubeVersion.
func (f *Footprint) IsOfAMap() bool {
	return !f.isWhole && slices.ContainsFunc(f.fields, func(read field) bool {
		_, isOfTheStruct := reflect.TypeFor[common.KubeVersion]().FieldByName(read.name)
		return !isOfTheStruct
	})
}

// readWhole notes that every part of the value may be read.
func (f *Footprint) readWhole() {
	switch {
	case f == nil:
	case f.isLiteral:
		for _, entry := range f.fields {
			entry.readWhole()
		}
	default:
		f.isWhole = true
	}
}

// at notes that some fields are read, each of the one before, and returns the footprint of the last.
func (f *Footprint) at(names ...string) *Footprint {
	for _, name := range names {
		if f == nil || isMethod(name) {
			f.readWhole()
			return nil
		}
		i := slices.IndexFunc(f.fields, func(known field) bool { return known.name == name })
		if i < 0 && f.isLiteral {
			return nil
		} else if i < 0 {
			i, f.fields = len(f.fields), append(f.fields, field{name, &Footprint{}})
		}
		f = f.fields[i].Footprint
	}
	return f
}

// add notes what a helper reads to which the value is handed.
func (f *Footprint) add(callee *Footprint) {
	if callee.isWhole {
		f.readWhole()
		return
	}
	for _, read := range callee.fields {
		f.at(read.name).add(read.Footprint)
	}
}

var methods = methodsOf(common.Values{}, &common.KubeVersion{})

func methodsOf(values ...any) map[string]bool {
	names := map[string]bool{}
	for _, value := range values {
		for method := range reflect.TypeOf(value).Methods() {
			names[method.Name] = true
		}
	}
	return names
}

// isMethod reports whether a name may call a method that sees the whole value, as `.Values.AsMap` does.
func isMethod(name string) bool { return methods[name] }
