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

A mount gets the condition of its volume. Where it has that already, the condition around ´volumes´ gets it too.
A volume that nothing mounts gets the name that its mount asks for.
A reference gets the name as its object has it. Where the chart may leave the object out, the reference then stays as
it was, as users have made their own object under that name.

Where a value such as ´existingSecret´ takes an object's place, a reference that stays behind is written as one that
follows it.

Reported without an edit, as users may have made the object by hand: a hardcoded name that lacks the release's, an
autoscaler that misses the chart's only workload of its kind, an Ingress's Service that the chart never makes, and a
´serviceAccount.name´ that renames a pod's account but not the chart's.`),
	Find: func(pass *rewrite.Pass) []change.Proposal {
		return mends(pass, isOfKind(change.Dangling), dangling.Candidates)
	},
	Reports: isOfKind(change.Dangling),
}
