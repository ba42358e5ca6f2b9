package manifest

import (
	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/demands"
)

// Demands returns what the API server demands of the document, and its types cannot say.
// They are apart from Check, as a made-up value need not meet them.
func (d *Document) Demands() []Problem {
	if d.unmet == nil {
		d.unmet = new(FromDemands(d, demands.Check(d.Body)))
	}
	return *d.unmet
}

var demandKinds = map[demands.Kind]change.ProblemKind{
	demands.Missing: change.MissingField, demands.Selector: change.Mismatch, demands.NoVolume: change.Dangling,
	demands.UnknownField: change.UnknownField, demands.WrongType: change.WrongType,
}

// FromDemands returns the problems of a document that some unmet demands stand for.
func FromDemands(d *Document, unmet []demands.Problem) (problems []Problem) {
	for _, demand := range unmet {
		p := Problem{Kind: demandKinds[demand.Kind], rest: demand.Message}
		for _, step := range demand.Path {
			p.Field = append(p.Field, Step{Step: step})
		}
		if hits := (Hit{Value: d.Body}).Find(p.Field); len(hits) > 0 {
			p.Value, p.IsEmpty = hits[0].Value, true
		} else if p.Kind == change.Mismatch {
			p.Kind = change.MissingField
		}
		if p.Kind != "" {
			problems = append(problems, p)
		}
	}
	return problems
}
