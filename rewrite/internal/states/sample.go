package states

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"regexp"
	"slices"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/render"
	"chartmod/rewrite/kube"
	"chartmod/rewrite/outline"
)

// A Spec says what a sample is for.
type Spec struct {
	Type   kube.Type // of the field where it should land
	Single bool      // one entry or item, on one line where the type allows; else two
	Tag    string    // in its strings, to tell it from other samples
	Field  string    // the name of that field, where it is one of a pod's spec
	Taken  []string  // the fields that the template writes itself
}

func (spec Spec) word(suffix string) string { return cmp.Or(spec.Tag, render.Placeholder) + suffix }

func (spec Spec) suffixes() []string {
	if spec.Single {
		return []string{"-a"}
	}
	return []string{"-a", "-b"}
}

// Shown returns the types in which the chart shows a value: by its example, a
// default that is more than an empty string, and its schema.
func (s *Solver) Shown(path change.Path) []change.Type {
	about := s.Docs(path)
	types := []change.Type{change.TypeOf(about.Example)}
	if value := Get(s.Defaults.Values, path); value != "" {
		if Truthy(value) {
			types = slices.Insert(types, 0, change.TypeOf(value))
		} else {
			types = append(types, change.TypeOf(value))
		}
	}
	return slices.DeleteFunc(append(types, about.SchemaTypes...), func(t change.Type) bool {
		return t == "" || t == "null"
	})
}

var switchName = regexp.MustCompile(`^(?i:enabled?|create|install)$|Enabled?$|^(use|enable|create|is)[A-Z]`)

// Fill returns a value for path that is not empty, of the type that the templates expect.
func (s *Solver) Fill(path change.Path, state State) any {
	if sample := s.sample(path); sample != nil {
		return sample
	}
	if s.plenty {
		return s.fill(path, state, Spec{Tag: Tag(path)})
	}
	return s.fill(path, state, Spec{Single: true})
}

// sample returns what the solver's samples have at a path, or nil.
func (s *Solver) sample(path change.Path) any {
	for depth := len(path); depth > 0 && len(s.Samples) > 0; depth-- {
		if sample := Get(s.Samples[path[:depth].String()], path[depth:]); sample != nil {
			return sample
		}
	}
	return nil
}

func (s *Solver) fill(path change.Path, state State, spec Spec) any {
	if s.Older != nil && len(s.Older.Outline.ReadsOf(path)) > 0 {
		return s.Older.fill(path, state, spec)
	}
	now := change.TypeOf(Get(state.Values, path))
	if now == change.Boolean && len(s.Outline.PrintsOf(path)) == 0 || now == change.Number {
		return s.Sample(path, now, Spec{})
	}
	key := fillKey{path.String(), spec.Tag, now, spec.Single}
	if s.fills[key] == nil {
		var shape change.Type
		shape, spec.Type = s.usedAs(path, now)
		s.fills[key] = s.Sample(path, shape, spec)
	}
	return s.fills[key]
}

type fillKey struct {
	path, tag string
	now       change.Type
	single    bool
}

// Tag returns a word for the samples of one value, which tells them from those of another.
func Tag(path change.Path) string {
	return fmt.Sprintf("%s%04x", word, crc32.ChecksumIEEE([]byte(path.String()))&0xffff)
}

var tagged = regexp.MustCompile(word + `[0-9a-f]{4}`)

// Untag returns a sentence whose samples have plain words.
func Untag(text string) string { return tagged.ReplaceAllString(text, word) }

// container tells whether a value that is ranged over is a list or a map.
func (s *Solver) container(path change.Path, now any) change.Type {
	paired := s.Outline.Used(path, outline.Paired)
	if list, ok := now.([]any); ok && (len(list) > 0 || !paired) {
		return change.Array
	}
	if example := change.TypeOf(s.Docs(path).Example); example.Collection() {
		return example
	}
	if paired && change.TypeOf(now) != change.Array {
		return change.Object
	}
	return change.Array
}

// usedAs guesses a value's type from what the templates do with it, and the type of the field that it fills.
func (s *Solver) usedAs(path change.Path, now change.Type) (change.Type, kube.Type) {
	if s.Outline.Used(path, outline.Ranged, outline.Paired) {
		return s.container(path, Get(s.Defaults.Values, path)), kube.Type{}
	}
	sites := s.Outline.PrintsOf(path)
	// Of a helper that renders any value, only the call knows the field that it fills.
	if i := slices.IndexFunc(sites, fillsAFieldByAHelper); i >= 0 && sites[0].Doc.Detached {
		sites = sites[i:]
	}
	// A collection that one branch dumps stays one, although another branch takes a string.
	dumps := func(site *outline.Site) bool { return site.Print.Dumps() }
	if i := slices.IndexFunc(sites, dumps); i > 0 && now.Collection() {
		sites = sites[i:]
	}
	for _, site := range sites {
		at := site.Type()
		if key := site.GuardedKey(); key != nil {
			at = key.Type()
		}
		isScalar := at.Shape() != "" && !at.Shape().Collection()
		p := site.Print
		switch isWord := !p.Dumps() || p.Helper != nil && p.Indent == nil; {
		case p.Calls("join"):
			return change.Array, kube.Type{}
		case p.Dumps() && at.Shape().Collection(), isWord && isScalar && p.Position == outline.AfterKey:
			return at.Shape(), at
		case p.Uses("toJson") || p.Dumps():
			if !now.Collection() && (now != change.String || p.Helper == nil) {
				now = change.Object
			}
			return cmp.Or(collection(s.Shown(path)), now), kube.Type{}
		case at.Shape().Collection() && site.Parent.Opens() && (p.Indent != nil || p.Position == outline.Alone):
			return change.String, at
		case !now.Collection() || p.Indent != nil || p.Calls("tpl"):
			return change.String, kube.Type{}
		}
	}
	isReal := func(read *outline.Read) bool { return !s.IsLost(read.Path) }
	switch {
	case slices.ContainsFunc(s.Outline.ReadsBelow(path), isReal) && now != change.Array:
		return change.Object, kube.Type{}
	case now != "":
		return now, kube.Type{}
	case switchName.MatchString(path.Last()):
		return change.Boolean, kube.Type{}
	default:
		return cmp.Or(collection(s.Shown(path)), change.String), kube.Type{}
	}
}

