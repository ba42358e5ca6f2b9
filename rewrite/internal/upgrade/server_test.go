package upgrade_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes/scheme"

	"chartmod/internal/testtool"
)

type object = map[string]any

// A server is a real API server, to which it sends the requests that Helm sends.
type server struct{ *testtool.Cluster }

func startServer(t *testing.T) *server {
	s := &server{testtool.StartAPIServer(t)}
	for _, fixture := range testtool.Objects(t, "testdata/cluster.yaml") {
		_, err := s.resourceOf(t, fixture).apply(fixture)
		must(t, err)
	}
	return s
}

// A resource is the server's collection of one kind, for the use of one test.
type resource struct {
	t   *testing.T
	api dynamic.ResourceInterface
}

func (s *server) resourceOf(t *testing.T, sample object) resource {
	return resource{t, s.Resource(t, sample)}
}

// apply is how Helm 4 installs and upgrades.
func (r resource) apply(manifest object, dryRun ...string) (object, error) {
	options := metav1.ApplyOptions{FieldManager: "helm", DryRun: dryRun}
	live, err := r.api.Apply(r.t.Context(), wrap(manifest).GetName(), wrap(manifest), options)
	if err != nil {
		return nil, err
	}
	return live.Object, nil
}

// install makes the object, and does to it what controllers would. It returns nil if the manifest is not valid.
func (r resource) install(manifest object) object {
	live, err := r.apply(manifest)
	if err != nil {
		r.mustBeRefusal(err, manifest)
		return nil
	}
	switch wrap(manifest).GetKind() {
	case "PersistentVolumeClaim":
		return r.bind(live)
	case "CustomResourceDefinition":
		return r.merge(live, `{"status": {"conditions": [{"type": "Established", "status": "True"}]}}`, "status")
	}
	return live
}

func (r resource) bind(claim object) object {
	spec := claim["spec"].(object)
	if spec["volumeName"] == nil {
		r.merge(claim, `{"spec": {"volumeName": "provisioned"}}`)
	}
	size := encode(spec["resources"].(object)["requests"])
	return r.merge(claim, fmt.Sprintf(`{"status": {"phase": "Bound", "capacity": %s}}`, size), "status")
}

func (r resource) merge(live object, patch string, subresource ...string) object {
	patched, err := r.api.Patch(r.t.Context(), wrap(live).GetName(), types.MergePatchType, []byte(patch),
		metav1.PatchOptions{}, subresource...)
	must(r.t, err)
	return patched.Object
}

// remove deletes an object at once. No controller runs that would take its finalizers off.
func (r resource) remove(live object) {
	name, options := wrap(live).GetName(), metav1.DeleteOptions{GracePeriodSeconds: new(int64(0))}
	options.PropagationPolicy = new(metav1.DeletePropagationBackground)
	must(r.t, r.api.Delete(r.t.Context(), name, options))
	if wrap(live).GetFinalizers() == nil && wrap(live).GetKind() != "CustomResourceDefinition" {
		return
	}
	_, err := r.api.Patch(r.t.Context(), name, types.MergePatchType, []byte(`{"metadata": {"finalizers": null}}`),
		metav1.PatchOptions{})
	if !apierrors.IsNotFound(err) {
		must(r.t, err)
	}
}

// upgrade makes dry runs of the update as Helm 3 and Helm 4 make it, and returns their refusals.
func (r resource) upgrade(old, now, live object) error {
	patchType, patch := r.threeWayPatch(old, now, live)
	_, helm3 := r.api.Patch(r.t.Context(), wrap(now).GetName(), patchType, patch,
		metav1.PatchOptions{FieldManager: "helm", DryRun: []string{metav1.DryRunAll}})
	_, helm4 := r.apply(now, metav1.DryRunAll)
	var refusals []error
	for i, err := range []error{helm3, helm4} {
		if err != nil {
			r.mustBeRefusal(err, now)
			refusals = append(refusals, fmt.Errorf("under Helm %d: %.300s", 3+i, err.Error()))
		}
	}
	return errors.Join(refusals...)
}

func (r resource) threeWayPatch(old, now, live object) (types.PatchType, []byte) {
	typed, err := scheme.Scheme.New(wrap(now).GroupVersionKind())
	if err != nil {
		patch, err := jsonmergepatch.CreateThreeWayJSONMergePatch(encode(old), encode(now), encode(live))
		must(r.t, err)
		return types.MergePatchType, patch
	}
	strategies, err := strategicpatch.NewPatchMetaFromStruct(typed)
	must(r.t, err)
	patch, err := strategicpatch.CreateThreeWayMergePatch(encode(old), encode(now), encode(live), strategies, true)
	must(r.t, err)
	return types.StrategicMergePatchType, patch
}

// mustBeRefusal ends the test if an error is not the server's verdict, so that a lost connection is not taken for one.
func (r resource) mustBeRefusal(err error, of object) {
	verdict, answered := errors.AsType[*apierrors.StatusError](err)
	if !answered || apierrors.IsTimeout(verdict) || apierrors.IsTooManyRequests(verdict) {
		r.t.Fatalf("%v, for %s", err, encode(of))
	}
}

func wrap(o object) *unstructured.Unstructured { return &unstructured.Unstructured{Object: o} }

func encode(value any) []byte {
	data, _ := json.Marshal(value) // It was decoded from JSON.
	return data
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
