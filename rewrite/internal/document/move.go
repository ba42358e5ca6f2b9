package document

import (
	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/readme"
	"chartmod/rewrite/internal/schema"
	"chartmod/rewrite/internal/values"
)

// Move returns the schema, the README and its template after a key has moved in
// values.yaml, by their names. They may be unchanged, or locked. The error is the schema's.
func (d *Docs) Move(m change.Move, before, after *values.File, reword func(string) string) (map[string]string, error) {
	texts := map[string]string{}
	if file, _ := d.schema(); file != nil { // Check has refused a broken one
		defaults, _ := after.Values() // the move has loaded them
		text, err := file.Move(m, defaults, reword)
		if err != nil {
			return nil, err
		}
		texts[schema.Name] = text
	}
	if page := d.readme(); page != nil {
		generator := d.generator()
		texts[d.named("README.md")] = page.Move(m, readme.Change{Before: before, After: after, Generator: generator}, reword)
		if generator.Template != nil {
			texts[d.templateName()] = generator.Template.Renamed(m, before, reword)
		}
	}
	return texts, nil
}
