package misspelt

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"chartmod/patterns/internal/spelling"
	"chartmod/patterns/internal/splice"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/kube"
	"chartmod/rewrite/outline"
	"chartmod/rewrite/tmpl"
)

// Fields matches a key that its object's type lacks, where the type has a field of nearly that name.
func Fields(pass *rewrite.Pass) (proposals []change.Proposal) {
	var keys []*outline.Site
	for _, site := range pass.Sites {
		if isPlainKey(site) && len(meantFields(site)) > 0 {
			keys = append(keys, site)
		}
	}
	for _, sites := range outline.ByPlace(keys, func(s *outline.Site) *outline.Site { return s }) {
		key := sites[0]
		meant := meantFields(key)
		proposal := change.Proposal{
			File: key.File.Name, Offset: key.Offset, Suspect: true,
			Message: "the field " + key.Key + " is called " + strings.Join(meant, " or "),
		}
		for i, field := range meant {
			candidate := change.Candidate{Edits: []change.Edit{rekey(key, field)}, Tied: i > 0}
			for _, site := range sites {
				candidate.Claims = append(candidate.Claims, moves(site, field))
			}
			proposal.Candidates = append(proposal.Candidates, candidate)
		}
		proposals = append(proposals, proposal)
	}
	return append(proposals, fieldsByKind(pass)...)
}

// isPlainKey reports whether a site is a key of a manifest, written without quotes or actions.
func isPlainKey(site *outline.Site) bool {
	return site.Kind == outline.Key && site.Block == nil && strings.HasSuffix(site.File.Text[:site.KeyEnd], site.Key)
}

func rekey(key *outline.Site, text string) change.Edit {
	return splice.Replace(key.File, tmpl.Span{Start: key.KeyEnd - len(key.Key), End: key.KeyEnd}, text)
}

// moves claims that what a key holds is now under another name.
func moves(key *outline.Site, field string) change.Claim {
	from := change.Region{Path: change.Path{key.Key}, Beside: true}
	to := change.Region{Path: change.Path{field}, Beside: true}
	claim := change.Claim{At: key.ID, Want: change.Want{Region: to}, Moves: []change.Shift{{From: from, To: to}}}
	// Without its apiVersion or kind an object has no type.
	if key.Parent.Type().Closed() && key.Parent.Kind != outline.Root {
		claim.Want.Gone = change.UnknownField
	}
	return claim
}

// meantFields returns the fields that a key may be meant for, and that its mapping does not have yet.
func meantFields(key *outline.Site) []string {
	holder := key.Parent.Type()
	if holder.Has(key.Key) || holder.Free() {
		return nil
	}
	var nearest []string
	if holder.Closed() {
		nearest = fieldsOfType(key, holder)
	} else if len(key.Key) >= distinctive && !commonFields().has[key.Key] {
		// A custom resource borrows Kubernetes' names, and none has a field that is one of those with letters swapped.
		nearest = commonFields().swapped[key.Key]
	}
	isThere := func(field string) bool {
		return slices.ContainsFunc(key.Parent.Keys(field), func(other *outline.Site) bool {
			return key.Guards.Within(other.Guards) || other.Guards.Within(key.Guards)
		})
	}
	return slices.DeleteFunc(slices.Clone(nearest), isThere)
}

func fieldsOfType(key *outline.Site, holder kube.Type) []string {
	nearest, slip := spelling.Nearest(key.Key, holder.Fields())
	if slip == spelling.None {
		if fields := fieldsInOtherWords(key, holder); len(fields) > 0 {
			return fields
		}
		if kinds, path := key.Object(); len(kinds) == 1 {
			return fieldsOfKin(kinds[0], path)
		}
	}
	for above := key.Parent.Parent; above != nil && slip == spelling.Letter; above = above.Parent {
		if above.Type().Has(key.Key) {
			return nil // It has the right name, and the wrong depth.
		}
	}
	return nearest
}

// fieldsInOtherWords returns the fields whose names differ from a key only in the words of the key above, as
// secretName does from name below `secret:`, and name from secretName below `secretKeyRef:`.
func fieldsInOtherWords(key *outline.Site, holder kube.Type) []string {
	above := change.Words(key.Parent.Key)
	ownWords := func(name string) []string {
		return slices.DeleteFunc(change.Words(name), func(word string) bool { return slices.Contains(above, word) })
	}
	own := ownWords(key.Key)
	return slices.DeleteFunc(slices.Clone(holder.Fields()), func(field string) bool {
		return len(own) == 0 || !slices.Equal(ownWords(field), own)
	})
}

// distinctive is the length from which a field's name with two letters swapped is no other word.
const distinctive = 9

// A vocabulary is the names of fields, with the ways to swap two neighbouring letters in them.
type vocabulary struct {
	has     map[string]bool
	swapped map[string][]string
}

// commonFields are those of pods and Services.
var commonFields = sync.OnceValue(func() vocabulary {
	v := vocabulary{map[string]bool{}, map[string][]string{}}
	seen := map[kube.Type]bool{}
	var walk func(t kube.Type)
	walk = func(t kube.Type) {
		if !t.Known() || seen[t] {
			return
		}
		seen[t] = true
		walk(t.Field(change.Each))
		for _, name := range t.Fields() {
			v.has[name] = true
			walk(t.Field(name))
		}
	}
	walk(kube.PodSpec())
	walk(kube.At("Service", change.Path{"spec"}))
	for _, name := range slices.Sorted(maps.Keys(v.has)) {
		for i := 1; i < len(name); i++ {
			slip := name[:i-1] + name[i:i+1] + name[i-1:i] + name[i+1:]
			v.swapped[slip] = append(v.swapped[slip], name)
		}
	}
	return v
})
