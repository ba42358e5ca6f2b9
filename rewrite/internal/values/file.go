// Package values reads what a values.yaml says of its keys, comments included,
// and adds to it by byte-range edits in the file's own manner.
package values

import (
	"slices"
	"sort"
	"strings"
	"sync"

	"gopkg.in/yaml.v3"

	"chartmod/rewrite/change"
)

// A File is a parsed values.yaml. It is not safe for concurrent use.
type File struct {
	text    string
	lines   []line
	roots   []*entry // one for each document
	entries []*entry // in the order of the file, roots left out
	byValue map[*yaml.Node]*entry
	aliased map[*yaml.Node]bool
	cursor  cursor

	// Values returns what Load makes of the file, or a *change.Fault where it
	// passes a limit on nesting or aliases. Callers must not change it.
	Values func() (map[string]any, error)
	ghosts func() map[*entry]*ghost
	habits func() habits
	params func() map[string]param
}

// An entry is a key that maps lead to, or the root of a document. Lines count from 0.
type entry struct {
	name       string
	key, value *yaml.Node // a root has no key
	parent     *entry
	children   []*entry
	byName     map[string]*entry // of duplicates, the last
	merges     []*yaml.Node      // the values of its << keys
	column     int               // of the key; -1 for a root
	line, last int               // the first and last lines of key and value
	limit      int               // the line of the next key outside it, or the document's end
	inFlow     bool              // the key stands between braces
}

