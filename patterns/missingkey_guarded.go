package patterns

import (
	"slices"
	"strings"

	"chartmod/patterns/internal/splice"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/outline"
	"chartmod/rewrite/tmpl"
)

// findGuardedKeys matches a key inside the condition of its first item, where later items are printed without it:
//
//	{{- if .Values.tls }}
//	volumeMounts:
//	  - name: tls
//	{{- end }}
//	{{- with .Values.extraVolumeMounts }}
func findGuardedKeys(pass *rewrite.Pass) []change.Proposal {
	hasLostItsKey := func(problem rewrite.Problem) bool { return !problem.Stops && lostKey(problem.Site) != nil }
	return mends(pass, hasLostItsKey, func(problem rewrite.Problem) []change.Candidate {
		key := lostKey(problem.Site)
		edits := freeKey(key)
		if edits == nil {
			return nil
		}
		claim := change.Claim{
			At: problem.Site.ID, Want: change.Want{Gone: problem.Kind, Region: change.Region{Path: problem.Field}},
			Drops: []change.Region{{Path: key.Parent.Path()}},
		}
		if p := problem.Site.Print; p != nil && p.Value != nil { // In another shape, it may have joined the line before.
			claim.Given = []change.Setting{{Path: p.Path(), Form: change.Collection}}
			claim.Ends = []change.Form{change.Garbled}
		}
		return []change.Candidate{{Edits: edits, Claims: []change.Claim{claim}}}
	})
}

// findStrayEntries matches the same where the entries then join the map above, which takes any key. No render is wrong:
//
//	labels: ...
//	{{- with .Values.annotations }}
//	annotations: {{- toYaml . | nindent 2 }}
//	{{- end }}
//	{{- if .Values.auth }}
//	  example.com/auth: basic
func findStrayEntries(pass *rewrite.Pass) (proposals []change.Proposal) {
	seen := map[*outline.Site]bool{}
	for _, site := range pass.Sites {
		if site.Kind != outline.Key || site.Caller != nil || !site.Parent.Type().Free() {
			continue
		}
		key := site.GuardedKey()
		if key == nil || seen[key] || !key.Type().Free() || strings.Contains(site.Key, outline.Hole) {
			continue
		}
		seen[key] = true
		above, edits := mapAbove(key), freeKey(key)
		if above == nil || edits == nil {
			continue
		}
		from, to := change.Region{Path: above.Path()}, change.Region{Path: key.Path()}
		claim := change.Claim{
			At: site.ID, Want: change.Want{Region: change.Region{Path: to.Path.Child(site.Key)}},
			Moves: []change.Shift{{From: from, To: to}},
		}
		message := site.Key + " lands in " + above.Key + " where the condition of " + key.Key + " leaves that key out"
		proposals = append(proposals, suspect(site, message, change.Candidate{Edits: edits, Claims: []change.Claim{claim}}))
	}
	return proposals
}

// mapAbove returns the key before another, if it holds a map that takes any key.
func mapAbove(key *outline.Site) *outline.Site {
	i := slices.Index(key.Parent.Children, key)
	if i < 1 || key.Parent.Children[i-1].Kind != outline.Key || !key.Parent.Children[i-1].Type().Free() {
		return nil
	}
	return key.Parent.Children[i-1]
}

// lostKey returns the key without which a site, or the item that it is in, may be printed.
func lostKey(site *outline.Site) *outline.Site {
	for ; site.Parent != nil; site = site.Parent {
		if key := site.GuardedKey(); key != nil {
			return key
		}
	}
	return nil
}

// freeKey returns the edits that print a key, which is first in its condition, wherever one of its items is printed.
func freeKey(key *outline.Site) []change.Edit {
	file, block := key.File, key.Node.Parent()
	if block == nil || block.Kind == tmpl.Define || file.NextLine(block.Tag.End) != file.LineStart(key.Offset) {
		return nil
	}
	own, _ := splice.Condition([]*outline.Guard{key.Guards})
	conditions, isAlways := []string{own}, false
	for _, child := range key.Doc.Sites {
		if guards := child.Guards.Beyond(key.Guards); child.Caller == key.Caller && child.GuardedKey() == key {
			condition, isConditional := splice.Condition(guards[:min(len(guards), 1)])
			if isAlways = isAlways || !isConditional; !slices.Contains(conditions, condition) {
				conditions = append(conditions, condition)
			}
		}
	}
	line := splice.Lines{File: file, Span: tmpl.Span{Start: file.LineStart(key.Offset), End: file.LineEnd(key.Offset)}}
	text := file.Source(line.Span)
	if !isAlways {
		text = splice.Guarded(file.Margin(block.Start), splice.Joined("or", conditions), text)
	}
	return []change.Edit{splice.Insert(file, file.LineStart(block.Start), text+"\n"), line.Delete()}
}
