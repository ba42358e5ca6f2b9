package outline

import (
	"slices"
	"text/template/parse"

	"chartmod/rewrite/change"
)

// A Position is what stands before an action on its line of output.
type Position int

// The positions.
const (
	Alone     Position = iota // only spaces
	AfterDash                 // "- "
	AfterKey                  // "key: "
	AfterText
	InKey
	InComment
)

// A Print is what an action prints, and how.
type Print struct {
	Expr *Expr
	// Value is the value that it prints, if it prints one. Direct is set where
	// Value.Node is in this action, so that an edit can wrap it.
	Value  *Expr
	Direct bool
	// Through are the calls between the value or helper and the output, the outermost first.
	Through []*Expr
	Helper  *Helper // the innermost helper among those, if it is known
	Indent  *Indent

	Position Position
	Lead     int    // the width of the line before it
	Before   string // the text between the key or dash and the action
	Rest     string // the text after the action on its line, up to the next tag; not a YAML comment after indented lines
	Inlined  bool   // the helper's lines follow as sites of their own
}

// An Indent is a call of indent or nindent with a literal width.
type Indent struct {
	Command *parse.CommandNode
	Width   int
	Newline bool // nindent
	Trimmed bool // trim takes the first line's indentation away again
}

// Path returns the path of the printed value, or nil.
func (p *Print) Path() change.Path {
	if p == nil || p.Value == nil {
		return nil
	}
	return p.Value.Path
}

// Calls reports whether the action itself sends what it prints through one of the functions.
func (p *Print) Calls(funcs ...string) bool {
	return slices.ContainsFunc(p.Through, func(e *Expr) bool { return e.Is(funcs...) })
}

// jsonEncoders are the functions that do the work of toJson.
var jsonEncoders = []string{"mustToJson", "toRawJson", "mustToRawJson", "toPrettyJson", "mustToPrettyJson"}

// Uses is Calls, and also looks into the helper. "toJson" stands for every function that encodes JSON.
func (p *Print) Uses(funcs ...string) bool {
	if slices.Contains(funcs, "toJson") {
		funcs = slices.Concat(funcs, jsonEncoders)
	}
	return p.Calls(funcs...) || p.Helper != nil && p.Helper.Uses(funcs...)
}

// Only reports whether the action calls nothing but these functions.
func (p *Print) Only(funcs ...string) bool {
	return !slices.ContainsFunc(p.Through, func(e *Expr) bool { return !e.Is(funcs...) })
}

// Dumps reports whether the action writes a value out as YAML.
func (p *Print) Dumps() bool { return p.Uses("toYaml", "mustToYaml", "toYamlPretty") }

// OneLine reports whether what the action prints ends up as one line, whatever the value.
func (p *Print) OneLine() bool {
	return p.Calls("quote", "squote", "b64enc", "sha256sum", "sha1sum", "toJson", "mustToJson", "toRawJson",
		"int", "int64", "trunc", "len", "nospace")
}

// Breaks reports whether the action starts a new line of its own.
func (p *Print) Breaks() bool { return p.Indent != nil && p.Indent.Newline && !p.Indent.Trimmed }

// First returns the column at which the first printed line starts.
func (p *Print) First(shift int) int {
	switch {
	case p.Breaks():
		return shift + p.Indent.Width
	case p.Indent == nil || p.Indent.Trimmed:
		return p.Lead
	default:
		return p.Lead + p.Indent.Width
	}
}

// describe follows an action's pipeline inwards, to the value that it prints.
func (o *Outline) describe(e *Expr) *Print {
	p := &Print{Expr: e, Direct: true}
	trimmed := false
	for e != nil && len(p.Through) < maxVisits {
		if e.Op == Value {
			p.Value = e
			break
		}
		p.Direct = p.Direct && !e.Borrowed
		if e.Op == Choice {
			e = e.Options[0].Expr
			continue
		}
		if e.Op != Call {
			break
		}
		p.Through = append(p.Through, e)
		trimmed = trimmed || e.Is("trim")
		if e.Is("indent", "nindent") && p.Indent == nil && p.Direct && len(e.Args) == 2 {
			if width, ok := e.Args[0].Literal.(float64); ok && !e.Args[0].Borrowed {
				p.Indent = &Indent{e.Node.(*parse.CommandNode), int(width), e.Func == "nindent", trimmed}
			}
		}
		if name, ok := e.Included(); ok {
			p.Helper = o.Helper(name)
		}
		e = p.subject(e)
	}
	return p
}

// subject returns the argument of a call that its result is made from, or nil.
func (p *Print) subject(e *Expr) *Expr {
	switch last := len(e.Args) - 1; {
	case last < 0:
		return nil
	case e.Is("tpl") && last == 1 && e.Args[1].Is("toYaml"): // `toYaml . | tpl .` has its arguments swapped
		return e.Args[1]
	case e.Is("tpl", "omit", "pick", "coalesce", "or", "concat"):
		return e.Args[0]
	case e.Is("include"):
		if p.Helper != nil && p.Helper.Structured() || p.Calls("fromYaml", "fromJson") { // the helper works something out
			return nil
		}
		if !e.Args[last].Is("dict", "list") {
			return e.Args[last]
		}
		p.Direct = p.Direct && !e.Args[last].Borrowed
		return passed(e.Args[last])
	case e.Is("merge", "mustMerge"):
		if i := slices.IndexFunc(e.Args, func(arg *Expr) bool { return len(arg.Values()) > 0 }); i >= 0 {
			return e.Args[i]
		}
		return nil
	case e.Is("print") && last == 0, e.Is("printf") && last == 1 && e.Args[0].Literal == "%s":
		if e.Args[last].Is("toYaml") { // elsewhere they may turn a value into text
			return e.Args[last]
		}
		return nil
	case e.Is("dict", "list", "printf", "print", "cat", "ternary", "eq", "ne", "not", "and", "lookup"):
		return nil
	default:
		return e.Args[last]
	}
}

// passed returns the one argument that a helper gets besides the top context and literals.
func passed(bundle *Expr) *Expr {
	var only *Expr
	for _, arg := range bundle.Args {
		switch {
		case arg.Op == Literal, arg.IsRoot(), arg.Op == Unknown:
		case only != nil:
			return nil
		case arg.Is("list") && len(arg.Args) > 0: // values to merge, of which the first wins
			only = arg.Args[0]
		default:
			only = arg
		}
	}
	return only
}
