package migrate

import (
	"regexp"
	"slices"

	"chartmod/rewrite/change"
	"chartmod/rewrite/outline"
)

// metricFields says where the fields of a metric of autoscaling/v2beta1 are since v2beta2, with the type of a target.
var metricFields = map[string]nesting{
	"metricName":               {path: change.Path{"metric", "name"}},
	"selector":                 {path: change.Path{"metric", "selector"}},
	"metricSelector":           {path: change.Path{"metric", "selector"}},
	"targetAverageUtilization": {path: change.Path{"target", "averageUtilization"}, more: []string{"type: Utilization"}},
	"targetAverageValue":       {path: change.Path{"target", "averageValue"}, more: []string{"type: AverageValue"}},
	"averageValue":             {path: change.Path{"target", "averageValue"}, more: []string{"type: AverageValue"}},
	"targetValue":              {path: change.Path{"target", "value"}, more: []string{"type: Value"}},
}

var oldMetricField = regexp.MustCompile(`\b(metricName|targetAverageUtilization|targetAverageValue|targetValue):`)

// convertAutoscaler groups the fields of each metric under `metric` and `target`.
func convertAutoscaler(c *conversion) {
	if c.APIVersion != "autoscaling/v2beta1" {
		return
	}
	for _, site := range slices.Concat(c.at("spec"), c.at("spec.metrics"), c.at("spec.metrics.*")) {
		c.checkDumps(site, oldMetricField.MatchString)
	}
	for _, kind := range []string{"resource", "containerResource", "pods", "object", "external"} {
		for _, metric := range c.at("spec.metrics.*." + kind) {
			c.checkDumps(metric, oldMetricField.MatchString)
			c.convertMetric(metric)
		}
	}
}

func (c *conversion) convertMetric(metric *outline.Site) {
	for _, described := range c.keys(metric, "target") {
		c.rename(described, "describedObject")
	}
	groups := map[string][]nesting{}
	for _, key := range metric.Children {
		n, moves := metricFields[key.Key]
		if !moves {
			continue
		}
		n.key = key
		group := n.path[0]
		isSecondTarget := slices.ContainsFunc(groups[group], func(other nesting) bool {
			return group == "target" && other.key.Guards == key.Guards
		})
		if isSecondTarget {
			c.refuse("%s has two targets, and %s takes one", c.pathOf(metric), c.to.APIVersion)
		}
		groups[group] = append(groups[group], n)
	}
	c.nest(c.pathOf(metric), groups["metric"]...)
	c.nest(c.pathOf(metric), groups["target"]...)
}
