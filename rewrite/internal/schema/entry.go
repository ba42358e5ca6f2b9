package schema

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strings"

	"chartmod/internal/sentence"
	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/values"
)

// writeProperties adds entries to a schema, where its siblings' order puts them.
func (e *editor) writeProperties(schema *node, added *values.Addition) {
	properties := schema.get("properties")
	siblings := properties.items()
	models := siblings
	if len(models) == 0 && schema.parent != nil && schema.parent.name == "properties" {
		models = []*node{schema}
	}
	manner := e.mannerOf(models)
	manner.learnWords(models)
	var entries []piece
	for _, a := range added.Children {
		entries = append(entries, e.entry(a, manner))
	}
	form := e.layoutOf(schema)
	if len(siblings) > 0 {
		byUnlikeness := func(a, b *node) int { return cmp.Compare(e.unlikeness(a), e.unlikeness(b)) }
		form = e.layoutOf(slices.MinFunc(siblings, byUnlikeness))
	}
	switch {
	case properties == nil:
		e.insert(schema, len(schema.children), []piece{{name: "properties", members: entries}}, form)
	case !properties.is('{'): // the schema is invalid, and is left as it is
	case isSorted(siblings):
		slices.SortFunc(entries, func(a, b piece) int { return strings.Compare(a.name, b.name) })
		for _, entry := range entries {
			at, _ := slices.BinarySearchFunc(siblings, &node{name: entry.name}, byName)
			e.insert(properties, at, []piece{entry}, form)
		}
	default:
		at := 0
		for i, sibling := range siblings {
			if at == 0 || values.Nearness(sibling.name) >= values.Nearness(siblings[at-1].name) {
				at = i + 1
			}
		}
		for nearest := at - 1; at > 0 && at < len(siblings) && values.Qualifies(siblings[at].name, siblings[nearest].name); {
			at++
		}
		e.insert(properties, at, entries, form)
	}
}

func byName(a, b *node) int { return strings.Compare(a.name, b.name) }

// isSorted reports whether entries are in the order of their names, and too many for that to be chance.
func isSorted(entries []*node) bool { return len(entries) > 3 && slices.IsSortedFunc(entries, byName) }

// unlikeness ranks a sibling as the model for a new entry's layout, lowest first.
func (e *editor) unlikeness(sibling *node) int {
	switch {
	case len(sibling.children) == 0:
		return 3
	case sibling.get("properties") != nil || sibling.get("items") != nil:
		return 2
	case len(sibling.children) == 1:
		return 1
	}
	return 0
}

// A manner is what the entries of one section have in common.
type manner struct {
	order  []string // of keywords
	house  []Field
	titled bool // each has its name as its title
	// absent are keywords that the generator of the entries does not write, and would take out again.
	absent    []string
	unstopped bool // descriptions end without a full stop
}

// keywords are those of JSON Schema. Any other is a house field.
var keywords = strings.Fields(`
	$id $schema $ref $defs $comment $anchor $dynamicRef $dynamicAnchor id definitions title description default examples
	deprecated readOnly writeOnly type enum const format pattern minLength maxLength minimum maximum exclusiveMinimum
	exclusiveMaximum multipleOf items prefixItems additionalItems unevaluatedItems contains minContains maxContains
	minItems maxItems uniqueItems properties patternProperties additionalProperties unevaluatedProperties propertyNames
	minProperties maxProperties required dependencies dependentRequired dependentSchemas allOf anyOf oneOf not if then
	else contentEncoding contentMediaType contentSchema`)

