// Package tmpl is a lossless tree of a Go template: every byte of the file
// belongs to exactly one leaf, so that printing the tree gives the file back.
//
// text/template/parse decides what is valid and gives the pipelines. It drops
// delimiters, trim markers and the places of else, end and define, which a
// small scanner supplies.
package tmpl

import (
	"iter"
	"strings"
	"text/template/parse"
)

// A Span is the bytes [Start, End) of a file.
type Span struct{ Start, End int }

// Holds reports whether the byte at offset is in the span.
func (s Span) Holds(offset int) bool { return s.Start <= offset && offset < s.End }

// A Kind is a kind of node or branch.
type Kind int

// The kinds. Else is only ever a branch's.
const (
	Text Kind = iota
	Comment
	Action   // prints a pipeline, or assigns it
	Template // {{ template "name" . }}
	Jump     // break or continue
	If
	With
	Range
	Define
	Block
	Else
)

// A Tag is one {{ ... }}.
type Tag struct {
	Span
	Inner               Span // without delimiters, trim markers and spaces
	TrimLeft, TrimRight bool
	Pipe                *parse.PipeNode // nil where the tag has none
}

// A Node is text, a single tag, or a control structure up to its end.
type Node struct {
	Kind Kind
	Span
	Kept     Span      // Text: what the trim markers around it leave
	Tag      Tag       // the only tag, or the opening one
	Name     string    // Template, Define, Block
	Branches []*Branch // `else if` is a branch of the same node
	Close    Tag
	In       *Branch // nil at the top of the file
}

// A Branch is one arm of a control structure.
type Branch struct {
	Kind Kind
	Tag  Tag
	Body []*Node
	Of   *Node
}

// A File is a parsed template.
type File struct {
	Name    string
	Text    string
	Nodes   []*Node
	Defines []*Node
}

// Source returns the text of a span.
func (f *File) Source(s Span) string { return f.Text[s.Start:s.End] }

// String prints the tree from its leaves.
func (f *File) String() string {
	var out strings.Builder
	var write func([]*Node)
	write = func(nodes []*Node) {
		for _, node := range nodes {
			if node.Branches == nil {
				out.WriteString(f.Source(node.Span))
				continue
			}
			for _, branch := range node.Branches {
				out.WriteString(f.Source(branch.Tag.Span))
				write(branch.Body)
			}
			out.WriteString(f.Source(node.Close.Span))
		}
	}
	write(f.Nodes)
	return out.String()
}

// Walk yields the nodes and all that they hold, in the order of the file.
func Walk(nodes []*Node) iter.Seq[*Node] {
	return func(yield func(*Node) bool) { walk(nodes, yield) }
}

func walk(nodes []*Node, yield func(*Node) bool) bool {
	for _, node := range nodes {
		if !yield(node) {
			return false
		}
		for _, branch := range node.Branches {
			if !walk(branch.Body, yield) {
				return false
			}
		}
	}
	return true
}

// Parent returns the control structure around the node, or nil.
func (n *Node) Parent() *Node {
	if n.In == nil {
		return nil
	}
	return n.In.Of
}

// Pipes returns the pipelines of the node's own tags.
func (n *Node) Pipes() []*parse.PipeNode {
	var pipes []*parse.PipeNode
	if n.Branches == nil && n.Tag.Pipe != nil {
		pipes = append(pipes, n.Tag.Pipe)
	}
	for _, branch := range n.Branches {
		if branch.Tag.Pipe != nil {
			pipes = append(pipes, branch.Tag.Pipe)
		}
	}
	return pipes
}

// Commands yields every command of a pipeline, those in parentheses too.
func Commands(pipe *parse.PipeNode) iter.Seq[*parse.CommandNode] {
	return func(yield func(*parse.CommandNode) bool) { commands(pipe, yield) }
}

func commands(pipe *parse.PipeNode, yield func(*parse.CommandNode) bool) bool {
	for _, command := range pipe.Cmds {
		if !yield(command) {
			return false
		}
		for _, arg := range command.Args {
			if chain, ok := arg.(*parse.ChainNode); ok {
				arg = chain.Node
			}
			if inner, ok := arg.(*parse.PipeNode); ok && !commands(inner, yield) {
				return false
			}
		}
	}
	return true
}
