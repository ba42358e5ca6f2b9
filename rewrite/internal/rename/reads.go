package rename

import (
	"fmt"
	"slices"
	"strings"
	"text/template/parse"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/chart"
	"chartmod/rewrite/outline"
	"chartmod/rewrite/tmpl"
)

// A survey finds the places where templates step from a section into the old key.
// Only those change: what is read below a `with .Values.old` follows by itself.
type survey struct {
	change.Move
	outline *outline.Outline
	partial bool // some dependency is not vendored, so a helper that nothing defines may be its
	// edits holds, for each place, what each of its callers needs there; nil for no edit.
	edits    map[outline.Place][][]change.Edit
	visited  map[*parse.PipeNode]bool
	refusals []Refusal
	first    outline.Place   // that reads the old key
	taken    []Refusal       // reads of the new key
	tests    []test          // of sections above either key
	touched  map[string]bool // the sections above the old key that have other uses

	*traits // of the template that is being traced
	at      outline.Evaluation
}

// traits say why a template may need the new key to be filled before it runs.
type traits struct {
	reads    bool
	expands  bool // it calls tpl
	computes bool // it includes a helper whose name it works out
}

// A test is a place that asks whether a section is empty.
type test struct {
	outline.Place
	section change.Path
}

func (m *mover) newSurvey() *survey {
	partial := slices.ContainsFunc(m.Dependencies, func(d chart.Dependency) bool { return d.Origin == chart.Absent || d.Origin == chart.Namesake })
	return &survey{
		Move: m.Move, outline: m.Prover.Outline, partial: partial,
		edits: map[outline.Place][][]change.Edit{}, visited: map[*parse.PipeNode]bool{}, touched: map[string]bool{},
	}
}

func (s *survey) trace(file *tmpl.File, nodes []*tmpl.Node) traits {
	s.traits = &traits{}
	if !s.outline.Trace(file, nodes, s.evaluate) {
		s.refusals = append(s.refusals, Refusal{File: file.Name, Reason: fmt.Sprintf("with its helpers expanded, it passes the limit of %d actions", outline.MaxSites)})
	}
	return *s.traits
}

// place returns where in the chart's own templates an offset of the current pipeline is, or is called from.
func (s *survey) place(offset int) outline.Place {
	if s.at.Entry != nil {
		return s.at.Entry.Place
	}
	return outline.Place{File: s.at.File.Name, Offset: offset}
}

func (s *survey) refusal(offset int, reason string) Refusal {
	if s.at.Entry != nil {
		reason += fmt.Sprintf(", in a subchart's helper (%s:%d)", s.at.File.Name, 1+strings.Count(s.at.File.Text[:offset], "\n"))
	}
	place := s.place(offset)
	return Refusal{File: place.File, Offset: place.Offset, Reason: reason}
}

func (s *survey) refuse(offset int, format string, args ...any) {
	s.refusals = append(s.refusals, s.refusal(offset, fmt.Sprintf(format, args...)))
}

func (s *survey) evaluate(at outline.Evaluation) {
	if at.File.Name == shimFile {
		return
	}
	s.at, s.visited[at.Pipe] = at, true
	for _, call := range at.Calls {
		s.call(call)
	}
	if at.Pipe == nil {
		return
	}
	for command := range tmpl.Commands(at.Pipe) {
		for _, arg := range command.Args {
			s.operand(arg)
		}
	}
	offset := at.File.SpanOf(at.Pipe.Cmds[0]).Start
	switch e := at.Scope.Operand(at.Pipe); {
	case at.Kind == tmpl.If, at.Kind == tmpl.With:
		s.tested(offset, e)
	case at.Kind == tmpl.Range:
		s.whole(offset, e, false, "ranged over")
	case at.Kind == tmpl.Action && len(at.Pipe.Decl) == 0:
		s.whole(offset, e, true, "printed whole")
	}
}

// whole refuses a use of all the keys of a section that loses the old key or gains the new.
func (s *survey) whole(offset int, e *outline.Expr, wrapped bool, how string) {
	if sections := above(e, s.Old, wrapped); len(sections) > 0 {
		s.refuse(offset, "%s is %s, and %s with it", named(sections[0]), how, s.Old)
	} else if sections := above(e, s.New, wrapped); len(sections) > 0 {
		s.refuse(offset, "%s is %s, so %s would show there", named(sections[0]), how, s.New)
	}
}

func (s *survey) tested(offset int, e *outline.Expr) {
	for _, section := range slices.Concat(above(e, s.Old, false), above(e, s.New, false)) {
		s.tests = append(s.tests, test{s.place(offset), section})
	}
}

func (s *survey) call(call outline.Invocation) {
	args := call.Args
	switch name := call.Func; {
	case len(args) == 0, slices.Contains([]string{"dict", "list", "tuple", "first", "last", "kindIs", "kindOf", "typeIs", "typeOf"}, name):
	case slices.Contains([]string{"index", "get", "hasKey", "dig", "set", "unset"}, name):
		if s.lookup(call); name == "set" && len(args) == 3 {
			s.whole(call.Pos, args[2], true, "stored in another map")
		}
	case slices.Contains([]string{"not", "empty", "eq", "ne", "and", "or", "coalesce", "ternary", "required"}, name),
		name == "default" && len(args) == 2 && len(sources(&outline.Expr{Op: outline.Call, Func: name, Args: args})) == 2:
		for _, arg := range args {
			s.tested(call.Pos, arg)
		}
	case slices.Contains(merges, name) && args[0].Op == outline.Value:
		for _, arg := range args {
			s.whole(call.Pos, arg, false, "merged in place")
		}
	case handsOn(name):
	case name == "include" && len(args) == 2:
		s.include(call)
	case name == "tpl" && len(args) == 2:
		s.expands = true
		s.whole(call.Pos, args[0], true, "passed to tpl")
		s.context(call.Pos, args[1], "the context of tpl")
	default:
		for _, arg := range args {
			s.whole(call.Pos, arg, true, "passed whole to "+name)
		}
	}
}

// context checks what is given to a template that is not known: it may have the values only as .Values.
func (s *survey) context(offset int, e *outline.Expr, how string) {
	values, isSection := section(e.Field("Values"))
	if !isSection || len(values) > 0 || slices.ContainsFunc(slices.Concat(above(e, s.Old, true), above(e, s.New, true)), func(p change.Path) bool { return len(p) > 0 }) {
		s.whole(offset, e, true, how)
	}
}

func (s *survey) include(call outline.Invocation) {
	name, literal := call.Args[0].Text()
	isFile := strings.Contains(name, "/templates/")
	call.Args[0].Visit(func(e *outline.Expr) {
		isFile = isFile || e.Op == outline.Context && e.Path.Within(change.Path{"Template"})
	})
	switch dot := call.Args[1]; {
	case literal && s.outline.Helper(name) != nil:
	case literal && s.partial && !isFile && (hasRoot(dot) || len(above(dot, s.Old, true)) > 0):
		refusal := s.refusal(call.Pos, fmt.Sprintf("the helper %s may read %s, and nothing here defines it", name, s.Old))
		refusal.absent = name
		s.refusals = append(s.refusals, refusal)
	default:
		s.computes = s.computes || !isFile
		s.context(call.Pos, dot, "passed to a template whose name is worked out")
	}
}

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
				return &outline.Expr{Op: outline.Choice, Options: []outline.Option{{Expr: &outline.Expr{Op: outline.Value, Path: next}}, {Expr: &outline.Expr{}}}}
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
		if field == "Values" && (e.Op == outline.Unknown || e.Op == outline.Context && !slices.Contains(e.Path, "Subcharts")) {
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
