package patterns

import (
	"chartmod/patterns/internal/twice"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
)

var duplicateKey = &rewrite.Pattern{
	Name: "duplicate-key",
	Doc: doc(`A mapping has a key twice. Helm takes the last, and strict parsers such as that of Flux refuse the manifest.

´´´diff
   labels:
     {{- include "web.labels" . | nindent 4 }}
-    app.kubernetes.io/name: {{ include "web.name" . }}
´´´

A line that repeats another goes. A label that overrides a helper's is left out of what the helper prints there. A key
that a loop prints for each item moves before the loop. Two keys that say different things are reported, and a user's
entries that come last in order to win are no fault.`),
	Find: func(pass *rewrite.Pass) []change.Proposal {
		return mends(pass, isOfKind(change.DuplicateKey), func(problem rewrite.Problem) []change.Candidate {
			return twice.Candidates(pass, problem)
		})
	},
	Reports: isOfKind(change.DuplicateKey),
}
