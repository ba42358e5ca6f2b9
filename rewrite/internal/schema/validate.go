package schema

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/memo"
)

// A Validator checks values against a chart's schema.
type Validator struct{ schema *jsonschema.Schema }

const location = "file:///" + Name

// Compile reads a schema as Helm does, except that it opens no URL or file:
// whatever lies outside the schema accepts anything. The error is a *change.Fault.
func Compile(data []byte) (*Validator, error) {
	result := compilations.Of(string(data), func() (c compilation) {
		c.validator, c.err = compile(data)
		return c
	})
	return result.validator, result.err
}

type compilation struct {
	validator *Validator
	err       error
}

// compilations has room for a large chart's schema as it is, and as it will be written.
var compilations = memo.Memo[compilation]{Limit: 1 << 20}

func compile(data []byte) (*Validator, error) {
	data = bytes.TrimPrefix(data, []byte(change.BOM))
	if len(bytes.TrimSpace(data)) == 0 {
		return &Validator{}, nil
	}
	if err := checkSyntax(data); err != nil {
		return nil, err
	}
	if bytes.Contains(data, []byte(`"$ref"`)) {
		if _, err := Parse(string(data)); err != nil { // for its limits
			return nil, err
		}
	}
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(data))
	if err != nil {
		return nil, &change.Fault{File: Name, Cause: err.Error()}
	}
	ids := map[string]bool{}
	eachObject(document, func(object map[string]any) {
		if id, ok := object["$id"].(string); ok {
			ids[strings.TrimSuffix(id, "#")] = true
		}
	})
	eachObject(document, func(object map[string]any) {
		// The loader answers for a whole file, but has nothing at a fragment of it.
		if ref, ok := object["$ref"].(string); ok {
			if file, _, _ := strings.Cut(ref, "#"); file != "" && file != Name && !ids[file] && !isDraft(file) {
				object["$ref"] = file
			}
		}
		if draft, ok := object["$schema"].(string); ok && !isDraft(draft) {
			delete(object, "$schema")
		}
	})
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(acceptAnything{})
	if err := compiler.AddResource(location, document); err != nil {
		return nil, compileFault(data, err)
	}
	compiled, err := compiler.Compile(location)
	if err != nil {
		return nil, compileFault(data, err)
	}
	return &Validator{compiled}, nil
}

type acceptAnything struct{}

func (acceptAnything) Load(string) (any, error) { return map[string]any{}, nil }

// isDraft reports whether a URL names a metaschema that the library has built in.
func isDraft(url string) bool {
	_, name, _ := strings.Cut(strings.TrimSuffix(url, "#"), "://json-schema.org/")
	return slices.Contains([]string{
		"schema", "draft-04/schema", "draft-06/schema", "draft-07/schema", "draft/2019-09/schema", "draft/2020-12/schema",
	}, name)
}

func eachObject(value any, visit func(map[string]any)) {
	switch value := value.(type) {
	case map[string]any:
		visit(value)
		for _, child := range value {
			eachObject(child, visit)
		}
	case []any:
		for _, child := range value {
			eachObject(child, visit)
		}
	}
}

// compileFault names the line at which a schema breaks its metaschema or has a dangling $ref.
func compileFault(data []byte, err error) *change.Fault {
	fault := &change.Fault{File: Name, Cause: strings.ReplaceAll(err.Error(), location, "")}
	file, unparsed := Parse(string(data))
	if unparsed != nil {
		return fault
	}
	var at *node
	var invalid *jsonschema.SchemaValidationError
	var violation *jsonschema.ValidationError
	var dangling *jsonschema.JSONPointerNotFoundError
	if errors.As(err, &invalid) && errors.As(invalid.Err, &violation) {
		first := likeliest(violation)
		fault.Cause, at = "not a valid schema: "+describeWithValue(first), file.root.at(first.InstanceLocation)
	} else if errors.As(err, &dangling) {
		file.root.walk(func(n *node) {
			if ref := n.get("$ref"); at == nil && ref != nil && location+ref.text == dangling.URL {
				at = ref
			}
		})
	}
	if at != nil {
		fault.Line = 1 + bytes.Count(data[:at.start], []byte("\n"))
	}
	return fault
}

