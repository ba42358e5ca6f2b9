// Package upgrade knows which changes to an installed object the API server refuses.
package upgrade

import (
	"reflect"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	networkingv1 "k8s.io/api/networking/v1"
	nodev1 "k8s.io/api/node/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	resourcev1 "k8s.io/api/resource/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"chartmod/rewrite/change"
)

// Refused returns the fields for which the API server refuses to update an object from one manifest to the other,
// whether Helm patches it (Helm 3) or applies it on the server (Helm 4). Each path goes down as far as both
// manifests have the field, and change.Each stands for an item of a list. The paths are sorted.
//
// Both manifests are taken to be valid. A hook is the caller's to leave out, as Helm makes it anew. Where the answer
// depends on the cluster, that has one address family and every feature switched on, a claim is bound and its class
// lets it grow, and a value that the cluster chose, such as a cluster IP or the default storage class, is not the one
// that the new manifest names.
func Refused(old, now map[string]any) []change.Path {
	apiVersion, _ := now["apiVersion"].(string)
	kind, _ := now["kind"].(string)
	group, _, hasGroup := strings.Cut(apiVersion, "/")
	if !hasGroup {
		group = ""
	}
	r, known := rules[groupKind{group, kind}]
	if !known || reflect.DeepEqual(old, now) {
		return nil
	}
	paths := r.refused(field{old: old, now: now, of: r.of})
	slices.SortFunc(paths, slices.Compare)
	return slices.CompactFunc(paths, change.Path.Equal)
}

type groupKind struct{ group, kind string }

// A rule says what may not change in one kind of object.
type rule struct {
	of      reflect.Type
	refused func(object field) []change.Path
}

// checked is the rule of a kind T that takes a function to say.
func checked[T any](refused func(object field) []change.Path) rule {
	return rule{reflect.TypeFor[T](), refused}
}

// fixed is the rule of a kind T in which these fields never change, and all others may.
func fixed[T any](paths ...string) rule {
	return checked[T](func(object field) []change.Path { return object.changesIn(paths...) })
}

// rules has no entry for a kind in which all may change, such as an Ingress or a CronJob.
var rules = map[groupKind]rule{
	{"", "ConfigMap"}:             checked[corev1.ConfigMap](configMap),
	{"", "PersistentVolume"}:      checked[corev1.PersistentVolume](volume),
	{"", "PersistentVolumeClaim"}: checked[corev1.PersistentVolumeClaim](claim),
	{"", "Pod"}:                   checked[corev1.Pod](pod),
	{"", "ResourceQuota"}:         checked[corev1.ResourceQuota](quota),
	{"", "Secret"}:                checked[corev1.Secret](secret),
	{"", "Service"}:               checked[corev1.Service](service),

	{"apps", "DaemonSet"}:   fixed[appsv1.DaemonSet]("spec.selector"),
	{"apps", "Deployment"}:  checked[appsv1.Deployment](deployment),
	{"apps", "ReplicaSet"}:  fixed[appsv1.ReplicaSet]("spec.selector"),
	{"apps", "StatefulSet"}: checked[appsv1.StatefulSet](statefulSet),
	{"batch", "Job"}:        checked[batchv1.Job](job),

	{"apiextensions.k8s.io", "CustomResourceDefinition"}: checked[apiextensionsv1.CustomResourceDefinition](definition),

	{"discovery.k8s.io", "EndpointSlice"}:  fixed[discoveryv1.EndpointSlice]("addressType"),
	{"networking.k8s.io", "IngressClass"}:  fixed[networkingv1.IngressClass]("spec.controller"),
	{"node.k8s.io", "RuntimeClass"}:        fixed[nodev1.RuntimeClass]("handler"),
	{"scheduling.k8s.io", "PriorityClass"}: fixed[schedulingv1.PriorityClass]("value", "preemptionPolicy"),

	{"rbac.authorization.k8s.io", "ClusterRoleBinding"}: fixed[rbacv1.ClusterRoleBinding]("roleRef"),
	{"rbac.authorization.k8s.io", "RoleBinding"}:        fixed[rbacv1.RoleBinding]("roleRef"),

	{"resource.k8s.io", "ResourceClaim"}:         fixed[resourcev1.ResourceClaim]("spec"),
	{"resource.k8s.io", "ResourceClaimTemplate"}: fixed[resourcev1.ResourceClaimTemplate]("spec"),

	{"storage.k8s.io", "CSIDriver"}: fixed[storagev1.CSIDriver]("spec.attachRequired", "spec.volumeLifecycleModes"),
	{"storage.k8s.io", "StorageClass"}: fixed[storagev1.StorageClass](
		"provisioner", "parameters", "reclaimPolicy", "volumeBindingMode"),
	{"storage.k8s.io", "VolumeAttributesClass"}: fixed[storagev1.VolumeAttributesClass]("driverName", "parameters"),
}
