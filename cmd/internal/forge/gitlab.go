package forge

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"time"

	gitlab "gitlab.com/gitlab-org/api/client-go/v3"
)

type gitLabForge struct {
	api   *gitlab.Client
	sleep func(context.Context, time.Duration) error
}

// noLimiter replaces the SDK's limiter, as the transport does the waiting.
type noLimiter struct{}

func (noLimiter) Wait(context.Context) error { return nil }

// A gitLabTurn makes a request ask for the next page.
type gitLabTurn = gitlab.PaginationOptionFunc

func newGitLab(api string, client *http.Client, sleep func(context.Context, time.Duration) error) (Forge, error) {
	// The SDK's own retries would repeat a POST after a 5xx.
	sdk, err := gitlab.NewAuthSourceClient(gitlab.Unauthenticated{},
		gitlab.WithURLWarningLogger(slog.New(slog.DiscardHandler)),
		gitlab.WithBaseURL(api), gitlab.WithHTTPClient(client),
		gitlab.WithoutRetries(), gitlab.WithCustomLimiter(noLimiter{}))
	return &gitLabForge{sdk, sleep}, err
}

var gitLabPage = gitlab.ListOptions{PerPage: 100}

func gitLabError(err error) error {
	if errors.Is(err, gitlab.ErrNotFound) {
		return ErrNotFound
	}
	return err
}

func gitLabRepository(project *gitlab.Project) Repository {
	out := Repository{
		ID: project.ID, Name: project.PathWithNamespace, DefaultBranch: project.DefaultBranch, Empty: project.EmptyRepo,
	}
	switch {
	case project.Archived:
		out.Unusable = "archived"
	case project.MarkedForDeletionOn != nil:
		out.Unusable = "marked for deletion"
	case project.MergeRequestsAccessLevel == gitlab.DisabledAccessControl:
		out.Unusable = "merge requests are turned off"
	}
	return out
}

func gitLabPull(request *gitlab.BasicMergeRequest) Pull {
	out := Pull{
		Number: request.IID, URL: request.WebURL, State: Open, Body: request.Description,
		Head: Repository{ID: request.SourceProjectID}, Branch: request.SourceBranch, Base: request.TargetBranch,
	}
	out.Title, out.Draft = withoutPrefix(request.Title, "Draft:", "[Draft]", "(Draft)")
	if request.Author != nil {
		out.Author = request.Author.Username
	}
	switch request.State {
	case "merged", "locked": // locked while it is being merged
		out.State = Merged
	case "closed":
		out.State = Closed
	}
	return out
}

func gitLabTitle(pull Pull) *string {
	if pull.Draft {
		return new("Draft: " + pull.Title)
	}
	return &pull.Title
}

func (g *gitLabForge) User(ctx context.Context) (string, error) {
	user, _, err := g.api.Users.CurrentUser(gitlab.WithContext(ctx))
	if err != nil {
		return "", err
	}
	return user.Username, nil
}

func (g *gitLabForge) Repository(ctx context.Context, name string) (Repository, error) {
	project, _, err := g.api.Projects.GetProject(name, nil, gitlab.WithContext(ctx))
	if err != nil {
		return Repository{}, gitLabError(err)
	}
	return gitLabRepository(project), nil
}

func (g *gitLabForge) Repositories(ctx context.Context, owner string) ([]Repository, error) {
	projects, err := gitlab.ScanAndCollect(func(page gitLabTurn) ([]*gitlab.Project, *gitlab.Response, error) {
		// By default the list also holds others' projects that are shared with the group.
		return g.api.Groups.ListGroupProjects(owner, &gitlab.ListGroupProjectsOptions{
			ListOptions: gitLabPage, IncludeSubGroups: new(true), WithShared: new(false), OrderBy: new("id"), Sort: new("asc"),
		}, page, gitlab.WithContext(ctx))
	})
	if errors.Is(err, gitlab.ErrNotFound) {
		projects, err = gitlab.ScanAndCollect(func(page gitLabTurn) ([]*gitlab.Project, *gitlab.Response, error) {
			options := &gitlab.ListProjectsOptions{ListOptions: gitLabPage, OrderBy: new("id"), Sort: new("asc")}
			return g.api.Projects.ListUserProjects(owner, options, page, gitlab.WithContext(ctx))
		})
	}
	return convert(projects, gitLabRepository), gitLabError(err)
}

