package inspect

import (
	"errors"
	"slices"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/manifest"
	"chartmod/rewrite/internal/render"
	"chartmod/rewrite/internal/states"
	"chartmod/rewrite/outline"
)

// A symptom is the chart's fault only where the values are not to blame: neither one that chartmod has made up,
// nor one that a user is expected to give.

func madeUp(state states.State) []states.Setting {
	return slices.DeleteFunc(slices.Clone(state.Settings), func(s states.Setting) bool {
		return !states.IsMadeUp(s.Value)
	})
}

// isPlainlyOfTheValues sorts out, without a render, the symptoms that are about a value which is missing or made up.
func isPlainlyOfTheValues(s symptom, state states.State) bool {
	text, _ := s.Value.(string)
	key := s.Field.Last()
	switch s.Kind {
	case change.Fails:
		return false
	case change.DuplicateKey: // A made-up key is there twice only where its value is printed twice.
		return !states.IsMadeUp(key) && state.HasMadeUp(key)
	case change.UnknownField:
		return states.IsMadeUp(s.Field.String()) || state.HasMadeUpEntry(key, s.Value)
	case change.GoFormat:
		return strings.Contains(text, "<nil>") || states.IsMadeUp(text)
	case change.WrongType:
		return s.Value == "" || states.IsMadeUp(s.Field.String()) || states.IsMadeUp(s.Value) && !strings.Contains(text, ":")
	case change.MissingField:
		holders := manifest.Hit{Value: s.object.Body}.Find(s.Field.Parent())
		return s.IsEmpty || len(holders) == 0 || len(s.Field) > 2 && states.IsMadeUp(holders[0].Value)
	default:
		return s.Value == nil || states.IsMadeUp(s.Value)
	}
}

// isTheChartsFault reports whether a symptom, with the fewest settings that show it, is a problem.
func (e *examination) isTheChartsFault(s symptom, p Problem) bool {
	site := e.siteAt(e.template, p.Place)
	if slices.ContainsFunc(p.state.Settings, e.isImplausible) {
		return false
	}
	if failure, stopped := errors.AsType[*render.Failure](s.err); stopped {
		// Offline, lookup finds nothing. On a real upgrade it finds what the release has made.
		missesAnObject := p.state.Upgrade && len(e.run(e.template)(p.state).Lookups) > 0
		return !missesAnObject && e.failsByItself(failure, p.state, s.lacksASection)
	}
	if slices.ContainsFunc(p.state.Settings, e.emptiesASection) || e.isExcused(s, p, site) {
		return false
	}
	isOwnKey := site != nil && site.Kind == outline.Key && !strings.Contains(site.Key, outline.Hole)
	if s.Kind == change.DuplicateKey && isOwnKey {
		return true // No shape of a value writes the template's own key.
	}
	return !slices.ContainsFunc(madeUp(p.state), func(setting states.Setting) bool {
		return e.worksInAnotherShape(setting, s, p.state, site)
	})
}

// isExcused reports whether the lines at a symptom's site, which may be nil, show that it is meant or is up
// to the values.
func (e *examination) isExcused(s symptom, p Problem, site *outline.Site) bool {
	printsAValue := site != nil && site.Print != nil && site.Print.Value != nil
	switch s.Kind {
	case change.Fails:
		return printsAValue && isBrokenByASample(site, p.state) || e.wantsAWord(p.state)
	case change.WrongType: // It may be what remains of a word whose parts the user must give.
		isEmpty := func(s *outline.Site) bool {
			return s.Print != nil && s.Print.Value != nil && states.Get(p.state.Values, s.Print.Path()) == ""
		}
		isOfAnAbsentChart := func(s *outline.Site) bool {
			path := s.Print.Path()
			return len(path) > 0 && e.Loaded.Partial() && e.Loaded.HasSubchart(path[0])
		}
		return site != nil && (slices.ContainsFunc(site.Children, isOfAnAbsentChart) ||
			!change.TypeOf(s.Value).Collection() && slices.ContainsFunc(site.Children, isEmpty))
	case change.DuplicateKey: // A user's entries may come last in order to win.
		other := e.siteAt(e.template, p.other)
		if site == nil || other == nil {
			return false
		}
		overrides := printsAValue && !states.IsMadeUp(s.Field.String())
		return overrides || areAlternatives(other, site, s.Value) || isOfAnOwnSet(other, p.state)
	case change.UnknownField: // A dump may print a key that only a condition has suggested.
		return printsAValue && e.setsUndeclared(p.state, s.Field.Last())
	case change.GoFormat: // The template's own text may have it, as a script does.
		return manifest.HasGoFormat(e.Text(p.File))
	case change.MissingField:
		isLeftOver := site != nil && site.Kind == outline.Key && s.Field.String() == "kind" // An `end` has come too early.
		return site == nil || mayPrint(site, s.Field.Last()) && !isLeftOver
	case change.Mismatch: // Whoever takes away all labels has no selector.
		return slices.ContainsFunc(p.state.Settings, e.emptiesADefault)
	case change.Dangling:
		return site == nil || site.Kind != outline.Key || printsVolumesThatUsersGive(site, p.state) ||
			isRenamedByASample(s.object, p.state) || e.replacesItsItem(s, p.state)
	}
	return false
}

// isBrokenByASample reports whether a site prints what no sample can stand for: a whole manifest, or a key that
// all real items have and a made-up one lacks.
func isBrokenByASample(site *outline.Site, state states.State) bool {
	path := site.Print.Path()
	isSet := slices.ContainsFunc(states.GetAll(state.Values, path), states.Truthy)
	lacksTheKey := slices.Contains(path, change.Each) && !isSet
	return len(madeUp(state)) > 0 && (lacksTheKey || site.Parent.Kind == outline.Root)
}

