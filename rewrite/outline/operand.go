package outline

import (
	"maps"
	"slices"
	"text/template/parse"

	"chartmod/rewrite/tmpl"
)

// An Operand is a dot, a field, a variable or a string as a tag writes it, and as one caller reaches it.
type Operand struct {
	*Expr
	Step *Step
	// Calls are the calls that it is handed to, the outermost first.
	Calls []*Expr
}

// Operands returns those of all steps, in the order of the steps.
func (o *Outline) Operands() []Operand {
	if o.operands == nil {
		o.operands = make([]Operand, 0, 2*len(o.Reads))
		for _, step := range o.Steps {
			if step.Expr != nil {
				o.noteOperands(step, step.Expr, nil)
			}
		}
	}
	return o.operands
}

func (o *Outline) noteOperands(step *Step, e *Expr, calls []*Expr) {
	switch node := e.Node.(type) {
	case *parse.DotNode, *parse.FieldNode, *parse.VariableNode, *parse.StringNode:
		o.operands = append(o.operands, Operand{e, step, calls})
	case *parse.ChainNode:
		o.operands = append(o.operands, Operand{e, step, calls})
		o.noteOperands(step, step.Scope.operand(node.Node), append(slices.Clip(calls), e))
	default:
		calls = append(slices.Clip(calls), e)
		for _, arg := range step.Scope.arguments(e) {
			o.noteOperands(step, arg, calls)
		}
	}
}

// arguments returns what a call is written with: the operands of a lookup that has been resolved, and the field
// that names a method, as .Files.Get does.
func (s Scope) arguments(e *Expr) (args []*Expr) {
	command, ok := e.Node.(*parse.CommandNode)
	if !ok {
		return e.Args
	}
	if _, named := command.Args[0].(*parse.IdentifierNode); !named {
		return append([]*Expr{s.operand(command.Args[0])}, e.Args...)
	}
	if !e.Borrowed {
		return e.Args
	}
	for _, arg := range command.Args[1:] {
		args = append(args, s.operand(arg))
	}
	return args
}

// Span returns the bytes of the operand.
func (o Operand) Span() tmpl.Span { return o.Step.File.SpanOf(o.Node) }

// Source returns the operand as it is written.
func (o Operand) Source() string { return o.Step.File.Source(o.Span()) }

// Place returns where the operand is written.
func (o Operand) Place() Place { return Place{o.Step.File.Name, o.Span().Start} }

// Written returns the variable that a field starts at, or "" for the dot, and the names after it.
// It fails for a string and for a field of a pipeline in parentheses.
func (o Operand) Written() (variable string, fields []string, ok bool) {
	switch node := o.Node.(type) {
	case *parse.DotNode:
		return "", nil, true
	case *parse.FieldNode:
		return "", node.Ident, true
	case *parse.VariableNode:
		return node.Ident[0], node.Ident[1:], true
	}
	return "", nil, false
}

// Lookup returns what a variable, or the dot for "", holds at some fields.
func (s Scope) Lookup(variable string, fields ...string) *Expr {
	return s.resolve(Ref{variable, fields})
}

// Takes returns what a helper does with its argument, whoever calls it: the paths of its reads start there.
func (h *Helper) Takes() *Expansion { return h.outline.expand(h, &Expr{Op: Value}) }

// HelperNames returns the names of all helpers, those of subcharts too, sorted.
func (o *Outline) HelperNames() []string { return slices.Sorted(maps.Keys(o.helpers)) }
