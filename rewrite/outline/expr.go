package outline

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/template/parse"

	"chartmod/rewrite/change"
)

// An Op is a kind of expression.
type Op int

// The kinds of expression.
const (
	Unknown Op = iota
	Context    // the top context at Path: nothing for the whole, or Release.IsUpgrade
	Value      // .Values at Path
	Literal
	Call
	Choice // a variable that is assigned again under conditions
)

// An Expr is a pipeline in which the dot, variables and lookups such as index
// are resolved: `$w.size | quote` in a range is quote(Value workers.*.size).
type Expr struct {
	Op      Op
	Path    change.Path
	Literal any
	Func    string
	Args    []*Expr
	Options []Option // the first whose guards hold
	// Node is where the expression is written in its tag: an operand or a command.
	Node parse.Node
	// Borrowed is set where Node is a variable or the dot, so that the nodes of
	// Args are in some other tag.
	Borrowed bool

	expansion *Expansion // of an include, once it has been asked for
}

// An Option is an expression that counts only under some conditions.
type Option struct {
	Guards *Guard
	Expr   *Expr
}

var unknown = &Expr{}

// Text returns the string of a literal.
func (e *Expr) Text() (string, bool) {
	text, ok := e.Literal.(string)
	return text, ok
}

// Is reports whether the expression calls one of the functions.
func (e *Expr) Is(funcs ...string) bool { return e.Op == Call && slices.Contains(funcs, e.Func) }

// Calls reports whether the expression, or one that it is made of, calls one of the functions.
func (e *Expr) Calls(funcs ...string) (found bool) {
	e.Visit(func(e *Expr) { found = found || e.Is(funcs...) })
	return found
}

// IsRoot reports whether the expression is the top context.
func (e *Expr) IsRoot() bool { return e.Op == Context && len(e.Path) == 0 }

// Included returns the name of the template that the expression includes, if it is a literal.
func (e *Expr) Included() (string, bool) {
	if !e.Is("include") || len(e.Args) != 2 {
		return "", false
	}
	return e.Args[0].Text()
}

// maxVisits bounds a walk of an expression, which variables can make exponential.
const maxVisits = 400

// Visit calls f for the expression and those that it is made of.
func (e *Expr) Visit(f func(*Expr)) {
	e.visit(f, maxVisits)
}

// visit returns how many visits are left.
func (e *Expr) visit(f func(*Expr), left int) int {
	if left == 0 {
		return 0
	}
	f(e)
	left--
	for _, arg := range e.Args {
		left = arg.visit(f, left)
	}
	for _, option := range e.Options {
		left = option.Expr.visit(f, left)
	}
	return left
}

// Values returns the values that the expression is made of.
func (e *Expr) Values() []*Expr {
	var values []*Expr
	e.Visit(func(e *Expr) {
		if e.Op == Value {
			values = append(values, e)
		}
	})
	return values
}

// identity is the same for two expressions that are the same.
func (e *Expr) identity() string {
	var out strings.Builder
	e.Visit(func(e *Expr) {
		text, isText := e.Text()
		if !isText && e.Literal != nil {
			text = fmt.Sprint(e.Literal)
		}
		out.WriteString(strconv.Itoa(int(e.Op)))
		out.WriteString(e.Func)
		out.WriteString(text)
		for _, step := range e.Path {
			out.WriteString(step)
			out.WriteByte('.')
		}
		out.WriteByte(';')
	})
	return out.String()
}

func (e *Expr) at(node parse.Node, borrowed bool) *Expr {
	placed := *e
	placed.Node, placed.Borrowed = node, borrowed
	return &placed
}

// field returns what a field, an entry or an item of the expression is.
func (e *Expr) field(name string) *Expr {
	fuel := maxVisits
	return e.fieldWithin(name, &fuel)
}

func (e *Expr) fieldWithin(name string, fuel *int) *Expr {
	if *fuel--; *fuel < 0 {
		return unknown
	}
	var sources []*Expr
	switch {
	case e.IsRoot() && name == "Values":
		return &Expr{Op: Value}
	case e.Op == Context && len(e.Path) == 2 && e.Path[0] == "Subcharts" && name == "Values":
		return &Expr{Op: Value, Path: e.Path[1:]}
	case e.Op == Value && len(e.Path) == 0 && name == "AsMap":
		return e
	case e.Op == Context, e.Op == Value:
		return &Expr{Op: e.Op, Path: e.Path.Child(name)}
	case e.Op == Choice:
		for _, option := range e.Options {
			sources = append(sources, option.Expr)
		}
	case e.Is("dict"):
		for i := 0; i+1 < len(e.Args); i += 2 {
			if key, _ := e.Args[i].Text(); key == name || name == change.Each {
				return e.Args[i+1]
			}
		}
	case e.Is("list", "tuple") && name == change.Each && len(e.Args) > 0:
		return e.Args[0]
	case e.Is("prepend", "append") && name == change.Each && len(e.Args) == 2:
		return e.Args[1]
	case e.Is("set") && len(e.Args) == 3:
		if key, _ := e.Args[1].Text(); key == name {
			return e.Args[2]
		}
		sources = e.Args[:1]
	case e.Is("omit", "pick") && len(e.Args) > 0:
		sources = e.Args[:1]
	case e.Is("merge", "mustMerge", "coalesce", "or", "concat", "deepCopy", "mustDeepCopy", "uniq", "compact", "ternary"):
		sources = e.Args
	case e.Is("default", "required", "mergeOverwrite", "mustMergeOverwrite"):
		sources = slices.Clone(e.Args)
		slices.Reverse(sources)
	}
	// The top context has no fields but its own, so a dict merged with it comes first.
	found := unknown
	for _, source := range sources {
		field := source.fieldWithin(name, fuel)
		if field.Op != Unknown && (found.Op == Unknown || found.Op == Context && !isBuiltin(found)) {
			found = field
		}
	}
	return found
}

func isBuiltin(e *Expr) bool {
	return len(e.Path) == 0 ||
		slices.Contains([]string{"Release", "Chart", "Capabilities", "Files", "Template", "Subcharts"}, e.Path[0])
}

func (e *Expr) fields(names []string) *Expr {
	for i, name := range names {
		if e.Op == Value && name != "AsMap" {
			return &Expr{Op: Value, Path: slices.Concat(e.Path, names[i:])}
		}
		e = e.field(name)
	}
	return e
}

// index returns what `index e key` is.
func (e *Expr) index(key *Expr) *Expr {
	if name, ok := key.Text(); ok {
		return e.field(name)
	}
	if i, ok := key.Literal.(float64); ok && e.Is("list", "tuple") && i >= 0 && int(i) < len(e.Args) {
		return e.Args[int(i)]
	}
	return e.field(change.Each)
}

// lookup resolves the functions that only look something up. Any other call is unknown.
func lookup(name string, args []*Expr) *Expr {
	e := unknown
	switch last := len(args) - 1; {
	case (name == "index" || name == "get") && last > 0:
		e = args[0]
		for _, key := range args[1:] {
			e = e.index(key)
		}
	case name == "first" && last == 0:
		e = args[0].field(change.Each)
	case name == "last" && last == 0 && args[0].Is("list", "tuple") && len(args[0].Args) > 0:
		e = args[0].Args[len(args[0].Args)-1]
	case name == "dig" && last > 1:
		found := args[last]
		for _, key := range args[:last-1] {
			found = found.index(key)
		}
		return &Expr{Op: Call, Func: "default", Args: []*Expr{args[last-1], found}}
	}
	return e
}
