package patterns

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"chartmod/patterns/internal/splice"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/outline"
	"chartmod/rewrite/tmpl"
)

var jsonEnv = &rewrite.Pattern{
	Name: "json-env",
	Doc: doc(`A slot that holds JSON text garbles a list or a map, or breaks on plain JSON.

An env value or a ConfigMap entry prints a list as ´[map[a:b]]´. In hand-written quotes plain JSON breaks the YAML, so
users have had to escape theirs.

´´´diff
-  RULES: "{{ .Values.rules }}"
+  RULES: {{ include "app.jsonEnv" .Values.rules }}
´´´

The helper is written once into the chart's helpers file, under a name that is free. It encodes lists and maps. A
string that rendered before renders the same: in hand-written double quotes, one without an unescaped ´"´ is taken as
escaped already. Slots with ´quote´, single quotes or none get a helper that keeps their own way with strings, and a
´.json´ entry gets a condition. Where the chart shows a list or a map, a ´toJson´ that lacks its ´quote´ gets one.

It needs a sign in the chart that the value is JSON (its name or its entry's, a comment, an example, the default, the
schema, the README, or another slot that encodes it), or ´--key´. Where plain JSON works already and the docs ask for a
string, it needs ´--key´.`),
	Find: func(pass *rewrite.Pass) []change.Proposal {
		return widen(pass, func(site *outline.Site) (widening, bool) {
			if site.Print.Calls("toJson", "mustToJson", "toRawJson") {
				return planUnquoted(pass, site)
			}
			return planJSON(pass, site)
		})
	},
}

const (
	quotedComment = "Print a value as a quoted string. A list or a map is encoded as JSON."
	quotedJSON    = "toJson . | quote"
)

var (
	jsonText = collectionHelper("jsonText", "Print a list or a map as JSON, and any other value as it is.",
		"toJson .", elseAsItIs)
	// jsonScalars are the helpers that print a whole YAML scalar, by how the slot is quoted.
	jsonScalars = map[string]rewrite.Definition{
		`"`: collectionHelper("jsonEnv", quotedComment+"\nJSON text may be plain, or have its quotes escaped already.",
			quotedJSON, "{{- else if regexMatch `(^|[^\\\\])(\\\\\\\\)*\"` (toString .) -}}\n{{- quote . -}}\n"+
				"{{- else -}}\n\"{{ . }}\"\n{{- end -}}"),
		"'":     collectionHelper("jsonSingleQuoted", quotedComment, quotedJSON, "{{- else -}}\n'{{ . }}'\n{{- end -}}"),
		"quote": collectionHelper("jsonQuoted", quotedComment, quotedJSON, "{{- else -}}\n{{- quote . -}}\n{{- end -}}"),
		"": collectionHelper("jsonScalar", "Print a list or a map as a quoted JSON string, and any other value as it is.",
			quotedJSON, elseAsItIs),
	}
)

// printsUnencoded reports whether an action is a whole string of its manifest, and does not encode its value as JSON.
func printsUnencoded(site *outline.Site) bool {
	p := site.Print
	quote, isScalar := fillsValue(site)
	passes := p.Only(
		"default", "required", "tpl", "toString", "trim", "quote", "b64enc", "indent", "nindent", "toYaml", "include")
	if !isScalar && !fillsBlock(site) || !passes || p.Uses("toJson") || p.Helper != nil && !p.Dumps() {
		return false
	}
	kinds, path := site.Object()
	isBase64Already := slices.Contains(kinds, "Secret") && path.Within(change.Path{"data"}) && !p.Calls("b64enc")
	return !isBase64Already && (!isScalar || holdsString(site, quote))
}

func planJSON(pass *rewrite.Pass, site *outline.Site) (widening, bool) {
	p, path := site.Print, site.Print.Path()
	quote, isScalar := fillsValue(site)
	if !printsUnencoded(site) || !meantAsJSON(pass, site, quote) {
		return widening{}, false
	}
	about := pass.About(path)
	inText := []change.Type{jsonShape(pass.Default(path)), jsonShape(about.Example), commentShape(about.Comment)}
	types := collections(slices.Concat(pass.Shown(path), inText))
	if len(types) == 0 {
		types = []change.Type{change.Array, change.Object}
	}
	meant := types
	if len(types) > 1 && extension(site) == ".json" {
		meant = []change.Type{change.Object} // few files are a list, and the docs should not suggest that this one is
	}
	w := widening{
		message: path.String() + " holds JSON, but a " + typeWords(types) + " is not encoded",
		key: change.Key{
			Path: path, Widened: true, Types: append([]change.Type{change.String}, types...),
			PlainJSON: quote == `"`, Description: "A YAML " + typeWords(meant) + " works too.",
		},
	}
	witness := landing(site, types[0], change.JSON)
	if p.Calls("b64enc") {
		witness.As = change.Base64JSON
	}
	w.witnesses = []change.Witness{witness}
	if quote == `"` && !p.Calls("b64enc") {
		witness.Form, w.message = change.JSONText, w.message+" and plain JSON breaks the YAML"
		w.witnesses = append(w.witnesses, witness)
	}
	if isScalar && !p.Calls("b64enc", "toYaml") {
		w.ways = jsonScalarWays(pass, site, quote)
	} else {
		w.ways = jsonTextWays(pass, site)
	}
	return w, true
}

