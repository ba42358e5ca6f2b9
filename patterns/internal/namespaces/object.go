// Package namespaces finds the objects that a chart's templates write, tells which of them live in a namespace,
// and writes the line that names it as the chart does elsewhere.
package namespaces

import (
	"slices"
	"strings"

	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/kube"
	"chartmod/rewrite/outline"
)

// An Object is one `metadata:` in the source, which several templates share if it stands in a helper.
type Object struct {
	// Metadata is that key as the first caller reaches it.
	Metadata *outline.Site
	Scope    Scope

	callers []*outline.Site
	kinds   []kind
}

// Objects returns the objects of a chart, the items of a List among them.
func Objects(pass *rewrite.Pass) []*Object {
	var keys []*outline.Site
	for _, doc := range pass.Documents {
		// A helper that goes through fromYaml is a manifest only where the template has no other.
		if doc.Detached && (doc.Home == doc || len(doc.Home.Root.Keys("kind")) > 0) {
			continue
		}
		tops := []*outline.Site{doc.Root}
		for _, items := range doc.Root.Keys("items") {
			tops = append(tops, items.Children...)
		}
		for _, top := range tops {
			if len(top.Keys("kind")) > 0 {
				keys = append(keys, top.Keys("metadata")...)
			}
		}
	}
	shipped := shippedScopes(keys)
	var objects []*Object
	for _, callers := range outline.ByPlace(keys, func(s *outline.Site) *outline.Site { return s }) {
		o := &Object{Metadata: callers[0], callers: callers}
		for _, metadata := range callers {
			for _, key := range together(metadata, "kind") {
				o.kinds = append(o.kinds, kindOf(pass, key, shipped))
			}
		}
		if len(o.kinds) > 0 {
			o.Scope, objects = commonScope(o.kinds), append(objects, o)
		}
	}
	return objects
}

// together returns the keys of some name that are printed with a site, and not in another branch.
func together(site *outline.Site, name string) []*outline.Site {
	keys := site.Parent.Keys(name)
	if i := slices.IndexFunc(keys, func(key *outline.Site) bool { return key.Guards == site.Guards }); i >= 0 {
		return keys[i : i+1]
	}
	return slices.DeleteFunc(keys, func(key *outline.Site) bool {
		return !key.Guards.Within(site.Guards) && !site.Guards.Within(key.Guards)
	})
}

// Kind names the object in a report.
func (o *Object) Kind() string {
	i := slices.IndexFunc(o.kinds, func(k kind) bool { return k.scope != Cluster })
	if name := o.kinds[max(i, 0)].name; name != "" {
		return name
	}
	return "object"
}

// Names reports whether the object names a namespace, if only under some condition.
func (o *Object) Names() bool {
	return len(o.keys()) > 0 || strings.Contains(o.Metadata.Inline, "namespace:")
}

func (o *Object) keys() []*outline.Site { return o.Metadata.Keys("namespace") }

func (o *Object) hasPods() bool {
	return slices.ContainsFunc(o.kinds, func(k kind) bool { return len(kube.PodsOf(k.name)) > 0 || holdsPods(k.key) })
}

// holdsPods reports whether the object of a key has a pod template.
func holdsPods(key *outline.Site) bool {
	return slices.ContainsFunc(key.Parent.Keys("spec"), func(spec *outline.Site) bool {
		return len(spec.Keys("template")) > 0 && len(spec.Keys("selector")) > 0 || len(spec.Keys("jobTemplate")) > 0
	})
}

// IsHashed reports whether some template takes a checksum of the object's whole file, as in
// {{ include (print $.Template.BasePath "/configmap.yaml") . | sha256sum }}.
func (o *Object) IsHashed(pass *rewrite.Pass) (found bool) {
	for _, file := range pass.Files {
		for _, step := range pass.Hashes(file.Name) {
			step.Expr.Visit(func(e *outline.Expr) {
				text, _ := e.Text()
				namesIt := "templates/"+strings.TrimLeft(strings.TrimPrefix(text, "%s"), "/") == o.Metadata.Doc.Template
				found = found || namesIt && !step.Expr.Calls("fromYaml")
			})
		}
	}
	return found
}

// claims say that the object comes to have a namespace, and that no checksum follows.
func claims(keys []*outline.Site) []change.Claim {
	want := change.Want{Region: change.Region{Path: change.Path{"metadata", "namespace"}, Beside: true}}
	var all []change.Claim
	for _, key := range keys {
		all = append(all, change.Claim{At: key.ID, Want: want, Steady: true})
	}
	return all
}
