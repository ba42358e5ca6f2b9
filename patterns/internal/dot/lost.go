package dot

import (
	"slices"
	"strings"

	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/outline"
)

// A Loss is one place that needs the top context and has something else.
type Loss struct {
	outline.Operand
	Edit    change.Edit
	Message string
	// Sure says that the text alone shows the fault. Else a render must fail.
	Sure bool
	// Printed is the text that shows in the place of what was meant, where the render does not fail.
	Printed string
}

// Proposals returns one for each edit, with a claim for each caller that has the loss.
func Proposals(pass *rewrite.Pass, losses []Loss) (proposals []change.Proposal) {
	for len(losses) > 0 {
		first := losses[0]
		isHere := func(loss Loss) bool { return loss.Edit == first.Edit }
		var operands []outline.Operand
		for _, loss := range losses {
			if isHere(loss) {
				operands = append(operands, loss.Operand)
			}
		}
		losses = slices.DeleteFunc(losses, isHere)
		proposal := At(first.Operand, first.Message)
		claims := Renders(pass, operands)
		if proposal.Suspect = !first.Sure; first.Sure {
			claims = Changes(pass, operands)
		}
		for i := 0; first.Printed != "" && i < len(claims); i++ {
			claims[i].Want, claims[i].Drops = change.Want{Lacks: first.Printed}, []change.Region{{}}
		}
		proposal.Candidates = []change.Candidate{{Edits: []change.Edit{first.Edit}, Claims: claims}}
		proposals = append(proposals, proposal)
	}
	return proposals
}

// lacks reports whether an expression is something that has no such built-in field.
func lacks(pass *rewrite.Pass, e *outline.Expr, builtIn string) bool {
	switch field := e.Field(builtIn); e.Op {
	case outline.Value:
		return pass.Default(field.Path) == nil
	case outline.Context:
		return !e.IsRoot()
	default:
		return field.Op == outline.Unknown
	}
}

// Fields matches `.Values.port` where the dot is an item, and `$.Values.port` in a helper that is given a dict.
func Fields(pass *rewrite.Pass) (losses []Loss) {
	var sound []outline.Place
	for _, o := range pass.Operands() {
		variable, fields, _ := o.Written()
		if len(fields) == 0 || !IsBuiltIn(fields[0]) || variable != "" && variable != "$" {
			continue
		}
		scope := o.Step.Scope
		if !lacks(pass, scope.Lookup(variable), fields[0]) {
			continue
		}
		root, found := Root(scope)
		if !found {
			sound = append(sound, o.Place())
			continue
		}
		text := strings.TrimSuffix(root, ".") + "." + strings.Join(fields, ".")
		if dot := scope.Lookup(""); dot.Op == outline.Value && append(change.Path{"Values"}, dot.Path...).Equal(fields) {
			text = "." // It is the value of the `with` around it.
		}
		message := o.Source() + " is looked up in " + describe(scope.Lookup(variable)) + ", not in the top context"
		losses = append(losses, Loss{Operand: o, Edit: replace(o, text), Message: message})
	}
	return slices.DeleteFunc(losses, func(l Loss) bool { return slices.Contains(sound, l.Place()) })
}

func replace(o outline.Operand, text string) change.Edit {
	span := o.Span()
	return change.Edit{File: o.Step.File.Name, Start: span.Start, End: span.End, Text: text}
}

// describe names what stands where the top context should.
func describe(e *outline.Expr) string {
	switch {
	case e.Op == outline.Value && e.Path.Last() == change.Each:
		return "an item of " + e.Path.Parent().String()
	case e.Op == outline.Value && len(e.Path) > 0:
		return e.Path.String()
	case e.Is("dict"):
		return "the helper's dict"
	}
	return "the dot of a range or with"
}
