package footprint

import (
	"maps"
	"slices"
	"text/template/parse"

	"chartmod/rewrite/tmpl"
)

// TplFunc is a function with the arguments of tpl. Its second is not counted as read, so whoever relies on a
// footprint must notice the calls whose text has an action.
const TplFunc = "chartmodTpl"

// A Body is one definition of a helper.
type Body struct {
	// Gaps are the branches that the footprint does not cover, as they may read anything: they call a helper whose
	// name is computed, or build a context for tpl. Whoever relies on a footprint must notice that one has run.
	Gaps    []*tmpl.Branch
	Callees []string // the helpers that it calls outside the gaps

	define *tmpl.Branch
}

// NewBody reads a definition.
func NewBody(define *tmpl.Node) *Body {
	b := &Body{define: define.Branches[0]}
	callees := map[string]bool{}
	note := func(name string) *Footprint {
		callees[name] = true
		return &Footprint{}
	}
	b.walk(nil, note) // The first walk finds the gaps, and every later one skips them.
	clear(callees)
	b.walk(nil, note)
	b.Callees = slices.Sorted(maps.Keys(callees))
	return b
}

// Of returns the footprint of a helper, from all definitions of its name and the footprints of their callees.
func Of(bodies []*Body, callee func(name string) *Footprint) *Footprint {
	argument := &Footprint{}
	for _, b := range bodies {
		b.walk(argument, callee)
	}
	return argument
}

func (b *Body) walk(argument *Footprint, callee func(name string) *Footprint) {
	w := &walker{Body: b, callee: callee}
	w.declare("$", argument)
	w.branch(b.define, argument)
}

type walker struct {
	*Body
	callee    func(name string) *Footprint
	variables []field // in scope, the innermost last
	isGap     bool    // the branch that is being walked
}

func (w *walker) declare(name string, value *Footprint) {
	w.variables = append(w.variables, field{name, value})
}

func (w *walker) variable(name string) *Footprint {
	for _, v := range slices.Backward(w.variables) {
		if v.name == name {
			return v.Footprint
		}
	}
	return nil
}

func (w *walker) branch(branch *tmpl.Branch, dot *Footprint) {
	if slices.Contains(w.Gaps, branch) {
		return
	}
	outer, wasGap := len(w.variables), w.isGap
	w.isGap = false
	for _, node := range branch.Body {
		switch node.Kind {
		case tmpl.Action:
			if value := w.pipe(node.Tag.Pipe, dot); len(node.Tag.Pipe.Decl) == 0 {
				value.readWhole()
			}
		case tmpl.Template:
			w.pipe(node.Tag.Pipe, dot).add(w.callee(node.Name))
		case tmpl.Block:
			w.isGap = true
		default:
			w.control(node, dot)
		}
	}
	if w.isGap {
		w.Gaps = append(w.Gaps, branch)
	}
	w.variables, w.isGap = w.variables[:outer], wasGap
}

// control walks the branches of an if, a with or a range. Each sees the variables that those before it declare.
func (w *walker) control(node *tmpl.Node, dot *Footprint) {
	outer := len(w.variables)
	for _, branch := range node.Branches {
		value, inner := w.pipe(branch.Tag.Pipe, dot), dot
		switch branch.Kind {
		case tmpl.With:
			inner = value
		case tmpl.Range:
			value.readWhole() // So nothing more comes of what is read of its items.
			inner = nil
			for i := range w.variables[outer:] {
				w.variables[outer+i].Footprint = nil
			}
		}
		w.branch(branch, inner)
	}
	w.variables = w.variables[:outer]
}

func (w *walker) pipe(pipe *parse.PipeNode, dot *Footprint) (value *Footprint) {
	if pipe == nil {
		return nil
	}
	for i, command := range pipe.Cmds {
		var arguments []*Footprint
		for _, arg := range command.Args[1:] {
			arguments = append(arguments, w.operand(arg, dot))
		}
		if i > 0 {
			arguments = append(arguments, value)
		}
		value = w.command(command, arguments, dot)
	}
	for _, variable := range pipe.Decl {
		if name := variable.Ident[0]; !pipe.IsAssign {
			w.declare(name, value)
		} else if value != w.variable(name) { // It is the same after `$x = merge (dict "a" 1) $x`.
			value.readWhole() // So it does no harm that the variable goes on standing for its first value.
		}
	}
	return value
}

