package inspect

import (
	"fmt"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/manifest"
	"chartmod/rewrite/internal/render"
	"chartmod/rewrite/internal/states"
	"chartmod/rewrite/outline"
	"chartmod/rewrite/tmpl"
)

// A traced document has, for each of its lines, the places of the sites that print it.
type traced struct {
	lines  []string
	places [][]outline.Place
}

// A line mark is a site's ID between two characters for private use.
const lineMarkFormat = "\ue000%d\ue001"

var lineMark = regexp.MustCompile("\ue000(\\d+)\ue001")

// trace renders a template with a mark before the first word of each site, where no trim marker sees it.
func (n *Inspection) trace(template string, state states.State) []*traced {
	docs, last := []*traced{{}}, []outline.Place{{File: template}}
	for line := range strings.Lines(n.In(n.withLineMarks(template), template)(state).Text) {
		if marks := lineMark.FindAllStringSubmatch(line, -1); marks != nil {
			last = nil
			for _, mark := range marks {
				id, _ := strconv.Atoi(mark[1])
				last = append(last, n.Outline.Sites[min(id, len(n.Outline.Sites)-1)].Place())
			}
		}
		if line = lineMark.ReplaceAllString(line, ""); strings.HasPrefix(line, "---") {
			docs, line = append(docs, &traced{}), line[len("---"):]
		}
		doc := docs[len(docs)-1]
		doc.lines, doc.places = append(doc.lines, line), append(doc.places, last)
		last = last[len(last)-1:]
	}
	return docs
}

func (n *Inspection) withLineMarks(template string) *render.Source {
	if n.lines[template] != nil {
		return n.lines[template]
	}
	edits, seen := map[*tmpl.File][]change.Edit{}, map[outline.Place]bool{}
	for _, site := range n.Outline.Sites {
		if site.Doc.Template != template || site.Doc.Detached || seen[site.Place()] {
			continue
		}
		mark, p := fmt.Sprintf(lineMarkFormat, site.ID), site.Print
		if glued, isGlued := gluedBefore(site); isGlued && !seen[glued] {
			seen[glued] = true
			edits[site.File] = append(edits[site.File], change.Edit{Start: glued.Offset, End: glued.Offset, Text: mark})
		}
		switch {
		case site.Node.Kind == tmpl.Text:
			edits[site.File] = append(edits[site.File], change.Edit{Start: site.Offset, End: site.Offset, Text: mark})
		case p != nil && site.Node.Kind == tmpl.Action && !p.Inlined && (p.Breaks() || p.Position == outline.Alone):
			at, text := site.Node.Tag.Inner.End, " | "+render.TagFunc+" "+strconv.Quote(mark)
			edits[site.File] = append(edits[site.File], change.Edit{Start: at, End: at, Text: text})
		default:
			continue
		}
		seen[site.Place()] = true
	}
	texts := map[string]string{}
	for file, list := range edits {
		texts[file.Name], _ = change.Apply(file.Text, list) // Insertions cannot overlap.
	}
	if n.lines == nil {
		n.lines = map[string]*render.Source{}
	}
	n.lines[template] = n.Source.With(texts)
	return n.lines[template]
}

// gluedBefore returns where the text of a branch around a site starts, if a trim marker joins that to the line above.
// Such text is no site, so the next one stands for it:
//
//	{{- if .Values.annotations -}}
//	annotations:
func gluedBefore(site *outline.Site) (outline.Place, bool) {
	for branch := site.Node.In; isConditional(branch) && site.Caller == nil; branch = branch.Of.In {
		first := branch.Body[0]
		hasText := first.Kind == tmpl.Text && first.Kept.Start < min(first.Kept.End, site.Offset)
		if hasText && branch.Tag.TrimRight && site.File.EndsLine(branch.Tag.End) {
			return outline.Place{File: site.File.Name, Offset: first.Kept.Start}, true
		}
	}
	return outline.Place{}, false
}

// firstBroken returns the index of the line at which the document stops being YAML, or the number of lines.
func (d *traced) firstBroken() int {
	fails := func(last int) bool {
		_, err := manifest.Decode(strings.Join(d.lines[:last+1], ""))
		return err != nil
	}
	if len(d.lines) == 0 || !fails(len(d.lines)-1) {
		return len(d.lines)
	}
	return sort.Search(len(d.lines), fails)
}

// placesOf returns where the field of a symptom is written, if this document has that symptom. A key that is there
// twice has two places, and a field that is missing has that of its mapping.
func (d *traced) placesOf(s symptom) (places []outline.Place) {
	text := strings.Join(d.lines, "")
	var root yaml.Node
	parsed := new(manifest.Parser).Parse(text)
	if len(parsed) == 0 || parsed[0].Kind() != s.object.Kind() || yaml.Unmarshal([]byte(text), &root) != nil {
		return nil
	}
	isKnownElsewhere := slices.ContainsFunc(s.object.Check(), func(p manifest.Problem) bool {
		return p.Field.Equal(s.Field)
	})
	if isKnownElsewhere && !parsed[0].Has(s.Problem) {
		return nil
	}
	node, lines := root.Content[0], []int{root.Content[0].Line}
	for _, step := range s.Field {
		keys, values := children(node, step)
		if len(keys) == 0 {
			break
		}
		node, lines = values[len(values)-1], nil
		for _, key := range keys {
			lines = append(lines, key.Line)
		}
	}
	for _, line := range lines {
		all := d.places[min(line, len(d.places))-1]
		places = append(places, all[len(all)-1])
	}
	return places
}

// children returns the keys of a mapping, or the item of a list, that a step names, with their values.
func children(node *yaml.Node, step manifest.Step) (keys, values []*yaml.Node) {
	if node.Kind == yaml.SequenceNode && step.Key == "" && step.Index < len(node.Content) {
		return node.Content[step.Index:][:1], node.Content[step.Index:][:1]
	}
	for i := 0; node.Kind == yaml.MappingNode && i+1 < len(node.Content); i += 2 {
		if node.Content[i].Value == step.Key {
			keys, values = append(keys, node.Content[i]), append(values, node.Content[i+1])
		}
	}
	return keys, values
}
