package demands

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// rules are the demands on one Go struct, wherever it stands in an object.
type rules struct {
	words words
	check check
}

// words has, for each field that takes one of a few words or a list of them, those words with spaces between.
type words map[string]string

// A check reports what one struct lacks.
type check func(*node)

// wordsOf checks each field of a struct T that takes a few words.
func wordsOf[T any](words words) []check {
	var checks []check
	for field := range reflect.TypeFor[T]().Fields() {
		name := jsonName(field)
		choices := strings.Fields(words[name])
		if len(choices) == 0 {
			continue
		}
		// In a plain string the server cannot tell an empty word from none. It also lets two pointers be empty.
		takesEmpty := field.Type.Kind() == reflect.String || field.Type == reflect.TypeFor[*corev1.HostPathType]() ||
			field.Type == reflect.TypeFor[*corev1.PersistentVolumeReclaimPolicy]()
		checks = append(checks, func(n *node) {
			at := n.child(name)
			if at.value == "" && !takesEmpty || at.text() != "" {
				at.mustBeAmong(choices)
			}
			for _, item := range at.items() {
				item.mustBeAmong(choices)
			}
		})
	}
	return checks
}

func (n *node) mustBeAmong(words []string) {
	if n.isText() && !slices.Contains(words, n.text()) {
		n.report(UnknownWord, fmt.Sprintf("is %q, and must be %s", n.text(), either(words)), words...)
	}
}

// required demands fields, which may be paths. Where the way to one has the wrong type, that is the only problem.
func required(paths ...string) check {
	return func(n *node) {
		for _, path := range paths {
			if field := n.at(path); !field.isSet() && field.parent.isMapping() {
				field.report(Missing, "is required")
			}
		}
	}
}

func atLeastOne(fields ...string) check {
	return func(n *node) {
		if !slices.ContainsFunc(fields, func(field string) bool { return n.child(field).isSet() }) {
			n.report(Missing, "needs "+either(fields), fields...)
		}
	}
}

func atMostOne(fields ...string) check {
	return func(n *node) {
		first := ""
		for _, field := range fields {
			switch at := n.child(field); {
			case !at.isSet():
			case first == "":
				first = field
			default:
				at.report(Conflict, "may not be set together with "+first)
			}
		}
	}
}

func exactlyOne(fields ...string) check { return all(atLeastOne(fields...), atMostOne(fields...)) }

func all(checks ...check) check {
	return func(n *node) {
		for _, check := range checks {
			check(n)
		}
	}
}

// unique demands that no two items of some lists, taken together, have the same text in a field.
func unique(field string, lists ...string) check {
	return func(n *node) {
		seen := map[string]bool{}
		for _, list := range lists {
			for _, item := range n.child(list).items() {
				at := item.child(field)
				if at.text() != "" && seen[at.text()] {
					at.report(Duplicate, fmt.Sprintf("repeats %q, and must be unique", at.text()))
				}
				seen[at.text()] = true
			}
		}
	}
}

// when applies a check where a field has that word.
func when(field, word string, then check) check {
	return func(n *node) {
		if n.child(field).text() == word {
			then(n)
		}
	}
}

// either joins choices as in "A, B or C".
func either(choices []string) string {
	last := len(choices) - 1
	if last == 0 {
		return choices[0]
	}
	return strings.Join(choices[:last], ", ") + " or " + choices[last]
}

// fieldsOf returns the names in JSON of a struct's fields.
func fieldsOf[T any]() []string {
	var names []string
	for field := range reflect.TypeFor[T]().Fields() {
		names = append(names, jsonName(field))
	}
	return names
}

func jsonName(field reflect.StructField) string {
	name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
	return name
}
