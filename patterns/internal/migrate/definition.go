package migrate

import (
	"slices"
	"strings"

	"chartmod/patterns/internal/splice"
	"chartmod/rewrite/change"
	"chartmod/rewrite/outline"
)

const (
	preservesKey = "x-kubernetes-preserve-unknown-fields"
	preserves    = preservesKey + ": true"
)

// perVersion names the fields of a CustomResourceDefinition's spec that each version has for itself in v1.
var perVersion = [][2]string{
	{"validation", "schema"}, {"subresources", "subresources"}, {"additionalPrinterColumns", "additionalPrinterColumns"},
}

// convertDefinition moves what the versions of a CustomResourceDefinition shared into each of them. The old API kept
// unknown fields, and the new one prunes them, so each object of the schema says that it keeps them.
func convertDefinition(c *conversion) {
	specs := c.at("spec")
	if len(specs) != 1 {
		c.refuse("its spec is not written out")
		return
	}
	if c.checkDefinition(specs[0]); c.err != nil {
		return
	}
	d := definition{conversion: c, prunes: isLiteral(c.at("spec.preserveUnknownFields"), "false")}
	shared := d.sharedLines()
	versions := c.at("spec.versions.*")
	for _, version := range versions {
		d.convertVersion(version, shared)
	}
	for _, key := range c.at("spec.version") {
		if len(versions) > 0 {
			c.remove(key)
			continue
		}
		lines := []string{"served: true", "storage: true"}
		c.moves(key, change.Path{"spec", "versions", change.Each, "name"})
		margin := splice.Spaces(key.Column - key.Shift + indentation)
		c.rewrite([]*outline.Site{key},
			splice.Replace(key.File, keySpan(key), "versions:\n"+margin+"- name"),
			splice.Insert(key.File, rest(key).End, "\n"+indented(len(margin)+len("- "), append(lines, shared...))))
	}
	c.claim.May = append(c.claim.May, beside("spec", "versions"))
	for _, key := range c.at("spec.preserveUnknownFields") {
		c.remove(key)
	}
	c.keepDefault(specs[0], field{name: "scope", value: "Namespaced"}, func(lines ...string) {
		c.addBefore(c.at("spec.group")[0], lines...)
	})
}

func isLiteral(keys []*outline.Site, text string) bool {
	return len(keys) == 1 && keys[0].Text() == text
}

// checkDefinition refuses what cannot be converted mechanically.
func (c *conversion) checkDefinition(spec *outline.Site) {
	groups := c.at("spec.group")
	for site := range spec.Below() {
		if site.Guards != spec.Guards || site.Print != nil && (site.Print.Dumps() || site.Print.Indent != nil) {
			c.refuse("%s depends on values", c.pathOf(site))
		}
	}
	switch {
	case c.isBranched():
		c.refuse("the chart picks the version by the cluster, and the two would share no part of the spec")
	case len(groups) != 1 || len(c.at("spec.version"))+len(c.at("spec.versions.*")) == 0:
		c.refuse("its group and versions are not written out")
	case isProtected(groups[0].Text()) && len(c.keys(c.top(), "metadata", "annotations", approval)) == 0:
		c.refuse("%s demands the annotation %s for the group %s", c.to.APIVersion, approval, groups[0].Text())
	}
}

const approval = "api-approved.kubernetes.io"

func isProtected(group string) bool {
	return strings.HasSuffix("."+group, ".k8s.io") || strings.HasSuffix("."+group, ".kubernetes.io")
}

// A definition is the conversion of a CustomResourceDefinition.
type definition struct {
	*conversion
	prunes bool // it has dropped unknown fields all along
}

