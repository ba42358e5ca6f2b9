package states

import (
	"encoding/json"
	"slices"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/manifest"
	"chartmod/rewrite/internal/render"
	"chartmod/rewrite/outline"
)

// A Form is one way in which a user may have written a value.
type Form struct {
	Name  string
	Value any
	Rank  Rank
}

const word = render.Placeholder

// written are the forms that do not depend on the chart. An edit of what a template does with a value must keep
// each of them that worked.
var written = []Form{
	{"a map of one key", map[string]any{word: "one"}, Possible},
	{"a map with a number for a key", map[string]any{"10": []any{"one"}, "key": "two"}, Possible},
	{"a list of one item", []any{word}, Possible},
	{"a list of two items", []any{word + "-a", word + "-b"}, Possible},
	{"a map written as a string", word + "-a: one\n" + word + "-b: two\n", Possible},
	{"a list written as a string", "- name: one\n- name: two\n", Possible},
	{"a flow list written as a string", "[one, two]", Possible},
	{"a JSON string", `{"key": ["one"]}`, Possible},
	{"a pre-escaped string", `[{\"key\":\"one\"}]`, Possible},
	{string(change.Quoted), `'{"key":"one"}'`, Possible},
	{"a number in double quotes", `"8080"`, Possible},
	{"a number written as a string", "8080", Possible},
	{"false written as a string", "false", Possible},
	{"a string for tpl", "name: {{ .Release.Name }}", Possible},
	{"a string with a backslash", `one\ttwo\\three`, Possible},
	{"a string with a newline", "one\n two\n\n", Possible},
	{"a number", large, Possible},
	{"a fraction", 0.5, Possible},
	{"a number from --set", int64(3), Possible},
	{"zero", 0.0, Possible},
	{"false", false, Possible},
	{"true", true, Possible},
}

// large is a number that Go prints with an exponent.
const large = 1234567.0

// Usual returns a value of the type that the templates expect, other than the one that a state has.
func (s *Solver) Usual(path change.Path, state State) Form {
	switch now := Get(state.Values, path).(type) {
	case bool:
		return Form{manifest.Spell(!now), !now, Documented}
	case float64:
		return Form{"another number", now + 1, Documented}
	}
	value := s.Fill(path, state)
	names := map[change.Type]string{change.Object: "a map", change.Array: "a list", change.String: "a string"}
	if name, named := names[change.TypeOf(value)]; named {
		return Form{name, value, Documented}
	}
	return Form{manifest.Spell(value), value, Documented}
}

// Offered returns the values that the chart itself shows for a key: its example, and the choices of its schema.
func (s *Solver) Offered(path change.Path) (forms []Form) {
	const most = 8
	if example := s.Docs(path).Example; example != nil {
		forms = append(forms, Form{"its example", example, Documented})
	}
	choices := s.Schema().Choices(path)
	for _, choice := range choices[:min(len(choices), most)] {
		encoded, _ := json.Marshal(choice) // It was decoded from JSON.
		forms = append(forms, Form{string(encoded), choice, Documented})
	}
	return forms
}

// empties returns the ways in which a value is not set, or is empty.
func (s *Solver) empties(path change.Path) []Form {
	forms := []Form{{"no value", nil, Possible}}
	if _, hasDefault := path.In(s.Defaults.Values); !hasDefault && !slices.Contains(path, change.Each) {
		forms = append(forms, Form{"null", Null{}, Possible})
	}
	return append(forms, Form{"an empty string", "", Possible}, Form{"an empty map", map[string]any{}, Possible},
		Form{"an empty list", []any{}, Possible})
}

