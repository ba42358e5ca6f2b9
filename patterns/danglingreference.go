package patterns

import (
	"chartmod/patterns/internal/dangling"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
)

var danglingReference = &rewrite.Pattern{
	Name: "dangling-reference",
	Doc: doc(`A mount has no volume, or a reference keeps its name while a value renames the object.

´´´diff
 subjects:
   - kind: ServiceAccount
-    name: {{ include "web.fullname" . }}
+    name: {{ include "web.serviceAccountName" . }}
´´´

A mount gets the condition of its volume, and a volume that nothing mounts gets the name that its mount asks for.
A reference gets the name as its object has it. Where the chart may leave the object out, the reference then stays as
it was, as users have made their own object under that name.

Two faults are only reported: an Ingress names a Service after the release that the chart never makes, and
´serviceAccount.name´ renames a pod's account but not the one that the chart makes. Users may have made either by hand.`),
	Find: func(pass *rewrite.Pass) []change.Proposal {
		return mends(pass, isOfKind(change.Dangling), dangling.Candidates)
	},
	Reports: isOfKind(change.Dangling),
}
