package values

import (
	"fmt"

	"gopkg.in/yaml.v3"

	"chartmod/rewrite/change"
)

// The YAML library counts the nodes that aliases add, but not their bytes or their depth.
const (
	maxDepth    = 200
	maxExpanded = 64 << 20
	nodeBytes   = 16 // what a node counts for, beside its text
)

// A bulk is the size of a node with its aliases written out.
type bulk struct{ bytes, depth int }

// A scale weighs the documents of one file, and keeps the first place where they pass a limit.
type scale struct {
	anchored map[*yaml.Node]bulk
	total    int
	fault    *change.Fault
}

func (s *scale) weigh(node *yaml.Node) bulk {
	if s.fault != nil {
		return bulk{}
	}
	b := bulk{bytes: nodeBytes + len(node.Value)}
	if node.Kind == yaml.AliasNode {
		b = s.anchored[node.Alias] // nothing for an alias inside its own anchor, which Load refuses
	}
	s.total += b.bytes
	for _, child := range node.Content {
		inner := s.weigh(child)
		b = bulk{b.bytes + inner.bytes, max(b.depth, inner.depth+1)}
	}
	switch {
	case s.fault != nil:
	case s.total > maxExpanded:
		cause := fmt.Sprintf("the values, with their aliases expanded, pass the limit of %d MB", maxExpanded>>20)
		s.fault = &change.Fault{File: Name, Line: node.Line, Cause: cause}
	case b.depth > maxDepth:
		cause := fmt.Sprintf("values nest deeper than the limit of %d", maxDepth)
		s.fault = &change.Fault{File: Name, Line: node.Line, Cause: cause}
	case node.Anchor != "":
		s.anchored[node] = b
	}
	return b
}
