package patterns

import (
	"slices"
	"strings"

	"chartmod/patterns/internal/depth"
	"chartmod/patterns/internal/splice"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/kube"
	"chartmod/rewrite/outline"
)

var indentDepth = &rewrite.Pattern{
	Name: "indent-depth",
	Doc: doc(`A value, or its key, is at the wrong depth.

A width that was copied from another place puts a value beside its key, inside the item above it, or at a level that
nothing else has. Nearly half of these faults render without an error, and Kubernetes ignores the result.

´´´diff
       securityContext:
-        {{- toYaml .Values.securityContext | nindent 6 }}
+        {{- toYaml .Values.securityContext | nindent 8 }}
´´´

The right depth is taken from the key that waits for a value, the value's name, the lines beside it and the field's
Kubernetes type. Where the width is right and the key is not one that its parent has, the key is moved. A value that is
named after a field, and printed without it, gets its key. So does the ´else´ of a branch that has the key to itself.

In a custom resource, or a YAML file inside a ConfigMap, only the YAML itself can show the fault, as the types are not
known.`),
	Find: func(pass *rewrite.Pass) []change.Proposal {
		return slices.Concat(findKeylessFallbacks(pass), findDepths(pass), findStrayKeys(pass))
	},
}

// isLevel reports whether an action prints whole lines, all at the depth of a literal width.
func isLevel(site *outline.Site) bool {
	p := site.Print
	isAligned := p.Breaks() || p.Position == outline.Alone && p.First(site.Shift) == site.Column
	isYAML := site.Block == nil || depth.InDocument(site)
	return p.Indent != nil && !p.OneLine() && endsLine(site) && isYAML && isAligned
}

func findDepths(pass *rewrite.Pass) []change.Proposal {
	var proposals []change.Proposal
	for sites := range actions(pass, isLevel) {
		if depth.Plain(sites[0]) || keyOfOtherBranch(sites[0]) != nil {
			continue
		}
		if proposal, ok := misdepth(pass, sites); ok {
			proposals = append(proposals, proposal)
		}
	}
	return proposals
}

// misdepth matches an action, as each of its callers reaches it, whose lines are not at the level that is meant.
func misdepth(pass *rewrite.Pass, sites []*outline.Site) (change.Proposal, bool) {
	site := sites[0]
	path := site.Print.Path()
	level, fault := depth.Meant(pass, site)
	if field, spec, ok := absentList(site, level); ok {
		if fault != "" || site.Parent == spec.Parent && slices.Contains(pass.Shown(path), change.Array) {
			return addKey(pass, site, spec, field), len(sites) == 1 && printsYAML(pass, site, level)
		}
	}
	canMove := level.Column != site.Column && level.Column >= site.Shift
	if fault == "" || !canMove || stray(site.Parent) != nil || !printsYAML(pass, site, level) {
		return change.Proposal{}, false
	}
	if field := path.Last(); level.Parent.Type().Has(field) && level.Parent.Key != field {
		// Its entries are not those of the parent: it lacks a key of its own.
		return addKey(pass, site, level, field), !slices.Contains(kube.SchedulingFields(), field) && len(sites) == 1
	}
	file, width := site.File, level.Column-site.Shift
	candidate := change.Candidate{Edits: []change.Edit{splice.Width(site, width)}}
	if site.Print.Breaks() && file.StartsLine(site.Offset) && len(file.Margin(site.Offset)) == site.Print.Indent.Width {
		candidate.Edits = append(candidate.Edits, splice.Margin(file, site.Offset, width))
	}
	for _, caller := range sites {
		level, _ := depth.Meant(pass, caller)
		candidate.Witnesses = append(candidate.Witnesses, depth.Witness(pass, caller, level))
	}
	return suspect(site, subject(site)+" "+fault, candidate), true
}

// absentList returns the list of a pod that a value is named after, as extraInitContainers is, if the pod lacks it.
// The items must not go into the list that happens to stand before them.
func absentList(site *outline.Site, level depth.Level) (field string, spec depth.Level, ok bool) {
	name := strings.ToLower(site.Print.Path().Last())
	for _, field := range []string{"initContainers", "volumes"} {
		if !strings.HasSuffix(name, strings.ToLower(field)) {
			continue
		}
		for at := level.Parent; at != nil; at = at.Parent {
			containers := at.Keys("containers")
			if len(containers) > 0 && at.Type().Has("initContainers") && len(at.Keys(field)) == 0 {
				return field, depth.Level{Parent: at, Column: containers[0].Column}, true
			}
		}
	}
	return "", depth.Level{}, false
}

