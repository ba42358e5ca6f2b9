package readme

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/values"
)

// A Change is what a README must tell of.
type Change struct {
	Keys          []change.Key
	Note          change.Note
	Before, After *values.File // values.yaml around its own edits; both must load
	Generator     Generator
}

// A Generator is what lies around a README that helm-docs may have made.
type Generator struct {
	Template  *File // the chart's own, where it may be edited
	Elsewhere bool  // there is a template that may not: shared by many charts, or locked
	FileOrder bool  // helm-docs is run with --sort-values-order=file
}

func (c Change) defaults() map[string]any {
	defaults, _ := c.After.Values() // a Change holds only files that load
	return defaults
}

// An Edited README is one that tells of a change.
type Edited struct {
	Edits   []change.Edit // of the README and its template
	Skipped []string      // what could not be written, a sentence each
}

var generatedMark = regexp.MustCompile(
	`(?i)<!--[^>]*(?:do not (?:edit|modify)|auto-?generated|generated (?:by|from|with))`)

// Edit adds and updates the rows of some keys. It adds what the README does not say yet of a note,
// where that documents values and no generator would drop it.
func (f *File) Edit(c Change) Edited {
	p := &page{File: f}
	var done Edited
	if c.Generator.Elsewhere {
		c.Note.Sentences = nil // the generator would drop them, and the repository's check of its docs would fail
	}
	switch tables := f.bitnamiTables(); {
	case isBitnami(tables, c.Before):
		done = p.editBitnami(tables, c)
	case f.IsHelmDocs(c.Generator):
		done = p.editHelmDocs(c)
	case c.Generator.Template != nil:
		done = p.editWithTemplate(c)
	default:
		p.editByHand(c)
		if len(p.edits) > 0 && generatedMark.MatchString(f.text[:min(len(f.text), 1000)]) {
			return Edited{Skipped: []string{f.name + " was not updated: it is marked as generated. Run its generator."}}
		}
	}
	done.Edits = slices.Concat(change.Sorted(p.edits), change.Sorted(done.Edits))
	return done
}

func (p *page) editByHand(c Change) {
	tables := p.valueTables(c.defaults())
	if len(tables) == 0 {
		p.editList(c)
		return
	}
	p.editTables(tables, c)
}

// editWithTemplate edits a README whose template prints no rows, and the template alike.
func (p *page) editWithTemplate(c Change) Edited {
	template := &page{File: c.Generator.Template, template: true}
	if p.editByHand(c); len(p.edits) == 0 {
		return Edited{}
	}
	template.editByHand(c)
	alike := slices.EqualFunc(p.edits, template.edits, func(a, b change.Edit) bool {
		return p.textBefore(a.Start) == template.textBefore(b.Start)
	})
	if !alike {
		p.edits = nil
		why := fmt.Sprintf("%s was not updated: the matching place in %s is not plain text.", p.name, template.name)
		return Edited{Skipped: []string{why}}
	}
	return Edited{Edits: template.edits}
}

// textBefore returns the text of a line up to an offset.
func (f *File) textBefore(offset int) string {
	if n := f.lineAt(offset); n >= 0 {
		return f.text[f.lines[n].start:offset]
	}
	return ""
}

// A rowChange is a row that a generator writes differently after the edits of values.yaml.
type rowChange struct {
	old, now *values.Row // either may be nil
	index    int         // of now, among the rows after
}

// changedRows compares a generator's rows. A row of one of the keys counts as
// new where the README lacks it, whether or not values.yaml changed.
func changedRows(before, after []values.Row, keys []change.Key, has func(key string) bool) []rowChange {
	old := map[string]*values.Row{}
	for i := range slices.Backward(before) { // of a key's rows, the first counts
		old[before[i].Key] = &before[i]
	}
	wanted := map[string]bool{}
	for _, key := range keys {
		wanted[rowKey(key.Path)] = true
	}
	var changes []rowChange
	kept := map[string]bool{}
	for i := range after {
		now := &after[i]
		was, isMissing := old[now.Key], wanted[keysIn(now.Key)[0]] && !has(now.Key)
		if !kept[now.Key] && (was == nil || *was != *now || isMissing) {
			changes = append(changes, rowChange{was, now, i})
		}
		kept[now.Key] = true
	}
	for i := range before {
		if !kept[before[i].Key] {
			kept[before[i].Key] = true
			changes = append(changes, rowChange{old: &before[i]})
		}
	}
	return changes
}

// nearestRows returns, for each of a generator's rows, the README's rows of the
// nearest before and after it in its section that the README has.
func nearestRows[R any](rows []values.Row, find func(values.Row) *R) (previous, next []*R) {
	previous, next = make([]*R, len(rows)), make([]*R, len(rows))
	last := map[string]*R{}
	for i, r := range rows {
		previous[i] = last[r.Section]
		last[r.Section] = cmp.Or(find(r), previous[i])
	}
	clear(last)
	for i, r := range slices.Backward(rows) {
		next[i] = last[r.Section]
		last[r.Section] = cmp.Or(find(r), next[i])
	}
	return previous, next
}
