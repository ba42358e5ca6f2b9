package fleet

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"chartmod/cmd/internal/forge"
	"chartmod/cmd/internal/forge/forgetest"
)

// These tests are about the ways of one forge or another.

func (b *bench) standIn() forgetest.StandIn { return b.Site.(forgetest.StandIn) }

// network makes a repository and a fork of it that has a commit of its own, and returns their names.
func (b *bench) network() (root, fork string, person forgetest.Checkout) {
	root, fork = forgetest.Person+"/a-root", forgetest.Person+"/b-fork"
	person = b.Seed(b.t, root, "main", chart("web", "a: typo\n"))
	b.standIn().Fork(root, fork)
	person.Git("remote", "set-url", "origin", b.Remote(fork))
	person.Push(files{"FORKED": "Only the fork has this.\n"})
	b.options.Fork = true
	return root, fork, person
}

// filesOf returns the files that the newest pull request of a repository changes.
func (b *bench) filesOf(name string) string {
	b.t.Helper()
	repo, err := b.client().Repository(b.t.Context(), name)
	if err != nil {
		b.t.Fatal(err)
	}
	changed, err := b.client().Files(b.t.Context(), repo, int64(len(b.Pulls(b.t, name))))
	if err != nil {
		b.t.Fatal(err)
	}
	return strings.Join(changed, " ")
}

func TestRepositoriesOfOneNetworkShareAForkButNoBranch(t *testing.T) {
	on(t, []forge.Kind{forge.GitHub}, func(t *testing.T, b *bench) {
		root, fork, _ := b.network()
		b.options.Names = []string{root, fork}
		entries := b.run(Opened, Opened)
		equal(t, "the fork", b.Pulls(t, root)[0].Head, b.Pulls(t, fork)[0].Head)
		equal(t, "branches", entries[0].Branch+" "+entries[1].Branch, "chartmod/fix chartmod/fix-2")
		equal(t, "files", b.filesOf(root)+", "+b.filesOf(fork), "web/pod.yaml, web/pod.yaml")
		b.idle(Unchanged, Unchanged)
		b.status(Open, Open)

		b.use(fork)
		b.end(Closed)
		b.options.Names = []string{root, fork}
		b.idle(Unchanged, Declined)
	})
}

// The first release took the plain name for a repository that is itself a fork.
func TestForksPullRequestFromThePlainBranchMakesWay(t *testing.T) {
	on(t, []forge.Kind{forge.GitHub}, func(t *testing.T, b *bench) {
		root, fork, person := b.network()
		b.use(fork)
		b.Intercept(func(w http.ResponseWriter, r *http.Request, forge http.Handler) {
			forge.ServeHTTP(withoutForkFlag{w}, r)
		})
		equal(t, "branch", b.run(Opened)[0].Branch, DefaultBranch)
		b.Intercept(nil)
		b.idle(Unchanged)

		// The branch holds the very change that the root needs, but on top of the fork's commit.
		b.use(root)
		equal(t, "the root's branch", b.run(Opened)[0].Branch, DefaultBranch+"-1")
		equal(t, "the root's files", b.filesOf(root), "web/pod.yaml")

		b.use(fork)
		person.Push(chart("web", "a: typo\nb: typo\n"))
		b.run(Opened, Closed)
		equal(t, "the fork's branch", b.pulls(forge.Closed, forge.Open).Branch, DefaultBranch+"-2")
		b.idle(Unchanged)
		b.end(Closed)
		contains(t, person.Git("ls-remote", b.Remote(b.Pulls(t, fork)[0].Head)), "refs/heads/"+DefaultBranch+"\n")
	})
}

// withoutForkFlag hides that a repository is a fork, which the first release did not ask.
type withoutForkFlag struct{ http.ResponseWriter }

func (w withoutForkFlag) Write(reply []byte) (int, error) {
	_, err := fmt.Fprint(w.ResponseWriter, strings.ReplaceAll(string(reply), `"fork":true`, `"fork":false`))
	return len(reply), err
}

func TestGitLabIsGivenAMinuteToSeeAPush(t *testing.T) {
	on(t, []forge.Kind{forge.GitLab}, func(t *testing.T, b *bench) {
		b.seed(chart("web", "a: typo\n"))
		b.standIn().Lag(b.repo, 7+6)
		contains(t, b.run(Failed)[0].Reason, "source_branch")
		equal(t, "wait", time.Duration(b.slept.Load()).Round(time.Second), 63*time.Second)
		b.run(Opened)
	})
}

