package rename

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/outline"
	"chartmod/rewrite/tmpl"
)

// trace surveys the templates, and then the helpers that none of them is seen to call.
func (m *mover) trace() {
	o := m.Prover.Outline
	m.survey, m.traits = m.newSurvey(), map[string]traits{}
	computes := false
	for _, file := range o.Files {
		if !outline.IsPartial(file.Name) {
			m.traits[file.Name] = m.survey.trace(file, file.Nodes)
			computes = computes || m.traits[file.Name].computes
		}
	}
	refusals, called := len(m.survey.refusals), maps.Clone(m.survey.visited)
	for _, file := range o.Files {
		for _, define := range file.Defines {
			for node := range tmpl.Walk(define.Branches[0].Body) {
				if pipes := node.Pipes(); len(pipes) > 0 {
					if !called[pipes[0]] && file.Name != shimFile {
						m.dormant = m.survey.trace(file, define.Branches[0].Body).reads || m.dormant
					}
					break
				}
			}
		}
	}
	m.inHelper = slices.ContainsFunc(o.Steps, func(step *outline.Step) bool {
		readsIt := func(value *outline.Expr) bool { return value.Path.Within(m.Old) }
		return step.Expr != nil && step.File.Name != step.Template && slices.ContainsFunc(step.Expr.Values(), readsIt)
	})
	if !computes {
		m.survey.refusals = m.survey.refusals[:refusals]
	}
}

// mirrors reports whether the old key must stay readable: template strings are seen
// to read it, and users copy those. It must not where that would fill a section that is tested.
func (m *mover) mirrors() bool {
	for _, set := range m.Prover.Sets() {
		m.inTpl = m.inTpl || len(set.Values) > 0 && !reflect.DeepEqual(m.words.inValues(set.Values), set.Values)
	}
	testsAbove := func(t test) bool { return len(t.section) > 0 && m.Old.Within(t.section) }
	return m.inTpl && m.expands() && !m.Strict && !slices.ContainsFunc(m.survey.tests, testsAbove)
}

func (m *mover) moveTemplates(helper shim) {
	edits := m.survey.agreed()
	m.checkTests()
	m.checkOverrides(edits)
	for _, refusal := range m.survey.refusals {
		refusal.Remedy = "Make the template name each value that it reads, or make this change by hand."
		if refusal.absent != "" {
			refusal.Remedy = "Run `helm dependency build` first."
		}
		m.Refusals = append(m.Refusals, refusal)
	}
	files := slices.Clone(m.Prover.Outline.Files)
	newline := change.Newline(m.text(m.Place.File))
	if len(files) > 0 {
		newline = change.Newline(files[0].Text)
	}
	needs := func(name string) bool {
		t := m.traits[name]
		return t.reads || t.expands && (m.inTpl || m.inHelper || m.dormant) || t.computes && m.dormant
	}
	called := slices.ContainsFunc(files, func(file *tmpl.File) bool { return needs(file.Name) })
	if _, has := m.traits[notesFile]; !has {
		files = append(files, &tmpl.File{Name: notesFile})
	}
	for _, file := range files {
		list := edits[file.Name]
		if m.Lock(file.Name) == "" && file.Name != shimFile {
			list = append(list, m.words.inFile(file)...)
		}
		if needs(file.Name) || file.Name == notesFile && (!m.Strict || !called) {
			list = append(helper.call(file), list...)
		}
		text, err := change.Apply(file.Text, list)
		if err != nil {
			m.refuse(outline.Place{File: file.Name}, byHand, "%v", err)
		}
		if file.Name == notesFile && !m.Strict && strings.Contains(file.Text, "\n") {
			text = notify(text, change.Newline(file.Text))
		} else if file.Name == notesFile && !m.Strict {
			text = notify(strings.ReplaceAll(text, "\n", newline), newline)
		}
		m.write(file.Name, text)
	}
	m.write(shimFile, strings.ReplaceAll(helper.String(), "\n", newline))
}
