package kube_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"chartmod/internal/testtool"
	"chartmod/rewrite/change"
	"chartmod/rewrite/kube"
)

func TestTheDefaultVersionServesWhatItsServerDoes(t *testing.T) {
	cluster := testtool.StartAPIServer(t)
	var server struct{ GitVersion string }
	get(t, cluster, "/version", &server)
	if version, err := kube.ParseVersion(server.GitVersion); err != nil || version != kube.DefaultVersion {
		t.Fatalf("the server is %s, and the default version %s", server.GitVersion, kube.DefaultVersion)
	}
	versions, kinds := discover(t, cluster)
	if got := kube.DefaultVersion.APIVersions(); !slices.Equal(got, versions) {
		t.Errorf("the table has\n%v\nand the server\n%v", got, versions)
	}
	if got := kube.DefaultVersion.APIKinds(); !slices.Equal(got, kinds) {
		t.Errorf("the table has\n%v\nand the server\n%v", got, kinds)
	}
	t.Logf("%d kinds under %d apiVersions", len(kinds), len(versions))
}

// discover returns what a server serves, and checks the scope and the type of each kind.
func discover(t *testing.T, cluster *testtool.Cluster) (versions, kinds []string) {
	var groups metav1.APIGroupList
	get(t, cluster, "/apis", &groups)
	paths := []string{"/api/v1"}
	for _, group := range groups.Groups {
		for _, version := range group.Versions {
			paths = append(paths, "/apis/"+version.GroupVersion)
		}
	}
	for _, path := range paths {
		var list metav1.APIResourceList
		get(t, cluster, path, &list)
		versions = append(versions, list.GroupVersion)
		for _, resource := range list.APIResources {
			if isSubresource := strings.Contains(resource.Name, "/"); isSubresource {
				continue
			}
			kinds = append(kinds, list.GroupVersion+"/"+resource.Kind)
			namespaced, known := kube.Namespaced(list.GroupVersion, resource.Kind)
			if !known || namespaced != resource.Namespaced {
				t.Errorf("%s: namespaced %t, known %t, and the server says %t", resource.Kind, namespaced, known,
					resource.Namespaced)
			}
			if !kube.For(list.GroupVersion, resource.Kind).Has("metadata") {
				t.Errorf("%s has no type", resource.Kind)
			}
		}
	}
	slices.Sort(versions)
	slices.Sort(kinds)
	return versions, kinds
}

func get(t *testing.T, cluster *testtool.Cluster, path string, into any) {
	t.Helper()
	if err := cluster.Get(path, into); err != nil {
		t.Fatal(err)
	}
}

// The rows are from Kubernetes' Deprecated API Migration Guide.
func TestRemovalsFollowTheMigrationGuide(t *testing.T) {
	for _, row := range []struct {
		removed                     kube.Version
		apiVersion, kind, successor string
	}{
		{16, "extensions/v1beta1", "Deployment", "apps/v1"},
		{16, "extensions/v1beta1", "NetworkPolicy", "networking.k8s.io/v1"},
		{16, "extensions/v1beta1", "PodSecurityPolicy", "policy/v1beta1"},
		{16, "apps/v1beta2", "StatefulSet", "apps/v1"},
		{22, "extensions/v1beta1", "Ingress", "networking.k8s.io/v1"},
		{22, "apiextensions.k8s.io/v1beta1", "CustomResourceDefinition", "apiextensions.k8s.io/v1"},
		{22, "apiregistration.k8s.io/v1beta1", "APIService", "apiregistration.k8s.io/v1"},
		{22, "rbac.authorization.k8s.io/v1beta1", "Role", "rbac.authorization.k8s.io/v1"},
		{25, "batch/v1beta1", "CronJob", "batch/v1"},
		{25, "events.k8s.io/v1beta1", "Event", "events.k8s.io/v1"},
		{25, "node.k8s.io/v1beta1", "RuntimeClass", "node.k8s.io/v1"},
		{25, "policy/v1beta1", "PodDisruptionBudget", "policy/v1"},
		{25, "policy/v1beta1", "PodSecurityPolicy", ""},
		{25, "autoscaling/v2beta1", "HorizontalPodAutoscaler", "autoscaling/v2"},
		{26, "autoscaling/v2beta2", "HorizontalPodAutoscaler", "autoscaling/v2"},
		{27, "storage.k8s.io/v1beta1", "CSIStorageCapacity", "storage.k8s.io/v1"},
		{32, "flowcontrol.apiserver.k8s.io/v1beta3", "FlowSchema", "flowcontrol.apiserver.k8s.io/v1"},
	} {
		if !(row.removed-1).Serves(row.apiVersion, row.kind) || row.removed.Serves(row.apiVersion, row.kind) {
			t.Errorf("%s of %s does not end in %s", row.kind, row.apiVersion, row.removed)
		}
		if got, _ := row.removed.Successor(row.apiVersion, row.kind); got != row.successor {
			t.Errorf("%s of %s is followed by %q, want %q", row.kind, row.apiVersion, got, row.successor)
		}
	}
}

