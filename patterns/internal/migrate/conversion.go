package migrate

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"chartmod/patterns/internal/splice"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/kube"
	"chartmod/rewrite/outline"
	"chartmod/rewrite/tmpl"
)

// A conversion collects the edits of one object's body, with what they claim. Where the chart picks the version by
// the cluster, each edit becomes a branch beside the old lines.
type conversion struct {
	Object
	pass *rewrite.Pass
	to   kube.API

	edits    []change.Edit
	claim    change.Claim
	warnings []change.Warning
	err      error           // the first reason why it cannot be done
	handled  []*outline.Site // the keys that are moved or deleted
	branched bool            // some edit asks which version was picked
}

func beside(path ...string) change.Region { return change.Region{Path: path, Beside: true} }

func (c *conversion) refuse(format string, args ...any) {
	c.err = cmp.Or(c.err, fmt.Errorf(format, args...))
}

func (c *conversion) warn(kind change.WarningKind, format string, args ...any) {
	warning := change.Warning{Kind: kind, File: c.Key.Doc.Template, Message: fmt.Sprintf(format, args...)}
	c.warnings = append(c.warnings, warning)
}

// isBranched reports whether the old lines must stay for the clusters that keep the old API.
func (c *conversion) isBranched() bool {
	return c.KeepsOldClusters() && c.to.APIVersion != c.APIVersion
}

// condition writes the test, at a site, whether the new version was picked.
func (c *conversion) condition(at *outline.Site) string {
	c.branched = true
	if c.source.helper == nil {
		return c.variable()
	}
	root, ok := rootAt(at)
	if !ok {
		c.refuse("%s has no way to ask which version was picked", c.pathOf(at))
	}
	version := strings.TrimPrefix(c.to.APIVersion, c.source.prefix)
	return fmt.Sprintf("eq (include %s %s) %s", strconv.Quote(c.source.helper.Name), root, strconv.Quote(version))
}

// rewrite makes edits inside the lines of some keys of one mapping.
func (c *conversion) rewrite(keys []*outline.Site, edits ...change.Edit) {
	c.handled = append(c.handled, keys...)
	if !c.isBranched() {
		c.edits = append(c.edits, edits...)
		return
	}
	lines, ok := c.extent(keys...)
	if !ok {
		return
	}
	margin := keys[0].File.Margin(keys[0].Offset)
	condition, now := c.condition(keys[0]), splice.Edited(lines.File, lines.Span, edits...)
	opening := margin + "{{- if " + condition + " }}\n" + now + "\n" + margin + "{{- else }}"
	if now == "" {
		opening = margin + "{{- if not " + splice.Argument(condition) + " }}"
	}
	c.edits = append(c.edits, lines.Before(opening), lines.After(margin+"{{- end }}"))
}

// extent returns the lines of some keys of one mapping, and refuses where they do not stand together.
func (c *conversion) extent(keys ...*outline.Site) (splice.Lines, bool) {
	lines, ok := splice.Extent(keys, !keys[0].Parent.Guards.Within(keys[0].Guards) && len(keys) > 1)
	if !ok {
		c.refuse("the lines of %s are mixed with others", c.pathOf(keys[0]))
	}
	return lines, ok
}

// remove deletes a key and all that it holds.
func (c *conversion) remove(key *outline.Site) {
	c.claim.Drops = append(c.claim.Drops, beside(c.pathOf(key)...))
	switch lines, ok := c.extent(key); {
	case ok && c.isBranched():
		c.rewrite([]*outline.Site{key}, splice.Replace(lines.File, lines.Span, ""))
	case ok:
		c.rewrite([]*outline.Site{key}, lines.Delete())
	}
}

// rename gives a key another name.
func (c *conversion) rename(key *outline.Site, name string) {
	c.moves(key, c.pathOf(key.Parent).Child(name))
	c.rewrite([]*outline.Site{key}, splice.Replace(key.File, keySpan(key), name))
}

// moves claims that what a key holds arrives at a path.
func (c *conversion) moves(key *outline.Site, to change.Path) {
	c.claim.Moves = append(c.claim.Moves, change.Shift{From: beside(c.pathOf(key)...), To: beside(to...)})
}

// keySpan returns the span of a key's name.
func keySpan(key *outline.Site) tmpl.Span {
	return tmpl.Span{Start: key.Offset, End: key.Offset + strings.IndexByte(key.File.Text[key.Offset:], ':')}
}

// addBefore puts fields before a key, and addAfter after it. The lines are indented as if the key were not.
func (c *conversion) addBefore(key *outline.Site, lines ...string) {
	if !key.File.StartsLine(key.Offset) {
		c.addAfter(key, lines...)
		return
	}
	start := key.File.LineStart(key.Offset)
	at := splice.Lines{File: key.File, Span: tmpl.Span{Start: start, End: start}}.WithComments()
	c.edits = append(c.edits, at.Before(c.added(key, lines)))
}

