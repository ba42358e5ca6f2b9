package golden

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"chartmod/internal/testtool"
)

func readDoc(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(testtool.Root(t), name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestPatternsPageIsGenerated(t *testing.T) {
	root := testtool.Root(t)
	page, err := exec.Command(testtool.Chartmod(t), "explain", "--format", "markdown").Output()
	if err == nil && *update {
		err = os.WriteFile(filepath.Join(root, "docs/patterns.md"), page, 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
	if readDoc(t, "docs/patterns.md") != string(page) {
		t.Error("docs/patterns.md is out of date: run go test ./golden -update")
	}
}

// The README's diff and finding are what chartmod prints for the example chart.
func TestReadmeShowsTheExample(t *testing.T) {
	readme := readDoc(t, "README.md")
	for command, block := range map[string]string{"diff": "diff", "check": "text"} {
		cmd := exec.Command(testtool.Chartmod(t), command, "examples/charts/shop")
		cmd.Dir = testtool.Root(t)
		out, _ := cmd.Output() // it exits with 1, as the chart has faults
		shown := regexp.MustCompile("(?s)```" + block + "\n(.*?)```").FindStringSubmatch(readme)
		if shown == nil {
			t.Fatalf("the README has no %s block", block)
		}
		for line := range strings.Lines(shown[1]) {
			if !strings.HasPrefix(line, "@@") && !strings.Contains(string(out), line) {
				t.Errorf("chartmod %s does not print %q", command, line)
			}
		}
	}
}

func TestLinksInDocsLeadToFiles(t *testing.T) {
	root := testtool.Root(t)
	pages, _ := filepath.Glob(filepath.Join(root, "docs/*.md")) // the pattern is valid
	for _, page := range append(pages, filepath.Join(root, "README.md")) {
		name, _ := filepath.Rel(root, page)
		for _, link := range regexp.MustCompile(`\]\(([^)#:]+)[)#]`).FindAllStringSubmatch(readDoc(t, name), -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(page), link[1])); err != nil {
				t.Errorf("%s: %v", name, err)
			}
		}
	}
}
