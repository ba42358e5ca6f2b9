package states

import (
	"hash/crc32"
	"slices"
	"strconv"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/manifest"
	"chartmod/rewrite/internal/render"
	"chartmod/rewrite/outline"
	"chartmod/rewrite/tmpl"
)

// Marks tell what a plain render cannot: whether a branch ran, what an action printed, what the manifest is without
// that action, and which mapping a key is in. They add no line, and change no byte of the output until one is muted.
type Marks struct {
	edits map[*tmpl.File][]change.Edit
	seen  map[string]bool
}

// MarkPrefix starts the name of every mark.
const MarkPrefix = "-chartmod-mark-"

// mark names a place. It does not change while the file does not, so that renders stay cached.
func mark(file *tmpl.File, offset int) string {
	name := uint64(crc32.ChecksumIEEE([]byte(file.Name)))
	return MarkPrefix + strconv.FormatUint(name, 16) + "-" + strconv.Itoa(offset) + "-"
}

// Mark names the mark of an action or a key. Muted, an action prints nothing, and a key gets its mark as a suffix.
func Mark(site *outline.Site) string { return mark(site.File, site.Offset) }

// BranchMark names the mark of a branch.
func BranchMark(file *tmpl.File, branch *tmpl.Branch) string { return mark(file, branch.Tag.Inner.End) }

func (m *Marks) add(file *tmpl.File, name string, start, end int, text string) {
	if m.seen == nil {
		m.edits, m.seen = map[*tmpl.File][]change.Edit{}, map[string]bool{}
	}
	if !m.seen[name] {
		m.seen[name], m.edits[file] = true, append(m.edits[file], change.Edit{Start: start, End: end, Text: text})
	}
}

// Site marks an action or a key, and the branch that holds it.
func (m *Marks) Site(site *outline.Site) {
	m.Branch(site.File, site.Node.In)
	if name := Mark(site); site.Kind == outline.Action {
		tag := site.Node.Tag
		m.add(site.File, name, tag.Inner.Start, tag.Inner.End, markedAction(site))
	} else if site.KeyEnd > 0 {
		m.add(site.File, name, site.KeyEnd, site.KeyEnd, "{{ "+render.NoteFunc+" "+strconv.Quote(name)+" }}")
	}
}

// Key gives a key its mark as a suffix, muted or not.
func (m *Marks) Key(site *outline.Site) {
	m.add(site.File, Mark(site), site.KeyEnd, site.KeyEnd, Mark(site))
}

// Branch marks the body of a branch or a helper: `{{ if x -}}` becomes `{{ if x }}{{ note -}}`.
func (m *Marks) Branch(file *tmpl.File, branch *tmpl.Branch) {
	if branch != nil {
		at, name := branch.Tag.Inner.End, BranchMark(file, branch)
		m.add(file, name, at, at, " }}{{ "+render.NoteFunc+` "`+name+`"`)
	}
}

// Steps marks what StepRan asks for.
func (m *Marks) Steps(steps []*outline.Step) {
	for _, step := range steps {
		if m.Branch(step.File, step.In); step.Opens != nil {
			for _, branch := range step.Opens.Branch.Of.Branches {
				m.Branch(step.File, branch)
			}
		}
	}
}

// On returns a source with the marks made. It will be asked for some templates.
func (m *Marks) On(source *render.Source, templates ...string) *render.Source {
	texts := map[string]string{}
	for file, edits := range m.edits {
		if text, err := change.Apply(file.Text, edits); err == nil { // Else the marks count as not run.
			texts[file.Name] = text
		}
	}
	source = source.With(texts)
	source.Expect(templates...)
	return source
}

// BranchRan reports whether a marked branch ran. Nil is the top of a file, which always does.
func BranchRan(out *render.Output, file *tmpl.File, branch *tmpl.Branch) bool {
	return branch == nil || out.Ran(BranchMark(file, branch))
}

// SiteRan reports whether a marked site ran.
func SiteRan(out *render.Output, site *outline.Site) bool {
	if site.Kind == outline.Action || site.KeyEnd > 0 {
		return out.Ran(Mark(site))
	}
	return BranchRan(out, site.File, site.Node.In)
}

// StepRan reports whether a marked step ran. An `else if` is asked only where no branch before it is taken.
func StepRan(out *render.Output, step *outline.Step) bool {
	ran := func(branch *tmpl.Branch) bool { return BranchRan(out, step.File, branch) }
	if step.Opens == nil || step.Expr == nil {
		return ran(step.In)
	}
	branches := step.Opens.Branch.Of.Branches
	own := slices.Index(branches, step.Opens.Branch)
	return slices.ContainsFunc(branches[own:], ran) || ran(step.In) && !slices.ContainsFunc(branches[:own], ran)
}

// markedAction returns what takes the place of an action's pipeline, between its trim markers.
func markedAction(site *outline.Site) string {
	file, tag, name := site.File, site.Node.Tag, strconv.Quote(Mark(site))
	report := render.PrintsFunc + " " + name
	pipeline := file.Source(tag.Inner) + " | " + report
	if indent := site.Print.Indent; indent != nil {
		// What counts is the text before it is indented.
		span, opening, closing := file.SpanOf(indent.Command), report+" | ", ""
		if len(indent.Command.Args) == 3 {
			span, opening, closing = file.SpanOf(indent.Command.Args[2]), "("+report+" ", ")"
		}
		before, after := file.Text[tag.Inner.Start:span.Start], file.Text[span.End:tag.Inner.End]
		pipeline = before + opening + file.Source(span) + closing + after
	} else if site.Node.Kind != tmpl.Action {
		argument := "nil"
		if tag.Pipe != nil {
			argument = "(" + file.Text[tag.Pipe.Position():tag.Inner.End] + ")"
		}
		pipeline = "include " + strconv.Quote(site.Node.Name) + " " + argument + " | " + report
	}
	return "if " + render.RunsFunc + " " + name + " }}{{ " + pipeline + " }}{{ end"
}

// MarkedKeys returns the mappings of an output by each of their keys that shows its mark.
// The fields that lead to them are without marks.
func MarkedKeys(out *render.Output) map[string][]manifest.Hit {
	all := map[string][]manifest.Hit{}
	marked := func(value any) (keys []string) {
		mapping, _ := value.(map[string]any)
		for key := range mapping {
			if strings.Contains(key, MarkPrefix) {
				keys = append(keys, key)
			}
		}
		return keys
	}
	for _, object := range manifest.Find(out.Objects()) {
		for _, mapping := range object.Where(func(value any) bool { return marked(value) != nil }) {
			for i, step := range mapping.Field {
				mapping.Field[i].Key, _, _ = strings.Cut(step.Key, MarkPrefix)
			}
			for _, key := range marked(mapping.Value) {
				all[key] = append(all[key], mapping)
			}
		}
	}
	return all
}
