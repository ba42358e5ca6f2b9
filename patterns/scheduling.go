package patterns

import (
	"slices"

	"chartmod/patterns/internal/placement"
	"chartmod/patterns/internal/splice"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/kube"
	"chartmod/rewrite/outline"
)

var scheduling = &rewrite.Pattern{
	Name: "scheduling",
	Doc: doc(`A pod does not take nodeSelector, tolerations or affinity.

On a cluster with tainted or dedicated nodes, one forgotten Job stays Pending, and the release never works. Every pod
counts: workloads, Jobs, CronJobs, hooks, bare and test Pods, in any branch, ´range´ or ´define´, and the pods of
well-known custom resources. ´--field´ wires other fields of the pod spec in the same way.

´´´diff
     spec:
+      {{- with .Values.nodeSelector }}
+      nodeSelector:
+        {{- toYaml . | nindent 8 }}
+      {{- end }}
       containers:
´´´

New lines copy the form that the chart uses elsewhere, and go beside the pod's other scheduling keys, in a shared
helper too. The pattern also wires a key that is declared but never read, mends a condition and a body that disagree,
a misspelt value and a key that is written twice, and moves a block that sits where Kubernetes, or the operator of a
custom resource, ignores it. Such a block that is hardcoded is only reported. A pod reads the first of these:

1. the key beside those that it reads already, or that its section declares. Where it reads another section's key by
   mistake, its own wins and the other stays as the fallback;
2. where the chart keeps such keys for each component, or with ´--per-component´: new keys in the section that holds
   the pod's ´resources´ or ´image´, unless the pod is a test;
3. for a Job, hook or test Pod, or another mode of a workload: the key of the workload that it serves, as its section,
   image or Service shows, or else the main workload's;
4. the key at the top level, if the main workload reads it, or if no workload reads any key yet and the chart has more
   than hooks. Otherwise the pod gets keys in a section of its own, or in ´hooks´, ´jobs´ or ´tests´.

A pod's new keys stay together, and a declared ´global´ key is their fallback. A key with another meaning
(´affinity: soft´) is not reused. Nor is one that the chart's own values set for another pod, as that would move this
one, unless ´--allow-default-changes´ is given. A DaemonSet, or a pod for Windows, shares neither ´nodeSelector´ nor
´affinity´ with the workloads beside it. New reads are as safe against a null section as the chart's own.`),
	Find: findScheduling,
}

func findScheduling(pass *rewrite.Pass) []change.Proposal {
	var proposals []change.Proposal
	reached, unreached := specs(pass)
	for _, pod := range unreached {
		isUnknownKind := pod.Kind != "" && len(kube.PodsOf(pod.Kind)) == 0
		if isUnknownKind || looksWired(pod, pass.Fields()) {
			continue // nobody can act on it, and the report's count of pods names it
		}
		proposals = append(proposals, change.Proposal{
			File: pod.Site.File.Name, Offset: pod.Site.Offset,
			Message: kindWord(pod) + " could not be checked for " + orList(pass.Fields()),
			Reason:  pod.Unreached,
			Remedy:  "Give values with which it renders (--values), vendor the chart's dependencies, or check it by hand.",
		})
	}
	var gaps []gap
	for _, s := range reached {
		own, plain := s.schedule()
		if proposals = append(proposals, own...); len(plain) > 0 {
			gaps = append(gaps, gap{s, plain})
		}
	}
	proposals = append(proposals, fill(gaps)...)
	return append(proposals, findIgnored(reached, proposals)...)
}

// looksWired reports whether a pod's template prints a value of each field's name under that field.
func looksWired(pod *rewrite.Pod, fields []string) bool {
	return pod.Spec != nil && !slices.ContainsFunc(fields, func(field string) bool {
		return !slices.ContainsFunc(pod.Spec.Keys(field), func(key *outline.Site) bool {
			action := soleAction(key)
			return action != nil && placement.Named(action.Print.Path(), field)
		})
	})
}

