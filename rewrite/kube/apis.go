package kube

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apiextensionsv1beta1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1beta1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
	apiregistrationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"
	apiregistrationv1beta1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1beta1"
)

// An API is one of Kubernetes' own kinds under one apiVersion.
type API struct {
	APIVersion, Kind string
	Introduced       Version
	Removed          Version // the first that does not serve it, or 0
	Optional         bool    // served only where the cluster's administrator has switched it on

	home string       // the group that the kind has moved to, or else its own
	of   reflect.Type // nil where k8s.io/api has dropped the type
}

// APIOf looks up one of Kubernetes' own kinds, of today or of the past.
func APIOf(apiVersion, kind string) (api API, known bool) {
	api, known = apis()[apiKey{apiVersion, kind}]
	return api, known
}

// For returns the type of an object. The API group decides, not the kind's name: the type of a custom resource is
// unknown even if it is called Deployment. So is that of a kind which k8s.io/api has dropped.
func For(apiVersion, kind string) Type { return Type{of: typeOf(apis()[apiKey{apiVersion, kind}].of)} }

// New returns a pointer to an empty Go value of the type, to decode JSON into, or nil if the type is unknown.
func (t Type) New() any {
	if t.of == nil {
		return nil
	}
	return reflect.New(t.of.Type).Interface()
}

// BuiltIn reports whether an apiVersion names one of Kubernetes' own groups, whatever its version. A kind that APIOf
// does not know in such a group, as a Deployment of v1, is not a custom resource either.
func BuiltIn(apiVersion string) bool {
	group, _ := splitAPIVersion(apiVersion)
	return builtInGroups()[group]
}

// Namespaced reports whether objects of a kind live in a namespace. That is known only of Kubernetes' own kinds.
func Namespaced(apiVersion, kind string) (namespaced, known bool) {
	_, known = APIOf(apiVersion, kind)
	return known && !slices.Contains(clusterKinds, kind), known
}

// clusterKinds have no namespace. k8s.io/api says that only in comments.
var clusterKinds = []string{
	"APIService", "CSIDriver", "CSINode", "CertificateSigningRequest", "ClusterRole", "ClusterRoleBinding",
	"ClusterTrustBundle", "ComponentStatus", "CustomResourceDefinition", "DeviceClass", "DeviceTaintRule", "FlowSchema",
	"IPAddress", "IngressClass", "MutatingAdmissionPolicy", "MutatingAdmissionPolicyBinding",
	"MutatingWebhookConfiguration", "Namespace", "Node", "PersistentVolume", "PodSecurityPolicy", "PriorityClass",
	"PriorityLevelConfiguration", "ResourcePoolStatusRequest", "ResourceSlice", "RuntimeClass", "SelfSubjectAccessReview",
	"SelfSubjectReview", "SelfSubjectRulesReview", "ServiceCIDR", "StorageClass", "StorageVersion",
	"StorageVersionMigration", "SubjectAccessReview", "TokenReview", "ValidatingAdmissionPolicy",
	"ValidatingAdmissionPolicyBinding", "ValidatingWebhookConfiguration", "VolumeAttachment", "VolumeAttributesClass",
}

// dropped are the kinds of Kubernetes' Deprecated API Migration Guide that k8s.io/api no longer has.
var dropped = []API{
	{APIVersion: "autoscaling/v2beta1", Kind: "HorizontalPodAutoscaler", Introduced: 8, Removed: 25, home: "autoscaling"},
	{APIVersion: "autoscaling/v2beta2", Kind: "HorizontalPodAutoscaler", Introduced: 12, Removed: 26, home: "autoscaling"},
	{APIVersion: "extensions/v1beta1", Kind: "PodSecurityPolicy", Introduced: 2, Removed: 16, home: "policy"},
	{APIVersion: "policy/v1beta1", Kind: "PodSecurityPolicy", Introduced: 10, Removed: 25, home: "policy"},
}

type apiKey struct{ apiVersion, kind string }

var apis = sync.OnceValue(func() map[apiKey]API {
	// Helm links client-go's scheme, so it is built already.
	types := maps.Clone(scheme.Scheme.AllKnownTypes())
	for version, of := range map[schema.GroupVersion]reflect.Type{
		apiextensionsv1.SchemeGroupVersion:        reflect.TypeFor[apiextensionsv1.CustomResourceDefinition](),
		apiextensionsv1beta1.SchemeGroupVersion:   reflect.TypeFor[apiextensionsv1beta1.CustomResourceDefinition](),
		apiregistrationv1.SchemeGroupVersion:      reflect.TypeFor[apiregistrationv1.APIService](),
		apiregistrationv1beta1.SchemeGroupVersion: reflect.TypeFor[apiregistrationv1beta1.APIService](),
	} {
		types[version.WithKind(of.Name())] = of
	}
	all := map[apiKey]API{}
	for kind, of := range types {
		if isResource(kind, of) {
			all[apiKey{kind.GroupVersion().String(), kind.Kind}] = describe(kind, of)
		}
	}
	for _, api := range dropped {
		all[apiKey{api.APIVersion, api.Kind}] = api
	}
	return all
})

var builtInGroups = sync.OnceValue(func() map[string]bool {
	groups := map[string]bool{}
	for key := range apis() {
		group, _ := splitAPIVersion(key.apiVersion)
		groups[group] = true
	}
	return groups
})

// isResource tells the kinds that a manifest can hold from lists, options and the bodies of subresources.
func isResource(kind schema.GroupVersionKind, of reflect.Type) bool {
	isBody := kind.Kind == "Scale" || kind.Kind == "TokenRequest" || kind.Kind == "Eviction" && kind.Group == "policy"
	isInternal := kind.Kind == "RangeAllocation"
	return !isBody && !isInternal && reflect.PointerTo(of).Implements(reflect.TypeFor[metav1.Object]())
}

// describe asks a type for its life cycle.
func describe(kind schema.GroupVersionKind, of reflect.Type) API {
	api := API{APIVersion: kind.GroupVersion().String(), Kind: kind.Kind, home: kind.Group, of: of}
	object := reflect.New(of).Interface()
	if life, tells := object.(interface{ APILifecycleIntroduced() (int, int) }); tells {
		_, minor := life.APILifecycleIntroduced()
		api.Introduced = Version(minor)
	}
	if life, tells := object.(interface{ APILifecycleRemoved() (int, int) }); tells {
		_, minor := life.APILifecycleRemoved()
		api.Removed = Version(minor)
	}
	if life, tells := object.(replaced); tells {
		api.home = life.APILifecycleReplacement().Group
	}
	if api.APIVersion == "authorization.k8s.io/v1" {
		api.Introduced = 6 // as the migration guide has it; three of the four types say 1.19
	}
	// Since 1.24 a new beta API is off by default. New versions of flow control, which was on already, were not.
	isNewBeta := strings.Contains(kind.Version, "beta") && api.Introduced >= 24 &&
		kind.Group != "flowcontrol.apiserver.k8s.io"
	api.Optional = isNewBeta || strings.Contains(kind.Version, "alpha")
	return api
}

type replaced interface {
	APILifecycleReplacement() schema.GroupVersionKind
}

// splitAPIVersion returns "" for the group of "v1".
func splitAPIVersion(apiVersion string) (group, version string) {
	if group, version, hasGroup := strings.Cut(apiVersion, "/"); hasGroup {
		return group, version
	}
	return "", apiVersion
}
