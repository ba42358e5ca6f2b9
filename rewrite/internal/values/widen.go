package values

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"gopkg.in/yaml.v3"

	"chartmod/internal/sentence"
	"chartmod/rewrite/change"
)

// Described returns the widened keys under the paths that documents know them
// by: a key with an Each step is described with its collection, and gives it no types.
func Described(keys []change.Key) []change.Key {
	var described []change.Key
	index := map[string]int{}
	for _, key := range keys {
		if !key.Widened {
			continue
		}
		if i := slices.Index(key.Path, change.Each); i >= 0 {
			key.Path, key.Types = key.Path[:i], nil
		}
		key.Description = sentence.OneLine(key.Description)
		i, known := index[key.Path.String()]
		if !known {
			index[key.Path.String()] = len(described)
			described = append(described, key)
			continue
		}
		first := &described[i]
		first.Description = sentence.Add(first.Description, key.Description)
		first.Types = slices.Concat(first.Types, key.Types)
		first.PlainJSON = first.PlainJSON || key.PlainJSON
	}
	return described
}

// A revision holds new text for some lines, so that several changes to one make one edit.
type revision struct {
	*writer
	revised map[int]string
}

func (r revision) get(n int) string {
	if text, ok := r.revised[n]; ok {
		return text
	}
	return r.textOf(n)
}

func (w *writer) widenAll(keys []change.Key) {
	r := revision{w, map[int]string{}}
	done := map[int]bool{} // aliases may lead two paths to one key
	for _, key := range Described(keys) {
		e, rest := w.reach(key.Path)
		if len(rest) == 0 && e.key != nil && !done[e.line] && w.lines[e.line].indent == e.column {
			done[e.line] = true
			r.widen(e, key)
		} else if g := w.ghostAt(e, rest); len(rest) > 0 && g != nil && !done[g.line] {
			done[g.line] = true
			r.widenGhost(g, key)
		}
	}
	for _, n := range slices.Sorted(maps.Keys(r.revised)) {
		w.replace(w.lines[n].span, r.revised[n])
	}
}

func (r revision) widen(e *entry, key change.Key) {
	head := r.ownHead(e)
	if key.PlainJSON {
		r.unescape(head, r.below(e))
		if beside := r.beside(e); beside != "" {
			at := strings.LastIndex(r.get(e.line), beside)
			r.revised[e.line] = r.get(e.line)[:at] + sentence.PlainJSON(r.get(e.line)[at:])
		}
	}
	r.retype(e, head, key.Types)
	h := r.habits
	if sentence.Says(r.comment(e), h.inert(key.Description)) {
		return
	}
	n, spoken := r.describes(head, e)
	p, hasParam := r.params()[strings.Join(key.Path, ".")]
	if hasParam && !p.skip {
		n, spoken = p.line, bitnami
	} else if spoken == bitnami { // the @param above it describes another key
		n, spoken = head.from, plain
	}
	switch {
	case spoken == bitnami:
		if p.description == "" {
			r.revised[n] = strings.TrimRight(r.get(n), " \t") + " " + h.inert(key.Description)
		} else {
			r.revised[n] = sentence.Add(r.get(n), h.inert(key.Description))
		}
	case r.firstProse(block{n, head.to}) >= 0:
		r.extend(block{r.firstProse(block{n, head.to}), head.to}, h.inert(key.Description))
	default:
		// A first description of a map or list would hide its rows from helm-docs.
		if h.dialect == bitnami || len(e.value.Content) > 0 || head.from < head.to {
			h.dialect = plain
		}
		h.unstopped = false
		r.insertBefore(head.from, indented(e.column, h.describe(key)))
	}
}

func (r revision) widenGhost(g *ghost, key change.Key) {
	head := r.ghostHead(g)
	if key.PlainJSON {
		r.unescape(head, r.extent(g.line))
	}
	text := r.habits.inert(key.Description)
	if sentence.Says(strings.Join(r.bodies(head), " "), text) {
		return
	}
	if n := r.firstProse(head); n >= 0 {
		r.extend(block{n, head.to}, text)
	} else {
		r.insertBefore(head.from, indented(r.lines[g.line].indent, []string{r.habits.marks + " " + text}))
	}
}

