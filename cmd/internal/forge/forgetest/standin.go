package forgetest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/cgi" //nolint:gosec // it runs git's own backend, on loopback
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"chartmod/cmd/internal/forge"
)

const (
	standInToken = "stand-in-token-0123456789" //nolint:gosec // of no real service
	// maxPage is far below the 100 of the real services, so that small tests turn pages.
	maxPage = 2
)

// object is a JSON object of a reply. Replies are spelt out, not built from an
// SDK's types, so that they check the SDK's use too.
type object = map[string]any

// A standIn is the state behind the GitHub and GitLab dialects.
type standIn struct {
	kind      forge.Kind
	dir       string
	pullRefs  string
	repoRoute string // what the routes of one repository start with
	api       *http.ServeMux

	mutex sync.Mutex
	repos []*repository
}

type repository struct {
	id                int
	name, branch      string
	archived          bool
	collaboratorsOnly bool
	lag               int // how many more requests to open find no branch
	parent            *repository
	pulls             []*pull
}

type pull struct {
	Pull
	author  string
	checked bool // both forges look for conflicts only once they are asked
}

func newStandIn(t testing.TB, kind forge.Kind) *standIn {
	s := &standIn{kind: kind, dir: t.TempDir(), api: http.NewServeMux()}
	if kind == forge.GitHub {
		s.serveGitHub()
	} else {
		s.serveGitLab()
	}
	return s
}

func (s *standIn) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if strings.HasPrefix(r.URL.Path, "/api/") {
		if r.Header.Get("Authorization") != "Bearer "+standInToken {
			reply(w, http.StatusUnauthorized, object{"message": "Bad credentials"})
			return
		}
		s.mutex.Lock()
		defer s.mutex.Unlock()
		s.api.ServeHTTP(w, r)
		return
	}
	if _, password, _ := r.BasicAuth(); password != standInToken {
		w.Header().Set("WWW-Authenticate", `Basic realm="git"`)
		w.WriteHeader(http.StatusUnauthorized)
		return
	}
	if strings.HasPrefix(r.URL.Path, "/"+Person+"/") && strings.Contains(r.URL.String(), "git-receive-pack") {
		w.WriteHeader(http.StatusForbidden)
		return
	}
	body, _ := io.ReadAll(r.Body) // CGI takes no chunks
	r.Body, r.ContentLength, r.TransferEncoding = io.NopCloser(bytes.NewReader(body)), int64(len(body)), nil
	program, _ := exec.LookPath("git")
	backend := cgi.Handler{Path: program, Args: []string{"http-backend"}, Stderr: io.Discard}
	backend.Env = append(GitEnviron(Bot), "GIT_PROJECT_ROOT="+s.dir, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER="+Bot)
	backend.ServeHTTP(w, r)
}

// A handler gets the repository of its route and, where that has a {number}, the pull request.
type handler func(http.ResponseWriter, *http.Request, *repository, *pull)

func (s *standIn) handle(method, route string, serve handler) {
	s.api.HandleFunc(method+" "+s.repoRoute+route, func(w http.ResponseWriter, r *http.Request) {
		repo, number := s.find(path.Join(r.PathValue("owner"), r.PathValue("name"))), r.PathValue("number")
		if repo == nil || number != "" && repo.pull(number) == nil {
			notFound(w)
			return
		}
		serve(w, r, repo, repo.pull(number))
	})
}

func reply(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}

func notFound(w http.ResponseWriter) { reply(w, http.StatusNotFound, object{"message": "Not Found"}) }

func decode[T any](r *http.Request) (body T) {
	_ = json.NewDecoder(r.Body).Decode(&body) // what is missing fails the handler's own checks
	return body
}

// page replies with one page of items, and the headers of both forges that lead to the next.
func page(w http.ResponseWriter, r *http.Request, items []object) {
	number, _ := strconv.Atoi(r.FormValue("page"))
	number = max(number, 1)
	if number*maxPage < len(items) {
		query := r.URL.Query()
		query.Set("page", strconv.Itoa(number+1))
		w.Header().Set("Link", fmt.Sprintf(`<http://%s%s?%s>; rel="next"`, r.Host, r.URL.EscapedPath(), query.Encode()))
		w.Header().Set("X-Next-Page", strconv.Itoa(number+1))
	}
	from, to := min((number-1)*maxPage, len(items)), min(number*maxPage, len(items))
	reply(w, http.StatusOK, append([]object{}, items[from:to]...))
}

// find takes a name or an ID.
func (s *standIn) find(key string) *repository {
	for _, repo := range s.repos {
		if strings.EqualFold(repo.name, key) || strconv.Itoa(repo.id) == key {
			return repo
		}
	}
	return nil
}

func (r *repository) pull(number string) *pull {
	if n, _ := strconv.Atoi(number); n >= 1 && n <= len(r.pulls) {
		return r.pulls[n-1]
	}
	return nil
}

func isUser(name string) bool { return name == Bot || name == Person }

func (s *standIn) add(repo *repository) *repository {
	repo.id = len(s.repos) + 1
	s.repos = append(s.repos, repo)
	return repo
}

