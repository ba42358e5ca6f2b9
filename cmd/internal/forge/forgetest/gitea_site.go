package forgetest

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"code.gitea.io/sdk/gitea"

	"chartmod/cmd/internal/forge"
)

func (g *Gitea) Remote(repo string) string {
	return fmt.Sprintf("http://%s:%s@%s/%s.git", Person, password, g.url.Host, repo)
}

func (g *Gitea) Create(t testing.TB, repo, defaultBranch string) {
	t.Helper()
	owner, name := path.Dir(repo), path.Base(repo)
	if _, _, err := g.person.GetOrg(owner); err != nil && !isUser(owner) {
		_, _, err = g.person.CreateOrg(gitea.CreateOrgOption{Name: owner})
		must(t, err)
	}
	_, _, err := g.person.AdminCreateRepo(owner, gitea.CreateRepoOption{Name: name, DefaultBranch: defaultBranch})
	must(t, err)
	if !isUser(owner) {
		mayWrite := gitea.AddCollaboratorOption{Permission: new(gitea.AccessModeWrite)}
		_, err = g.person.AddCollaborator(owner, name, Bot, mayWrite)
		must(t, err)
	}
}

func (g *Gitea) Archive(t testing.TB, repo string) {
	t.Helper()
	_, _, err := g.person.EditRepo(path.Dir(repo), path.Base(repo), gitea.EditRepoOption{Archived: new(true)})
	must(t, err)
}

func (g *Gitea) Protect(t testing.TB, repo, branch string) {
	t.Helper()
	rule := gitea.CreateBranchProtectionOption{RuleName: branch}
	_, _, err := g.person.CreateBranchProtection(path.Dir(repo), path.Base(repo), rule)
	must(t, err)
}

func (g *Gitea) Open(t testing.TB, repo string, pull Pull) int64 {
	t.Helper()
	if pull.Head != "" {
		pull.Branch = path.Dir(pull.Head) + ":" + pull.Branch
	}
	var opened *gitea.PullRequest
	Eventually(t, func() (err error) {
		option := gitea.CreatePullRequestOption{Title: pull.Title, Body: pull.Body, Head: pull.Branch, Base: pull.Base}
		opened, _, err = g.person.CreatePullRequest(path.Dir(repo), path.Base(repo), option)
		return err
	})
	return opened.Index
}

func (g *Gitea) Edit(t testing.TB, repo string, pull Pull) {
	t.Helper()
	if pull.Draft {
		pull.Title = "WIP: " + pull.Title
	}
	edit := gitea.EditPullRequestOption{Title: pull.Title, Body: &pull.Body, State: new(gitea.StateType(pull.State))}
	_, _, err := g.person.EditPullRequest(path.Dir(repo), path.Base(repo), pull.Number, edit)
	must(t, err)
}

func (g *Gitea) Merge(t testing.TB, repo string, number int64) {
	t.Helper()
	Eventually(t, func() error {
		option := gitea.MergePullRequestOption{Style: gitea.MergeStyleMerge}
		merged, _, err := g.person.MergePullRequest(path.Dir(repo), path.Base(repo), number, option)
		if err == nil && !merged {
			return errors.New("not merged")
		}
		return err
	})
}

// Eventually tries until it succeeds, as Gitea takes in pushes and checks pull
// requests in the background.
func Eventually(t testing.TB, try func() error) {
	t.Helper()
	deadline := time.Now().Add(2 * time.Minute)
	for err := try(); err != nil; err = try() {
		if time.Now().After(deadline) {
			t.Fatal(err)
		}
		time.Sleep(250 * time.Millisecond)
	}
}

func (g *Gitea) Pulls(t testing.TB, repo string) []Pull {
	t.Helper()
	all := gitea.ListPullRequestsOptions{State: gitea.StateAll}
	listed, _, err := g.person.ListRepoPullRequests(path.Dir(repo), path.Base(repo), all)
	must(t, err)
	var pulls []Pull
	for _, p := range listed {
		pull := Pull{
			Number: p.Index, State: forge.State(p.State), Draft: p.Draft, Body: p.Body,
			Head: p.Head.Repository.FullName, Branch: p.Head.Name, Base: p.Base.Name,
		}
		pull.Title = strings.TrimPrefix(p.Title, "WIP: ")
		if p.HasMerged {
			pull.State = forge.Merged
		}
		for _, label := range p.Labels {
			pull.Labels = addAll(pull.Labels, label.Name)
		}
		for _, user := range p.RequestedReviewers {
			pull.Reviewers = addAll(pull.Reviewers, user.UserName)
		}
		pulls = append(pulls, pull)
	}
	slices.SortFunc(pulls, func(a, b Pull) int { return cmp.Compare(a.Number, b.Number) })
	return pulls
}

// Issue opens an issue, and returns its number.
func (g *Gitea) Issue(t testing.TB, repo string) int64 {
	t.Helper()
	issue, _, err := g.person.CreateIssue(path.Dir(repo), path.Base(repo), gitea.CreateIssueOption{Title: "Unrelated"})
	must(t, err)
	return issue.Index
}

// Events counts what has happened to an issue, such as a reference or its closing.
func (g *Gitea) Events(t testing.TB, repo string, issue int64) int {
	t.Helper()
	events, _, err := g.person.ListIssueTimeline(path.Dir(repo), path.Base(repo), issue, gitea.ListIssueCommentOptions{})
	must(t, err)
	return len(events)
}

// Render returns the HTML that Gitea makes of a pull request's body.
func (g *Gitea) Render(t testing.TB, repo, body string) string {
	t.Helper()
	page, _, err := g.person.RenderMarkdown(gitea.MarkdownOption{Text: body, Mode: "comment", Context: "/" + repo})
	must(t, err)
	return page
}
