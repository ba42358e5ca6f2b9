//go:build unix

package e2e

import (
	"context"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"

	"chartmod/internal/testtool"
)

// A terminal is a pseudo-terminal that controls a run of `chartmod fix -i`.
type terminal struct {
	t       *testing.T
	command *exec.Cmd
	keys    *os.File
	unread  string
}

func interact(t *testing.T, dir string, args ...string) *terminal {
	t.Helper()
	program := testtool.Chartmod(t)
	ctx, stop := context.WithTimeout(t.Context(), 2*time.Minute) // This ends a run that waits for the wrong answer.
	t.Cleanup(stop)
	command := exec.CommandContext(ctx, program, append([]string{"fix", "-i"}, args...)...)
	command.Dir, command.Env = dir, append(os.Environ(), "NO_COLOR=1")
	keys, err := pty.Start(command)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { keys.Close() })
	return &terminal{t: t, command: command, keys: keys}
}

// read adds to what is unread, and reports whether the terminal is still open.
func (term *terminal) read() bool {
	buffer := make([]byte, 4096)
	n, err := term.keys.Read(buffer)
	term.unread += strings.ReplaceAll(string(buffer[:n]), "\r", "")
	return err == nil
}

// answer waits for a prompt and types keys. It returns what was shown since the last prompt.
func (term *terminal) answer(prompt, keys string) string {
	term.t.Helper()
	for !strings.Contains(term.unread, prompt) {
		if !term.read() {
			term.t.Fatalf("want %q in:\n%s", prompt, term.unread)
		}
	}
	shown, rest, _ := strings.Cut(term.unread, prompt)
	term.unread = rest
	if _, err := term.keys.WriteString(keys); err != nil {
		term.t.Fatal(err)
	}
	return shown
}

// ends waits for an exit status, and returns what was shown since the last prompt.
func (term *terminal) ends(status int) string {
	term.t.Helper()
	for term.read() {
	}
	if err := term.command.Wait(); term.command.ProcessState.ExitCode() != status {
		term.t.Fatalf("%v, want exit status %d:\n%s", err, status, term.unread)
	}
	return term.unread
}

func TestInteractiveYesNoAndIgnore(t *testing.T) {
	const file = "a/templates/map.yaml"
	dir := testtool.Tree(t, raggedChart("a", "one", "two", "three"))
	term := interact(t, dir)
	says(t, term.answer("(1/3)", "y\n"), file+":6:3: nindent", "effect  none", "\n-  {{ toYaml .Values.one | indent 2 }}")
	if shown := term.answer("(2/3)", "what\n"); strings.Contains(shown, ".Values.one") {
		t.Errorf("the edit that was chosen is shown again:\n%s", shown)
	}
	says(t, term.answer("(2/3)", "i\n"), "Ctrl-C writes nothing")
	term.answer("Why", "\n")
	term.answer("(2/3)", "i\n")
	term.answer("Why", "it */ ends\n")
	says(t, term.answer("Why", "it is {{ meant }}\n"), "would end the comment")
	term.answer("(3/3)", "n\n")
	says(t, term.ends(1), "its edit was not chosen", "1 fixed", "1 left alone")

	says(t, snapshot(t, dir)[file], "{{- /* chartmod:ignore nindent: it is {{ meant }} */}}\n  {{ toYaml .Values.two |")
	finds(t, dir, file+":21 nindent")
}

func TestInteractiveAllOfAPattern(t *testing.T) {
	dir := testtool.Tree(t, raggedChart("a", "one", "two"))
	testtool.Write(t, dir, raggedChart("b", "one"))
	term := interact(t, dir, "--bump", "patch")
	term.answer("(1/3)", "n\n")
	term.answer("(2/3)", "a\n")
	term.ends(1)
	finds(t, dir, "a/templates/map.yaml:6 nindent")
	says(t, snapshot(t, dir)["b/Chart.yaml"], "version: 1.0.1")
}

func TestInteractiveQuitKeepsWhatWasChosen(t *testing.T) {
	dir := testtool.Tree(t, raggedChart("a", "one", "two"))
	testtool.Write(t, dir, raggedChart("b", "one"))
	term := interact(t, dir)
	term.answer("(1/3)", "yes\n")
	term.answer("(2/3)", "q\n")
	term.ends(1)
	finds(t, dir, "a/templates/map.yaml:13 nindent b/templates/map.yaml:6 nindent")
}

func TestInteractiveOffersOnlyWhatIsProved(t *testing.T) {
	dir := testtool.Tree(t, stacked)
	term := interact(t, dir)
	term.answer("(1/2)", "n\n")
	says(t, term.ends(1), "its edit builds on another, which was not chosen")
	onlyChanged(t, dir, stacked, "")

	term = interact(t, dir)
	term.answer("(1/2)", "y\n")
	says(t, term.answer("(2/2)", "y\n"), "+++ b/a/values.yaml", "+nodeSelector: {}")
	term.ends(0)
	finds(t, dir, "")
}

func TestInterruptedInteractionWritesNothing(t *testing.T) {
	const controlC, controlD = "\x03", "\x04"
	for _, key := range []string{controlC, controlD} {
		before := raggedChart("a", "one", "two")
		dir := testtool.Tree(t, before)
		term := interact(t, dir)
		term.answer("(1/2)", "y\n")
		term.answer("(2/2)", key)
		says(t, term.ends(2), "nothing was written")
		onlyChanged(t, dir, before, "")
	}
}
