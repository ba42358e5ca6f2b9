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
escaped already. Slots with ´quote´, single quotes or none, and ´.json´ entries, get a helper that keeps their own way
with strings. Where the chart shows a list or a map, a ´toJson´ that lacks its ´quote´ gets one.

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

func jsonHelper(name, comment, encoded, others string) rewrite.Definition {
	return rewrite.Definition{Name: name, Comment: comment, Body: "{{- if " + isCollection(".") + " -}}\n{{- " + encoded + " -}}\n" + others}
}

var (
	jsonText = jsonHelper("jsonText", "Print a list or a map as JSON, and any other value as it is.",
		"toJson .", "{{- else -}}\n{{- . -}}\n{{- end -}}")
	// jsonScalars are the helpers that print a whole YAML scalar, by how the slot is quoted.
	jsonScalars = map[string]rewrite.Definition{
		`"`: jsonHelper("jsonEnv", "Print a value as a quoted string. A list or a map is encoded as JSON.\nJSON text may be plain, or have its quotes escaped already.",
			"toJson . | quote", "{{- else if regexMatch `(^|[^\\\\])(\\\\\\\\)*\"` (toString .) -}}\n{{- quote . -}}\n{{- else -}}\n\"{{ . }}\"\n{{- end -}}"),
		"'": jsonHelper("jsonSingleQuoted", "Print a value as a quoted string. A list or a map is encoded as JSON.",
			"toJson . | quote", "{{- else -}}\n'{{ . }}'\n{{- end -}}"),
		"quote": jsonHelper("jsonQuoted", "Print a value as a quoted string. A list or a map is encoded as JSON.",
			"toJson . | quote", "{{- else -}}\n{{- quote . -}}\n{{- end -}}"),
		"": jsonHelper("jsonScalar", "Print a list or a map as a quoted JSON string, and any other value as it is.",
			"toJson . | quote", "{{- else -}}\n{{- . -}}\n{{- end -}}"),
	}
)

func planJSON(pass *rewrite.Pass, site *outline.Site) (widening, bool) {
	p := site.Print
	quote, isScalar := fillsValue(site)
	isFile := site.Block != nil && fillsBlock(site)
	passes := p.Only("default", "required", "tpl", "toString", "trim", "quote", "b64enc", "indent", "nindent", "toYaml", "include")
	if !isScalar && !isFile || !passes || p.Uses("toJson", "mustToJson", "toRawJson", "toPrettyJson") || p.Helper != nil && !p.Dumps() {
		return widening{}, false
	}
	if kinds, path := site.Object(); slices.Contains(kinds, "Secret") && path.Within(change.Path{"data"}) && !p.Calls("b64enc") {
		return widening{}, false // the value is base64 already
	}
	if isScalar && !holdsString(site, quote) || !meantAsJSON(pass, site, quote) {
		return widening{}, false
	}
	types := collections(append(pass.Shown(p.Path()), jsonShape(pass.Default(p.Path())), jsonShape(pass.About(p.Path()).Example), commentShape(pass.About(p.Path()).Comment)))
	if len(types) == 0 {
		types = []change.Type{change.Array, change.Object}
	}
	w := widening{
		message: p.Path().String() + " holds JSON, but a " + typeWords(types) + " is not encoded",
		key: change.Key{
			Path: p.Path(), Widened: true, Types: []change.Type{change.String, change.Array, change.Object}, PlainJSON: quote == `"`,
			Description: "A YAML " + typeWords(types) + " works too.",
		},
	}
	witness := change.Witness{Site: site.ID, Value: p.Path(), Form: formOf(types[0]), Lands: site.Path(), As: change.JSON, Replaces: true}
	if p.Calls("b64enc") {
		witness.As = change.Base64JSON
	}
	w.witnesses = []change.Witness{witness}
	if quote == `"` && !p.Calls("b64enc") {
		witness.Form, w.message = change.JSONText, w.message+" and plain JSON breaks the YAML"
		w.witnesses = append(w.witnesses, witness)
	}
	w.ways = jsonWays(pass, site, quote, isScalar && !p.Calls("b64enc"))
	return w, true
}

// planUnquoted matches JSON that YAML takes apart again: `value: {{ toJson .Values.rules }}`, bare or in double quotes.
func planUnquoted(pass *rewrite.Pass, site *outline.Site) (widening, bool) {
	p, file, tag := site.Print, site.File, site.Node.Tag
	quote, isScalar := fillsValue(site)
	if !isScalar || quote == "'" || !p.Only("toJson", "mustToJson", "toRawJson", "default", "required") || !holdsString(site, quote) {
		return widening{}, false
	}
	types := collections(pass.Shown(p.Path()))
	if len(types) == 0 {
		return widening{}, false
	}
	plain := file.Source(tag.Inner)
	edits := splice.EitherInline(site, isCollection(splice.Operand(site)), plain+" | quote", plain)
	if quote != "" {
		edits = append(unquote(site, quote), splice.Replace(file, tag.Inner, plain+" | quote"))
	}
	return widening{
		ways: [][]change.Edit{edits}, message: p.Path().String() + " is encoded as JSON, but does not arrive as a string",
		witnesses: []change.Witness{{Site: site.ID, Value: p.Path(), Form: formOf(types[0]), Lands: site.Path(), As: change.JSON, Replaces: true}},
		key:       change.Key{Path: p.Path(), Widened: true, Types: types},
	}, true
}