// planUnquoted matches JSON that YAML takes apart again: `value: {{ toJson .Values.rules }}`, bare or in double quotes.
func planUnquoted(pass *rewrite.Pass, site *outline.Site) (widening, bool) {
	p, file, tag := site.Print, site.File, site.Node.Tag
	quote, isScalar := fillsValue(site)
	onlyEncodes := p.Only("toJson", "mustToJson", "toRawJson", "default", "required")
	if !isScalar || quote == "'" || !onlyEncodes || !holdsString(site, quote) {
		return widening{}, false
	}
	types := collections(pass.Shown(p.Path()))
	if len(types) == 0 {
		return widening{}, false
	}
	plain := file.Source(tag.Inner)
	edits := splice.EitherInline(site, collectionTest(splice.Operand(site)), plain+" | quote", plain)
	if quote != "" {
		edits = append(unquote(site, quote), splice.Replace(file, tag.Inner, plain+" | quote"))
	}
	return widening{
		ways:      []way{plainWay(edits)},
		message:   p.Path().String() + " is encoded as JSON, but does not arrive as a string",
		witnesses: []change.Witness{landing(site, types[0], change.JSON)},
		key:       change.Key{Path: p.Path(), Widened: true, Types: types},
	}, true
}

// unquote returns the edits that take away the hand-written quotes around an action.
func unquote(site *outline.Site, quote string) []change.Edit {
	file, tag := site.File, site.Node.Tag
	opening := strings.LastIndex(file.Text[:tag.Start], quote)
	closing := tag.End + strings.Index(file.Text[tag.End:], quote)
	return []change.Edit{
		splice.Replace(file, tmpl.Span{Start: opening, End: tag.Inner.Start}, "{{ "),
		splice.Replace(file, tmpl.Span{Start: tag.Inner.End, End: closing + 1}, " }}"),
	}
}

// holdsString reports whether a scalar is text that a program reads, rather than a field of the manifest.
func holdsString(site *outline.Site, quote string) bool {
	key := site.Parent
	isText := key.Type().Shape() == change.String && (key.Key == "value" || key.Parent.Type().Free())
	return isText || key.Type().Shape() == "" && (quote != "" || site.Print.Calls("quote"))
}

// jsonTextWays are for an action whose text is not the YAML of a scalar: it fills a file, or is encoded further.
func jsonTextWays(pass *rewrite.Pass, site *outline.Site) []way {
	file, condition := site.File, collectionTest(splice.Operand(site))
	if dump := callOf(site, "toYaml"); dump != nil {
		// toYaml would quote the JSON, and strings must still go through it.
		start := file.SpanOf(dump.Node).Start
		encode := splice.Replace(file, tmpl.Span{Start: start, End: start + len("toYaml")}, "toJson")
		return []way{plainWay(splice.Either(site, condition, []change.Edit{encode}, nil))}
	}
	helper, define := pass.Define(site, jsonText)
	return []way{
		shortcutWay(helper, define, []change.Edit{splice.Through(site, "include "+helper)}),
		plainWay(splice.Either(site, condition, []change.Edit{splice.Through(site, "toJson")}, nil)),
	}
}

// jsonScalarWays are for an action that is the scalar of a key, with some quote written around it or none.
func jsonScalarWays(pass *rewrite.Pass, site *outline.Site, quote string) []way {
	p, file, tag := site.Print, site.File, site.Node.Tag
	var inner, defines []change.Edit
	style := quote
	if quote == "" && len(p.Through) > 0 && p.Through[0].Is("quote") {
		if edit, ok := splice.Without(site, p.Through[0]); ok {
			style, inner = "quote", append(inner, edit)
		}
	}
	if p.Calls("tpl", "toString", "trim", "include") { // these need text, so the value is encoded before them
		if style == "quote" {
			return jsonTextWays(pass, site)
		}
		textHelper, defineText := pass.Define(site, jsonText)
		inner, defines = append(inner, splice.Through(site, "include "+textHelper)), defineText
	}
	helper, define := pass.Define(site, jsonScalars[style])
	call := "include " + helper + " " + splice.Argument(splice.Edited(file, tag.Inner, inner...))
	edits := append([]change.Edit{splice.Replace(file, tag.Inner, call)}, defines...)
	if quote != "" {
		edits = append(edits, unquote(site, quote)...)
	}
	return []way{plainWay(edits, define)}
}

