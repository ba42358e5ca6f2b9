package migrate

import (
	"slices"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/outline"
)

var onDelete = field{name: "updateStrategy", below: []field{{name: "type", value: "OnDelete"}}}

// oldStrategies are the ways of updating that apps/v1 no longer has by default, by apiVersion and kind.
var oldStrategies = map[[2]string]field{
	{"extensions/v1beta1", "Deployment"}: {name: "strategy", below: []field{{
		name: "rollingUpdate", onlyFor: "RollingUpdate",
		below: []field{{name: "maxSurge", value: "1"}, {name: "maxUnavailable", value: "1"}},
	}}},
	{"extensions/v1beta1", "DaemonSet"}: onDelete,
	{"apps/v1beta1", "StatefulSet"}:     onDelete,
}

// oldLimits are the other defaults of a Deployment that differ. Nobody relies on them, so they are only reported.
var oldLimits = map[string][]struct{ name, old, now string }{
	"extensions/v1beta1": {{"revisionHistoryLimit", "unlimited", "10"}, {"progressDeadlineSeconds", "unlimited", "600"}},
	"apps/v1beta1":       {{"revisionHistoryLimit", "2", "10"}},
}

// convertWorkload adds the selector that apps/v1 demands, and keeps the way in which pods are updated.
func convertWorkload(c *conversion) {
	for _, template := range c.at("spec.template") {
		spec := template.Parent
		if len(c.keys(spec, "selector")) == 0 {
			c.addSelector(template)
		}
		strategy, differs := oldStrategies[[2]string{c.APIVersion, c.Kind}]
		if differs && len(actionsOf(c.kindKey)) > 0 {
			c.tellDefault(spec, strategy) // Other values make it another kind, which has no such field.
		} else if differs {
			c.keepDefault(spec, strategy, func(lines ...string) { c.addBefore(template, lines...) })
		}
		c.tellLimits(spec)
	}
	if len(c.at("spec.template")) == 0 {
		c.refuse("its pod template is not written out")
	}
	// The server sets the first by itself, and the second asked for one rollback.
	for _, key := range slices.Concat(c.at("spec.templateGeneration"), c.at("spec.rollbackTo")) {
		c.remove(key)
	}
}

func (c *conversion) tellLimits(spec *outline.Site) {
	var differences []string
	for _, limit := range oldLimits[c.APIVersion] {
		if c.Kind == "Deployment" && len(c.keys(spec, limit.name)) == 0 {
			differences = append(differences, limit.name+" is "+limit.now+" (it was "+limit.old+")")
		}
	}
	if differences != nil {
		c.warn(change.MeaningDiffers, "In %s the Deployment's %s.", c.to.APIVersion, strings.Join(differences, " and "))
	}
}
