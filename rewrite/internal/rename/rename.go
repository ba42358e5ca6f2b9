// Package rename moves a value, or a section, to another key in all of a chart's
// files, keeps the old key working, and has the result proved.
package rename

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/chart"
	"chartmod/rewrite/internal/document"
	"chartmod/rewrite/internal/prove"
	"chartmod/rewrite/internal/values"
	"chartmod/rewrite/outline"
	"chartmod/rewrite/tmpl"
)

// A Chart is a loaded chart, with what reads and proves it.
type Chart struct {
	*chart.Chart
	Docs   *document.Docs
	Prover *prove.Prover
	Lock   func(name string) string // says why a file must not be edited, or returns ""
}

// A Refusal is a place that stands in the way of a move.
type Refusal struct {
	File           string
	Offset         int
	Reason, Remedy string

	absent string // the helper that nothing defines
}

// An Outcome is a move that is proved, or is refused, or has been made before.
type Outcome struct {
	Has      bool          // the chart has the old key, or has had it
	Place    outline.Place // where it declares the key, or else reads it
	Refusals []Refusal
	Texts    map[string]string // the files that change
	Warnings []change.Warning
	prove.MoveProof
}

type mover struct {
	Chart
	change.Move
	Outcome
	words    *mentions
	survey   *survey
	traits   map[string]traits // by template
	dormant  bool              // a helper that no template is seen to call reads the key
	inTpl    bool              // a string or file that may be given to tpl does
	defaults map[string]any    // after the move
}

// Plan makes and proves a move, in memory. The error is a *change.Fault.
func Plan(c Chart, move change.Move) (Outcome, error) {
	m := &mover{Chart: c, Move: move, words: newMentions(move, c.Defaults(), c.Prover.Outline.ReadsBelow(move.Old)), Outcome: Outcome{Texts: map[string]string{}}}
	err := m.plan()
	if len(m.Refusals) > 0 {
		return Outcome{Has: true, Refusals: distinct(m.Refusals)}, err
	}
	return m.Outcome, err
}

// distinct returns one refusal for each place, and for each absent helper, in the order of the files.
func distinct(refusals []Refusal) []Refusal {
	slices.SortStableFunc(refusals, func(a, b Refusal) int { return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Offset, b.Offset)) })
	absent := false
	return slices.DeleteFunc(slices.CompactFunc(refusals, func(a, b Refusal) bool { return a.File == b.File && a.Offset == b.Offset }), func(r Refusal) bool {
		again := absent && r.absent != ""
		absent = absent || r.absent != ""
		return again
	})
}

func (m *mover) text(name string) string {
	data, _ := m.Read(name) // a file that is not there is empty
	return string(data)
}

func (m *mover) write(name, text string) {
	if text != m.text(name) {
		m.Texts[name] = text
	}
}

func (m *mover) refuse(place outline.Place, remedy, format string, args ...any) {
	m.Refusals = append(m.Refusals, Refusal{File: place.File, Offset: place.Offset, Reason: fmt.Sprintf(format, args...), Remedy: remedy})
}

func (m *mover) warn(kind change.WarningKind, file, format string, args ...any) {
	m.Warnings = append(m.Warnings, change.Warning{Kind: kind, File: file, Message: fmt.Sprintf(format, args...)})
}

const (
	anotherName = "Choose another name."
	byHand      = "Make this change by hand."
)

func (m *mover) plan() error {
	before, err := values.Parse(m.text(chart.ValuesFile))
	if err != nil {
		return err
	}
	helper, intact := readShim(m.Name, m.text(shimFile))
	m.trace()
	earlier := slices.IndexFunc(helper.moves, func(made change.Move) bool { return made.Old.Equal(m.Old) && made.New.Equal(m.New) })
	if m.Has = m.locate(before) || earlier >= 0; !m.Has || earlier >= 0 && (helper.moves[earlier].Strict || !m.Strict) {
		return nil
	}
	if !intact {
		m.refuse(outline.Place{File: shimFile}, "Take your changes out of it, rename, and put them back.", "%s is not as chartmod writes it", shimFile)
	}
	if earlier < 0 {
		m.checkKeys(before, helper)
	}
	if len(m.Refusals) > 0 {
		return nil
	}
	m.defaults = m.Defaults()
	if earlier < 0 {
		m.moveDocuments(before)
	}
	m.moveExamples()
	m.moveFiles()
	m.moveConditions()
	mirrored := m.mirrors()
	if m.moveTemplates(helper.with(m.Move, mirrored)); m.expands() && !mirrored {
		m.Untested = append(m.Untested, fmt.Sprintf("The chart gives values to tpl. A user's own string that reads .Values.%s finds there only what that user has set, and no default.", m.Old))
	}
	if m.checkLocks(); len(m.Refusals) > 0 {
		return nil
	}
	return m.prove(helper.moves)
}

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
	if !computes {
		m.survey.refusals = m.survey.refusals[:refusals]
	}
}

