package misspelt

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template/parse"

	"chartmod/patterns/internal/dot"
	"chartmod/patterns/internal/misread"
	"chartmod/patterns/internal/splice"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/outline"
	"chartmod/rewrite/tmpl"
)

// braces is an action that only prints a value or a built-in name.
var braces = regexp.MustCompile(`\{\{ *\$?\.((?:Values|Release|Chart)(?:\.\w+)+) *\}\}`)

// Braces matches an action inside a string that is joined to others, where nothing expands it:
//
//	{{ printf "%s %s" "--mode={{ .Values.mode }}" $flags }}
func Braces(pass *rewrite.Pass) (proposals []change.Proposal) {
	done := map[outline.Place]bool{}
	for _, o := range pass.Operands() {
		literal, isString := o.Node.(*parse.StringNode)
		if !isString || !strings.Contains(literal.Text, "{{") || done[o.Place()] || !isUnexpanded(pass, o, literal) {
			continue
		}
		done[o.Place()] = true
		edit, isWritable := withValues(o, literal)
		action, site := braces.FindString(literal.Text), misread.SiteOf(pass, o.Step)
		if !isWritable || site == nil {
			continue
		}
		claim := change.Claim{At: site.ID, Want: change.Want{Lacks: action}, Drops: []change.Region{{}}}
		proposal := dot.At(o, action+" is inside a string, and is printed as it is written")
		proposal.Suspect = true
		proposal.Candidates = []change.Candidate{{Edits: []change.Edit{edit}, Claims: []change.Claim{claim}}}
		proposals = append(proposals, proposal)
	}
	return proposals
}

// isUnexpanded reports whether a string has actions that name this chart's values, and is no way to print braces.
// Such a way is a raw string, or one that is all that its tag prints.
func isUnexpanded(pass *rewrite.Pass, o outline.Operand, literal *parse.StringNode) bool {
	actions := braces.FindAllStringSubmatch(literal.Text, -1)
	if len(actions) != strings.Count(literal.Text, "{{") || literal.Quoted[0] == '`' || len(o.Calls) == 0 {
		return false
	}
	for _, action := range actions {
		if path := change.ParsePath(action[1]); path[0] == "Values" && pass.Default(path[1:]) == nil {
			return false
		}
	}
	call := o.Calls[len(o.Calls)-1]
	mayExpand := func(e *outline.Expr) bool { return e.Is("tpl", "include", "dict", "replace", "fail", "required") }
	isJoined := call.Is("printf", "print", "cat", "default", "ternary", "append") && len(call.Args) > 1
	return isJoined && !slices.ContainsFunc(o.Calls, mayExpand)
}

// withValues returns the edit that makes a string a call of printf, with an argument for each action.
func withValues(o outline.Operand, literal *parse.StringNode) (change.Edit, bool) {
	root, found := dot.Root(o.Step.Scope)
	var operands []string
	format := braces.ReplaceAllStringFunc(strings.ReplaceAll(literal.Text, "%", "%%"), func(action string) string {
		operands = append(operands, strings.TrimSuffix(root, ".")+"."+braces.FindStringSubmatch(action)[1])
		return "%v"
	})
	text := "(printf " + strconv.Quote(format) + " " + strings.Join(operands, " ") + ")"
	call := o.Calls[len(o.Calls)-1]
	command, _ := call.Node.(*parse.CommandNode)
	if command == nil || !call.Is("printf") || command.Args[1] == o.Node {
		return splice.Replace(o.Step.File, o.Span(), text), found
	}
	// printf "%s %s" "--mode={{ .Values.mode }}" $flags becomes printf "--mode=%v %s" .Values.mode $flags.
	outer, isLiteral := command.Args[1].(*parse.StringNode)
	if isLiteral && command.Args[2] == o.Node && strings.HasPrefix(outer.Text, "%s") {
		span := tmpl.Span{Start: o.Step.File.SpanOf(outer).Start, End: o.Span().End}
		text = strconv.Quote(format+outer.Text[2:]) + " " + strings.Join(operands, " ")
		return splice.Replace(o.Step.File, span, text), found
	}
	return splice.Replace(o.Step.File, o.Span(), text), found
}
