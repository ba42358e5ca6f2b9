package e2e

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"chartmod/internal/testtool"
)

// A refusal is a file that keeps its chart from being fixed, and what is said of it.
type refusal struct{ name, text, message string }

// refuses runs fix once, over a chart for each refusal and a sound one.
func refuses(t *testing.T, refusals map[string]refusal) {
	t.Helper()
	before := stores(t, nil, append(slices.Collect(maps.Keys(refusals)), "sound")...)
	for chart, bad := range refusals {
		before[chart+"/"+bad.name] = bad.text
	}
	dir := testtool.Tree(t, before)
	output := chartmod(t, dir, 1, "fix")
	for chart, bad := range refusals {
		if !regexp.MustCompile(`(?m)^` + chart + "/" + bad.message).MatchString(output) {
			t.Errorf("%s: want %q in:\n%s", chart, bad.message, output)
		}
	}
	onlyChanged(t, dir, before, "sound")
}

func TestBrokenFiles(t *testing.T) {
	refuses(t, map[string]refusal{
		"template": {"templates/a.yaml", "a: 1\nb: {{ if }}\n", "templates/a.yaml:2: bad-chart: missing value for if"},
		"values":   {"values.yaml", "a: 1\nb: c: d\n", "values.yaml:2: bad-chart: mapping values are not allowed"},
		"schema": {"values.schema.json", "{\n\"a\": 1,\n\"b\" 2\n}\n",
			"values.schema.json:3: bad-chart: invalid character '2'"},
		"metadata": {"Chart.yaml", "apiVersion: v2\nname: a\n version: 1\n",
			"Chart.yaml:3: bad-chart: mapping values are not allowed"},
		"archive": {"charts/sub-1.0.0.tgz", "no archive", "charts/sub-1.0.0.tgz: bad-chart: gzip: invalid header"},
	})
}

func TestFilesPastALimit(t *testing.T) {
	aliases := []byte("a0: &a0 [x, x]\n")
	for i := range 40 {
		aliases = fmt.Appendf(aliases, "a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	refuses(t, map[string]refusal{
		"large": {"templates/a.yaml", strings.Repeat("#", 17<<20), "templates/a.yaml: bad-chart: .*limit of 16 MB"},
		"nested": {"templates/a.yaml", strings.Repeat("{{ if 1 }}\n", 999) + strings.Repeat("{{ end }}", 999),
			"templates/a.yaml:201: bad-chart: .*limit of 200"},
		"aliases": {"values.yaml", string(aliases), `values.yaml:\d+: bad-chart: .*aliases expanded.*limit`},
		"archive": {"charts/sub-1.0.0.tgz", archiveOfZeros(t, 101<<20),
			"charts/sub-1.0.0.tgz: bad-chart: decompressed chart is larger"},
	})
}

func archiveOfZeros(t *testing.T, size int) string {
	t.Helper()
	var out bytes.Buffer
	zipped, _ := gzip.NewWriterLevel(&out, gzip.BestSpeed) // the level is valid
	archive := tar.NewWriter(zipped)
	err := archive.WriteHeader(&tar.Header{Name: "sub/zeros", Size: int64(size)})
	_, written := archive.Write(make([]byte, size))
	if err := errors.Join(err, written, archive.Close(), zipped.Close()); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestRendersPastALimit(t *testing.T) {
	if testing.Short() {
		t.Skip("waits for the limit of a render")
	}
	const name, refused = "templates/a.yaml", `\S+: bad-chart: .*`
	refuses(t, map[string]refusal{
		"loop":      {name, "{{ range until 999999 }}{{ range until 9999 }}{{ end }}{{ end }}", refused + "limit of 5 s"},
		"tpl":       {name, `{{ $_ := set .Values "a" "{{ tpl .Values.a . }}" }}{{ tpl .Values.a . }}`, refused + "limit of"},
		"doubling":  {name, `{{ $s := "x" }}{{ range until 60 }}{{ $s = cat $s $s }}{{ end }}`, refused + "limit of 768 MB"},
		"one-block": {name, `a: {{ repeat 4000000000 "x" }}`, refused + "limit of 768 MB"},
	})
}

func TestNoConnectionIsOpened(t *testing.T) {
	var connections atomic.Int32
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, "{}")
	}))
	server.Config.ConnState = func(net.Conn, http.ConnState) { connections.Add(1) }
	server.Start()
	defer server.Close()
	schema := `{"properties": {"image": {"$ref": "` + server.URL + `/image.json"}}}`
	before := stores(t, files{
		"ref/values.schema.json":           schema,
		"dialect/values.schema.json":       `{"$schema": "` + server.URL + `/dialect.json"}`,
		"sub/charts/db/Chart.yaml":         "apiVersion: v2\nname: db\nversion: 1.0.0\n",
		"sub/charts/db/values.yaml":        "image: db\n",
		"sub/charts/db/values.schema.json": schema,
		"lookup/templates/a.yaml":          `# {{ lookup "v1" "Secret" "default" "a" }}`,
		"absent/Chart.yaml": "apiVersion: v2\nname: a\nversion: 1.0.0\n" +
			"dependencies:\n- {name: other, version: 1.0.0, repository: " + server.URL + "}\n",
		"kubeconfig": "{current-context: a, contexts: [{name: a, context: {cluster: a}}], " +
			"clusters: [{name: a, cluster: {server: " + server.URL + "}}]}",
	}, "ref", "dialect", "sub", "lookup", "absent")
	dir := testtool.Tree(t, before)
	t.Setenv("KUBECONFIG", dir+"/kubeconfig")
	chartmod(t, dir, 0, "fix", "--bump", "patch", "--tests")
	onlyChanged(t, dir, before, "absent dialect lookup ref sub")
	if connections.Load() > 0 {
		t.Error("chartmod connected to the server")
	}
}

func TestReadmeInUTF16IsLeftAlone(t *testing.T) {
	for _, start := range []string{"\xff\xfe", ""} {
		const text = "# a\n\n| Key | Default |\n| --- | --- |\n| `labels` | `{}` |\n"
		readme := start + strings.Join(strings.Split(text, ""), "\x00") + "\x00"
		dir := testtool.Tree(t, stacked)
		testtool.Write(t, dir, files{"a/README.md": readme})
		says(t, chartmod(t, dir, 0, "fix"), "README.md: This file is saved as UTF-16", "(readme-unchanged)")
		if got := snapshot(t, dir)["a/README.md"]; got != readme {
			t.Errorf("got %q", got)
		}
	}
}
