package fleet

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"chartmod/cmd/internal/forge"
	"chartmod/cmd/internal/report"
	"chartmod/rewrite/change"
)

// maxRelated is how many of the newest open pull requests are searched for the
// same files. Each costs a request, and a busy repository has hundreds.
const maxRelated = 30

// publish does whichever of push, open, describe and assign is still to do.
// Each leaves a trace on the forge, so a run that is killed between two of them
// is finished by the next.
func (p *proposal) publish(ctx context.Context, result string, stale bool) error {
	title, err := p.titleOf(p.change.Scope)
	if err != nil {
		return err
	}
	if stale {
		if err := p.describe(ctx, title, result); err != nil {
			return err
		}
	}
	if p.DryRun {
		return p.preview(ctx)
	}
	if p.tip.result != result {
		if err := p.push(ctx, result); err != nil {
			return err
		}
	}
	if p.pull.Number == 0 {
		err = p.create(ctx)
	} else if stale {
		err = p.edit(ctx)
	}
	if err != nil || !p.body.Unassigned {
		return err
	}
	if err := p.assign(ctx); err != nil {
		return fmt.Errorf("the pull request is open, but without its labels or reviewers: %w", err)
	}
	p.body.Unassigned = false
	return p.edit(ctx)
}

// assign adds the labels and reviewers that the forge takes, and warns of the others.
func (p *proposal) assign(ctx context.Context) error {
	if len(p.Labels)+len(p.Reviewers) == 0 {
		return nil
	}
	add := func(labels, reviewers []string) error {
		return p.repeat(ctx, func() error { return p.forge.Assign(ctx, p.repo, p.pull.Number, labels, reviewers) })
	}
	if err := add(p.Labels, p.Reviewers); !forge.Refused(err) {
		return err
	}
	// One bad name fails the whole request, and the reply need not say which.
	for i, name := range slices.Concat(p.Labels, p.Reviewers) {
		kind, labels, reviewers := "label", []string{name}, []string(nil)
		if i >= len(p.Labels) {
			kind, labels, reviewers = "reviewer", nil, labels
		}
		if err := add(labels, reviewers); forge.Refused(err) {
			warning := fmt.Sprintf("the %s %q was refused: %s", kind, name, p.explain(err))
			p.entry.Warnings = append(p.entry.Warnings, warning)
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (p *proposal) titleOf(scope Scope) (string, error) {
	return renderTitle(p.title, p.repo.Name, scope)
}

// describe writes the title and the body anew, but for what people have changed.
func (p *proposal) describe(ctx context.Context, title, result string) error {
	if p.pull.Number == 0 {
		if err := p.clone.restore(ctx); err != nil {
			return err
		}
		template, err := p.clone.template()
		if err != nil {
			return err
		}
		if template != "" {
			p.body.below = "\n\n---\n\n" + template
		}
		p.body.Unassigned = len(p.Labels)+len(p.Reviewers) > 0
	}
	if p.pull.Number == 0 || p.body.Title == digest(p.pull.Title) {
		p.pull.Title = title
	}
	p.body.marker = marker{
		Chart: p.change.Chart, Result: result, Title: digest(title), Intro: p.introDigest(),
		Mends: mendsOf(p.change), Unassigned: p.body.Unassigned,
	}
	intro, related := "", p.related(ctx)
	if p.Intro != "" {
		intro = p.Intro + "\n\n"
	}
	p.body.report = intro + related
	room := p.forge.BodyLimit() - len(p.body.String())
	p.body.report = intro + fit(p.change.Report, room) + related
	if text := p.body.String(); p.forge.Redact(text) != text {
		return errors.New("the pull request's body would hold the token")
	}
	return ctx.Err()
}

// fit returns the report within room bytes. A chart's line that it quotes in a
// code block must not pass for a marker, nor for one of GitLab's quick actions,
// which older releases obey in any fence but one of exactly three backticks.
func fit(markdown func(limit int) string, room int) string {
	inert := strings.NewReplacer(markerStart, "<!-- chartmod"+gap+":", "\n/", "\n"+gap+"/")
	for limit := room; limit > 0; {
		text := inert.Replace(strings.TrimSpace(markdown(limit)))
		if len(text) <= room {
			return text
		}
		limit -= len(text) - room
	}
	return ""
}

// related links other people's open pull requests that touch the same files.
// It gives numbers alone: the forge shows their titles, which are not ours to repeat.
func (p *proposal) related(ctx context.Context) string {
	var lines []string
	others := slices.DeleteFunc(newestFirst(p.open), p.ours)
	for _, pull := range others[:min(len(others), maxRelated)] {
		files, err := p.files(ctx, pull.Number)
		shared := 0
		for _, file := range p.change.Files {
			if slices.Contains(files, file.Name) {
				shared++
			}
		}
		if err != nil { // one broken pull request must not block this one for ever
			lines = append(lines, fmt.Sprintf("- %s (its files could not be read)", p.forge.Link(pull.Number)))
		} else if shared > 0 {
			lines = append(lines, fmt.Sprintf("- %s (%s in common)", p.forge.Link(pull.Number), report.Plural(shared, "file")))
		}
	}
	if len(lines) == 0 {
		return ""
	}
	if len(others) > maxRelated {
		lines = append(lines, fmt.Sprintf("\nOnly the newest %d of %d were looked at.", maxRelated, len(others)))
	}
	return "\n\n### Open pull requests that touch the same files\n\n" + strings.Join(lines, "\n")
}

func (p *proposal) preview(ctx context.Context) error {
	tree, err := p.clone.treeOf(ctx, p.change)
	if err != nil {
		return err
	}
	diff, err := p.clone.patch(ctx, tree)
	p.entry.Title, p.entry.Body, p.entry.Diff = oneLine(p.pull.Title), p.body.String(), p.forge.Redact(diff)+"\n"
	p.countOpened()
	return err
}

func (p *proposal) countOpened() {
	if p.Limit > 0 && p.entry.Outcome == Opened {
		p.opened++
	}
}

func (p *proposal) push(ctx context.Context, result string) error {
	holdsToken := func(file change.File) bool { return p.forge.Redact(string(file.After)) != string(file.After) }
	if slices.ContainsFunc(p.change.Files, holdsToken) {
		return errors.New("a changed file would hold the token")
	}
	steps, err := p.clone.steps(ctx, p.change)
	if err != nil {
		return err
	}
	commit, err := p.clone.commit(ctx, steps, p.titleOf, result, p.signsOff())
	if err != nil {
		return err
	}
	return p.clone.push(ctx, p.head, p.branch, p.tip.commit, commit)
}

// create opens the pull request. After any failure it looks whether that is
// open all the same: the reply may have been lost, or another run was faster.
func (p *proposal) create(ctx context.Context) error {
	p.countOpened()
	wanted := forge.Pull{
		Title: p.pull.Title, Body: p.body.String(), Draft: p.Draft,
		Head: p.head, Branch: p.branch, Base: p.repo.DefaultBranch,
	}
	return p.repeat(ctx, func() error {
		pull, err := p.forge.Open(ctx, p.repo, wanted)
		if err == nil {
			p.pull = pull
			return nil
		}
		if errors.Is(err, forge.ErrUncertain) { // the forge may still be at it
			if err := p.forge.Sleep(ctx, 5*time.Second); err != nil {
				return err
			}
		}
		open, listErr := p.forge.Pulls(ctx, p.repo, forge.Query{Branches: []string{p.branch}, HeadOwner: p.headOwner()})
		if listErr != nil { // without a look, another try is not safe
			return fmt.Errorf("opening the pull request: %s; looking for it: %w", err.Error(), listErr)
		}
		open = slices.DeleteFunc(p.from(open, p.change.Chart), func(pull forge.Pull) bool { return pull.Branch != p.branch })
		if len(open) == 0 {
			return fmt.Errorf("opening the pull request: %w", err)
		}
		p.pull, p.body = open[0], parseBody(open[0].Body)
		return nil
	})
}

func (p *proposal) edit(ctx context.Context) error {
	p.pull.Body = p.body.String()
	if err := p.forge.Edit(ctx, p.repo, p.pull); err != nil {
		return fmt.Errorf("editing the pull request: %w", err)
	}
	return nil
}

// repeat runs a write that is safe to repeat, until its outcome is certain.
func (c *campaign) repeat(ctx context.Context, write func() error) error {
	for attempt := 0; ; attempt++ {
		err := write()
		if !errors.Is(err, forge.ErrUncertain) || attempt == 3 {
			return err
		}
		if err := c.forge.Sleep(ctx, time.Second<<attempt); err != nil {
			return err
		}
	}
}
