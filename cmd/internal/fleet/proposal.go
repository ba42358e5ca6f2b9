package fleet

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"chartmod/cmd/internal/forge"
)

// A proposal decides what becomes of one branch and its pull request.
type proposal struct {
	*visit
	change Change
	branch string
	pull   forge.Pull // its Number is 0 where none is open
	body   body
	tip    tip
	entry  Entry
}

func (v *visit) newProposal(change Change) *proposal {
	p := &proposal{visit: v, branch: v.branches(change.Chart)[0]}
	if open := v.from(v.open, change.Chart); len(open) > 0 {
		p = v.proposalOf(open[0])
	}
	p.change = change
	return p
}

// proposalOf returns the proposal of one of our pull requests, with nothing to offer.
func (v *visit) proposalOf(pull forge.Pull) *proposal {
	chart, _ := v.chartOf(pull)
	return &proposal{visit: v, change: Change{Chart: chart}, branch: pull.Branch, pull: pull, body: parseBody(pull.Body)}
}

func (p *proposal) conclude(outcome Outcome, reason string) {
	p.entry.Outcome, p.entry.Reason = outcome, reason
}

func (p *proposal) signsOff() bool { return p.Signoff || p.fixes.Signoff }

// result names what the branch should hold. It covers only the files that
// change, so a base that moves elsewhere causes no push. It covers the --after
// command but not its output, as a package or an index differs every time.
func (p *proposal) result() string {
	parts := []string{strconv.FormatBool(p.signsOff()), p.After}
	for _, file := range p.change.Files {
		parts = append(parts, file.Name, string(file.Before), string(file.After))
	}
	return digest(parts...)
}

// offer opens or updates the pull request, where people have not said no.
func (p *proposal) offer(ctx context.Context) error {
	if p.branch == p.repo.DefaultBranch {
		return fmt.Errorf("--branch %s is the default branch", p.branch)
	}
	if p.change.refusal != nil {
		return p.change.refusal
	}
	isNew := p.pull.Number == 0
	if isNew && !p.mayOpen() {
		return nil
	}
	if err := p.findHead(ctx, !p.DryRun); err != nil {
		return err
	}
	if taken, err := p.takenOver(ctx); taken || err != nil {
		return err
	}
	if p.contested() {
		*p = proposal{visit: p.visit, change: p.change, branch: p.ownBranch(p.change.Chart)}
		return p.offer(ctx)
	}
	result := p.result()
	stale := p.body.Result != result || p.body.Withdrawn || p.body.Intro != p.introDigest()
	if p.tip.result == result && !stale && !p.body.Unassigned {
		p.conclude(Unchanged, "")
		return nil
	}
	p.conclude(Updated, "")
	if isNew {
		p.conclude(Opened, "")
	}
	return p.publish(ctx, result, stale)
}

// mayOpen reports whether a new pull request is welcome, and concludes why not.
func (p *proposal) mayOpen() bool {
	switch {
	case p.declined(): // It has concluded.
	case p.repo.CollaboratorsOnly:
		p.conclude(Skipped, "only collaborators may open pull requests")
	case p.Limit > 0 && p.opened >= p.Limit:
		p.conclude(Deferred, fmt.Sprintf("--limit %d is reached", p.Limit))
	default:
		return true
	}
	return false
}

// declined looks for an earlier pull request that offered all of this change.
func (p *proposal) declined() bool {
	mends := mendsOf(p.change)
	for _, pull := range p.from(p.past, p.change.Chart) {
		switch marker := parseBody(pull.Body).marker; {
		case marker.Version != markerVersion && pull.State == forge.Closed:
			p.conclude(Declined, "closed, and its body no longer says what it changed: use another --branch to ask again")
		case marker.Version != markerVersion || marker.Withdrawn || !marker.covers(mends):
			continue
		case pull.State == forge.Merged:
			p.conclude(Declined, "this change was merged, and has since been undone")
		default:
			p.conclude(Declined, "a person closed this change")
		}
		p.pull, p.branch = pull, pull.Branch
		return true
	}
	return false
}

// takenOver reads the branch, and reports whether it is now someone else's.
func (p *proposal) takenOver(ctx context.Context) (_ bool, err error) {
	switch {
	case p.body.Version > markerVersion:
		p.conclude(LeftAlone, "a later chartmod wrote this pull request")
		return true, nil
	case p.pull.Number != 0 && p.pull.Base != p.repo.DefaultBranch:
		p.conclude(LeftAlone, "the pull request is not against the default branch")
		return true, nil
	case p.head.Name == "":
		return false, nil
	}
	if p.tip, err = p.clone.fetchTip(ctx, p.head, p.branch); err != nil || p.tip.commit == "" || p.tip.result != "" {
		return false, err
	}
	if p.pull.Number != 0 {
		p.conclude(LeftAlone, "someone else has pushed to the branch")
		return true, nil
	}
	// Commits that were merged are safe to replace, whoever made them.
	if past := p.from(p.past, p.change.Chart); len(past) > 0 && past[0].State == forge.Merged {
		ref := p.forge.PullRef(past[0].Number)
		if tips, err := p.clone.tips(ctx, p.repo, ref); err != nil || tips[ref] == p.tip.commit {
			return false, err
		}
	}
	p.conclude(LeftAlone, "the branch holds someone else's commits: delete it, or use another --branch")
	return true, nil
}

// withdraw closes a pull request that has nothing left to fix.
func (p *proposal) withdraw(ctx context.Context) error {
	if err := p.findHead(ctx, false); err != nil {
		return err
	}
	if taken, err := p.takenOver(ctx); taken || err != nil {
		return err
	}
	// Nothing is found in a chart that does not render, but it is not mended.
	if chart, err := p.firstTouched(ctx, p.fixes.Broken); err != nil || chart != "" {
		p.conclude(LeftAlone, oneLine("the chart in "+chart+" can no longer be read or rendered"))
		return err
	}
	switch chart, err := p.firstTouched(ctx, p.leftOut); {
	case err != nil:
		return err
	case chart != "":
		p.conclude(Closed, "nothing is left to fix outside deprecated charts")
		return p.retract(ctx, "the default branch has nothing left for it to fix outside deprecated charts")
	}
	p.conclude(Closed, "nothing is left to fix")
	return p.retract(ctx, "the default branch has nothing left for it to fix")
}

// firstTouched returns the first of some charts' folders in which the pull request changes a file, or "".
func (p *proposal) firstTouched(ctx context.Context, charts []string) (string, error) {
	for _, chart := range charts {
		files, err := p.files(ctx, p.pull.Number)
		if err != nil {
			return "", err
		}
		if slices.ContainsFunc(files, func(name string) bool { return inFolder(chart, name) }) {
			return chart, nil
		}
	}
	return "", nil
}

// supersede closes a pull request from a contested branch, once another holds its change.
func (p *proposal) supersede(ctx context.Context) error {
	p.conclude(Closed, "another repository may use its branch in the same fork, so a new one takes its place")
	return p.retract(ctx, "it goes on in a new pull request, from a branch of its own")
}

// retract closes the pull request in a way that does not count as a person's no.
func (p *proposal) retract(ctx context.Context, why string) error {
	if p.DryRun {
		return nil
	}
	if !p.body.Withdrawn {
		p.body.report = "**chartmod closed this: " + why + ".**"
	}
	p.body.Withdrawn, p.pull.State = true, forge.Closed
	return p.edit(ctx)
}
