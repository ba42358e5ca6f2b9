package patterns

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"chartmod/patterns/internal/migrate"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/kube"
	"chartmod/rewrite/outline"
)

var removedAPI = &rewrite.Pattern{
	Name: "removed-api",
	Doc: doc(`The target version of Kubernetes no longer serves an object's apiVersion.

The object moves to the version that ´--kube-version´ serves, body and all. The effect is always ´defaults´.

´´´diff
-apiVersion: extensions/v1beta1
+apiVersion: networking.k8s.io/v1
 kind: Ingress
 ...
           - path: /
+            pathType: ImplementationSpecific
             backend:
-              serviceName: web
-              servicePort: http
+              service:
+                name: web
+                port:
+                  name: http
´´´

| kind | what else changes |
| --- | --- |
| workloads | A selector is added, as under ´missing-key´. The old ´strategy´ or ´updateStrategy´ is written out. |
| Ingress | Backends and ´pathType´. Where users may give a port's name or its number, both still work. |
| HorizontalPodAutoscaler | Metrics get ´metric´ and ´target´. The ´scaleTargetRef´ moves too. |
| PodDisruptionBudget | An empty selector, which selected nothing and would select everything, is deleted. |
| webhooks | The old ´failurePolicy´, ´matchPolicy´, ´timeoutSeconds´ and review version are written out. |
| CustomResourceDefinition | Each version gets the schema, columns and subresources. Unknown fields are still kept. |
| PodSecurityPolicy | It has no successor, and is rendered only where the cluster lists it. |

A helper or a condition that picks the version by the cluster gets one more branch, and so does the body: older
clusters render as before. Where it asks what the cluster lists, the old version needs a cluster that lists the old kind
and lacks the new one, so that plain ´helm template´ gives the new one.

Warnings: ´installed-release´ always, ´immutable´ where the selector is not the one that the old API implied,
´old-clusters´ where the chart's ´kubeVersion´ admits clusters without the new API, and ´meaning-differs´ for other
defaults that differ and for values that are printed as they are.

Reported and not converted: a version that comes from a value, a default in values.yaml that has the old shape, a
webhook without ´sideEffects´, a schema that is not structural, a field that the new API lacks, a version from a
subchart's helper, and the files under ´crds/´.`),
	Find: findRemovedAPIs,
}

func findRemovedAPIs(pass *rewrite.Pass) []change.Proposal {
	var proposals []change.Proposal
	var places []outline.Place
	movable := map[outline.Place][]migrate.Object{}
	for _, o := range migrate.Removed(pass) {
		if _, hasSuccessor := o.Successor(pass.Target()); !hasSuccessor {
			proposals = append(proposals, confineObject(o))
			continue
		}
		if movable[o.Place()] == nil {
			places = append(places, o.Place())
		}
		movable[o.Place()] = append(movable[o.Place()], o)
	}
	for _, place := range places {
		proposals = append(proposals, moveObjects(pass, movable[place]))
	}
	return append(proposals, removedDefinitions(pass)...)
}

var topAPIVersion = regexp.MustCompile(`(?m)^\x{feff}?(apiVersion): *["']?([\w./]+)`)

// removedDefinitions reports the files under crds/, which Helm installs as they are, and no render can prove.
func removedDefinitions(pass *rewrite.Pass) (proposals []change.Proposal) {
	for name, text := range pass.CRDs() {
		if !strings.Contains(text, "apiextensions.k8s.io/v1beta1") {
			continue // These files are large, and the expression is slow.
		}
		for _, at := range topAPIVersion.FindAllStringSubmatchIndex(text, -1) {
			if api, _ := kube.APIOf(text[at[4]:at[5]], "CustomResourceDefinition"); pass.Target().HasRemoved(api) {
				proposals = append(proposals, change.Proposal{
					File: name, Offset: at[2], Message: removal(api), Reason: "the files under crds/ are not edited",
					Remedy: "Take the definition for apiextensions.k8s.io/v1 from the project that it belongs to.",
				})
			}
		}
	}
	return proposals
}

func confineObject(o migrate.Object) change.Proposal {
	candidate, err := migrate.Confine(o)
	candidate.Warnings = []change.Warning{installedRelease}
	proposal := aboutObject(o, removal(o.API)+", and nothing takes its place", candidate, err)
	proposal.Remedy = "Render it only where the cluster lists " + o.APIVersion + "/" + o.Kind + ", or delete it."
	return proposal
}

func moveObjects(pass *rewrite.Pass, objects []migrate.Object) change.Proposal {
	o := objects[0]
	to, _ := o.Successor(pass.Target())
	candidate, err := migrate.Move(pass, objects)
	if !o.IsReference() {
		candidate.Warnings = append(candidate.Warnings, installedRelease)
	}
	if constraint := pass.KubeVersions(); !o.KeepsOldClusters() && admitsBefore(constraint, to.Introduced) {
		const format = "kubeVersion is %q, but the chart now needs Kubernetes %s for its %s of %s."
		candidate.Warnings = append(candidate.Warnings, change.Warning{
			Kind: change.OldClusters, File: "Chart.yaml",
			Message: fmt.Sprintf(format, constraint, to.Introduced, to.Kind, to.APIVersion),
		})
	}
	proposal := aboutObject(o, removal(o.API), candidate, err)
	if proposal.Remedy = "Move it to " + to.APIVersion + " by hand."; o.Value != nil {
		proposal.Remedy = fmt.Sprintf("Change the default of %s, so that it gives %s.", o.Value, to.APIVersion)
	}
	return proposal
}

func removal(api kube.API) string {
	return fmt.Sprintf("%s %s was removed in Kubernetes %s", api.APIVersion, api.Kind, api.Removed)
}

// aboutObject returns a proposal at an object's apiVersion. With an error it has that reason, and no candidate.
func aboutObject(o migrate.Object, message string, candidate change.Candidate, err error) change.Proposal {
	proposal := change.Proposal{File: o.Key.File.Name, Offset: o.Key.Offset, Message: message}
	if err != nil {
		proposal.Reason = err.Error()
	} else {
		proposal.Candidates = []change.Candidate{candidate}
	}
	return proposal
}

var installedRelease = change.Warning{
	Kind: change.InstalledRelease,
	Message: "Helm cannot upgrade a release that was installed with a removed API once the cluster has dropped it. " +
		"Such a release needs the plugin helm-mapkubeapis first.",
}

// admitsBefore reports whether a chart's kubeVersion admits a release of Kubernetes before the given one.
func admitsBefore(constraint string, first kube.Version) bool {
	admitted, err := semver.NewConstraint(constraint)
	return err == nil && slices.ContainsFunc(releases(0, first-1), admitted.Check)
}

// releases returns early and late patches of some releases of Kubernetes.
func releases(first, last kube.Version) (versions []*semver.Version) {
	for minor := first; minor <= last; minor++ {
		for _, patch := range []uint64{0, 1, 99} {
			versions = append(versions, semver.New(1, uint64(minor), patch, "", "")) //nolint:gosec // It is not negative.
		}
	}
	return versions
}
