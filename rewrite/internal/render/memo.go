package render

import (
	"cmp"
	"encoding/json"
	"strings"
	"sync"

	"sigs.k8s.io/yaml"
)

// maxMemo bounds the bytes of text that a memo holds.
const maxMemo = 4 << 20

// A Memo remembers a function of a text. Charts send the same few labels through
// toYaml and fromYaml in every render, and these are the slowest functions.
type Memo[T any] struct {
	Limit int // of the bytes of text that it holds; 0 is maxMemo

	sync.Mutex
	results map[string]T
	size    int
}

// Of returns what compute gives for a text.
func (m *Memo[T]) Of(text string, compute func() T) T {
	m.Lock()
	defer m.Unlock()
	result, known := m.results[text]
	if !known {
		if m.size += len(text) + 100; m.results == nil || m.size > cmp.Or(m.Limit, maxMemo) {
			m.results, m.size = map[string]T{}, len(text)
		}
		result = compute()
		m.results[text] = result
	}
	return result
}

var (
	encoded Memo[string]
	decoded Memo[map[string]any]
)

// toYAML is Helm's toYaml, which goes through JSON and prints nothing on an error.
func toYAML(value any) string {
	data, err := json.Marshal(value)
	if err != nil {
		return ""
	}
	return encoded.Of(string(data), func() string {
		text, _ := yaml.JSONToYAML(data)
		return strings.TrimSuffix(string(text), "\n")
	})
}

// fromYAML is Helm's fromYaml, which returns an error as an entry.
func fromYAML(text string) map[string]any {
	return Copy(decoded.Of(text, func() map[string]any {
		object := map[string]any{}
		if err := yaml.Unmarshal([]byte(text), &object); err != nil {
			object["Error"] = err.Error()
		}
		return object
	}))
}
