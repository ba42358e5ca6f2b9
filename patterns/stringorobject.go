package patterns

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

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
+    {{- if kindIs "string" .Values.config }}
     {{- .Values.config | nindent 4 }}
+    {{- else }}
+    {{- toYaml .Values.config | nindent 4 }}
+    {{- end }}
´´´

That holds inside an embedded YAML file too, and for one that goes through ´quote´ or ´b64enc´ as a whole.
Afterwards both forms work, and strings keep their bytes and their ´tpl´ expansion. The edit uses the chart's own
helper for this where it has one, and adds one only for a long expression or for three uses. Where the schema rules
strings out, a plain ´toYaml´ will do. Helm turns all keys into strings, and programs refuse ´"10":´. So unless the
chart shows that an embedded document has words for its top-level keys, a helper prints whole numbers bare (´10:´).

It needs the chart to show the other form (as its default, an example or in the schema), or ´--key´. Where the chart
shows no form, a Kubernetes field that holds a collection is enough, if the value is printed bare under its own name or
goes through ´toYaml´ elsewhere. Left alone: a ´[a b]´ that a script takes apart, a file that is not YAML, and a print
inside a ´kindIs´ branch.

´toYaml . | tpl .´ hands ´tpl´ the map as its text, and the text as its context. It becomes ´tpl (toYaml .) $´.
A default that is YAML in a string is no longer dumped as a string, and its actions are expanded. A list of
whole manifests takes them as strings too. ´append´ of one list to another, which nests it, becomes ´concat´.`),
	Find: func(pass *rewrite.Pass) []change.Proposal {
		widened := widen(pass, func(site *outline.Site) (widening, bool) {
			if call := misledTpl(site); call != nil {
				return planSwapped(pass, site, call)
			}
			if site.Print.Calls("toYaml") {
				if w, ok := planGuard(pass, site); ok {
					return w, true
				}
				if dumpsYAMLText(pass, site) {
					return widening{}, false
				}
				return planString(pass, site)
			}
			if w, ok := planObject(pass, site); ok {
				return w, true
			}
			return planEmbedded(pass, site)
		})
		return slices.Concat(widened, findYAMLTexts(pass), findManifestTexts(pass), findAppendedLists(pass))
	},
}

// collectionHelper returns a helper that prints an expression for a map or a list, and has other lines for the rest.
func collectionHelper(name, comment, expression, others string) rewrite.Definition {
	body := "{{- if " + collectionTest(".") + " -}}\n{{- " + expression + " -}}\n" + others
	return rewrite.Definition{Name: name, Comment: comment, Body: body}
}

const (
	elseAsItIs  = "{{- else -}}\n{{- . -}}\n{{- end -}}"
	yamlComment = "Print a map or a list as YAML, and any other value as it is."
)

var (
	yamlText     = collectionHelper("yamlText", yamlComment, "toYaml .", elseAsItIs)
	yamlDocument = collectionHelper("yamlDocument",
		yamlComment+"\nHelm turns keys into strings, so top-level keys that are whole numbers lose their quotes again.",
		"regexReplaceAll `(?m)^\"(0|[1-9][0-9]*)\":` (toYaml .) \"${1}:\"", elseAsItIs)
)

var yamlWords = regexp.MustCompile(`(?i)\b(as|in) yaml\b|\byaml (map|object|dict|list)`)

// meantTypes returns the collections that a value is meant to be.
func meantTypes(pass *rewrite.Pass, site *outline.Site) []change.Type {
	path := site.Print.Path()
	types := collections(pass.Shown(path))
	about := pass.About(path)
	said := fillsBlock(site) && yamlWords.MatchString(about.Comment) && !stringWord.MatchString(about.Comment)
	if len(types) == 0 && !said && !implied(pass, site) && !isAsked(pass, path) {
		return nil
	}
	if shape := site.Type().Shape(); shape.Collection() {
		return []change.Type{shape}
	} else if len(types) == 0 {
		return []change.Type{change.Object, change.Array}
	}
	return types[:1]
}

