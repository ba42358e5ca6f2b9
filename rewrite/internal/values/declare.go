package values

import (
	"slices"
	"strconv"
	"strings"

	"chartmod/rewrite/change"

	"gopkg.in/yaml.v3"
)

// neighbours ranks the keys that a new pod field is best read beside.
var neighbours = map[string]int{
	"nodeSelector": kinNearness, "tolerations": kinNearness, "affinity": kinNearness,
	"topologySpreadConstraints": 2, "podAntiAffinity": 2, "antiAffinity": 2, "nodeAffinity": 2, "priorityClassName": 2,
	"resources": 1,
}

const kinNearness = 3

// Nearness ranks a key as the neighbour of a new one: a new key follows the
// last of its section's nearest, or the section's last where all rank 0.
func Nearness(name string) int { return neighbours[name] }

// Qualifies reports whether a key is about the one before it, as antiAffinityWeight
// is about antiAffinity. No new key comes between the two.
func Qualifies(name, previous string) bool {
	return Nearness(previous) > 0 && strings.HasPrefix(name, previous)
}

// declare writes additions under a section.
func (w *writer) declare(section *entry, added *Addition) {
	style := w.styleOf(section)
	if len(section.children) > 0 && section.children[0].inFlow || section.inFlow {
		w.declareInFlow(section, added, style)
		return
	}
	if len(section.children) == 0 && section.key == nil {
		w.declareFirst(section, style.list(added.Children))
		return
	}
	column := section.column + w.habits.step
	if len(section.children) > 0 {
		column = section.children[0].column
	} else if added.real {
		w.open(section)
	}
	after, nearness := w.placeIn(section)
	if w.describeInBlock(section, added.Children, style.habits) {
		style.described, style.spaced = true, false
	}
	var keys, sections []*Addition
	for _, a := range added.Children {
		if len(a.Children) > 0 && nearness > 0 {
			sections = append(sections, a)
		} else if end, ok := w.revive(section, a, column, style); !ok {
			keys = append(keys, a)
		} else if nearness < Nearness(a.Name) || nearness == Nearness(a.Name) && end > after {
			after, nearness = end, Nearness(a.Name)
		}
	}
	if len(sections) > 0 {
		end := w.endOf(section)
		if end > after {
			w.write(section, sections, end, column, style)
		} else {
			keys = append(keys, sections...)
		}
	}
	// Keys that follow a paragraph of other matter make one of their own.
	endsParagraph := len(section.children) > 0 && w.is(after+1, blank) && after+1 < w.endOf(section)
	startsPart := section.key == nil && slices.ContainsFunc(keys, (*Addition).isSection) && w.hasParagraphs()
	style.apart = nearness <= Nearness("resources") && endsParagraph || startsPart
	w.write(section, keys, after, column, style)
}

// hasParagraphs reports whether a blank line stands above some top-level key, or above its comment.
func (f *File) hasParagraphs() bool {
	return slices.ContainsFunc(f.entries, func(e *entry) bool {
		return e.parent.key == nil && f.is(f.head(e).from-1, blank)
	})
}

// write puts additions after a line.
func (w *writer) write(section *entry, additions []*Addition, after, column int, style style) {
	if len(additions) == 0 {
		return
	}
	lines := indented(column, style.list(additions))
	if (style.spaced || style.apart) && !w.lines[after].keeps && (section.key == nil || after != section.line) {
		lines = slices.Insert(lines, 0, "")
	}
	// A commented-out key must not read as the comment of the next.
	follows := w.is(after+1, comment) || w.heads(after+1)
	if follows && (style.spaced && w.lines[after+1].indent >= column || !additions[len(additions)-1].real) {
		lines = append(lines, "")
	}
	w.insertAfter(after, lines)
}

// endOf returns the last line of a section that has keys, its closing comments included.
func (w *writer) endOf(section *entry) int { return w.tail(lastChild(section), true).to - 1 }