func fillsAFieldByAHelper(site *outline.Site) bool {
	return site.Print.Helper != nil && site.Print.Dumps() && site.Type().Shape().Collection()
}

func collection(types []change.Type) change.Type {
	if i := slices.IndexFunc(types, change.Type.Collection); i >= 0 {
		return types[i]
	}
	return ""
}

// Sample returns a value of a type for path. A string for a field that holds a collection is YAML text.
func (s *Solver) Sample(path change.Path, shape change.Type, spec Spec) any {
	switch {
	case shape == change.String && spec.Type.Shape().Collection():
		return YAML(ofType(spec.Type, spec))
	case !shape.Collection():
		return scalar(shape, spec.word(""))
	case spec.Type.Shape() == shape && spec.Field != "":
		return PodField(spec.Field, spec.word(""))
	case spec.Type.Shape() == shape:
		return ofType(spec.Type, spec)
	}
	if read := s.fromReads(path, shape, spec); read != nil {
		return read
	}
	object, list := map[string]any{}, []any{}
	item := Get(s.Defaults.Values, path.Child(change.Each))
	if shape == change.Array && item == nil {
		item = Get(s.Docs(path).Example, change.Path{change.Each})
	}
	for _, suffix := range spec.suffixes() {
		object[spec.word(suffix)] = spec.word("")
		if change.TypeOf(item) == change.Object {
			list = append(list, map[string]any{"name": spec.word(suffix)})
		} else {
			list = append(list, spec.word(suffix))
		}
	}
	if shape == change.Array {
		return list
	}
	return object
}

// fromReads builds a value out of the fields that the templates read of it, or returns nil.
func (s *Solver) fromReads(path change.Path, shape change.Type, spec Spec) any {
	object, list := map[string]any{}, []any{}
	for _, read := range s.Outline.ReadsBelow(path) {
		step := read.Path[len(path)]
		child := path.Child(step)
		if _, done := object[step]; done || s.IsLost(child) || step != change.Each && s.onlyTested(child) {
			continue
		}
		inner, at := s.usedAs(child, "")
		if step != change.Each {
			object[step] = s.Sample(child, inner, Spec{Type: at, Single: true, Tag: spec.Tag})
			continue
		}
		for _, suffix := range spec.suffixes() {
			item := s.Sample(child, inner, Spec{Type: at, Single: true, Tag: spec.word(suffix)})
			object[spec.word(suffix)], list = item, append(list, item)
		}
		break
	}
	switch {
	case shape == change.Array && len(list) > 0:
		return list
	case shape == change.Object && len(object) > 0:
		return object
	}
	return nil
}

// onlyTested reports whether a field is optional: a condition asks for it.
func (s *Solver) onlyTested(path change.Path) bool {
	return s.Outline.Used(path, outline.Tested, outline.Probed) && !s.Outline.Used(path, outline.Compared)
}

func scalar(shape change.Type, word string) any {
	switch shape {
	case change.Boolean:
		return true
	case change.Integer, change.Number:
		return 1.0
	default:
		return word
	}
}

// ofType returns a value that fits a Kubernetes type.
func ofType(t kube.Type, spec Spec) any {
	object, list := map[string]any{}, []any{}
	suffixes := spec.suffixes()
	switch shape := t.Shape(); {
	case shape == change.Array:
		for _, suffix := range suffixes {
			list = append(list, ofType(t.Field(change.Each), Spec{Single: spec.Single, Tag: spec.word(suffix)}))
		}
		return list
	case t.Free():
		for _, suffix := range suffixes {
			object[spec.word(suffix)] = ofType(t.Field(suffix), spec)
		}
	case shape == change.Object:
		// Strings first, as they carry the tag; then what leads to strings.
		byRank := func(a, b string) int { return rank(t.Field(a)) - rank(t.Field(b)) }
		fields := slices.SortedStableFunc(slices.Values(t.Fields()), byRank)
		fields = slices.DeleteFunc(fields, func(field string) bool { return slices.Contains(spec.Taken, field) })
		for _, field := range fields[:min(len(fields), len(suffixes))] {
			object[field] = ofType(t.Field(field), Spec{Single: true, Tag: spec.Tag})
		}
	default:
		return scalar(shape, spec.word(""))
	}
	return object
}

func rank(t kube.Type) int {
	order := []change.Type{change.String, change.Object, change.Array, change.Integer, change.Boolean, ""}
	return slices.Index(order, t.Shape())
}
