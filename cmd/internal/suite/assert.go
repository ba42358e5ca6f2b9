package suite

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"chartmod/rewrite/change"
)

type assertion struct {
	Equal    *claim `yaml:"equal,omitempty"`
	IsSubset *claim `yaml:"isSubset,omitempty"`
	Contains *claim `yaml:"contains,omitempty"`
}

type claim struct {
	Path    string     `yaml:"path"`
	Value   *yaml.Node `yaml:"value,omitempty"`
	Content *yaml.Node `yaml:"content,omitempty"`
}

func equal(path string, node *yaml.Node) assertion {
	return assertion{Equal: &claim{Path: path, Value: node}}
}

func isSubset(path string, node *yaml.Node) assertion {
	return assertion{IsSubset: &claim{Path: path, Content: node}}
}

func contains(path string, node *yaml.Node) assertion {
	return assertion{Contains: &claim{Path: path, Content: node}}
}

// keepLineEnd is for the end of a suite: helm-unittest cuts off the white space
// before a ---, and with it a block scalar's last line end.
func (a assertion) keepLineEnd() {
	claim := cmp.Or(a.Equal, a.IsSubset, a.Contains)
	last := cmp.Or(claim.Value, claim.Content)
	for len(last.Content) > 0 {
		last = last.Content[len(last.Content)-1]
	}
	if strings.HasSuffix(last.Value, "\n") {
		last.Style = yaml.DoubleQuotedStyle
	}
}

// assertionsOf checks the values that the evidence sets, and not the chart's own entries beside it:
// a label with the version, or a random password, would soon fail the test.
func assertionsOf(evidence change.Evidence, version string) ([]assertion, error) {
	path := jsonPath(evidence.Path)
	parts, assert := []any{evidence.Want}, equal
	set := piecesOf(evidence.Values)
	switch want := evidence.Want.(type) {
	case map[string]any:
		own := maps.Clone(want)
		maps.DeleteFunc(own, func(key string, value any) bool { return !set[piece{key, asJSON(value)}] })
		if len(own) > 0 && len(own) < len(want) {
			parts, assert = []any{own}, isSubset
		}
	case []any:
		own := slices.DeleteFunc(slices.Clone(want), func(item any) bool { return !set[piece{json: asJSON(item)}] })
		if len(own) > 0 && len(own) < len(want) {
			parts, assert = own, contains
		}
	}
	holdsVersion := func(value any) bool { return version != "" && strings.Contains(asJSON(value), version) }
	if holdsVersion(parts) && !holdsVersion(evidence.Values) {
		return nil, errors.New("it holds the chart's version, so the next release would fail the test")
	}
	all := make([]assertion, len(parts))
	for i, part := range parts {
		node, err := nodeOf(part, asCompared)
		if err != nil {
			return nil, err
		}
		all[i] = assert(path, node)
	}
	return all, nil
}

// A piece is an entry of a map or, without a key, an item of a list.
type piece struct{ key, json string }

func piecesOf(value any) map[piece]bool {
	pieces := map[piece]bool{}
	add := func(key string, inner any) {
		pieces[piece{key, asJSON(inner)}] = true
		maps.Copy(pieces, piecesOf(inner))
	}
	switch value := value.(type) {
	case map[string]any:
		for key, inner := range value {
			add(key, inner)
		}
	case []any:
		for _, inner := range value {
			add("", inner)
		}
	}
	return pieces
}

func asJSON(value any) string {
	data, _ := json.Marshal(value) // What cannot be encoded is reported by nodeOf.
	return string(data)
}
