// Package outline says, without rendering, where each part of a template sits
// in the YAML that it prints, under which conditions, and which value it prints.
// It looks at every branch and follows the chart's own helpers from each caller.
//
// The outline may be wrong. Patterns guess with it; the prover trusts only renders.
package outline

import (
	"iter"
	"slices"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/kube"
	"chartmod/rewrite/tmpl"
)

// A Kind is a kind of site.
type Kind int

// The kinds of site.
const (
	Root   Kind = iota // the top of a document
	Key                // a key of a mapping
	Item               // the dash of a list item
	Scalar             // any other line of text
	Action             // an action that prints
)

// A Site is one piece of output, as one caller reaches it: a line of a helper
// that is included twice is two sites.
type Site struct {
	ID     int
	Kind   Kind
	File   *tmpl.File
	Node   *tmpl.Node
	Offset int
	Caller *Site // the action that includes the helper in which it stands
	Guards *Guard
	Scope  Scope

	Doc      *Document
	Parent   *Site
	Children []*Site
	After    []*Site // what may come just before it, the likeliest first
	Column   int     // in the output; for an action, that of its later lines
	Shift    int     // how much of Column the callers add
	Block    *Site   // the key or item whose block scalar it is in

	Key    string // without quotes; Hole stands for an action in it
	KeyEnd int    // the offset of the colon, where the key is plain text
	Inline string // the rest of the line; Hole stands for an action
	Print  *Print

	typ *kube.Type // once it has been asked for
}

// Hole stands in Site.Key and Site.Inline for what an action prints.
const Hole = "\x00"

// A Document is one YAML document of a template.
type Document struct {
	Template string // the file whose render prints it
	Root     *Site
	Sites    []*Site
	Reads    []*Read
	// Detached marks the output of a helper that is not printed as it is, but
	// goes through fromYaml, a hash or the like.
	Detached bool
	Home     *Document // the document that a detached one is made for, or else itself
}

// A Guard is a condition around a site, and those around that.
type Guard struct {
	Expr   *Expr
	Want   bool // false in the branches after it
	File   *tmpl.File
	Branch *tmpl.Branch // whose condition it is
	Outer  *Guard
}

// All returns the guard and those around it, the outermost first.
func (g *Guard) All() []*Guard {
	var all []*Guard
	for ; g != nil; g = g.Outer {
		all = append(all, g)
	}
	slices.Reverse(all)
	return all
}

// Within reports whether outer is the guard or one around it.
func (g *Guard) Within(outer *Guard) bool {
	for ; g != outer; g = g.Outer {
		if g == nil {
			return false
		}
	}
	return true
}

// Beyond returns those of All that are not also around other.
func (g *Guard) Beyond(other *Guard) []*Guard {
	return slices.DeleteFunc(g.All(), other.Within)
}

// Path returns the site's place in its document, which for an action is that of
// its parent. In a block scalar it is the place of the scalar.
func (s *Site) Path() change.Path {
	for s.Block != nil {
		s = s.Block
	}
	depth := 0
	for at := s; at.Kind != Root; at = at.Parent {
		depth++
	}
	path := slices.Grow(change.Path(nil), depth)
	for ; s.Kind != Root; s = s.Parent {
		if s.Kind == Item || s.Kind == Key && strings.Contains(s.Key, Hole) {
			path = append(path, change.Each)
		} else if s.Kind == Key {
			path = append(path, s.Key)
		}
	}
	slices.Reverse(path)
	return slices.Clip(path)
}

// Object returns the kinds that the site's object may have, and the site's path
// in it. The object is the document, or an item of a List. A kind that an
// action prints is Hole.
func (s *Site) Object() (kinds []string, path change.Path) {
	top, path := s.Doc.Root, s.Path()
	if path.Within(change.Path{"items", change.Each}) {
		for top = s; top.Parent.Parent.Kind != Root; {
			top = top.Parent
		}
		path = path[2:]
	}
	for _, key := range top.Keys("kind") {
		if kind := key.Text(); strings.Contains(kind, Hole) {
			kinds = append(kinds, Hole)
		} else {
			kinds = append(kinds, kind)
		}
	}
	return kinds, path
}

// Type returns what Kubernetes keeps at the site's Path, where that is known.
func (s *Site) Type() kube.Type {
	if s.typ == nil {
		s.typ = new(s.findType())
	}
	return *s.typ
}

func (s *Site) findType() kube.Type {
	if s.Block != nil {
		return kube.Type{}
	}
	return s.TypeAt(s.Path())
}