// placeIn returns the line that new keys of a section follow, and the nearness of the key there.
func (w *writer) placeIn(section *entry) (after, nearness int) {
	if len(section.children) == 0 {
		end, tail := section.last, w.tail(section, false)
		isOutside := func(l line) bool { return l.kind == comment && l.body != "" && !l.isUnder(section.column) }
		for n := tail.from; n < tail.to && !isOutside(w.lines[n]); n++ {
			if w.is(n, comment) {
				end = n
			}
		}
		return end, 0
	}
	neighbour := neighbourIn(section)
	nearness = Nearness(neighbour.name)
	if nearness == 0 && section.key == nil && w.habits.dialect == bitnami {
		if general := w.lastGeneralKey(section); general != nil && general != neighbour {
			return w.tail(general, false).to - 1, Nearness("resources")
		}
	}
	name := neighbour.name
	for _, next := range section.children[slices.Index(section.children, neighbour)+1:] {
		if !Qualifies(next.name, name) {
			break
		}
		neighbour = next
	}
	return w.exampleEnd(neighbour, w.tail(neighbour, nearness == 0).to) - 1, nearness
}

// exampleEnd returns the line after the example of a key, where that runs on from a line into the next key's comment:
//
//	nodeSelector: {}
//	## To choose nodes, enable these lines
//	#  pool: hot
//	# -- The number of replicas
//	replicas: 1
func (w *writer) exampleEnd(e *entry, from int) int {
	siblings := e.parent.children
	i, end := slices.Index(siblings, e), w.runEnd(from)
	if from == end || w.is(from-1, blank) || i+1 == len(siblings) || siblings[i+1].line != end {
		return from
	}
	next := siblings[i+1]
	own, spoken := w.describes(block{from, end}, next)
	if spoken != plain {
		end = own
	}
	after := from
	for n := from; n < end && !strings.HasPrefix(w.lines[n].body, "@"); n++ {
		name, isKey := w.lines[n].commentedKey()
		if isKey && name == next.name {
			break
		}
		if !isKey && !w.lines[n].isItem() {
			continue
		}
		// Prose and an example that stand directly on the next key are its own.
		last := min(w.extent(n).to, end)
		if n == after || spoken != plain || w.firstProse(block{last, end}) >= 0 {
			after = last
		}
		n = last - 1
	}
	return after
}

// lastGeneralKey returns the last top-level key of the @section that has most of
// them. At the file's end, a new one would be listed among some component's.
func (w *writer) lastGeneralKey(root *entry) *entry {
	counts, most := map[string]int{}, 0
	var last *entry
	for _, child := range root.children {
		if p, ok := w.params()[child.name]; ok && p.section != "" && len(child.children) == 0 {
			if counts[p.section]++; counts[p.section] >= most {
				last, most = child, counts[p.section]
			}
		}
	}
	return last
}

func neighbourIn(section *entry) *entry {
	best := section.children[0]
	for _, child := range section.children {
		if Nearness(child.name) >= Nearness(best.name) {
			best = child
		}
	}
	return best
}

// emptyValue returns where the {} or null of a section stands.
func (w *writer) emptyValue(section *entry) span {
	start := w.offset(section.value)
	if section.value.Kind == yaml.MappingNode {
		_, end := flowEnd(w.text, start)
		return span{start, max(start, end)}
	}
	return span{start, min(start+len(section.value.Value), len(w.text))}
}

// open removes the {} or null of a section that gains keys.
func (w *writer) open(section *entry) {
	if at := w.emptyValue(section); at.start < at.end {
		at.start = len(strings.TrimRight(w.text[:at.start], " \t\r\n"))
		if w.lineAt(at.start) != section.line || w.lineAt(at.end-1) != section.line && w.beside(section) != "" {
			at = w.emptyValue(section)
		}
		w.replace(at, "")
	}
	// Bitnami's generator refuses an @param for a key that has keys, unless it has a modifier.
	if p, ok := w.params()[strings.Join(section.path(), ".")]; ok && !p.covers && !p.extra {
		w.replace(span{p.nameEnd, p.nameEnd}, " [object]")
	}
}

// declareFirst writes the first keys of a file that is empty, all comments, null or {}.
func (w *writer) declareFirst(root *entry, lines []string) {
	if root.value.Kind == yaml.MappingNode || root.value.Value != "" {
		at := w.emptyValue(root)
		at.start = w.lines[w.lineAt(at.start)].start
		w.replace(at, strings.Join(lines, w.newline))
		return
	}
	after := root.limit - 1
	for w.is(after, blank) {
		after--
	}
	if after < 0 {
		start := len(w.text) - len(strings.TrimPrefix(w.text, change.BOM))
		w.replace(span{start, start}, strings.Join(lines, w.newline)+w.newline)
		return
	}
	if w.is(after, comment) {
		lines = slices.Insert(lines, 0, "")
	}
	w.insertAfter(after, lines)
}

