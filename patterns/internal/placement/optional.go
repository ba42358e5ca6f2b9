package placement

import (
	"slices"
	"text/template/parse"

	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/outline"
)

// optionalSections counts the sections above a value, from the outermost that may be missing while a pod renders.
func (p *Planner) optionalSections(pod *rewrite.Pod, path change.Path) int {
	count := 0
	for section := path.Parent(); len(section) > 0 && !slices.Contains(section, change.Each); {
		// Under --reuse-values a release has only the sections of the old values.yaml.
		if change.TypeOf(p.pass.Default(section)) != change.Object || p.mayBeNull(pod, section) {
			count = len(path) - len(section)
		}
		section = section.Parent()
	}
	return count
}

// mayBeNull reports whether the chart renders a pod even where a user sets a section to null.
func (p *Planner) mayBeNull(pod *rewrite.Pod, section change.Path) bool {
	if slices.ContainsFunc(switches(pod), func(path change.Path) bool { return path.Within(section) }) {
		return false // the pod is gone with the section
	}
	isChecked := p.pass.Used(section, outline.Tested, outline.Probed)
	return !slices.ContainsFunc(p.pass.ReadsBelow(section), func(read *outline.Read) bool {
		// In {{ if and .Values.a .Values.a.b }} the second operand runs only where the section is there.
		mayBeSkipped := isChecked && read.Use == outline.Tested
		return !mayBeSkipped && pod.Site.Guards.Within(read.Guards) && demands(read, section)
	})
}

// demands reports whether a read fails without a section: .Values.a.b does without a, and (.Values.a).b does not.
func demands(read *outline.Read, section change.Path) bool {
	below := len(read.Path) - len(section)
	switch node := read.Expr.Node.(type) {
	case *parse.FieldNode:
		return below < len(node.Ident)
	case *parse.VariableNode: // a variable may be nil, and $a.b is then nil too
		return below < len(node.Ident)-1
	case *parse.ChainNode:
		return below < len(node.Field)
	case *parse.CommandNode:
		return node.Args[0].String() == "index" && below <= len(node.Args)-2
	}
	return false
}
