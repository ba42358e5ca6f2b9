package release

import (
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	gtext "github.com/yuin/goldmark/text"

	"chartmod/rewrite/change"
)

// changelogName returns the name of the chart's changelog, in its own case.
func changelogName(dir string) string {
	const usual = "CHANGELOG.md"
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.EqualFold(entry.Name(), usual) {
			return entry.Name()
		}
	}
	return usual
}

var (
	unreleased = regexp.MustCompile(`(?i)^\W*unreleased\b`)
	kindTitle  = regexp.MustCompile(`(?i)^(added|changed|fixed|removed|deprecated|security)$`)
	bullet     = regexp.MustCompile(`^ *[-*+] +`)
	underline  = regexp.MustCompile(`^ *(=+|-+)\s*$`)
)

// A changelog is a Markdown file's top-level blocks.
type changelog struct {
	text   string
	source []byte // text, with spaces for a BOM
	blocks []ast.Node
}

// logChanges adds entries at the top of the Unreleased section, where there is
// one; in a changelog with "### Added" headings, at the top of each entry's own.
func logChanges(text string, entries []entry) ([]change.Edit, error) {
	log := changelog{text: text, source: []byte(text)}
	if strings.HasPrefix(text, change.BOM) {
		copy(log.source, "   ")
	}
	root := goldmark.DefaultParser().Parse(gtext.NewReader(log.source))
	for block := root.FirstChild(); block != nil; block = block.NextSibling() {
		log.blocks = append(log.blocks, block)
	}
	first := slices.IndexFunc(log.blocks, log.titled(unreleased))
	if first < 0 {
		return nil, nil
	}
	heading, end := log.blocks[first].(*ast.Heading), len(text)
	section := log.blocks[first:]
	for i, block := range section {
		next, isHeading := block.(*ast.Heading)
		if endsSection := isHeading && i > 0 && next.Level <= heading.Level; endsSection && next.Lines().Len() > 0 {
			section, end = section[:i], log.lineStart(next)
			break
		}
	}
	entries = slices.DeleteFunc(slices.Clone(entries), func(e entry) bool {
		return strings.Contains(text[log.lineStart(heading):end], e.text)
	})
	if len(entries) == 0 {
		return nil, nil
	}
	if !slices.ContainsFunc(log.blocks, log.titled(kindTitle)) {
		return []change.Edit{log.prepend(section, entries)}, nil
	}

	var edits []change.Edit
	var missing []string
	for _, kind := range []kind{added, changed, fixed} {
		own := slices.DeleteFunc(slices.Clone(entries), func(e entry) bool { return e.kind != kind })
		if len(own) == 0 {
			continue
		}
		if i := slices.IndexFunc(section, log.titled(regexp.MustCompile(`(?i)^`+string(kind)+`$`))); i >= 0 {
			edits = append(edits, log.prepend(section[i:], own))
			continue
		}
		title := strings.Repeat("#", heading.Level+1) + " " + strings.ToUpper(string(kind[:1])) + string(kind[1:])
		missing = slices.Concat(missing, []string{"", title, ""}, log.items(log.blocks, own))
	}
	if len(missing) > 0 {
		// New headings go before the section's first one, so that no text moves under them.
		if i := slices.IndexFunc(section[1:], log.titled(regexp.MustCompile(`.`))); i >= 0 {
			end = log.lineStart(section[1+i])
		} else if len(section) == 1 {
			end = log.after(heading)
		}
		edits = append(edits, log.paragraph(nextLine(text, len(strings.TrimRight(text[:end], " \r\n"))), missing))
	}
	return edits, nil
}

func (c changelog) titled(title *regexp.Regexp) func(ast.Node) bool {
	return func(block ast.Node) bool {
		return block.Kind() == ast.KindHeading && title.Match(block.Lines().Value(c.source))
	}
}

// lineStart returns the offset of the line of a block's first text, or -1.
func (c changelog) lineStart(block ast.Node) int {
	for ; block != nil && block.Type() == ast.TypeBlock; block = block.FirstChild() {
		if block.Lines().Len() > 0 {
			return strings.LastIndexByte(c.text[:block.Lines().At(0).Start], '\n') + 1
		}
	}
	return -1
}

// after returns the offset of the line below a heading.
func (c changelog) after(heading ast.Node) int {
	at := nextLine(c.text, c.lineStart(heading))
	if end := nextLine(c.text, at); underline.MatchString(c.text[at:end]) {
		return end
	}
	return at
}

// marker returns the "- " that a bulleted list starts with, or "".
func (c changelog) marker(block ast.Node) string {
	if at := c.lineStart(block); block.Kind() == ast.KindList && at >= 0 {
		return bullet.FindString(c.text[at:])
	}
	return ""
}

// items returns entries as items like those of the first list among blocks.
func (c changelog) items(blocks []ast.Node, entries []entry) []string {
	marker := "- "
	if i := slices.IndexFunc(blocks, func(block ast.Node) bool { return c.marker(block) != "" }); i >= 0 {
		marker = c.marker(blocks[i])
	}
	lines := make([]string, len(entries))
	for i, entry := range entries {
		lines[i] = marker + entry.text
	}
	return lines
}

// prepend puts entries first in the list under the heading that blocks start
// with, or starts that list.
func (c changelog) prepend(blocks []ast.Node, entries []entry) change.Edit {
	for _, block := range blocks[1:] {
		if block.Kind() == ast.KindHeading {
			break
		}
		if c.marker(block) != "" {
			return insertLines(c.text, c.lineStart(block), c.items([]ast.Node{block}, entries))
		}
	}
	return c.paragraph(c.after(blocks[0]), append([]string{""}, c.items(c.blocks, entries)...))
}

// paragraph inserts lines, and a blank one where text follows them at once.
func (c changelog) paragraph(at int, lines []string) change.Edit {
	if strings.TrimSpace(c.text[at:nextLine(c.text, at)]) != "" {
		lines = append(lines, "")
	}
	return insertLines(c.text, at, lines)
}