func TestASuccessorIsServedAndNewer(t *testing.T) {
	for _, row := range []struct {
		at                     kube.Version
		apiVersion, kind, want string
	}{
		{13, "extensions/v1beta1", "Ingress", ""},
		{18, "extensions/v1beta1", "Ingress", "networking.k8s.io/v1beta1"},
		{18, "networking.k8s.io/v1", "Ingress", ""},
		{22, "autoscaling/v2beta1", "HorizontalPodAutoscaler", "autoscaling/v2beta2"},
		{34, "apps/v1", "Deployment", ""},
		{34, "v1", "Event", ""},
		{34, "example.com/v1beta1", "Deployment", ""},
	} {
		if got, found := row.at.Successor(row.apiVersion, row.kind); got != row.want || found != (got != "") {
			t.Errorf("in %s, %s of %s is followed by %q, want %q", row.at, row.kind, row.apiVersion, got, row.want)
		}
	}
}

func TestTheGroupDecidesTheType(t *testing.T) {
	if !kube.For("extensions/v1beta1", "Ingress").Field("spec").Has("backend") ||
		kube.For("networking.k8s.io/v1", "Ingress").Field("spec").Has("backend") {
		t.Error("only an old Ingress has spec.backend")
	}
	if got := fmt.Sprintf("%T", kube.For("apps/v1", "Deployment").New()); got != "*v1.Deployment" {
		t.Errorf("a new Deployment is a %s", got)
	}
	custom := kube.For("example.com/v1", "Deployment")
	if _, known := kube.Namespaced("example.com/v1", "Deployment"); known || custom.Known() || custom.New() != nil {
		t.Error("a custom resource is taken for Kubernetes' own kind")
	}
	if kube.BuiltIn("snapshot.storage.k8s.io/v1") || !kube.BuiltIn("apps/v2") || !kube.BuiltIn("v1") {
		t.Error("the built-in groups are wrong")
	}
}

func TestABoundInASchemaIsANumber(t *testing.T) {
	field := kube.For("apiextensions.k8s.io/v1", "CustomResourceDefinition")
	for _, step := range change.ParsePath("spec.versions.*.schema.openAPIV3Schema.maximum") {
		field = field.Field(step)
	}
	if field.Shape() != change.Number {
		t.Errorf("it is %q", field.Shape())
	}
}

func TestParseVersion(t *testing.T) {
	for text, want := range map[string]kube.Version{"1.29": 29, "v1.30.3-gke.1": 30, "2.1": 0, "new": 0, "": 0} {
		if got, err := kube.ParseVersion(text); got != want || (err != nil) != (want == 0) {
			t.Errorf("%q is %d, %v; want %d", text, got, err, want)
		}
	}
}
