// Package forgetest starts forges on loopback: a real Gitea, and stand-ins for
// GitHub and GitLab that serve real git repositories.
//
// Each has two users. Bot, whose token chartmod gets, may write to every
// organisation. Person may do anything, and owns repositories that Bot can only read.
package forgetest

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"chartmod/cmd/internal/forge"
	"chartmod/internal/testtool"
)

// The users.
const (
	Bot    = "bot"
	Person = "person"
)

// A Pull is a pull request as Person sees it.
type Pull struct {
	Number            int64
	State             forge.State
	Draft             bool
	Title, Body       string // the title without a draft's prefix
	Head              string // the repository
	Branch, Base      string
	Labels, Reviewers []string
}

// Site is what Person can do on a forge, other than with git.
type Site interface {
	Create(t testing.TB, repo, defaultBranch string)
	Archive(t testing.TB, repo string)
	Protect(t testing.TB, repo, branch string)
	Open(t testing.TB, repo string, pull Pull) int64
	// Edit sets the title and the body, and closes the pull request if its State says so.
	Edit(t testing.TB, repo string, pull Pull)
	Merge(t testing.TB, repo string, number int64)
	// Pulls lists all of a repository's pull requests, by number.
	Pulls(t testing.TB, repo string) []Pull
	// Remote is where Person clones from and pushes to.
	Remote(repo string) string
}

// A StandIn is the Site of GitHub or GitLab.
type StandIn interface {
	Site
	// Fork makes name a fork of parent.
	Fork(parent, name string)
	// AdmitOnlyCollaborators sets GitHub's policy on who may open a pull request.
	AdmitOnlyCollaborators(repo string)
	// Lag has GitLab answer so many requests to open as it does before it has taken in a push.
	Lag(repo string, requests int)
}

// A Server is one test's way to a forge. It records chartmod's requests, and
// can answer them in the forge's place.
type Server struct {
	Site
	Kind       forge.Kind
	URL, Token string

	mutex     sync.Mutex
	requests  []string
	intercept Interceptor
}

// An Interceptor handles a request, or passes it on to the forge.
type Interceptor func(w http.ResponseWriter, r *http.Request, forge http.Handler)

// Start returns a server of the given kind. All those of Gitea share one
// process, which TestMain must end with Stop.
func Start(t testing.TB, kind forge.Kind) *Server {
	t.Helper()
	testtool.Need(t, "git")
	s := &Server{Kind: kind}
	var handler http.Handler
	if kind == forge.Gitea {
		real := sharedGitea(t)
		s.Site, s.Token, handler = real, real.token, real.proxy()
	} else {
		fake := newStandIn(t, kind)
		s.Site, s.Token, handler = fake, standInToken, fake
	}
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mutex.Lock()
		s.requests = append(s.requests, r.Method+" "+r.URL.Path)
		intercept := s.intercept
		s.mutex.Unlock()
		if intercept == nil {
			handler.ServeHTTP(w, r)
		} else {
			intercept(w, r, handler)
		}
	}))
	t.Cleanup(front.Close)
	s.URL = front.URL
	return s
}

// Intercept sends the coming requests to intercept; nil ends that.
func (s *Server) Intercept(intercept Interceptor) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.intercept = intercept
}

// Requests are lines of "METHOD /path".
type Requests []string

// Requests returns those since it was last called.
func (s *Server) Requests() Requests {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	requests := s.requests
	s.requests = nil
	return requests
}

// Writes returns the pushes, and the API calls that are no GET.
func (r Requests) Writes() Requests {
	return slices.DeleteFunc(slices.Clone(r), func(line string) bool {
		return strings.HasPrefix(line, "GET ") || strings.HasSuffix(line, "/git-upload-pack")
	})
}

// API returns those that git did not make.
func (r Requests) API() Requests {
	return slices.DeleteFunc(slices.Clone(r), func(line string) bool { return !strings.Contains(line, " /api/") })
}

// Opens reports whether r asks for a new pull request.
func Opens(r *http.Request) bool {
	toPulls := strings.HasSuffix(r.URL.Path, "/pulls") || strings.HasSuffix(r.URL.Path, "/merge_requests")
	return r.Method == http.MethodPost && toPulls
}

// GitEnviron gives git an identity, and keeps it from the config of whoever runs the tests.
func GitEnviron(user string) []string {
	return []string{
		"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "GIT_TERMINAL_PROMPT=0",
		"GIT_AUTHOR_NAME=" + user, "GIT_AUTHOR_EMAIL=" + user + "@example.com",
		"GIT_COMMITTER_NAME=" + user, "GIT_COMMITTER_EMAIL=" + user + "@example.com",
	}
}

func git(dir string, args ...string) (string, error) {
	command := exec.Command("git", args...)
	command.Dir, command.Env = dir, append(os.Environ(), GitEnviron(Person)...)
	out, err := command.CombinedOutput()
	return strings.TrimSpace(string(out)), err
}

// A Checkout is Person's copy of a repository.
type Checkout struct {
	t   testing.TB
	Dir string
}

// Seed creates a repository whose default branch holds files.
func (s *Server) Seed(t testing.TB, repo, defaultBranch string, files map[string]string) Checkout {
	t.Helper()
	s.Create(t, repo, defaultBranch)
	c := Checkout{t, t.TempDir()}
	c.Git("init", "--quiet", "--initial-branch="+defaultBranch)
	c.Git("remote", "add", "origin", s.Remote(repo))
	c.Push(files)
	return c
}

// Git runs git as Person, and returns what it printed.
func (c Checkout) Git(args ...string) string {
	c.t.Helper()
	out, err := git(c.Dir, args...)
	if err != nil {
		c.t.Fatalf("git %s: %v\n%s", strings.Join(args, " "), err, out)
	}
	return out
}

// Switch checks out a branch as the forge has it now.
func (c Checkout) Switch(branch string) {
	c.t.Helper()
	c.Git("fetch", "--quiet", "origin")
	c.Git("checkout", "--quiet", "-B", branch, "origin/"+branch)
}

// Push writes files, commits all that has changed, and pushes the current branch.
func (c Checkout) Push(files map[string]string) {
	c.t.Helper()
	for name, text := range files {
		path := filepath.Join(c.Dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			c.t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			c.t.Fatal(err)
		}
	}
	c.Git("add", "--all")
	c.Git("commit", "--quiet", "--message=Change files")
	c.Git("push", "--quiet", "origin", "HEAD")
}
