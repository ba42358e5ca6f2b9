package patterns

import (
	"chartmod/patterns/internal/namespaces"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
)

var namespace = &rewrite.Pattern{
	Name: "namespace",
	Doc: doc(`An object does not name its namespace.

Helm installs such an object into the release's namespace. But ´helm template | kubectl apply´ and kustomize see only
the manifest, and put it wherever their context points. The edit changes what the defaults render, so it needs
´--allow-default-changes´.

´´´diff
 metadata:
   name: {{ include "app.fullname" . }}
+  namespace: {{ .Release.Namespace | quote }}
´´´

The line is spelt as the chart's other objects spell it, with their helper or ´namespaceOverride´. An override is not
used where it would take pods away from an object that cannot follow them, or where it is set by default. A namespace
that is written only under a condition gets an ´else´, and one ´metadata´ for a Role or a ClusterRole gets the
condition that picks the kind.

Kinds of the whole cluster are left. A custom resource gets the line if it is a well-known one, such as a
ServiceMonitor or a Certificate, or if a CRD among the templates says that it is namespaced; any other is reported. No
pod restarts for this pattern: an object whose whole file goes into a checksum is reported and not edited. Until
it gets the line by hand, give kubectl the same namespace as Helm.`),
	Find: findNamespace,
}

func findNamespace(pass *rewrite.Pass) []change.Proposal {
	objects := namespaces.Objects(pass)
	spelling := namespaces.Safe(pass, objects)
	var proposals []change.Proposal
	for _, o := range objects {
		switch {
		case o.Scope == namespaces.Cluster:
		case !o.Names():
			proposals = append(proposals, o.Propose(pass, spelling, "the "+o.Kind()+" does not name its namespace"))
		case o.OnlyIf() != nil:
			message := "the " + o.Kind() + " names its namespace only under a condition"
			proposals = append(proposals, o.Propose(pass, spelling, message))
		}
	}
	return proposals
}
