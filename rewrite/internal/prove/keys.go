package prove

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/chart"
	"chartmod/rewrite/internal/manifest"
	"chartmod/rewrite/internal/render"
	"chartmod/rewrite/internal/schema"
	"chartmod/rewrite/internal/states"
)

// NewDefaults loads the new values.yaml, which must be the old one plus exactly the new keys, all empty.
func (p *Prover) NewDefaults(text string, keys []change.Key) (map[string]any, error) {
	values, err := chart.LoadValues(chart.ValuesFile, text)
	if err != nil {
		return nil, err
	}
	for _, key := range keys {
		if _, declared := key.Path.In(values); !key.Widened && !key.Commented && !p.About(key.Path).Commented && !declared {
			return nil, fmt.Errorf("helm does not see the new key %s in %s", key.Path, chart.ValuesFile)
		}
	}
	if path := strayChange(p.Loaded.Defaults(), values, nil, keys); path != nil {
		return nil, fmt.Errorf("%s in %s would change", path, chart.ValuesFile)
	}
	return values, nil
}

func strayChange(old, now map[string]any, at change.Path, keys []change.Key) change.Path {
	for _, name := range slices.Sorted(maps.Keys(old)) {
		if _, kept := now[name]; !kept {
			return at.Child(name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(now)) {
		before, had := old[name]
		if had && reflect.DeepEqual(before, now[name]) {
			continue
		}
		path := at.Child(name)
		i := slices.IndexFunc(keys, func(key change.Key) bool { return key.Path.Within(path) })
		oldSection, wasSection := before.(map[string]any)
		section, isSection := now[name].(map[string]any)
		switch {
		case i >= 0 && keys[i].Path.Equal(path) && !had && !states.Truthy(now[name]):
		case i >= 0 && isSection && (wasSection || before == nil):
			if stray := strayChange(oldSection, section, path, keys); stray != nil {
				return stray
			}
		default:
			return path
		}
	}
	return nil
}

// Shows reports whether a key's empty default would change some render: it hides a default that comes through
// merge, dig or import-values, or lies in a section that is tested, dumped or hashed.
func (p *Prover) Shows(key change.Key) bool {
	empty := map[change.Type]any{change.Object: map[string]any{}, change.Array: []any{}, change.String: ""}
	if len(key.Types) == 0 || p.off == checkDefaults {
		return false
	}
	if imported := states.Get(p.Defaults.Values, key.Path); imported != nil && !p.Loaded.HasSubchart(key.Path[0]) {
		return true
	}
	defaults := key.Path.Set(p.Loaded.Defaults(), empty[key.Types[0]])
	return slices.ContainsFunc(p.Declaring(key.Path), func(probe states.Probe) bool {
		run := p.In(p.Source, probe.Template)
		return Differs(run(probe.State), run(p.Renewed(probe.State, defaults))) != ""
	})
}

// Takes returns the types of a key that had an effect before the edits. A new entry of the schema must admit them.
func (p *Prover) Takes(path change.Path) (types []change.Type) {
	if p.off == checkSchema {
		return nil
	}
	for _, probe := range p.Typed(path) {
		run := p.In(p.Original, probe.Template)
		without, with := run(probe.From), run(probe.State)
		shape := change.TypeOf(states.Get(probe.Values, path))
		hasEffect := states.Stopped(without, with) == "" && with.Failure() == nil && Differs(without, with) != ""
		if hasEffect && len(manifest.NewProblems(without.Objects(), with.Objects())) == 0 && isSensible(with) {
			types = append(types, shape)
		}
	}
	return distinct(types)
}

// isSensible reports whether a sample has arrived as YAML, and not as a string that holds it.
func isSensible(out *render.Output) bool {
	for _, object := range manifest.Find(out.Objects()) {
		for _, leaf := range object.Leaves() {
			if text, _ := leaf.Value.(string); strings.Contains(text, render.Placeholder) && strings.Contains(text, ": ") {
				return false
			}
		}
	}
	return true
}

// Admits returns a key that the new schema would refuse in the form that shows an edit's fault, and why.
func (p *Prover) Admits(w Written, keys []change.Key, evidence []change.Evidence) (change.Path, error) {
	now := p.Loaded.With(w.Texts, w.Defaults)
	validator, err := schema.Compile(now.Schema())
	if err != nil || now.Schema() == nil {
		return nil, err
	}
	known := validator.Violations(now.Defaults())
	for _, e := range evidence {
		for _, violation := range validator.Violations(states.Overlay(now.Defaults(), e.Values)) {
			at := change.ParsePath(violation.Path)
			for _, key := range keys {
				// What the schema asks of a value's insides is for real values to meet, not for samples.
				isWrongType := key.Path.Equal(at) && violation.WrongType
				isUnknown := key.Path.Within(at) && violation.UnknownKey
				if (isWrongType || isUnknown) && !slices.Contains(known, violation) {
					return key.Path, p.refuse(checkSchema, "%s would refuse the value: %s", chart.SchemaFile, violation)
				}
			}
		}
	}
	return nil, nil
}
