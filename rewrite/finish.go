package rewrite

import (
	"errors"
	"maps"
	"slices"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/chart"
	"chartmod/rewrite/internal/document"
	"chartmod/rewrite/internal/prove"
)

// finish documents the edits, and proves the chart as it will be written.
func (t *try) finish(result *change.Result) error {
	keys := t.keys()
	subcharts := t.subcharts()
	note := t.note(keys, subcharts)
	err := t.documentAndProve(result, keys, note)
	if _, differs := errors.AsType[*prove.Difference](err); differs && slices.ContainsFunc(keys, t.undeclared) {
		// A section is dumped or hashed where the outline has not seen it, so the new keys are written commented out.
		keys = slices.Clone(keys)
		for i, key := range keys {
			keys[i].Commented = t.undeclared(key)
		}
		err = t.documentAndProve(result, keys, note)
	}
	if difference, ok := errors.AsType[*prove.Difference](err); ok {
		sources := t.prover.Source.Includes(difference.Template)
		return t.refuse(difference.Reason, func(o *outcome) bool {
			return slices.ContainsFunc(o.Proof.Templates, func(name string) bool { return slices.Contains(sources, name) })
		})
	}
	if err == nil {
		result.Warnings = append(result.Warnings, t.warnings(subcharts)...)
	}
	return err
}

// documentAndProve fills the result with the files, once they have passed the last proof.
func (t *try) documentAndProve(result *change.Result, keys []change.Key, note change.Note) error {
	var fields []document.Field
	for _, field := range t.options.SchemaFields {
		fields = append(fields, document.Field(field))
	}
	written, err := t.docs.Write(keys, note, fields)
	if bad, ok := errors.AsType[*document.KeyError](err); ok {
		return t.refuseKey(bad.Path, bad.Path.String()+" cannot be documented: "+bad.Cause)
	} else if err != nil {
		return err
	}
	texts, err := t.texts(written.Edits)
	if err != nil {
		return err
	}
	w := prove.Written{Texts: texts}
	if text, changed := texts[chart.ValuesFile]; changed {
		if w.Defaults, err = t.prover.NewDefaults(text, keys); err != nil {
			return t.refuseKey(nil, err.Error())
		}
	}
	var evidence []change.Evidence
	for _, o := range t.fixed {
		w.ChangesDefaults = w.ChangesDefaults || o.Proof.Effect == change.Defaults
		if len(o.Candidate.Keys) > 0 {
			evidence = append(evidence, o.Proof.Evidence...)
		}
	}
	if path, err := t.prover.Admits(w, keys, evidence); err != nil {
		return t.refuseKey(path, err.Error())
	}
	coverage, err := t.prover.Whole(w)
	if err != nil {
		return err
	}
	result.Keys, result.ValueSets, result.Untested = keys, coverage.Sets, append(coverage.Untested, written.Skipped...)
	result.Files = t.files(texts)
	for _, field := range written.Undecided {
		result.Warnings = append(result.Warnings, change.Warning{
			Kind: change.UndecidedField, File: chart.SchemaFile,
			Message: "The new entries lack the field " + field +
				", on which their siblings do not agree. Give it with --schema-field.",
		})
	}
	return nil
}

// files pairs new texts with the files as they are saved.
func (j *job) files(texts map[string]string) []change.File {
	var files []change.File
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		before, exists := j.chart.Read(name)
		files = append(files, change.File{Name: name, Before: before, After: []byte(texts[name]), New: !exists})
	}
	return files
}

// texts returns all files that change: the templates, and the documents with their edits made.
func (t *try) texts(edits []change.Edit) (map[string]string, error) {
	texts := map[string]string{}
	for name := range t.history {
		texts[name] = t.prover.Text(name)
	}
	byFile := map[string][]change.Edit{}
	for _, edit := range edits {
		byFile[edit.File] = append(byFile[edit.File], edit)
	}
	for name, list := range byFile {
		before, _ := t.chart.Read(name) // a missing values.yaml is empty
		text, err := change.Apply(string(before), list)
		if err != nil {
			return nil, t.refuseKey(nil, err.Error())
		}
		texts[name] = text
	}
	return texts, nil
}
