package fleet

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"chartmod/cmd/internal/forge"
	"chartmod/cmd/internal/forge/forgetest"
)

// The files in testdata/released are as the first release wrote them, and must never be written anew.
// Each pair is a repository with chartmod's branch, and the body of its pull request:
// words for the wordFixer, and nindent from the binary's `pr --only nindent` on faultyChart("web").

func released(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", "released", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func (b *bench) openReleased(pattern string) {
	b.t.Helper()
	b.Create(b.t, b.repo, "main")
	load := exec.Command("git", "--git-dir", b.Remote(b.repo), "fast-import", "--quiet")
	load.Stdin = strings.NewReader(released(b.t, pattern+".fast-import"))
	if out, err := load.CombinedOutput(); err != nil {
		b.t.Fatalf("%v: %s", err, out)
	}
	b.Open(b.t, b.repo, forgetest.Pull{
		Title: "Fix the templates of web (" + pattern + ")", Body: released(b.t, pattern+".md"),
		Branch: DefaultBranch, Base: "main",
	})
}

func TestReleasedSealAndMarkerAreRead(t *testing.T) {
	on(t, standIns, func(t *testing.T, b *bench) {
		b.openReleased("words")
		b.idle(Unchanged)
		equal(t, "why the branch stays", b.end(Closed)[0].Reason, "")
		equal(t, "why it is declined", b.idle(Declined)[0].Reason, "a person closed this change")
	})
}

func TestReleasedPullRequestIsUpdated(t *testing.T) {
	on(t, anyForge, func(t *testing.T, b *bench) {
		b.openReleased("words")
		b.options.Signoff, b.options.Title = true, "Mend {{.Charts}}"
		b.run(Updated)
		equal(t, "title, which no person has changed", b.pulls(forge.Open).Title, "Mend web")
	})
}

func TestReleasedBinarysPullRequestIsKeptUpAndEnded(t *testing.T) {
	on(t, anyForge, func(t *testing.T, b *bench) {
		b.openReleased("nindent")
		equal(t, "why the branch stays", b.chartmod([]string{"pr", "close", "--dry-run"}, Closed)[0].Reason, "")
		b.chartmod([]string{"pr", "--only=nindent", "--signoff", "--write-interval=1ms"}, Updated)
		b.pulls(forge.Open)
	})
}

// The digests in a marker are of what the patterns find, so this also holds their names and lines steady.
func TestFixThatWasDeclinedInTheFirstReleaseStaysDeclined(t *testing.T) {
	on(t, anyForge, func(t *testing.T, b *bench) {
		b.openReleased("nindent")
		b.close(b.pulls(forge.Open))
		equal(t, "reason", b.chartmod([]string{"pr", "--only=nindent"}, Declined)[0].Reason, "a person closed this change")
	})
}
