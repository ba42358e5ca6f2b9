package schema

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tailscale/hujson"

	"chartmod/internal/sentence"
	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/values"
)

// refused returns those of some types that a schema does not take.
func (e *editor) refused(schema *node, types []string) []string {
	isAllowed := func(name string) bool { return e.allows(schema, name, map[*node]bool{}) }
	return slices.DeleteFunc(slices.Clone(types), isAllowed)
}

// allows reports whether a schema takes a type. known holds the answers so far, and ends cycles.
func (e *editor) allows(schema *node, name string, known map[*node]bool) bool {
	if answer, ok := known[schema]; ok || schema == nil {
		return answer || schema == nil
	}
	known[schema] = true
	allows := func(part *node) bool { return e.allows(part, name, known) }
	branches := schema.branches().items()
	known[schema] = schema.takes(name) && schema.lists(name) && allows(e.target(schema)) &&
		!slices.ContainsFunc(schema.get("allOf").items(), func(part *node) bool { return !allows(part) }) &&
		(len(branches) == 0 || slices.ContainsFunc(branches, allows))
	return known[schema]
}

func (n *node) branches() *node { return cmp.Or(n.get("anyOf"), n.get("oneOf")) }

// takes reports whether a schema's own "type" allows a type.
func (n *node) takes(name string) bool {
	own := n.types()
	return len(own) == 0 || slices.Contains(own, name) || name == "integer" && slices.Contains(own, "number")
}

// lists reports whether a schema that has an enum or const has a value of a type there.
func (n *node) lists(name string) bool {
	listed := n.get("enum").items()
	if only := n.get("const"); only != nil {
		listed = []*node{only}
	}
	kind, known := map[string]hujson.Kind{"string": '"', "object": '{', "array": '['}[name]
	return len(listed) == 0 || !known || slices.ContainsFunc(listed, func(value *node) bool { return value.is(kind) })
}

// widen makes one schema of a key take the key's types.
func (e *editor) widen(key change.Key, schema *node, shared bool) string {
	missing := e.refused(schema, typeNames(key.Types))
	if shared {
		if len(missing) > 0 {
			return fmt.Sprintf("its entry in %s is shared with other keys, which take no %s", Name, missing[0])
		}
		return ""
	}
	if text := schema.get("description"); text.is('"') {
		description := cmp.Or(e.described[text], text.text)
		if key.PlainJSON {
			description = sentence.PlainJSON(description)
		}
		e.described[text] = sentence.Add(description, sentence.OneLine(key.Description))
	}
	if len(missing) == 0 {
		return ""
	}
	seen := map[*node]bool{}
	for parts := []*node{schema}; len(parts) > 0; parts = parts[1:] {
		part := parts[0]
		if seen[part] {
			continue
		}
		seen[part] = true
		if part.get("enum") != nil || part.get("const") != nil {
			return Name + " lists the values that it may have"
		}
		e.gain(key, part, missing)
		parts = append(parts, part.get("allOf").items()...)
		if target := e.target(part); target != nil && !e.isShared(target, nil) {
			parts = append(parts, target)
		} else if target != nil && part.get("anyOf") != nil && len(e.refused(target, missing)) > 0 {
			return fmt.Sprintf("its entry in %s has both an anyOf and a shared $ref", Name)
		}
	}
	return ""
}

func (e *editor) gain(key change.Key, schema *node, types []string) {
	if e.Needed == nil {
		e.Needed = key.Path
	}
	for _, name := range types {
		if !slices.Contains(e.gained[schema], name) {
			e.gained[schema] = append(e.gained[schema], name)
		}
	}
}

func typeNames(types []change.Type) []string {
	names := make([]string, len(types))
	for i, t := range types {
		names[i] = string(t)
	}
	return names
}

// writeTypes makes each keyword of a schema that would refuse some types take them.
func (e *editor) writeTypes(schema *node, types []string) {
	if missing := slices.DeleteFunc(slices.Clone(types), schema.takes); len(missing) > 0 {
		if declared := schema.get("type"); declared.is('[') {
			var items []piece
			for _, name := range missing {
				items = append(items, piece{json: values.JSON(name)})
			}
			e.insert(declared, len(declared.children), items, layout{})
		} else {
			e.replace(declared.start, declared.end, e.typeJSON(append(schema.types(), missing...)))
		}
	}
	missing := types
	for _, branch := range schema.branches().items() {
		missing = e.refused(branch, missing)
	}
	if branches := schema.branches(); len(branches.items()) > 0 && len(missing) > 0 {
		branch := piece{members: []piece{{name: "type", json: e.typeJSON(missing)}}}
		e.insert(branches, len(branches.children), []piece{branch}, e.layoutOf(branches.children[0]))
	}
	// A definition that others share stays as it is, and becomes one of two choices.
	if target := e.target(schema); target != nil && e.isShared(target, nil) {
		if missing := e.refused(target, types); len(missing) > 0 {
			ref := schema.get("$ref")
			choices := fmt.Sprintf(`"anyOf": [{"$ref": %s}, {"type": %s}]`, e.source(ref), e.typeJSON(missing))
			e.replace(ref.nameStart, ref.end, choices)
		}
	}
}
