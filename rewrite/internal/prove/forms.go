package prove

import (
	"fmt"
	"slices"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/reach"
	"chartmod/rewrite/internal/render"
	"chartmod/rewrite/outline"
)

// A form is one way in which a user may have written a value.
type form struct {
	name  string
	value any
}

// forms returns the forms that must render as before if they worked.
func (t *printTrial) forms() []form {
	if t.Value == nil {
		return nil
	}
	single, _ := t.sample(true)
	forms := []form{
		{"no value", nil},
		{"its default", reach.Get(t.Defaults.Values, t.Value)},
		{"an empty string", ""},
		{"an empty map", map[string]any{}},
		{"an empty list", []any{}},
		{"a value of one line", single},
		{"a word", render.Placeholder},
	}
	if t.As == change.Printed && t.site.Print.Dumps() {
		return append(forms, form{"a string of several lines", "one\ntwo\n"})
	} else if t.As == change.Printed {
		return forms
	}
	if t.site.Print.Indent == nil && t.site.Print.Position == outline.Alone {
		next := "\n" + strings.Repeat(" ", t.site.Column)
		forms = append(forms, form{"a map written as a string that is indented for its place", "chartmod-a: one" + next + "chartmod-b: two"},
			form{"a list written as a string that is indented for its place", "- one" + next + "- two"})
	}
	return append(forms, writtenForms()...)
}

func writtenForms() []form {
	return []form{
		{"a map of one key", map[string]any{render.Placeholder: "one"}},
		{"a map with a number for a key", map[string]any{"10": []any{"one"}, "key": "two"}},
		{"a list of one item", []any{render.Placeholder}},
		{"a map written as a string", "chartmod-a: one\nchartmod-b: two\n"},
		{"a list written as a string", "- name: one\n- name: two\n"},
		{"a flow list written as a string", "[one, two]"},
		{"a JSON string", `{"key": ["one"]}`},
		{"a pre-escaped string", `[{\"key\":\"one\"}]`},
		{"a string that brings its own quotes", `'{"key":"one"}'`},
		{"a string for tpl", "name: {{ .Release.Name }}"},
		{"a string with a backslash", `one\ttwo\\three`},
		{"a string with a newline", "one\n two\n\n"},
		{"a number", 1234567.0}, {"zero", 0.0}, {"false", false}, {"true", true},
	}
}

func (t *printTrial) kept(v *version, proof *Proof) error {
	for _, form := range t.forms() {
		state := t.With(t.state, t.Value, form.value)
		why := t.same(v, t.template(), state, proof)
		if why == "" {
			continue
		}
		if !t.garbled(v, state, form.value) {
			return fmt.Errorf("with %s for %s, which works today, the edit %s", form.name, t.Value, why)
		}
		if reach.Truthy(form.value) && !strings.HasPrefix(why, "no longer") {
			proof.raise(change.Values)
		}
	}
	mapping := t.site.Parent
	for mapping.Kind != outline.Root && len(mapping.Path()) > len(t.Lands) {
		mapping = mapping.Parent
	}
	for _, quiet := range slices.Concat(t.apart, t.variants(t.quiet, t.site, mapping, t.edits)) {
		state := t.With(quiet, t.Value, reach.Get(t.state.Values, t.Value))
		reference := t.marking(t.own)(quiet)
		if wants := t.wants(state); len(wants) > 0 && reference.Failure() == nil && reference.Ran(mark(t.site)) {
			if _, err := t.lands(v, state, quiet, wants); err != nil && (t.shows(state, quiet, wants) || t.same(v, t.template(), state, proof) != "") {
				return fmt.Errorf("with %s, %s %w", t.changes(t.quiet, quiet), t.subject(), err)
			}
		}
		unset := t.With(quiet, t.Value, reach.Get(t.Defaults.Values, t.Value))
		if why := t.same(v, t.template(), unset, proof); why != "" && !t.garbled(v, unset, reach.Get(unset.Values, t.Value)) {
			return fmt.Errorf("with %s, the edit %s", t.changes(t.quiet, quiet), why)
		}
	}
	return nil
}

// garbled reports whether a state that rendered did not work all the same,
// so that the edit may change what it gives.
func (t *printTrial) garbled(v *version, state reach.State, value any) bool {
	if t.As == change.Printed {
		wants := t.wants(state)
		// A key that has slipped in among labels takes a string, but nobody gives one for what the chart shows as a map.
		slipped := !t.Lands.Equal(t.site.Path()) && slices.ContainsFunc(t.Shown(t.Value), change.Type.Collection)
		if t.site.Block == nil && !slipped && t.site.Type().Shape() == change.String && slices.ContainsFunc(everywhere(t.site.Path()).hits(t.in(t.source, t.template())(state)), func(h hit) bool {
			return change.TypeOf(value) == change.String && contains(h.value, value)
		}) {
			return false // a string has arrived where one belongs
		}
		wantsEntries := t.site.Print.Position != outline.AfterKey || t.Inside != nil && slices.ContainsFunc(t.Shown(t.Value), change.Type.Collection) ||
			reach.Truthy(value) && t.target().Shape().Collection()
		if !t.isText() && len(t.printed(state)) > 0 && len(wants) == 0 && wantsEntries {
			return true // a scalar where entries belong was folded into the line before, or refused by Kubernetes
		}
		// Only a value of the wrong shape may stop rendering, or an empty one that was folded into the line before.
		if t.in(v.source, t.template())(state).Broken() > t.in(t.source, t.template())(state).Broken() {
			return (change.TypeOf(value) != change.TypeOf(reach.Get(t.state.Values, t.Value)) || !reach.Truthy(value)) && t.shows(state, state, wants)
		}
		return slices.ContainsFunc(v.trials[t.template()], func(other trial) bool {
			o, ok := other.(*printTrial)
			return ok && o.shows(state, state, o.wants(state))
		})
	}
	// Only the class of value that the witness stands for can have been garbled.
	isText := slices.Contains([]change.Form{change.Lines, change.MapText, change.ListText}, t.Form)
	if isText && change.TypeOf(value) != change.String || !isText && !change.TypeOf(value).Collection() {
		return false
	}
	return !reach.Truthy(value) || len(t.land(t.in(t.source, t.template())(state), []any{value})) == 0
}
