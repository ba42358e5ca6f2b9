package outline

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/tmpl"
)

// New outlines a chart's templates. The library holds the templates of its
// subcharts, whose helpers it may call.
func New(files, library []*tmpl.File) (*Outline, error) {
	o := &Outline{Files: files, library: library}
	o.findHelpers()
	return o.build(nil)
}

// Edited outlines the same chart with other files. It takes over the sites of the templates that are as they were,
// and gives them new IDs. The IDs of the old outline then no longer hold.
func (o *Outline) Edited(files []*tmpl.File) (*Outline, error) {
	if !slices.Equal(withHelpers(o.Files), withHelpers(files)) {
		return New(files, o.library)
	}
	return (&Outline{Files: files, library: o.library, helpers: o.helpers}).build(o.parts)
}

func withHelpers(files []*tmpl.File) []*tmpl.File {
	hasNone := func(file *tmpl.File) bool { return len(file.Defines) == 0 && !IsTplFile(file.Name) }
	return slices.DeleteFunc(slices.Clone(files), hasNone)
}

func (o *Outline) findHelpers() {
	o.helpers = map[string]*Helper{}
	// Of two helpers with one name, Helm keeps that of the shallowest and then first file.
	byRank := slices.Clone(o.Files)
	slices.SortStableFunc(byRank, func(a, b *tmpl.File) int {
		return strings.Count(a.Name, "/") - strings.Count(b.Name, "/")
	})
	for i, file := range slices.Concat(byRank, o.library) {
		for _, node := range file.Defines {
			if o.helpers[node.Name] == nil {
				o.helpers[node.Name] = &Helper{Name: node.Name, File: file, Node: node, Own: i < len(o.Files), outline: o}
			}
		}
	}
	for _, file := range o.Files {
		if IsTplFile(file.Name) {
			o.helpers[file.Name] = &Helper{Name: file.Name, File: file, Node: asDefine(file), Own: true, outline: o}
		}
	}
}

// build joins the parts of all templates, and walks those for which none is known.
func (o *Outline) build(known map[*tmpl.File]*Outline) (*Outline, error) {
	o.parts, o.expansions, o.Demands = map[*tmpl.File]*Outline{}, map[string]*Expansion{}, map[string][]Demand{}
	o.readsIn, o.stepsOf = map[string][]*Read{}, map[string][]*Step{}
	for _, file := range o.Files {
		if IsPartial(file.Name) {
			continue
		}
		part := known[file]
		if part == nil {
			part = o.partOf(file)
		}
		if o.join(file, part); o.spent > MaxSites {
			return nil, &change.Fault{
				File:  file.Name,
				Cause: fmt.Sprintf("with its helpers expanded, the chart passes the limit of %d lines and actions", MaxSites),
			}
		}
	}
	o.index()
	return o, nil
}

// aside returns an empty outline with the same helpers.
func (o *Outline) aside() *Outline {
	return &Outline{helpers: o.helpers, Demands: map[string][]Demand{}}
}

func (o *Outline) partOf(file *tmpl.File) *Outline {
	part := o.aside()
	part.walk(file, IsNotes(file.Name))
	for _, read := range part.Reads {
		read.Doc.Reads = append(read.Doc.Reads, read)
	}
	return part
}

func (o *Outline) walk(file *tmpl.File, detached bool) {
	w := newWalker(o, file.Name)
	w.startDocument(file, detached)
	w.nodes(file.Nodes, frame{file: file, scope: newScope(&Expr{Op: Context})})
	w.endLine()
}

func (o *Outline) join(file *tmpl.File, part *Outline) {
	for i, site := range part.Sites {
		site.ID = len(o.Sites) + i
	}
	o.parts[file], o.readsIn[file.Name], o.stepsOf[file.Name] = part, slices.Clip(part.Reads), slices.Clip(part.Steps)
	o.Sites, o.Documents = append(o.Sites, part.Sites...), append(o.Documents, part.Documents...)
	o.Reads, o.Steps = append(o.Reads, part.Reads...), append(o.Steps, part.Steps...)
	o.merged, o.sought = append(o.merged, part.merged...), append(o.sought, part.sought...)
	o.textOrNot, o.counted = append(o.textOrNot, part.textOrNot...), append(o.counted, part.counted...)
	o.AsksForUpgrade, o.spent = o.AsksForUpgrade || part.AsksForUpgrade, o.spent+part.spent
	maps.Copy(o.Demands, part.Demands)
	for _, name := range part.Missing {
		if !slices.Contains(o.Missing, name) {
			o.Missing = append(o.Missing, name)
		}
	}
}

func (o *Outline) index() {
	o.readsOf, o.readsBelow, o.printsOf = map[string][]*Read{}, map[string][]*Read{}, map[string][]*Site{}
	for _, read := range o.Reads {
		key := pathKey(read.Path)
		o.readsOf[key] = append(o.readsOf[key], read)
		end := 0
		for _, step := range read.Path {
			o.readsBelow[key[:end]] = append(o.readsBelow[key[:end]], read)
			end += len(step) + 1
		}
	}
	for _, site := range o.Sites {
		if site.Print != nil && site.Print.Value != nil {
			key := pathKey(site.Print.Path())
			o.printsOf[key] = append(o.printsOf[key], site)
		}
	}
}
