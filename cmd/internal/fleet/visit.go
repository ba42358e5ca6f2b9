package fleet

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"chartmod/cmd/internal/forge"
	"chartmod/cmd/internal/report"
)

// A visit is the work on one repository.
type visit struct {
	*campaign
	repo  forge.Repository
	clone *clone
	fixes Fixes

	open, past []forge.Pull
	head       forge.Repository   // where branches go; no Name until a fork is found
	touched    map[int64][]string // the files of open pull requests, as far as they were read
}

func (c *campaign) newVisit(repo forge.Repository) *visit {
	v := &visit{campaign: c, repo: repo, touched: map[int64][]string{}}
	if !v.forked() {
		v.head = repo
	}
	return v
}

func (v *visit) forked() bool { return v.Fork && !strings.EqualFold(v.repo.Owner(), v.user) }

// headOwner is the owner of the repository that the branches go to.
func (v *visit) headOwner() string {
	if v.forked() {
		return v.user
	}
	return v.repo.Owner()
}

// ours reports whether pull comes from a branch that this run would push to.
// A marker alone is no proof, as anyone can copy one.
func (v *visit) ours(pull forge.Pull) bool {
	if v.forked() {
		if pull.Head.ID == v.repo.ID || !strings.EqualFold(pull.Author, v.user) {
			return false
		}
	} else if pull.Head.ID != v.repo.ID {
		return false
	}
	if !v.PerChart {
		return pull.Branch == v.Branch
	}
	chart := parseBody(pull.Body).Chart
	return chart != "" && pull.Branch == chartBranch(v.Branch, chart) ||
		slices.ContainsFunc(v.fixes.Changes, func(change Change) bool { return pull.Branch == chartBranch(v.Branch, change.Chart) })
}

// from returns our pull requests from branch, the newest first.
func (v *visit) from(pulls []forge.Pull, branch string) []forge.Pull {
	pulls = slices.DeleteFunc(slices.Clone(pulls), func(pull forge.Pull) bool { return pull.Branch != branch || !v.ours(pull) })
	slices.SortFunc(pulls, func(a, b forge.Pull) int { return int(b.Number - a.Number) })
	return pulls
}

// update clones and fixes one repository, and settles each of its pull requests.
func (c *campaign) update(ctx context.Context, repo forge.Repository) ([]Entry, error) {
	temp, err := os.MkdirTemp("", "chartmod-pr-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(temp)
	// TMPDIR may be relative, or a symlink as on macOS; git and the errors must agree on one name.
	if temp, err = filepath.Abs(temp); err == nil {
		temp, err = filepath.EvalSymlinks(temp)
	}
	if err != nil {
		return nil, err
	}
	v := c.newVisit(repo)
	if v.clone, err = newClone(ctx, c.forge, repo, temp); errors.Is(err, errEmpty) {
		return []Entry{{Outcome: Skipped, Reason: "empty"}}, nil
	} else if err != nil {
		return nil, err
	}
	defer v.clone.root.Close()
	v.repo = v.clone.origin
	if charts := v.clone.charts(); len(charts) > 0 {
		if err := v.clone.checkout(ctx); err != nil {
			return nil, err
		}
		if err := v.clone.checkDependencies(charts); err != nil {
			return nil, v.relative(err)
		}
		if v.fixes, err = c.fix(ctx, v.clone.dir); err != nil {
			return nil, v.relative(err)
		}
	}
	// Listed after the clone, so that a merge in between shows here too.
	if err := v.list(ctx); err != nil {
		return nil, err
	}
	if v.fixes.Failure != nil {
		err = v.relative(v.fixes.Failure)
	}
	return v.settleAll(ctx), err
}

// relative takes the temporary folder out of an error.
func (v *visit) relative(err error) error {
	return errors.New(strings.NewReplacer(v.clone.dir+string(os.PathSeparator), "", v.clone.dir, ".").Replace(err.Error()))
}

// list reads the open pull requests, and the past ones of each branch that has none open.
func (v *visit) list(ctx context.Context) (err error) {
	if v.open, err = v.forge.Pulls(ctx, v.repo, forge.Query{}); err != nil {
		return err
	}
	query := forge.Query{Past: true, HeadOwner: v.headOwner()}
	for _, change := range v.fixes.Changes {
		if branch := chartBranch(v.Branch, change.Chart); len(v.from(v.open, branch)) == 0 {
			query.Branches = append(query.Branches, branch)
		}
	}
	if len(query.Branches) > 0 {
		v.past, err = v.forge.Pulls(ctx, v.repo, query)
	}
	return err
}

func (v *visit) settleAll(ctx context.Context) []Entry {
	var entries []Entry
	settle := func(p *proposal, act func(context.Context) error) {
		if err := act(ctx); errors.Is(err, errMoved) {
			p.conclude(LeftAlone, err.Error())
		} else if err != nil {
			p.conclude(Failed, v.explain(v.relative(err)))
		}
		p.entry.Number, p.entry.URL = p.pull.Number, p.pull.URL
		entries = append(entries, p.entry)
	}
	for _, change := range v.fixes.Changes {
		p := v.newProposal(change)
		settle(p, p.offer)
	}
	for _, pull := range v.open {
		if v.ours(pull) && !slices.ContainsFunc(entries, func(entry Entry) bool { return entry.Branch == pull.Branch }) {
			var gone Change
			if v.PerChart {
				gone.Chart = parseBody(pull.Body).Chart
			}
			p := v.newProposal(gone)
			settle(p, p.withdraw)
		}
	}
	switch {
	case len(entries) > 0 || v.fixes.Failure != nil:
		return entries
	case v.fixes.Charts == 0:
		return []Entry{{Outcome: Skipped, Reason: "no charts"}}
	case v.fixes.Unfixed > 0:
		return []Entry{{Outcome: Clean, Reason: report.Plural(v.fixes.Unfixed, "finding") + " without a proved fix: see chartmod check"}}
	}
	return []Entry{{Outcome: Clean}}
}

// findHead finds the fork, and makes it where create is set. Without a fork,
// v.head keeps no name.
func (v *visit) findHead(ctx context.Context, create bool) error {
	if v.head.Name != "" {
		return nil
	}
	for _, pull := range v.open {
		if v.ours(pull) && pull.Head.Name != "" {
			v.head = pull.Head
			return nil
		}
	}
	var fork forge.Repository
	err := v.repeat(ctx, func() (err error) {
		fork, err = v.forge.Fork(ctx, v.repo, v.user, create)
		return err
	})
	switch {
	case errors.Is(err, forge.ErrNotFound) && !create:
		return nil
	case err != nil:
		return fmt.Errorf("forking: %w", err)
	}
	v.head = fork
	return v.clone.await(ctx, fork)
}

// files returns the paths that an open pull request touches.
func (v *visit) files(ctx context.Context, number int64) ([]string, error) {
	if files, ok := v.touched[number]; ok {
		return files, nil
	}
	files, err := v.forge.Files(ctx, v.repo, number)
	if err == nil {
		v.touched[number] = files
	}
	return files, err
}
