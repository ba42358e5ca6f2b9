package prove

import (
	"fmt"
	"slices"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/render"
	"chartmod/rewrite/outline"
)

// affected returns the templates whose output a candidate may change.
func (b *batch) affected(a *attempt) []string {
	if b.users == nil {
		b.users = map[string][]*outline.Site{}
		for _, site := range b.Outline.Sites {
			if site.File.Name != site.Doc.Template {
				b.users[site.File.Name] = append(b.users[site.File.Name], site)
			}
		}
	}
	names := a.templates()
	for _, edit := range a.candidate.Edits {
		if file := b.trees[edit.File]; file != nil {
			for _, define := range file.Defines {
				for _, site := range b.users[edit.File] {
					if define.Holds(edit.Start) && define.Holds(site.Offset) {
						names = append(names, site.Doc.Template)
					}
				}
			}
		}
		if !outline.IsPartial(edit.File) {
			names = append(names, edit.File)
		}
	}
	slices.Sort(names)
	for _, name := range slices.Compact(slices.Clone(names)) {
		names = append(names, b.source.Includers(name)...)
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return strings.HasSuffix(name, "NOTES.txt") })
}

// unchanged compares the templates for the chart's own values and the user's.
func (p *Prover) unchanged(templates []string, base, edited *render.Source, proof *Proof) error {
	for _, set := range p.ownSets() {
		works := true
		changes := ""
		for _, template := range templates {
			key := [2]string{set.Name, template}
			state, known := p.repaired[key]
			if !known {
				if state = set.state; p.in(base, template)(state).Err != nil {
					state, _ = p.Repair(state, template, p.in(p.source, template))
				}
				p.repaired[key] = state
			}
			before, after := p.in(base, template)(state), p.in(edited, template)(state)
			why := differs(before, after)
			if strings.HasPrefix(why, "no longer") {
				return fmt.Errorf("with %s, the chart %s", set.Name, why)
			}
			if why != "" && changes == "" {
				changes = "with " + set.Name + ", it " + why
			}
			// Values that broke a template before gave nobody a checksum of it either.
			works = works && (before.Text == after.Text || before.Failure() == nil || after.Failure() != nil)
		}
		if works && changes != "" && proof.Effect != change.Defaults {
			proof.Effect, proof.Changes = change.Defaults, changes
		} else if works && changes == "" {
			proof.count(set.state)
		}
	}
	return nil
}
