// Package forge puts GitHub, GitLab and Gitea behind one interface. All three
// talk through one transport, which alone holds the token, waits and retries.
package forge

import (
	"context"
	"errors"
	"net/url"
	"strings"
)

// A Forge hosts repositories and their pull requests. Every listing is read to
// its last page.
type Forge interface {
	// User returns the login that the token belongs to.
	User(ctx context.Context) (string, error)
	Repository(ctx context.Context, name string) (Repository, error)
	// Repositories lists those of an organisation, a group and its subgroups, or a user.
	Repositories(ctx context.Context, owner string) ([]Repository, error)
	// Fork returns user's fork of repo. Where there is none it makes one, if
	// create is set, and returns ErrNotFound if not.
	Fork(ctx context.Context, repo Repository, user string, create bool) (Repository, error)

	Pulls(ctx context.Context, repo Repository, query Query) ([]Pull, error)
	// Files lists the paths that a pull request touches, old names included.
	Files(ctx context.Context, repo Repository, number int64) ([]string, error)
	// Conflicts reports whether an open pull request conflicts with its base,
	// or returns ErrUndecided.
	Conflicts(ctx context.Context, repo Repository, number int64) (bool, error)

	// Open asks to merge pull.Branch of pull.Head into pull.Base.
	Open(ctx context.Context, repo Repository, pull Pull) (Pull, error)
	// Edit sets the title and body, and closes the pull request if its State says so.
	Edit(ctx context.Context, repo Repository, pull Pull) error
	// Assign adds labels and reviewers to those that are there. It is safe to repeat.
	Assign(ctx context.Context, repo Repository, number int64, labels, reviewers []string) error
}

// Errors that callers act on.
var (
	ErrNotFound = errors.New("not found, or not visible with this token")
	// ErrUncertain marks a write that failed in a way that leaves open whether
	// it took effect. Look before repeating it.
	ErrUncertain = errors.New("the forge did not confirm the write")
	ErrUndecided = errors.New("the forge does not say whether it conflicts")
)

// Refused reports whether err is the forge's own answer to a request, which would
// be the same tomorrow. A failure to get an answer comes from the HTTP client.
func Refused(err error) bool {
	_, unanswered := errors.AsType[*url.Error](err)
	interrupted := errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)
	return err != nil && !unanswered && !interrupted
}

// A Repository is a repository or, on GitLab, a project.
type Repository struct {
	ID            int64
	Name          string // OWNER/NAME; on GitLab, OWNER may hold slashes
	DefaultBranch string
	// Empty is a hint: GitHub never gives it, and Gitea keeps it for seconds after a first push.
	Empty bool
	// Unusable says why no pull request can be opened here, such as "archived".
	Unusable string
	// CollaboratorsOnly is set where the token's user may keep up a pull request, but not open one.
	CollaboratorsOnly bool
	IsFork            bool // only GitHub is asked
}

// Owner returns the name up to its last slash.
func (r Repository) Owner() string {
	return r.Name[:max(strings.LastIndexByte(r.Name, '/'), 0)]
}

func (r Repository) short() string { return r.Name[strings.LastIndexByte(r.Name, '/')+1:] }

// longForkName names a fork whose own name is taken, as "helm-charts" soon is.
func (r Repository) longForkName() string { return strings.ReplaceAll(r.Name, "/", "-") }

// A State is where a pull request stands.
type State string

// The states of a pull request.
const (
	Open   State = "open"
	Merged State = "merged"
	Closed State = "closed"
)

// A Pull is a pull request or, on GitLab, a merge request.
type Pull struct {
	Number int64
	URL    string
	State  State
	Draft  bool
	Title  string // without the prefix that marks a draft on GitLab and Gitea
	Body   string
	Author string
	// Head is the repository that holds Branch. Its ID is 0 where it was
	// deleted, and GitLab gives only its ID.
	Head         Repository
	Branch, Base string
}

// A Query selects pull requests.
type Query struct {
	Past bool // the closed and merged ones, in place of the open ones
	// Branches of HeadOwner's repository, where set, are all that the caller
	// cares for. A forge that cannot filter returns others too.
	Branches  []string
	HeadOwner string
}

// each returns the branches to make one request for, where "" is any.
func (q Query) each() []string {
	if len(q.Branches) == 0 {
		return []string{""}
	}
	return q.Branches
}

// splitReviewers tells users from teams, which are written ORG/TEAM.
func splitReviewers(reviewers []string) (users, teams []string) {
	for _, name := range reviewers {
		if _, team, ok := strings.Cut(name, "/"); ok {
			teams = append(teams, team)
		} else {
			users = append(users, name)
		}
	}
	return users, teams
}

// withoutPrefix removes the first of prefixes that title starts with, in any case.
func withoutPrefix(title string, prefixes ...string) (string, bool) {
	for _, prefix := range prefixes {
		if len(title) >= len(prefix) && strings.EqualFold(title[:len(prefix)], prefix) {
			return strings.TrimSpace(title[len(prefix):]), true
		}
	}
	return title, false
}

func convert[From, To any](items []From, one func(From) To) []To {
	out := make([]To, len(items))
	for i, item := range items {
		out[i] = one(item)
	}
	return out
}
