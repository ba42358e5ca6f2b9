package verify

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/manifest"
	"chartmod/rewrite/internal/render"
)

// steady returns the objects of a render without the lines that another random seed changes.
// They differ from one upgrade to the next anyway.
func steady(out, reseeded *render.Output) []*manifest.Object {
	objects, others := objectsOf(out), objectsOf(reseeded)
	for i := 0; i < len(objects) && len(objects) == len(others); i++ {
		body, _ := steadyValue(objects[i].Body, others[i].Body).(map[string]any)
		document := &manifest.Document{Body: body, Twice: objects[i].Twice}
		objects[i] = &manifest.Object{Document: document, Template: objects[i].Template}
	}
	return objects
}

func steadyValue(value, other any) any {
	switch value := value.(type) {
	case map[string]any:
		theirs, _ := other.(map[string]any)
		out := make(map[string]any, len(value))
		for key, entry := range value {
			out[key] = steadyValue(entry, theirs[key])
		}
		return out
	case []any:
		out := slices.Clone(value)
		if theirs, _ := other.([]any); len(theirs) == len(value) {
			for i := range out {
				out[i] = steadyValue(value[i], theirs[i])
			}
		}
		return out
	case string:
		theirs, _ := other.(string)
		lines, others := strings.Split(value, "\n"), strings.Split(theirs, "\n")
		for i, line := range lines {
			if len(lines) == len(others) && theirs != "" && line != others[i] {
				lines[i] = "(" + strconv.Itoa(len(line)) + " bytes, some random)"
			}
		}
		return strings.Join(lines, "\n")
	case float64:
		if theirs, ok := other.(float64); ok && theirs != value {
			return "(a random number)"
		}
	}
	return value
}

// hiding replaces each of a user's strings by its key. Reports get published, and values may be secret.
func hiding(user map[string]any) *strings.Replacer {
	const shortest = 4
	keys := map[string]string{}
	var walk func(value any, path change.Path)
	walk = func(value any, path change.Path) {
		switch value := value.(type) {
		case map[string]any:
			for _, key := range slices.Sorted(maps.Keys(value)) {
				walk(value[key], path.Child(key))
			}
		case []any:
			for _, item := range value {
				walk(item, path)
			}
		case string:
			for line := range strings.Lines(value) {
				if line = strings.TrimSpace(line); len(line) >= shortest {
					encoded := manifest.Encode(line)
					keys[line], keys[encoded[1:len(encoded)-1]] = path.String(), path.String()
				}
			}
		}
	}
	walk(user, nil)
	var pairs []string
	longestFirst := func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) }
	for _, text := range slices.SortedFunc(maps.Keys(keys), longestFirst) {
		pairs = append(pairs, text, "<"+keys[text]+">")
	}
	return strings.NewReplacer(pairs...)
}

func hidden(hide *strings.Replacer, text string) string {
	if hide == nil {
		return text
	}
	return hide.Replace(text)
}
