package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"gopkg.in/yaml.v3"

	"chartmod/rewrite/change"
)

// A reader takes one YAML node into a Config, or says on which line it is wrong.
type reader func(*yaml.Node) error

func fault(node *yaml.Node, format string, args ...any) error {
	return &change.Fault{File: Name, Line: node.Line, Cause: fmt.Sprintf(format, args...)}
}

func isNull(node *yaml.Node) bool { return node.ShortTag() == "!!null" }

func followed(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func entries(read func(key, value *yaml.Node) error) reader {
	return func(node *yaml.Node) error {
		if node.Kind != yaml.MappingNode {
			return fault(node, "expected keys and values")
		}
		lines := map[string]int{}
		for pair := range slices.Chunk(node.Content, 2) {
			key := pair[0]
			if line, ok := lines[key.Value]; ok {
				return fault(key, "the key %q is set on line %d already", key.Value, line)
			}
			lines[key.Value] = key.Line
			if err := read(key, followed(pair[1])); err != nil {
				return err
			}
		}
		return nil
	}
}

func mapping(readers map[string]reader) reader {
	known := slices.Sorted(maps.Keys(readers))
	return entries(func(key, value *yaml.Node) error {
		if key.Value == "after" {
			return fault(key, "the config cannot name a command; pass --after")
		}
		if err := OneOf("key", key.Value, known); err != nil {
			return fault(key, "%v", err)
		}
		if isNull(value) {
			return nil
		}
		return readers[key.Value](value)
	})
}

func list(read reader) reader {
	return func(node *yaml.Node) error {
		if node.Kind != yaml.SequenceNode {
			return fault(node, "expected a list, such as [a, b]")
		}
		if len(node.Content) > maxItems {
			return fault(node, "the list is longer than the limit of %d items", maxItems)
		}
		for _, item := range node.Content {
			if err := read(followed(item)); err != nil {
				return err
			}
		}
		return nil
	}
}

func text(into *string, check func(string) error) reader {
	return func(node *yaml.Node) error {
		if node.Kind != yaml.ScalarNode {
			return fault(node, "expected a string")
		}
		if err := check(node.Value); err != nil {
			return fault(node, "%v", err)
		}
		*into = node.Value
		return nil
	}
}

func texts(into *[]string, check func(string) error) reader {
	return list(func(node *yaml.Node) error {
		*into = append(*into, "")
		return text(&(*into)[len(*into)-1], check)(node)
	})
}

func boolean(into *bool) reader {
	return func(node *yaml.Node) error {
		if node.Decode(into) != nil {
			return fault(node, "expected true or false")
		}
		return nil
	}
}

// OneOf refuses a word that is not among the known ones, and suggests the nearest.
func OneOf(what, word string, known []string) error {
	if slices.Contains(known, word) {
		return nil
	}
	const longest = 64 // No known word is longer, and the distance takes quadratic time.
	word = word[:min(len(word), longest)]
	if nearest := Nearest(word, known); nearest != "" {
		return fmt.Errorf("unknown %s %q; did you mean %q?", what, word, nearest)
	}
	return fmt.Errorf("unknown %s %q; choose from %s", what, word, strings.Join(known, ", "))
}

// Nearest returns the known word that another may be a slip for, or "".
func Nearest(word string, known []string) string {
	nearest, best := "", len(word)/3+2
	for _, candidate := range known {
		if distance := levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(candidate)); distance < best {
			nearest, best = candidate, distance
		}
	}
	return nearest
}
