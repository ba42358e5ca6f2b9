package rename

import (
	"slices"
	"strings"
	"text/template/parse"

	"chartmod/rewrite/change"
	"chartmod/rewrite/outline"
	"chartmod/rewrite/tmpl"
)

// step reports whether taking a key of e is a read of the old key that can be rewritten.
func (s *survey) step(offset int, e *outline.Expr, key string) bool {
	if slices.ContainsFunc(above(e, s.New, false), func(path change.Path) bool { return path.Child(key).Equal(s.New) }) {
		s.taken = append(s.taken, s.refusal(offset, s.New.String()+" is read already"))
	}
	_, sure := section(e)
	for _, path := range above(e, s.Old, false) {
		next := path.Child(key)
		if !s.Old.Within(next) {
			s.touched[path.String()] = true
		}
		if !next.Equal(s.Old) {
			continue
		}
		if s.first.File == "" {
			s.first = s.place(offset)
		}
		switch {
		case s.at.Entry != nil && isWalked(e) && !spells(s.at.Entry.Dot, s.Old.Parent()):
		case !sure:
			s.refuse(offset, "%s is read from a map that may be %s or another", key, named(path))
		case s.at.Entry != nil:
			s.refuse(offset, "%s is read", s.Old)
		default:
			s.reads = true
			return true
		}
	}
	return false
}

// field is Expr.Field, but where e may be one of several maps, so is the result.
func (s *survey) field(e *outline.Expr, key string) *outline.Expr {
	if _, sure := section(e); !sure {
		for _, path := range above(e, s.Old, false) {
			if next := path.Child(key); len(next) < len(s.Old) && s.Old.Within(next) {
				return &outline.Expr{
					Op:      outline.Choice,
					Options: []outline.Option{{Expr: &outline.Expr{Op: outline.Value, Path: next}}, {Expr: &outline.Expr{}}},
				}
			}
		}
	}
	return e.Field(key)
}

// settle refuses a result of field that is one of several maps: a variable or a helper would get only the first.
func (s *survey) settle(offset int, e *outline.Expr) {
	if e.Op == outline.Choice && e.Node == nil && s.at.Kind != tmpl.If {
		for _, path := range above(e, s.Old, false) {
			s.refuse(offset, "this may be %s, which holds %s, or another map", named(path), s.Old)
		}
	}
}

// A chain is an operand that takes fields: .a.b, $x.a.b or (...).a.b.
type chain struct {
	tmpl.Span
	fields []string
	ends   []int           // of its base, and then of each field
	exprs  []*outline.Expr // likewise
	guess  bool            // it takes .Values of something that is not known to be the top context
}

func (s *survey) chain(node parse.Node) (c chain, ok bool) {
	var base parse.Node
	switch node := node.(type) {
	case *parse.FieldNode:
		base, c.fields = &parse.DotNode{}, node.Ident
	case *parse.VariableNode:
		base, c.fields = &parse.VariableNode{Ident: node.Ident[:1]}, node.Ident[1:]
	case *parse.ChainNode:
		base, c.fields = node.Node, node.Field
	}
	if len(c.fields) == 0 {
		return c, false
	}
	c.Span = s.at.File.SpanOf(node)
	e, end := s.at.Scope.Operand(base), c.End-len(strings.Join(c.fields, "."))-1
	c.exprs, c.ends = []*outline.Expr{e}, []int{end}
	for _, field := range c.fields {
		e, end = s.field(e, field), end+1+len(field)
		mayBeRoot := e.Op == outline.Unknown || e.Op == outline.Context && !slices.Contains(e.Path, "Subcharts")
		if field == "Values" && mayBeRoot {
			e, c.guess = &outline.Expr{Op: outline.Value}, true
		}
		c.exprs, c.ends = append(c.exprs, e), append(c.ends, end)
	}
	return c, true
}

func (s *survey) operand(node parse.Node) {
	c, ok := s.chain(node)
	if !ok {
		return
	}
	var edits []change.Edit
	for i, field := range c.fields {
		if s.step(c.Start, c.exprs[i], field) {
			edits = s.respellChain(c, i)
		}
	}
	s.record(c.ends[0], edits)
	s.settle(c.Start, c.exprs[len(c.fields)])
	if sections := above(c.exprs[len(c.fields)], s.Old, false); c.guess && len(sections) > 0 && s.at.Kind != tmpl.If {
		s.refuse(c.Start, "%s is taken from a context that is not known to be the chart's", named(sections[0]))
	}
}

func (s *survey) record(offset int, edits []change.Edit) {
	place := outline.Place{File: s.at.File.Name, Offset: offset}
	if !slices.ContainsFunc(s.edits[place], func(known []change.Edit) bool { return slices.Equal(known, edits) }) {
		s.edits[place] = append(s.edits[place], edits)
	}
}

// lookup follows a function that takes a map and keys.
func (s *survey) lookup(call outline.Invocation) {
	base, first, end := 0, 1, len(call.Args)
	switch call.Func {
	case "dig":
		base, first, end = end-1, 0, end-2
	case "set":
		end = min(end, 2)
	}
	var edits []change.Edit
	e := call.Args[base]
	for i := first; i < end; i++ {
		key, literal := call.Args[i].Text()
		if call.Args[i].Op != outline.Literal {
			s.computed(call, e, call.Args[i+1:end])
		}
		if !literal {
			break
		}
		if s.step(call.Pos, e, key) {
			edits = s.respellLookup(call, base, first, i)
		}
		if e = s.field(e, key); call.Func == "hasKey" && e.Op == outline.Value {
			s.touched[e.Path.String()] = true
		} else if call.Func == "set" || call.Func == "unset" {
			s.whole(call.Pos, e, false, "replaced by "+call.Func)
		}
	}
	if s.record(call.Pos, edits); call.Func != "hasKey" {
		s.settle(call.Pos, e)
	}
}

// computed refuses a key that is worked out, unless the keys after it show that it leads elsewhere.
func (s *survey) computed(call outline.Invocation, e *outline.Expr, later []*outline.Expr) {
	for _, path := range above(e, s.Old, false) {
		s.touched[s.Old[:len(path)+1].String()] = true
		possible := true
		for i, step := range s.Old[len(path)+1:] {
			if i < len(later) {
				key, literal := later[i].Text()
				possible = possible && (!literal || key == step)
			}
		}
		// A library looks up the values whose names its caller gives it.
		if possible && (s.at.Entry == nil || spells(s.at.Entry.Dot, s.Old)) {
			s.refuse(call.Pos, "%s takes a computed key of %s, which may lead to %s", call.Func, named(path), s.Old)
		}
	}
}

// spells reports whether an expression has a string that names the key, or a value in or around it.
func spells(e *outline.Expr, key change.Path) (found bool) {
	names := map[*outline.Expr]bool{}
	e.Visit(func(e *outline.Expr) {
		for i := 0; e.Is("dict") && i < len(e.Args); i += 2 {
			names[e.Args[i]] = true
		}
		if text, _ := e.Text(); text != "" && len(key) > 0 && !names[e] {
			path := change.ParsePath(text)
			found = found || path.Within(key) || len(path) > 1 && key.Within(path)
		}
	})
	return found
}
