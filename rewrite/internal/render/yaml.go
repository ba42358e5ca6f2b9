package render

import (
	"encoding/json"
	"strings"

	"sigs.k8s.io/yaml"

	"chartmod/rewrite/internal/memo"
)

// Charts send the same few labels through toYaml and fromYaml in every render, and these are the slowest functions.
var (
	encoded memo.Memo[string]
	decoded memo.Memo[map[string]any]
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
