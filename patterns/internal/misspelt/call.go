package misspelt

import (
	"regexp"
	"text/template/parse"

	"chartmod/patterns/internal/dot"
	"chartmod/patterns/internal/splice"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/outline"
	"chartmod/rewrite/tmpl"
)

// verb is what printf would fill in, and print leaves as it is.
var verb = regexp.MustCompile(`%[sdvq]`)

// Calls matches a call of the wrong function, or with an argument too many or too few.
func Calls(pass *rewrite.Pass) []change.Proposal {
	var losses []dot.Loss
	for _, o := range pass.Operands() {
		if len(o.Calls) == 0 {
			continue
		}
		call := o.Calls[len(o.Calls)-1]
		command, _ := call.Node.(*parse.CommandNode)
		isFirstArgument := command != nil && !call.Borrowed && len(command.Args) > 1 && command.Args[1] == o.Node
		if !isFirstArgument {
			continue
		}
		if loss := miswritten(pass, o, call, command); loss.Message != "" {
			losses = append(losses, loss)
		}
	}
	return dot.Proposals(pass, losses)
}

// miswritten returns what is wrong with a call. The loss of a sound one has no message.
func miswritten(pass *rewrite.Pass, first outline.Operand, call *outline.Expr, command *parse.CommandNode) dot.Loss {
	file, loss := first.Step.File, dot.Loss{Operand: first}
	function := file.SpanOf(command.Args[0])
	text, isText := first.Text()
	switch count := len(call.Args); {
	case call.Is("print") && isText && count > 1 && len(verb.FindAllString(text, -1)) == count-1:
		loss.Message = "print leaves " + text + " as it is written, where printf would fill it in"
		loss.Edit, loss.Printed = splice.Replace(file, function, "printf"), text
	case call.Is("tpl") && isText && pass.Helper(text) != nil:
		loss.Message = "tpl prints the name of the helper " + text + ", where include would call it"
		loss.Edit, loss.Printed = splice.Replace(file, function, "include"), text
	case call.Is("tpl") && count == 1:
		if root, found := dot.Root(first.Step.Scope); found {
			loss.Message, loss.Edit = "tpl lacks its context", splice.Insert(file, first.Span().End, " "+root)
		}
	case call.Is("toYaml", "toJson") && count == 2 && len(command.Args) == 3 && call.Args[1].IsRoot():
		context := tmpl.Span{Start: first.Span().End, End: file.SpanOf(command.Args[2]).End}
		loss.Message, loss.Edit = call.Func+" takes no context", splice.Replace(file, context, "")
	}
	return loss
}
