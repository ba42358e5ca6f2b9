package tmpl

import (
	"strings"
	"text/template/parse"

	"chartmod/rewrite/change"
)

// SpanOf returns the bytes of a command or an operand. A pipeline is taken to
// be an operand, and so includes its parentheses.
func (f *File) SpanOf(node parse.Node) Span {
	start := int(node.Position())
	switch node := node.(type) {
	case *parse.CommandNode:
		return Span{f.SpanOf(node.Args[0]).Start, f.SpanOf(node.Args[len(node.Args)-1]).End}
	case *parse.PipeNode:
		end := f.SpanOf(node.Cmds[len(node.Cmds)-1]).End
		return Span{strings.LastIndexByte(f.Text[:start], '('), end + strings.IndexByte(f.Text[end:], ')') + 1}
	case *parse.ChainNode:
		return Span{f.SpanOf(node.Node).Start, start + 1 + len(strings.Join(node.Field, "."))}
	case *parse.FieldNode: // a chain's position is that of its second segment
		if len(node.Ident) > 1 {
			start -= 1 + len(node.Ident[0])
		}
	case *parse.VariableNode:
		if len(node.Ident) > 1 {
			start -= len(node.Ident[0])
		}
	}
	return Span{start, start + len(node.String())}
}

// LineStart returns where the line that holds offset starts.
func (f *File) LineStart(offset int) int {
	start := strings.LastIndexByte(f.Text[:offset], '\n') + 1
	if start == 0 && offset >= len(change.BOM) && strings.HasPrefix(f.Text, change.BOM) {
		return len(change.BOM)
	}
	return start
}

// LineEnd returns where the line that holds offset ends, before its line end.
func (f *File) LineEnd(offset int) int {
	n := strings.IndexByte(f.Text[offset:], '\n')
	if n < 0 {
		return len(f.Text)
	}
	return offset + len(strings.TrimSuffix(f.Text[offset:offset+n], "\r"))
}

// NextLine returns where the line after that of offset starts, or the end of the file.
func (f *File) NextLine(offset int) int {
	n := strings.IndexByte(f.Text[offset:], '\n')
	if n < 0 {
		return len(f.Text)
	}
	return offset + n + 1
}

// LineOffset returns where the text of a line starts, after its margin. Lines count from 1.
func (f *File) LineOffset(line int) int {
	offset := 0
	for ; line > 1 && offset < len(f.Text); line-- {
		offset = f.NextLine(offset)
	}
	return len(f.Text) - len(strings.TrimLeft(f.Text[offset:], " \t"+change.BOM))
}

// Margin returns the spaces and tabs that start the line of offset.
func (f *File) Margin(offset int) string {
	line := f.Text[f.LineStart(offset):f.LineEnd(offset)]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// StartsLine reports whether only spaces stand before offset on its line.
func (f *File) StartsLine(offset int) bool {
	return f.LineStart(offset)+len(f.Margin(offset)) == offset
}

// EndsLine reports whether only spaces stand after offset on its line.
func (f *File) EndsLine(offset int) bool {
	return strings.TrimSpace(f.Text[offset:f.LineEnd(offset)]) == ""
}
