package kube

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/version"
	apiversion "k8s.io/apimachinery/pkg/version"
)

// A Version is a release of Kubernetes, by its minor number: 34 is 1.34.
type Version int

// DefaultVersion is the target where the user names none. It is the newest release that both the linked k8s.io/api
// and the API server of the tests know, so that what is said of it is checked against a real server.
const DefaultVersion Version = 34

// ParseVersion reads a version as Helm does, such as "1.29" or "v1.29.3-gke.1".
func ParseVersion(text string) (Version, error) {
	parsed, err := version.ParseGeneric(text)
	if err != nil {
		return 0, fmt.Errorf("version of Kubernetes: %w", err)
	}
	if parsed.Major() != 1 {
		return 0, fmt.Errorf("version of Kubernetes: %q does not start with 1", text)
	}
	return Version(parsed.Minor()), nil
}

// String returns the version as people write it, such as "1.34".
func (v Version) String() string { return fmt.Sprintf("1.%d", int(v)) }

// Serves reports whether a cluster of this version serves the kind under that apiVersion as it comes, with no API
// switched on and no custom resource defined.
func (v Version) Serves(apiVersion, kind string) bool {
	api, known := APIOf(apiVersion, kind)
	return known && v.serves(api)
}

func (v Version) serves(api API) bool {
	return api.Introduced <= v && !v.HasRemoved(api) && !api.Optional
}

// HasRemoved reports whether this version, or one before it, has dropped an API.
func (v Version) HasRemoved(api API) bool { return api.Removed != 0 && api.Removed <= v }

// Successor returns the newest apiVersion under which this version serves the kind, if that is newer than the one
// given. For an Ingress of extensions/v1beta1 it is networking.k8s.io/v1beta1 in 1.18, and networking.k8s.io/v1 from
// 1.19 on.
func (v Version) Successor(apiVersion, kind string) (successor string, found bool) {
	newest, known := APIOf(apiVersion, kind)
	if !known {
		return "", false
	}
	for _, api := range apis() {
		if api.Kind == kind && api.home == newest.home && v.serves(api) && api.isNewerThan(newest) {
			newest, successor = api, api.APIVersion
		}
	}
	return successor, successor != ""
}

// Predecessors returns the older APIs of the same kind that clusters have served as they came, by name.
func Predecessors(of API) (older []API) {
	for _, api := range apis() {
		if api.Kind == of.Kind && api.home == of.home && api.Removed != 0 && !api.Optional && of.isNewerThan(api) {
			older = append(older, api)
		}
	}
	slices.SortFunc(older, func(a, b API) int { return cmp.Compare(a.APIVersion, b.APIVersion) })
	return older
}

func (a API) isNewerThan(other API) bool {
	group, version := splitAPIVersion(a.APIVersion)
	otherGroup, otherVersion := splitAPIVersion(other.APIVersion)
	if group != otherGroup {
		return group == a.home
	}
	// Kubernetes ranks v1 above v2beta1, but autoscaling/v1 lacks that version's fields. So the number comes first.
	number, otherNumber := version[:len("v1")], otherVersion[:len("v1")]
	return cmp.Or(cmp.Compare(number, otherNumber), apiversion.CompareKubeAwareVersionStrings(version, otherVersion)) > 0
}

// APIVersions returns each GROUP/VERSION that this version serves, such as "apps/v1", sorted.
func (v Version) APIVersions() []string {
	return v.list(func(api API) string { return api.APIVersion })
}

// APIKinds returns each GROUP/VERSION/KIND that this version serves, such as "apps/v1/Deployment", sorted. On a real
// cluster, Helm's .Capabilities.APIVersions holds both these and APIVersions.
func (v Version) APIKinds() []string {
	return v.list(func(api API) string { return api.APIVersion + "/" + api.Kind })
}

func (v Version) list(name func(API) string) []string {
	var names []string
	for _, api := range apis() {
		if v.serves(api) {
			names = append(names, name(api))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
