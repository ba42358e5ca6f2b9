package values

import (
	"slices"
	"strconv"

	"chartmod/rewrite/change"

	"gopkg.in/yaml.v3"
)

// A Spot is where a key is written.
type Spot struct {
	Line, Column int // from 1
	// Shared is set where an alias uses the key, or something in it, elsewhere.
	Shared bool
}

// Locate finds a key by its steps, in which an item goes by its index. Later
// documents win. A key that an alias brings is found at its anchor.
func (f *File) Locate(steps []string) (Spot, bool) {
	for _, root := range slices.Backward(f.roots) {
		key, value, shared := root.value, root.value, false
		for _, step := range steps {
			if key, value = lookUp(value, step, maxDepth); key == nil {
				break
			}
			shared = shared || f.aliased[value]
		}
		if key != nil {
			return Spot{key.Line, key.Column, shared || f.holdsAnchor(value)}, true
		}
	}
	return Spot{}, false
}

func lookUp(in *yaml.Node, step string, fuel int) (key, value *yaml.Node) {
	switch {
	case fuel == 0:
	case in.Kind == yaml.AliasNode:
		return lookUp(in.Alias, step, fuel-1)
	case in.Kind == yaml.SequenceNode:
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(in.Content) {
			return in.Content[i], in.Content[i]
		}
	case in.Kind == yaml.MappingNode:
		var merged []*yaml.Node
		for i := len(in.Content) - 2; i >= 0; i -= 2 {
			switch name, entry := in.Content[i], in.Content[i+1]; {
			case name.Tag == "!!merge" && entry.Kind == yaml.SequenceNode:
				merged = append(merged, entry.Content...)
			case name.Tag == "!!merge":
				merged = append(merged, entry)
			case name.Value == step:
				return name, entry
			}
		}
		for _, source := range merged {
			if key, value = lookUp(source, step, fuel-1); key != nil {
				break
			}
		}
	}
	return key, value
}

func (f *File) holdsAnchor(node *yaml.Node) bool {
	return f.aliased[node] || slices.ContainsFunc(node.Content, f.holdsAnchor)
}

// Offset returns where a key stands, or is shown commented out. Failing that, it is where its nearest section does.
func (f *File) Offset(path change.Path) int {
	e, rest := f.reach(path)
	if g := f.ghostAt(e, rest); len(rest) > 0 && g != nil {
		return f.lines[g.line].start + f.lines[g.line].indent
	} else if e.key == nil {
		return 0
	}
	return f.offset(e.key)
}
