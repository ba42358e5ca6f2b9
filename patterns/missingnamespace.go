package patterns

import (
	"fmt"
	"slices"

	"chartmod/patterns/internal/namespaces"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
)

var missingNamespace = &rewrite.Pattern{
	Name: "missing-namespace",
	Doc: doc(`An object lacks the namespace that the chart's other objects name.

With ´namespaceOverride´, or under ´helm template | kubectl apply´, it lands apart from the rest of the release: a pod
waits for a ConfigMap that is elsewhere, or a budget protects nothing.

´´´diff
 kind: PodDisruptionBudget
 metadata:
   name: {{ include "app.fullname" . }}
+  namespace: {{ include "app.namespace" . }}
´´´

The chart must show that this is a slip: at least three objects name the release's namespace alike, and all that do not
are in one file. The line is copied from them. An object whose whole file goes into a checksum is reported and not
edited, as pods would restart. To give every object of any chart its namespace, use ´--with namespace´.`),
	Find: findMissingNamespace,
}

// fewestSiblings is how many objects must name their namespace before one that does not is a slip.
const fewestSiblings = 3

func findMissingNamespace(pass *rewrite.Pass) []change.Proposal {
	objects := namespaces.Objects(pass)
	lacking := slices.DeleteFunc(slices.Clone(objects), func(o *namespaces.Object) bool {
		return o.Scope != namespaces.Namespaced || o.Names()
	})
	if len(lacking) == 0 {
		return nil
	}
	spelling, siblings := namespaces.Usual(pass, objects)
	inOneFile := !slices.ContainsFunc(lacking, func(o *namespaces.Object) bool {
		return o.Metadata.File != lacking[0].Metadata.File
	})
	if siblings < fewestSiblings || !inOneFile {
		return nil
	}
	var proposals []change.Proposal
	for _, o := range lacking {
		message := fmt.Sprintf("the %s lacks the namespace that the chart's other objects name", o.Kind())
		proposals = append(proposals, o.Propose(pass, spelling, message))
	}
	return proposals
}