var (
	jsonName  = regexp.MustCompile(`(?i)(^|[._-])json$|[a-z](?-i:Json|JSON)$|^json(?-i:[A-Z])(?:ey|ata|onfig|tring)`)
	jsonWords = regexp.MustCompile(
		`(?i)\bjson[- ](encoded|formatted|string|object|array|list|map|blob|document|dict)|\b(as|valid|is) (an? )?json\b`)
	pointerName = regexp.MustCompile(`(?i)(path|url|filename|secret(name)?)$`)
	stringWord  = regexp.MustCompile(`(?i)\bstring\b`)
	jsonStart   = regexp.MustCompile(`(\[\s*)?\{\s*\\?"[^"]+"\s*:`)
)

// meantAsJSON reports whether the chart, or the user, says that a slot holds JSON.
func meantAsJSON(pass *rewrite.Pass, site *outline.Site, quote string) bool {
	path, entry := site.Print.Path(), entryName(site)
	isJSONFile := extension(site) == ".json"
	if site.Block != nil && !isJSONFile && (extension(site) != "" || site.Print.Dumps()) {
		return false
	}
	if depth, asked := pass.Asked(path); asked && site.Block == nil {
		return (depth < 2 || site.Parent.Key == "value") && !site.Print.Dumps()
	} else if asked && isJSONFile {
		return true
	}
	if hasOtherDefault(pass.Default(path)) {
		return false
	}
	shown := len(collections(pass.Shown(path))) > 0
	if site.Print.Dumps() {
		return jsonName.MatchString(entry) && (shown || site.Print.Helper != nil)
	}
	// Where text arrives whole and the docs ask for a string, as for a key file, nobody misses a map.
	about := pass.About(path)
	takesText := quote != `"` && (quote != "" || site.Print.Calls("quote") || site.Block != nil)
	wantsText := site.Print.Calls("b64enc") || takesText && stringWord.MatchString(about.Comment+"\n"+about.Prose)
	return saysJSON(pass, site) && (shown || !wantsText)
}

// hasOtherDefault reports whether a default is something that JSON text would not be: a word, a number or a switch.
func hasOtherDefault(value any) bool {
	if text, isText := value.(string); isText {
		return strings.TrimSpace(text) != "" && jsonShape(text) == "" && !strings.Contains(text, "{{")
	}
	return value != nil && !change.TypeOf(value).Collection()
}

// saysJSON reports whether a value's name, its docs, its examples or another slot say that it is JSON.
func saysJSON(pass *rewrite.Pass, site *outline.Site) bool {
	path := site.Print.Path()
	about, value := pass.About(path), pass.Default(path)
	hasName := jsonName.MatchString(path.Last()) || jsonName.MatchString(entryName(site))
	// LOG_JSON with no default is more likely a switch, and keyPath is the name of a file.
	isNamed := hasName && (value != nil || extension(site) == ".json") && !pointerName.MatchString(path.Last())
	isShown := path.Last() != change.Each && (jsonShape(value) != "" || jsonShape(about.Example) != "")
	encodes := func(s *outline.Site) bool { return s.Print.Calls("toJson") && s.Print.Calls("quote", "squote") }
	return isNamed || isShown || jsonWords.MatchString(about.Comment+"\n"+about.Prose) ||
		slices.ContainsFunc(pass.PrintsOf(path), encodes)
}

// jsonShape returns the type of the collection that a string holds as JSON, plain, escaped or in quotes of its own.
func jsonShape(value any) change.Type {
	text, _ := value.(string)
	text = strings.Trim(strings.TrimSpace(text), "'")
	for _, form := range []string{text, strings.ReplaceAll(text, `\"`, `"`)} {
		var decoded any
		if json.Unmarshal([]byte(form), &decoded) == nil && change.TypeOf(decoded).Collection() {
			return change.TypeOf(decoded)
		}
	}
	return ""
}

// commentShape returns the type of the first JSON example in a comment.
func commentShape(comment string) change.Type {
	switch example := jsonStart.FindString(comment); {
	case example == "":
		return ""
	case example[0] == '[':
		return change.Array
	default:
		return change.Object
	}
}
