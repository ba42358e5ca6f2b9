package patterns

import (
	"slices"
	"strconv"
	"strings"

	"chartmod/patterns/internal/placement"
	"chartmod/patterns/internal/splice"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/kube"
	"chartmod/rewrite/outline"
	"chartmod/rewrite/tmpl"
)

var affinityOverride = &rewrite.Pattern{
	Name: "affinity-override",
	Doc: doc(`A pod's affinity, tolerations or node selector is hardcoded.

A hardcoded affinity, or a whole soft and hard switch, becomes the ´else´ of the user's value, its lines untouched.
The user's value replaces it, and the README says so. The default does not move into values.yaml, as Helm would merge
the two.

´´´diff
+      {{- if .Values.affinity }}
+      affinity:
+        {{- toYaml .Values.affinity | nindent 8 }}
+      {{- else }}
       affinity:
         podAntiAffinity: ...
+      {{- end }}
´´´

Hardcoded tolerations, and the fields of ´--field´, are treated alike. A hardcoded node selector is merged, the user's
entry winning.

Only a key that no other pod reads yet may replace a default, since those who set it today must not lose one.
Otherwise tolerations are appended, and the affinity gets a key of its own.`),
	Find: findOverrides,
}

func findOverrides(pass *rewrite.Pass) []change.Proposal {
	var proposals []change.Proposal
	reached, _ := specs(pass)
	for _, s := range reached {
		for _, field := range s.missing() {
			if s.isHardcoded(field) {
				proposals = append(proposals, s.override(field))
			}
		}
	}
	return proposals
}

func (s spec) override(field string) change.Proposal {
	keys := s.keys(field)
	proposal := s.propose(keys[0], kindWord(s.Pod)+" has its "+field+" hardcoded")
	scope := s.Site.Scope
	if caller := keys[0].Caller; caller != s.Site.Caller { // a helper writes the key
		scope = keys[0].Scope
	}
	offer := func(path change.Path, replaces bool, ways func(*placement.Writer, []*outline.Site) [][]change.Edit) {
		w, ok := s.planner.Writer(s.Pod, keys[0], scope, field, path, nil)
		if !ok {
			return
		}
		for _, edits := range ways(w, keys) {
			candidate := change.Candidate{Edits: edits}
			s.wire(&candidate, w, replaces)
			proposal.Candidates = append(proposal.Candidates, candidate)
		}
	}
	path := s.planner.Key(s.Pod, field)
	shared := s.planner.Shared(s.Pod, path, field)
	if field == "nodeSelector" || shared && kube.PodSpec().Field(field).Shape() == change.Array {
		offer(path, false, s.join)
	}
	if shared || s.pass.InUse(path) {
		path = s.planner.Private(s.Pod, field)
	}
	offer(path, true, s.replace)
	if len(proposal.Candidates) == 0 {
		proposal.Reason = "its lines cannot be told from those around them, or the chart's values are out of reach there"
	}
	return proposal
}

// replace makes the keys count only while the value is not set.
func (s spec) replace(w *placement.Writer, keys []*outline.Site) [][]change.Edit {
	var ways [][]change.Edit
	if lines, ok := splice.Extent(keys, true); ok && s.Site.Guards.Within(lines.Guards) {
		ways = append(ways, []change.Edit{
			lines.WithComments().Before(w.Tag("if "+w.Condition()) + "\n" + w.Key() + "\n" + w.Tag("else")), lines.After(w.Tag("end")),
		})
	}
	// Their conditions hold other keys too.
	var apart []change.Edit
	for _, key := range keys {
		lines, ok := splice.Extent([]*outline.Site{key}, false)
		if !ok || key.Caller != s.Site.Caller {
			return ways
		}
		apart = append(apart, lines.Before(w.Tag("if not "+w.Operand)), lines.After(w.Tag("end")))
	}
	if openings := s.openings(w.Field); len(openings) > 0 {
		ways = append(ways, append(apart, openings[len(openings)-1].insert(w.Block())))
	}
	return ways
}

// join puts the value's entries or items beside the hardcoded ones.
func (s spec) join(w *placement.Writer, keys []*outline.Site) [][]change.Edit {
	var edits []change.Edit
	for _, key := range keys {
		lines, ok := splice.Extent([]*outline.Site{key}, false)
		if !ok || !key.Opens() || len(key.Children) == 0 {
			return nil
		}
		for _, entry := range key.Children {
			// Of two entries with one key, YAML parsers disagree on which counts.
			if own, ok := splice.Extent([]*outline.Site{entry}, false); ok && entry.Kind == outline.Key && !strings.Contains(entry.Key, outline.Hole) && entry.Scope == key.Scope {
				margin := entry.File.Margin(entry.Offset)
				edits = append(edits, own.Before(margin+"{{- if not (hasKey ("+w.Operand+" | default dict) "+strconv.Quote(entry.Key)+") }}"), own.After(margin+"{{- end }}"))
			}
		}
		edits = append(edits, lines.After(w.Entries(key.Children[0].Column-key.Shift)))
	}
	// Where no branch writes the key, the value still needs one.
	if lines, ok := splice.Extent(keys, true); ok && lines.Around != nil && lines.Around.Kind == tmpl.If &&
		!slices.ContainsFunc(lines.Around.Branches, func(b *tmpl.Branch) bool { return b.Kind == tmpl.Else }) {
		edits = append(edits, splice.Insert(lines.File, lines.File.LineStart(lines.Around.Close.Start),
			lines.File.Margin(lines.Around.Close.Start)+"{{- else if "+w.Condition()+" }}\n"+w.Key()+"\n"))
	}
	return [][]change.Edit{edits}
}
