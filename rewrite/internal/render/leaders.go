package render

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"chartmod/rewrite/outline"
)

// Helm gives all templates of a chart one top context. So a template may compute the values for the others:
//
//	{{- $_ := set $ "Values" (mergeOverwrite $defaults $.Values) }}
//
// A session renders one template at a time, and runs these leaders before it.

var changesAllValues = regexp.MustCompile(`set\s+[$.]\s+"Values"|(set|erge|Overwrite)\s+\$?\.Values\s`)

// maxLeaders bounds the cost of each render. Where more templates change the values, each does so for itself.
const maxLeaders = 4

func (s *Source) findLeaders() {
	leaders := slices.DeleteFunc(s.Names(), func(name string) bool {
		text := s.texts[name]
		mayMatch := strings.Contains(text, `"Values"`) || strings.Contains(text, ".Values ") // This is faster.
		return outline.IsPartial(name) || !mayMatch || !changesAllValues.MatchString(text)
	})
	if len(leaders) > maxLeaders {
		return
	}
	slices.SortFunc(leaders, inHelmsOrder)
	s.leaders = leaders
	for _, name := range leaders {
		if !slices.Contains(s.shared, name) {
			s.shared = append(s.shared, name)
		}
	}
}

// inHelmsOrder compares two templates by when Helm runs them: the deepest first, and then backwards by name.
func inHelmsOrder(a, b string) int {
	return cmp.Or(strings.Count(b, "/")-strings.Count(a, "/"), strings.Compare(b, a))
}

// leadersOf returns the full names of the leaders that Helm runs before a template.
func (s *Source) leadersOf(chartName, template string) (names []string) {
	for _, name := range s.leaders {
		if inHelmsOrder(name, template) < 0 {
			names = append(names, chartName+"/"+name)
		}
	}
	return names
}
