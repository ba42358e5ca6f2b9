package release

import (
	"bytes"
	"runtime"
	"slices"
	"strings"
	"testing"

	"chartmod/rewrite/change"
)

func TestStale(t *testing.T) {
	f := newFixture(t, files{
		"charts/db/Chart.yaml":                     metadata("db", "1.0.0"),
		"charts/db/tests/__snapshot__/a.yaml.snap": "helm.sh/chart: db-1.0.0\n",
		"charts/db/tests/__snapshot__/b.yaml.snap": "replicas: 1\n",
		"charts/db/charts/x/__snapshot__/not.snap": "helm.sh/chart: db-1.0.0\n",
		"charts/app/Chart.yaml":                    dependent("app", "1.0.0", "db", "1.x"),
		"charts/app/charts/db-1.0.0.tgz":           "",
		"docs/db-v1.0.0.tgz":                       "",
		"docs/db-0.9.0.tgz":                        "",
		"docs/index.yaml":                          "entries:\n  db:\n  - version: v1.0.0\n",
		"testdata/index.yaml":                      "entries:\n  db:\n  - version: 1.0.0\n",
	})
	const vendored = "charts/app/charts/db-1.0.0.tgz holds the chart as it was before this change. " +
		"Run helm dependency build."
	unbumped := []string{
		"docs/db-v1.0.0.tgz holds the chart as it was before this change, under the same version.",
		"docs/index.yaml lists db 1.0.0 as it was before this change. Publish the change under a new version.",
	}
	for name, test := range map[string]struct {
		adjust func(*change.Result)
		want   []string
	}{
		"unchanged": {func(r *change.Result) { r.Files = nil }, nil},
		"changed":   {func(*change.Result) {}, append([]string{vendored}, unbumped...)},
		"changed for some values": {func(r *change.Result) {
			r.Findings = []change.Finding{{Fixed: true, Effect: change.Values}}
		}, append([]string{
			"charts/db/tests/__snapshot__/a.yaml.snap may be out of date, as its tests render a template that changes. " +
				"Run helm unittest --update-snapshot.",
			"charts/db/tests/__snapshot__/b.yaml.snap may be out of date, as its tests render a template that changes. " +
				"Run helm unittest --update-snapshot.",
			vendored,
		}, unbumped...)},
		"bumped": {func(r *change.Result) { r.NewVersion = "1.0.1" }, []string{
			"charts/db/tests/__snapshot__/a.yaml.snap holds the chart's old version. Run helm unittest --update-snapshot.",
			vendored,
			"docs/db-v1.0.0.tgz has no package of 1.0.1 beside it. Run helm package.",
			"docs/index.yaml does not list db 1.0.1. Run helm repo index.",
		}},
	} {
		result := f.changed("charts/db")
		test.adjust(&result)
		var got []string
		for _, warning := range Open(f.root, f.charts()).Stale(result) {
			got = append(got, warning.Message)
		}
		if !slices.Equal(got, test.want) {
			t.Errorf("%s:\n%s", name, strings.Join(got, "\n"))
		}
	}
}

func TestAfter(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the commands are written for sh")
	}
	var output bytes.Buffer
	err := After(t.Context(), `printf '<%s>' "$CHARTMOD_CHARTS"`, t.TempDir(), []string{"a b", "$(echo c)"}, &output)
	if err != nil || output.String() != "<a b\n$(echo c)>" {
		t.Errorf("got %q, %v", &output, err)
	}
	if err := After(t.Context(), "exit 3", "", nil, &output); err != nil {
		t.Errorf("ran without a changed chart: %v", err)
	}
	err = After(t.Context(), "exit 3", "", []string{"a"}, &output)
	if err == nil || err.Error() != "--after: exit status 3" {
		t.Errorf("got %v", err)
	}
	if err := After(t.Context(), "true", "", []string{"a\nb"}, &output); err == nil {
		t.Error("one folder was passed as two")
	}
}
