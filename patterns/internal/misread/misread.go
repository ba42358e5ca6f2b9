// Package misread finds the values that templates read in the place of others, and writes the edits that read the
// right one and keep the wrong one working.
package misread

import (
	"go/token"
	"slices"
	"strconv"
	"strings"
	"text/template/parse"

	"chartmod/patterns/internal/splice"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/outline"
	"chartmod/rewrite/tmpl"
)

// A Misreading is some operands that name one value, where the chart means another.
type Misreading struct {
	Read, Meant change.Path
	Operands    []outline.Operand // for every caller
	// Doubt says why the chart does not tell what to write, or is "".
	Doubt string
}

// shared returns how many steps two paths start with.
func shared(a, b change.Path) (count int) {
	for count < min(len(a), len(b)) && a[count] == b[count] {
		count++
	}
	return count
}

// spells reports whether an operand writes those steps of its value in which another path differs from it.
func spells(o outline.Operand, meant change.Path) bool {
	_, fields, ok := o.Written()
	isOdd := func(step string) bool { return !token.IsIdentifier(step) && !token.IsKeyword(step) }
	common := shared(o.Path, meant)
	wrong := o.Path[common:]
	return ok && len(wrong) > 0 && len(fields) >= len(wrong) && wrong.Equal(fields[len(fields)-len(wrong):]) &&
		!slices.ContainsFunc(meant[common:], isOdd)
}

// Write returns an operand for some fields of a variable, or of the dot for "".
// The last `absent` sections may be missing, and are read as (.Values.agent).key.
func Write(variable string, fields []string, absent int) string {
	text := variable
	for i, field := range fields {
		if i >= len(fields)-absent && text != "" {
			text = "(" + text + ")"
		}
		text += "." + field
	}
	if text == "" {
		return "."
	}
	return text
}

// AbsentSections returns how many of the sections above a value the defaults lack.
func AbsentSections(pass *rewrite.Pass, path change.Path) (count int) {
	for section := path.Parent(); len(section) > 0 && pass.Default(section) == nil; section = section.Parent() {
		count++
	}
	return count
}

// A pair is the two values of a misreading, as one operand would write them.
type pair struct {
	outline.Operand
	variable    string
	fields      []string
	absent      int // the sections of the misread value that may be missing
	read, meant string
}

// pairAt writes both values. With nilSafe, the sections that only the meant one has may be null.
func (m Misreading) pairAt(pass *rewrite.Pass, o outline.Operand, nilSafe bool) pair {
	variable, fields, _ := o.Written()
	common := shared(m.Read, m.Meant)
	p := pair{Operand: o, variable: variable, fields: fields}
	p.absent = min(AbsentSections(pass, m.Read), len(m.Read)-common-1)
	p.read = Write(variable, fields, p.absent)
	absent := AbsentSections(pass, m.Meant)
	if nilSafe {
		absent = max(absent, len(m.Meant)-common-1)
	}
	p.meant = Write(variable, slices.Concat(fields[:len(fields)-len(m.Read)+common], m.Meant[common:]), absent)
	return p
}

// isCondition reports whether the operand is all that an `if` asks for.
func (p pair) isCondition() bool {
	return len(p.Calls) == 0 && p.Step.Opens != nil && p.Step.Opens.Branch.Kind == tmpl.If
}

// inPlace writes a pipeline where the operand stands. It needs no parentheses where the operand starts one.
func (p pair) inPlace(pipeline string) string {
	isArgument := func(call *outline.Expr) bool {
		command, ok := call.Node.(*parse.CommandNode)
		return !ok || slices.Contains(command.Args, p.Node)
	}
	if len(p.Calls) > 0 && isArgument(p.Calls[len(p.Calls)-1]) {
		return "(" + pipeline + ")"
	}
	return pipeline
}

func (p pair) either(first, second string) string {
	if p.isCondition() {
		return "or " + first + " " + second
	}
	return p.inPlace(first + " | default " + second)
}

// A Form is a way to read the meant value where another was read.
type Form func(pair) string

// Plainly reads only the meant value.
func Plainly(p pair) string { return p.meant }

// ReadFirst reads the meant value where the misread one is empty.
func ReadFirst(p pair) string { return p.either(p.read, p.meant) }

// MeantFirst reads the misread value where the meant one is empty.
func MeantFirst(p pair) string { return p.either(p.meant, p.read) }

// ReadIfThere reads the meant value where the misread key is not there, which keeps its 0 and false.
func ReadIfThere(p pair) string {
	last := len(p.fields) - 1
	section := Write(p.variable, p.fields[:last], max(p.absent-1, 0))
	if p.absent > 0 {
		section = "(" + section + " | default dict)"
	}
	return p.inPlace(strings.Join(
		[]string{"hasKey", section, strconv.Quote(p.fields[last]), "| ternary", p.read, p.meant}, " "))
}

