package run

import (
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"chartmod/cmd/internal/config"
	"chartmod/rewrite"
)

func TestReleasedConfigOpensWhole(t *testing.T) {
	want := config.Config{
		Only: strings.Fields("nindent indent-depth json-env string-or-object affinity-override scheduling unread-value"),
		Skip: []string{"affinity-override"}, Exclude: []string{"charts/upstream-*"},
		Keys: []string{"executor.nodeSelector"},
		Fields: strings.Fields(`dnsConfig dnsPolicy hostAliases hostname imagePullSecrets nodeName os preemptionPolicy
			priorityClassName readinessGates resourceClaims runtimeClassName schedulerName schedulingGates subdomain
			topologySpreadConstraints`),
		Values: []config.Values{
			{File: "envs/common.yaml"}, {File: "envs/kafka.yaml", Charts: []string{"charts/kafka"}},
		},
		SchemaFields: []rewrite.SchemaField{{Name: "category", JSON: `"advanced"`}, {Name: "mutable", JSON: "true"}},
		PerComponent: true, Bump: "patch", Tests: true, PR: config.PR{Signoff: true},
	}
	if got, err := LoadConfig(filepath.Join("testdata", "released")); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}