// locate finds where the chart has the old key.
func (m *mover) locate(file *values.File) bool {
	about, read := m.Docs.About(m.Old), m.survey.first.File != ""
	if m.Place = (outline.Place{File: chart.ValuesFile, Offset: file.Offset(m.Old)}); !about.Declared && !about.Commented && read {
		m.Place = m.survey.first
	}
	return about.Declared || read
}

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
		case slices.ContainsFunc(m.Dependencies, func(d chart.Dependency) bool { return d.Section == key[0] }):
			m.refuse(m.Place, "Rename it in that chart.", "%s is a value of the subchart %s", key, key[0])
		}
		for _, made := range helper.moves {
			if key.Within(made.Old) || key.Equal(m.New) && made.Old.Within(key) {
				m.refuse(outline.Place{File: shimFile, Offset: max(strings.Index(m.text(shimFile), `"`+made.Old.String()), 0)}, anotherName, "%s", message(made))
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

// mirrors reports whether the old key must stay readable: template strings are seen
// to read it, and users copy those. It must not where that would fill a section that is tested.
func (m *mover) mirrors() bool {
	for _, set := range m.Prover.ValueSets() {
		m.inTpl = m.inTpl || len(set.Values) > 0 && !reflect.DeepEqual(m.words.inValues(set.Values), set.Values)
	}
	return m.inTpl && m.expands() && !m.Strict && !slices.ContainsFunc(m.survey.tests, func(t test) bool { return len(t.section) > 0 && m.Old.Within(t.section) })
}

func (m *mover) moveTemplates(helper shim) {
	edits := m.survey.agreed()
	m.checkTests()
	m.checkOverrides(edits)
	for _, refusal := range m.survey.refusals {
		if refusal.Remedy = "Make the template name each value that it reads, or make this change by hand."; refusal.absent != "" {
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
		return t.reads || t.expands && m.inTpl || t.computes && m.dormant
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

// checkOverrides refuses an edit of a helper that takes the place of a subchart's, and so also gets that chart's values.
func (m *mover) checkOverrides(edits map[string][]change.Edit) {
	_, theirs := m.SubchartTemplates()
	for _, file := range m.Prover.Outline.Files {
		for _, define := range file.Defines {
			i := slices.IndexFunc(edits[file.Name], func(edit change.Edit) bool { return define.Holds(edit.Start) })
			if i >= 0 && slices.ContainsFunc(theirs, func(text string) bool { return strings.Contains(text, "define "+strconv.Quote(define.Name)) }) {
				m.refuse(outline.Place{File: file.Name, Offset: edits[file.Name][i].Start}, byHand, "the helper %s overrides a subchart's, which may call it with its own values", define.Name)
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

func (m *mover) prove(earlier []change.Move) error {
	proof, err := m.Prover.ProveMove(prove.Moved{
		Move: m.Move, Chart: m.WithConditions(m.condition), Texts: m.Texts, NewValues: m.defaults,
		Helper: shimFile, Earlier: earlier, Notice: message(m.Move), Prose: m.words.inProse,
		Strings: func(values map[string]any) map[string]any { return m.words.inValues(values).(map[string]any) },
	})
	if difference, ok := errors.AsType[*prove.Difference](err); ok {
		place := m.Place
		if strings.HasPrefix(difference.Template, "templates/") {
			place = outline.Place{File: difference.Template}
		}
		m.refuse(place, byHand, "%s", difference.Reason)
		return nil
	} else if err != nil {
		return err
	}
	proof.Untested = append(m.Untested, proof.Untested...)
	switch m.MoveProof = proof; {
	case proof.Proved == 0:
		m.refuse(m.Place, "Give values with which it does, with --values.", "the chart does not render")
	case len(proof.Unseen) > 0 && !proof.Seen:
		m.refuse(m.Place, "Give such values with --values.", "no values were found with which %s changes what the chart renders", m.Old)
	case len(proof.Unseen) > 0:
		names := make([]string, len(proof.Unseen))
		for i, path := range proof.Unseen {
			names[i] = path.String()
		}
		m.Untested = append(m.Untested, "No values were found with which these change what the chart renders: "+strings.Join(names, ", ")+".")
	}
	return nil
}
