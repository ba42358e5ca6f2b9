package schema

import (
	"errors"
	"slices"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/values"
)

// entries returns the schemas that name a key, and those of its section.
func (f *File) entries(path change.Path) (named, sections []*node, shared bool) {
	e := &editor{File: f}
	schemas := []*node{f.root}
	for _, step := range path {
		sections = f.applying(schemas, true)
		shared = shared || slices.ContainsFunc(sections, func(schema *node) bool {
			return schema.get("properties").get(step) != nil && e.isShared(schema, nil)
		})
		schemas, _ = below(sections, step)
	}
	return schemas, sections, shared
}

// Move returns the schema with an entry at the new key, and one at the old that
// marks it as deprecated and takes any part of a section. Neither key is required:
// `helm upgrade --reuse-values` has only the old, and the defaults only the new.
func (f *File) Move(m change.Move, defaults map[string]any, reword func(string) string) (string, error) {
	old, _, shared := f.entries(m.Old)
	if taken, _, _ := f.entries(m.New); len(taken) > 0 {
		return "", errors.New("it has an entry for " + m.New.String() + " already")
	} else if len(old) > 1 {
		return "", errors.New("it has several entries for " + m.Old.String())
	}
	inPlace := len(old) == 1 && m.Old.Parent().Equal(m.New.Parent()) && !shared
	var err error
	if !inPlace {
		if f, err = f.declare(m, defaults, len(old) == 0); err != nil {
			return "", err
		}
	}
	e := &editor{File: f, newline: change.Newline(f.text), step: f.indentStep()}
	old, _, shared = f.entries(m.Old)
	if len(old) == 1 {
		text := e.renamed(old[0], m)
		if inPlace {
			e.replace(old[0].nameStart, old[0].nameEnd, values.JSON(m.New.Last()))
			e.replace(old[0].start, old[0].end, text)
			next := slices.Index(old[0].parent.children, old[0]) + 1
			e.insert(old[0].parent, next, []piece{e.deprecated(old[0], m)}, e.layoutOf(old[0]))
		} else {
			now, _, _ := f.entries(m.New)
			for _, entry := range now {
				e.replace(entry.start, entry.end, strings.ReplaceAll(text, "\n"+e.margin(old[0]), "\n"+e.margin(entry)))
			}
			if !shared {
				e.replace(old[0].start, old[0].end, e.print(e.deprecated(old[0], m), false, e.margin(old[0]), e.layoutOf(old[0])))
			}
		}
	}
	for path := m.Old; len(path) > 0; path = path.Parent() {
		if _, kept := path.In(defaults); !kept {
			_, sections, _ := f.entries(path)
			for _, section := range sections {
				e.unrequire(section.get("required"), path.Last())
			}
		}
	}
	text, err := change.Apply(f.text, e.Edits)
	if err != nil {
		return "", err
	}
	return reworded(text, m, reword)
}

// declare gives the new key an entry, with the sections that lead to it. With
// ifNeeded it does so only where the schema would refuse the key.
func (f *File) declare(m change.Move, defaults map[string]any, ifNeeded bool) (*File, error) {
	edited, err := f.Edit([]change.Key{{Path: m.New}}, defaults, nil)
	if bad, ok := errors.AsType[*values.KeyError](err); ok {
		return nil, errors.New(bad.Cause)
	} else if err != nil || ifNeeded && edited.Needed == nil {
		return f, err
	}
	text, err := change.Apply(f.text, edited.Edits)
	if err != nil {
		return nil, err
	}
	return Parse(text)
}

// margin returns the indentation of the line on which a member starts.
func (f *File) margin(n *node) string {
	line := f.text[strings.LastIndexByte(f.text[:n.nameStart], '\n')+1:]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// renamed returns the text of an entry, with the new name as its title where it had the old.
func (e *editor) renamed(entry *node, m change.Move) string {
	if title := entry.get("title"); title != nil && title.text == m.Old.Last() {
		return e.text[entry.start:title.start] + values.JSON(m.New.Last()) + e.text[title.end:entry.end]
	}
	return e.source(entry)
}

func pointer(path change.Path) string { return "#/properties/" + strings.Join(path, "/properties/") }

// isPlain reports whether pointer leads to the schema of a path.
func (f *File) isPlain(path change.Path) bool {
	n := f.root
	for _, step := range path {
		if n = n.get("properties").get(step); n == nil || n.get("$ref") != nil || n.get("$id") != nil {
			return false
		}
	}
	return f.root.get("properties") != nil
}

// deprecated returns the entry that is left at the old key.
func (e *editor) deprecated(entry *node, m change.Move) piece {
	p := piece{name: m.Old.Last()}
	// Null must pass, as Helm drops one only where the key has a default.
	switch types := entry.types(); {
	case len(types) == 0 || m.Strict:
	case !slices.Contains(types, "object") && e.isPlain(m.Old) && e.isPlain(m.New.Parent()):
		form := e.layoutOf(e.root)
		ref, null := `{"$ref"`+form.colon+values.JSON(pointer(m.New))+"}", `{"type"`+form.colon+`"null"}`
		p.members = []piece{{name: "anyOf", json: "[" + ref + form.comma + null + "]"}}
	default:
		types = slices.DeleteFunc(types, func(name string) bool { return name == "null" })
		p.members = []piece{{name: "type", json: e.typeJSON(append(types, "null"))}}
	}
	description := piece{name: "description", json: values.JSON("Renamed to " + m.New.String() + ".")}
	p.members = append(p.members, description, piece{name: "deprecated", json: "true"})
	return p
}

func (e *editor) unrequire(list *node, name string) {
	items := list.items()
	switch i := slices.IndexFunc(items, func(item *node) bool { return item.text == name }); {
	case i < 0:
	case len(items) > 1:
		e.delete(items, i)
	case len(list.parent.children) > 1: // draft 4 refuses an empty list
		e.delete(list.parent.children, slices.Index(list.parent.children, list))
	default:
		e.replace(list.parent.start, list.parent.end, "{}")
	}
}

// delete removes one of several members or items, with its comma.
func (e *editor) delete(siblings []*node, i int) {
	if i > 0 {
		e.replace(siblings[i-1].end, siblings[i].end, "")
	} else {
		e.replace(siblings[0].nameStart, siblings[1].nameStart, "")
	}
}

// namesSwitch reports whether a string is the path of the value by which a form shows or hides a field.
func (n *node) namesSwitch() bool {
	return n.name == "hidden" || n.name == "path" && n.parent.name == "hidden"
}

// reworded makes pointers and descriptions name the new key.
func reworded(text string, m change.Move, reword func(string) string) (string, error) {
	f, err := Parse(text)
	if err != nil {
		return "", err
	}
	var edits []change.Edit
	f.root.walk(func(n *node) {
		if !n.is('"') {
			return
		}
		now := f.source(n)
		switch {
		case (n.name == "$ref" || n.name == "$id") && strings.HasPrefix(n.text+"/", pointer(m.Old)+"/"):
			now = values.JSON(pointer(m.New) + strings.TrimPrefix(n.text, pointer(m.Old)))
		case n.namesSwitch() && strings.HasPrefix(n.text+"/", strings.Join(m.Old, "/")+"/"):
			now = values.JSON(strings.Join(m.Path(strings.Split(n.text, "/")), "/"))
		case n.name == "description":
			if now = reword(now); strings.Count(now, `"`) != strings.Count(f.source(n), `"`) {
				return
			}
		}
		edits = append(edits, change.Edit{Start: n.start, End: n.end, Text: now})
	})
	return change.Apply(text, edits)
}