// unquote returns the edits that take away the hand-written quotes around an action.
func unquote(site *outline.Site, quote string) []change.Edit {
	file, tag := site.File, site.Node.Tag
	opening, closing := strings.LastIndex(file.Text[:tag.Start], quote), tag.End+strings.Index(file.Text[tag.End:], quote)
	return []change.Edit{
		splice.Replace(file, tmpl.Span{Start: opening, End: tag.Inner.Start}, "{{ "), splice.Replace(file, tmpl.Span{Start: tag.Inner.End, End: closing + 1}, " }}"),
	}
}

// holdsString reports whether a scalar is text that a program reads, rather than a field of the manifest.
func holdsString(site *outline.Site, quote string) bool {
	key := site.Parent
	isText := key.Type().Shape() == change.String && (key.Key == "value" || key.Parent.Type().Free())
	return isText || key.Type().Shape() == "" && (quote != "" || site.Print.Calls("quote"))
}

func jsonWays(pass *rewrite.Pass, site *outline.Site, quote string, isScalar bool) [][]change.Edit {
	p, file, tag := site.Print, site.File, site.Node.Tag
	textHelper, defineText := pass.Define(site, jsonText)
	encoded := []change.Edit{splice.Through(site, "include "+textHelper)}
	if i := slices.IndexFunc(p.Through, func(e *outline.Expr) bool { return e.Is("toYaml") }); i >= 0 || !isScalar {
		// toYaml would quote the JSON, and strings must still go through it.
		inPlace := []change.Edit{splice.Through(site, "toJson")}
		if i >= 0 {
			span := file.SpanOf(p.Through[i].Node)
			inPlace = []change.Edit{splice.Replace(file, tmpl.Span{Start: span.Start, End: span.Start + len("toYaml")}, "toJson")}
		}
		either := splice.Either(site, isCollection(splice.Operand(site)), inPlace, nil)
		if i >= 0 {
			return [][]change.Edit{either}
		}
		return [][]change.Edit{append(encoded, defineText...), either}
	}
	var inner, defines []change.Edit
	style := quote
	if quote == "" && len(p.Through) > 0 && p.Through[0].Is("quote") {
		if edit, ok := splice.Without(site, p.Through[0]); ok {
			style, inner = "quote", append(inner, edit)
		}
	}
	if p.Calls("tpl", "toString", "trim", "include") {
		if style == "quote" {
			return [][]change.Edit{append(encoded, defineText...)}
		}
		inner, defines = append(inner, encoded...), defineText
	}
	helper, define := pass.Define(site, jsonScalars[style])
	call := "include " + helper + " " + splice.Argument(splice.Edited(file, tag.Inner, inner...))
	edits := slices.Concat([]change.Edit{splice.Replace(file, tag.Inner, call)}, defines, define)
	if quote != "" {
		edits = append(edits, unquote(site, quote)...)
	}
	return [][]change.Edit{edits}
}

var (
	jsonName    = regexp.MustCompile(`(?i)(^|[._-])json$|[a-z](?-i:Json|JSON)$|^json(?-i:[A-Z])(?:ey|ata|onfig|tring)`)
	jsonWords   = regexp.MustCompile(`(?i)\bjson[- ](encoded|formatted|string|object|array|list|map|blob|document|dict)|\b(as|valid|is) (an? )?json\b`)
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
	about, value := pass.About(path), pass.Default(path)
	if text, isText := value.(string); isText && strings.TrimSpace(text) != "" && jsonShape(text) == "" && !strings.Contains(text, "{{") ||
		!isText && value != nil && !change.TypeOf(value).Collection() {
		return false
	}
	prose := about.Comment + "\n" + about.Prose
	// LOG_JSON with no default is more likely a switch, and keyPath is the name of a file.
	named := (jsonName.MatchString(path.Last()) || jsonName.MatchString(entry)) && (value != nil || isJSONFile) && !pointerName.MatchString(path.Last())
	said := named || jsonWords.MatchString(prose) ||
		path.Last() != change.Each && (jsonShape(value) != "" || jsonShape(about.Example) != "") ||
		slices.ContainsFunc(pass.PrintsOf(path), func(s *outline.Site) bool { return s.Print.Calls("toJson") && s.Print.Calls("quote", "squote") })
	shown := len(collections(pass.Shown(path))) > 0
	if site.Print.Dumps() {
		return jsonName.MatchString(entry) && (shown || site.Print.Helper != nil)
	}
	// A key file is pasted as it is, and nobody misses a map there.
	works := quote != `"` && (quote != "" || site.Print.Calls("quote") || site.Block != nil)
	return said && (shown || !site.Print.Calls("b64enc") && (!works || !stringWord.MatchString(prose)))
}

// jsonShape returns the type of the collection that a string holds as JSON, plain, escaped or in quotes of its own.
func jsonShape(value any) change.Type {
	text, _ := value.(string)
	text = strings.Trim(strings.TrimSpace(text), "'")
	var decoded any
	if json.Unmarshal([]byte(text), &decoded) != nil && json.Unmarshal([]byte(strings.ReplaceAll(text, `\"`, `"`)), &decoded) != nil || !change.TypeOf(decoded).Collection() {
		return ""
	}
	return change.TypeOf(decoded)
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
