// Package fleet keeps one pull request up to date in each of many repositories.
// It stores nothing: what it must remember is in a marker in each pull
// request's body, and in a seal on the last commit of each branch.
package fleet

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"text/template"

	"chartmod/cmd/internal/forge"
	"chartmod/rewrite/change"
)

// A Fixer works out what to change in the clone at dir, but for the charts whose
// folders are in leftOut. It writes nothing. Several run at once.
type Fixer func(ctx context.Context, dir string, leftOut []string) (Fixes, error)

// Fixes are what a Fixer found in one repository. Paths are relative to its
// root, with slashes.
type Fixes struct {
	Charts  int      // how many it looked at
	Broken  []string // the folders of those that it could not read or render
	Failure error    // why some of those could not be read; it fails the repository, but stops no change
	Unfixed int      // findings that it has no proved edit for
	Signoff bool     // the repository's config asks for it
	Changes []Change // one for the repository, or one for each chart; none is empty
}

// A Change is the content of one pull request.
type Change struct {
	Scope
	Chart string // the chart's folder, where each chart has its own pull request
	// Mends names each fault that is fixed, in words that stay the same when
	// lines move or the chart is released. They make two changes "the same".
	Mends []string
	Files []change.File
	// Report returns Markdown of at most limit bytes, in which the
	// repository's text is inert.
	Report func(limit int) string
	// Commits splits the change. It is called only where they are needed, with
	// the clone as the Fixer saw it.
	Commits func(ctx context.Context) ([]Commit, error)
	// After, where set, runs the user's command in the clone, with Files written.
	After func(ctx context.Context) error

	// A Script's change is a tree, as it may also remove files and change modes.
	// It has no Commits, and its Files name git's objects in place of their texts.
	tree    string
	refusal error // why it must not be offered
}

// A Scope is what a title or a commit's subject names.
type Scope struct {
	Names    []string // of the charts that change
	Patterns []string
}

// A Commit is one step of a Change.
type Commit struct {
	Scope       // of this step alone
	Behavioural bool
	// Files hold all that differs from the base, earlier commits included.
	Files []change.File
}

// Options are the choices of one run.
type Options struct {
	Selection
	Branch   string
	PerChart bool
	Fork     bool

	Script            *Script // where set, it runs in place of the Fixer
	IncludeDeprecated bool

	Title             string // a text/template over titleData; "" for the default
	Intro             string // Markdown for the top of each body
	Draft, Signoff    bool
	Labels, Reviewers []string
	After             string // the command that Change.After runs
	Limit             int    // the most pull requests to open; 0 for no limit
	DryRun            bool

	// Done, where set, is told of each repository as it is finished, one at a time.
	Done func([]Entry)
}

// parallel is how many repositories are cloned and fixed at a time.
const parallel = 4

// A campaign is one run over a selection.
type campaign struct {
	Options
	forge *forge.Client
	user  string // set only with Fork: an app's token has no user
	title *template.Template
	fix   Fixer
	// opened is counted only under a Limit, when repositories take turns.
	opened int
}

// Run brings the pull requests of the selection up to date. A repository that
// fails is an Entry; the error means that none was tried.
func Run(ctx context.Context, client *forge.Client, options Options, fix Fixer) ([]Entry, error) {
	c, err := newCampaign(ctx, client, options)
	if err != nil {
		return nil, err
	}
	c.fix = fix
	return c.each(ctx, c.update), nil
}

func newCampaign(ctx context.Context, client *forge.Client, options Options) (*campaign, error) {
	c := &campaign{Options: options, forge: client}
	c.Branch = cmp.Or(c.Branch, DefaultBranch)
	if c.Script != nil && c.Branch == DefaultBranch {
		return nil, errors.New("--run needs a --branch of its own: " + DefaultBranch + " is for chartmod's fixes")
	}
	var err error
	if c.title, err = parseTitle(c.titleTemplate()); err != nil {
		return nil, err
	}
	if err := errors.Join(c.check(), checkBranch(c.Branch)); err != nil {
		return nil, err
	}
	if c.Limit < 0 {
		return nil, errors.New("--limit cannot be negative")
	}
	if c.Fork {
		if c.user, err = client.User(ctx); err != nil {
			return nil, errors.New("--fork needs to know whose token this is: " + c.explain(err))
		}
	}
	return c, nil
}

// each visits the selection, and returns the entries by repository.
func (c *campaign) each(ctx context.Context, visit func(context.Context, forge.Repository) ([]Entry, error)) []Entry {
	var (
		mutex   sync.Mutex
		all     []Entry
		working sync.WaitGroup
	)
	record := func(name string, entries []Entry, err error) {
		if err != nil {
			entries = append(entries, Entry{Outcome: Failed, Reason: c.explain(err)})
		}
		for i := range entries {
			entries[i].Repository = name
		}
		mutex.Lock()
		defer mutex.Unlock()
		all = append(all, entries...)
		if c.Done != nil {
			c.Done(entries)
		}
	}
	slots := make(chan struct{}, parallel)
	if c.Limit > 0 { // so that the same ones come first every time
		slots = make(chan struct{}, 1)
	}
	for _, repo := range c.resolve(ctx, c.forge, func(name string, err error) { record(name, nil, err) }) {
		slots <- struct{}{}
		working.Go(func() {
			defer func() { <-slots }()
			if repo.Unusable != "" {
				record(repo.Name, []Entry{{Outcome: Skipped, Reason: repo.Unusable}}, nil)
				return
			}
			entries, err := visit(ctx, repo)
			record(repo.Name, entries, err)
		})
	}
	working.Wait()
	slices.SortStableFunc(all, func(a, b Entry) int {
		return cmp.Or(compareNames(a.Repository, b.Repository), cmp.Compare(a.Chart, b.Chart))
	})
	return all
}

// explain gives an error as one line that is safe to print.
func (c *campaign) explain(err error) string { return oneLine(c.forge.Redact(err.Error())) }
