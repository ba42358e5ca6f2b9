package rewrite

import (
	"errors"
	"slices"

	"chartmod/rewrite/change"
)

// One fault may show to several patterns: an affinity that is indented twice also leaves its pod without one.
// Leaving the first pattern's edit out would only hand the fault to the next. So the first try mends every
// fault, asked for or not, and a second one is narrowed to the places that the first has reported.
// A choice holds such places already, so its run needs no first try.

var errNarrowed = errors.New("the try has mended faults that nobody asked for")

func (j *job) narrowed() bool { return j.expected != nil || j.options.Choice != nil }

// narrow ends a try that has mended more than was asked for, and notes what the next may report.
func (t *try) narrow() error {
	if !slices.ContainsFunc(t.muted, func(o *outcome) bool { return o.Accepted }) || t.narrowed() {
		return nil
	}
	t.expected = map[change.Place]*outcome{}
	for _, o := range slices.Concat(slices.Concat(t.left...), t.fixed) {
		t.expected[t.place(o)] = o
	}
	return errNarrowed
}

// asked reports whether the user wants to hear of a fault, and to have it mended.
func (j *job) asked(o *outcome) bool {
	place := j.place(o)
	silenced := slices.Contains(j.options.Silenced, o.pattern) || j.ignoring(place) != nil
	return !silenced && j.options.Choice.Mends(place) && (j.expected == nil || j.expected[place] != nil)
}

// mute keeps a fault out of the report, and notes that its comment, if it has one, is of use.
func (t *try) mute(o *outcome) {
	t.muted = append(t.muted, o)
	if comment := t.ignoring(t.place(o)); comment != nil {
		comment.used = true
	}
}

// mutedIn reports whether a template has a fault that a comment silences, or that was not chosen.
func (t *try) mutedIn(file string) bool {
	return slices.ContainsFunc(t.muted, func(o *outcome) bool {
		place := t.place(o)
		return (t.ignoring(place) != nil || !t.options.Choice.Mends(place)) && t.shows(o, file)
	})
}

// shows reports whether a fault is in a template, or in a helper that the template prints.
func (t *try) shows(o *outcome, template string) bool {
	if o.file == template {
		return true
	}
	offset := t.history.current(o.file, o.offset)
	for _, site := range t.prover.Outline.Sites {
		if site.File.Name == o.file && site.Offset == offset && site.Doc.Template == template {
			return true
		}
	}
	return false
}