func (c *conversion) addAfter(key *outline.Site, lines ...string) {
	end := key.File.LineEnd(key.Offset)
	if key.Opens() && len(key.Children) > 0 {
		held, _ := c.extent(key.Children...)
		end = held.End
	}
	c.edits = append(c.edits, splice.Insert(key.File, end, "\n"+c.added(key, lines)))
}

// added returns the text of new lines beside a key, and claims that their fields may appear.
func (c *conversion) added(key *outline.Site, lines []string) string {
	for _, line := range lines {
		if name, _, _ := strings.Cut(line, ":"); !strings.ContainsAny(name, " {") {
			c.claim.May = append(c.claim.May, beside(c.pathOf(key.Parent).Child(name)...))
		}
	}
	if c.isBranched() {
		lines = slices.Concat([]string{"{{- if " + c.condition(key) + " }}"}, lines, []string{"{{- end }}"})
	}
	return indented(key.Column-key.Shift, lines)
}

func indented(width int, lines []string) string {
	margin := splice.Spaces(width)
	return margin + strings.Join(lines, "\n"+margin)
}

// A nesting takes a key to a path below its mapping, with more lines before its last step.
type nesting struct {
	key  *outline.Site
	path change.Path
	more []string
	// written stands for the path's last step where an action prints that.
	written string
}

// nest moves keys of one mapping, which stand together, below a new key: the first step of their paths.
// What the mapping holds arrives at base.
func (c *conversion) nest(base change.Path, nestings ...nesting) {
	var keys []*outline.Site
	var edits []change.Edit
	for _, n := range nestings {
		keys = append(keys, n.key)
		c.moves(n.key, base.Child(n.path...))
		column, lines := n.key.Column-n.key.Shift, []string(nil)
		for depth, step := range n.path[1:] {
			margin := splice.Spaces(column + indentation*(depth+1))
			if depth < len(n.path)-2 {
				lines = append(lines, margin+step+":")
				continue
			}
			for _, line := range append(slices.Clip(n.more), cmp.Or(n.written, step)) {
				lines = append(lines, margin+line)
			}
		}
		name := tmpl.Span{Start: n.key.File.LineStart(n.key.Offset), End: keySpan(n.key).End}
		edits = append(edits, splice.Replace(n.key.File, name, strings.Join(lines, "\n")))
		if n.key.Opens() { // Of the edits that shift it, the first is that of its own line.
			edits = append(edits, splice.Shift(n.key, n.key.Column+indentation*(len(n.path)-1))[1:]...)
		}
	}
	if len(keys) == 0 {
		return
	}
	if lines, ok := c.extent(keys...); ok {
		first := nestings[0]
		c.claim.May = append(c.claim.May, beside(base.Child(first.path[0])...))
		header := lines.Before(indented(first.key.Column-first.key.Shift, []string{first.path[0] + ":"}))
		c.rewrite(keys, append([]change.Edit{header}, edits...)...)
	}
}

// indentation is the width of one level in new lines.
const indentation = 2

// checkDumps deals with the values that are printed whole into a part of the object whose shape changes.
// Those that the chart leaves empty get a warning; a default would have to be converted too.
func (c *conversion) checkDumps(site *outline.Site, hasOldShape func(string) bool) {
	for _, action := range actionsOf(site) {
		path := action.Print.Path()
		if values := action.Print.Expr.Values(); len(values) == 1 && action.Print.Dumps() {
			path = values[0].Path
		}
		switch {
		case action.Print.Position == outline.InKey:
		case path == nil:
			c.refuse("%s is printed in a way that cannot be converted", c.pathOf(site))
		case hasOldShape(fmt.Sprint(c.pass.Default(path))):
			c.refuse("the default of %s is printed as it is, and has the shape of %s", path, c.APIVersion)
		default:
			c.warn(change.MeaningDiffers, "%s is printed as it is, so those who set it must give it the shape of %s.",
				path, c.to.APIVersion)
		}
	}
}

// absorb takes over the edits of a conversion without branches, which all lie in the lines of some keys.
func (c *conversion) absorb(inner *conversion, keys ...*outline.Site) {
	c.err, c.handled = cmp.Or(c.err, inner.err), append(c.handled, inner.handled...)
	c.claim.May, c.claim.Drops = append(c.claim.May, inner.claim.May...), append(c.claim.Drops, inner.claim.Drops...)
	c.claim.Moves = append(c.claim.Moves, inner.claim.Moves...)
	c.rewrite(keys, inner.edits...)
}
