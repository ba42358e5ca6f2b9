package manifest

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v2"

	"chartmod/rewrite/change"
)

var inBase64 = map[change.Encoding]change.Encoding{change.Base64JSON: change.JSON, change.Base64YAML: change.YAML}

// Arrives reports whether a field holds a value in that encoding.
func Arrives(field, want any, as change.Encoding) bool {
	text, isText := field.(string)
	wanted, _ := want.(string)
	switch {
	case as == change.Spliced, as == change.Printed:
		return Contains(field, want)
	case as == change.Named:
		return Contains(Names(field), want)
	case !isText:
		return false
	case as == change.Word:
		return text == Spell(want)
	case as == change.Part:
		return strings.Contains(text, Spell(want))
	case as == change.Host:
		return wanted != "" && strings.Contains(text, wanted+"/")
	case inBase64[as] != 0:
		decoded, err := base64.StdEncoding.DecodeString(text)
		return err == nil && Arrives(string(decoded), want, inBase64[as])
	case as == change.JSON:
		var decoded any
		return json.Unmarshal([]byte(text), &decoded) == nil && reflect.DeepEqual(decoded, want)
	case as == change.YAML:
		decoded, err := Decode(text)
		holds := func(value any) bool { return Contains(value, want) }
		return err == nil && len(Hit{Value: decoded}.Where(holds)) > 0 && bareNumbers(text, want)
	case as == change.Base64:
		return text == base64.StdEncoding.EncodeToString([]byte(wanted))
	default:
		return HoldsLines(text, wanted)
	}
}

// Spell writes a scalar as a user does, where Go would write 1e+06.
func Spell(value any) string {
	if number, ok := value.(float64); ok {
		encoded, _ := json.Marshal(number) // it was decoded from YAML or JSON
		return string(encoded)
	}
	return fmt.Sprint(value)
}

// Names returns the names of a list's items.
func Names(list any) []any {
	var names []any
	for _, name := range (Hit{Value: list}).Find(Field{}.Child(change.Each, "name")) {
		names = append(names, name.Value)
	}
	return names
}

// Contains reports whether a field has all of a map's entries, or a list's items in a row.
// A template may have quoted a number or a boolean among them.
func Contains(field, want any) bool {
	switch want := want.(type) {
	case map[string]any:
		object, ok := field.(map[string]any)
		for key, entry := range want {
			got, has := object[key]
			ok = ok && has && Contains(got, entry)
		}
		return ok
	case []any:
		list, ok := field.([]any)
		for i := 0; ok && i+len(want) <= len(list); i++ {
			if slices.EqualFunc(list[i:i+len(want)], want, Contains) {
				return true
			}
		}
		return false
	case string: // the last line of a block scalar gets its line end from what follows it
		text, ok := field.(string)
		return ok && strings.TrimRight(text, "\n") == strings.TrimRight(want, "\n")
	default:
		return reflect.DeepEqual(field, want) || want != nil && field == Spell(want)
	}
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

// HoldsLines reports whether text has the lines of want in a row, each from
// the same column, with only spaces or a dash before the first.
func HoldsLines(text, want string) bool {
	have := strings.Split(text, "\n")
	lines := strings.Split(strings.Trim(strings.ReplaceAll(want, "\r", ""), "\n"), "\n")
	margin := strings.Repeat(" ", len(lines[0])-len(strings.TrimLeft(lines[0], " ")))
	for i := 0; i+len(lines) <= len(have); i++ {
		lead, ok := strings.CutSuffix(strings.TrimRight(have[i], " "), strings.TrimSpace(lines[0]))
		level := func(got, line string) bool {
			shifted := strings.Repeat(" ", len(lead)) + line
			return strings.TrimSpace(got+line) == "" || strings.TrimRight(margin+got, " ") == strings.TrimRight(shifted, " ")
		}
		if ok && strings.Trim(lead, " -") == "" && slices.EqualFunc(have[i+1:i+len(lines)], lines[1:], level) {
			return true
		}
	}
	return false
}
