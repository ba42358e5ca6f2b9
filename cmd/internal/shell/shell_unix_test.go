//go:build unix

package shell

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestChartsNeverBecomePartOfTheLine(t *testing.T) {
	var out strings.Builder
	command := Command{Line: `printf %s "$CHARTMOD_CHARTS"`, Charts: []string{"$(exit 1)", "a b"}, Output: &out}
	if err := command.Run(t.Context()); err != nil || out.String() != "$(exit 1)\na b" {
		t.Errorf("got %q and %v", &out, err)
	}
	command.Charts = []string{"a\nb"}
	if err := command.Run(t.Context()); err == nil {
		t.Error("a folder with a line break is taken")
	}
}

// A pipe reaches its end only once every process that holds it has ended.
func TestChildrenEndWithACommandThatHasALimit(t *testing.T) {
	for _, test := range []struct {
		line  string
		limit time.Duration
		fails bool
	}{
		{"sleep 3600 & wait", 50 * time.Millisecond, true},
		{"sleep 3600 &", time.Hour, false},
	} {
		reader, writer, err := os.Pipe()
		if err != nil {
			t.Fatal(err)
		}
		if err := (Command{Line: test.line, Output: writer, Limit: test.limit}).Run(t.Context()); (err != nil) != test.fails {
			t.Errorf("%s: got the error %v", test.line, err)
		}
		writer.Close()
		_ = reader.SetDeadline(time.Now().Add(time.Minute)) // Without it, the test's own timeout ends the wait.
		if _, err := io.ReadAll(reader); err != nil {
			t.Errorf("%s: a child lives on: %v", test.line, err)
		}
		reader.Close()
	}
}

func TestAnchor(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "it's")
	if err := os.MkdirAll(filepath.Join(dir, "bin", "tool"), 0o755); err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
	tool := quote(filepath.Join(dir, "bin", "tool"))
	for line, want := range map[string]string{
		"./bin/tool":              tool,
		" bin/tool -v bin/tool":   " " + tool + " -v bin/tool",
		"bin/tool; true\necho ok": tool + "; true\necho ok",
		"sed s/a/b/ bin/tool":     "sed s/a/b/ bin/tool",
		"/bin/true":               "/bin/true",
		"A=b/c make":              "A=b/c make",
		"./missing.sh":            "",
	} {
		if got, err := Anchor(line); got != want || (err != nil) != (want == "") {
			t.Errorf("%q: got %q and %v, want %q", line, got, err, want)
		}
	}
}
