package verify

import (
	"slices"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/kube"
)

// fixed lists, by kind, the fields that the API server refuses to change; loose the exceptions below them.
var (
	fixed = map[string]string{
		"Deployment":            "spec.selector",
		"DaemonSet":             "spec.selector",
		"ReplicaSet":            "spec.selector",
		"StatefulSet":           "spec.selector spec.volumeClaimTemplates spec.serviceName spec.podManagementPolicy",
		"Job":                   "spec.selector spec.template spec.completionMode spec.podFailurePolicy",
		"Pod":                   "spec",
		"PersistentVolumeClaim": "spec",
		"Service":               "spec.clusterIP",
		"Secret":                "type",
		"RoleBinding":           "roleRef",
		"ClusterRoleBinding":    "roleRef",
		"StorageClass":          "provisioner parameters reclaimPolicy volumeBindingMode",
		"PriorityClass":         "value preemptionPolicy",
	}
	loose = map[string]string{
		"Pod":                   "spec.containers.*.image spec.initContainers.*.image spec.activeDeadlineSeconds spec.tolerations",
		"PersistentVolumeClaim": "spec.resources.requests spec.volumeAttributesClassName",
	}
	// implied are the values that the server gives a fixed field that is left out.
	implied = map[string]any{
		"podManagementPolicy": "OrderedReady", "type": "Opaque", "completionMode": "NonIndexed", "volumeMode": "Filesystem", "clusterIP": "",
		"reclaimPolicy": "Delete", "volumeBindingMode": "Immediate", "preemptionPolicy": "PreemptLowerPriority", "apiGroup": "rbac.authorization.k8s.io",
	}
)

func (d difference) within(paths string) bool {
	return slices.ContainsFunc(strings.Fields(paths), func(path string) bool { return pathOf(d.steps).Within(change.ParsePath(path)) })
}

// patched reports whether an upgrade changes the object in place. Helm makes a hook anew.
func (d difference) patched() bool {
	return len(d.steps) > 0 && !d.replaced() && !d.old.hook() && !d.now.hook()
}

func (o *object) hook() bool { return o.text("metadata", "annotations", "helm.sh/hook") != "" }

// blocks reports whether the difference makes an upgrade fail.
func (d difference) blocks() bool {
	if !d.patched() {
		return false
	}
	if usual, has := implied[pathOf(d.steps).Last()]; has && (d.before == nil && d.after == usual || d.after == nil && d.before == usual) {
		return false
	}
	kind, group := d.now.kind, strings.Split(d.now.text("apiVersion"), "/")[0]
	if strings.Contains(group, ".") && !strings.HasSuffix(group, ".k8s.io") {
		return false // a custom resource of the same name
	}
	if (kind == "ConfigMap" || kind == "Secret") && d.old.body["immutable"] == true && d.within("data binaryData stringData immutable") {
		return true
	}
	return d.within(fixed[kind]) && !d.within(loose[kind])
}

// restarts reports whether the difference ends pods that keep running.
func (d difference) restarts() bool {
	if d.old == nil || d.now == nil || d.old.hook() || d.now.hook() {
		return false
	}
	kind := d.now.kind
	if kind == "Pod" {
		return d.replaced() && d.within("metadata.name metadata.namespace") || d.within("spec.containers.*.image")
	}
	runs := kind != "Job" && slices.ContainsFunc(kube.PodsOf(kind), func(place kube.PodPlace) bool {
		return place.Path.Equal(change.Path{"spec", "template", "spec"}) && place.In(d.now.text("apiVersion"))
	})
	if d.replaced() {
		return runs && d.within("metadata.name metadata.namespace")
	}
	rolls := kind != "ReplicaSet" && kind != "ReplicationController" && d.now.text("spec", "updateStrategy", "type") != "OnDelete"
	return runs && rolls && d.within("spec.template")
}
