package rename

import (
	"fmt"
	"slices"
	"strings"
	"text/template/parse"

	"chartmod/rewrite/change"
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
	return &survey{
		Move: m.Move, outline: m.Prover.Outline, partial: m.Partial(),
		edits: map[outline.Place][][]change.Edit{}, visited: map[*parse.PipeNode]bool{}, touched: map[string]bool{},
	}
}

func (s *survey) trace(file *tmpl.File, nodes []*tmpl.Node) traits {
	s.traits = &traits{}
	if !s.outline.Trace(file, nodes, s.evaluate) {
		s.refusals = append(s.refusals, Refusal{
			File:   file.Name,
			Reason: fmt.Sprintf("with its helpers expanded, it passes the limit of %d actions", outline.MaxSites),
		})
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
		reason += fmt.Sprintf(", in a subchart's helper (%s:%d)", s.at.File.Name,
			1+strings.Count(s.at.File.Text[:offset], "\n"))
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
	case len(args) == 0,
		slices.Contains([]string{"dict", "list", "tuple", "first", "last", "kindIs", "kindOf", "typeIs", "typeOf"}, name):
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
	isBelowTop := func(p change.Path) bool { return len(p) > 0 }
	if !isSection || len(values) > 0 ||
		slices.ContainsFunc(slices.Concat(above(e, s.Old, true), above(e, s.New, true)), isBelowTop) {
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
