package dot

import (
	"slices"
	"strings"
	"text/template/parse"

	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/outline"
	"chartmod/rewrite/tmpl"
)

// Shadows matches a variable that is declared again in a branch, where nothing reads it, while the outer one is read
// afterwards:
//
//	{{ $names := list }}{{ if .Values.names }}{{ $names := .Values.names }}{{ end }}{{ range $names }}
func Shadows(pass *rewrite.Pass) (losses []Loss) {
	for _, step := range pass.Steps {
		if step.Expr == nil || step.Opens != nil || step.In == nil || step.Guards == nil || step.Guards.File != step.File {
			continue
		}
		i := slices.IndexFunc(step.In.Body, func(node *tmpl.Node) bool { return node.Start == step.Start })
		if i < 0 || !isShadow(step.In.Body[i], step.File) || step.Expr.Calls("set", "unset", "required", "fail") {
			continue
		}
		variable := step.In.Body[i].Tag.Pipe.Decl[0]
		at := int(variable.Pos) + strings.Index(step.File.Text[variable.Pos:], ":=")
		losses = append(losses, Loss{
			Operand: outline.Operand{Expr: &outline.Expr{Node: variable}, Step: step}, Sure: true,
			Edit:    change.Edit{File: step.File.Name, Start: at, End: at + len(":")},
			Message: variable.Ident[0] + " is declared again, so the new value is lost at the end of the branch",
		})
	}
	return losses
}

func isShadow(node *tmpl.Node, file *tmpl.File) bool {
	name := declared(node)
	if name == "" || strings.HasPrefix(name, "$_") {
		return false
	}
	// A call such as `merge $labels .more` changes the map in place, and its result is not needed.
	for command := range tmpl.Commands(node.Tag.Pipe) {
		function, isCall := command.Args[0].(*parse.IdentifierNode)
		if isCall && strings.Contains(strings.ToLower(function.Ident), "merge") {
			return false
		}
	}
	for inner := node; inner != nil && inner.Kind != tmpl.Define; inner = inner.Parent() {
		siblings := file.Nodes
		if inner.In != nil {
			siblings = inner.In.Body
		}
		i := slices.Index(siblings, inner)
		outer := slices.IndexFunc(siblings[:i], func(other *tmpl.Node) bool { return declared(other) == name })
		if inner == node && (outer >= 0 || reads(siblings[i+1:], name)) {
			return false
		} else if outer >= 0 {
			isTheSameValue := siblings[outer].Tag.Pipe.String() == node.Tag.Pipe.String()
			return !isTheSameValue && reads(siblings[i+1:], name)
		}
	}
	return false
}

// declared returns the variable that an action declares, or "".
func declared(node *tmpl.Node) string {
	if pipe := node.Tag.Pipe; node.Kind == tmpl.Action && len(pipe.Decl) == 1 && !pipe.IsAssign {
		return pipe.Decl[0].Ident[0]
	}
	return ""
}

// reads reports whether some nodes read a variable before they declare it again.
func reads(nodes []*tmpl.Node, name string) bool {
	for _, node := range nodes {
		inBranch := func(branch *tmpl.Branch) bool { return reads(branch.Body, name) }
		inPipe := func(pipe *parse.PipeNode) bool { return mentions(pipe, name) }
		if slices.ContainsFunc(node.Pipes(), inPipe) || slices.ContainsFunc(node.Branches, inBranch) {
			return true
		}
		if declared(node) == name {
			break
		}
	}
	return false
}

func mentions(pipe *parse.PipeNode, name string) bool {
	for command := range tmpl.Commands(pipe) {
		for _, arg := range command.Args {
			if variable, ok := arg.(*parse.VariableNode); ok && variable.Ident[0] == name {
				return true
			}
		}
	}
	return false
}
