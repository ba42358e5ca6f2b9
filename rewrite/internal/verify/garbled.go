package verify

import (
	"regexp"
	"slices"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/reach"
	"chartmod/rewrite/kube"
)

// maxReaders is how many templates are asked whether a form worked.
const maxReaders = 12

// worked reports whether the old version took a state as well as a plain one.
// A form that rendered, but was of no use to anybody, may change.
func (p *prober) worked(path change.Path, templates []string, plain, set reach.State) bool {
	templates = slices.Clone(templates)
	for _, read := range p.old.Outline.ReadsOf(path) {
		if len(templates) < maxReaders && !slices.Contains(templates, read.Doc.Template) {
			templates = append(templates, read.Doc.Template)
		}
	}
	usual, r := p.draw(p.old, templates, plain), p.draw(p.old, templates, set)
	return (r.failure == nil || usual.failure != nil) && len(r.refusals) <= len(usual.refusals) && r.misfits() <= usual.misfits()
}

// goSyntax is how a template prints a map, a list or a large number that it has not encoded.
var goSyntax = regexp.MustCompile(`map\[|\[chartmod[ \]-]|%!\w\(|1\.234567e\+06|<nil>`)

// misfits counts the fields that are of the wrong type or in Go's syntax, and the names that are none.
func (r *release) misfits() (count int) {
	for _, o := range r.objects {
		if count += misfits(kube.Of(o.kind), o.body); strings.ContainsAny(o.name, " \n\\\"'{[") {
			count++
		}
	}
	return count
}

func misfits(t kube.Type, value any) (count int) {
	want, got := t.Shape(), change.TypeOf(value)
	if want != "" && got != "" && want != got && (want != change.Integer || got != change.Number) {
		return 1
	}
	switch value := value.(type) {
	case map[string]any:
		for key, entry := range value {
			count += misfits(t.Field(key), entry)
		}
	case []any:
		for _, item := range value {
			count += misfits(t.Field(change.Each), item)
		}
	case string:
		count = len(goSyntax.FindAllStringIndex(value, -1))
	}
	return count
}

// garbled reports whether what the old version had in the field was of no use.
func (d difference) garbled() bool {
	t := d.kubeType()
	if len(d.steps) > 0 && d.steps[len(d.steps)-1].item && change.TypeOf(d.before) == change.Array {
		t = kube.At(d.either().kind, pathOf(d.steps).Parent()) // several items, or their order
	}
	return misfits(t, d.before) > 0 && d.steps[len(d.steps)-1] != orderStep
}