// schedule returns what is wrong with the spec, less the fields that only need a new block.
func (s spec) schedule() (proposals []change.Proposal, plain []string) {
	if s.Spec == nil {
		if len(s.missing()) == 0 {
			return nil, nil
		}
		proposal := s.propose(s.Site, kindWord(s.Pod)+" takes no "+orList(s.missing()))
		proposal.Reason = "a value or a subchart's helper writes its spec, or it is in flow style"
		proposal.Remedy = "Add the fields there."
		return []change.Proposal{proposal}, nil
	}
	for _, field := range s.pass.Fields() {
		if repair, ok := s.repair(field); ok {
			proposals = append(proposals, repair)
			continue
		}
		switch gate := s.gate(field); {
		case gate != nil:
			proposal := s.propose(s.keys(field)[0], kindWord(s.Pod)+" gets its "+field+
				" only under a condition that has nothing to do with it: "+gate.File.Source(gate.Branch.Tag.Span))
			proposal.Reason = "the condition may be meant"
			proposal.Remedy = "Move the block out of it, or silence this finding."
			proposals = append(proposals, proposal)
		case !slices.Contains(s.missing(), field), s.isHardcoded(field), s.isMisindented(field):
			// Nothing is wrong, or another pattern says what is.
		case s.Fields[field].Present || len(s.keys(field)) > 0:
			proposal := s.propose(s.Site, kindWord(s.Pod)+" has "+field+", but no key of the values sets all of it")
			proposal.Reason = "the chart builds the field in a way of its own"
			proposal.Remedy = "Check that it takes what your users need."
			proposals = append(proposals, proposal)
		case s.pass.InUse(s.planner.Key(s.Pod, field)):
			proposals = append(proposals, s.add(field)) // it changes the defaults, and must not hold up the others
		default:
			plain = append(plain, field)
		}
	}
	return proposals, plain
}

// add proposes new blocks for fields that the spec lacks.
func (s spec) add(fields ...string) change.Proposal {
	proposal := s.propose(s.Site, kindWord(s.Pod)+" takes no "+orList(fields))
	var writers []*placement.Writer
	for _, field := range fields {
		w, ok := s.planner.Writer(s.Pod, s.place(), field, s.planner.Key(s.Pod, field), s.planner.Fallback(s.Pod, field))
		if !ok {
			proposal.Reason = "the chart's values are out of reach there"
			proposal.Remedy = "Hand the top context to the helper that writes the pod."
			return proposal
		}
		writers = append(writers, w)
	}
	proposal.Candidates = s.insertions(writers...)
	if len(proposal.Candidates) == 0 {
		proposal.Reason = "no line of its spec starts with a key"
	}
	return proposal
}

// insertions returns a candidate for each rank of opening.
func (s spec) insertions(writers ...*placement.Writer) []change.Candidate {
	var candidates []change.Candidate
	for rank := range 3 {
		var candidate change.Candidate
		fresh := false
		for _, w := range writers {
			openings := s.openings(w.Field)
			if len(openings) == 0 {
				return nil
			}
			fresh = fresh || rank < len(openings)
			candidate.Edits = append(candidate.Edits, openings[min(rank, len(openings)-1)].insert(w.Block()))
			s.wire(&candidate, w, false)
		}
		if fresh {
			candidates = append(candidates, candidate)
		}
	}
	return candidates
}

// A repairer matches one way in which the action for a field misses it.
type repairer func(field string, action *outline.Site) (change.Proposal, bool)

// repair matches a field that the template means to read, and does not.
func (s spec) repair(field string) (change.Proposal, bool) {
	if !s.Place.Takes(field) {
		return change.Proposal{}, false
	}
	for _, match := range []func(string) (change.Proposal, bool){s.twice, s.swapped, s.withoutValues} {
		if proposal, ok := match(field); ok {
			return proposal, true
		}
	}
	named := slices.DeleteFunc(s.planner.Prints(s.Pod, field), func(action *outline.Site) bool {
		return !splice.Editable(action) || action.Print.Indent == nil
	})
	all := []repairer{s.unseen, s.disagreement, s.misspelt, s.nested, s.misplaced, s.keyless, s.borrowed}
	if proposal, ok := firstRepair(field, named, all...); ok {
		return proposal, true
	}
	var otherwiseNamed []*outline.Site
	for _, key := range s.keys(field) {
		action := soleAction(key)
		if action != nil && splice.Editable(action) && !placement.Named(action.Print.Path(), field) {
			otherwiseNamed = append(otherwiseNamed, action)
		}
	}
	return firstRepair(field, otherwiseNamed, s.disagreement, s.borrowed)
}

func firstRepair(field string, actions []*outline.Site, repairers ...repairer) (change.Proposal, bool) {
	for _, action := range actions {
		for _, match := range repairers {
			if proposal, ok := match(field, action); ok {
				return proposal, true
			}
		}
	}
	return change.Proposal{}, false
}

// soleAction returns the action that is all that a key holds, or nil.
func soleAction(key *outline.Site) *outline.Site {
	if len(key.Children) != 1 || key.Children[0].Print == nil {
		return nil
	}
	return key.Children[0]
}
