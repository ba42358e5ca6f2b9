// Package glue proposes to part lines, and documents, that a template has joined.
package glue

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"chartmod/patterns/internal/splice"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/outline"
	"chartmod/rewrite/tmpl"
)

// A trim is a marker that takes away white space which YAML may need.
type trim struct {
	offset int
	edits  []change.Edit
	inline bool // it takes the space after a key or a dash
}

var (
	startsALine = regexp.MustCompile(`^(- |-$|---|[\w./"-]+:(\s|$))`)
	awaitsValue = regexp.MustCompile(`^\s*(-|(- )?[\w./"-]+:) +$`)
)

// trimsOf returns the markers of a file that join a key, an item or a value to what is before it.
func trimsOf(file *tmpl.File) (trims []trim) {
	for node := range tmpl.Walk(file.Nodes) {
		tags := []tmpl.Tag{node.Tag, node.Close}
		for _, branch := range node.Branches[min(1, len(node.Branches)):] {
			tags = append(tags, branch.Tag)
		}
		for _, tag := range tags {
			isFirst := node.Kind == tmpl.Define || strings.TrimSpace(file.Text[:tag.Start]) == ""
			next := strings.TrimLeft(file.Text[tag.End:], " \t\r\n")
			isBeforeALine := startsALine.MatchString(next) || strings.HasPrefix(next, "{{ ")
			if tag.TrimRight && file.EndsLine(tag.End) && isBeforeALine && (!isFirst || node.Kind == tmpl.Range) {
				trims = append(trims, trim{offset: tag.End, edits: keepRight(file, tag)})
			}
		}
		if printsInline(file, node) {
			left := splice.Replace(file, tmpl.Span{Start: node.Start + len("{{"), End: node.Start + len("{{-")}, "")
			before := file.Text[file.LineStart(node.Start):node.Start]
			if inline := awaitsValue.MatchString(before); inline || file.StartsLine(node.Start) {
				trims = append(trims, trim{node.Start, []change.Edit{left}, inline})
			}
		}
	}
	return trims
}

// keepRight takes a tag's right marker away. A tag on a line of its own gets the left one, so that no line is blank.
func keepRight(file *tmpl.File, tag tmpl.Tag) []change.Edit {
	edits := []change.Edit{splice.Replace(file, tmpl.Span{Start: tag.End - len("-}}"), End: tag.End - len("}}")}, "")}
	inner := file.Source(tag.Inner)
	isControl := slices.Contains([]string{"if", "else", "end", "with", "range"}, strings.Fields(inner + " .")[0])
	if isControl && !tag.TrimLeft && file.StartsLine(tag.Start) {
		edits = append(edits, splice.Replace(file, tmpl.Span{Start: tag.Start + len("{{"), End: tag.Inner.Start}, "- "))
	}
	return edits
}

// printsInline reports whether a node prints something with a left marker and no indentation of its own.
func printsInline(file *tmpl.File, node *tmpl.Node) bool {
	prints := node.Kind == tmpl.Template || node.Kind == tmpl.Action && len(node.Tag.Pipe.Decl) == 0
	return prints && node.Tag.TrimLeft && !strings.Contains(file.Source(node.Tag.Inner), "indent")
}

// maxTrims bounds the markers that are tried for one problem.
const maxTrims = 4

// anything is the region of all manifests. What was glued has no shape that could be compared.
var anything = []change.Region{{}}

func claim(problem rewrite.Problem) []change.Claim {
	want := change.Want{Gone: problem.Kind, Region: change.Region{Path: problem.Field}}
	return []change.Claim{{At: problem.Site.ID, Want: want, Drops: anything}}
}

// nearest returns the markers of a file that are nearest to an offset.
func nearest(file *tmpl.File, offset int) []trim {
	trims := trimsOf(file)
	distance := func(t trim) int { return max(t.offset-offset, offset-t.offset) }
	slices.SortStableFunc(trims, func(a, b trim) int { return cmp.Compare(distance(a), distance(b)) })
	return trims[:min(len(trims), maxTrims)]
}

// Trims returns the candidates that take away a marker near a problem, or all those after keys.
func Trims(problem rewrite.Problem) (candidates []change.Candidate) {
	trims := nearest(problem.Site.File, problem.Offset)
	if call := problem.Site.Caller; call != nil && call.File != problem.Site.File { // It may be joined to what follows.
		trims = append(trims, nearest(call.File, call.Offset)...)
	}
	for _, t := range trims {
		candidates = append(candidates, change.Candidate{Edits: t.edits, Claims: claim(problem)})
	}
	if len(trims) > 1 && trims[0].inline && trims[1].inline {
		both := slices.Concat(trims[0].edits, trims[1].edits)
		candidates = append(candidates, change.Candidate{Edits: both, Claims: claim(problem)})
	}
	return candidates
}

// Values returns, for each mapping with lines such as `name: {{- .Values.name }}`, a site and the candidate that keeps
// their spaces. Where the types are not known, no problem shows that the mapping has become a string.
func Values(pass *rewrite.Pass) (sites []*outline.Site, candidates []change.Candidate) {
	parents, seen := map[*outline.Site]int{}, map[outline.Place]bool{}
	for _, site := range pass.Sites {
		if site.Print == nil || site.Doc.Detached || site.Block != nil || seen[site.Place()] {
			continue
		}
		file, line := site.File, site.File.Text[site.File.LineStart(site.Offset):site.Offset]
		key, isKey := strings.CutSuffix(strings.TrimSpace(line), ":")
		if !isKey || !awaitsValue.MatchString(line) || !printsInline(file, site.Node) || site.Print.Dumps() {
			continue
		}
		parent := site.Parent
		for parent.Kind != outline.Root && file.LineStart(parent.Offset) == file.LineStart(site.Offset) ||
			parent.Kind == outline.Scalar {
			parent = parent.Parent
		}
		if _, known := parents[parent]; !known {
			parents[parent], sites, candidates = len(sites), append(sites, site), append(candidates, change.Candidate{})
		}
		c := &candidates[parents[parent]]
		marker := tmpl.Span{Start: site.Node.Start + len("{{"), End: site.Node.Start + len("{{-")}
		c.Edits, seen[site.Place()] = append(c.Edits, splice.Replace(file, marker, "")), true
		claim := change.Claim{
			At: site.ID, Want: change.Want{Region: change.Region{Path: parent.Path().Child(key)}},
			Drops: []change.Region{{Path: parent.Path()}},
		}
		if site.Print.Value != nil {
			claim.Given = []change.Setting{{Path: site.Print.Path(), Form: change.Set}}
			claim.Ends = []change.Form{change.Garbled, change.Zero}
		}
		c.Claims = append(c.Claims, claim)
	}
	return sites, candidates
}
