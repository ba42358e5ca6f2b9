package patterns

import (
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
own. Where the rest would also match the pods of another workload, the fault is reported and not mended.`),
	Find: findMissingKeys,
}

func findMissingKeys(pass *rewrite.Pass) []change.Proposal { return missingSelectors(pass) }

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