func TestRefusedReviewerIsOneWarning(t *testing.T) {
	on(t, everyForge, func(t *testing.T, b *bench) {
		b.seed(chart("web", "a: typo\n"))
		b.options.Labels, b.options.Reviewers = []string{"charts"}, []string{"nobody", forgetest.Person}
		warnings := b.run(Opened)[0].Warnings
		equal(t, "warnings", len(warnings), 1)
		contains(t, fmt.Sprint(warnings), `the reviewer "nobody" was refused`)
		pull := b.pulls(forge.Open)
		equal(t, "labels and reviewers", fmt.Sprint(pull.Labels, pull.Reviewers), "[charts] [person]")
		equal(t, "warnings of a rerun", len(b.idle(Unchanged)[0].Warnings), 0)
	})
}

func TestLabelThatAnOutsiderMayNotSetIsOneWarning(t *testing.T) {
	on(t, everyForge, func(t *testing.T, b *bench) {
		b.use(forgetest.Person + "/" + b.org)
		b.seed(chart("web", "a: typo\n"))
		b.options.Fork, b.options.Labels = true, []string{"charts"}
		contains(t, fmt.Sprint(b.run(Opened)[0].Warnings), `the label "charts" was refused`)
		equal(t, "warnings of a rerun", len(b.idle(Unchanged)[0].Warnings), 0)
	})
}

func TestOnlyTheNewestPullRequestsAreSearched(t *testing.T) {
	on(t, anyForge, func(t *testing.T, b *bench) {
		person := b.seed(chart("web", "a: typo\n"))
		person.Git("checkout", "-b", "theirs")
		person.Push(chart("web", "a: theirs\n"))
		for i := range maxRelated + 2 {
			branch := fmt.Sprint("theirs", i)
			person.Git("--git-dir", b.Remote(b.repo), "branch", branch, "theirs")
			b.Open(t, b.repo, forgetest.Pull{Title: "Theirs", Branch: branch, Base: "main"})
		}
		b.options.DryRun = true
		contains(t, b.run(Opened)[0].Body, "files\n\n- #32 (", "- #3 (1 file in common)\n\nOnly the newest 30 of 32")
		equal(t, "requests for files", strings.Count(fmt.Sprint(b.Requests()), "/files"), maxRelated)
	})
}

func TestRepositoryForCollaboratorsOnlyIsSkippedUnforked(t *testing.T) {
	on(t, []forge.Kind{forge.GitHub}, func(t *testing.T, b *bench) {
		closed := forgetest.Person + "/charts"
		b.options.Names = append(b.options.Names, closed)
		for _, repo := range b.options.Names {
			b.Seed(t, repo, "main", chart("web", "a: typo\n"))
			b.standIn().AdmitOnlyCollaborators(repo)
		}
		b.run(Opened, Skipped)
		b.use(closed)
		b.options.Fork = true
		contains(t, b.idle(Skipped)[0].Reason, "only collaborators")
	})
}

func TestUsersOwnAuthorizationHeaderIsReplaced(t *testing.T) {
	b := newBench(t, forge.GitHub)
	b.seed(chart("web", "a: typo\n"))
	t.Setenv("GIT_CONFIG_GLOBAL", write(t, filepath.Join(t.TempDir(), "config"), fmt.Sprintf(`[http]
extraHeader = X-Proxy: kept
[http %q]
extraHeader = AUTHORIZATION: basic b3RoZXI6b3RoZXI=
[http "https://elsewhere.example/"]
extraHeader = X-Proxy: for another host
`, b.URL+"/")))
	var seen atomic.Bool
	b.Intercept(func(w http.ResponseWriter, r *http.Request, forge http.Handler) {
		if strings.Contains(r.URL.Path, ".git/") {
			seen.Store(true)
			equal(t, "authorizations", len(r.Header.Values("Authorization")), 1)
			equal(t, "other headers", fmt.Sprint(r.Header.Values("X-Proxy")), "[kept]")
		}
		forge.ServeHTTP(w, r)
	})
	b.run(Opened)
	equal(t, "git was seen", seen.Load(), true)
}
