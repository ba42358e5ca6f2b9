// Package kube says what the fields of Kubernetes objects hold, and where
// objects keep their pods.
package kube

import (
	"reflect"
	"slices"
	"sync"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"chartmod/rewrite/change"
)

// A Type is the type of a field. The zero Type is unknown, and so is all below it.
type Type struct {
	of *goType
	// open marks a struct that has more fields than are known, as a custom
	// resource has beside its metadata.
	open bool
}

var kinds = sync.OnceValue(func() map[string]reflect.Type {
	scheme := runtime.NewScheme()
	for _, add := range []func(*runtime.Scheme) error{
		corev1.AddToScheme, appsv1.AddToScheme, batchv1.AddToScheme, networkingv1.AddToScheme,
		policyv1.AddToScheme, rbacv1.AddToScheme, storagev1.AddToScheme, autoscalingv2.AddToScheme,
	} {
		_ = add(scheme) // these only register types, and return nil
	}
	types := map[string]reflect.Type{}
	for gvk, t := range scheme.AllKnownTypes() {
		types[gvk.Kind] = t
	}
	delete(types, "List")
	return types
})

// Of returns the type of a kind of object.
func Of(kind string) Type {
	if t, known := kinds()[kind]; known {
		return Type{of: typeOf(t)}
	}
	return Type{of: typeOf(reflect.TypeFor[metav1.PartialObjectMetadata]()), open: true}
}

// PodSpec returns the type of a pod's spec.
func PodSpec() Type { return Type{of: typeOf(reflect.TypeFor[corev1.PodSpec]())} }

// Usual returns what a field of that name holds in Kubernetes' own kinds, whose names custom resources borrow.
func Usual(field string) Type {
	types := []reflect.Type{
		reflect.TypeFor[metav1.ObjectMeta](), reflect.TypeFor[metav1.LabelSelector](), reflect.TypeFor[corev1.Container](),
		PodSpec().of.Type,
	}
	for _, t := range types {
		if found := (Type{of: typeOf(t)}).Field(field); found.Known() {
			return found
		}
	}
	return Type{}
}

// At returns the type of the field at path in an object of that kind.
func At(kind string, path change.Path) Type {
	t := Of(kind)
	for _, pod := range slices.Backward(PodsOf(kind)) {
		if t.open && path.Within(pod.Path) {
			t, path = PodSpec(), path[len(pod.Path):]
			t.open = true
			break
		}
	}
	for _, step := range path {
		t = t.Field(step)
	}
	return t
}

// Known reports whether anything is known of the type.
func (t Type) Known() bool { return t.of != nil }

// Shape returns what the field is in JSON, or "" where that is not known or not fixed.
func (t Type) Shape() change.Type {
	if t.of == nil {
		return ""
	}
	return t.of.shape
}

// Closed reports whether the type is an object with a fixed set of fields.
func (t Type) Closed() bool {
	return !t.open && t.Shape() == change.Object && t.of.Kind() == reflect.Struct
}

// Free reports whether the type is an object with any keys, as labels are.
func (t Type) Free() bool { return t.of != nil && t.of.Kind() == reflect.Map }

// Has reports whether the type is a struct with that field.
func (t Type) Has(field string) bool {
	return !t.Free() && field != change.Each && t.Field(field).Known()
}

// Field returns the type of a field, of a map's entry, or, for change.Each, of a list's item.
func (t Type) Field(name string) Type {
	switch shape := t.Shape(); {
	case t.Free(), shape == change.Array && name == change.Each:
		return Type{of: t.of.parts().item}
	case shape == change.Object:
		return Type{of: t.of.parts().types[name]}
	}
	return Type{}
}

// Fields returns the fields of a struct, in the order of their declaration.
func (t Type) Fields() []string {
	if t.Shape() != change.Object || t.Free() {
		return nil
	}
	return t.of.parts().names
}

// Misfits returns the paths in a decoded value that the type has no place for:
// fields that it lacks, and collections where it holds something else.
func (t Type) Misfits(value any) []string {
	var found []string
	t.misfits(value, nil, &found)
	slices.Sort(found)
	return found
}

func (t Type) misfits(value any, path change.Path, found *[]string) {
	want, got := t.Shape(), change.TypeOf(value)
	if want == "" || value == nil {
		return
	}
	if want != got && (want.Collection() || got.Collection()) {
		*found = append(*found, path.String())
		return
	}
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			t.Field(change.Each).misfits(item, append(path, change.Each), found)
		}
	case map[string]any:
		for key, entry := range value {
			if t.Closed() && !t.Has(key) {
				*found = append(*found, path.Child(key).String())
			}
			t.Field(key).misfits(entry, append(path, key), found)
		}
	}
}
