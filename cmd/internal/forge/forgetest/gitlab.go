package forgetest

import (
	"cmp"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"

	"chartmod/cmd/internal/forge"
)

const personID = 7

func (s *standIn) gitLabProject(repo *repository) object {
	heads, _ := git(s.Remote(repo.name), "branch")
	return object{
		"id": repo.id, "path_with_namespace": repo.name, "default_branch": repo.branch, "archived": repo.archived,
		"empty_repo": heads == "", "merge_requests_access_level": "enabled", "import_status": "finished",
	}
}

func (s *standIn) gitLabRequest(repo *repository, p *pull) object {
	out := object{
		// id is global; the paths take iid.
		"id": 1000 + p.Number, "iid": p.Number,
		"web_url": fmt.Sprintf("https://gitlab.example/%s/-/merge_requests/%d", repo.name, p.Number),
		"state":   p.State, "title": p.Title, "draft": p.Draft, "description": p.Body, "author": object{"username": p.author},
		"source_project_id": s.find(p.Head).id, "target_project_id": repo.id,
		"source_branch": p.Branch, "target_branch": p.Base,
		"detailed_merge_status": "unchecked", "has_conflicts": false, "labels": p.Labels,
	}
	if len(p.Reviewers) > 0 {
		out["reviewers"] = []object{{"id": personID, "username": Person}}
	}
	if p.State == forge.Open {
		out["state"] = "opened"
	}
	if p.Draft {
		out["title"] = "Draft: " + p.Title
	}
	return out
}

type gitLabEdit struct {
	Title, Description string
	Source             string `json:"source_branch"`
	Target             string `json:"target_branch"`
	TargetProject      int    `json:"target_project_id"`
	StateEvent         string `json:"state_event"`
	AddLabels          string `json:"add_labels"`
	ReviewerIDs        []int  `json:"reviewer_ids"`
}

// serveGitLab follows the REST API, version 4.
func (s *standIn) serveGitLab() {
	s.pullRefs, s.repoRoute = "refs/merge-requests", "/api/v4/projects/{name}"
	s.api.HandleFunc("GET /api/v4/user", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, http.StatusOK, object{"username": Bot})
	})
	s.api.HandleFunc("GET /api/v4/users", func(w http.ResponseWriter, r *http.Request) {
		var users []object
		if r.FormValue("username") == Person {
			users = append(users, object{"id": personID, "username": Person})
		}
		page(w, r, users)
	})
	s.api.HandleFunc("GET /api/v4/groups/{owner}/projects", s.gitLabProjects)
	s.api.HandleFunc("GET /api/v4/users/{owner}/projects", s.gitLabProjects)
	s.handle("GET", "", func(w http.ResponseWriter, _ *http.Request, repo *repository, _ *pull) {
		reply(w, http.StatusOK, s.gitLabProject(repo))
	})
	s.handle("GET", "/forks", func(w http.ResponseWriter, r *http.Request, repo *repository, _ *pull) {
		var forks []object
		if fork := s.forkOf(repo); fork != nil {
			forks = append(forks, s.gitLabProject(fork))
		}
		page(w, r, forks)
	})
	s.handle("POST", "/fork", func(w http.ResponseWriter, r *http.Request, repo *repository, _ *pull) {
		name := Bot + "/" + cmp.Or(decode[struct{ Path string }](r).Path, path.Base(repo.name))
		if s.find(name) != nil {
			reply(w, http.StatusConflict, object{"message": object{"path": []string{"has already been taken"}}})
			return
		}
		out := s.gitLabProject(s.fork(repo, name))
		out["import_status"] = "scheduled"
		reply(w, http.StatusCreated, out)
	})
	s.serveGitLabPulls()
}

