package forge

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"code.gitea.io/sdk/gitea"
)

type giteaForge struct {
	url   string
	http  *http.Client
	sleep func(context.Context, time.Duration) error
}

// api returns a client of its own for each call, as the SDK keeps the context in the client.
func (g *giteaForge) api(ctx context.Context) *gitea.Client {
	// Only the version check can fail, and the empty version turns it off.
	client, _ := gitea.NewClient(g.url, gitea.SetHTTPClient(g.http), gitea.SetContext(ctx), gitea.SetGiteaVersion(""))
	return client
}

// giteaError adds the status, which the SDK's errors lack.
func giteaError(response *gitea.Response, err error) error {
	switch {
	case err == nil || response == nil:
		return err
	case response.StatusCode == http.StatusNotFound:
		return ErrNotFound
	}
	return fmt.Errorf("%s %s: %d %w", response.Request.Method, response.Request.URL.Path, response.StatusCode, err)
}

// giteaPages cannot stop at a short page, as the server caps the size, nor go
// by the Link header alone, as some listings give only a count.
func giteaPages[T any](page func(gitea.ListOptions) ([]T, *gitea.Response, error)) ([]T, error) {
	var all []T
	for options := (gitea.ListOptions{Page: 1, PageSize: 50}); ; options.Page++ {
		items, response, err := page(options)
		if err != nil {
			return nil, giteaError(response, err)
		}
		all = append(all, items...)
		total, _ := strconv.Atoi(response.Header.Get("X-Total-Count"))
		if response.NextPage <= options.Page && (len(items) == 0 || len(all) >= total) {
			return all, nil
		}
	}
}

func giteaRepository(repo *gitea.Repository) Repository {
	if repo == nil {
		return Repository{}
	}
	out := Repository{ID: repo.ID, Name: repo.FullName, DefaultBranch: repo.DefaultBranch, Empty: repo.Empty}
	switch {
	case repo.Archived:
		out.Unusable = "archived"
	case repo.Mirror:
		out.Unusable = "a mirror"
	case !repo.HasPullRequests:
		out.Unusable = "pull requests are turned off"
	}
	return out
}

func giteaPull(pull *gitea.PullRequest) Pull {
	out := Pull{Number: pull.Index, URL: pull.HTMLURL, State: State(pull.State), Body: pull.Body}
	out.Title, out.Draft = withoutPrefix(pull.Title, "WIP:", "[WIP]")
	if pull.HasMerged {
		out.State = Merged
	}
	if pull.Poster != nil {
		out.Author = pull.Poster.UserName
	}
	if pull.Head != nil && pull.Base != nil {
		// The label outlives the branch; the ref becomes refs/pull/N/head.
		out.Head, out.Branch, out.Base = giteaRepository(pull.Head.Repository), pull.Head.Name, pull.Base.Name
	}
	return out
}

func giteaTitle(pull Pull) string {
	if pull.Draft {
		return "WIP: " + pull.Title
	}
	return pull.Title
}

func (g *giteaForge) User(ctx context.Context) (string, error) {
	user, response, err := g.api(ctx).GetMyUserInfo()
	if err != nil {
		return "", giteaError(response, err)
	}
	return user.UserName, nil
}

func (g *giteaForge) Repository(ctx context.Context, name string) (Repository, error) {
	named := Repository{Name: name}
	repo, response, err := g.api(ctx).GetRepo(named.Owner(), named.short())
	return giteaRepository(repo), giteaError(response, err)
}

func (g *giteaForge) Repositories(ctx context.Context, owner string) ([]Repository, error) {
	repos, err := giteaPages(func(page gitea.ListOptions) ([]*gitea.Repository, *gitea.Response, error) {
		return g.api(ctx).ListOrgRepos(owner, gitea.ListOrgReposOptions{ListOptions: page})
	})
	if errors.Is(err, ErrNotFound) {
		repos, err = giteaPages(func(page gitea.ListOptions) ([]*gitea.Repository, *gitea.Response, error) {
			return g.api(ctx).ListUserRepos(owner, gitea.ListReposOptions{ListOptions: page})
		})
	}
	return convert(repos, giteaRepository), err
}

func (g *giteaForge) Fork(ctx context.Context, repo Repository, user string, create bool) (Repository, error) {
	api := g.api(ctx)
	forks, err := giteaPages(func(page gitea.ListOptions) ([]*gitea.Repository, *gitea.Response, error) {
		return api.ListForks(repo.Owner(), repo.short(), gitea.ListForksOptions{ListOptions: page})
	})
	if err != nil {
		return Repository{}, err
	}
	for _, fork := range convert(forks, giteaRepository) {
		if strings.EqualFold(fork.Owner(), user) {
			return fork, nil
		}
	}
	if !create {
		return Repository{}, ErrNotFound
	}
	fork, response, err := api.CreateFork(repo.Owner(), repo.short(), gitea.CreateForkOption{})
	if response != nil && response.StatusCode == http.StatusConflict {
		renamed := gitea.CreateForkOption{Name: new(repo.longForkName())}
		fork, response, err = api.CreateFork(repo.Owner(), repo.short(), renamed)
	}
	return giteaRepository(fork), giteaError(response, err)
}

