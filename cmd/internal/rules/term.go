package rules

import (
	"iter"
	"regexp"
	"strconv"
	"strings"
	"text/template/parse"

	"chartmod/rewrite/tmpl"
)

// A term is a piece of a template without what does not matter to a match: spacing, trim markers, parentheses,
// and whether an argument is piped. Rules and charts are both read into terms.
type term struct {
	kind kind
	text string
	kids []*term
	tmpl.Span
	outer tmpl.Span // with its parentheses

	role   role
	node   *tmpl.Node   // of an action or a control structure
	branch *tmpl.Branch // of a body, unless that is the whole file
}

type kind int

const (
	function    kind = iota // its text is the name
	literal                 // a string, number, bool or nil
	root                    // . or a variable
	field                   // its text is the name, and its kid what has the field
	call                    // its kids are the function and the arguments
	declaration             // its text is `$x :=`, and its kid the value
	hole                    // its text is the name

	action   // its kid is the pipeline
	control  // its kids are branches
	branch   // its kids are the pipeline, if there is one, and the body
	body     // its kids are actions, controls, words and comments
	word     // of text
	comment  // or a break or continue, which is as opaque
	bodyHole // {{ NAME }}
)

// A role is where an expression stands, which decides whether a call needs parentheses there.
type role int

const (
	whole    role = iota // all of a pipeline
	piped                // what comes before a |
	argument             // after a function
	callee               // before arguments
	owner                // before a field
)

func (t *term) isExpression() bool { return t.kind <= hole }
func (t *term) isOperand() bool    { return t.kind != call && t.kind != declaration }
func (t *term) isGrouped() bool    { return t.outer != t.Span }
func (t *term) last() *term        { return t.kids[len(t.kids)-1] }

// all yields a term and all that it holds, the innermost first.
func (t *term) all() iter.Seq[*term] {
	return func(yield func(*term) bool) { t.walk(yield) }
}

func (t *term) walk(yield func(*term) bool) bool {
	for _, kid := range t.kids {
		if !kid.walk(yield) {
			return false
		}
	}
	return yield(t)
}

// helper returns the name that a call of include or template gives, or "".
func (t *term) helper() string {
	if t.kind != call || t.kids[0].kind != function || t.kids[0].text != include && t.kids[0].text != template {
		return ""
	}
	name, _ := strconv.Unquote(t.kids[1].text) // What is no string names no helper.
	return name
}

const include, template = "include", "template"

func newTerm(k kind, text string, span tmpl.Span, kids ...*term) *term {
	return &term{kind: k, text: text, kids: kids, Span: span, outer: span}
}

func (t *term) as(r role) *term {
	t.role = r
	return t
}

// A reader makes the terms of one file.
type reader struct{ *tmpl.File }

func read(file *tmpl.File) *term { return reader{file}.body(file.Nodes) }

var words = regexp.MustCompile(`[^ \t\r\n]+`)

func (r reader) body(nodes []*tmpl.Node) *term {
	t := &term{kind: body}
	for _, node := range nodes {
		if node.Kind != tmpl.Text {
			item := r.item(node)
			item.node, t.kids = node, append(t.kids, item)
			continue
		}
		for _, at := range words.FindAllStringIndex(r.Source(node.Span), -1) {
			span := tmpl.Span{Start: node.Start + at[0], End: node.Start + at[1]}
			t.kids = append(t.kids, newTerm(word, r.Source(span), span))
		}
	}
	return t
}

func (r reader) item(node *tmpl.Node) *term {
	switch node.Kind {
	case tmpl.Comment, tmpl.Jump:
		return newTerm(comment, r.Source(node.Tag.Inner), node.Span)
	case tmpl.Action:
		return newTerm(action, "", node.Span, r.pipeline(node.Tag.Pipe))
	case tmpl.Template:
		return newTerm(action, template, node.Span, r.templateCall(node))
	}
	t := newTerm(control, node.Name, node.Span)
	for _, b := range node.Branches {
		arm := newTerm(branch, strconv.Itoa(int(b.Kind)), b.Tag.Span)
		if b.Tag.Pipe != nil {
			arm.kids = append(arm.kids, r.pipeline(b.Tag.Pipe))
		}
		content := r.body(b.Body)
		content.branch, arm.kids = b, append(arm.kids, content)
		t.kids = append(t.kids, arm)
	}
	return t
}

// templateCall reads {{ template "name" . }} as if template were a function.
func (r reader) templateCall(node *tmpl.Node) *term {
	inner := node.Tag.Inner
	start := inner.Start + strings.IndexAny(r.Source(inner), "\"`")
	quoted, _ := strconv.QuotedPrefix(r.Text[start:inner.End]) // The parser has accepted it.
	t := newTerm(call, "", inner,
		newTerm(function, template, tmpl.Span{Start: inner.Start, End: inner.Start + len(template)}).as(callee),
		newTerm(literal, strconv.Quote(node.Name), tmpl.Span{Start: start, End: start + len(quoted)}).as(argument))
	if node.Tag.Pipe != nil {
		t.kids = append(t.kids, r.pipeline(node.Tag.Pipe))
	}
	return t
}

// pipeline reads `x | f a` as the call `f a x`.
func (r reader) pipeline(pipe *parse.PipeNode) (t *term) {
	for _, command := range pipe.Cmds {
		var kids []*term
		for _, arg := range command.Args {
			kids = append(kids, r.operand(arg).as(argument))
		}
		span := tmpl.Span{Start: kids[0].outer.Start, End: kids[len(kids)-1].outer.End}
		if t != nil {
			kids, span.Start = append(kids, t.as(piped)), t.outer.Start
		}
		if t = kids[0].as(callee); len(kids) > 1 {
			t = newTerm(call, "", span, kids...)
		}
	}
	if t.as(whole); len(pipe.Decl) == 0 {
		return t
	}
	var names []string
	for _, variable := range pipe.Decl {
		names = append(names, variable.String())
	}
	text := strings.Join(names, ", ") + map[bool]string{false: " :=", true: " ="}[pipe.IsAssign]
	return newTerm(declaration, text, tmpl.Span{Start: int(pipe.Decl[0].Pos), End: t.outer.End}, t)
}

func (r reader) operand(node parse.Node) *term {
	span := r.SpanOf(node)
	switch node := node.(type) {
	case *parse.PipeNode:
		t := r.pipeline(node)
		t.outer = span
		return t
	case *parse.ChainNode:
		return chain(r.operand(node.Node), node.Field)
	case *parse.FieldNode: // Its dot has no bytes of its own.
		return chain(newTerm(root, ".", tmpl.Span{Start: span.Start, End: span.Start}), node.Ident)
	case *parse.VariableNode:
		span.End = span.Start + len(node.Ident[0])
		return chain(newTerm(root, node.Ident[0], span), node.Ident[1:])
	case *parse.DotNode:
		return newTerm(root, ".", span)
	case *parse.IdentifierNode:
		return newTerm(function, node.Ident, span)
	case *parse.StringNode:
		return newTerm(literal, strconv.Quote(node.Text), span)
	}
	return newTerm(literal, node.String(), span)
}

func chain(t *term, names []string) *term {
	for _, name := range names {
		t = newTerm(field, name, tmpl.Span{Start: t.outer.Start, End: t.outer.End + len(".") + len(name)}, t.as(owner))
	}
	return t
}
