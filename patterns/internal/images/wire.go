package images

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template/parse"

	"chartmod/patterns/internal/splice"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/outline"
	"chartmod/rewrite/tmpl"
)

// withRegistry prints the image itself where there is no registry, so that every form of a value renders as before.
// With one, the \b leaves alone what does not start as a name does, and cat makes a null empty.
var withRegistry = rewrite.Definition{
	Name: "withRegistry",
	Comment: `Return an image, with global.imageRegistry in place of its host if that is set.
The first segment is a host if it has a "." or a ":", or is "localhost".`,
	Body: `{{- with (.context.Values.global).imageRegistry -}}
{{- regexReplaceAll "^(([^/]*[.:][^/]*|localhost)/)?\\b" (cat $.image) (print . "/") -}}
{{- else -}}
{{- .image -}}
{{- end -}}`,
}

// A Wirer makes the edits for the images of one chart.
type Wirer struct {
	pass   *rewrite.Pass
	helper string // quoted
	define []change.Edit
	sites  map[*tmpl.Node][]*outline.Site
}

// NewWirer returns a wirer whose helper is named as those that a site's template calls.
func NewWirer(pass *rewrite.Pass, site *outline.Site) *Wirer {
	w := &Wirer{pass: pass, sites: map[*tmpl.Node][]*outline.Site{}}
	w.helper, w.define = pass.Define(site, withRegistry)
	for _, s := range pass.Sites {
		w.sites[s.Node] = append(w.sites[s.Node], s)
	}
	return w
}

// Helper returns the chart's own helper that writes an image's name, or nil.
func (w *Wirer) Helper(image Image) *outline.Helper {
	names := image.names()
	if len(names) != 1 || len(names[0]) != 1 || names[0][0].isText() || len(w.sites[names[0][0].node]) == 0 {
		return nil
	}
	p := w.sites[names[0][0].node][0].Print
	if p.Helper == nil || !p.Helper.Own || !p.Only("include", "quote") {
		return nil
	}
	return p.Helper
}

// Inside returns the edits that make a helper follow the registry, or nil.
func (w *Wirer) Inside(h *outline.Helper) []change.Edit {
	return w.wire(h.File, reader{h.File}.names(h.Node.Branches[0].Body, 0, true), nil)
}

// At returns the edits that make an image follow the registry where it is written, or nil.
func (w *Wirer) At(image Image) []change.Edit {
	return w.wire(image.Sites[0].File, image.names(), image.Sites)
}

func (i Image) names() []name {
	site := i.Sites[0]
	nodes := site.File.Nodes
	if site.Node.In != nil {
		nodes = site.Node.In.Body
	}
	return reader{site.File}.names(nodes[slices.Index(nodes, site.Node):], i.start, true)
}

// wire edits each name. The sites around them give the scope of a name that is only text.
func (w *Wirer) wire(file *tmpl.File, names []name, around []*outline.Site) (edits []change.Edit) {
	for _, n := range names {
		sites := w.sites[n[0].node]
		if n[0].isText() && len(around) > 0 {
			sites = around
		}
		root, ok := commonRoot(sites)
		switch {
		case !ok:
			return nil
		case w.startsWithHost(file, n):
			registry := "(" + strings.TrimSuffix(root, ".") + ".Values.global).imageRegistry"
			edits = append(edits, splice.Replace(file, n[0].node.Tag.Inner, registry+" | default "+operand(file, n[0])))
		default:
			edits = append(append(edits, w.wrap(file, n, root)), w.define...)
		}
	}
	return edits
}

// commonRoot returns the top context as all sites can write it.
func commonRoot(sites []*outline.Site) (root string, ok bool) {
	for _, site := range sites {
		ref, found := site.Scope.Root()
		if !found || ok && ref.Operand(0) != root {
			return "", false
		}
		root, ok = ref.Operand(0), true
	}
	return root, ok
}

var host = regexp.MustCompile(`^([^/]*[.:][^/]*|localhost)$`)

// startsWithHost matches {{ .Values.image.registry }}/..., where the chart keeps the host in a value of its own.
func (w *Wirer) startsWithHost(file *tmpl.File, n name) bool {
	if len(n) < 2 || n[0].node.Kind != tmpl.Action || !n[1].isText() || file.Text[n[1].Start] != '/' {
		return false
	}
	return !slices.ContainsFunc(w.sites[n[0].node], func(action *outline.Site) bool {
		path := action.Print.Path()
		byDefault, _ := w.pass.Default(path).(string)
		return !host.MatchString(byDefault) || !strings.HasSuffix(strings.ToLower(path.Last()), "registry")
	})
}

// wrap returns the edit that hands a name to the helper. Trim markers, and a `quote` at the end, stay outside.
func (w *Wirer) wrap(file *tmpl.File, n name, root string) change.Edit {
	call := func(image string) string {
		return "include " + w.helper + ` (dict "image" ` + image + ` "context" ` + root + ")"
	}
	first, last := n[0], n[len(n)-1]
	if quoted, ok := unquoted(file, first); ok && len(n) == 1 {
		return splice.Replace(file, first.node.Tag.Inner, call(splice.Argument(quoted))+" | quote")
	}
	operands := make([]string, len(n))
	for i, p := range n {
		operands[i] = operand(file, p)
	}
	text := call(operands[0])
	if len(n) > 1 {
		text = call("(print " + strings.Join(operands, " ") + ")")
	}
	span := tmpl.Span{Start: first.node.Tag.Inner.Start, End: last.node.Tag.Inner.End}
	if first.isText() {
		span.Start, text = first.Start, "{{ "+text
	}
	if last.isText() {
		span.End, text = last.End, text+" }}"
	}
	return splice.Replace(file, span, text)
}

// unquoted returns x for an action that is `x | quote` or `quote x`.
func unquoted(file *tmpl.File, p piece) (string, bool) {
	if p.node.Kind != tmpl.Action {
		return "", false
	}
	commands := p.node.Tag.Pipe.Cmds
	last := commands[len(commands)-1]
	function, isNamed := last.Args[0].(*parse.IdentifierNode)
	switch {
	case !isNamed || function.Ident != "quote":
	case len(commands) > 1 && len(last.Args) == 1:
		return file.Text[p.node.Tag.Inner.Start:file.SpanOf(commands[len(commands)-2]).End], true
	case len(commands) == 1 && len(last.Args) == 2:
		return file.Source(file.SpanOf(last.Args[1])), true
	}
	return "", false
}

// operand writes a piece so that it can be an argument.
func operand(file *tmpl.File, p piece) string {
	tag := p.node.Tag
	switch {
	case p.isText():
		return strconv.Quote(file.Source(p.Span))
	case p.node.Kind != tmpl.Template:
		return splice.Argument(file.Source(tag.Inner))
	case tag.Pipe == nil:
		return "(include " + strconv.Quote(p.node.Name) + " nil)"
	}
	argument := file.Text[tag.Pipe.Position():tag.Inner.End]
	if len(tag.Pipe.Cmds) > 1 || len(tag.Pipe.Cmds[0].Args) > 1 {
		argument = "(" + argument + ")"
	}
	return "(include " + strconv.Quote(p.node.Name) + " " + argument + ")"
}