// isAsked reports whether --key names a value, or the collection that it is an entry of.
func isAsked(pass *rewrite.Pass, path change.Path) bool {
	steps, asked := pass.Asked(path)
	return asked && steps < 2
}

// implied reports whether the templates take a value for a collection, where the chart shows no form of it:
// the field holds one, and the value is dumped elsewhere, or printed with no indentation for a string's lines.
func implied(pass *rewrite.Pass, site *outline.Site) bool {
	p := site.Print
	if !site.Type().Shape().Collection() || len(pass.Shown(p.Path())) > 0 {
		return false
	}
	if stringWord.MatchString(pass.About(p.Path()).Comment) {
		return false
	}
	return p.Indent == nil && p.Only() && strings.EqualFold(site.Parent.Key, p.Path().Last()) ||
		slices.ContainsFunc(pass.PrintsOf(p.Path()), func(other *outline.Site) bool {
			return other.Print.Calls("toYaml") && other.Type().Shape().Collection()
		})
}

// planObject matches a value that is printed as text.
func planObject(pass *rewrite.Pass, site *outline.Site) (widening, bool) {
	_, isScalar := fillsValue(site)
	if !printsText(site) {
		return widening{}, false
	}
	types := meantTypes(pass, site)
	if len(types) == 0 || isScalar && mayBeWord(pass, site) {
		return widening{}, false
	}
	witness := landing(site, types[0], change.Spliced)
	if witness.Replaces = isScalar; site.Block != nil {
		witness.As = change.YAML
	}
	if fillsBlock(site) {
		witness = inDocument(pass, site, witness)
	}
	if isScalar {
		return takesObjects(scalarWays(pass, site, types), witness, types), true
	}
	return takesObjects(linesWays(pass, site, types), witness, types), true
}

// printsText reports whether an action prints a value as it is, where YAML could stand: bare after a key, or as lines.
func printsText(site *outline.Site) bool {
	p := site.Print
	quote, isScalar := fillsValue(site)
	isAligned := ragged(site) == "" || site.Block != nil && unindented(site)
	isLines := startsLine(site) && endsLine(site) && isAligned && (p.Indent != nil || site.Column > site.Shift)
	switch {
	case !p.Only("indent", "nindent", "tpl", "trim", "required", "default", "toString"):
		return false
	case site.Block != nil:
		return isLines && isYAMLFile(site)
	case site.Type().Known() && !site.Type().Shape().Collection():
		return false
	default:
		return isLines && site.Parent.Opens() || isScalar && quote == ""
	}
}

// mayBeWord reports whether a field of unknown type may well hold a scalar, whatever the chart shows for its value.
// The default of `name: []` may be a slip, and the comments below `port: ""` may be other keys.
func mayBeWord(pass *rewrite.Pass, site *outline.Site) bool {
	path, key := site.Print.Path(), site.Parent.Key
	_, asked := pass.Asked(path)
	isNamed := strings.EqualFold(key, path.Last()) && change.TypeOf(pass.Default(path)) != change.String
	return !asked && !site.Type().Known() && !isNamed && !strings.HasSuffix(key, "s")
}

// refusesStrings reports whether the chart's schema lets a value be only a collection.
func refusesStrings(pass *rewrite.Pass, site *outline.Site) bool {
	types := pass.About(site.Print.Path()).SchemaTypes
	return len(types) > 0 && len(collections(types)) == len(types)
}

// scalarWays are for `key: {{ .Values.x }}`.
func scalarWays(pass *rewrite.Pass, site *outline.Site, types []change.Type) []way {
	level, _ := depth.Meant(pass, site)
	below := splice.Nindent(site, max(level.Column, site.Parent.Column+2)-site.Shift)
	dump := append([]change.Edit{splice.Through(site, "toYaml")}, below...)
	var ways []way
	if refusesStrings(pass, site) {
		ways = append(ways, plainWay(dump))
	}
	if call, ok := ownHelper(pass, site); ok {
		ways = append(ways, plainWay(call, below))
	}
	helper, define := pass.Define(site, yamlText)
	ways = append(ways, shortcutWay(helper, define, append(below, splice.Through(site, "include "+helper))))
	inner, condition := site.Node.Tag.Inner, collectionTest(splice.Operand(site))
	if len(types) == 1 {
		condition = isKind(types[0], splice.Operand(site))
	}
	encoded := splice.Edited(site.File, inner, splice.Through(site, "toJson"))
	inline := splice.EitherInline(site, condition, encoded, site.File.Source(inner))
	if lines, ok := splice.EitherKey(site, condition, dump); ok && site.Print.Lead+len(inline[0].Text) > longLine {
		ways = append(ways, plainWay(lines))
	}
	return append(ways, plainWay(inline))
}

