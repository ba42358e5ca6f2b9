package misspelt

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/kube"
	"chartmod/rewrite/outline"
)

// workloads are the kinds that one template often prints in turn.
var workloads = []string{"Deployment", "StatefulSet", "DaemonSet"}

// fieldsOfKin returns what a kind calls a field that only another kind of workload has: a Deployment's strategy
// is the updateStrategy of a StatefulSet.
func fieldsOfKin(kind string, path change.Path) []string {
	hasIt := func(kind string) bool { return kube.At(kind, path).Known() }
	if !slices.Contains(workloads, kind) || hasIt(kind) || !slices.ContainsFunc(workloads, hasIt) {
		return nil
	}
	words := change.Words(path.Last())
	return slices.DeleteFunc(slices.Clone(kube.At(kind, path.Parent()).Fields()), func(field string) bool {
		others := change.Words(field)
		return !slices.Equal(words, others[1:]) && !slices.Equal(words[1:], others)
	})
}

// fieldsByKind matches a field that has the right name for only some of the kinds that a value chooses from.
func fieldsByKind(pass *rewrite.Pass) (proposals []change.Proposal) {
	for _, doc := range pass.Documents {
		chooser := kindValue(doc)
		if chooser == nil {
			continue
		}
		for _, spec := range doc.Root.Keys("spec") {
			for _, key := range spec.Children {
				if proposal, found := byKind(pass, key, chooser); found {
					proposals = append(proposals, proposal)
				}
			}
		}
	}
	return proposals
}

// kindValue returns the value of `kind: {{ .Values.workload }}`, or nil.
func kindValue(doc *outline.Document) change.Path {
	kinds := doc.Root.Keys("kind")
	if len(kinds) != 1 || kinds[0].Text() != outline.Hole || len(kinds[0].Children) != 1 {
		return nil
	}
	if p := kinds[0].Children[0].Print; p != nil && p.Only("quote") {
		return p.Path()
	}
	return nil
}

func byKind(pass *rewrite.Pass, key *outline.Site, chooser change.Path) (change.Proposal, bool) {
	asksForTheKind := func(g *outline.Guard) bool {
		return slices.ContainsFunc(g.Expr.Values(), func(value *outline.Expr) bool { return value.Path.Equal(chooser) })
	}
	ref, inScope := key.Scope.Ref(chooser, false)
	if !isPlainKey(key) || !inScope || slices.ContainsFunc(key.Guards.All(), asksForTheKind) {
		return change.Proposal{}, false
	}
	var kinds, fields []string
	for _, kind := range workloads {
		if meant := fieldsOfKin(kind, key.Path()); len(meant) == 1 && isOffered(pass, chooser, kind) {
			kinds, fields = append(kinds, kind), meant
		}
	}
	if len(kinds) == 0 || len(key.Parent.Keys(fields[0])) > 0 {
		return change.Proposal{}, false
	}
	words := []string{"eq", ref.Operand(0)}
	for _, kind := range kinds {
		words = append(words, strconv.Quote(kind))
	}
	condition := strings.Join(words, " ")
	claim := moves(key, fields[0])
	claim.Want.Gone = change.UnknownField
	edit := rekey(key, fmt.Sprintf("{{ %s | ternary %q %q }}", condition, fields[0], key.Key))
	return change.Proposal{
		File: key.File.Name, Offset: key.Offset, Suspect: true,
		Message:    "a " + kinds[0] + " calls the field " + key.Key + " " + fields[0],
		Candidates: []change.Candidate{{Edits: []change.Edit{edit}, Claims: []change.Claim{claim}}},
	}, true
}

// isOffered reports whether a word is a value's default, or one that a template compares it with.
func isOffered(pass *rewrite.Pass, path change.Path, word string) bool {
	return pass.Default(path) == word || slices.ContainsFunc(pass.Operands(), func(o outline.Operand) bool {
		if text, _ := o.Text(); text != word || len(o.Calls) == 0 {
			return false
		}
		isTheValue := func(value *outline.Expr) bool { return value.Path.Equal(path) }
		return slices.ContainsFunc(o.Calls[len(o.Calls)-1].Values(), isTheValue)
	})
}
