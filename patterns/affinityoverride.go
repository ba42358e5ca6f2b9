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
)

var affinityOverride = &rewrite.Pattern{
	Name: "affinity-override",
	Doc: doc(`A pod's affinity, tolerations or node selector is hardcoded.

A hardcoded affinity, or a whole soft and hard switch, becomes the ´else´ of the user's value, its lines untouched.
The user's value replaces it, and the chart's docs say so. The default does not move into values.yaml, as Helm would
merge the two.

´´´diff
+      {{- if .Values.affinity }}
+      affinity:
+        {{- toYaml .Values.affinity | nindent 8 }}
+      {{- else }}
       affinity:
         podAntiAffinity: ...
+      {{- end }}
´´´

A required node affinity is what the pod needs in order to run, and stays unless the user's ´affinity´ has one of its
own. Tolerations are appended. A node selector is merged, and the user's entry wins. The fields of ´--field´ are
replaced. A ´podAntiAffinity´ or ´podAffinity´ that is written below the user's ´affinity´, and so overwrites
the same key of that, gives way to it.

Those who set a key today, for another pod, lose nothing by it: it never replaces a default, nor a selector's entry for
the operating system or the architecture. Its items are appended, or the pod gets a key of its own.`),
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
		proposals = append(proposals, s.overwritten()...)
	}
	return proposals
}

// An opener returns the ways to let a value into hardcoded keys, the best first. The value also gets a key of its own
// wherever the conditions inside outer leave those out.
type opener func(w *placement.Writer, keys []*outline.Site, outer *outline.Guard) [][]change.Edit

func (s spec) override(field string) change.Proposal {
	keys, path := s.keys(field), s.planner.Key(s.Pod, field)
	proposal := s.propose(keys[0], kindWord(s.Pod)+" has its "+field+" hardcoded")
	inside := placement.Place{Shift: keys[0].Shift, Scope: keys[0].Scope}
	around := inside
	if keys[0].Caller == s.Site.Caller { // unless a helper writes the key
		around.Scope = s.Site.Scope
	}
	offer := func(at placement.Place, replaces bool, open opener) {
		w, ok := s.planner.Writer(s.Pod, at, field, path, nil)
		if !ok {
			return
		}
		ways := open(w, keys, s.Site.Guards)
		if len(keys) == 1 && keys[0].Guards != s.Site.Guards {
			// Under a condition that always holds, an `else` would never run, and could not be proved.
			ways = append(ways, open(w, keys, keys[0].Guards)...)
		}
		for _, edits := range ways {
			candidate := change.Candidate{Edits: edits}
			s.wire(&candidate, w, replaces)
			proposal.Candidates = append(proposal.Candidates, candidate)
		}
	}
	shared := s.planner.Shared(s.Pod, path, field)
	switch isList := kube.PodSpec().Field(field).Shape() == change.Array; {
	case !slices.ContainsFunc(keys, holdsAnything):
		offer(around, true, s.replace)
	case field == "affinity" && len(s.NodeRules()) > 0:
		offer(inside, true, s.keepNodeRule)
	case field == "tolerations", isList && shared:
		offer(inside, false, s.appendItems)
	case field == "nodeSelector":
		if offer(inside, false, s.mergeEntries); !shared {
			offer(around, true, s.replace)
		}
	default:
		offer(around, true, s.replace)
	}
	if len(proposal.Candidates) == 0 {
		proposal.Reason = "its lines cannot be told from those around them, or the chart's values are out of reach"
	}
	return proposal
}

// holdsAnything reports whether a key is more than `tolerations: []`.
func holdsAnything(key *outline.Site) bool {
	return len(key.Children) > 0 || !slices.Contains([]string{"", "[]", "{}", "null"}, key.Text())
}

// replace makes the keys count only while the value is not set.
func (s spec) replace(w *placement.Writer, keys []*outline.Site, outer *outline.Guard) [][]change.Edit {
	if outer != s.Site.Guards {
		return nil // It adds no branch to their conditions.
	}
	var ways [][]change.Edit
	if lines, ok := splice.Extent(keys, true); ok && s.Site.Guards.Within(lines.Guards) {
		first := w.Tag("if "+w.Condition()) + "\n" + w.Key() + "\n" + w.Tag("else")
		ways = append(ways, []change.Edit{lines.WithComments().Before(first), lines.After(w.Tag("end"))})
	}
	// Their conditions hold other keys too.
	apart, ok := onlyIf(w, "not "+w.Operand, keys)
	isElsewhere := func(key *outline.Site) bool { return key.Caller != s.Site.Caller }
	if openings := s.openings(w.Field); ok && len(openings) > 0 && !slices.ContainsFunc(keys, isElsewhere) {
		ways = append(ways, append(apart, openings[len(openings)-1].insert(w.Block())))
	}
	return ways
}

