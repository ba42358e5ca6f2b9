package demands

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"chartmod/internal/testtool"
	"chartmod/rewrite/change"
)

func lines(problems []Problem) string {
	var text strings.Builder
	for _, problem := range problems {
		fmt.Fprintf(&text, "\n%s: %s", problem.Kind, problem)
	}
	return text.String()
}

func TestAProblemSaysWhereAndWhat(t *testing.T) {
	for manifest, want := range map[string]string{
		``:                             ``,
		`{kind: List, apiVersion: v1}`: ``,
		`{metadata: {name: a}}`: `
missing-field: apiVersion is required
missing-field: kind is required`,
		`{apiVersion: example.com/v1, kind: Deployment, spec: {}}`: `
missing-field: metadata.name is required`,
		`
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web, tier: back}}
  template:
    metadata: {labels: {app: api}}
    spec:
      containers:
        - {name: app, imagePullPolicy: always, env: [{name: A, value: b, valueFrom: {fieldRef: {fieldPath: c}}}]}
        - {name: app, image: app, livenessProbe: {}, volumeMounts: [{name: data, mountPath: /data}]}`: `
selector: spec.selector.matchLabels.app is "web", but the pod template has "api"
selector: spec.selector.matchLabels.tier is not among the labels of the pod template
conflict: spec.template.spec.containers[0].env[0].valueFrom may not be set together with value
missing-field: spec.template.spec.containers[0].image is required
unknown-word: spec.template.spec.containers[0].imagePullPolicy is "always", and must be Always, IfNotPresent or Never
missing-field: spec.template.spec.containers[1].livenessProbe needs httpGet, tcpSocket, exec or grpc
duplicate: spec.template.spec.containers[1].name repeats "app", and must be unique
no-volume: spec.template.spec.containers[1].volumeMounts[0].name is "data", but the pod has no volume of that name`,
		// The old versions chose a selector themselves, and had no pathType.
		`
apiVersion: extensions/v1beta1
kind: Deployment
metadata: {name: web}
spec: {template: {spec: {containers: [{name: app}]}}}`: `
missing-field: spec.template.spec.containers[0].image is required`,
		`
apiVersion: networking.k8s.io/v1beta1
kind: Ingress
metadata: {name: web}
spec: {rules: [{http: {paths: [{backend: {serviceName: web, servicePort: 80}}]}}]}`: ``,
		// A wrong type is a problem of its own, and hides what was meant.
		`
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {version: "1"}}
  template:
    metadata: {labels: {version: 1}}
    spec:
      containers: [text, {name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
      volumes: {name: data}`: ``,
	} {
		if got := lines(Check(testtool.Object(t, manifest))); got != want {
			t.Errorf("%s\nhas%s\nwant%s", manifest, got, want)
		}
	}
}

func TestAValueOfAnyTypeAnywhereIsSurvived(t *testing.T) {
	crd := testtool.Objects(t, "testdata/custom.yaml")
	for _, sample := range append(samples(t), crd[0]) {
		for _, s := range spotsOf(sample) {
			for _, value := range []any{true, "text", []any{[]any{}, nil}, object{"name": object{}, "type": []any{}}} {
				problems := Check(s.with(value))
				for _, definition := range Definitions(s.with(value)) {
					problems = append(problems, definition.Schema.Check(crd[1])...)
				}
				if slices.ContainsFunc(problems, func(p Problem) bool { return p.Path == nil && p.Kind != WrongType }) {
					t.Errorf("%s: a problem has no path: %v", s.describe(value), problems)
				}
			}
		}
	}
}

func TestASchemaTellsItsFields(t *testing.T) {
	definitions := Definitions(testtool.Objects(t, "testdata/custom.yaml")[0])
	if len(definitions) != 1 {
		t.Fatalf("%d versions are served, want 1", len(definitions))
	}
	widget := definitions[0]
	if widget.APIVersion != "example.com/v1" || widget.Kind != "Widget" || !widget.Namespaced {
		t.Errorf("it defines %s of %s, namespaced %t", widget.Kind, widget.APIVersion, widget.Namespaced)
	}
	for path, want := range map[string]string{
		"":                  "object closed:true free:false [apiVersion kind metadata spec]",
		"spec.rules.*":      "object closed:true free:false [host]",
		"spec.pools":        "object closed:false free:true []",
		"spec.pools.a.size": "integer closed:false free:false []",
		"spec.config":       "object closed:false free:false [strict]",
		"spec.port":         " closed:false free:false []",
		"spec.absent.below": " closed:false free:false []",
	} {
		s := widget.Schema.At(change.ParsePath(path))
		if got := fmt.Sprintf("%s closed:%t free:%t %v", s.Shape(), s.Closed(), s.Free(), s.Fields()); got != want {
			t.Errorf("%s is %s, want %s", path, got, want)
		}
	}
}

// No server of the tests serves v1beta1.
func TestAnOldDefinitionKeepsUnknownFieldsUnlessItSaysOtherwise(t *testing.T) {
	const crd = `
apiVersion: apiextensions.k8s.io/v1beta1
kind: CustomResourceDefinition
spec:
  group: example.com
  names: {kind: Widget}
  validation: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {size: {type: integer}}}}}}
  `
	const wrongType = "\nwrong-type: spec.size must be of type integer, not string"
	for more, want := range map[string]string{
		"version: v1": wrongType,
		"versions: [{name: v1, served: true}]\n  preserveUnknownFields: false": "\nunknown-field: spec.extra is not a " +
			"field that the CustomResourceDefinition declares" + wrongType,
	} {
		schema := Definitions(testtool.Object(t, crd+more))[0].Schema
		if got := lines(schema.Check(testtool.Object(t, "spec: {size: large, extra: 1}"))); got != want {
			t.Errorf("with %s it has%s\nwant%s", more, got, want)
		}
	}
}

func BenchmarkCheck(b *testing.B) {
	deployment := samples(b)[0]
	for b.Loop() {
		Check(deployment)
	}
}
