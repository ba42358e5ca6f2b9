package rename

import (
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/chart"
	"chartmod/rewrite/internal/values"
	"chartmod/rewrite/outline"
	"chartmod/rewrite/tmpl"
)

func isProse(name string) bool { return strings.Contains(strings.ToLower(name), "readme.md") }

// moved returns a values file with the key moved, and its comments and template strings rewritten.
func (m *mover) moved(file *values.File, keep func(change.Path) bool) (*values.File, error) {
	file, err := file.Move(m.Move, keep)
	if err != nil {
		return nil, err
	}
	reworded, err := file.Reword(m.words.inProse, m.words.inTemplate)
	if err != nil {
		return nil, err
	}
	want, _ := file.Values() // the move has loaded them
	if got, err := reworded.Values(); err != nil || !reflect.DeepEqual(got, m.words.inValues(want)) {
		return nil, &change.Fault{File: chart.ValuesFile, Cause: "a template string that reads it cannot be rewritten"}
	}
	return reworded, nil
}

// moveDocuments rewrites values.yaml, the schema and the README.
func (m *mover) moveDocuments(before *values.File) {
	after, err := m.moved(before, func(section change.Path) bool {
		return m.survey.touched[section.String()] ||
			slices.ContainsFunc(m.survey.tests, func(t test) bool { return t.section.Equal(section) })
	})
	if err != nil {
		m.refuse(m.Place, "Write the key once, in block style and without aliases, and try again.",
			"%s cannot be moved in %s: %v", m.Old, chart.ValuesFile, err)
		return
	}
	m.write(chart.ValuesFile, after.Text())
	m.defaults, _ = after.Values()
	m.checkStrings(before, nil, m.Defaults())
	texts, err := m.Docs.Move(m.Move, before, after, m.words.inProse)
	if err != nil {
		m.refuse(outline.Place{File: chart.SchemaFile}, byHand, "%s cannot be moved in %s: %v", m.Old, chart.SchemaFile, err)
	}
	for name, text := range texts {
		m.write(name, text)
	}
}

func (m *mover) expands() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(m.traits)), func(t traits) bool { return t.expands })
}

// checkStrings follows the template strings among the defaults.
func (m *mover) checkStrings(file *values.File, at change.Path, value any) {
	switch value := value.(type) {
	case string:
		if _, reason := m.followString(value); reason != "" {
			m.refuse(outline.Place{File: chart.ValuesFile, Offset: file.Offset(at)},
				"Write it as .Values."+m.Old.String()+" there, and try again.",
				"the template string of %s cannot be rewritten: %s", at, reason)
		}
	case []any:
		for _, item := range value {
			m.checkStrings(file, at, item)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			m.checkStrings(file, at.Child(key), value[key])
		}
	}
}

// followString notes whether a text for tpl reads the key, itself or through a
// helper. It says where and why that is more than its plain reads being rewritten.
func (m *mover) followString(text string) (offset int, reason string) {
	if !strings.Contains(text, "{{") || !m.expands() {
		return 0, ""
	}
	rewritten := m.words.inTemplate(text)
	file, err := tmpl.Parse("", rewritten)
	if err != nil {
		return 0, "" // it is some other program's template
	}
	s := m.newSurvey()
	m.inTpl = s.trace(file, file.Nodes).reads || rewritten != text || m.inTpl
	if edits := s.agreed(); len(edits[""]) > 0 {
		return edits[""][0].Start, "it reads " + m.Old.String() + " in a roundabout way"
	}
	if i := slices.IndexFunc(s.refusals, func(r Refusal) bool { return r.absent == "" }); i >= 0 {
		return s.refusals[i].Offset, s.refusals[i].Reason
	}
	return 0, ""
}

// examples returns the values files that the chart brings beside its defaults.
func (m *mover) examples() []string {
	var names []string
	for _, dir := range []string{".", "ci"} {
		for _, base := range m.List(dir) {
			name := path.Join(dir, base)
			isYAML := path.Ext(name) == ".yaml" || path.Ext(name) == ".yml"
			if isYAML && name != chart.ValuesFile && (dir == "ci" || strings.Contains(base, "values")) {
				names = append(names, name)
			}
		}
	}
	return names
}

func (m *mover) moveExamples() {
	for _, name := range m.examples() {
		file, err := values.Parse(m.text(name))
		if err != nil {
			continue // some are templates for CI to fill in
		}
		set, err := file.Values()
		if err != nil {
			continue
		}
		_, uses := m.Old.In(set)
		after, err := m.moved(file, func(change.Path) bool { return false })
		why := m.Lock(name)
		if err != nil {
			why = err.Error()
		}
		switch {
		case why == "":
			m.write(name, after.Text())
			m.inTpl = m.inTpl || m.words.inTemplate(file.Text()) != file.Text()
		case uses && m.Strict:
			m.refuse(outline.Place{File: name, Offset: file.Offset(m.Old)},
				"Move it there by hand, and try again.", "%s cannot be moved in %s: %s", m.Old, name, why)
		case uses:
			m.warn(change.StaleFile, name, "It still sets %s, which cannot be moved there: %s.", m.Old, why)
		}
	}
}

// moveFiles rewrites the files that templates may give to tpl.
func (m *mover) moveFiles() {
	readsFiles := func(file *tmpl.File) bool { return strings.Contains(file.Text, ".Files.") }
	if !m.expands() || !slices.ContainsFunc(m.Prover.Outline.Files, readsFiles) {
		return
	}
	examples := m.examples()
	for _, name := range m.Files() {
		isExample := slices.Contains(examples, name) || strings.HasPrefix(name, "tests/")
		if text := m.text(name); !isProse(name) && !isExample && path.Ext(name) != ".md" {
			if offset, reason := m.followString(text); reason != "" {
				m.refuse(outline.Place{File: name, Offset: offset}, byHand,
					"this file may be given to tpl, and cannot be rewritten: %s", reason)
			}
			m.write(name, m.words.inTemplate(text))
		}
	}
}
