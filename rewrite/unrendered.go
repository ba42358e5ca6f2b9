package rewrite

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/chart"
	"chartmod/rewrite/internal/manifest"
	"chartmod/rewrite/internal/render"
	"chartmod/rewrite/internal/schema"
	"chartmod/rewrite/internal/states"
	"chartmod/rewrite/outline"
)

// checkRenders reports the templates that fail with the chart's defaults, and the user's values with which the
// chart fails. Where a pattern is left out they are warnings, as that pattern might have mended them.
func (t *try) checkRenders(result *change.Result) error {
	broken := t.prover.Unrendered(func(name string) bool { return t.unexplained(name, result.Findings) })
	if len(broken)+len(t.options.Values) == 0 || t.chart.Library {
		return nil
	}
	r, err := t.newRenderer()
	if err != nil {
		return err
	}
	defer r.Close()
	var findings []change.Finding
	for _, template := range broken {
		findings = append(findings, r.defaultsFinding(template))
	}
	for _, set := range t.options.Values {
		findings = append(findings, r.checkValues(set, result)...)
	}
	if len(t.options.Skipped) == 0 || t.options.UnrenderedFails {
		result.Findings = sortFindings(append(result.Findings, findings...))
		return nil
	}
	for _, f := range findings {
		warning := change.Warning{Kind: change.Unrendered, File: f.File, Line: f.Line, Message: f.Message}
		result.Warnings = append(result.Warnings, warning)
	}
	return nil
}

// unexplained reports whether a template is the user's concern, and no other fault may be why it fails.
func (t *try) unexplained(template string, known []change.Finding) bool {
	isLeft := func(f change.Finding) bool { return f.File == template && !f.Fixed }
	return t.covers(template) && t.lock(template) == "" &&
		!slices.ContainsFunc(known, isLeft) && !t.mutedIn(template)
}

func (r *renderer) unrendered(fault change.Fault, values string) change.Finding {
	finding := change.Finding{
		Pattern: change.Unrendered, File: fault.File, Line: fault.Line,
		Message: "does not render with " + values + ": " + fault.Cause,
		Reason:  "no pattern mends this", Remedy: "Run `helm template --debug` to see the output, and mend it by hand.",
	}
	if _, isTemplate := r.original[fault.File]; isTemplate && fault.Line > 0 {
		offset, _ := r.history.origin(fault.File, lineOffset(r.texts[fault.File], fault.Line))
		finding.Line, finding.Column, finding.Source = position(r.original[fault.File], offset)
	}
	return finding
}

func (r *renderer) defaultsFinding(template string) change.Finding {
	state, out := r.prover.Repair(r.prover.Defaults, template, func(state states.State) *render.Output {
		return r.Template(r.source, template, state.Input)
	})
	return r.unrendered(r.blame(template, state.Input, out.Failure()), "the chart's defaults")
}

// checkValues returns a finding where the edited chart refuses a set of the user's. It takes a set that fails
// before or after the edits from those that render as before.
func (r *renderer) checkValues(set ValueSet, result *change.Result) []change.Finding {
	fault := r.refusal(r.texts, set.Values)
	if fault == nil {
		fault = schemaRefusal(r.schemaAfter(result), r.merged(set.Values).Values)
	}
	if fault != nil || len(r.history) > 0 && r.refusal(nil, set.Values) != nil {
		result.ValueSets = slices.DeleteFunc(result.ValueSets, func(name string) bool { return name == set.Name })
		for i, sentence := range result.Untested { // The last proof has quoted the same error.
			result.Untested[i] = withoutValues(sentence, set.Values)
		}
	}
	if fault == nil || set.Partial || r.mutedIn(fault.File) || r.failsForWantOfADependency() {
		return nil
	}
	fault.Cause = withoutValues(fault.Cause, set.Values)
	finding := r.unrendered(*fault, set.Name)
	finding.Reason, finding.Remedy = "Helm refuses these values", "Correct the values, or the template."
	return []change.Finding{finding}
}

// failsForWantOfADependency reports whether the chart may fail whatever the values, as part of it is absent.
func (r *renderer) failsForWantOfADependency() bool {
	return r.chart.Partial() && r.refusal(r.texts, nil) != nil
}

// refusal returns why Helm would not render the chart with some texts and a user's values, or nil.
func (r *renderer) refusal(texts map[string]string, user map[string]any) *change.Fault {
	release := r.Whole(r.chart.With(texts, nil), user, r.cluster)
	outputs, demands, err := release.Outputs, release.Bypassed, release.Err
	if failure, ok := errors.AsType[*render.Failure](err); ok && len(failure.Trail) > 0 {
		return new(r.blame(failure.Trail[0].File, render.Input{}, err))
	} else if err != nil {
		return &change.Fault{File: chart.MetadataFile, Cause: err.Error()}
	} else if len(demands) > 0 {
		return new(r.blameDemand(demands[0]))
	}
	for _, name := range slices.Sorted(maps.Keys(outputs)) {
		if err := outputs[name].Failure(); err != nil && !outline.IsNotes(name) {
			return new(r.blame(name, r.merged(user), err))
		}
	}
	return nil
}

// schemaAfter returns the chart's schema as the result leaves it, or nil.
func (r *renderer) schemaAfter(result *change.Result) []byte {
	for _, file := range result.Files {
		if file.Name == chart.SchemaFile {
			return file.After
		}
	}
	if r.chart.Hidden(chart.SchemaFile) {
		return nil
	}
	data, _ := r.chart.Read(chart.SchemaFile)
	return data
}

func schemaRefusal(data []byte, values map[string]any) *change.Fault {
	validator, _ := schema.Compile(data) // A broken schema has ended the run before.
	if violations := validator.Violations(values); len(violations) > 0 {
		return &change.Fault{File: chart.SchemaFile, Cause: violations[0].String()}
	}
	return nil
}

// withoutValues takes the user's strings out of an error, as they may be secret and reports get published.
// The longest goes first, as a shorter one may be a part of it.
func withoutValues(text string, values map[string]any) string {
	const shortest = 4
	var secrets []string
	for _, leaf := range (manifest.Hit{Value: values}).Leaves() {
		if secret, _ := leaf.Value.(string); len(secret) >= shortest {
			secrets = append(secrets, secret)
		}
	}
	slices.SortStableFunc(secrets, func(a, b string) int { return len(b) - len(a) })
	for _, secret := range secrets {
		text = strings.ReplaceAll(text, secret, "…")
	}
	return text
}