func (g *gitLabForge) Fork(ctx context.Context, repo Repository, user string, create bool) (Repository, error) {
	forks, err := gitlab.ScanAndCollect(func(page gitLabTurn) ([]*gitlab.Project, *gitlab.Response, error) {
		options := &gitlab.ListProjectsOptions{ListOptions: gitLabPage, Owned: new(true)}
		return g.api.Projects.ListProjectForks(repo.ID, options, page, gitlab.WithContext(ctx))
	})
	if err != nil {
		return Repository{}, err
	}
	for _, fork := range forks {
		if strings.EqualFold(gitLabRepository(fork).Owner(), user) {
			return g.imported(ctx, fork)
		}
	}
	if !create {
		return Repository{}, ErrNotFound
	}
	fork, response, err := g.api.Projects.ForkProject(repo.ID, &gitlab.ForkProjectOptions{}, gitlab.WithContext(ctx))
	if response != nil && response.StatusCode == http.StatusConflict {
		name := repo.longForkName()
		options := &gitlab.ForkProjectOptions{Name: &name, Path: &name}
		fork, _, err = g.api.Projects.ForkProject(repo.ID, options, gitlab.WithContext(ctx))
	}
	if err != nil {
		return Repository{}, err
	}
	return g.imported(ctx, fork)
}

// imported waits for the background job that fills a fork.
func (g *gitLabForge) imported(ctx context.Context, fork *gitlab.Project) (_ Repository, err error) {
	for wait := time.Second; slices.Contains([]string{"scheduled", "started", "failed"}, fork.ImportStatus); wait *= 2 {
		if fork.ImportStatus == "failed" || wait > 3*time.Minute {
			return Repository{}, fmt.Errorf("the fork %s is not ready: its import is %q",
				fork.PathWithNamespace, fork.ImportStatus)
		}
		if err := g.sleep(ctx, wait); err != nil {
			return Repository{}, err
		}
		if fork, _, err = g.api.Projects.GetProject(fork.ID, nil, gitlab.WithContext(ctx)); err != nil {
			return Repository{}, err
		}
	}
	return gitLabRepository(fork), nil
}

func (g *gitLabForge) Pulls(ctx context.Context, repo Repository, query Query) ([]Pull, error) {
	var all []Pull
	for _, branch := range query.each() {
		options := &gitlab.ListProjectMergeRequestsOptions{
			ListOptions: gitLabPage, State: new("opened"), OrderBy: new("created_at"), Sort: new("asc"),
		}
		if query.Past {
			options.State = new("all") // "closed" leaves out the merged
		}
		if branch != "" {
			options.SourceBranch = &branch
		}
		requests, err := gitlab.ScanAndCollect(func(
			page gitLabTurn,
		) ([]*gitlab.BasicMergeRequest, *gitlab.Response, error) {
			return g.api.MergeRequests.ListProjectMergeRequests(repo.ID, options, page, gitlab.WithContext(ctx))
		})
		if err != nil {
			return nil, gitLabError(err)
		}
		all = append(all, convert(requests, gitLabPull)...)
	}
	return slices.DeleteFunc(all, func(pull Pull) bool { return query.Past && pull.State == Open }), nil
}

func (g *gitLabForge) Files(ctx context.Context, repo Repository, number int64) ([]string, error) {
	diffs, err := gitlab.ScanAndCollect(func(
		page gitLabTurn,
	) ([]*gitlab.MergeRequestDiff, *gitlab.Response, error) {
		// The default page size: some releases fail on a page of more than 30 diffs.
		options := &gitlab.ListMergeRequestDiffsOptions{}
		return g.api.MergeRequests.ListMergeRequestDiffs(repo.ID, number, options, page, gitlab.WithContext(ctx))
	})
	var paths []string
	for _, diff := range diffs {
		paths = append(paths, diff.NewPath)
		if diff.OldPath != diff.NewPath {
			paths = append(paths, diff.OldPath)
		}
	}
	return paths, gitLabError(err)
}

