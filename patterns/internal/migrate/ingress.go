package migrate

import (
	"slices"
	"strconv"
	"strings"

	"chartmod/patterns/internal/splice"
	"chartmod/rewrite/change"
	"chartmod/rewrite/outline"
	"chartmod/rewrite/tmpl"
)

// convertIngress gives each backend its new shape, and each path the type that the old API implied.
func convertIngress(c *conversion) {
	if c.to.APIVersion != "networking.k8s.io/v1" {
		return
	}
	hasOldShape := func(value string) bool { return strings.Contains(value, "serviceName") }
	for _, backend := range c.at("spec.backend") {
		c.convertDefaultBackend(backend)
	}
	const paths = "spec.rules.*.http.paths"
	for _, item := range c.at(paths + ".*") {
		for _, backend := range c.keys(item, "backend") {
			c.convertBackend(backend, c.pathOf(backend))
			c.addPathType(backend)
		}
	}
	places := []string{
		"spec", "spec.backend", "spec.rules", "spec.rules.*", "spec.rules.*.http", paths, paths + ".*", paths + ".*.backend",
	}
	for _, path := range places {
		for _, site := range c.at(path) {
			if !dumpsOnlyTLS(site) {
				c.checkDumps(site, hasOldShape)
			}
		}
	}
}

// dumpsOnlyTLS reports whether the actions in a mapping only follow its key tls, below which they may be meant.
func dumpsOnlyTLS(site *outline.Site) bool {
	return !slices.ContainsFunc(actionsOf(site), func(action *outline.Site) bool {
		return len(action.After) == 0 || action.After[0].Key != "tls"
	})
}

func (c *conversion) addPathType(backend *outline.Site) {
	const pathType = "pathType: ImplementationSpecific"
	if len(c.keys(backend.Parent, "pathType")) > 0 {
		return
	}
	paths := c.keys(backend.Parent, "path")
	if len(paths) == 1 && paths[0].Guards == backend.Guards && paths[0].Offset > backend.Offset {
		c.addAfter(paths[0], pathType)
	} else {
		c.addBefore(backend, pathType)
	}
}

// convertDefaultBackend also renames the key. Its lines are rewritten as one, so that they need one branch.
func (c *conversion) convertDefaultBackend(backend *outline.Site) {
	inner := &conversion{Object: c.Object, pass: c.pass, to: c.to}
	inner.source.chooser = nil
	inner.convertBackend(backend, change.Path{"spec", "defaultBackend"})
	inner.rename(backend, "defaultBackend")
	c.absorb(inner, backend)
}

func (c *conversion) convertBackend(backend *outline.Site, base change.Path) {
	var nestings []nesting
	for _, key := range backend.Children {
		switch key.Key {
		case "serviceName":
			nestings = append(nestings, nesting{key: key, path: change.Path{"service", "name"}})
		case "servicePort":
			n := nesting{key: key, path: change.Path{"service", "port", change.Each}, written: c.portField(key)}
			nestings = append(nestings, n)
		}
	}
	if len(backend.Children) == 0 {
		c.refuse("%s is written on one line", c.pathOf(backend))
	}
	c.nest(base, nestings...)
}

// portField returns "number" or "name" for what a servicePort holds.
// Where users may give either, it returns an action that tells them apart.
func (c *conversion) portField(key *outline.Site) string {
	actions, text := actionsOf(key), key.Text()
	isQuoted := strings.ContainsAny(strings.TrimSpace(key.Inline + " x")[:1], `"'`)
	switch {
	case strings.Count(key.File.Source(rest(key)), "{{") != len(actions):
		c.refuse("a condition on the line of %s picks the port", c.pathOf(key))
		return ""
	case isQuoted:
		return "name"
	case text != outline.Hole:
		return fieldFor(strings.ReplaceAll(text, outline.Hole, "1"))
	}
	action := actions[0]
	p := action.Print
	if word, isWord := p.Expr.Text(); isWord {
		return fieldFor(word)
	}
	// A value that also fills a field of type integer, as the port of the Service does, is never a name.
	isInteger := func(site *outline.Site) bool { return site.Type().Shape() == change.Integer }
	isNumber := p.Expr.Op == outline.Literal || p.Expr.Is("int", "int64", "add") ||
		p.Value != nil && p.Only() && slices.ContainsFunc(c.pass.PrintsOf(p.Path()), isInteger)
	switch {
	case isNumber:
		return "number"
	case p.Expr.Is("quote", "squote"):
		return "name"
	}
	pipeline := action.File.Source(action.Node.Tag.Inner)
	if action.Node.Kind == tmpl.Template {
		pipeline = "include" + strings.TrimPrefix(pipeline, "template")
	}
	return `{{ ternary "number" "name" (gt (int ` + splice.Argument(pipeline) + `) 0) }}`
}

func fieldFor(port string) string {
	if _, err := strconv.Atoi(port); err == nil {
		return "number"
	}
	return "name"
}