// onlyIf puts each of some keys under a condition.
func onlyIf(w *placement.Writer, condition string, keys []*outline.Site) ([]change.Edit, bool) {
	var edits []change.Edit
	for _, key := range keys {
		lines, ok := splice.Extent([]*outline.Site{key}, false)
		if !ok {
			return nil, false
		}
		tags := w.Part(key.Key, "", key.Column-key.Shift)
		edits = append(edits, lines.Before(tags.Tag("if "+condition)), lines.After(tags.Tag("end")))
	}
	return edits, true
}

// join puts a value's entries or items after those of each key. Where no branch writes a key, the value gets one.
func join(entries, whole *placement.Writer, keys []*outline.Site, outer *outline.Guard) ([]change.Edit, bool) {
	var edits []change.Edit
	for _, key := range keys {
		lines, ok := splice.Extent([]*outline.Site{key}, false)
		if !ok || !key.Opens() || len(key.Children) == 0 {
			return nil, false
		}
		edits = append(edits, lines.After(entries.Entries(key.Children[0].Column-key.Shift)))
	}
	return append(edits, splice.Otherwise(keys, outer, whole.Condition(), whole.Key(), whole.Block())...), true
}

// appendItems puts the value's items after the hardcoded ones.
func (s spec) appendItems(w *placement.Writer, keys []*outline.Site, outer *outline.Guard) [][]change.Edit {
	if edits, ok := join(w, w, keys, outer); ok {
		return [][]change.Edit{edits}
	}
	// tolerations: [{operator: Exists}]
	key := keys[0]
	line := strings.TrimRight(key.File.Text[:key.File.LineEnd(key.Offset)], " ")
	if len(keys) > 1 || !strings.HasPrefix(key.Text(), "[") || !strings.HasSuffix(line, "]") {
		return nil
	}
	items := splice.Insert(key.File, len(line)-1, "{{ range "+w.Condition()+" }}, {{ toJson . }}{{ end }}")
	return [][]change.Edit{append(splice.Otherwise(keys, outer, w.Condition(), w.Key(), w.Block()), items)}
}

// mergeEntries puts the value's entries beside the hardcoded ones. YAML parsers disagree on which of two entries
// with one key counts, so one of them is left out.
func (s spec) mergeEntries(w *placement.Writer, keys []*outline.Site, outer *outline.Guard) [][]change.Edit {
	var edits []change.Edit
	var kept []string
	for _, key := range keys {
		for _, entry := range key.Children {
			switch {
			case entry.Kind != outline.Key || strings.Contains(entry.Key, outline.Hole):
			case placement.IsPlatformLabel(entry.Key) && s.planner.Shared(s.Pod, w.Path, w.Field):
				kept = append(kept, entry.Key)
			case entry.Scope == key.Scope:
				isUnset := "not (hasKey (" + w.Operand + " | default dict) " + strconv.Quote(entry.Key) + ")"
				guard, _ := onlyIf(w, isUnset, []*outline.Site{entry})
				edits = append(edits, guard...)
			}
		}
	}
	joined, ok := join(w.Without(slices.Compact(kept)...), w, keys, outer)
	if !ok {
		return nil
	}
	return [][]change.Edit{append(edits, joined...)}
}

// keepNodeRule lets the value replace all of an affinity but its required node affinity:
//
//	affinity:
//	  nodeAffinity:
//	    {{- if not ((.Values.affinity).nodeAffinity).requiredDuringSchedulingIgnoredDuringExecution }}
//	    requiredDuringSchedulingIgnoredDuringExecution: ...
//	    {{- end }}
//	    {{- with (.Values.affinity).nodeAffinity }} ...
//	  {{- with omit (.Values.affinity | default dict) "nodeAffinity" }} ...
func (s spec) keepNodeRule(w *placement.Writer, keys []*outline.Site, outer *outline.Guard) [][]change.Edit {
	rules := s.NodeRules()
	users := "(" + w.Operand + ").nodeAffinity"
	edits, ok := onlyIf(w, "not ("+users+")."+rules[0].Key, rules)
	more := func(next []change.Edit, fits bool) { edits, ok = append(edits, next...), ok && fits }
	for _, key := range keys {
		nodes := key.Keys("nodeAffinity")
		for _, node := range nodes {
			more(onlyIf(w, "not "+w.Operand, childrenBut(node, rules[0].Key)))
		}
		if len(nodes) == 0 {
			return nil
		}
		part := w.Part("nodeAffinity", users, nodes[0].Column-nodes[0].Shift)
		more(join(part, part, nodes, key.Guards))
		more(onlyIf(w, "not "+w.Operand, childrenBut(key, "nodeAffinity")))
	}
	if more(join(w.Without("nodeAffinity"), w, keys, outer)); !ok {
		return nil
	}
	return [][]change.Edit{edits}
}

func childrenBut(parent *outline.Site, key string) []*outline.Site {
	return slices.DeleteFunc(slices.Clone(parent.Children), func(child *outline.Site) bool { return child.Key == key })
}
