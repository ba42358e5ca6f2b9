package patterns

import (
	"chartmod/patterns/internal/relevel"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
)

var wrongDepth = &rewrite.Pattern{
	Name: "wrong-depth",
	Doc: doc(`A line or a block is at a depth where it breaks the YAML, or where Kubernetes has no such field.

´´´diff
         - name: data
         {{- else }}
-            emptyDir: {}
+          emptyDir: {}
´´´

A render shows the fault. The line, the block below it, or the block with its siblings then moves to the mapping that
has such a field; where types are not known, to the nearest level. A field that belongs to an object further out, such
as a ´strategy´ in a pod, is taken there. Where two places fit equally well, nothing is written.

A field that Kubernetes has nowhere near is reported under this name too.`),
	Find: func(pass *rewrite.Pass) []change.Proposal {
		return mends(pass, isMisplaced, relevel.Candidates)
	},
	Reports: func(problem rewrite.Problem) bool { return problem.Kind != change.Fails && isMisplaced(problem) },
}

func isMisplaced(problem rewrite.Problem) bool {
	isNested := problem.Kind == change.WrongType && change.TypeOf(problem.Value).Collection() &&
		problem.Site != nil && problem.Site.Opens()
	return problem.Kind == change.UnknownField || isNested || problem.Kind == change.Fails && !problem.Stops
}
