package rewrite

import (
	"errors"
	"fmt"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/chart"
	"chartmod/rewrite/internal/rename"
)

// Rename moves a value, or a section, of the chart in dir, in memory. The result
// has one finding that is fixed, or one for each place that stands in the way. Its
// Keys hold the new key where the chart has it now, if only from an earlier run.
// What Run says of broken and untrusted charts holds here too.
func Rename(dir string, move change.Move, options Options) (change.Result, error) {
	result := change.Result{Dir: dir}
	if err := move.Check(); err != nil {
		return result, err
	}
	err := newJob(chart.Open(dir), nil, options).rename(&result, move)
	if fault, ok := errors.AsType[*change.Fault](err); ok {
		result.Findings = []change.Finding{badChart(dir, fault)}
		return result, nil
	}
	return result, err
}

func (j *job) rename(result *change.Result, move change.Move) error {
	if err := j.load(result); err != nil {
		return err
	}
	prover, err := j.newProver()
	if err != nil {
		return err
	}
	defer prover.Close()
	outcome, err := rename.Plan(rename.Chart{Chart: j.chart, Docs: j.docs, Prover: prover, Lock: j.lock}, move)
	if err != nil || !outcome.Has {
		return err
	}
	finding := func(file string, offset int, verb string) change.Finding {
		f := change.Finding{Pattern: change.Renamed, File: file, Message: fmt.Sprintf("%s %s %s", move.Old, verb, move.New)}
		f.Move = &move
		if data, exists := j.chart.Read(file); exists && (offset > 0 || file == chart.ValuesFile) {
			f.Line, f.Column, f.Source = position(string(data), offset)
		}
		return f
	}
	for _, refusal := range outcome.Refusals {
		f := finding(refusal.File, refusal.Offset, "cannot become")
		f.Reason, f.Remedy = refusal.Reason, refusal.Remedy
		result.Findings = append(result.Findings, f)
	}
	if len(outcome.Refusals) > 0 {
		return nil
	}
	if result.Keys = []change.Key{{Path: move.New}}; len(outcome.Texts) == 0 {
		return nil
	}
	f := finding(outcome.Place.File, outcome.Place.Offset, "becomes")
	f.Fixed, f.Effect, f.Proved = true, change.None, outcome.Proved
	if f.After = "the old key still works, and NOTES.txt tells those who set it"; move.Strict {
		f.Effect, f.After = change.Values, "the old key fails with a message that names the new one, under --reuse-values too"
	}
	result.Findings, result.Warnings = []change.Finding{f}, outcome.Warnings
	result.ValueSets, result.Untested = outcome.Sets, outcome.Untested
	result.Files = j.files(outcome.Texts)
	return nil
}
