// Package rename moves a value, or a section, to another key in all of a chart's
// files, keeps the old key working, and has the result proved.
package rename

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/chart"
	"chartmod/rewrite/internal/document"
	"chartmod/rewrite/internal/prove"
	"chartmod/rewrite/internal/values"
	"chartmod/rewrite/outline"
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
	prove.Coverage
	Proved int // how many sets of values render as before
}

type mover struct {
	Chart
	change.Move
	Outcome
	words    *mentions
	survey   *survey
	traits   map[string]traits // by template
	dormant  bool              // a helper that no template is seen to call reads the key
	inHelper bool              // some helper reads it, which a user's template string may call
	inTpl    bool              // a string or file that may be given to tpl does
	defaults map[string]any    // after the move
}

// Plan makes and proves a move, in memory. The error is a *change.Fault.
func Plan(c Chart, move change.Move) (Outcome, error) {
	m := &mover{
		Chart:   c,
		Move:    move,
		words:   newMentions(move, c.Defaults(), c.Prover.Outline.ReadsBelow(move.Old)),
		Outcome: Outcome{Texts: map[string]string{}},
	}
	err := m.plan()
	if len(m.Refusals) > 0 {
		return Outcome{Has: true, Refusals: distinct(m.Refusals)}, err
	}
	return m.Outcome, err
}

// distinct returns one refusal for each place, and for each absent helper, in the order of the files.
func distinct(refusals []Refusal) []Refusal {
	slices.SortStableFunc(refusals, func(a, b Refusal) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Offset, b.Offset))
	})
	absent := false
	isSamePlace := func(a, b Refusal) bool { return a.File == b.File && a.Offset == b.Offset }
	return slices.DeleteFunc(slices.CompactFunc(refusals, isSamePlace), func(r Refusal) bool {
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
	m.Refusals = append(m.Refusals, Refusal{
		File: place.File, Offset: place.Offset, Reason: fmt.Sprintf(format, args...), Remedy: remedy,
	})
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
	earlier := slices.IndexFunc(helper.moves, func(made change.Move) bool {
		return made.Old.Equal(m.Old) && made.New.Equal(m.New)
	})
	if m.Has = m.locate(before) || earlier >= 0; !m.Has || earlier >= 0 && (helper.moves[earlier].Strict || !m.Strict) {
		return nil
	}
	if !intact {
		m.refuse(outline.Place{File: shimFile}, "Take your changes out of it, rename, and put them back.",
			"%s is not as chartmod writes it", shimFile)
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
		m.Untested = append(m.Untested, fmt.Sprintf("The chart gives values to tpl. "+
			"A user's own string that reads .Values.%s finds there only what that user has set, and no default.", m.Old))
	}
	if m.checkLocks(); len(m.Refusals) > 0 {
		return nil
	}
	return m.prove(helper.moves)
}

// locate finds where the chart has the old key.
func (m *mover) locate(file *values.File) bool {
	about, read := m.Docs.About(m.Old), m.survey.first.File != ""
	m.Place = outline.Place{File: chart.ValuesFile, Offset: file.Offset(m.Old)}
	if !about.Declared && !about.Commented && read {
		m.Place = m.survey.first
	}
	return about.Declared || read
}

func (m *mover) prove(earlier []change.Move) error {
	p := &proof{Prover: m.Prover, Move: m.Move, words: m.words, earlier: earlier, done: map[string]string{}}
	p.now = m.WithConditions(m.condition).With(m.Texts, m.defaults)
	err := p.run()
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
	m.Sets, m.Untested, m.Proved = p.Sets, append(m.Untested, p.Untested...), p.proved
	switch {
	case p.proved == 0:
		m.refuse(m.Place, "Give values with which it does, with --values.", "the chart does not render")
	case len(p.unseen) > 0 && !p.seen:
		const format = "no values were found with which %s changes what the chart renders"
		m.refuse(m.Place, "Give such values with --values.", format, m.Old)
	case len(p.unseen) > 0:
		names := make([]string, len(p.unseen))
		for i, path := range p.unseen {
			names[i] = path.String()
		}
		const start = "No values were found with which these change what the chart renders: "
		m.Untested = append(m.Untested, start+strings.Join(names, ", ")+".")
	}
	return nil
}
