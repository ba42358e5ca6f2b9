package extras

import (
	"maps"
	"slices"

	"chartmod/patterns/internal/splice"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/kube"
	"chartmod/rewrite/outline"
)

// This file is about a security context that a template reads entry by entry.

// ServesBoth reports whether a section has entries for the security context of a pod and for that of a container.
// Neither can then take it whole, as each has fields that the other lacks.
func (p *Planner) ServesBoth(section change.Path, setting kube.PodSetting) bool {
	isTheOthers := func(site *outline.Site) bool {
		for ; site != nil; site = site.Parent {
			if site.Key == setting.Key {
				return (site.Parent.Kind == outline.Item) != (setting.Holder == kube.InContainer)
			}
		}
		return false
	}
	return slices.ContainsFunc(p.pass.ReadsBelow(section), func(read *outline.Read) bool {
		return slices.ContainsFunc(p.pass.PrintsOf(read.Path), isTheOthers)
	})
}

// Rest returns the ways to hand on those entries of a section that the template does not name:
//
//	securityContext:
//	  fsGroup: {{ .Values.securityContext.fsGroup }}
//	  {{- with omit .Values.securityContext "enabled" "fsGroup" }}
func (p *Planner) Rest(pod *rewrite.Pod, wire Wire) ([]change.Candidate, error) {
	t, err := p.target(pod, wire)
	if err != nil {
		return nil, err
	}
	key := t.Keys[0]
	t.Selected = p.namedEntries(key, wire.Path)
	w, ok := t.writerAt(key)
	entry := slices.IndexFunc(key.Children, func(child *outline.Site) bool { return child.KeyEnd > 0 })
	if !ok || len(t.Keys) > 1 || entry < 0 {
		return nil, errNoLine
	}
	const sample = "seLinuxOptions" // both kinds of security context have it
	whole := change.Region{Beside: true}
	claims := []change.Claim{
		Arrives(key, wire.Path.Child(sample), change.Region{Path: change.Path{key.Key, sample}, Beside: true}),
		{
			At: key.Children[entry].ID, Given: []change.Setting{{Path: wire.Path, Form: change.Map}},
			Want: change.Want{Region: whole}, May: []change.Region{whole},
		},
	}
	var candidates []change.Candidate
	for _, offset := range ends(key) {
		edit := splice.Insert(key.File, offset, "\n"+w.Entries(entryColumn(key)))
		candidates = append(candidates, change.Candidate{Edits: []change.Edit{edit}, Claims: claims})
	}
	return candidates, nil
}

// namedEntries returns the entries that a key has, and those of a section that the chart reads or declares.
// One that is declared and not read would change what everybody gets.
func (p *Planner) namedEntries(key *outline.Site, section change.Path) []string {
	defaults, _ := p.pass.Default(section).(map[string]any)
	named := slices.Collect(maps.Keys(defaults))
	for _, read := range p.pass.ReadsBelow(section) {
		named = append(named, read.Path[len(section)])
	}
	for _, entry := range key.Children {
		if entry.KeyEnd > 0 {
			named = append(named, entry.Key)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(named)))
}