// layouts returns the forms that an edit of indentation may tell apart: empty ones, and those of one and more lines.
func (s *Solver) layouts(path change.Path, state State) []Form {
	usual := s.Usual(path, state)
	forms := append(s.empties(path), Form{"its default", Get(s.Defaults.Values, path), Documented}, usual)
	if shape := change.TypeOf(usual.Value); shape.Collection() {
		forms = append(forms, Form{usual.Name + " of one", first(usual.Value), Possible},
			Form{usual.Name + " of two", s.fill(path, state, Spec{}), Possible})
	}
	if len(s.Outline.ReadsBelow(path)) > 0 && !s.Outline.Used(path, outline.Dumped) {
		return forms // It is a section, whose values have their own turn.
	}
	if s.Outline.Used(path, outline.Tested) && len(s.Outline.PrintsOf(path)) == 0 {
		return forms
	}
	forms = append(forms, Form{"a word", word, Possible}, Form{"a string of several lines", "one\ntwo\n", Possible})
	for _, site := range s.Outline.PrintsOf(path) {
		forms = append(forms, handIndented(site)...)
	}
	return forms
}

// first returns a collection with only its first item or entry, and a list's item with only its first entry.
func first(value any) any {
	switch value := value.(type) {
	case []any:
		if len(value) > 0 {
			return []any{first(value[0])}
		}
	case map[string]any:
		if len(value) > 0 {
			key := keyFor(value, change.Each)
			return map[string]any{key: value[key]}
		}
	}
	return value
}

// handIndented returns strings whose later lines make up for an action that indents only its first line enough.
func handIndented(site *outline.Site) []Form {
	p, later := site.Print, site.Shift
	if p.Indent != nil {
		later = site.Column
	}
	lacking := p.First(site.Shift) - later
	if p.Dumps() || p.OneLine() || p.Position != outline.Alone || lacking <= 0 {
		return nil
	}
	next := "\n" + strings.Repeat(" ", lacking)
	return []Form{
		{string(change.HandIndented), word + "-a: one" + next + word + "-b: two", Possible},
		{"a list that is indented by hand", "- one" + next + "- two", Possible},
	}
}

// AllForms returns every way in which a user may have written a value that the chart reads.
func (s *Solver) AllForms(path change.Path, state State) []Form {
	forms := append(s.layouts(path, state), s.Offered(path)...)
	if len(s.Outline.ReadsBelow(path)) > 0 && !s.Outline.Used(path, outline.Dumped) {
		return forms
	}
	counted := s.Outline.Counted(path)
	for _, form := range written {
		if form.Value != large || !counted {
			forms = append(forms, form)
		}
	}
	return forms
}

// Templated returns a sample with an action in each of its words, and Expanded what tpl makes of that.
func Templated(sample any) any { return Reworded(sample, word, action) }

// Expanded is the inverse of Templated.
func Expanded(sample any) any { return Reworded(sample, action, word) }

var action = word[:1] + "{{`" + word[1:] + "`}}"

// Reworded returns a value with a word replaced in all its strings and keys.
func Reworded(value any, old, now string) any {
	switch value := value.(type) {
	case string:
		return strings.ReplaceAll(value, old, now)
	case []any:
		list := make([]any, len(value))
		for i, item := range value {
			list[i] = Reworded(item, old, now)
		}
		return list
	case map[string]any:
		object := make(map[string]any, len(value))
		for key, entry := range value {
			object[strings.ReplaceAll(key, old, now)] = Reworded(entry, old, now)
		}
		return object
	}
	return value
}