func addKey(pass *rewrite.Pass, site *outline.Site, level depth.Level, field string) change.Proposal {
	key := &outline.Site{Kind: outline.Key, Key: field, Parent: level.Parent, Doc: site.Doc}
	edits := []change.Edit{splice.KeyAbove(site, field, level.Column)}
	if site.Column <= level.Column {
		edits = append(edits, splice.Width(site, level.Column+2-site.Shift))
	}
	witness := depth.Witness(pass, site, depth.Level{Parent: key})
	candidate := change.Candidate{Edits: edits, Witnesses: []change.Witness{witness}}
	return suspect(site, subject(site)+" is printed without the key `"+field+":` above it", candidate)
}

// printsYAML tells entries and items from the lines of a plain scalar, which may be as deep as they like.
func printsYAML(pass *rewrite.Pass, site *outline.Site, level depth.Level) bool {
	p := site.Print
	if p.Value == nil {
		return p.Dumps() || p.Helper != nil && p.Helper.Structured()
	}
	return p.Dumps() || level.Parent.OpensBlock() || site.Parent.Opens() ||
		slices.ContainsFunc(pass.Shown(p.Path()), change.Type.Collection)
}

// keyColumn returns the column of the keys that a mapping always has.
func keyColumn(mapping, except *outline.Site) (int, bool) {
	for _, child := range mapping.Children {
		if child.Kind == outline.Key && child != except && except.Guards.Within(child.Guards) {
			return child.Column, true
		}
	}
	return 0, false
}

// stray returns the mapping that a key is meant for, if it is not level with that mapping's keys.
func stray(key *outline.Site) *outline.Site {
	if key.Kind != outline.Key || key.KeyEnd == 0 || key.Block != nil || !key.File.StartsLine(key.Offset) {
		return nil
	}
	t := key.Parent.Type()
	column, ok := keyColumn(key.Parent, key)
	if ok && column != key.Column && key.Parent.Opens() && (t.Has(key.Key) || !t.Known()) {
		return key.Parent // it is between two levels
	}
	nested := t.Free() && slices.Contains([]string{"labels", "annotations"}, key.Key)
	if t.Shape() == "" || t.Has(key.Key) || t.Shape() == change.Object && !t.Closed() && !nested {
		return nil
	}
	for _, tip := range key.After {
		for at := tip; at != nil; at = at.Parent {
			if at.Opens() && at.Type().Has(key.Key) && key.Guards.Within(at.Guards) {
				return at
			}
		}
	}
	return nil
}

// findStrayKeys matches a key that prints one value, at a depth where Kubernetes has no such field:
//
//	ports:
//	  - containerPort: 80
//	    {{- with .Values.resources }}
//	    resources: {{- toYaml . | nindent 10 }}
//
// The scheduling fields are left to their own pattern, which can also move them far.
func findStrayKeys(pass *rewrite.Pass) []change.Proposal {
	var proposals []change.Proposal
	for sites := range actions(pass, func(site *outline.Site) bool {
		key := site.Parent
		fillsKey := isLevel(site) && site.Print.Value != nil && len(key.Children) == 1
		return fillsKey && !slices.Contains(kube.SchedulingFields(), key.Key) && stray(key) != nil
	}) {
		key := sites[0].Parent
		home := stray(key)
		column, ok := keyColumn(home, key)
		clashes := func(other *outline.Site) bool { return other != key && !depth.Exclusive(other, key) }
		if !ok || slices.ContainsFunc(home.Keys(key.Key), clashes) {
			continue
		}
		candidate := change.Candidate{Edits: splice.Shift(key, column)}
		for _, site := range sites {
			meant := &outline.Site{Kind: outline.Key, Key: key.Key, Parent: stray(site.Parent), Doc: site.Doc}
			candidate.Witnesses = append(candidate.Witnesses, depth.Witness(pass, site, depth.Level{Parent: meant}))
		}
		proposals = append(proposals, suspect(key, key.Key+" is at a depth where Kubernetes has no such field", candidate))
	}
	return proposals
}
