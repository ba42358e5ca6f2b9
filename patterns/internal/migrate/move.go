package migrate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"chartmod/patterns/internal/splice"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/kube"
	"chartmod/rewrite/outline"
)

// bodies holds what each kind needs beside its new apiVersion. Others only get that.
var bodies = map[string]func(*conversion){
	"Deployment":                     convertWorkload,
	"DaemonSet":                      convertWorkload,
	"ReplicaSet":                     convertWorkload,
	"StatefulSet":                    convertWorkload,
	"Ingress":                        convertIngress,
	"HorizontalPodAutoscaler":        convertAutoscaler,
	"PodDisruptionBudget":            convertBudget,
	"MutatingWebhookConfiguration":   convertWebhooks,
	"ValidatingWebhookConfiguration": convertWebhooks,
	"CustomResourceDefinition":       convertDefinition,
	"CertificateSigningRequest":      convertSigningRequest,
	"PriorityLevelConfiguration":     convertPriorityLevel,
}

// Successor returns the API that the target serves in the place of the object's.
func (o Object) Successor(target kube.Version) (kube.API, bool) {
	version, _ := target.Successor(o.APIVersion, o.Kind)
	return kube.APIOf(version, o.Kind)
}

// Move returns the candidate that moves objects, which share their Place, to the successors of their API.
// The error says why that takes a person.
func Move(pass *rewrite.Pass, objects []Object) (change.Candidate, error) {
	var candidate change.Candidate
	first, _ := objects[0].Successor(pass.Target())
	for _, o := range objects {
		to, _ := o.Successor(pass.Target())
		if to.APIVersion != first.APIVersion {
			return candidate, fmt.Errorf("a %s and a %s share this version, and need different ones", first.Kind, to.Kind)
		}
		c := &conversion{Object: o, pass: pass, to: to}
		c.convert()
		if c.err == nil && len(candidate.Claims) == 0 {
			c.moveVersion()
		}
		if c.err != nil {
			return candidate, c.err
		}
		c.claim.At = o.kindKey.ID
		c.claim.Want = change.Want{Region: beside("apiVersion"), Literal: to.APIVersion}
		c.claim.Drops = append(c.claim.Drops, beside("apiVersion"))
		candidate.Claims = append(candidate.Claims, c.claim)
		candidate.Warnings = append(candidate.Warnings, c.warnings...)
		for _, edit := range c.edits {
			if !slices.Contains(candidate.Edits, edit) {
				candidate.Edits = append(candidate.Edits, edit)
			}
		}
	}
	return candidate, nil
}

func (c *conversion) convert() {
	switch {
	case c.source.file == nil && c.Value != nil:
		c.refuse("the version comes from the value %s", c.Value)
	case c.source.file == nil:
		c.refuse("the version is worked out in a way that cannot be extended")
	case !strings.HasPrefix(c.to.APIVersion, c.source.prefix):
		c.refuse("the template fixes the group, %s", strings.TrimSuffix(c.source.prefix, "/"))
	case !c.IsReference():
		if convert := bodies[c.Kind]; convert != nil {
			convert(c)
		}
		c.checkFields(c.top(), kube.For(c.APIVersion, c.Kind), kube.For(c.to.APIVersion, c.Kind))
	}
}

// checkFields refuses a field that only the old API has, and that no edit has dealt with.
func (c *conversion) checkFields(site *outline.Site, old, now kube.Type) {
	for _, child := range site.Children {
		name := cmp.Or(child.Key, change.Each)
		switch {
		case child.Kind != outline.Key && child.Kind != outline.Item, slices.Contains(c.handled, child):
		case old.Has(name) && now.Closed() && !now.Has(name) && c.pass.RunsOnTarget(c.Key.Guards, child.Guards):
			c.refuse("%s has no field %s", c.to.APIVersion, c.pathOf(child))
		case old.Field(name).Known():
			c.checkFields(child, old.Field(name), now.Field(name))
		}
	}
}

// moveVersion writes the new version in the place of the old one or, where that is chosen, before it.
func (c *conversion) moveVersion() {
	s := c.source
	if s.chooser == nil {
		c.edits = append(c.edits, s.respell(c.to.APIVersion))
		return
	}
	root, ok := ".", true
	if s.helper == nil {
		root, ok = rootAt(c.Key)
	}
	condition := s.newCondition(c.to, root)
	if s.helper == nil && c.branched {
		margin := s.file.Margin(s.chooser.Start)
		declaration := margin + "{{- " + c.variable() + " := " + condition + " }}\n"
		c.edits = append(c.edits, splice.Insert(s.file, s.file.LineStart(s.chooser.Start), declaration))
		condition = c.variable()
	}
	edit, isOneLine := s.extend(condition, c.to.APIVersion)
	if c.edits = append(c.edits, edit); !ok || !isOneLine {
		c.refuse("the condition that picks the version picks more than that")
	}
}

// variable names the result of the new condition, such as $ingressV1.
func (c *conversion) variable() string {
	_, version, _ := strings.Cut(c.to.APIVersion, "/v")
	return "$" + strings.ToLower(c.Kind[:1]) + c.Kind[1:] + "V" + version
}

// KeepsOldClusters reports whether the object, once it is moved, still gets its old API where the new one is lacking.
func (o Object) KeepsOldClusters() bool { return o.source.chooser != nil }
