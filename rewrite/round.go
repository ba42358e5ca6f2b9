package rewrite

import (
	"maps"
	"slices"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/pods"
)

// round proves what one pattern proposes, and applies what holds.
func (t *try) round(index int) (wrote bool, err error) {
	pattern := t.patterns[index]
	if t.narrowed() && slices.Contains(t.options.Silenced, pattern.Name) {
		return false, nil
	}
	var proposals []change.Proposal
	var outcomes []*outcome
	for _, proposal := range pattern.Find(&Pass{Outline: t.prover.Outline, try: t}) {
		offset, _ := t.history.origin(proposal.File, proposal.Offset)
		o := &outcome{
			identity: identity{pattern.Name, proposal.File, offset, proposal.Message},
			remedy:   proposal.Remedy,
			pods:     proposal.Pods,
		}
		// Two pods of one manifest may have the same complaint about it.
		repeated := len(proposal.Candidates) == 0 &&
			slices.ContainsFunc(outcomes, func(other *outcome) bool { return other.identity == o.identity })
		if t.covers(proposal.File) && !repeated {
			proposals, outcomes = append(proposals, t.prepare(proposal, o)), append(outcomes, o)
		}
	}
	t.left[index] = nil
	if len(proposals) == 0 {
		return false, nil
	}
	t.prover.Accepts = func(effect change.Effect) bool { return t.options.accepts(pattern.Name, effect) }
	verdicts, edits := t.prover.Prove(proposals)
	earlier := t.fixed
	for i, o := range outcomes {
		switch o.Verdict = verdicts[i]; {
		case o.Sound:
		case !t.asked(o):
			t.mute(o)
		case o.Accepted && slices.ContainsFunc(earlier, o.repeats):
			return false, t.refuse("the edit is proved, and yet the fault shows again", o.repeats)
		case o.Accepted:
			t.fixed = append(t.fixed, t.locate(o))
		default:
			t.left[index] = append(t.left[index], t.locate(o))
		}
	}
	if len(edits) == 0 {
		return false, nil
	}
	var templates []string
	for _, verdict := range verdicts {
		if verdict.Accepted {
			templates = append(templates, verdict.Proof.Templates...)
		}
	}
	t.inspection.Edited(templates, slices.Collect(maps.Keys(edits)))
	return true, t.edit(edits)
}

// edit makes edits, which are listed by template.
func (t *try) edit(edits map[string][]change.Edit) (err error) {
	texts := map[string]string{}
	for name, list := range edits {
		if texts[name], err = change.Apply(t.prover.Text(name), list); err != nil {
			return err
		}
		if t.prover.Text(name) == "" { // each helper brings the blank line that sets it apart
			texts[name] = strings.TrimLeft(texts[name], "\r\n")
		}
		t.history[name] = append(t.history[name], change.Sorted(list))
	}
	if !t.inspection.Done() {
		t.inspected = maps.Clone(t.history)
	}
	t.survey = &pods.Survey{Chart: t.prover.Chart, Fields: t.survey.Fields}
	return t.prover.Edit(texts)
}

// prepare gives a proposal's edits the line ends of their files, and withholds
// those that must not be made. Their witnesses still tell whether there is a fault.
func (t *try) prepare(proposal change.Proposal, o *outcome) change.Proposal {
	if proposal.Withheld = t.refused[o.identity]; proposal.Withheld == "" {
		proposal.Withheld = t.refusedAll
	}
	if t.narrowed() && !t.asked(o) {
		proposal.Withheld = "it is silenced, or was not chosen"
	}
	proposal.Candidates = slices.Clone(proposal.Candidates)
	for i, candidate := range proposal.Candidates {
		edits := slices.Clone(candidate.Edits)
		for k, edit := range edits {
			model := t.prover.Text(edit.File)
			if !strings.Contains(model, "\n") {
				model = t.prover.Text(proposal.File)
			}
			edits[k].Text = strings.ReplaceAll(strings.ReplaceAll(edit.Text, "\r\n", "\n"), "\n", change.Newline(model))
			if why := t.lock(edit.File); why != "" && proposal.Withheld == "" {
				proposal.Withheld, o.remedy = why, "Make the change where that file comes from."
			}
		}
		proposal.Candidates[i].Edits = edits
	}
	return proposal
}

// locate notes where an outcome's edits are in the files as they were read.
func (t *try) locate(o *outcome) *outcome {
	for _, edit := range o.Candidate.Edits {
		start, startKept := t.history.origin(edit.File, edit.Start)
		end, endKept := t.history.origin(edit.File, edit.End)
		if !startKept || !endKept || end-start != edit.End-edit.Start {
			o.edits = nil
			break
		}
		o.edits = append(o.edits, change.Edit{File: edit.File, Start: start, End: end, Text: edit.Text})
	}
	return o
}

// repeats reports whether two outcomes add lines for the same fault. The first has then not ended it.
func (o *outcome) repeats(earlier *outcome) bool {
	return o.identity == earlier.identity && len(o.Candidate.Keys) > 0
}