// sharedLines deletes the fields that the versions share, and returns their converted lines without a margin.
func (d definition) sharedLines() (shared []string) {
	hasSchema := len(d.at("spec.validation"))+len(d.at("spec.versions.*.schema")) > 0
	if !hasSchema {
		shared = anySchema
	}
	for _, names := range perVersion {
		for _, key := range d.at("spec." + names[0]) {
			lines, ok := d.extent(key)
			if !ok {
				return nil
			}
			edits := append(d.convertPart(key), splice.Replace(key.File, keySpan(key), names[1]))
			for line := range strings.Lines(splice.Edited(key.File, lines.Span, edits...)) {
				line = strings.TrimPrefix(strings.TrimRight(line, "\r\n"), key.File.Margin(key.Offset))
				shared = append(slices.Clip(shared), line)
			}
			d.rewrite([]*outline.Site{key}, lines.Delete())
			d.moves(key, change.Path{"spec", "versions", change.Each, names[1]})
		}
	}
	return shared
}

var anySchema = []string{"schema:", "  openAPIV3Schema:", "    type: object", "    " + preserves}

func (d definition) convertVersion(version *outline.Site, shared []string) {
	if len(version.Children) == 0 {
		d.refuse("a version is written on one line")
		return
	}
	for _, key := range version.Children {
		d.edits = append(d.edits, d.convertPart(key)...)
	}
	if len(d.at("spec.versions.*.schema")) > 0 && len(d.keys(version, "schema")) == 0 {
		shared = slices.Concat(anySchema, shared)
	}
	if len(shared) > 0 {
		d.addAfter(version.Children[len(version.Children)-1], shared...)
	}
}

// convertPart returns the edits inside a schema or a list of columns.
func (d definition) convertPart(key *outline.Site) (edits []change.Edit) {
	for _, path := range d.keys(key, change.Each, "JSONPath") {
		edits = append(edits, splice.Replace(path.File, keySpan(path), "jsonPath"))
		d.handled = append(d.handled, path)
		d.moves(path, change.Path{"spec", "versions", change.Each, key.Key, change.Each, "jsonPath"})
	}
	for _, root := range d.keys(key, "openAPIV3Schema") {
		if len(d.keys(root, "properties", "metadata", "properties")) > 0 {
			d.refuse("its schema describes metadata, which %s does not allow", d.to.APIVersion)
		}
		edits = append(edits, d.convertSchema(root)...)
	}
	return edits
}

// convertSchema returns the edits that make a schema structural, and keep it from pruning.
func (d definition) convertSchema(schema *outline.Site) (edits []change.Edit) {
	if strings.HasPrefix(schema.Text(), "*") {
		return nil // An alias is converted where its anchor is.
	}
	has := func(name string) bool { return len(d.keys(schema, name)) > 0 }
	isRoot := schema.Key == "openAPIV3Schema"
	// A schema without a type is structural too once it keeps unknown fields, and then takes what it took before.
	mayBeObject := isLiteral(d.keys(schema, "type"), "object") || !has("type") && !has("x-kubernetes-int-or-string")
	isMetadata := schema.Key == "metadata" && schema.Parent.Parent.Key == "openAPIV3Schema"
	isUnusual := slices.ContainsFunc([]string{"allOf", "anyOf", "oneOf", "not", "$ref"}, has) ||
		has("properties") && has("additionalProperties") || isLiteral(d.keys(schema, "type"), "array") && !has("items")
	if !schema.Opens() || len(schema.Children) == 0 || isUnusual {
		const format = "%s demands a structural schema, and %s cannot be made one mechanically"
		d.refuse(format, d.to.APIVersion, d.pathOf(schema))
		return nil
	}
	var lines []string
	if (isRoot || isMetadata) && !has("type") {
		lines = append(lines, "type: object")
	}
	keepsAll := has(preservesKey) || has("additionalProperties") && has("type")
	if mayBeObject && !d.prunes && !isMetadata && !keepsAll {
		lines = append(lines, preserves)
	}
	if first := schema.Children[0]; lines != nil {
		edits = append(edits, splice.Insert(schema.File, rest(schema).End, "\n"+indented(first.Column-first.Shift, lines)))
	}
	inner := d.keys(schema, "items")
	for _, properties := range d.keys(schema, "properties") {
		inner = append(inner, properties.Children...)
	}
	inner = append(inner, slices.DeleteFunc(d.keys(schema, "additionalProperties"), func(key *outline.Site) bool {
		return !key.Opens()
	})...)
	for _, key := range inner {
		edits = append(edits, d.convertSchema(key)...)
	}
	return edits
}
