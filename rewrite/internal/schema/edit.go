package schema

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/values"
)

// A Field is a house field for new entries, with its value in JSON.
type Field struct{ Name, JSON string }

// An Edited file is a schema with its keys documented.
type Edited struct {
	Edits     []change.Edit
	Undecided []string    // house fields that most siblings have, but do not agree on
	Needed    change.Path // a key that the schema refuses without the edits, if there is one
}

// An editor gathers what to change before it writes, as several keys may lead to one schema.
type editor struct {
	*File
	Edited
	defaults  map[string]any
	fields    []Field
	newline   string
	step      string
	reached   map[reach]map[string]bool  // the keys that lead there
	additions map[*node]*values.Addition // by the schema that gains properties
	gained    map[*node][]string         // types, by the schema that gains them
	described map[*node]string
	undecided map[string]bool
}

// A reach is the use of a schema for some last steps of a key.
type reach struct {
	schema *node
	rest   string
}

// Edit adds an entry for each new key that has none, and widens the types of
// the others. defaults are the chart's values with the new keys. The error is a *values.KeyError.
func (f *File) Edit(keys []change.Key, defaults map[string]any, fields []Field) (Edited, error) {
	if f.root.is('t') {
		return Edited{}, nil
	}
	e := &editor{
		File: f, defaults: defaults, fields: fields, newline: change.Newline(f.text), step: f.indentStep(),
		reached: map[reach]map[string]bool{}, additions: map[*node]*values.Addition{},
		gained: map[*node][]string{}, described: map[*node]string{}, undecided: map[string]bool{},
	}
	for _, key := range keys {
		e.noteReach(key.Path)
	}
	for _, key := range keys {
		if cause := e.admit(key); cause != "" {
			return Edited{}, &values.KeyError{Path: key.Path, Cause: cause}
		}
	}
	f.root.walk(func(schema *node) {
		if types := e.gained[schema]; len(types) > 0 {
			e.writeTypes(schema, types)
		}
		if text, ok := e.described[schema]; ok && text != schema.text {
			e.replace(schema.start, schema.end, values.JSON(text))
		}
		if added := e.additions[schema]; added != nil {
			e.writeProperties(schema, added)
		}
	})
	e.Edits, e.Undecided = change.Sorted(e.Edits), slices.Sorted(maps.Keys(e.undecided))
	return e.Edited, nil
}

func (e *editor) noteReach(path change.Path) {
	schemas := []*node{e.root}
	for i := 0; i <= len(path); i++ {
		schemas = e.applying(schemas, true)
		for _, schema := range schemas {
			at := reach{schema, path[i:].String()}
			if e.reached[at] == nil {
				e.reached[at] = map[string]bool{}
			}
			e.reached[at][path.String()] = true
		}
		if i < len(path) {
			named, general := below(schemas, path[i])
			schemas = slices.Concat(named, general)
		}
	}
}

// isShared reports whether a schema, reached with rest of a key left, also
// holds for a value that is not among the keys.
func (e *editor) isShared(schema *node, rest change.Path) bool {
	uses := e.uses[schema]
	if in := schema.parent; in == nil || in.name != "definitions" && in.name != "$defs" {
		uses++ // it holds where it stands, too
	}
	return uses > 1 && uses > len(e.reached[reach{schema, rest.String()}])
}

// admit makes the schema describe and accept a key, or says why it cannot.
func (e *editor) admit(key change.Key) string {
	schemas := []*node{e.root}
	shared := false // whether the schema of a section on the way holds for other values too
	for i, step := range key.Path {
		section, rest := key.Path[:i], key.Path[i:]
		sure, possible := e.applying(schemas, false), e.applying(schemas, true)
		if cause := e.openSection(key, section, sure); cause != "" {
			return cause
		}
		named, general := below(possible, step)
		if len(named) == 0 && step != change.Each && (len(general) == 0 || len(rest) == 1) {
			isFree := len(general) == 0 && !slices.ContainsFunc(possible, isClosed)
			if slices.Contains(rest, change.Each) || key.Widened && isFree {
				return "" // nothing restricts it, and a new type could refuse what users have set
			}
			e.declare(key, rest, sure, possible)
			return ""
		}
		shared = shared || slices.ContainsFunc(sure, func(schema *node) bool {
			own, others := below([]*node{schema}, step)
			return len(own)+len(others) > 0 && e.isShared(schema, rest)
		})
		if schemas = slices.Concat(named, general); len(schemas) == 0 {
			return ""
		}
	}
	if slices.ContainsFunc(schemas, func(schema *node) bool { return schema.is('f') }) {
		return Name + " forbids it"
	}
	if !key.Widened {
		return ""
	}
	for _, schema := range schemas {
		if cause := e.widen(key, schema, shared || e.isShared(schema, nil)); cause != "" {
			return cause
		}
	}
	return ""
}

// openSection checks that a section on the way to a new key may be a map. One that was null now is.
func (e *editor) openSection(key change.Key, section change.Path, schemas []*node) string {
	for _, schema := range schemas {
		types := schema.types()
		switch {
		case key.Widened:
		case slices.Equal(types, []string{"null"}):
			e.gain(key, schema, []string{"object"})
		case schema.is('f') || len(types) > 0 && !slices.Contains(types, "object") && key.Path[len(section)] != change.Each:
			return fmt.Sprintf("%s does not allow %s to be a map", Name, cmp.Or(section.String(), "the root"))
		}
	}
	return ""
}

func isClosed(schema *node) bool {
	return schema.get("additionalProperties").is('f') || schema.get("unevaluatedProperties").is('f')
}

// declare adds a key to every schema of its section that would refuse it, or else to the fullest.
func (e *editor) declare(key change.Key, rest change.Path, sure, possible []*node) {
	var homes []*node
	for _, schema := range possible {
		if schema.get("additionalProperties").is('f') {
			homes = append(homes, schema)
		}
	}
	if slices.ContainsFunc(possible, isClosed) && e.Needed == nil {
		e.Needed = key.Path
	}
	if len(homes) == 0 {
		for _, schema := range sure {
			if !schema.is('{') || len(homes) > 0 && e.isShared(schema, rest) {
				continue
			}
			if len(homes) == 0 || len(schema.get("properties").items()) > len(homes[0].get("properties").items()) ||
				e.target(homes[0]) == schema && homes[0].get("properties") == nil {
				homes = []*node{schema}
			}
		}
	}
	for _, home := range homes {
		if e.additions[home] == nil {
			e.additions[home] = &values.Addition{}
		}
		e.additions[home].Add(rest, key)
	}
}
