// Package demands lists what the API server demands of a new object and Go's types cannot say, and what the schema of
// a custom resource refuses. It lists only what a server does refuse, but not all of that: it leaves the syntax of
// names, the ranges of numbers and the rarer fields to the server.
package demands

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	"chartmod/rewrite/change"
	"chartmod/rewrite/kube"
)

// A Kind is a kind of problem.
type Kind string

// The kinds of problem. Check finds the first six, and a Schema the last two.
const (
	Missing      Kind = "missing-field" // a field is left out or empty, or none of several is set
	Conflict     Kind = "conflict"      // a field is set beside one that excludes it
	Duplicate    Kind = "duplicate"     // an item repeats what must be unique in its list
	UnknownWord  Kind = "unknown-word"  // a field that takes one of a few words has another
	Selector     Kind = "selector"      // a workload's selector is missing, or does not match its own pods
	NoVolume     Kind = "no-volume"     // a container mounts a volume that its pod lacks
	UnknownField Kind = "unknown-field"
	WrongType    Kind = "wrong-type"
)

// A Problem is one reason for which the API server refuses an object.
type Problem struct {
	Kind    Kind
	Path    []change.Step // the field, which need not be there
	Message string        // what follows the path in a sentence, such as "is required"
	Choices []string      // the words, fields or volumes that the server would take, where it takes only a few
}

// String returns the path and the message.
func (p Problem) String() string {
	var path strings.Builder
	for _, step := range p.Path {
		if step.Key == "" {
			fmt.Fprintf(&path, "[%d]", step.Index)
		} else {
			path.WriteString("." + step.Key)
		}
	}
	return strings.TrimPrefix(path.String(), ".") + " " + p.Message
}

// Check returns the demands that an object does not meet, by path. It says nothing of a value of the wrong type or of
// an unknown field, which decoding shows. An empty document is no object, and the items of a List are the caller's to
// check.
func Check(object map[string]any) []Problem {
	if len(object) == 0 {
		return nil
	}
	var problems []Problem
	root := &node{value: object, problems: &problems}
	required("apiVersion", "kind")(root)
	kind := root.at("kind").text()
	isStored := kind != "" && !strings.HasSuffix(kind, "List") && !strings.HasSuffix(kind, "Review")
	if metadata := root.at("metadata"); isStored && metadata.isMapping() && !metadata.at("generateName").isSet() {
		required("name")(metadata)
	}
	root.walk(kube.For(root.at("apiVersion").text(), kind))
	return sorted(problems)
}

// Words returns the words that a field of a type takes, or nil if it is not known to take only a few.
func Words(of kube.Type, field string) []string {
	return strings.Fields(rulesOf(of).words[field])
}

// sorted orders problems by path, and keeps the first of each field.
func sorted(problems []Problem) []Problem {
	slices.SortStableFunc(problems, func(a, b Problem) int {
		return slices.CompareFunc(a.Path, b.Path, func(a, b change.Step) int {
			return cmp.Or(cmp.Compare(a.Key, b.Key), cmp.Compare(a.Index, b.Index))
		})
	})
	return slices.CompactFunc(problems, func(a, b Problem) bool { return slices.Equal(a.Path, b.Path) })
}

// walk applies the rules of each struct at or below the node.
func (n *node) walk(of kube.Type) {
	switch {
	case of.Shape() == change.Array:
		for _, item := range n.items() {
			item.walk(of.Field(change.Each))
		}
	case of.Closed() && n.isMapping() && !isIgnored(n):
		if check := rulesOf(of).check; check != nil {
			check(n)
		}
		for key, value := range n.mapping() {
			if change.TypeOf(value).Collection() {
				n.child(key).walk(of.Field(key))
			}
		}
	}
}

// isIgnored reports whether the server does not look at a struct: a status, or a volume of a StatefulSet that gives
// way to a claim template of the same name.
func isIgnored(n *node) bool {
	if n.parent == nil {
		return false
	}
	isVolume := n.parent.step.Key == "volumes"
	return n.step.Key == "status" || isVolume && slices.Contains(claimNames(n), n.at("name").text())
}

var rulesByType sync.Map // kube.Type to rules

func rulesOf(of kube.Type) rules {
	if known, has := rulesByType.Load(of); has {
		return known.(rules)
	}
	found := table()[reflect.TypeOf(of.New())]
	rulesByType.Store(of, found)
	return found
}
