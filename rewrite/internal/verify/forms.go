package verify

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/prove"
	"chartmod/rewrite/internal/reach"
	"chartmod/rewrite/kube"
	"chartmod/rewrite/outline"
)

// maxPlaces is how many of a value's reads are tried, and maxShown how many fields a form's line of a finding names.
const (
	maxPlaces = 4
	maxShown  = 2
)

// A subject is a value of the old version, and the reads at which to try it.
type subject struct {
	path    change.Path
	reads   []*outline.Read
	readers []string // the templates that have begun to read it
}

// subjects returns the values that the changed templates read: those that the
// new version treats in another way, and the others.
func (p *prober) subjects() (edited, others []subject) {
	done := map[string]bool{}
	for _, template := range p.changed {
		for _, read := range p.old.Outline.ReadsIn(template) {
			if name := read.Path.String(); !done[name] && len(read.Path) > 0 && read.Path[0] != change.Each && !p.isDropped(read.Path) {
				done[name] = true
				if s, isEdited := p.subject(read.Path); isEdited {
					edited = append(edited, s)
				} else {
					others = append(others, s)
				}
			}
		}
	}
	return edited, others
}

func (p *prober) subject(path change.Path) (s subject, edited bool) {
	s.path = path
	old, now := p.old.Outline.ReadsOf(path), p.now.Outline.ReadsOf(path)
	kept := map[string]bool{}
	for _, read := range now {
		template := read.Doc.Template
		kept[template+p.now.signature(read)] = true
		if !slices.Contains(s.readers, template) && !slices.ContainsFunc(old, func(r *outline.Read) bool { return r.Doc.Template == template }) {
			s.readers = append(s.readers, template)
		}
	}
	reads := slices.DeleteFunc(slices.Clone(old), func(read *outline.Read) bool { return !slices.Contains(p.changed, read.Doc.Template) })
	slices.SortStableFunc(reads, func(a, b *outline.Read) int { return cmp.Compare(b.Use, a.Use) }) // those that print it first
	lost := slices.DeleteFunc(slices.Clone(reads), func(read *outline.Read) bool { return kept[read.Doc.Template+p.old.signature(read)] })
	if edited = len(lost) > 0; edited {
		reads = lost
	}
	for _, read := range reads {
		if len(s.reads) < maxPlaces && !slices.ContainsFunc(s.reads, func(other *outline.Read) bool {
			return other.Doc.Template == read.Doc.Template && (!edited || other.Guards.Within(read.Guards))
		}) {
			s.reads = append(s.reads, read)
		}
	}
	return s, edited || len(now) > len(old)
}

type form struct {
	name  string
	value any
}

// forms returns the ways in which a user may have written the value, the likeliest first.
func (p *prober) forms(s subject) []form {
	usual, sample := reach.Get(p.old.Defaults.Values, s.path), p.old.Fill(s.path, p.old.Defaults)
	switch usual := usual.(type) {
	case bool:
		sample = !usual
	case float64:
		sample = usual + 1
	}
	shape := change.TypeOf(sample)
	forms := []form{{map[change.Type]string{change.Object: "a map", change.Array: "a list", change.Number: "a number", change.String: "a string"}[shape], sample}}
	if shape == change.Boolean {
		forms[0].name = encode(sample)
	}
	if len(p.old.Outline.ReadsBelow(s.path)) > 0 && !p.old.Outline.Used(s.path, outline.Dumped) {
		return forms // a section, whose values have their own turn
	}
	for name, value := range prove.Forms() {
		t := change.TypeOf(value)
		fits := value == nil || t == shape || shape == change.String || t == change.String && shape.Collection() || slices.Contains(p.old.Shown(s.path), t)
		if fits && encode(value) != encode(sample) {
			forms = append(forms, form{name, value})
		}
	}
	return forms
}

// tryForms reports the forms of a value that worked, and now fail or give other manifests.
func (p *prober) tryForms(s subject, forms []form) {
	var finding change.Finding
	var failing, differing, reported []string
	for _, read := range s.reads {
		if p.spent() {
			break
		}
		template := read.Doc.Template
		state, reached := p.old.Reach(template, read.Guards)
		if !reached {
			continue
		}
		templates := slices.Compact(slices.Sorted(slices.Values(slices.Concat(p.around(template), s.readers))))
		// What differs whatever the value is has nothing to do with its form.
		known, plain := map[string]bool{}, p.try(templates, p.old.With(state, s.path, reach.Get(p.old.Defaults.Values, s.path)))
		p.overlook(known, plain)
		for _, f := range forms {
			if slices.Contains(failing, f.name) || slices.Contains(differing, f.name) {
				continue
			}
			o, found := p.news(templates, p.old.With(state, s.path, f.value), known)
			if !found || len(o.old.refusals) > len(plain.old.refusals) || o.old.misfits() > plain.old.misfits() || slices.ContainsFunc(o.differences, difference.garbled) {
				continue
			}
			if finding.File == "" && o.failure == "" {
				finding = p.at(o.differences[0])
			} else if finding.File == "" {
				finding = p.failedAt(o.now)
			}
			if o.failure != "" {
				failing, reported = append(failing, f.name), append(reported, o.failure)
				finding.Differences = append(finding.Differences, change.Difference{With: f.name, After: o.failure})
				continue
			}
			differing = append(differing, f.name)
			for i, d := range o.differences {
				if reported = append(reported, d.place()); i < maxShown {
					shown := d.shown(nil)
					shown.With = f.name
					finding.Differences = append(finding.Differences, shown)
				}
			}
		}
	}
	if finding.File == "" {
		return
	}
	var clauses []string
	if len(failing) > 0 {
		clauses = append(clauses, "no longer renders with "+strings.Join(failing, ", "))
	}
	if len(differing) > 0 {
		clauses = append(clauses, "renders otherwise with "+strings.Join(differing, ", "))
	}
	finding.Pattern, finding.Message = change.FormChanged, s.path.String()+" "+strings.Join(clauses, "; it ")
	p.report(finding)
	for _, key := range reported {
		p.explained[key] = true
	}
}

// goSyntax is how a template prints a map, a list or a large number that it has not encoded.
var goSyntax = regexp.MustCompile(`map\[|\[chartmod[ \]-]|%!\w\(|1\.234567e\+06|<nil>`)

// misfits counts what the API server would refuse: a field of the wrong shape, or a name that is none.
func (r *release) misfits() (count int) {
	for _, o := range r.objects {
		for _, path := range kube.Of(o.kind).Misfits(o.body) {
			if kube.At(o.kind, change.ParsePath(path)).Known() { // else it only drops the field
				count++
			}
		}
		if strings.ContainsAny(o.name, " \n\\\"'{[") {
			count++
		}
	}
	return count
}

// garbled reports whether what the old version had in the field was of no use to
// anybody: it is of the wrong type, or in Go's syntax.
func (d difference) garbled() bool {
	want, got := d.kubeType().Shape(), change.TypeOf(d.before)
	if got == change.Number {
		got = change.Integer
	}
	return want != "" && got != "" && want != got && !d.steps[len(d.steps)-1].item || goSyntax.MatchString(encode(d.before))
}
