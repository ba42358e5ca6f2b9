package patterns

import (
	"slices"
	"strings"

	"chartmod/patterns/internal/depth"
	"chartmod/patterns/internal/splice"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/outline"
	"chartmod/rewrite/tmpl"
)

var nindent = &rewrite.Pattern{
	Name: "nindent",
	Doc: doc(`The first line of a value lands at another depth than the rest.

´indent´ indents every line, the first too. On a line that is indented already, after a key, or glued to the line
above, the first line lands apart from the others; a bare ´toYaml´ indents none but the first. A value of one line
hides the fault.

´´´diff
   annotations:
-    {{ toYaml .Values.annotations | indent 4 }}
+    {{- toYaml .Values.annotations | nindent 4 }}
´´´

The width is what the parent key, the siblings and the field's Kubernetes type call for. Where a checksum sees the
bytes, it is the one that keeps the first line's column.

Left alone: a helper that starts with a newline, base64, ´| trim´ where the columns agree, and text in a block scalar
that the chart shows as one line, as the indentation may be part of a script.`),
	Find: findNindents,
}

func findNindents(pass *rewrite.Pass) []change.Proposal {
	var proposals []change.Proposal
	isRagged := func(site *outline.Site) bool { return ragged(site) != "" && printsLines(pass, site) }
	for sites := range actions(pass, isRagged) {
		site := sites[0]
		var witnesses []change.Witness
		for _, caller := range sites {
			level, _ := depth.Meant(pass, caller)
			witnesses = append(witnesses, depth.Witness(pass, caller, level))
		}
		proposal := suspect(site, subject(site)+" "+ragged(site))
		for _, edits := range straighten(pass, site) {
			proposal.Candidates = append(proposal.Candidates, change.Candidate{Edits: edits, Witnesses: witnesses})
		}
		proposals = append(proposals, proposal)
	}
	return proposals
}

// ragged says how an action's first line is set apart from the rest, or returns "".
func ragged(site *outline.Site) string {
	p := site.Print
	dumps := p.Calls("toYaml", "mustToYaml", "toYamlPretty") || p.Value != nil && p.Dumps()
	hasComputedWidth := p.Indent == nil && p.Calls("indent", "nindent")
	switch {
	case unindented(site):
		return "is indented only on its first line"
	case p.Breaks(), p.Indent == nil && !dumps, hasComputedWidth:
		return ""
	case p.OneLine(), !endsLine(site), p.Helper != nil && p.Helper.Breaks() && !p.Calls("trim"):
		return ""
	case p.Position == outline.AfterKey:
		return "starts on the line of its key"
	case p.Position == outline.AfterText && site.File.StartsLine(site.Offset):
		return "is glued to the line above"
	case p.Position == outline.AfterText, p.First(site.Shift) == site.Column:
		return ""
	case p.Indent == nil || p.Indent.Trimmed:
		return "is indented only on its first line"
	default:
		return "is indented twice"
	}
}

// unindented reports whether an action with no call of indent starts an indented line, and prints text
// into a block scalar, or a helper whose later lines are less deep than its first.
func unindented(site *outline.Site) bool {
	p := site.Print
	startsIndentedLine := p.Position == outline.Alone && p.Lead != site.Shift
	if !startsIndentedLine || !endsLine(site) || !p.Only("tpl", "trim", "include") {
		return false
	}
	if !p.Inlined {
		return site.Block != nil && p.Value != nil && p.Helper == nil
	}
	var lines []*outline.Site
	for _, other := range site.Doc.Sites {
		if other.Caller == site && (other.Print == nil || other.Print.Breaks() || other.Print.Position == outline.Alone) {
			lines = append(lines, other)
		}
	}
	return len(lines) > 1 && lines[0].Column == p.Lead && lines[0].File.Margin(lines[0].Offset) == "" &&
		slices.ContainsFunc(lines[1:], func(line *outline.Site) bool {
			return line.Column == site.Shift && line.Kind != outline.Scalar
		})
}