// Proposal offers some forms, the plainest first. Each must give the meant value the effect that the misread one
// has today, wherever the given settings hold.
func (m Misreading) Proposal(
	pass *rewrite.Pass, message string, given []change.Setting, forms ...Form,
) change.Proposal {
	first := m.Operands[0].Place()
	proposal := change.Proposal{File: first.File, Offset: first.Offset, Message: message, Reason: m.Doubt}
	if m.Doubt != "" {
		return proposal
	}
	claims := m.claims(pass, given)
	proposal.Suspect = true
	for _, form := range forms {
		for _, nilSafe := range []bool{false, true} {
			edits := Edits(m.Operands, func(o outline.Operand) string { return form(m.pairAt(pass, o, nilSafe)) })
			isSame := func(c change.Candidate) bool { return slices.Equal(c.Edits, edits) }
			if len(claims) > 0 && !slices.ContainsFunc(proposal.Candidates, isSame) {
				proposal.Candidates = append(proposal.Candidates, change.Candidate{Edits: edits, Claims: claims})
			}
		}
	}
	return proposal
}

// claims returns one for each template that reads the value: at a site that prints it, where there is one.
func (m Misreading) claims(pass *rewrite.Pass, given []change.Setting) (claims []change.Claim) {
	var templates []string
	for _, o := range m.Operands {
		template, site := o.Step.Template, SiteOf(pass, o.Step)
		if site == nil || slices.Contains(templates, template) {
			continue
		}
		prints := pass.PrintsOf(m.Read)
		if i := slices.IndexFunc(prints, func(s *outline.Site) bool { return s.Doc.Template == template }); i >= 0 {
			site = prints[i]
		}
		want := change.Want{Value: m.Meant, Like: m.Read}
		templates, claims = append(templates, template), append(claims, change.Claim{At: site.ID, Given: given, Want: want})
	}
	return claims
}

// SiteOf returns the first site that is printed from a step on, or nil.
func SiteOf(pass *rewrite.Pass, step *outline.Step) *outline.Site {
	return pass.SiteFrom(step, step.Start)
}

// Edits replaces each operand once, however many callers reach it.
func Edits(operands []outline.Operand, text func(outline.Operand) string) (edits []change.Edit) {
	done := map[outline.Place]bool{}
	for _, o := range operands {
		if !done[o.Place()] {
			done[o.Place()], edits = true, append(edits, splice.Replace(o.Step.File, o.Span(), text(o)))
		}
	}
	return edits
}

// fallsBack reports whether an operand is one of several that a pipeline chooses from, and another is the value.
func fallsBack(o outline.Operand, other change.Path) bool {
	var offers func(e *outline.Expr) bool
	offers = func(e *outline.Expr) bool {
		chooses := e.Is("default", "or", "coalesce", "ternary", "merge", "mergeOverwrite", "concat", "list")
		return e.Op == outline.Value && e.Path.Equal(other) || chooses && slices.ContainsFunc(e.Args, offers)
	}
	return slices.ContainsFunc(o.Calls, offers)
}

// byValue groups the operands that match and that name a value, the same for every caller, by that value.
func byValue(pass *rewrite.Pass, match func(outline.Operand) bool) (groups [][]outline.Operand) {
	var found []outline.Operand
	paths := map[parse.Node]change.Path{}
	for _, o := range pass.Operands() {
		if o.Op == outline.Value && len(o.Path) > 0 && !slices.Contains(o.Path, change.Each) && match(o) {
			found, paths[o.Node] = append(found, o), o.Path
		}
	}
	for _, o := range pass.Operands() {
		if path := paths[o.Node]; path != nil && (o.Op != outline.Value || !path.Equal(o.Path)) {
			paths[o.Node] = nil
		}
	}
	index := map[string]int{}
	for _, o := range found {
		if paths[o.Node] == nil {
			continue
		}
		i, known := index[o.Path.String()]
		if !known {
			i, index[o.Path.String()], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], o)
	}
	return groups
}

// onlyTested reports whether the templates ask for a value, and never use what it holds.
func onlyTested(pass *rewrite.Pass, path change.Path) bool {
	isUse := func(read *outline.Read) bool { return read.Use != outline.Tested }
	reads := pass.ReadsOf(path)
	return len(reads) > 0 && !slices.ContainsFunc(reads, isUse) && len(pass.ReadsBelow(path)) == 0
}

// IsEmpty reports whether a default is null, an empty string or an empty collection.
func IsEmpty(value any) bool {
	object, isObject := value.(map[string]any)
	list, isList := value.([]any)
	return value == nil || value == "" || isObject && len(object) == 0 || isList && len(list) == 0
}

// declares reports whether the defaults have a key, be it null.
func declares(pass *rewrite.Pass, path change.Path) bool {
	defaults, _ := pass.Default(nil).(map[string]any)
	_, declared := path.In(defaults)
	return declared
}
