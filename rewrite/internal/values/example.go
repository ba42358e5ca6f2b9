package values

import (
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
	helmyaml "sigs.k8s.io/yaml"

	"chartmod/rewrite/change"
)

// About returns what the file says of a value: all but SchemaTypes and Prose.
func (f *File) About(path change.Path) change.About {
	if i := slices.Index(path, change.Each); i >= 0 {
		return f.aboutItem(path[:i], path[i:])
	}
	e, rest := f.reach(path)
	if len(rest) == 0 {
		return change.About{
			Declared: e.key != nil, Comment: f.comment(e), Example: f.example(e), Entries: f.ghostExamples(e),
		}
	}
	if g := f.ghostAt(e, rest); g != nil {
		head := f.ghostHead(g)
		comment := unmarked(f.bodies(head, f.extent(g.line)))
		about := change.About{Commented: true, Comment: comment, Example: f.namedExample(g.line)}
		if about.Example == nil {
			about.Example = inlineExample(f.bodies(head))
		}
		return about
	}
	example, shown := Get(f.example(e), rest)
	return change.About{Commented: shown, Example: example}
}

// ghostExamples returns the values of the keys that are commented out in a section, or nil.
func (f *File) ghostExamples(section *entry) (examples map[string]any) {
	g := f.ghostAt(section, nil)
	if g == nil || len(section.children) == 0 {
		return nil
	}
	examples = map[string]any{}
	for name, child := range g.children {
		examples[name] = f.namedExample(child.line)
	}
	return examples
}

func (f *File) aboutItem(collection, steps change.Path) change.About {
	whole := f.About(collection)
	var about change.About
	if len(steps) == 1 {
		about.Comment = whole.Comment
	}
	var item any
	if defaults, err := f.Values(); err == nil && whole.Declared {
		item, about.Declared = Get(defaults, collection.Child(steps...))
	}
	example, shown := Get(whole.Example, steps)
	about.Commented = shown && !about.Declared
	if about.Example = example; example == nil {
		about.Example = item
	}
	return about
}

func (f *File) comment(e *entry) string {
	bodies := f.bodies(f.ownHead(e))
	// One comment may hold the @param of each key in a section.
	if p, ok := f.params()[strings.Join(e.path(), ".")]; ok {
		bodies = slices.DeleteFunc(bodies, func(body string) bool { return strings.HasPrefix(body, "@param ") })
		bodies = slices.Insert(bodies, 0, p.description)
	}
	if beside := strings.TrimLeft(f.beside(e), "# \t"); beside != "" {
		bodies = append(bodies, beside)
	}
	return unmarked(append(bodies, f.bodies(f.below(e))...))
}

var generatorMark = regexp.MustCompile(`^(?:(?:\S+ )?-- |@(?:param|extra) +\S+ *)`)

func unmarked(bodies []string) string {
	unmark := func(body string) string { return body[len(generatorMark.FindString(body)):] }
	return strings.Join(mapped(bodies, unmark), "\n")
}

// example returns the first value that the comments around an entry show for it.
func (f *File) example(e *entry) any {
	if e.key == nil {
		return nil
	}
	head, below := f.ownHead(e), f.below(e)
	for _, b := range []block{head, below} {
		for n := b.from; n < b.to; n++ {
			name, isKey := f.lines[n].commentedKey()
			if isKey && name == e.name {
				if value := f.namedExample(n); value != nil {
					return value
				}
			}
			// Deeper in another example, the name is a coincidence; unless that example spells out the key's section.
			if f.lines[n].isItem() || isKey && (name == e.name || !slices.Contains(e.path(), name)) {
				n = f.extent(n).to - 1
			}
		}
	}
	if value := f.unnamedExample(e, below, true); value != nil {
		return value
	}
	if value := f.unnamedExample(e, head, false); value != nil {
		return value
	}
	beside := strings.TrimLeft(f.beside(e), "# \t")
	if isEmpty(e.value) && e.value.Kind != yaml.ScalarNode {
		if value := inlineExample([]string{"e.g. " + beside}); value != nil {
			return value
		}
	}
	return inlineExample(slices.Concat(f.bodies(head), []string{beside}, f.bodies(below)))
}

