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
		"id": 1000 + p.Number, "iid": p.Number, "web_url": fmt.Sprintf("https://gitlab.example/%s/-/merge_requests/%d", repo.name, p.Number),
		"state": p.State, "title": p.Title, "draft": p.Draft, "description": p.Body, "author": object{"username": p.author},
		"source_project_id": s.find(p.Head).id, "target_project_id": repo.id, "source_branch": p.Branch, "target_branch": p.Base,
		"detailed_merge_status": "unchecked", "has_conflicts": false,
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
	s.pullRefs = "refs/merge-requests"
	// handle finds the project and, where the route has one, the merge request.
	handle := func(method, route string, handler func(http.ResponseWriter, *http.Request, *repository, *pull)) {
		s.api.HandleFunc(method+" /api/v4/projects/{id}"+route, func(w http.ResponseWriter, r *http.Request) {
			repo := s.find(r.PathValue("id"))
			if repo == nil || r.PathValue("iid") != "" && repo.pull(r.PathValue("iid")) == nil {
				notFound(w)
				return
			}
			handler(w, r, repo, repo.pull(r.PathValue("iid")))
		})
	}
	s.api.HandleFunc("GET /api/v4/user", func(w http.ResponseWriter, _ *http.Request) { reply(w, http.StatusOK, object{"username": Bot}) })
	s.api.HandleFunc("GET /api/v4/users", func(w http.ResponseWriter, r *http.Request) {
		var users []object
		if r.FormValue("username") == Person {
			users = append(users, object{"id": personID, "username": Person})
		}
		page(w, r, users)
	})
	s.api.HandleFunc("GET /api/v4/groups/{owner}/projects", s.gitLabProjects)
	s.api.HandleFunc("GET /api/v4/users/{owner}/projects", s.gitLabProjects)
	handle("GET", "", func(w http.ResponseWriter, _ *http.Request, repo *repository, _ *pull) {
		reply(w, http.StatusOK, s.gitLabProject(repo))
	})
	handle("GET", "/forks", func(w http.ResponseWriter, r *http.Request, repo *repository, _ *pull) {
		var forks []object
		if fork := s.forkOf(repo); fork != nil {
			forks = append(forks, s.gitLabProject(fork))
		}
		page(w, r, forks)
	})
	handle("POST", "/fork", func(w http.ResponseWriter, r *http.Request, repo *repository, _ *pull) {
		name := Bot + "/" + cmp.Or(decode[struct{ Path string }](r).Path, path.Base(repo.name))
		if s.find(name) != nil {
			reply(w, http.StatusConflict, object{"message": object{"path": []string{"has already been taken"}}})
			return
		}
		out := s.gitLabProject(s.fork(repo, name))
		out["import_status"] = "scheduled"
		reply(w, http.StatusCreated, out)
	})
	handle("GET", "/merge_requests", func(w http.ResponseWriter, r *http.Request, repo *repository, _ *pull) {
		var requests []object
		for _, p := range repo.pulls {
			request := s.gitLabRequest(repo, p)
			if slices.Contains([]string{"", "all", fmt.Sprint(request["state"])}, r.FormValue("state")) && cmp.Or(r.FormValue("source_branch"), p.Branch) == p.Branch {
				requests = append(requests, request)
			}
		}
		page(w, r, requests)
	})
	handle("POST", "/merge_requests", s.gitLabOpen)
	handle("GET", "/merge_requests/{iid}", func(w http.ResponseWriter, _ *http.Request, repo *repository, p *pull) {
		out := s.gitLabRequest(repo, p)
		if _, _, err := s.merged(repo, p); p.checked && err == nil {
			out["detailed_merge_status"] = "mergeable"
		} else if p.checked {
			out["detailed_merge_status"], out["has_conflicts"] = "conflict", true
		}
		p.checked = true
		reply(w, http.StatusOK, out)
	})
	handle("PUT", "/merge_requests/{iid}", func(w http.ResponseWriter, r *http.Request, repo *repository, p *pull) {
		edit := decode[gitLabEdit](r)
		if edit.Title != "" {
			p.Title, p.Draft = strings.CutPrefix(edit.Title, "Draft: ")
		}
		p.Body = cmp.Or(edit.Description, p.Body)
		p.Labels = addAll(p.Labels, strings.FieldsFunc(edit.AddLabels, func(r rune) bool { return r == ',' })...)
		if slices.Contains(edit.ReviewerIDs, personID) {
			p.Reviewers = []string{Person}
		}
		if edit.StateEvent == "close" {
			p.State = forge.Closed
		}
		reply(w, http.StatusOK, s.gitLabRequest(repo, p))
	})
	handle("GET", "/merge_requests/{iid}/diffs", func(w http.ResponseWriter, r *http.Request, repo *repository, p *pull) {
		var diffs []object
		for _, name := range s.files(repo, p) {
			diffs = append(diffs, object{"old_path": name, "new_path": name})
		}
		page(w, r, diffs)
	})
}

func (s *standIn) gitLabProjects(w http.ResponseWriter, r *http.Request) {
	var projects []object
	owner := r.PathValue("owner")
	for _, repo := range s.repos {
		if path.Dir(repo.name) == owner || r.FormValue("include_subgroups") == "true" && strings.HasPrefix(repo.name, owner+"/") {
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
	switch opened, rival := s.open(target, Bot, wanted); {
	case rival != nil:
		reply(w, http.StatusConflict, object{"message": []string{fmt.Sprintf("Another open merge request already exists for this source branch: !%d", rival.Number)}})
	case opened == nil:
		reply(w, http.StatusBadRequest, object{"message": object{"source_branch": []string{"does not exist"}}})
	default:
		reply(w, http.StatusCreated, s.gitLabRequest(target, opened))
	}
}
