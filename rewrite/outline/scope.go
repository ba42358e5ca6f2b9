package outline

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template/parse"

	"chartmod/rewrite/change"
)

// A Scope is what the dot and the variables are at one place.
type Scope struct {
	dot  *Expr
	vars *variable
}

type variable struct {
	name  string
	expr  *Expr
	outer *variable
}

func newScope(dot *Expr) Scope { return Scope{dot, &variable{name: "$", expr: dot}} }

func (s Scope) declare(name string, e *Expr) Scope { return Scope{s.dot, &variable{name, e, s.vars}} }

func (s Scope) find(name string) *variable {
	for v := s.vars; v != nil; v = v.outer {
		if v.name == name {
			return v
		}
	}
	return &variable{expr: unknown}
}

func (s Scope) pipe(pipe *parse.PipeNode) *Expr {
	if pipe == nil {
		return unknown
	}
	var piped *Expr
	for _, command := range pipe.Cmds {
		piped = s.command(command, piped)
	}
	return piped
}

func (s Scope) command(command *parse.CommandNode, piped *Expr) *Expr {
	function, named := command.Args[0].(*parse.IdentifierNode)
	if !named && len(command.Args) == 1 && piped == nil {
		return s.operand(command.Args[0])
	}
	args := make([]*Expr, 0, len(command.Args))
	for _, arg := range command.Args[1:] {
		args = append(args, s.operand(arg))
	}
	if piped != nil {
		args = append(args, piped)
	}
	if named {
		if found := lookup(function.Ident, args); found.Op != Unknown {
			return found.at(command, true)
		}
		return &Expr{Op: Call, Func: function.Ident, Args: args, Node: command}
	}
	name := "call"
	if method := s.operand(command.Args[0]); method.Op == Context {
		name = strings.Join(method.Path, ".") // Capabilities.APIVersions.Has
	}
	return &Expr{Op: Call, Func: name, Args: args, Node: command}
}

func (s Scope) operand(node parse.Node) *Expr {
	switch node := node.(type) {
	case *parse.DotNode:
		return s.dot.at(node, true)
	case *parse.FieldNode:
		return s.dot.fields(node.Ident).at(node, true)
	case *parse.VariableNode:
		return s.find(node.Ident[0]).expr.fields(node.Ident[1:]).at(node, true)
	case *parse.ChainNode:
		return s.operand(node.Node).fields(node.Field).at(node, true)
	case *parse.PipeNode:
		return s.pipe(node)
	case *parse.IdentifierNode:
		return &Expr{Op: Call, Func: node.Ident, Node: node}
	case *parse.StringNode:
		return &Expr{Op: Literal, Literal: node.Text, Node: node}
	case *parse.BoolNode:
		return &Expr{Op: Literal, Literal: node.True, Node: node}
	case *parse.NumberNode:
		return &Expr{Op: Literal, Literal: node.Float64, Node: node}
	default:
		return &Expr{Op: Literal, Node: node}
	}
}

// A Ref is a way to write a value in a scope: the dot or a variable, and fields.
type Ref struct {
	base   string // "" for the dot
	fields []string
}

// Root returns a way to write the top context.
func (s Scope) Root() (Ref, bool) {
	for _, ref := range s.refs() {
		// A dict that is merged with the top context serves as well.
		e := s.resolve(ref)
		if e.IsRoot() ||
			e.Is("merge", "mergeOverwrite", "set") && e.field("Values").Op == Value && len(e.field("Values").Path) == 0 {
			return ref, true
		}
	}
	return Ref{}, false
}

// Ref returns a way to write a value. It goes through .Values where it can,
// unless near is set: then it starts at the nearest section that the scope has.
func (s Scope) Ref(path change.Path, near bool) (Ref, bool) {
	best, covered := Ref{}, -1
	if root, ok := s.Root(); ok && !slices.Contains(path, change.Each) {
		best, covered = Ref{root.base, slices.Concat(root.fields, []string{"Values"}, path)}, 0
		if !near {
			return best, true
		}
	}
	for _, ref := range s.refs() {
		e := s.resolve(ref)
		// Where a range names its item, the lines around use that name and not the dot.
		namesDot := len(e.Path) == covered && covered > 0 && best.base == "" && len(ref.base) > 1 && len(ref.fields) == 0
		isNearer := e.Op == Value && path.Within(e.Path) && (len(e.Path) > covered || namesDot)
		if isNearer && !slices.Contains(path[len(e.Path):], change.Each) {
			best, covered = Ref{ref.base, slices.Concat(ref.fields, path[len(e.Path):])}, len(e.Path)
		}
	}
	return best, covered >= 0
}

// Path returns the value that a ref names in this scope, which may be another
// than in the scope that it was made for: a helper has a scope for each caller.
func (s Scope) Path(ref Ref) (change.Path, bool) {
	e := s.resolve(ref)
	return e.Path, e.Op == Value
}

func (s Scope) resolve(ref Ref) *Expr {
	if ref.base == "" {
		return s.dot.fields(ref.fields)
	}
	return s.find(ref.base).expr.fields(ref.fields)
}

// refs lists the dot, the variables and the entries of those that are dicts, the plainest first.
func (s Scope) refs() []Ref {
	refs := []Ref{{}, {base: "$"}}
	for v := s.vars; v != nil; v = v.outer {
		refs = append(refs, Ref{base: v.name})
	}
	for _, ref := range refs {
		s.resolve(ref).Visit(func(e *Expr) {
			for i := 0; e.Is("dict") && i < len(e.Args); i += 2 {
				if key, ok := e.Args[i].Text(); ok {
					refs = append(refs, Ref{ref.base, []string{key}})
				}
			}
		})
	}
	return refs
}

// FromTop returns the ref as it is written inside a `with`, where the dot is
// another. That needs `$` to be what the dot is now.
func (s Scope) FromTop(ref Ref) (Ref, bool) {
	if ref.base != "" {
		return ref, true
	}
	return Ref{"$", ref.fields}, s.dot.identity() == s.find("$").expr.identity()
}

var identifier = regexp.MustCompile(`^[\pL_][\pL\pN_]*$`)

// Operand writes the ref so that it can be an argument. The last `absent`
// sections above the value may be missing, and are read as (.Values.agent).key.
func (r Ref) Operand(absent int) string {
	text := r.base
	for i, field := range r.fields {
		optional := i >= len(r.fields)-absent && text != ""
		switch {
		case identifier.MatchString(field) && optional && !strings.HasSuffix(text, ")"):
			text = "(" + text + ")." + field
		case identifier.MatchString(field):
			text += "." + field
		case text == "":
			text = "(index . " + strconv.Quote(field) + ")"
		case optional:
			text = "(index (" + text + " | default dict) " + strconv.Quote(field) + ")"
		case strings.HasPrefix(text, "(index ") && strings.HasSuffix(text, ")"):
			text = strings.TrimSuffix(text, ")") + " " + strconv.Quote(field) + ")"
		default:
			text = "(index " + text + " " + strconv.Quote(field) + ")"
		}
	}
	if text == "" {
		return "."
	}
	return text
}
