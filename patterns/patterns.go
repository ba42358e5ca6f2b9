// Package patterns holds the faults that chartmod finds and mends. Each is a file NAME.go, and a large one has parts
// in NAME_PART.go.
package patterns

import (
	"iter"
	"slices"
	"strings"

	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/outline"
	"chartmod/rewrite/tmpl"
)

// All returns the default patterns, in the order in which they run. Indentation comes first, as no value lands through
// a wrong one. A hardcoded field is opened before its key is given to other pods. Scheduling has its say on a pod's
// keys before the general patterns, as it knows which pods a key may move. A field is spelt right before it is missed.
func All() []*rewrite.Pattern {
	return []*rewrite.Pattern{
		nindent, indentDepth, gluedLines, jsonEnv, stringOrObject, affinityOverride, scheduling,
		lostContext, misspeltName, versionTest, removedAPI, missingKey, scalarType, wrongValue, ignoredValue,
		wrongDepth, duplicateKey, danglingReference, missingNamespace, brokenRender,
	}
}

// Optional returns the patterns that run only where they are asked for, after those of All.
func Optional() []*rewrite.Pattern { return []*rewrite.Pattern{namespace, imageRegistry, podFields} }

// Fields returns the pod spec fields that Options.Fields may name. They are those
// for which "not set" is the same as empty, and which neither name the pod's own
// parts nor widen its privileges.
func Fields() []string {
	return []string{
		"dnsConfig", "dnsPolicy", "hostAliases", "hostname", "imagePullSecrets", "nodeName", "os", "preemptionPolicy",
		"priorityClassName", "readinessGates", "resourceClaims", "runtimeClassName", "schedulerName", "schedulingGates",
		"subdomain", "topologySpreadConstraints",
	}
}

// actions yields the actions that print into a manifest and that match. Each comes
// with a site for every caller, of which the first stands for all in an edit.
func actions(pass *rewrite.Pass, match func(*outline.Site) bool) iter.Seq[[]*outline.Site] {
	var sites []*outline.Site
	for _, site := range pass.Sites {
		isAction := site.Print != nil && site.Node.Kind == tmpl.Action
		if isAction && !site.Doc.Detached && site.Print.Position < outline.InKey && match(site) {
			sites = append(sites, site)
		}
	}
	return slices.Values(outline.ByPlace(sites, func(s *outline.Site) *outline.Site { return s }))
}

// startsLine reports whether what an action prints is the first text on its line.
func startsLine(site *outline.Site) bool {
	return site.Print.Position == outline.Alone || site.Print.Breaks()
}

// endsLine reports whether no text follows an action on its line.
func endsLine(site *outline.Site) bool { return strings.TrimSpace(site.Print.Rest) == "" }

// suspect returns a proposal about a site that is dropped unless a render shows the fault.
func suspect(site *outline.Site, message string, candidates ...change.Candidate) change.Proposal {
	return change.Proposal{
		File: site.File.Name, Offset: site.Offset, Message: message, Suspect: true, Candidates: candidates,
	}
}

// subject names what an action prints.
func subject(site *outline.Site) string {
	switch p := site.Print; {
	case p.Value != nil:
		return p.Path().String()
	case p.Helper != nil:
		return "the helper " + p.Helper.Name
	default:
		return "what this action prints"
	}
}

// doc lets a doc string, which cannot hold backquotes, write them as ´.
func doc(text string) string { return strings.ReplaceAll(text, "´", "`") }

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
			proposal := suspect(problem.Site, problem.Message, ranked...)
			proposal.Remedy = problem.Remedy()
			proposals = append(proposals, proposal)
		}
	}
	return proposals
}

func isOfKind(kind change.ProblemKind) func(rewrite.Problem) bool {
	return func(problem rewrite.Problem) bool { return problem.Kind == kind }
}