// Is reports whether a value has a form.
func Is(value any, form change.Form) bool {
	text, isText := value.(string)
	shape := change.TypeOf(value)
	switch form {
	case change.Map, change.List:
		return shape == ShapeOf(form) && Truthy(value)
	case change.FieldValue, change.Set:
		return Truthy(value)
	case change.Empty:
		return !Truthy(value)
	case change.Absent:
		return value == nil
	case change.Present:
		return value != nil
	case change.Collection:
		return shape.Collection()
	case change.Numeric:
		return shape == change.Number
	case change.Switch:
		return shape == change.Boolean
	case change.Zero:
		return value == false || shape == change.Number && !Truthy(value)
	case change.False:
		return value == false
	case change.Wildcard:
		return strings.HasPrefix(text, "*.")
	case change.UsualNumber, change.LargeNumber, change.FlagNumber:
		return numberForm(value) == form
	case change.AnyString:
		return isText
	case change.Lines:
		return strings.Contains(strings.TrimSpace(text), "\n")
	case change.MapText, change.ListText:
		decoded, _ := manifest.Decode(text) // What is no YAML is no collection.
		return change.TypeOf(decoded).Collection() && Truthy(decoded)
	case change.JSONText:
		return strings.ContainsAny(text, "[{") && json.Valid([]byte(text))
	case change.Quoted:
		return len(text) > 1 && strings.ContainsAny(text[:1], `"'`)
	case change.HandIndented:
		return strings.Contains(text, "\n ")
	case change.Awkward:
		return strings.HasPrefix(text, "*") || strings.Contains(text, ` "`)
	}
	return form == change.AsPrinted
}

// ShapeOf returns the type of what a form means, or "" where that depends on the value.
func ShapeOf(form change.Form) change.Type {
	switch form {
	case change.Map, change.MapText:
		return change.Object
	case change.List, change.ListText, change.JSONText:
		return change.Array
	}
	return ""
}

// InForm returns a sample of a value that has a form, and that is meant to arrive in an encoding.
func (s *Solver) InForm(setting change.Setting, as change.Encoding, spec Spec) any {
	path, form := setting.Path, setting.Form
	shape := ShapeOf(form)
	if fits := spec.Type.Shape(); form == change.FieldValue || form == change.MapText && spec.Field != "" {
		shape = fits
	}
	switch {
	case as == change.Host:
		return "mirror.example"
	case shape == "":
		return s.scalarInForm(setting, spec)
	case as == change.Named:
		return manifest.Names(s.Sample(path, shape, spec))
	}
	sample := s.Sample(path, shape, spec)
	if object, ok := sample.(map[string]any); ok && as == change.YAML {
		object["10"] = []any{word} // A key that is a number must stay one.
	}
	if list, ok := sample.([]any); ok && as == change.JSON {
		sample = append(list, map[string]any{"quote": `say "hi"`, "path": `back\slash`, "off": false})
	} else if ok && as == change.YAML && change.TypeOf(list[0]) == change.String {
		sample = append(list, "*.example.com", "a: b") // Such words must keep their quotes.
	}
	switch form {
	case change.MapText, change.ListText:
		return strings.TrimSuffix(YAML(sample), "\n")
	case change.JSONText:
		text, _ := json.MarshalIndent(sample, "", "  ") // Samples are plain data.
		return string(text)
	}
	return sample
}

func (s *Solver) scalarInForm(setting change.Setting, spec Spec) any {
	usual := s.Fill(setting.Path, s.Defaults)
	switch shape := change.TypeOf(usual); setting.Form {
	case change.Empty:
		return nil
	case change.Lines, change.HandIndented:
		return spec.word("-a: one\n") + spec.word("-b: two")
	case change.AnyString:
		return spec.word("")
	case change.Quoted:
		return `"8080"`
	case change.Awkward:
		return `*.example.com "a"`
	case change.Numeric:
		if s.Outline.Counted(setting.Path) {
			return 3.0
		}
		return large
	case change.UsualNumber, change.LargeNumber, change.FlagNumber:
		return s.numberInForm(setting)
	case change.Wildcard:
		return "*.example.com"
	case change.False:
		return false
	case change.Switch:
		return true
	case change.Zero:
		if shape == change.Boolean {
			return false
		}
		return 0.0
	default:
		if shape != spec.Type.Shape() || !shape.Collection() {
			return s.fill(setting.Path, s.Defaults, Spec{Tag: spec.Tag})
		}
		return s.Sample(setting.Path, shape, spec)
	}
}
