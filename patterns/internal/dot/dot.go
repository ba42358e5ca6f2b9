// Package dot finds the places where a template has lost the top context, and says what an edit of an operand is for.
package dot

import (
	"slices"
	"text/template/parse"

	"chartmod/patterns/internal/misread"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/outline"
)

// IsBuiltIn reports whether only the top context has a field of that name.
func IsBuiltIn(name string) bool {
	return slices.Contains([]string{"Values", "Release", "Chart", "Capabilities", "Files", "Template"}, name)
}

// Root returns how a scope writes the top context.
func Root(scope outline.Scope) (string, bool) {
	ref, found := scope.Root()
	return ref.Operand(0), found
}

// At returns a proposal about an operand.
func At(o outline.Operand, message string) change.Proposal {
	return change.Proposal{File: o.Step.File.Name, Offset: o.Span().Start, Message: message}
}

// IsAlways reports whether some operands are all the callers of their places. Else an edit would suit only some.
func IsAlways(pass *rewrite.Pass, operands []outline.Operand) bool {
	nodes, count := map[parse.Node]bool{}, 0
	for _, o := range operands {
		nodes[o.Node] = true
	}
	for _, o := range pass.Operands() {
		if nodes[o.Node] {
			count++
		}
	}
	return count == len(operands)
}

// siteOf returns a site that runs only where a step does, if the step's branch prints anything.
// For a condition that is a site before it, as the render stops there.
func siteOf(pass *rewrite.Pass, step *outline.Step) *outline.Site {
	next := misread.SiteOf(pass, step)
	if next == nil || next.Guards == step.Guards {
		return next
	}
	i := slices.IndexFunc(pass.Sites, func(site *outline.Site) bool {
		return site.Guards == step.Guards && site.Doc.Template == step.Template && site.Kind != outline.Root
	})
	if i < 0 {
		return next
	}
	return pass.Sites[i]
}

// Renders claims that the templates no longer fail where some operands are reached.
func Renders(pass *rewrite.Pass, operands []outline.Operand) (claims []change.Claim) {
	var guards []*outline.Guard
	var templates []string
	for _, o := range operands {
		isImplied := slices.Contains(templates, o.Step.Template) &&
			(o.Step.Guards == nil || slices.ContainsFunc(guards, o.Step.Guards.Within))
		if site := siteOf(pass, o.Step); site != nil && !isImplied {
			guards, templates = append(guards, o.Step.Guards), append(templates, o.Step.Template)
			claims = append(claims, change.Claim{At: site.ID, Want: change.Want{Gone: change.Fails}})
		}
	}
	return claims
}

// Changes claims that only what some operands print may change. Where one decides a condition or fills a variable,
// that may be anything.
func Changes(pass *rewrite.Pass, operands []outline.Operand, given ...change.Setting) (claims []change.Claim) {
	for _, o := range operands {
		site := siteOf(pass, o.Step)
		if site == nil {
			continue
		}
		var region change.Region
		printsIt := site.Print != nil && site.File == o.Step.File && o.Step.Holds(site.Offset)
		if printsIt && !site.Doc.Detached && site.Print.Position != outline.InKey && site.Path().Last() != "name" {
			region.Path = site.Path()
		}
		claims = append(claims, change.Claim{At: site.ID, Given: given, Drops: []change.Region{region}})
	}
	return claims
}
