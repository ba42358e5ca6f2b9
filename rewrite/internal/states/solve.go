package states

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/render"
	"chartmod/rewrite/internal/schema"
	"chartmod/rewrite/outline"
)

// A Solver builds states for one outline.
type Solver struct {
	Outline  *outline.Outline
	Defaults State
	Docs     func(change.Path) change.About
	Schema   func() *schema.Validator
	// Older is the solver of the version that this one is an edit of, which knows the values of the whole chart.
	Older *Solver
	// Samples are the values to give some keys, by their path, in place of a guess.
	Samples map[string]any
	Pinned  bool // no other version of Kubernetes counts
	Twins   Twins

	plenty  bool                  // a collection gets two entries or items, with words of its own
	fills   map[fillKey]any       // for this outline
	printed map[inclusion]printed // likewise
}

// For returns a solver like this one for another outline.
func (s *Solver) For(o *outline.Outline) *Solver {
	other := *s
	other.Outline, other.fills, other.printed = o, map[fillKey]any{}, map[inclusion]printed{}
	return &other
}

// A Search asks for a state in which some guards hold, and a template's output is good.
type Search struct {
	Template string
	Run      Run
	Good     func(*render.Output) bool // nil takes any that renders
	Guards   []*outline.Guard
}

// maxAnswers is how many of the solver's answers are rendered before a site counts as not reached.
const maxAnswers = 5

// Find answers a search, as near to a state as it can. Failing that, it returns the first output that it got, if any.
func (s *Solver) Find(from State, search Search) (State, *render.Output, bool) {
	var first *render.Output
	tried := 0
	for state := range s.Solve(from, search.Guards...) {
		state, out := s.Repair(state, search.Template, search.Run, search.Guards...)
		if out.Err == nil && (search.Good == nil || search.Good(out)) {
			return state, out, true
		}
		if first, tried = cmp.Or(first, out), tried+1; tried == maxAnswers {
			break
		}
	}
	return from, first, false
}

// Ways returns the first few answers of Solve.
func (s *Solver) Ways(from State, guards ...*outline.Guard) (ways []State) {
	for state := range s.solve(spareFuel, from, guards) {
		if ways = append(ways, state); len(ways) == maxAnswers {
			break
		}
	}
	return ways
}

// First returns the first answer of Solve.
func (s *Solver) First(from State, guards ...*outline.Guard) (State, bool) {
	for state := range s.solve(spareFuel, from, guards) {
		return state, true
	}
	return from, false
}

// OffTarget reports whether a condition asks only about the cluster, and does not hold on the target.
func (s *Solver) OffTarget(g *outline.Guard) bool {
	alone := &outline.Guard{Expr: g.Expr, Want: g.Want}
	free := *s
	free.Pinned = false
	_, onTarget := s.First(s.Defaults, alone)
	_, elsewhere := free.First(s.Defaults, alone)
	return elsewhere && !onTarget
}

// A goal is a step of the search. It calls next with each state in which it is
// met, until next returns true.
type goal func(state State, next func(State) bool) bool

// unsure lowers the rank of a state with a value that the chart may not offer, such as one of a type that only a test
// of types has suggested.
func unsure(state State, next func(State) bool) bool { return next(state.Ranked(Possible)) }

func met(state State, next func(State) bool) bool { return next(state) }

func all(goals ...goal) goal {
	if len(goals) == 0 {
		return met
	}
	return func(state State, next func(State) bool) bool {
		return goals[0](state, func(state State) bool { return all(goals[1:]...)(state, next) })
	}
}

func either(goals ...goal) goal {
	return func(state State, next func(State) bool) bool {
		return slices.ContainsFunc(goals, func(g goal) bool { return g(state, next) })
	}
}

func each[T any](things []T, f func(T) goal) []goal {
	goals := make([]goal, len(things))
	for i, thing := range things {
		goals[i] = f(thing)
	}
	return goals
}

// Solve yields states, as near to from as it can, in which the guards should hold.
func (s *Solver) Solve(from State, guards ...*outline.Guard) iter.Seq[State] {
	return s.solve(maxFuel, from, guards)
}

func (s *Solver) solve(fuel int, from State, guards []*outline.Guard) iter.Seq[State] {
	return func(yield func(State) bool) {
		search := &search{s, fuel}
		seen := map[string]bool{}
		all(each(guards, search.guards)...)(from, func(state State) bool {
			isUndone := func(g *outline.Guard) bool { // A later goal may have undone an earlier one.
				search.fuel -= settingFuel
				holds, _ := s.Holds(g, state)
				return !holds
			}
			if seen[state.ID()] || slices.ContainsFunc(guards, isUndone) {
				return false
			}
			seen[state.ID()] = true
			return !yield(state)
		})
	}
}

