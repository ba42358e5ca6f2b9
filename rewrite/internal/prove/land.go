package prove

import (
	"encoding/base64"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v2"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/render"
)

// anyDocument stands for every manifest of an output.
const anyDocument = -1

// A location is a place in an output. A step whose key is change.Each matches every item or entry.
type location struct {
	document int
	steps    []change.Step
}

func everywhere(path change.Path) location { return location{anyDocument, nil}.child(path...) }

func (l location) child(keys ...string) location {
	l.steps = slices.Clone(l.steps)
	for _, key := range keys {
		l.steps = append(l.steps, change.Step{Key: key})
	}
	return l
}

func (l location) String() string {
	var text strings.Builder
	for _, step := range l.steps {
		if step.Key == "" {
			text.WriteString("[" + strconv.Itoa(step.Index) + "]")
		} else {
			text.WriteString("." + step.Key)
		}
	}
	return strings.TrimPrefix(text.String(), ".")
}

// A hit is what stands at one exact location.
type hit struct {
	location
	kind  string
	value any
}

// hits returns what stands at the location in the manifests that parse.
func (l location) hits(out *render.Output) []hit {
	var hits []hit
	for i, manifest := range out.Manifests() {
		if manifest.Err == nil && (l.document == anyDocument || l.document == i) {
			kind, _ := manifest.Object["kind"].(string)
			hits = append(hits, descend(hit{location{i, nil}, kind, manifest.Object}, l.steps)...)
		}
	}
	return hits
}

func descend(from hit, steps []change.Step) []hit {
	if len(steps) == 0 {
		return []hit{from}
	}
	var hits []hit
	into := func(step change.Step, value any) {
		next := hit{location{from.document, append(slices.Clip(from.steps), step)}, from.kind, value}
		hits = append(hits, descend(next, steps[1:])...)
	}
	switch step := steps[0]; node := from.value.(type) {
	case map[string]any:
		if value, ok := node[step.Key]; ok {
			into(step, value)
		} else if step.Key == change.Each {
			for _, key := range slices.Sorted(maps.Keys(node)) {
				into(change.Step{Key: key}, node[key])
			}
		}
	case []any:
		for i, item := range node {
			if step.Key == change.Each || step == (change.Step{Index: i}) {
				into(change.Step{Index: i}, item)
			}
		}
	}
	return hits
}

// arrives reports whether a field holds a value in that encoding.
func arrives(field, want any, as change.Encoding) bool {
	if as == change.Spliced || as == change.Printed {
		return contains(field, want)
	}
	text, isText := field.(string)
	wanted, _ := want.(string)
	switch {
	case !isText:
		return false
	case as == change.Base64JSON, as == change.Base64YAML:
		decoded, err := base64.StdEncoding.DecodeString(text)
		return err == nil && arrives(string(decoded), want, map[change.Encoding]change.Encoding{change.Base64JSON: change.JSON, change.Base64YAML: change.YAML}[as])
	case as == change.JSON:
		var decoded any
		return json.Unmarshal([]byte(text), &decoded) == nil && reflect.DeepEqual(decoded, want)
	case as == change.YAML:
		decoded, err := render.Decode(text)
		return err == nil && containsAnywhere(decoded, want) && bareNumbers(text, want)
	case as == change.Base64:
		return text == base64.StdEncoding.EncodeToString([]byte(wanted))
	default:
		return holdsLines(text, wanted)
	}
}

// contains reports whether a field has all of a map's entries, or a list's items in a row.
func contains(field, want any) bool {
	switch want := want.(type) {
	case map[string]any:
		object, ok := field.(map[string]any)
		for key, entry := range want {
			got, has := object[key]
			ok = ok && has && contains(got, entry)
		}
		return ok
	case []any:
		list, ok := field.([]any)
		for i := 0; ok && i+len(want) <= len(list); i++ {
			if slices.EqualFunc(list[i:i+len(want)], want, contains) {
				return true
			}
		}
		return false
	case string: // the last line of a block scalar gets its line end from what follows it
		text, ok := field.(string)
		return ok && strings.TrimRight(text, "\n") == strings.TrimRight(want, "\n")
	default:
		return reflect.DeepEqual(field, want)
	}
}

func containsAnywhere(field, want any) bool {
	return contains(field, want) || slices.ContainsFunc(descend(hit{value: field}, []change.Step{{Key: change.Each}}), func(h hit) bool {
		return containsAnywhere(h.value, want)
	})
}

// bareNumbers reports whether the keys of want that are whole numbers are not strings at the top of text.
func bareNumbers(text string, want any) bool {
	var top map[any]any
	_ = yaml.Unmarshal([]byte(text), &top) // what is no mapping has no such keys
	object, _ := want.(map[string]any)
	for key := range object {
		if _, quoted := top[key]; quoted && strings.Trim(key, "0123456789") == "" {
			return false
		}
	}
	return true
}

// holdsLines reports whether text has the lines of want in a row, each from
// the same column, with only spaces or a dash before the first.
func holdsLines(text, want string) bool {
	have := strings.Split(text, "\n")
	lines := strings.Split(strings.Trim(strings.ReplaceAll(want, "\r", ""), "\n"), "\n")
	margin := len(lines[0]) - len(strings.TrimLeft(lines[0], " "))
	for i := 0; i+len(lines) <= len(have); i++ {
		lead, ok := strings.CutSuffix(strings.TrimRight(have[i], " "), strings.TrimSpace(lines[0]))
		if !ok || strings.Trim(lead, " -") != "" {
			continue
		}
		if slices.EqualFunc(have[i+1:i+len(lines)], lines[1:], func(got, line string) bool {
			shifted := strings.Repeat(" ", len(lead)) + line
			return strings.TrimSpace(got+line) == "" || strings.TrimRight(strings.Repeat(" ", margin)+got, " ") == strings.TrimRight(shifted, " ")
		}) {
			return true
		}
	}
	return false
}

// inBlockScalar reports whether some string of an output holds the lines of a text.
func inBlockScalar(out *render.Output, text string) bool {
	var holds func(h hit) bool
	holds = func(h hit) bool {
		scalar, isText := h.value.(string)
		return isText && holdsLines(scalar, text) || slices.ContainsFunc(descend(h, []change.Step{{Key: change.Each}}), holds)
	}
	return strings.Contains(strings.TrimSpace(text), "\n") && slices.ContainsFunc(everywhere(nil).hits(out), holds)
}
