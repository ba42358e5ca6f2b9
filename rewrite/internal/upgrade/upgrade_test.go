package upgrade_test

import (
	"fmt"
	"slices"
	"testing"

	"chartmod/internal/testtool"
	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/upgrade"
)

// The server says only whether it refuses an update. These rows say at which path.
func TestThePathLeadsToWhatChanged(t *testing.T) {
	for _, row := range []struct{ apiVersion, kind, old, now, want string }{
		{"apps/v1", "Deployment", "{selector: {matchLabels: {a: b}}, replicas: 1}", "{selector: {matchLabels: {a: c}}}",
			"[spec.selector.matchLabels.a]"},
		{"example.com/v1", "Deployment", "{selector: {a: b}}", "{selector: {a: c}}", "[]"},
		{"apps/v1", "Deployment", "{}", "{strategy: {type: Recreate}}", "[spec.strategy.type]"},
		{"apps/v1", "StatefulSet", "{volumeClaimTemplates: [{spec: {resources: {requests: {storage: 1Gi}}}}]}",
			"{volumeClaimTemplates: [{spec: {resources: {requests: {storage: 2Gi}}}}], podManagementPolicy: OrderedReady}",
			"[spec.volumeClaimTemplates.*.spec.resources.requests.storage]"},
		{"v1", "Pod", "{containers: [{name: a, image: 'a:1'}]}", "{containers: [{name: a, image: 'a:2', args: [b]}]}",
			"[spec.containers.*.args]"},
		{"v1", "Service", "{}", "{clusterIP: None}", "[spec.clusterIP]"},
	} {
		manifest := func(spec string) object {
			return testtool.Object(t, fmt.Sprintf("{apiVersion: %s, kind: %s, spec: %s}", row.apiVersion, row.kind, spec))
		}
		if got := fmt.Sprint(upgrade.Refused(manifest(row.old), manifest(row.now))); got != row.want {
			t.Errorf("%s from %s to %s: %s, want %s", row.kind, row.old, row.now, got, row.want)
		}
	}
}

// A render need not be valid, and its objects are shared with other callers.
func TestAFieldOfTheWrongTypeIsSurvivedAndNothingIsWritten(t *testing.T) {
	for kind, samples := range samplesByKind(t) {
		before := string(encode(samples))
		for _, sample := range samples {
			for _, wrong := range []any{nil, "text", 1.0, []any{object{}}, object{"extra": []any{}}} {
				for _, broken := range replacements(sample, wrong) {
					upgrade.Refused(sample, broken.(object))
					upgrade.Refused(broken.(object), sample)
				}
			}
		}
		if string(encode(samples)) != before {
			t.Errorf("a %s was changed", kind)
		}
	}
}

// replacements returns a copy of the value for each place below it, with another value there.
func replacements(value, other any) []any {
	var copies []any
	switch value := value.(type) {
	case object:
		for key, entry := range value {
			for _, changed := range append(replacements(entry, other), other) {
				copies = append(copies, change.Path{key}.Set(value, changed))
			}
		}
	case []any:
		for i, item := range value {
			for _, changed := range append(replacements(item, other), other) {
				copies = append(copies, slices.Replace(slices.Clone(value), i, i+1, changed))
			}
		}
	}
	return copies
}
