package fleet

import (
	"context"
	"errors"
	"slices"
	"time"

	"chartmod/cmd/internal/forge"
)

// Status tells where the newest pull request of each branch stands. It clones
// nothing and writes nothing.
func Status(ctx context.Context, client *forge.Client, options Options) ([]Entry, error) {
	c, err := newCampaign(ctx, client, options)
	if err != nil {
		return nil, err
	}
	return c.each(ctx, c.status), nil
}

func (c *campaign) status(ctx context.Context, repo forge.Repository) ([]Entry, error) {
	if repo.Empty {
		return []Entry{{Outcome: Skipped, Reason: "empty"}}, nil
	}
	v := c.newVisit(repo)
	var entries []Entry
	for _, past := range []bool{false, true} {
		if len(entries) > 0 && !c.PerChart {
			break
		}
		pulls, err := v.ourPulls(ctx, past)
		if err != nil {
			return entries, err
		}
		for _, pull := range pulls {
			chart, _ := v.chartOf(pull)
			if !slices.ContainsFunc(entries, func(entry Entry) bool { return entry.Chart == chart }) {
				entries = append(entries, v.standing(ctx, chart, pull))
			}
		}
	}
	if len(entries) == 0 {
		return []Entry{{Outcome: None}}, nil
	}
	return entries, nil
}

// ourPulls lists the campaign's open pull requests, or its past ones, the newest first.
func (v *visit) ourPulls(ctx context.Context, past bool) ([]forge.Pull, error) {
	query := forge.Query{Past: past, HeadOwner: v.headOwner()}
	if !v.PerChart { // else only a clone could name the branches
		query.Branches = v.branches("")
	}
	pulls, err := v.forge.Pulls(ctx, v.repo, query)
	return slices.DeleteFunc(newestFirst(pulls), func(pull forge.Pull) bool { return !v.ours(pull) }), err
}

func (v *visit) standing(ctx context.Context, chart string, pull forge.Pull) Entry {
	marker := parseBody(pull.Body).marker
	entry := Entry{Chart: chart, Outcome: Open, Branch: pull.Branch, Number: pull.Number, URL: pull.URL}
	switch {
	case pull.State == forge.Merged:
		entry.Outcome = Merged
	case pull.State == forge.Closed && marker.Withdrawn:
		entry.Outcome, entry.Reason = Closed, "nothing was left to fix"
	case pull.State == forge.Closed:
		entry.Outcome = Closed
	default:
		switch conflicts, err := v.conflicts(ctx, pull.Number); {
		case errors.Is(err, forge.ErrUndecided):
			entry.Reason = err.Error()
		case err != nil:
			entry.Outcome, entry.Reason = Failed, v.explain(err)
		case conflicts:
			entry.Outcome = Conflicting
		}
	}
	return entry
}

// conflicts asks up to three times, as a forge starts its check when it is first asked.
func (v *visit) conflicts(ctx context.Context, number int64) (bool, error) {
	for wait := time.Second; ; wait *= 2 {
		conflicts, err := v.forge.Conflicts(ctx, v.repo, number)
		if !errors.Is(err, forge.ErrUndecided) || wait > 2*time.Second {
			return conflicts, err
		}
		if err := v.forge.Sleep(ctx, wait); err != nil {
			return false, err
		}
	}
}
