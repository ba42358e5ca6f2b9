package prove

import (
	"slices"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/manifest"
	"chartmod/rewrite/internal/render"
	"chartmod/rewrite/internal/states"
)

// A place is a claim's region in the manifests of one state.
type place struct {
	object int // its index among those of the template, or anyObject
	field  manifest.Field
}

const anyObject = -1

// places returns where a region is. One that is beside the claim's site is in each mapping that the site's key is in.
func (c *claim) places(region change.Region, state states.State) []place {
	if !region.Beside {
		return []place{{anyObject, manifest.Field{}.Child(region.Path...)}}
	}
	path := c.site.Parent.Path()
	plain := []place{{anyObject, manifest.Field{}.Child(path...).Child(region.Path...)}}
	isTheOnlyOne := !slices.Contains(path, change.Each) && !c.site.Doc.Detached && len(c.old(state).Objects()) == 1
	if c.site.KeyEnd == 0 || isTheOnlyOne && len(manifest.Find(c.old(state).Objects(), path.Child(c.site.Key)...)) > 0 {
		return plain
	}
	// A value that is printed at a wrong place may take the key with it, or break the manifest.
	tries := []states.State{state, c.Reset(state, c.paths()...)}
	if c.movesItsValue() {
		slices.Reverse(tries)
	}
	var mappings []manifest.Hit
	for i := 0; i < len(tries) && len(mappings) == 0; i++ {
		mappings = c.mappings(tries[i])
	}
	var places []place
	for _, mapping := range mappings {
		places = append(places, place{mapping.Index, mapping.Field.Child(region.Path...)})
	}
	if len(places) == 0 {
		return plain
	}
	return places
}

// mappings returns those that have the claim's key. Where many claims ask, one render shows the marks of all.
func (c *claim) mappings(state states.State) []manifest.Hit {
	shown := c.keys[c.template()]
	if len(shown) < states.FewestAlike {
		shown = []string{states.Mark(c.site)}
	}
	out := c.In(c.marked, c.template(), shown...)(state)
	if c.markedKeys[out] == nil {
		c.markedKeys[out] = states.MarkedKeys(out)
	}
	return c.markedKeys[out][c.site.Key+states.Mark(c.site)]
}

func (p place) isIn(object *manifest.Object) bool {
	return p.object == anyObject || p.object == object.Index
}

// describe names the place, with the kind of its object where that is clear.
func (p place) describe(out *render.Output) string {
	objects := slices.DeleteFunc(slices.Clone(out.Objects()), func(o *manifest.Object) bool { return !p.isIn(o) })
	if len(objects) == 1 {
		return strings.TrimSpace(objects[0].Kind() + " " + p.field.String())
	}
	return p.field.String()
}

// within reports whether a field of an object lies in one of the places.
func within(places []place, object *manifest.Object, field manifest.Field) bool {
	return slices.ContainsFunc(places, func(p place) bool { return p.isIn(object) && field.Within(p.field) })
}

// leadsTo reports whether a field of an object lies in one of the places, or holds one.
func leadsTo(places []place, object *manifest.Object, field manifest.Field) bool {
	return slices.ContainsFunc(places, func(p place) bool {
		return p.isIn(object) && field.Within(p.field[:min(len(field), len(p.field))])
	})
}

// find returns what an output has at some places.
func find(out *render.Output, places []place) (hits []manifest.Hit) {
	for _, p := range places {
		for _, object := range out.Objects() {
			if object.Err == nil && p.isIn(object) {
				hits = append(hits, manifest.Hit{Object: object, Value: object.Body}.Find(p.field)...)
			}
		}
	}
	return hits
}
