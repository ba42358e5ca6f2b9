package patterns

import (
	"regexp"
	"slices"
	"strings"

	"chartmod/patterns/internal/depth"
	"chartmod/patterns/internal/splice"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/outline"
)

var stringOrObject = &rewrite.Pattern{
	Name: "string-or-object",
	Doc: doc(`A value works only as a string, though the chart shows a map or a list; or the reverse.

A map that is piped to ´indent´ or ´tpl´ does not render, and a list that is printed bare becomes the one string
´a b´. A string that goes through ´toYaml´ gains a stray ´|´ as its first line.

´´´diff
   config.yaml: |
-    {{- .Values.config | nindent 4 }}
+    {{- include "app.yamlDocument" .Values.config | nindent 4 }}
´´´

That holds inside an embedded YAML file too, and for one that goes through ´quote´ or ´b64enc´ as a whole.
Afterwards both forms work, and strings keep their bytes and their ´tpl´ expansion. The edit uses the chart's own
helper for this where it has one. Helm turns all keys into strings; in an embedded document, top-level keys that are
whole numbers are printed bare again (´10:´), since programs refuse ´"10":´.

It needs the chart to show the other form (as its default, an example or in the schema), or ´--key´. Where the chart
shows no form, a Kubernetes field that holds a collection is enough, if the value is printed bare under its own name or
goes through ´toYaml´ elsewhere. Left alone: a ´[a b]´ that a script takes apart, a file that is not YAML, and a print
inside a ´kindIs´ branch.`),
	Find: func(pass *rewrite.Pass) []change.Proposal {
		return widen(pass, func(site *outline.Site) (widening, bool) {
			if site.Print.Calls("toYaml") {
				if w, ok := planGuard(pass, site); ok {
					return w, true
				}
				return planString(pass, site)
			}
			if w, ok := planObject(pass, site); ok {
				return w, true
			}
			return planEmbedded(pass, site)
		})
	},
}

var (
	yamlText = rewrite.Definition{
		Name: "yamlText", Comment: "Print a map or a list as YAML, and any other value as it is.",
		Body: "{{- if " + isCollection(".") + " -}}\n{{- toYaml . -}}\n{{- else -}}\n{{- . -}}\n{{- end -}}",
	}
	yamlDocument = rewrite.Definition{
		Name: "yamlDocument", Comment: "Print a map or a list as YAML, and any other value as it is.\nHelm turns keys into strings, so top-level keys that are whole numbers lose their quotes again.",
		Body: "{{- if " + isCollection(".") + " -}}\n{{- regexReplaceAll `(?m)^\"(0|[1-9][0-9]*)\":` (toYaml .) \"${1}:\" -}}\n{{- else -}}\n{{- . -}}\n{{- end -}}",
	}
)

var yamlWords = regexp.MustCompile(`(?i)\b(as|in) yaml\b|\byaml (map|object|dict|list)`)

// meantTypes returns the collections that a value is meant to be.
func meantTypes(pass *rewrite.Pass, site *outline.Site) []change.Type {
	path := site.Print.Path()
	types := collections(pass.Shown(path))
	about := pass.About(path)
	said := site.Block != nil && fillsBlock(site) && yamlWords.MatchString(about.Comment) && !stringWord.MatchString(about.Comment)
	if depth, asked := pass.Asked(path); len(types) == 0 && !said && !implied(pass, site) && (!asked || depth > 1) {
		return nil
	}
	if shape := site.Type().Shape(); shape.Collection() {
		return []change.Type{shape}
	} else if len(types) == 0 {
		return []change.Type{change.Object, change.Array}
	}
	return types[:1]
}

// implied reports whether the templates take a value for a collection, where the chart shows no form of it:
// the field holds one, and the value is dumped elsewhere, or printed with no indentation for a string's lines.
func implied(pass *rewrite.Pass, site *outline.Site) bool {
	p := site.Print
	if !site.Type().Shape().Collection() || len(pass.Shown(p.Path())) > 0 || stringWord.MatchString(pass.About(p.Path()).Comment) {
		return false
	}
	return p.Indent == nil && p.Only() && strings.EqualFold(site.Parent.Key, p.Path().Last()) ||
		slices.ContainsFunc(pass.PrintsOf(p.Path()), func(other *outline.Site) bool {
			return other.Print.Calls("toYaml") && other.Type().Shape().Collection()
		})
}

