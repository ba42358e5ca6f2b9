package extras

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"chartmod/patterns/internal/splice"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/kube"
	"chartmod/rewrite/outline"
	"chartmod/rewrite/tmpl"
)

// This file joins a value with a key that the template has already.

// joined returns the ways to add the value to each of the setting's keys, and to write the key where none of them is.
func (t target) joined() (ways [][]change.Edit) {
	var each [][][]change.Edit
	most := 0
	for _, key := range t.Keys {
		options := t.into(key)
		if len(options) == 0 {
			return nil
		}
		each, most = append(each, options), max(most, len(options))
	}
	otherwise := t.otherwise()
	for rank := range most {
		var edits []change.Edit
		for _, options := range each {
			edits = append(edits, options[min(rank, len(options)-1)]...)
		}
		ways = append(ways, append(edits, otherwise...))
	}
	return ways
}

// otherwise returns the edits that write the key wherever its conditions leave it out.
func (t target) otherwise() []change.Edit {
	key := t.Keys[0]
	outer := t.anchor.Guards
	if t.wire.Setting.Holder == kube.InMetadata {
		outer = t.Holders[0].Guards
	}
	w, _ := t.writerAt(t.anchor)
	w = w.Part(w.Field, w.Operand, key.Column-key.Shift)
	lines, ok := splice.Extent(t.Keys, true)
	if !ok || lines.Guards != outer {
		// The conditions hold other keys too, each of which may need its place in the same `else`.
		return splice.Otherwise(t.Keys, outer, "", "", w.Block())
	}
	if g := key.Guards; len(t.Keys) == 1 && g != outer && g.Outer == outer && !t.merges() && isOrOfItems(key) {
		return []change.Edit{splice.Insert(g.File, g.Branch.Tag.Inner.End, " "+splice.Argument(w.Operand))}
	}
	return splice.Otherwise(t.Keys, outer, w.Operand, w.Key(), w.Block())
}

// isOrOfItems reports whether a key's condition only asks whether it has any item, so that one more can join it:
//
//	{{- if or .Values.tls .Values.debug }}
//	volumeMounts:
//	  {{- if .Values.tls }} ...
func isOrOfItems(key *outline.Site) bool {
	g := key.Guards
	hasNoCondition := func(child *outline.Site) bool { return child.Guards == g }
	isPlainOr := g.Branch.Kind == tmpl.If && g.Expr.Is("or") && !g.Expr.Borrowed && len(g.Branch.Tag.Pipe.Cmds) == 1
	return isPlainOr && len(g.Branch.Of.Branches) == 1 && !slices.ContainsFunc(key.Children, hasNoCondition)
}

// into returns the ways to add the value to what one key holds.
func (t target) into(key *outline.Site) (ways [][]change.Edit) {
	w, ok := t.writerAt(key)
	switch isEmpty := key.Text() == "{}" || key.Text() == "[]"; {
	case !ok:
		return nil
	case isEmpty:
		empty := map[change.Type]string{change.Object: "dict", change.Array: "list"}[t.wire.Setting.Shape]
		return [][]change.Edit{{refill(key, lineOf(key), "toYaml ("+w.Operand+" | default "+empty+")")}}
	case t.merges() && (len(key.Children) > 0 || !key.Opens()):
		return t.merged(key, w.Operand)
	case !key.Opens() && !startsBelow(key):
		return nil
	}
	entries := w.Entries(entryColumn(key))
	for _, offset := range ends(key) {
		ways = append(ways, []change.Edit{splice.Insert(key.File, offset, "\n"+entries)})
	}
	return ways
}

// startsBelow reports whether the action on a key's line prints from the next line on:
//
//	labels: {{- include "app.labels" . | nindent 8 }}
func startsBelow(key *outline.Site) bool {
	return len(key.Children) > 0 && key.Children[0].Print != nil && key.Children[0].Print.Breaks()
}

// entryColumn returns the column, in the file, of what a key holds.
func entryColumn(key *outline.Site) int {
	for _, child := range key.Children {
		if child.Kind != outline.Action || child.Print.Indent != nil {
			return child.Column - key.Shift
		}
	}
	return key.Column - key.Shift + 2
}

// ends returns the ends of the lines after which a key may get more entries or items, the last first.
func ends(key *outline.Site) (offsets []int) {
	file := key.File
	if lines, ok := splice.Extent([]*outline.Site{key}, false); ok {
		offsets = append(offsets, lines.End)
	}
	for _, child := range slices.Backward(key.Children) {
		if child.File != file || child.Caller != key.Caller || !child.Guards.Within(key.Guards) {
			continue
		}
		own := child.Guards.Beyond(key.Guards)
		if lines, ok := splice.Extent([]*outline.Site{child}, len(own) > 0); ok && lines.Guards == key.Guards {
			offsets = append(offsets, lines.End)
		}
		// The last condition may go on to another key, as with `{{- else }} volumeClaimTemplates:`.
		if len(own) > 0 && own[0].File == file && file.StartsLine(own[0].Branch.Of.Start) {
			above := file.LineStart(file.LineStart(own[0].Branch.Of.Start) - 1)
			offsets = append(offsets, file.LineEnd(above))
		}
		break
	}
	return slices.Compact(append(offsets, file.LineEnd(key.Offset)))
}

