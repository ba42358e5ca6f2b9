package manifest

import (
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v2"

	"chartmod/rewrite/internal/memo"
)

// Two renders of a template mostly differ in a line or two. So a large block is cut into its entries or items, and
// the YAML library parses only those that it has not seen. A cut at the wrong place, as inside a quoted string or
// between an anchor and its alias, leaves a piece that does not parse; the document is then parsed whole.

// largePiece is the size in bytes from which an entry or item is cut up in turn.
const largePiece = 300

// otherBreaks are what YAML takes for the end of a line or the start of a file, beside a line feed.
var otherBreaks = []string{"\r", "\u0085", "\u2028", "\u2029", "\ufeff"}

// pieces holds what the texts of entries and items parse to: a map with one entry, a list with one item, or nil.
type pieces map[string]any

// mapping returns the body of a document, or nil where it must be parsed whole.
func (p pieces) mapping(text string) map[string]any {
	for _, other := range otherBreaks {
		if strings.Contains(text, other) {
			return nil
		}
	}
	body, _ := p.block(text).(map[string]any)
	return body
}

// block returns the mapping or the list that some lines are, or nil.
func (p pieces) block(text string) any {
	entries, items := map[string]any{}, []any{}
	for _, piece := range cut(text) {
		switch value := p.piece(piece).(type) {
		case map[string]any:
			count := len(entries)
			maps.Copy(entries, value)
			if isOneNewKey := len(value) == 1 && len(entries) == count+1; !isOneNewKey {
				return nil
			}
		case []any:
			items = append(items, value...)
		default:
			return nil
		}
	}
	switch {
	case len(items) > 0 && len(entries) == 0:
		return items
	case len(entries) > 0 && len(items) == 0:
		return entries
	}
	return nil
}

func (p pieces) piece(text string) any {
	value, known := p[text]
	if known {
		return value
	}
	if len(text) < largePiece {
		value = smallPieces.Of(strings.Clone(text), func() any { return decodeStrictly(text) })
	} else if value = p.byPieces(text); value == nil {
		value = decodeStrictly(text)
	}
	p[text] = value
	return value
}

// smallPieces are kept from chart to chart, as most of them are the same in all.
var smallPieces = memo.Memo[any]{Limit: 1 << 20}

func decodeStrictly(text string) any {
	var raw any
	if yaml.UnmarshalStrict([]byte(text), &raw) != nil {
		return nil
	}
	return normal(raw)
}

// byPieces returns the entry or item whose value is a block, from that block's pieces, or nil.
func (p pieces) byPieces(text string) any {
	first, rest, _ := strings.Cut(text, "\n")
	line := strings.TrimLeft(first, " ")
	if strings.HasPrefix(line, "- ") {
		if item := p.block(strings.Replace(text, "-", " ", 1)); item != nil {
			return []any{item}
		}
		return nil
	}
	if line = strings.TrimRight(line, " "); keyLength(line) != len(line) {
		return nil
	}
	value := p.block(rest)
	entry, _ := p.piece(line + "\n").(map[string]any) // The library reads the key, which may be a word such as `no`.
	if value == nil || len(entry) != 1 {
		return nil
	}
	return map[string]any{slices.Collect(maps.Keys(entry))[0]: value}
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
	const longest = largePiece / 2 // So a key alone is never cut up.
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
