package states

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/render"
	"chartmod/rewrite/outline"
)

// maxFuel bounds the work on one question, which variables and helpers can make exponential.
// Evaluating an expression costs one, and setting a value settingFuel. A question that only widens a proof gets less.
const (
	maxFuel     = 20_000
	spareFuel   = 3_000
	settingFuel = 20
)

// A search is one question to the solver.
type search struct {
	*Solver
	fuel int
}

func (s *Solver) search() *search { return &search{s, maxFuel} }

// Holds reports whether all the guards hold; known is false where only a render can tell.
func (s *Solver) Holds(guards *outline.Guard, state State) (holds, known bool) {
	return s.search().holds(guards, state)
}

func (s *search) holds(guards *outline.Guard, state State) (holds, known bool) {
	known = true
	for g := guards; g != nil; g = g.Outer {
		value, ok := s.eval(g.Expr, state)
		if ok && Truthy(value) != g.Want {
			return false, true
		}
		known = known && ok
	}
	return true, known
}

// eval works out the functions that conditions are made of.
func (s *search) eval(e *outline.Expr, state State) (value any, known bool) {
	if s.fuel--; s.fuel < 0 {
		return nil, false
	}
	switch e.Op {
	case outline.Literal:
		return e.Literal, true
	case outline.Value:
		return Get(state.Values, e.Path), len(e.Path) == 0 || e.Path[0] != change.Each // else its name is computed
	case outline.Context:
		switch e.Path.Last() {
		case "IsUpgrade":
			return state.Upgrade, true
		case "IsInstall":
			return !state.Upgrade, true
		case "Namespace":
			return cmp.Or(state.Namespace, "default"), e.Path[0] == "Release"
		case "GitVersion", "Version":
			return state.Version(), e.Path[0] == "Capabilities"
		}
	case outline.Choice:
		for _, option := range e.Options {
			if holds, known := s.holds(option.Guards, state); holds {
				value, ok := s.eval(option.Expr, state)
				return value, ok && known
			}
		}
	case outline.Call:
		return s.evalCall(e, state)
	}
	return nil, false
}

// choices returns the arguments of a function that takes the first one that is set, in that order.
func choices(e *outline.Expr) []*outline.Expr {
	if e.Is("default") && len(e.Args) == 2 {
		return []*outline.Expr{e.Args[1], e.Args[0]}
	}
	return e.Args
}

// usualArguments is how many fit in a list that is not allocated.
const usualArguments = 3

func (s *search) evalCall(e *outline.Expr, state State) (result any, known bool) {
	switch e.Func {
	case "merge", "mergeOverwrite", "deepCopy", "concat":
		return s.evalJoined(e, state)
	case "and", "or", "default", "coalesce":
		known = true
		for _, arg := range choices(e) {
			value, ok := s.eval(arg, state)
			if ok && Truthy(value) != (e.Func == "and") {
				return value, true
			}
			result, known = value, known && ok
		}
		return result, known
	case "include":
		return s.evalInclude(e, state)
	case "tpl":
		if len(e.Args) > 0 {
			return s.eval(e.Args[0], state)
		}
	}
	args := make([]any, 0, usualArguments)
	for _, arg := range e.Args {
		value, ok := s.eval(arg, state)
		if !ok {
			return nil, false
		}
		args = append(args, value)
	}
	switch {
	case e.Func == "list":
		return append([]any{}, args...), true
	case e.Func == "dict" && len(args) == 0:
		return map[string]any{}, true
	case e.Func == "eq" && len(args) > 1:
		return slices.ContainsFunc(args[1:], func(other any) bool { return same(args[0], other) }), true
	case e.Func == "ternary" && len(args) == 3:
		if Truthy(args[2]) {
			return args[0], true
		}
		return args[1], true
	case len(args) == 1:
		return unary(e.Func, args[0], state)
	case len(args) == 2:
		return binary(e.Func, args[0], args[1])
	}
	return nil, false
}

// evalJoined works out a merge of maps, or a list of lists, of which one at most is not empty.
func (s *search) evalJoined(e *outline.Expr, state State) (result any, known bool) {
	for _, arg := range e.Args {
		value, ok := s.eval(arg, state)
		if !ok || Truthy(value) && Truthy(result) {
			return nil, false
		}
		if !Truthy(result) {
			result = value
		}
	}
	return result, true
}

