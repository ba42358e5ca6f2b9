package schema

import (
	"encoding/json"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"chartmod/rewrite/change"
)

// Choices returns the words of a value's enum, and the examples that the schema gives for it.
func (v *Validator) Choices(path change.Path) []any {
	if v == nil {
		return nil
	}
	entries := alternatives(v.schema, nil)
	for _, step := range path {
		var below []*jsonschema.Schema
		for _, entry := range entries {
			below = alternatives(entry.Properties[step], below)
			if items, _ := entry.Items.(*jsonschema.Schema); step == change.Each {
				below = alternatives(entry.Items2020, alternatives(items, below))
			}
		}
		entries = below
	}
	var choices []any
	for _, entry := range entries {
		if choices = append(choices, entry.Examples...); entry.Enum != nil {
			choices = append(choices, entry.Enum.Values...)
		}
	}
	// The library keeps numbers as text.
	encoded, _ := json.Marshal(choices)
	choices = nil
	_ = json.Unmarshal(encoded, &choices)
	return choices
}

// alternatives appends an entry, and those that it refers to or combines.
func alternatives(entry *jsonschema.Schema, all []*jsonschema.Schema) []*jsonschema.Schema {
	if entry == nil || slices.Contains(all, entry) {
		return all
	}
	all = append(all, entry)
	for _, other := range slices.Concat(entry.AllOf, entry.AnyOf, entry.OneOf, []*jsonschema.Schema{entry.Ref}) {
		all = alternatives(other, all)
	}
	return all
}