func (g *giteaForge) Pulls(ctx context.Context, repo Repository, query Query) ([]Pull, error) {
	state := gitea.StateOpen
	if query.Past {
		state = gitea.StateClosed
	}
	pulls, err := giteaPages(func(page gitea.ListOptions) ([]*gitea.PullRequest, *gitea.Response, error) {
		options := gitea.ListPullRequestsOptions{ListOptions: page, State: state, Sort: "oldest"}
		return g.api(ctx).ListRepoPullRequests(repo.Owner(), repo.short(), options)
	})
	// Gitea lists null for a pull request that it cannot load.
	return convert(slices.DeleteFunc(pulls, func(pull *gitea.PullRequest) bool { return pull == nil }), giteaPull), err
}

func (g *giteaForge) Files(ctx context.Context, repo Repository, number int64) ([]string, error) {
	files, err := giteaPages(func(page gitea.ListOptions) ([]*gitea.ChangedFile, *gitea.Response, error) {
		options := gitea.ListPullRequestFilesOptions{ListOptions: page}
		return g.api(ctx).ListPullRequestFiles(repo.Owner(), repo.short(), number, options)
	})
	var paths []string
	for _, file := range files {
		paths = append(paths, file.Filename)
		if file.PreviousFilename != "" {
			paths = append(paths, file.PreviousFilename)
		}
	}
	return paths, err
}

// Conflicts has only "mergeable" to go by, which is also false for a draft and
// while Gitea is still checking. It gives that check seven seconds.
func (g *giteaForge) Conflicts(ctx context.Context, repo Repository, number int64) (bool, error) {
	for wait := time.Second; ; wait *= 2 {
		pull, response, err := g.api(ctx).GetPullRequest(repo.Owner(), repo.short(), number)
		switch {
		case err != nil:
			return false, giteaError(response, err)
		case pull.Mergeable || pull.Base != nil && pull.MergeBase == pull.Base.Sha:
			return false, nil
		case pull.Draft:
			return false, ErrUndecided
		case wait > 4*time.Second:
			return true, nil
		}
		if err := g.sleep(ctx, wait); err != nil {
			return false, err
		}
	}
}

func (g *giteaForge) Open(ctx context.Context, repo Repository, pull Pull) (Pull, error) {
	option := gitea.CreatePullRequestOption{Title: giteaTitle(pull), Body: pull.Body, Head: pull.Branch, Base: pull.Base}
	if pull.Head.ID != repo.ID {
		option.Head = pull.Head.Owner() + ":" + pull.Branch
	}
	opened, response, err := g.api(ctx).CreatePullRequest(repo.Owner(), repo.short(), option)
	if err != nil {
		return Pull{}, giteaError(response, err)
	}
	return giteaPull(opened), nil
}

func (g *giteaForge) Edit(ctx context.Context, repo Repository, pull Pull) error {
	option := gitea.EditPullRequestOption{Title: giteaTitle(pull), Body: &pull.Body}
	if pull.State == Closed {
		option.State = new(gitea.StateClosed)
	}
	_, response, err := g.api(ctx).EditPullRequest(repo.Owner(), repo.short(), pull.Number, option)
	return giteaError(response, err)
}

func (g *giteaForge) Assign(ctx context.Context, repo Repository, number int64, labels, reviewers []string) error {
	api := g.api(ctx)
	if len(labels) > 0 {
		ids, err := giteaLabelIDs(api, repo, labels)
		if err != nil {
			return err
		}
		option := gitea.IssueLabelsOption{Labels: ids}
		if _, response, err := api.AddIssueLabels(repo.Owner(), repo.short(), number, option); err != nil {
			return giteaError(response, err)
		}
	}
	if len(reviewers) == 0 {
		return nil
	}
	users, teams := splitReviewers(reviewers)
	options := gitea.PullReviewRequestOptions{Reviewers: users, TeamReviewers: teams}
	return giteaError(api.CreateReviewRequests(repo.Owner(), repo.short(), number, options))
}

// giteaLabelIDs finds labels in the repository or its organisation, and makes
// the missing ones, as GitHub and GitLab do unasked.
func giteaLabelIDs(api *gitea.Client, repo Repository, names []string) ([]int64, error) {
	own, err := giteaPages(func(page gitea.ListOptions) ([]*gitea.Label, *gitea.Response, error) {
		return api.ListRepoLabels(repo.Owner(), repo.short(), gitea.ListLabelsOptions{ListOptions: page})
	})
	if err != nil {
		return nil, err
	}
	shared, err := giteaPages(func(page gitea.ListOptions) ([]*gitea.Label, *gitea.Response, error) {
		return api.ListOrgLabels(repo.Owner(), gitea.ListOrgLabelsOptions{ListOptions: page})
	})
	if err != nil && !errors.Is(err, ErrNotFound) { // a user has none
		return nil, err
	}
	known := slices.Concat(own, shared)
	var ids []int64
	for _, name := range names {
		at := slices.IndexFunc(known, func(label *gitea.Label) bool { return strings.EqualFold(label.Name, name) })
		if at < 0 {
			option := gitea.CreateLabelOption{Name: name, Color: "#ededed"}
			label, response, err := api.CreateLabel(repo.Owner(), repo.short(), option)
			if err != nil {
				return nil, giteaError(response, err)
			}
			at, known = len(known), append(known, label)
		}
		ids = append(ids, known[at].ID)
	}
	return ids, nil
}
