package prove

import (
	"fmt"
	"hash/crc32"
	"strconv"
	"text/template/parse"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/render"
	"chartmod/rewrite/outline"
	"chartmod/rewrite/tmpl"
)

// A marked source tells what the plain one cannot: whether an action ran, what
// it printed, what the manifest is without it, and which object a key is in.
// Marks add no line, so errors name the same lines in both.

const markPrefix = "-chartmod-mark-"

// mark names the place of a site. It does not change while the file does not,
// so that renders stay cached.
func mark(site *outline.Site) string {
	return fmt.Sprintf("%s%x-%d-", markPrefix, crc32.ChecksumIEEE([]byte(site.File.Name)), site.Offset)
}

// marked returns the source with the sites marked: a key gets its mark as a
// suffix, and an action reports to the engine.
func (p *Prover) marked(sites []*outline.Site) *render.Source {
	edits := map[string][]change.Edit{}
	var templates []string
	for _, group := range outline.ByPlace(sites, func(s *outline.Site) *outline.Site { return s }) {
		site := group[0]
		if site.Kind == outline.Action {
			edits[site.File.Name] = append(edits[site.File.Name], change.Edit{Start: site.Node.Start, End: site.Node.End, Text: markedAction(site)})
		} else {
			edits[site.File.Name] = append(edits[site.File.Name], change.Edit{Start: site.KeyEnd, End: site.KeyEnd, Text: mark(site)})
		}
		for _, caller := range group {
			templates = append(templates, caller.Doc.Template)
		}
	}
	texts := map[string]string{}
	for name, list := range edits {
		if text, err := change.Apply(p.source.Text(name), list); err == nil { // else the sites count as not reached
			texts[name] = text
		}
	}
	source := p.source.With(texts)
	source.Expect(templates...)
	return source
}

func markedAction(site *outline.Site) string {
	file, tag, name := site.File, site.Node.Tag, strconv.Quote(mark(site))
	report := render.PrintsFunc + " " + name
	pipeline := file.Source(tag.Inner) + " | " + report
	if indent := site.Print.Indent; indent != nil {
		// What counts is the text before it is indented.
		span, opening, closing := file.SpanOf(indent.Command), report+" | ", ""
		if len(indent.Command.Args) == 3 {
			span, opening, closing = file.SpanOf(indent.Command.Args[2]), "("+report+" ", ")"
		}
		pipeline = file.Text[tag.Inner.Start:span.Start] + opening + file.Source(span) + closing + file.Text[span.End:tag.Inner.End]
	} else if site.Node.Kind != tmpl.Action {
		pipeline = "include " + strconv.Quote(site.Node.Name) + " " + argument(file, tag.Pipe, tag) + " | " + report
	}
	left, right := "{{ ", " }}"
	if tag.TrimLeft {
		left = "{{- "
	}
	if tag.TrimRight {
		right = " -}}"
	}
	return left + "if " + render.RunsFunc + " " + name + " }}{{ " + pipeline + " }}{{ end" + right
}

func argument(file *tmpl.File, pipe *parse.PipeNode, tag tmpl.Tag) string {
	if pipe == nil {
		return "nil"
	}
	return "(" + file.Text[pipe.Position():tag.Inner.End] + ")"
}