// planObject matches a value that is printed as text.
func planObject(pass *rewrite.Pass, site *outline.Site) (widening, bool) {
	p := site.Print
	quote, isScalar := fillsValue(site)
	isLines := (p.Position == outline.Alone || p.Breaks()) && strings.TrimSpace(p.Rest) == "" && (ragged(site) == "" || site.Block != nil && unindented(site)) &&
		(p.Indent != nil || site.Column > site.Shift)
	switch shape := site.Type().Shape(); {
	case !p.Only("indent", "nindent", "tpl", "trim", "required", "default", "toString"), !isLines && (!isScalar || quote != ""):
		return widening{}, false
	case site.Block != nil && !isYAMLFile(site), site.Block == nil && (site.Type().Known() && !shape.Collection() || isLines && !site.Parent.Opens()):
		return widening{}, false
	}
	types := meantTypes(pass, site)
	// In a field of unknown type, an empty default alone may be a slip: `name: []`. And the comments below `port: ""` are other keys.
	_, asked := pass.Asked(p.Path())
	isNamed := strings.EqualFold(site.Parent.Key, p.Path().Last()) && change.TypeOf(pass.Default(p.Path())) != change.String
	if len(types) == 0 || isScalar && !asked && !site.Type().Known() && !isNamed && !strings.HasSuffix(site.Parent.Key, "s") {
		return widening{}, false
	}
	witness := change.Witness{Site: site.ID, Value: p.Path(), Form: formOf(types[0]), Lands: site.Path(), Replaces: isScalar}
	definition := yamlText
	if site.Block != nil {
		witness.As = change.YAML
		if fillsBlock(site) {
			definition = yamlDocument
		}
	}
	helper, define := pass.Define(site, definition)
	viaHelper := append([]change.Edit{splice.Through(site, "include "+helper)}, define...)
	isString := `kindIs "string" ` + splice.Operand(site)
	isObject := isCollection(splice.Operand(site))
	if site.Block != nil {
		isObject = isEmbedded(site, types)
	}
	var ways [][]change.Edit
	if call, ok := ownHelper(pass, site); ok && isLines {
		ways = append(ways, []change.Edit{call})
	}
	switch inner, dumped := site.Node.Tag.Inner, splice.Through(site, "toYaml"); {
	case isScalar:
		level, _ := depth.Meant(pass, site)
		ways = append(ways, append(viaHelper, splice.Nindent(site, max(level.Column, site.Parent.Column+2)-site.Shift)...),
			splice.EitherInline(site, isObject, splice.Edited(site.File, inner, splice.Through(site, "toJson")), site.File.Source(inner)))
	case p.Indent == nil:
		// A string of several lines works here only with indentation of its own, and so must not get more.
		either := func(edit change.Edit) []change.Edit {
			return splice.Either(site, isObject, append(splice.Nindent(site, site.Column-site.Shift), edit), nil)
		}
		ways = append(ways, either(dumped), append(either(viaHelper[0]), define...))
	case site.Block == nil && splice.OwnsLine(site):
		ways = append(ways, splice.Either(site, isString, nil, []change.Edit{dumped}), viaHelper)
	default:
		ways = append(ways, viaHelper)
		if p.Calls("toString") { // it tells no value from an empty string, which the helper does not
			ways = append(ways, append(splice.Either(site, isObject, viaHelper[:1], nil), define...))
		}
	}
	return takesObjects(ways, witness, types), true
}

func takesObjects(ways [][]change.Edit, witness change.Witness, types []change.Type) widening {
	return widening{
		ways: ways, witnesses: []change.Witness{witness}, message: witness.Value.String() + " takes only a string, not a " + typeWords(types),
		key: change.Key{Path: witness.Value, Widened: true, Types: append([]change.Type{change.String}, types...), Description: "Takes a " + typeWords(types) + ", or a string."},
	}
}

// isYAMLFile tells a YAML document in a block scalar from a script, or a file of another kind.
func isYAMLFile(site *outline.Site) bool {
	switch extension(site) {
	case ".yaml", ".yml":
		return true
	case "":
		return fillsBlock(site) && site.Block.Kind == outline.Key && site.Block.Parent.Type().Free()
	default:
		return false
	}
}

