package rewrite

import (
	"errors"
	"maps"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/inspect"
	"chartmod/rewrite/internal/pods"
)

// maxRoundsEach bounds the rounds that one pattern gets in a try, and maxTries the tries in which
// the last proof may single out edits before all are given up.
const (
	maxRoundsEach = 8
	maxTries      = 6
)

// run tries until the last proof holds, each time without the edits that failed it.
func (j *job) run(result *change.Result) error {
	if err := j.load(result); err != nil {
		return err
	}
	maps.Copy(j.original, j.tplFiles())
	j.ignores = findIgnores(j.original)
	for count := 1; ; count++ {
		err := j.try(result)
		if errors.Is(err, errNarrowed) {
			err = j.try(result)
		}
		failed, ok := errors.AsType[*refusal](err)
		if !ok {
			return err
		}
		for _, o := range failed.culprits {
			j.refused[o.identity] = failed.reason
		}
		if count == maxTries || len(failed.culprits) == 0 {
			j.refusedAll = failed.reason
		}
	}
}

func (j *job) try(result *change.Result) error {
	prover, err := j.newProver()
	if err != nil {
		return err
	}
	defer prover.Close()
	t := &try{job: j, prover: prover, history: history{}, left: make([][]*outcome, len(j.patterns))}
	t.survey = &pods.Survey{Chart: prover.Chart, Fields: j.options.podFields()}
	t.inspection = &inspect.Inspection{Chart: prover.Chart}
	prover.Faulty = t.inspection.Faulty
	// Every pattern has its say after the last edit, the one that made it too.
	for round, quiet := 0, 0; quiet < len(j.patterns) && round < maxRoundsEach*len(j.patterns); round++ {
		wrote, err := t.round(round % len(j.patterns))
		if err != nil {
			return err
		}
		quiet++
		if wrote {
			quiet = 0
		}
	}
	t.left = append(t.left, t.unmended())
	if err := t.narrow(); err != nil {
		return err
	}
	if err := t.writeIgnores(); err != nil {
		return err
	}
	done := *result
	if len(t.history) > 0 {
		if err := t.finish(&done); err != nil {
			return err
		}
	}
	done.Findings, done.Pods = t.findings(), t.pods()
	t.coverage(&done)
	if err := t.checkRenders(&done); err != nil {
		return err
	}
	*result = done
	return nil
}
