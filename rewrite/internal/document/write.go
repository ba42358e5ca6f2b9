package document

import (
	"fmt"
	"slices"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/readme"
	"chartmod/rewrite/internal/schema"
	"chartmod/rewrite/internal/values"
)

// A Field is a house field for new schema entries, with its value in JSON.
type Field = schema.Field

// A KeyError says that a key cannot be declared in values.yaml, or admitted by the schema, safely.
type KeyError = values.KeyError

// Written is the documentation of a change.
type Written struct {
	Edits     []change.Edit // against the original files; one at 0,0 creates a missing values.yaml
	Undecided []string      // house fields that could not be decided
	Skipped   []string      // a sentence for each document that could not be updated, and why
}

// Write documents keys, in their order, and a note. It changes nothing, so it
// may be called again with fewer keys. The error is a *KeyError.
func (d *Docs) Write(keys []change.Key, note change.Note, fields []Field) (Written, error) {
	if len(keys) == 0 && len(note.Sentences) == 0 {
		return Written{}, nil
	}
	before, err := d.values()
	if err == nil {
		_, err = before.Values()
	}
	if err != nil && len(keys) > 0 {
		return Written{}, &KeyError{Path: keys[0].Path, Cause: err.Error()}
	} else if err != nil {
		return Written{Skipped: []string{fmt.Sprintf("The README was not updated: %v.", err)}}, nil
	}
	keys = before.Worded(keys)
	var written Written
	page, generator := d.readme(), readme.Generator{}
	if page != nil {
		generator = d.generator()
	}
	edited, err := before.Edit(keys, page != nil && page.IsHelmDocs(generator))
	if err != nil {
		return Written{}, err
	}
	if !d.take(&written, edited.Edits) {
		edited.File = before
	}
	if err := d.writeSchema(&written, keys, fields, before, edited.File); err != nil {
		return Written{}, err
	}
	if page != nil {
		told := page.Edit(readme.Change{Keys: keys, Note: note, Before: before, After: edited.File, Generator: generator})
		if d.take(&written, told.Edits) {
			written.Skipped = append(written.Skipped, told.Skipped...)
		}
	}
	return written, nil
}

// take adds the edits of one document, unless it is locked.
func (d *Docs) take(written *Written, edits []change.Edit) bool {
	if len(edits) > 0 && d.src.Locked(edits[0].File) {
		written.Skipped = append(written.Skipped, edits[0].File+" was not updated: it is a link, or is excluded from edits.")
		return false
	}
	written.Edits = append(written.Edits, edits...)
	return true
}

func (d *Docs) writeSchema(written *Written, keys []change.Key, fields []Field, before, after *values.File) error {
	if len(keys) == 0 {
		return nil
	}
	file, err := d.schema()
	if err != nil {
		return &KeyError{Path: keys[0].Path, Cause: err.Error()}
	} else if file == nil {
		return nil
	}
	oldDefaults, _ := before.Values() // both have been loaded
	defaults, _ := after.Values()
	edited, err := file.Edit(keys, defaults, fields)
	if err != nil {
		return err
	}
	oldText := d.text(schema.Name)
	text := oldText
	if d.take(written, edited.Edits) {
		written.Undecided = edited.Undecided
		if text, err = change.Apply(oldText, edited.Edits); err != nil {
			return &KeyError{Path: keys[0].Path, Cause: err.Error()}
		}
	} else if edited.Needed != nil {
		cause := schema.Name + " would refuse it, and is a link or is excluded from edits"
		return &KeyError{Path: edited.Needed, Cause: cause}
	}
	validator, err := schema.Compile([]byte(text))
	if err != nil {
		return &KeyError{Path: keys[0].Path, Cause: err.Error()}
	}
	violations := schema.Lines(validator.Violations(defaults))
	if len(violations) == 0 {
		return nil
	}
	validator, _ = schema.Compile([]byte(oldText)) // if the old schema does not compile, every violation is new
	old := schema.Lines(validator.Violations(oldDefaults))
	for _, violation := range violations {
		if _, known := slices.BinarySearch(old, violation); !known {
			cause := schema.Name + " would refuse the defaults: " + violation
			return &KeyError{Path: culprit(keys, violation), Cause: cause}
		}
	}
	return nil
}

// culprit returns the key that a violation is at or above, or else the first.
func culprit(keys []change.Key, violation string) change.Path {
	at, _, _ := strings.Cut(violation, ": ")
	section := change.ParsePath(at)
	return keys[max(slices.IndexFunc(keys, func(key change.Key) bool { return key.Path.Within(section) }), 0)].Path
}
