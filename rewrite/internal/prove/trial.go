package prove

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/reach"
	"chartmod/rewrite/internal/render"
	"chartmod/rewrite/outline"
)

// A trial is a witness with the values that reach it.
type trial interface {
	template() string
	// licences are where the witness may change the template's manifests.
	licences() []licence
	// mended checks that the witness lands after the edits, with nothing else
	// moved; kept, that all that worked still renders the same.
	mended(v *version, proof *Proof) error
	kept(v *version, proof *Proof) error
}

// errSound is the answer for a witness that shows no fault.
var errSound = errors.New("the witness lands already")

// A version is the templates with some candidates applied.
type version struct {
	source *render.Source
	edits  map[string][]change.Edit
	trials map[string][]trial // by template
}

func (v *version) licences(template string) []licence {
	var all []licence
	for _, t := range v.trials[template] {
		all = append(all, t.licences()...)
	}
	return all
}

// same checks that a template, and those that hash it, render as before.
func (p *Prover) same(v *version, template string, state reach.State, proof *Proof) (why string) {
	before := p.in(p.source, template)(state)
	if before.Err != nil || before.Broken() > 0 && before.Broken() == len(before.Manifests()) {
		return "" // nobody has these values
	}
	after := p.in(v.source, template)(state)
	if why := differs(before, after); why != "" {
		return why
	}
	if before.Text != after.Text && after.Broken() < before.Broken() {
		return ""
	}
	if before.Text != after.Text {
		for _, other := range p.source.Includers(template) {
			for _, state := range p.hashing(other, state) {
				state, old := p.Repair(state, other, p.in(p.source, other))
				if why := differs(old, p.in(v.source, other)(state)); why != "" {
					return why
				}
			}
		}
	}
	proof.count(state)
	return ""
}

// hashing returns a state, and those like it in which each of a template's checksums is switched on.
func (p *Prover) hashing(template string, from reach.State) []reach.State {
	states := []reach.State{from}
	for _, doc := range p.Outline.Documents {
		for i := 0; doc.Template == template && i < len(doc.Sites); i++ {
			if site := doc.Sites[i]; site.Print != nil && site.Print.Calls("sha256sum", "sha1sum", "sha512sum", "adler32sum") {
				for state := range p.Solve(from, site.Guards) {
					if !slices.ContainsFunc(states, func(other reach.State) bool { return identity(other) == identity(state) }) {
						states = append(states, state)
					}
					break
				}
			}
		}
	}
	return states
}

// maxVariants bounds the conditions that are tried the other way around one site.
const maxVariants = 32

// variants returns states like from in which one condition near an edit goes the
// other way, while the site still runs: those of the mapping's other entries, and
// of the lines just before and after each edit.
func (p *Prover) variants(from reach.State, site, mapping *outline.Site, edits []change.Edit) []reach.State {
	var near []*outline.Site
	for _, edit := range edits {
		for _, offset := range []int{edit.Start, edit.End} {
			if i := slices.IndexFunc(site.Doc.Sites, func(s *outline.Site) bool { return s.File.Name == edit.File && s.Offset >= offset }); i >= 0 {
				near = append(append(near, site.Doc.Sites[i]), site.Doc.Sites[i].After...)
			}
		}
	}
	near = slices.Concat(near, site.After, mapping.Children)
	var states []reach.State
	seen, tried := map[string]bool{identity(from): true}, map[*outline.Guard]bool{}
	for _, neighbour := range near {
		for _, guard := range neighbour.Guards.Beyond(site.Guards) {
			if tried[guard] || len(states) >= maxVariants {
				continue
			}
			tried[guard] = true
			for _, way := range []*outline.Guard{guard, reach.Not(guard)} {
				for state := range p.Solve(from, site.Guards, way) {
					if !seen[identity(state)] {
						seen[identity(state)], states = true, append(states, state)
					}
					break
				}
			}
		}
	}
	if p.Outline.AsksForUpgrade {
		from.Upgrade = !from.Upgrade
		states = append(states, from)
	}
	return states
}

func identity(state reach.State) string {
	id := state.Key + state.KubeVersion + strings.Join(state.APIVersions, ",")
	if state.Upgrade {
		id += " upgrade"
	}
	return id
}

// evidence records a witness as it was rendered.
func (p *Prover) evidence(template string, state reach.State, out *render.Output, h hit) change.Evidence {
	return change.Evidence{
		Template: template, Needs: p.source.Includes(template)[1:], Values: reach.Over(p.Defaults.Values, state.Values),
		APIVersions: state.APIVersions, KubeVersion: state.KubeVersion, Upgrade: state.Upgrade,
		Document: h.document, Kind: h.kind, Path: h.steps, Want: h.value, Bypassed: len(out.Bypassed) > 0 || len(p.Outline.Missing) > 0,
	}
}

// withValue sets a value as a user would: a map is merged with the default.
func (p *Prover) withValue(state reach.State, path change.Path, value any) reach.State {
	object, isObject := value.(map[string]any)
	old, wasObject := reach.Get(state.Values, path).(map[string]any)
	if isObject && wasObject && reach.Truthy(reach.Get(p.Defaults.Values, path)) {
		merged := maps.Clone(old)
		maps.Copy(merged, object)
		value = merged
	}
	return p.With(state, path, value)
}
