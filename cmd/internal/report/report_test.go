package report

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"

	"chartmod/rewrite/change"
)

var update = flag.Bool("update", false, "rewrite the files in testdata")

const statefulSet = "\ufeffspec:\r\n  affinity:\r\n    😀 {{ toYaml .Values.affinity | indent 8 }}\r\n"

func kafka() change.Result {
	const file = "templates/statefulset.yaml"
	at := strings.Index(statefulSet, "indent")
	return change.Result{
		Name: "kafka", Version: "1.0.0", NewVersion: "1.0.1",
		Findings: []change.Finding{{
			Pattern: "nindent", File: file, Line: 3, Column: 7, Source: "    😀 {{ toYaml .Values.affinity | indent 8 }}",
			Message: "affinity is indented twice", Fixed: true, Effect: change.None, Proved: 3,
			Before: "affinity: {nodeAffinity: ...} does not render: did not find expected key",
			After:  "lands at StatefulSet spec.template.spec.affinity",
			Edits:  []change.Edit{{File: file, Start: at, End: at + len("indent"), Text: "nindent"}},
		}, {
			Pattern: "scheduling", File: "templates/job.yaml", Line: 9, Message: "the Job ignores tolerations",
			Fixed: true, Effect: change.Values, Proved: 1,
			Edits: []change.Edit{{File: "templates/_new.tpl", Text: "new\n"}},
		}, {
			Pattern: "indent-depth", File: "templates/service.yaml", Line: 4, Column: 1,
			Source:  "{{ toYaml .Values.labels | indent 2 }}",
			Message: "labels are at the wrong depth", Effect: change.Defaults,
			Reason: "the fix changes the defaults", Remedy: "pass --allow-default-changes",
		}},
		Files: []change.File{
			{Name: "templates/_new.tpl", After: []byte("new\n"), New: true},
			{Name: file, Before: []byte(statefulSet), After: []byte(strings.Replace(statefulSet, "indent", "nindent", 1))},
		},
		Keys: []change.Key{{
			Path: change.Path{"tolerations"}, Types: []change.Type{change.Array}, Description: "Tolerations of the pods.",
		}},
		Pods: []change.Pod{
			{File: file, Line: 1, Kind: "StatefulSet", Pinned: true, Keys: []change.Path{{"affinity"}}},
			{File: "templates/test.yaml", Line: 7, Kind: "Pod", Reason: "no values reach it"},
		},
		Warnings: []change.Warning{{
			Kind: change.Immutable, File: "templates/job.yaml",
			Message: "A Job is immutable: delete it before an upgrade that sets `tolerations`.",
		}},
		ValueSets: []string{"defaults", "ci/a-values.yaml"},
		Untested:  []string{"The subchart zookeeper is absent."},
	}
}

func reportOf(results ...change.Result) *Report {
	r := &Report{
		Version: "v1.2.3", Command: "chartmod check", Rules: []Rule{{"nindent", "Mends `indent` on an indented line."}},
	}
	for _, result := range results {
		r.Charts = append(r.Charts, NewChart(result, "my charts/"+result.Name, result.Name))
	}
	return r
}

func sample() *Report {
	r := reportOf(kafka(), change.Result{Name: "sound", Version: "2.0.0", Pods: []change.Pod{
		{File: "templates/pod.yaml", Kind: "Pod", Pinned: true},
	}})
	r.Skipped, r.Diffs = []Skip{{"kafka/charts/common", "vendored subcharts are never edited"}}, true
	return r
}

