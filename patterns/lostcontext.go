package patterns

import (
	"slices"

	"chartmod/patterns/internal/dot"
	"chartmod/patterns/internal/misread"
	"chartmod/patterns/internal/splice"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/outline"
)

var lostContext = &rewrite.Pattern{
	Name: "lost-context",
	Doc: doc(`A template looks for something where it is not: in the wrong dot, a hidden variable or an absent section.

Inside ´range´ and ´with´ the dot is the item, so ´.Values´ fails as soon as there is one. An empty default hides that.

´´´diff
 {{- range .Values.morePorts }}
-- protocol: {{ .Values.protocol }}
+- protocol: {{ $.Values.protocol }}
´´´

| written | meant |
| --- | --- |
| ´include "web.fullname" .´ in a range | ´$´, or whatever holds the top context there |
| ´dict "value" . "cotext" $´ | the key that the helper reads; one that it needs is added |
| ´toYaml .´ under ´if .Values.affinity´ | ´toYaml .Values.affinity´ |
| ´$names := ...´ in a branch, where only the outer ´$names´ is read | ´$names = ...´ |
| ´.Values.proxy.host \| default "direct"´, where values.yaml has no ´proxy´ | ´(.Values.proxy).host´ |

Left alone: items that carry their own ´Values´, a helper that reads fields of the item too, and an absent value that
has neither a default nor a condition, as nothing says what to print for it.`),
	Find: findLostContexts,
}

func findLostContexts(pass *rewrite.Pass) []change.Proposal {
	losses := slices.Concat(dot.Fields(pass), dot.Arguments(pass), dot.Shadows(pass), absentSections(pass))
	return append(dot.Proposals(pass, losses), dumpedContexts(pass)...)
}

// absentSections matches a read that is ready for an empty value, through a section that values.yaml lacks:
//
//	{{ if .Values.updates }}{{ .Values.proxy.host | default "direct" }}{{ end }}
func absentSections(pass *rewrite.Pass) (losses []dot.Loss) {
	for _, o := range pass.Operands() {
		if o.Op != outline.Value || !mayBeEmpty(o) || slices.Contains(o.Path, change.Each) {
			continue
		}
		absent := misread.AbsentSections(pass, o.Path)
		variable, fields, _ := o.Written()
		if absent == 0 || len(fields) <= absent || slices.ContainsFunc(o.Path, dot.IsBuiltIn) {
			continue
		}
		section := o.Path[:len(o.Path)-absent]
		comesFromAnother := pass.InSubchart(o.Path) || o.Path[0] == "global" && pass.MayInherit()
		// A chart that fails whatever is switched on demands the section, unless it shows it as optional.
		isOptional := o.Step.Guards != nil || pass.About(section).Commented
		meansAnother := slices.ContainsFunc(o.Step.Guards.All(), func(g *outline.Guard) bool {
			return g.Want && g.Expr.Op == outline.Value && g.Expr.Path.Last() == o.Path.Last() && !g.Expr.Path.Equal(o.Path)
		})
		if comesFromAnother || meansAnother || !isOptional || misread.Guarded(o, section) {
			continue
		}
		losses = append(losses, dot.Loss{
			Operand: o, Edit: splice.Replace(o.Step.File, o.Span(), misread.Write(variable, fields, absent)),
			Message: o.Path.String() + " is a nil pointer unless " + section.String() + " is set",
		})
	}
	if len(losses) == 0 {
		return nil
	}
	misspelt := misread.Undeclared(pass)
	return slices.DeleteFunc(losses, func(loss dot.Loss) bool {
		return slices.ContainsFunc(misspelt, func(m misread.Misreading) bool { return m.Read.Equal(loss.Path) })
	})
}

// mayBeEmpty reports whether an operand is only asked for, or has a default.
func mayBeEmpty(o outline.Operand) bool {
	if len(o.Calls) == 0 {
		return o.Step.Opens != nil
	}
	call := o.Calls[len(o.Calls)-1]
	isLast := len(call.Args) > 0 && call.Args[len(call.Args)-1] == o.Expr
	return call.Is("not", "empty", "and", "or") || call.Is("default") && isLast || call.Is("coalesce") && !isLast
}

// dumpedContexts matches an `if` that was written for a `with`:
//
//	{{ if .Values.affinity }}{{ toYaml . | nindent 8 }}{{ end }}
func dumpedContexts(pass *rewrite.Pass) (proposals []change.Proposal) {
	for _, m := range misread.Mismatches(pass) {
		if !m.Body.IsRoot() || m.Site.Print.Dumps() && !m.Site.Type().Shape().Collection() {
			continue
		}
		witness := change.Witness{
			Site: m.Site.ID, Value: m.Condition.Path, Form: change.FieldValue, Lands: m.Site.Path(), Replaces: true,
		}
		edit := splice.Replace(m.Site.File, m.Body.Span(), m.Condition.Source())
		candidate := change.Candidate{Edits: []change.Edit{edit}, Witnesses: []change.Witness{witness}}
		if !m.Site.Print.Dumps() {
			region := change.Region{Path: m.Site.Path()}
			candidate.Witnesses, candidate.Claims = nil, []change.Claim{{
				At: m.Site.ID, Given: []change.Setting{{Path: m.Condition.Path, Form: change.Set}},
				Want: change.Want{Region: region, Lacks: "Capabilities:"}, Drops: []change.Region{region},
			}}
		}
		message := "the top context is printed in the place of " + m.Condition.Path.String()
		proposals = append(proposals, suspect(m.Site, message, candidate))
	}
	return proposals
}
