package rewrite

import (
	"cmp"
	"errors"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/chart"
	"chartmod/rewrite/internal/verify"
)

// Verify says what changes for users from the chart in base to the one in dir.
// Each change of behaviour is a finding. An absent dependency of the base is
// taken from the chart in dir. Errors and limits are those of Run.
func Verify(dir, base string, options Options) (change.Result, error) {
	result := change.Result{Dir: dir}
	now, err := loadVersion(dir, options)
	if err == nil {
		result.Name, result.Version = now.Chart.Name, now.Chart.Version
		var old verify.Version
		if old, err = loadVersion(base, Options{}); err != nil {
			err = &verify.BaseError{Err: err}
		} else {
			err = verify.Compare(old, now, options.states(nil), &result)
		}
	}
	if broken, ok := errors.AsType[*verify.BaseError](err); ok {
		if _, isFault := errors.AsType[*change.Fault](broken.Err); isFault {
			result.Warnings = []change.Warning{
				{Kind: change.NotCompared, Message: "The base is broken, so nothing was compared: " + broken.Error()},
			}
			return result, nil
		}
	}
	if fault, ok := errors.AsType[*change.Fault](err); ok {
		finding := badChart(dir, fault)
		finding.File, finding.Reason = cmp.Or(finding.File,
			chart.MetadataFile), "the chart cannot be read, so it was not compared"
		result.Findings = []change.Finding{finding}
		return result, nil
	}
	return result, err
}

func loadVersion(dir string, options Options) (verify.Version, error) {
	j := newJob(chart.Open(dir), nil, options)
	err := j.load(&change.Result{})
	return verify.Version{Chart: j.chart, Docs: j.docs}, err
}
