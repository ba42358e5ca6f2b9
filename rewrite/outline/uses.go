package outline

import (
	"regexp"
	"slices"
	"strings"

	"chartmod/rewrite/tmpl"
)

// Uses returns the conditions of the steps that depend on some steps of one template: through a variable, the dot, a
// condition or a helper's argument, also where a helper hands the result on. It errs on the side of too many.
func (o *Outline) Uses(sources []*Step) (uses []*Guard) {
	f := flow{variables: map[variableIn]bool{}, controls: map[*tmpl.Node]bool{}, handedUpTo: -1}
	isSource := func(step *Step) bool { return slices.Contains(sources, step) }
	for _, step := range o.StepsOf(sources[0].Template) {
		if step.Expr == nil && (step.Opens != nil || strings.TrimSpace(step.File.Source(step.Span)) == "") {
			continue
		}
		depends := f.reaches(step)
		if depends {
			uses = append(uses, step.Guards)
		}
		if step.Expr != nil && (depends || isSource(step) || slices.ContainsFunc(o.Called(step), isSource)) {
			f.spread(step)
		}
	}
	return uses
}

// A flow is what depends on some steps so far.
type flow struct {
	variables  map[variableIn]bool
	controls   map[*tmpl.Node]bool
	handedUpTo int // the last step of the helpers that have got a computed argument
}

type variableIn struct {
	file *tmpl.File
	name string
}

var (
	variableName = regexp.MustCompile(`\$\w+`)
	// assignment is the part of a tag whose variables it declares, assigns, or changes in place.
	assignment = regexp.MustCompile(`^[^"|(]*=|\b(set|unset|merge\w*|mustMerge\w*)\s+\$\w+`)
)

func (f *flow) reaches(step *Step) bool {
	isOpened := func(g *Guard) bool { return g.Branch != nil && f.controls[g.Branch.Of] }
	if step.index <= f.handedUpTo || slices.ContainsFunc(step.Guards.All(), isOpened) {
		return true
	}
	isChanged := func(name string) bool { return f.variables[variableIn{step.File, name}] }
	return step.Expr != nil && slices.ContainsFunc(variableName.FindAllString(step.File.Source(step.Span), -1), isChanged)
}

func (f *flow) spread(step *Step) {
	if step.Opens != nil {
		f.controls[step.Opens.Branch.Of] = true
	}
	for _, part := range assignment.FindAllString(step.File.Source(step.Span), -1) {
		for _, name := range variableName.FindAllString(part, -1) {
			f.variables[variableIn{step.File, name}] = true
		}
	}
	step.Expr.Visit(func(e *Expr) {
		if _, isInclude := e.Included(); isInclude && !e.Args[1].IsRoot() {
			f.handedUpTo = max(f.handedUpTo, step.last)
		}
	})
}
