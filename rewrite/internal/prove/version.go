package prove

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/render"
	"chartmod/rewrite/internal/states"
	"chartmod/rewrite/outline"
	"chartmod/rewrite/tmpl"
)

// A version is the templates with some candidates applied.
type version struct {
	*round
	edits  map[string][]change.Edit
	files  map[string]*tmpl.File
	spans  map[change.Edit]tmpl.Span // where the text of each edit is now
	plain  *render.Source
	claims map[string][]*claim // by template

	candidates []*candidate
	// The rest is made only for a version in which something is proved.
	source     *render.Source // with the edited steps marked
	outline    *outline.Outline
	unedited   map[string]*render.Source
	judgements map[[2]string]*judgement // by template and state
}

// stepsOf returns the steps that some edits touch, and those of which they take text away.
func (r *round) stepsOf(edits []change.Edit) (touched, deleted []*outline.Step) {
	for _, edit := range edits {
		steps := r.Outline.StepsAt(edit.File, tmpl.Span{Start: edit.Start, End: edit.End})
		if touched = append(touched, steps...); edit.Start < edit.End {
			deleted = append(deleted, steps...)
		}
	}
	return distinct(touched), distinct(deleted)
}

func distinct[T comparable](things []T) []T {
	seen := map[T]bool{}
	return slices.DeleteFunc(things, func(thing T) bool {
		again := seen[thing]
		seen[thing] = true
		return again
	})
}

// apply makes the candidates' edits. Several may bring the same helper.
func (r *round) apply(candidates []*candidate) (*version, error) {
	v := &version{
		round: r, candidates: slices.Clone(candidates), edits: map[string][]change.Edit{}, files: map[string]*tmpl.File{},
		spans: map[change.Edit]tmpl.Span{}, claims: map[string][]*claim{},
		unedited: map[string]*render.Source{}, judgements: map[[2]string]*judgement{},
	}
	var all []change.Edit
	slices.SortStableFunc(v.candidates, func(a, b *candidate) int { return a.order - b.order })
	for _, c := range v.candidates {
		all = append(all, c.Edits...)
		for _, claim := range c.claims {
			v.claims[claim.template()] = append(v.claims[claim.template()], claim)
		}
	}
	for _, edit := range distinct(all) {
		v.edits[edit.File] = append(v.edits[edit.File], edit)
	}
	texts := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(v.edits)) {
		text, err := change.Apply(r.Text(name), v.edits[name])
		if err != nil {
			return nil, errors.New("the edit overlaps another")
		}
		if v.files[name], err = r.Parse(name, text); err != nil {
			return nil, fmt.Errorf("the edit is no valid template: %w", err)
		}
		grown := 0
		for _, edit := range change.Sorted(v.edits[name]) {
			v.spans[edit] = tmpl.Span{Start: edit.Start + grown, End: edit.Start + grown + len(edit.Text)}
			grown += len(edit.Text) - (edit.End - edit.Start)
		}
		texts[name] = text
	}
	v.plain = r.Source.With(texts)
	return v, nil
}

// prepare outlines the templates that the edits take part in, and marks the edited steps.
func (v *version) prepare() (err error) {
	if v.source != nil {
		return nil
	}
	var templates []string
	for _, c := range v.candidates {
		templates = append(templates, c.templates()...)
	}
	if v.outline, err = v.OutlineOf(v.files, templates); err != nil {
		return err
	}
	var marks states.Marks
	for _, c := range v.candidates {
		marks.Steps(v.added(c.Edits))
	}
	v.source = marks.On(v.plain, templates...)
	return nil
}

// added returns the steps in which the text of some edits now stands. Of a new helper, which other candidates may
// bring too, those count that these edits call.
func (v *version) added(edits []change.Edit) []*outline.Step {
	var steps []*outline.Step
	helpers := map[string][]tmpl.Span{}
	for _, edit := range distinct(slices.Clone(edits)) {
		isNew := func(define *tmpl.Node) bool { return v.brings(edit, define) }
		if outline.IsPartial(edit.File) && slices.ContainsFunc(v.files[edit.File].Defines, isNew) && len(edits) > 1 {
			helpers[edit.File] = append(helpers[edit.File], v.spans[edit])
		} else {
			steps = append(steps, v.outline.StepsAt(edit.File, v.spans[edit])...)
		}
	}
	for i, count := 0, len(steps); i < count && len(helpers) > 0; i++ {
		for _, called := range v.outline.Called(steps[i]) {
			if slices.ContainsFunc(helpers[called.File.Name], func(s tmpl.Span) bool { return s.Holds(called.Start) }) {
				steps = append(steps, called)
			}
		}
	}
	return distinct(steps)
}

// brings reports whether an edit inserts a whole helper.
func (v *version) brings(edit change.Edit, define *tmpl.Node) bool {
	span := v.spans[edit]
	return edit.Start == edit.End && span.Start <= define.Start && define.End <= span.End
}

func (v *version) run(template string) states.Run {
	if v.source == nil {
		return v.In(v.plain, template)
	}
	return v.In(v.source, template)
}

// sourceWith returns the version's source with an edited template as it was.
func (v *version) sourceWith(template string) *render.Source {
	source := cmp.Or(v.source, v.plain)
	if v.files[template] == nil {
		return source
	}
	if v.unedited[template] == nil {
		v.unedited[template] = source.With(map[string]string{template: v.marked.Text(template)})
	}
	return v.unedited[template]
}

// differsFrom reports whether two versions render a state otherwise that shows a candidate's fault.
func (v *version) differsFrom(other *version, c *candidate) bool {
	return slices.ContainsFunc(c.shown(), func(claim *claim) bool {
		return Differs(v.run(claim.template())(claim.start), other.run(claim.template())(claim.start)) != ""
	})
}

// unseenHelpers refuses an edit of a helper that no template is seen to call, as nothing can make it run,
// and a new helper that takes the place of another.
func (v *version) unseenHelpers(c *candidate) error {
	for _, edit := range distinct(slices.Clone(c.Edits)) {
		span := v.spans[edit]
		for _, define := range v.files[edit.File].Defines {
			isEdited := define.Start < span.End && span.Start < define.End
			switch {
			case v.brings(edit, define) && v.Outline.Helper(define.Name) != nil:
				return v.refuse(checkRan, "the chart has a helper %s already", define.Name)
			case isEdited && len(v.outline.StepsAt(edit.File, define.Span)) == 0:
				return v.refuse(checkRan, "no template is seen to call the helper %s", define.Name)
			}
		}
	}
	if c.isReplacement() && len(c.touched) == 0 && len(c.Edits) > 0 {
		return v.refuse(checkRan, "no template is seen to run these lines of %s", c.Edits[0].File)
	}
	return nil
}