func (g *gitLabForge) Conflicts(ctx context.Context, repo Repository, number int64) (bool, error) {
	request, _, err := g.api.MergeRequests.GetMergeRequest(repo.ID, number, nil, gitlab.WithContext(ctx))
	if err != nil {
		return false, err
	}
	if slices.Contains([]string{"unchecked", "checking", "preparing"}, request.DetailedMergeStatus) {
		return false, ErrUndecided
	}
	return request.HasConflicts, nil
}

func (g *gitLabForge) Open(ctx context.Context, repo Repository, pull Pull) (Pull, error) {
	options := &gitlab.CreateMergeRequestOptions{
		Title: gitLabTitle(pull), Description: &pull.Body,
		SourceBranch: &pull.Branch, TargetBranch: &pull.Base, TargetProjectID: &repo.ID,
	}
	if pull.Head.ID != repo.ID {
		options.AllowCollaboration = new(true)
	}
	for wait := time.Second; ; wait *= 2 {
		// The request goes to the project that holds the branch.
		request, _, err := g.api.MergeRequests.CreateMergeRequest(pull.Head.ID, options, gitlab.WithContext(ctx))
		if err == nil {
			return gitLabPull(&request.BasicMergeRequest), nil
		}
		if !branchUnknown(err) || wait > time.Minute {
			return Pull{}, err
		}
		if err := g.sleep(ctx, wait); err != nil {
			return Pull{}, err
		}
	}
}

// branchUnknown recognises {"source_branch": ["does not exist"]}. GitLab takes in
// a push in the background, and may give that answer for up to a minute after it.
func branchUnknown(err error) bool {
	failure, ok := errors.AsType[*gitlab.ErrorResponse](err)
	if !ok || !failure.HasStatusCode(http.StatusBadRequest) {
		return false
	}
	var reply struct{ Message map[string][]string } // The keys are the fields at fault.
	return json.Unmarshal(failure.Body, &reply) == nil && len(reply.Message["source_branch"]) > 0
}

func (g *gitLabForge) Edit(ctx context.Context, repo Repository, pull Pull) error {
	options := &gitlab.UpdateMergeRequestOptions{Title: gitLabTitle(pull), Description: &pull.Body}
	if pull.State == Closed {
		options.StateEvent = new("close")
	}
	_, _, err := g.api.MergeRequests.UpdateMergeRequest(repo.ID, pull.Number, options, gitlab.WithContext(ctx))
	return err
}

func (g *gitLabForge) Assign(ctx context.Context, repo Repository, number int64, labels, reviewers []string) error {
	var options gitlab.UpdateMergeRequestOptions
	if len(labels) > 0 {
		options.AddLabels = new(gitlab.LabelOptions(labels))
	}
	if len(reviewers) > 0 {
		// reviewer_ids replaces the reviewers, so it must name those that are there.
		request, _, err := g.api.MergeRequests.GetMergeRequest(repo.ID, number, nil, gitlab.WithContext(ctx))
		if err != nil {
			return err
		}
		ids := convert(request.Reviewers, func(user *gitlab.BasicUser) int64 { return user.ID })
		for _, name := range reviewers {
			users, _, err := g.api.Users.ListUsers(&gitlab.ListUsersOptions{Username: &name}, gitlab.WithContext(ctx))
			if err != nil {
				return err
			}
			if len(users) == 0 {
				return ErrNotFound
			}
			if !slices.Contains(ids, users[0].ID) {
				ids = append(ids, users[0].ID)
			}
		}
		options.ReviewerIDs = &ids
	}
	updated, _, err := g.api.MergeRequests.UpdateMergeRequest(repo.ID, number, &options, gitlab.WithContext(ctx))
	if err != nil {
		return err
	}
	// GitLab answers 200 also where it has dropped what the user may not set.
	asked := convert(updated.Reviewers, func(user *gitlab.BasicUser) string { return user.Username })
	if !holdsAll(updated.Labels, labels) || !holdsAll(asked, reviewers) {
		return errors.New("GitLab ignored the request, as it does where a role is too low or only one reviewer is allowed")
	}
	return nil
}

func holdsAll(names, wanted []string) bool {
	return !slices.ContainsFunc(wanted, func(want string) bool {
		return !slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, want) })
	})
}