// longLine is the width from which a condition reads better on lines of its own.
const longLine = 110

// linesWays are for an action that prints whole lines.
func linesWays(pass *rewrite.Pass, site *outline.Site, types []change.Type) []way {
	var ways []way
	if call, ok := ownHelper(pass, site); ok && site.Print.Indent != nil {
		ways = append(ways, plainWay(call))
	}
	definition, isObject := yamlText, collectionTest(splice.Operand(site))
	if site.Block != nil {
		isObject = isEmbedded(site, types)
	}
	keepsNumbers := fillsBlock(site) && mayHaveNumberKeys(pass, site)
	if keepsNumbers {
		definition = yamlDocument
	}
	helper, define := pass.Define(site, definition)
	call, dump := []change.Edit{splice.Through(site, "include "+helper)}, []change.Edit{splice.Through(site, "toYaml")}
	if site.Print.Indent == nil {
		// A string of several lines works here only with indentation of its own, and so must not get more.
		either := func(edits []change.Edit) []change.Edit {
			return splice.Either(site, isObject, append(splice.Nindent(site, site.Column-site.Shift), edits...), nil)
		}
		return append(ways, plainWay(either(dump)), plainWay(either(call), define))
	}
	if keepsNumbers {
		ways = append(ways, plainWay(call, define))
	} else {
		if refusesStrings(pass, site) {
			ways = append(ways, plainWay(dump))
		}
		ways = append(ways, shortcutWay(helper, define, call),
			plainWay(splice.Either(site, isKind(change.String, splice.Operand(site)), nil, dump)),
			plainWay(splice.Either(site, isObject, dump, nil)))
	}
	if site.Print.Calls("toString") { // it tells no value from an empty string, which the helper does not
		ways = append(ways, plainWay(splice.Either(site, isObject, call, nil), define))
	}
	return ways
}

// inDocument returns the witness for a whole embedded document. As YAML, it demands that numbers stay keys too.
func inDocument(pass *rewrite.Pass, site *outline.Site, witness change.Witness) change.Witness {
	if witness.As == change.YAML && !mayHaveNumberKeys(pass, site) {
		witness.As, witness.Inside, witness.Replaces = change.Spliced, change.Path{}, true
	}
	return witness
}

// mayHaveNumberKeys reports whether the chart shows a value with a key that is a whole number, or with no entries.
func mayHaveNumberKeys(pass *rewrite.Pass, site *outline.Site) bool {
	path, hasEntries := site.Print.Path(), false
	for _, shown := range []any{pass.Default(path), pass.About(path).Example} {
		if text, isText := shown.(string); isText {
			_ = yaml.Unmarshal([]byte(text), &shown) // text that is no YAML shows nothing
		}
		if _, hasOtherKeys := shown.(map[any]any); hasOtherKeys {
			return true
		}
		entries, _ := shown.(map[string]any)
		for key := range entries {
			if _, err := strconv.Atoi(key); err == nil {
				return true
			}
		}
		hasEntries = hasEntries || depth.HasEntries(shown)
	}
	return !hasEntries
}

