package patterns

import (
	"path"
	"slices"
	"strings"

	"chartmod/patterns/internal/splice"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/outline"
)

// A widening is the ways to make one action take another type of its value.
type widening struct {
	ways      [][]change.Edit // ranked
	witnesses []change.Witness
	message   string
	key       change.Key
}

// widen makes one proposal for each value, with all the actions that print it:
// the value takes a new type only once they all do.
func widen(pass *rewrite.Pass, plan func(*outline.Site) (widening, bool)) []change.Proposal {
	var proposals []change.Proposal
	byValue := map[string]int{}
	plans := map[*outline.Site]widening{}
	for sites := range actions(pass, func(site *outline.Site) bool {
		if !splice.Editable(site) || checksType(site) {
			return false
		}
		w, ok := plan(site)
		if ok {
			plans[site] = w
		}
		return ok
	}) {
		site, first := sites[0], plans[sites[0]]
		i, seen := byValue[first.key.Path.String()]
		if !seen {
			i, byValue[first.key.Path.String()] = len(proposals), len(proposals)
			proposals = append(proposals, change.Proposal{
				File: site.File.Name, Offset: site.Offset, Message: first.message, Suspect: true, Candidates: make([]change.Candidate, len(first.ways)),
			})
		}
		for rank := range proposals[i].Candidates {
			candidate := &proposals[i].Candidates[rank]
			candidate.Edits = append(candidate.Edits, first.ways[min(rank, len(first.ways)-1)]...)
			for _, caller := range sites {
				candidate.Witnesses = append(candidate.Witnesses, plans[caller].witnesses...)
				if key := plans[caller].key; !documented(pass, plans[caller]) {
					if slices.ContainsFunc(pass.PrintsOf(key.Path), func(other *outline.Site) bool { return garbles(other) && plans[other].ways == nil }) {
						key.Description, key.PlainJSON = "", false // the docs must not promise what another slot breaks
					}
					candidate.Keys = append(candidate.Keys, key)
				}
			}
		}
	}
	return proposals
}

// documented reports whether the chart shows the form that is mended already, so that its docs need no change.
func documented(pass *rewrite.Pass, w widening) bool {
	path, witness := w.key.Path, w.witnesses[0]
	want := map[change.Form]change.Type{change.Map: change.Object, change.List: change.Array}[witness.Form]
	if want == "" {
		want = change.String
	}
	schema := pass.About(path).SchemaTypes
	return !w.key.PlainJSON && slices.Contains(pass.Shown(path), want) && (len(schema) == 0 || slices.Contains(schema, want)) && !slices.Contains(path, change.Each)
}

// garbles reports whether an action would print a collection as Go does.
func garbles(site *outline.Site) bool {
	return !site.Doc.Detached && !site.Print.Dumps() && !site.Print.Uses("toJson", "join") && !checksType(site)
}

// checksType reports whether a condition around an action, or the action itself, asks for the type of its value.
func checksType(site *outline.Site) bool {
	found := false
	visit := func(e *outline.Expr) {
		found = found || e.Is("kindIs", "typeIs", "typeIsLike", "kindOf", "typeOf") && slices.ContainsFunc(e.Values(), func(v *outline.Expr) bool {
			return v.Path.Equal(site.Print.Path())
		})
	}
	for g := site.Guards; g != nil; g = g.Outer {
		g.Expr.Visit(visit)
	}
	return found
}

// isCollection is the condition that a value is a map or a list.
func isCollection(operand string) string {
	return `or (kindIs "map" ` + operand + `) (kindIs "slice" ` + operand + `)`
}

// collections returns the kinds of collection among types, or both where the user has only said "an object".
func collections(types []change.Type) []change.Type {
	var found []change.Type
	for _, t := range types {
		if t.Collection() && !slices.Contains(found, t) {
			found = append(found, t)
		}
	}
	return found
}

func formOf(t change.Type) change.Form {
	if t == change.Array {
		return change.List
	}
	return change.Map
}

// typeWords names collections in a sentence: "list or map".
func typeWords(types []change.Type) string {
	var words []string
	for _, t := range types {
		words = append(words, map[change.Type]string{change.Array: "list", change.Object: "map"}[t])
	}
	return strings.Join(words, " or ")
}

// entryName returns the name of the entry that an action fills: its key, or the name beside an env's value.
func entryName(site *outline.Site) string {
	key := site.Parent
	if site.Block != nil {
		key = site.Block
	}
	if key.Key == "value" {
		for _, name := range key.Parent.Keys("name") {
			return name.Text()
		}
	}
	return key.Key
}

func extension(site *outline.Site) string { return strings.ToLower(path.Ext(entryName(site))) }

// fillsValue reports whether an action is the whole scalar of its key, apart from quotes around it.
func fillsValue(site *outline.Site) (quote string, fills bool) {
	p := site.Print
	quote = strings.TrimSpace(p.Before)
	rest, _, _ := strings.Cut(p.Rest, " #")
	isValue := site.Parent.Kind == outline.Key && site.Block == nil && p.Indent == nil && (p.Position == outline.AfterKey || p.Position == outline.AfterText)
	return quote, isValue && strings.Count(site.Parent.Inline, outline.Hole) == 1 && strings.TrimSpace(rest) == quote && slices.Contains([]string{"", `"`, "'"}, quote)
}
