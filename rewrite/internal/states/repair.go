package states

import (
	"errors"
	"slices"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/render"
	"chartmod/rewrite/outline"
	"chartmod/rewrite/tmpl"
)

// maxRepairs is how many errors of one template are repaired in a row.
const maxRepairs = 12

// Repair adds the values that a template needs before it renders at all: those
// of `required`, nil parents, words that the YAML cannot do without. It keeps
// the guards, and returns the best state that it found, with its output.
func (s *Solver) Repair(state State, template string, run Run, keep ...*outline.Guard) (State, *render.Output) {
	out := run(state)
	for range maxRepairs {
		failure, ok := errors.AsType[*render.Failure](out.Err)
		if !ok {
			break
		}
		next := s.mend(state, template, failure, keep)
		if next.Key == state.Key {
			return state, out
		}
		state, out = next, run(next)
	}
	better := func(next State, score func(*render.Output) int) {
		for _, guards := range keep {
			if holds, _ := s.Holds(guards, next); !holds {
				return
			}
		}
		if again := run(next); again.Err == nil && score(again) < score(out) && again.Broken() <= out.Broken() {
			state, out = next, again
		}
	}
	if out.Err == nil && len(out.Bypassed) > 0 {
		better(s.satisfy(state, template, keep), func(o *render.Output) int { return len(o.Bypassed) })
	}
	if out.Err == nil && out.Broken() > 0 {
		better(s.fillWords(state, template), (*render.Output).Broken)
	}
	return state, out
}

// ReadsAt returns the reads on each line of an error's trail, the innermost line first.
func (s *Solver) ReadsAt(template string, failure *render.Failure) [][]*outline.Read {
	reads := slices.Clip(s.Outline.ReadsIn(template))
	for _, step := range failure.Trail { // a checksum includes another template
		if step.File != template {
			reads = append(reads, s.Outline.ReadsIn(step.File)...)
		}
	}
	var byLine [][]*outline.Read
	for _, step := range slices.Backward(failure.Trail) {
		var line tmpl.Span
		byLine = append(byLine, slices.DeleteFunc(slices.Clone(reads), func(read *outline.Read) bool {
			if read.File.Name != step.File || read.Expr.Node == nil {
				return true
			}
			if line.End == 0 {
				for range step.Line {
					line = tmpl.Span{Start: line.End, End: read.File.NextLine(line.End)}
				}
			}
			return !line.Holds(int(read.Expr.Node.Position()))
		}))
	}
	return byLine
}

// mend sets the values that are missing on the innermost line of an error that
// reads any. Where none is, it takes another way at a condition around that line.
func (s *Solver) mend(state State, template string, failure *render.Failure, keep []*outline.Guard) State {
	lines := s.ReadsAt(template, failure)
	for depth, reads := range lines {
		next := state
		for _, read := range reads {
			if Get(next.Values, read.Path) == nil {
				next = s.supply(next, read, failure, depth > 0)
			}
		}
		if next.Key != state.Key {
			return next
		}
	}
	if len(keep) == 0 { // no site is wanted, so another way might just render nothing
		return state
	}
	for _, read := range slices.Concat(lines...) {
		if holds, _ := s.Holds(read.Guards, state); !holds {
			continue
		}
		for _, guard := range slices.Backward(read.Guards.All()) {
			if next, _ := s.First(state, append(slices.Clip(keep), Not(guard))...); next.Key != state.Key {
				return next
			}
		}
	}
	return state
}

// supply gives a value that is missing. One that is handed to a helper may be a section that the helper reads.
func (s *Solver) supply(state State, read *outline.Read, failure *render.Failure, handed bool) State {
	switch parent := read.Path.Parent(); {
	case !failure.NilPointer:
		return s.With(state, read.Path, s.Fill(read.Path, state))
	case len(parent) > 0 && Get(state.Values, parent) == nil:
		return s.With(state, parent, map[string]any{})
	case handed:
		return s.With(state, read.Path, map[string]any{})
	default:
		return state
	}
}

// satisfy meets the template's calls of required and fail.
func (s *Solver) satisfy(state State, template string, keep []*outline.Guard) State {
	for _, demand := range s.Outline.Demands[template] {
		if holds, known := s.Holds(demand.Guards, state); !holds || !known && demand.Needs == nil {
			continue
		}
		search := s.search()
		way := search.avoid(demand.Guards)
		if demand.Needs != nil {
			way = search.truth(demand.Needs, true)
		}
		all(way, all(each(keep, search.guards)...))(state, func(next State) bool {
			if holds, _ := search.holds(demand.Guards, next); holds && demand.Needs == nil {
				return false
			}
			state = next
			return true
		})
	}
	return state
}

// fillWords sets the empty values that the template prints as part of a line.
func (s *Solver) fillWords(state State, template string) State {
	next := state
	for _, read := range s.Outline.ReadsIn(template) {
		value := Get(next.Values, read.Path)
		isMissingWord := read.Use == outline.Dumped && (value == nil || value == "") && !s.dumpedAsLines(read.Path)
		if holds, _ := s.Holds(read.Guards, state); holds && isMissingWord {
			next = s.With(next, read.Path, render.Placeholder)
		}
	}
	return next
}

func (s *Solver) dumpedAsLines(path change.Path) bool {
	for _, site := range s.Outline.PrintsOf(path) {
		if site.Print.Indent != nil || site.Print.Dumps() {
			return true
		}
	}
	return false
}
