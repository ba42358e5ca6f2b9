package workers

import (
	"encoding/gob"
	"encoding/json"

	"chartmod/rewrite"
	"chartmod/rewrite/change"
)

// A Task is what a worker does with a chart. It travels as a gob, so its fields
// are exported plain data and its type is given to gob.Register. Values decoded
// from YAML must pass through Restore on arrival.
type Task interface {
	Do(dir string, tree []rewrite.Chart) (change.Result, error)
}

// A request goes to a worker's standard input.
type request struct {
	Dir     string
	Task    Task
	Limits  limits
	Traces  bool // the worker names each template before it renders it
	NewTree bool // Tree replaces that of the request before
	Tree    []rewrite.Chart
}

// A reply comes from a worker's standard output: for a request that Traces, any number that name a
// template, then one that is Done or names the limit that was Passed.
type reply struct {
	Template string // what is being rendered, in case the worker dies of it
	Passed   limit
	Done     bool
	Result   change.Result
	Error    string
}

// Gob, unlike JSON, keeps an int64 apart from a float64 and bytes that are no UTF-8.
func init() {
	gob.Register(map[string]any{})
	gob.Register([]any{})
	gob.Register(map[string]string{})
	gob.Register([]map[string]any{})
	gob.Register(json.Number(""))
}

// Restore undoes, in place, the one thing that the transport does to a decoded
// YAML value: an empty list arrives as a nil one, which toJson prints as null.
func Restore(value any) any {
	switch value := value.(type) {
	case map[string]any:
		for key, entry := range value {
			value[key] = Restore(entry)
		}
	case []any:
		if value == nil {
			return []any{}
		}
		for i, item := range value {
			value[i] = Restore(item)
		}
	}
	return value
}

func restoreEvidence(result change.Result) {
	for _, finding := range result.Findings {
		for i, evidence := range finding.Evidence {
			Restore(evidence.Values)
			finding.Evidence[i].Want = Restore(evidence.Want)
		}
	}
}