func printed(t *testing.T, r *Report, format string) string {
	t.Helper()
	var out strings.Builder
	if err := Print(&out, r, format, false); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestFormats(t *testing.T) {
	for _, format := range Formats {
		got, file := printed(t, sample(), format), filepath.Join("testdata", format+".txt")
		if *update {
			if err := os.WriteFile(file, []byte(got), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if want, err := os.ReadFile(file); err != nil || got != string(want) {
			t.Errorf("%s differs from %s (%v); see -update:\n%s", format, file, err, got)
		}
		saysAll := strings.Contains(got, "A Job is immutable") && strings.Contains(got, "no values reach it")
		if !saysAll && format != "short" {
			t.Errorf("%s lacks the warning or the pod", format)
		}
	}
}

func TestRestLeavesOutWhatTheDiffShows(t *testing.T) {
	got := text(sample(), false, false)
	for want, shown := range map[string]bool{
		"indented twice": false, "wrong depth": true, "immutable": true, "no values reach it": true,
	} {
		if strings.Contains(got, want) != shown {
			t.Errorf("%q must be shown: %v\n%s", want, shown, got)
		}
	}
}

func TestSARIFIsValid(t *testing.T) {
	for _, r := range []*Report{sample(), reportOf(), reportOf(hostile("[x](y) {0} \x1b\xff"))} {
		// The library validates what it has read, and would drop a misspelt key.
		text := printed(t, r, "sarif")
		strict := json.NewDecoder(strings.NewReader(text))
		strict.DisallowUnknownFields()
		log, err := sarif.FromString(text)
		if err == nil {
			err = errors.Join(strict.Decode(new(sarif.Report)), log.Validate())
		}
		if err != nil {
			t.Error(err)
		}
	}
}

func TestSARIFCountsUTF16(t *testing.T) {
	results := asSARIF(sample()).Runs[0].Results
	if got := results[0].Locations[0].Physical.Region; got != (sarifRegion{StartLine: 3, StartColumn: 8}) {
		t.Errorf("the finding is at %+v", got)
	}
	if got := results[0].Fixes[0].Changes[0].Replacements[0].Deleted; got != (sarifRegion{3, 37, 3, 43}) {
		t.Errorf("the fix replaces %+v", got)
	}
}

func TestJSONKeepsText(t *testing.T) {
	const odd = "\x1b\u009b\u202e<é>"
	var got jsonReport
	err := json.Unmarshal([]byte(printed(t, reportOf(hostile(odd)), "json")), &got)
	if err != nil || got.Charts[0].Findings[0].Message != odd {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestMarkdownIsCutCleanly(t *testing.T) {
	var results []change.Result
	for i := range 40 {
		results = append(results, kafka())
		results[i].Name = fmt.Sprint("kafka", i)
	}
	r := reportOf(results...)
	whole := Markdown(r, 0)
	if Markdown(r, len(whole)) != whole {
		t.Error("a report that fits was cut")
	}
	for limit := 1; limit < len(whole); limit += limit/4 + 7 {
		got := Markdown(r, limit)
		if len(got) > limit || strings.Count(got, "```")%2 != 0 ||
			strings.Count(got, "<details>") != strings.Count(got, "</details>") {
			t.Fatalf("limit %d: got %d bytes:\n%s", limit, len(got), got)
		}
		if limit > 4000 && (!strings.Contains(got, "A Job is immutable") || !strings.HasSuffix(got, "`chartmod check`\n")) {
			t.Fatalf("limit %d: the warning or the command is gone:\n%s", limit, got)
		}
		if limit > 4000 && !strings.Contains(got, "kafka39/templates/service.yaml") && !strings.Contains(got, "not shown") {
			t.Fatalf("limit %d: items are missing without a word:\n%s", limit, got)
		}
	}
}

func TestBumpRestartsIsSaidWhereABumpIsAtHand(t *testing.T) {
	result := kafka()
	result.Warnings = []change.Warning{{Kind: change.BumpRestarts, Message: "A new version restarts pods."}}
	for _, result.NewVersion = range []string{"", "1.0.1"} {
		for _, format := range Formats {
			want := result.NewVersion != "" && format != "short" || format == "json"
			if got := printed(t, reportOf(result), format); strings.Contains(got, "restarts pods") != want {
				t.Errorf("%s with the new version %q:\n%s", format, result.NewVersion, got)
			}
		}
	}
}

func TestMarkdownSaysEachWarningOnce(t *testing.T) {
	a, b := kafka(), kafka()
	b.Name = "b"
	b.Warnings = append(b.Warnings, change.Warning{
		Kind: change.StaleFile, File: "../../index.yaml", Message: "index.yaml is old.",
	})
	const want = "- In 2 places: A Job is immutable: delete it before an upgrade that sets `tolerations`.\n" +
		"  - `my charts/kafka/templates/job.yaml`\n  - `my charts/b/templates/job.yaml`\n\n"
	if got := Markdown(reportOf(a, b), 0); !strings.Contains(got, want) ||
		!strings.Contains(got, "\n- `index.yaml` is old.\n") {
		t.Errorf("got\n%s", got)
	}
}

func TestExampleShowsOneFix(t *testing.T) {
	result := kafka()
	result.Files[1].After = append(result.Files[1].After, "  neighbour: x\r\n"...)
	if got := Markdown(reportOf(result), 0); strings.Contains(got, "neighbour") || !strings.Contains(got, "| nindent 8") {
		t.Errorf("got\n%s", got)
	}
}
