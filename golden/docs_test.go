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

var (
	consoleBlock = regexp.MustCompile("(?s)```console\n\\$ chartmod (.*?)\n(.*?)```")
	shellWord    = regexp.MustCompile(`'[^']*'|\S+`)
)

// Each of the README's examples prints the lines that it shows.
func TestReadmeExamples(t *testing.T) {
	examples := consoleBlock.FindAllStringSubmatch(readDoc(t, "README.md"), -1)
	if len(examples) == 0 {
		t.Fatal("the README has no console block")
	}
	for _, example := range examples {
		command, shown := example[1], example[2]
		var args []string
		for _, word := range shellWord.FindAllString(command, -1) {
			args = append(args, strings.Trim(word, "'"))
		}
		cmd := exec.Command(testtool.Chartmod(t), args...)
		cmd.Dir = filepath.Join(testtool.Root(t), "examples", "charts")
		out, _ := cmd.CombinedOutput() // It exits with 1, as the chart has faults.
		for line := range strings.Lines(shown) {
			if !strings.Contains(string(out), line) {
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
