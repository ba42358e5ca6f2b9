package readme

import (
	"regexp"
	"strings"

	"chartmod/internal/sentence"
	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/values"
)

// listItem matches a value that is documented in a list, as in "- **`image`**: The image to run."
var listItem = regexp.MustCompile("^([-*] \\**)`([^`]+)`(\\**(?::\\**| [-–—]) )(.+)")

// leastItems is how many values a list must have to be the chart's reference, and not a few hints.
const leastItems = 3

// An item is a line that documents a value in a list.
type item struct {
	line                     int
	path                     change.Path
	before, after, described string // the markup around its key, and its description
}

func (f *File) valueItems(defaults map[string]any) []item {
	var items []item
	for n, l := range f.lines {
		match := listItem.FindStringSubmatch(f.textOf(n))
		if match == nil || l.code {
			continue
		}
		path := change.ParsePath(match[2])
		if _, known := path.In(defaults); known {
			items = append(items, item{n, path, match[1], match[3], match[4]})
		}
	}
	return items
}

// itemEnd returns the last line of the item that starts at line n.
func (f *File) itemEnd(n int) int {
	for !f.isBlank(n+1) && strings.HasPrefix(f.textOf(n+1), " ") {
		n++
	}
	return n
}

// editList documents keys in a README that lists its values without a table. One that documents none gets nothing.
func (p *page) editList(c Change) {
	items := p.valueItems(c.defaults())
	if len(items) < leastItems {
		return
	}
	for _, key := range c.Keys {
		name := sentence.Code(rowKey(key.Path))
		if key.Widened || strings.Contains(p.text, name) {
			continue
		}
		model, text := nearestItem(items, key.Path), paragraph(sentence.Unlinked(key.Description))
		if !strings.HasSuffix(model.described, ".") {
			text = sentence.Unstopped(text)
		}
		p.insertAfter(p.itemEnd(model.line), model.before+name+model.after+text)
	}
	if note := p.unsaid(c.Note); note != "" {
		end := items[len(items)-1].line
		for !p.isBlank(end + 1) {
			end++
		}
		p.paragraphAfter(end, note)
	}
}

// nearestItem returns the item that a new key follows: the last of the nearest in its section, or else the last of all.
func nearestItem(items []item, path change.Path) item {
	best, top := items[len(items)-1], 0
	for _, candidate := range items {
		nearness := values.Nearness(candidate.path.Last())
		if candidate.path.Parent().Equal(path.Parent()) && nearness >= top && (nearness > 0 || len(path) > 1) {
			best, top = candidate, nearness
		}
	}
	return best
}
