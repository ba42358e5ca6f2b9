package values

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"chartmod/internal/sentence"
)

// A style is how the keys of one section are written.
type style struct {
	habits
	spaced    bool   // a blank line stands between keys
	apart     bool   // one stands before the first, at least
	silent    bool   // keys have no comments
	described bool   // the comments of the new keys are written elsewhere
	beside    bool   // their comments stand at the end of their lines
	section   string // the `# @section -- Name` of helm-docs
}

func (w *writer) styleOf(section *entry) style {
	s := style{habits: w.habits, spaced: section.key == nil}
	if s.dialect == bitnami && w.isCovered(section) {
		s.dialect = plain
	}
	if len(section.children) == 0 {
		s.silent = s.dialect != bitnami && section.parent != nil && w.styleOf(section.parent).silent
		return s
	}
	if s.dialect != bitnami { // its generator fails on a key without a comment
		w.learnComments(&s, section)
	}
	s.spaced, s.section = w.isSpaced(section, s), w.helmDocsSection(neighbourIn(section))
	return s
}

// kinOf returns the scheduling keys of a section.
func kinOf(section *entry) []*entry {
	return slices.DeleteFunc(slices.Clone(section.children), func(e *entry) bool { return Nearness(e.name) < kinNearness })
}

// settingsOf returns the keys of a section. One that only holds other keys, and has no comment, stands for those.
func (f *File) settingsOf(section *entry) []*entry {
	var settings []*entry
	for _, child := range section.children {
		if n, _ := f.description(child); n < 0 && f.remark(child) == "" && len(child.children) > 0 {
			settings = append(settings, f.settingsOf(child)...)
		} else {
			settings = append(settings, child)
		}
	}
	return settings
}

// learnComments makes a style comment on keys as a section's scheduling keys are, or else as its other keys are.
func (w *writer) learnComments(s *style, section *entry) {
	models, hasKin := kinOf(section), true
	if len(models) == 0 {
		models, hasKin = w.settingsOf(section), false
	}
	var heads []block
	besides, stopped, generated := 0, 0, 0
	for _, model := range models {
		if n, spoken := w.description(model); n >= 0 {
			heads, generated = append(heads, block{n, model.line}), generated+count(spoken != plain)
		} else if remark := w.remark(model); remark != "" {
			besides, stopped = besides+1, stopped+count(strings.HasSuffix(remark, "."))
		}
	}
	// One comment among several scheduling keys is a heading for them all.
	described := len(heads) + besides
	s.silent = hasKin && 2*described <= len(models) && generated == 0 || 4*described <= len(models)
	s.beside = s.annotation == unannotated && s.dialect == plain && besides > len(heads)
	if hasKin && len(heads) > 0 && generated == 0 {
		s.dialect = plain
	}
	if s.beside {
		s.marks, s.unstopped = "#", 2*stopped < besides
	} else if len(heads) > 1 || hasKin && len(heads) > 0 {
		marks, trailer, unstopped := w.plainHabits(heads)
		if s.unstopped = unstopped; s.dialect == plain {
			s.marks, s.trailer = marks, trailer
		}
	}
}

// isSpaced reports whether a blank line should stand between the new keys of a section.
func (w *writer) isSpaced(section *entry, s style) bool {
	// Keys with comments are spaced otherwise than those without, so the two are counted apart.
	var spaced, all [2]int
	for _, child := range section.children[1:] {
		head := w.head(child)
		commented := count(head.from < head.to)
		all[commented]++
		spaced[commented] += count(w.is(head.from-1, blank))
	}
	isSpaced, like := s.spaced, count(all[1] > 0 && (!s.silent && !s.beside || all[0] == 0))
	if all[like] > 0 {
		isSpaced = 2*spaced[like] >= all[like]
	}
	if s.dialect == bitnami {
		return isSpaced
	}
	if kin := kinOf(section); len(kin) > 1 {
		return w.is(w.head(kin[len(kin)-1]).from-1, blank) && (isSpaced || kin[len(kin)-2].limit == kin[len(kin)-1].line)
	}
	model := neighbourIn(section)
	isParagraph := w.is(w.head(model).from-1, blank) && w.is(w.tail(model, false).to, blank)
	// After a nested block, only a blank line shows that the top level goes on.
	endsNested := section.key == nil && Nearness(model.name) == 0 && len(model.children) > 0
	return isSpaced || isParagraph && model != section.children[0] || endsNested && spaced[0]+spaced[1] > 0
}

// helmDocsSection returns the @section comment of a key, or of the last key in it.
func (w *writer) helmDocsSection(e *entry) string {
	for ; e != nil; e = lastChild(e) {
		for _, body := range slices.Backward(w.bodies(w.head(e))) {
			if strings.HasPrefix(body, "@section -- ") {
				return "# " + body
			}
		}
	}
	return ""
}

func lastChild(e *entry) *entry {
	if len(e.children) == 0 {
		return nil
	}
	return e.children[len(e.children)-1]
}

func (s style) list(additions []*Addition) []string {
	// What follows a first sentence, such as which default a key replaces, is said even where nothing else is.
	s.silent = s.silent && !slices.ContainsFunc(additions, func(a *Addition) bool {
		_, more := sentence.First(a.Key.Description)
		return len(a.Children) == 0 && more != ""
	})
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
	var lines []string
	if !s.silent && !s.described {
		lines = s.describe(a.Key)
	}
	if s.beside && a.real && len(lines) > 0 {
		return []string{pair + s.gap + lines[0]}
	}
	if len(lines) > 0 && s.section != "" && a.real {
		lines = append(lines, s.section)
	}
	if len(lines) > 0 && s.trailer {
		lines = append(lines, s.marks)
	}
	if !a.real {
		return append(lines, pair)
	}
	above, beside := s.annotateKey(a.Key)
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
