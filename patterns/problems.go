package patterns

import (
	"chartmod/rewrite"
	"chartmod/rewrite/change"
)

// mends returns a proposal for each matching problem that has candidates. One that none of them mends is left to
// the pattern that reports it.
func mends(
	pass *rewrite.Pass, matches func(rewrite.Problem) bool, candidates func(rewrite.Problem) []change.Candidate,
) (proposals []change.Proposal) {
	for _, problem := range pass.Problems() {
		if problem.Site == nil || !matches(problem) {
			continue
		}
		if ranked := candidates(problem); len(ranked) > 0 {
			proposals = append(proposals, suspect(problem.Site, problem.Message, ranked...))
		}
	}
	return proposals
}

func isOfKind(kind change.ProblemKind) func(rewrite.Problem) bool {
	return func(problem rewrite.Problem) bool { return problem.Kind == kind }
}
