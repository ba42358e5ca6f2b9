package verify

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/chart"
	"chartmod/rewrite/internal/manifest"
	"chartmod/rewrite/internal/states"
	"chartmod/rewrite/internal/usage"
)

// maxNamed is how many values of a section that is no longer read are named one by one.
const maxNamed = 12

// droppedValues reports the values that the old version read and the new one cannot.
func (v *verifier) droppedValues() {
	if v.now.used.Blind() {
		v.result.Untested = append(v.result.Untested,
			"The chart hands on all of .Values, so a value that is no longer read shows only as a form that differs.")
		return
	}
	named := map[string]change.Path{}
	for _, path := range slices.Concat(v.old.used.Paths(), states.Leaves(v.old.Loaded.Defaults(), nil)) {
		if v.old.used.Reads(path) && !v.now.used.Reads(path) {
			named[path.String()] = path
		}
	}
	// A value's items and fields go with it; a section is named by its values.
	sections := map[string][]change.Path{}
	for _, name := range slices.Sorted(maps.Keys(named)) {
		path := named[name]
		top := path
		for len(top) > 1 && !v.now.used.Reads(top.Parent()) {
			top = top.Parent()
		}
		if i := slices.Index(path[len(top):], change.Each); i >= 0 {
			path = path[:len(top)+i]
		}
		members := slices.DeleteFunc(sections[top.String()], path.Within)
		if !slices.ContainsFunc(members, func(other change.Path) bool { return other.Within(path) }) {
			members = append(members, path)
		}
		sections[top.String()] = members
	}
	fresh := slices.DeleteFunc(v.now.used.Paths(), v.old.used.Reads)
	for _, top := range slices.Sorted(maps.Keys(sections)) {
		v.dropped = append(v.dropped, change.ParsePath(top))
		members := sections[top]
		if len(members) > maxNamed {
			members = []change.Path{change.ParsePath(top)}
		}
		for _, path := range members {
			v.reportDropped(path, fresh)
		}
	}
}

// wokenValues warns of the values that the old version declared but ignored, and the new one reads.
func (v *verifier) wokenValues() {
	if v.old.used.Blind() {
		return
	}
	woken := slices.DeleteFunc(states.Leaves(v.old.Loaded.Defaults(), nil), func(path change.Path) bool {
		return v.old.used.Reads(path) || !v.now.used.Reads(path)
	})
	if len(woken) > 0 {
		v.warn(change.NewlyRead, chart.ValuesFile,
			"The base declares %s without effect; what users have set there is now read.", paths(woken))
	}
}

func (v *verifier) reportDropped(path change.Path, fresh []change.Path) {
	finding := change.Finding{
		Pattern: change.ValueDropped, File: chart.ValuesFile, Message: path.String() + " is no longer read",
		After: "Helm accepts the key and ignores it", Remedy: "Keep reading it, or make the chart fail where it is set.",
	}
	reads := slices.Concat(v.old.Outline.ReadsOf(path), v.old.Outline.ReadsBelow(path))
	if len(reads) > 0 && reads[0].Expr.Node != nil {
		at := onLine(reads[0].File, min(int(reads[0].Expr.Node.Position()), len(reads[0].File.Text)))
		finding.Before = fmt.Sprintf("read at %s:%d", at.File, at.Line)
	}
	places, value := v.old.places(path), states.Get(v.old.Defaults.Values, path)
	successor := usage.Nearest(path, fresh, func(other change.Path) (evidence float64) {
		if slices.ContainsFunc(v.now.places(other), func(place string) bool { return slices.Contains(places, place) }) {
			evidence += 0.4
		}
		if states.Truthy(value) && value != true && reflect.DeepEqual(value, states.Get(v.now.Defaults.Values, other)) {
			evidence += 0.4
		}
		return evidence
	})
	if successor != nil {
		finding.Message += "; its new name is likely " + successor.String()
		finding.Remedy = "Keep reading it, or make the chart fail where it is set: `chartmod rename` does either."
	}
	if _, exists := v.now.Loaded.Read(finding.File); !exists {
		finding.File = chart.MetadataFile
	}
	v.report(finding)
}

// places returns the fields that a value is printed into, each with the text before it.
func (s *side) places(path change.Path) []string {
	var all []string
	for _, site := range s.Outline.PrintsOf(path) {
		if kinds, at := site.Object(); len(at) > 0 {
			all = append(all, strings.Join(kinds, ",")+" "+at.String()+" "+strings.Trim(site.Print.Before, `"' `))
		}
	}
	return all
}

// changedPaths returns where two trees of values differ.
func changedPaths(old, now any, at change.Path) []change.Path {
	a, wasMap := old.(map[string]any)
	b, isMap := now.(map[string]any)
	if !wasMap || !isMap {
		if reflect.DeepEqual(old, now) {
			return nil
		}
		return []change.Path{at}
	}
	var all []change.Path
	for _, key := range manifest.Keys(a, b) {
		all = append(all, changedPaths(a[key], b[key], at.Child(key))...)
	}
	return all
}