func takesObjects(ways []way, witness change.Witness, types []change.Type) widening {
	return widening{
		ways: ways, witnesses: []change.Witness{witness},
		message: witness.Value.String() + " takes only a string, not a " + typeWords(types),
		key: change.Key{
			Path: witness.Value, Widened: true, Types: append([]change.Type{change.String}, types...),
			Description: "Takes a " + typeWords(types) + ", or a string.",
		},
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

// ownHelper returns the edit that hands an action's value, in place of any `tpl`, to a helper
// with which the chart expands strings and objects elsewhere.
func ownHelper(pass *rewrite.Pass, site *outline.Site) ([]change.Edit, bool) {
	p, file := site.Print, site.File
	ref, reachable := site.Scope.Root()
	replaced, root := file.SpanOf(p.Value.Node), ref.Operand(0)
	if tpl := callOf(site, "tpl"); tpl != nil {
		if tpl != p.Through[len(p.Through)-1] || len(tpl.Args) != 2 || !tpl.Args[1].IsRoot() {
			return nil, false
		}
		replaced, root = file.SpanOf(tpl.Node), file.Source(file.SpanOf(tpl.Args[1].Node))
	} else if !reachable || site.Block != nil || replaced.Start != site.Node.Tag.Inner.Start {
		return nil, false // the text of a file may hold actions that are meant for its own program
	}
	for _, other := range pass.Sites {
		if !callsExpander(other) {
			continue
		}
		call := other.Print.Through[len(other.Print.Through)-1]
		text, ok := splice.Recast(other, other.File.SpanOf(call.Node), splice.Operand(site), root)
		if ok && call.Is("include") {
			return []change.Edit{splice.Replace(file, replaced, text)}, true
		}
	}
	return nil, false
}

// callsExpander reports whether an action hands a value to a helper that expands it, whether it is a string or not.
func callsExpander(site *outline.Site) bool {
	if site.Print == nil || site.Print.Helper == nil {
		return false
	}
	helper := site.Print.Helper
	return helper.Uses("tpl") && helper.Uses("toYaml") && helper.Uses("typeIs", "kindIs") && splice.Editable(site)
}

// planString matches a string that goes through toYaml.
func planString(pass *rewrite.Pass, site *outline.Site) (widening, bool) {
	p, path := site.Print, site.Print.Path()
	_, isScalar := fillsValue(site)
	asked := isAsked(pass, path)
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
	plain, ok := splice.Without(site, callOf(site, "toYaml"))
	operand := splice.Operand(site)
	isString := isKind(change.String, operand)
	return widening{
		ways: []way{
			plainWay(splice.Either(site, isString, []change.Edit{plain}, nil)),
			plainWay(splice.Either(site, "and "+operand+" ("+isString+")", []change.Edit{plain}, nil)),
		},
		witnesses: []change.Witness{witness},
		message:   path.String() + " gains a stray `|` where it is a string of several lines",
		key: change.Key{
			Path: path, Widened: true, Types: append(collections(shown), change.String),
			Description: "A string is used as it is.",
		},
	}, ok
}

// planGuard matches a value that is dumped, but only after `ne VALUE ""`, which fails on a collection.
func planGuard(pass *rewrite.Pass, site *outline.Site) (widening, bool) {
	path := site.Print.Path()
	for g := site.Guards; g != nil && site.Block == nil; g = g.Outer {
		e := g.Expr
		comparesWithEmpty := e.Is("ne", "eq") && !e.Borrowed && len(e.Args) == 2 && e.Args[1].Literal == ""
		if !comparesWithEmpty || e.Args[0].Op != outline.Value || !e.Args[0].Path.Equal(path) {
			continue
		}
		types := meantTypes(pass, site)
		if len(types) == 0 {
			break
		}
		span := g.File.SpanOf(e.Args[0].Node)
		operand := splice.Argument(g.File.Source(span))
		plain := map[string]string{"ne": "", "eq": "not "}[e.Func] + operand
		w := takesObjects([]way{
			plainWay([]change.Edit{splice.Replace(g.File, g.File.SpanOf(e.Node), plain)}),
			plainWay([]change.Edit{splice.Replace(g.File, span, "(toString "+operand+")")}),
		}, landing(site, types[0], change.Spliced), types)
		w.message = path.String() + " is compared with a string, which fails for a " + typeWords(types)
		return w, true
	}
	return widening{}, false
}
