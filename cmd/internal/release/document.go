package release

import (
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"chartmod/rewrite/change"
)

// A document is a YAML file, parsed for the places of its nodes.
type document struct {
	name, text string
	root       *yaml.Node
}

func parseDocument(name, text string) (document, error) {
	var file yaml.Node
	if err := yaml.Unmarshal([]byte(text), &file); err != nil {
		return document{}, &change.Fault{File: name, Cause: err.Error()}
	}
	parsed := document{name: name, text: text, root: &file}
	if len(file.Content) > 0 {
		parsed.root = file.Content[0]
	}
	return parsed, nil
}

// child returns the value of a mapping's key, or an empty node.
func child(mapping *yaml.Node, key string) *yaml.Node {
	mapping = resolve(mapping)
	for i := 0; mapping.Kind == yaml.MappingNode && i < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return mapping.Content[i+1]
		}
	}
	return &yaml.Node{}
}

func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// field returns the text of a mapping's key.
func field(mapping *yaml.Node, key string) string { return resolve(child(mapping, key)).Value }

// A node's place is that of its anchor or tag, where it has one.
var properties = regexp.MustCompile(`^(?:[&!]\S+\s+)*`)

// start returns the offset of a node's own text.
func (d document) start(node *yaml.Node) int {
	at := len(d.text) - len(strings.TrimPrefix(d.text, change.BOM))
	for range node.Line - 1 {
		at = nextLine(d.text, at)
	}
	for range node.Column - 1 {
		_, size := utf8.DecodeRuneInString(d.text[at:])
		at += size
	}
	return at + len(properties.FindString(d.text[at:]))
}

// nextLine returns the offset after the line that holds at.
func nextLine(text string, at int) int {
	if i := strings.IndexByte(text[at:], '\n'); i >= 0 {
		return at + i + 1
	}
	return len(text)
}

// set returns the edits that give a scalar another value, in the same quotes.
// The value must need no escaping. Aliases of the scalar keep the old one:
// `appVersion: *version` is not ours to raise.
func (d document) set(node *yaml.Node, value string) ([]change.Edit, error) {
	old := resolve(node)
	quote := map[yaml.Style]string{yaml.SingleQuotedStyle: `'`, yaml.DoubleQuotedStyle: `"`}[old.Style&^yaml.TaggedStyle]
	var edits []change.Edit
	for _, place := range append([]*yaml.Node{node}, aliases(d.root, node)...) {
		source, text := quote+old.Value+quote, quote+old.Value+quote
		if place.Kind == yaml.AliasNode {
			source = "*" + place.Value
		}
		if place == node {
			text = quote + value + quote
		}
		at := d.start(place)
		if source == "" || !strings.HasPrefix(d.text[at:], source) {
			cause := fmt.Sprintf("%q is not written plainly on one line", old.Value)
			return nil, &change.Fault{File: d.name, Line: place.Line, Cause: cause}
		}
		edits = append(edits, change.Edit{File: d.name, Start: at, End: at + len(source), Text: text})
	}
	return edits, nil
}

func aliases(within, of *yaml.Node) []*yaml.Node {
	if within.Alias == of {
		return []*yaml.Node{within}
	}
	var found []*yaml.Node
	for _, node := range within.Content {
		found = append(found, aliases(node, of)...)
	}
	return found
}

// insertLines returns the edit that puts lines at the start of a line, or at
// the end of the file, which keeps its line ends and its lack of a final one.
func insertLines(text string, at int, lines []string) change.Edit {
	newline := change.Newline(text)
	block := strings.Join(lines, newline)
	if at == len(text) && !strings.HasSuffix(text, "\n") {
		return change.Edit{Start: at, End: at, Text: newline + block}
	}
	return change.Edit{Start: at, End: at, Text: block + newline}
}
