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

// yamlFlow leaves `[word]` as it is, since that has worked and the quotes of JSON would change the file's checksum.
var yamlFlow = rewrite.Definition{
	Name:    "yamlFlow",
	Comment: "Print a value on one line of a YAML file. A list is encoded where its items need commas or quotes.",
	Body: `{{- if and (kindIs "slice" .) (not (deepEqual . (fromYamlArray (toString .)))) -}}` +
		"\n{{- toJson . -}}\n{{- else -}}\n{{- . -}}\n{{- end -}}",
}

// planEmbedded matches a value that is printed as text, and is a YAML file or the value of a key in one.
func planEmbedded(pass *rewrite.Pass, site *outline.Site) (widening, bool) {
	p := site.Print
	if !isYAMLFile(site) {
		return widening{}, false
	}
	quote, isScalar := fillsValue(site)
	isEncoded := p.Calls("b64enc") || p.Calls("quote") && quote == ""
	isFile := isScalar && isEncoded && p.Only("quote", "b64enc", "tpl", "trim", "required", "default", "toString")
	followsKey := site.Block != nil && site.Parent != site.Block && p.Position == outline.AfterKey
	isEntry := followsKey && endsLine(site) && p.Only("required", "default")
	if !isFile && !isEntry {
		return widening{}, false
	}
	types := meantTypes(pass, site)
	if len(types) == 0 {
		return widening{}, false
	}
	witness := landing(site, types[0], change.YAML)
	if p.Calls("b64enc") {
		witness.As = change.Base64YAML
	}
	if isFile {
		return takesObjects(fileWays(pass, site, types), inDocument(pass, site, witness), types), true
	}
	if !showsEntries(pass, p.Path()) && !strings.HasSuffix(site.Parent.Key, "s") {
		return widening{}, false // an empty default alone may be a slip: `name: []`
	}
	inner := site.Node.Tag.Inner
	encoded := splice.Edited(site.File, inner, splice.Through(site, "toJson"))
	edits := splice.EitherInline(site, isEmbedded(site, types[:1]), encoded, site.File.Source(inner))
	if types[0] == change.Array {
		helper, define := pass.Define(site, yamlFlow)
		edits = append(define, splice.Through(site, "include "+helper))
	}
	return takesObjects([]way{plainWay(edits)}, witness, types[:1]), true
}

// showsEntries reports whether a value's default or example has entries, or the user has named the value.
func showsEntries(pass *rewrite.Pass, path change.Path) bool {
	_, asked := pass.Asked(path)
	value := pass.Default(path)
	return asked || depth.HasEntries(value) || value != "" && depth.HasEntries(pass.About(path).Example)
}

// fileWays are for a whole file on one line: `config.yaml: {{ .Values.config | b64enc }}`.
func fileWays(pass *rewrite.Pass, site *outline.Site, types []change.Type) []way {
	isObject := isEmbedded(site, types)
	if mayHaveNumberKeys(pass, site) {
		helper, define := pass.Define(site, yamlDocument)
		call := []change.Edit{splice.Through(site, "include "+helper)}
		return []way{plainWay(call, define), plainWay(splice.Either(site, isObject, call, nil), define)}
	}
	helper, define := pass.Define(site, yamlText)
	return []way{
		shortcutWay(helper, define, []change.Edit{splice.Through(site, "include "+helper)}),
		plainWay(splice.Either(site, isObject, []change.Edit{splice.Through(site, "toYaml")}, nil)),
	}
}

// isEmbedded is the condition that a value is one of the collections that it is meant to be.
// Where that is a map, a list stays as it is: `[word]` is YAML, and has worked.
func isEmbedded(site *outline.Site, types []change.Type) string {
	if slices.Contains(types, change.Array) {
		return collectionTest(splice.Operand(site))
	}
	return isKind(change.Object, splice.Operand(site))
}