func (w *walker) operand(node parse.Node, dot *Footprint) *Footprint {
	switch node := node.(type) {
	case *parse.DotNode:
		return dot
	case *parse.FieldNode:
		return dot.at(node.Ident...)
	case *parse.VariableNode:
		return w.variable(node.Ident[0]).at(node.Ident[1:]...)
	case *parse.ChainNode:
		return w.operand(node.Node, dot).at(node.Field...)
	case *parse.PipeNode:
		w.isGap = w.isGap || len(node.Decl) > 0 // Inside an `or`, the variable may not come to be declared.
		return w.pipe(node, dot)
	}
	return nil
}

func (w *walker) command(command *parse.CommandNode, arguments []*Footprint, dot *Footprint) *Footprint {
	if function, isCall := command.Args[0].(*parse.IdentifierNode); isCall {
		if value, isFollowed := w.function(function.Ident, command.Args[1:], arguments); isFollowed {
			return value
		}
	} else if value := w.operand(command.Args[0], dot); len(arguments) == 0 {
		return value
	}
	for _, argument := range arguments {
		argument.readWhole()
	}
	return nil
}

// words returns the arguments that are literal strings, by their index.
func words(args []parse.Node) map[int]string {
	all := map[int]string{}
	for i, arg := range args {
		if word, isWord := arg.(*parse.StringNode); isWord {
			all[i] = word.Text
		}
	}
	return all
}

// function follows the functions that read only a part of their arguments.
func (w *walker) function(name string, written []parse.Node, arguments []*Footprint) (*Footprint, bool) {
	switch words := words(written); name {
	case "include":
		if helper, isNamed := words[0]; isNamed && len(arguments) == 2 {
			arguments[1].add(w.callee(helper))
			return nil, true
		}
		w.isGap = true
	case "tpl":
		w.isGap = true
	case TplFunc:
		if len(written) == 2 && len(arguments) == 2 && !isBuilt(written[1]) {
			arguments[0].readWhole()
			return nil, true
		}
		w.isGap = true
	case "not", "empty":
		return nil, true
	case "dict":
		return literal(words, arguments)
	case "merge", "mustMerge":
		if len(arguments) == 2 && isNewDict(written[0]) && arguments[0] != nil {
			return overlaid(arguments[0], arguments[1]), true
		}
	case "index", "get", "hasKey":
		if key, isNamed := words[1]; isNamed && len(arguments) == 2 {
			value := arguments[0].at(key)
			if name == "hasKey" {
				value = nil
			}
			return value, true
		}
	}
	return nil, false
}

// isBuilt reports whether an argument is the result of a call.
func isBuilt(arg parse.Node) bool { return arg.Type() == parse.NodePipe }

// isNewDict reports whether an argument is a call of dict, whose result nothing else holds. It must have entries, as
// else it would depend on all of another map whether a merge of the two is empty.
func isNewDict(arg parse.Node) bool {
	pipe, isBuilt := arg.(*parse.PipeNode)
	return isBuilt && len(pipe.Cmds) == 1 && len(pipe.Cmds[0].Args) > 1 && pipe.Cmds[0].Args[0].String() == "dict"
}

// overlaid follows `merge (dict "component" "web") .`. To read any other entry of the result is to read that of the map
// below, whose footprint therefore stands for it.
func overlaid(dict, below *Footprint) *Footprint {
	for _, entry := range dict.fields {
		entry.readWhole()
		below.at(entry.name).readWhole()
	}
	return below
}

// literal follows a call of dict whose keys are spelt out, each once.
func literal(words map[int]string, arguments []*Footprint) (*Footprint, bool) {
	dict := &Footprint{isLiteral: true}
	for i := 0; i < len(arguments); i += 2 {
		key, isNamed := words[i]
		isRepeated := slices.ContainsFunc(dict.fields, func(known field) bool { return known.name == key })
		if !isNamed || isRepeated || i+1 == len(arguments) {
			return nil, false
		}
		dict.fields = append(dict.fields, field{key, arguments[i+1]})
	}
	return dict, true
}
