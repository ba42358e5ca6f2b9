package patterns

import (
	"slices"

	"chartmod/patterns/internal/depth"
	"chartmod/patterns/internal/splice"
	"chartmod/rewrite/change"
	"chartmod/rewrite/outline"
)

// overwritten matches a rule that is written after the user's affinity, and so wins over the same rule of that:
//
//	affinity:
//	  {{- with .Values.affinity }}
//	  {{- toYaml . | nindent 4 }}
//	  {{- end }}
//	  podAntiAffinity: ...
//
// A node affinity is left as it is, as the pod may need it in order to run.
func (s spec) overwritten() []change.Proposal {
	var proposals []change.Proposal
	for _, key := range s.keys("affinity") {
		for _, rule := range slices.Concat(key.Keys("podAffinity"), key.Keys("podAntiAffinity")) {
			i := slices.IndexFunc(key.Children, func(action *outline.Site) bool { return precedes(action, rule) })
			if i >= 0 {
				proposals = append(proposals, giveWay(rule, key.Children[i].Print.Path())...)
			}
		}
	}
	return proposals
}

// precedes reports whether an action dumps a whole value before a key, and no condition of the key asks about that.
func precedes(action, key *outline.Site) bool {
	p := action.Print
	if p.Path() == nil || !p.Dumps() || p.Calls("omit", "pick") || action.ID > key.ID || depth.Exclusive(action, key) {
		return false
	}
	isPart := func(value *outline.Expr) bool { return value.Path.Within(p.Path()) }
	return !slices.ContainsFunc(key.Guards.Beyond(action.Guards), func(g *outline.Guard) bool {
		return slices.ContainsFunc(g.Expr.Values(), isPart)
	})
}

// giveWay proposes that a rule counts only while the user's affinity has none of its name.
func giveWay(rule *outline.Site, affinity change.Path) []change.Proposal {
	own := affinity.Child(rule.Key)
	lines, isApart := splice.Extent([]*outline.Site{rule}, false)
	ref, reachable := rule.Scope.Ref(own, false)
	if !isApart || !reachable {
		return nil
	}
	margin, region := rule.File.Margin(rule.Offset), change.Region{Path: rule.Path()}
	return []change.Proposal{suspect(rule, rule.Key+" overwrites "+own.String(), change.Candidate{
		Edits: []change.Edit{
			lines.WithComments().Before(margin + "{{- if not " + ref.Operand(1) + " }}"), lines.After(margin + "{{- end }}"),
		},
		Claims: []change.Claim{{
			At: rule.ID, Given: []change.Setting{{Path: own, Form: change.FieldValue}},
			Want: change.Want{Region: region, Value: own}, Drops: []change.Region{region},
			Ends: []change.Form{change.Garbled},
		}},
	})}
}
