package forgetest

import (
	"cmp"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"chartmod/cmd/internal/forge"
)

func gitHubRepository(repo *repository) object {
	policy := "all"
	if repo.collaboratorsOnly {
		policy = "collaborators_only"
	}
	return object{
		"id": repo.id, "full_name": repo.name, "default_branch": repo.branch, "archived": repo.archived,
		"fork": repo.parent != nil, "pull_request_creation_policy": policy,
		"permissions": object{"pull": true, "push": repo.mayWrite()},
	}
}

func (s *standIn) gitHubPull(repo *repository, p *pull) object {
	out := object{
		"number": p.Number, "html_url": fmt.Sprintf("https://github.example/%s/pull/%d", repo.name, p.Number),
		"state": p.State, "merged_at": nil, "draft": p.Draft, "title": p.Title, "body": p.Body,
		"user": object{"login": p.author},
		"head": object{"ref": p.Branch, "repo": gitHubRepository(s.find(p.Head))}, "base": object{"ref": p.Base},
	}
	if p.State == forge.Merged {
		out["state"], out["merged_at"] = "closed", "2020-01-01T00:00:00Z"
	}
	return out
}

func invalid(w http.ResponseWriter, message string) {
	causes := []object{{"resource": "PullRequest", "code": "custom", "message": message}}
	reply(w, http.StatusUnprocessableEntity, object{"message": "Validation Failed", "errors": causes})
}

// serveGitHub follows the REST API, version 2022-11-28, at the paths of GitHub Enterprise Server.
func (s *standIn) serveGitHub() {
	s.pullRefs, s.repoRoute = "refs/pull", "/api/v3/repos/{owner}/{name}"
	s.api.HandleFunc("GET /api/v3/user", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, http.StatusOK, object{"login": Bot})
	})
	list := func(w http.ResponseWriter, r *http.Request) {
		var repos []object
		for _, repo := range s.repos {
			if path.Dir(repo.name) == r.PathValue("owner") {
				repos = append(repos, gitHubRepository(repo))
			}
		}
		if len(repos) == 0 || strings.Contains(r.Pattern, "/orgs/") && isUser(r.PathValue("owner")) {
			notFound(w)
			return
		}
		page(w, r, repos)
	}
	s.api.HandleFunc("GET /api/v3/orgs/{owner}/repos", list)
	s.api.HandleFunc("GET /api/v3/users/{owner}/repos", func(w http.ResponseWriter, r *http.Request) {
		if r.PathValue("owner") == Bot { // Bot's count as private, which this listing never shows
			page(w, r, nil)
			return
		}
		list(w, r)
	})
	s.api.HandleFunc("GET /api/v3/user/repos", func(w http.ResponseWriter, r *http.Request) {
		r.SetPathValue("owner", Bot)
		list(w, r)
	})
	s.handle("GET", "", func(w http.ResponseWriter, _ *http.Request, repo *repository, _ *pull) {
		out := gitHubRepository(repo)
		if repo.parent != nil { // only here, not in listings
			out["parent"] = gitHubRepository(repo.parent)
		}
		reply(w, http.StatusOK, out)
	})
	s.handle("POST", "/forks", func(w http.ResponseWriter, _ *http.Request, repo *repository, _ *pull) {
		fork := s.forkOf(repo)
		if fork == nil {
			name := Bot + "/" + path.Base(repo.name)
			for s.find(name) != nil {
				name += "-1"
			}
			fork = s.fork(repo, name)
		}
		reply(w, http.StatusAccepted, gitHubRepository(fork))
	})
	s.serveGitHubPulls()
}