// printsLines reports whether the chart gives a sign that an action prints more than one line.
func printsLines(pass *rewrite.Pass, site *outline.Site) bool {
	p := site.Print
	if p.Value == nil && p.Helper != nil {
		return p.Dumps() || p.Helper.Structured()
	} else if p.Value == nil {
		return p.Dumps() || fillsBlock(site)
	}
	shown, shape := pass.Shown(p.Path()), site.Type().Shape()
	isScalar := len(shown) > 0 && !slices.ContainsFunc(shown, change.Type.Collection)
	switch {
	case shape != "" && (p.Position == outline.AfterKey || p.Dumps() && site.Parent.Opens() && !shape.Collection()):
		return shape.Collection() // `file: {{ toYaml .text | indent 2 }}` opens a block scalar, and is sound
	case shape.Collection() && site.Parent.Opens():
		return true
	case p.Dumps() && p.Position == outline.AfterKey && site.Block != nil && len(shown) == 0:
		return false // it may well be text, whose bytes in the file would change
	case p.Dumps():
		return !isScalar && (len(shown) > 0 || p.Indent != nil || p.Position == outline.Alone)
	case site.Block != nil:
		return p.Indent != nil && fillsBlock(site) || showsLines(pass, p.Path())
	default:
		return showsLines(pass, p.Path()) || !isScalar && p.Position == outline.Alone
	}
}

// showsLines reports whether a value's default or example is a string of several lines.
func showsLines(pass *rewrite.Pass, path change.Path) bool {
	return slices.ContainsFunc([]any{pass.Default(path), pass.About(path).Example}, func(value any) bool {
		text, _ := value.(string)
		return strings.Contains(text, "\n")
	})
}

// fillsBlock reports whether an action is all that its block scalar holds.
func fillsBlock(site *outline.Site) bool {
	isBeside := func(other *outline.Site) bool { return other != site && !depth.Exclusive(other, site) }
	return site.Parent == site.Block && startsLine(site) && endsLine(site) &&
		!slices.ContainsFunc(site.Block.Children, isBeside)
}

// straighten returns the ways to put all of an action's lines at one depth, the plainest first.
func straighten(pass *rewrite.Pass, site *outline.Site) [][]change.Edit {
	p := site.Print
	level, fault := depth.Meant(pass, site)
	width, first := level.Column-site.Shift, p.First(site.Shift)-site.Shift
	var untrim []change.Edit
	if p.Indent != nil && p.Indent.Trimmed {
		// `trim` after the indent takes the line break away again.
		if edit, ok := splice.Without(site, callOf(site, "trim")); ok {
			untrim = append(untrim, edit)
		}
	}
	ways := [][]change.Edit{append(splice.Nindent(site, width), untrim...)}
	if p.Position == outline.AfterDash || untrim != nil {
		// - {{ toYaml . | indent 6 | trim }}
		inPlace := splice.Indent(site, "indent", p.Lead-site.Shift)
		if untrim == nil {
			inPlace = append(inPlace, splice.Insert(site.File, site.Node.Tag.Inner.End, " | trim"))
		}
		ways = slices.Insert(ways, 0, inPlace)
	}
	if tag := site.Node.Tag; width == 0 && p.Indent == nil && tag.TrimLeft && site.File.Margin(site.Offset) == "" {
		// Nobody writes `nindent 0` where it will do to drop the trim marker.
		untrimmed := splice.Replace(site.File, tmpl.Span{Start: tag.Start, End: tag.Inner.Start}, "{{ ")
		ways = slices.Insert(ways, 0, []change.Edit{untrimmed})
	}
	if level.Column == level.Parent.Column { // an empty list cannot be level with its key
		ways = append(ways, append(splice.Nindent(site, width+2), untrim...))
	}
	if p.Position != outline.Alone || fault != "" {
		return ways
	}
	if first != width {
		ways = append(ways, append(splice.Nindent(site, first), untrim...))
	}
	if site.File.StartsLine(site.Offset) && untrim == nil {
		// A trim marker would take blank lines above it too.
		ways = append(ways, append(splice.Indent(site, "indent", first), splice.Margin(site.File, site.Offset, 0)))
	}
	return ways
}
