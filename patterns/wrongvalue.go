package patterns

import (
	"chartmod/patterns/internal/dot"
	"chartmod/patterns/internal/misread"
	"chartmod/patterns/internal/splice"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
)

var wrongValue = &rewrite.Pattern{
	Name: "wrong-value",
	Doc: doc(`Lines that were copied still name the value of the place that they came from.

One component reads a sibling's key, although it declares its own and nothing reads that. The sibling's key stays as
the fallback, as users may have set it for both.

´´´diff
 # templates/indexer.yaml
-{{- with .Values.gateway.resources }}
+{{- with .Values.indexer.resources | default .Values.gateway.resources }}
´´´

Or a condition asks for one value and its body prints another. The body is wrong where the condition's value is printed
nowhere; what the body printed still wins where it is set. The condition is wrong where it repeats a neighbour's, around
an optional field that has nothing to do with it.

Reported without an edit: a key whose default would hide the one that users set today, and ´if .Values.tls´ in a
template that ignores ´tls.enabled´.

Left alone: a sibling's port, name or switch, and whatever goes into a config file or an address, as one component may
well call another; and a switch that guards a setting of its feature.`),
	Find: findWrongValues,
}

func findWrongValues(pass *rewrite.Pass) (proposals []change.Proposal) {
	for _, m := range misread.Siblings(pass) {
		message := m.Read.String() + " is read in the place of " + m.Meant.String()
		given := []change.Setting{{Path: m.Meant, Form: change.Set}}
		proposals = append(proposals, m.Proposal(pass, message, given, misread.MeantFirst))
	}
	for _, o := range misread.PastTheSwitch(pass) {
		section := o.Path.String()
		proposal := dot.At(o, "the condition asks for "+section+", which is never empty, and not for "+section+".enabled")
		proposal.Reason = "those who set other keys of " + section + " get these lines today without the switch"
		proposal.Remedy = "Ask for " + section + ".enabled, and tell the chart's users."
		proposals = append(proposals, proposal)
	}
	for _, mismatch := range misread.Mismatches(pass) {
		message := "the condition asks for " + mismatch.Condition.Path.String() + ", but its body prints " +
			mismatch.Body.Path.String()
		if m, isWrong := mismatch.WrongBody(pass); isWrong {
			given := []change.Setting{{Path: m.Meant, Form: change.Set}, {Path: m.Read, Form: change.Empty}}
			proposals = append(proposals, m.Proposal(pass, message, given, misread.ReadFirst))
		} else if mismatch.WrongCondition(pass) {
			proposals = append(proposals, askForBody(mismatch, message))
		}
	}
	return proposals
}

// askForBody makes a condition ask for the value that its body prints. The field is then left out while that is empty.
func askForBody(m misread.Mismatch, message string) change.Proposal {
	asked, shown, step := m.Condition.Path, m.Body.Path, m.Condition.Step
	field := change.Region{Path: m.Site.Path()}
	arrives := change.Claim{
		At:    m.Site.ID,
		Given: []change.Setting{{Path: shown, Form: change.Set}, {Path: asked, Form: change.Empty}},
		Want:  change.Want{Region: field, Value: shown, Like: asked},
	}
	goes := change.Claim{
		At: m.Site.ID, Given: []change.Setting{{Path: shown, Form: change.Empty}}, Drops: []change.Region{field},
	}
	to := func(condition string, claims ...change.Claim) change.Candidate {
		edit := splice.Replace(step.File, m.Condition.Span(), condition)
		return change.Candidate{Edits: []change.Edit{edit}, Claims: claims}
	}
	variable, fields, _ := m.Body.Written()
	nilSafe := misread.Write(variable, fields, len(shown)-1)
	return change.Proposal{
		File: step.File.Name, Offset: step.Start, Message: message, Suspect: true,
		Candidates: []change.Candidate{
			to(m.Body.Source(), arrives, goes), to(nilSafe, arrives, goes),
			to("or "+m.Condition.Source()+" "+nilSafe, arrives),
		},
	}
}
