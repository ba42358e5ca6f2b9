package verify

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/chart"
	"chartmod/rewrite/internal/prove"
	"chartmod/rewrite/internal/reach"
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

// sample returns a value of the type that the old version expects, other than its default.
func (p *prober) sample(path change.Path) form {
	switch usual := reach.Get(p.old.Defaults.Values, path).(type) {
	case bool:
		return form{encode(!usual), !usual}
	case float64:
		return form{"a number", usual + 1}
	}
	value := p.old.Fill(path, p.old.Defaults)
	names := map[change.Type]string{change.Object: "a map", change.Array: "a list", change.Number: "a number", change.String: "a string", change.Boolean: "true"}
	return form{names[change.TypeOf(value)], value}
}

// counting finds the functions with which a large number would take a render for ever.
var counting = regexp.MustCompile(`\b(until|untilStep|seq|repeat|rand[A-Z]\w+)\b`)

// forms returns the ways in which a user may have written the value, the likeliest first.
func (p *prober) forms(s subject, templates []string) []form {
	forms := []form{p.sample(s.path)}
	if len(p.old.Outline.ReadsBelow(s.path)) > 0 && !p.old.Outline.Used(s.path, outline.Dumped) {
		return forms // a section, whose values have their own turn
	}
	shape := change.TypeOf(forms[0].value)
	types := append(p.old.Shown(s.path), shape, "")
	switch {
	case shape == change.String && !reach.Truthy(reach.Get(p.old.Defaults.Values, s.path)):
		types = append(types, change.Object, change.Array, change.Number, change.Boolean)
	case shape == change.String:
		types = append(types, change.Number)
	case slices.ContainsFunc(p.old.Outline.PrintsOf(s.path), func(site *outline.Site) bool { return !site.Print.Dumps() || site.Print.Uses("kindIs", "typeIs") }):
		types = append(types, change.String)
	}
	counts := slices.ContainsFunc(templates, func(name string) bool { return p.counts[name] })
	for name, value := range prove.Forms() {
		if number, _ := value.(float64); number > 1 && counts {
			value = 3.0
		}
		text, _ := value.(string)
		if slices.Contains(types, change.TypeOf(value)) && encode(value) != encode(forms[0].value) && (text == "" || shape == change.String || shape.Collection()) {
			forms = append(forms, form{name, value})
		}
	}
	return forms
}

// A formsFinding gathers the forms of one value that worked, and now fail or give other manifests.
type formsFinding struct {
	change.Finding
	failing, differing []string
	explains           []string
}

func (f *formsFinding) add(name string, o outcome) {
	if o.failure != "" {
		f.failing, f.explains = append(f.failing, name), append(f.explains, o.failure)
		f.Differences = append(f.Differences, change.Difference{With: name, After: o.failure})
		return
	}
	f.differing = append(f.differing, name)
	for i, d := range o.differences {
		if f.explains = append(f.explains, d.place(), d.essence()); i < maxShown {
			shown := d.shown(nil)
			shown.With = name
			f.Differences = append(f.Differences, shown)
		}
	}
}

func (p *prober) tryForms(s subject) {
	var found formsFinding
	for _, read := range s.reads {
		if !p.spent() {
			p.tryFormsAt(s, read, &found)
		}
	}
	var clauses []string
	if len(found.failing) > 0 {
		clauses = append(clauses, "no longer renders with "+strings.Join(found.failing, ", "))
	}
	if len(found.differing) > 0 {
		clauses = append(clauses, "renders otherwise with "+strings.Join(found.differing, ", "))
	}
	if clauses != nil {
		found.Pattern, found.Message = change.FormChanged, s.path.String()+" "+strings.Join(clauses, "; it ")
		p.report(found.Finding)
	}
	for _, key := range found.explains {
		p.explained[key] = true
	}
}

func (p *prober) tryFormsAt(s subject, read *outline.Read, found *formsFinding) {
	state, reached := p.old.Reach(read.Doc.Template, read.Guards)
	if !reached {
		return
	}
	templates := slices.Compact(slices.Sorted(slices.Values(slices.Concat(p.around(read.Doc.Template), s.readers))))
	forms := p.forms(s, templates)
	// What differs whatever the value is has nothing to do with its form.
	plain := p.old.With(state, s.path, reach.Get(p.old.Defaults.Values, s.path))
	known, baseline := map[string]bool{}, p.try(templates, plain)
	if p.overlook(known, baseline); baseline.failure != "" || baseline.old.failure != nil {
		plain = p.old.With(state, s.path, forms[0].value)
		p.overlook(known, p.try(templates, plain))
	}
	for i, f := range forms {
		if slices.Contains(found.failing, f.name) || slices.Contains(found.differing, f.name) {
			continue
		}
		set := p.old.With(state, s.path, f.value)
		o, isNew := p.news(templates, set, known)
		if !isNew || !p.worked(s.path, templates, plain, set) {
			continue
		}
		if found.File == "" {
			found.Finding = p.blame(s.path, o)
		}
		if found.add(f.name, o); i == 0 { // what the usual form shows, the others need not show again
			for _, key := range found.explains {
				known[key] = true
			}
		}
	}
}

// blame returns a finding on the line that reads the value in the template that shows the outcome.
func (p *prober) blame(path change.Path, o outcome) change.Finding {
	finding := p.failedAt(o.now)
	if o.failure == "" {
		finding = p.at(o.differences[0])
	} else if finding.Line > 0 {
		return finding
	}
	for _, site := range p.now.Outline.PrintsOf(path) {
		if site.Doc.Template == finding.File || finding.File == chart.MetadataFile {
			return onLine(site.File, site.Offset)
		}
	}
	return finding
}