// Parse reads a values file; a missing one is "". The error is a *change.Fault.
func Parse(text string) (*File, error) {
	spans, err := documents(text)
	if err != nil {
		return nil, err
	}
	f := &File{text: text, lines: splitLines(text), byValue: map[*yaml.Node]*entry{}, aliased: map[*yaml.Node]bool{}}
	limits := scale{anchored: map[*yaml.Node]bulk{}}
	f.Values = sync.OnceValues(func() (map[string]any, error) {
		if limits.fault != nil {
			return nil, limits.fault
		}
		return Load(text)
	})
	f.ghosts = sync.OnceValue(f.findGhosts)
	f.habits = sync.OnceValue(f.learnHabits)
	f.params = sync.OnceValue(f.paramsByName)
	for _, document := range spans {
		var node yaml.Node
		if err := yaml.Unmarshal(document.source(text), &node); err != nil {
			return nil, fault(text, document, err)
		}
		first, limit := f.lineAt(document.start-1)+1, f.lineAt(document.end-1)+1
		root := &entry{value: &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null"}, column: -1, line: first}
		if len(node.Content) > 0 {
			root.value = node.Content[0]
			f.place(root.value, first, -1)
			limits.weigh(root.value)
		}
		root.limit = f.documentEnd(root, limit)
		f.roots = append(f.roots, root)
		f.index(root)
	}
	return f, nil
}

// lineAt returns the line that holds an offset, or -1 before the first.
func (f *File) lineAt(offset int) int {
	return sort.Search(len(f.lines), func(n int) bool { return f.lines[n].start > offset }) - 1
}

// place gives the nodes of a document their lines in the whole file, and notes their scalars and aliases.
func (f *File) place(node *yaml.Node, first, column int) {
	node.Line += first
	switch node.Kind {
	case yaml.ScalarNode:
		f.markScalar(node, column)
	case yaml.AliasNode:
		f.aliased[node.Alias] = true
	default:
		for i, child := range node.Content {
			if node.Kind == yaml.MappingNode && i%2 == 0 {
				column = child.Column - 1
			} else if node.Kind == yaml.SequenceNode {
				column = f.lines[min(child.Line+first, len(f.lines))-1].indent
			}
			f.place(child, first, column)
		}
	}
}

// documentEnd returns the line from which Helm ignores the rest of a document:
// a "...", or a line to the left of an indented root.
func (f *File) documentEnd(root *entry, limit int) int {
	indent, from := 0, root.line
	if isBlockMap(root.value) {
		from = root.value.Content[0].Line - 1
		indent = f.lines[from].indent
	}
	for n := from; n < limit; n++ {
		text := f.textOf(n)
		ended := text == "..." || strings.HasPrefix(text, "... ")
		if ended || f.is(n, content) && f.lines[n].indent < indent && strings.TrimSpace(text) != "" {
			return n
		}
	}
	return limit
}

func (f *File) index(e *entry) {
	f.byValue[e.value] = e
	for e.last = e.limit - 1; e.last > e.line && !f.is(e.last, content); {
		e.last--
	}
	if e.value.Kind != yaml.MappingNode {
		return
	}
	pairs := e.value.Content
	e.byName = make(map[string]*entry, len(pairs)/2)
	for i := 0; i+1 < len(pairs); i += 2 {
		key := pairs[i]
		child := &entry{
			name: key.Value, key: key, value: pairs[i+1], parent: e, inFlow: e.value.Style&yaml.FlowStyle != 0,
			column: key.Column - 1, line: min(key.Line, len(f.lines)) - 1, limit: e.limit,
		}
		if i+2 < len(pairs) {
			child.limit = min(pairs[i+2].Line-1, len(f.lines))
		}
		child.limit = max(child.limit, child.line+1)
		if key.Tag == "!!merge" {
			e.merges = append(e.merges, child.value)
			if child.value.Kind == yaml.SequenceNode {
				e.merges = append(e.merges, child.value.Content...)
			}
		} else {
			e.byName[child.name] = child
		}
		e.children = append(e.children, child)
		f.entries = append(f.entries, child)
		f.index(child)
	}
}

func isBlockMap(node *yaml.Node) bool {
	return node.Kind == yaml.MappingNode && node.Style&yaml.FlowStyle == 0 && len(node.Content) > 0
}

func isNull(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.Tag == "!!null" }

// isEmpty reports whether a node is null, "", [] or {}.
func isEmpty(node *yaml.Node) bool { return isNull(node) || node.Value == "" && len(node.Content) == 0 }

// isOpen reports whether keys can be put under an entry.
func (e *entry) isOpen() bool { return e.value.Kind == yaml.MappingNode || isNull(e.value) }

func (e *entry) path() change.Path {
	var path change.Path
	for ; e.parent != nil; e = e.parent {
		path = append(path, e.name)
	}
	slices.Reverse(path)
	return path
}

// child returns the entry that gives e a key: its own, or that of an anchor which it uses.
func (f *File) child(e *entry, name string, seen map[*entry]bool) *entry {
	if own := e.byName[name]; own != nil {
		return own
	}
	sources := e.merges
	if e.value.Kind == yaml.AliasNode {
		sources = []*yaml.Node{e.value}
	}
	for _, source := range sources {
		if source.Kind == yaml.AliasNode {
			source = source.Alias
		}
		if from := f.byValue[source]; from != nil && !seen[from] {
			seen[from] = true
			if found := f.child(from, name, seen); found != nil {
				return found
			}
		}
	}
	return nil
}

// reach follows a path as far as the file declares it, and returns the entry
// there with the steps that are left. Later documents win, as in Helm; but a
// path that none has goes to the first, which is all that older Helms read.
func (f *File) reach(path change.Path) (*entry, change.Path) {
	best, rest := f.roots[len(f.roots)-1], path
	if i := slices.IndexFunc(f.roots, func(root *entry) bool { return root.value.Kind == yaml.MappingNode }); i >= 0 {
		best = f.roots[i]
	}
	for _, e := range f.roots {
		steps := path
		for len(steps) > 0 {
			next := f.child(e, steps[0], map[*entry]bool{})
			if next == nil {
				break
			}
			e, steps = next, steps[1:]
		}
		if e.parent != nil && len(steps) <= len(rest) {
			best, rest = e, steps
		}
	}
	return best, rest
}

// Text returns the file as it is saved.
func (f *File) Text() string { return f.text }

func (e *entry) ancestors() []*entry {
	var all []*entry
	for e = e.parent; e != nil; e = e.parent {
		all = append(all, e)
	}
	return all
}
