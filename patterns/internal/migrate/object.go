// Package migrate moves the objects of a chart from an API that Kubernetes has removed to its successor.
//
// An Object says which apiVersion a template prints on the target, and what chooses it. A conversion edits the
// object's body, with a file here for each family of kinds, and collects the claim that the prover checks.
package migrate

import (
	"slices"
	"strings"
	"text/template"

	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/kube"
	"chartmod/rewrite/outline"
	"chartmod/rewrite/tmpl"
)

// An Object is one of Kubernetes' own kinds, as a template prints it on the target.
type Object struct {
	kube.API
	Key *outline.Site // apiVersion
	// Value is the value that gives the version, where the templates do not spell it.
	Value change.Path

	kindKey *outline.Site
	source  source
}

// Removed returns the objects that the target renders, and no longer serves.
func Removed(pass *rewrite.Pass) []Object {
	var removed, served []Object
	for _, o := range objects(pass, func(Object) bool { return true }) {
		if !pass.Target().HasRemoved(o.API) {
			served = append(served, o)
		} else if o.runs(pass) {
			removed = append(removed, o)
		}
	}
	// Where a value picks the old version or the new, the author means to keep both. Only the default can be wrong.
	var faulty []Object
	for _, o := range removed {
		isOtherBranch := func(other Object) bool {
			return other.Kind == o.Kind && excludes(other.Key.Guards, o.Key.Guards) && other.runs(pass)
		}
		i := slices.IndexFunc(served, isOtherBranch)
		if i < 0 {
			faulty = append(faulty, o)
		} else if o.Value = o.pickedBy(pass, served[i]); o.Value != nil {
			o.source = source{}
			faulty = append(faulty, o)
		}
	}
	return faulty
}

// pickedBy returns the value whose default picks the object rather than another, or nil.
func (o Object) pickedBy(pass *rewrite.Pass, other Object) change.Path {
	g := o.Key.Guards.Beyond(other.Key.Guards)[0]
	value, known := pass.OnTarget(g.Expr)
	isTrue, _ := template.IsTrue(value)
	if values := g.Expr.Values(); known && isTrue == g.Want && len(values) > 0 {
		return values[0].Path
	}
	return nil
}

// objects returns the manifests, the items of lists and the targets of autoscalers that the chart writes out.
// Those whose lines do not match are left out before their version is worked out.
func objects(pass *rewrite.Pass, matches func(Object) bool) []Object {
	var objects []Object
	for _, site := range pass.Sites {
		if site.Kind != outline.Key || site.Key != "apiVersion" || site.KeyEnd == 0 || !startsObject(site) {
			continue
		}
		o := Object{Key: site}
		for _, o.kindKey = range o.keys(o.top(), "kind") {
			if matches(o) && o.resolve(pass) {
				objects = append(objects, o)
			}
		}
	}
	return objects
}

func startsObject(key *outline.Site) bool {
	if key.Block != nil || key.Doc.Detached || outline.IsNotes(key.Doc.Template) {
		return false
	}
	path := key.Parent.Path().String()
	return key.Parent.Kind == outline.Root || path == (change.Path{"items", change.Each}).String() ||
		path == "spec.scaleTargetRef"
}

// resolve works out the object's API, and reports whether it is one of Kubernetes' own.
func (o *Object) resolve(pass *rewrite.Pass) (known bool) {
	kind, _ := textOnTarget(pass, o.kindKey)
	var version string
	if o.source, version = o.findSource(pass); version == "" {
		version, o.Value = textOnTarget(pass, o.Key)
	}
	o.API, known = kube.APIOf(version, kind)
	return known
}

// textOnTarget returns a key's scalar with the defaults on the target, or "", and the last value that it is made of.
func textOnTarget(pass *rewrite.Pass, key *outline.Site) (text string, from change.Path) {
	text = key.Text()
	for _, action := range actionsOf(key) {
		value, _ := pass.OnTarget(action.Print.Expr)
		word, isWord := value.(string)
		if !isWord {
			return "", nil
		}
		text, from = strings.Replace(text, outline.Hole, word, 1), action.Print.Path()
	}
	return text, from
}

// runs reports whether some values make a real cluster of the target version render the object.
func (o Object) runs(pass *rewrite.Pass) bool {
	return pass.RunsOnTarget(o.Key.Guards, o.kindKey.Guards)
}

// IsReference reports whether this only names an object, as the target of an autoscaler does.
func (o Object) IsReference() bool { return o.top().Key == "scaleTargetRef" }

// Place returns where the version is written or chosen. Objects that share it can only move together.
func (o Object) Place() outline.Place {
	switch s := o.source; {
	case s.chooser != nil:
		return outline.Place{File: s.file.Name, Offset: s.chooser.Start}
	case s.helper != nil:
		return outline.Place{File: s.file.Name, Offset: s.Start}
	}
	return o.Key.Place()
}

func (o Object) top() *outline.Site { return o.Key.Parent }

// pathOf returns a site's path in the object.
func (o Object) pathOf(site *outline.Site) change.Path { return site.Path()[len(o.top().Path()):] }

// keys returns the sites at a path below a parent, but for those in the branches of another object.
func (o Object) keys(parent *outline.Site, path ...string) []*outline.Site {
	if len(path) == 0 {
		return []*outline.Site{parent}
	}
	var found []*outline.Site
	for _, child := range parent.Children {
		matches := child.Kind == outline.Key && child.Key == path[0] || child.Kind == outline.Item && path[0] == change.Each
		isAnothers := excludes(child.Guards, o.Key.Guards) || o.kindKey != nil && child.Key != "kind" &&
			excludes(child.Guards, o.kindKey.Guards)
		if matches && !isAnothers {
			found = append(found, o.keys(child, path[1:]...)...)
		}
	}
	return found
}

// at returns the object's sites at a path such as "spec.rules.*.host".
func (o Object) at(path string) []*outline.Site { return o.keys(o.top(), strings.Split(path, ".")...) }

// excludes reports whether two guards are different branches of one condition.
func excludes(a, b *outline.Guard) bool {
	for ; a != nil; a = a.Outer {
		for other := b; other != nil; other = other.Outer {
			if a.Expr == other.Expr && a.Want != other.Want {
				return true
			}
		}
	}
	return false
}

// actionsOf returns the actions that print a site's value, or some of its entries.
func actionsOf(site *outline.Site) []*outline.Site {
	isOther := func(child *outline.Site) bool {
		return child.Kind != outline.Action || child.Print.Position == outline.InComment
	}
	return slices.DeleteFunc(slices.Clone(site.Children), isOther)
}

// isOpen reports whether a mapping or a list may have entries that the outline does not see.
func isOpen(site *outline.Site) bool {
	return slices.ContainsFunc(actionsOf(site), func(action *outline.Site) bool {
		return action.Print.Position != outline.InKey
	}) || !site.Opens() && site.Text() != "" && site.Kind == outline.Key
}

// rest returns the span from a key's colon to the end of its line.
func rest(key *outline.Site) tmpl.Span {
	return tmpl.Span{Start: key.KeyEnd + 1, End: key.File.LineEnd(key.KeyEnd)}
}
