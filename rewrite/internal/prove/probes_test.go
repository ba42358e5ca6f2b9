package prove_test

import (
	"strings"
	"testing"

	"chartmod/rewrite/change"
)

// Each variation of a state that fails may fail too. These edits mend the failure, and harm some state without it.
func TestAMendIsProvedInStatesWithoutItsFault(t *testing.T) {
	const text = configMap + "  {{- if and .Values.debug .Values.trace }}\n  level: {{ .Values.log.level }}\n  {{- end }}\n"
	for name, rider := range map[string]string{
		"a condition of the edit, from the defaults": "  {{- if .Values.extra }}\n  extra: added\n  {{- end }}\n",
		"one setting less than the fault needs":      "  {{- ternary \"\\n  debug: added\" \"\" (not (not .Values.debug)) }}\n",
	} {
		m := nilSafe
		m.riders = []change.Edit{{File: page, Start: len(configMap), End: len(configMap), Text: rider}}
		s := scenario{files: files{page: text, values: "debug: false\ntrace: false\nextra: false\n"}, mend: m}
		if o := s.run(t, ""); o.Fixed || !strings.Contains(o.Reason, "changes ConfigMap data.") {
			t.Errorf("%s: got the reason %q and the files %q", name, o.Reason, o.written)
		}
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
