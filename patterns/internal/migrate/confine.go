package migrate

import (
	"errors"
	"slices"
	"strings"

	"chartmod/patterns/internal/splice"
	"chartmod/rewrite/change"
	"chartmod/rewrite/kube"
	"chartmod/rewrite/outline"
	"chartmod/rewrite/tmpl"
)

// Confine returns the candidate that renders an object only where its API, which has no successor, is served.
func Confine(o Object) (change.Candidate, error) {
	candidate := change.Candidate{Claims: []change.Claim{{At: o.kindKey.ID, Drops: []change.Region{beside()}}}}
	api := o.API
	if last, ok := o.Removed.Successor(o.APIVersion, o.Kind); ok {
		api, _ = kube.APIOf(last, o.Kind)
		if o.source.file != nil && !o.KeepsOldClusters() {
			candidate.Edits = append(candidate.Edits, o.source.respell(last))
		}
	}
	root, hasRoot := rootAt(o.Key)
	lines, isWhole := o.lines()
	switch g := o.kindKey.Guards; {
	case !hasRoot:
		return candidate, errors.New("the template has no way to ask about the cluster there")
	case g != nil && o.ownsCondition(g):
		candidate.Edits = append(candidate.Edits, conjoin(g, lists(root, api)))
	case isWhole && o.top().Kind == outline.Root:
		opening := "{{- if " + lists(root, api) + " }}"
		candidate.Edits = append(candidate.Edits, lines.Before(opening), lines.After("{{- end }}"))
	default:
		return candidate, errors.New("its lines cannot be put under one condition")
	}
	return candidate, nil
}

// lines returns those of the object, from the condition that picks its version if it starts with one.
func (o Object) lines() (splice.Lines, bool) {
	lines, ok := splice.Extent(o.top().Children, false)
	if s := o.source; !ok && s.chooser != nil && s.helper == nil {
		lines, ok = splice.Extent(o.top().Children[len(o.top().Keys(o.Key.Key)):], false)
		lines.Start = min(lines.Start, s.file.LineStart(s.chooser.Start))
	}
	return lines, ok
}

// ownsCondition reports whether a guard is an `if` without an `else` that holds the object and no other.
func (o Object) ownsCondition(g *outline.Guard) bool {
	node := g.Branch.Of
	if node.Kind != tmpl.If || len(node.Branches) > 1 || len(node.Tag.Pipe.Decl) > 0 || g.File != o.Key.File {
		return false
	}
	isOutside := func(site *outline.Site) bool { return !site.Guards.Within(g) }
	documents := strings.Count(g.File.Source(node.Span), "\nkind:")
	return documents == 1 && !slices.ContainsFunc(o.top().Children, isOutside)
}

// conjoin returns the edit that makes a condition ask for one thing more.
func conjoin(g *outline.Guard, more string) change.Edit {
	tag := g.Branch.Tag
	condition := strings.TrimSpace(strings.TrimPrefix(g.File.Source(tag.Inner), "if"))
	isEnclosed := len(tag.Pipe.Cmds) == 1 && len(tag.Pipe.Cmds[0].Args) == 1
	switch {
	case isEnclosed:
		condition = "and " + condition
	case len(tag.Pipe.Cmds) > 1 || tag.Pipe.Cmds[0].Args[0].String() != "and":
		condition = "and (" + condition + ")"
	}
	return splice.Replace(g.File, tag.Inner, "if "+condition+" ("+more+")")
}
