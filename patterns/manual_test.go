package patterns

import (
	"os"
	"strings"
	"testing"

	"chartmod/internal/testtool"
	"chartmod/patterns/internal/splice"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/outline"
	"chartmod/rewrite/tmpl"
)

// The examples of docs/architecture.md.

var deleteDoubledKeys = func(pass *rewrite.Pass) []change.Proposal {
	return mends(pass, isOfKind(change.DuplicateKey), func(problem rewrite.Problem) []change.Candidate {
		lines, isWhole := splice.Extent([]*outline.Site{problem.Site}, true) // with an `if` that holds only this key
		if !isWhole {
			return nil
		}
		want := change.Want{Region: change.Region{Path: problem.Field}, Gone: change.DuplicateKey}
		return []change.Candidate{{
			Edits:  []change.Edit{lines.Delete()},
			Claims: []change.Claim{{At: problem.Site.ID, Want: want}},
		}}
	})
}

var protocolCase = &rewrite.Pattern{
	Name: "protocol-case",
	Doc: doc(`A port's protocol is not in capitals, and Kubernetes refuses it.

Left alone: ´protocol´ in what is no port, such as a ConfigMap's data.`),
	Find: findSmallProtocols,
}

func findSmallProtocols(pass *rewrite.Pass) (proposals []change.Proposal) {
	for _, site := range pass.Sites {
		if site.Key != "protocol" || site.Text() != "tcp" || !site.Parent.Type().Has("protocol") {
			continue
		}
		start := site.KeyEnd + 1 + strings.Index(site.Inline, "tcp")
		field := change.Region{Path: change.Path{"protocol"}, Beside: true}
		want := change.Want{Region: field, Literal: "TCP"}
		proposals = append(proposals, suspect(site, "Kubernetes refuses the protocol tcp", change.Candidate{
			Edits:  []change.Edit{splice.Replace(site.File, tmpl.Span{Start: start, End: start + 3}, "TCP")},
			Claims: []change.Claim{{At: site.ID, Want: want, Drops: []change.Region{field}}},
		}))
	}
	return proposals
}

func TestTheManualShowsTheseExamples(t *testing.T) {
	words := func(name string) string {
		text, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		return strings.Join(strings.Fields(string(text)), " ")
	}
	blocks := strings.Split(words("../docs/architecture.md"), "```go ")[1:]
	if len(blocks) != 2 {
		t.Fatalf("got %d examples, want 2", len(blocks))
	}
	for _, block := range blocks {
		if code, _, _ := strings.Cut(block, "```"); !strings.Contains(words("manual_test.go"), code) {
			t.Errorf("this example is not run: %s", code)
		}
	}
}

func TestTheManualsExamplesMend(t *testing.T) {
	const service = "apiVersion: v1\nkind: Service\nmetadata:\n  name: web\nspec:\n  ports:\n    - port: 80\n"
	dir := testtool.Tree(t, map[string]string{
		"Chart.yaml":             "apiVersion: v2\nname: web\nversion: 0.1.0\n",
		"templates/service.yaml": service + "      protocol: tcp\n  type: NodePort\n  type: NodePort\n",
	})
	examples := []*rewrite.Pattern{{Name: "twice", Find: deleteDoubledKeys}, protocolCase}
	result, err := rewrite.Run(dir, examples, rewrite.Options{AllowDefaultChanges: true})
	if err != nil || len(result.Files) != 1 {
		t.Fatalf("got %+v, %v", result, err)
	}
	if got, want := string(result.Files[0].After), service+"      protocol: TCP\n  type: NodePort\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
