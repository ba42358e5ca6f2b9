package patterns

import (
	"slices"

	"chartmod/patterns/internal/migrate"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
)

var missingKey = &rewrite.Pattern{
	Name: "missing-key",
	Doc: doc(`A manifest lacks a key that Kubernetes demands.

A workload of ´apps/v1´ needs a selector. It gets the labels of its pods, or the helper that prints them.

´´´diff
 spec:
+  selector:
+    matchLabels:
+      app: {{ include "web.name" . }}
+      release: {{ .Release.Name }}
   template:
´´´

A selector is immutable, so it leaves out the labels that follow a version, those under a condition, and the user's
own. Where the rest would also match the pods of another workload, the fault is reported and not mended.

A key inside the condition of its first item gets a condition of its own, so that the later items have it too, and
no annotation lands among the labels. Where a list item's dash is inside the condition of its first key, a key that
the item always has comes first. Any other field that the API server demands, and a selector that misses its pods,
is reported.`),
	Find: func(pass *rewrite.Pass) []change.Proposal {
		return slices.Concat(missingSelectors(pass), findGuardedKeys(pass), findGuardedDashes(pass), findStrayEntries(pass))
	},
	Reports: func(problem rewrite.Problem) bool {
		return problem.Kind == change.MissingField || problem.Kind == change.Mismatch
	},
}

// missingSelectors proposes a selector for each workload of apps/v1 that has none.
func missingSelectors(pass *rewrite.Pass) []change.Proposal {
	var proposals []change.Proposal
	for _, o := range migrate.WithoutSelector(pass) {
		candidate, err := migrate.AddSelector(pass, o)
		proposal := aboutObject(o, "the "+o.Kind+" has no selector, which apps/v1 demands", candidate, err)
		proposal.Remedy = "Give its pods a label of their own, and select that in spec.selector.matchLabels."
		proposals = append(proposals, proposal)
	}
	return proposals
}
