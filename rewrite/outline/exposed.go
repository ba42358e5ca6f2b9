package outline

import (
	"slices"
	"text/template/parse"

	"chartmod/rewrite/change"
)

// Exposed reports whether a key at path would show in the render even while it is empty: a template asks
// whether it is there, or a section above it is used whole or is merged with defaults that the key would hide.
func (o *Outline) Exposed(path change.Path) bool {
	for i := range path {
		if o.Used(path[:i], Dumped) {
			return true
		}
	}
	return o.Used(path, Probed) || o.Used(path.Parent(), Ranged, Paired) ||
		slices.ContainsFunc(o.sought, path.Equal) || slices.ContainsFunc(o.merged, path.Parent().Within)
}

// MayBeText reports whether a template asks if a value is a string.
func (o *Outline) MayBeText(path change.Path) bool {
	return slices.ContainsFunc(o.textOrNot, path.Equal)
}

// noteDefaults records where a call gives a default only to values that are absent, and not to empty ones.
func (o *Outline) noteDefaults(e *Expr) {
	note := func(into *[]change.Path, values ...*Expr) {
		for _, value := range values {
			for value.Is("deepCopy", "mustDeepCopy", "omit", "default") && len(value.Args) > 0 {
				value = copied(value)
			}
			if value.Op == Value && !slices.ContainsFunc(*into, value.Path.Equal) {
				*into = append(*into, value.Path)
			}
		}
	}
	switch command, _ := e.Node.(*parse.CommandNode); {
	case e.Op != Call || len(e.Args) < 2:
	case e.Is("merge", "mustMerge", "mergeOverwrite", "mustMergeOverwrite"):
		note(&o.merged, e.Args...)
	case e.Is("default") && command != nil && command.Args[0].String() == "dig":
		note(&o.sought, e.Args[1])
	case e.Is("kindIs", "typeIs") && (e.Args[0].Literal == "invalid" || e.Args[0].Literal == "<nil>"):
		note(&o.sought, e.Args[1])
	case e.Is("kindIs", "typeIs") && e.Args[0].Literal == "string":
		note(&o.textOrNot, e.Args[1])
	case e.Is("pluck"):
		for _, section := range e.Args[1:] {
			note(&o.sought, section.index(e.Args[0]))
		}
	}
}

// copied returns the map that a call hands on: the first argument of omit, and the last of the others.
func copied(call *Expr) *Expr {
	if call.Is("omit") {
		return call.Args[0]
	}
	return call.Args[len(call.Args)-1]
}
