package forge

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/google/go-github/v93/github"
)

type gitHubForge struct{ api *github.Client }

func newGitHub(api string, client *http.Client) (Forge, error) {
	// The SDK's own check fails a request where the transport would wait.
	sdk, err := github.NewClient(
		github.WithHTTPClient(client), github.WithURLs(new(api+"/"), nil), github.WithDisableRateLimitCheck())
	return &gitHubForge{sdk}, err
}

func gitHubError(err error) error {
	if failure, ok := errors.AsType[*github.ErrorResponse](err); ok && failure.Response.StatusCode == http.StatusNotFound {
		return ErrNotFound
	}
	return err
}

func gitHubPages[T any](page func(github.ListOptions) ([]T, *github.Response, error)) ([]T, error) {
	var all []T
	for options := (github.ListOptions{Page: 1, PerPage: 100}); ; {
		items, response, err := page(options)
		if err != nil {
			return nil, gitHubError(err)
		}
		all = append(all, items...)
		if response.NextPage <= options.Page {
			return all, nil
		}
		options.Page = response.NextPage
	}
}

func gitHubRepository(repo *github.Repository) Repository {
	out := Repository{ID: repo.GetID(), Name: repo.GetFullName(), DefaultBranch: repo.GetDefaultBranch()}
	out.IsFork = repo.GetFork()
	out.CollaboratorsOnly = repo.GetPullRequestCreationPolicy() == "collaborators_only" && !mayPush(repo)
	switch {
	case repo.GetArchived():
		out.Unusable = "archived"
	case repo.GetDisabled():
		out.Unusable = "disabled"
	case repo != nil && repo.HasPullRequests != nil && !*repo.HasPullRequests: // older servers do not say
		out.Unusable = "pull requests are turned off"
	}
	return out
}

// mayPush gives the benefit of the doubt where the permissions deny even the
// reading that has just worked: those are not the token's own, as with an app's.
func mayPush(repo *github.Repository) bool {
	return repo.Permissions != nil && (repo.Permissions.GetPush() || !repo.Permissions.GetPull())
}

func gitHubPull(pull *github.PullRequest) Pull {
	out := Pull{
		Number: int64(pull.GetNumber()), URL: pull.GetHTMLURL(), State: State(pull.GetState()), Draft: pull.GetDraft(),
		Title: pull.GetTitle(), Body: pull.GetBody(), Author: pull.GetUser().GetLogin(),
		Head: gitHubRepository(pull.GetHead().GetRepo()), Branch: pull.GetHead().GetRef(), Base: pull.GetBase().GetRef(),
	}
	if pull.MergedAt != nil { // listings have no "merged"
		out.State = Merged
	}
	return out
}

func (g *gitHubForge) User(ctx context.Context) (string, error) {
	user, _, err := g.api.Users.Get(ctx, "")
	return user.GetLogin(), err
}

func (g *gitHubForge) Repository(ctx context.Context, name string) (Repository, error) {
	named := Repository{Name: name}
	repo, _, err := g.api.Repositories.Get(ctx, named.Owner(), named.short())
	return gitHubRepository(repo), gitHubError(err)
}

func (g *gitHubForge) Repositories(ctx context.Context, owner string) ([]Repository, error) {
	repos, err := gitHubPages(func(page github.ListOptions) ([]*github.Repository, *github.Response, error) {
		options := &github.RepositoryListByOrgOptions{Sort: "full_name", ListOptions: page}
		return g.api.Repositories.ListByOrg(ctx, owner, options)
	})
	if errors.Is(err, ErrNotFound) {
		// Only a user's own listing has their private repositories. An app's token, or none, has no user.
		user, _ := g.User(ctx)
		repos, err = gitHubPages(func(page github.ListOptions) ([]*github.Repository, *github.Response, error) {
			if strings.EqualFold(user, owner) {
				options := &github.RepositoryListByAuthenticatedUserOptions{
					Affiliation: "owner", Sort: "full_name", ListOptions: page,
				}
				return g.api.Repositories.ListByAuthenticatedUser(ctx, options)
			}
			options := &github.RepositoryListByUserOptions{Sort: "full_name", ListOptions: page}
			return g.api.Repositories.ListByUser(ctx, owner, options)
		})
	}
	return convert(repos, gitHubRepository), err
}

