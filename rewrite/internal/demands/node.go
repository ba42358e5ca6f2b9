package demands

import (
	"slices"
	"strings"

	"chartmod/rewrite/change"
)

// A node is a place in an object. Its value is nil where the object has nothing, or a null.
type node struct {
	value    any
	step     change.Step
	parent   *node
	problems *[]Problem
}

func (n *node) child(key string) *node {
	return &node{n.mapping()[key], change.Step{Key: key}, n, n.problems}
}

// at returns the node at a path of keys, such as "template.spec".
func (n *node) at(path string) *node {
	for key := range strings.SplitSeq(path, ".") {
		n = n.child(key)
	}
	return n
}

func (n *node) items() []*node {
	list, _ := n.value.([]any)
	items := make([]*node, len(list))
	for i, item := range list {
		items[i] = &node{item, change.Step{Index: i}, n, n.problems}
	}
	return items
}

func (n *node) root() *node {
	for n.parent != nil {
		n = n.parent
	}
	return n
}

func (n *node) mapping() map[string]any {
	mapping, _ := n.value.(map[string]any)
	return mapping
}

func (n *node) text() string {
	text, _ := n.value.(string)
	return text
}

// isMapping also holds for a null, which the server reads as an empty struct.
func (n *node) isMapping() bool { return n.value == nil || n.mapping() != nil }

// isText also holds for a null, which the server reads as an empty string.
func (n *node) isText() bool { return n.value == nil || change.TypeOf(n.value) == change.String }

// isSet reports whether the node has more than the zero of its type. An empty mapping counts, as in `emptyDir: {}`.
func (n *node) isSet() bool {
	if list, isList := n.value.([]any); isList {
		return len(list) > 0
	}
	return n.value != nil && n.value != "" && n.value != 0.0
}

// texts returns what each item of a list has at a path.
func (n *node) texts(path string) []string {
	var texts []string
	for _, item := range n.items() {
		if text := item.at(path).text(); text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}

func (n *node) report(kind Kind, message string, choices ...string) {
	var path []change.Step
	for at := n; at.parent != nil; at = at.parent {
		path = append(path, at.step)
	}
	slices.Reverse(path)
	*n.problems = append(*n.problems, Problem{kind, path, message, slices.Clone(choices)})
}
