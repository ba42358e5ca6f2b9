package patterns_test

import (
	"regexp"
	"strings"
	"testing"

	"chartmod/internal/testtool"
	"chartmod/patterns"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
)

const many = 14 // enough to be proved as one

func TestEachOfManyAlikeIsMended(t *testing.T) {
	for _, g := range grown {
		t.Run(g.name, func(t *testing.T) {
			dir := testtool.Tree(t, g.chart(many))
			result, err := rewrite.Run(dir, patterns.All(), rewrite.Options{AllowDefaultChanges: true})
			mustFix(t, result, err, g.findings*many)
		})
	}
}

func TestEachOfManyAlikeIsReportedUnderItsOwnName(t *testing.T) {
	dir := testtool.Tree(t, oneTemplate(repeated(many, "labels#: {}\n"), repeated(many, labelled)))
	result, err := rewrite.Run(dir, patterns.All(), rewrite.Options{})
	mustFix(t, result, err, many)
	last := result.Findings[many-1]
	if !strings.HasPrefix(last.Message, "labels13 ") || last.Before != "" || len(last.Edits) == 0 {
		t.Errorf("got %+v", last)
	}
}

// Among many that look alike, a pod for other nodes is still proved by itself.
func TestOneThatDiffersIsNotTakenForTheOthers(t *testing.T) {
	const workload = "---\napiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: app#\n" +
		"spec:\n  template:\n    spec:\n      containers:\n        - name: app\n          image: app\n" +
		"      os:\n        name: linux\n"
	takes := workload + "      {{- with .Values.nodeSelector }}\n      nodeSelector: {{ toJson . }}\n      {{- end }}\n"
	windows := strings.Replace(workload, "linux", "windows", 1)
	dir := testtool.Tree(t, oneTemplate("nodeSelector: {}\n", takes+repeated(many, workload)+windows))
	key := change.Path{"nodeSelector"}
	wiresAll := &rewrite.Pattern{Name: "wire", Find: func(pass *rewrite.Pass) (proposals []change.Proposal) {
		const block = "{{- with .Values.nodeSelector }}\n      nodeSelector: {{ toJson . }}\n      {{- end }}\n      "
		for _, pod := range pass.Pods() {
			file, at := pod.Site.File.Name, pod.Site.Offset
			witness := change.Witness{Site: pod.Site.ID, Value: key, Form: change.FieldValue, Field: "nodeSelector"}
			candidate := change.Candidate{
				Edits: []change.Edit{{File: file, Start: at, End: at, Text: block}}, Witnesses: []change.Witness{witness},
			}
			proposals = append(proposals, change.Proposal{File: file, Offset: at, Candidates: []change.Candidate{candidate}})
		}
		return proposals
	}}
	result, err := rewrite.Run(dir, []*rewrite.Pattern{wiresAll}, rewrite.Options{})
	if err != nil || len(result.Findings) != many+1 {
		t.Fatalf("got %+v, %v", result.Findings, err)
	}
	for i, f := range result.Findings {
		if isWindows := i == many; f.Fixed == isWindows || isWindows != strings.Contains(f.Reason, "a Windows pod") {
			t.Errorf("pod %d: got %+v", i, f)
		}
	}
}

func TestVerifySeesTwoOfManyAlikeChangePlaces(t *testing.T) {
	values, text := repeated(many, "key#: word\n"), repeated(many, "  key#: {{ quote .Values.key# }}\n")
	swapped := strings.NewReplacer(
		"quote .Values.key1 ", ".Values.key2 | quote ", "quote .Values.key2 ", ".Values.key1 | quote ",
	).Replace(text)
	swapped = regexp.MustCompile(`quote (\S+) }}`).ReplaceAllString(swapped, "$1 | quote }}")
	base := testtool.Tree(t, oneTemplate(values, configMap+text))
	dir := testtool.Tree(t, oneTemplate(values, configMap+swapped))
	if result, err := rewrite.Verify(dir, base, rewrite.Options{}); err != nil || len(result.Findings) != 2 {
		t.Errorf("got %+v, %v", result.Findings, err)
	}
}

// Of two equal keys the conditional one must go, although the other goes in all the lines that look alike.
func TestADoubledKeyIsProvedByItself(t *testing.T) {
	const doubled = "  mode#: safe\n  mode#: safe\n"
	const odd = "  {{- if not .Values.lean }}\n  mode: safe\n  {{- end }}\n  mode: safe\n"
	dir := testtool.Tree(t, oneTemplate("lean: false\n", configMap+repeated(many, doubled)+odd))
	result, err := rewrite.Run(dir, patterns.All(), rewrite.Options{AllowDefaultChanges: true})
	mustFix(t, result, err, many+1)
	if text := string(result.Files[0].After); !strings.HasSuffix(text, "\n  mode: safe\n") {
		t.Errorf("got\n%s", text)
	}
}
