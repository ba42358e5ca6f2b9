package extras

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/kube"
	"chartmod/rewrite/outline"
)

// This file finds the keys that a chart declares for a pod, and that nothing reads.
// The text alone gives the suspects, so that a sound chart costs no render.

// Lazy returns a function that makes the planner of a pass when it is first needed.
func Lazy(pass *rewrite.Pass) func() *Planner {
	return sync.OnceValue(func() *Planner { return New(pass) })
}

// A Dead is a declared key that is called after a field, and that the outline sees no template read.
type Dead struct {
	Path    change.Path
	Setting kube.PodSetting // for another field of a pod's spec, one that is called like the field
	// IsAmbiguous is set for a securityContext without a podSecurityContext beside it.
	IsAmbiguous bool
}

// plainWords are the fields of a pod whose names charts mostly use for something else, such as an Ingress.
var plainWords = []string{"hostname", "subdomain", "os", "nodeName"}

// DeadKeys returns the dead keys for the pod settings and for some more fields of a pod's spec.
func DeadKeys(pass *rewrite.Pass, fields []string) (dead []Dead) {
	byName := map[string]kube.PodSetting{}
	for _, field := range fields {
		if shape := kube.PodSpec().Field(field).Shape(); !slices.Contains(plainWords, field) {
			byName[field] = kube.PodSetting{Name: field, Holder: kube.InSpec, Key: field, Shape: shape}
		}
	}
	for _, setting := range kube.PodSettings() {
		for _, name := range Names(setting) {
			byName[name] = setting
		}
	}
	var walk func(section map[string]any, at change.Path)
	walk = func(section map[string]any, at change.Path) {
		for _, name := range slices.Sorted(maps.Keys(section)) {
			path := at.Child(name)
			setting, isNamed := byName[name]
			inner, isSection := section[name].(map[string]any)
			fits := section[name] == nil || change.TypeOf(section[name]) == setting.Shape
			switch _, hasPods := section["podSecurityContext"]; {
			case pass.InSubchart(path) || path[0] == "global":
			case isNamed && fits && isUnread(pass, path):
				dead = append(dead, Dead{path, setting, name == "securityContext" && !hasPods})
			case !isNamed && isSection:
				walk(inner, path)
			}
		}
	}
	defaults, _ := pass.Default(nil).(map[string]any)
	walk(defaults, nil)
	return dead
}

func isUnread(pass *rewrite.Pass, path change.Path) bool {
	return len(pass.ReadsOf(path))+len(pass.ReadsBelow(path)) == 0 && !pass.Exposed(path)
}

// An Owner is a pod, or a container of it, that a dead key may be for.
type Owner struct {
	Pod       *rewrite.Pod
	Container *outline.Site // nil for a field of the pod
	Hardcodes bool          // it has the field, with something that the value could not simply join
}

// Site returns where the owner is written.
func (o Owner) Site() *outline.Site {
	if o.Container != nil {
		return o.Container
	}
	return o.Pod.Site
}

// Owners returns what runs the image of a dead key's section, and takes no other value for the field.
// A workload's first container hides the helpers and Jobs that borrow its image.
func (p *Planner) Owners(dead Dead) []Owner {
	var main, others []Owner
	for _, pod := range p.Pods {
		for i, item := range containersOf(pod) {
			if !p.runsImageOf(item, dead.Path.Parent()) || i > 0 && dead.Setting.Holder != kube.InContainer {
				continue
			}
			owner := Owner{Pod: pod}
			if dead.Setting.Holder == kube.InContainer {
				owner.Container = item
			}
			if i == 0 && !isAuxiliary(pod) {
				main = append(main, owner)
			} else {
				others = append(others, owner)
			}
		}
	}
	owners := main
	if len(main) == 0 {
		owners = others
	}
	for i, owner := range owners {
		keys := p.keysOf(owner, dead.Setting)
		if p.takesAnother(owner, dead, keys) {
			return nil // the key is a leftover
		}
		holdsSomething := func(key *outline.Site) bool { return key.Text() != "{}" }
		owners[i].Hardcodes = !isAddedTo(dead.Setting) && slices.ContainsFunc(keys, holdsSomething)
	}
	return owners
}

func (p *Planner) keysOf(owner Owner, setting kube.PodSetting) []*outline.Site {
	switch {
	case owner.Container != nil:
		return owner.Container.Keys(setting.Key)
	case setting.Holder == kube.InSpec:
		return owner.Pod.Spec.Keys(setting.Key)
	}
	return p.pass.Setting(owner.Pod, setting).Keys
}

// takesAnother reports whether an owner takes some other value for what a dead key is called after.
func (p *Planner) takesAnother(owner Owner, dead Dead, keys []*outline.Site) bool {
	if dead.IsAmbiguous {
		keys = slices.Concat(keys, owner.Pod.Spec.Keys(dead.Setting.Key))
	}
	isSurveyed := kube.IsPodSetting(dead.Setting.Name) &&
		(owner.Container == nil || owner.Container == containersOf(owner.Pod)[0])
	if isSurveyed && len(p.pass.Setting(owner.Pod, dead.Setting).Feeds) > 0 {
		return true
	}
	for _, key := range keys {
		for site := range key.Below() {
			// Among labels, variables and volumes, many values are printed for other purposes.
			if site.Print != nil && (!isAddedTo(dead.Setting) || !isSurveyed && site.Parent == key) {
				return true
			}
		}
	}
	return false
}

// isAddedTo reports whether a value only adds to what a setting has, and overrides none of it.
func isAddedTo(setting kube.PodSetting) bool {
	return kube.IsPodSetting(setting.Name) && !isStruct(setting)
}

// containersOf returns the items of a pod's containers, and then those of its init containers.
func containersOf(pod *rewrite.Pod) (items []*outline.Site) {
	if pod.Spec == nil {
		return nil
	}
	for _, list := range slices.Concat(pod.Spec.Keys("containers"), pod.Spec.Keys("initContainers")) {
		for _, item := range list.Children {
			if item.Kind == outline.Item {
				items = append(items, item)
			}
		}
	}
	return items
}

// runsImageOf reports whether a container's image is that of a section: web.image, web.image.tag or web.imageTag.
func (p *Planner) runsImageOf(item *outline.Site, section change.Path) bool {
	isImage := func(path change.Path) bool {
		return len(path) > len(section) && path.Within(section) &&
			slices.Contains([]string{"image", "imageTag", "imageName"}, path[len(section)]) &&
			!strings.Contains(strings.ToLower(path.Last()), "registry")
	}
	for _, key := range item.Keys("image") {
		for site := range key.Below() {
			if site.Print != nil && slices.ContainsFunc(p.valuesOf(site.Print.Expr), isImage) {
				return true
			}
		}
	}
	return false
}

// valuesOf returns the values that an expression is made of, and those that its helpers read.
func (p *Planner) valuesOf(e *outline.Expr) (paths []change.Path) {
	e.Visit(func(e *outline.Expr) {
		if e.Op == outline.Value {
			paths = append(paths, e.Path)
		} else if expansion := p.pass.Expand(e); expansion != nil {
			for _, read := range expansion.Reads {
				paths = append(paths, read.Path)
			}
		}
	})
	return paths
}