// revive declares a key where the file shows it commented out: in place of
// `# key: {}`, or above an example, which then wins if a user uncomments it.
// It returns the last line of that example.
func (w *writer) revive(section *entry, a *Addition, column int, style style) (end int, ok bool) {
	g := w.ghostAt(section, []string{a.Name})
	if g == nil || len(a.Children) > 0 {
		return 0, false
	}
	next := g.line
	for next < len(w.lines) && !w.is(next, content) {
		next++
	}
	if next < section.limit && w.holdsValue(next, column) {
		return 0, false
	}
	head, example := w.ghostHead(g), w.extent(g.line)
	lines := style.list([]*Addition{a})
	if _, spoken := w.describes(head, &entry{name: a.Name}); len(w.bodies(head)) > 0 && spoken == style.dialect {
		described := *a
		described.Key.Description, style.dialect = "", plain
		lines = style.lines(&described)
	}
	lines = indented(column, lines)
	_, value, _ := w.lines[g.line].key()
	isEmpty := value == Empty(a.Key) || value == "" && example.to == g.line+1
	if isEmpty && !strings.Contains(w.lines[g.line].body, "#") {
		w.replace(w.lines[g.line].span, strings.Join(lines, w.newline))
		return example.to - 1, true
	}
	at := g.line
	if at > head.from && label.MatchString(strings.TrimRight(w.lines[at-1].body, ":")) {
		at--
	}
	w.insertBefore(at, lines)
	return example.to - 1, true
}

// holdsValue reports whether line n is a part of the value of a key at a column: deeper than that, or an item.
func (f *File) holdsValue(n, column int) bool {
	return f.lines[n].indent > column || strings.HasPrefix(f.textOf(n)[f.lines[n].indent:], "-")
}

// declareInFlow writes additions between the braces of a section.
func (w *writer) declareInFlow(section *entry, added *Addition, style style) {
	outer := section
	for outer.inFlow {
		outer = outer.parent
	}
	quoted := len(outer.children) > 0 && outer.children[0].key.Style&yaml.DoubleQuotedStyle != 0
	var comments []string
	pairs := flowPairs(added, quoted, func(a *Addition) {
		if !a.real {
			comments = append(comments, "# "+strings.Join(mapped(a.Key.Path, yamlKey), ".")+": "+Empty(a.Key))
		} else if style.dialect == bitnami || style.dialect == helmDocsPath { // these name their key, so may stand anywhere
			comments = append(comments, style.describe(a.Key)...)
		}
	})
	head := w.head(outer)
	if len(comments) > 0 && outer.key != nil && !slices.Contains(w.bodies(head), comments[0][2:]) {
		w.insertBefore(head.from, indented(outer.column, comments))
	}
	if len(pairs) == 0 {
		return
	}
	if len(section.children) == 0 {
		at, text := w.emptyValue(section), "{"+strings.Join(pairs, ", ")+"}"
		if at.start == at.end {
			text = " " + text
		}
		w.replace(at, text)
		return
	}
	end, _ := flowEnd(w.text, w.offset(section.value))
	if end < 0 {
		return // the check of the result refuses the key
	}
	separator := ", "
	if last := lastChild(section); w.lines[last.line].indent == last.column && last.line > section.value.Line-1 {
		separator = "," + w.newline + w.textOf(last.line)[:last.column]
	}
	text := separator + strings.Join(pairs, separator)
	if w.text[end-1] == ',' {
		text = text[1:] + ","
	}
	w.replace(span{end, end}, text)
}

// flowPairs writes the real keys under an addition, and calls visit for every key.
func flowPairs(a *Addition, quoted bool, visit func(*Addition)) []string {
	var pairs []string
	for _, child := range a.Children {
		name, value := yamlKey(child.Name), Empty(child.Key)
		if quoted {
			name = strconv.Quote(child.Name)
		}
		if len(child.Children) > 0 {
			value = "{" + strings.Join(flowPairs(child, quoted, visit), ", ") + "}"
		} else {
			visit(child)
		}
		if child.real {
			pairs = append(pairs, name+": "+value)
		}
	}
	return pairs
}
