package inspect

import (
	"cmp"
	"errors"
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

// problem describes a sign, at the line that has caused it.
func (e *examination) problem(s sign, state states.State) Problem {
	p := Problem{Kind: s.Kind, Template: e.template, Field: s.Field.Path(), Value: s.Value, state: state}
	p.With, p.Command = states.Describe(state, e.Defaults), e.command(e.template, state)
	p.NeedsASample = len(madeUp(state)) > 0
	p.NeedsAStrayKey = slices.ContainsFunc(state.Settings, func(setting states.Setting) bool {
		about := e.About(setting.Path)
		return !about.Declared && !about.Commented && about.Prose == ""
	})
	if s.Kind == change.Fails {
		p.Place, p.Message = e.BlameFailure(e.template, state, s.err)
		p.Field, p.Message, p.Stops = nil, "does not render: "+p.Message, s.object == nil
		return p
	}
	p.Message, p.Place = s.object.Kind()+": "+s.String(), outline.Place{File: e.template}
	for _, doc := range e.trace(e.template, state) {
		if places := doc.placesOf(s); len(places) > 0 {
			p.Place, p.other = places[len(places)-1], places[0]
			break
		}
	}
	return p
}

// BlameFailure returns the place at which a template fails in a state, and the cause.
func (n *Inspection) BlameFailure(template string, state states.State, err error) (outline.Place, string) {
	place := outline.Place{File: template}
	if failure, stopped := errors.AsType[*render.Failure](err); stopped {
		cause := failure.Error()
		for i, step := range failure.Trail { // The innermost line that is the chart's own.
			if n.Tree(step.File) != nil {
				place = outline.Place{File: step.File, Offset: n.Tree(step.File).LineOffset(step.Line)}
				if i == len(failure.Trail)-1 {
					cause = failure.Cause
				}
			}
		}
		return place, cause
	}
	for _, doc := range n.trace(template, state) {
		if line := doc.firstBroken(); line < len(doc.lines) {
			place = doc.places[line][0]
			break
		}
	}
	site := n.siteAt(template, place)
	if site != nil && site.Print != nil && site.Print.Helper != nil && !site.Print.Helper.Own {
		return place, fmt.Sprintf("%v, in what the helper %s of %s prints", err, site.Print.Helper.Name,
			site.Print.Helper.File.Name)
	}
	return place, err.Error()
}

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

// placesOf returns where the field of a sign is written, if this document has that sign. A key that is there twice
// has two places, and a field that is missing has that of its mapping.
func (d *traced) placesOf(s sign) (places []outline.Place) {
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

var plainWord = regexp.MustCompile(`^[\w./=@:-]+$`)

// command returns the helm command that renders a state, in the chart's folder.
func (n *Inspection) command(template string, state states.State) string {
	words := []string{"helm", "template", "."}
	user := states.Over(n.Defaults.Values, state.Values)
	for _, path := range states.Leaves(user, nil) {
		value := states.Get(user, path)
		text, isText := value.(string)
		switch isWord := isText && plainWord.MatchString(text) && !strings.ContainsAny(text[:1], "0123456789tfn"); {
		case isWord, value == true, value == false:
			words = append(words, "--set", path.String()+"="+manifest.Spell(value))
		default: // Unlike --set, this gives a number the type that it has in a values file.
			words = append(words, "--set-json", path.String()+"="+cmp.Or(manifest.Encode(value), "null"))
		}
	}
	if state.KubeVersion != "" {
		words = append(words, "--kube-version", state.KubeVersion)
	}
	for _, api := range state.APIVersions {
		words = append(words, "--api-versions", api)
	}
	if state.Namespace != "" {
		words = append(words, "--namespace", state.Namespace)
	}
	if state.Upgrade {
		words = append(words, "--is-upgrade")
	}
	if !render.IsNotes(template) {
		words = append(words, "--show-only", template)
	}
	for i, word := range words {
		if !plainWord.MatchString(word) {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}