func (e *editor) mannerOf(siblings []*node) manner {
	m := manner{order: keywordOrder(siblings), house: slices.Clone(e.fields), titled: len(siblings) > 0}
	// Sections often lack a field that every plain value has.
	type tally struct {
		all, plain int
		json       string
		differs    bool
	}
	tallies := map[string]*tally{}
	plain := 0
	for _, sibling := range siblings {
		m.titled = m.titled && sibling.get("title") != nil && sibling.get("title").text == sibling.name
		isPlain := sibling.get("properties") == nil
		if isPlain {
			plain++
		}
		for name, field := range sibling.byName {
			isGiven := func(given Field) bool { return given.Name == name }
			if slices.Contains(keywords, name) || slices.ContainsFunc(e.fields, isGiven) {
				continue
			}
			text := compact(e.source(field))
			if tallies[name] == nil {
				tallies[name] = &tally{json: text}
			}
			t := tallies[name]
			t.all, t.differs = t.all+1, t.differs || t.json != text
			if isPlain {
				t.plain++
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(tallies)) {
		switch t := tallies[name]; {
		case !t.differs && t.all > 1 && (t.all == len(siblings) || t.plain == plain && plain > 1):
			m.house = append(m.house, Field{name, t.json})
		case 2*t.all > len(siblings) || 2*t.plain > plain && t.plain > 1:
			e.undecided[name] = true
		}
	}
	return m
}

// learnWords notes how entries are described. Those that are titled by their names, or sorted, come from a generator.
func (m *manner) learnWords(siblings []*node) {
	for _, keyword := range []string{"description", "default"} {
		has := func(sibling *node) bool { return sibling.get(keyword) != nil }
		if (m.titled || isSorted(siblings)) && !slices.ContainsFunc(siblings, has) {
			m.absent = append(m.absent, keyword)
		}
	}
	stopped := 0
	for _, sibling := range siblings {
		if description := sibling.get("description"); description != nil && strings.HasSuffix(description.text, ".") {
			stopped++
		} else if description != nil {
			stopped--
		}
	}
	m.unstopped = stopped < 0
}

func compact(text string) string {
	var out bytes.Buffer
	if json.Compact(&out, []byte(text)) != nil {
		return values.JSON(text)
	}
	return out.String()
}

// keywordOrder merges the orders of the siblings' keywords, the first to show a keyword deciding.
func keywordOrder(siblings []*node) []string {
	const most = 64 // more keywords than any entry is modelled on
	var order []string
	learn := func(names []string) {
		at := 0
		for _, name := range names {
			if i := slices.Index(order, name); i >= 0 {
				at = i + 1
			} else if len(order) < most {
				order = slices.Insert(order, at, name)
				at++
			}
		}
	}
	sorted := false
	for _, sibling := range siblings {
		var names []string
		for _, keyword := range sibling.children {
			names = append(names, keyword.name)
		}
		learn(names)
		sorted = sorted || len(names) > 2
	}
	sorted = sorted && slices.IsSorted(order)
	learn([]string{"type", "description", "default"})
	if sorted {
		slices.Sort(order)
	}
	return order
}

func (e *editor) entry(a *values.Addition, m manner) piece {
	var members []piece
	if len(a.Children) > 0 {
		var entries []piece
		for _, child := range a.Children {
			entries = append(entries, e.entry(child, m))
		}
		members = []piece{{name: "type", json: `"object"`}, {name: "properties", members: entries}}
	} else {
		key := a.Key
		if m.unstopped {
			key.Description = sentence.Unstopped(key.Description)
		}
		members = slices.DeleteFunc(e.keywordsOf(key), func(p piece) bool { return slices.Contains(m.absent, p.name) })
	}
	if m.titled {
		members = append(members, piece{name: "title", json: values.JSON(a.Name)})
	}
	for _, field := range m.house {
		if len(a.Children) > 0 && slices.Contains(keywords, field.Name) {
			continue
		}
		members = slices.DeleteFunc(members, func(own piece) bool { return own.name == field.Name })
		members = append(members, piece{name: field.Name, json: compact(field.JSON)})
	}
	rank := func(p piece) int {
		if i := slices.Index(m.order, p.name); i >= 0 {
			return i
		}
		return len(m.order)
	}
	slices.SortStableFunc(members, func(a, b piece) int { return cmp.Compare(rank(a), rank(b)) })
	return piece{name: a.Name, members: members}
}

func (e *editor) keywordsOf(key change.Key) []piece {
	types, fallback := typeNames(key.Types), values.Empty(key)
	// A key that values.yaml has already keeps its default, even null or `tolerations: {}`.
	value, declared := values.Get(e.defaults, key.Path)
	if declared {
		fallback = values.JSON(value)
		name := typeOf(value)
		isTaken := slices.Contains(types, name) || name == "integer" && slices.Contains(types, "number")
		if len(types) > 0 && !isTaken {
			types = append(types, name)
		}
	}
	members := []piece{}
	if len(types) > 0 {
		members = append(members, piece{name: "type", json: e.typeJSON(types)})
	}
	if text := sentence.OneLine(key.Description); text != "" {
		members = append(members, piece{name: "description", json: values.JSON(text)})
	}
	if declared || !key.Widened {
		members = append(members, piece{name: "default", json: fallback})
	}
	return members
}

func typeOf(value any) string {
	switch value := value.(type) {
	case map[string]any:
		return "object"
	case []any:
		return "array"
	case string:
		return "string"
	case bool:
		return "boolean"
	case float64:
		if value == math.Trunc(value) {
			return "integer"
		}
		return "number"
	}
	return "null"
}

func (e *editor) typeJSON(names []string) string {
	if len(names) == 1 {
		return values.JSON(names[0])
	}
	return strings.ReplaceAll(values.JSON(names), ",", e.layoutOf(e.root).comma)
}
