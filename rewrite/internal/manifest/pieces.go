package manifest

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v2"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/memo"
)

// Two renders of a template mostly differ in a line or two. So a block is cut into its entries or items, and
// the YAML library parses only those that it has not seen. A cut at the wrong place, as inside a quoted string or
// between an anchor and its alias, leaves a piece that does not parse; the document is then parsed whole.

// otherBreaks are what YAML takes for the end of a line or the start of a file, beside a line feed.
var otherBreaks = []string{"\r", "\u0085", "\u2028", "\u2029", "\ufeff"}

// A node is a parsed value, with the keys that are twice in some mapping of it.
type node struct {
	value any
	twice []Field
}

// A piece is an entry of a mapping, or an item of a list.
type piece struct {
	node
	key    string
	isItem bool
}

// pieces holds the large pieces of one chart by their text, with nil for those that do not parse.
type pieces map[string]*piece

// smallPieces are kept from chart to chart, as most of them are the same in all.
var smallPieces = memo.Memo[*piece]{Limit: 4 << 20}

// largePiece is the size in bytes from which a piece is not likely to be in another chart.
const largePiece = 300

// document returns what a text parses to, or nil where it must be parsed whole.
func (p pieces) document(text string) *Document {
	for _, other := range otherBreaks {
		if strings.Contains(text, other) {
			return nil
		}
	}
	block, parses := p.block(cut(text))
	if body, isMapping := block.value.(map[string]any); parses && isMapping {
		return &Document{Body: body, Twice: block.twice}
	}
	return nil
}

// block returns the mapping or the list that some pieces make.
func (p pieces) block(texts []string) (block node, parses bool) {
	entries, items := make(map[string]any, len(texts)), []any(nil)
	for i, text := range texts {
		next := p.piece(text)
		if next == nil {
			return node{}, false
		}
		step := Step{Step: change.Step{Key: next.key}}
		if next.isItem {
			step.Index, items = i, append(items, next.value)
		} else {
			if _, isThere := entries[next.key]; isThere {
				block.twice = append(block.twice, Field{step})
			}
			entries[next.key] = next.value
		}
		for _, field := range next.twice {
			block.twice = append(block.twice, slices.Concat(Field{step}, field))
		}
	}
	if block.value = entries; items != nil {
		block.value = items
	}
	return block, len(texts) > 0
}

func (p pieces) piece(text string) *piece {
	if len(text) < largePiece {
		return smallPieces.Of(text, func() *piece { return p.parse(text) })
	}
	parsed, known := p[text]
	if !known {
		parsed = p.parse(text)
		p[text] = parsed
	}
	return parsed
}

// parse makes a piece of smaller ones where its value is a block, and else leaves it to the library.
func (p pieces) parse(text string) *piece {
	first, rest, _ := strings.Cut(text, "\n")
	line := strings.Trim(first, " ")
	var outer *piece
	var inner []string
	switch {
	case strings.HasPrefix(line, "- "):
		outer, inner = &piece{isItem: true}, cut(strings.Replace(text, "-", " ", 1))
	case keyLength(line) == len(line) && rest != "":
		outer, inner = p.piece(line+"\n"), cut(rest) // The library reads the key, which may be a word such as `no`.
	case rest == "" && line != first:
		return p.piece(line + "\n")
	}
	if outer == nil || inner == nil {
		return decodePiece(text)
	}
	block, parses := p.block(inner)
	if !parses {
		return nil
	}
	return &piece{block, outer.key, outer.isItem}
}

// decodePiece has the library parse one entry or item.
func decodePiece(text string) *piece {
	var raw any
	if yaml.UnmarshalStrict([]byte(text), &raw) != nil {
		return nil
	}
	switch block := normal(raw).(type) {
	case []any:
		if len(block) == 1 {
			return &piece{node: node{value: block[0]}, isItem: true}
		}
	case map[string]any:
		for key, value := range block {
			if len(block) == 1 {
				return &piece{node: node{value: value}, key: key}
			}
		}
	}
	return nil
}

// cut returns the texts of a block's entries or items. It returns none where some line at the block's margin is
// neither a plain key nor a dash, or where one is left of that margin.
func cut(text string) (all []string) {
	margin, start, at, isList := -1, 0, 0, false
	for line := range strings.Lines(text) {
		content := strings.TrimLeft(line, " ")
		column, isItem := len(line)-len(content), strings.HasPrefix(content, "- ")
		switch {
		case content == "\n" && at == start && margin < 0: // a blank line before the block
			start = at + len(line)
		case content == "\n", strings.HasPrefix(content, "#"), margin >= 0 && column > margin: // part of the last piece
		case column < margin, !isItem && (isList || keyLength(content) < 0):
			return nil
		case margin < 0: // the first entry or item
			margin, isList = column, isItem
		case isItem == isList: // the next one, and not an item that is level with its key
			all, start = append(all, text[start:at]), at
		}
		at += len(line)
	}
	if margin < 0 {
		return nil
	}
	return append(all, text[start:])
}

// keyLength returns the length of the plain key and colon that start a line, or -1.
func keyLength(line string) int {
	const longest = 150 // YAML has a limit too, which is higher.
	for i, c := range []byte(line[:min(len(line), longest)]) {
		isLetter := 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
		switch {
		case isLetter, i > 0 && strings.IndexByte("0123456789._/-", c) >= 0:
		case i > 0 && c == ':' && (i+1 == len(line) || line[i+1] == ' ' || line[i+1] == '\n'):
			return i + 1
		default:
			return -1
		}
	}
	return -1
}