func (s *standIn) serveGitLabPulls() {
	s.handle("GET", "/merge_requests", func(w http.ResponseWriter, r *http.Request, repo *repository, _ *pull) {
		var requests []object
		for _, p := range repo.pulls {
			request := s.gitLabRequest(repo, p)
			inState := slices.Contains([]string{"", "all", fmt.Sprint(request["state"])}, r.FormValue("state"))
			if inState && cmp.Or(r.FormValue("source_branch"), p.Branch) == p.Branch {
				requests = append(requests, request)
			}
		}
		page(w, r, requests)
	})
	s.handle("POST", "/merge_requests", s.gitLabOpen)
	s.handle("GET", "/merge_requests/{number}", func(w http.ResponseWriter, _ *http.Request, repo *repository, p *pull) {
		out := s.gitLabRequest(repo, p)
		if _, _, err := s.merged(repo, p); p.checked && err == nil {
			out["detailed_merge_status"] = "mergeable"
		} else if p.checked {
			out["detailed_merge_status"], out["has_conflicts"] = "conflict", true
		}
		p.checked = true
		reply(w, http.StatusOK, out)
	})
	s.handle("PUT", "/merge_requests/{number}", func(w http.ResponseWriter, r *http.Request, repo *repository, p *pull) {
		edit := decode[gitLabEdit](r)
		if edit.Title != "" {
			p.Title, p.Draft = strings.CutPrefix(edit.Title, "Draft: ")
		}
		p.Body = cmp.Or(edit.Description, p.Body)
		if !repo.mayWrite() { // these are dropped without a word
			edit.AddLabels, edit.ReviewerIDs = "", nil
		}
		p.Labels = addAll(p.Labels, strings.FieldsFunc(edit.AddLabels, func(r rune) bool { return r == ',' })...)
		if slices.Contains(edit.ReviewerIDs, personID) {
			p.Reviewers = []string{Person}
		}
		if edit.StateEvent == "close" {
			p.State = forge.Closed
		}
		reply(w, http.StatusOK, s.gitLabRequest(repo, p))
	})
	s.handle("GET", "/merge_requests/{number}/diffs", s.gitLabDiffs)
}

func (s *standIn) gitLabDiffs(w http.ResponseWriter, r *http.Request, repo *repository, p *pull) {
	var diffs []object
	for _, name := range s.files(repo, p) {
		diffs = append(diffs, object{"old_path": name, "new_path": name})
	}
	page(w, r, diffs)
}

func (s *standIn) gitLabProjects(w http.ResponseWriter, r *http.Request) {
	var projects []object
	owner := r.PathValue("owner")
	for _, repo := range s.repos {
		inSubgroup := r.FormValue("include_subgroups") == "true" && strings.HasPrefix(repo.name, owner+"/")
		if path.Dir(repo.name) == owner || inSubgroup {
			projects = append(projects, s.gitLabProject(repo))
		}
	}
	if len(projects) == 0 || isUser(owner) != strings.Contains(r.Pattern, "/users/") {
		notFound(w)
		return
	}
	page(w, r, projects)
}

func (s *standIn) gitLabOpen(w http.ResponseWriter, r *http.Request, source *repository, _ *pull) {
	request := decode[gitLabEdit](r)
	target := cmp.Or(s.find(strconv.Itoa(request.TargetProject)), source)
	wanted := Pull{Body: request.Description, Head: source.name, Branch: request.Source, Base: request.Target}
	wanted.Title, wanted.Draft = strings.CutPrefix(request.Title, "Draft: ")
	noBranch := object{"message": object{"source_branch": []string{"does not exist"}}}
	if source.lag > 0 {
		source.lag--
		reply(w, http.StatusBadRequest, noBranch)
		return
	}
	switch opened, rival := s.open(target, Bot, wanted); {
	case rival != nil:
		message := fmt.Sprintf("Another open merge request already exists for this source branch: !%d", rival.Number)
		reply(w, http.StatusConflict, object{"message": []string{message}})
	case opened == nil:
		reply(w, http.StatusBadRequest, noBranch)
	default:
		reply(w, http.StatusCreated, s.gitLabRequest(target, opened))
	}
}
