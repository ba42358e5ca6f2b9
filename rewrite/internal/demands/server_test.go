package demands

import (
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"

	"chartmod/internal/testtool"
	"chartmod/rewrite/change"
)

// Each sample is valid, and is sent to a real API server with each mistake at each of its values.
func TestTheServerAgrees(t *testing.T) {
	cluster := testtool.StartAPIServer(t)
	account := testtool.Object(t, "{apiVersion: v1, kind: ServiceAccount, metadata: {name: default}}")
	if err := create(t, cluster.Resource(t, account), account); err != nil {
		t.Fatal(err)
	}
	t.Run("on Kubernetes' kinds", func(t *testing.T) { testKinds(t, cluster) })
	t.Run("on custom resources", func(t *testing.T) { testCustomResources(t, cluster) })
}

func testKinds(t *testing.T, cluster *testtool.Cluster) {
	var all []spot
	for _, sample := range samples(t) {
		all = append(all, spotsOf(sample)...)
	}
	trial := &trial{T: t}
	for _, sample := range samples(t) {
		trial.client = cluster.Resource(t, sample)
		if err := create(t, trial.client, sample, metav1.DryRunAll); err != nil || Check(sample) != nil {
			t.Fatalf("a sample is not valid: %v, %v", err, Check(sample))
		}
		for _, spot := range spotsOf(sample) {
			for _, value := range spot.mistakes(all) {
				trial.try(spot, value)
			}
		}
	}
	t.Logf("%d variants: the server refuses %d, and %d of those are listed", trial.tried, trial.refused, trial.listed)
}

type trial struct {
	*testing.T
	client                 dynamic.ResourceInterface
	tried, refused, listed int
}

var quoted = regexp.MustCompile(`"([^"]*)"`)

// try fails if a problem is listed that the server does not have. The other way round it fails only for the causes
// that Check is about, and not for a bad name or number.
func (t *trial) try(s spot, value any) {
	variant := s.with(value)
	problems, refusal := Check(variant), create(t.T, t.client, variant, metav1.DryRunAll)
	t.tried++
	if refusal == nil {
		if problems != nil {
			t.Errorf("%s, %s: the server takes it, but %v", variant["kind"], s.describe(value), problems)
		}
		return
	}
	t.refused++
	if problems != nil {
		t.listed++
	}
	for _, cause := range causesOf(refusal) {
		what := fmt.Sprintf("%s, %s: %s: %s", variant["kind"], s.describe(value), cause.Field, cause.Message)
		if problems == nil && slices.Contains(listedCauses, cause.Type) && !leftToServer.MatchString(what) {
			t.Errorf("nothing is listed for %s", what)
		}
		if cause.Type == metav1.CauseTypeFieldValueNotSupported && value == "other" {
			t.tryWords(s, cause.Message)
		}
	}
}

// tryWords tries the words that the server says it takes.
func (t *trial) tryWords(s spot, message string) {
	known := Words(s.in, s.field())
	_, supported, _ := strings.Cut(message, "supported values: ")
	for _, match := range quoted.FindAllStringSubmatch(supported, -1) {
		switch word := match[1]; {
		case slices.Contains(known, word):
		case word != "" && len(known) > 0:
			t.Errorf("%s also takes %s", s.path, word)
		default:
			t.try(s, word)
		}
	}
}

var listedCauses = []metav1.CauseType{
	metav1.CauseTypeFieldValueRequired, metav1.CauseTypeFieldValueNotSupported, metav1.CauseTypeFieldValueDuplicate,
	metav1.CauseTypeFieldValueNotFound,
}

