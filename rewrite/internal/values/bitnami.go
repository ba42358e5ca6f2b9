package values

import (
	"regexp"
	"slices"
	"strings"

	"chartmod/rewrite/change"
)

// A param is one @param, @extra or @skip of Bitnami's generator.
type param struct {
	name, modifiers, description, section string
	line, nameEnd                         int
	extra, skip                           bool
	covers                                bool // the keys under it must have no @param
}

var paramLine = regexp.MustCompile(`^@(param|extra|skip)\s*(\S+)\s*(\[.*?\])?\s*(.*)$`)

// paramMarks returns how many # the generator's tags follow: two, or one where it is configured so.
func (f *File) paramMarks() int {
	doubled := 0
	for _, l := range f.lines {
		if l.kind == comment && strings.HasPrefix(l.body, "@param") {
			doubled += count(l.marks == 2) - count(l.marks == 1)
		}
	}
	return 1 + count(doubled >= 0)
}

func (f *File) listParams() []param {
	var params []param
	section, marks := "", f.paramMarks()
	for n, l := range f.lines {
		if l.kind != comment || l.marks != marks || !strings.HasPrefix(l.body, "@") {
			continue
		}
		if name, ok := strings.CutPrefix(l.body, "@section"); ok {
			section = strings.TrimSpace(name)
		}
		start := l.start + l.depth + l.marks
		if match := paramLine.FindStringSubmatch(f.text[start:l.end]); match != nil {
			tag, name := match[1], match[2]
			params = append(params, param{
				name: name, modifiers: match[3], description: match[4], section: section,
				line: n, nameEnd: start + 1 + len(tag) + strings.Index(match[0][1+len(tag):], name) + len(name),
				extra: tag == "extra", skip: tag == "skip", covers: tag == "skip" || tag == "param" && match[3] != "",
			})
		}
	}
	return params
}

func (f *File) paramsByName() map[string]param {
	byName := map[string]param{}
	for _, p := range f.listParams() {
		if old, known := byName[p.name]; !known || old.extra {
			byName[p.name] = p
		}
	}
	return byName
}

// lastParam returns the last @param or @skip of a key, or of those in it.
func (f *File) lastParam(e *entry) (last param, found bool) {
	if last, found = f.params()[strings.Join(e.path(), ".")]; last.extra {
		last, found = param{}, false
	}
	for _, child := range e.children {
		if p, ok := f.lastParam(child); ok && (!found || p.line > last.line) {
			last, found = p, true
		}
	}
	return last, found
}

// blockParam returns the @param that those of a section's new keys follow, where they are kept in one block:
//
//	# @param job.nodeSelector Node selector
//	# @param job.tolerations Tolerations
//
//	job:
//	  nodeSelector: {}
func (f *File) blockParam(section *entry) (param, bool) {
	neighbour := neighbourIn(section)
	last, found := f.lastParam(neighbour)
	if !found {
		last, found = f.lastParam(section)
		return last, found && last.line < section.line
	}
	head, name := f.head(neighbour), strings.Join(neighbour.path(), ".")
	isShared := slices.ContainsFunc(f.bodies(head), func(body string) bool {
		match := paramLine.FindStringSubmatch(body)
		if match == nil {
			return false
		}
		_, isOwn := CutKey(match[2], name)
		return !isOwn
	})
	return last, last.line < head.from || isShared && last.line < neighbour.line
}

// describeInBlock writes the tags of new keys into their section's block of them, and reports whether it has one.
// Beside a key that is skipped, they are skipped too.
func (w *writer) describeInBlock(section *entry, additions []*Addition, h habits) bool {
	if h.dialect != bitnami || len(section.children) == 0 || slices.ContainsFunc(additions, (*Addition).isSection) {
		return false
	}
	after, inBlock := w.blockParam(section)
	if !inBlock {
		return false
	}
	var lines []string
	h.unstopped = !strings.HasSuffix(after.description, ".")
	for _, a := range additions {
		if after.skip && a.real {
			lines = append(lines, h.marks+" @skip "+strings.Join(a.Key.Path, "."))
		} else if !after.skip {
			lines = append(lines, h.describe(a.Key)...)
		}
	}
	if len(lines) > 0 {
		w.insertAfter(after.line, indented(w.lines[after.line].indent, lines))
	}
	return true
}

// isCovered reports whether Bitnami's generator would refuse an @param under a section.
func (f *File) isCovered(section *entry) bool {
	for e := section; e.key != nil; e = e.parent {
		if p, ok := f.params()[strings.Join(e.path(), ".")]; ok && (p.covers || !p.extra && len(e.children) == 0) {
			return true
		}
	}
	return false
}

// BitnamiRows returns the rows of Bitnami's readme-generator, in its order.
// Default is right for the keys that maps lead to; it is not used for others.
func (f *File) BitnamiRows() []Row {
	var rows []Row
	for _, p := range f.listParams() {
		if p.skip || p.section == "" {
			continue
		}
		row := Row{Key: p.name, Description: p.description, Section: p.section}
		if !p.extra {
			row.Default = "`" + f.bitnamiDefault(p) + "`"
		}
		rows = append(rows, row)
	}
	return rows
}

// typeModifiers make the generator show an empty value of their type in place of the default.
var typeModifiers = []string{"array", "object", "string"}

// CutKey reports whether a generator's name, such as a.b[0].c, is a key's or lies below it. It returns the rest.
func CutKey(name, key string) (rest string, isWithin bool) {
	rest, ok := strings.CutPrefix(name, key)
	return rest, ok && (rest == "" || rest[0] == '.' || rest[0] == '[')
}

func (f *File) bitnamiDefault(p param) string {
	text := "nil"
	if e, rest := f.reach(strings.Split(p.name, ".")); len(rest) == 0 && !isNull(e.value) && len(e.children) == 0 {
		value := asWritten(e.value)
		if text = JSON(value); e.value.Tag == "!!str" && value != "" {
			text = e.value.Value
		}
	}
	modifiers := strings.Trim(p.modifiers, "[]")
	for modifier := range strings.SplitSeq(modifiers, ",") {
		modifier = strings.TrimSpace(modifier)
		if value, ok := strings.CutPrefix(modifier, "default:"); ok {
			text = strings.TrimSpace(value)
		} else if slices.Contains(typeModifiers, modifier) && !strings.HasSuffix(modifiers, "nullable") {
			text = Empty(change.Key{Types: []change.Type{change.Type(modifier)}})
		}
	}
	return text
}

// strayParams returns the lines outside an entry's own that describe it to Bitnami's generator.
func (f *File) strayParams(e *entry) []int {
	own, name := f.own(e), strings.Join(e.path(), ".")
	var lines []int
	for _, p := range f.listParams() {
		if _, isWithin := CutKey(p.name, name); isWithin && p.line < own.from {
			lines = append(lines, p.line)
		}
	}
	return lines
}
