package suite

import (
	"os/exec"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"
	"pgregory.net/rapid"

	"chartmod/internal/testtool"
	"chartmod/rewrite/change"
)

const chartYAML = "apiVersion: v2\nname: app\nversion: 0.1.0\n"

func steps(keys ...string) []change.Step {
	path := make([]change.Step, len(keys))
	for i, key := range keys {
		path[i].Key = key
	}
	return path
}

func fixed(dir, pattern string, evidence ...change.Evidence) change.Result {
	return change.Result{Dir: dir, Version: "0.1.0", Findings: []change.Finding{
		{Pattern: pattern, File: "templates/pod.yaml", Fixed: true, Evidence: evidence},
	}}
}

var selector = change.Evidence{
	Template: "templates/pod.yaml", Kind: "Pod", Path: steps("spec", "nodeSelector"),
	Values: map[string]any{"nodeSelector": map[string]any{"pool": "db"}}, Want: map[string]any{"pool": "db"},
}

func add(t *testing.T, result change.Result) change.Result {
	t.Helper()
	result, err := NewWriter(nil).Add(result)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestStyle(t *testing.T) {
	const usual = `suite: pod.yaml
templates:
  - pod.yaml
release:
  name: release-name
  namespace: default
tests:
  - it: should render spec.nodeSelector of the Pod
    set:
      nodeSelector:
        pool: db
    documentIndex: 0
    asserts:
      - equal:
          path: spec.nodeSelector
          value:
            pool: db
`
	const flush = `suite: pod.yaml
templates:
- pod.yaml
release:
  name: release-name
  namespace: default
tests:
- it: should render spec.nodeSelector of the Pod
  set:
    nodeSelector:
      pool: db
  documentIndex: 0
  asserts:
  - equal:
      path: spec.nodeSelector
      value:
        pool: db
`
	crlf := strings.NewReplacer("\n", "\r\n").Replace
	for name, test := range map[string]struct {
		files      map[string]string
		name, text string
	}{
		"no suites":  {nil, "tests/json_env_test.yaml", usual},
		"CRLF chart": {map[string]string{"Chart.yaml": crlf(chartYAML)}, "tests/json_env_test.yaml", crlf(usual)},
		"own folder and names": {map[string]string{
			"unittests/podLabels.test.yml": crlf(flush), "unittests/web/aB.test.yml": crlf(flush),
			"ci/a-values.yaml": "tests:\n  - a\n",
		}, "unittests/jsonEnv.test.yml", crlf(flush)},
		"name taken": {map[string]string{"tests/json-env_test.yaml": usual}, "tests/json-env-2_test.yaml", usual},
	} {
		t.Run(name, func(t *testing.T) {
			dir := testtool.Tree(t, map[string]string{"Chart.yaml": chartYAML})
			testtool.Write(t, dir, test.files)
			result := add(t, fixed(dir, "json-env", selector, selector))
			want := []change.File{{Name: test.name, After: []byte(test.text), New: true}}
			if !reflect.DeepEqual(result.Files, want) {
				t.Errorf("got %s:\n%s\nwant %s:\n%s", result.Files[0].Name, result.Files[0].After, test.name, test.text)
			}
		})
	}
}

func TestChartWithoutSuitesFollowsItsRepository(t *testing.T) {
	other := testtool.Tree(t, map[string]string{"unittests/a-b.yaml": "tests:\n  - it: x\n    asserts: []\n"})
	result, err := NewWriter([]string{other}).Add(fixed(t.TempDir(), "json-env", selector))
	if err != nil || result.Files[0].Name != "unittests/json-env.yaml" {
		t.Errorf("got %v, %v", result.Files, err)
	}
}

func TestWhatCannotBeTestedIsSaid(t *testing.T) {
	bypassed, comma, versioned := selector, selector, selector
	versioned.Want = "app-0.1.0"
	bypassed.Bypassed = true
	comma.Values = map[string]any{"a,b": true}
	for want, test := range map[string]struct {
		files    map[string]string
		evidence change.Evidence
	}{
		"No test was written for spec.nodeSelector of the Pod in templates/pod.yaml: the chart demands more values": {
			nil, bypassed,
		},
		"it holds the chart's version": {nil, versioned},
		`cannot set the key "a,b"`:     {nil, comma},
		"tests is not a folder":        {map[string]string{"tests": "a file"}, selector},
		`Files.Glob "**.yaml" would p`: {
			map[string]string{"templates/files.yaml": `{{ (.Files.Glob "**.yaml").AsConfig }}`}, selector,
		},
	} {
		result := add(t, fixed(testtool.Tree(t, test.files), "scheduling", test.evidence))
		if len(result.Files) != 0 || len(result.Warnings) != 1 || !strings.Contains(result.Warnings[0].Message, want) {
			t.Errorf("got %d files and %v, want no file and %q", len(result.Files), result.Warnings, want)
		}
	}
}

func TestUnfixedFindingsGiveNoSuite(t *testing.T) {
	result := fixed(t.TempDir(), "scheduling", selector)
	result.Findings[0].Fixed = false
	if got := add(t, result); !reflect.DeepEqual(got, result) {
		t.Errorf("got %+v", got)
	}
}

func TestTextStaysText(t *testing.T) {
	testtool.SeedRapid(t)
	pieces := rapid.SampledFrom([]string{
		"\n", "\r", " ", "\t", "---", "- ", ": ", "#", "<<", "*a", "&a", "!", "|", `"`, "'",
		`\`, "null", "1", "yes", "a", "é", "\u0085", "\u2028", "\ufeff",
	})
	rapid.Check(t, func(t *rapid.T) {
		value := strings.Join(rapid.SliceOfN(pieces, 0, 6).Draw(t, "text"), "")
		want := map[string]any{"list": []any{map[string]any{value: value}}}
		set, err := setOf(want)
		if err != nil {
			t.Fatal(err)
		}
		layout := style{
			indent: rapid.IntRange(2, 4).Draw(t, "indent"), flushLists: rapid.Bool().Draw(t, "flush"),
			newline: rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "newline"),
		}
		text, err := encode([]*suite{{Tests: []test{{Set: set}}}}, layout)
		if err != nil {
			t.Fatal(err)
		}
		var got struct {
			Tests []struct{ Set map[string]any }
		}
		// helm-unittest cuts a file at each --- that starts a line.
		err = yaml.Unmarshal(text, &got)
		if err != nil || !reflect.DeepEqual(got.Tests[0].Set, want) || strings.Contains(string(text), "\n---") {
			t.Fatalf("%q came back as %#v (%v) from\n%s", value, got, err, text)
		}
	})
}

func TestHelmUnittestFailsBeforeAndPassesAfter(t *testing.T) {
	unittest := testtool.Need(t, "helm-unittest")
	const pod = `kind: ServiceAccount
---
{{- if and (.Capabilities.APIVersions.Has "apps/v1") (semverCompare ">=1.20-0" .Capabilities.KubeVersion.Version) }}
kind: Pod
metadata:
  annotations:
    checksum: {{ include (print $.Template.BasePath "/config.yaml") . | sha256sum }}
spec:
  containers:
    - name: app
      RESOURCES
{{- end }}
`
	const config = `kind: ConfigMap
data:
  {{- if and .Release.IsUpgrade (.Capabilities.APIVersions.Has "example.com/v1")
  (semverCompare "~1.31-0" .Capabilities.KubeVersion.Version) }}
  app.json: {{ index .Values "app.json" | ENCODE | quote }}
  {{- end }}
  script: {{ SCRIPT | quote }}
`
	dir := testtool.Tree(t, map[string]string{
		"Chart.yaml":            chartYAML,
		"templates/other.yaml":  `{{ required "not needed for these tests" .Values.other }}`,
		"templates/pod.yaml":    strings.Replace(pod, "RESOURCES", "", 1),
		"templates/config.yaml": strings.NewReplacer("ENCODE", "toString", "SCRIPT", `""`).Replace(config),
	})
	resources := map[string]any{"limits": map[string]any{"memory": float64(2000000), "on": "yes"}}
	result := add(t, fixed(dir, "json-env",
		change.Evidence{
			Template: "templates/pod.yaml", Needs: []string{"templates/config.yaml"}, Document: 1, Kind: "Pod",
			Values: map[string]any{"resources": resources}, Want: resources,
			Path: []change.Step{{Key: "spec"}, {Key: "containers"}, {Index: 0}, {Key: "resources"}},
		},
		change.Evidence{
			Template: "templates/config.yaml", Kind: "ConfigMap", Upgrade: true,
			KubeVersion: "v1.31.2", APIVersions: []string{"example.com/v1"},
			Values: map[string]any{"app.json": []any{"a"}}, Path: steps("data", "app.json"), Want: `["a"]`,
		},
		change.Evidence{
			Template: "templates/config.yaml", Kind: "ConfigMap", Path: steps("data", "script"),
			Values: map[string]any{"script": "\n{{ .Release.Name }} \n--- # $(id)\n"},
			Want:   "\n" + releaseName + " \n--- # $(id)\n",
		},
	))
	testtool.Write(t, dir, map[string]string{result.Files[0].Name: string(result.Files[0].After)})

	run := func(want string) {
		t.Helper()
		output, _ := exec.Command(unittest, "--strict", dir).CombinedOutput()
		if !regexp.MustCompile(`Tests: +` + want).Match(output) {
			t.Errorf("want %s:\n%s\n%s", want, output, result.Files[0].After)
		}
	}
	run("3 failed, 0 passed, 3 total")
	testtool.Write(t, dir, map[string]string{
		"templates/pod.yaml": strings.Replace(pod, "RESOURCES", "resources: {{ toJson .Values.resources }}", 1),
		"templates/config.yaml": strings.NewReplacer("ENCODE", "toJson",
			"SCRIPT", `tpl (.Values.script | default "") .`).Replace(config),
	})
	run("3 passed, 3 total")
}