func (s *standIn) serveGitHubPulls() {
	s.handle("GET", "/pulls", func(w http.ResponseWriter, r *http.Request, repo *repository, _ *pull) {
		var pulls []object
		state, head := cmp.Or(r.FormValue("state"), "open"), r.FormValue("head")
		for _, p := range repo.pulls {
			inState := state == "all" || (state == "open") == (p.State == forge.Open)
			if fromHead := head == "" || head == path.Dir(p.Head)+":"+p.Branch; inState && fromHead {
				pulls = append(pulls, s.gitHubPull(repo, p))
			}
		}
		page(w, r, pulls)
	})
	s.handle("POST", "/pulls", s.gitHubOpen)
	s.handle("GET", "/pulls/{number}", func(w http.ResponseWriter, _ *http.Request, repo *repository, p *pull) {
		out := s.gitHubPull(repo, p)
		if out["mergeable"] = nil; p.checked {
			_, _, err := s.merged(repo, p)
			out["mergeable"] = err == nil
		}
		p.checked = true
		reply(w, http.StatusOK, out)
	})
	s.handle("PATCH", "/pulls/{number}", func(w http.ResponseWriter, r *http.Request, repo *repository, p *pull) {
		edit := decode[struct{ Title, Body, State string }](r)
		p.Title, p.Body = cmp.Or(edit.Title, p.Title), cmp.Or(edit.Body, p.Body)
		p.State = cmp.Or(forge.State(edit.State), p.State)
		reply(w, http.StatusOK, s.gitHubPull(repo, p))
	})
	s.handle("GET", "/pulls/{number}/files", func(w http.ResponseWriter, r *http.Request, repo *repository, p *pull) {
		var files []object
		for _, name := range s.files(repo, p) {
			files = append(files, object{"filename": name, "status": "modified"})
		}
		page(w, r, files)
	})
	s.handle("POST", "/issues/{number}/labels", func(w http.ResponseWriter, r *http.Request, repo *repository, p *pull) {
		if !repo.mayWrite() {
			reply(w, http.StatusForbidden, object{"message": "Must have admin rights to Repository."})
			return
		}
		p.Labels = addAll(p.Labels, decode[[]string](r)...)
		reply(w, http.StatusOK, []object{})
	})
	s.handle("POST", "/pulls/{number}/requested_reviewers", s.gitHubRequestReviews)
}

func (s *standIn) gitHubRequestReviews(w http.ResponseWriter, r *http.Request, repo *repository, p *pull) {
	reviewers := decode[struct{ Reviewers []string }](r).Reviewers
	if slices.ContainsFunc(reviewers, func(name string) bool { return name != Person }) {
		reply(w, http.StatusUnprocessableEntity, object{"message": "Reviews may only be requested from collaborators."})
		return
	}
	p.Reviewers = addAll(p.Reviewers, reviewers...)
	reply(w, http.StatusCreated, s.gitHubPull(repo, p))
}

func (s *standIn) gitHubOpen(w http.ResponseWriter, r *http.Request, repo *repository, _ *pull) {
	request := decode[struct {
		Title, Body, Head, Base string
		Draft                   bool
	}](r)
	wanted := Pull{
		Title: request.Title, Body: request.Body, Draft: request.Draft,
		Head: repo.name, Branch: request.Head, Base: request.Base,
	}
	if branch, forked := strings.CutPrefix(request.Head, Bot+":"); forked && s.forkOf(repo) != nil {
		wanted.Head, wanted.Branch = s.forkOf(repo).name, branch
	}
	if repo.collaboratorsOnly && !repo.mayWrite() {
		invalid(w, "must be a collaborator")
		return
	}
	if utf8.RuneCountInString(request.Body) > 65536 {
		invalid(w, "body is too long (maximum is 65536 characters)")
		return
	}
	switch opened, rival := s.open(repo, Bot, wanted); {
	case rival != nil:
		invalid(w, fmt.Sprintf("A pull request already exists for %s:%s.", path.Dir(wanted.Head), wanted.Branch))
	case opened == nil:
		invalid(w, "head is invalid")
	default:
		reply(w, http.StatusCreated, s.gitHubPull(repo, opened))
	}
}
