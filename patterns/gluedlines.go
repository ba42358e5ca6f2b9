package patterns

import (
	"chartmod/patterns/internal/glue"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
)

var gluedLines = &rewrite.Pattern{
	Name: "glued-lines",
	Doc: doc(`A trim marker eats a line end or a space that YAML needs, or two objects have no ´---´ between them.

´´´diff
-    {{- if .Values.team -}}
+    {{- if .Values.team }}
     team: {{ .Values.team }}
´´´

A marker is taken away only where a render shows the damage, and is sound without it. Lines that are joined on purpose,
as in a script or a name, stay. In a file whose checksum a pod holds, the separator is printed from the second object
on, so that no pod restarts.`),
	Find:    findGlue,
	Reports: glue.JoinsDocuments,
}

func findGlue(pass *rewrite.Pass) []change.Proposal {
	mayBeGlued := func(problem rewrite.Problem) bool {
		return !problem.Stops && problem.Kind != change.GoFormat && problem.Kind != change.Dangling
	}
	proposals := mends(pass, mayBeGlued, func(problem rewrite.Problem) []change.Candidate {
		return append(glue.Trims(problem), glue.Separators(problem)...)
	})
	sites, candidates := glue.Values(pass)
	for i, site := range sites {
		const fault = " is glued to its key, as the trim marker takes the space after the colon"
		proposals = append(proposals, suspect(site, subject(site)+fault, candidates[i]))
	}
	return proposals
}
