package migrate

import (
	"slices"
	"strings"

	"chartmod/patterns/internal/splice"
	"chartmod/rewrite/change"
	"chartmod/rewrite/outline"
	"chartmod/rewrite/tmpl"
)

// A field is a default of the old API that the new one does not share: a scalar, or more fields.
type field struct {
	name, value string
	below       []field
	// onlyFor is the `type` that the field's mapping must have, or be without, for the field to be allowed.
	onlyFor string
}

func (f field) lines() []string {
	lines := []string{strings.TrimSpace(f.name + ": " + f.value)}
	for _, inner := range f.below {
		for _, line := range inner.lines() {
			lines = append(lines, splice.Spaces(indentation)+line)
		}
	}
	return lines
}

// flow writes the field's value on one line.
func (f field) flow() string {
	var entries []string
	for _, inner := range f.below {
		entries = append(entries, inner.name+": "+inner.flow())
	}
	if entries == nil {
		return f.value
	}
	return "{" + strings.Join(entries, ", ") + "}"
}

// keepDefault writes an old default out wherever a mapping leaves the field unset. Where values may or may not set
// it, that is a warning. The function add puts new lines into the mapping.
func (c *conversion) keepDefault(mapping *outline.Site, f field, add func(lines ...string)) {
	keys := c.keys(mapping, f.name)
	if f.onlyFor != "" {
		for _, key := range c.keys(mapping, "type") {
			if strings.Contains(key.Text(), outline.Hole) && len(keys) == 0 {
				c.tellDefault(mapping, f)
				return
			} else if key.Text() != f.onlyFor && len(keys) == 0 {
				return
			}
		}
	}
	switch {
	case len(keys) == 0 && isOpen(mapping):
		c.tellDefault(mapping, f)
	case len(keys) == 0:
		add(f.lines()...)
	case len(keys) == 1 && !mapping.Guards.Within(keys[0].Guards) && !c.kindKey.Guards.Within(keys[0].Guards):
		c.keepDefaultOtherwise(keys[0], f)
	}
	for _, key := range keys {
		c.keepDefaultsBelow(key, f)
	}
}

func (c *conversion) keepDefaultsBelow(key *outline.Site, f field) {
	if len(f.below) == 0 {
		return
	}
	isPlain := func(child *outline.Site) bool { return child.Kind == outline.Key && child.Guards == key.Guards }
	i := slices.IndexFunc(key.Children, isPlain)
	if i < 0 || isOpen(key) {
		c.tellDefault(key.Parent, f)
		return
	}
	for _, inner := range f.below {
		c.keepDefault(key, inner, func(lines ...string) { c.addAfter(key.Children[i], lines...) })
	}
}

// keepDefaultOtherwise gives the condition around a key an `else` with the old default.
func (c *conversion) keepDefaultOtherwise(key *outline.Site, f field) {
	guards := key.Guards.Beyond(key.Parent.Guards)
	node := key.Guards.Branch.Of
	canBranch := len(guards) == 1 && len(node.Branches) == 1 && node.Kind != tmpl.Range && key.Guards.File == key.File
	if !canBranch || !key.File.StartsLine(node.Close.Start) || node.Close.TrimRight || c.isBranched() {
		c.tellDefault(key.Parent, f)
		return
	}
	text := key.File.Margin(node.Close.Start) + "{{- else }}\n" + c.added(key, f.lines()) + "\n"
	c.edits = append(c.edits, splice.Insert(key.File, key.File.LineStart(node.Close.Start), text))
}

// tellDefault warns of an old default that is not written out.
func (c *conversion) tellDefault(mapping *outline.Site, f field) {
	c.warn(change.MeaningDiffers, "Where the %s does not set %s, it was %s in %s. %s has another default.",
		c.Kind, c.pathOf(mapping).Child(f.name), f.flow(), c.APIVersion, c.to.APIVersion)
}
