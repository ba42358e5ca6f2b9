// Package usage says which values a chart may read, its subcharts included.
//
// The outline guesses the one value that an expression most likely is. To say
// that a value is never read takes the opposite: all that an expression may be,
// and a section counts as read whole wherever it goes out of sight.
package usage

import (
	"maps"
	"slices"
	"strconv"

	"chartmod/rewrite/change"
)

// A node is a value that some template names. Its child change.Each stands for any key or item.
type node struct {
	path     change.Path
	children map[string]*node
	whole    bool // all below it may be read
	guessed  bool // only a computed path may lead to it
}

func (n *node) child(path ...string) *node { return n.descend(path, false) }

func (n *node) descend(path change.Path, guessed bool) *node {
	for _, name := range path {
		if n.children[name] == nil {
			if n.children == nil {
				n.children = map[string]*node{}
			}
			n.children[name] = &node{path: n.path.Child(name), guessed: true}
		}
		n = n.children[name]
		n.guessed = n.guessed && guessed
	}
	return n
}

// A Usage is the values that a chart may read.
type Usage struct{ root *node }

// Blind reports whether all values go out of sight, so that any may be read.
// The other methods then speak only of the reads that are in sight.
func (u *Usage) Blind() bool { return u.root.whole }

// step returns the nodes that a key or item matches, and whether one is read whole.
func step(nodes []*node, name string) (next []*node, whole bool) {
	for _, n := range nodes {
		for key, child := range n.children {
			if key == name || key == change.Each || name == change.Each {
				next, whole = append(next, child), whole || child.whole
			}
		}
	}
	return next, whole
}

// Reads reports whether the value, or something below it, may be read.
func (u *Usage) Reads(path change.Path) bool {
	nodes := []*node{u.root}
	for _, name := range path {
		var whole bool
		if nodes, whole = step(nodes, name); whole {
			break
		}
	}
	return len(nodes) > 0
}

// Paths returns the values that templates name, sections too, sorted. It leaves out those that are only guessed.
func (u *Usage) Paths() []change.Path {
	var paths []change.Path
	var walk func(*node)
	walk = func(n *node) {
		for _, name := range slices.Sorted(maps.Keys(n.children)) {
			if child := n.children[name]; !child.guessed {
				paths = append(paths, child.path)
				walk(child)
			}
		}
	}
	walk(u.root)
	return paths
}

// A Key is a place in some values.
type Key struct {
	Path  change.Path // with change.Each for an item
	Steps []string    // with its index
}

// Unread returns the topmost keys of the values that nothing reads, sorted.
func (u *Usage) Unread(values map[string]any) []Key {
	var keys []Key
	var walk func(value any, nodes []*node, at Key)
	walk = func(value any, nodes []*node, at Key) {
		switch value := value.(type) {
		case map[string]any:
			for _, name := range slices.Sorted(maps.Keys(value)) {
				key := Key{at.Path.Child(name), append(slices.Clip(at.Steps), name)}
				if next, whole := step(nodes, name); len(next) == 0 {
					keys = append(keys, key)
				} else if !whole {
					walk(value[name], next, key)
				}
			}
		case []any:
			if next, whole := step(nodes, change.Each); len(next) > 0 && !whole {
				for i, item := range value {
					walk(item, next, Key{at.Path.Child(change.Each), append(slices.Clip(at.Steps), strconv.Itoa(i))})
				}
			}
		}
	}
	walk(values, []*node{u.root}, Key{})
	return keys
}
