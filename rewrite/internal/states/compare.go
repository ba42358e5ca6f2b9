package states

import (
	"slices"
	"strings"
	"unicode"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/render"
	"chartmod/rewrite/outline"
)

// compare meets a comparison by changing one side to suit the other.
func (s *search) compare(e *outline.Expr, want bool, state State) goal {
	a, b := e.Args[0], e.Args[1]
	left, _ := s.eval(a, state)
	right, _ := s.eval(b, state)
	var ways []goal
	try := func(side *outline.Expr, values ...any) {
		for _, value := range values {
			if way := s.equal(side, value); e.Is("contains", "hasPrefix") && isPunctuation(value) {
				ways = append(ways, all(way, unsure))
			} else {
				ways = append(ways, way)
			}
		}
	}
	switch {
	case e.Is("hasKey") && a.Op == outline.Value:
		return s.truth(&outline.Expr{Op: outline.Value, Path: a.Path.Child(text(right))}, want)
	case e.Is("kindIs", "typeIs") && b.Op == outline.Value:
		try(b, s.Fill(b.Path, state))
		for _, t := range []change.Type{change.String, change.Object, change.Array, change.Boolean, change.Number} {
			ways = append(ways, all(s.equal(b, s.Sample(b.Path, t, Spec{})), unsure))
		}
		try(b, nil)
	case e.Is("has"):
		list, _ := right.([]any)
		try(b, append(slices.Clone(list), left), []any{})
		try(a, append(slices.Clone(list), render.Placeholder)...)
	case e.Is("contains", "hasPrefix"): // A string that is asked for {{ goes to tpl, and must be a whole template.
		try(b, strings.Replace(text(left), "{{", "{{ .Release.Name }}", 1), render.Placeholder)
	case e.Is("semverCompare"):
		versions := []any{strings.TrimLeft(strings.Fields(text(left) + " 1")[0], "<>=^~v"), "1.9.0", "1.20.0", "99.0.0"}
		ways = each(versions, func(version any) goal {
			return func(state State, next func(State) bool) bool {
				state.KubeVersion = strings.TrimSuffix(text(version), "-0")
				return !s.Pinned && state.Check() == nil && next(state.Ranked(Possible))
			}
		})
		if !s.Pinned {
			try(b, versions...)
		}
	case e.Is("eq", "ne") && e.Is("eq") == want:
		for _, other := range e.Args[1:] {
			value, _ := s.eval(other, state)
			try(a, value)
		}
		try(b, left)
	case e.Is("eq", "ne"):
		ways = append(ways, s.truth(a, !Truthy(left)), s.truth(b, !Truthy(right)))
		ways = slices.Insert(ways, 0, s.equal(a, other(left)), s.equal(b, other(right)))
	case a.Is("len") && len(a.Args) == 1 && a.Args[0].Op == outline.Value && s.plenty && number(left) <= number(right):
		ways = append(ways, s.assign(a.Args[0].Path, s.Fill(a.Args[0].Path, state)), s.truth(a.Args[0], false))
	case e.Is("gt", "ge", "lt", "le"):
		try(a, near(right)...)
		try(b, near(left)...)
	default:
		try(a, near(number(right))...)
		try(b, near(number(left))...)
		ways = []goal{all(either(ways...), unsure)} // Nothing says that the value is a number.
	}
	return all(either(ways...), func(state State, next func(State) bool) bool {
		value, known := s.eval(e, state)
		return (!known || Truthy(value) == want) && next(state)
	})
}

// equal makes an expression give a value.
func (s *search) equal(e *outline.Expr, value any) goal {
	return s.unless(e, func(now any) bool { return same(now, value) }, func(State) goal {
		switch last := len(e.Args) - 1; {
		case e.Op == outline.Value:
			return s.assign(e.Path, value)
		case e.Op == outline.Context && e.Path.Equal(change.Path{"Release", "Namespace"}) && text(value) != "":
			return func(state State, next func(State) bool) bool {
				state.Namespace = text(value)
				return next(state.Ranked(Documented))
			}
		case e.Op == outline.Choice, e.Is("include"):
			return s.outputs(e, value != "", func(output *outline.Expr) goal {
				if e.Op == outline.Choice && output != e.Options[0].Expr && len(output.Values())+len(output.Args) > 0 {
					return all(s.equal(output, value), unsure) // The word is more likely meant for the later assignment.
				}
				return s.equal(output, value)
			})
		case e.Is("len") && last == 0:
			return s.truth(e.Args[0], Truthy(value))
		case e.Is("typeOf", "kindOf") && last == 0, e.Is("printf") && last == 1 && e.Args[0].Literal == "%T":
			kind := &outline.Expr{Op: outline.Literal, Literal: value}
			return s.truth(&outline.Expr{Op: outline.Call, Func: "kindIs", Args: []*outline.Expr{kind, e.Args[last]}}, true)
		case e.Is("toString", "quote") && last == 0 && (value == "true" || value == "false"):
			return s.equal(e.Args[0], value == "true")
		case e.Is("ternary") && last == 2:
			return either(
				all(s.equal(e.Args[0], value), s.truth(e.Args[2], true)),
				all(s.equal(e.Args[1], value), s.truth(e.Args[2], false)))
		case e.Is("and", "or", "not") && (value == "true" || value == "false"):
			return s.truth(e, value == "true")
		default:
			return either(each(choices(e), func(arg *outline.Expr) goal { return s.equal(arg, value) })...)
		}
	})
}

// zero returns the empty value of the same type.
func zero(value any) any {
	return map[change.Type]any{
		change.String: "", change.Boolean: false, change.Number: 0.0,
		change.Array: []any{}, change.Object: map[string]any{},
	}[change.TypeOf(value)]
}

// other returns a value of the same type that differs.
func other(value any) any {
	switch value := value.(type) {
	case bool:
		return !value
	case float64:
		return value + 1
	default:
		return render.Placeholder
	}
}

// near returns a value, and one of its type on either side of it.
func near(value any) []any {
	if word, isText := value.(string); isText && word != "" {
		return []any{word + "1", word, word[:len(word)-1]}
	}
	return []any{number(value) + 1, number(value), number(value) - 1}
}

// isPunctuation reports whether a value is only a mark that a real one may have, as in `contains ":" .Values.range`.
func isPunctuation(value any) bool {
	isLetterOrDigit := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	return text(value) != "" && !strings.ContainsFunc(text(value), isLetterOrDigit)
}
