package patterns

import (
	"fmt"
	"slices"
	"strconv"
	"text/template/parse"

	"chartmod/patterns/internal/dot"
	"chartmod/patterns/internal/splice"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/outline"
)

// operators are those of semverCompare for the functions that compare.
var operators = map[string]string{"gt": ">=", "ge": ">=", "lt": "<", "le": "<"}

// minorsAsText matches a minor version that is compared as text, by which "34" is less than "7":
//
//	{{- if ge .Capabilities.KubeVersion.Minor "7" }}
func minorsAsText(pass *rewrite.Pass) []change.Proposal {
	var losses []dot.Loss
	for _, o := range pass.Operands() {
		isTheMinor := o.Op == outline.Context && o.Path.Equal(change.Path{"Capabilities", "KubeVersion", "Minor"})
		if !isTheMinor || len(o.Calls) == 0 {
			continue
		}
		call := o.Calls[len(o.Calls)-1]
		command, _ := call.Node.(*parse.CommandNode)
		root, hasRoot := dot.Root(o.Step.Scope)
		if operators[call.Func] == "" || command == nil || len(command.Args) != 3 || command.Args[1] != o.Node || !hasRoot {
			continue
		}
		text, _ := call.Args[1].Text()
		minor, err := strconv.Atoi(text)
		target := int(pass.Target())
		if err != nil || (strconv.Itoa(target) < text) == (target < minor) {
			continue
		}
		if slices.Contains([]string{"gt", "le"}, call.Func) {
			minor++
		}
		if root == "." {
			root = ""
		}
		test := fmt.Sprintf(`semverCompare "%s1.%d-0" %s.Capabilities.KubeVersion.Version`, operators[call.Func], minor, root)
		losses = append(losses, dot.Loss{
			Operand: o, Edit: splice.Replace(o.Step.File, o.Step.File.SpanOf(command), test), Sure: true,
			Message: fmt.Sprintf("the minor version is compared as text, which takes 1.%d for older than 1.%s", target, text),
		})
	}
	return dot.Proposals(pass, losses)
}
