package patterns

import (
	"cmp"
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
	ways      []way // ranked
	witnesses []change.Witness
	message   string
	key       change.Key
}

// A way is the edits of one action.
type way struct {
	edits []change.Edit
	// shortcut is a new helper that only shortens the edit, and so is worth its lines only where it has many uses.
	shortcut string
}

// manyUses is how many actions must call a helper that is only a shortcut.
const manyUses = 3

func plainWay(edits ...[]change.Edit) way { return way{edits: slices.Concat(edits...)} }

// shortcutWay returns the way that calls a helper, given the edits that define it. There are none if the chart has it.
func shortcutWay(helper string, define, call []change.Edit) way {
	if len(define) == 0 {
		helper = ""
	}
	return way{edits: slices.Concat(call, define), shortcut: helper}
}

// widen makes one proposal for each value, with all the actions that print it:
// the value takes a new type only once they all do.
func widen(pass *rewrite.Pass, plan func(*outline.Site) (widening, bool)) []change.Proposal {
	plans := map[*outline.Site]widening{}
	planned := slices.Collect(actions(pass, func(site *outline.Site) bool {
		if !splice.Editable(site) || checksType(site) {
			return false
		}
		w, ok := plan(site)
		if ok {
			plans[site] = w
		}
		return ok
	}))
	demoteShortcuts(planned, plans)
	var proposals []change.Proposal
	byValue := map[string]int{}
	for _, sites := range planned {
		first := plans[sites[0]]
		i, seen := byValue[first.key.Path.String()]
		if !seen {
			i, byValue[first.key.Path.String()] = len(proposals), len(proposals)
			proposals = append(proposals, suspect(sites[0], first.message, make([]change.Candidate, len(first.ways))...))
		}
		for rank := range proposals[i].Candidates {
			candidate := &proposals[i].Candidates[rank]
			candidate.Edits = append(candidate.Edits, first.ways[min(rank, len(first.ways)-1)].edits...)
			for _, caller := range sites {
				candidate.Witnesses = append(candidate.Witnesses, plans[caller].witnesses...)
				candidate.Keys = append(candidate.Keys, keysToDocument(pass, plans[caller], plans)...)
			}
		}
	}
	return proposals
}

// demoteShortcuts ranks last the ways that would add a helper for the sake of a use or two.
func demoteShortcuts(planned [][]*outline.Site, plans map[*outline.Site]widening) {
	uses := map[string]int{}
	for _, sites := range planned {
		for _, w := range plans[sites[0]].ways {
			uses[w.shortcut]++
		}
	}
	rank := func(w way) int {
		if w.shortcut != "" && uses[w.shortcut] < manyUses {
			return 1
		}
		return 0
	}
	for _, sites := range planned {
		slices.SortStableFunc(plans[sites[0]].ways, func(a, b way) int { return rank(a) - rank(b) })
	}
}

// keysToDocument returns the key of a widening, unless the chart's docs need no change.
func keysToDocument(pass *rewrite.Pass, w widening, plans map[*outline.Site]widening) []change.Key {
	if documented(pass, w) {
		return nil
	}
	if path := w.key.Path; slices.Contains(path, change.Each) && w.key.Description != "" {
		// The sentence goes to the collection, so it must say which part of that it is about.
		part := "An entry"
		if path.Last() != change.Each {
			part = "The " + path.Last() + " of an entry"
		}
		w.key.Description = part + " takes a " + typeWords(collections(w.key.Types)) + ", or a string."
		if w.isShown(pass) {
			w.key.Description = ""
		}
	}
	staysGarbled := func(other *outline.Site) bool { return garbles(other) && plans[other].ways == nil }
	if slices.ContainsFunc(pass.PrintsOf(w.key.Path), staysGarbled) {
		w.key.Description, w.key.PlainJSON = "", false // the docs must not promise what another slot breaks
	}
	return []change.Key{w.key}
}

// mends returns the type that the value gains.
func (w widening) mends() change.Type {
	types := map[change.Form]change.Type{change.Map: change.Object, change.List: change.Array}
	return cmp.Or(types[w.witnesses[0].Form], change.String)
}

// isShown reports whether the chart shows the value in the form that is mended already.
func (w widening) isShown(pass *rewrite.Pass) bool {
	return slices.Contains(pass.Shown(w.key.Path), w.mends())
}

// documented reports whether the chart shows the form that is mended, and its schema admits that.
func documented(pass *rewrite.Pass, w widening) bool {
	schema := pass.About(w.key.Path).SchemaTypes
	isAdmitted := len(schema) == 0 || slices.Contains(schema, w.mends())
	return isAdmitted && w.isShown(pass) && !w.key.PlainJSON
}

// landing returns the witness that a collection takes the place of what an action prints.
func landing(site *outline.Site, t change.Type, as change.Encoding) change.Witness {
	return change.Witness{
		Site: site.ID, Value: site.Print.Path(), Form: formOf(t), Lands: site.Path(), As: as, Replaces: true,
	}
}

// garbles reports whether an action would print a collection as Go does.
func garbles(site *outline.Site) bool {
	return !site.Doc.Detached && !site.Print.Dumps() && !site.Print.Uses("toJson", "join") && !checksType(site)
}

// checksType reports whether a condition around an action asks for the type of its value.
func checksType(site *outline.Site) bool {
	found := false
	isPrinted := func(v *outline.Expr) bool { return v.Path.Equal(site.Print.Path()) }
	visit := func(e *outline.Expr) {
		asksType := e.Is("kindIs", "typeIs", "typeIsLike", "kindOf", "typeOf")
		found = found || asksType && slices.ContainsFunc(e.Values(), isPrinted)
	}
	for g := site.Guards; g != nil; g = g.Outer {
		g.Expr.Visit(visit)
	}
	return found
}

// callOf returns the outermost call of a function that an action sends its value through, or nil.
func callOf(site *outline.Site, function string) *outline.Expr {
	for _, call := range site.Print.Through {
		if call.Is(function) {
			return call
		}
	}
	return nil
}

// isKind is the condition that a value is a string, a map or a list.
func isKind(t change.Type, operand string) string {
	kinds := map[change.Type]string{change.String: "string", change.Object: "map", change.Array: "slice"}
	return `kindIs "` + kinds[t] + `" ` + operand
}

// collectionTest is the condition that a value is a map or a list.
func collectionTest(operand string) string {
	return "or (" + isKind(change.Object, operand) + ") (" + isKind(change.Array, operand) + ")"
}

// collections returns the kinds of collection among types, each once.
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
	followsKey := site.Parent.Kind == outline.Key && (p.Position == outline.AfterKey || p.Position == outline.AfterText)
	isAlone := strings.Count(site.Parent.Inline, outline.Hole) == 1 && site.Block == nil && p.Indent == nil
	isQuotedOrBare := strings.TrimSpace(rest) == quote && slices.Contains([]string{"", `"`, "'"}, quote)
	return quote, followsKey && isAlone && isQuotedOrBare
}
