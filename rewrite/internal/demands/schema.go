package demands

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"chartmod/rewrite/change"
)

// A Definition is one version of a custom resource.
type Definition struct {
	APIVersion, Kind string
	Namespaced       bool
	Schema           Schema
}

// Definitions returns the versions that a CustomResourceDefinition of v1 or v1beta1 serves. Any other object has none.
func Definitions(object map[string]any) []Definition {
	crd := &node{value: object}
	apiVersion, spec := crd.child("apiVersion").text(), crd.child("spec")
	isBeta := apiVersion == "apiextensions.k8s.io/v1beta1"
	if crd.child("kind").text() != "CustomResourceDefinition" || !isBeta && apiVersion != "apiextensions.k8s.io/v1" {
		return nil
	}
	versions := spec.child("versions").items()
	if only := spec.child("version"); isBeta && len(versions) == 0 && only.isSet() {
		versions = []*node{{value: map[string]any{"name": only.value, "served": true}}}
	}
	var definitions []Definition
	for _, version := range versions {
		schema := Schema{of: version.at("schema.openAPIV3Schema").mapping(), isRoot: true}
		if isBeta {
			schema.isLax = spec.child("preserveUnknownFields").value != false
			if schema.of == nil {
				schema.of = spec.at("validation.openAPIV3Schema").mapping()
			}
		}
		if version.child("served").value == true {
			definitions = append(definitions, Definition{
				APIVersion: spec.child("group").text() + "/" + version.child("name").text(),
				Kind:       spec.at("names.kind").text(),
				Namespaced: spec.child("scope").text() != "Cluster",
				Schema:     schema,
			})
		}
	}
	return definitions
}

// A Schema is what a CustomResourceDefinition says of one field. Its methods mean what those of kube.Type do. The zero
// Schema is unknown, and so is all below it.
type Schema struct {
	of     map[string]any
	isRoot bool
	isLax  bool // unknown fields are kept at every level, as v1beta1 does by default
	isKept bool // this is an item of a list that keeps unknown fields
}

// Known reports whether anything is known of the field.
func (s Schema) Known() bool { return s.of != nil }

// Shape returns what the field is in JSON, or "" where that is not known or not fixed.
func (s Schema) Shape() change.Type {
	shape, _ := s.of["type"].(string)
	if s.isIntOrString() {
		return ""
	}
	return change.Type(shape)
}

// Closed reports whether the field is an object with a fixed set of fields.
func (s Schema) Closed() bool {
	isForbidden := s.of["additionalProperties"] == false
	return isForbidden || s.Shape() == change.Object && !s.Free() && !s.keepsUnknown()
}

// Free reports whether the field is an object with any keys, as labels are.
func (s Schema) Free() bool {
	entries := s.of["additionalProperties"]
	return entries != nil && entries != false
}

// Has reports whether the schema declares a field of that name.
func (s Schema) Has(field string) bool {
	_, isDeclared := s.properties()[field]
	return isDeclared || s.isImplied(field)
}

// Fields returns the fields that the schema declares, sorted.
func (s Schema) Fields() []string {
	fields := slices.Collect(maps.Keys(s.properties()))
	if s.isResource() {
		fields = append(fields, resourceFields...)
	}
	slices.Sort(fields)
	return slices.Compact(fields)
}

// Field returns the schema of a field, of a map's entry, or, for change.Each, of a list's item. The metadata of a
// resource is unknown: the server reads it as Kubernetes' own type, whatever the schema says.
func (s Schema) Field(name string) Schema {
	field := Schema{isLax: s.isLax}
	switch {
	case s.isImplied(name):
	case s.Shape() == change.Array && name == change.Each:
		field.of, _ = s.of["items"].(map[string]any)
		field.isKept = s.keepsUnknown()
	case s.Has(name):
		field.of, _ = s.properties()[name].(map[string]any)
	default:
		field.of, _ = s.of["additionalProperties"].(map[string]any)
	}
	return field
}

// At returns the schema of the field at a path.
func (s Schema) At(path change.Path) Schema {
	for _, step := range path {
		s = s.Field(step)
	}
	return s
}

// resourceFields are those that each resource has, declared or not.
var resourceFields = []string{"apiVersion", "kind", "metadata"}

func (s Schema) isImplied(field string) bool {
	return s.isResource() && slices.Contains(resourceFields, field)
}

func (s Schema) isResource() bool { return s.isRoot || s.of["x-kubernetes-embedded-resource"] == true }

func (s Schema) isIntOrString() bool { return s.of["x-kubernetes-int-or-string"] == true }

func (s Schema) keepsUnknown() bool {
	return s.isLax || s.isKept || s.of["x-kubernetes-preserve-unknown-fields"] == true
}

func (s Schema) properties() map[string]any {
	properties, _ := s.of["properties"].(map[string]any)
	return properties
}

// Check returns the unknown fields and the wrong types of a custom resource, by path. It leaves out the metadata, and
// the status, which the server may drop unread.
func (s Schema) Check(object map[string]any) []Problem {
	var problems []Problem
	s.check(&node{value: object, problems: &problems})
	return sorted(problems)
}

func (s Schema) check(n *node) {
	if !s.Known() {
		return
	}
	if want := s.wanted(); want != nil && !slices.ContainsFunc(want, n.hasType) {
		n.report(WrongType, fmt.Sprintf("must be of type %s, not %s", either(want), n.typeName()), want...)
		return
	}
	items := s.Field(change.Each)
	for _, item := range n.items() {
		if takesNull := items.of["nullable"] == true || items.of["default"] != nil; item.value != nil || !takesNull {
			items.check(item)
		}
	}
	for key, value := range n.mapping() {
		switch {
		case s.Closed() && !s.Has(key):
			n.child(key).report(UnknownField, "is not a field that the CustomResourceDefinition declares", s.Fields()...)
		case value == nil, s.isRoot && key == "status": // The server drops a null where the field does not take one.
		default:
			s.Field(key).check(n.child(key))
		}
	}
}

// wanted returns the types that the field takes, or nil if it takes any.
func (s Schema) wanted() []string {
	switch {
	case s.isIntOrString():
		return []string{string(change.Integer), string(change.String)}
	case s.Shape() != "":
		return []string{string(s.Shape())}
	}
	return nil
}

func (n *node) hasType(name string) bool {
	return n.typeName() == name || n.typeName() == string(change.Integer) && name == string(change.Number)
}

// typeName returns the type of the value by its name in JSON Schema.
func (n *node) typeName() string {
	shape := change.TypeOf(n.value)
	number, isFloat := n.value.(float64)
	switch {
	case n.value == nil:
		return "null"
	case shape == change.Number && (!isFloat || number == math.Trunc(number)):
		return string(change.Integer)
	}
	return string(shape)
}
