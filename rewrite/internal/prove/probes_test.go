package prove_test

import (
	"strings"
	"testing"

	"chartmod/rewrite/change"
)

// Each variation of a state that fails may fail too. This edit mends the failure, and harms a state without it.
func TestAMendIsProvedInStatesWithoutItsFault(t *testing.T) {
	const rider = "  {{- if .Values.extra }}\n  extra: added\n  {{- end }}\n"
	m := nilSafe
	m.riders = []change.Edit{{File: page, Start: len(configMap), End: len(configMap), Text: rider}}
	s := scenario{files: files{page: nilPointer, values: "debug: false\nextra: false\n"}, mend: m}
	if o := s.run(t, ""); o.Fixed || !strings.Contains(o.Reason, "changes ConfigMap data.extra") {
		t.Errorf("got the reason %q and the files %q", o.Reason, o.written)
	}
}

func TestEachAliasOfAChartIsAnOwnState(t *testing.T) {
	const alias = "  - {name: app, version: 0.1.0, repository: \"file://../app\", alias: "
	s := scenario{mend: addLabels("labels", labelLines), files: files{
		page: configMap, values: "size: 1\nlabels: {}\n",
		"../parent/Chart.yaml":  chartFile("parent") + "dependencies:\n" + alias + "api}\n" + alias + "web}\n",
		"../parent/values.yaml": "api: {size: 2}\nweb: {labels: {tier: web}}\n",
	}}
	if o := s.run(t, ""); o.Fixed || o.Effect != change.Defaults {
		t.Errorf("got %+v, want an edit that waits, as it changes what the second alias renders", o.Finding)
	}
}