// ownHelper returns the edit that turns `tpl VALUE CONTEXT` into the call of a helper
// with which the chart expands strings and objects elsewhere.
func ownHelper(pass *rewrite.Pass, site *outline.Site) (change.Edit, bool) {
	p := site.Print
	tpl := p.Through[max(len(p.Through)-1, 0):]
	if len(tpl) == 0 || !tpl[0].Is("tpl") || len(tpl[0].Args) != 2 || !tpl[0].Args[1].IsRoot() {
		return change.Edit{}, false
	}
	for _, other := range pass.Sites {
		if q := other.Print; q != nil && q.Helper != nil && q.Helper.Uses("tpl") && q.Helper.Uses("toYaml") && q.Helper.Uses("typeIs", "kindIs") && splice.Editable(other) {
			call := q.Through[len(q.Through)-1]
			text, ok := splice.Recast(other, other.File.SpanOf(call.Node), splice.Operand(site), site.File.Source(site.File.SpanOf(tpl[0].Args[1].Node)))
			if ok && call.Is("include") {
				return splice.Replace(site.File, site.File.SpanOf(tpl[0].Node), text), true
			}
		}
	}
	return change.Edit{}, false
}

// planString matches a string that goes through toYaml.
func planString(pass *rewrite.Pass, site *outline.Site) (widening, bool) {
	p, path := site.Print, site.Print.Path()
	_, isScalar := fillsValue(site)
	depthBelow, asked := pass.Asked(path)
	asked = asked && depthBelow < 2
	witness := change.Witness{Site: site.ID, Value: path, Form: change.Lines, Lands: site.Path(), Replaces: true}
	switch {
	case !p.Only("toYaml", "indent", "nindent", "tpl", "trim", "b64enc", "quote"), ragged(site) != "":
		return widening{}, false
	case isScalar && p.Calls("b64enc"):
		witness.As = change.Base64
	case site.Block != nil && fillsBlock(site) && !p.OneLine():
	case site.Block == nil && asked && isLevel(site) && site.Parent.Opens() && site.Type().Shape() != change.Array:
		witness.Form, witness.Replaces = change.MapText, false
	default:
		return widening{}, false
	}
	shown := pass.Shown(path)
	if !asked && !showsLines(pass, path) && (pass.Default(path) != "" || isScalar || len(collections(shown)) > 0) {
		return widening{}, false
	}
	plain, ok := splice.Without(site, p.Through[slices.IndexFunc(p.Through, func(e *outline.Expr) bool { return e.Is("toYaml") })])
	operand := splice.Operand(site)
	return widening{
		ways: [][]change.Edit{
			splice.Either(site, `kindIs "string" `+operand, []change.Edit{plain}, nil),
			splice.Either(site, `and `+operand+` (kindIs "string" `+operand+`)`, []change.Edit{plain}, nil),
		},
		witnesses: []change.Witness{witness}, message: path.String() + " gains a stray `|` where it is a string of several lines",
		key: change.Key{Path: path, Widened: true, Types: append(collections(shown), change.String), Description: "A string is used as it is."},
	}, ok
}

// planGuard matches a value that is dumped, but only after `ne VALUE ""`, which fails on a collection.
func planGuard(pass *rewrite.Pass, site *outline.Site) (widening, bool) {
	path := site.Print.Path()
	for g := site.Guards; g != nil && site.Block == nil; g = g.Outer {
		e := g.Expr
		if !e.Is("ne", "eq") || e.Borrowed || len(e.Args) != 2 || e.Args[1].Literal != "" || e.Args[0].Op != outline.Value || !e.Args[0].Path.Equal(path) {
			continue
		}
		types := meantTypes(pass, site)
		if len(types) == 0 {
			break
		}
		span := g.File.SpanOf(e.Args[0].Node)
		operand := splice.Argument(g.File.Source(span))
		plain := map[string]string{"ne": "", "eq": "not "}[e.Func] + operand
		return widening{
			ways: [][]change.Edit{
				{splice.Replace(g.File, g.File.SpanOf(e.Node), plain)},
				{splice.Replace(g.File, span, "(toString "+operand+")")},
			},
			witnesses: []change.Witness{{Site: site.ID, Value: path, Form: formOf(types[0]), Lands: site.Path(), Replaces: true}},
			message:   path.String() + " is compared with a string, which fails for a " + typeWords(types),
			key:       change.Key{Path: path, Widened: true, Types: append([]change.Type{change.String}, types...), Description: "Takes a " + typeWords(types) + ", or a string."},
		}, true
	}
	return widening{}, false
}
