package rename

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/chart"
	"chartmod/rewrite/internal/values"
	"chartmod/rewrite/outline"
)

// checkKeys refuses keys that are not the chart's to move, or to take.
func (m *mover) checkKeys(file *values.File, helper shim) {
	if m.Library {
		m.refuse(m.Place, byHand, "a library's values are those of the charts that use it")
	}
	for _, key := range []change.Path{m.Old, m.New} {
		switch {
		case key[0] == "global":
			m.refuse(m.Place, byHand, "%s is a global value, which other charts may read", key)
		case key[0] == "tags", key[0] == "exports":
			m.refuse(m.Place, byHand, "Helm itself reads the values under %s", key[0])
		case m.HasSubchart(key[0]):
			m.refuse(m.Place, "Rename it in that chart.", "%s is a value of the subchart %s", key, key[0])
		}
		for _, made := range helper.moves {
			if key.Within(made.Old) || key.Equal(m.New) && made.Old.Within(key) {
				offset := max(strings.Index(m.text(shimFile), `"`+made.Old.String()), 0)
				m.refuse(outline.Place{File: shimFile, Offset: offset}, anotherName, "%s", message(made))
			}
		}
	}
	for i := range m.New {
		value, set := m.New[:i+1].In(m.Defaults())
		place := outline.Place{File: chart.ValuesFile, Offset: file.Offset(m.New)}
		if _, isSection := value.(map[string]any); set && i == len(m.New)-1 {
			m.refuse(place, anotherName, "%s exists already", m.New)
		} else if value != nil && !isSection {
			m.refuse(place, anotherName, "%s is no section", m.New[:i+1])
		}
	}
	if len(m.Refusals) == 0 {
		for _, taken := range m.survey.taken {
			taken.Remedy = anotherName
			m.Refusals = append(m.Refusals, taken)
		}
	}
}

// checkOverrides refuses an edit of a helper that takes the place of a subchart's, and so also gets that chart's
// values.
func (m *mover) checkOverrides(edits map[string][]change.Edit) {
	_, theirs := m.SubchartTemplates()
	for _, file := range m.Prover.Outline.Files {
		for _, define := range file.Defines {
			i := slices.IndexFunc(edits[file.Name], func(edit change.Edit) bool { return define.Holds(edit.Start) })
			definesIt := func(text string) bool { return strings.Contains(text, "define "+strconv.Quote(define.Name)) }
			if i >= 0 && slices.ContainsFunc(theirs, definesIt) {
				m.refuse(outline.Place{File: file.Name, Offset: edits[file.Name][i].Start},
					byHand, "the helper %s overrides a subchart's, which may call it with its own values", define.Name)
			}
		}
	}
}

// checkTests refuses a test of a section that the move empties, or fills.
func (m *mover) checkTests() {
	isEmpty := func(path change.Path, defaults map[string]any) bool {
		value, _ := path.In(defaults)
		section, _ := value.(map[string]any)
		return !slices.ContainsFunc(slices.Collect(maps.Values(section)), func(entry any) bool { return entry != nil })
	}
	for _, t := range m.survey.tests {
		switch old, now := m.Old.Within(t.section), m.New.Within(t.section); {
		case old && !now && isEmpty(t.section, m.defaults):
			m.refuse(t.Place, byHand, "this asks whether %s is empty, which it may be without %s", t.section, m.Old)
		case now && !old && isEmpty(t.section, m.Defaults()):
			m.refuse(t.Place, anotherName, "this asks whether %s is empty, which it is not with %s", t.section, m.New)
		}
	}
}

// checkLocks leaves out the prose that must not be edited, and refuses any other such file.
func (m *mover) checkLocks() {
	for _, name := range slices.Sorted(maps.Keys(m.Texts)) {
		switch why := m.Lock(name); {
		case why == "":
		case isProse(name):
			delete(m.Texts, name)
			m.warn(change.StaleFile, name, "It still names %s: %s.", m.Old, why)
		default:
			m.refuse(outline.Place{File: name}, "Make the change where that file comes from.", "%s", why)
		}
	}
}
