package patterns

import (
	"slices"
	"strings"

	"chartmod/patterns/internal/depth"
	"chartmod/patterns/internal/splice"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/outline"
)

// planEmbedded matches a value that is printed as text, and is a YAML file or the value of a key in one.
func planEmbedded(pass *rewrite.Pass, site *outline.Site) (widening, bool) {
	p := site.Print
	if !isYAMLFile(site) {
		return widening{}, false
	}
	quote, isScalar := fillsValue(site)
	isFile := isScalar && p.Calls("quote", "b64enc") && (quote == "" || p.Calls("b64enc")) && p.Only("quote", "b64enc", "tpl", "trim", "required", "default", "toString")
	isEntry := site.Block != nil && site.Parent != site.Block && p.Position == outline.AfterKey && strings.TrimSpace(p.Rest) == "" && p.Only("required", "default")
	if !isFile && !isEntry {
		return widening{}, false
	}
	types := meantTypes(pass, site)
	if len(types) == 0 {
		return widening{}, false
	}
	witness := change.Witness{Site: site.ID, Value: p.Path(), Form: formOf(types[0]), Lands: site.Path(), As: change.YAML, Replaces: true}
	if isFile {
		if p.Calls("b64enc") {
			witness.As = change.Base64YAML
		}
		helper, define := pass.Define(site, yamlDocument)
		call := []change.Edit{splice.Through(site, "include "+helper)}
		ways := [][]change.Edit{slices.Concat(call, define), slices.Concat(splice.Either(site, isEmbedded(site, types), call, nil), define)}
		return takesObjects(ways, witness, types), true
	}
	// An empty default alone may be a slip: `name: []`.
	if _, asked := pass.Asked(p.Path()); !asked && !depth.HasEntries(pass.Default(p.Path())) && (pass.Default(p.Path()) == "" || !depth.HasEntries(pass.About(p.Path()).Example)) &&
		!strings.HasSuffix(site.Parent.Key, "s") {
		return widening{}, false
	}
	inner, operand := site.Node.Tag.Inner, splice.Operand(site)
	plain := site.File.Source(inner)
	edits := splice.EitherInline(site, isEmbedded(site, types[:1]), splice.Edited(site.File, inner, splice.Through(site, "toJson")), plain)
	if types[0] == change.Array {
		// A list of one word has worked, and keeps its bytes only without the quotes of JSON.
		edits = []change.Edit{splice.Replace(site.File, inner, `if kindIs "slice" `+operand+` }}[{{ join ", " `+operand+` }}]{{ else }}{{ `+plain+` }}{{ end`)}
	}
	return takesObjects([][]change.Edit{edits}, witness, types[:1]), true
}

// isEmbedded is the condition that a value is one of the collections that it is meant to be.
// Where that is a map, a list stays as it is: `[word]` is YAML, and has worked.
func isEmbedded(site *outline.Site, types []change.Type) string {
	if slices.Contains(types, change.Array) {
		return isCollection(splice.Operand(site))
	}
	return `kindIs "map" ` + splice.Operand(site)
}
