package patterns

import (
	"slices"

	"chartmod/patterns/internal/depth"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/outline"
)

// findKeylessFallbacks matches a key that only the first branch of its condition has:
//
//	{{- if .Values.reader.tolerations }}
//	tolerations:
//	  {{- toYaml .Values.reader.tolerations | nindent 4 }}
//	{{- else if .Values.tolerations }}
//	  {{- toYaml .Values.tolerations | nindent 4 }}
//	{{- end }}
func findKeylessFallbacks(pass *rewrite.Pass) []change.Proposal {
	var proposals []change.Proposal
	for sites := range actions(pass, func(site *outline.Site) bool { return keyOfOtherBranch(site) != nil }) {
		key := keyOfOtherBranch(sites[0])
		proposals = append(proposals, addKey(pass, sites[0], depth.Level{Parent: key.Parent, Column: key.Column}, key.Key))
	}
	return proposals
}

// keyOfOtherBranch returns the key, named as an action's value is, that an earlier branch of the action's condition
// starts with, if the action's own branch lacks it. Otherwise it returns nil.
func keyOfOtherBranch(site *outline.Site) *outline.Site {
	branch, name := site.Node.In, site.Print.Path().Last()
	if branch == nil || branch == branch.Of.Branches[0] || name == "" || site.Parent.Key == name || !isLevel(site) {
		return nil
	}
	isInSameCall := func(other *outline.Site) bool { return other.Node.In != nil && other.Caller == site.Caller }
	first := slices.IndexFunc(site.Doc.Sites, func(other *outline.Site) bool {
		return isInSameCall(other) && other.Node.In.Of == branch.Of
	})
	own := slices.IndexFunc(site.Doc.Sites, func(other *outline.Site) bool {
		return isInSameCall(other) && other.Node.In == branch
	})
	if first < 0 || own < 0 || site.Doc.Sites[own] != site {
		return nil
	}
	if key := site.Doc.Sites[first]; key.Key == name && key.Opens() && key.Column <= site.Column {
		return key
	}
	return nil
}
