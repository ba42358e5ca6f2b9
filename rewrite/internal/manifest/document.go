// Package manifest parses what a template prints, finds where two renders
// differ, and says what is wrong with one. Nothing else compares or judges manifests.
package manifest

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v2"

	"chartmod/rewrite/change"
)

// A Document is one YAML document, parsed as Helm parses it. Nothing may change it.
type Document struct {
	Body  map[string]any
	Err   error
	Twice []Field // the keys that a mapping has more than once

	problems, unmet *[]Problem // once they have been asked for
}

// A Parser remembers documents by their text, as most renders of a chart repeat each other.
// The zero Parser is ready for use.
type Parser struct {
	documents map[string]*Document
	pieces    pieces
}

// Parse returns the documents that are not empty. Like Helm, it splits at every line that starts with three dashes.
func (p *Parser) Parse(text string) []*Document {
	if p.documents == nil {
		p.documents, p.pieces = map[string]*Document{}, pieces{}
	}
	var documents []*Document
	for text := range strings.SplitSeq("\n"+strings.TrimLeft(text, " \t\r\n"), "\n---") {
		text = strings.TrimLeft(text, " \t\r\n")
		document := p.documents[text]
		if document == nil {
			if document = p.pieces.document(text + "\n"); document == nil {
				document = parse([]byte(text + "\n"))
			}
			p.documents[text] = document
		}
		if document.Body != nil || document.Err != nil {
			documents = append(documents, document)
		}
	}
	return documents
}

var linePrefix = regexp.MustCompile(`^yaml: (line \d+: )?`)

func parse(text []byte) *Document {
	document := &Document{}
	var raw any
	err := yaml.UnmarshalStrict(text, &raw)
	if _, strict := errors.AsType[*yaml.TypeError](err); strict {
		var ordered yaml.MapSlice
		_ = yaml.Unmarshal(text, &ordered) // what is no mapping is refused below
		document.Twice, raw = twice(ordered, nil), nil
		err = yaml.Unmarshal(text, &raw)
	}
	if err != nil {
		document.Err = errors.New(linePrefix.ReplaceAllString(err.Error(), ""))
	} else if document.Body, _ = normal(raw).(map[string]any); raw != nil && document.Body == nil {
		document.Err = errors.New("a document is not a mapping")
	}
	return document
}

func twice(node any, at Field) (found []Field) {
	switch node := node.(type) {
	case yaml.MapSlice:
		seen := map[string]bool{}
		for _, entry := range node {
			key := fmt.Sprint(entry.Key)
			if seen[key] {
				found = append(found, at.Child(key))
			}
			seen[key], found = true, append(found, twice(entry.Value, at.Child(key))...)
		}
	case []any:
		for i, item := range node {
			found = append(found, twice(item, at.item(i, ""))...)
		}
	}
	return found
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

// Text returns a scalar of the document, or "".
func (d *Document) Text(path ...string) string {
	if value, _ := change.Path(path).In(d.Body); value != nil {
		return fmt.Sprint(value)
	}
	return ""
}

// Kind returns the document's kind, or a word for one that has none.
func (d *Document) Kind() string { return cmp.Or(d.Text("kind"), "manifest") }

// Hook reports whether Helm makes the object anew each time, rather than updating it.
func (d *Document) Hook() bool { return d.Text("metadata", "annotations", "helm.sh/hook") != "" }

// HasTwice reports whether the field's key is written more than once.
func (d *Document) HasTwice(field Field) bool { return slices.ContainsFunc(d.Twice, field.Equal) }

// An Object is a document at its place in a render.
type Object struct {
	*Document
	Template string
	Index    int // among the documents of the template
}

// ReleaseNamespace is a namespace to render for that is not "default", so that a template which hardcodes that shows.
const ReleaseNamespace = "release-namespace"

// String names the object as people do: "Deployment web".
func (o *Object) String() string {
	name := o.Text("metadata", "name")
	if namespace := o.Text("metadata", "namespace"); namespace != "" && namespace != ReleaseNamespace {
		name = namespace + "/" + name
	}
	return strings.TrimSpace(o.Kind() + " " + name)
}

// Items returns the objects that the cluster gets: the items of a List, or else the object itself.
func (o *Object) Items() []*Object {
	items, isList := o.Body["items"].([]any)
	if !strings.HasSuffix(o.Kind(), "List") || !isList && o.Body["items"] != nil {
		return []*Object{o}
	}
	var all []*Object
	for _, item := range items {
		if body, ok := item.(map[string]any); ok {
			all = append(all, (&Object{&Document{Body: body}, o.Template, o.Index}).Items()...)
		}
	}
	return all
}
