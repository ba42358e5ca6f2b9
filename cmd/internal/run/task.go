package run

import (
	"encoding/gob"
	"slices"

	"chartmod/cmd/internal/config"
	"chartmod/cmd/internal/rules"
	"chartmod/cmd/internal/workers"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
)

// A Target is one chart, and what flags and config ask for it. As a
// workers.Task it runs the patterns.
type Target struct {
	Chart    rewrite.Chart
	Patterns []string
	Rules    []rules.Rule    // those that Patterns may name
	Options  rewrite.Options // without the Tree; in a worker, use Arrived
	// Written are the values that are searched for unread keys.
	Written []rewrite.ValuesFile
}

func init() { gob.Register(Target{}) }

// choosePatterns follows `only`, `with` and `skip`.
func (t *Target) choosePatterns(c config.Config, names config.Names) {
	lacksADefault := false
	for _, name := range names.Patterns {
		isDefault := !slices.Contains(names.Optional, name)
		isAsked := slices.Contains(c.Only, name) || slices.Contains(c.With, name) || isDefault && len(c.Only) == 0
		isSkipped := slices.Contains(c.Skip, name)
		if isAsked && isSkipped {
			t.Options.Silenced = append(t.Options.Silenced, name)
		} else if isAsked {
			t.Patterns = append(t.Patterns, name)
		}
		mightMend := isDefault && name != rewrite.UnreadValue.Name && !hasID(c.Rules, name)
		lacksADefault = lacksADefault || mightMend && (!isAsked || isSkipped)
	}
	t.Options.UnrenderedFails = !lacksADefault || slices.Contains(c.Only, change.Unrendered)
}

// narrowed returns the target for a choice among its findings. No other pattern or template needs to run.
func (t Target) narrowed(choice *rewrite.Choice) Target {
	t.Patterns, t.Written = nil, nil
	t.Options.Choice, t.Options.Files, t.Options.Silenced = choice, nil, nil
	for _, place := range choice.Mend {
		t.Patterns, t.Options.Files = append(t.Patterns, place.Pattern), append(t.Options.Files, place.File)
	}
	t.Patterns, t.Options.Files = union(t.Patterns), union(t.Options.Files)
	return t
}

// Arrived returns the target's options as a worker must use them.
func (t Target) Arrived(tree []rewrite.Chart) rewrite.Options {
	for _, set := range t.Options.Values {
		workers.Restore(set.Values)
	}
	t.Options.Tree = tree
	return t.Options
}

// Do implements workers.Task.
func (t Target) Do(dir string, tree []rewrite.Chart) (change.Result, error) {
	options := t.Arrived(tree)
	all, err := t.patterns(&options)
	if err != nil {
		return change.Result{}, err
	}
	var chosen []*rewrite.Pattern
	// A fault that one pattern leaves falls to those after it, so a silenced pattern runs only before another.
	for _, pattern := range slices.Backward(all) {
		wanted := slices.Contains(t.Patterns, pattern.Name)
		if wanted || len(chosen) > 0 && slices.Contains(options.Silenced, pattern.Name) {
			chosen = slices.Insert(chosen, 0, pattern)
		}
		if !wanted {
			options.Skipped = append(options.Skipped, pattern.Name)
		}
	}
	result, err := rewrite.Run(dir, chosen, options)
	t.markRules(result.Findings)
	if err != nil || len(t.Written) == 0 || result.Broken() {
		return result, err
	}
	for _, file := range t.Written {
		workers.Restore(file.Values)
	}
	unread, err := rewrite.Unread(dir, t.Written, options)
	result.Findings = append(result.Findings, unread...)
	return result, err
}
