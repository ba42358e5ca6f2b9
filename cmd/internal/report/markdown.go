package report

import (
	"fmt"
	"math"
	"slices"
	"sort"
	"strings"
)

// A section is a part of the Markdown report below its lead.
type section struct {
	title string
	open  bool // it has a heading, and is no fold
	lists []list
}

// A list can be cut between any two items.
type list struct {
	intro   string // in Markdown
	example string // a code block
	items   []item
}

type item struct {
	line    string
	details []string
}

// A fullness says how much of each list is written.
type fullness struct {
	items             int
	details, examples bool
}

var everything = fullness{math.MaxInt, true, true}

// Markdown returns the text of a pull request, in at most limit bytes unless
// limit is 0. To fit, it drops the details of findings, then the examples, then
// the ends of the longest lists, and says how much is missing.
func Markdown(r *Report, limit int) string {
	r = r.pressing()
	foot := fmt.Sprintf("---\n\nMade by chartmod %s: %s\n", Code(r.Version), Code(clip(r.Command, maxLine)))
	head, sections := lead(r, sections(r), foot)
	write := func(full fullness) string {
		var out strings.Builder
		out.WriteString(head)
		for _, s := range sections {
			out.WriteString(s.text(full))
		}
		return out.String() + foot
	}
	for _, full := range []fullness{everything, {items: math.MaxInt, examples: true}} {
		if text := write(full); limit == 0 || len(text) <= limit {
			return text
		}
	}
	tooMany := sort.Search(limit, func(items int) bool { return len(write(fullness{items: items})) > limit })
	if tooMany > 0 {
		return write(fullness{items: tooMany - 1})
	}
	for _, text := range []string{head + foot, head} {
		if len(text) <= limit {
			return text
		}
	}
	return ""
}

func (s section) text(full fullness) string {
	var body strings.Builder
	for _, l := range s.lists {
		l.write(&body, full)
	}
	if s.open {
		return "### " + s.title + "\n\n" + body.String()
	}
	return "<details><summary>" + s.title + "</summary>\n\n" + body.String() + "</details>\n\n"
}

// inView returns the text that shows before anything is unfolded.
func (s section) inView() string {
	if s.open {
		return s.text(everything)
	}
	return s.title
}

func (l list) write(out *strings.Builder, full fullness) {
	if l.intro != "" {
		out.WriteString(l.intro + "\n\n")
	}
	if full.examples && l.example != "" {
		out.WriteString(l.example + "\n")
	}
	for _, item := range l.items[:min(len(l.items), full.items)] {
		out.WriteString("- " + item.line + "\n")
		if full.details {
			for _, line := range item.details {
				out.WriteString("  - " + line + "\n")
			}
		}
	}
	if len(l.items) > full.items {
		fmt.Fprintf(out, "- … %d not shown; the command below lists them\n", len(l.items)-full.items)
	}
	if len(l.items) > 0 {
		out.WriteString("\n")
	}
}

func (l *list) add(where, sentence string) {
	l.items = append(l.items, item{line: where + ": " + Prose(clip(sentence, maxLine))})
}

// counted returns a section whose title says how many items it has, or none if it has none.
func counted(title string, open bool, lists ...list) []section {
	lists = slices.DeleteFunc(lists, func(l list) bool { return len(l.items) == 0 })
	count := 0
	for _, l := range lists {
		count += len(l.items)
	}
	if count == 0 {
		return nil
	}
	return []section{{title: fmt.Sprintf("%s (%d)", title, count), open: open, lists: lists}}
}
