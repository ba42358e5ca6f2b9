package fleet

import (
	"net/http"
	"strings"
	"testing"

	"chartmod/cmd/internal/forge"
	"chartmod/cmd/internal/forge/forgetest"
)

// end runs `pr close`, and expects these outcomes.
func (b *bench) end(want ...Outcome) []Entry {
	b.t.Helper()
	entries, err := Close(b.t.Context(), b.client(), b.options)
	if err != nil {
		b.t.Fatal(err)
	}
	return b.expect(entries, want)
}

func TestCloseDeletesOnlyUntouchedBranches(t *testing.T) {
	on(t, everyForge, func(t *testing.T, b *bench) {
		person := b.seed(merged(chart("db", "a: typo\n"), chart("web", "a: typo\n")))
		b.options.PerChart = true
		touched := b.run(Opened, Opened)[1].Branch
		person.Switch(touched)
		person.Push(files{"NOTES": "mine\n"})
		contains(t, b.end(Closed, Closed)[1].Reason, "someone else has pushed")
		b.pulls(forge.Closed, forge.Closed)
		equal(t, "branches", person.Git("ls-remote", "origin", "refs/heads/chartmod/*"),
			person.Git("rev-parse", "HEAD")+"\trefs/heads/"+touched)
		b.idle(Declined, Declined)
		b.end(None)
	})
}

func TestCloseFinishesWhatAnEarlierOneLeft(t *testing.T) {
	on(t, anyForge, func(t *testing.T, b *bench) {
		person := b.seed(chart("web", "a: typo\n"))
		b.run(Opened)
		b.Intercept(func(w http.ResponseWriter, r *http.Request, forge http.Handler) {
			if strings.Contains(r.URL.String(), "git-receive-pack") {
				w.WriteHeader(http.StatusForbidden)
			} else {
				forge.ServeHTTP(w, r)
			}
		})
		contains(t, b.end(Failed)[0].Reason, "is closed, but its branch stays")
		b.Intercept(nil)
		b.end(Deleted)
		equal(t, "branch", person.Git("ls-remote", "origin", DefaultBranch), "")
	})
}

func TestCloseLeavesAPersonsPullRequest(t *testing.T) {
	on(t, anyForge, func(t *testing.T, b *bench) {
		person := b.seed(chart("web", "a: typo\n"))
		person.Git("checkout", "-b", DefaultBranch)
		person.Push(files{"NOTES": "mine\n"})
		b.Open(t, b.repo, forgetest.Pull{Title: "Mine", Branch: DefaultBranch, Base: "main"})
		b.end(LeftAlone)
		b.wroteNothing()
	})
}

func TestIntroReachesAnOpenPullRequest(t *testing.T) {
	on(t, anyForge, func(t *testing.T, b *bench) {
		b.seed(merged(chart("db", "a: typo\n"), chart("web", "a: typo\n")))
		b.options.Title = "{{range .ChartList}}[{{.}}] {{end}}{{range .PatternList}}<{{.}}>{{end}}"
		b.run(Opened)
		b.options.Intro = "Our reasons."
		b.run(Updated)
		equal(t, "writes, with nothing to push", len(b.Requests().Writes()), 1)
		pull := b.pulls(forge.Open)
		equal(t, "title", pull.Title, "[db] [web] <words>")
		contains(t, pull.Body, "-->\n\nOur reasons.\n\nMends 2 lines.")
		b.idle(Unchanged)
	})
}
