package release

import (
	"path/filepath"
	"testing"

	"chartmod/internal/testtool"
	"chartmod/rewrite/change"
)

func TestSnapshotIsStaleOnlyIfItsSuiteSeesTheEdit(t *testing.T) {
	const sets, plain = "tests: [{set: {a: 1}}]\n", "tests: [{it: matches}]\n"
	for name, test := range map[string]struct {
		suite, file string
		effect      change.Effect
		stale       bool
	}{
		"its template":      {"templates: [web.yaml]\n" + sets, "templates/web.yaml", change.Values, true},
		"by its whole path": {"templates: [templates/web.yaml]\n" + sets, "templates/web.yaml", change.Values, true},
		"by a glob":         {"templates: [web/*.yaml]\n" + sets, "templates/web/a.yaml", change.Values, true},
		"every template":    {sets, "templates/web.yaml", change.Values, true},
		"a helper":          {"templates: [db.yaml]\n" + sets, "templates/_pod.tpl", change.Values, true},
		"a values file":     {"values: [a.yaml]\n" + plain, "templates/web.yaml", change.Values, true},
		"a later document":  {"templates: [db.yaml]\n" + sets + "---\n" + sets, "templates/web.yaml", change.Values, true},
		"a broken suite":    {"[", "templates/web.yaml", change.Values, true},
		"other defaults":    {plain, "templates/web.yaml", change.Defaults, true},
		"another template":  {"templates: [db.yaml]\n" + sets, "templates/web.yaml", change.Defaults, false},
		"only the defaults": {plain, "templates/web.yaml", change.Values, false},
		"no effect":         {sets, "templates/web.yaml", change.None, false},
	} {
		const snapshot = "tests/__snapshot__/a_test.yaml.snap"
		dir := testtool.Tree(t, map[string]string{"tests/a_test.yaml": test.suite, snapshot: ""})
		result := change.Result{Findings: []change.Finding{{Fixed: true, File: test.file, Effect: test.effect}}}
		if got := snapshotProblem(filepath.Join(dir, snapshot), result); (got != "") != test.stale {
			t.Errorf("%s: got %q", name, got)
		}
	}
}