// mayWrite reports whether Bot is a collaborator.
func (r *repository) mayWrite() bool { return path.Dir(r.name) != Person }

// network returns the repository that r is a fork of, at any remove, or r.
func (r *repository) network() *repository {
	for r.parent != nil {
		r = r.parent
	}
	return r
}

// forkOf returns Bot's fork of a repository. On GitHub that is its one fork in the network.
func (s *standIn) forkOf(parent *repository) *repository {
	for _, repo := range s.repos {
		serves := repo.parent == parent || s.kind == forge.GitHub && repo.network() == parent.network()
		if serves && path.Dir(repo.name) == Bot {
			return repo
		}
	}
	return nil
}

func (s *standIn) fork(parent *repository, name string) *repository {
	_, _ = git(s.dir, "clone", "--bare", "--single-branch", s.Remote(parent.name), s.Remote(name))
	return s.add(&repository{name: name, branch: parent.branch, parent: parent})
}

// open adds a pull request, unless its branch is missing or has one already.
func (s *standIn) open(repo *repository, author string, wanted Pull) (opened, rival *pull) {
	for _, other := range repo.pulls {
		sameBranches := other.Head == wanted.Head && other.Branch == wanted.Branch && other.Base == wanted.Base
		if other.State == forge.Open && sameBranches {
			return nil, other
		}
	}
	wanted.Number, wanted.State = int64(len(repo.pulls)+1), forge.Open
	opened = &pull{Pull: wanted, author: author}
	if _, err := s.sync(repo, opened); err != nil || wanted.Title == "" || wanted.Base == "" {
		return nil, nil
	}
	repo.pulls = append(repo.pulls, opened)
	return opened, nil
}

// sync moves a pull request's ref to the tip of its branch, and returns the ref.
func (s *standIn) sync(repo *repository, p *pull) (string, error) {
	ref := fmt.Sprintf("%s/%d/head", s.pullRefs, p.Number)
	_, err := git(s.Remote(repo.name), "fetch", s.Remote(p.Head), "+refs/heads/"+p.Branch+":"+ref)
	return ref, err
}

func (s *standIn) files(repo *repository, p *pull) []string {
	ref, _ := s.sync(repo, p)
	out, _ := git(s.Remote(repo.name), "diff", "--name-only", p.Base+"..."+ref)
	return strings.Split(out, "\n")
}

// merged returns the tree of the merge, or an error where it conflicts.
func (s *standIn) merged(repo *repository, p *pull) (tree, ref string, err error) {
	ref, _ = s.sync(repo, p)
	tree, err = git(s.Remote(repo.name), "merge-tree", "--write-tree", p.Base, ref)
	return tree, ref, err
}

func (s *standIn) Remote(repo string) string { return filepath.Join(s.dir, repo+".git") }

func (s *standIn) Create(t testing.TB, repo, defaultBranch string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	Checkout{t, s.dir}.Git("init", "--bare", "--initial-branch="+defaultBranch, s.Remote(repo))
	s.add(&repository{name: repo, branch: defaultBranch})
}

func (s *standIn) Archive(_ testing.TB, repo string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.find(repo).archived = true
}

func (s *standIn) Fork(parent, name string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.fork(s.find(parent), name)
}

func (s *standIn) AdmitOnlyCollaborators(repo string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.find(repo).collaboratorsOnly = true
}

func (s *standIn) Lag(repo string, requests int) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.find(repo).lag = requests
}

func (s *standIn) Protect(t testing.TB, repo, branch string) {
	hook := fmt.Sprintf("#!/bin/sh\n[ \"$1\" != refs/heads/%s ] || { echo 'protected branch' >&2; exit 1; }\n", branch)
	if err := os.WriteFile(path.Join(s.Remote(repo), "hooks", "update"), []byte(hook), 0o755); err != nil {
		t.Fatal(err)
	}
}

func (s *standIn) Open(t testing.TB, repo string, wanted Pull) int64 {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if wanted.Head == "" {
		wanted.Head = repo
	}
	if opened, _ := s.open(s.find(repo), Person, wanted); opened != nil {
		return opened.Number
	}
	t.Fatalf("cannot open %+v", wanted)
	return 0
}

func (s *standIn) Edit(_ testing.TB, repo string, edit Pull) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	p := s.find(repo).pulls[edit.Number-1]
	p.Title, p.Body, p.State = edit.Title, edit.Body, edit.State
}

func (s *standIn) Merge(t testing.TB, name string, number int64) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	repo, bare := s.find(name), Checkout{t, s.Remote(name)}
	p := repo.pulls[number-1]
	tree, ref, err := s.merged(repo, p)
	if err != nil {
		t.Fatalf("cannot merge: %s", tree)
	}
	bare.Git("update-ref", "refs/heads/"+p.Base, bare.Git("commit-tree", "-m", "Merge", "-p", p.Base, "-p", ref, tree))
	p.State = forge.Merged
}

func (s *standIn) Pulls(_ testing.TB, repo string) (pulls []Pull) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, p := range s.find(repo).pulls {
		pulls = append(pulls, p.Pull)
	}
	return pulls
}

func addAll(list []string, more ...string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(list, more))))
}
