// Package inspect finds a chart's faults by running it. It renders every branch in own and documented states,
// checks each render, and leads each problem back to its source line.
package inspect

import (
	"cmp"
	"maps"
	"slices"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/render"
	"chartmod/rewrite/internal/states"
	"chartmod/rewrite/outline"
	"chartmod/rewrite/tmpl"
)

// A Problem is something that is wrong with a render, at the line that has caused it.
type Problem struct {
	Kind     change.ProblemKind
	Template string      // whose render has it
	Field    change.Path // from the root of the manifest; nil where the render fails
	Value    any         // what stands there
	Stops    bool        // the template stops with an error, rather than print something wrong
	Message  string
	With     string // the fewest values that show it, in words
	Command  string // a helm command that shows it
	// NeedsAStrayKey is set where one of those values is one that the chart reads, and nowhere speaks of.
	NeedsAStrayKey bool
	// NeedsASample is set where one of them is made up.
	NeedsASample bool

	outline.Place
	// Site is what is printed at that place, or nil. Other is the first of two keys, or the name of the object that
	// a reference should have.
	Site, Other *outline.Site
	// Renamer is the value that gives that object another name.
	Renamer change.Path

	other        outline.Place
	state        states.State
	needsNothing bool // that state is the defaults
}

// Remedy says what a user can do where no edit mends the problem.
func (p Problem) Remedy() string { return "Mend it by hand. To see it: " + p.Command }

// FailsWithDefaults reports whether the problem is a failure that needs no other value, cluster or release.
func (p Problem) FailsWithDefaults() bool { return p.Kind == change.Fails && p.needsNothing }

// SharesCause reports whether another problem is of the same kind and mapping, and shows with the same values.
func (p Problem) SharesCause(other Problem) bool {
	isBeside := len(p.Field) > 0 && len(other.Field) > 0 && p.Field.Parent().Equal(other.Field.Parent())
	return isBeside && p.Kind == other.Kind && p.File == other.File && p.With == other.With && p.Kind != change.Dangling
}

// maxRenders is the budget of one chart. What it does not reach is named in the report.
const maxRenders = 4000

// An Inspection finds the problems of a chart when it is first asked, and again where an edit may have changed them.
type Inspection struct {
	*states.Chart

	marked      *render.Source       // with every branch marked
	found       map[string][]Problem // by template
	failed      map[string]bool      // the templates in which some failure may have hidden a problem
	made        map[identity]bool    // the objects that some render has had
	isEdited    bool                 // since the branches were counted
	all         []Problem
	listed      *outline.Outline // whose sites those have
	ran         map[outline.Place]bool
	branches    []outline.Place
	followed    map[*tmpl.Branch]bool // those of helpers, which get their states from the first caller
	definitions map[[2]string]definition
	renders     int
	leftOut     []string // the templates for which the budget did not last
	lines       map[string]*render.Source
}

// Problems returns each problem once, in the order of the templates.
func (n *Inspection) Problems() []Problem {
	if n.found == nil {
		n.found, n.ran, n.followed = map[string][]Problem{}, map[outline.Place]bool{}, map[*tmpl.Branch]bool{}
		n.failed, n.made = map[string]bool{}, map[identity]bool{}
	}
	if n.listed == n.Outline {
		return n.all
	}
	type cause struct {
		outline.Place
		kind change.ProblemKind
	}
	n.all, n.listed = nil, n.Outline
	seen := map[cause]bool{}
	for _, template := range append(n.templates(), acrossTemplates) {
		if _, known := n.found[template]; !known {
			n.found[template] = n.inspect(template)
		}
		for _, p := range n.found[template] {
			if id := (cause{p.Place, p.Kind}); !seen[id] {
				p.Site, p.Other = n.siteAt(p.Template, p.Place), n.siteAt("", p.other)
				seen[id], n.all = true, append(n.all, p)
			}
		}
	}
	return n.all
}

// acrossTemplates stands for the problems that no one template has.
const acrossTemplates = ""

func (n *Inspection) templates() []string {
	if n.Loaded.Library {
		return nil
	}
	return slices.DeleteFunc(n.Source.Names(), outline.IsPartial)
}

// Done reports whether the chart has been inspected.
func (n *Inspection) Done() bool { return n.found != nil }

