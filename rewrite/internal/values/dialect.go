package values

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"chartmod/internal/sentence"
	"chartmod/rewrite/change"
)

// A dialect is a way to describe a key in a comment.
type dialect int

const (
	plain        dialect = iota // # Text
	helmDocs                    // # -- Text
	helmDocsPath                // # full.path -- Text
	bitnami                     // ## @param full.path Text
)

// An annotation is a way to give a schema generator a key's type.
type annotation int

const (
	unannotated  annotation = iota
	schemaBlock             // YAML between two lines of # @schema
	schemaAbove             // # @schema type:object
	schemaBeside            // key: {} # @schema type:object
)

// habits are how a file is written, by the majority of its keys.
type habits struct {
	dialect    dialect
	marks      string // "#" or "##"
	trailer    bool   // a comment ends with a line of marks
	unstopped  bool   // descriptions end without a full stop
	annotation annotation
	inlined    bool   // descriptions are a part of one-line annotations: # @schema description: Text
	typeLabel  string // "type:" or "type: ", in a one-line annotation
	gap        string // between a value and the comment beside it
	step       int    // of indentation
}

var (
	helmDocsLine = regexp.MustCompile(`^(\S+ +)?--(?: +|$)`)
	// typedParam matches `@param name - string - optional`, which is not for Bitnami's generator.
	typedParam = regexp.MustCompile(`^@param \S+ - .* - (?:optional|required)\b`)
)

// describes returns the line of a comment that a generator reads, or else its first, and its dialect.
func (f *File) describes(head block, e *entry) (int, dialect) {
	for n := head.to - 1; n >= head.from; n-- {
		l := f.lines[n]
		if strings.HasPrefix(l.body, "@param ") && !typedParam.MatchString(l.body) {
			return n, bitnami
		}
		if l.marks != 1 || !strings.Contains(l.body, "--") {
			continue
		}
		if match := helmDocsLine.FindStringSubmatch(l.body); match != nil && match[1] == "" {
			return n, helmDocs
		} else if match != nil && strings.HasSuffix(strings.Trim(match[1], `" `), e.name) {
			return n, helmDocsPath
		}
	}
	return head.from, plain
}

func (f *File) learnHabits() habits {
	h := habits{typeLabel: "type: ", gap: "  "}
	var dialects [bitnami + 1]int
	var annotations [schemaBeside + 1]int
	var steps [9]int
	var heads []block
	var inlined []string
	for _, e := range f.entries {
		if text := f.annotatedText(e); text != "" {
			inlined = append(inlined, text)
		}
		if step := e.column - e.parent.column; e.parent.key != nil && !e.inFlow && step > 0 && step < len(steps) {
			steps[step]++
		}
		head := f.head(e)
		if kind, at := f.annotationOf(e, head); kind != unannotated {
			annotations[kind]++
			text := f.text[at.start:at.end]
			if kind != schemaBlock && strings.Contains(text, "type:") && !strings.Contains(text, "type: ") {
				h.typeLabel = "type:"
			}
			if kind == schemaBeside && !strings.HasSuffix(f.text[:at.start], "  ") {
				h.gap = " "
			}
		}
		if head.from == head.to {
			continue
		}
		n, spoken := f.describes(head, e)
		dialects[spoken]++
		heads = append(heads, block{n, head.to})
	}
	// A generator's dialect wins from a few keys on: it fails on a key without
	// it, or leaves the description empty.
	dialects[plain] /= 10
	tags := 0 // these name their keys, and may stand far from them
	for _, p := range f.params() {
		_, rest := f.reach(strings.Split(p.name, "."))
		tags += count(len(rest) == 0 && !typedParam.MatchString(f.lines[p.line].body))
	}
	dialects[bitnami] = max(dialects[bitnami], tags)
	h.dialect = dialect(commonest(dialects[:]))
	h.annotation = annotation(commonest(annotations[:]))
	h.step = cmp.Or(commonest(steps[:]), 2)
	h.marks, h.trailer, h.unstopped = f.plainHabits(heads)
	if h.inlined = h.annotation != schemaBlock && 2*len(inlined) > slices.Max(annotations[:]); h.inlined {
		h.unstopped = !slices.ContainsFunc(inlined, func(text string) bool { return strings.HasSuffix(text, ".") })
	}
	switch h.dialect {
	case helmDocs, helmDocsPath:
		h.marks, h.trailer = "#", false
	case bitnami:
		h.marks = strings.Repeat("#", f.paramMarks())
	}
	return h
}

// plainHabits returns how most of some comments start and end.
func (f *File) plainHabits(heads []block) (marks string, trailer, unstopped bool) {
	doubled, trailed, stopped := 0, 0, 0
	for _, head := range heads {
		doubled += count(f.lines[head.from].marks == 2)
		trailed += count(f.lines[head.to-1].body == "")
		stopped += count(strings.HasSuffix(f.lines[head.from].body, "."))
	}
	return strings.Repeat("#", 1+count(2*doubled > len(heads))), 2*trailed > len(heads), 3*stopped < len(heads)
}