// TypeAt returns what Kubernetes keeps at a path of the site's document, in the site's object.
func (s *Site) TypeAt(path change.Path) kube.Type {
	kinds, own := s.Object()
	path = path[min(len(s.Path())-len(own), len(path)):]
	for _, kind := range kinds {
		if t := TypeAt(kind, path); t.Known() {
			return t
		}
	}
	return kube.Type{}
}

// TypeAt returns the type of a field in a kind of object, which may be a Hole.
func TypeAt(kind string, path change.Path) kube.Type {
	if kind == Hole && path.Within(change.Path{"spec", "template"}) {
		kind = "Deployment" // every kind that is chosen by a value has its pod here
	}
	if kind == Hole && path.Within(change.Path{"spec", "volumeClaimTemplates"}) {
		kind = "StatefulSet"
	}
	return kube.At(kind, path)
}

// Text returns the scalar beside a key or dash, without quotes or a comment.
func (s *Site) Text() string {
	text, _, _ := strings.Cut(" "+s.Inline, " #")
	return strings.Trim(strings.TrimSpace(text), `"'`)
}

// Opens reports whether the site is a key or dash whose value is on later lines.
func (s *Site) Opens() bool {
	text := strings.TrimSpace(s.Inline)
	return s.Kind == Root ||
		(s.Kind == Key || s.Kind == Item) && (text == "" || text[0] == '#' || text[0] == '&' && !strings.Contains(text, " "))
}

// OpensBlock reports whether the site's value is a block scalar.
func (s *Site) OpensBlock() bool {
	text := strings.TrimLeft(s.Inline, " \t")
	return text != "" && (text[0] == '|' || text[0] == '>')
}

// Keys returns the site's children that are that key.
func (s *Site) Keys(name string) []*Site {
	var keys []*Site
	for _, child := range s.Children {
		if child.Kind == Key && child.Key == name {
			keys = append(keys, child)
		}
	}
	return keys
}

// Below yields the site and all that it holds.
func (s *Site) Below() iter.Seq[*Site] {
	return func(yield func(*Site) bool) { s.below(yield) }
}

func (s *Site) below(yield func(*Site) bool) bool {
	if !yield(s) {
		return false
	}
	for _, child := range s.Children {
		if !child.below(yield) {
			return false
		}
	}
	return true
}

// Under reports whether the site is other or lies below it.
func (s *Site) Under(other *Site) bool {
	for ; s != nil; s = s.Parent {
		if s == other {
			return true
		}
	}
	return false
}

// A Place is a position in the source, which several sites may share.
type Place struct {
	File   string
	Offset int
}

// Place returns where the site is written.
func (s *Site) Place() Place { return Place{s.File.Name, s.Offset} }

// SitesAt returns the sites that are written at a place and print into a manifest, one for each caller.
func (o *Outline) SitesAt(place Place) []*Site {
	if o.sitesAt == nil {
		o.sitesAt = map[Place][]*Site{}
		for _, site := range o.Sites {
			if !site.Doc.Detached {
				o.sitesAt[site.Place()] = append(o.sitesAt[site.Place()], site)
			}
		}
	}
	return o.sitesAt[place]
}

// ByPlace groups things by the place of their site, in the order given.
func ByPlace[T any](things []T, site func(T) *Site) [][]T {
	var groups [][]T
	index := map[Place]int{}
	for _, thing := range things {
		place := site(thing).Place()
		i, seen := index[place]
		if !seen {
			i, index[place] = len(groups), len(groups)
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], thing)
	}
	return groups
}

// GuardedKey returns the key that the site's items are written under, if a condition may leave out that key and not
// the site. The site's Parent is then whatever stands before the key.
func (s *Site) GuardedKey() *Site {
	printsLines := s.Print != nil && s.Print.Indent != nil
	if s.Kind != Item && s.Kind != Key && !printsLines || s.Block != nil {
		return nil
	}
	i, _ := slices.BinarySearchFunc(s.Doc.Sites, s.ID, func(other *Site, id int) int { return other.ID - id })
	for _, above := range slices.Backward(s.Doc.Sites[:i]) {
		isLevelList := above.Column == s.Column && above.Kind == Key && s.Kind == Item
		if above.Kind == Action || above.Column >= s.Column && !isLevelList {
			continue
		}
		if above.Kind == Key && above.Opens() && !s.Guards.Within(above.Guards) {
			return above
		}
		break
	}
	return nil
}
