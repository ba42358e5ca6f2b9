package rewrite

import (
	"slices"

	"chartmod/rewrite/change"
)

// A refusal is a failure of the last proof, with the edits that may have caused it.
type refusal struct {
	reason   string
	culprits []*outcome
}

func (r *refusal) Error() string { return r.reason }

func (t *try) refuse(reason string, guilty func(*outcome) bool) error {
	return &refusal{reason, slices.DeleteFunc(slices.Clone(t.fixed), func(o *outcome) bool { return !guilty(o) })}
}

func (t *try) refuseKey(path change.Path, reason string) error {
	return t.refuse(reason, func(o *outcome) bool {
		return slices.ContainsFunc(o.Candidate.Keys, func(key change.Key) bool { return key.Path.Within(path) })
	})
}