func count(is bool) int {
	if is {
		return 1
	}
	return 0
}

// commonest returns the index of the first highest count.
func commonest(counts []int) int { return slices.Index(counts, slices.Max(counts)) }

// annotationOf returns how an entry is annotated for a schema generator, and where.
func (f *File) annotationOf(e *entry, head block) (annotation, span) {
	for n := head.from; n < head.to; n++ {
		if l := f.lines[n]; strings.HasPrefix(l.body, "@schema ") {
			return schemaAbove, l.span
		} else if l.body == "@schema" {
			for end := n + 1; end < head.to; end++ {
				if f.lines[end].body == "@schema" {
					return schemaBlock, span{l.start, f.lines[end].start}
				}
			}
		}
	}
	if beside := f.beside(e); strings.Contains(beside, "@schema ") {
		end := f.lines[e.line].start + len(strings.TrimRight(f.textOf(e.line), " \t"))
		return schemaBeside, span{end - len(beside), end}
	}
	return unannotated, span{}
}

var annotatedDescription = regexp.MustCompile(`(?:@schema |; *)description: *([^;]+)`)

// annotatedText returns the description in an entry's one-line annotation, or "".
func (f *File) annotatedText(e *entry) string {
	_, at := f.annotationOf(e, f.head(e))
	if match := annotatedDescription.FindStringSubmatch(f.text[at.start:at.end]); match != nil {
		return strings.TrimSpace(match[1])
	}
	return ""
}

// annotateKey is annotate for a new key. Its description goes there too, where the generator takes it from there.
func (h habits) annotateKey(key change.Key) (above []string, beside string) {
	above, beside = h.annotate(key.Types)
	text := strings.ReplaceAll(sentence.OneLine(key.Description), ";", ",")
	if h.unstopped {
		text = sentence.Unstopped(text)
	}
	if !h.inlined || text == "" {
		return above, beside
	}
	withText := func(comment string) string {
		return strings.Replace(comment, "@schema ", "@schema description: "+text+"; ", 1)
	}
	return mapped(above, withText), withText(beside)
}

// describe returns the comment lines that describe a key.
func (h habits) describe(key change.Key) []string {
	text := h.inert(key.Description)
	if h.unstopped {
		text = sentence.Unstopped(text)
	}
	var line string
	switch {
	case h.dialect == bitnami && key.Commented:
		line = "@extra " + strings.Join(key.Path, ".") + " " + text
	case h.dialect == bitnami:
		line = "@param " + strings.Join(key.Path, ".") + " " + text
	case text == "":
		return nil
	case h.dialect == plain || key.Commented: // helm-docs would take `# --` to be about the next real key
		line = text
	case h.dialect == helmDocs:
		line = "-- " + text
	default:
		line = helmDocsKey(key.Path) + " -- " + text
	}
	return []string{h.marks + " " + strings.TrimSpace(sentence.OneLine(line))}
}

// inert keeps a description from reading as a generator's tag, or ending its table cell.
func (h habits) inert(description string) string {
	text := strings.ReplaceAll(strings.TrimLeft(sentence.OneLine(description), "@-# "), " --", " -")
	if h.dialect == bitnami && strings.HasPrefix(text, "[") || h.dialect != plain && strings.HasPrefix(text, "(") {
		text = `\` + text
	}
	if h.dialect != plain {
		text = strings.ReplaceAll(text, "|", `\|`)
	}
	return text
}

// annotate returns the comments, above and beside a key, that give a schema generator its types.
func (h habits) annotate(types []change.Type) (above []string, beside string) {
	if len(types) == 0 {
		return nil, ""
	}
	switch h.annotation {
	case schemaBlock:
		above = []string{"# @schema", "# type: " + typeList(nil, types)}
		if slices.Contains(types, change.Object) { // or the generator closes the map
			above = append(above, "# additionalProperties: true")
		}
		return append(above, "# @schema"), ""
	case schemaAbove:
		return []string{"# @schema " + h.typeLabel + typeList(nil, types)}, ""
	case schemaBeside:
		return nil, h.gap + "# @schema " + h.typeLabel + typeList(nil, types)
	default:
		return nil, ""
	}
}

// typeList writes the names with the types that they lack.
func typeList(names []string, types []change.Type) string {
	for _, t := range types {
		if !slices.ContainsFunc(names, func(name string) bool { return strings.Trim(name, `"'`) == string(t) }) {
			names = append(names, string(t))
		}
	}
	if len(names) == 1 {
		return names[0]
	}
	return "[" + strings.Join(names, ", ") + "]"
}
