package fleet

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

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
	p := &proposal{visit: v, change: change, branch: chartBranch(v.Branch, change.Chart)}
	p.entry = Entry{Chart: change.Chart, Branch: p.branch}
	if open := v.from(v.open, p.branch); len(open) > 0 {
		p.pull, p.body = open[0], parseBody(open[0].Body)
	}
	return p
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
	isNew := p.pull.Number == 0
	if isNew && p.declined() {
		return nil
	}
	if isNew && p.Limit > 0 && p.opened >= p.Limit {
		p.conclude(Deferred, fmt.Sprintf("--limit %d is reached", p.Limit))
		return nil
	}
	if err := p.findHead(ctx, !p.DryRun); err != nil {
		return err
	}
	if taken, err := p.takenOver(ctx); taken || err != nil {
		return err
	}
	result := p.result()
	stale := p.body.Result != result || p.body.Withdrawn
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

// declined looks for an earlier pull request that offered all of this change.
func (p *proposal) declined() bool {
	mends := mendsOf(p.change)
	for _, pull := range p.from(p.past, p.branch) {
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
		p.pull = pull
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
	if past := p.from(p.past, p.branch); len(past) > 0 && past[0].State == forge.Merged {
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
	for _, chart := range p.fixes.Broken {
		files, err := p.files(ctx, p.pull.Number)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(files, func(name string) bool { return chart == "." || strings.HasPrefix(name, chart+"/") }) {
			p.conclude(LeftAlone, oneLine("the chart in "+chart+" can no longer be read or rendered"))
			return nil
		}
	}
	p.conclude(Closed, "nothing is left to fix")
	if p.DryRun {
		return nil
	}
	if !p.body.Withdrawn {
		p.body.report = "**chartmod closed this: the default branch has nothing left for it to fix.**"
	}
	p.body.Withdrawn, p.pull.State = true, forge.Closed
	return p.edit(ctx)
}
