package outline

import (
	"slices"
	"strings"

	"chartmod/rewrite/tmpl"
)

// The outline follows three calls that name no helper as if they did: tpl of a file, an include of a computed name,
// and a library's call of a helper whose name it was handed.

// maxTargets is how many helpers a computed name may stand for.
const maxTargets = 8

// targets returns the action once for each helper that it may call, as a plain include, with the condition for that.
func (w *walker) targets(e *Expr, f frame) (options []Option) {
	if e.Is("indent", "nindent", "trim") && !e.Borrowed && len(e.Args) > 0 {
		last := len(e.Args) - 1
		options = w.targets(e.Args[last], f)
		for i, option := range options {
			options[i].Expr = e.with(last, option.Expr)
		}
		return options
	}
	if !e.Is("tpl", "include") || e.Borrowed || len(e.Args) != 2 {
		return nil
	}
	including := func(name string) *Expr {
		call := e.with(0, &Expr{Op: Literal, Literal: name})
		call.Func = "include"
		return call
	}
	if source := e.Args[0]; e.Is("tpl") && source.Is("Files.Get") && len(source.Args) == 1 {
		if name, _ := source.Args[0].Text(); IsTplFile(name) && w.Helper(name) != nil {
			return []Option{{f.guards, including(name)}}
		}
	}
	prefix, value, suffix := computedName(e)
	for _, name := range w.namesLike(prefix, suffix) {
		h, word := w.Helper(name), &Expr{Op: Literal, Literal: name[len(prefix) : len(name)-len(suffix)]}
		isNamed := &Expr{Op: Call, Func: "eq", Args: []*Expr{value, word}}
		guard := &Guard{Expr: isNamed, Want: true, File: h.File, Branch: h.Node.Branches[0], Outer: f.guards}
		options = append(options, Option{guard, including(name)})
	}
	return options
}

// computedName matches `include (printf "PREFIX%sSUFFIX" VALUE)` and `include (print "PREFIX" VALUE)`.
func computedName(call *Expr) (prefix string, value *Expr, suffix string) {
	name := call.Args[0]
	if !call.Is("include") || !name.Is("printf", "print") || len(name.Args) != 2 || name.Args[1].Op != Value {
		return "", nil, ""
	}
	prefix, _ = name.Args[0].Text()
	if name.Is("printf") {
		prefix, suffix, _ = strings.Cut(prefix, "%s")
	}
	return prefix, name.Args[1], suffix
}

// namesLike returns the chart's own helpers that print whole objects, and whose names start and end like that.
// A helper that prints less than an object often shares the prefix by chance, so it is left out.
func (w *walker) namesLike(prefix, suffix string) []string {
	if prefix == "" {
		return nil
	}
	names := slices.DeleteFunc(w.HelperNames(), func(name string) bool {
		fits := len(name) > len(prefix+suffix) && strings.HasPrefix(name, prefix) && strings.HasSuffix(name, suffix)
		return !fits || !w.Helper(name).Own || !slices.Contains([]string{"apiVersion", "kind"}, w.Helper(name).FirstKey())
	})
	if len(names) > maxTargets {
		return nil
	}
	return names
}

// with returns a call with another argument.
func (e *Expr) with(i int, arg *Expr) *Expr {
	call := *e
	call.Args, call.expansion = slices.Clone(e.Args), nil
	call.Args[i] = arg
	return &call
}

// eachTarget walks an action once for each of its targets, or else as it is written.
func (w *walker) eachTarget(node *tmpl.Node, e *Expr, rest string, f frame) {
	targets := w.targets(e, f)
	if len(targets) == 0 {
		w.action(node, e, rest, f)
	}
	for i, target := range targets {
		if i == 0 {
			w.read(e, Passed, nil, f)
		} else { // Each prints a whole object.
			w.endLine()
			w.startDocument(f.file, w.doc.Detached)
		}
		inner := f
		inner.guards = target.Guards
		w.action(node, target.Expr, rest, inner)
	}
}

// callBack walks the chart's own helpers whose names a library's helper is given beside the top context:
//
//	{{ include "common.merge" (list . "web.deployment" "common.deployment") }}
func (w *walker) callBack(argument *Expr, f frame) {
	top := slices.IndexFunc(argument.Args, (*Expr).IsRoot)
	if top < 0 || !argument.Is("list", "tuple", "dict") {
		return
	}
	for _, item := range argument.Args {
		name, _ := item.Text()
		if h := w.Helper(name); h != nil && h.Own && w.follows(h) {
			w.detach(h, argument.Args[top], f)
		}
	}
}

// ChoosesAHelper reports whether the guard is written nowhere, and stands for a computed name being that of its helper.
func (g *Guard) ChoosesAHelper() bool {
	return g != nil && g.Branch != nil && g.Branch.Kind == tmpl.Define
}
