package depth

import (
	"path"
	"slices"
	"strings"

	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/outline"
)

// InDocument reports whether an action dumps a value into a YAML file that a block scalar holds.
func InDocument(site *outline.Site) bool {
	return site.Block != nil && site.Print.Dumps() && slices.Contains([]string{".yaml", ".yml"}, path.Ext(site.Block.Key))
}

// inside returns the path of a site in the document that its block scalar holds.
func inside(site *outline.Site) change.Path {
	switch {
	case site.Block == nil:
		return change.Path{}
	case site.Kind == outline.Item || strings.Contains(site.Key, outline.Hole):
		return inside(site.Parent).Child(change.Each)
	default:
		return inside(site.Parent).Child(site.Key)
	}
}

// Witness returns the witness that the lines of an action land at a level.
func Witness(pass *rewrite.Pass, site *outline.Site, level Level) change.Witness {
	p := site.Print
	w := change.Witness{Site: site.ID, Value: p.Path(), Lands: level.Parent.Path(), As: change.Printed}
	shape := level.Parent.Type().Shape()
	if !shape.Collection() && p.Value != nil {
		shown := append(pass.Shown(p.Path()), change.Object)
		shape = shown[slices.IndexFunc(shown, change.Type.Collection)]
	}
	others := siblings(level.Parent, site)
	isWritten := func(s *outline.Site) bool { return s.Kind == outline.Item || s.Kind == outline.Key }
	if i := slices.IndexFunc(others, isWritten); i >= 0 {
		shape = map[outline.Kind]change.Type{outline.Item: change.Array, outline.Key: change.Object}[others[i].Kind]
	}
	switch {
	case p.Value == nil, p.Helper != nil && !p.Dumps():
		w.Form = change.AsPrinted
	case p.Dumps():
		w.Form = map[change.Type]change.Form{change.Object: change.Map, change.Array: change.List}[shape]
		if (InDocument(site) || site.Block == nil) && (level.Parent.Block != nil || level.Parent.OpensBlock()) {
			w.Inside, w.Replaces = inside(level.Parent), true
		}
	case site.Block != nil:
		w.Form = change.Lines
	case level.Parent.OpensBlock(), level.Parent.Block != nil:
		w.Form, w.As, w.Replaces = change.Lines, change.Text, true
	default:
		w.Form = map[change.Type]change.Form{change.Object: change.MapText, change.Array: change.ListText}[shape]
	}
	return w
}
