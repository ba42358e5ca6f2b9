package outline

import (
	"slices"
	"text/template/parse"

	"chartmod/rewrite/change"
	"chartmod/rewrite/tmpl"
)

// An Evaluation is a pipeline as one caller reaches it.
type Evaluation struct {
	File  *tmpl.File
	Kind  tmpl.Kind // of its node or branch
	Pipe  *parse.PipeNode
	Scope Scope
	// Calls are the calls of functions in the pipeline. A template action is a call of include.
	Calls []Invocation
	// Entry is set inside a subchart's helper.
	Entry *Entry
}

// An Invocation is a call of a function, with a piped value as its last argument.
type Invocation struct {
	Func  string
	Args  []*Expr
	Nodes []parse.Node // of the arguments that are written after the function
	Pos   int
}

// An Entry is where a chart's own template calls a subchart's helper.
type Entry struct {
	Place
	Dot *Expr
}

// Operand resolves an operand, or a pipeline, in this scope.
func (s Scope) Operand(node parse.Node) *Expr { return s.operand(node) }

// Field returns what a field or an entry of the expression is.
func (e *Expr) Field(name string) *Expr { return e.field(name) }

// Trace visits every pipeline that some nodes may evaluate when the dot is the top
// context. Unlike Reads, it leaves nothing out: it follows the helpers of
// subcharts, and a range over a written list once for each item. It reports
// whether it got to the end within MaxSites.
func (o *Outline) Trace(file *tmpl.File, nodes []*tmpl.Node, visit func(Evaluation)) bool {
	t := &tracer{outline: o, visit: visit, seen: map[string]bool{}, left: MaxSites}
	t.nodes(nodes, Evaluation{File: file, Scope: newScope(&Expr{Op: Context})})
	return t.left >= 0
}

type tracer struct {
	outline *Outline
	visit   func(Evaluation)
	seen    map[string]bool
	calls   []*Helper
	left    int
}

func (t *tracer) nodes(nodes []*tmpl.Node, at Evaluation) {
	for _, node := range nodes {
		if t.left--; t.left < 0 {
			return
		}
		switch pipe := node.Tag.Pipe; node.Kind {
		case tmpl.Template, tmpl.Block:
			args := []*Expr{{Op: Literal, Literal: node.Name}, at.Scope.pipe(pipe)}
			t.evaluate(at, tmpl.Template, pipe, Invocation{Func: "include", Args: args, Pos: node.Start})
		case tmpl.Action:
			t.evaluate(at, node.Kind, pipe)
			at.Scope = bind(pipe, at.Scope.pipe(pipe), frame{scope: at.Scope})
		case tmpl.If, tmpl.With, tmpl.Range:
			t.branches(node, at)
		}
	}
}

func (t *tracer) branches(node *tmpl.Node, at Evaluation) {
	for _, branch := range node.Branches {
		pipe := branch.Tag.Pipe
		if pipe == nil {
			t.nodes(branch.Body, at)
			continue
		}
		t.evaluate(at, branch.Kind, pipe)
		values, outer := []*Expr{at.Scope.pipe(pipe)}, at.Scope
		if branch.Kind == tmpl.Range {
			values = items(values[0])
		}
		if len(pipe.Decl) == 2 {
			outer = outer.declare(pipe.Decl[0].Ident[0], unknown)
		}
		for _, value := range values {
			at.Scope = bind(pipe, value, frame{scope: outer})
			inner := at
			if branch.Kind != tmpl.If {
				inner.Scope.dot = value
			}
			t.nodes(branch.Body, inner)
		}
	}
}

// items returns what a range over the expression runs through.
func items(e *Expr) []*Expr {
	switch {
	case e.Is("list", "tuple") && len(e.Args) > 0:
		return e.Args
	case e.Is("dict") && len(e.Args) > 1:
		var entries []*Expr
		for i := 1; i < len(e.Args); i += 2 {
			entries = append(entries, e.Args[i])
		}
		return entries
	case e.Op == Value:
		return []*Expr{e.field(change.Each)}
	}
	// One item of a computed list stands for all, so a literal among them must not pass for the only one.
	if item := e.field(change.Each); item.Op != Literal {
		return []*Expr{item}
	}
	return []*Expr{unknown}
}

func (t *tracer) evaluate(at Evaluation, kind tmpl.Kind, pipe *parse.PipeNode, more ...Invocation) {
	at.Kind, at.Pipe, at.Calls = kind, pipe, append(at.Scope.invocations(pipe), more...)
	t.visit(at)
	for _, call := range at.Calls {
		if call.Func != "include" || len(call.Args) != 2 {
			continue
		}
		name, _ := call.Args[0].Text()
		h, dot := t.outline.Helper(name), call.Args[1]
		// A helper that calls itself is followed once more, as its dot may be another.
		if first := slices.Index(t.calls, h); h == nil || first >= 0 && slices.Contains(t.calls[first+1:], h) {
			continue
		}
		inner := Evaluation{File: h.File, Scope: newScope(dot)}
		if inner.Entry = at.Entry; h.Own {
			inner.Entry = nil
		} else if at.Entry == nil {
			inner.Entry = &Entry{Place{at.File.Name, call.Pos}, dot}
		}
		if key := name + " " + dot.identity(); !t.seen[key] {
			t.seen[key], t.calls = true, append(t.calls, h)
			t.nodes(h.body(), inner)
			t.calls = t.calls[:len(t.calls)-1]
		}
	}
}

func (s Scope) invocations(pipe *parse.PipeNode) []Invocation {
	if pipe == nil {
		return nil
	}
	var calls []Invocation
	var piped *Expr
	for _, command := range pipe.Cmds {
		call := Invocation{Nodes: command.Args[1:], Pos: int(command.Pos)}
		for i, arg := range command.Args {
			if i > 0 {
				call.Args = append(call.Args, s.operand(arg))
			}
			if chain, ok := arg.(*parse.ChainNode); ok {
				arg = chain.Node
			}
			if inner, ok := arg.(*parse.PipeNode); ok {
				calls = append(calls, s.invocations(inner)...)
			}
		}
		if function, named := command.Args[0].(*parse.IdentifierNode); named {
			if call.Func = function.Ident; piped != nil {
				call.Args = append(call.Args, piped)
			}
			calls = append(calls, call)
		}
		piped = s.command(command, piped)
	}
	return calls
}
