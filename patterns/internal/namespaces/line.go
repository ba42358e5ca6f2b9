package namespaces

import (
	"slices"

	"chartmod/patterns/internal/splice"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/outline"
	"chartmod/rewrite/tmpl"
)

// Propose returns the proposal that gives an object without a namespace one.
func (o *Object) Propose(pass *rewrite.Pass, s Spelling, message string) change.Proposal {
	proposal := change.Proposal{
		File: o.Metadata.File.Name, Offset: o.Metadata.Offset, Message: message, Suspect: true,
		Remedy: "Add `namespace: " + s.in(".") + "` by hand.",
	}
	if o.IsHashed(pass) {
		proposal.Remedy = "A checksum covers this file, so the line restarts pods. Add `namespace: " + s.in(".") +
			"` by hand, in a release that may do so."
	}
	text, claimed, reason := o.line(s)
	if reason != "" {
		proposal.Suspect, proposal.Reason = false, reason
		return proposal
	}
	for _, edit := range o.insertions(text) {
		candidate := change.Candidate{Edits: []change.Edit{edit}, Claims: claims(claimed)}
		proposal.Candidates = append(proposal.Candidates, candidate)
	}
	return proposal
}

// line returns the text that names the namespace and the keys of the objects that get it, or why there is none.
func (o *Object) line(s Spelling) (text string, claimed []*outline.Site, reason string) {
	root, isInReach := o.root()
	margin := splice.Spaces(o.column() - o.Metadata.Shift)
	text = margin + "namespace: " + s.in(root)
	switch condition, key := o.condition(); {
	case o.Scope == Unknown:
		return "", nil, "it is not known whether its kind has a namespace"
	case !o.Metadata.Opens() || o.Metadata.KeyEnd == 0:
		return "", nil, "its metadata is not written line by line"
	case !isInReach:
		return "", nil, "the release is out of reach there"
	case o.Scope == Namespaced:
		return text, o.callers, ""
	case key == nil:
		return "", nil, "objects of the whole cluster share these lines"
	default:
		return margin + "{{- if " + condition + " }}\n" + text + "\n" + margin + "{{- end }}", []*outline.Site{key}, ""
	}
}

// root returns the top context as every caller can write it.
func (o *Object) root() (string, bool) {
	first, _ := o.Metadata.Scope.Root()
	return first.Operand(0), !slices.ContainsFunc(o.callers, func(s *outline.Site) bool {
		ref, ok := s.Scope.Root()
		return !ok || ref.Operand(0) != first.Operand(0)
	})
}

// column returns where the keys of the metadata stand.
func (o *Object) column() int {
	for _, child := range o.Metadata.Children {
		if child.Kind == outline.Key {
			return child.Column
		}
	}
	return o.Metadata.Column + 2
}

// condition returns the test under which the object has its namespaced kind, and that kind's key. It matches
//
//	{{- if .Values.rbac.clusterWide }}
//	kind: ClusterRole
//	{{- else }}
//	kind: Role
//	{{- end }}
func (o *Object) condition() (string, *outline.Site) {
	i := slices.IndexFunc(o.kinds, func(k kind) bool { return k.scope == Namespaced })
	if len(o.kinds) != 2 || len(o.callers) != 1 || i < 0 {
		return "", nil
	}
	key := o.kinds[i].key
	guards := key.Guards.Beyond(o.Metadata.Guards)
	if len(guards) != 1 || guards[0].Branch.Kind != tmpl.If {
		return "", nil
	}
	g := guards[0]
	test := g.File.Text[g.Branch.Tag.Pipe.Position():g.Branch.Tag.Inner.End]
	switch {
	case g.Want:
		return test, key
	case g.Expr.Is("not") && len(g.Branch.Tag.Pipe.Cmds) == 1 && len(g.Expr.Args) == 1 && !g.Expr.Borrowed:
		return g.File.Source(g.File.SpanOf(g.Branch.Tag.Pipe.Cmds[0].Args[1])), key
	}
	return "not " + splice.Argument(test), key
}

// insertions returns the edits that may add lines to the metadata, the most natural first.
func (o *Object) insertions(text string) (edits []change.Edit) {
	metadata, file := o.Metadata, o.Metadata.File
	if node := o.OnlyIf(); node != nil {
		otherwise := file.Margin(node.Close.Start) + "{{- else }}\n" + text + "\n"
		return []change.Edit{splice.Insert(file, file.LineStart(node.Close.Start), otherwise)}
	}
	names := slices.Concat(metadata.Keys("name"), metadata.Keys("generateName"))
	if len(names) > 0 && names[0].File == file && names[0].Caller == metadata.Caller {
		isConditional := names[0].Guards != metadata.Guards
		if lines, ok := splice.Extent(names, isConditional); ok && lines.Guards == metadata.Guards {
			edits = append(edits, lines.After(text))
		}
	}
	return append(edits, splice.Insert(file, file.LineEnd(metadata.Offset), "\n"+text))
}

// OnlyIf returns the condition without an `else` that holds the object's namespace, or nil.
func (o *Object) OnlyIf() *tmpl.Node {
	keys := o.keys()
	if len(keys) != 1 || keys[0].Caller != o.Metadata.Caller || o.Scope != Namespaced {
		return nil
	}
	guards := keys[0].Guards.Beyond(o.Metadata.Guards)
	if len(guards) != 1 {
		return nil
	}
	node := guards[0].Branch.Of
	if node.Kind == tmpl.Range || len(node.Branches) > 1 || !o.Metadata.File.StartsLine(node.Close.Start) {
		return nil
	}
	return node
}
