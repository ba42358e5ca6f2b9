package schema

import (
	"fmt"
	"slices"

	"chartmod/rewrite/change"
)

const (
	maxDepth   = 200    // compiling takes more than linear time in the depth
	maxApplied = 10_000 // schemas for one value: $refs that each use the next twice double the time of a check
)

// checkDepth reads valid JSON.
func checkDepth(data []byte) error {
	depth, line, quoted := 0, 1, false
	for at := 0; at < len(data); at++ {
		switch c := data[at]; {
		case c == '\\':
			at++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '\n':
			line++
		case c == '}' || c == ']':
			depth--
		case c == '{' || c == '[':
			if depth++; depth > maxDepth {
				cause := fmt.Sprintf("the schema nests deeper than the limit of %d", maxDepth)
				return &change.Fault{File: Name, Line: line, Cause: cause}
			}
		}
	}
	return nil
}

// checkRefs counts the schemas that each $ref brings to bear on the same value.
func (f *File) checkRefs() (err error) {
	counts := map[*node]int{}
	var applied func(schema *node) int
	applied = func(schema *node) int {
		if count, known := counts[schema]; known || schema == nil {
			return count
		}
		counts[schema] = 1 // the validator stops at a cycle
		count := 1
		parts := []*node{f.target(schema), schema.get("not"), schema.get("if"), schema.get("then"), schema.get("else")}
		parts = slices.Concat(parts, schema.get("allOf").items(), schema.get("anyOf").items(), schema.get("oneOf").items())
		for _, part := range parts {
			count = min(count+applied(part), maxApplied+1)
		}
		counts[schema] = count
		return count
	}
	f.root.walk(func(schema *node) {
		if ref := schema.get("$ref"); err == nil && ref != nil && applied(schema) > maxApplied {
			err = &change.Fault{
				File: Name, Line: change.LineAt(f.text, ref.start),
				Cause: fmt.Sprintf("this $ref expands to more than the limit of %d schemas for one value", maxApplied),
			}
		}
	})
	return err
}