// refill returns the edit that makes a pipeline all that a key holds, after some assignments.
func refill(key *outline.Site, lines splice.Lines, pipeline string, before ...string) change.Edit {
	text := printing(key.Column-key.Shift+2, pipeline, before...)
	return splice.Replace(key.File, tmpl.Span{Start: key.KeyEnd + 1, End: lines.End}, text)
}

// printing returns lines that print a pipeline at a column, after some assignments. A line end comes before each.
func printing(column int, pipeline string, before ...string) (text string) {
	for _, tag := range append(before, pipeline+" | nindent "+strconv.Itoa(column)) {
		text += "\n" + splice.Spaces(column) + "{{- " + tag + " }}"
	}
	return text
}

// longestDict is how long the `dict` that spells a default may be, before a helper reads better.
const longestDict = 80

// wholeFloat matches a number such as the one in `cpu: 1.0`, which toYaml would print as 1.
var wholeFloat = regexp.MustCompile(`(?m)[:-] +\d+\.0+ *($|[#,}\]])`)

// merged returns the ways to lay the value over what a key holds. Unlike merge, mergeOverwrite lets false and 0 win.
func (t target) merged(key *outline.Site, operand string) (ways [][]change.Edit) {
	lines, ok := splice.Extent([]*outline.Site{key}, false)
	if !ok {
		return nil
	}
	over := func(base string) change.Edit {
		return refill(key, lines, "mergeOverwrite $base ("+operand+" | default dict) | toYaml", "$base := "+base)
	}
	source := strings.ReplaceAll(key.File.Text[key.KeyEnd+1:lines.End], "\r", "")
	if wholeFloat.MatchString(source) {
		return nil
	}
	if literal, ok := asDict(source); ok && (len(literal) <= longestDict || !key.Opens()) {
		return [][]change.Edit{{over(literal)}}
	}
	body, ok := dedented(key, lines)
	if !ok {
		return nil
	}
	name, define := t.pass.Define(key, rewrite.Definition{
		Name:    t.helperName(body),
		Comment: "The default that " + t.wire.Path.String() + " is merged over.",
		Body:    body,
	})
	return [][]change.Edit{append(define, over("include "+name+" . | fromYaml"))}
}

// helperName returns a name for the helper that holds a default. Those with the same body share it.
func (t target) helperName(body string) string {
	first := camel(append([]string{"default"}, word.FindAllString(t.wire.Path.String(), -1)...)...)
	name := first
	for count := 2; t.helpers[name] != "" && t.helpers[name] != body; count++ {
		name = first + strconv.Itoa(count)
	}
	t.helpers[name] = body
	return name
}

// dedented returns the lines below a key as the body of a helper.
func dedented(key *outline.Site, lines splice.Lines) (string, bool) {
	file, width := key.File, entryColumn(key)
	span := tmpl.Span{Start: file.NextLine(key.Offset), End: lines.End}
	if !key.Opens() || span.Start >= span.End {
		return "", false
	}
	var edits []change.Edit
	for site := range key.Below() {
		if site.Print != nil && site.Print.Indent != nil && site.Caller == key.Caller {
			edits = append(edits, splice.Width(site, max(site.Print.Indent.Width-width, 0)))
		}
	}
	var body []string
	for line := range strings.Lines(splice.Edited(file, span, edits...)) {
		margin := len(line) - len(strings.TrimLeft(line, " "))
		body = append(body, strings.TrimRight(line[min(margin, width):], "\r\n"))
	}
	return strings.Join(body, "\n"), true
}

// asDict writes a mapping without actions or comments as a call of dict.
func asDict(source string) (string, bool) {
	var document yaml.Node
	isPlain := !strings.Contains(source, "{{") && !strings.Contains(source, "#")
	if !isPlain || yaml.Unmarshal([]byte(source), &document) != nil {
		return "", false
	}
	if len(document.Content) != 1 || document.Content[0].Kind != yaml.MappingNode {
		return "", false
	}
	return pipelineOf(document.Content[0]), true
}

func pipelineOf(node *yaml.Node) string {
	function := map[yaml.Kind]string{yaml.MappingNode: "dict", yaml.SequenceNode: "list"}[node.Kind]
	switch {
	case function == "" && (node.Tag == "!!int" || node.Tag == "!!bool" || node.Tag == "!!float"):
		return strings.ToLower(node.Value)
	case function == "":
		return strconv.Quote(node.Value)
	}
	words := []string{function}
	for _, child := range node.Content {
		if child.Kind == yaml.ScalarNode {
			words = append(words, pipelineOf(child))
		} else {
			words = append(words, "("+pipelineOf(child)+")")
		}
	}
	return strings.Join(words, " ")
}
