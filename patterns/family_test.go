package patterns_test

import (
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
	if last := result.Findings[many-1]; !strings.HasPrefix(last.Before, "labels13: ") || len(last.Edits) == 0 {
		t.Errorf("got %+v", last)
	}
}

// Among many that look alike, a pod for other nodes is still proved by itself.
func TestOneThatDiffersIsNotTakenForTheOthers(t *testing.T) {
	const workload = "---\napiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: app#\n" +
		"spec:\n  template:\n    spec:\n      containers:\n        - name: app\n          image: app\n"
	takes := workload + "      {{- with .Values.nodeSelector }}\n      nodeSelector: {{ toJson . }}\n      {{- end }}\n"
	windows := workload + "      os:\n        name: windows\n"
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
