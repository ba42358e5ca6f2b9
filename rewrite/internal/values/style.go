package values

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A style is how the keys of one section are written.
type style struct {
	habits
	spaced  bool   // a blank line stands between keys
	apart   bool   // one stands before the first, at least
	section string // the `# @section -- Name` of helm-docs
}

func (w *writer) styleOf(section *entry) style {
	s := style{habits: w.habits, spaced: section.key == nil}
	if s.dialect == bitnami && w.isCovered(section) {
		s.dialect = plain
	}
	if len(section.children) == 0 {
		return s
	}
	// New keys have comments, so those with comments are the better models.
	var spaced, all [2]int
	var heads []block
	for _, child := range section.children {
		if head := w.head(child); head.from < head.to {
			heads = append(heads, head)
		}
	}
	if s.dialect == plain && len(heads) > 1 {
		s.marks, s.trailer, s.unstopped = w.plainHabits(heads)
	}
	for _, child := range section.children[1:] {
		head := w.head(child)
		commented := count(head.from < head.to)
		all[commented]++
		spaced[commented] += count(w.is(head.from-1, blank))
	}
	if model := count(all[1] > 0); all[model] > 0 {
		s.spaced = 2*spaced[model] >= all[model]
	}
	model := neighbourIn(section)
	// Where a file mixes both ways, a neighbour that is a paragraph of its own decides.
	if before := w.head(model).from - 1; s.dialect != bitnami && model != section.children[0] && w.is(before, blank) {
		s.spaced = s.spaced || w.is(w.tail(model, false).to, blank)
	}
	// After a nested block, only a blank line shows that the top level goes on.
	s.spaced = s.spaced || s.dialect != bitnami && section.key == nil && Nearness(model.name) == 0 && len(model.children) > 0 && spaced[0]+spaced[1] > 0
	for ; model != nil && s.section == ""; model = lastChild(model) {
		for _, body := range w.bodies(w.head(model)) {
			if strings.HasPrefix(body, "@section -- ") {
				s.section = "# " + body
			}
		}
	}
	return s
}

func lastChild(e *entry) *entry {
	if len(e.children) == 0 {
		return nil
	}
	return e.children[len(e.children)-1]
}

func (s style) list(additions []*Addition) []string {
	var lines []string
	for i, a := range additions {
		if i > 0 && s.spaced {
			lines = append(lines, "")
		}
		lines = append(lines, s.lines(a)...)
	}
	return lines
}

func (s style) lines(a *Addition) []string {
	pair := yamlKey(a.Name) + ":"
	if !a.real {
		pair = "# " + pair
	}
	if len(a.Children) > 0 {
		s.spaced = false
		return append([]string{pair}, indented(s.step, s.list(a.Children))...)
	}
	pair += " " + Empty(a.Key)
	lines := s.describe(a.Key)
	if len(lines) > 0 && s.section != "" && a.real {
		lines = append(lines, s.section)
	}
	if len(lines) > 0 && s.trailer {
		lines = append(lines, s.marks)
	}
	if !a.real {
		return append(lines, pair)
	}
	above, beside := s.annotate(a.Key.Types)
	return slices.Concat(above, lines, []string{pair + beside})
}

func indented(column int, lines []string) []string {
	return mapped(lines, func(line string) string {
		if line == "" {
			return ""
		}
		return strings.Repeat(" ", column) + line
	})
}

func mapped(texts []string, change func(string) string) []string {
	changed := make([]string, len(texts))
	for i, text := range texts {
		changed[i] = change(text)
	}
	return changed
}

var (
	plainKey  = regexp.MustCompile(`^[A-Za-z_][\w./-]*$`)
	notString = regexp.MustCompile(`(?i)^(?:y|n|yes|no|on|off|true|false|null)$`)
)

func yamlKey(name string) string {
	if plainKey.MatchString(name) && !notString.MatchString(name) {
		return name
	}
	return strconv.Quote(name)
}
