package manifest

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/kube"
)

// A Problem is something that is wrong with a document.
type Problem struct {
	Kind  change.ProblemKind
	Field Field
	Value any
	// IsEmpty is set where a field that is missing has its key, so that only a value is lacking.
	IsEmpty bool

	rest string // what follows the field in a sentence, where the kind does not say it
}

// String says what is wrong, in the words of the manifest.
func (p Problem) String() string {
	if p.rest != "" {
		return p.Field.String() + " " + p.rest
	}
	return map[change.ProblemKind]string{
		change.DuplicateKey: "the key " + p.Field.String() + " is there twice",
		change.UnknownField: "Kubernetes has no field " + p.Field.String(),
		change.WrongType:    p.Field.String() + " has the wrong type",
		change.GoFormat:     p.Field.String() + " shows Go's syntax: " + goFormat.FindString(Spell(p.Value)),
		change.Swallowed:    "it renders as if it were not set",
		change.Fails:        "the manifest is no YAML",
	}[p.Kind]
}

// goFormat is how a template prints a map, a list of samples or a large number that it has not encoded.
var goFormat = regexp.MustCompile(`\bmap\[|\[sample[ \]-]|%!\w\(|\b\d(\.\d+)?e\+\d\d\b|<nil>`)

// goSigns are the texts of which each match of goFormat has one. They are much faster to look for.
var goSigns = []string{"map[", "[sample", "%!", "e+", "<nil>"}

// HasGoFormat reports whether a text has what looks like Go's formatting.
func HasGoFormat(text string) bool {
	holds := func(sign string) bool { return strings.Contains(text, sign) }
	return slices.ContainsFunc(goSigns, holds) && goFormat.MatchString(text)
}

var typeNames = map[change.Type]string{
	change.String: "a string", change.Object: "a map", change.Array: "a list",
	change.Boolean: "a boolean", change.Integer: "a whole number", change.Number: "a number",
}

// Check returns what is wrong with the document, by field.
func (d *Document) Check() []Problem {
	if d.problems == nil {
		d.problems = &[]Problem{}
		if d.Err != nil {
			d.note(change.Fails, nil, nil)
		}
		for _, field := range d.Twice {
			d.note(change.DuplicateKey, field, nil)
		}
		d.check(kube.Type{}, make(Field, 0, usualDepth), d.Body, true)
		slices.SortStableFunc(*d.problems, func(a, b Problem) int { return cmp.Compare(a.Field.String(), b.Field.String()) })
	}
	return *d.problems
}

func (d *Document) note(kind change.ProblemKind, field Field, value any) {
	*d.problems = append(*d.problems, Problem{Kind: kind, Field: slices.Clone(field), Value: value})
}

// TypeOf returns the type of an object. The API group decides, as custom resources borrow the names of kinds.
func TypeOf(body map[string]any) kube.Type {
	kind, _ := body["kind"].(string)
	apiVersion, _ := body["apiVersion"].(string)
	if known := kube.For(apiVersion, kind); known.Known() {
		return known
	}
	if strings.Contains(apiVersion, "/") { // It is a custom resource, or of a version that k8s.io/api has dropped.
		kind = ""
	}
	return kube.Of(kind)
}

func (d *Document) check(t kube.Type, at Field, value any, isObject bool) {
	if body, _ := value.(map[string]any); isObject {
		t = TypeOf(body)
	}
	want, got := t.Shape(), change.TypeOf(value)
	if want != "" && got != "" && want != got && (want != change.Integer || got != change.Number) {
		d.note(change.WrongType, at, value)
		(*d.problems)[len(*d.problems)-1].rest = "is " + typeNames[got] + ", where Kubernetes takes " + typeNames[want]
		return
	}
	switch value := value.(type) {
	case string:
		if HasGoFormat(value) {
			d.note(change.GoFormat, at, value)
		}
	case []any:
		inList := len(at) == 1 && at[0].Key == "items" && strings.HasSuffix(d.Kind(), "List")
		for i, item := range value {
			d.check(t.Field(change.Each), append(at, Step{Step: change.Step{Index: i}}), item, inList)
		}
	case map[string]any:
		for key, entry := range value {
			field := append(at, Step{Step: change.Step{Key: key}})
			if t.Closed() && !t.Has(key) {
				d.note(change.UnknownField, field, entry)
			}
			d.check(t.Field(key), field, entry, false)
		}
	}
}

// Has reports whether the document has a problem of the same kind at the same path.
func (d *Document) Has(problem Problem) bool {
	return slices.ContainsFunc(d.Check(), func(p Problem) bool {
		return p.Kind == problem.Kind && p.Field.Path().Equal(problem.Field.Path())
	})
}

// NewProblems returns the problems of some objects that others, which they stem from, do not have.
func NewProblems(old, now []*Object) []Problem {
	key := func(o *Object, p Problem) string {
		return o.Kind() + " " + string(p.Kind) + " " + p.Field.Path().String()
	}
	known := map[string]int{}
	for _, o := range old {
		for _, p := range o.Check() {
			known[key(o, p)]++
		}
	}
	var fresh []Problem
	for _, o := range now {
		for _, p := range o.Check() {
			if known[key(o, p)]--; known[key(o, p)] < 0 {
				fresh = append(fresh, p)
			}
		}
	}
	return fresh
}
