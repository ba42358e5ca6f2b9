package render

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"chartmod/rewrite/internal/manifest"
	"chartmod/rewrite/outline"
)

// noValue is what a template prints for nil, and Helm removes.
const noValue = "<no value>"

// An Output is what one template printed.
type Output struct {
	Template string
	Text     string
	Err      error
	Bypassed []string            // the messages of the calls of required and fail that were passed over
	Lookups  []string            // the arguments of the calls of lookup
	IsRandom bool                // it has drawn a random number, or read the clock
	Marks    map[string][]string // the marks that ran, with what they printed

	files   []string // those that have run, other than partials
	parser  *manifest.Parser
	objects []*manifest.Object
	parsed  bool
}

func (o *Output) note(mark, text string) {
	if o.Marks == nil {
		o.Marks = map[string][]string{}
	}
	texts := o.Marks[mark]
	if strings.TrimSpace(text) != "" && !slices.Contains(texts, text) {
		texts = append(texts, text)
	}
	o.Marks[mark] = texts
}

// Ran reports whether a mark ran.
func (o *Output) Ran(mark string) bool {
	_, ran := o.Marks[mark]
	return ran
}

// Objects returns the documents that are not empty. NOTES.txt has none.
func (o *Output) Objects() []*manifest.Object {
	if !o.parsed && !outline.IsNotes(o.Template) {
		for i, document := range o.parser.Parse(o.Text) {
			o.objects = append(o.objects, &manifest.Object{Document: document, Template: o.Template, Index: i})
		}
	}
	o.parsed = true
	return o.objects
}

// Join returns the objects, calls and first error of several outputs as one. It has no text, and
// its Template is the first that fails.
func Join(outputs ...*Output) *Output {
	all := &Output{parsed: true}
	for _, o := range outputs {
		if all.Template == "" && o.Failure() != nil {
			all.Template = o.Template
		}
		all.Err, all.objects = cmp.Or(all.Err, o.Err), append(all.objects, o.Objects()...)
		all.IsRandom = all.IsRandom || o.IsRandom
		all.Bypassed, all.Lookups = append(all.Bypassed, o.Bypassed...), append(all.Lookups, o.Lookups...)
	}
	return all
}

// Broken counts the documents that are not YAML.
func (o *Output) Broken() int {
	count := 0
	for _, object := range o.Objects() {
		if object.Err != nil {
			count++
		}
	}
	return count
}

// Failure returns why Helm would refuse the output, or nil.
func (o *Output) Failure() error {
	if o.Err != nil {
		return o.Err
	}
	for _, object := range o.Objects() {
		if object.Err != nil {
			return object.Err
		}
	}
	return nil
}

// Same reports whether two renders have printed the same bytes and made the same calls.
func (o *Output) Same(other *Output) bool {
	return o.Err == nil && other.Err == nil && o.Text == other.Text &&
		slices.Equal(o.Bypassed, other.Bypassed) && slices.Equal(o.Lookups, other.Lookups)
}

// Worse reports whether the output is further from rendering than another.
func (o *Output) Worse(other *Output) bool {
	return other.Err == nil && (o.Err != nil || o.Broken() > other.Broken())
}

// Copy returns a deep copy of decoded values.
func Copy[T any](value T) T {
	copied, _ := deepCopy(value).(T)
	return copied
}

func deepCopy(value any) any {
	switch value := value.(type) {
	case map[string]any:
		object := maps.Clone(value)
		for key, entry := range value {
			switch entry.(type) {
			case map[string]any, []any:
				object[key] = deepCopy(entry)
			}
		}
		return object
	case []any:
		list := slices.Clone(value)
		for i, item := range list {
			list[i] = deepCopy(item)
		}
		return list
	default:
		return value
	}
}
