package run

import (
	"bytes"
	"context"
	"slices"

	"chartmod/cmd/internal/patch"
	"chartmod/cmd/internal/report"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
)

// A Question offers one proved edit.
type Question struct {
	// Edit has the findings of one place, and what mending them adds to the edits that were chosen so far.
	Edit          report.Chart
	Number, Total int
}

// A Reply says what becomes of an edit.
type Reply int

// The replies.
const (
	No     Reply = iota
	Yes          // make it
	All          // make it, and every later one of its pattern
	Ignore       // write a comment that silences the finding
	Quit         // make the edits that were chosen so far, and no more
)

// An Answer is a reply, with the reason for Ignore.
type Answer struct {
	Reply  Reply
	Reason string
}

// An interview is what the answers so far mean for later questions.
type interview struct {
	accepted      []string // patterns
	quit          bool
	number, total int
}

// keepAnswered asks about each edit, and gives the entries the choices that follow.
func (p *plan) keepAnswered(ctx context.Context, repo *repository, entries []*entry) error {
	if p.Ask == nil {
		return nil
	}
	for _, e := range entries {
		p.interview.total += len(mended(e.chart.Findings))
	}
	for _, e := range entries {
		if err := (&questions{plan: p, repo: repo, entry: e}).askAll(ctx); err != nil {
			return err
		}
	}
	return nil
}

// questions are those about one chart.
type questions struct {
	plan  *plan
	repo  *repository
	entry *entry

	choice rewrite.Choice
	// sofar is the chart with the edits of the first previewed places of the choice.
	sofar     report.Chart
	previewed int
}

// askAll goes through the edits in the order of the report. One that builds on a later one waits for its answer.
func (q *questions) askAll(ctx context.Context) error {
	places := mended(q.entry.chart.Findings)
	for pending, progress := places, true; len(pending) > 0 && progress; {
		var waiting []change.Place
		chosen := len(q.choice.Mend)
		for _, place := range pending {
			answer, asked, err := q.ask(ctx, place)
			if err != nil {
				return err
			} else if asked {
				q.follow(place, answer)
			} else {
				waiting = append(waiting, place)
			}
		}
		pending, progress = waiting, len(q.choice.Mend) > chosen
		if !progress {
			q.plan.interview.number += len(waiting)
		}
	}
	if len(q.choice.Mend) < len(places) {
		q.entry.choice = &q.choice
	}
	return nil
}

// ask returns the answer for a place, or false if its edit cannot be proved with those that were chosen so far.
func (q *questions) ask(ctx context.Context, place change.Place) (answer Answer, asked bool, err error) {
	interview := &q.plan.interview
	if interview.quit {
		return Answer{Reply: No}, true, nil
	} else if slices.Contains(interview.accepted, place.Pattern) {
		return Answer{Reply: Yes}, true, nil
	}
	if q.previewed < len(q.choice.Mend) {
		if q.sofar, err = q.preview(ctx, q.choice.Mend); err != nil {
			return Answer{}, false, err
		}
		q.previewed = len(q.choice.Mend)
	}
	next, err := q.preview(ctx, append(slices.Clip(q.choice.Mend), place))
	if err != nil || !slices.Contains(mended(next.Findings), place) {
		return Answer{}, false, err
	}
	edit, err := q.increment(next, place)
	if err != nil {
		return Answer{}, false, err
	}
	answer, err = q.plan.Ask(ctx, Question{Edit: edit, Number: interview.number + 1, Total: interview.total})
	if answer.Reply == Yes || answer.Reply == All {
		q.sofar, q.previewed = next, q.previewed+1
	}
	return answer, true, err
}

// follow notes an answer in the choice, and in the findings that the report will show.
func (q *questions) follow(place change.Place, answer Answer) {
	interview, chart := &q.plan.interview, &q.entry.chart
	interview.number++
	switch answer.Reply {
	case All:
		interview.accepted = append(interview.accepted, place.Pattern)
		fallthrough
	case Yes:
		q.choice.Mend = append(q.choice.Mend, place)
	case Ignore:
		q.choice.Ignore = append(q.choice.Ignore, rewrite.Ignore{Place: place, Reason: answer.Reason})
		chart.Findings = slices.DeleteFunc(chart.Findings, func(f change.Finding) bool { return f.Place() == place })
	case Quit:
		interview.quit = true
		fallthrough
	case No:
		for i := range chart.Findings {
			if f := &chart.Findings[i]; f.Fixed && f.Place() == place {
				f.Fixed, f.Reason, f.Remedy = false, "its edit was not chosen", "Run again to have it mended."
			}
		}
	}
}

// preview returns the chart with the edits of some places.
func (q *questions) preview(ctx context.Context, places []change.Place) (report.Chart, error) {
	e := *q.entry
	e.choice = &rewrite.Choice{Mend: places}
	err := q.plan.rerun(ctx, q.repo, []*entry{&e})
	return e.chart, err
}

// increment returns what a preview has beyond the edits that were chosen so far.
func (q *questions) increment(next report.Chart, place change.Place) (report.Chart, error) {
	edit := report.Chart{Result: change.Result{Dir: next.Dir}, Path: next.Path}
	edit.Findings = slices.DeleteFunc(slices.Clone(next.Findings), func(f change.Finding) bool {
		return !f.Fixed || f.Place() != place
	})
	edit.Warnings = slices.DeleteFunc(slices.Clone(next.Warnings), func(w change.Warning) bool {
		return isFault(w) || slices.Contains(q.sofar.Warnings, w)
	})
	for _, later := range next.Patches {
		file, err := later.Read(q.entry.Dir)
		i := slices.IndexFunc(q.sofar.Patches, func(earlier patch.File) bool { return earlier.Name == later.Name })
		if err == nil && i >= 0 {
			file.Before, err = q.sofar.Patches[i].Apply(file.Before)
			file.New = false
		}
		if err != nil {
			return report.Chart{}, fileError(next.Path, later.Name, err)
		}
		if !bytes.Equal(file.Before, file.After) {
			edit.Patches = append(edit.Patches, patch.Make(file))
		}
	}
	return edit, nil
}
