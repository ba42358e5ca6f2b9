package states

import (
	"fmt"
	"slices"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/outline"
)

// Most functions leave a usual value as it is, so no usual value shows that one is gone or has another argument:
//
//	{{ .Values.host | trunc 63 | trimSuffix "/" }}
//
// Their arguments say where they act. This file makes the values at those edges.

// A call is a function with one of its constant arguments, or with nil.
type call struct {
	function string
	constant any
}

// longestText bounds the length that a number may suggest for a text, or for a loop.
const longestText = 1024

// withoutEdges are the functions whose arguments name no value that they treat apart: they lay a value out,
// hand it on or print text beside it.
var withoutEdges = []string{"indent", "nindent", "toYaml", "include", "dict", "default", "printf", "print", "cat"}

// callsIn returns the calls of an expression that may act on only some values.
func callsIn(e *outline.Expr) (calls []call) {
	if e == nil {
		return nil
	}
	e.Visit(func(e *outline.Expr) {
		if e.Op != outline.Call || e.Is(withoutEdges...) {
			return
		}
		calls = append(calls, call{function: e.Func})
		for _, arg := range e.Args {
			if arg.Op == outline.Literal && !change.TypeOf(arg.Literal).Collection() {
				calls = append(calls, call{e.Func, arg.Literal})
			}
		}
	})
	return calls
}

// callsOnlyIn returns the calls of a step that the step of the other version lacks. Where several steps differ, that
// may be any of those which read the same values.
func callsOnlyIn(step *outline.Step, others []*outline.Step) []call {
	own := callsIn(step.Expr)
	var theirs [][]call
	for _, other := range others {
		if other.Expr != nil && slices.EqualFunc(step.Expr.Values(), other.Expr.Values(), isOfTheSamePath) {
			theirs = append(theirs, callsIn(other.Expr))
		}
	}
	return slices.DeleteFunc(own, func(c call) bool {
		lacksIt := func(calls []call) bool { return !slices.Contains(calls, c) }
		return len(theirs) > 0 && !slices.ContainsFunc(theirs, lacksIt)
	})
}

func isOfTheSamePath(a, b *outline.Expr) bool { return a.Path.Equal(b.Path) }

// edges returns the values of a type on which a call may act. A scalar may be a text or a number, whatever it seems.
func (c call) edges(shape change.Type) []Form {
	form := func(value any, format string) Form { return Form{fmt.Sprintf(format, c.constant), value, Possible} }
	text, isText := c.constant.(string)
	switch {
	case c.constant == nil && shape == change.Array:
		return []Form{{"a list out of order, with an item twice and an empty one", []any{"b", "a", "b", ""}, Possible}}
	case c.constant == nil && shape == change.String:
		return []Form{{"a text with capitals and punctuation", "One/two_3.four-five:6@seven", Possible}}
	case c.constant == nil, c.constant == "", change.TypeOf(c.constant) == change.Boolean:
		return nil
	case shape == change.Array:
		return []Form{form([]any{c.constant, word}, "a list with %#v")}
	case shape == change.Object && isText:
		return []Form{form(map[string]any{text: "one", word: "two"}, "a map with the key %q")}
	case isText:
		return []Form{
			form(text, "%q"),
			form(text+word+text, "a text that starts and ends with %q"),
			form(word+text+word, "a text with %q inside"),
		}
	}
	limit := number(c.constant)
	long := strings.Repeat(word, int(min(max(limit, 0), longestText))/len(word)+2)
	return []Form{
		form(limit-1, "one less than %v"), form(limit+1, "one more than %v"), form(long, "a text longer than %v"),
	}
}

var (
	longestRelease = strings.Repeat("r", 53)             // Helm refuses a longer name.
	oddVersion     = "1.0.0+b" + strings.Repeat("-", 60) // As a label it is too long, has a plus and ends in a dash.
)

