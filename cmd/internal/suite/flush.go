package suite

import (
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// withFlushLists moves the items below each key two columns to the left, so that their dashes count as indentation.
// The text is what the encoder has written.
func withFlushLists(text string) string {
	const dash = len("- ")
	written := strings.SplitAfter(text, "\n")
	lines := slices.Clone(written)
	var visit func(node *yaml.Node)
	visit = func(node *yaml.Node) {
		for i, child := range node.Content {
			visit(child)
			if node.Kind != yaml.MappingNode || child.Kind != yaml.SequenceNode || child.Line == node.Content[i-1].Line {
				continue
			}
			margin := strings.Repeat(" ", child.Column-1)
			for n := child.Line - 1; strings.HasPrefix(written[n], margin) || written[n] == "\n"; n++ {
				lines[n] = strings.TrimPrefix(lines[n], margin[:dash])
			}
		}
	}
	for decoder, document := yaml.NewDecoder(strings.NewReader(text)), new(yaml.Node); decoder.Decode(document) == nil; {
		visit(document)
	}
	return strings.Join(lines, "")
}