func (s *search) evalInclude(e *outline.Expr, state State) (any, bool) {
	expansion := s.Outline.Expand(e)
	if expansion == nil {
		return nil, false
	}
	if len(state.APIVersions) > 0 || s.printed == nil {
		return s.evalOutputs(expansion, state)
	}
	key := inclusion{expansion, state.ID()}
	result, isOld := s.printed[key]
	if isOld && result.cost <= s.fuel {
		s.fuel -= result.cost
		return result.text, result.known
	}
	fuel := s.fuel
	result.text, result.known = s.evalOutputs(expansion, state)
	if result.cost = fuel - s.fuel; s.fuel >= 0 {
		s.printed[key] = result
	}
	return result.text, result.known
}

// An inclusion is a call of a helper in a state. All lines below a condition that has one ask for it.
type inclusion struct {
	*outline.Expansion
	state string
}

type printed struct {
	text  any
	known bool
	cost  int // in fuel
}

func (s *search) evalOutputs(expansion *outline.Expansion, state State) (any, bool) {
	var printed strings.Builder
	for _, output := range expansion.Outputs {
		holds, known := s.holds(output.Guards, state)
		if !holds {
			continue
		}
		value, ok := s.eval(output.Expr, state)
		if !known || !ok {
			return nil, false
		}
		printed.WriteString(text(value))
	}
	return printed.String(), true
}

func unary(function string, arg any, state State) (any, bool) {
	switch function {
	case "not", "empty":
		return !Truthy(arg), true
	case "toString", "print", "trim":
		return strings.TrimSpace(text(arg)), true
	case "lower":
		return strings.ToLower(text(arg)), true
	case "upper":
		return strings.ToUpper(text(arg)), true
	case "int", "int64", "float64", "atoi":
		return number(arg), true
	case "until":
		return number(arg) >= 1, true
	case "len":
		object, _ := arg.(map[string]any)
		list, _ := arg.([]any)
		word, _ := arg.(string)
		return float64(len(object) + len(list) + len(word)), true
	case "Capabilities.APIVersions.Has":
		return state.Has(text(arg)), true
	}
	return nil, false
}

func binary(function string, a, b any) (any, bool) {
	switch function {
	case "required":
		return b, true
	case "ne":
		return !same(a, b), true
	case "gt":
		return order(a, b) > 0, true
	case "ge":
		return order(a, b) >= 0, true
	case "lt":
		return order(a, b) < 0, true
	case "le":
		return order(a, b) <= 0, true
	case "contains":
		return strings.Contains(text(b), text(a)), true
	case "hasPrefix":
		return strings.HasPrefix(text(b), text(a)), true
	case "has":
		list, _ := b.([]any)
		return slices.ContainsFunc(list, func(item any) bool { return same(a, item) }), true
	case "hasKey":
		return Get(a, change.Path{text(b)}) != nil, true
	case "kindIs", "typeIs":
		return kinds[text(a)] == change.TypeOf(b), true
	case "semverCompare":
		holds, err := render.SemverCompare(text(a), text(b))
		return holds, err == nil
	}
	return nil, false
}

// kinds maps the words of kindIs and typeIs to types.
var kinds = map[string]change.Type{
	"string": change.String, "bool": change.Boolean,
	"float64": change.Number, "int": change.Integer, "int64": change.Integer,
	"map": change.Object, "map[string]interface {}": change.Object,
	"slice": change.Array, "[]interface {}": change.Array,
}

func same(a, b any) bool {
	return !change.TypeOf(a).Collection() && text(a) == text(b) && (a == nil) == (b == nil)
}

// order compares as gt and lt do: two strings by their bytes, so that "9" comes after "10".
func order(a, b any) int {
	if change.TypeOf(a) == change.String && change.TypeOf(b) == change.String {
		return strings.Compare(text(a), text(b))
	}
	return cmp.Compare(number(a), number(b))
}

func text(value any) string {
	if word, isText := value.(string); isText || value == nil {
		return word
	}
	return fmt.Sprint(value)
}

func number(value any) float64 {
	n, _ := strconv.ParseFloat(text(value), 64) // as in Sprig, what is no number is 0
	return n
}