// Not returns a guard that holds where the guards around g do, and g does not.
func Not(g *outline.Guard) *outline.Guard {
	flipped := *g
	flipped.Want = !g.Want
	return &flipped
}

func (s *search) guards(g *outline.Guard) goal {
	return all(each(g.All(), func(g *outline.Guard) goal { return s.truth(g.Expr, g.Want) })...)
}

// avoid makes one of the guards fail, the innermost first.
func (s *search) avoid(g *outline.Guard) goal {
	return func(state State, next func(State) bool) bool {
		if holds, _ := s.holds(g, state); !holds {
			return next(state)
		}
		for at := g; at != nil; at = at.Outer {
			if s.truth(at.Expr, !at.Want)(state, next) {
				return true
			}
		}
		return false
	}
}

func (s *search) assign(path change.Path, value any) goal {
	return func(state State, next func(State) bool) bool {
		s.fuel -= settingFuel
		return s.fuel > 0 && next(s.With(state, path, value))
	}
}

// unless does nothing where the expression is as wanted, and else what ways
// builds. Where only a render can tell, it tries both.
func (s *search) unless(e *outline.Expr, wanted func(any) bool, ways func(State) goal) goal {
	return func(state State, next func(State) bool) bool {
		value, known := s.eval(e, state)
		if known && wanted(value) {
			return next(state)
		}
		return s.fuel > 0 && (!known && next(state) || ways(state)(state, next))
	}
}

// truth makes an expression truthy, or not.
func (s *search) truth(e *outline.Expr, want bool) goal {
	return s.unless(e, func(value any) bool { return Truthy(value) == want }, func(state State) goal {
		args := each(choices(e), func(arg *outline.Expr) goal { return s.truth(arg, want) })
		switch {
		case e.Op == outline.Value && want:
			return s.assign(e.Path, s.Fill(e.Path, state))
		case e.Op == outline.Value && Get(s.Defaults.Values, e.Path) == nil:
			return s.assign(e.Path, nil)
		case e.Op == outline.Value:
			return s.assign(e.Path, zero(Get(state.Values, e.Path)))
		case e.Op == outline.Context && slices.Contains([]string{"IsUpgrade", "IsInstall"}, e.Path.Last()):
			return func(state State, next func(State) bool) bool {
				state.Upgrade = !state.Upgrade
				return next(state.Ranked(Documented))
			}
		case e.Op == outline.Choice, e.Is("include"):
			return s.outputs(e, want, func(output *outline.Expr) goal { return s.truth(output, want) })
		case e.Is("not", "empty") && len(e.Args) == 1:
			return s.truth(e.Args[0], !want)
		case e.Is("and") && want, e.Is("or", "default", "coalesce", "concat", "merge", "mergeOverwrite") && !want:
			return all(args...)
		case len(e.Args) > 0 && e.Is("Capabilities.APIVersions.Has"):
			return s.serve(e.Args[0], want)
		case len(e.Args) >= 2 && e.Is(comparisons...):
			return s.compare(e, want, state)
		default:
			return either(args...)
		}
	})
}

var comparisons = strings.Fields("eq ne gt ge lt le contains hasPrefix has hasKey kindIs typeIs semverCompare")

// outputs makes a variable or a helper give what made asks of one of its
// options. Where want is false, a helper must print nothing else.
func (s *search) outputs(e *outline.Expr, want bool, made func(*outline.Expr) goal) goal {
	options := e.Options
	if e.Op == outline.Call {
		expansion := s.Outline.Expand(e)
		if expansion == nil {
			return either()
		}
		if options = expansion.Outputs; !want {
			silent := func(o outline.Option) goal { return either(s.avoid(o.Guards), made(o.Expr)) }
			return all(each(options, silent)...)
		}
	}
	var ways, earlier []goal
	for _, option := range options {
		ways = append(ways, all(append(slices.Clone(earlier), made(option.Expr), s.guards(option.Guards))...))
		if e.Op == outline.Choice {
			earlier = append(earlier, s.avoid(option.Guards))
		}
	}
	return either(ways...)
}

func (s *search) serve(api *outline.Expr, want bool) goal {
	return func(state State, next func(State) bool) bool {
		name, known := s.eval(api, state)
		state, possible := listing(state, text(name))
		return known && want && possible && next(state)
	}
}
