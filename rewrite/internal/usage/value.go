package usage

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"chartmod/rewrite/change"
)

// hole stands in a text for what only a render can tell.
const hole = "\x00"

// maxTexts is how many strings a value may be before it counts as any.
const maxTexts = 32

// A value is all that an expression may be.
type value struct {
	nodes []*node
	dicts []*dict // the top context is one too
	texts []string
	// dotted marks the steps of a path that a template has split at its dots.
	dotted bool
}

// A dict is a map or list that a template has made. Like the real one it changes in place.
type dict struct {
	entries map[string]value // change.Each holds those whose key is not known
	merged  value            // what merge has poured into it
}

var anything = value{texts: []string{hole}}

func newDict(entries map[string]value) value { return value{dicts: []*dict{{entries: entries}}} }

func join[T comparable](a, b []T) []T {
	for _, item := range b {
		if !slices.Contains(a, item) {
			a = append(slices.Clip(a), item)
		}
	}
	return a
}

func union(values ...value) value {
	var all value
	for _, v := range values {
		all = value{join(all.nodes, v.nodes), join(all.dicts, v.dicts), join(all.texts, v.texts), all.dotted || v.dotted}
	}
	if len(all.texts) > maxTexts {
		all.texts = anything.texts
	}
	return all
}

// strings returns the texts that the value may be, with holes.
func (v value) strings() []string {
	if len(v.nodes)+len(v.dicts) > 0 || len(v.texts) == 0 {
		return anything.texts
	}
	return v.texts
}

// keys returns the keys that the value may be.
func (v value) keys() []string {
	if slices.ContainsFunc(v.strings(), func(text string) bool { return strings.Contains(text, hole) }) {
		return []string{change.Each}
	}
	return v.texts
}

// field returns an entry, or for change.Each any entry, and notes that it is read.
func (v value) field(name string) value { return v.fieldOnce(name, map[*dict]bool{}) }

func (v value) fieldOnce(name string, seen map[*dict]bool) value {
	found := value{dotted: v.dotted}
	if len(v.texts) > 0 {
		found.texts = anything.texts
	}
	for _, n := range v.nodes {
		switch name {
		case "AsMap":
			found.nodes = append(found.nodes, n)
		case "YAML", "Table", "PathValue": // the other methods of .Values
			n.whole = true
		default:
			found.nodes = append(found.nodes, n.child(name))
		}
	}
	for _, d := range v.dicts {
		if seen[d] {
			continue
		}
		seen[d] = true
		found = union(found, d.entries[name], d.entries[change.Each], d.merged.fieldOnce(name, seen))
		if name == change.Each {
			for _, key := range slices.Sorted(maps.Keys(d.entries)) {
				found = union(found, d.entries[key])
			}
		}
	}
	return found
}

// visit calls f for each of the chart's values that the value is or holds.
func (v value) visit(f func(*node), seen map[*dict]bool) {
	for _, n := range v.nodes {
		f(n)
	}
	for _, d := range v.dicts {
		if !seen[d] {
			seen[d] = true
			d.merged.visit(f, seen)
			for _, entry := range d.entries {
				entry.visit(f, seen)
			}
		}
	}
}

// lose notes that the value goes out of sight.
func (v value) lose() { v.visit(func(n *node) { n.whole = true }, map[*dict]bool{}) }

// identity is the same for two values with which a helper reads the same.
func (v value) identity(out *strings.Builder, seen map[*dict]bool) {
	fmt.Fprintf(out, "(%q%t", v.texts, v.dotted)
	for _, n := range v.nodes {
		fmt.Fprintf(out, "%p", n)
	}
	for _, d := range v.dicts {
		if seen[d] {
			fmt.Fprintf(out, "%p", d)
			continue
		}
		seen[d] = true
		for _, key := range slices.Sorted(maps.Keys(d.entries)) {
			out.WriteString(key)
			d.entries[key].identity(out, seen)
		}
		d.merged.identity(out, seen)
	}
	out.WriteString(")")
}
