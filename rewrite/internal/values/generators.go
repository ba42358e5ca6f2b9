package values

import (
	"gopkg.in/yaml.v3"
)

// A Row is what a README generator makes of one key. Its cells are Markdown.
type Row struct {
	Key, Type, Default, Description string
	Section                         string
}

// asWritten decodes a node as the generators do: YAML 1.2, with << as a key like any other.
func asWritten(node *yaml.Node) any {
	switch node.Kind {
	case yaml.AliasNode:
		return asWritten(node.Alias)
	case yaml.SequenceNode:
		items := make([]any, len(node.Content))
		for i, item := range node.Content {
			items[i] = asWritten(item)
		}
		return items
	case yaml.MappingNode:
		section := map[string]any{}
		for i := 0; i+1 < len(node.Content); i += 2 {
			section[node.Content[i].Value] = asWritten(node.Content[i+1])
		}
		return section
	}
	var value any
	if node.Tag == "!!timestamp" || node.Decode(&value) != nil {
		return node.Value
	}
	return value
}
