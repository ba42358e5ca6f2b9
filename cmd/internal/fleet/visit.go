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

	charts   []foundChart // as the base has them
	leftOut  []string     // the folders of the deprecated ones, unless they are asked for
	warnings []string     // of the whole repository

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

// update clones and fixes one repository, and settles each of its pull requests.
func (c *campaign) update(ctx context.Context, repo forge.Repository) ([]Entry, error) {
	return c.newVisit(repo).withClone(ctx, (*visit).update)
}

// withClone does work while the visit has a clone, in which nothing is checked out yet.
func (v *visit) withClone(ctx context.Context, work func(*visit, context.Context) ([]Entry, error)) ([]Entry, error) {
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
	if v.clone, err = newClone(ctx, v.forge, v.repo, temp); errors.Is(err, errEmpty) {
		return []Entry{{Outcome: Skipped, Reason: "empty"}}, nil
	} else if err != nil {
		return nil, err
	}
	defer v.clone.root.Close()
	v.repo = v.clone.origin
	return work(v, ctx)
}

func (v *visit) update(ctx context.Context) (_ []Entry, err error) {
	if err := v.findFixes(ctx); err != nil {
		return nil, v.relative(err)
	}
	// Listed after the clone, so that a merge in between shows here too.
	if err := v.list(ctx); err != nil {
		return nil, err
	}
	if v.fixes.Failure != nil {
		err = v.relative(v.fixes.Failure)
	}
	entries := v.settleAll(ctx)
	if len(entries) > 0 {
		entries[0].Warnings = append(v.warnings, entries[0].Warnings...)
	}
	return entries, err
}

func (v *visit) findFixes(ctx context.Context) (err error) {
	folders := v.clone.charts()
	if len(folders) == 0 {
		return nil
	}
	if err := v.clone.checkout(ctx, v.clone.base); err != nil {
		return err
	}
	if err := v.clone.checkDependencies(folders); err != nil {
		return err
	}
	if v.charts, err = discover(v.clone.dir); err != nil {
		return err
	}
	v.leaveOutDeprecated()
	switch {
	case len(v.leftOut) == len(v.charts): // There is no chart to change.
	case v.Script != nil:
		v.fixes, err = v.runScript(ctx)
	default:
		v.fixes, err = v.fix(ctx, v.clone.dir, v.leftOut)
	}
	return err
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
		if len(v.from(v.open, change.Chart)) == 0 {
			query.Branches = append(query.Branches, v.branches(change.Chart)...)
		}
	}
	if len(query.Branches) > 0 {
		v.past, err = v.forge.Pulls(ctx, v.repo, query)
	}
	return err
}

// settle acts on a proposal, and returns its entry.
func (p *proposal) settle(ctx context.Context, act func(*proposal, context.Context) error) Entry {
	if err := act(p, ctx); errors.Is(err, errMoved) {
		p.conclude(LeftAlone, err.Error())
	} else if err != nil {
		p.conclude(Failed, p.explain(p.relative(err)))
	}
	p.entry.Chart, p.entry.Branch = p.change.Chart, p.branch
	p.entry.Number, p.entry.URL = p.pull.Number, p.pull.URL
	return p.entry
}

func (v *visit) settleAll(ctx context.Context) []Entry {
	var entries []Entry
	for _, change := range v.fixes.Changes {
		entries = append(entries, v.newProposal(change).settle(ctx, (*proposal).offer))
	}
	for _, pull := range v.open {
		chart, ours := v.chartOf(pull)
		if !ours || slices.ContainsFunc(entries, func(entry Entry) bool { return entry.Branch == pull.Branch }) {
			continue
		}
		switch at := slices.IndexFunc(v.fixes.Changes, func(change Change) bool { return change.Chart == chart }); {
		case at < 0:
			entries = append(entries, v.proposalOf(pull).settle(ctx, (*proposal).withdraw))
		case slices.Contains([]Outcome{Opened, Updated, Unchanged}, entries[at].Outcome):
			entries = append(entries, v.proposalOf(pull).settle(ctx, (*proposal).supersede))
		}
	}
	switch {
	case len(entries) > 0 || v.fixes.Failure != nil:
		return entries
	case v.fixes.Charts == 0 && len(v.leftOut) > 0:
		return []Entry{{Outcome: Skipped, Reason: "only deprecated charts"}}
	case v.fixes.Charts == 0:
		return []Entry{{Outcome: Skipped, Reason: "no charts"}}
	case v.fixes.Unfixed > 0:
		reason := report.Plural(v.fixes.Unfixed, "finding") + " without a proved fix: see chartmod check"
		return []Entry{{Outcome: Clean, Reason: reason}}
	}
	return []Entry{{Outcome: Clean}}
}

// findHead finds the fork, and makes it where create is set. Without a fork,
// v.head keeps no name.
func (v *visit) findHead(ctx context.Context, create bool) error {
	if v.head.Name != "" {
		return nil
	}
	for _, pull := range slices.Concat(v.open, v.past) {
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
