// Package states gives the states in which some lines of a chart run: values, a cluster and a release.
// Nothing else makes values. What it builds from the outline is a guess until a render bears it out.
package states

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/manifest"
	"chartmod/rewrite/internal/render"
)

// A Rank says how sure it is that somebody runs a chart in a state.
// A fault needs an own or documented state. Harm counts in all three.
type Rank int

// The ranks.
const (
	Own        Rank = iota // the defaults, a ci file, the user's values, what a parent passes down
	Documented             // with what the chart itself offers: a switch, a word of an eq, a value of the declared type
	Possible               // whatever else may render: a null, the other type, a workaround
)

// A State is values, merged with the defaults, and a cluster. It is never changed: a new state shares what it keeps.
type State struct {
	render.Input
	Rank     Rank
	Set      string    // the name of the own set that it stems from; "" for the defaults
	Settings []Setting // what it changes in that set, in order
}

// A Setting is a value that a state sets. Nil removes the key, and Null keeps it without a value.
type Setting struct {
	Path  change.Path
	Value any
}

// Null is a null that Helm hands to the templates, as it does where the key has no default.
type Null struct{}

// MarshalJSON writes the null.
func (Null) MarshalJSON() ([]byte, error) { return []byte("null"), nil }

func (s Setting) String() string {
	encoded, _ := json.Marshal(s.Value) // Samples are plain data.
	return s.Path.String() + "=" + string(encoded)
}

// Ranked returns the state with a rank that is at least as unsure as the given one.
func (s State) Ranked(rank Rank) State {
	s.Rank = max(s.Rank, rank)
	return s
}

// With returns a state in which the value at a path is another.
func (s *Solver) With(state State, path change.Path, value any) State {
	_, isThere := path.In(state.Values)
	isSame := manifest.Equal(Get(state.Values, path), value) && (value != nil || !isThere)
	if len(path) == 0 || path[0] == change.Each || s.IsLost(path) || isSame {
		return state
	}
	twins := s.Twins.Of(path)
	state.Key = render.Digest([]string{state.Key, spell(value), strconv.Itoa(len(twins))}, twins[0])
	state.Settings = append(slices.Clip(state.Settings), Setting{path, value})
	state.Values = s.setAll(state.Values, path, twins, value)
	return state.Ranked(Documented)
}

// spell writes a value so that no other is written alike: 3 from --set differs from 3 in a file.
func spell(value any) string {
	return string(appendSpelt(nil, value))
}

func appendSpelt(text []byte, value any) []byte {
	switch value := value.(type) {
	case bool:
		return strconv.AppendBool(text, value)
	case string:
		return append(append(strconv.AppendInt(text, int64(len(value)), 10), '"'), value...)
	case map[string]any:
		text = append(strconv.AppendBool(text, value == nil), '{')
		for _, key := range slices.Sorted(maps.Keys(value)) {
			text = appendSpelt(appendSpelt(text, key), value[key])
		}
		return append(text, '}')
	case []any:
		text = append(strconv.AppendBool(text, value == nil), '[')
		for _, item := range value {
			text = appendSpelt(text, item)
		}
		return append(text, ']')
	}
	return fmt.Appendf(text, "%T(%#v)", value, value)
}

// Merge sets a value as a user does: a map is merged with its default.
func (s *Solver) Merge(state State, path change.Path, value any) State {
	object, isObject := value.(map[string]any)
	old, wasObject := Get(state.Values, path).(map[string]any)
	if isObject && wasObject && Truthy(Get(s.Defaults.Values, path)) {
		value = Overlay(old, object)
	}
	return s.With(state, path, value)
}

// Reset gives some values their defaults again.
func (s *Solver) Reset(state State, paths ...change.Path) State {
	for _, path := range paths {
		if value, isThere := path.In(s.Defaults.Values); !isThere || value != nil || Get(state.Values, path) != nil {
			state = s.With(state, path, Get(s.Defaults.Values, path))
		}
	}
	return state
}

// IsLost reports whether a path comes from a template that takes an item or a section for the top context,
// as `.Values.port` inside a range does. No user has such a value.
func (s *Solver) IsLost(path change.Path) bool {
	for i := 1; i < len(path); i++ {
		if slices.Contains(builtIns, path[i]) && Get(s.Defaults.Values, path[:i+1]) == nil {
			return true
		}
	}
	return false
}

var builtIns = []string{"Values", "Release", "Chart", "Capabilities", "Files", "Template"}

func (s *Solver) set(node any, path change.Path, depth int, value any) any {
	if depth == len(path) {
		return value
	}
	object, isObject := node.(map[string]any)
	if path[depth] == change.Each && len(object) == 0 && s.container(path[:depth], node) == change.Array {
		list, _ := node.([]any)
		if list = slices.Clone(list); len(list) == 0 {
			list = []any{nil}
		}
		if list[0] = s.set(list[0], path, depth+1, value); list[0] == (Null{}) {
			list[0] = nil
		}
		return list
	}
	if object = maps.Clone(object); !isObject || object == nil {
		object = map[string]any{}
	}
	key := keyFor(object, path[depth])
	put(object, key, s.set(object[key], path, depth+1, value))
	return object
}

func put(object map[string]any, key string, value any) {
	switch object[key] = value; value.(type) {
	case nil:
		delete(object, key)
	case Null:
		object[key] = nil
	}
}

// Describe names a state in the chart's words, as far as it differs from another.
func Describe(state, from State) string {
	var words []string
	if state.Set != from.Set {
		words = append(words, state.Set)
	}
	for i, setting := range state.Settings {
		isShared := i < len(from.Settings) && state.Set == from.Set && from.Settings[i].String() == setting.String()
		isUndone := slices.ContainsFunc(state.Settings[i+1:], func(s Setting) bool { return setting.Path.Within(s.Path) })
		if !isShared && !isUndone && !manifest.Equal(Get(from.Values, setting.Path), setting.Value) {
			words = append(words, setting.Path.String()+"="+Brief(setting.Value))
		}
	}
	if state.ChartVersion != from.ChartVersion {
		words = append(words, "the chart version "+state.ChartVersion)
	}
	return cmp.Or(strings.Join(append(words, DescribeCluster(state.Cluster, from.Cluster)...), " and "), "the defaults")
}

// DescribeCluster names what a cluster and a release have that others do not.
func DescribeCluster(cluster, from render.Cluster) (words []string) {
	if cluster.KubeVersion != from.KubeVersion {
		words = append(words, "Kubernetes "+cluster.KubeVersion)
	}
	for _, api := range cluster.APIVersions {
		if !slices.Contains(from.APIVersions, api) {
			words = append(words, "the API "+api)
		}
	}
	if cluster.Release != from.Release {
		words = append(words, "the release name "+cluster.Name())
	}
	if cluster.Namespace != from.Namespace {
		words = append(words, "the namespace "+cluster.Namespace)
	}
	if cluster.Upgrade != from.Upgrade {
		words = append(words, "an upgrade")
	}
	return words
}
