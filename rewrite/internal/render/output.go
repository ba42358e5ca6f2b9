package render

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v2"
)

// noValue is what a template prints for nil, and Helm removes.
const noValue = "<no value>"

// An Output is what one template printed.
type Output struct {
	Text     string
	Err      error
	Bypassed []string            // the messages of the calls of required and fail that were passed over
	Marks    map[string][]string // the marks that ran, with what they printed

	parsed    map[string]*Manifest // shared by a chart's outputs, most of which repeat each other
	manifests []*Manifest
	split     bool
}

// A Manifest is one document of an output. Nothing may change it.
type Manifest struct {
	Object     map[string]any
	Err        error
	Duplicates []string // keys that a mapping has twice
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

// Manifests returns the documents that are not empty. Like Helm, it splits at
// every line that starts with three dashes.
func (o *Output) Manifests() []*Manifest {
	if o.split {
		return o.manifests
	}
	o.split = true
	for text := range strings.SplitSeq("\n"+strings.TrimLeft(o.Text, " \t\r\n"), "\n---") {
		text = strings.TrimLeft(text, " \t\r\n")
		manifest, known := o.parsed[text]
		if !known {
			manifest = parseManifest(text + "\n")
			o.parsed[text] = manifest
		}
		if manifest.Object != nil || manifest.Err != nil {
			o.manifests = append(o.manifests, manifest)
		}
	}
	return o.manifests
}

// Broken counts the documents that are not YAML.
func (o *Output) Broken() int {
	count := 0
	for _, manifest := range o.Manifests() {
		if manifest.Err != nil {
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
	for _, manifest := range o.Manifests() {
		if manifest.Err != nil {
			return manifest.Err
		}
	}
	return nil
}

// Same reports whether two outputs give the same manifests, with strings
// compared exactly, and the same refusals.
func (o *Output) Same(other *Output) bool {
	if o.Err != nil || other.Err != nil || !slices.Equal(o.Bypassed, other.Bypassed) {
		return false
	}
	return o.Text == other.Text || slices.EqualFunc(o.Manifests(), other.Manifests(), func(a, b *Manifest) bool {
		return a == b || a.Err == nil && b.Err == nil && slices.Equal(a.Duplicates, b.Duplicates) && reflect.DeepEqual(a.Object, b.Object)
	})
}

var (
	duplicateKey = regexp.MustCompile(`key "?(.*?)"? already set`)
	linePrefix   = regexp.MustCompile(`^yaml: (line \d+: )?`)
)

func parseManifest(text string) *Manifest {
	manifest := &Manifest{}
	var raw any
	err := yaml.UnmarshalStrict([]byte(text), &raw)
	if twice, ok := errors.AsType[*yaml.TypeError](err); ok {
		for _, message := range twice.Errors {
			if m := duplicateKey.FindStringSubmatch(message); m != nil {
				manifest.Duplicates = append(manifest.Duplicates, m[1])
			}
		}
		raw = nil
		err = yaml.Unmarshal([]byte(text), &raw)
	}
	if err != nil {
		manifest.Err = errors.New(linePrefix.ReplaceAllString(err.Error(), ""))
	} else if manifest.Object, _ = normal(raw).(map[string]any); raw != nil && manifest.Object == nil {
		manifest.Err = errors.New("a document is not a mapping")
	}
	return manifest
}

// Decode parses YAML as Kubernetes does, where `no` is false, into the types of decoded JSON.
func Decode(text string) (any, error) {
	var raw any
	err := yaml.Unmarshal([]byte(text), &raw)
	return normal(raw), err
}

func normal(value any) any {
	switch value := value.(type) {
	case map[any]any:
		object := make(map[string]any, len(value))
		for key, entry := range value {
			name, plain := key.(string)
			if !plain {
				name = fmt.Sprint(key)
			}
			object[name] = normal(entry)
		}
		return object
	case []any:
		for i, item := range value {
			value[i] = normal(item)
		}
	case int:
		if value < 1<<53 && value > -1<<53 {
			return float64(value)
		}
	}
	return value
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
