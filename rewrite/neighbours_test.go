package rewrite_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"chartmod/internal/testtool"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/outline"
)

// Each of two insertions after one line is right by itself. In the wrong order, the second falls into the first.
func TestEditsThatTouchAreProvedWithBothValuesSet(t *testing.T) {
	const pod = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: app\nspec:\n  containers:\n  - name: app\n    image: app\n"
	type insertion struct{ beside, margin, field string }
	env, tolerations := insertion{"image", "    ", "env"}, insertion{"containers", "  ", "tolerations"}
	for want, order := range map[int][]insertion{2: {env, tolerations}, 1: {tolerations, env}} {
		pattern := &rewrite.Pattern{Name: "insert", Find: func(pass *rewrite.Pass) (proposals []change.Proposal) {
			if pass.Files[0].Text != pod {
				return nil
			}
			for _, i := range order {
				path, end := change.Path{i.field}, len(pod)-1
				const format = "\n{{- with .Values.%[1]s }}\n%[2]s%[1]s: {{- toYaml . | nindent %[3]d }}\n{{- end }}"
				text := fmt.Sprintf(format, i.field, i.margin, len(i.margin)+2)
				claim := change.Claim{
					At:    slices.IndexFunc(pass.Sites, func(s *outline.Site) bool { return s.Key == i.beside }),
					Given: []change.Setting{{Path: path, Form: change.FieldValue}},
					Want:  change.Want{Region: change.Region{Path: path, Beside: true}, Value: path},
				}
				edit := change.Edit{File: page, Start: end, End: end, Text: text}
				candidate := change.Candidate{Edits: []change.Edit{edit}, Claims: []change.Claim{claim}}
				proposal := change.Proposal{File: page, Message: i.field, Candidates: []change.Candidate{candidate}}
				proposals = append(proposals, proposal)
			}
			return proposals
		}}
		dir := testtool.Tree(t, map[string]string{"Chart.yaml": chartFile, page: pod})
		result, err := rewrite.Run(dir, []*rewrite.Pattern{pattern}, rewrite.Options{})
		if err != nil || len(result.Files) != 1 {
			t.Fatalf("%v: got %+v, %v; want one file", order, result, err)
		}
		if after := string(result.Files[0].After); strings.Count(after, "with") != want {
			t.Errorf("%v: want %d insertions, got\n%s", order, want, after)
		}
	}
}