// namedExample decodes the value of the commented-out key at line n.
func (f *File) namedExample(n int) any {
	whole := f.extent(n)
	for _, b := range []block{whole, {n, n + 1}} {
		node, value := decode(f.uncomment(b))
		if node == nil || node.Kind != yaml.MappingNode || len(node.Content) != 2 {
			continue
		}
		if isProse(node.Content[1]) {
			return nil
		}
		value, _ = Get(value, change.Path{change.Each})
		// `# key: []` may have an example under it in turn.
		if b != whole && isEmpty(node.Content[1]) {
			if node, under := decode(f.uncomment(block{n + 1, whole.to})); isCollection(node) {
				return under
			}
		}
		return value
	}
	return nil
}

// unnamedExample finds a list or map in the comments above or below an entry.
func (f *File) unnamedExample(e *entry, comments block, below bool) any {
	announced, afterProse := false, false
	for n := comments.from; n < comments.to; n++ {
		l := f.lines[n]
		if l.kind != comment || l.body == "" {
			continue
		}
		if l.body == "@schema" { // the block that it opens is YAML, but no example
			n = f.schemaEnd(n, comments.to)
			continue
		}
		name, _, isKey := l.key()
		starts := l.isItem() || l.body[0] == '[' || l.body[0] == '{' || isKey && !label.MatchString(name)
		if !starts || l.isLeadIn() {
			announced, afterProse = l.isLeadIn() || announced && strings.HasPrefix(l.body, "```"), true
			continue
		}
		b := f.siblings(n, comments.to)
		node, value := decode(f.uncomment(b))
		if isCollection(node) && !isEmpty(node) {
			if isItemised(e, node) || announced && fits(e, node) || below && illustrates(e, node, l, afterProse) {
				return f.shown(e, b, value)
			}
		}
		n, announced, afterProse = b.to-1, false, true
	}
	return nil
}

// schemaEnd returns the line that closes the @schema block which line n opens, or limit.
func (f *File) schemaEnd(n, limit int) int {
	for n++; n < limit && f.lines[n].body != "@schema"; {
		n++
	}
	return n
}

// shown returns the value of an example for an entry. Under `key: |`, that is its text.
func (f *File) shown(e *entry, example block, value any) any {
	if e.value.Style&yaml.LiteralStyle != 0 {
		return f.uncomment(example)
	}
	return value
}

// isCollection reports whether a comment that was decoded is a map or a list, and no prose.
func isCollection(node *yaml.Node) bool {
	return node != nil && node.Kind != yaml.ScalarNode && !isProse(node)
}

// isItemised reports whether an example is a list of maps, for an entry that holds a list.
func isItemised(e *entry, example *yaml.Node) bool {
	areLists := e.value.Kind == yaml.SequenceNode && example.Kind == yaml.SequenceNode
	return areLists && example.Content[0].Kind == yaml.MappingNode
}

// fits refuses an example that was copied from another key with that key's
// name: a map of one entry, where the default is no map.
func fits(e *entry, example *yaml.Node) bool {
	if example.Kind != yaml.MappingNode || e.value.Kind == yaml.MappingNode {
		return isEmpty(e.value) || e.value.Kind != yaml.ScalarNode
	}
	return isNull(e.value) || e.value.Kind == yaml.ScalarNode && isEmpty(e.value) && len(example.Content) > 2
}

// illustrates reports whether YAML that nothing announces, below an entry, is a value for it.
func illustrates(e *entry, example *yaml.Node, first line, afterProse bool) bool {
	if !isEmpty(e.value) && e.value.Kind != example.Kind {
		return false
	}
	if example.Kind == yaml.SequenceNode {
		// After prose, a list of words is as likely a list of choices.
		return !afterProse || e.value.Kind == yaml.SequenceNode || example.Content[0].Kind == yaml.MappingNode
	}
	// At the key's own column, a key is as likely a commented-out neighbour.
	return first.isUnder(e.column) || e.value.Kind == yaml.MappingNode && !afterProse && !isEmpty(example.Content[1])
}