func (e *examination) setsUndeclared(state states.State, key string) bool {
	return slices.ContainsFunc(state.Settings, func(s states.Setting) bool {
		return s.Path.Last() == key && !e.About(s.Path).Declared
	})
}

// isOfAnOwnSet reports whether a site prints entries that a ci file, or a parent, has chosen.
func isOfAnOwnSet(site *outline.Site, state states.State) bool {
	path := site.Print.Path()
	return path != nil && slices.ContainsFunc(state.Settings, func(s states.Setting) bool {
		return s.Path.Within(path) && s.Value != true && !states.IsMadeUp(s.Value)
	})
}

// areAlternatives reports whether a key with a scalar overrides one that a value has brought, or one of another
// switch that nobody turns on with its own, as for two databases.
func areAlternatives(first, last *outline.Site, value any) bool {
	areApart := len(first.Guards.Beyond(last.Guards)) > 0 && len(last.Guards.Beyond(first.Guards)) > 0
	isLiteral := first.Kind == outline.Key && last.Kind == outline.Key && !first.Opens() && first.Caller == last.Caller
	line := func(s *outline.Site) string { return s.File.Text[s.Offset:s.File.LineEnd(s.Offset)] }
	differ := line(first) != line(last)
	return isLiteral && differ && !change.TypeOf(value).Collection() && (areApart || first.Key != last.Key)
}

// failsByItself reports whether an error has nothing to do with what chartmod has made up, or lacks.
func (e *examination) failsByItself(failure *render.Failure, state states.State, lacksASection bool) bool {
	if len(failure.Trail) == 0 {
		return false
	}
	if strings.HasPrefix(failure.Trail[len(failure.Trail)-1].File, "charts/") && e.Loaded.Partial() {
		return false // The helper is a stand-in for that of another version.
	}
	reads := slices.Concat(e.ReadsAt(e.template, failure)...)
	if chart, _, _ := strings.Cut(failure.Undefined, "."); e.Loaded.Partial() && e.Loaded.HasSubchart(chart) {
		return false // The absent dependency may define it.
	}
	isLost := func(read *outline.Read) bool { return e.IsLost(read.Path) }
	if failure.LostContext || failure.Miswritten || slices.ContainsFunc(reads, isLost) {
		return true
	}
	isAbsent := func(read *outline.Read) bool { return len(read.Path) > 0 && e.Loaded.HasSubchart(read.Path[0]) }
	if e.Loaded.Partial() && slices.ContainsFunc(reads, isAbsent) {
		return false
	}
	if failure.NilPointer && slices.ContainsFunc(state.Settings, asksForAGlobal) {
		return false
	}
	isAGuess := func(s states.Setting) bool { // A null default does not say that the value is a switch.
		return isEmptied(s) || s.Value == true && states.Get(e.Defaults.Values, s.Path) == nil && !failure.NilPointer
	}
	// A made-up value only leads the way to a section that is missing. Any other failure may be its doing.
	isOfNoSample := lacksASection || len(madeUp(state)) == 0
	return failure.Undefined != "" || isOfNoSample && !slices.ContainsFunc(state.Settings, isAGuess)
}

// mayPrint reports whether the mapping of a site has a line that may give it a key in some other state.
func mayPrint(site *outline.Site, key string) bool {
	mappings := []*outline.Site{site, site.Parent}
	return slices.ContainsFunc(mappings, func(mapping *outline.Site) bool {
		return mapping != nil && slices.ContainsFunc(mapping.Children, func(child *outline.Site) bool {
			return child.Key == key || child.Print != nil && child.Print.Position != outline.AfterKey ||
				child.Print != nil && mapping == site
		})
	}) || site.Kind == outline.Action
}

// printsVolumesThatUsersGive reports whether a mount is switched on by a value for which users bring the volume.
func printsVolumesThatUsersGive(site *outline.Site, state states.State) bool {
	return strings.Contains(site.Inline, outline.Hole) && len(state.Settings) > 0
}

// worksInAnotherShape reports whether a made-up value has some other shape with which its lines run and all is well.
func (e *examination) worksInAnotherShape(
	setting states.Setting, of symptom, state states.State, site *outline.Site,
) bool {
	run := e.run(e.template)
	without := run(e.Reset(state, setting.Path))
	known := map[string]bool{}
	for _, s := range e.symptoms(without) {
		known[s.key()] = true
	}
	if known[of.key()] && of.Kind != change.Fails {
		return false // The chart only demands the value, and has the fault without it too.
	}
	return slices.ContainsFunc(e.OtherShapes(setting), func(value any) bool {
		other := e.With(state, setting.Path, value)
		out := run(other)
		// Where the chart does not show that the shape tried is right, the other collection need only render.
		isGuess := change.TypeOf(value).Collection() && !slices.Contains(e.Shown(setting.Path), change.TypeOf(setting.Value))
		isNew := func(s symptom) bool {
			isOfTheGuess := isGuess && isPlainlyOfTheValues(s, other)
			return !known[s.key()] && s.Kind != change.MissingField && !isOfTheGuess
		}
		runs := site == nil || !isConditional(site.Node.In) || states.BranchRan(out, site.File, site.Node.In)
		return states.Truthy(value) && runs && !out.Same(without) && !slices.ContainsFunc(e.symptoms(out), isNew)
	})
}
