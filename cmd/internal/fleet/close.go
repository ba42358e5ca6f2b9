package fleet

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"chartmod/cmd/internal/forge"
)

// Close ends a campaign: it closes the open pull requests as a person would, so
// that Run takes them as declined, and deletes the branches whose seals hold.
func Close(ctx context.Context, client *forge.Client, options Options) ([]Entry, error) {
	c, err := newCampaign(ctx, client, options)
	if err != nil {
		return nil, err
	}
	return c.each(ctx, c.close), nil
}

func (c *campaign) close(ctx context.Context, repo forge.Repository) (entries []Entry, err error) {
	if repo.Empty {
		return []Entry{{Outcome: Skipped, Reason: "empty"}}, nil
	}
	v := c.newVisit(repo)
	if v.open, err = v.ourPulls(ctx, false); err != nil {
		return nil, err
	}
	// A past one may have left its branch, if only because a run was killed between the two steps.
	if v.past, err = v.ourPulls(ctx, true); err != nil {
		return nil, err
	}
	if len(v.open)+len(v.past) > 0 {
		entries, err = v.withClone(ctx, (*visit).closeAll)
	}
	if len(entries) == 0 && err == nil {
		return []Entry{{Outcome: None}}, nil
	}
	return entries, err
}

func (v *visit) closeAll(ctx context.Context) (entries []Entry, err error) {
	if err := v.findHead(ctx, false); err != nil {
		return nil, err
	}
	seen := map[string]bool{}
	for _, pull := range slices.Concat(v.open, v.past) {
		if seen[pull.Branch] && pull.State != forge.Open {
			continue
		}
		seen[pull.Branch] = true
		if entry := v.proposalOf(pull).settle(ctx, (*proposal).end); entry.Outcome != "" {
			entries = append(entries, entry)
		}
	}
	return entries, nil
}

// end closes one pull request, and then deletes its branch. It gives no outcome where neither is left to do.
func (p *proposal) end(ctx context.Context) (err error) {
	if p.head.Name != "" {
		if p.tip, err = p.clone.fetchTip(ctx, p.head, p.branch); err != nil {
			return err
		}
	}
	untouched := p.tip.result != "" && p.branch != p.repo.DefaultBranch
	// To delete the branch of another repository's pull request would close that too.
	mayBeAnothers := p.onCommonBranch() && (p.repo.IsFork || p.tip.result != p.body.Result)
	deletes := untouched && !mayBeAnothers
	switch isOpen := p.pull.State == forge.Open; {
	case !isOpen && deletes:
		p.conclude(Deleted, "the branch of a pull request that is already "+string(p.pull.State))
	case !isOpen:
	case !untouched && p.body.Version == 0:
		p.conclude(LeftAlone, "neither its body nor its last commit is chartmod's")
	case !untouched && p.tip.commit != "":
		p.conclude(Closed, "the branch stays: someone else has pushed to it")
	case untouched && mayBeAnothers:
		p.conclude(Closed, "the branch stays: another repository may use it in the same fork")
	default:
		p.conclude(Closed, "")
	}
	if p.entry.Outcome == Closed && !p.DryRun {
		if err := p.decline(ctx); err != nil {
			return err
		}
	}
	if !deletes || p.DryRun {
		return nil
	}
	return p.deleteBranch(ctx)
}

// decline closes the pull request with its body as it is, which may be a later chartmod's.
func (p *proposal) decline(ctx context.Context) error {
	if p.body.Withdrawn && p.body.Version == markerVersion { // a person has reopened it since
		p.body.Withdrawn = false
		p.pull.Body = p.body.String()
	}
	p.pull.State = forge.Closed
	if err := p.forge.Edit(ctx, p.repo, p.pull); err != nil {
		return fmt.Errorf("closing the pull request: %w", err)
	}
	return nil
}

func (p *proposal) deleteBranch(ctx context.Context) error {
	switch err := p.clone.push(ctx, p.head, p.branch, p.tip.commit, ""); {
	case errors.Is(err, errMoved) && p.entry.Outcome == Closed:
		p.conclude(Closed, "the branch stays: "+err.Error())
	case err != nil:
		return fmt.Errorf("the pull request is %s, but its branch stays: %w", p.pull.State, err)
	}
	return nil
}