func (g *gitHubForge) Fork(ctx context.Context, repo Repository, user string, create bool) (Repository, error) {
	fork, _, err := g.api.Repositories.Get(ctx, user, repo.short())
	switch err = gitHubError(err); {
	case err == nil && fork.GetParent().GetID() == repo.ID:
		return gitHubRepository(fork), nil
	case err != nil && !errors.Is(err, ErrNotFound):
		return Repository{}, err
	case !create:
		return Repository{}, ErrNotFound
	}
	// GitHub picks a free name, or answers with the fork that user has of any repository of the network.
	request := github.CreateForkRequest{DefaultBranchOnly: new(true)}
	fork, _, err = g.api.Repositories.CreateFork(ctx, repo.Owner(), repo.short(), request)
	if _, accepted := errors.AsType[*github.AcceptedError](err); accepted {
		err = nil
	}
	return gitHubRepository(fork), err
}

func (g *gitHubForge) Pulls(ctx context.Context, repo Repository, query Query) ([]Pull, error) {
	var all []Pull
	for _, branch := range query.each() {
		options := github.PullRequestListOptions{State: "open", Sort: "created", Direction: "asc"}
		if query.Past {
			options.State = "closed"
		}
		if branch != "" {
			options.Head = query.HeadOwner + ":" + branch
		}
		pulls, err := gitHubPages(func(page github.ListOptions) ([]*github.PullRequest, *github.Response, error) {
			options.ListOptions = page
			return g.api.PullRequests.List(ctx, repo.Owner(), repo.short(), &options)
		})
		if err != nil {
			return nil, err
		}
		all = append(all, convert(pulls, gitHubPull)...)
	}
	return all, nil
}

func (g *gitHubForge) Files(ctx context.Context, repo Repository, number int64) ([]string, error) {
	files, err := gitHubPages(func(page github.ListOptions) ([]*github.CommitFile, *github.Response, error) {
		return g.api.PullRequests.ListFiles(ctx, repo.Owner(), repo.short(), int(number), &page)
	})
	var paths []string
	for _, file := range files {
		paths = append(paths, file.GetFilename())
		if old := file.GetPreviousFilename(); old != "" {
			paths = append(paths, old)
		}
	}
	return paths, err
}

func (g *gitHubForge) Conflicts(ctx context.Context, repo Repository, number int64) (bool, error) {
	pull, _, err := g.api.PullRequests.Get(ctx, repo.Owner(), repo.short(), int(number))
	if err != nil {
		return false, err
	}
	if pull.Mergeable == nil { // this request has started the check
		return false, ErrUndecided
	}
	return !*pull.Mergeable, nil
}

func (g *gitHubForge) Open(ctx context.Context, repo Repository, pull Pull) (Pull, error) {
	request := github.CreatePullRequest{
		Title: &pull.Title, Body: &pull.Body, Head: pull.Branch, Base: pull.Base, Draft: &pull.Draft,
	}
	if pull.Head.ID != repo.ID {
		request.Head, request.MaintainerCanModify = pull.Head.Owner()+":"+pull.Branch, new(true)
	}
	opened, _, err := g.api.PullRequests.Create(ctx, repo.Owner(), repo.short(), request)
	if err != nil {
		return Pull{}, err
	}
	return gitHubPull(opened), nil
}

func (g *gitHubForge) Edit(ctx context.Context, repo Repository, pull Pull) error {
	edit := &github.PullRequest{Title: &pull.Title, Body: &pull.Body}
	if pull.State == Closed {
		edit.State = new("closed")
	}
	_, _, err := g.api.PullRequests.Edit(ctx, repo.Owner(), repo.short(), int(pull.Number), edit)
	return err
}

func (g *gitHubForge) Assign(
	ctx context.Context, repo Repository, number int64, labels, reviewers []string,
) (err error) {
	if len(labels) > 0 {
		_, _, err = g.api.Issues.AddLabelsToIssue(ctx, repo.Owner(), repo.short(), int(number), labels)
	}
	if err == nil && len(reviewers) > 0 {
		users, teams := splitReviewers(reviewers)
		request := github.ReviewersRequest{Reviewers: users, TeamReviewers: teams}
		_, _, err = g.api.PullRequests.RequestReviewers(ctx, repo.Owner(), repo.short(), int(number), request)
	}
	return err
}