func (r revision) unescape(blocks ...block) {
	for _, b := range blocks {
		for n := b.from; n < b.to; n++ {
			if r.is(n, comment) {
				r.revised[n] = sentence.PlainJSON(r.get(n))
			}
		}
	}
}

// isSentence reports whether a comment is prose: no tag, reference, rule or example.
func (l line) isSentence() bool {
	name, value, isKey := l.key()
	hasWords := l.kind == comment && strings.ContainsFunc(l.body, unicode.IsLetter)
	return hasWords && !strings.ContainsAny(l.body[:1], "@[{") &&
		!l.isItem() && !strings.HasPrefix(l.body, "http") && (!isKey || !label.MatchString(name) && readsAsProse(value))
}

func (f *File) firstProse(b block) int {
	for n := b.from; n < b.to; n++ {
		if f.lines[n].isSentence() {
			return n
		}
	}
	return -1
}

// extend adds a sentence to the prose that starts a block, before any reference or example.
func (r revision) extend(b block, text string) {
	last := b.from
	goesOn := func(next line) bool { return next.isSentence() && !next.isLeadIn() }
	for last+1 < b.to && goesOn(r.lines[last+1]) && !sentence.HasExample(r.lines[last].body) {
		last++
	}
	l := r.lines[last]
	added := r.text[l.start:l.start+l.indent+l.marks] + " " + text
	switch {
	case sentence.HasExample(l.body):
		r.revised[last] = sentence.Add(r.get(last), text)
	case helmDocsLine.MatchString(r.lines[b.from].body) && !strings.HasSuffix(l.body, ":"):
		// helm-docs joins the lines, so the first sentence needs its full stop.
		r.revised[last] = sentence.Add(r.get(last), text)
	case strings.HasSuffix(l.body, ":") && !helmDocsLine.MatchString(r.lines[b.from].body): // it announces what follows
		r.insertBefore(b.from, []string{added})
	default:
		r.insertAfter(last, []string{added})
	}
}

var annotatedType = regexp.MustCompile(`(?:@schema +|; *|# ?)type: *(\[[^\]\n]*\]|["']?\w+["']?)`)

// retype widens the type that a schema generator reads from an entry's comments.
func (r revision) retype(e *entry, head block, types []change.Type) {
	if len(types) == 0 || r.habits.annotation == unannotated {
		return
	}
	kind, at := r.annotationOf(e, head)
	if kind == unannotated {
		above, beside := r.habits.annotate(types)
		r.insertBefore(head.from, indented(e.column, above))
		if r.beside(e) == "" && (e.last == e.line || e.value.Style&yaml.LiteralStyle != 0 || isBlockMap(e.value)) {
			r.revised[e.line] = r.get(e.line) + beside
		}
		return
	}
	first := r.lineAt(at.start)
	for n := first; n < len(r.lines) && r.lines[n].start < at.end; n++ {
		text, from := r.get(n), max(at.start-r.lines[n].start, 0)
		if match := annotatedType.FindStringSubmatchIndex(text[from:]); match != nil {
			start, end := from+match[2], from+match[3]
			names := strings.FieldsFunc(text[start:end], func(c rune) bool { return strings.ContainsRune("[], ", c) })
			if widened := typeList(names, types); widened != typeList(names, nil) {
				r.revised[n] = text[:start] + widened + text[end:]
			}
			return
		}
	}
	switch text := r.text[at.start:at.end]; {
	case strings.Contains(text, "type:") || strings.Contains(text, "Of:") || strings.Contains(text, "$ref"):
	case kind == schemaBlock:
		r.insertAfter(first, indented(e.column, []string{"# type: " + typeList(nil, types)}))
	default:
		typed := "@schema " + r.habits.typeLabel + typeList(nil, types) + "; "
		r.revised[first] = strings.Replace(r.get(first), "@schema ", typed, 1)
	}
}