// Edited forgets the problems that edits may have mended or moved. A template that has neither had a problem nor
// failed is not rendered again, as a proved edit brings none.
func (n *Inspection) Edited(templates, files []string) {
	maps.DeleteFunc(n.found, func(template string, problems []Problem) bool {
		return n.failed[template] && slices.Contains(templates, template) ||
			slices.ContainsFunc(problems, func(p Problem) bool {
				return slices.Contains(templates, p.Template) || slices.Contains(files, p.File) ||
					slices.Contains(files, p.other.File)
			})
	})
	n.isEdited = n.Done()
	n.marked, n.lines = nil, nil
	clear(n.followed)
}

// Faulty returns the states that show a template's problems, if the chart has been inspected.
func (n *Inspection) Faulty(template string) (all []states.State) {
	for _, p := range slices.Concat(n.found[template], n.found[acrossTemplates]) {
		if p.Template == template {
			all = append(all, p.state)
		}
	}
	return all
}

// Branches returns how many branches the chart had when it was inspected, and those that did not run.
// It also returns the templates for which the budget of renders did not last.
func (n *Inspection) Branches() (count int, unreached []outline.Place, leftOut []string) {
	unreached = slices.DeleteFunc(slices.Clone(n.branches), func(place outline.Place) bool { return n.ran[place] })
	return len(n.branches), unreached, n.leftOut
}

// source returns the templates with each branch marked.
func (n *Inspection) source() *render.Source {
	if n.marked != nil {
		return n.marked
	}
	var marks states.Marks
	seen := map[*tmpl.Branch]bool{}
	for _, step := range n.Outline.Steps {
		if !isConditional(step.In) || seen[step.In] {
			continue
		}
		seen[step.In] = true
		marks.Branch(step.File, step.In)
		if !n.isEdited {
			n.branches = append(n.branches, outline.Place{File: step.File.Name, Offset: step.In.Tag.Start})
		}
	}
	pending := slices.DeleteFunc(n.templates(), func(name string) bool {
		_, known := n.found[name]
		return known
	})
	n.marked = marks.On(n.Source, pending...)
	return n.marked
}

func isConditional(branch *tmpl.Branch) bool {
	return branch != nil && branch.Kind != tmpl.Define && branch.Kind != tmpl.Block
}

// run renders a template, and counts the render against the budget.
func (n *Inspection) run(template string) states.Run {
	return func(state states.State) *render.Output {
		n.renders++
		return n.In(n.source(), template)(state)
	}
}

// inspect returns the problems of one template.
func (n *Inspection) inspect(template string) []Problem {
	if template == acrossTemplates {
		return n.danglingNames()
	}
	steps := n.Outline.StepsOf(template)
	n.source() // It counts the branches, of this template too.
	if n.needsAnAbsentChart(steps) {
		return nil
	}
	e := &examination{Inspection: n, template: template, steps: steps, seen: map[string][]states.State{}}
	e.taken, e.untaken = map[*tmpl.Branch]bool{}, map[string]*outline.Step{}
	for i, step := range steps {
		if isFirst := i == 0 || step.In != steps[i-1].In; isFirst && isConditional(step.In) {
			e.untaken[states.BranchMark(step.File, step.In)] = step
		}
	}
	var known []states.State
	for _, set := range n.Sets() {
		if set.Origin != states.FromUser {
			known = append(known, n.Of(set))
			e.examine(n.AsSettings(set))
		}
	}
	if n.renders > maxRenders {
		n.leftOut = append(n.leftOut, template)
		return e.problems
	}
	goals := n.goals(template, steps)
	for _, state := range n.Cover(goals, known) {
		e.examine(state)
	}
	e.seekTheRest(goals)
	slices.SortStableFunc(e.problems, func(a, b Problem) int {
		return cmp.Compare(len(a.state.Settings), len(b.state.Settings))
	})
	return e.problems
}

// needsAnAbsentChart reports whether some steps call a helper for which only a placeholder stands in.
func (n *Inspection) needsAnAbsentChart(steps []*outline.Step) (needs bool) {
	for _, step := range steps {
		if step.Expr != nil && len(n.Missing()) > 0 {
			step.Expr.Visit(func(e *outline.Expr) {
				name, _ := e.Included()
				needs = needs || slices.Contains(n.Missing(), name)
			})
		}
	}
	return needs
}

// siteAt returns the site that is written at a place, as a template or else any reaches it.
func (n *Inspection) siteAt(template string, place outline.Place) *outline.Site {
	sites := n.Outline.SitesAt(place)
	if len(sites) == 0 {
		return nil
	}
	return sites[max(0, slices.IndexFunc(sites, func(s *outline.Site) bool { return s.Doc.Template == template }))]
}
