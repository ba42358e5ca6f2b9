package inspect

import (
	"slices"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/manifest"
	"chartmod/rewrite/internal/render"
	"chartmod/rewrite/internal/states"
	"chartmod/rewrite/outline"
)

// A condition may suggest a setting that no user would make. What goes wrong only with one of these is no fault.

// isImplausible reports whether a setting excuses any symptom.
func (e *examination) isImplausible(s states.Setting) bool {
	isGiven := func(set *states.Set) bool {
		value, isThere := s.Path.In(set.Values)
		return isThere && manifest.Equal(value, s.Value)
	}
	if slices.ContainsFunc(e.Sets(), isGiven) {
		return false
	}
	hasANullItem := s.Path.Last() == change.Each && s.Value == nil || strings.Contains(manifest.Encode(s.Value), "[null")
	number, _ := s.Value.(float64)
	return hasANullItem || number < 0 || e.isALibrarysWord(s) || states.IsMadeUp(s.Value) && e.isNoChoice(s)
}

// emptiesADefault reports whether a setting takes away all entries or items that the chart gives a value.
func (e *examination) emptiesADefault(s states.Setting) bool {
	usual := states.Get(e.Defaults.Values, s.Path)
	return isEmptied(s) && change.TypeOf(usual).Collection() && states.Truthy(usual)
}

// isALibrarysWord reports whether a setting is a word that only a library's condition has suggested, for a key that
// the chart neither reads nor offers.
func (e *examination) isALibrarysWord(s states.Setting) bool {
	word, _ := s.Value.(string)
	if word == "" || states.IsMadeUp(word) || len(e.Outline.ReadsOf(s.Path)) > 0 || e.SetIn(s.Path) != "" {
		return false
	}
	about := e.About(s.Path)
	return !about.Mentioned() && len(about.SchemaTypes) == 0
}

// isNoChoice reports whether a setting is for a key whose words are all listed, by an `else if` chain without `else`.
func (e *examination) isNoChoice(s states.Setting) bool {
	return slices.ContainsFunc(e.steps, func(step *outline.Step) bool {
		g := step.Opens
		if g == nil || g.Branch == nil || !g.Expr.Is("eq") {
			return false
		}
		chain := g.Branch.Of.Branches
		isItself := func(arg *outline.Expr) bool { return arg.Op == outline.Value && arg.Path.Equal(s.Path) }
		return len(chain) > 1 && g.Branch == chain[len(chain)-1] && slices.ContainsFunc(g.Expr.Args, isItself)
	})
}

// wantsAWord reports whether a failure goes with a word in the place of `true`: the default `false` means "not set".
func (e *examination) wantsAWord(state states.State) bool {
	return slices.ContainsFunc(state.Settings, func(s states.Setting) bool {
		return s.Value == true && e.run(e.template)(e.With(state, s.Path, render.Placeholder)).Failure() == nil
	})
}

// asksForAGlobal reports whether a setting's key or value is a template that reads a global. A chart further up, or
// whoever installs it, gives that.
func asksForAGlobal(s states.Setting) bool {
	return strings.Contains(strings.Join(s.Path, " ")+manifest.Encode(s.Value), ".Values.global.")
}

// isRenamedByASample reports whether a made-up value brings a name to an item that the template has named already.
func isRenamedByASample(object *manifest.Object, state states.State) bool {
	isASecondName := func(p manifest.Problem) bool { return p.Kind == change.DuplicateKey && p.Field.Last() == "name" }
	return state.HasMadeUp("name") && slices.ContainsFunc(object.Check(), isASecondName)
}

// emptiesASection reports whether a setting takes away declared keys that the templates read one by one.
// A user would have to set each of them to null.
func (e *examination) emptiesASection(s states.Setting) bool {
	keys, _ := states.Get(e.Defaults.Values, s.Path).(map[string]any)
	return isEmptied(s) && len(keys) > 1 && len(e.Outline.ReadsBelow(s.Path)) > 0
}

// isEmptied reports whether a setting takes away a value that is no switch.
func isEmptied(s states.Setting) bool { return !states.Truthy(s.Value) && s.Value != false }

// replacesItsItem reports whether a setting takes the place of a list whose default has the item that is missed.
func (e *examination) replacesItsItem(s symptom, state states.State) bool {
	return slices.ContainsFunc(state.Settings, func(setting states.Setting) bool {
		names := states.GetAll(e.Defaults.Values, setting.Path.Child(change.Each, "name"))
		return slices.ContainsFunc(names, func(name any) bool { return manifest.Equal(name, s.Value) })
	})
}