// edges adds the states in which some calls of a step may act.
func (t *tour) edges(side Side, step *outline.Step, calls []call, at State) {
	if len(calls) == 0 {
		return
	}
	for _, value := range step.Expr.Values() {
		if t.hasHadAnEffect(value.Path) {
			t.edgesOf(value.Path, side, calls, at)
		}
	}
	step.Expr.Visit(func(e *outline.Expr) {
		isATest := e.Is(comparisons...) || e.Is("Capabilities.APIVersions.Has")
		isNew := func(value *outline.Expr) bool { return !t.hasHadAnEffect(value.Path) }
		switch {
		case e.Op == outline.Context && e.Path.Equal(change.Path{"Release", "Name"}):
			state := at.Ranked(Possible)
			state.Release = longestRelease
			t.add(Probe{State: state, From: at})
		case isATest && step.Opens == nil && !slices.ContainsFunc(e.Values(), isNew): // A condition has had its ways.
			t.operands(side, &outline.Guard{Outer: step.Guards, Expr: e, Want: true}, at.Ranked(Possible))
		case e.Is(merges...) && !slices.ContainsFunc(e.Values(), isNew):
			t.add(Probe{State: t.clashing(e, at).Ranked(Possible), From: at})
		}
	})
}

// hasHadAnEffect reports whether the old template reads a value, or one of its edited steps does through a library.
// Every form of any other value was ignored, and so none was a way to use it.
func (t *tour) hasHadAnEffect(path change.Path) bool {
	isIt := func(read *outline.Read) bool { return read.Path.Equal(path) }
	readsIt := func(step *outline.Step) bool { return slices.ContainsFunc(libraryReads(t.Old.Outline, step), isIt) }
	isRead := slices.ContainsFunc(t.Old.Outline.ReadsOf(path), t.isHere) || slices.ContainsFunc(t.Old.Steps, readsIt)
	return len(path) > 0 && isRead
}

var merges = []string{"merge", "mustMerge", "mergeOverwrite", "mustMergeOverwrite"}

// clashing returns the state in which the maps of a merge have one key, so that it shows which of them wins.
func (t *tour) clashing(merge *outline.Expr, state State) State {
	for _, arg := range merge.Args {
		if arg.Is("deepCopy", "mustDeepCopy") && len(arg.Args) == 1 {
			arg = arg.Args[0]
		}
		if arg.Op == outline.Value {
			state = t.Merge(state, arg.Path, map[string]any{word: Tag(arg.Path)})
		}
	}
	return state
}

func (t *tour) edgesOf(path change.Path, side Side, calls []call, at State) {
	shape := change.TypeOf(Get(at.Values, path))
	if !shape.Collection() {
		shape = change.TypeOf(side.Usual(path, at).Value)
	}
	for _, c := range calls {
		forms := c.edges(shape)
		if t.IsUnclaimed && !shape.Collection() {
			forms = append(forms, c.matches()...)
		}
		for _, form := range forms {
			if loopsLong := number(form.Value) > longestText && t.Old.Outline.Counted(path); !loopsLong {
				t.form(path, at, form)
			}
		}
	}
}

// longerTexts adds more to each text that a step reads and a condition around it searches. The state that meets
// `if contains "tls" .Values.mode` has just "tls", and so cannot tell that word from the value.
func (t *tour) longerTexts(step *outline.Step, at State) {
	for _, value := range step.Expr.Values() {
		isItself := func(other *outline.Expr) bool { return other.Path.Equal(value.Path) }
		searchesIt := func(g *outline.Guard) bool {
			return g.Expr.Calls("contains", "hasPrefix") && slices.ContainsFunc(g.Expr.Values(), isItself)
		}
		if text, isText := Get(at.Values, value.Path).(string); isText && slices.ContainsFunc(step.Guards.All(), searchesIt) {
			t.form(value.Path, at, Form{"a longer text", text + "-" + word, Possible})
		}
	}
}
