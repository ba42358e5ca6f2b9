package rename

import (
	"slices"

	"chartmod/rewrite/change"
	"chartmod/rewrite/outline"
)

// maxVisits bounds a walk of an expression, which variables can make exponential.
const maxVisits = 2000

var merges = []string{"merge", "mustMerge", "mergeOverwrite", "mustMergeOverwrite"}

// handsOn reports whether a function returns one of its arguments, or a map with their keys.
func handsOn(function string) bool {
	return slices.Contains(merges, function) || slices.Contains([]string{
		"default", "required", "coalesce", "or", "and", "ternary", "deepCopy", "mustDeepCopy", "omit", "pick", "set", "unset",
	}, function)
}

// sources returns the arguments that a call, or a variable, may hand on.
func sources(e *outline.Expr) []*outline.Expr {
	switch {
	case e.Op == outline.Choice:
		var all []*outline.Expr
		for _, option := range e.Options {
			all = append(all, option.Expr)
		}
		return all
	case e.Op != outline.Call || !handsOn(e.Func) || len(e.Args) == 0:
		return nil
	case e.Is("omit", "pick", "set", "unset"):
		return e.Args[:1]
	case e.Is("required"):
		return e.Args[1:]
	}
	return slices.DeleteFunc(slices.Clone(e.Args), func(arg *outline.Expr) bool {
		return arg.Is("dict") && len(arg.Args) == 0
	})
}

// section returns the one section that an expression is, as `.Values.a | default dict` is a.
func section(e *outline.Expr) (change.Path, bool) {
	for e.Op != outline.Value {
		inner := sources(e)
		if len(inner) != 1 || e.Is("omit", "pick") {
			return nil, false
		}
		e = inner[0]
	}
	return e.Path, true
}

// above returns the sections above a key that an expression may be, or have the
// keys of. With wrapped, it also looks into the dicts and lists that templates build.
func above(e *outline.Expr, key change.Path, wrapped bool) []change.Path {
	left := maxVisits
	var visit func(*outline.Expr) []change.Path
	visit = func(e *outline.Expr) (found []change.Path) {
		if left--; left < 0 {
			return nil
		}
		if e.Op == outline.Value && len(e.Path) < len(key) && key.Within(e.Path) {
			return []change.Path{e.Path}
		}
		inner := sources(e)
		if wrapped && e.Is("dict", "list", "tuple") {
			inner = e.Args
		}
		for _, source := range inner {
			found = append(found, visit(source)...)
		}
		return slices.DeleteFunc(found, func(path change.Path) bool { return drops(e, key[len(path)]) })
	}
	return visit(e)
}

// drops reports whether an omit or a pick is sure to leave a key out.
func drops(e *outline.Expr, step string) bool {
	if !e.Is("omit", "pick") {
		return false
	}
	named, computed := false, false
	for _, arg := range e.Args[1:] {
		text, literal := arg.Text()
		named, computed = named || text == step, computed || !literal
	}
	return e.Is("omit") && named || e.Is("pick") && !named && !computed
}

// isWalked reports whether a variable is led down the values by computed keys, as
// a library does to find the section whose name it is given.
func isWalked(e *outline.Expr) bool {
	return e.Op == outline.Choice &&
		slices.ContainsFunc(e.Values(), func(value *outline.Expr) bool { return slices.Contains(value.Path, change.Each) })
}

// hasRoot reports whether an expression holds the top context.
func hasRoot(e *outline.Expr) (found bool) {
	e.Visit(func(e *outline.Expr) { found = found || e.IsRoot() })
	return found
}

// named returns how a message names a section.
func named(path change.Path) string {
	if len(path) == 0 {
		return ".Values"
	}
	return path.String()
}