// siblings returns the commented-out keys or items from line n on that stand at its depth.
func (f *File) siblings(n, limit int) block {
	found := f.extent(n)
	for found.to < limit && f.is(found.to, comment) {
		l := f.lines[found.to]
		name, value, isKey := l.key()
		if !isKey || f.lines[n].isItem() || l.depth != f.lines[n].depth || label.MatchString(name) && readsAsProse(value) {
			break
		}
		found.to = f.extent(found.to).to
	}
	return found
}

// uncomment returns a block as YAML. Lines with other marks than its first are comments in it.
func (f *File) uncomment(b block) string {
	var text strings.Builder
	for _, l := range f.lines[b.from:b.to] {
		if first := f.lines[b.from]; l.marks == first.marks || l.body == "" {
			if l.body != "" {
				text.WriteString(strings.Repeat(" ", max(l.depth-first.depth, 0)) + l.body)
			}
			text.WriteByte('\n')
		}
	}
	return text.String()
}

// decode returns YAML both as it is written and as Helm reads it, or nil.
func decode(text string) (*yaml.Node, any) {
	var document yaml.Node
	var value any
	if yaml.Unmarshal([]byte(text), &document) != nil || len(document.Content) == 0 {
		return nil, nil
	}
	if helmyaml.Unmarshal([]byte(text), &value) != nil {
		return nil, nil
	}
	return document.Content[0], value
}

var (
	smallWord = regexp.MustCompile(`(?i)(?:^| )(?:the|an?|to|of|is|are|for|if|be|will|in|on|and|or|with|when|this|that|` +
		`uses?|used|not?|by|can|must|should|you|your|it|as|from|all|only|see)(?: |$)`)
	words = regexp.MustCompile(`^[\pL(][\pL\d'(),./-]*(?: +[\pL(][\pL\d'(),./-]*)+$`)
)

// readsAsProse reports whether what follows a colon or dash is a phrase, not a value.
func readsAsProse(text string) bool {
	if !strings.Contains(text, " ") || strings.ContainsAny(text[:1], `"'[{|>&!`) {
		return false
	}
	text, _, _ = strings.Cut(text, " #")
	text = strings.TrimSpace(text)
	isPhrase := smallWord.MatchString(text) || strings.HasSuffix(text, ".") || words.MatchString(text)
	return strings.Contains(text, " ") && isPhrase
}

// isProse reports whether a node is prose that happens to parse, such as a list
// of choices with their meanings. Its first key and first value tell.
func isProse(node *yaml.Node) bool {
	for depth := 0; ; depth++ {
		switch {
		case node.Kind == yaml.ScalarNode:
			return node.Style == 0 && depth <= 2 && (readsAsProse(node.Value) || depth == 0 && strings.Contains(node.Value, " "))
		case len(node.Content) == 0:
			return false
		case node.Kind == yaml.SequenceNode:
			node = node.Content[0]
		default:
			key, value := node.Content[0], node.Content[1]
			cited := label.MatchString(key.Value) && strings.Contains(value.Value, "://")
			// A key that is a map is a template action: {{ .Values.x }}.
			if key.Kind != yaml.ScalarNode || key.Style == 0 && strings.Contains(key.Value, " ") || cited {
				return true
			}
			node = value
		}
	}
}

var inlineStart = regexp.MustCompile("(?i)\\b(?:e\\.?g\\.?|examples?|such as)[:,]?\\s+`?['\"]?[\\[{]")

// inlineExample finds `e.g. [a, b]` in prose. In quotes, it is a string.
func inlineExample(bodies []string) any {
	for _, body := range bodies {
		if !strings.ContainsAny(body, "[{") {
			continue
		}
		at := inlineStart.FindStringIndex(body)
		if at == nil {
			continue
		}
		start := at[1] - 1
		_, end := flowEnd(body, start)
		if body[start-1] == '\'' || body[start-1] == '"' {
			start--
			end = quoteEnd(body, start)
		}
		isLink, isTemplate := end >= 0 && strings.HasPrefix(body[end:], "("), strings.HasPrefix(body[at[1]-1:], "{{")
		if end < 0 || isLink || isTemplate {
			continue
		}
		if node, value := decode(body[start:end]); node != nil && !isProse(node) {
			return value
		}
	}
	return nil
}
