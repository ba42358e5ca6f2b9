// Package schema reads a values.schema.json, checks values against it, and
// adds to it by byte-range edits in the file's own layout.
package schema

import (
	"bytes"
	"encoding/json"
	"errors"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"

	"chartmod/rewrite/change"
)

// Name is the file's name in a chart.
const Name = "values.schema.json"

// A File is a parsed values.schema.json.
type File struct {
	text string
	root *node
	uses map[*node]int // how many $refs lead to a node
}

// A node is a JSON value and where it stands.
type node struct {
	kind       hujson.Kind
	start, end int
	text       string // of a string, decoded
	parent     *node
	name       string // in its parent
	// nameStart and nameEnd enclose its name; an item has both at start.
	nameStart, nameEnd int
	children           []*node
	byName             map[string]*node
}

func checkSyntax(data []byte) error {
	err := json.Unmarshal(data, new(json.RawMessage))
	if err == nil {
		return checkDepth(data)
	}
	fault := &change.Fault{File: Name, Cause: err.Error()}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		fault.Line = 1 + bytes.Count(data[:max(syntax.Offset-1, 0)], []byte("\n"))
	}
	return fault
}

// Parse reads a schema. The error is a *change.Fault.
func Parse(text string) (*File, error) {
	data := []byte(strings.TrimPrefix(text, change.BOM))
	if err := checkSyntax(data); err != nil {
		return nil, err
	}
	value, err := hujson.Parse(data)
	if err != nil {
		return nil, &change.Fault{File: Name, Cause: err.Error()}
	}
	f := &File{text: text, root: convert(value, len(text)-len(data)), uses: map[*node]int{}}
	f.root.walk(func(n *node) {
		if target := f.target(n); target != nil {
			f.uses[target]++
		}
	})
	if err := f.checkRefs(); err != nil {
		return nil, err
	}
	return f, nil
}

func convert(value hujson.Value, shift int) *node {
	n := &node{kind: value.Value.Kind(), start: value.StartOffset + shift, end: value.EndOffset + shift}
	n.nameStart, n.nameEnd = n.start, n.start
	switch value := value.Value.(type) {
	case hujson.Literal:
		n.text = value.String()
	case *hujson.Array:
		for _, item := range value.Elements {
			n.children = append(n.children, convert(item, shift))
		}
	case *hujson.Object:
		n.byName = make(map[string]*node, len(value.Members))
		for _, member := range value.Members {
			name, child := convert(member.Name, shift), convert(member.Value, shift)
			child.name, child.nameStart, child.nameEnd = name.text, name.start, name.end
			n.children, n.byName[child.name] = append(n.children, child), child
		}
	}
	for _, child := range n.children {
		child.parent = n
	}
	return n
}

func (n *node) get(name string) *node {
	if n == nil {
		return nil
	}
	return n.byName[name]
}

func (n *node) items() []*node {
	if n == nil {
		return nil
	}
	return n.children
}

func (n *node) is(kind hujson.Kind) bool { return n != nil && n.kind == kind }

func (n *node) walk(visit func(*node)) {
	visit(n)
	for _, child := range n.children {
		child.walk(visit)
	}
}

func (n *node) at(steps []string) *node {
	for _, step := range steps {
		if i, err := strconv.Atoi(step); n.is('[') && err == nil && i >= 0 && i < len(n.children) {
			n = n.children[i]
		} else {
			n = n.get(step)
		}
	}
	return n
}

func (f *File) source(n *node) string { return f.text[n.start:n.end] }

var unescapePointer = strings.NewReplacer("~1", "/", "~0", "~")

// target returns what a schema's $ref points to in this file, or nil.
func (f *File) target(schema *node) *node {
	ref := schema.get("$ref")
	if !ref.is('"') {
		return nil
	}
	file, fragment, _ := strings.Cut(ref.text, "#")
	pointer, err := url.PathUnescape(fragment)
	id := f.root.get("$id")
	own := file == "" || file == Name || id != nil && file == strings.TrimSuffix(id.text, "#")
	if err != nil || !own || pointer != "" && pointer[0] != '/' {
		return nil
	}
	steps := strings.Split(pointer, "/")[1:]
	for i, step := range steps {
		steps[i] = unescapePointer.Replace(step)
	}
	return f.root.at(steps)
}

// applying returns the schemas that hold wherever the given ones do: themselves
// and those behind $ref and allOf. With branches, those that may hold are added.
func (f *File) applying(schemas []*node, branches bool) []*node {
	var all []*node
	seen := map[*node]bool{}
	var visit func(*node)
	visit = func(schema *node) {
		if schema == nil || seen[schema] {
			return
		}
		seen[schema] = true
		all = append(all, schema)
		visit(f.target(schema))
		next := schema.get("allOf").items()
		if branches {
			conditional := []*node{schema.get("then"), schema.get("else")}
			next = slices.Concat(next, schema.get("anyOf").items(), schema.get("oneOf").items(), conditional)
		}
		for _, part := range next {
			visit(part)
		}
	}
	for _, schema := range schemas {
		visit(schema)
	}
	return all
}

// below returns the schemas that a step leads to: those that name it, and those that hold for it among others.
func below(schemas []*node, step string) (named, general []*node) {
	for _, schema := range schemas {
		own := schema.get("properties").get(step)
		if own != nil {
			named = append(named, own)
		}
		matched := own != nil
		for _, pattern := range schema.get("patternProperties").items() {
			if ok, _ := regexp.MatchString(pattern.name, step); ok || step == change.Each {
				general, matched = append(general, pattern), ok
			}
		}
		if others := schema.get("additionalProperties"); !matched && others.is('{') {
			general = append(general, others)
		}
		if items := schema.get("items"); step == change.Each && items.is('{') {
			general = append(general, items)
		}
	}
	return named, general
}

// types returns the names in a schema's own "type".
func (n *node) types() []string {
	declared := n.get("type")
	if declared.is('"') {
		return []string{declared.text}
	}
	var names []string
	for _, item := range declared.items() {
		names = append(names, item.text)
	}
	return names
}

// About returns the types that the schema gives a value, and its description.
func (f *File) About(path change.Path) (types []change.Type, description string) {
	schemas := f.applying([]*node{f.root}, true)
	for _, step := range path {
		named, general := below(schemas, step)
		schemas = f.applying(append(named, general...), true)
	}
	for _, schema := range schemas {
		for _, name := range schema.types() {
			if name != "null" && !slices.Contains(types, change.Type(name)) {
				types = append(types, change.Type(name))
			}
		}
		if text := schema.get("description"); description == "" && text.is('"') {
			description = text.text
		}
	}
	return types, description
}
