package verify

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/chart"
	"chartmod/rewrite/internal/render"
	"chartmod/rewrite/internal/schema"
	"chartmod/rewrite/internal/states"
	"chartmod/rewrite/kube"
)

// A draw renders a side with a user's values, and with other texts for some files.
type draw func(s *side, user map[string]any, texts map[string]string) *render.Output

// compareSets renders both versions whole, with the old chart's sets of values and the user's.
func (v *verifier) compareSets() {
	changes, bumps := &sightings{}, &sightings{}
	for _, set := range v.old.Sets() {
		v.compareSet(set, changes, bumps)
	}
	v.reportChanges(changes)
	if v.released != nil {
		v.reportBump(bumps)
	}
}

func (v *verifier) compareSet(set *states.Set, changes, bumps *sightings) {
	var hide *strings.Replacer
	if set.Origin == states.FromUser {
		hide = hiding(set.Values)
	}
	user, draw, old := v.renderable(set, hide)
	now := draw(v.now, user, nil)
	refused := v.refusedBySchema(v.old.given(user, v.config.Cluster).Values, v.now.given(user, v.config.Cluster).Values)
	why := cmp.Or(states.Stopped(old, now), refused)
	if why != "" {
		v.reportFailure(set.Name, now, hidden(hide, why))
	}
	if now.Failure() != nil {
		return
	}
	v.compareLookups(set.Name, old, now)
	v.reuseValues(user, hide)
	differences := compare(objectsOf(old), objectsOf(now))
	for _, d := range differences {
		v.seen[d.essence()] = true
	}
	if len(differences) > 0 {
		differences = compare(steady(old, draw(v.old, user, reseed)), steady(now, draw(v.now, user, reseed)))
	}
	if changes.add(set.Name, hide, differences); len(differences) == 0 && why == "" {
		v.result.ValueSets = append(v.result.ValueSets, set.Name)
	}
	if v.released != nil {
		released := draw(v.released, user, nil)
		if why := states.Stopped(now, released); why != "" {
			v.reportFailure(set.Name, released, hidden(hide, why))
		} else {
			bumps.add(set.Name, hide, compare(objectsOf(now), objectsOf(released)))
		}
	}
}

// renderable returns a set's values with what the old version demands, a way to render them, and that render.
func (v *verifier) renderable(set *states.Set, hide *strings.Replacer) (map[string]any, draw, *render.Output) {
	user := set.Values
	old := v.whole(v.old, user, nil)
	if old.Failure() != nil {
		user = v.old.Completed(set)
		old = v.whole(v.old, user, nil)
	}
	if old.Failure() == nil {
		return user, v.whole, old
	}
	const format = "With %s the base does not render (%s), so only those of its own templates that do were compared."
	v.warn(change.NotCompared, "", format, set.Name, hidden(hide, old.Failure().Error()))
	return user, v.piecemeal, v.piecemeal(v.old, user, nil)
}

// reseed is a template that runs first and draws a random number, so that all later ones are others.
var reseed = map[string]string{"templates/" + strings.Repeat("~/", 20) + "reseed": drawsANumber}

const drawsANumber = "{{ $_ := uuidv4 }}"

func (v *verifier) whole(s *side, user map[string]any, texts map[string]string) *render.Output {
	return s.Engine.Whole(s.Loaded.With(texts, nil), user, v.config.Cluster).Joined()
}

// piecemeal leaves out the templates that the old version cannot render.
func (v *verifier) piecemeal(s *side, user map[string]any, _ map[string]string) *render.Output {
	run := func(s *side, name string) *render.Output {
		return s.In(s.Source, name)(s.given(user, v.config.Cluster))
	}
	var outputs []*render.Output
	for _, name := range s.Templates() {
		if !v.old.has(name) || run(v.old, name).Failure() == nil {
			outputs = append(outputs, run(s, name))
		}
	}
	return render.Join(outputs...)
}

// refusedBySchema returns what the new schema refuses of values that the old one takes, or "".
func (v *verifier) refusedBySchema(old, now map[string]any) string {
	if bytes.Equal(v.old.Loaded.Schema(), v.now.Loaded.Schema()) && len(v.newDefaults) == 0 {
		return ""
	}
	violations := v.now.Schema().Violations(now)
	if len(violations) == 0 || len(v.old.Schema().Violations(old)) > 0 {
		return ""
	}
	return chart.SchemaFile + " refuses it: " + few(schema.Lines(violations))
}

// reuseValues warns where the new templates fail with the old values.yaml.
func (v *verifier) reuseValues(user map[string]any, hide *strings.Replacer) {
	if len(v.newDefaults) == 0 || v.seen[string(change.ReuseValues)] {
		return
	}
	reused := v.now.Engine.Whole(v.now.Loaded.With(nil, v.old.Loaded.Defaults()), user, v.config.Cluster).Joined()
	if reused.Failure() == nil && len(reused.Bypassed) == 0 {
		return
	}
	if why := states.Stopped(v.whole(v.now, user, nil), reused); why != "" {
		v.seen[string(change.ReuseValues)] = true
		const format = "`helm upgrade --reuse-values` brings the old values.yaml, with which the chart fails: %s."
		v.warn(change.ReuseValues, failedAt(reused).File, format, hidden(hide, why))
	}
}

// compareLookups reports a call of lookup that is gone, or asks for something else. No render here finds anything.
func (v *verifier) compareLookups(with string, old, now *render.Output) {
	for _, call := range old.Lookups {
		kind, _, _ := strings.Cut(call, " ")
		if slices.Contains(now.Lookups, call) || v.seen["lookup "+kind] {
			continue
		}
		v.seen["lookup "+kind] = true
		v.report(change.Finding{
			Pattern: change.ManifestChanged, File: chart.MetadataFile,
			Message: fmt.Sprintf("the lookup of %s is gone (with %s)", call, with),
			After:   "what the chart kept from the cluster, such as a password, is made anew on an upgrade",
		})
	}
}

// compareKubeVersions reports the clusters that Chart.yaml admitted, and now refuses.
func (v *verifier) compareKubeVersions() {
	const oldest = 16
	versions := []string{v.config.Cluster.KubeVersion}
	if versions[0] == "" {
		versions = nil
		for version := kube.Version(oldest); version <= kube.DefaultVersion; version++ {
			versions = append(versions, version.String()+".0")
		}
	}
	admits := func(s *side, version string) bool {
		return s.Loaded.KubeVersions() == "" || chart.Admits(s.Loaded.KubeVersions(), version)
	}
	lost := slices.DeleteFunc(versions, func(version string) bool {
		return !admits(v.old, version) || admits(v.now, version)
	})
	if len(lost) > 0 {
		v.report(change.Finding{
			Pattern: change.RenderFails, File: chart.MetadataFile, After: "kubeVersion is " + v.now.Loaded.KubeVersions(),
			Message: "Helm no longer installs the chart on Kubernetes " + few(lost),
		})
	}
}