// leftToServer are the refusals with such causes of which Check says nothing.
var leftToServer = regexp.MustCompile(strings.Join([]string{
	`tolerations\.\*\.operator set to "[LG]t"|^StatefulSet, \S+ set to "Recreate"`, // later releases take these
	`resourceFieldRef\.resource set to "other"`,                                    // the list is open: hugepages-2Mi
	// These are rare in charts.
	`whenUnsatisfiable\}: Duplicate`, `cannot be 0 when maxSurge is 0`, `backend\.resource\.`,
	`^ReplicationController, .*: spec\.selector`, `^CronJob, .*manualSelector: `, `rules\[0\]\.\w+\[0\]: Required`,
	`openAPIV3Schema\.(type|items): `,
}, "|"))

func causesOf(refusal *apierrors.StatusError) []metav1.StatusCause {
	if refusal.ErrStatus.Details == nil {
		return nil
	}
	return refusal.ErrStatus.Details.Causes
}

// create returns the server's refusal. Any other error ends the test, so that it is not taken for one.
func create(t *testing.T, client dynamic.ResourceInterface, o object, dryRun ...string) *apierrors.StatusError {
	t.Helper()
	options := metav1.CreateOptions{DryRun: dryRun, FieldValidation: metav1.FieldValidationStrict}
	_, err := client.Create(t.Context(), &unstructured.Unstructured{Object: o}, options)
	refusal, _ := errors.AsType[*apierrors.StatusError](err)
	if err != nil && !apierrors.IsInvalid(err) && !apierrors.IsBadRequest(err) && !apierrors.IsForbidden(err) {
		t.Fatal(err)
	}
	return refusal
}

// Each value of the sample is replaced by one of each type, and each mapping gets an unknown field.
func testCustomResources(t *testing.T, cluster *testtool.Cluster) {
	objects := testtool.Objects(t, "testdata/custom.yaml")
	crd, sample := objects[0], objects[1]
	if err := create(t, cluster.Resource(t, crd), crd); err != nil {
		t.Fatal(err)
	}
	client, schema := cluster.Resource(t, sample), Definitions(crd)[0].Schema
	if err := create(t, client, sample, metav1.DryRunAll); err != nil || schema.Check(sample) != nil {
		t.Fatalf("the sample is not valid: %v, %v", err, schema.Check(sample))
	}
	tried, refused := 0, 0
	for _, s := range spotsOf(sample) {
		if slices.ContainsFunc(s.path, func(key string) bool { return slices.Contains(resourceFields, key) }) {
			continue
		}
		values := []any{nil, "text", true, 2.0, 2.5, []any{}, []any{"text"}}
		if mapping, isMapping := s.value.(object); !isMapping {
			values = append(values, object{})
		} else {
			for _, extra := range []any{nil, "text", 2.0} {
				values = append(values, change.Path{"extra"}.Set(mapping, extra))
			}
		}
		for _, value := range values {
			problems, refusal := schema.Check(s.with(value)), create(t, client, s.with(value), metav1.DryRunAll)
			if (problems == nil) != (refusal == nil) {
				t.Errorf("%s: %v is listed, and the server says %v", s.describe(value), problems, refusal)
			}
			if tried++; refusal != nil {
				refused++
			}
		}
	}
	t.Logf("%d variants: the server refuses %d", tried, refused)
}

// A rule for a struct or a field that no sample has would not be compared with the server.
func TestTheSamplesCoverEachRule(t *testing.T) {
	fields := map[reflect.Type][]string{}
	for _, sample := range samples(t) {
		for _, s := range spotsOf(sample) {
			holder := reflect.TypeOf(s.in.New())
			fields[holder] = append(fields[holder], s.field())
		}
	}
	for of, rules := range table() {
		if fields[of] == nil {
			t.Errorf("no sample has a %s", of)
		}
		for field := range rules.words {
			if !slices.Contains(fields[of], field) {
				t.Errorf("no sample has a %s with %s", of, field)
			}
		}
	}
}

func samples(t testing.TB) []object {
	return slices.Concat(testtool.Objects(t, "testdata/workloads.yaml"), testtool.Objects(t, "testdata/others.yaml"))
}
