package inspect

import (
	"regexp"
	"strings"

	"chartmod/rewrite/internal/demands"
	"chartmod/rewrite/internal/manifest"
	"chartmod/rewrite/kube"
)

type definition = *demands.Definition

// checkCustom returns what the schema of a CRD that the chart ships refuses in an object.
func (n *Inspection) checkCustom(object *manifest.Object) []manifest.Problem {
	key := [2]string{object.Text("apiVersion"), object.Kind()}
	if object.Err != nil || !strings.Contains(key[0], ".") || kube.BuiltIn(key[0]) {
		return nil
	}
	if _, known := n.definitions[key]; !known {
		n.findDefinition(key)
	}
	if n.definitions[key] == nil {
		return nil
	}
	return manifest.FromDemands(object.Document, n.definitions[key].Schema.Check(object.Body))
}

// findDefinition reads the files that may define a kind: those in crds/, and templates. CRDs are large, so only
// those that name the kind are parsed.
func (n *Inspection) findDefinition(key [2]string) {
	if n.definitions == nil {
		n.definitions = map[[2]string]definition{}
	}
	n.definitions[key] = nil
	named := regexp.MustCompile(`kind"?:\s+["']?` + regexp.QuoteMeta(key[1]) + `\b`)
	defines := func(text string) bool {
		return strings.Contains(text, "CustomResourceDefinition") && named.MatchString(text)
	}
	var documents []*manifest.Document
	for _, name := range n.Loaded.Files() {
		data, _ := n.Loaded.Read(name)
		if strings.HasPrefix(name, "crds/") && defines(string(data)) {
			documents = append(documents, new(manifest.Parser).Parse(string(data))...)
		}
	}
	for _, template := range n.templates() {
		if defines(n.Text(template)) {
			for _, object := range n.run(template)(n.Defaults).Objects() {
				documents = append(documents, object.Document)
			}
		}
	}
	for _, document := range documents {
		for _, d := range demands.Definitions(document.Body) {
			n.definitions[[2]string{d.APIVersion, d.Kind}] = &d
		}
	}
}