// A Violation is one thing that a schema refuses.
type Violation struct {
	Path                  string // of the value, as change.Path writes it
	WrongType, UnknownKey bool

	line string
}

// String returns the path and what is wrong there.
func (v Violation) String() string { return v.line }

// Lines returns each violation as text.
func Lines(violations []Violation) (lines []string) {
	for _, violation := range violations {
		lines = append(lines, violation.line)
	}
	return lines
}

// Violations returns what the schema refuses in values, sorted by path.
func (v *Validator) Violations(values map[string]any) (all []Violation) {
	if v == nil || v.schema == nil {
		return nil
	}
	err := v.schema.Validate(values)
	if err == nil {
		return nil
	}
	violation, ok := errors.AsType[*jsonschema.ValidationError](err)
	if !ok {
		return []Violation{{line: "(root): " + err.Error()}}
	}
	for _, leaf := range leaves(violation) {
		at := change.Path(leaf.InstanceLocation)
		// The library lists these in the order of a Go map.
		if extra, ok := leaf.ErrorKind.(*kind.AdditionalProperties); ok {
			for _, name := range extra.Properties {
				key := at.Child(name).String()
				all = append(all, Violation{Path: key, UnknownKey: true, line: key + ": the schema allows no such key"})
			}
			continue
		}
		_, isWrongType := leaf.ErrorKind.(*kind.Type)
		all = append(all, Violation{Path: at.String(), WrongType: isWrongType, line: describe(leaf)})
	}
	slices.SortFunc(all, func(a, b Violation) int { return cmp.Compare(a.line, b.line) })
	return slices.Compact(all)
}

// likeliest picks the cause of a violation. Where a metaschema offers several forms, each has its complaint, and the
// form that was meant is the one that fits furthest: `"type": "int"` is an unknown word, not a list that is missing.
func likeliest(violation *jsonschema.ValidationError) *jsonschema.ValidationError {
	misfit := func(leaf *jsonschema.ValidationError) int {
		if _, isOfAnotherType := leaf.ErrorKind.(*kind.Type); isOfAnotherType {
			return 1
		}
		return 0
	}
	return slices.MinFunc(leaves(violation), func(a, b *jsonschema.ValidationError) int {
		return cmp.Or(
			cmp.Compare(len(b.InstanceLocation), len(a.InstanceLocation)),
			cmp.Compare(misfit(a), misfit(b)),
			cmp.Compare(describe(a), describe(b)),
		)
	})
}

func leaves(violation *jsonschema.ValidationError) []*jsonschema.ValidationError {
	if len(violation.Causes) == 0 {
		return []*jsonschema.ValidationError{violation}
	}
	var all []*jsonschema.ValidationError
	for _, cause := range violation.Causes {
		all = append(all, leaves(cause)...)
	}
	return all
}

var english = message.NewPrinter(language.English)

func describe(violation *jsonschema.ValidationError) string {
	return where(violation) + ": " + violation.ErrorKind.LocalizedString(english)
}

// describeWithValue also quotes a word that is not among the choices. That is for a schema's own words, as a user's
// values may be secret.
func describeWithValue(violation *jsonschema.ValidationError) string {
	if enum, ok := violation.ErrorKind.(*kind.Enum); ok {
		if word, isWord := enum.Got.(string); isWord {
			return fmt.Sprintf("%s is %q, but its %s", where(violation), word, enum.LocalizedString(english))
		}
	}
	return describe(violation)
}

func where(violation *jsonschema.ValidationError) string {
	return cmp.Or(change.Path(violation.InstanceLocation).String(), "(root)")
}
