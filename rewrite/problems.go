package rewrite

import (
	"fmt"
	"slices"

	"chartmod/internal/sentence"
	"chartmod/rewrite/change"
)

// reporter returns the pattern under whose name a problem is reported, or nil if that pattern does not run.
func (j *job) reporter(problem Problem) *Pattern {
	for _, pattern := range j.patterns {
		if pattern.Reports != nil && pattern.Reports(problem) {
			return pattern
		}
	}
	return nil
}

// unmended returns the problems that no edit has mended, and that no other finding is about.
func (t *try) unmended() (left []*outcome) {
	if !slices.ContainsFunc(t.patterns, func(p *Pattern) bool { return p.Reports != nil }) {
		return nil
	}
	problems := t.inspection.Problems()
	for i, problem := range problems {
		if slices.ContainsFunc(problems[:i], problem.SharesCause) {
			continue
		}
		pattern := t.reporter(problem)
		if problem.FailsWithDefaults() {
			continue // It is reported as unrendered.
		}
		if pattern == nil || !t.covers(problem.File) || t.isExplained(problem) {
			continue
		}
		offset, _ := t.history.origin(problem.File, problem.Offset)
		message := problem.Message + " (with " + problem.With + ")"
		o := &outcome{identity: identity{pattern.Name, problem.File, offset, message}}
		o.Reason, o.remedy = "the chart does not show what was meant", problem.Remedy()
		if t.asked(o) {
			left = append(left, o)
		} else {
			t.mute(o)
		}
	}
	return left
}

// isExplained reports whether a finding that is not fixed, or one that is silenced, is about a problem's lines.
// A failure shows some lines after its cause.
func (t *try) isExplained(problem Problem) bool {
	const nearby = 4
	offset, _ := t.history.origin(problem.File, problem.Offset)
	line := t.at(problem.File, offset).Line
	isNear := func(o *outcome) bool {
		distance := t.at(o.file, o.offset).Line - line
		return o.file == problem.File && -nearby <= distance && distance <= nearby
	}
	if problem.NeedsAStrayKey && slices.ContainsFunc(t.fixed, isNear) {
		return true // The key is misspelt, and is only kept for those who have found it.
	}
	isAboutAPod := func(o *outcome) bool { return len(o.pods) > 0 } // It is near a problem only by chance.
	silenced := slices.DeleteFunc(slices.Clone(t.muted), isAboutAPod)
	return slices.ContainsFunc(slices.Concat(slices.Concat(t.left...), silenced), func(o *outcome) bool {
		// An edit that is proved but needs a flag may be far from the problem that it mends.
		waits := o.Proof != nil && len(o.pods) == 0 && slices.Contains(o.Proof.Templates, problem.Template)
		return !o.Accepted && (waits && mayMendAProblem(o.Candidate) || isNear(o))
	})
}

// mayMendAProblem reports whether a candidate is for something that shows in a render. One that moves an object to
// another API is not, and must not hide the problems of its template.
func mayMendAProblem(candidate change.Candidate) bool {
	return len(candidate.Witnesses) > 0 || slices.ContainsFunc(candidate.Claims, func(claim change.Claim) bool {
		return claim.Want.Gone != "" || claim.Want.As == change.Printed
	})
}

// coverage notes how many branches have run, and what the budget of renders has left out.
func (t *try) coverage(result *change.Result) {
	if !t.inspection.Done() {
		return
	}
	count, unreached, leftOut := t.inspection.Branches()
	result.Branches = &change.Branches{Total: count, Ran: count - len(unreached)}
	for _, place := range unreached {
		offset, _ := t.inspected.origin(place.File, place.Offset)
		line := t.at(place.File, offset).Line
		result.Branches.Unreached = append(result.Branches.Unreached, change.Place{File: place.File, Line: line})
	}
	if len(leftOut) > 0 {
		const most = 5
		names := sentence.List(leftOut[:min(len(leftOut), most)], "and")
		const format = "The chart has more branches than the budget of renders lasts for. " +
			"Only its own values were tried in %d templates, such as %s."
		result.Untested = append(result.Untested, fmt.Sprintf(format, len(leftOut), names))
	}
}
