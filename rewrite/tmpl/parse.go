package tmpl

import (
	"fmt"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"
	"text/template/parse"
	"unicode"

	"chartmod/rewrite/change"
)

// maxNesting is how deep control structures may nest.
const maxNesting = 200

const spaces = " \t\r\n"

var parseError = regexp.MustCompile(`(?s)^template: \x00:(\d+): (.*)$`)

// Parse returns the tree of a template, or a *change.Fault.
func Parse(name, text string) (*File, error) {
	tags := scan(text)
	if at, deep := tooDeep(text, tags); deep {
		line := change.LineAt(text, at)
		return nil, &change.Fault{File: name, Line: line, Cause: fmt.Sprintf("nests deeper than the limit of %d", maxNesting)}
	}
	tree := parse.New("\x00") // a name that no define has
	tree.Mode = parse.SkipFuncCheck
	trees := map[string]*parse.Tree{}
	if _, err := tree.Parse(text, "", "", trees); err != nil {
		fault := &change.Fault{File: name, Cause: err.Error()}
		if m := parseError.FindStringSubmatch(err.Error()); m != nil {
			fault.Line, _ = strconv.Atoi(m[1])
			fault.Cause = strings.ReplaceAll(m[2], "\x00", name)
		}
		return nil, fault
	}
	for _, tree := range trees {
		attach(tree.Root, tags)
	}
	file := &File{Name: name, Text: text}
	file.build(tags)
	return file, nil
}

// scan finds the tags. It stops at one that is not closed, which the parser then reports.
func scan(text string) []Tag {
	var tags []Tag
	for at := 0; ; {
		n := strings.Index(text[at:], "{{")
		if n < 0 {
			return tags
		}
		tag := Tag{Span: Span{Start: at + n}}
		from := tag.Start + 2
		if rest := text[from:]; len(rest) > 1 && rest[0] == '-' && strings.IndexByte(spaces, rest[1]) >= 0 {
			tag.TrimLeft, from = true, from+2
		}
		to := closing(text, from)
		if to < 0 {
			return tags
		}
		tag.End = to + 2
		if to-2 >= from && text[to-1] == '-' && strings.IndexByte(spaces, text[to-2]) >= 0 {
			tag.TrimRight, to = true, to-2
		}
		tag.Inner = trimmed(text, Span{from, to}, true, true)
		tags, at = append(tags, tag), tag.End
	}
}

// closing returns where the }} of a tag is, past comments and quoted text, or -1.
func closing(text string, at int) int {
	if strings.HasPrefix(text[at:], "/*") {
		n := strings.Index(text[at+2:], "*/")
		if n < 0 {
			return -1
		}
		at += n + 4
	}
	for ; at < len(text); at = pastToken(text, at) {
		if text[at] == '}' && strings.HasPrefix(text[at:], "}}") {
			return at
		}
	}
	return -1
}

func trimmed(text string, s Span, left, right bool) Span {
	if left {
		s.Start = s.End - len(strings.TrimLeft(text[s.Start:s.End], spaces))
	}
	if right {
		s.End = s.Start + len(strings.TrimRight(text[s.Start:s.End], spaces))
	}
	return s
}

var keywords = []string{"if", "with", "range", "define", "block", "else", "end", "template", "break", "continue"}

// firstWord splits the keyword, if there is one, from the inside of a tag.
func firstWord(inner string) (word, rest string) {
	rest = strings.TrimLeftFunc(inner, func(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) })
	if word = inner[:len(inner)-len(rest)]; !slices.Contains(keywords, word) {
		return "", inner
	}
	return word, strings.TrimLeft(rest, spaces)
}

var openers = map[string]Kind{"if": If, "with": With, "range": Range, "define": Define, "block": Block}

func tooDeep(text string, tags []Tag) (offset int, deep bool) {
	if len(tags) <= maxNesting {
		return 0, false
	}
	depth := 0
	for _, tag := range tags {
		word, _ := firstWord(text[tag.Inner.Start:tag.Inner.End])
		if _, opens := openers[word]; opens {
			depth++
		} else if word == "end" {
			depth--
		}
		if depth > maxNesting {
			return tag.Start, true
		}
	}
	return 0, false
}

// attach gives each tag the pipeline that the parser found inside it.
func attach(list *parse.ListNode, tags []Tag) {
	if list == nil {
		return
	}
	for _, node := range list.Nodes {
		var arms parse.BranchNode
		switch node := node.(type) {
		case *parse.ActionNode:
			arms.Pipe = node.Pipe
		case *parse.TemplateNode:
			arms.Pipe = node.Pipe
		case *parse.IfNode:
			arms = node.BranchNode
		case *parse.WithNode:
			arms = node.BranchNode
		case *parse.RangeNode:
			arms = node.BranchNode
		}
		if arms.Pipe != nil {
			tags[sort.Search(len(tags), func(i int) bool { return tags[i].End > int(arms.Pipe.Pos) })].Pipe = arms.Pipe
		}
		attach(arms.List, tags)
		attach(arms.ElseList, tags)
	}
}

// build nests the tags of a template that is known to be valid.
func (f *File) build(tags []Tag) {
	var in *Branch
	add := func(node *Node) *Node {
		node.In = in
		if in == nil {
			f.Nodes = append(f.Nodes, node)
		} else {
			in.Body = append(in.Body, node)
		}
		return node
	}
	branch := func(of *Node, kind Kind, tag Tag) {
		in = &Branch{Kind: kind, Tag: tag, Of: of}
		of.Branches = append(of.Branches, in)
	}
	var last Tag
	text := func(end int, trimEnd bool) {
		if span := (Span{last.End, end}); span.Start < end {
			add(&Node{Kind: Text, Span: span, Kept: trimmed(f.Text, span, last.TrimRight, trimEnd)})
		}
	}
	for _, tag := range tags {
		text(tag.Start, tag.TrimLeft)
		last = tag
		word, rest := firstWord(f.Source(tag.Inner))
		switch kind, opens := openers[word]; {
		case word == "end":
			in.Of.Close, in.Of.End = tag, tag.End
			in = in.Of.In
		case word == "else":
			word, _ = firstWord(rest)
			if kind, opens = openers[word]; !opens {
				kind = Else
			}
			branch(in.Of, kind, tag)
		case opens:
			node := add(&Node{Kind: kind, Span: tag.Span, Tag: tag})
			if kind == Define || kind == Block {
				node.Name = quotedName(rest)
				f.Defines = append(f.Defines, node)
			}
			branch(node, kind, tag)
		case word == "template":
			add(&Node{Kind: Template, Span: tag.Span, Tag: tag, Name: quotedName(rest)})
		case word != "":
			add(&Node{Kind: Jump, Span: tag.Span, Tag: tag})
		case tag.Pipe == nil:
			add(&Node{Kind: Comment, Span: tag.Span, Tag: tag})
		default:
			add(&Node{Kind: Action, Span: tag.Span, Tag: tag})
		}
	}
	text(len(f.Text), false)
}

// quotedName reads the string that the parser has accepted at the start of text.
func quotedName(text string) string {
	quoted, _ := strconv.QuotedPrefix(text)
	name, _ := strconv.Unquote(quoted)
	return name
}
