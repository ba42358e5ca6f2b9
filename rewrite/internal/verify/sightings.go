package verify

import (
	"slices"
	"strings"
)

// A sighting is a difference and the sets of values that show it.
type sighting struct {
	difference
	sets []string
	hide *strings.Replacer
}

type sightings struct {
	all   []*sighting
	index map[string]*sighting
}

func (s *sightings) add(set string, hide *strings.Replacer, differences []difference) {
	for _, d := range differences {
		key := d.Either().String() + d.place() + d.essence()
		if s.index[key] == nil {
			if s.index == nil {
				s.index = map[string]*sighting{}
			}
			s.index[key] = &sighting{difference: d, hide: hide}
			s.all = append(s.all, s.index[key])
		}
		if known := s.index[key]; !slices.Contains(known.sets, set) {
			known.sets = append(known.sets, set)
		}
	}
}

// groups returns those that pass, by object and by the sets that show them.
func (s *sightings) groups(pass func(difference) bool) [][]*sighting {
	var groups [][]*sighting
	index := map[string]int{}
	for _, one := range s.all {
		if !pass(one.difference) {
			continue
		}
		key := one.Either().String() + "\x00" + strings.Join(one.sets, "\x00")
		if _, known := index[key]; !known {
			index[key], groups = len(groups), append(groups, nil)
		}
		groups[index[key]] = append(groups[index[key]], one)
	}
	return groups
}
