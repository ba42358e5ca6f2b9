package outline

import (
	"slices"
	"strconv"
	"text/template/parse"

	"chartmod/rewrite/change"
	"chartmod/rewrite/tmpl"
)

// A Step is one tag, or one run of text, as one caller reaches it. Unlike a
// site it need not print anything: conditions and assignments are steps too.
type Step struct {
	File *tmpl.File
	tmpl.Span
	Template string       // the file whose render takes the step
	In       *tmpl.Branch // the branch or helper that holds it; nil at the top of a file
	Guards   *Guard
	Opens    *Guard // for a tag of an if, with or range: the condition that it belongs to
	Expr     *Expr  // nil for text, and for a tag without a pipeline
	Scope    Scope

	pipe        *parse.PipeNode // of its tag
	treatment   string          // once it has been asked for
	part        *Outline        // of its template alone, whose sites and steps the numbers below count
	site        int             // the first site that is printed from here on
	index, last int             // the steps between these are those of the helpers that it calls
}

// step notes a step. The caller ends it once the helpers that it calls are walked.
func (w *walker) step(span tmpl.Span, in *tmpl.Branch, e *Expr, f frame) *Step {
	step := &Step{File: f.file, Span: span, Template: w.template, In: in, Guards: f.guards, Expr: e, site: len(w.Sites)}
	step.Scope, step.part = f.scope, w.Outline
	step.index, step.last = len(w.Steps), len(w.Steps)
	w.Steps = append(w.Steps, step)
	return step
}

func (w *walker) end(step *Step) { step.last = len(w.Steps) - 1 }

// enter walks a helper. Its define and its end are steps too, as their trim markers count.
func (w *walker) enter(h *Helper, f frame) {
	w.calls = append(w.calls, h)
	w.step(h.Node.Tag.Span, h.Node.Branches[0], nil, f)
	w.nodes(h.body(), f)
	w.step(h.Node.Close.Span, h.Node.Branches[0], nil, f)
	w.calls = w.calls[:len(w.calls)-1]
}

// Treatment is the same for two steps that do the same with the same values, however they indent the result.
func (s *Step) Treatment() string {
	if e := s.Expr; e != nil && s.treatment == "" {
		for e.Is("indent", "nindent", "trim") && len(e.Args) > 0 {
			e = e.Args[len(e.Args)-1]
		}
		if s.treatment = e.identity(); s.Opens != nil {
			s.treatment += strconv.Itoa(int(s.Opens.Branch.Kind))
		}
		// `(.Values.a).b` and `.Values.a.b` are one value, but only the first is read where a is null.
		for _, value := range e.Values() {
			if len(value.Path) > 1 && value.Node != nil {
				s.treatment += " " + value.Node.String()
			}
		}
	}
	return s.treatment
}

// Called returns the steps of the chart's own helpers that a step calls, at any depth.
func (o *Outline) Called(step *Step) []*Step { return step.part.Steps[step.index+1 : step.last+1] }

// StepsOf returns the steps that the render of a template takes.
func (o *Outline) StepsOf(template string) []*Step { return o.stepsOf[template] }

// Inputs returns the values that the actions beside a key read, those in helpers too.
func (o *Outline) Inputs(key *Site) (paths []change.Path) {
	for _, child := range key.Children {
		if child.Print != nil {
			paths = append(paths, o.ValuesOf(child.Print.Expr)...)
		}
	}
	return paths
}

// ValuesOf returns the values that an expression reads, those in the helpers that it calls too.
func (o *Outline) ValuesOf(e *Expr) (paths []change.Path) {
	e.Visit(func(e *Expr) {
		if e.Op == Value {
			paths = append(paths, e.Path)
		} else if expansion := o.Expand(e); expansion != nil {
			for _, read := range expansion.Reads {
				paths = append(paths, read.Path)
			}
		}
	})
	return paths
}

// Hashes returns the steps of a template that take a checksum.
func (o *Outline) Hashes(template string) []*Step {
	if o.hashes == nil {
		o.hashes = map[string][]*Step{}
		for _, step := range o.Steps {
			if step.Expr != nil && step.Expr.Calls("sha256sum", "sha1sum", "sha512sum", "adler32sum") {
				o.hashes[step.Template] = append(o.hashes[step.Template], step)
			}
		}
	}
	return o.hashes[template]
}

// StepsAt returns the steps that overlap a span of a file. An empty span is in the step that goes on after it.
func (o *Outline) StepsAt(file string, span tmpl.Span) []*Step {
	if o.stepsIn == nil {
		o.stepsIn = map[string][]*Step{}
		for _, step := range o.Steps {
			o.stepsIn[step.File.Name] = append(o.stepsIn[step.File.Name], step)
		}
	}
	var steps []*Step
	for _, step := range o.stepsIn[file] {
		endsFile := span.Start == step.End && step.End == len(step.File.Text) && !IsPartial(file)
		if step.Start < max(span.End, span.Start+1) && span.Start < step.End || endsFile {
			steps = append(steps, step)
		}
	}
	return steps
}

// SitesOf returns the sites that a step prints itself.
func (o *Outline) SitesOf(step *Step) []*Site {
	rest := step.part.Sites[step.site:]
	isElsewhere := func(s *Site) bool { return s.File != step.File || !step.Holds(s.Offset) }
	if end := slices.IndexFunc(rest, isElsewhere); end >= 0 {
		return rest[:end]
	}
	return rest
}

// SiteFrom returns the first site that a step's template prints from an offset in the step on.
// At the end of a template it returns the last site, and nil where there is none.
func (o *Outline) SiteFrom(step *Step, offset int) *Site {
	sites := step.part.Sites
	rest := sites[step.site:]
	i := slices.IndexFunc(rest, func(s *Site) bool {
		return s.File != step.File || s.Offset >= offset || s.Offset < step.Start
	})
	if i < 0 {
		i = len(rest)
	}
	for _, at := range []int{step.site + i, step.site + i - 1} {
		if at >= 0 && at < len(sites) {
			return sites[at]
		}
	}
	return nil
}
